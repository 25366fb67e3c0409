// The listening end of a memory: one socket, and on it a link to each client. Send and promise on
// the links, but greet, receive and leave through the switchboard.
#ifndef CW_SWITCHBOARD_H
#define CW_SWITCHBOARD_H

#include "bridge/link.h"

typedef struct cw_switchboard cw_switchboard;

// The setup's terms are the memory's own: its latency is for clients that state none, and its
// `outstanding` limits theirs together. Client n after the first is recorded in record_path.(n+1).
cw_switchboard *cw_switchboard_open(const cw_link_setup *setup, uint32_t clients, cw_error *error);
void cw_switchboard_close(cw_switchboard *board); // may be NULL

// NULL until that client has been greeted.
cw_link *cw_switchboard_link(const cw_switchboard *board, uint32_t client);

// As cw_link_receive, for whichever client has news. It reports a goodbye once, and is quiet
// after each greeting, so that the new link is known before its first message.
cw_link_news cw_switchboard_receive(cw_switchboard *board, bool wait, uint32_t *client,
                                    cw_message *message, cw_error *error);

// As cw_link_watch.
bool cw_switchboard_watch(cw_switchboard *board, cw_error *error);

// Acknowledges one client's goodbye, while the others stay.
bool cw_switchboard_release(cw_switchboard *board, uint32_t client, cw_error *error);

// Takes leave of all the others, and waits two seconds at most for those who have not left.
void cw_switchboard_leave(cw_switchboard *board, const cw_goodbye *goodbye);

#endif
