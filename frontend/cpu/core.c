#include "frontend/cpu/core.h"

#include "gpu_model/array.h"

bool cw_cpu_core_start(cw_cpu_core *core, const cw_config *config)
{
    const uint64_t line = config->cpu_line_bytes;
    *core = (cw_cpu_core){.ipc = config->cpu_ipc,
                          .line_shift = (uint64_t)__builtin_ctzll(line),
                          .l2_cycles = config->cpu_l2_latency};
    if (cw_cpu_cache_start(&core->l1i, config->cpu_l1i_bytes / line, config->cpu_l1i_ways) &&
        cw_cpu_cache_start(&core->l1d, config->cpu_l1d_bytes / line, config->cpu_l1d_ways) &&
        cw_cpu_cache_start(&core->l2, config->cpu_l2_bytes / line, config->cpu_l2_ways))
        return true;
    cw_cpu_core_release(core);
    return false;
}

void cw_cpu_core_release(cw_cpu_core *core)
{
    free(core->l1i.tags);
    free(core->l1d.tags);
    free(core->l2.tags);
    free(core->requests);
    *core = (cw_cpu_core){0};
}

static void ask(cw_cpu_core *core, uint64_t line, bool dirties)
{
    core->due_slots = 0;
    if (cw_array_make_room(&core->requests, &core->request_capacity, core->request_count,
                           sizeof *core->requests))
        core->requests[core->request_count++] =
            (cw_core_request){line, core->slots / core->ipc, dirties};
    else
        core->out_of_memory = true;
}

static void miss(cw_cpu_core *core, uint64_t line)
{
    core->counters.l2_accesses++;
    core->counters.stall_cycles += core->l2_cycles;
    core->slots += core->l2_cycles * core->ipc;
    if (cw_tag_line(cw_cpu_cache_use(&core->l2, line, false)) == line)
        return;
    core->counters.l2_misses++;
    ask(core, line, false);
}

static inline void touch(cw_cpu_core *core, cw_cpu_cache *cache, uint64_t address, uint64_t bytes,
                         bool stores)
{
    cw_cpu_counters *counters = &core->counters;
    const bool fetches = cache == &core->l1i;
    const uint64_t last = (address + bytes - 1) >> core->line_shift;
    for (uint64_t line = address >> core->line_shift; line <= last; line++) {
        ++*(fetches ? &counters->l1i_accesses : &counters->l1d_accesses);
        const uint64_t found = cw_cpu_cache_use(cache, line, stores);
        const bool hits = cw_tag_line(found) == line;
        if (!hits) {
            ++*(fetches ? &counters->l1i_misses : &counters->l1d_misses);
            miss(core, line);
        }
        if (stores && !(hits && found & CW_TAG_DIRTY))
            ask(core, line, true);
    }
}

void cw_cpu_core_run(cw_cpu_core *core, uint64_t address, uint64_t bytes, uint64_t instructions)
{
    core->counters.instructions += instructions;
    core->slots += instructions;
    touch(core, &core->l1i, address, bytes, false);
}

void cw_cpu_core_access(cw_cpu_core *core, uint64_t address, uint64_t bytes, bool stores)
{
    touch(core, &core->l1d, address, bytes, stores);
}

void cw_cpu_core_take(cw_cpu_core *core, cw_cpu_counters *total)
{
    core->counters.cycles = core->slots / core->ipc;
    core->slots %= core->ipc;
#define X(field, name, meaning) total->field += core->counters.field;
    CW_CPU_COUNTERS(X)
#undef X
    core->counters = (cw_cpu_counters){0};
    core->request_count = 0;
}
