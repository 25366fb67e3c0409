#include "frontend/cuda/graph/work.h"

#include "frontend/cuda/arguments.h"
#include "frontend/cuda/attributes.h"
#include "frontend/cuda/graph/blocks.h"
#include "frontend/cuda/modules.h"

#include <stdlib.h>

static bool is_within(const cw_context *context, cw_dim3 size, cw_attribute largest_x)
{
    const unsigned axes[] = {size.x, size.y, size.z};
    for (unsigned i = 0; i < CW_COUNT_OF(axes); i++)
        if (!axes[i] || axes[i] > (unsigned)cw_attribute_value(cw_facts(context), largest_x + i))
            return false;
    return true;
}

// What the GPU would otherwise refuse only when the graph is launched.
static cw_result check_shape(const cw_context *context, const cw_code_entry *kernel,
                             const cw_launch_shape *shape)
{
    uint64_t threads = (uint64_t)shape->block.x * shape->block.y * shape->block.z;
    if (!is_within(context, shape->grid, CW_ATTRIBUTE_GRID_X) ||
        !is_within(context, shape->block, CW_ATTRIBUTE_BLOCK_X) || threads > CW_MAX_BLOCK_THREADS)
        return CW_CUDA_INVALID_CONFIGURATION;
    bool fits =
        threads <= kernel->facts.max_threads && shape->shared_bytes <= kernel->dynamic_shared_limit;
    return fits ? CW_CUDA_SUCCESS : CW_CUDA_INVALID_VALUE;
}

static cw_result keep_arguments(cw_kernel_work *work, const cw_kernel_facts *facts,
                                void *const *arguments)
{
    size_t pointer_bytes =
        cw_round_up(facts->parameter_count * sizeof(void *), _Alignof(max_align_t));
    work->argument_count = facts->parameter_count;
    work->allocated_bytes = pointer_bytes + facts->parameter_bytes + 1;
    for (size_t i = 0; i < work->argument_count; i++)
        if (!arguments || !arguments[i])
            return CW_CUDA_INVALID_VALUE;
    work->arguments = (void **)calloc(work->allocated_bytes, 1);
    if (!work->arguments)
        return CW_CUDA_NO_MEMORY;
    for (size_t i = 0; i < work->argument_count; i++) {
        work->arguments[i] = (char *)work->arguments + pointer_bytes + facts->parameters[i].offset;
        memcpy(work->arguments[i], arguments[i], facts->parameters[i].bytes);
    }
    return CW_CUDA_SUCCESS;
}

static cw_result make_kernel(cw_context *context, cw_kernel_work *work, const cw_request *request)
{
    cw_code_entry *kernel;
    void **unpacked = NULL;
    work->gpu = cw_acting_gpu();
    cw_result result = cw_kernel_find(context, work->key, &kernel);
    if (!result)
        result = check_shape(context, kernel, &work->shape);
    if (!result)
        result = cw_arguments_unpack(&kernel->facts, request->arguments, request->extra, &unpacked);
    if (!result)
        result = keep_arguments(work, &kernel->facts, unpacked ? unpacked : request->arguments);
    free((void *)unpacked);
    return result;
}

static cw_result invalid_unless(bool valid)
{
    return valid ? CW_CUDA_SUCCESS : CW_CUDA_INVALID_VALUE;
}

static cw_result check_fill(cw_context *context, const cw_fill_work *fill)
{
    unsigned bytes = fill->element_bytes;
    if (bytes != 1 && bytes != 2 && bytes != 4)
        return CW_CUDA_INVALID_VALUE;
    return cw_fill_check(context, fill->transfer, bytes);
}

static bool branches_fit(cw_branching branching, unsigned count)
{
    enum { MAX_CASES = 1 << 16 };
    static const unsigned most[] = {
        [CW_BRANCH_IF] = 2, [CW_BRANCH_WHILE] = 1, [CW_BRANCH_SWITCH] = MAX_CASES};
    return (unsigned)branching < CW_COUNT_OF(most) && count && count <= most[branching];
}

