// What `cowarp system` runs: components, and the endpoints between them. docs/system.md gives the
// format of the file.
#ifndef CW_SYSTEM_H
#define CW_SYSTEM_H

#include "frontend/system/settings.h"
#include "frontend/system/word_list.h"

#include <limits.h>
#include <stdint.h>

enum { CW_MOST_COMPONENTS = 256 };

typedef struct cw_component {
    char name[CW_LONGEST_SYSTEM_NAME + 1];
    int line;
    cw_word_list command, environment;
    cw_word_list directory, endpoint, host, address; // a word each, or none
    // With a host: what starts a shell there, and what that shell is to read.
    cw_word_list launch;
    char *script;
    bool picked;     // its endpoint is cowarp's choice
    int port_holder; // a socket that keeps a picked port, or 0
} cw_component;

typedef struct cw_system {
    cw_component components[CW_MOST_COMPONENTS];
    size_t count;
    bool over_tcp;
    cw_word_list launcher;        // none for ssh
    cw_word_list key, public_key; // a path each, once they are made
    char key_folder[PATH_MAX];
    uint64_t linger_ms;    // how long a listener may outlast its clients
    char folder[PATH_MAX]; // of the picked ipc endpoints; empty until there is one
} cw_system;

// `operands` are NAME=VALUE words, then perhaps "--" and a program, then NULL. The system must be
// zeroed, and destroyed even after a failure.
bool cw_system_load(cw_system *system, const char *path, char **operands, cw_error *error);

// Also removes the picked endpoints.
void cw_system_destroy(cw_system *system);

// Does nothing if the component has an endpoint.
bool cw_system_pick_endpoint(cw_system *system, cw_component *listener, cw_error *error);
void cw_system_release_endpoints(cw_system *system);

// Whether one's command or environment mentions the other's endpoint.
bool cw_component_names_endpoint(const cw_component *user, const cw_component *listener);

// Runs them all to the end, and returns the exit status. If a signal ended the run, *signal_number
// is it. Returns in two processes, each of which should then destroy the system and exit.
int cw_system_run(cw_system *system, int *signal_number);

#endif
