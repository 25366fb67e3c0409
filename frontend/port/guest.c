// A port whose commands come from the CUDA libraries inside a simulated CPU.
#include "frontend/port/port.h"

static void let_go(cw_port *port, const cw_mail *mail)
{
    port->now_ps = cw_max(port->now_ps, port->card->now_ps);
    port->host.answered(port, port->host.state, mail->address);
}

bool cw_port_advance_guest(cw_port *port, cw_time until_ps, cw_error *error)
{
    cw_card *card = port->card;
    cw_mail *mail = &port->mail;
    if (cw_mail_waits(mail)) {
        card->dma.sharing.host_ran |= mail->box.threads > 1;
        if (!cw_card_run(card, cw_min(until_ps, mail->pause_ps), true, error) ||
            !cw_mail_review(mail, card, error))
            return false;
        if (cw_mail_waits(mail))
            return true;
        if (!cw_mail_give_back(mail, false, error))
            return false;
        let_go(port, mail);
    }
    return cw_card_catch_up(card, until_ps, error);
}

static bool answer(cw_port *port, cw_mail *mail, cw_error *error)
{
    const uint64_t request = mail->box.request;
    const bool says_goodbye = request == CW_MAIL_CLOSE || request == CW_MAIL_DIE;
    if (port->interrupt)
        cw_port_fail(port, "interrupted");
    if (port->failed && !says_goodbye) {
        *error = port->error;
        return false;
    }
    port->card->dma.sharing.host_ran = true;
    if (!cw_mail_answer(mail, port->phase == CW_PORT_OPEN ? port->card : NULL, false, error))
        return false;
    if (mail->is_news)
        cw_port_say(port, mail->message.text);
    return !mail->ends || cw_port_end(port, mail->ending, mail->message.text, error);
}

// A signal's handler may ring while another mailbox waits, which is then never answered.
static bool ring(cw_port *port, uint64_t address, unsigned threads, cw_error *error)
{
    const bool has_waiter = cw_mail_waits(&port->mail);
    cw_mail mail;
    if (!cw_mail_fetch(&mail, &port->card->dma.memory, address, threads, error))
        return false;
    if (has_waiter && mail.box.request != CW_MAIL_DIE)
        cw_port_fail(port, "the guest rang the doorbell while another of its threads waited there");
    const bool answered = answer(port, &mail, error);
    if (answered && cw_mail_waits(&mail)) {
        port->mail = mail;
        return true;
    }
    if (!cw_mail_give_back(&mail, !answered, error))
        return false;
    port->guest_knows |= !answered;
    cw_port_check(port, answered, error);
    let_go(port, &mail);
    return true;
}

bool cw_port_ring(cw_port *port, uint64_t mailbox, unsigned threads)
{
    const cw_port_host *host = &port->host;
    if (!port->card)
        return cw_port_fail(port, "cw_port_ring needs a port that is open");
    if (!host->answered || (host->request && !(host->peek && host->poke)))
        return cw_port_fail(port, "cw_port_ring needs the callbacks peek, poke and answered");
    if (!port->has_guest && port->card->dma.work.last_id)
        return cw_port_fail(port, "a port that has sent commands cannot have a guest");
    if (!cw_port_is_at_top(port, "cw_port_ring"))
        return false;
    cw_error error;
    const cw_thread_settings saved = cw_thread_settings_take();
    port->has_guest = port->is_running = true;
    const bool rung = ring(port, mailbox, threads, &error);
    port->is_running = false;
    cw_thread_settings_restore(&saved);
    return rung || cw_port_check(port, false, &error);
}

bool cw_port_check_spin(cw_port *port, uint64_t span_ps)
{
    cw_error error;
    return port->phase != CW_PORT_OPEN || port->guest_knows ||
           cw_port_check(port, cw_card_check_spin(port->card, 0, span_ps, &error), &error);
}
