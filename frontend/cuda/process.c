#include "frontend/cuda/process.h"

#include "frontend/base/signals.h"
#include "frontend/base/thread_settings.h"
#include "frontend/cuda/background.h"
#include "frontend/cuda/clean_heap.h"
#include "frontend/cuda/lone_run.h"
#include "frontend/cuda/turns.h"
#include "frontend/sim/guest.h"

#include <poll.h>
#include <pthread.h>
#include <semaphore.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>
#include <unistd.h>

enum {
    REQUEST_PAUSE_MS = 500, // for which an interrupted thread makes way for the statistics
    CRASH_PAUSE_MS = 5000,  // and a crashed one
    // After so many quiet spells, a kernel is taken to use pinned memory though nothing shows it.
    SUSPECT_SPELLS = 5,
};

typedef enum phase { UNOPENED, OPEN, CLOSED } phase;

static struct {
    cw_turns lock; // over all but the atomics
    cw_thread_settings holders_settings;
    cw_context context;
    cw_run run;
    phase phase;
    bool watched; // the watcher has been started
    unsigned calling_threads;
    unsigned making_way;     // threads in the middle of a call that have given the lock up
    atomic_int owner;        // the process that opened the device, or 0
    atomic_bool forked;      // this is a child of that process
    atomic_int signal;       // the one that is ending the process, or 0
    atomic_ulong calls;      // begun or ended so far
    atomic_int callers;      // threads that are waiting to begin one
    atomic_uint gpu_count;   // 0 until it is asked for
    _Atomic cw_result fault; // a copy of the queue's
    sem_t wake_watcher;
} process = {.lock = CW_TURNS_INITIALIZER};

static _Thread_local volatile sig_atomic_t holds_lock;

static _Thread_local struct {
    const char *name; // NULL outside one
    unsigned thread;  // counts from 1
    cw_time start_ps;
} call;

static void lock(void)
{
    cw_turns_take(&process.lock);
    holds_lock = true;
    process.holders_settings = cw_thread_settings_take();
}

static void unlock(void)
{
    cw_thread_settings_restore(&process.holders_settings);
    holds_lock = false;
    cw_turns_give(&process.lock);
}

// A thread that is waiting for the GPU makes way for this.
static void lock_for_call(void)
{
    process.calls++;
    process.callers++;
    lock();
    process.callers--;
    process.context.queue.sharing.host_ran = true;
}

static void make_way(void)
{
    if (!cw_turns_are_awaited(&process.lock))
        return;
    process.making_way++;
    unlock();
    lock();
    process.making_way--;
    if (process.phase == OPEN)
        return;
    // Another thread is ending the process, and this one's call has no GPU to go on with.
    unlock();
    for (;;)
        pause();
}

// Writes the statistics, if the device is open.
static bool close_device(cw_ending ending, const char *message)
{
    if (process.phase != OPEN)
        return true;
    process.phase = CLOSED;
    cw_error error;
    bool closed = cw_device_close(process.context.queue.device, ending, message, &error);
    if (process.run.turn == 1)
        process.run.record->closed = true;
    if (!closed && !process.context.queue.stopped)
        cw_run_fail(&process.run, CW_ENDED_FAILED, &error);
    cw_queue_release(&process.context.queue);
    return closed;
}

// The program's exit handlers are skipped, since they could go on to print results.
static noreturn void exit_failing(void)
{
    (void)fflush(stdout);
    _exit(CW_EXIT_FAILURE);
}

static void end_if_due(void)
{
    const cw_queue *queue = &process.context.queue;
    int signal_number = process.signal;
    if (signal_number) {
        cw_error message;
        if (!cw_signal_is_request(signal_number))
            process.signal = 0; // or the device would record the crash as an interrupt
        close_device(cw_signal_ending(signal_number, &message), message.text);
        cw_die_by(signal_number);
    }
    if (queue->stopped) {
        // The device reports all its failures alike, but only a peer can be at fault for one.
        bool own =
            queue->ending == CW_ENDED_PEER_FAILED && !cw_options_have_peer(&process.run.options);
        cw_ending ending = own ? CW_ENDED_FAILED : queue->ending;
        cw_run_fail(&process.run, ending, &queue->failure);
        close_device(ending, queue->failure.text);
        exit_failing();
    }
}

