#include "frontend/cpu/machine.h"

#include "frontend/base/say.h"
#include "frontend/cpu/mail.h"
#include "frontend/report/report.h"

enum {
    LEAD_PS = 100000000,      // a deadlock is looked for so often
    SHARED_LEAD_PS = 1000000, // another thread may give the GPU work at any time
};

bool cw_machine_open(cw_machine *machine, const cw_card_setup *setup, cw_error *error)
{
    *machine = (cw_machine){.options = *setup->options,
                            .memory = setup->memory,
                            .report.repeatable = true,
                            .clock = {setup->options->config.cpu_clock_khz},
                            .threads = 1};
    machine->options.cpu_report = &machine->report;
    cw_card_setup own = *setup;
    own.options = &machine->options;
    machine->card = cw_card_open(&own, error);
    if (!machine->card)
        return false;
    cw_uncore *uncore = &machine->uncore;
    if (!cw_uncore_start(uncore, &machine->options.config, &machine->report.counters))
        cw_fail(error, "out of memory");
    else if (!machine->options.cpu_memory_endpoint ||
             (uncore->link = cw_memory_link_open(machine->card, error)))
        return true;
    (void)cw_machine_close(machine, CW_ENDED_PEER_FAILED, error->text, &(cw_error){0});
    return false;
}

static bool runs(const cw_machine *machine)
{
    return machine->card && !machine->broken;
}

static bool bring_card_up(cw_machine *machine, cw_error *error)
{
    return !runs(machine) || cw_card_catch_up(machine->card, cw_machine_now_ps(machine), error);
}

static bool serve_requests(cw_machine *machine, const cw_cpu_core *core, cw_error *error)
{
    uint64_t *start = &machine->report.counters.cycles; // each stall moves it
    for (size_t i = 0; i < core->request_count && runs(machine); i++) {
        const cw_core_request *request = &core->requests[i];
        uint64_t cycle = *start + request->cycle;
        if (!cw_uncore_serve(&machine->uncore, request, &cycle, error))
            return false;
        *start = cycle - request->cycle;
    }
    return !core->out_of_memory || cw_fail(error, "out of memory");
}

bool cw_machine_catch_up(cw_machine *machine, cw_cpu_core *core, cw_error *error)
{
    const bool served = serve_requests(machine, core, error);
    cw_cpu_core_take(core, &machine->report.counters);
    return served && bring_card_up(machine, error);
}

uint64_t cw_machine_lead(const cw_machine *machine)
{
    cw_time until_ps =
        cw_machine_now_ps(machine) + (machine->threads > 1 ? SHARED_LEAD_PS : LEAD_PS);
    if (runs(machine))
        until_ps = cw_min(until_ps, cw_card_next_ps(machine->card));
    const uint64_t cycles = machine->report.counters.cycles;
    return cw_max(cw_clock_cycle(machine->clock, until_ps), cycles) - cycles;
}

static void skip_to(cw_machine *machine, cw_time time_ps, uint64_t *skipped)
{
    uint64_t *cycles = &machine->report.counters.cycles;
    const uint64_t later = cw_max(*cycles, cw_clock_cycle(machine->clock, time_ps));
    *skipped += later - *cycles;
    *cycles = later;
}

bool cw_machine_sleep(cw_machine *machine, cw_time span_ps, cw_error *error)
{
    skip_to(machine, cw_machine_now_ps(machine) + span_ps, &machine->report.counters.sleep_cycles);
    return bring_card_up(machine, error);
}

void cw_machine_mark_unrepeatable(cw_machine *machine)
{
    machine->report.repeatable = false;
    if (machine->card)
        cw_card_mark_unrepeatable(machine->card);
}

bool cw_machine_close(cw_machine *machine, cw_ending ending, const char *message, cw_error *error)
{
    cw_card *card = machine->card;
    if (!card)
        return true;
    machine->card = NULL;
    cw_error later;
    cw_memory_link *link = machine->uncore.link;
    const char *failure = ending == CW_ENDED_COMPLETED ? NULL : message ? message : "";
    const bool left =
        !link || cw_memory_link_close(link, cw_machine_now_ps(machine), failure, error);
    const bool closed =
        left ? cw_card_close(card, ending, message, error)
             : (cw_card_close(card, CW_ENDED_PEER_FAILED, error->text, &later), false);
    cw_card_destroy(card);
    cw_uncore_release(&machine->uncore);
    if (!machine->options.gpu_endpoints[0])
        return closed;
    const cw_run_facts facts = {.ending = closed ? ending : CW_ENDED_PEER_FAILED,
                                .message = closed ? message : error->text};
    return cw_stats_write_cpu(&machine->options, &facts, closed ? error : &later) && closed;
}

bool cw_machine_close_at_exit(cw_machine *machine, cw_error *error)
{
    cw_error message = {"the program exited"};
    if (!machine->card || !cw_card_describe_unfinished(machine->card, &message))
        return cw_machine_close(machine, CW_ENDED_COMPLETED, NULL, error);
    cw_say("%s", message.text);
    return cw_machine_close(machine, CW_ENDED_FAILED, message.text, error);
}

static bool answer(cw_machine *machine, cw_mail *mail, cw_error *error)
{
    cw_card *card = machine->card;
    if (!cw_mail_answer(mail, card, machine->broken, error))
        return false;
    if (mail->ends) {
        if (mail->is_news)
            cw_say("%s", mail->message.text);
        return cw_machine_close(machine, mail->ending, mail->message.text, error);
    }
    if (mail->box.request != CW_MAIL_RECEIVE)
        return true;
    const bool answered = cw_mail_await(mail, card, error);
    skip_to(machine, card->now_ps, &machine->report.counters.wait_cycles);
    return answered;
}

bool cw_machine_ring(cw_machine *machine, uint64_t address, cw_error *error)
{
    cw_mail mail;
    if (!cw_mail_fetch(&mail, &machine->memory, address, machine->threads, error))
        return false;
    const bool answered = answer(machine, &mail, error);
    machine->broken |= !answered;
    return cw_mail_give_back(&mail, !answered, error);
}
