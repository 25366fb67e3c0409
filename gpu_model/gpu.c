// Puts the processes together, and guards the ports.
#include "gpu_model/gpu.h"

#include "gpu_model/core/sm.h"
#include "gpu_model/dispatch/dispatcher.h"

#include <inttypes.h>

// Far beyond any run, and far enough below 2^64 that no sum of times overflows.
#define LATEST_STAMP_PS (1ULL << 60)

struct cw_gpu {
    cw_config config;
    cw_clock clock;
    cw_engine engine;
    cw_dispatcher dispatcher;
    cw_partition **partitions;
    uint32_t partition_count, sm_count;
    uint32_t next_channel; // to look at for requests
    bool external_memory;
    cw_time last_command_ps;
    uint64_t last_command_id;
};

// No message may be due in the window in which it is sent, nor may a peer's reply to it.
static cw_time window_cycles(const cw_gpu *gpu)
{
    const cw_config *config = &gpu->config;
    cw_time link_ps = cw_min(cw_hop_ps(config), config->dram_link_latency_ps);
    cw_time cycles = cw_min(config->xbar_latency, cw_clock_cycles_in(gpu->clock, 2 * link_ps));
    return config->engine_window ? cw_min(cycles, config->engine_window) : cycles;
}

// An SM hears only from the partitions and the dispatcher, which run before it in a window. It must
// stay short of the host's answer to a notice, which may be a goodbye.
static cw_time sm_lead_cycles(const cw_gpu *gpu)
{
    const cw_config *config = &gpu->config;
    const bool dispatcher_reads_sms = !config->l1_flush || cw_quota_is_set(config);
    if (dispatcher_reads_sms || config->engine_window)
        return 0;
    return cw_min(config->xbar_latency,
                  cw_clock_cycles_in(gpu->clock, 2 * cw_hop_ps(config)) - window_cycles(gpu));
}

static bool create_parts(cw_gpu *gpu)
{
    gpu->partitions = calloc(gpu->partition_count + 1, sizeof(cw_partition *));
    if (!gpu->partitions)
        return false;
    gpu->dispatcher.partitions = gpu->partitions;
    cw_process **process = gpu->engine.processes;
    *process++ = &gpu->dispatcher.process;
    for (uint32_t i = 0; i < gpu->partition_count; i++) {
        gpu->partitions[i] = cw_partition_create(&gpu->config, i, gpu->dispatcher.heap.store.base,
                                                 gpu->external_memory);
        if (!gpu->partitions[i])
            return false;
        gpu->partitions[i]->gate.aperture = &gpu->dispatcher.mappings.aperture;
        *process++ = &gpu->partitions[i]->process;
    }
    return !gpu->sm_count || cw_placer_make_first_sms(&gpu->dispatcher);
}

static bool build(cw_gpu *gpu, cw_gpu_setup setup, cw_error *error)
{
    const cw_config *config = setup.config = &gpu->config;
    gpu->clock = (cw_clock){config->sm_clock_khz};
    gpu->external_memory = setup.external_memory;
    if (!setup.functional) {
        gpu->partition_count = (uint32_t)config->dram_channels;
        gpu->sm_count = (uint32_t)config->sm_count;
    }
    unsigned threads = setup.functional || !setup.threads ? 1 : setup.threads;
    bool has_engine = cw_engine_init(&gpu->engine, 1 + gpu->partition_count + gpu->sm_count,
                                     window_cycles(gpu), config->engine_sleep, threads);
    cw_engine_allow_lead(&gpu->engine, cw_first_sm(config), sm_lead_cycles(gpu));
    if (!cw_dispatcher_init(&gpu->dispatcher, &setup, &gpu->engine, error))
        return false;
    return (has_engine && create_parts(gpu) && cw_engine_start(&gpu->engine)) ||
           cw_fail(error, "the host has too little memory, or too few threads, for this GPU");
}

