#include "frontend/config/config_file.h"
#include "frontend/config/shipped.h"

#include <setjmp.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>

#include <cmocka.h>

static cw_config shipped(const char *name)
{
    cw_config config;
    cw_error error;
    if (!cw_config_load(&config, CW_BASE_CONFIG, &error) || !cw_config_load(&config, name, &error))
        fail_msg("%s", error.text);
    return config;
}

static cw_config read_over(cw_config config, const char *text)
{
    cw_error error;
    if (!cw_config_read_text(&config, "my.ini", text, &error))
        fail_msg("%s", error.text);
    return config;
}

static void assert_refused(const char *text, const char *message)
{
    cw_config before = shipped("v100"), config = before;
    cw_error error;
    assert_false(cw_config_read_text(&config, "my.ini", text, &error));
    if (!strstr(error.text, message))
        fail_msg("expected \"%s\" in: %s", message, error.text);
    assert_memory_equal(&config, &before, sizeof config);
}

static void a_file_changes_only_the_keys_that_it_names(void **state)
{
    (void)state;
    cw_config expected = shipped("v100");
    cw_config config = read_over(expected, "[gpu]\nname = My GPU: 2\n"
                                           "[sm]\nscheduler = two_level\n"
                                           "[fp64]\ndiv_interval = 77\n"
                                           "[shared]\ncarveouts = 0, 1KiB\n"
                                           "[host]\nlatency = 1.25us\n");
    strncpy(expected.gpu_name, "My GPU: 2", sizeof expected.gpu_name);
    expected.sm_scheduler = CW_SCHEDULER_TWO_LEVEL;
    expected.classes[CW_CLASS_FP64_DIV].interval = 77;
    memset(expected.shared_carveout_bytes, 0, sizeof expected.shared_carveout_bytes);
    expected.shared_carveout_bytes[1] = 1024;
    expected.shared_carveout_count = 2;
    expected.host_latency_ps = 1250000;
    assert_memory_equal(&config, &expected, sizeof config);
}

static void files_as_people_save_them_read_like_a_clean_one(void **state)
{
    (void)state;
    static const char *const texts[] = {
        "[sm]\ncount = 3\nclock = 2GHz\n",
        "[sm]\r\ncount = 3\r\nclock = 2GHz\r\n",
        "[sm]\rcount = 3\rclock = 2GHz",
        "\xef\xbb\xbf  [sm]\ncount=3\nclock=2GHz",
        "\n\n[ sm ]\n\tcount\t=\t3\t\n\n    clock = 2 GHz  \n",
        "[sm]\ncount\u00a0=\u00a03\nclock = 2\u00a0GHz\n",
        "[SM]\nCount = 3\nCLOCK = 2ghz\n",
        "# mine\n[sm] ; cores\ncount = 3;few\nclock = 2GHz # fast\n",
        "[sm]\ncount: \"3\"\n[l2]\n[sm]\nclock = 2GHz\n",
        "sm.count = 3\n[l2]\nsm.clock = 2GHz\n",
    };
    cw_config expected = shipped("v100");
    expected.sm_count = 3;
    expected.sm_clock_khz = 2000000;
    for (size_t i = 0; i < CW_COUNT_OF(texts); i++) {
        cw_config config = read_over(shipped("v100"), texts[i]);
        assert_memory_equal(&config, &expected, sizeof config);
    }
}

static void a_long_comment_is_harmless_and_a_long_setting_is_refused(void **state)
{
    (void)state;
    char text[4096];
    (void)snprintf(text, sizeof text, "sm.count = 3 ;%3000s\n%500s", "l2.ways = 0", "l2.ways = 2");
    cw_config config = read_over(shipped("v100"), text);
    assert_int_equal(config.sm_count, 3);
    assert_int_equal(config.l2_ways, 2);

    (void)snprintf(text, sizeof text, "\nsm.count = 3%*s", 300, "0");
    assert_refused(text, "my.ini:2: a setting can have at most");
}

static void an_unknown_key_names_its_place_and_the_nearest(void **state)
{
    (void)state;
    assert_refused("[sm]\r\ncount = 3\r\ncolck = 1GHz\r\n",
                   "my.ini:3: unknown key 'sm.colck'; the nearest is 'sm.clock'");
    assert_refused("[darm]\nbanks = 8", "the nearest is 'dram.banks'");
    assert_refused("link_latency = 5ns", "the nearest is 'dram.link_latency'");
    assert_refused("int.add_latnecy = 5", "the nearest is 'int.add_latency'");
}

static void a_key_set_twice_names_both_lines(void **state)
{
    (void)state;
    assert_refused("sm.count = 3\n[sm]\nCOUNT = 4", "my.ini:3: sm.count was already set on line 1");
}

static void an_impossible_value_names_what_is_possible(void **state)
{
    (void)state;
    assert_refused("[gpu]\nminor = 10", "my.ini:2: gpu.minor: '10' is out of range; it must be "
                                        "from 0 to 9");
    assert_refused("sm.scheduler = oldest", "is not one of gto, lrr, two_level");
    assert_refused("sm.count =", "sm.count: the value is missing");
    assert_refused("gpu.name =", "gpu.name: it must have from 1 to 63 bytes");
    assert_refused("shared.carveouts = 8KiB, 0", "ascending");
    assert_refused("shared.carveouts = 0,1,2,3,4,5,6,7,8,9,10,11,12,13,14,15,16", "at most 16");
}

