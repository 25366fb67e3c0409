#include "gpu_model/exec/handlers.h"
#include "gpu_model/exec/ops/rows.h"

static const cw_handler_row *const portable_families[] = {
#define X(family) cw_##family##_portable,
    CW_FAMILIES(X)
#undef X
        NULL};

#ifdef __x86_64__
static const cw_handler_row *const avx2_families[] = {
#define X(family) cw_##family##_avx2,
    CW_FAMILIES(X)
#undef X
        NULL};

// Not every compiler can ask for F16C, but every processor with these has it.
static const cw_handler_row *const *fastest_families(void)
{
    bool capable = __builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma") &&
                   __builtin_cpu_supports("bmi") && __builtin_cpu_supports("bmi2");
    return capable ? avx2_families : portable_families;
}
#else
static const cw_handler_row *const *fastest_families(void)
{
    return portable_families;
}
#endif

static bool fits(const cw_handler_row *row, const cw_form *form)
{
    return row->op == form->op && cw_set_has(row->types, form->type) &&
           (!row->from || cw_set_has(row->from, form->source_type)) &&
           (!row->modes || cw_set_has(row->modes, form->mode)) &&
           cw_set_has(row->roundings ? row->roundings : R_NONE | R_NEAREST, form->rounding) &&
           !(form->flags & ~row->flags);
}

cw_handler *cw_handler_for(const cw_form *form, bool simd)
{
    const cw_handler_row *const *family = simd ? fastest_families() : portable_families;
    for (; *family; family++)
        for (const cw_handler_row *row = *family; row->handler; row++)
            if (fits(row, form))
                return row->handler;
    return NULL;
}
