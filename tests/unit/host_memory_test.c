// Mapped and managed memory, against derived figures. On the small GPU at 1 GHz, L1
// takes 28 cycles, the crossbar 40 and the host link 500; here that carries 16 bytes a cycle.
#include "bridge/ledger.h"
#include "gpu_model/host_access.h"
#include "tests/support/rig.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { PAGE = 64 << 10, BYTES = 16 * PAGE, WORDS = BYTES / 4, PAGE_CYCLES = PAGE / 16 };

static _Alignas(4096) uint32_t memory[WORDS];
static rig gpu;

// Each thread's word of the array at p0 is at %rd4, and its number is in %r1.
#define OWN_WORD                                                                          \
    "mov.u32 %%r1, %%ctaid.x; mov.u32 %%r2, %%ntid.x; mad.lo.u32 %%r1, %%r1, %%r2, %%r0;" \
    "mad.wide.u32 %%rd4, %%r1, 4, %%rd0;"
#define INCREMENT OWN_WORD "ld.u32 %%r3, [%%rd4]; add.u32 %%r3, %%r3, 1; st.u32 [%%rd4], %%r3;"

static uint64_t open_with(rig_options options, cw_map_kind kind)
{
    char settings[256];
    (void)snprintf(settings, sizeof settings, "host.bandwidth=16GB/s dram.refresh=off %s",
                   options.settings ? options.settings : "");
    options.settings = settings;
    rig_open(&gpu, options);
    memset(memory, 0, sizeof memory);
    return rig_map(&gpu, memory, sizeof memory, kind);
}

static cw_counters run(const rig_kernel *kernel, uint32_t threads, uint64_t first, uint64_t second)
{
    const uint32_t block = (uint32_t)cw_min(threads, 256);
    const rig_launch launch = {
        .grid = {threads / block}, .block = {block}, .arguments = {first, second}};
    if (rig_run(&gpu, kernel, launch) != CW_OK)
        fail_msg("%s", gpu.message.text);
    return rig_report(&gpu).counters;
}

static cw_gpu_report totals(void)
{
    cw_gpu_report report;
    cw_gpu_report_run(gpu.gpu, &report);
    return report;
}

// The cycles from a stream command's arrival to its end.
static uint64_t cycles_of(cw_host_command command)
{
    const cw_time start_ps = gpu.now_ps;
    assert_int_equal(rig_command(&gpu, command), CW_OK);
    assert_int_equal(rig_finish(&gpu), CW_OK);
    return (gpu.now_ps - start_ps - 2 * gpu.config.host_latency_ps) / 1000;
}

static uint64_t migrate(uint64_t address, uint64_t bytes, cw_migration way)
{
    return cycles_of((cw_host_command){
        .kind = CW_COMMAND_MIGRATE, .address = address, .bytes = bytes, .value = way});
}

static uint64_t hop_cycles(const char *settings, const char *access)
{
    const uint64_t node = open_with((rig_options){.settings = settings}, CW_MAP_WRITABLE);
    memcpy(memory, &node, sizeof node);
    const rig_kernel chase = rig_load_body(&gpu,
                                           "mov.u64 %%rd4, %%rd0; hop: %s; sub.s64 %%rd1, %%rd1, 1;"
                                           "setp.ne.s64 %%p1, %%rd1, 0; @%%p1 bra hop;",
                                           access);
    const uint64_t fewer = run(&chase, 1, node, 10).cycles, more = run(&chase, 1, node, 20).cycles;
    rig_close(&gpu);
    return (more - fewer) / 10;
}

static void a_load_or_an_atomic_takes_a_round_trip(void **state)
{
    (void)state;
    // By way of its partition to the dispatcher, a sector over the link, and straight back.
    const char *load = "ld.volatile.u64 %rd4, [%rd4]";
    assert_int_equal(hop_cycles("", load), 2 * 40 + 2 * 500 + 2 + 40 + 28);
    assert_int_equal(hop_cycles("host.latency=100ns host.bandwidth=1GB/s", load),
                     2 * 40 + 2 * 100 + 32 + 40 + 28);
    assert_int_equal(hop_cycles("host.bandwidth=1GB/s", "atom.add.u64 %rd4, [%rd4], 0"),
                     2 * 40 + 8 + 2 * 500 + 8 + 40 + 28);
    assert_int_equal(hop_cycles("", "ld.u64 %rd4, [%rd4]"), 28); // L1 keeps it
}

