// The GPU as a simulator of its host sees it: a card that takes commands, reads and writes the
// host's memory by itself, and keeps the other notices as letters. The simulator owns the time,
// which never goes back. One thread at a time.
#ifndef CW_CPU_CARD_H
#define CW_CPU_CARD_H

#include "frontend/cpu/dma.h"

typedef struct cw_card_setup {
    const cw_options *options; // must outlive the card
    cw_host_memory memory;
    bool (*has_signal)(void);    // for cw_mail_await: whether the guest has a signal to handle
    const atomic_int *interrupt; // or NULL
} cw_card_setup;

typedef struct cw_card {
    cw_card_setup setup;
    cw_dma dma;
    cw_time now_ps, next_look_ps;
    bool may_have_more; // notices stamped now_ps, so the device's next time means nothing
    uint32_t flags;     // added to the host's commands
    // For a host that may share a memory with the GPU, or NULL. It is called before each step, in
    // which the GPU may have to wait for that memory if it is due.
    bool (*make_way)(void *way_maker, cw_time until_ps, bool gpu_is_due, cw_error *error);
    void *way_maker;
} cw_card;

cw_card *cw_card_open(const cw_card_setup *setup, cw_error *error);

// The host may run its own code until then without the card's being told.
cw_time cw_card_next_ps(const cw_card *card);

// The same for a host that runs no code, and so changes no managed memory.
cw_time cw_card_next_event_ps(const cw_card *card);

// Does all that the GPU has asked for by until_ps or, with `stops`, until there is a letter.
bool cw_card_run(cw_card *card, cw_time until_ps, bool stops, cw_error *error);

// The same for a host that has nothing to do before the next letter: a stride that ends there, or
// some microseconds after the next event. There must be one.
bool cw_card_stride(cw_card *card, cw_error *error);

// The host has run its own code until now_ps.
bool cw_card_catch_up(cw_card *card, cw_time now_ps, cw_error *error);

// Takes back the managed memory that the host has changed, if the card watches for that.
bool cw_card_reclaim(cw_card *card, cw_error *error);

// Whether nothing will happen until the host sends a command.
bool cw_card_is_idle(const cw_card *card);

// Whether a kernel has only read one place in host memory for all of cpu.patience.
bool cw_card_gpu_spins(const cw_card *card);

// For a guest that waits in a call while the card is idle, or the GPU spins. Returns false.
bool cw_card_fail_with_deadlock(const cw_card *card, cw_error *error);

// For a guest whose only thread has done nothing but read `address` for `span_ps`; 0 if the place
// is unknown. Fails, naming the deadlock, if that is memory which the GPU could write but will not.
bool cw_card_check_spin(const cw_card *card, uint64_t address, cw_time span_ps, cw_error *error);

// If the GPU has work left, adds words such as " while kernel f in stream 0 was unfinished".
bool cw_card_describe_unfinished(const cw_card *card, cw_error *message);

// For a guest whose conduct has depended on the wall clock. The GPU hears with its next command.
void cw_card_mark_unrepeatable(cw_card *card);

// As cw_device_close does, at the card's time. Its open transfers last until it is destroyed.
bool cw_card_close(cw_card *card, cw_ending ending, const char *message, cw_error *error);
void cw_card_destroy(cw_card *card);

#endif
