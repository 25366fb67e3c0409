#include "frontend/page/analysis.h"

#include "frontend/page/html.h"
#include "frontend/report/occupancy_report.h"
#include "gpu_model/core/steps.h"

#include <string.h>

// A resource that is used so much is taken to be the bound, and so is idleness.
#define BOUNDING_SHARE 0.6
#define NOTABLE_SHARE 0.25

double cw_achieved_occupancy(const cw_config *config, const cw_figures *done)
{
    return done->occupancy_warp_cycles / done->occupancy_sm_cycles / (double)config->sm_max_warps;
}

double cw_dram_bytes(const cw_figures *done)
{
    return (done->dram_reads + done->dram_writes) * CW_SECTOR_BYTES;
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
        .crossbar_bytes =
            a_core_cycle(config, sms * config->xbar_reply_bytes, config->xbar_clock_khz),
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

static void find_resources(const cw_config *config, const cw_figures *done, double cycles,
                           cw_share *next)
{
    enum { COMPUTING = 0, MOVING = 2 };
    const cw_peaks peaks = cw_peaks_of(config);
    const double read_sectors = done->l2_global_reads_accesses + done->l2_local_reads_accesses +
                                done->l2_texture_reads_accesses;
    *next++ = (cw_share){"issue slots", done->issued_instructions / cycles / peaks.issue_slots,
                         COMPUTING};
#define X(context, id, name, what) \
    *next++ = (cw_share){what, done->unit_##name / cycles / peaks.units[CW_UNIT_##id], COMPUTING};
    CW_UNITS(X, )
#undef X
    *next++ = (cw_share){"L1 and shared memory pipeline",
                         done->lsu_cycles / cycles / (double)config->sm_count, MOVING};
    *next++ = (cw_share){"crossbar to the SMs",
                         read_sectors * CW_SECTOR_BYTES / cycles / peaks.crossbar_bytes, MOVING};
    *next++ = (cw_share){"L2 bandwidth",
                         done->l2_accesses * CW_SECTOR_BYTES / cycles / peaks.l2_bytes, MOVING};
    *next = (cw_share){"DRAM bandwidth", cw_dram_bytes(done) / cycles / peaks.dram_bytes, MOVING};
}

cw_analysis cw_analyse(const cw_config *config, const cw_figures *done, size_t gpu_count)
{
    const double cycles = done->cycles * (double)gpu_count;
    const double slots = cycles * cw_peaks_of(config).issue_slots;
    cw_analysis analysis = {.slots = {{"issued", done->issued_instructions / slots, 0},
#define X(context, id, name, what) {#name, done->stall_##name / slots, 1 + CW_STALL_##id},
                                      CW_STALLS(X, )
#undef X
                                          {"no warp", 1, CW_GREY}}};
    for (size_t i = 0; i + 1 < CW_SLOT_USE_COUNT; i++)
        analysis.slots[CW_SLOT_USE_COUNT - 1].share -= analysis.slots[i].share;
    find_resources(config, done, cycles, analysis.resources);
    return analysis;
}

static const cw_share *largest(const cw_share *shares, size_t count)
{
    const cw_share *most = shares;
    for (const cw_share *share = shares; share < shares + count; share++)
        most = share->share > most->share ? share : most;
    return most;
}

static void explain_idleness(const cw_config *config, const cw_stored_kernel *kernel,
                             cw_error *text)
{
    const double blocks = kernel->figures.blocks / (double)kernel->launches;
    const double warps = blocks * (double)cw_block_warps(&kernel->longest);
    if (warps < cw_peaks_of(config).issue_slots || blocks < (double)config->sm_count)
        cw_fail_more(text, " The grid is small for %s SMs (blocks: %s, warps: %s).",
                     cw_exact((double)config->sm_count).text, cw_rounded(blocks).text,
                     cw_rounded(warps).text);
}

static void explain_waiting(const cw_config *config, const cw_stored_kernel *kernel,
                            const cw_analysis *analysis, cw_error *text)
{
#define X(context, id, name, what) what,
    static const char *const meanings[] = {CW_STALLS(X, )};
#undef X
    const cw_share *stalls = analysis->slots + 1, *worst = largest(stalls, CW_STALL_COUNT);
    const cw_occupancy_report occupancy = cw_occupancy_of(config, &kernel->longest);
    const double achieved = cw_achieved_occupancy(config, &kernel->figures);
    cw_fail_more(text, " %s of issue slots were spent %s. Occupancy was %s",
                 cw_percent(worst->share).text, meanings[worst - stalls],
                 cw_percent(achieved).text);
    if (strcmp(occupancy.limiter, "warps") != 0)
        cw_fail_more(text, ", limited by %s", cw_limiter_meaning(occupancy.limiter));
    cw_fail_more(text, ".");
}

// It is about the cycles after the launch latency, in which a kernel could do anything.
static cw_error find_bound(const cw_config *config, const cw_stored_kernel *kernel)
{
    cw_figures done = kernel->figures;
    const double launching = (double)config->launch_latency * (double)kernel->launches;
    cw_error text = {"It was stopped before it had done anything."};
    if (!(done.cycles > launching && done.issued_instructions > 0))
        return text;
    cw_fail(&text, "Launch latency is %s of its cycles. In the rest, ",
            cw_percent(launching / done.cycles).text);
    done.cycles -= launching;
    const cw_analysis analysis = cw_analyse(config, &done, 1);
    const cw_share *busiest = largest(analysis.resources, CW_RESOURCE_COUNT);
    const double idle = analysis.slots[CW_SLOT_USE_COUNT - 1].share;
    if (busiest->share >= BOUNDING_SHARE) {
        cw_fail_more(&text, "it is bound by the %s, at %s of the peak.", busiest->name,
                     cw_percent(busiest->share).text);
    } else if (idle >= BOUNDING_SHARE) {
        cw_fail_more(&text, "there is too little work: %s of issue slots had no warp.",
                     cw_percent(idle).text);
        explain_idleness(config, kernel, &text);
    } else {
        cw_fail_more(&text, "nothing is near its peak; the nearest is the %s, at %s.",
                     busiest->name, cw_percent(busiest->share).text);
        explain_waiting(config, kernel, &analysis, &text);
    }
    return text;
}

// Even 16 bytes a lane fill only 16 sectors.
static double scattered_sectors(const json_t *profile)
{
    const json_t *lines = json_object_get(profile, "lines");
    double sectors = 0;
    for (size_t i = 0; i < json_array_size(lines); i++) {
        const json_t *line = json_array_get(lines, i);
        if (cw_number_in(line, "sectors") > 16 * cw_number_in(line, "executions"))
            sectors += cw_number_in(line, "sectors");
    }
    return sectors;
}

cw_error cw_verdict(const cw_stored_run *run, const cw_stored_kernel *kernel)
{
    const cw_figures *done = &kernel->figures;
    cw_error text = find_bound(&run->config, kernel);
    const double scattered =
        scattered_sectors(json_object_get(run->profiles, kernel->name)) / done->l1_accesses;
    const double conflicts = done->shared_bank_conflicts / done->shared_instructions;
    if (scattered >= NOTABLE_SHARE)
        cw_fail_more(&text, " Accesses that are not coalesced make %s of L1's traffic.",
                     cw_percent(scattered).text);
    if (conflicts >= NOTABLE_SHARE)
        cw_fail_more(&text, " Bank conflicts add %s passes to each shared memory instruction.",
                     cw_rounded(conflicts).text);
    return text;
}
