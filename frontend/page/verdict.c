#include "frontend/page/verdict.h"

#include "frontend/page/analysis.h"
#include "frontend/page/html.h"
#include "frontend/report/occupancy_report.h"

#include <math.h>
#include <string.h>

#define BOUNDING_SHARE 0.6 // of a resource's peak, or of issue slots with no warp
#define NOTABLE_SHARE 0.25
#define OVERLAPPING_SHARE 0.1

static const cw_share *largest(const cw_share *shares, size_t count)
{
    const cw_share *most = shares;
    for (const cw_share *share = shares; share < shares + count; share++)
        most = share->share > most->share ? share : most;
    return most;
}

// These two have no kernel for a whole run.
static void explain_idleness(const cw_config *config, const cw_stored_kernel *kernel,
                             cw_error *text)
{
    if (!kernel)
        return;
    const double blocks = kernel->figures.blocks / (double)kernel->launches;
    const double warps = blocks * (double)cw_block_warps(&kernel->longest);
    if (warps < cw_peaks_of(config).issue_slots || blocks < (double)config->sm_count)
        cw_fail_more(text, " The grid is small for %s SMs (blocks: %s, warps: %s).",
                     cw_exact((double)config->sm_count).text, cw_rounded(blocks).text,
                     cw_rounded(warps).text);
    else
        cw_fail_more(text, " Its blocks are short or uneven, or its stores outlast its warps.");
}

static void explain_occupancy(const cw_config *config, const cw_stored_kernel *kernel,
                              cw_error *text)
{
    if (!kernel)
        return;
    const char *limiter = cw_occupancy_of(config, &kernel->longest).limiter;
    cw_fail_more(text, " Occupancy was %s",
                 cw_percent(cw_achieved_occupancy(config, &kernel->figures)).text);
    if (strcmp(limiter, "warps") != 0)
        cw_fail_more(text, ", limited by %s", cw_limiter_meaning(limiter));
    cw_fail_more(text, ".");
}

static void name_bound(const cw_config *config, const cw_analysis *analysis,
                       const cw_stored_kernel *kernel, cw_error *text)
{
#define X(context, id, name, what) what,
    static const char *const meanings[] = {CW_STALLS(X, )};
#undef X
    const cw_share *busiest = largest(analysis->resources, CW_RESOURCE_COUNT);
    const cw_share *stalls = analysis->slots + 1, *worst = largest(stalls, CW_STALL_COUNT);
    const double idle = analysis->slots[CW_SLOT_USE_COUNT - 1].share;
    if (busiest->share >= BOUNDING_SHARE) {
        cw_fail_more(text, "it is bound by the %s, at %s of the peak.", busiest->name,
                     cw_percent(busiest->share).text);
    } else if (idle >= BOUNDING_SHARE) {
        cw_fail_more(text, "%s of issue slots had no warp.", cw_percent(idle).text);
        explain_idleness(config, kernel, text);
    } else {
        cw_fail_more(text,
                     "the busiest resource is the %s, at only %s of the peak, and %s of issue "
                     "slots were spent %s.",
                     busiest->name, cw_percent(busiest->share).text, cw_percent(worst->share).text,
                     meanings[worst - stalls]);
        explain_occupancy(config, kernel, text);
    }
}

bool cw_shared_its_gpu(const cw_stored_kernel *kernel)
{
    return kernel->shared_cycles > OVERLAPPING_SHARE * kernel->figures.cycles;
}

cw_error cw_run_verdict(const cw_stored_run *run)
{
    const cw_analysis analysis = cw_analyse(&run->config, &run->totals, run->gpu_count);
    cw_error text = {"Taking the run as a whole, "};
    name_bound(&run->config, &analysis, NULL, &text);
    return text;
}

// It is about the cycles after the launch latency, in which a kernel could do anything.
static cw_error find_bound(const cw_config *config, const cw_stored_kernel *kernel)
{
    cw_figures done = kernel->figures;
    const double launching = (double)config->launch_latency * (double)kernel->launches;
    if (cw_shared_its_gpu(kernel))
        return (cw_error){"Other kernels were in flight beside it. Its cycles include waiting for "
                          "them, so its shares and rates are not what it could do alone."};
    if (!(done.cycles > launching && done.issued_instructions > 0))
        return (cw_error){"It was stopped before it had done anything."};
    cw_error text;
    cw_fail(&text, "Launch latency is %s of its cycles. In the rest, ",
            cw_percent(launching / done.cycles).text);
    done.cycles -= launching;
    const cw_analysis analysis = cw_analyse(config, &done, 1);
    name_bound(config, &analysis, kernel, &text);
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
    if (done->l2_atomics * (double)run->config.l2_atomic_cycles >= NOTABLE_SHARE * done->cycles)
        cw_fail_more(&text,
                     " It made %s atomic operations at L2, where those on one address take turns.",
                     cw_rounded(done->l2_atomics).text);
    if (done->managed_faults > 0)
        cw_fail_more(&text, " Faults on managed pages: %s.", cw_exact(done->managed_faults).text);
    return text;
}
