// What each atomic operation leaves in memory and gives back.
#include "gpu_model/exec/handlers.h"

#include <setjmp.h>
#include <stdarg.h>
#include <string.h>

#include <cmocka.h>

static void check(const char *operation, cw_type type, bool global, uint64_t old,
                  const uint64_t operands[2], uint64_t updated)
{
    // Off by one, since neither pointer need be aligned.
    uint8_t memory[10] = {0}, value[17] = {0};
    const size_t bytes = cw_types[type].bytes;
    memcpy(memory + 1, &old, bytes);
    memcpy(value + 1, &operands[0], bytes);
    memcpy(value + 1 + bytes, &operands[1], bytes);
    cw_atomic_for(operation, type, global)(memory + 1, value + 1);
    assert_memory_equal(memory + 1, &updated, bytes);
    assert_memory_equal(value + 1, &old, bytes);
    assert_int_equal(memory[1 + bytes], 0);
}

static void each_operation_updates_memory_and_returns_the_old_value(void **state)
{
    (void)state;
    static const struct {
        const char *operation;
        cw_type type;
        uint64_t old, operands[2], updated;
    } cases[] = {
        {"and", CW_B32, 12, {10}, 8},
        {"or", CW_B64, 0x100000000, {1}, 0x100000001},
        {"xor", CW_B32, 12, {10}, 6},
        {"exch", CW_B64, 1, {-2}, -2},
        {"cas", CW_B16, 5, {5, 9}, 9},
        {"cas", CW_B32, 5, {6, 9}, 5},
        {"cas", CW_B64, 0x100000005, {5, 9}, 0x100000005},
        {"add", CW_S32, -1, {3}, 2},
        {"add", CW_U64, 0xffffffff, {1}, 0x100000000},
        {"inc", CW_U32, 4, {5}, 5},
        {"inc", CW_U32, 5, {5}, 0},
        {"dec", CW_U32, 5, {5}, 4},
        {"dec", CW_U32, 0, {5}, 5},
        {"dec", CW_U32, 9, {5}, 5},
        {"min", CW_S32, 1, {-1}, -1},
        {"min", CW_U64, 1, {-1}, 1},
        {"max", CW_U32, 1, {-1}, -1},
        {"max", CW_S64, 1, {-1}, 1},
        {"add", CW_F32, 0x3f800000, {0x40000000}, 0x40400000},
        {"add", CW_F32, 0x7f800000, {0xff800000}, 0x7fffffff},
        {"add", CW_F64, 1, {2}, 3},
        {"add", CW_F16, 1, {2}, 3},
        {"add", CW_F16X2, 0x3c007bff, {0x40007bff}, 0x42007c00},
        {"add", CW_BF16, 0x3f80, {0x4000}, 0x4040},
        {"add", CW_BF16X2, 0x3f800001, {0x40000001}, 0x40400002},
    };
    for (size_t i = 0; i < CW_COUNT_OF(cases); i++)
        check(cases[i].operation, cases[i].type, true, cases[i].old, cases[i].operands,
              cases[i].updated);
}

static void only_global_f32_sums_flush_subnormals(void **state)
{
    (void)state;
    check("add", CW_F32, true, 1, (const uint64_t[2]){2}, 0);
    check("add", CW_F32, false, 1, (const uint64_t[2]){2}, 3);
}

static void operations_exist_only_for_their_types(void **state)
{
    (void)state;
    assert_null(cw_atomic_for("inc", CW_U64, true));
    assert_null(cw_atomic_for("min", CW_F32, true));
    assert_null(cw_atomic_for("and", CW_U32, true));
    assert_null(cw_atomic_for("mul", CW_U32, true));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(each_operation_updates_memory_and_returns_the_old_value),
        cmocka_unit_test(only_global_f32_sums_flush_subnormals),
        cmocka_unit_test(operations_exist_only_for_their_types),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
