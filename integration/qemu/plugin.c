// The TCG plugin of `cowarp run --cpu qemu`. It times each basic block and access of the guest on a
// cw_cpu_core, and keeps the GPU in step. Each of the guest's threads is a CPU to QEMU.
#include "frontend/cuda/run_record.h"
#include "frontend/cuda/turns.h"
#include "integration/qemu/api.h"
#include "integration/qemu/guest_memory.h"
#include "integration/qemu/guest_time.h"

#include <signal.h>
#include <stdlib.h>
#include <stdnoreturn.h>
#include <sys/syscall.h>
#include <unistd.h>

int qemu_plugin_version = QEMU_API_VERSION;

enum { MAX_THREADS = 1 << 16 };

// A block's callback gets one word: its address, and above that its instructions and its bytes.
enum { ADDRESS_BITS = 47, COUNT_BITS = 7, SIZE_BITS = 10 };

typedef struct thread {
    cw_cpu_core core;
    cw_system_call call;
    // A thread that stores nothing and loads from two places at most may be spinning.
    uint64_t loaded[2];
    bool stirred; // it has done more than that since it last caught up
    cw_time stirred_ps;
} thread;

static struct {
    cw_turns lock; // over the machine
    cw_run run;
    cw_machine machine;
    bool timing; // the loader has finished, and the program's own code has begun
    bool forked; // this is a child of the process that has the GPU
    sigset_t blocked_at_ring;
} plugin = {.lock = CW_TURNS_INITIALIZER};

static thread *threads[MAX_THREADS];

static noreturn void fail(const cw_error *error)
{
    cw_error later;
    cw_run_fail(&plugin.run, CW_ENDED_FAILED, error);
    if (plugin.machine.card) {
        (void)cw_machine_close(&plugin.machine, CW_ENDED_FAILED, error->text, &later);
        plugin.run.record->closed = true;
    }
    _exit(CW_EXIT_FAILURE);
}

static void enter(thread *self)
{
    cw_error error;
    cw_turns_take(&plugin.lock);
    if (!cw_machine_catch_up(&plugin.machine, &self->core, &error))
        fail(&error);
}

static void leave(thread *self)
{
    self->core.due_slots = cw_machine_lead(&plugin.machine) * self->core.ipc;
    plugin.run.record->closed = !plugin.machine.card;
    cw_turns_give(&plugin.lock);
}

static void catch_up(thread *self)
{
    if (plugin.forked) {
        self->core.due_slots = UINT64_MAX;
        self->core.request_count = 0;
        return;
    }
    enter(self);
    const cw_machine *machine = &plugin.machine;
    const cw_time now_ps = cw_machine_now_ps(machine);
    if (self->stirred || machine->threads > 1)
        self->stirred_ps = now_ps;
    self->stirred = false;
    cw_error error;
    for (size_t i = 0; i < CW_COUNT_OF(self->loaded) && machine->card; i++)
        if (!cw_card_check_spin(machine->card, self->loaded[i], now_ps - self->stirred_ps, &error))
            fail(&error);
    leave(self);
}

static void on_instructions(unsigned cpu, void *data)
{
    if (!plugin.timing)
        return;
    thread *self = threads[cpu];
    const uint64_t word = (uintptr_t)data;
    cw_cpu_core_run(&self->core, word & ((1ULL << ADDRESS_BITS) - 1),
                    word >> (ADDRESS_BITS + COUNT_BITS),
                    (word >> ADDRESS_BITS & ((1U << COUNT_BITS) - 1)));
    if (self->core.slots >= self->core.due_slots)
        catch_up(self);
}

static void on_access(unsigned cpu, uint32_t access, uint64_t address, void *unused)
{
    (void)unused;
    if (!plugin.timing)
        return;
    thread *self = threads[cpu];
    const bool stores = qemu_plugin_mem_is_store(access);
    cw_cpu_core_access(&self->core, address, 1ULL << qemu_plugin_mem_size_shift(access), stores);
    if (address != self->loaded[0] && address != self->loaded[1]) {
        self->loaded[1] = self->loaded[0];
        self->loaded[0] = address;
        self->stirred = true;
    }
    self->stirred = self->stirred || stores;
}

// A block that is too long for one word gets several callbacks.
static void watch_instructions(qemu_block *block)
{
    const size_t count = qemu_plugin_tb_n_insns(block);
    for (size_t first = 0, end = 0; first < count; first = end) {
        const uint64_t address = qemu_plugin_insn_vaddr(qemu_plugin_tb_get_insn(block, first));
        uint64_t bytes = 0;
        for (; end < count && end - first + 1 < 1U << COUNT_BITS && bytes < 1U << (SIZE_BITS - 1);
             end++)
            bytes += qemu_plugin_insn_size(qemu_plugin_tb_get_insn(block, end));
        const uint64_t word = (address & ((1ULL << ADDRESS_BITS) - 1)) |
                              (end - first) << ADDRESS_BITS |
                              cw_max(bytes, 1) << (ADDRESS_BITS + COUNT_BITS);
        qemu_plugin_register_vcpu_tb_exec_cb(block, on_instructions, QEMU_NO_REGISTERS,
                                             (void *)(uintptr_t)word);
    }
}

// What the loader does depends on paths and the environment, so the clock starts after it.
static void start_timing_at(const qemu_instruction *first)
{
    const uint64_t address = qemu_plugin_insn_vaddr(first);
    if (address < qemu_plugin_start_code() || address >= qemu_plugin_end_code())
        return;
    if ((uintptr_t)qemu_plugin_insn_haddr(first) != address)
        fail(&(cw_error){"QEMU has moved the guest's memory away from its addresses; unset "
                         "QEMU_GUEST_BASE and QEMU_RESERVED_VA"});
    plugin.timing = true;
}

