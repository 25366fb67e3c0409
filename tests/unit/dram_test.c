// One channel of the built-in DRAM, at 1 GHz so that a cycle is a nanosecond. Its timing is
// cl 12, wl 2, rcd 12, rp 12, ras 28, ccd_l 2, wtr 3; a burst is 32 bytes and one cycle.
#include "frontend/config/config_file.h"
#include "gpu_model/mem/dram.h"
#include "gpu_model/mem/dram_banks.h"
#include "tests/support/rig.h"

#include <stdio.h>
#include <string.h>

enum { NS = 1000, LINK_NS = 50, MOST_REQUESTS = 16384 };

typedef struct ask {
    uint64_t at_ns, address;
    uint32_t bytes, kind;
} ask;

// `settings` are separated by spaces; one with no = names a preset.
static cw_config config_with(const char *settings)
{
    cw_config config;
    cw_error error;
    assert_true(cw_config_load(&config, "small", &error));
    assert_true(cw_config_set(&config, "dram.outstanding=16384", &error));
    assert_true(cw_config_set(&config, "dram.refresh=off", &error));
    char words[256], *rest = words;
    (void)snprintf(words, sizeof words, "%s", settings ? settings : "");
    for (const char *word; (word = strtok_r(rest, " ", &rest));)
        assert_true((strchr(word, '=') ? cw_config_set : cw_config_load)(&config, word, &error));
    assert_true(cw_config_check(&config, &error));
    return config;
}

static cw_dram_counters counted; // by the last call of serve

// Leaves in done_ns when each request's data has passed. The channel runs in steps of step_ps, and
// hears of each request only just in time.
static void serve(const cw_config *config, const ask *asks, size_t count, cw_time step_ps,
                  uint64_t *done_ns)
{
    cw_dram *dram = cw_dram_create(config);
    size_t sent = 0, answered = 0;
    for (cw_time bound = step_ps; answered < count; bound = cw_time_add(bound, step_ps)) {
        for (; sent < count && asks[sent].at_ns * NS < bound; sent++)
            assert_true(cw_dram_submit(dram, &(cw_memory_request){.time_ps = asks[sent].at_ns * NS,
                                                                  .id = sent,
                                                                  .address = asks[sent].address,
                                                                  .bytes = asks[sent].bytes,
                                                                  .kind = asks[sent].kind}));
        cw_time promise = cw_dram_next_ps(dram);
        cw_dram_run(dram, bound);
        for (cw_memory_response response; cw_dram_take(dram, &response); answered++) {
            assert_true(response.time_ps >= promise + (cw_time)LINK_NS * NS);
            done_ns[response.id] = response.time_ps / NS - LINK_NS;
        }
    }
    assert_true(cw_dram_next_ps(dram) == CW_NEVER);
    counted = cw_dram_conclude(dram);
    cw_dram_destroy(dram);
}

// Another address in the bank of address 0, in its row or not.
static uint64_t neighbour(const cw_config *config, bool same_row)
{
    uint32_t first_row, row, bank = cw_dram_locate(config, 0, &first_row);
    uint64_t address = CW_LINE_BYTES;
    while (cw_dram_locate(config, address, &row) != bank || (row == first_row) != same_row)
        address += CW_LINE_BYTES;
    return address;
}

static void a_closed_row_a_hit_and_a_conflict_take_their_jedec_times(void **state)
{
    (void)state;
    const cw_config config = config_with(NULL);
    const ask asks[] = {{100, 0, 32, CW_MEMORY_READ},
                        {200, neighbour(&config, true), 32, CW_MEMORY_READ},
                        {300, neighbour(&config, false), 32, CW_MEMORY_READ},
                        {400, neighbour(&config, false), 128, CW_MEMORY_READ},
                        {500, neighbour(&config, false), 32, CW_MEMORY_WRITE},
                        {501, neighbour(&config, false), 32, CW_MEMORY_READ}};
    uint64_t done[CW_COUNT_OF(asks)];
    serve(&config, asks, CW_COUNT_OF(asks), CW_NEVER, done);
    assert_int_equal(done[0], 100 + 12 + 12 + 1);      // rcd, cl, burst
    assert_int_equal(done[1], 200 + 12 + 1);           // cl, burst
    assert_int_equal(done[2], 300 + 12 + 12 + 12 + 1); // rp first
    assert_int_equal(done[3], 400 + 3 * 2 + 12 + 1);   // four bursts, ccd_l apart
    assert_int_equal(done[4], 500 + 2 + 1);            // wl, burst
    assert_int_equal(done[5], 503 + 3 + 12 + 1);       // wtr after the write's data

    assert_int_equal(counted.rows[CW_ROW_MISS], 1);
    assert_int_equal(counted.rows[CW_ROW_HIT], 4);
    assert_int_equal(counted.rows[CW_ROW_CONFLICT], 1);
    assert_int_equal(counted.queue_cycles, 506 - 501); // only the last had to wait
    assert_int_equal(counted.latency_cycles[CW_MEMORY_READ], 25 + 13 + 37 + 19 + 18);
    assert_int_equal(counted.latency_cycles[CW_MEMORY_WRITE], 3);
    assert_int_equal(counted.requests[CW_MEMORY_READ], 5);
    assert_int_equal(counted.bytes[CW_MEMORY_READ], 256);
    assert_int_equal(counted.bus_cycles, 9);
    assert_int_equal(counted.last_cycle - counted.first_cycle, 519 - 100);
}