static void streams_of_loads_and_of_stores_run_at_the_links_bandwidth(void **state)
{
    (void)state;
    const uint64_t array = open_with((rig_options){0}, CW_MAP_WRITABLE);
    const rig_kernel kernels[] = {rig_load_body(&gpu, OWN_WORD "ld.u32 %%r3, [%%rd4];"),
                                  rig_load_body(&gpu, OWN_WORD "st.u32 [%%rd4], %%r1;")};
    for (size_t stores = 0; stores < 2; stores++) {
        const cw_counters half = run(&kernels[stores], WORDS / 2, array, 0);
        const cw_counters all = run(&kernels[stores], WORDS, array, 0);
        assert_int_equal(all.cycles - half.cycles, BYTES / 2 / 16);
        assert_int_equal(stores ? all.host_writes : all.host_reads, BYTES / 32);
        assert_int_equal(all.dram_reads + all.dram_writes + all.l2_accesses, 0);
    }
    assert_int_equal(memory[WORDS - 1], WORDS - 1);
    rig_close(&gpu);
}

static void a_copy_and_a_kernel_share_the_link(void **state)
{
    (void)state;
    static uint8_t source[BYTES];
    const uint64_t array = open_with((rig_options){0}, CW_MAP_WRITABLE);
    const rig_kernel reader = rig_load_body(&gpu, OWN_WORD "ld.u32 %%r3, [%%rd4];");
    const cw_host_command copy = {.kind = CW_COMMAND_COPY_TO_DEVICE,
                                  .stream = 2,
                                  .address = rig_allocate(&gpu, BYTES),
                                  .host_address = (uintptr_t)source,
                                  .bytes = BYTES};
    rig_start(
        &gpu, &reader,
        (rig_launch){.grid = {WORDS / 256}, .block = {256}, .stream = 1, .arguments = {array}});
    assert_in_range(cycles_of(copy), 2 * BYTES / 16 * 98 / 100, 2 * BYTES / 16 * 102 / 100);
    rig_close(&gpu);
}

static void where_the_host_has_its_memory_changes_nothing(void **state)
{
    (void)state;
    cw_counters counters[2];
    for (size_t i = 0; i < 2; i++) {
        rig_open(&gpu, (rig_options){0});
        const uint64_t array = rig_map(&gpu, memory + 1 + i * 1044, 4096, CW_MAP_WRITABLE);
        const rig_kernel kernel = rig_load_body(&gpu, INCREMENT);
        counters[i] = run(&kernel, 1024, array, 0);
        rig_close(&gpu);
    }
    assert_memory_equal(&counters[0], &counters[1], sizeof(cw_counters));
    assert_int_equal(counters[0].host_writes, 32 * 5); // each warp is 4 bytes off its line
}

static void a_load_just_past_the_end_passes_without_reaching_the_host(void **state)
{
    (void)state;
    rig_open(&gpu, (rig_options){0});
    memory[31] = memory[32] = 5;
    const uint64_t array = rig_map(&gpu, memory, 128, CW_MAP_WRITABLE);
    const rig_kernel kernel =
        rig_load_body(&gpu, OWN_WORD "ld.u32 %%r3, [%%rd4+4]; st.u32 [%%rd4], %%r3;");
    assert_int_equal(run(&kernel, 32, array, 0).stray_loads, 1);
    assert_true(memory[30] == 5 && memory[31] == 0);
    assert_int_equal(rig_run(&gpu, &kernel, (rig_launch){.block = {33}, .arguments = {array}}),
                     CW_ILLEGAL_ADDRESS);
    rig_close(&gpu);
}

static void a_fault_costs_its_latency_a_round_trip_and_the_page(void **state)
{
    (void)state;
    uint64_t cycles[2];
    for (unsigned prefetched = 0; prefetched < 2; prefetched++) {
        const uint64_t array = open_with((rig_options){0}, CW_MAP_MANAGED);
        const rig_kernel kernel = rig_load_body(&gpu, INCREMENT);
        if (prefetched)
            assert_int_equal(migrate(array, BYTES, CW_MIGRATE_TO_DEVICE),
                             40 + 1000 + 16 * PAGE_CYCLES);
        const cw_counters counters = run(&kernel, 1, array, 0);
        cycles[prefetched] = counters.cycles;
        assert_int_equal(counters.managed_faults, !prefetched);
        assert_int_equal(counters.host_reads + counters.host_writes, 0);
        assert_int_equal(counters.dram_reads, 1);
        assert_int_equal(memory[0], 1);
        assert_int_equal(migrate(array, BYTES, CW_MIGRATE_TO_HOST),
                         (prefetched ? 16 : 1) * PAGE_CYCLES);
        rig_close(&gpu);
    }
    assert_int_equal(cycles[0] - cycles[1], 40 + 20000 + 1000 + PAGE_CYCLES);
}

