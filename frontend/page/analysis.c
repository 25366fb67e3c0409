#include "frontend/page/analysis.h"

#include "frontend/page/html.h"
#include "gpu_model/core/steps.h"

#include <math.h>

enum { COMPUTING = 0, MOVING = 2 }; // colours

double cw_achieved_occupancy(const cw_config *config, const cw_figures *done)
{
    return done->occupancy_warp_cycles / done->occupancy_sm_cycles / (double)config->sm_max_warps;
}

double cw_dram_bytes(const cw_figures *done)
{
    return (done->dram_reads + done->dram_writes) * CW_SECTOR_BYTES;
}

double cw_migrated_sectors(const cw_config *config, const cw_figures *done)
{
    return done->managed_faults * (double)config->managed_page_bytes / CW_SECTOR_BYTES;
}

double cw_seconds(const cw_config *config, double cycles)
{
    return cycles / (1e3 * (double)config->sm_clock_khz);
}

static double a_core_cycle(const cw_config *config, uint64_t amount, uint64_t clock_khz)
{
    return (double)amount * (clock_khz ? (double)clock_khz / (double)config->sm_clock_khz : 1);
}

static double flops_of(const cw_config *config, double units, cw_class op_class, double a_warp)
{
    return units * a_warp / (double)config->classes[op_class].interval;
}

cw_peaks cw_peaks_of(const cw_config *config)
{
    const uint64_t sms = config->sm_count, channels = config->dram_channels;
    cw_peaks peaks = {
        .issue_slots = (double)(sms * config->sm_schedulers),
        .l2_bytes =
            a_core_cycle(config, channels * config->l2_slices_per_channel * config->l2_port_bytes,
                         config->l2_clock_khz),
        .dram_bytes =
            a_core_cycle(config, channels * config->dram_bus_bytes * config->dram_data_rate,
                         config->dram_clock_khz),
    };
    for (cw_unit unit = 0; unit < CW_UNIT_COUNT; unit++) {
        const uint64_t shared = cw_shared_units(config, unit);
        peaks.units[unit] = shared ? (double)(sms * shared) : peaks.issue_slots;
    }
    const double *units = peaks.units;
    const cw_unit doubles = config->fp64_runs_on == CW_RUNS_ON_OWN ? CW_UNIT_FP64 : CW_UNIT_SFU;
    peaks.flops[CW_FLOPS_FP16] = flops_of(config, units[CW_UNIT_FP16], CW_CLASS_FP16, 4 * CW_LANES);
    peaks.flops[CW_FLOPS_FP32] =
        flops_of(config, units[CW_UNIT_FP32], CW_CLASS_FP32_MAD, 2 * CW_LANES);
    peaks.flops[CW_FLOPS_FP64] = flops_of(config, units[doubles], CW_CLASS_FP64_MAD, 2 * CW_LANES);
    peaks.flops[CW_FLOPS_TENSOR] =
        flops_of(config, units[CW_UNIT_TENSOR], CW_CLASS_TENSOR, CW_MMA_FLOPS);
    return peaks;
}

// A way that has no limit has a peak of 0, and is not in use.
static void find_ways(const cw_config *config, const cw_peaks *peaks, const cw_figures *done,
                      double cycles, cw_share *next)
{
    const double reads = done->l2_global_reads_accesses + done->l2_local_reads_accesses +
                         done->l2_texture_reads_accesses;
    const double writes = done->l2_global_writes_accesses + done->l2_local_writes_accesses;
    const double migrated = cw_migrated_sectors(config, done);
    const double ports = a_core_cycle(config, config->sm_count, config->xbar_clock_khz);
    const double slices = peaks->l2_bytes / (double)config->l2_port_bytes,
                 second = cw_seconds(config, 1);
    const struct {
        const char *name;
        double sectors, peak_bytes;
    } ways[] = {
        {"crossbar to the SMs", reads, ports * (double)config->xbar_reply_bytes},
        {"crossbar from the SMs", writes, ports * (double)config->xbar_request_bytes},
        {"L2 bandwidth", done->l2_accesses, peaks->l2_bytes},
        {"L2 bandwidth for stores", writes, slices * (double)config->l2_write_bytes},
        {"link between L2's parts", done->l2_far_accesses * reads / done->l2_accesses,
         slices * (double)config->l2_far_bytes},
        {"DRAM bandwidth", done->dram_reads + done->dram_writes, peaks->dram_bytes},
        {"host link", fmax(done->host_reads + migrated, done->host_writes),
         (double)config->host_bandwidth * second},
        {"link to other GPUs", fmax(done->nvlink_reads, done->nvlink_writes),
         (double)config->nvlink_bandwidth * second},
    };
    _Static_assert(CW_COUNT_OF(ways) == CW_RESOURCE_COUNT - CW_UNIT_COUNT - 2, "room for each");
    for (size_t i = 0; i < CW_COUNT_OF(ways); i++) {
        const double bytes = ways[i].sectors * CW_SECTOR_BYTES / cycles;
        next[i] =
            (cw_share){ways[i].name, ways[i].peak_bytes ? bytes / ways[i].peak_bytes : 0, MOVING};
    }
}

static void find_resources(const cw_config *config, const cw_peaks *peaks, const cw_figures *done,
                           double cycles, cw_share *next)
{
    *next++ = (cw_share){"issue slots", done->issued_instructions / cycles / peaks->issue_slots,
                         COMPUTING};
#define X(context, id, name, what) \
    *next++ = (cw_share){what, done->unit_##name / cycles / peaks->units[CW_UNIT_##id], COMPUTING};
    CW_UNITS(X, )
#undef X
    *next++ = (cw_share){"L1 and shared memory pipeline",
                         done->lsu_cycles / cycles / (double)config->sm_count, MOVING};
    find_ways(config, peaks, done, cycles, next);
}

cw_analysis cw_analyse(const cw_config *config, const cw_figures *done, size_t gpu_count)
{
    const double cycles = done->cycles * (double)gpu_count;
    const cw_peaks peaks = cw_peaks_of(config);
    const double slots = cycles * peaks.issue_slots;
    cw_analysis analysis = {.slots = {{"issued", done->issued_instructions / slots, 0},
#define X(context, id, name, what) {#name, done->stall_##name / slots, 1 + CW_STALL_##id},
                                      CW_STALLS(X, )
#undef X
                                          {"no warp", 1, CW_GREY}}};
    for (size_t i = 0; i + 1 < CW_SLOT_USE_COUNT; i++)
        analysis.slots[CW_SLOT_USE_COUNT - 1].share -= analysis.slots[i].share;
    find_resources(config, &peaks, done, cycles, analysis.resources);
    return analysis;
}