static void the_first_malformed_line_is_reported(void **state)
{
    (void)state;
    assert_refused("[sm]\ncount 3\nnonsense = 1", "my.ini:2: expected 'KEY = VALUE'");
    assert_refused("[sm\ncount = 3", "my.ini:1: expected");
    assert_refused("[sm] count = 3", "my.ini:1: expected");
}

static void a_setting_is_a_key_an_equals_sign_and_a_value(void **state)
{
    (void)state;
    cw_config config = shipped("v100");
    cw_error error;
    assert_true(cw_config_set(&config, "L2.Size = 768KiB", &error));
    assert_int_equal(config.l2_bytes, 786432);
    assert_true(cw_config_set(&config, "shared.carveouts=", &error));
    assert_int_equal(config.shared_carveout_count, 0);
    assert_false(cw_config_set(&config, "l2.size", &error));
    assert_non_null(strstr(error.text, "KEY=VALUE"));
    assert_false(cw_config_set(&config, "gpu.name=a\n[sm]", &error));
}

static void a_shipped_name_replaces_everything(void **state)
{
    (void)state;
    cw_config config, expected = shipped("small");
    cw_error error;
    memset(&config, 0x55, sizeof config);
    assert_true(cw_config_load(&config, "small", &error));
    assert_memory_equal(&config, &expected, sizeof config);
    assert_int_equal(config.sm_registers, 65536); // only v100.ini says so
}

static void the_base_configuration_sets_every_key(void **state)
{
    (void)state;
    const cw_shipped_config *base = cw_shipped_configs;
    while (strcmp(base->name, CW_BASE_CONFIG) != 0)
        base++;
    cw_config ones, expected = shipped(CW_BASE_CONFIG);
    memset(&ones, 0xff, sizeof ones);
    cw_config config = read_over(ones, base->text);
    assert_memory_equal(&config, &expected, sizeof config);
}

static void assert_reads_back(const cw_config *config)
{
    char *text;
    size_t length;
    FILE *stream = open_memstream(&text, &length);
    cw_config_write(config, stream);
    assert_int_equal(fclose(stream), 0);
    cw_config again = read_over((cw_config){0}, text);
    free(text);
    assert_memory_equal(&again, config, sizeof again);
}

static void a_whole_gpu_that_was_stored_before_a_key_existed_keeps_its_meaning(void **state)
{
    (void)state;
    cw_config former = shipped("v100");
    assert_true(former.launch_block_setup > 0 && former.l1_lookups > 1);
    const cw_config today = former;
    cw_config_make_former(&former);
    char *text;
    size_t length;
    FILE *stream = open_memstream(&text, &length);
    cw_config_write(&today, stream);
    assert_int_equal(fclose(stream), 0);
    // One that only leaves a key out is today's.
    *strstr(text, "lookups =") = ';';
    cw_config config = read_over(today, text);
    assert_memory_equal(&config, &today, sizeof config);
    static const char *const later[] = {
        "\nguard_latency =", "\nbranch_hold =", "\nblock_setup =", "\nwarp_setup =",
        "\nmultiply_unit =", "\nfar_latency =", "\nfar_width =",   "\natomic_latency =",
        "\nwrite_width =",   "\nmachine_code ="};
    for (size_t i = 0; i < CW_COUNT_OF(later); i++)
        strstr(text, later[i])[1] = ';';
    config = read_over(today, text);
    free(text);
    assert_memory_equal(&config, &former, sizeof config);
}

static void a_card_starts_from_the_gpu_before_its_hyphen(void **state)
{
    (void)state;
    assert_int_equal(shipped("h100-pcie").sm_count, 114);
    assert_int_equal(shipped("h100-pcie").shared_bytes, 228 * CW_KIB); // only h100.ini says so
}

static void what_is_written_reads_back_exactly(void **state)
{
    (void)state;
    for (size_t i = 0; i < cw_shipped_config_count; i++) {
        cw_config config = shipped(cw_shipped_configs[i].name);
        assert_reads_back(&config);
    }

    // The longest text: numbers that no unit divides, and a full list.
    cw_config odd = shipped("v100");
#define X(field, key, kind, least, most, meaning) odd.field = cw_max(least, (most)-1);
    CW_CONFIG_NUMBERS(X)
#undef X
    odd.shared_carveout_count = CW_MAX_CARVEOUTS;
    for (uint64_t i = 0; i < CW_MAX_CARVEOUTS; i++)
        odd.shared_carveout_bytes[i] = 16000001 + i;
    assert_reads_back(&odd);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_file_changes_only_the_keys_that_it_names),
        cmocka_unit_test(files_as_people_save_them_read_like_a_clean_one),
        cmocka_unit_test(a_long_comment_is_harmless_and_a_long_setting_is_refused),
        cmocka_unit_test(an_unknown_key_names_its_place_and_the_nearest),
        cmocka_unit_test(a_key_set_twice_names_both_lines),
        cmocka_unit_test(an_impossible_value_names_what_is_possible),
        cmocka_unit_test(the_first_malformed_line_is_reported),
        cmocka_unit_test(a_setting_is_a_key_an_equals_sign_and_a_value),
        cmocka_unit_test(a_shipped_name_replaces_everything),
        cmocka_unit_test(the_base_configuration_sets_every_key),
        cmocka_unit_test(a_whole_gpu_that_was_stored_before_a_key_existed_keeps_its_meaning),
        cmocka_unit_test(a_card_starts_from_the_gpu_before_its_hyphen),
        cmocka_unit_test(what_is_written_reads_back_exactly),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