static void a_reclaimed_page_is_borrowed_again(void **state)
{
    (void)state;
    const uint64_t array = open_with((rig_options){0}, CW_MAP_MANAGED);
    const rig_kernel kernel = rig_load_body(&gpu, INCREMENT);
    assert_int_equal(run(&kernel, 2 * PAGE / 4, array, 0).managed_faults, 2);
    memory[5] = 40;
    rig_send(&gpu,
             (cw_host_command){.kind = CW_COMMAND_RECLAIM, .address = array + 20, .bytes = 4});
    assert_int_equal(run(&kernel, 2 * PAGE / 4, array, 0).managed_faults, 1);
    assert_true(memory[5] == 41 && memory[6] == 2);
    assert_int_equal(totals().copies.managed_to_device_bytes, 3 * PAGE);
    assert_int_equal(totals().copies.managed_to_host_bytes, PAGE);
    rig_close(&gpu);
}

static void more_pages_than_fit_push_the_oldest_out(void **state)
{
    (void)state;
    const uint64_t array = open_with((rig_options){.settings = "dram.size=1MiB"}, CW_MAP_MANAGED);
    const rig_kernel kernel = rig_load_body(&gpu, INCREMENT);
    rig_allocate(&gpu, BYTES - 4 * PAGE - 512);
    run(&kernel, WORDS, array, 0);
    assert_int_equal(run(&kernel, WORDS, array, 0).managed_faults, 16);
    assert_int_equal(totals().copies.managed_to_host_bytes, (32 - 4) * PAGE);
    for (size_t i = 0; i < WORDS; i++)
        assert_int_equal(memory[i], 2);
    rig_close(&gpu);
}

// The host must do each atomic just as L2 does.
static void atomics_give_what_they_do_in_device_memory(void **state)
{
    (void)state;
    static const char *const atomics[] = {
        "add.u32 %r5, [%rd4], %r3",        "add.u64 %rd5, [%rd4], %rd3",
        "add.f32 %r5, [%rd4], %r3",        "add.f64 %rd5, [%rd4], %rd3",
        "min.s32 %r5, [%rd4], %r3",        "max.u32 %r5, [%rd4], %r3",
        "max.s64 %rd5, [%rd4], %rd3",      "min.u64 %rd5, [%rd4], %rd3",
        "inc.u32 %r5, [%rd4], %r3",        "dec.u32 %r5, [%rd4], %r3",
        "and.b32 %r5, [%rd4], %r3",        "or.b64 %rd5, [%rd4], %rd3",
        "sys.xor.b32 %r5, [%rd4], %r3",    "exch.b64 %rd5, [%rd4], %rd3",
        "cas.b32 %r5, [%rd4], 0, %r3",     "cas.b64 %rd5, [%rd4], 0, %rd3",
        "add.noftz.f16x2 %r5, [%rd4], %r3"};
    char body[4096] = "";
    for (size_t i = 0; i < CW_COUNT_OF(atomics); i++)
        (void)snprintf(body + strlen(body), sizeof body - strlen(body),
                       "atom.%s; st.u64 [%%rd6], %%rd5; st.u32 [%%rd6+8], %%r5;"
                       "add.u64 %%rd4, %%rd4, 32; add.u64 %%rd6, %%rd6, 512;",
                       atomics[i]);
    static uint32_t expected[4096];
    for (unsigned way = 0; way < 4; way++) {
        const uint64_t array = open_with((rig_options){.functional = way & 1},
                                         way & 2 ? CW_MAP_MANAGED : CW_MAP_WRITABLE);
        const rig_kernel kernel = rig_load_body(
            &gpu,
            "mad.lo.u32 %%r3, %%r0, 0x9e3779b1, 77; mul.wide.s32 %%rd3, %%r3, %%r3; mov.u32 %%r5, "
            "0;"
            "and.b32 %%r4, %%r0, 24; mad.wide.u32 %%rd4, %%r4, 1, %%rd0; mov.u64 %%rd5, 0;"
            "mad.wide.u32 %%rd6, %%r0, 16, %%rd0; add.u64 %%rd6, %%rd6, 1024; %s",
            body);
        const uint64_t on_device = rig_allocate(&gpu, sizeof expected);
        run(&kernel, 32, on_device, 0);
        rig_download(&gpu, expected, on_device, sizeof expected);
        const cw_counters counters = run(&kernel, 32, array, 0);
        assert_memory_equal(memory, expected, sizeof expected);
        // A managed page goes to the host at the first atomic of system scope.
        assert_int_equal(counters.host_atomics, 32 * (way & 2 ? 5 : CW_COUNT_OF(atomics)));
        rig_close(&gpu);
    }
}

