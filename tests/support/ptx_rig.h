// The PTX compiler on its own, for unit tests. Anything unexpected fails the test.
#ifndef CW_TEST_PTX_RIG_H
#define CW_TEST_PTX_RIG_H

#include "frontend/ptx/ptx.h"
#include "tests/support/rig.h"

#include <stdio.h>

// A module whose kernel k(.u64 p) has this body, which starts on line 5. It has registers %h (16
// bits), %r, %rd, %f, %fd and %p, each up to 19. `outside` comes before it, on line 4.
#define PTX_MODULE(outside, body)                                                      \
    RIG_HEADER outside ".entry k(.param .u64 p) { .reg .b16 %h<20>; .reg .b32 %r<20>;" \
                       ".reg .b64 %rd<20>; .reg .f32 %f<20>; .reg .f64 %fd<20>;"       \
                       ".reg .pred %p<20>;\n" body "\n}\n"
#define PTX_KERNEL(body) PTX_MODULE("", body)

// Text that is written piece by piece.
typedef struct ptx_text {
    FILE *stream;
    char *text; // valid after ptx_text_close; the caller frees it
    size_t bytes;
} ptx_text;

void ptx_text_open(ptx_text *text);
void ptx_text_add(ptx_text *text, const char *format, ...) __attribute__((format(printf, 2, 3)));
void ptx_text_repeat(ptx_text *text, const char *piece, unsigned count);
char *ptx_text_close(ptx_text *text);

// The module is called test.ptx, and the kernel k.
cw_module *ptx_load(const char *text);
const cw_kernel *ptx_lower(cw_module *module);

void ptx_assert_holds(const char *text, const char *phrase);
void ptx_assert_load_fails(const char *text, const char *phrase);
// The module loads, and its kernel is then refused.
void ptx_assert_lower_fails(const char *text, const char *phrase);

// Runs k on one block with p pointing at `words`, and copies them back. It does so with and without
// the optional passes, and for a machine. All must agree on the words and on the counts as written.
cw_counters ptx_run(const char *text, uint32_t threads, uint32_t *words, size_t count);

#endif
