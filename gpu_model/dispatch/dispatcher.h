// The dispatcher: the logical process that takes the host's commands and sees them done. Its parts
// are in commands.c (answers), kernels.c (launches), placer.c (blocks), copies.c and holds.c,
// and for host memory in mappings.c, host_link.c, pages.c and migrations.c, and for other GPUs in
// nvlink.c.
#ifndef CW_DISPATCHER_H
#define CW_DISPATCHER_H

#include "gpu_model/dispatch/copies.h"
#include "gpu_model/dispatch/holds.h"
#include "gpu_model/dispatch/host_link.h"
#include "gpu_model/dispatch/kernels.h"
#include "gpu_model/dispatch/mappings.h"
#include "gpu_model/dispatch/migrations.h"
#include "gpu_model/dispatch/notices.h"
#include "gpu_model/dispatch/nvlink.h"
#include "gpu_model/dispatch/observation.h"
#include "gpu_model/dispatch/pages.h"
#include "gpu_model/dispatch/placer.h"
#include "gpu_model/dispatch/quota.h"
#include "gpu_model/dispatch/services.h"
#include "gpu_model/dispatch/streams.h"
#include "gpu_model/engine/clock.h"
#include "gpu_model/engine/engine.h"
#include "gpu_model/mem/partition.h"

struct cw_dispatcher {
    cw_process process;
    const cw_config *config;
    cw_clock clock;
    cw_engine *engine;
    cw_partition **partitions; // NULL in a functional run
    cw_trace_reader *traces;   // or NULL
    bool functional;
    bool (*is_timed)(const void *choice, uint64_t number, const char *name); // see gpu.h
    const void *choice;
    bool warms_caches;
    uint64_t max_cycles;
    cw_time link_latency_ps; // of its port: host.latency, unless it is one of several
    cw_time now;

    cw_list commands; // on their way from the host
    cw_heap heap;
    cw_library library;
    cw_streams streams;
    bool streams_changed; // so another task may be able to start
    cw_notices notices;
    cw_kernels kernels;
    cw_placer placer;
    cw_copies copies;
    cw_services services;
    cw_holds holds;
    cw_quota quota;
    cw_mappings mappings;
    cw_host_link link;
    cw_pages pages;
    cw_migrations migrations;
    cw_nvlink nvlink;
    cw_observation observation;

    cw_status sticky;   // the fault that the GPU is in until it is reset, or CW_OK
    bool sticky_untold; // its message has not been sent
    cw_error sticky_message;
    cw_status first_status; // for the statistics
    cw_error first_message;
    bool out_of_memory;
    bool repeatable;
};

bool cw_dispatcher_init(cw_dispatcher *dispatcher, const cw_gpu_setup *setup, cw_engine *engine,
                        cw_error *error);
void cw_dispatcher_release(cw_dispatcher *dispatcher);

// Stamps a notice and queues it for the host.
void cw_dispatcher_notify(cw_dispatcher *dispatcher, cw_host_notice notice);

// Reports a started task as done, and frees it.
void cw_dispatcher_finish(cw_dispatcher *dispatcher, cw_task *task, cw_status status);

// Keeps the first failure of the run for the statistics.
void cw_dispatcher_record(cw_dispatcher *dispatcher, cw_status status, const cw_error *message);

// Enters a sticky fault, which stops every kernel. A later one is ignored.
void cw_dispatcher_fail(cw_dispatcher *dispatcher, cw_status status, const cw_error *message);

// Ends the run in the engine's limit cycle.
void cw_dispatcher_reach_limit(cw_dispatcher *dispatcher);

// Answers a command, and takes the task over.
void cw_dispatcher_answer(cw_dispatcher *dispatcher, cw_task *task);

#endif
