#include "gpu_model/exec/service_desk.h"

#include "gpu_model/array.h"
#include "gpu_model/exec/block.h"
#include "gpu_model/exec/lanes.h"

struct cw_desk_draft {
    cw_print_draft draft;
    cw_desk_draft *next_idle;
    uint32_t handle;
};

// NULL if the host has no memory.
static cw_desk_draft *take_draft(cw_service_desk *desk)
{
    cw_desk_draft *taken = desk->idle;
    if (taken) {
        desk->idle = taken->next_idle;
        return taken;
    }
    if (!cw_array_make_room(&desk->drafts, &desk->capacity, desk->count, sizeof(cw_desk_draft *)))
        return NULL;
    taken = calloc(1, sizeof *taken);
    if (taken) {
        taken->handle = (uint32_t)desk->count;
        desk->drafts[desk->count++] = taken;
    }
    return taken;
}

static uint64_t source(const cw_warp *warp, unsigned index, uint64_t lane)
{
    const cw_inst *inst = warp->insts + warp->pc;
    return index < inst->source_count ? cw_lane_read(&warp->banks, cw_source(inst, index), lane)
                                      : 0;
}

static void draft_assert(cw_print_draft *draft, const cw_warp *warp, uint64_t lane)
{
    const cw_assertion assertion = {.condition = source(warp, 0, lane),
                                    .file = source(warp, 1, lane),
                                    .line = source(warp, 2, lane),
                                    .function = source(warp, 3, lane)};
    uint32_t thread[3];
    cw_coordinates((uint64_t)warp->index * CW_LANES + lane, warp->block->grid->threads, thread);
    cw_print_draft_assert(draft, assertion, warp->block->at, thread);
}

static void start_drafts(cw_service_desk *desk, cw_warp *warp, uint32_t lanes)
{
    const cw_inst *inst = warp->insts + warp->pc;
    CW_FOR_BITS (lane, lanes) {
        cw_desk_draft *taken = take_draft(desk);
        if (!taken) {
            cw_fault_raise(warp, (cw_fault){.kind = CW_FAULT_HOST_MEMORY, .lane = (uint32_t)lane});
            return;
        }
        if (inst->service == CW_SERVICE_DRAFT_ASSERT)
            draft_assert(&taken->draft, warp, lane);
        else
            cw_print_draft_printf(&taken->draft, source(warp, 0, lane), source(warp, 1, lane));
        cw_lane_write(&warp->banks, inst->operands[0], lane, taken->handle);
    }
}

static void feed_drafts(const cw_service_desk *desk, const cw_warp *warp, uint32_t lanes)
{
    CW_FOR_BITS (lane, lanes) {
        cw_print_draft *draft = &desk->drafts[source(warp, 0, lane)]->draft;
        cw_lane_write(&warp->banks, warp->insts[warp->pc].operands[0], lane,
                      cw_print_draft_feed(draft, (uint8_t)source(warp, 1, lane)));
    }
}

static bool sends_text(cw_service service)
{
    return service == CW_SERVICE_PRINT || service == CW_SERVICE_ASSERT;
}

static void make_request(const cw_service_desk *desk, const cw_warp *warp, uint32_t lanes,
                         cw_service_request *request)
{
    request->inst = warp->insts + warp->pc;
    request->service = request->inst->service;
    request->lanes = lanes;
    request->banks = warp->banks;
    CW_FOR_BITS (lane, lanes) {
        struct cw_service_call *call = &request->calls[lane];
        *call = (struct cw_service_call){.sources = {source(warp, 0, lane), source(warp, 1, lane)}};
        if (sends_text(request->service)) {
            const cw_print_draft *draft = &desk->drafts[call->sources[0]]->draft;
            call->text = &draft->text;
            call->result = (uint64_t)draft->result;
        }
    }
}

bool cw_service_desk_take(cw_service_desk *desk, cw_warp *warp, uint32_t lanes,
                          cw_service_request *request)
{
    const cw_service service = warp->insts[warp->pc].service;
    if (service >= CW_SERVICE_FIRST_REMOTE)
        make_request(desk, warp, lanes, request);
    else if (service == CW_SERVICE_FEED)
        feed_drafts(desk, warp, lanes);
    else
        start_drafts(desk, warp, lanes);
    return service >= CW_SERVICE_FIRST_REMOTE;
}

void cw_service_desk_deliver(cw_service_desk *desk, const cw_service_request *request)
{
    CW_FOR_BITS (lane, request->lanes) {
        const struct cw_service_call *call = &request->calls[lane];
        if (request->inst->result_count)
            cw_lane_write(&request->banks, request->inst->operands[0], lane, call->result);
        if (sends_text(request->service)) {
            desk->drafts[call->sources[0]]->next_idle = desk->idle;
            desk->idle = desk->drafts[call->sources[0]];
        }
    }
}

void cw_service_desk_release(cw_service_desk *desk)
{
    for (size_t i = 0; i < desk->count; i++) {
        cw_print_draft_release(&desk->drafts[i]->draft);
        free(desk->drafts[i]);
    }
    free(desk->drafts);
    *desk = (cw_service_desk){0};
}