// Statistics cannot be written from a handler. A thread inside a CUDA call sees process.signal and
// writes them itself; otherwise the watcher does, while this thread stands still. The pause has an
// end, because this thread may hold a lock of malloc's that the watcher needs.
static void on_signal(int signal_number)
{
    bool request = cw_signal_is_request(signal_number);
    if (getpid() == process.owner && cw_guest_doorbell() && process.phase == OPEN)
        cw_device_die(process.context.queue.device, signal_number);
    if (getpid() != process.owner || cw_guest_doorbell() || (holds_lock && !request))
        cw_die_by(signal_number);
    atomic_compare_exchange_strong(&process.signal, &(int){0}, signal_number);
    sem_post(&process.wake_watcher);
    if (!holds_lock)
        poll(NULL, 0, request ? REQUEST_PAUSE_MS : CRASH_PAUSE_MS);
    if (!request)
        cw_die_by(signal_number);
}

// A guest's simulator serves its memory at the right time, call or no call.
static bool needs_serving(const cw_queue *queue)
{
    return cw_guest_doorbell() ? queue->holds : cw_queue_may_show(queue);
}

// A program that makes no call may be waiting for a host function, or watching host memory that a
// copy or a kernel writes. No other work shows without a call, so for that the GPU stays still and
// the run stays repeatable. It stops after each host function, which may have woken the program.
static bool run_on(unsigned long calls)
{
    cw_queue *queue = &process.context.queue;
    if (process.making_way || !needs_serving(queue))
        return false;
    const uint64_t released = queue->released;
    queue->sharing.host_ran = true;
    if (!(queue->flags & CW_COMMAND_WALL_CLOCK)) {
        queue->flags |= CW_COMMAND_WALL_CLOCK;
        cw_queue_call(queue, (cw_host_command){.kind = CW_COMMAND_PING});
    }
    while (needs_serving(queue) && process.calls == calls && queue->released == released &&
           cw_queue_step(queue))
        continue;
    return queue->released != released;
}

// Attends to the device while the program runs its own code.
static void *watch(void *running)
{
    sem_post(running);
    unsigned quiet_ms = CW_QUIET_MS, spells = 0;
    for (bool open = true; open;) {
        unsigned long calls = process.calls;
        struct timespec deadline = cw_deadline_after(quiet_ms);
        sem_clockwait(&process.wake_watcher, CLOCK_MONOTONIC, &deadline);
        lock();
        end_if_due();
        cw_queue *queue = &process.context.queue;
        open = process.phase == OPEN;
        cw_error error;
        if (open && !cw_device_watch(queue->device, &error))
            cw_queue_stop(queue, CW_ENDED_PEER_FAILED, &error);
        spells =
            process.calls == calls && !process.making_way && queue->page_users ? spells + 1 : 0;
        queue->sharing.in_use |= spells >= SUSPECT_SPELLS && queue->sharing.shares.root;
        // The more host functions the program sleeps through, the sooner comes the next.
        if (open && process.calls == calls && run_on(calls))
            quiet_ms = (unsigned)cw_min(quiet_ms / 2, CW_BRIEF_QUIET_MS);
        else if (queue->flags & CW_COMMAND_WALL_CLOCK)
            quiet_ms = CW_BRIEF_QUIET_MS;
        cw_process_leave();
    }
    return NULL;
}

// It is waited for, because a starting thread holds the allocator's locks, and a child that the
// program forked just then could inherit them held.
static bool start_watcher(cw_error *error)
{
    static sem_t running;
    process.watched = true;
    sem_init(&running, 0, 0);
    bool started = cw_start_background_thread(watch, &running);
    while (started && sem_wait(&running) != 0)
        continue;
    return started || cw_fail(error, "cannot start a thread");
}

static void on_fork(void)
{
    process.forked = true;
}

// Runs after the program's own exit handlers and destructors, which may still make CUDA calls.
__attribute__((destructor)) static void on_exit_of_process(void)
{
    // With the lock held, a signal handler has called exit in the middle of a simulation step.
    if (getpid() != process.owner || holds_lock)
        return;
    lock_for_call();
    process.context.queue.exiting = true;
    if (process.phase == OPEN)
        cw_queue_wait_to_exit(&process.context.queue);
    end_if_due();
    if (!close_device(CW_ENDED_COMPLETED, NULL))
        exit_failing();
    cw_process_leave();
}

