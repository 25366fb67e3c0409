// Checks each of the host's commands, does it or queues it in its stream, and answers.
#include "gpu_model/dispatch/dispatcher.h"
#include "gpu_model/dispatch/launch_check.h"
#include "gpu_model/dispatch/policy_window.h"

#include <inttypes.h>

static uint64_t single_to_double_ratio(const cw_config *config)
{
    const uint64_t own = config->sm_schedulers;
    const uint64_t singles = config->fp32_shared_units ? config->fp32_shared_units : own;
    const uint64_t doubles = config->fp64_shared_units ? config->fp64_shared_units : own;
    return cw_divide_up(singles * config->classes[CW_CLASS_FP64_MAD].interval,
                        doubles * config->classes[CW_CLASS_FP32_MAD].interval);
}

static void describe(const cw_dispatcher *dispatcher, cw_host_notice *answer)
{
    const cw_config *config = dispatcher->config;
    uint64_t most_shared =
        config->shared_bytes - cw_min(config->shared_reserved_bytes, config->shared_bytes);
    answer->text = config->gpu_name;
    const uint64_t free_bytes = dispatcher->heap.top - dispatcher->heap.used_bytes;
    answer->device = (cw_device_facts){
        .major = config->gpu_major,
        .minor = config->gpu_minor,
        .sm_count = config->sm_count,
        .sm_clock_khz = config->sm_clock_khz,
        .warps_per_sm = config->sm_max_warps,
        .blocks_per_sm = config->sm_max_blocks,
        .registers_per_sm = config->sm_registers,
        .shared_per_sm = config->shared_bytes,
        .shared_per_block = cw_min(config->shared_block_bytes, most_shared),
        .shared_per_block_optin = most_shared,
        .shared_reserved = config->shared_reserved_bytes,
        .l2_bytes = config->l2_bytes,
        .memory_bytes = config->dram_bytes,
        .free_bytes = free_bytes - cw_min(dispatcher->pages.device_bytes, free_bytes),
        // CUDA reports the clock at half the data rate.
        .memory_clock_khz = config->dram_clock_khz * config->dram_data_rate / 2,
        .memory_bus_bits = config->dram_channels * config->dram_bus_bytes * 8,
        .managed_page_bytes = config->managed_page_bytes,
        .single_to_double_ratio = single_to_double_ratio(config),
    };
}

static cw_status allocate(cw_dispatcher *dispatcher, const cw_host_command *command,
                          cw_host_notice *answer, cw_error *error)
{
    cw_heap *heap = &dispatcher->heap;
    const uint64_t bytes = command->bytes, alignment = command->value;
    if (alignment & (alignment - 1)) {
        cw_fail(error, "an alignment of %" PRIu64 " is no power of two", alignment);
        return CW_INVALID_VALUE;
    }
    if (command->data_bytes > bytes) {
        cw_fail(error, "an allocation was given more data than it holds");
        return CW_INVALID_VALUE;
    }
    if (!cw_heap_allocate(heap, bytes, alignment, true, &answer->address)) {
        cw_fail(error,
                "cannot allocate %" PRIu64 " bytes of device memory: %" PRIu64
                " are free, of dram.size %" PRIu64,
                bytes, heap->top - heap->used_bytes, dispatcher->config->dram_bytes);
        return CW_NO_MEMORY;
    }
    if (command->data_bytes) // no running kernel can reach new memory
        memcpy(heap->store.base + answer->address, command->data, command->data_bytes);
    answer->address += dispatcher->heap.base;
    return CW_OK;
}

static cw_status invalid_unless(bool valid)
{
    return valid ? CW_OK : CW_INVALID_VALUE;
}

static bool check_idle(const cw_dispatcher *dispatcher, cw_error *error)
{
    return !dispatcher->streams.count ||
           cw_fail(error, "the GPU cannot be reset, or given a limit, while stream commands "
                          "are unfinished");
}

static bool free_memory(cw_dispatcher *dispatcher, uint64_t address, cw_error *error)
{
    if (dispatcher->streams.count ||
        dispatcher->nvlink.gpu_count) // a faulty program may be using the memory still
        cw_engine_catch_up(dispatcher->engine, dispatcher->now);
    return cw_heap_free(&dispatcher->heap, address - dispatcher->heap.base) ||
           cw_fail(error, "cannot free 0x%" PRIx64 ": no allocation starts there", address);
}

static cw_status reset(cw_dispatcher *dispatcher, cw_error *error)
{
    if (dispatcher->sticky == CW_CYCLE_LIMIT)
        return CW_CYCLE_LIMIT;
    if (!check_idle(dispatcher, error))
        return CW_INVALID_VALUE;
    cw_library_unload_all(&dispatcher->library);
    cw_workspaces_release(&dispatcher->kernels.workspaces);
    cw_services_reset(&dispatcher->services);
    if (!dispatcher->nvlink.gpu_count) // several GPUs have the same mappings
        cw_mappings_unmap_all(dispatcher);
    cw_policy_set_aside(dispatcher, 0);
    cw_heap_free_all(&dispatcher->heap);
    dispatcher->sticky = CW_OK;
    dispatcher->sticky_untold = false;
    return CW_OK;
}

static bool check_span(const cw_dispatcher *dispatcher, uint64_t address, const cw_layout *layout,
                       uint64_t packed_bytes, cw_error *error)
{
    const uint64_t bytes = cw_layout_span(layout, packed_bytes);
    if (bytes == UINT64_MAX && layout->row_bytes)
        return cw_fail(error, "cannot copy or fill rows that overlap or pass the end of memory");
    return cw_heap_holds(&dispatcher->heap, address - dispatcher->heap.base, bytes) ||
           cw_fail(error,
                   "cannot copy or fill %" PRIu64 " bytes at 0x%" PRIx64
                   ": they are not within one device allocation",
                   bytes, address);
}