static void a_row_hit_overtakes_unless_the_scheduler_is_fcfs(void **state)
{
    (void)state;
    cw_config config = config_with(NULL);
    const ask asks[] = {{0, 0, 32, CW_MEMORY_READ},
                        {1, neighbour(&config, false), 32, CW_MEMORY_READ},
                        {2, neighbour(&config, true), 32, CW_MEMORY_READ}};
    uint64_t done[CW_COUNT_OF(asks)];
    serve(&config, asks, CW_COUNT_OF(asks), CW_NEVER, done);
    assert_int_equal(done[2], 12 + 2 + 12 + 1);
    assert_int_equal(done[1], 28 + 12 + 12 + 12 + 1); // the row stays open for ras

    config = config_with("dram.scheduler=fcfs");
    serve(&config, asks, CW_COUNT_OF(asks), CW_NEVER, done);
    assert_int_equal(done[2], 2 * (28 + 12) + 12 + 12 + 1);
}

static void a_refresh_holds_its_banks_however_long_the_channel_was_idle(void **state)
{
    (void)state;
    const cw_config config = config_with("dram.refresh=all_bank");
    const uint64_t due = config.dram_refi * 1000000;
    const ask asks[] = {{0, 0, 32, CW_MEMORY_READ}, {due + 10, 0, 32, CW_MEMORY_READ}};
    uint64_t done[CW_COUNT_OF(asks)];
    serve(&config, asks, CW_COUNT_OF(asks), CW_NEVER, done);
    assert_int_equal(done[1], due + config.dram_rfc + 12 + 12 + 1);
}

// With this mapping, bits 7 to 10 are the bank, whose low two are its group, and bit 12 is the
// row's.
#define MAPPED "dram.mapping=RCBBBBCCCCCCC "
enum { NEXT_GROUP = 1 << 7, SAME_GROUP = 1 << 9, NEXT_ROW = 1 << 12 };

// When the second of two requests ends. The first, for address 0, comes at 0.
static uint64_t second_end(const char *settings, uint32_t first_kind, ask second)
{
    const cw_config config = config_with(settings);
    second.bytes = 32;
    uint64_t ends[2];
    serve(&config, (ask[]){{0, 0, 32, first_kind}, second}, 2, CW_NEVER, ends);
    return ends[1];
}

static uint64_t read_after_read(const char *settings, uint64_t at_ns, uint64_t address)
{
    return second_end(settings, CW_MEMORY_READ, (ask){.at_ns = at_ns, .address = address});
}

static void the_mapping_says_which_bits_are_bank_and_row(void **state)
{
    (void)state;
    assert_int_equal(read_after_read(MAPPED, 100, 1 << 11), 100 + 13);
    assert_int_equal(read_after_read(MAPPED, 100, NEXT_GROUP), 100 + 12 + 13);
    assert_int_equal(read_after_read(MAPPED, 100, NEXT_ROW), 100 + 12 + 12 + 13);
    assert_int_equal(read_after_read(MAPPED, 100, 1ULL << 31), 100 + 12 + 12 + 13);
    // Row 1 of bank 0 moves to bank 1, or to x^4 mod (x^4 + x + 1), which is 3.
    assert_int_equal(read_after_read(MAPPED "dram.bank_index=xor", 100, NEXT_ROW), 100 + 12 + 13);
    assert_int_equal(read_after_read(MAPPED "dram.bank_index=xor", 100, NEXT_ROW + NEXT_GROUP),
                     100 + 12 + 12 + 13);
    assert_int_equal(
        read_after_read(MAPPED "dram.bank_index=ipoly", 100, NEXT_ROW + 3 * NEXT_GROUP),
        100 + 12 + 12 + 13);
    // With half the banks that the letters name, bank 8 is another row of bank 0.
    assert_int_equal(read_after_read(MAPPED "dram.banks=8", 100, 1 << 10), 100 + 12 + 12 + 13);
}

