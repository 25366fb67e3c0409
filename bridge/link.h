// One end of a host link or a memory link: greeting, batches under the rule of sync.h, and
// goodbye. Whatever it hands out has been checked. No call blocks for long unless it says so.
// After a failure, only leaving and closing remain.
#ifndef CW_LINK_H
#define CW_LINK_H

#include "bridge/keys.h"
#include "bridge/message.h"
#include "bridge/sync.h"

#include <stdatomic.h>

// A busy end should still receive this often, to notice a dead peer and to turn others away.
enum { CW_WATCH_MS = 20 };

typedef struct cw_link cw_link;

typedef struct cw_link_setup {
    cw_link_end end;
    const char *endpoint; // must outlive the link
    cw_link_terms terms;
    uint64_t connect_timeout_ms; // for the greeting, from when the link is opened
    const atomic_int *interrupt; // long waits end soon after this becomes nonzero
    cw_key_files keys;           // these and the path are used only while the link is opened
    const char *record_path;     // where to record its frames, or NULL
    size_t record_index;         // among several links that have one path; see record_file.h
} cw_link_setup;

// Binds, or starts to connect.
cw_link *cw_link_open(const cw_link_setup *setup, cw_error *error);
void cw_link_close(cw_link *link);

// Before the greeting: makes the link eager (see sync.h).
void cw_link_ask_for_promises(cw_link *link);

// Works on the greeting for a moment. Fails on a mismatch, a refusal or the time-out.
bool cw_link_greet(cw_link *link, cw_error *error);
bool cw_link_is_greeted(const cw_link *link);

// Blocks until the link is greeted.
bool cw_link_await_greeting(cw_link *link, cw_error *error);

// Queues a copy of a message. It leaves with the next promise, or earlier if a frame fills up.
bool cw_link_send(cw_link *link, const cw_message *message, cw_error *error);

// Promises that nothing but the peer can make this end act before wake_ps. Sends a frame only if
// the peer has use for one. Call it before waiting.
bool cw_link_promise(cw_link *link, cw_time wake_ps, cw_error *error);

typedef enum cw_link_news {
    CW_LINK_QUIET,   // nothing more for now, though the bound may have moved
    CW_LINK_MESSAGE, // its pointers last until the next receive
    CW_LINK_LEFT,    // the peer has said goodbye, and the error says how; leave to acknowledge it
    CW_LINK_FAILED,  // the peer is dead or has broken the protocol
} cw_link_news;

// With `wait`, blocks for a moment if no frame is there.
cw_link_news cw_link_receive(cw_link *link, bool wait, cw_message *message, cw_error *error);

// For an end that is not receiving: fails, as a receive would in the end, once the peer is gone.
bool cw_link_watch(cw_link *link, cw_error *error);

// Restates an error about a message that the link handed out as the peer's breach. Returns false.
bool cw_link_blame(cw_link *link, cw_error *error);

// The numbers are part of the protocol.
typedef enum cw_leaving { CW_LEAVE_DONE, CW_LEAVE_INTERRUPTED, CW_LEAVE_FAILED } cw_leaving;

typedef struct cw_goodbye {
    cw_leaving reason;
    cw_time time_ps;
    const char *message; // or NULL
} cw_goodbye;

// The peer's goodbye, or NULL if it has not said one.
const cw_goodbye *cw_link_peer_goodbye(const cw_link *link);

// Fails, with the peer's own words, unless its goodbye says that it is done.
bool cw_link_check_left_in_order(const cw_link *link, cw_error *error);

// Says goodbye, or acknowledges the peer's, and blocks until the peer has said its own: without
// limit if the peer has results to write, and otherwise for two seconds at most. Fails if that
// wait shows a failure of the peer. Before the greeting it turns away whoever is waiting.
bool cw_link_leave(cw_link *link, const cw_goodbye *goodbye, cw_error *error);

const cw_sync *cw_link_sync(const cw_link *link);
const cw_link_terms *cw_link_agreed_terms(const cw_link *link);
const char *cw_link_transport(const cw_link *link); // "ipc" or "tcp"
uint64_t cw_link_frames(const cw_link *link);       // sent and received

#endif