cw_gpu *cw_gpu_create(const cw_gpu_setup *setup, cw_error *error)
{
    if (!cw_config_check(setup->config, error))
        return NULL;
    cw_gpu *gpu = calloc(1, sizeof *gpu);
    if (!gpu) {
        cw_fail(error, "the host has no memory for the GPU");
        return NULL;
    }
    gpu->config = *setup->config;
    if (build(gpu, *setup, error))
        return gpu;
    cw_gpu_destroy(gpu);
    return NULL;
}

void cw_gpu_destroy(cw_gpu *gpu)
{
    if (!gpu)
        return;
    for (uint32_t i = 0; gpu->engine.processes && i < gpu->sm_count; i++)
        cw_sm_destroy(gpu->engine.processes[cw_first_sm(&gpu->config) + i]);
    cw_engine_release(&gpu->engine);
    cw_dispatcher_release(&gpu->dispatcher);
    for (uint32_t i = 0; gpu->partitions && i < gpu->partition_count; i++)
        cw_partition_destroy(gpu->partitions[i]);
    free(gpu->partitions);
    free(gpu);
}

void cw_gpu_join(cw_gpu *gpu, uint32_t number, uint32_t count)
{
    cw_dispatcher *dispatcher = &gpu->dispatcher;
    dispatcher->nvlink.own = number;
    dispatcher->nvlink.gpu_count = count;
    dispatcher->heap.base = cw_gpu_base(number);
    dispatcher->link_latency_ps = cw_hop_ps(&gpu->config);
}

cw_time cw_gpu_next_ps(const cw_gpu *gpu)
{
    return cw_clock_ps(gpu->clock, cw_min(gpu->engine.next_cycle, gpu->engine.limit_cycle));
}

bool cw_gpu_step(cw_gpu *gpu, cw_time bound_ps, cw_error *error)
{
    cw_engine *engine = &gpu->engine;
    if (cw_gpu_next_ps(gpu) >= bound_ps) {
        if (bound_ps != CW_NEVER)
            engine->now = cw_max(engine->now, cw_clock_cycle(gpu->clock, bound_ps));
        return true;
    }
    cw_observe_periods_before(&gpu->dispatcher, cw_min(engine->next_cycle, engine->limit_cycle));
    if (engine->next_cycle >= engine->limit_cycle)
        cw_dispatcher_reach_limit(&gpu->dispatcher);
    else
        cw_engine_run_window(engine, cw_min(cw_clock_cycle(gpu->clock, bound_ps),
                                            gpu->dispatcher.observation.period_end));
    return !gpu->dispatcher.out_of_memory || cw_fail(error, "the host has run out of memory");
}

static bool check_stamp(const cw_gpu *gpu, const char *peer, cw_time time_ps, cw_error *error)
{
    if (time_ps > LATEST_STAMP_PS)
        return cw_fail(error, "the %s sent a message stamped %" PRIu64 " ps, past the end of time",
                       peer, time_ps);
    return cw_clock_cycle(gpu->clock, time_ps) >= gpu->engine.now ||
           cw_fail(error,
                   "the %s sent a message stamped %" PRIu64 " ps, but the GPU is at %" PRIu64 " ps",
                   peer, time_ps, cw_clock_ps(gpu->clock, gpu->engine.now));
}

static bool check_command(cw_gpu *gpu, const cw_host_command *command, cw_error *error)
{
    if (!check_stamp(gpu, "host", command->time_ps, error))
        return false;
    if (command->time_ps < gpu->last_command_ps)
        return cw_fail(error, "the host's stamps went back, to %" PRIu64 " ps", command->time_ps);
    if (command->kind >= CW_COMMAND_KIND_COUNT)
        return cw_fail(error, "the host sent a command of unknown kind %" PRIu32, command->kind);
    gpu->last_command_ps = command->time_ps;
    if (command->kind == CW_COMMAND_DATA)
        return cw_copies_expect_data(&gpu->dispatcher.copies, command, error);
    if (command->kind == CW_COMMAND_RELEASE)
        return cw_holds_expect_release(&gpu->dispatcher, command->id, error);
    if (command->kind == CW_COMMAND_RESULTS)
        return cw_host_link_expect_results(&gpu->dispatcher.link, command, error);
    if (cw_is_reply(command->kind))
        return true;
    if (command->id <= gpu->last_command_id)
        return cw_fail(error, "the host's command ids must rise, but %" PRIu64 " follows %" PRIu64,
                       command->id, gpu->last_command_id);
    gpu->last_command_id = command->id;
    return true;
}

