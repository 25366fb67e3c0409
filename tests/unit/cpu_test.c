// The simple CPU core, and the device's end of a guest's mailbox. This process plays the guest.
#include "frontend/config/config_file.h"
#include "frontend/cpu/machine.h"

#include <setjmp.h>
#include <stdarg.h>

#include <cmocka.h>

enum { LATENCY_CYCLES = 1000, FIRST_PAGE = 4096 };

static cw_machine machine;
static cw_cpu_core core;
static cw_error error, told;

static bool has_all_but_the_first_page(uint64_t address, uint64_t bytes, bool writes)
{
    (void)bytes, (void)writes;
    return address >= FIRST_PAGE;
}

static bool no_signal(void)
{
    return false;
}

static int start(void **state)
{
    (void)state;
    static const char settings[] = "host.latency = 1us\n[cpu]\nclock = 1GHz\nl1d_size = 256\n"
                                   "l1d_ways = 2\nl2_size = 768\nl2_ways = 4\n";
    static cw_options options;
    assert_true(cw_config_load(&options.config, "small", &error));
    assert_true(cw_config_read_text(&options.config, "test", settings, &error));
    assert_true(cw_config_check(&options.config, &error));
    const cw_card_setup setup = {
        .options = &options, .memory.has = has_all_but_the_first_page, .has_signal = no_signal};
    return !(cw_machine_open(&machine, &setup, &error) &&
             cw_cpu_core_start(&core, &options.config));
}

static int stop(void **state)
{
    (void)state;
    cw_cpu_core_release(&core);
    return !cw_machine_close(&machine, CW_ENDED_COMPLETED, NULL, &error);
}

static cw_mail_result ring(cw_mailbox *mail)
{
    mail->magic = CW_MAILBOX_MAGIC;
    mail->failure = (cw_mail_buffer){(uintptr_t)told.text, sizeof told.text};
    assert_true(cw_machine_ring(&machine, (uintptr_t)mail, &error));
    return (cw_mail_result)mail->result;
}

static cw_mailbox mail_with(cw_host_command command, const void *host)
{
    cw_mailbox mail = {.request = CW_MAIL_SEND};
    cw_mail_put_command(&mail, &command, &(cw_guest_rows){.address = (uintptr_t)host});
    return mail;
}

static void post(cw_host_command command, const void *host)
{
    cw_mailbox mail = mail_with(command, host);
    assert_int_equal(ring(&mail), CW_MAIL_DONE);
}

static cw_host_notice receive(void)
{
    static uint64_t room[32];
    cw_mailbox mail = {.request = CW_MAIL_RECEIVE, .data = {(uintptr_t)room, sizeof room}};
    assert_int_equal(ring(&mail), CW_MAIL_DONE);
    cw_host_notice notice;
    cw_mail_get_notice(&mail, (uint8_t *)room, &notice);
    return notice;
}

static void compute(uint64_t cycles)
{
    core.slots += cycles * core.ipc;
    assert_true(cw_machine_catch_up(&machine, &core, &error));
}

static void each_level_adds_its_latency(void **state)
{
    (void)state;
    // Lines 0, 2 and 4 share a set of L1's two ways: three cold misses, a hit, and a hit in L2.
    static const uint64_t lines[] = {0, 2, 4, 2, 0};
    for (size_t i = 0; i < CW_COUNT_OF(lines); i++)
        cw_cpu_core_access(&core, 64 * lines[i], 8, false);
    // Four more of line 0's set, of L2's three, push it out to L3.
    for (uint64_t line = 6; line <= 24; line += 6)
        cw_cpu_core_access(&core, 64 * line, 8, false);
    cw_cpu_core_access(&core, 0, 8, false);
    cw_cpu_core_run(&core, 64 * 100 + 60, 8, 5); // in two lines
    compute(0);
    const cw_cpu_counters *total = &machine.report.counters;
    const uint64_t stalls = 9 * (10 + 40 + 70) + 10 + (10 + 40);
    const cw_cpu_counters expected = {5, 2 + stalls, stalls, 0,  0, 2, 2, 10,
                                      9, 11,         10,     10, 9, 8, 0};
    assert_memory_equal(total, &expected, sizeof expected);
    cw_cpu_core_run(&core, 64 * 100ULL, 1, 1); // which fills the cycle that was left open
    compute(0);
    assert_int_equal(total->cycles, 3 + stalls);
}

// The first two lines miss. Each later one was fetched eight lines, or 400 cycles, before its use.
static void a_stream_is_prefetched_in_either_direction(void **state)
{
    (void)state;
    for (uint64_t i = 0; i < 100; i++) {
        cw_cpu_core_access(&core, 64 * (1000 + i), 8, false);
        cw_cpu_core_access(&core, 64 * (5000 - i), 8, false);
    }
    compute(0);
    const cw_cpu_counters *total = &machine.report.counters;
    assert_int_equal(total->l3_misses, 2 * 2);
    assert_int_equal(total->l3_prefetches, 2 * (98 + 8));
    assert_int_equal(total->cycles, 200 * (10 + 40) + 2 * 2 * 70);
}

static void only_a_line_that_was_stored_to_is_written_back(void **state)
{
    (void)state;
    const uint64_t set_stride = machine.options.config.cpu_l3_bytes / 16;
    for (uint64_t way = 1; way <= 16 + 4; way++)
        cw_cpu_core_access(&core, way * set_stride, 8, way % 2);
    compute(0);
    assert_int_equal(machine.report.counters.l3_write_backs, 2);
}