static void open_device(void)
{
    cw_queue *queue = &process.context.queue;
    cw_error error;
    const char *doorbell = cw_guest_doorbell();
    if (!doorbell &&
        (!cw_run_start_alone(&process.run, &error) || !cw_run_join(&process.run, &error))) {
        cw_queue_stop(queue, CW_ENDED_FAILED, &error);
        return;
    }
    process.owner = getpid();
    sem_init(&process.wake_watcher, 0, 0);
    pthread_atfork(NULL, NULL, on_fork);
    (void)at_quick_exit(on_exit_of_process);
    cw_signals_catch(on_signal);
    cw_device *device = doorbell ? cw_device_open_as_guest(doorbell, &error)
                                 : cw_device_open(&process.run.options, &process.signal, &error);
    if (!device) {
        cw_queue_stop(queue, CW_ENDED_PEER_FAILED, &error);
        return;
    }
    process.phase = OPEN;
    queue->callers = &process.callers;
    queue->make_way = make_way;
    if (cw_context_start(&process.context, device))
        cw_queue_stop(queue, CW_ENDED_PEER_FAILED, &(cw_error){"the GPU will not describe itself"});
    else if (!doorbell && !start_watcher(&error))
        cw_queue_stop(queue, CW_ENDED_FAILED, &error);
}

cw_result cw_process_enter(const char *name, cw_context **context)
{
    if (process.forked)
        return CW_CUDA_NOT_INITIALIZED;
    if (holds_lock) // an exit handler, run by a signal handler that interrupted a call
        return CW_CUDA_UNLOADING;
    if (cw_on_callback_thread())
        return CW_CUDA_NOT_PERMITTED;
    lock_for_call();
    if (process.phase == UNOPENED)
        open_device();
    end_if_due();
    if (process.phase == CLOSED) {
        unlock();
        return CW_CUDA_UNLOADING;
    }
    // The order of two threads' calls is up to the host's scheduler.
    if (!call.thread && (call.thread = ++process.calling_threads) > 1) {
        process.context.queue.flags |= CW_COMMAND_WALL_CLOCK;
        process.context.queue.has_threads = true;
    }
    call.name = name;
    call.start_ps = cw_device_now_ps(process.context.queue.device);
    cw_act_on_gpu(cw_chosen_gpu());
    *context = &process.context;
    return CW_CUDA_SUCCESS;
}

// The program that `cowarp run` itself started is sure to be the one that the peers wait for.
static bool peers_wait_for_this_process(void)
{
    cw_error ignored;
    return !cw_guest_doorbell() && cw_run_attach(&process.run, &ignored) &&
           process.run.record->program == getpid() &&
           cw_options_have_peer(&process.run.record->options);
}

cw_context *cw_process_enter_registry(void)
{
    if (process.forked || holds_lock)
        return NULL;
    lock_for_call();
    // Connecting before `main` shows a missing or dying peer without waiting for the first call.
    if (process.phase == UNOPENED && peers_wait_for_this_process()) {
        open_device();
        cw_clean_heap();
    }
    end_if_due();
    return &process.context;
}

// A second thread costs a guest its repeatability, so it gets a watcher only once that has work.
static void watch_guest_if_due(void)
{
    cw_error error;
    if (!process.watched && process.phase == OPEN && process.context.queue.holds &&
        !start_watcher(&error))
        cw_queue_stop(&process.context.queue, CW_ENDED_FAILED, &error);
}

void cw_process_leave(void)
{
    if (call.name && process.phase == OPEN)
        cw_device_note_call(process.context.queue.device, call.name, call.thread, call.start_ps);
    call.name = NULL;
    watch_guest_if_due();
    end_if_due();
    process.fault = process.context.queue.fault;
    process.calls++;
    unlock();
}

// A process that only counts the GPUs does not use up a peer, and its children may still use CUDA.
uint32_t cw_process_gpu_count(void)
{
    cw_context *context;
    if (!process.gpu_count && cw_guest_doorbell() && !cw_process_enter(NULL, &context)) {
        process.gpu_count = context->gpu_count;
        cw_process_leave();
    } else if (!process.gpu_count && !process.forked && !holds_lock && !cw_on_callback_thread()) {
        lock();
        const bool has_record = cw_run_attach(&process.run, &(cw_error){0});
        process.gpu_count =
            has_record ? (uint32_t)cw_max(process.run.record->options.gpu_count, 1) : 1;
        unlock();
    }
    return (uint32_t)cw_max(process.gpu_count, 1);
}

cw_result cw_process_fault(void)
{
    return process.fault;
}

noreturn void cw_process_refuse(const cw_error *error)
{
    cw_error ignored;
    if (!process.forked && !holds_lock) {
        lock_for_call();
        cw_run_attach(&process.run, &ignored);
        if (cw_guest_doorbell() && process.phase == UNOPENED) // for its simulator to hear
            open_device();
        cw_queue_stop(&process.context.queue, CW_ENDED_FAILED, error);
        end_if_due();
    }
    cw_run_fail(&process.run, CW_ENDED_FAILED, error);
    exit_failing();
}