bool cw_gpu_host_send(cw_gpu *gpu, const cw_host_command *command, cw_error *error)
{
    if (!check_command(gpu, command, error))
        return false;
    if (command->kind == CW_COMMAND_NVLINK)
        return cw_nvlink_wire_accept(&gpu->dispatcher, command, error);
    cw_task *task = cw_task_create(command, cw_clock_cycle(gpu->clock, command->time_ps));
    if (!task)
        return cw_fail(error, "the host has run out of memory");
    cw_list_append(&gpu->dispatcher.commands, &task->event);
    cw_engine_wake(&gpu->engine, &gpu->dispatcher.process, task->event.cycle);
    return true;
}

bool cw_gpu_host_receive(cw_gpu *gpu, cw_host_notice *notice)
{
    return cw_notices_take(&gpu->dispatcher.notices, notice);
}

bool cw_gpu_memory_receive(cw_gpu *gpu, cw_memory_request *request)
{
    for (; gpu->next_channel < gpu->partition_count; gpu->next_channel++)
        if (cw_channel_export(&gpu->partitions[gpu->next_channel]->channel, request))
            return true;
    gpu->next_channel = 0;
    return false;
}

bool cw_gpu_memory_respond(cw_gpu *gpu, const cw_memory_response *response, cw_error *error)
{
    if (response->channel >= gpu->partition_count)
        return cw_fail(error,
                       "the memory peer answered on channel %" PRIu32 ", which does not exist",
                       response->channel);
    if (!check_stamp(gpu, "memory peer", response->time_ps, error))
        return false;
    cw_event *event =
        cw_channel_import(&gpu->partitions[response->channel]->channel, response, error);
    if (event)
        cw_engine_post(&gpu->engine, event);
    return event != NULL;
}

size_t cw_gpu_started_kernels(const cw_gpu *gpu)
{
    return gpu->dispatcher.kernels.reports.count;
}

size_t cw_gpu_finished_kernels(const cw_gpu *gpu)
{
    const cw_kernels *kernels = &gpu->dispatcher.kernels;
    return kernels->running ? kernels->running->launch.grid.number : kernels->reports.count;
}

void cw_gpu_report_kernel(const cw_gpu *gpu, size_t index, cw_kernel_report *report)
{
    cw_kernels_report(&gpu->dispatcher, index, gpu->engine.now, report);
    report->gpu = gpu->dispatcher.nvlink.own;
}

void cw_gpu_report_run(const cw_gpu *gpu, cw_gpu_report *report)
{
    const cw_dispatcher *dispatcher = &gpu->dispatcher;
    *report = (cw_gpu_report){
        .gpu = dispatcher->nvlink.own,
        .totals = cw_kernels_totals(dispatcher, gpu->engine.now),
        .copies = cw_copies_totals(dispatcher),
        .kernel_count = dispatcher->kernels.reports.count,
        .time_ps = cw_clock_ps(gpu->clock, gpu->engine.now),
        .windows = gpu->engine.windows,
        .work = gpu->engine.work,
        .serial_work = gpu->engine.serial_work,
        .repeatable = dispatcher->repeatable,
        .status = dispatcher->first_status,
        .message = dispatcher->first_status == CW_OK ? NULL : dispatcher->first_message.text,
    };
}

void cw_gpu_conclude_observation(cw_gpu *gpu)
{
    cw_observation_conclude(&gpu->dispatcher);
}

bool cw_gpu_conclude_dram(cw_gpu *gpu, size_t channel, cw_dram_counters *counters)
{
    if (gpu->external_memory || channel >= gpu->partition_count)
        return false;
    *counters = cw_dram_conclude(gpu->partitions[channel]->channel.dram);
    return true;
}
