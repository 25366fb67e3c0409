// Literals and constant expressions, which are worked out as they are read, in 64 bits as in C.
#include "frontend/ptx/parse/parser.h"

#include <errno.h>
#include <locale.h>
#include <stdlib.h>
#include <string.h>

static const ptx_operand other = {.kind = PTX_OTHER};

static ptx_operand integer(uint64_t bits, bool is_unsigned)
{
    return (ptx_operand){.kind = PTX_INTEGER, .bits = bits, .is_unsigned = is_unsigned};
}

static ptx_operand real(double value)
{
    ptx_operand literal = {.kind = PTX_DOUBLE};
    memcpy(&literal.bits, &value, sizeof value);
    return literal;
}

static bool is_real(ptx_operand a)
{
    return a.kind == PTX_SINGLE || a.kind == PTX_DOUBLE;
}

static double real_value(ptx_operand a)
{
    float single;
    double value;
    memcpy(&single, &a.bits, sizeof single);
    memcpy(&value, &a.bits, sizeof value);
    return a.kind == PTX_SINGLE ? single : value;
}

bool cw_ptx_literal_bits(const ptx_operand *literal, cw_type type, uint64_t *bits)
{
    *bits = literal->bits;
    if (literal->kind == PTX_INTEGER)
        return cw_types[type].kind != CW_KIND_FLOAT;
    if (literal->kind == PTX_DOUBLE && type == CW_F32) {
        float single = (float)real_value(*literal);
        *bits = 0;
        memcpy(bits, &single, sizeof single);
        return true;
    }
    // As in ptxas, a 0f literal that is used as a double keeps its bits.
    if (literal->kind == PTX_SINGLE)
        return type == CW_F32 || type == CW_B32 || type == CW_F64;
    return literal->kind == PTX_DOUBLE && (type == CW_F64 || type == CW_B64);
}

ptx_operand cw_ptx_integer(ptx_parser *parser, const char *digits, unsigned base)
{
    char *suffix;
    errno = 0;
    uint64_t bits = strtoull(digits, &suffix, (int)base);
    if (errno)
        cw_ptx_refuse(parser->site, "the number %.40s does not fit in 64 bits", parser->token);
    return integer(bits, *suffix == 'U' || bits > INT64_MAX);
}

// The program that this runs in may have chosen a locale with a decimal comma.
ptx_operand cw_ptx_decimal(ptx_parser *parser, const char *text)
{
    locale_t plain = newlocale(LC_ALL_MASK, "C", (locale_t)0);
    if (!plain)
        cw_ptx_refuse(parser->site, "out of memory");
    double value = strtod_l(text, NULL, plain);
    freelocale(plain);
    return real(value);
}

ptx_operand cw_ptx_named(const ptx_name *name)
{
    if (strcmp(name->text, "WARP_SZ") == 0)
        return integer(CW_LANES, false);
    return (ptx_operand){.kind = PTX_NAME, .name = name};
}

ptx_operand cw_ptx_element(ptx_parser *parser, const ptx_name *name, ptx_operand index)
{
    ptx_operand element = {.kind = PTX_ELEMENT, .name = name, .bits = index.bits};
    if (index.kind != PTX_NAME)
        return index.kind == PTX_INTEGER ? element : other;
    index.bits = 0;
    cw_ptx_push(parser, element);
    cw_ptx_push(parser, index);
    return cw_ptx_gather(parser, PTX_INDEXED, 2);
}

ptx_operand cw_ptx_unary(int operation, ptx_operand a)
{
    if (operation == '+')
        return a;
    if (a.kind == PTX_INTEGER && operation == '-')
        return integer(0 - a.bits, a.is_unsigned);
    if (a.kind == PTX_INTEGER)
        return operation == '!' ? integer(!a.bits, false) : integer(~a.bits, true);
    if (is_real(a) && operation == '-') {
        a.bits ^= 1ULL << (a.kind == PTX_SINGLE ? 31 : 63);
        return a;
    }
    if (a.kind == PTX_NAME && operation == '-' && a.bits == 0) {
        a.kind = PTX_MINUS_NAME;
        return a;
    }
    if (a.kind == PTX_NAME && operation == '!') {
        a.negated = !a.negated;
        return a;
    }
    return other;
}

static ptx_operand compare(int operation, bool less, bool equal, bool greater)
{
    switch (operation) {
    case '<': return integer(less, false);
    case '>': return integer(greater, false);
    case PTX_AT_MOST: return integer(less || equal, false);
    case PTX_AT_LEAST: return integer(greater || equal, false);
    case PTX_EQUAL: return integer(equal, false);
    case PTX_UNEQUAL: return integer(!equal, false);
    default: return other;
    }
}

static ptx_operand combine_reals(int operation, double a, double b)
{
    switch (operation) {
    case '+': return real(a + b);
    case '-': return real(a - b);
    case '*': return real(a * b);
    case '/': return real(a / b);
    default: return compare(operation, a < b, a == b, b < a);
    }
}

