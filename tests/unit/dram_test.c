// One channel of the built-in DRAM, at 1 GHz so that a cycle is a nanosecond. Its timing is
// cl 12, wl 2, rcd 12, rp 12, ras 28, ccd_l 2, wtr 3; a burst is 32 bytes and one cycle.
#include "frontend/config/config_file.h"
#include "gpu_model/mem/dram.h"
#include "gpu_model/mem/dram_banks.h"
#include "tests/support/rig.h"

#include <string.h>

enum { NS = 1000, LINK_NS = 50, MOST_REQUESTS = 16384 };

typedef struct ask {
    uint64_t at_ns, address;
    uint32_t bytes, kind;
} ask;

static cw_config config_with(const char *setting)
{
    cw_config config;
    cw_error error;
    assert_true(cw_config_load(&config, "small", &error));
    assert_true(cw_config_set(&config, "dram.outstanding=16384", &error));
    assert_true(cw_config_set(&config, "dram.refresh=off", &error));
    assert_true(!setting || cw_config_set(&config, setting, &error));
    return config;
}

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
        cmocka_unit_test(a_stream_fills_the_bus_but_for_refresh),
        cmocka_unit_test(answers_do_not_depend_on_how_time_is_divided),
        cmocka_unit_test(a_refresh_period_that_could_shut_every_request_out_is_refused),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
