// What the parts of libcowarp share. Its users see only cowarp.h.
#ifndef CW_PORT_H
#define CW_PORT_H

#include "frontend/base/thread_settings.h"
#include "frontend/cpu/mail.h"

typedef enum cw_port_phase { CW_PORT_NEW, CW_PORT_OPEN, CW_PORT_CLOSED } cw_port_phase;

typedef struct cw_port_setting {
    STAILQ_ENTRY(cw_port_setting) link;
    unsigned option;
    char value[];
} cw_port_setting;

// A result as the host sees it.
typedef struct cw_port_outcome {
    cw_port_result result; // first, so that the host's pointer leads back here
    cw_errand *letter;     // which it points into
} cw_port_outcome;

struct cw_port {
    STAILQ_HEAD(, cw_port_setting) settings;
    cw_options options;
    cw_port_host host;
    cw_port_phase phase;
    cw_card *card; // from the opening on
    cw_time now_ps;
    atomic_int interrupt;
    bool is_running; // inside an advance, a wait or a ring
    bool failed;
    cw_error error;
    // For a host that sends commands.
    cw_index kept; // the letters of results that nobody has taken, by id
    uint64_t awaited_id;
    cw_port_outcome awaited;
    // For a guest.
    bool has_guest, guest_knows; // of the failure
    cw_mail mail;                // the latest that may have to wait
};

// Makes `cause` the port's failure unless `ok`. Returns whether the port is still sound.
bool cw_port_check(cw_port *port, bool ok, const cw_error *cause);

// Whether the port is sound and open. `call` is named if it is not open.
bool cw_port_is_ready(cw_port *port, const char *call);

// Fails if a callback is running.
bool cw_port_is_at_top(cw_port *port, const char *call);

// Copies a struct that the user's program declared with an older header, or with this one.
bool cw_port_copy_sized(cw_port *port, void *to, size_t known_size, const void *from, size_t size);

// Makes port->options from the settings.
bool cw_port_configure(cw_port *port, cw_error *error);

// Passes a line of cowarp's own to the host's `print`.
void cw_port_say(cw_port *port, const char *text);

// Closes the card, at the port's time.
bool cw_port_end(cw_port *port, cw_ending ending, const char *message, cw_error *error);

// Each moves the card to until_ps, for a host that sends commands and for a guest.
bool cw_port_advance_host(cw_port *port, cw_time until_ps, cw_error *error);
bool cw_port_advance_guest(cw_port *port, cw_time until_ps, cw_error *error);

void cw_port_drop_results(cw_port *port);

#endif
