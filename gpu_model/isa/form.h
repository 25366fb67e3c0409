// A form is a register-to-register operation with its types and modifiers, such as
// fma.rz.ftz.f32. Its operands, its cost and its handler all follow from it.
#ifndef CW_FORM_H
#define CW_FORM_H

#include "gpu_model/basics.h"
#include "gpu_model/classes.h"
#include "gpu_model/error.h"
#include "gpu_model/isa/ops.h"
#include "gpu_model/isa/types.h"

typedef enum cw_rounding {
    CW_ROUND_UNSTATED, // nearest even; a multiply and an add written so may be fused
    CW_ROUND_NEAREST,
    CW_ROUND_ZERO,
    CW_ROUND_DOWN,
    CW_ROUND_UP,
    CW_ROUND_AWAY,            // .rna: to nearest, with ties away from zero
    CW_ROUND_NEAREST_INTEGER, // .rni, and so on
    CW_ROUND_ZERO_INTEGER,
    CW_ROUND_DOWN_INTEGER,
    CW_ROUND_UP_INTEGER,
    CW_ROUND_COUNT
} cw_rounding;

typedef struct cw_form {
    uint8_t op;                      // a cw_op
    uint8_t type;                    // the first type written
    uint8_t source_type;             // the second, or CW_NONE
    uint8_t third_type, fourth_type; // of mma's B and C
    uint8_t rounding;                // a cw_rounding
    uint8_t mode;    // a cw_mode: the operation's own choice, such as .wide, .lt or .bfly
    uint8_t combine; // a cw_mode: the .and, .or or .xor of set and setp
    uint32_t flags;  // cw_flags: .ftz, .sat and the like; 0 for none
} cw_form;

// Decodes an opcode such as "mad.lo.s32", with its modifiers in any order. Fails, saying why, on
// one that is unknown, malformed or not implemented. Passes make their own forms this way too.
bool cw_form_parse(const char *opcode, cw_form *form, cw_error *error);

// Writes the opcode that cw_form_parse would take.
void cw_form_print(const cw_form *form, char *text, size_t size);

// Of any instruction, counting its guard.
enum { CW_MAX_OPERANDS = 20 };

enum {
    CW_SLOT_JOINED = 1,   // written in the same {braces} as the operand before it
    CW_SLOT_BRACED = 2,   // written inside {braces}
    CW_SLOT_OPTIONAL = 4, // the `|p` result, which may be left out
    CW_SLOT_CARRY = 8,    // the carry flag: a predicate that the text does not name
};

// The operands of a form, results first, vectors flattened. A handler always gets every one, each
// stored as wide as its type: 8 bytes a lane for a 64-bit type, else 4.
typedef struct cw_signature {
    uint8_t result_count, source_count;
    uint8_t types[CW_MAX_OPERANDS];
    uint8_t slots[CW_MAX_OPERANDS]; // CW_SLOT_ flags
    bool collective;                // it reads other lanes, or the set of active ones
    bool has_member_mask;           // its last source names the lanes that it waits for
    uint8_t least_target;           // 80 if it needs sm_80
    uint8_t least_version;          // 70 if it needs PTX 7.0
} cw_signature;

void cw_form_signature(const cw_form *form, cw_signature *signature);

// What the timing model charges: `repeat` back-to-back instructions of one class, such as two
// integer adds for add.s64. A repeat of 0 is free.
typedef struct cw_cost {
    uint8_t op_class; // a cw_class
    uint8_t repeat;
} cw_cost;

cw_cost cw_form_cost(const cw_form *form);

typedef struct cw_flops {
    uint16_t a_lane;
    uint8_t kind; // a cw_flop_kind
} cw_flops;

// In the 16x8x8 product of half-precision matrices that tensor.mma stands for.
enum { CW_MMA_FLOPS = 2 * 16 * 8 * 8 };

cw_flops cw_form_flops(const cw_form *form);

#endif
