// What follows from a form's row in the table of operations.
#include "gpu_model/isa/variants.h"

static bool allows(uint64_t set, unsigned member)
{
    return set ? cw_set_has(set, member) : member == 0;
}

cw_form_part cw_variant_misfit(const cw_variant *variant, const cw_form *form)
{
    if (!allows(variant->types, form->type) || !allows(variant->from, form->source_type) ||
        !allows(variant->third, form->third_type) || !allows(variant->fourth, form->fourth_type))
        return CW_PART_TYPES;
    if (!allows(variant->modes, form->mode))
        return CW_PART_MODE;
    if (!allows(variant->roundings, form->rounding))
        return CW_PART_ROUNDING;
    if (form->combine && !variant->combines)
        return CW_PART_COMBINE;
    if (form->flags & ~(variant->may | variant->must))
        return CW_PART_EXTRA_FLAG;
    return variant->must & ~form->flags ? CW_PART_MISSING_FLAG : CW_PART_NONE;
}

const cw_variant *cw_variant_of(const cw_form *form)
{
    for (const cw_variant *variant = cw_ops[form->op].variants; variant->operands; variant++)
        if (cw_variant_misfit(variant, form) == CW_PART_NONE)
            return variant;
    return NULL;
}

cw_cost cw_form_cost(const cw_form *form)
{
    return cw_variant_of(form)->cost;
}

static cw_type twice_as_wide(cw_type type)
{
    if (cw_types[type].kind == CW_KIND_SIGNED)
        return type == CW_S16 ? CW_S32 : CW_S64;
    return type == CW_U16 ? CW_U32 : CW_U64;
}

static cw_type type_of_letter(char letter, const cw_form *form)
{
    switch (letter) {
    case 't': return form->type;
    case 's': return form->source_type;
    case 'w': return twice_as_wide(form->type);
    case 'u': return CW_U32;
    case 'i': return CW_S32;
    case 'f': return CW_F32;
    case 'b':
    case 'm': return CW_B32;
    default: return CW_PRED;
    }
}

void cw_form_signature(const cw_form *form, cw_signature *signature)
{
    const cw_variant *variant = cw_variant_of(form);
    *signature = (cw_signature){.collective = cw_ops[form->op].collective,
                                .least_target = variant->target,
                                .least_version = variant->version};
    uint8_t count = 0, braces = 0;
    for (const char *letter = variant->operands; *letter; letter++) {
        if (*letter == '=') {
            signature->result_count = count;
        } else if (*letter == '{' || *letter == '}') {
            braces = *letter == '{' ? CW_SLOT_BRACED : 0;
        } else {
            signature->has_member_mask = *letter == 'm';
            signature->types[count] = type_of_letter(*letter, form);
            signature->slots[count++] = *letter == '|'   ? CW_SLOT_OPTIONAL
                                        : *letter == 'c' ? CW_SLOT_CARRY
                                                         : braces;
            if (braces)
                braces |= CW_SLOT_JOINED;
        }
    }
    if (form->combine)
        signature->types[count++] = CW_PRED;
    signature->source_count = count - signature->result_count;
}

// A matrix instruction's cost goes with the bits in its factors, but for f64, which is slower.
static cw_flops matrix_flops(const cw_form *form)
{
    const cw_type_row *factor = &cw_types[form->source_type];
    const unsigned bits = form->source_type == CW_F64 ? 4 * factor->bits : factor->bits;
    const unsigned a_lane = cw_form_cost(form).repeat * CW_MMA_FLOPS / CW_LANES * 16 / bits;
    return (cw_flops){factor->kind == CW_KIND_FLOAT ? (uint16_t)a_lane : 0, CW_FLOPS_TENSOR};
}

cw_flops cw_form_flops(const cw_form *form)
{
    uint16_t each;
    switch (form->op) {
    case CW_OP_ADD:
    case CW_OP_SUB:
    case CW_OP_MUL: each = 1; break;
    case CW_OP_MAD:
    case CW_OP_FMA: each = 2; break;
    case CW_OP_MMA:
    case CW_OP_MMA_SP:
    case CW_OP_MMA_SP_ORDERED: return matrix_flops(form);
    default: return (cw_flops){0};
    }
    switch (form->type) {
    case CW_F16:
    case CW_BF16: return (cw_flops){each, CW_FLOPS_FP16};
    case CW_F16X2:
    case CW_BF16X2: return (cw_flops){2 * each, CW_FLOPS_FP16};
    case CW_F32: return (cw_flops){each, CW_FLOPS_FP32};
    case CW_F64: return (cw_flops){each, CW_FLOPS_FP64};
    default: return (cw_flops){0};
    }
}
