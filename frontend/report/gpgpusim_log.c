#include "frontend/report/gpgpusim_log.h"

#include "gpu_model/engine/clock.h"

#include <inttypes.h>

// One kind of a cache's accesses. GPGPU-Sim's misses leave out those that merged.
typedef struct traffic {
    const char *name;
    uint64_t accesses, misses, merges;
    bool reads;
} traffic;

enum { TEXTURE_ROW = 2, TRAFFIC_ROWS = 5 };

#define TRAFFIC(name, rows, reads)                                                 \
    {                                                                              \
        name, rows##_accesses, rows##_misses - rows##_merges, rows##_merges, reads \
    }
#define ALL_TRAFFIC(cache)                                         \
    {                                                              \
        TRAFFIC("GLOBAL_ACC_R", cache##_global_reads, true),       \
            TRAFFIC("LOCAL_ACC_R", cache##_local_reads, true),     \
            TRAFFIC("TEXTURE_ACC_R", cache##_texture_reads, true), \
            TRAFFIC("GLOBAL_ACC_W", cache##_global_writes, false), \
            TRAFFIC("LOCAL_ACC_W", cache##_local_writes, false),   \
    }

static double ratio(uint64_t part, uint64_t whole)
{
    return whole ? (double)part / (double)whole : 0;
}

static void count(const cw_gpgpusim_log *log, const char *name, uint64_t value)
{
    (void)fprintf(log->to, "%s = %" PRIu64 "\n", name, value);
}

static void rate(const cw_gpgpusim_log *log, const char *name, double value, const char *unit)
{
    (void)fprintf(log->to, "%s = %12.4f%s\n", name, value, unit);
}

// Of the SMs' warp slots, while they held any block, as a profiler has it.
static void occupancy(const cw_gpgpusim_log *log, const char *name, const cw_counters *counters)
{
    const uint64_t slots = counters->occupancy_sm_cycles * log->options->config.sm_max_warps;
    (void)fprintf(log->to, "%s = %.4f%% \n", name,
                  100 * ratio(counters->occupancy_warp_cycles, slots));
}

static void l2_bandwidth(const cw_gpgpusim_log *log, const char *name, const cw_counters *counters)
{
    const double core_ghz = (double)log->options->config.sm_clock_khz / 1e6;
    rate(log, name, ratio(counters->l2_accesses * CW_SECTOR_BYTES, counters->cycles) * core_ghz,
         " GB/Sec");
}

// A name could otherwise start a line of its own.
static void print_heading(const cw_gpgpusim_log *log, const cw_kernel_report *kernel)
{
    (void)fputs("\nkernel_name = ", log->to); // the program may have left its line unfinished
    for (const char *at = kernel->name; *at; at++)
        (void)fputc((unsigned char)*at < ' ' ? '?' : *at, log->to);
    (void)fprintf(log->to, " \nkernel_launch_uid = %zu \n", log->printed);
    count(log, "kernel_stream_id", kernel->stream);
}

static void print_summary(const cw_gpgpusim_log *log, const cw_kernel_report *report,
                          double seconds)
{
    const cw_counters *kernel = &report->counters, *run = &log->run;
    count(log, "gpu_sim_cycle", kernel->cycles);
    count(log, "gpu_sim_insn", kernel->thread_instructions);
    rate(log, "gpu_ipc", ratio(kernel->thread_instructions, kernel->cycles), "");
    count(log, "gpu_tot_sim_cycle", run->cycles);
    count(log, "gpu_tot_sim_insn", run->thread_instructions);
    rate(log, "gpu_tot_ipc", ratio(run->thread_instructions, run->cycles), "");
    count(log, "gpu_tot_issued_cta", run->blocks);
    if (report->status == CW_OK) { // it is counted as warps end
        occupancy(log, "gpu_occupancy", kernel);
        occupancy(log, "gpu_tot_occupancy", run);
    }
    count(log, "gpu_stall_dramfull", run->l2_stall_cycles);
    count(log, "gpu_stall_icnt2sh   ", 0); // a request's credit keeps room for its reply
    rate(log, "partiton_level_parallism", ratio(kernel->l2_accesses, kernel->cycles), "");
    rate(log, "partiton_level_parallism_total ", ratio(run->l2_accesses, run->cycles), "");
    l2_bandwidth(log, "L2_BW ", kernel);
    l2_bandwidth(log, "L2_BW_total ", run);
    (void)fprintf(log->to, "gpu_total_sim_rate=%.0f\n", (double)run->thread_instructions / seconds);
}

static void print_totals(const cw_gpgpusim_log *log, const char *cache, const traffic *rows,
                         bool with_textures)
{
    traffic sum = {0};
    for (size_t i = 0; i < TRAFFIC_ROWS; i++) {
        if (i == TEXTURE_ROW && !with_textures)
            continue;
        sum.accesses += rows[i].accesses;
        sum.misses += rows[i].misses;
        sum.merges += rows[i].merges;
    }
    (void)fprintf(log->to, "%s_total_cache_accesses = %" PRIu64 "\n", cache, sum.accesses);
    (void)fprintf(log->to, "%s_total_cache_misses = %" PRIu64 "\n", cache, sum.misses);
    if (sum.accesses)
        (void)fprintf(log->to, "%s_total_cache_miss_rate = %.4f\n", cache,
                      ratio(sum.misses, sum.accesses));
    (void)fprintf(log->to, "%s_total_cache_pending_hits = %" PRIu64 "\n", cache, sum.merges);
}

static void outcome(const cw_gpgpusim_log *log, const char *table, const traffic *row,
                    const char *name, uint64_t value)
{
    (void)fprintf(log->to, "\t%s[%s][%s] = %" PRIu64 "\n", table, row->name, name, value);
}

static void print_breakdown(const cw_gpgpusim_log *log, const char *table, const traffic *rows)
{
    for (const traffic *row = rows; row < rows + TRAFFIC_ROWS; row++) {
        outcome(log, table, row, "HIT", row->accesses - row->misses - row->merges);
        outcome(log, table, row, "HIT_RESERVED", row->merges);
        outcome(log, table, row, "MISS", row->misses);
        if (row->reads)
            outcome(log, table, row, "MSHR_HIT", row->merges);
    }
    for (const traffic *row = rows; row < rows + TRAFFIC_ROWS; row++)
        if (row->accesses)
            outcome(log, table, row, "TOTAL_ACCESS", row->accesses);
}

static void print_instructions(const cw_gpgpusim_log *log)
{
    count(log, "gpgpu_n_tot_thrd_icount", log->run.thread_instructions);
    count(log, "gpgpu_n_tot_w_icount", log->run.warp_instructions);
    count(log, "gpgpu_n_shmem_insn", log->run.shared_thread_accesses);
    count(log, "gpgpu_n_sstarr_insn", log->run.sstarr_thread_accesses);
}

static void print_cores(const cw_gpgpusim_log *log)
{
    const cw_counters *run = &log->run;
    const traffic rows[TRAFFIC_ROWS] = ALL_TRAFFIC(run->l1);
    (void)fputs("\n========= Core cache stats =========\nL1D_cache:\n", log->to);
    print_totals(log, "\tL1D", rows, false);
    count(log, "\tL1D_total_cache_reservation_fails", run->xbar_credit_stalls);
    (void)fputs("\nTotal_core_cache_stats:\n", log->to);
    print_breakdown(log, "Total_core_cache_stats_breakdown", rows);
    print_instructions(log);
    count(log, "gpgpu_n_shmem_bkconflict", run->shared_bank_conflicts);
    count(log, "gpgpu_n_l1cache_bkconflict", 0); // L1 has no banks
}

static void print_memory(const cw_gpgpusim_log *log)
{
    const cw_counters *run = &log->run;
    const traffic rows[TRAFFIC_ROWS] = ALL_TRAFFIC(run->l2);
    if (run->xbar_packets)
        (void)fprintf(log->to, "averagemflatency = %" PRIu64 " \n",
                      run->xbar_round_trip_cycles / run->xbar_packets);
    count(log, "total dram reads", run->dram_reads);
    count(log, "total dram writes", run->dram_writes);
    (void)fputs("\n========= L2 cache stats =========\n", log->to);
    print_totals(log, "L2", rows, true);
    (void)fputs("L2_total_cache_breakdown:\n", log->to);
    print_breakdown(log, "L2_cache_stats_breakdown", rows);
}

// The time is in whole seconds, and at least 1; the rates use the exact time.
static void print_speed(const cw_gpgpusim_log *log, double seconds)
{
    const unsigned whole = seconds < 1 ? 1 : (unsigned)seconds;
    (void)fprintf(log->to, "\ngpgpu_simulation_time = %u days, %u hrs, %u min, %u sec (%u sec)\n",
                  whole / 86400, whole / 3600 % 24, whole / 60 % 60, whole % 60, whole);
    (void)fprintf(log->to, "gpgpu_simulation_rate = %.0f (inst/sec)\n",
                  (double)log->run.thread_instructions / seconds);
    if (!log->run.cycles)
        return;
    const double cycles_a_second = (double)log->run.cycles / seconds;
    (void)fprintf(log->to, "gpgpu_simulation_rate = %.0f (cycle/sec)\n", cycles_a_second);
    (void)fprintf(log->to, "gpgpu_silicon_slowdown = %.0fx\n",
                  (double)log->options->config.sm_clock_khz * 1000 / cycles_a_second);
}

void cw_gpgpusim_log_open(cw_gpgpusim_log *log, const cw_options *options, FILE *to)
{
    *log = (cw_gpgpusim_log){.options = options, .to = to};
    if (options->traces)
        (void)fputs("Accel-Sim's traces, run by cowarp  [build cowarp-" CW_VERSION "]\n", to);
    (void)fputs(
        "        *** cowarp, with GPGPU-Sim's statistics  [build cowarp-" CW_VERSION "] ***\n", to);
    (void)fflush(to);
}

bool cw_gpgpusim_log_due(const cw_gpgpusim_log *log, const cw_gpu *gpu, cw_time time_ps)
{
    if (log->printed == cw_gpu_finished_kernels(gpu))
        return false;
    cw_kernel_report kernel;
    cw_gpu_report_kernel(gpu, log->printed, &kernel);
    const cw_clock core = {log->options->config.sm_clock_khz};
    return cw_clock_ps(core, kernel.start_cycle + kernel.counters.cycles) <= time_ps;
}

static void add_to_run(cw_gpgpusim_log *log, const cw_kernel_report *kernel)
{
    const cw_time end = kernel->start_cycle + kernel->counters.cycles;
    const cw_time busy =
        log->run.cycles + end - cw_min(end, cw_max(kernel->start_cycle, log->end_cycle));
    cw_counters_add(&log->run, &kernel->counters);
    log->run.cycles = busy;
    log->end_cycle = cw_max(log->end_cycle, end);
}

void cw_gpgpusim_log_kernel(cw_gpgpusim_log *log, const cw_gpu *gpu, double seconds)
{
    cw_kernel_report kernel;
    cw_gpu_report_kernel(gpu, log->printed++, &kernel);
    if (!kernel.timed && !log->options->functional)
        return;
    add_to_run(log, &kernel);
    seconds = seconds > 1e-6 ? seconds : 1e-6;
    flockfile(log->to);
    print_heading(log, &kernel);
    if (log->options->functional) {
        count(log, "gpu_sim_insn", kernel.counters.thread_instructions);
        count(log, "gpu_tot_sim_insn", log->run.thread_instructions);
        count(log, "gpu_tot_issued_cta", log->run.blocks);
        print_instructions(log);
    } else {
        print_summary(log, &kernel, seconds);
        print_cores(log);
        print_memory(log);
    }
    print_speed(log, seconds);
    funlockfile(log->to);
    (void)fflush(log->to);
}

void cw_gpgpusim_log_close(cw_gpgpusim_log *log, const cw_gpu *gpu, cw_ending ending)
{
    cw_gpu_report run;
    cw_gpu_report_run(gpu, &run);
    const bool limited = run.status == CW_CYCLE_LIMIT;
    if (limited)
        (void)fputs(
            "\nGPGPU-Sim: ** break due to reaching the maximum cycles (or instructions) **\n",
            log->to);
    if (limited || (run.status == CW_OK && ending == CW_ENDED_COMPLETED))
        (void)fputs("\nGPGPU-Sim: *** exit detected ***\n", log->to);
    (void)fflush(log->to);
}
