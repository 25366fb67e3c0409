// A partition's end of the memory link: it numbers requests, keeps to the outstanding limit and
// turns answers into events. The built-in DRAM sits behind it exactly as an external one does.
#ifndef CW_CHANNEL_H
#define CW_CHANNEL_H

#include "gpu_model/engine/clock.h"
#include "gpu_model/engine/process.h"
#include "gpu_model/engine/region.h"
#include "gpu_model/mem/dram.h"
#include "gpu_model/mem/tags.h"

enum { CW_TRANSFER_FINISHED, CW_TRANSFER_ASKED, CW_TRANSFER_ANSWERED };

// A run of sectors of one line, on its way to DRAM and back.
typedef struct cw_transfer {
    cw_event event; // its answer
    cw_memory_request request;
    cw_place place; // where a read lands
    uint8_t slice;
    uint8_t sectors;
    uint8_t state;
    uint32_t made_cycle; // its low bits
} cw_transfer;

typedef struct cw_channel {
    cw_process *owner;
    cw_dram *dram; // NULL if it is external
    cw_clock clock;
    cw_time latency_ps;
    uint32_t index;
    uint32_t credits;
    cw_time dram_cycle; // when the built-in DRAM could first answer anything
    // Transfers by id. Those before `oldest` are finished, those from `exported` to `sent` have yet
    // to be handed to an external DRAM, and those from `sent` to `made` wait for a credit.
    cw_region ring;
    uint64_t ring_size, oldest, exported, sent, made;
} cw_channel;

// The most transfers that it takes to evict, fetch or write through one line.
enum { CW_RUNS_A_LINE = 2 };

bool cw_channel_init(cw_channel *channel, const cw_config *config, cw_process *owner,
                     uint32_t index, bool external);
void cw_channel_release(cw_channel *channel);

// Whether another access may add so many transfers, at most 8. If not, an answer will change that.
bool cw_channel_has_room(const cw_channel *channel, unsigned transfers);

// Makes a transfer for each run of sectors in `like`, whose address is that of the line.
void cw_channel_add(cw_channel *channel, const cw_transfer *like, cw_time now);

// Call when an answer's event has been handled.
void cw_channel_finish(cw_channel *channel, cw_transfer *transfer, cw_time now);

// Lets the built-in DRAM catch up, and puts its answers in the owner's inbox.
void cw_channel_run_dram(cw_channel *channel, cw_time now);

// With an external DRAM: the next request to go, and the event that an answer makes (NULL, with
// the reason, if it breaks the protocol).
bool cw_channel_export(cw_channel *channel, cw_memory_request *request);
cw_event *cw_channel_import(cw_channel *channel, const cw_memory_response *response,
                            cw_error *error);

#endif
