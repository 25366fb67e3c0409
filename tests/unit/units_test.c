#include "frontend/config/units.h"
#include "gpu_model/basics.h"

#include <setjmp.h>
#include <stdarg.h>
#include <string.h>

#include <cmocka.h>

#define COUNT CW_QUANTITY_COUNT
#define BYTES CW_QUANTITY_BYTES
#define CYCLES CW_QUANTITY_CYCLES
#define TIME CW_QUANTITY_TIME
#define FREQUENCY CW_QUANTITY_FREQUENCY
#define BANDWIDTH CW_QUANTITY_BANDWIDTH
#define SWITCH CW_QUANTITY_SWITCH

static uint64_t parsed(cw_quantity quantity, const char *text)
{
    uint64_t value = 0;
    cw_error error;
    if (!cw_quantity_parse(cw_span_of(text), (cw_quantity_range){quantity, 0, UINT64_MAX}, &value,
                           &error))
        fail_msg("%s", error.text);
    return value;
}

static void assert_refused_in(cw_quantity_range range, const char *text, const char *phrase)
{
    uint64_t value = 7;
    cw_error error;
    if (cw_quantity_parse(cw_span_of(text), range, &value, &error))
        fail_msg("'%s' was accepted", text);
    if (!strstr(error.text, phrase))
        fail_msg("expected \"%s\" in: %s", phrase, error.text);
    assert_int_equal(value, 7);
}

static void assert_refused(cw_quantity quantity, const char *text, const char *phrase)
{
    assert_refused_in((cw_quantity_range){quantity, 0, UINT64_MAX}, text, phrase);
}

static void units_scale_to_the_unit_that_is_held(void **state)
{
    (void)state;
    assert_int_equal(parsed(BYTES, "256"), 256);
    assert_int_equal(parsed(BYTES, "6MiB"), 6291456);
    assert_int_equal(parsed(BYTES, " 1.5 gib "), 1610612736);
    assert_int_equal(parsed(CYCLES, "28 cycles"), 28);
    assert_int_equal(parsed(TIME, "50ns"), 50000);
    assert_int_equal(parsed(TIME, ".5\u00b5s"), 500000);
    assert_int_equal(parsed(FREQUENCY, "1380MHz"), 1380000);
    assert_int_equal(parsed(FREQUENCY, "877000000Hz"), 877000);
    assert_int_equal(parsed(BANDWIDTH, "12.35GB/s"), 12350000000);
    assert_int_equal(parsed(BANDWIDTH, "1GiB/s"), 1073741824);
    assert_int_equal(parsed(COUNT, "010"), 10);
    assert_int_equal(parsed(COUNT, "2.5e9"), 2500000000);
    assert_int_equal(parsed(SWITCH, "On"), 1);
    assert_int_equal(parsed(SWITCH, "false"), 0);
}

// In doubles, 1.005 * 1000 is 1004.99..., and 2^53 + 1 does not exist.
static void decimals_are_exact(void **state)
{
    (void)state;
    assert_int_equal(parsed(TIME, "1.005ns"), 1005);
    assert_int_equal(parsed(COUNT, "9007199254740993"), 9007199254740993);
    assert_int_equal(parsed(COUNT, "18446744073709551615"), UINT64_MAX);
    assert_refused(TIME, "1.0005ns", "not a whole number of picoseconds");
    assert_refused(BYTES, "0.1KiB", "not a whole number of bytes");
    assert_refused(FREQUENCY, "1500Hz", "not a whole number of kHz");
    assert_refused(COUNT, "1e-999999", "not a whole number");
}

static void an_ambiguous_value_is_refused_with_the_fix(void **state)
{
    (void)state;
    assert_refused(BYTES, "6MB", "write 6MiB");
    assert_refused(BYTES, "128 k", "write 128KiB");
    assert_refused(TIME, "50", "needs a unit; write a number and ps, ns");
    assert_refused(FREQUENCY, "1380", "MHz");
    assert_refused(BANDWIDTH, "100Gb/s", "bits or bytes");
    assert_refused(COUNT, "65,536", "without separators");
    assert_refused(FREQUENCY, "1,38GHz", "'.' before any decimals");
}

static void other_text_is_refused(void **state)
{
    (void)state;
    static const char *const texts[] = {"", ".", "-", "x", "0x10", "1e", "nan", "4 4", "--4"};
    for (size_t i = 0; i < CW_COUNT_OF(texts); i++)
        assert_refused(COUNT, texts[i], "is not a count");
    assert_refused(CYCLES, "50ns", "is not a number of cycles");
    assert_refused(BYTES, "MiB", "is not a size");
    assert_refused(SWITCH, "2", "on or off");
}

static void a_value_out_of_range_names_the_range(void **state)
{
    (void)state;
    cw_quantity_range range = {BYTES, 1024, 1ULL << 32};
    static const char *const texts[] = {
        "1023",
        "4097MiB",
        "-2KiB",
        "16777216TiB",
        "1e999999999999999999999",
        "18446744073709553664", // 2^64 + 2048
    };
    for (size_t i = 0; i < CW_COUNT_OF(texts); i++)
        assert_refused_in(range, texts[i], "from 1KiB to 4GiB");
    assert_refused(COUNT, "340282366920938463463374607431768211457", "digits"); // 2^128 + 1
}

static void values_print_as_people_write_them(void **state)
{
    (void)state;
    assert_string_equal(cw_quantity_format(BYTES, 0).text, "0B");
    assert_string_equal(cw_quantity_format(BYTES, 1572864).text, "1536KiB");
    assert_string_equal(cw_quantity_format(BYTES, 1025).text, "1025B");
    assert_string_equal(cw_quantity_format(TIME, 1005).text, "1.005ns");
    assert_string_equal(cw_quantity_format(FREQUENCY, 877000).text, "877MHz");
    assert_string_equal(cw_quantity_format(BANDWIDTH, 12350000000).text, "12.35GB/s");
    assert_string_equal(cw_quantity_format(SWITCH, 1).text, "on");
}

static void every_printed_value_parses_back(void **state)
{
    (void)state;
    uint64_t random = 1;
    for (int i = 0; i < 20000; i++) {
        random = random * 6364136223846793005ULL + 1442695040888963407ULL;
        uint64_t value = random >> (random >> 20 & 63) << (random >> 30 & 31);
        cw_quantity quantity = (cw_quantity)(i % SWITCH);
        assert_int_equal(parsed(quantity, cw_quantity_format(quantity, value).text), value);
    }
}

static void edit_distance_counts_a_swap_as_one(void **state)
{
    (void)state;
    assert_int_equal(cw_edit_distance(cw_span_of("kitten"), "sitting"), 3);
    assert_int_equal(cw_edit_distance(cw_span_of("cuont"), "COUNT"), 1);
    assert_int_equal(cw_edit_distance(cw_span_of(""), "run"), 3);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(units_scale_to_the_unit_that_is_held),
        cmocka_unit_test(decimals_are_exact),
        cmocka_unit_test(an_ambiguous_value_is_refused_with_the_fix),
        cmocka_unit_test(other_text_is_refused),
        cmocka_unit_test(a_value_out_of_range_names_the_range),
        cmocka_unit_test(values_print_as_people_write_them),
        cmocka_unit_test(every_printed_value_parses_back),
        cmocka_unit_test(edit_distance_counts_a_swap_as_one),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
