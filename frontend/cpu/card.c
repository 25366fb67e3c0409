#include "frontend/cpu/card.h"

#include "frontend/config/units.h"

#include <inttypes.h>
#include <stdlib.h>

enum {
    STRIDE_PS = 10000000, // a wait looks for a signal so often
    // While the guest runs beside a kernel, the looks for its changes to managed memory are so far
    // apart for each block on the device. That keeps them a small share of the host's work.
    LOOK_PS_PER_BLOCK = 1000000,
    LEAST_POLLS = 1000, // fewer reads of one place are no spin
};

cw_card *cw_card_open(const cw_card_setup *setup, cw_error *error)
{
    static const atomic_int no_interrupt;
    cw_card *card = calloc(1, sizeof *card);
    if (!card) {
        cw_fail(error, "out of memory");
        return NULL;
    }
    card->setup = *setup;
    cw_dma_start(&card->dma, &setup->memory);
    card->dma.device =
        cw_device_open(setup->options, setup->interrupt ? setup->interrupt : &no_interrupt, error);
    if (card->dma.device)
        return card;
    free(card);
    return NULL;
}

cw_time cw_card_next_event_ps(const cw_card *card)
{
    if (card->may_have_more)
        return card->now_ps;
    return cw_min(cw_device_next_ps(card->dma.device), cw_dma_due_ps(&card->dma));
}

cw_time cw_card_next_ps(const cw_card *card)
{
    const cw_time next_ps = cw_card_next_event_ps(card);
    return cw_dma_lent_blocks(&card->dma) ? cw_min(next_ps, card->next_look_ps) : next_ps;
}

// A letter may wake the host, so the way is made no further than the next could come.
static bool make_way(cw_card *card, cw_time *step_ps, cw_error *error)
{
    if (!card->make_way)
        return true;
    const cw_time next_ps = cw_max(card->now_ps, cw_card_next_event_ps(card));
    *step_ps = cw_min(*step_ps, next_ps);
    return card->make_way(card->way_maker, *step_ps, next_ps == *step_ps, error);
}

bool cw_card_run(cw_card *card, cw_time until_ps, bool stops, cw_error *error)
{
    cw_dma *dma = &card->dma;
    while (cw_dma_finish(dma, card->now_ps, error)) {
        if (stops && !STAILQ_EMPTY(&dma->letters))
            return true;
        const cw_time due_ps = cw_dma_due_ps(dma);
        cw_time step_ps = cw_min(until_ps, due_ps);
        if (!make_way(card, &step_ps, error))
            return false;
        cw_host_notice notice;
        const cw_device_news news = cw_device_receive_by(dma->device, step_ps, &notice, error);
        card->may_have_more = news == CW_DEVICE_NOTICE;
        card->now_ps = news == CW_DEVICE_NOTICE ? notice.time_ps : step_ps;
        if (news == CW_DEVICE_NOTICE ? !cw_dma_take(dma, &notice, error) : news == CW_DEVICE_FAILED)
            return false;
        if (news != CW_DEVICE_NOTICE && step_ps == until_ps && due_ps > until_ps)
            return true;
    }
    return false;
}

bool cw_card_stride(cw_card *card, cw_error *error)
{
    return cw_card_run(card, cw_max(card->now_ps, cw_card_next_event_ps(card)) + STRIDE_PS, true,
                       error);
}

bool cw_card_reclaim(cw_card *card, cw_error *error)
{
    card->next_look_ps = card->now_ps + LOOK_PS_PER_BLOCK * cw_dma_lent_blocks(&card->dma);
    return cw_dma_reclaim(&card->dma, error);
}

bool cw_card_catch_up(cw_card *card, cw_time now_ps, cw_error *error)
{
    card->dma.sharing.host_ran = true;
    return cw_card_run(card, now_ps, false, error) &&
           (now_ps < card->next_look_ps || !cw_dma_lent_blocks(&card->dma) ||
            cw_card_reclaim(card, error));
}