static uint64_t quotient(uint64_t a, uint64_t b, bool is_unsigned)
{
    if (is_unsigned)
        return a / b;
    return b == UINT64_MAX ? 0 - a : (uint64_t)((int64_t)a / (int64_t)b);
}

static uint64_t shift_right(ptx_operand a, uint64_t count)
{
    if (a.is_unsigned)
        return count < 64 ? a.bits >> count : 0;
    return (uint64_t)((int64_t)a.bits >> cw_min(count, 63));
}

static ptx_operand combine_integers(ptx_parser *parser, int operation, ptx_operand a, ptx_operand b)
{
    bool is_unsigned = a.is_unsigned || b.is_unsigned;
    uint64_t x = a.bits, y = b.bits;
    if ((operation == '/' || operation == '%') && y == 0)
        cw_ptx_refuse(parser->site, "division by zero in a constant expression");
    bool less = is_unsigned ? x < y : (int64_t)x < (int64_t)y;
    switch (operation) {
    case '+': return integer(x + y, is_unsigned);
    case '-': return integer(x - y, is_unsigned);
    case '*': return integer(x * y, is_unsigned);
    case '/': return integer(quotient(x, y, is_unsigned), is_unsigned);
    case '%': return integer(x % y, true);
    case '&': return integer(x & y, is_unsigned);
    case '|': return integer(x | y, is_unsigned);
    case '^': return integer(x ^ y, is_unsigned);
    case PTX_SHIFT_LEFT: return integer(y < 64 ? x << y : 0, a.is_unsigned);
    case PTX_SHIFT_RIGHT: return integer(shift_right(a, y), a.is_unsigned);
    case PTX_BOTH: return integer(x && y, false);
    case PTX_EITHER: return integer(x || y, false);
    default: return compare(operation, less, x == y, !less && x != y);
    }
}

ptx_operand cw_ptx_binary(ptx_parser *parser, int operation, ptx_operand a, ptx_operand b)
{
    if (a.kind == PTX_INTEGER && b.kind == PTX_INTEGER)
        return combine_integers(parser, operation, a, b);
    if (is_real(a) && is_real(b))
        return combine_reals(operation, real_value(a), real_value(b));
    if (a.kind == PTX_NAME && b.kind == PTX_INTEGER && (operation == '+' || operation == '-')) {
        a.bits += operation == '+' ? b.bits : 0 - b.bits;
        return a;
    }
    if (operation != '|')
        return other;
    cw_ptx_push(parser, a);
    cw_ptx_push(parser, b);
    return cw_ptx_gather(parser, PTX_PAIR, 2);
}

ptx_operand cw_ptx_choice(ptx_operand condition, ptx_operand a, ptx_operand b)
{
    if (condition.kind != PTX_INTEGER)
        return other;
    a.is_unsigned = b.is_unsigned = a.is_unsigned || b.is_unsigned;
    return condition.bits ? a : b;
}

ptx_operand cw_ptx_cast(ptx_parser *parser, const ptx_name *type, ptx_operand a)
{
    bool is_unsigned = strcmp(type->text, ".u64") == 0;
    if (a.kind != PTX_INTEGER || (!is_unsigned && strcmp(type->text, ".s64") != 0))
        cw_ptx_refuse(parser->site, "only an integer can be cast, and only to .s64 or .u64");
    return integer(a.bits, is_unsigned);
}

ptx_operand cw_ptx_generic(ptx_parser *parser, const ptx_name *word, ptx_operand address)
{
    if (strcmp(word->text, "generic") != 0 || address.kind != PTX_NAME)
        cw_ptx_refuse(parser->site, "syntax error: unexpected \"(\" after %s", word->text);
    address.generic = true;
    return address;
}

ptx_operand cw_ptx_masked(ptx_parser *parser, uint64_t mask, ptx_operand a)
{
    unsigned byte = mask ? __builtin_ctzll(mask) / 8 : 0;
    if (mask != 0xffULL << 8 * byte)
        cw_ptx_refuse(parser->site, "a mask must select one whole byte");
    if (a.kind == PTX_INTEGER)
        return integer(a.bits >> 8 * byte & 0xff, true);
    a.part = byte + 1;
    return a;
}

uint64_t cw_ptx_count(ptx_parser *parser, ptx_operand a)
{
    if (a.kind != PTX_INTEGER || (int64_t)a.bits < 0)
        cw_ptx_refuse(parser->site, "expected a constant that is not negative");
    return a.bits;
}

void cw_ptx_push(ptx_parser *parser, ptx_operand operand)
{
    PTX_APPEND(parser->scratch, parser->operands, operand);
}

ptx_operand cw_ptx_gather(ptx_parser *parser, ptx_operand_kind kind, uint32_t count)
{
    ptx_operand whole = {.kind = kind, .count = count};
    if (count == 0)
        return whole;
    parser->operands.count -= count;
    const ptx_operand *items = &parser->operands.items[parser->operands.count];
    if (kind == PTX_GROUP && count == 1) {
        whole = items[0];
        whole.parenthesised = true;
        return whole;
    }
    whole.items = cw_ptx_copy(&parser->module->arena, items, count * sizeof *items);
    return whole;
}
