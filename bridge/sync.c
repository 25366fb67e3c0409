#include "bridge/sync.h"

#include <inttypes.h>
#include <string.h>

cw_time cw_sync_bound(const cw_sync *sync)
{
    if (!sync->unseen_count)
        return sync->heard.next_ps;
    cw_time reply_ps = cw_time_add(sync->unseen[0].earliest_ps, sync->reply_latency_ps);
    return cw_min(sync->heard.next_ps, reply_ps);
}

void cw_sync_send(cw_sync *sync, cw_time stamp_ps)
{
    // An older group with a later stamp is seen first, so it can never set the bound again.
    unsigned count = sync->unseen_count;
    while (count && sync->unseen[count - 1].earliest_ps >= stamp_ps)
        count--;
    bool same_frame = count && sync->unseen[count - 1].last > sync->sent_when_told;
    if (!same_frame && count < CW_UNSEEN_GROUPS)
        sync->unseen[count++].earliest_ps = stamp_ps;
    sync->unseen[count - 1].last = ++sync->sent;
    sync->unseen_count = count;
}

bool cw_sync_owes(const cw_sync *sync, cw_time next_ps)
{
    if (sync->sent != sync->sent_when_told)
        return true;
    if (next_ps == sync->told.next_ps && sync->received == sync->told.seen)
        return false;
    // A peer with nothing to do needs no bound, but "never" lets it recognise a deadlock.
    return sync->eager || cw_sync_bound(sync) != CW_NEVER || next_ps == CW_NEVER;
}

cw_promise cw_sync_tell(cw_sync *sync, cw_time next_ps)
{
    sync->sent_when_told = sync->sent;
    sync->told = (cw_promise){.next_ps = next_ps, .seen = sync->received};
    return sync->told;
}

static bool check_not_early(const cw_sync *sync, const char *what, cw_time time_ps, cw_error *error)
{
    cw_time bound_ps = cw_sync_bound(sync);
    if (time_ps >= bound_ps)
        return true;
    if (bound_ps == CW_NEVER)
        return cw_fail(error, "%s %" PRIu64 " ps after a promise of never", what, time_ps);
    return cw_fail(error, "%s %" PRIu64 " ps after a promise of nothing before %" PRIu64 " ps",
                   what, time_ps, bound_ps);
}

bool cw_sync_receive(cw_sync *sync, cw_time stamp_ps, cw_error *error)
{
    sync->received++;
    return check_not_early(sync, "a message stamped", stamp_ps, error);
}

bool cw_sync_hear(cw_sync *sync, cw_promise promise, cw_error *error)
{
    if (promise.seen < sync->heard.seen || promise.seen > sync->sent)
        return cw_fail(error, "`seen` is %" PRIu64 " but must be from %" PRIu64 " to %" PRIu64,
                       promise.seen, sync->heard.seen, sync->sent);
    if (!check_not_early(sync, "a promise of", promise.next_ps, error))
        return false;
    sync->heard = promise;

    unsigned gone = 0;
    while (gone < sync->unseen_count && sync->unseen[gone].last <= promise.seen)
        gone++;
    sync->unseen_count -= gone;
    memmove(sync->unseen, sync->unseen + gone, sync->unseen_count * sizeof sync->unseen[0]);
    return true;
}