static void activates_keep_rc_in_a_bank_and_rrd_l_in_a_group(void **state)
{
    (void)state;
    assert_int_equal(read_after_read(MAPPED, 0, NEXT_ROW), 28 + 12 + 25);
    assert_int_equal(read_after_read(MAPPED "dram.rc=55", 0, NEXT_ROW), 55 + 25);
    assert_int_equal(read_after_read(MAPPED "dram.rrd_l=9", 0, NEXT_GROUP), 3 + 25);
    assert_int_equal(read_after_read(MAPPED "dram.rrd_l=9", 0, SAME_GROUP), 9 + 25);
    assert_int_equal(read_after_read(MAPPED "dram.rrd_l=9 dram.group_bits=high", 0, NEXT_GROUP),
                     9 + 25);
    assert_int_equal(read_after_read(MAPPED "dram.rrd_l=9 dram.group_bits=high", 0, SAME_GROUP),
                     3 + 25);
}

static void writes_have_timings_of_their_own(void **state)
{
    (void)state;
    const ask write = {.at_ns = 100, .address = NEXT_GROUP, .kind = CW_MEMORY_WRITE};
    assert_int_equal(second_end(MAPPED, CW_MEMORY_READ, write), 100 + 12 + 2 + 1);
    assert_int_equal(second_end(MAPPED "dram.rcd_write=5", CW_MEMORY_READ, write), 100 + 5 + 2 + 1);
    // The first write's command goes at 12, and its data ends at 15.
    const ask read = {.at_ns = 13};
    assert_int_equal(second_end(MAPPED, CW_MEMORY_WRITE, read), 15 + 3 + 13);
    assert_int_equal(second_end(MAPPED "dram.wtr_l=8", CW_MEMORY_WRITE, read), 15 + 8 + 13);
    assert_int_equal(second_end(MAPPED "dram.turnaround=off", CW_MEMORY_WRITE, read), 12 + 2 + 13);
}

static void with_one_command_bus_an_activate_waits_for_a_read(void **state)
{
    (void)state;
    assert_int_equal(read_after_read(MAPPED, 12, NEXT_GROUP), 12 + 25);
    assert_int_equal(read_after_read(MAPPED "dram.command_bus=single", 12, NEXT_GROUP), 13 + 25);
}

static void in_a_mixed_queue_a_write_does_not_wait_for_the_reads(void **state)
{
    (void)state;
    const ask three[] = {
        {0, 0, 32, CW_MEMORY_READ}, {0, NEXT_ROW, 32, CW_MEMORY_READ}, {0, 0, 32, CW_MEMORY_WRITE}};
    uint64_t ends[3];
    cw_config config = config_with(MAPPED);
    serve(&config, three, 3, CW_NEVER, ends);
    assert_int_equal(ends[2], 2 * (28 + 12) + 12 + 2 + 1); // its row is opened again
    config = config_with(MAPPED "dram.scheduler=fr_fcfs_mixed");
    serve(&config, three, 3, CW_NEVER, ends);
    assert_int_equal(ends[2], 25 + 2 + 1); // the bus turns round after the first read's data
}

static void the_flat_model_has_only_a_latency_and_a_bus(void **state)
{
    (void)state;
    assert_int_equal(read_after_read(MAPPED "dram.model=flat", 100, NEXT_ROW), 100 + 13);
    assert_int_equal(read_after_read("dram.model=flat dram.burst_length=8", 0, NEXT_ROW),
                     4 + 12 + 4);
    assert_int_equal(second_end("dram.model=flat", CW_MEMORY_WRITE, (ask){0}), 1 + 13);
}

static ask asks[MOST_REQUESTS];
static uint64_t done[MOST_REQUESTS], done_again[MOST_REQUESTS];

// The share of the bus, in thousandths, that a stream of lines gets.
static uint64_t stream_efficiency(const char *setting, uint32_t kind)
{
    const cw_config config = config_with(setting);
    for (uint64_t i = 0; i < MOST_REQUESTS; i++)
        asks[i] = (ask){0, i * CW_LINE_BYTES, CW_LINE_BYTES, kind};
    serve(&config, asks, MOST_REQUESTS, CW_NEVER, done);
    uint64_t last = 0;
    for (size_t i = 0; i < MOST_REQUESTS; i++)
        last = cw_max(last, done[i]);
    return 1000ULL * MOST_REQUESTS * CW_LINE_SECTORS / last;
}

