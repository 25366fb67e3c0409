// The GPU behind a host link.
#include "bridge/blame.h"
#include "bridge/wall_clock.h"
#include "frontend/base/say.h"
#include "frontend/sim/driver.h"
#include "frontend/sim/links.h"
#include "frontend/sim/servers.h"

typedef struct gpu_server {
    cw_driver *driver;
    cw_link *host;
    uint64_t watched_ms; // when the host link was last read
    bool host_failed;
    bool shares_memory; // then the host may be among the memory's clients, and close a cycle
} gpu_server;

static bool await_host(gpu_server *server, cw_error *error)
{
    server->shares_memory = cw_driver_memory_clients(server->driver) > 1;
    if (server->shares_memory)
        cw_link_ask_for_promises(server->host);
    while (!cw_link_is_greeted(server->host)) {
        if (!cw_driver_watch(server->driver, error))
            return false;
        server->host_failed = !cw_link_greet(server->host, error);
        if (server->host_failed)
            return false;
    }
    const cw_link_terms *terms = cw_link_agreed_terms(server->host);
    if (terms->gpus)
        cw_gpu_join(cw_driver_gpu(server->driver), terms->gpu, terms->gpus);
    return true;
}

static bool hear_host(gpu_server *server, bool wait, cw_error *error)
{
    cw_message message;
    cw_link_news news;
    while ((news = cw_link_receive(server->host, wait, &message, error)) == CW_LINK_MESSAGE) {
        wait = false;
        if (!cw_gpu_host_send(cw_driver_gpu(server->driver), &message.command, error)) {
            cw_link_blame(server->host, error);
            break;
        }
    }
    server->watched_ms = cw_wall_ms();
    server->host_failed = news != CW_LINK_QUIET && news != CW_LINK_LEFT;
    return !server->host_failed;
}

static bool queue_notices(gpu_server *server, cw_error *error)
{
    cw_driver_log(server->driver, CW_NEVER);
    cw_message message;
    while (cw_gpu_host_receive(cw_driver_gpu(server->driver), &message.notice)) {
        if (cw_status_is_fault(message.notice.status) && message.notice.text) {
            cw_driver_clear_progress(server->driver);
            cw_say("%s", message.notice.text);
        }
        cw_error why; // the host will give up over this before the GPU does
        if (message.notice.status != CW_OK && cw_driver_gpu_gave_up(server->driver, &why))
            cw_blame_note(CW_BLAME_SELF);
        if (!cw_link_send(server->host, &message, error))
            return false;
    }
    return true;
}

// In a cycle, whoever the GPU waits for may be waiting for the host, and the host for the GPU.
static bool advance(gpu_server *server, cw_time wake_ps, cw_time bound_ps, cw_error *error)
{
    const bool tells_host = server->shares_memory && cw_driver_awaits_memory(server->driver);
    return (!tells_host || cw_link_promise(server->host, wake_ps, error)) &&
           cw_driver_advance(server->driver, bound_ps, error) &&
           (cw_wall_ms() - server->watched_ms < CW_WATCH_MS || hear_host(server, false, error));
}

// As with a host in this process, the GPU stands still while the host has notices to take. On
// an eager link it must not, since the host may be listening only to another.
static bool take_turn(gpu_server *server, cw_error *error)
{
    if (!queue_notices(server, error))
        return false;
    const cw_sync *sync = cw_link_sync(server->host);
    cw_time bound_ps = cw_sync_bound(sync);
    cw_time wake_ps = cw_driver_wake_ps(server->driver);
    if (wake_ps < bound_ps && (sync->eager || cw_sync_all_seen(sync)))
        return advance(server, wake_ps, bound_ps, error);
    if (wake_ps == CW_NEVER &&
        !(bound_ps == CW_NEVER ? cw_driver_check_idle(server->driver, error)
                               : cw_driver_check_memory(server->driver, error)))
        return false;
    return cw_link_promise(server->host, wake_ps, error) &&
           cw_driver_promise(server->driver, bound_ps, error) && hear_host(server, true, error) &&
           cw_driver_watch(server->driver, error);
}

// Succeeds once the host has said goodbye, for whatever reason.
static bool serve_host(gpu_server *server, cw_error *error)
{
    if (!cw_driver_connect(server->driver, error) || !await_host(server, error))
        return false;
    while (!cw_link_peer_goodbye(server->host))
        if (!take_turn(server, error))
            return false;
    return cw_driver_settle(server->driver, cw_link_peer_goodbye(server->host)->time_ps, error);
}

// Writes the statistics however the run ends. A failure is one that the host has yet to hear of.
static bool run_and_record(gpu_server *server, cw_error *error)
{
    static const cw_ending endings[] = {[CW_LEAVE_DONE] = CW_ENDED_COMPLETED,
                                        [CW_LEAVE_INTERRUPTED] = CW_ENDED_INTERRUPTED,
                                        [CW_LEAVE_FAILED] = CW_ENDED_FAILED};
    if (serve_host(server, error)) {
        const cw_goodbye *goodbye = cw_link_peer_goodbye(server->host);
        return cw_driver_finish(server->driver, endings[goodbye->reason], goodbye->message,
                                server->host, error);
    }
    cw_error later;
    cw_ending ending = server->host_failed ? CW_ENDED_PEER_FAILED : CW_ENDED_FAILED;
    if (!cw_driver_finish(server->driver, ending, error->text, server->host, &later))
        cw_fail_more(error, "; %s", later.text);
    return false;
}

static bool run_to_the_end(gpu_server *server, const atomic_int *interrupt, cw_error *error)
{
    bool recorded = run_and_record(server, error);
    cw_ending failure = *interrupt ? CW_ENDED_INTERRUPTED : CW_ENDED_FAILED;
    cw_goodbye goodbye = cw_goodbye_for(recorded ? CW_ENDED_COMPLETED : failure, error->text);
    cw_error later;
    (void)cw_link_leave(server->host, &goodbye, &later);
    return recorded && !cw_driver_gpu_gave_up(server->driver, error) &&
           cw_link_check_left_in_order(server->host, error);
}

bool cw_serve_gpu(const cw_options *options, const atomic_int *interrupt, cw_error *error)
{
    gpu_server server = {.host = cw_open_link(CW_GPU_TO_HOST, options, interrupt, error)};
    if (server.host)
        server.driver = cw_driver_create(options, 0, interrupt, error);
    bool served = server.driver && run_to_the_end(&server, interrupt, error);
    cw_link_close(server.host);
    if (server.driver)
        cw_driver_destroy(server.driver);
    return served;
}