// Warps race on managed pages that keep moving, and on mapped memory.
static void there_is_one_answer(void **state)
{
    (void)state;
#define MOVING "managed.page_size=4KiB managed.fault_latency=1us dram.size=1MiB "
    const rig_options ways[] = {{.settings = MOVING},
                                {.settings = MOVING "engine.window=7", .threads = 2},
                                {.settings = MOVING "engine.sleep=off"}};
    static uint32_t mapped[1024], first_memory[WORDS];
    cw_gpu_report first;
    for (size_t i = 0; i < CW_COUNT_OF(ways); i++) {
        const uint64_t array = open_with(ways[i], CW_MAP_MANAGED);
        memset(mapped, 0, sizeof mapped);
        rig_allocate(&gpu, BYTES - 32768);
        const rig_kernel kernel = rig_load_body(
            &gpu, OWN_WORD "mul.lo.u32 %%r3, %%r1, 37; and.b32 %%r3, %%r3, 16383;"
                           "mad.wide.u32 %%rd5, %%r3, 4, %%rd0; mad.wide.u32 %%rd6, %%r0, 4, %%rd1;"
                           "ld.cg.u32 %%r4, [%%rd4]; atom.exch.b32 %%r5, [%%rd6], %%r1;"
                           "add.u32 %%r4, %%r4, %%r5; st.u32 [%%rd5], %%r4;"
                           "setp.eq.u32 %%p1, %%r1, 999; @%%p1 red.sys.add.u32 [%%rd0], 1;");
        run(&kernel, 4096, array, rig_map(&gpu, mapped, sizeof mapped, CW_MAP_WRITABLE));
        const cw_gpu_report report = totals();
        if (i == 0) {
            first = report;
            memcpy(first_memory, memory, sizeof memory);
            assert_true(report.copies.managed_to_host_bytes > 32768);
        }
        assert_memory_equal(&report.totals, &first.totals, sizeof first.totals);
        assert_memory_equal(&report.copies, &first.copies, sizeof first.copies);
        assert_memory_equal(memory, first_memory, sizeof memory);
        rig_close(&gpu);
    }
}

static void a_run_can_end_with_accesses_on_their_way(void **state)
{
    (void)state;
    for (unsigned way = 0; way < 4; way++) {
        const bool traps = way & 2;
        const uint64_t array = open_with(
            (rig_options){.functional = way & 1, .max_cycles = traps ? 0 : 3000}, CW_MAP_MANAGED);
        const rig_kernel kernel = rig_load_body(
            &gpu, "setp.eq.u32 %%p1, %%r0, %d; @%%p1 trap;" INCREMENT, traps ? 255 : 256);
        assert_int_equal(
            rig_run(&gpu, &kernel,
                    (rig_launch){.grid = {WORDS / 256}, .block = {256}, .arguments = {array}}),
            traps ? CW_TRAP : CW_CYCLE_LIMIT);
        assert_int_equal(rig_command(&gpu, (cw_host_command){.kind = CW_COMMAND_RESET}),
                         traps ? CW_OK : CW_CYCLE_LIMIT);
        rig_close(&gpu);
    }
}