static void a_stream_fills_the_bus_but_for_refresh(void **state)
{
    (void)state;
    assert_in_range(stream_efficiency(NULL, CW_MEMORY_READ), 990, 1000);
    assert_in_range(stream_efficiency(NULL, CW_MEMORY_WRITE), 990, 1000);
    // (rfc 140 + rp 12 + rcd 12) / refi 3420 is 4.8%.
    assert_in_range(stream_efficiency("dram.refresh=all_bank", CW_MEMORY_READ), 940, 955);
    assert_in_range(stream_efficiency("dram.refresh=per_bank", CW_MEMORY_READ), 955, 1000);
    assert_in_range(stream_efficiency("dram.bank_groups=1", CW_MEMORY_READ), 490, 500); // ccd_l
}

static void a_stream_gets_nearly_the_rated_bandwidth_of_each_preset(void **state)
{
    (void)state;
    const struct {
        const char *name;
        uint64_t pins, megabits; // a second, on each
    } presets[] = {{"hbm2", 128, 2000},
                   {"hbm2e", 128, 3200},
                   {"hbm3", 128, 6400},
                   {"gddr6", 16, 14000},
                   {"lpddr5", 16, 6400}};
    for (size_t i = 0; i < CW_COUNT_OF(presets); i++) {
        const uint64_t megabytes = stream_efficiency(presets[i].name, CW_MEMORY_READ) * 32;
        const uint64_t rated = presets[i].pins * presets[i].megabits / 8;
        assert_in_range(megabytes, rated * 95 / 100, rated);
    }
}

static void answers_do_not_depend_on_how_time_is_divided(void **state)
{
    (void)state;
    const cw_config config = config_with("dram.refresh=per_bank");
    uint64_t random = 7, now = 0;
    for (size_t i = 0; i < MOST_REQUESTS / 4; i++) {
        random = random * 6364136223846793005ULL + 1442695040888963407ULL;
        now += (random >> 54) == 0 ? 30000 : random >> 61;
        asks[i] = (ask){now, (random >> 20 & 0xfff) * CW_LINE_BYTES, 32 << (random >> 40) % 3,
                        (random >> 45) % 3 == 0};
    }
    serve(&config, asks, MOST_REQUESTS / 4, CW_NEVER, done);
    const cw_time steps_ps[] = {700, 37123};
    for (size_t i = 0; i < CW_COUNT_OF(steps_ps); i++) {
        serve(&config, asks, MOST_REQUESTS / 4, steps_ps[i], done_again);
        assert_memory_equal(done, done_again, MOST_REQUESTS / 4 * sizeof *done);
    }
}

// Each activate would be followed by a refresh before its read, for ever.
static void a_refresh_period_that_could_shut_every_request_out_is_refused(void **state)
{
    (void)state;
    const char *const settings[] = {"dram.rrd=3420", "dram.faw=3420", "dram.ccd_l=3420"};
    for (size_t i = 0; i < CW_COUNT_OF(settings); i++) {
        cw_config config;
        cw_error error;
        assert_true(cw_config_load(&config, "v100", &error));
        assert_true(cw_config_set(&config, settings[i], &error));
        assert_false(cw_config_check(&config, &error));
        assert_non_null(strstr(error.text, "dram.refi (3420) must be more than"));
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_closed_row_a_hit_and_a_conflict_take_their_jedec_times),
        cmocka_unit_test(a_row_hit_overtakes_unless_the_scheduler_is_fcfs),
        cmocka_unit_test(a_refresh_holds_its_banks_however_long_the_channel_was_idle),
        cmocka_unit_test(the_mapping_says_which_bits_are_bank_and_row),
        cmocka_unit_test(activates_keep_rc_in_a_bank_and_rrd_l_in_a_group),
        cmocka_unit_test(writes_have_timings_of_their_own),
        cmocka_unit_test(with_one_command_bus_an_activate_waits_for_a_read),
        cmocka_unit_test(in_a_mixed_queue_a_write_does_not_wait_for_the_reads),
        cmocka_unit_test(the_flat_model_has_only_a_latency_and_a_bus),
        cmocka_unit_test(a_stream_fills_the_bus_but_for_refresh),
        cmocka_unit_test(a_stream_gets_nearly_the_rated_bandwidth_of_each_preset),
        cmocka_unit_test(answers_do_not_depend_on_how_time_is_divided),
        cmocka_unit_test(a_refresh_period_that_could_shut_every_request_out_is_refused),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