static void on_translation(qemu_id id, qemu_block *block)
{
    (void)id;
    if (!plugin.timing && qemu_plugin_tb_n_insns(block))
        start_timing_at(qemu_plugin_tb_get_insn(block, 0));
    watch_instructions(block);
    for (size_t i = 0; i < qemu_plugin_tb_n_insns(block); i++)
        qemu_plugin_register_vcpu_mem_cb(qemu_plugin_tb_get_insn(block, i), on_access,
                                         QEMU_NO_REGISTERS, QEMU_LOADS_AND_STORES, NULL);
}

// QEMU's handler leaves all signals blocked until the guest has taken the one that came.
static bool has_signal(void)
{
    sigset_t blocked;
    pthread_sigmask(SIG_SETMASK, NULL, &blocked);
    for (int number = 1; number < SIGSYS; number++)
        if (sigismember(&blocked, number) && !sigismember(&plugin.blocked_at_ring, number))
            return true;
    return false;
}

static void on_call(qemu_id id, unsigned cpu, int64_t number, uint64_t a1, uint64_t a2, uint64_t a3,
                    uint64_t a4, uint64_t a5, uint64_t a6, uint64_t a7, uint64_t a8)
{
    (void)id, (void)a5, (void)a6, (void)a7, (void)a8;
    thread *self = threads[cpu];
    self->call = (cw_system_call){number, {a1, a2, a3, a4}};
    self->stirred = true;
    if (plugin.forked)
        return;
    const bool rings = number == SYS_ioctl && (uint32_t)a2 == CW_DOORBELL_REQUEST;
    if (!rings && number != SYS_exit && number != SYS_exit_group)
        return;
    enter(self);
    cw_error error;
    pthread_sigmask(SIG_SETMASK, NULL, &plugin.blocked_at_ring);
    if (rings && !cw_machine_ring(&plugin.machine, a3, &error))
        fail(&error);
    leave(self);
}

static void on_return(qemu_id id, unsigned cpu, int64_t number, int64_t result)
{
    (void)id;
    cw_guest_memory_follow(number);
    if (plugin.forked || result < 0 || !cw_call_is_about_time(number))
        return;
    thread *self = threads[cpu];
    cw_error error;
    enter(self);
    if (!cw_guest_time_follow(&plugin.machine, &self->call, &error))
        fail(&error);
    leave(self);
}

static void on_thread_start(qemu_id id, unsigned cpu)
{
    (void)id;
    thread *self = cpu < MAX_THREADS ? calloc(1, sizeof *self) : NULL;
    if (!plugin.forked)
        cw_turns_take(&plugin.lock);
    if (!self || !cw_cpu_core_start(&self->core, &plugin.machine.options.config))
        fail(&(cw_error){"there is no room for another of the program's threads"});
    threads[cpu] = self;
    if (plugin.forked)
        return;
    if (++plugin.machine.threads > 1)
        cw_machine_mark_unrepeatable(&plugin.machine);
    cw_turns_give(&plugin.lock);
}

static void on_thread_end(qemu_id id, unsigned cpu)
{
    (void)id;
    if (plugin.forked)
        return;
    cw_turns_take(&plugin.lock);
    plugin.machine.threads--;
    cw_cpu_core_release(&threads[cpu]->core);
    free(threads[cpu]);
    threads[cpu] = NULL;
    cw_turns_give(&plugin.lock);
}

static void on_exit_of_guest(qemu_id id, void *unused)
{
    (void)id, (void)unused;
    if (plugin.forked)
        return;
    cw_error error;
    cw_turns_take(&plugin.lock);
    const bool closed = cw_machine_close_at_exit(&plugin.machine, &error);
    plugin.run.record->closed = true;
    if (!closed)
        fail(&error);
    cw_turns_give(&plugin.lock);
}

static void on_fork(void)
{
    plugin.forked = true;
    plugin.machine.card = NULL;
}

static bool open_machine(cw_error *error)
{
    const cw_card_setup setup = {
        .options = &plugin.run.options, .memory.has = cw_guest_has, .has_signal = has_signal};
    return cw_run_join(&plugin.run, error) && cw_machine_open(&plugin.machine, &setup, error);
}

int qemu_plugin_install(qemu_id id, const void *info, int argc, char **argv)
{
    (void)info, (void)argc, (void)argv;
    cw_error error;
    if (!open_machine(&error)) {
        const bool has_peer = cw_options_have_peer(&plugin.run.options);
        cw_run_fail(&plugin.run, has_peer ? CW_ENDED_PEER_FAILED : CW_ENDED_FAILED, &error);
        _exit(CW_EXIT_FAILURE);
    }
    plugin.machine.threads = 0;
    pthread_atfork(NULL, NULL, on_fork);
    qemu_plugin_register_vcpu_init_cb(id, on_thread_start);
    qemu_plugin_register_vcpu_exit_cb(id, on_thread_end);
    qemu_plugin_register_vcpu_tb_trans_cb(id, on_translation);
    qemu_plugin_register_vcpu_syscall_cb(id, on_call);
    qemu_plugin_register_vcpu_syscall_ret_cb(id, on_return);
    qemu_plugin_register_atexit_cb(id, on_exit_of_guest, NULL);
    return 0;
}
