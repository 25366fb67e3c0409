#include "gpu_model/mem/dram_banks.h"

#include "gpu_model/mem/tags.h"

// Idle cycles on the data bus between a read and a write.
enum { TURNAROUND_CYCLES = 2 };

static uint64_t refreshes_a_period(const cw_config *config)
{
    return config->dram_refresh == CW_REFRESH_PER_BANK ? config->dram_banks : 1;
}

static void plan_refresh(cw_dram_banks *device)
{
    const cw_config *config = device->config;
    device->refresh_at = CW_NEVER;
    if (config->dram_refresh != CW_REFRESH_OFF)
        device->refresh_at =
            (device->refreshes + 1) * config->dram_refi / refreshes_a_period(config);
}

void cw_dram_banks_init(cw_dram_banks *device, const cw_config *config)
{
    *device = (cw_dram_banks){
        .config = config,
        .burst_cycles = cw_divide_up(config->dram_burst_length, config->dram_data_rate),
    };
    for (uint32_t bank = 0; bank < config->dram_banks; bank++)
        device->banks[bank] = (cw_dram_bank){.open_row = CW_NO_ROW,
                                             .group = (uint32_t)(bank % config->dram_bank_groups)};
    plan_refresh(device);
}

// Consecutive lines go to different bank groups, which a stream needs to fill the bus. Once they
// have filled a row in each, they move on to the groups' next banks. Both choices are hashed.
uint32_t cw_dram_locate(const cw_config *config, uint64_t address, uint32_t *row)
{
    uint32_t groups = (uint32_t)config->dram_bank_groups;
    uint32_t banks_a_group = (uint32_t)config->dram_banks / groups;
    uint32_t line = (uint32_t)(address / CW_LINE_BYTES);
    uint32_t stripe = line / (groups * (uint32_t)(config->dram_row_bytes / CW_LINE_BYTES));
    *row = stripe / banks_a_group;
    uint32_t group = (line + cw_scatter(stripe)) % groups;
    return (stripe + cw_scatter(*row)) % banks_a_group * groups + group;
}

static void delay(cw_time *allowed_at, cw_time cycle)
{
    *allowed_at = cw_max(*allowed_at, cycle);
}

void cw_dram_row_command(cw_dram_banks *device, uint32_t bank, uint32_t row, cw_time now)
{
    const cw_config *config = device->config;
    cw_dram_bank *state = &device->banks[bank];
    device->row_bus_at = now + 1;
    if (state->open_row != CW_NO_ROW) {
        state->open_row = CW_NO_ROW;
        delay(&state->activate_at, now + config->dram_rp);
        return;
    }
    state->open_row = row;
    state->column_at = now + config->dram_rcd;
    state->precharge_at = now + config->dram_ras;
    device->window_ends[device->activates++ % CW_ACTIVATES_A_WINDOW] = now + config->dram_faw;
    device->activate_at = cw_max(now + config->dram_rrd,
                                 device->window_ends[device->activates % CW_ACTIVATES_A_WINDOW]);
}

cw_time cw_dram_column(cw_dram_banks *device, uint32_t bank, uint32_t kind, cw_time now)
{
    const cw_config *config = device->config;
    cw_dram_bank *state = &device->banks[bank];
    cw_time next_column = now + cw_max(config->dram_ccd_s, device->burst_cycles);
    delay(&device->column_at[CW_MEMORY_READ], next_column);
    delay(&device->column_at[CW_MEMORY_WRITE], next_column);
    device->group_at[state->group] = now + config->dram_ccd_l;

    if (kind == CW_MEMORY_WRITE) {
        cw_time end = now + config->dram_wl + device->burst_cycles;
        delay(&device->column_at[CW_MEMORY_READ], end + config->dram_wtr);
        delay(&state->precharge_at, end + config->dram_wr);
        return end;
    }
    cw_time end = now + config->dram_cl + device->burst_cycles, bus_free = end + TURNAROUND_CYCLES;
    delay(&device->column_at[CW_MEMORY_WRITE], bus_free - cw_min(bus_free, config->dram_wl));
    delay(&state->precharge_at, now + config->dram_rtp);
    return end;
}

uint64_t cw_dram_refresh(cw_dram_banks *device)
{
    const cw_config *config = device->config;
    uint64_t banks = config->dram_refresh == CW_REFRESH_PER_BANK
                         ? 1ULL << device->refreshes % config->dram_banks
                         : UINT64_MAX >> (64 - config->dram_banks);
    cw_time start = device->refresh_at;
    CW_FOR_BITS (bank, banks) {
        const cw_dram_bank *state = &device->banks[bank];
        delay(&start, state->open_row == CW_NO_ROW
                          ? state->activate_at
                          : cw_max(state->precharge_at, device->refresh_at) + config->dram_rp);
    }
    CW_FOR_BITS (bank, banks) {
        device->banks[bank].open_row = CW_NO_ROW;
        device->banks[bank].activate_at = start + config->dram_rfc;
    }
    device->refreshes++;
    plan_refresh(device);
    return banks;
}

void cw_dram_skip_refreshes(cw_dram_banks *device, cw_time cycle)
{
    // Two periods are kept: the first closes every row, and the second finds them closed.
    const cw_config *config = device->config;
    if (cycle <= cw_time_add(device->refresh_at, 3 * config->dram_refi))
        return;
    uint64_t periods = (cycle - device->refresh_at) / config->dram_refi - 2;
    device->refreshes += periods * refreshes_a_period(config);
    plan_refresh(device);
}