static bool check_copy(const cw_dispatcher *dispatcher, const cw_host_command *copy,
                       cw_error *error)
{
    if (copy->value_bytes > 2 && copy->value_bytes != 4)
        return cw_fail(error, "cannot fill with a value of %" PRIu32 " bytes", copy->value_bytes);
    const bool leaves = copy->kind == CW_COMMAND_COPY_ON_DEVICE &&
                        cw_nvlink_holds(&dispatcher->nvlink, copy->address,
                                        cw_layout_span(&copy->layout, copy->bytes));
    return (leaves || check_span(dispatcher, copy->address, &copy->layout, copy->bytes, error)) &&
           (copy->kind != CW_COMMAND_COPY_ON_DEVICE ||
            check_span(dispatcher, copy->source_address, &copy->source_layout, copy->bytes, error));
}

static cw_status perform(cw_dispatcher *dispatcher, cw_host_command *command,
                         cw_host_notice *answer, cw_error *error)
{
    cw_library *library = &dispatcher->library;
    switch (command->kind) {
    case CW_COMMAND_PING: return CW_OK;
    case CW_COMMAND_DESCRIBE: describe(dispatcher, answer); return CW_OK;
    case CW_COMMAND_RESET: return reset(dispatcher, error);
    default: break;
    }
    const bool keeps_up = dispatcher->nvlink.gpu_count && cw_status_is_fault(dispatcher->sticky) &&
                          cw_is_about_mappings(command->kind);
    if (dispatcher->sticky != CW_OK && !keeps_up)
        return dispatcher->sticky;
    switch (command->kind) {
    case CW_COMMAND_LOAD_MODULE: return cw_library_load_module(library, command, answer, error);
    case CW_COMMAND_FIND_KERNEL: return cw_library_find_kernel(library, command, answer, error);
    case CW_COMMAND_FIND_SYMBOL: return cw_library_find_symbol(library, command, answer, error);
    case CW_COMMAND_OCCUPANCY: return cw_launch_occupancy(library, command, answer, error);
    case CW_COMMAND_ALLOCATE: return allocate(dispatcher, command, answer, error);
    case CW_COMMAND_FREE: return invalid_unless(free_memory(dispatcher, command->address, error));
    case CW_COMMAND_SET_LIMIT:
        return check_idle(dispatcher, error) ? cw_services_set_limit(dispatcher, command, error)
                                             : CW_INVALID_VALUE;
    case CW_COMMAND_LAUNCH: return cw_kernels_accept(dispatcher, command, error);
    case CW_COMMAND_FIND_TRACE:
    case CW_COMMAND_LAUNCH_TRACE:
    case CW_COMMAND_COPY_TRACE: return cw_traced_accept(dispatcher->traces, command, answer, error);
    case CW_COMMAND_MAP: return cw_mappings_map(dispatcher, command, error);
    case CW_COMMAND_UNMAP: return cw_mappings_unmap(dispatcher, command->address, error);
    case CW_COMMAND_ADVISE:
    case CW_COMMAND_MIGRATE:
        return invalid_unless(cw_migrations_accept(dispatcher, command, error));
    case CW_COMMAND_MARK:
    case CW_COMMAND_HOLD: return CW_OK;
    case CW_COMMAND_WAIT_VALUE:
        return invalid_unless(
            cw_holds_check_wait(command, error) &&
            check_span(dispatcher, command->address, &command->layout, command->bytes, error));
    case CW_COMMAND_WAIT:
        return invalid_unless(command->handle < command->id ||
                              cw_fail(error, "a stream can wait only for an earlier command"));
    default: return invalid_unless(check_copy(dispatcher, command, error));
    }
}

static void take_reply(cw_dispatcher *dispatcher, cw_task *task)
{
    const cw_host_command *command = &task->command;
    switch (command->kind) {
    case CW_COMMAND_DATA: cw_copies_take_data(dispatcher, task); return;
    case CW_COMMAND_RELEASE: cw_holds_release(dispatcher, command->id); break;
    case CW_COMMAND_RESULTS: cw_host_link_take_results(dispatcher, command); break;
    default: cw_migrations_reclaim(dispatcher, command); break;
    }
    free(task);
}

void cw_dispatcher_answer(cw_dispatcher *dispatcher, cw_task *task)
{
    cw_host_command *command = &task->command;
    if (command->flags & CW_COMMAND_WALL_CLOCK)
        dispatcher->repeatable = false;
    if (cw_is_reply(command->kind)) {
        take_reply(dispatcher, task);
        return;
    }
    const cw_observer *observer = &dispatcher->observation.observer;
    if (observer->command)
        observer->command(observer->context, command, dispatcher->now);
    cw_error error;
    error.text[0] = '\0';
    cw_host_notice answer = {.kind = CW_NOTICE_ANSWER, .id = command->id};
    answer.status = perform(dispatcher, command, &answer, &error);
    if (answer.status != CW_OK && error.text[0])
        answer.text = error.text;
    if (answer.status == CW_BAD_PTX && !(command->flags & CW_COMMAND_TENTATIVE))
        cw_dispatcher_record(dispatcher, CW_BAD_PTX, &error);
    if (answer.status == CW_BAD_TRACE && error.text[0])
        cw_dispatcher_fail(dispatcher, CW_BAD_TRACE, &error);
    cw_dispatcher_notify(dispatcher, answer);

    if (answer.status == CW_OK && cw_is_stream_command(command->kind)) {
        dispatcher->streams_changed = true;
        if (cw_streams_add(&dispatcher->streams, task))
            return;
        dispatcher->out_of_memory = true;
    }
    free(task);
}
