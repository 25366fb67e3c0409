// A port's life, its failure and its time.
#include "frontend/port/port.h"

#include "bridge/message.h"

#include <inttypes.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>

cw_port *cw_port_create(void)
{
    cw_port *port = calloc(1, sizeof *port);
    if (port) {
        STAILQ_INIT(&port->settings);
        port->mail.box.result = CW_MAIL_DONE;
    }
    return port;
}

bool cw_port_fail(cw_port *port, const char *format, ...)
{
    if (port->failed)
        return false;
    port->failed = true;
    va_list arguments;
    va_start(arguments, format);
    cw_vfail(&port->error, format, arguments);
    va_end(arguments);
    return false;
}

const char *cw_port_error(const cw_port *port)
{
    return port->failed ? port->error.text : NULL;
}

void cw_port_interrupt(cw_port *port)
{
    port->interrupt = 1;
}

bool cw_port_check(cw_port *port, bool ok, const cw_error *cause)
{
    return ok ? !port->failed : cw_port_fail(port, "%s", cause->text);
}

bool cw_port_is_ready(cw_port *port, const char *call)
{
    if (port->phase != CW_PORT_OPEN)
        return cw_port_fail(port, "%s needs a port that is open", call);
    return port->interrupt ? cw_port_fail(port, "interrupted") : !port->failed;
}

bool cw_port_is_at_top(cw_port *port, const char *call)
{
    return !port->is_running || cw_port_fail(port, "a callback may not call %s", call);
}

bool cw_port_copy_sized(cw_port *port, void *to, size_t known_size, const void *from, size_t size)
{
    if (size > known_size)
        return cw_port_fail(port, "this program was built for a newer libcowarp");
    memset(to, 0, known_size);
    if (from)
        memcpy(to, from, size);
    return !port->failed;
}

void cw_port_say(cw_port *port, const char *text)
{
    cw_error line;
    cw_fail(&line, "cowarp: %.2000s\n", text);
    if (port->host.print)
        port->host.print(port, port->host.state, CW_TEXT_ERRORS, line.text, strlen(line.text));
}

static bool pass_request(void *state, const cw_port_request *request, cw_error *error)
{
    cw_port *port = state;
    port->now_ps = port->card->now_ps;
    port->host.request(port, port->host.state, request);
    if (port->failed)
        *error = port->error;
    return !port->failed;
}

static bool pass_peek(void *state, uint64_t address, void *to, size_t bytes)
{
    cw_port *port = state;
    port->now_ps = port->card->now_ps;
    return port->host.peek(port, port->host.state, address, to, bytes);
}

static bool pass_poke(void *state, uint64_t address, const void *from, size_t bytes)
{
    cw_port *port = state;
    port->now_ps = port->card->now_ps;
    return port->host.poke(port, port->host.state, address, from, bytes);
}

bool cw_port_open_sized(cw_port *port, const cw_port_host *host, size_t size)
{
    if (port->phase != CW_PORT_NEW)
        return cw_port_fail(port, "a port can be opened only once");
    if (!cw_port_copy_sized(port, &port->host, sizeof port->host, host, size))
        return false;
    const cw_card_setup setup = {.options = &port->options,
                                 .memory = {.state = port,
                                            .request = port->host.request ? pass_request : NULL,
                                            .peek = port->host.peek ? pass_peek : NULL,
                                            .poke = port->host.poke ? pass_poke : NULL},
                                 .interrupt = &port->interrupt};
    cw_error error;
    const cw_thread_settings saved = cw_thread_settings_take();
    if (cw_port_configure(port, &error) && (port->card = cw_card_open(&setup, &error)))
        port->phase = CW_PORT_OPEN;
    cw_thread_settings_restore(&saved);
    return cw_port_check(port, port->card, &error);
}

bool cw_port_end(cw_port *port, cw_ending ending, const char *message, cw_error *error)
{
    port->phase = CW_PORT_CLOSED;
    return cw_card_close(port->card, ending, message, error);
}