bool cw_card_is_idle(const cw_card *card)
{
    return cw_card_next_event_ps(card) == CW_NEVER && !cw_dma_is_busy(&card->dma);
}

static bool outlasts_patience(const cw_card *card, cw_time span_ps)
{
    const cw_time patience_ps = card->setup.options->config.cpu_patience_ps;
    return patience_ps && span_ps >= patience_ps;
}

static bool is_spinning(const cw_card *card, const cw_polling *polling)
{
    return polling->count >= LEAST_POLLS &&
           outlasts_patience(card, polling->last_ps - polling->first_ps) &&
           !outlasts_patience(card, 2 * (card->now_ps - polling->last_ps));
}

// The first GPU's that has kernels, if all of those spin; otherwise NULL.
static const cw_polling *hopeless_polling(const cw_card *card)
{
    const cw_polling *first = NULL;
    for (uint32_t gpu = CW_MAX_GPUS; card->dma.work.page_users && gpu-- > 0;) {
        if (card->dma.work.page_users_on[gpu] &&
            !is_spinning(card, first = &card->dma.polling[gpu]))
            return NULL;
    }
    return first;
}

bool cw_card_gpu_spins(const cw_card *card)
{
    return hopeless_polling(card) != NULL;
}

static bool blame_patience(const cw_card *card, cw_error *error)
{
    const cw_time patience_ps = card->setup.options->config.cpu_patience_ps;
    return cw_fail_more(error, " (this has lasted for cpu.patience, %s; 0ns never gives up)",
                        cw_quantity_format(CW_QUANTITY_TIME, patience_ps).text);
}

bool cw_card_fail_with_deadlock(const cw_card *card, cw_error *error)
{
    cw_fail(error, "deadlock: the CPU waits in a CUDA call for ");
    cw_guest_work_describe(&card->dma.work, error);
    if (!cw_card_gpu_spins(card))
        return cw_fail_more(error, ", and the GPU can do nothing until the CPU does");
    cw_fail_more(error, ", and the GPU waits for the CPU to write host memory at 0x%" PRIx64,
                 hopeless_polling(card)->address);
    return blame_patience(card, error);
}

bool cw_card_check_spin(const cw_card *card, uint64_t address, cw_time span_ps, cw_error *error)
{
    const cw_sharing *sharing = &card->dma.sharing;
    const bool idle = cw_card_is_idle(card);
    const bool is_shared =
        address ? cw_share_at(sharing, address) != NULL : sharing->shares.root != NULL;
    if (!outlasts_patience(card, span_ps) || !is_shared || !(idle || cw_card_gpu_spins(card)))
        return true;
    cw_fail(error, "deadlock: the CPU waits for the GPU to write host memory");
    if (address)
        cw_fail_more(error, " at 0x%" PRIx64, address);
    if (idle)
        cw_fail_more(error, ", and the GPU has nothing left to do");
    else
        cw_fail_more(error, ", and the GPU waits for the CPU to write at 0x%" PRIx64,
                     hopeless_polling(card)->address);
    return blame_patience(card, error);
}

bool cw_card_describe_unfinished(const cw_card *card, cw_error *message)
{
    if (!card->dma.work.jobs.root)
        return false;
    cw_fail_more(message, " while ");
    cw_guest_work_describe(&card->dma.work, message);
    cw_fail_more(message, " was unfinished");
    return true;
}

void cw_card_mark_unrepeatable(cw_card *card)
{
    card->flags |= CW_COMMAND_WALL_CLOCK;
}

bool cw_card_close(cw_card *card, cw_ending ending, const char *message, cw_error *error)
{
    cw_device *device = card->dma.device;
    card->dma.device = NULL;
    return cw_device_close(device, ending, message, error);
}

void cw_card_destroy(cw_card *card)
{
    cw_dma_release(&card->dma);
    free(card);
}