cw_result cw_work_make(cw_context *context, cw_work *work, const cw_request *request)
{
    if (request->refusal)
        return request->refusal;
    *work = request->work;
    switch (work->type) {
    case CW_NODE_KERNEL: return make_kernel(context, &work->kernel, request);
    case CW_NODE_COPY: return cw_copy_check(context, work->copy.transfer, work->copy.direction);
    case CW_NODE_FILL: return check_fill(context, &work->fill);
    case CW_NODE_HOST: return invalid_unless(work->host.function);
    case CW_NODE_WAIT:
    case CW_NODE_RECORD: return invalid_unless(cw_index_find(&context->events, work->event));
    case CW_NODE_ALLOCATE: return invalid_unless(work->memory.bytes);
    case CW_NODE_CONDITIONAL:
        return invalid_unless(branches_fit(work->conditional.branching, request->branch_count));
    default: return CW_CUDA_SUCCESS;
    }
}

static cw_graph_block *block_of(const cw_work *work)
{
    return work->type == CW_NODE_ALLOCATE || work->type == CW_NODE_FREE ? work->memory.block : NULL;
}

bool cw_work_copy(cw_work *to, const cw_work *from)
{
    cw_work copy = *from;
    if (from->type == CW_NODE_KERNEL) {
        const cw_kernel_work *kernel = &from->kernel;
        void **arguments = (void **)malloc(kernel->allocated_bytes);
        if (!arguments)
            return false;
        memcpy((void *)arguments, (void *)kernel->arguments, kernel->allocated_bytes);
        for (size_t i = 0; i < kernel->argument_count; i++)
            arguments[i] = (char *)arguments + ((char *)arguments[i] - (char *)kernel->arguments);
        copy.kernel.arguments = arguments;
    }
    cw_graph_block *block = block_of(from);
    if (block)
        block->holders++;
    *to = copy;
    return true;
}

void cw_work_release(cw_work *work)
{
    if (work->type == CW_NODE_KERNEL)
        free((void *)work->kernel.arguments);
    cw_graph_block *block = block_of(work);
    if (block)
        block->holders--;
}

static cw_api_transfer in_stream(cw_api_transfer transfer, cw_handle stream)
{
    transfer.stream = stream;
    transfer.async = transfer.in_graph = true;
    return transfer;
}

static cw_result start_kernel(cw_context *context, const cw_kernel_work *kernel, cw_handle stream)
{
    cw_launch_shape shape = kernel->shape;
    shape.stream = stream;
    cw_launch_manner manner = {.cooperative = kernel->attributes.cooperative,
                               .has_urgency = kernel->uses_priority,
                               .urgency = cw_priority_urgency(kernel->attributes.priority),
                               .has_window = true,
                               .window = kernel->attributes.access_policy};
    return cw_kernel_launch(context, kernel->key, shape, kernel->arguments, manner);
}

uint32_t cw_work_gpu(const cw_context *context, const cw_work *work, uint32_t otherwise)
{
    if (work->type == CW_NODE_RECORD)
        return cw_event_gpu(context, work->event);
    return work->type == CW_NODE_KERNEL ? work->kernel.gpu : otherwise;
}

cw_result cw_work_start(cw_context *context, const cw_work *work, cw_handle stream)
{
    switch (work->type) {
    case CW_NODE_KERNEL: return start_kernel(context, &work->kernel, stream);
    case CW_NODE_COPY:
        return cw_copy(context, in_stream(work->copy.transfer, stream), work->copy.direction);
    case CW_NODE_FILL:
        return cw_fill_elements(context, in_stream(work->fill.transfer, stream), work->fill.value,
                                work->fill.element_bytes);
    case CW_NODE_HOST: return cw_stream_call_host(context, stream, work->host);
    case CW_NODE_WAIT: return cw_stream_wait_event(context, stream, work->event, 0);
    case CW_NODE_RECORD: return cw_event_record(context, work->event, stream, 0);
    default: return CW_CUDA_SUCCESS;
    }
}
