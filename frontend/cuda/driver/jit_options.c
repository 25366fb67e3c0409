#include "frontend/cuda/driver/jit_options.h"

#include "frontend/base/say.h"
#include "frontend/cuda/driver/entry.h"
#include "frontend/cuda/memory.h"

#include <stdio.h>
#include <string.h>

enum { MAX_REGISTERS = 0, ERROR_LOG = 5 };

typedef enum role {
    IGNORED,    // about debugging, the target or the compiler's own work
    LOG,        // a buffer, whose size is the next option in the numbering
    REPORT,     // an amount that the compiler gives back
    UNLESS_SET, // refused unless it is 0
} role;

// Indexed by CUjit_option. Those with no name are IGNORED, except MAX_REGISTERS.
static const struct {
    role role;
    const char *name;
} options[] = {
    [1] = {UNLESS_SET, "CU_JIT_THREADS_PER_BLOCK"},
    [2] = {REPORT, "CU_JIT_WALL_TIME"},
    [3] = {LOG, "CU_JIT_INFO_LOG_BUFFER"},
    [4] = {REPORT, "CU_JIT_INFO_LOG_BUFFER_SIZE_BYTES"},
    [ERROR_LOG] = {LOG, "CU_JIT_ERROR_LOG_BUFFER"},
    [6] = {REPORT, "CU_JIT_ERROR_LOG_BUFFER_SIZE_BYTES"},
    [14] = {UNLESS_SET, "CU_JIT_CACHE_MODE"},
    [19] = {UNLESS_SET, "CU_JIT_GLOBAL_SYMBOL_COUNT"},
    [20] = {UNLESS_SET, "CU_JIT_LTO"},
    [31] = {UNLESS_SET, "CU_JIT_MIN_CTA_PER_SM"},
    [32] = {UNLESS_SET, "CU_JIT_MAX_THREADS_PER_BLOCK"},
    [34] = {IGNORED, "CU_JIT_SPLIT_COMPILE"},
};

// A number is stored in the pointer itself.
static unsigned number_in(const void *value)
{
    return (unsigned)(uintptr_t)value;
}

static cw_cu_log log_of(unsigned option, unsigned count, const unsigned *names, void **values)
{
    for (unsigned i = 0; values[option] && i < count; i++)
        if (names[i] == names[option] + 1)
            return (cw_cu_log){values[option], number_in(values[i]), &values[i]};
    return (cw_cu_log){0};
}

cw_result cw_cu_jit_options(unsigned count, const unsigned *names, void **values,
                            cw_cu_wishes *wishes)
{
    static atomic_bool said[CW_COUNT_OF(options)];
    *wishes = (cw_cu_wishes){0};
    if (count && (!names || !values))
        return CW_CUDA_INVALID_VALUE;
    for (unsigned i = 0; i < count; i++) {
        unsigned name = names[i];
        if (name >= CW_COUNT_OF(options))
            return CW_CUDA_INVALID_VALUE;
        if (options[name].role == UNLESS_SET && number_in(values[i]))
            return cw_cu_unsupported(options[name].name, &said[name]);
        cw_cu_log log =
            options[name].role == LOG ? log_of(i, count, names, values) : (cw_cu_log){0};
        if (log.room)
            log.text[0] = '\0';
        if (log.room && name == ERROR_LOG)
            wishes->log = log;
        if (name == MAX_REGISTERS)
            wishes->register_limit = number_in(values[i]);
    }
    for (unsigned i = 0; i < count; i++)
        if (options[names[i]].role == REPORT)
            values[i] = NULL;
    return CW_CUDA_SUCCESS;
}

cw_result cw_cu_log_flaw(cw_cu_log log, cw_result result, const cw_error *flaw)
{
    if (result != CW_CUDA_INVALID_PTX && result != CW_CUDA_INVALID_IMAGE)
        return result;
    cw_say("%s", flaw->text);
    if (log.room) {
        (void)snprintf(log.text, log.room, "%s", flaw->text);
        *log.filled = cw_pointer(strlen(log.text));
    }
    return result;
}