bool cw_port_close(cw_port *port)
{
    if (!cw_port_is_at_top(port, "cw_port_close") || port->phase != CW_PORT_OPEN)
        return !port->failed;
    cw_error error = {"the program exited"};
    if (port->has_guest && cw_card_describe_unfinished(port->card, &error))
        cw_port_check(port, false, &error);
    const cw_ending ending = !port->failed     ? CW_ENDED_COMPLETED
                             : port->interrupt ? CW_ENDED_INTERRUPTED
                                               : CW_ENDED_FAILED;
    const cw_thread_settings saved = cw_thread_settings_take();
    const bool closed = cw_port_end(port, ending, cw_port_error(port), &error);
    cw_thread_settings_restore(&saved);
    return cw_port_check(port, closed, &error);
}

void cw_port_destroy(cw_port *port)
{
    if (!port)
        return;
    (void)cw_port_close(port);
    cw_port_drop_results(port);
    if (port->card)
        cw_card_destroy(port->card);
    for (cw_port_setting *first; (first = STAILQ_FIRST(&port->settings)); free(first))
        STAILQ_REMOVE_HEAD(&port->settings, link);
    free(port);
}

uint64_t cw_port_now(const cw_port *port)
{
    return port->now_ps;
}

uint64_t cw_port_next(const cw_port *port)
{
    if (port->phase != CW_PORT_OPEN || port->failed)
        return CW_PORT_NEVER;
    cw_time next_ps = cw_card_next_ps(port->card);
    if (port->has_guest && cw_mail_waits(&port->mail))
        next_ps = cw_min(cw_card_next_event_ps(port->card), port->mail.pause_ps);
    if (!port->has_guest && !STAILQ_EMPTY(&port->card->dma.letters))
        next_ps = port->now_ps;
    return cw_max(next_ps, port->now_ps);
}

bool cw_port_advance(cw_port *port, uint64_t until_ps)
{
    if (!cw_port_is_at_top(port, "cw_port_advance"))
        return false;
    if (until_ps < port->now_ps || until_ps > CW_STAMP_LIMIT / 2)
        return cw_port_fail(port, "cannot advance from %" PRIu64 " ps to %" PRIu64 " ps: %s",
                            port->now_ps, until_ps,
                            until_ps < port->now_ps ? "time cannot go back" : "the limit is 2^59");
    if (port->has_guest && (port->guest_knows || port->phase == CW_PORT_CLOSED)) {
        port->now_ps = until_ps;
        return true;
    }
    if (!cw_port_is_ready(port, "cw_port_advance"))
        return false;
    cw_error error;
    const cw_thread_settings saved = cw_thread_settings_take();
    port->is_running = true;
    const bool advanced = port->has_guest ? cw_port_advance_guest(port, until_ps, &error)
                                          : cw_port_advance_host(port, until_ps, &error);
    port->is_running = false;
    cw_thread_settings_restore(&saved);
    port->now_ps = port->card->now_ps;
    return cw_port_check(port, advanced, &error);
}

void cw_port_perform(const cw_port_request *request, void *memory)
{
    const cw_transfer *transfer = (const cw_transfer *)request;
    if (request->access != CW_PORT_ATOMIC) {
        cw_transfer_perform(transfer, memory);
        return;
    }
    const cw_thread_settings saved = cw_thread_settings_take();
    cw_transfer_perform(transfer, memory);
    cw_thread_settings_restore(&saved);
}

void cw_port_complete(cw_port *port, const cw_port_request *request, uint64_t done_ps)
{
    cw_transfer *transfer = (cw_transfer *)request;
    if (!transfer->is_open)
        cw_port_fail(port, "the request at 0x%" PRIx64 " was completed twice", request->address);
    else if (done_ps > CW_STAMP_LIMIT / 2)
        cw_port_fail(port, "a request is done at %" PRIu64 " ps, but the limit is 2^59", done_ps);
    else
        cw_dma_complete(&port->card->dma, transfer, cw_max(done_ps, port->now_ps));
}