static void a_wait_skips_only_what_is_left_of_the_round_trip(void **state)
{
    (void)state;
    compute(500);
    post((cw_host_command){.kind = CW_COMMAND_PING, .id = 1}, NULL);
    compute(1500);
    assert_int_equal(receive().id, 1);
    const cw_cpu_counters *counters = &machine.report.counters;
    assert_in_range(counters->cycles, 500 + 2 * LATENCY_CYCLES, 500 + 2 * LATENCY_CYCLES + 2);
    assert_int_equal(counters->wait_cycles, counters->cycles - 2000);

    post((cw_host_command){.kind = CW_COMMAND_PING, .id = 2}, NULL);
    const uint64_t waited = counters->wait_cycles;
    compute(3ULL * LATENCY_CYCLES);
    assert_int_equal(receive().id, 2);
    assert_int_equal(counters->wait_cycles, waited);
}

static void a_notice_stays_until_there_is_room(void **state)
{
    (void)state;
    post((cw_host_command){.kind = CW_COMMAND_DESCRIBE, .id = 1}, NULL);
    cw_mailbox mail = {.request = CW_MAIL_RECEIVE};
    assert_int_equal(ring(&mail), CW_MAIL_NO_ROOM);
    assert_int_equal(mail.data.bytes, strlen(machine.options.config.gpu_name) + 1);
    const cw_host_notice notice = receive();
    assert_string_equal(notice.text, machine.options.config.gpu_name);
    assert_int_equal(notice.device.sm_count, machine.options.config.sm_count);
    assert_int_equal(ring(&(cw_mailbox){.request = CW_MAIL_RECEIVE, .argument = CW_WAIT_BRIEFLY}),
                     CW_MAIL_IDLE);
}

static void copies_go_on_while_the_cpu_computes(void **state)
{
    (void)state;
    char from[] = "by DMA", to[sizeof from] = "";
    post((cw_host_command){.kind = CW_COMMAND_ALLOCATE, .id = 1, .bytes = sizeof from}, NULL);
    cw_host_command copy = {.kind = CW_COMMAND_COPY_TO_DEVICE,
                            .id = 2,
                            .address = receive().address,
                            .bytes = sizeof to};
    post(copy, from);
    copy.kind = CW_COMMAND_COPY_TO_HOST;
    copy.id = 3;
    post(copy, to);
    compute(3ULL * LATENCY_CYCLES);
    assert_string_equal(to, "");
    compute(100ULL * LATENCY_CYCLES);
    assert_string_equal(to, from);
    assert_false(cw_card_describe_unfinished(machine.card, &error));
}

static void assert_told(cw_mailbox mail, const char *phrase)
{
    assert_int_equal(ring(&mail), CW_MAIL_FAILED);
    if (!strstr(told.text, phrase))
        fail_msg("'%s' is not in '%s'", phrase, told.text);
    assert_int_equal(stop(NULL) | start(NULL), 0);
}

static void a_malformed_request_is_named(void **state)
{
    (void)state;
    const cw_host_command ping = {.kind = CW_COMMAND_PING, .id = 1};
    assert_told((cw_mailbox){.request = 99}, "request of unknown kind 99");
    assert_told((cw_mailbox){.request = CW_MAIL_RECEIVE, .argument = 7}, "wait of unknown kind 7");
    assert_told((cw_mailbox){.request = CW_MAIL_RECEIVE, .data = {8, 8}}, "8 bytes at 0x8,");
    assert_told((cw_mailbox){.request = CW_MAIL_CLOSE, .argument = 9}, "unknown ending");
    assert_told((cw_mailbox){.request = CW_MAIL_DIE, .argument = 999}, "999 as a signal");
    assert_told((cw_mailbox){.request = CW_MAIL_SEND, .words = {1ULL << 32}}, "more than 32 bits");
    assert_told(mail_with((cw_host_command){.kind = 999, .id = 1}, NULL), "unknown kind 999");
    assert_told(mail_with((cw_host_command){.id = 5}, NULL), "command 5 where 1 was due");
    assert_told(mail_with((cw_host_command){.kind = CW_COMMAND_DATA}, NULL),
                "the device's to send");
    assert_told(mail_with((cw_host_command){.kind = CW_COMMAND_MAP, .id = 1, .bytes = 4}, NULL),
                "4 bytes of host memory at 0x0,");
    cw_mailbox mail = mail_with(ping, NULL);
    mail.data = (cw_mail_buffer){16, 4};
    assert_told(mail, "its data in 4 bytes at 0x10,");
    assert_false(cw_machine_ring(&machine, (uintptr_t) & (cw_mailbox){0}, &error));
    assert_non_null(strstr(error.text, "no mailbox of this version"));
}

static void a_wait_for_an_idle_gpu_is_a_deadlock(void **state)
{
    (void)state;
    post((cw_host_command){.kind = CW_COMMAND_HOLD, .id = 1, .stream = 4}, NULL);
    assert_int_equal(receive().kind, CW_NOTICE_ANSWER);
    assert_int_equal(receive().kind, CW_NOTICE_HELD);
    assert_told((cw_mailbox){.request = CW_MAIL_RECEIVE},
                "in stream 4, and the GPU can do nothing until the CPU does");
}

int main(void)
{
#define TEST(name) cmocka_unit_test_setup_teardown(name, start, stop)
    const struct CMUnitTest tests[] = {
        TEST(each_level_adds_its_latency),
        TEST(a_stream_is_prefetched_in_either_direction),
        TEST(only_a_line_that_was_stored_to_is_written_back),
        TEST(a_wait_skips_only_what_is_left_of_the_round_trip),
        TEST(a_notice_stays_until_there_is_room),
        TEST(copies_go_on_while_the_cpu_computes),
        TEST(a_malformed_request_is_named),
        TEST(a_wait_for_an_idle_gpu_is_a_deadlock),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
