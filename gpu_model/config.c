#include "gpu_model/config.h"

#include "gpu_model/engine/clock.h"
#include "gpu_model/mem/l2.h"

#include <inttypes.h>

static bool check_range(const char *key, uint64_t value, uint64_t least, uint64_t most,
                        cw_error *error)
{
    return (value >= least && value <= most) ||
           cw_fail(error, "%s is %" PRIu64 ", but must be from %" PRIu64 " to %" PRIu64, key, value,
                   least, most);
}

static bool check_ranges(const cw_config *config, cw_error *error)
{
    bool fine = true;
#define X(field, key, kind, least, most, meaning) \
    fine = fine && check_range(key, config->field, least, most, error);
    CW_CONFIG_NUMBERS(X)
#undef X
    static const char *const class_keys[] = {
#define X(name, key, unit, help) key,
        CW_CLASSES(X)
#undef X
    };
    for (int i = 0; i < CW_CLASS_COUNT; i++) {
#define X(field, suffix, kind, least, most, meaning)                                            \
    fine = fine && (check_range(class_keys[i], config->classes[i].field, least, most, error) || \
                    cw_fail_more(error, " (its %s)", #field));
        CW_CONFIG_CLASS_NUMBERS(X)
#undef X
    }
    return fine;
}

static bool is_power_of_two(uint64_t value)
{
    return (value & (value - 1)) == 0;
}

static bool check_sm(const cw_config *config, cw_error *error)
{
    if (config->sm_max_warps % config->sm_schedulers != 0 ||
        config->sm_max_warps > 64 * config->sm_schedulers)
        return cw_fail(error,
                       "sm.max_warps (%" PRIu64 ") must be a multiple of sm.schedulers (%" PRIu64
                       "), and at most 64 times as large",
                       config->sm_max_warps, config->sm_schedulers);
    if (!is_power_of_two(config->managed_page_bytes))
        return cw_fail(error, "managed.page_size must be a power of two");
    if (!is_power_of_two(config->shared_banks))
        return cw_fail(error, "shared.banks must be a power of two");
    for (uint64_t i = 1; i < config->shared_carveout_count; i++)
        if (config->shared_carveout_bytes[i] <= config->shared_carveout_bytes[i - 1])
            return cw_fail(error, "shared.carveouts must be in ascending order");
    uint64_t way_bytes = config->l1_sets * config->l1_line_bytes;
    if (config->l1_bytes < config->shared_bytes + way_bytes)
        return cw_fail(error,
                       "l1.size (%" PRIu64 " bytes) includes shared memory, so it must hold "
                       "shared.size (%" PRIu64 ") and a line for each of l1.sets (%" PRIu64 ")",
                       config->l1_bytes, config->shared_bytes, config->l1_sets);
    return true;
}

static bool check_l2(const cw_config *config, cw_error *error)
{
    uint64_t unit = config->dram_channels * config->l2_slices_per_channel * config->l2_ways *
                    config->l2_line_bytes;
    if (config->l2_bytes != cw_l2_sets(config) * unit)
        return cw_fail(error,
                       "l2.size (%" PRIu64 " bytes) must be a multiple of %" PRIu64
                       " (dram.channels x l2.slices_per_channel x l2.ways x l2.line_size), "
                       "such as %" PRIu64,
                       config->l2_bytes, unit, cw_round_up(config->l2_bytes, unit));
    return is_power_of_two(config->l2_interleave_bytes) ||
           cw_fail(error, "l2.interleave must be a power of two");
}

static bool check_dram(const cw_config *config, cw_error *error)
{
    if (config->dram_banks % config->dram_bank_groups != 0)
        return cw_fail(error, "dram.banks must be a multiple of dram.bank_groups");
    if (config->dram_row_bytes % CW_LINE_BYTES != 0)
        return cw_fail(error, "dram.row_size must be a multiple of 128 bytes");
    // Otherwise a bank could be refreshed again before any request had got through.
    uint64_t least_period =
        config->dram_rfc + config->dram_rp + config->dram_ras + config->dram_rcd + config->dram_wr +
        config->dram_wl + config->dram_cl + config->dram_wtr + config->dram_rtp + config->dram_rrd +
        config->dram_faw + config->dram_ccd_s + config->dram_ccd_l + config->dram_banks +
        config->dram_rc + config->dram_rcd_write + config->dram_rrd_l + config->dram_wtr_l;
    if (config->dram_refresh != CW_REFRESH_OFF && config->dram_refi <= least_period)
        return cw_fail(error,
                       "dram.refi (%" PRIu64 ") must be more than %" PRIu64
                       ", the time to refresh a bank and then use it",
                       config->dram_refi, least_period);
    return true;
}

static bool check_cache(const char *cache, uint64_t line_bytes, uint64_t index, uint64_t sets,
                        cw_error *error)
{
    if (!is_power_of_two(line_bytes))
        return cw_fail(error, "%s.line_size must be 32, 64 or 128 bytes", cache);
    if (sets % (CW_LINE_BYTES / line_bytes) != 0)
        return cw_fail(error,
                       "%s.line_size = %" PRIu64 " needs a multiple of %" PRIu64
                       " sets, and there are %" PRIu64,
                       cache, line_bytes, CW_LINE_BYTES / line_bytes, sets);
    return index != CW_INDEX_FERMI || sets == 32 || sets == 64 ||
           cw_fail(error, "%s.index = fermi needs 32 or 64 sets, and there are %" PRIu64, cache,
                   sets);
}

static bool check_policies(const cw_config *config, cw_error *error)
{
    if (config->l2_allocation != CW_L2_ON_MISS &&
        (config->l2_write_policy == CW_L2_WRITE_BACK ||
         config->l2_write_policy == CW_L2_WRITE_LOCAL_BACK))
        return cw_fail(error, "only l2.allocation = on_miss can write back; set l2.write_policy to "
                              "through or evict");
    if (config->l2_slice_index != CW_INDEX_HASHED &&
        !is_power_of_two(config->l2_slices_per_channel))
        return cw_fail(error, "l2.slices_per_channel must be a power of two, unless "
                              "l2.slice_index = hashed");
    if (config->xbar_clock_khz && config->xbar_clock_khz < 1000)
        return cw_fail(error, "xbar.clock must be at least 1MHz, or 0MHz for sm.clock");
    return check_cache("l1", config->l1_line_bytes, config->l1_index, config->l1_sets, error) &&
           check_cache("l2", config->l2_line_bytes, config->l2_index, cw_l2_sets(config), error);
}

static bool check_link(const cw_config *config, const char *key, cw_time latency_ps,
                       cw_error *error)
{
    return cw_clock_cycles_in((cw_clock){config->sm_clock_khz}, latency_ps) >= 1 ||
           cw_fail(error, "%s (%" PRIu64 " ps) must be at least one cycle of sm.clock", key,
                   latency_ps);
}

static bool check_cpu_cache(const cw_config *config, const char *name, uint64_t bytes,
                            uint64_t ways, cw_error *error)
{
    return bytes % (ways * config->cpu_line_bytes) == 0 ||
           cw_fail(error, "cpu.%s_size must be a multiple of cpu.%s_ways times cpu.line_size", name,
                   name);
}

static bool check_cpu(const cw_config *config, cw_error *error)
{
    if (!is_power_of_two(config->cpu_line_bytes))
        return cw_fail(error, "cpu.line_size must be a power of two");
    return check_cpu_cache(config, "l1i", config->cpu_l1i_bytes, config->cpu_l1i_ways, error) &&
           check_cpu_cache(config, "l1d", config->cpu_l1d_bytes, config->cpu_l1d_ways, error) &&
           check_cpu_cache(config, "l2", config->cpu_l2_bytes, config->cpu_l2_ways, error) &&
           check_cpu_cache(config, "l3", config->cpu_l3_bytes, config->cpu_l3_ways, error);
}

bool cw_config_check(const cw_config *config, cw_error *error)
{
    return check_ranges(config, error) && check_policies(config, error) &&
           check_sm(config, error) && check_l2(config, error) && check_dram(config, error) &&
           check_cpu(config, error) &&
           check_link(config, "dram.link_latency", config->dram_link_latency_ps, error) &&
           check_link(config, "half of nvlink.latency", config->nvlink_latency_ps / 2, error) &&
           check_link(config, "host.latency", config->host_latency_ps, error);
}
