// PTX's data types.
#ifndef CW_TYPES_H
#define CW_TYPES_H

#include <stdint.h>

typedef enum cw_type_kind {
    CW_KIND_NONE,
    CW_KIND_PREDICATE,
    CW_KIND_BITS,
    CW_KIND_UNSIGNED,
    CW_KIND_SIGNED,
    CW_KIND_FLOAT
} cw_type_kind;

// X(NAME, text, bytes, kind)
#define CW_TYPES(X)               \
    X(NONE, "", 0, NONE)          \
    X(PRED, "pred", 0, PREDICATE) \
    X(B8, "b8", 1, BITS)          \
    X(B16, "b16", 2, BITS)        \
    X(B32, "b32", 4, BITS)        \
    X(B64, "b64", 8, BITS)        \
    X(U8, "u8", 1, UNSIGNED)      \
    X(U16, "u16", 2, UNSIGNED)    \
    X(U32, "u32", 4, UNSIGNED)    \
    X(U64, "u64", 8, UNSIGNED)    \
    X(S8, "s8", 1, SIGNED)        \
    X(S16, "s16", 2, SIGNED)      \
    X(S32, "s32", 4, SIGNED)      \
    X(S64, "s64", 8, SIGNED)      \
    X(F16, "f16", 2, FLOAT)       \
    X(F16X2, "f16x2", 4, FLOAT)   \
    X(BF16, "bf16", 2, FLOAT)     \
    X(BF16X2, "bf16x2", 4, FLOAT) \
    X(TF32, "tf32", 4, FLOAT)     \
    X(F32, "f32", 4, FLOAT)       \
    X(F64, "f64", 8, FLOAT)

typedef enum cw_type {
#define X(name, text, bytes, kind) CW_##name,
    CW_TYPES(X)
#undef X
        CW_TYPE_COUNT
} cw_type;

typedef struct cw_type_row {
    const char *name;
    uint8_t bytes;
    uint8_t kind; // a cw_type_kind
} cw_type_row;

extern const cw_type_row cw_types[CW_TYPE_COUNT];

#endif