static void wrong_commands_are_refused(void **state)
{
    (void)state;
    const uint64_t array = open_with((rig_options){0}, CW_MAP_WRITABLE);
    const cw_host_command wrong[] = {
        {.kind = CW_COMMAND_MAP, .address = array - 8, .bytes = 9},
        {.kind = CW_COMMAND_MAP, .address = CW_DEVICE_BASE, .bytes = 4},
        {.kind = CW_COMMAND_MAP, .address = UINT64_MAX - 3, .bytes = 8},
        {.kind = CW_COMMAND_MAP, .address = 4100, .bytes = 8, .value = CW_MAP_MANAGED},
        {.kind = CW_COMMAND_MAP, .address = 4096, .bytes = 8, .value = CW_MAP_KIND_COUNT},
        {.kind = CW_COMMAND_UNMAP, .address = array + 4},
        {.kind = CW_COMMAND_MIGRATE, .address = array, .bytes = 4},
        {.kind = CW_COMMAND_ADVISE, .address = 4096, .bytes = 4}};
    for (size_t i = 0; i < CW_COUNT_OF(wrong); i++)
        assert_int_equal(rig_command(&gpu, wrong[i]), CW_INVALID_VALUE);
    const cw_host_command vast = {.kind = CW_COMMAND_MAP, .address = 4096, .bytes = 1ULL << 38};
    assert_int_equal(rig_command(&gpu, vast), CW_NO_MEMORY);
    cw_error error;
    const cw_host_command unasked = {
        .time_ps = gpu.now_ps + gpu.config.host_latency_ps, .kind = CW_COMMAND_RESULTS, .id = 1};
    assert_false(cw_gpu_host_send(gpu.gpu, &unasked, &error));
    assert_non_null(strstr(error.text, "not what the GPU expects"));
    rig_close(&gpu);
}

static bool host_accepts(cw_host_access access, size_t operand_bytes, uint64_t result_bytes)
{
    uint8_t data[64] = {0};
    memcpy(data, &access, sizeof access);
    const cw_message message = {.notice = {.kind = CW_NOTICE_ACCESS,
                                           .bytes = result_bytes,
                                           .data = data,
                                           .data_bytes = sizeof access + operand_bytes}};
    cw_error error;
    cw_ledger *ledger = cw_ledger_create(CW_HOST_TO_GPU, &(cw_link_terms){0});
    const bool accepted = cw_ledger_received(ledger, &message, &error);
    cw_ledger_destroy(ledger);
    return accepted;
}

static void malformed_accesses_are_a_breach(void **state)
{
    (void)state;
    assert_true(host_accepts((cw_host_access){64, 8, CW_HOST_ATOMIC, CW_HOST_CAS, 0, 0}, 16, 8));
    assert_false(host_accepts((cw_host_access){64, 8, CW_HOST_ATOMIC, CW_HOST_CAS, 0, 0}, 8, 8));
    assert_false(host_accepts((cw_host_access){68, 8, CW_HOST_ATOMIC, CW_HOST_ADD, 0, 0}, 8, 8));
    assert_false(host_accepts((cw_host_access){64, 32, CW_HOST_ATOMIC, CW_HOST_ADD, 0, 0}, 32, 32));
    assert_false(host_accepts((cw_host_access){.bytes = 8, .kind = CW_HOST_LOAD}, 0, 4));
    assert_false(
        host_accepts((cw_host_access){.bytes = 8 << 20, .kind = CW_HOST_LOAD}, 0, 8 << 20));
    assert_false(
        host_accepts((cw_host_access){.bytes = 8, .kind = CW_HOST_ACCESS_KIND_COUNT}, 0, 8));
}

static void a_store_to_the_host_does_not_stay_in_an_l1_that_writes_back(void **state)
{
    (void)state;
    const char *settings = "l1.write_policy=back l1.flush=off";
    const uint64_t array = open_with((rig_options){.settings = settings}, CW_MAP_WRITABLE);
    const rig_kernel increment = rig_load_body(&gpu, INCREMENT);
    assert_int_equal(run(&increment, 32, array, 0).xbar_packets, 2);
    memory[0] = 10; // the next kernel must not find the line that this one left
    run(&increment, 32, array, 0);
    assert_int_equal(memory[0], 11);
    rig_close(&gpu);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_load_or_an_atomic_takes_a_round_trip),
        cmocka_unit_test(streams_of_loads_and_of_stores_run_at_the_links_bandwidth),
        cmocka_unit_test(a_copy_and_a_kernel_share_the_link),
        cmocka_unit_test(where_the_host_has_its_memory_changes_nothing),
        cmocka_unit_test(a_load_just_past_the_end_passes_without_reaching_the_host),
        cmocka_unit_test(a_fault_costs_its_latency_a_round_trip_and_the_page),
        cmocka_unit_test(a_reclaimed_page_is_borrowed_again),
        cmocka_unit_test(more_pages_than_fit_push_the_oldest_out),
        cmocka_unit_test(atomics_give_what_they_do_in_device_memory),
        cmocka_unit_test(there_is_one_answer),
        cmocka_unit_test(a_run_can_end_with_accesses_on_their_way),
        cmocka_unit_test(wrong_commands_are_refused),
        cmocka_unit_test(malformed_accesses_are_a_breach),
        cmocka_unit_test(a_store_to_the_host_does_not_stay_in_an_l1_that_writes_back),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
