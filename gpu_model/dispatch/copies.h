// The copy engines: one to the device, one to the host and one within the device. Each takes its
// commands in turn, a piece at a time, at its link's bandwidth.
//
// With nothing else in the memory system, a piece moves at once, leaves its lines in L2 and takes
// the time that its size needs. Otherwise it travels in packets, as a kernel's accesses do.
#ifndef CW_COPIES_H
#define CW_COPIES_H

#include "gpu_model/dispatch/kernels.h"
#include "gpu_model/engine/list.h"
#include "gpu_model/mem/crossbar.h"

typedef enum cw_copy_phase {
    CW_COPY_IDLE,
    CW_COPY_AWAITING_HOST, // for the piece's data
    CW_COPY_READING,       // in packets
    CW_COPY_WRITING,
    CW_COPY_FINISHING // until the piece's time is up
} cw_copy_phase;

typedef struct cw_copy_engine {
    cw_list queued;
    cw_task *task;
    cw_task *data; // the host's answer, which holds the piece
    uint8_t *buffer;
    uint64_t bytes_per_ms;
    uint32_t phase;      // a cw_copy_phase
    uint32_t packets;    // in flight
    uint64_t done_bytes; // of the task, before this piece
    uint64_t piece_bytes, sent_bytes;
    cw_time start_ps; // of the piece
    cw_time next_cycle;
} cw_copy_engine;

enum { CW_TO_DEVICE, CW_TO_HOST, CW_ON_DEVICE, CW_COPY_ENGINES };
enum { CW_LEAST_WRITE_BYTES = 4096 };

typedef struct cw_copies {
    cw_copy_engine engines[CW_COPY_ENGINES];
    cw_crossbar_port port;
    cw_tally *tallies;
    cw_copy_counters counters;
    // The READ that the host has yet to answer, as seen from the port. Its size is 0 if none.
    uint64_t asked_id, asked_address, asked_bytes;
    cw_time prompt_cycle; // in which a host that answers the latest READ at once is heard
    // A piece goes to the host in parts of host.write_size: the bytes that have gone, and the
    // packets in flight that start in each part.
    uint64_t written_bytes;
    uint32_t part_packets[CW_HOST_PIECE_BYTES / CW_LEAST_WRITE_BYTES];
} cw_copies;

bool cw_copies_init(cw_dispatcher *dispatcher);
void cw_copies_release(cw_copies *copies);

void cw_copies_start(cw_dispatcher *dispatcher, cw_task *task);

// Whether a copy may now move its bytes at once; and the mark that those leave.
bool cw_copies_move_at_once(const cw_dispatcher *dispatcher);
void cw_copies_leave_in_l2(const cw_dispatcher *dispatcher, uint64_t address, uint64_t bytes);

// Does what is due, and returns when there is more.
cw_time cw_copies_run(cw_dispatcher *dispatcher);

// Checks a DATA command as it enters the port, and takes it over when it arrives.
bool cw_copies_expect_data(cw_copies *copies, const cw_host_command *command, cw_error *error);
void cw_copies_take_data(cw_dispatcher *dispatcher, cw_task *data);

void cw_copies_take_reply(cw_dispatcher *dispatcher, cw_packet *reply);

// Puts an engine back by some time for which others use its link. False if it is not using it.
bool cw_copies_yield(cw_dispatcher *dispatcher, int direction, cw_time span_ps);

// Ends every copy where it stands.
void cw_copies_abandon(cw_dispatcher *dispatcher);

cw_copy_counters cw_copies_totals(const cw_dispatcher *dispatcher);

// Whether the memory system is empty, and no timed kernel is in flight.
bool cw_copies_are_alone(const cw_dispatcher *dispatcher);

#endif
