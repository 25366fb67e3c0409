#include "gpu_model/dispatch/services.h"

#include "gpu_model/dispatch/dispatcher.h"
#include "gpu_model/dispatch/policy_window.h"

#include <inttypes.h>
#include <stdio.h>

_Static_assert((int)CW_MOST_TEXT_BYTES <= (int)CW_HOST_PIECE_BYTES, "a text fits in a notice");

// Each thread fails at most one assertion, and a program's own limit must not hide them.
static const uint64_t errors_capacity = 64 * CW_MIB;

void cw_services_reset(cw_services *services)
{
    cw_malloc_heap_release(&services->heap);
    cw_print_buffer_release(&services->output);
    cw_print_buffer_release(&services->errors);
    *services =
        (cw_services){.print_limit = CW_DEFAULT_PRINT_BYTES, .heap_limit = CW_DEFAULT_HEAP_BYTES};
}

static cw_status resize(const cw_dispatcher *dispatcher, uint64_t *limit, uint64_t bytes,
                        uint32_t users, cw_error *error)
{
    const bool is_heap = users == CW_HEAP_SERVICES;
    const char *name = is_heap ? "the heap of malloc" : "the buffer of printf";
    uint64_t most = dispatcher->heap.top - dispatcher->heap.used_bytes;
    most = is_heap ? cw_min(most, CW_MOST_MALLOC_HEAP_BYTES) : most;
    if (dispatcher->services.used & users) {
        cw_fail(error, "%s cannot be resized once a kernel that uses it has been launched", name);
        return CW_INVALID_VALUE;
    }
    if (bytes > most) {
        cw_fail(error, "%s cannot have %" PRIu64 " bytes: there is room for %" PRIu64, name, bytes,
                most);
        return CW_NO_MEMORY;
    }
    *limit = bytes;
    return CW_OK;
}

cw_status cw_services_set_limit(cw_dispatcher *dispatcher, const cw_host_command *command,
                                cw_error *error)
{
    cw_services *services = &dispatcher->services;
    const uint64_t bytes = command->bytes;
    switch (command->handle) {
    case CW_GPU_LIMIT_STACK: return cw_library_set_stack(&dispatcher->library, bytes, error);
    case CW_GPU_LIMIT_PRINT:
        return resize(dispatcher, &services->print_limit, bytes, 1U << CW_SERVICE_PRINT, error);
    case CW_GPU_LIMIT_HEAP:
        return resize(dispatcher, &services->heap_limit, bytes, CW_HEAP_SERVICES, error);
    case CW_GPU_LIMIT_PERSISTING: cw_policy_set_aside(dispatcher, bytes); return CW_OK;
    default: cw_fail(error, "there is no limit %" PRIu64, command->handle); return CW_INVALID_VALUE;
    }
}

static bool open_heap(cw_dispatcher *dispatcher)
{
    cw_services *services = &dispatcher->services;
    uint64_t address;
    return cw_heap_allocate(&dispatcher->heap, services->heap_limit, 1, false, &address) &&
           cw_malloc_heap_init(&services->heap, dispatcher->heap.base + address,
                               services->heap_limit);
}

cw_status cw_services_admit(cw_dispatcher *dispatcher, const cw_host_command *command,
                            cw_error *error)
{
    cw_services *services = &dispatcher->services;
    const cw_kernel *kernel =
        cw_library_function(&dispatcher->library, command->handle, error)->kernel;
    if (kernel->services & CW_HEAP_SERVICES && !(services->used & CW_HEAP_SERVICES) &&
        !open_heap(dispatcher)) {
        cw_fail(error, "kernel %.600s: there is no room for the %" PRIu64 "-byte heap of malloc",
                kernel->name, services->heap_limit);
        return CW_NO_MEMORY;
    }
    services->used |= kernel->services;
    return CW_OK;
}

void cw_services_perform(cw_services *services, cw_service_request *request)
{
    cw_malloc_heap *heap = &services->heap;
    services->has_asserted |= request->service == CW_SERVICE_ASSERT;
    CW_FOR_BITS (lane, request->lanes) {
        struct cw_service_call *call = &request->calls[lane];
        if (request->service == CW_SERVICE_PRINT)
            cw_print_buffer_add(&services->output, call->text, services->print_limit);
        else if (request->service == CW_SERVICE_ASSERT)
            cw_print_buffer_add(&services->errors, call->text, errors_capacity);
        else if (request->service == CW_SERVICE_MALLOC)
            call->result = cw_malloc_heap_allocate(heap, call->sources[0], call->sources[1]);
        else
            call->result = cw_malloc_heap_free(heap, call->sources[0]);
    }
}

// A failed assertion takes no turn. Its warp is held for a while, so that others can fail too.
static cw_time book(cw_dispatcher *dispatcher, const cw_service_request *request)
{
    const cw_config *config = dispatcher->config;
    cw_services *services = &dispatcher->services;
    if (request->service == CW_SERVICE_ASSERT)
        return dispatcher->now + config->service_assert_latency;
    services->free_cycle = cw_max(services->free_cycle, dispatcher->now) +
                           cw_count_bits(request->lanes) * config->service_interval;
    return services->free_cycle + config->service_latency;
}

void cw_services_take_message(cw_dispatcher *dispatcher, cw_service_message *message)
{
    cw_time done = dispatcher->now;
    if (dispatcher->sticky == CW_OK) {
        cw_services_perform(&dispatcher->services, &message->request);
        done = book(dispatcher, &message->request);
    }
    cw_process_send(&dispatcher->process, message->sender, &message->event,
                    done + dispatcher->config->xbar_latency);
}

void cw_services_warn(cw_services *services, const cw_error *warning)
{
    char line[2 * sizeof *warning];
    const int length = snprintf(line, sizeof line, "cowarp: warning: %s\n", warning->text);
    cw_print_buffer_add(&services->errors, &(cw_text){.bytes = line, .length = (size_t)length},
                        errors_capacity);
}

static void send_buffer(cw_dispatcher *dispatcher, cw_print_buffer *buffer, cw_host_notice notice)
{
    while (cw_print_buffer_has_news(buffer)) {
        cw_text text = {0};
        cw_print_buffer_take(buffer, &text);
        notice.bytes = buffer->lost_bytes;
        notice.data = (const uint8_t *)text.bytes;
        notice.data_bytes = text.length;
        cw_dispatcher_notify(dispatcher, notice);
        dispatcher->out_of_memory |= text.failed;
        buffer->lost_bytes = 0;
        free(text.bytes);
    }
}

void cw_services_send_texts(cw_dispatcher *dispatcher, uint64_t command_id)
{
    cw_host_notice notice = {.kind = CW_NOTICE_TEXT, .id = command_id, .value = CW_TEXT_OUTPUT};
    send_buffer(dispatcher, &dispatcher->services.output, notice);
    notice.value = CW_TEXT_ERRORS;
    send_buffer(dispatcher, &dispatcher->services.errors, notice);
}
