#include "cowarp_gpu.h"

#include "cpu/thread_context.hh"
#include "sim/core.hh"
#include "sim/full_system.hh"
#include "sim/process.hh"
#include "sim/sim_exit.hh"
#include "sim/system.hh"

#include <cowarp.h>

#include <cinttypes>
#include <cstdio>

namespace gem5
{

namespace
{

constexpr int exit_failure = 125;           // as for `cowarp run`
constexpr Tick watch_interval_ps = 1000003; // a prime, so that it keeps step with no loop

CowarpGpu &gpu_of(void *state)
{
    return *static_cast<CowarpGpu *>(state);
}

} // namespace

CowarpGpu::counts::counts(statistics::Group *parent)
    : Group(parent), ADD_STAT(doorbells, statistics::units::Count::get(), "Rings of the doorbell"),
      ADD_STAT(waits, statistics::units::Count::get(), "Those that suspended their thread"),
      ADD_STAT(waitTicks, statistics::units::Tick::get(), "Time for which they did")
{
}

CowarpGpu::CowarpGpu(const Params &given)
    : ClockedObject(given), port(cw_port_create()),
      dma(*this, given, [this](const cw_port_request &request) { complete(request); }),
      advance_event([this] { advance(); }, name() + ".advance"),
      watch_event([this] { watch_for_spin(); }, name() + ".watch"), stats(this)
{
    fatal_if(!port, "cowarp: out of memory");
}

Port &CowarpGpu::getPort(const std::string &port_name, PortID index)
{
    return port_name == "dma" ? dma : ClockedObject::getPort(port_name, index);
}

void CowarpGpu::init()
{
    fatal_if(FullSystem, "%s works only in SE mode", name());
    fatal_if(sim_clock::as_int::s != 1000000000000, "%s needs gem5's usual tick of 1 ps", name());
    fatal_if(!dma.isConnected(), "%s is not connected", dma.name());
    set_options();
    open_port();
    fatal_if(cw_port_error(port), "cowarp: %s", cw_port_error(port));
    registerExitCallback([this] { close_port(); });
}

void CowarpGpu::set_options()
{
    for (const std::string &option : params().options) {
        const size_t equals = option.find('=');
        cw_port_set(port, option.substr(0, equals).c_str(),
                    equals == std::string::npos ? nullptr : &option[equals + 1]);
    }
}

void CowarpGpu::open_port()
{
    cw_port_host host = {};
    host.state = this;
    host.request = [](cw_port *, void *state, const cw_port_request *request) {
        gpu_of(state).serve(*request);
    };
    host.print = [](cw_port *, void *, int stream, const char *text, size_t bytes) {
        std::fwrite(text, 1, bytes, stream == 1 ? stdout : stderr);
    };
    host.peek = [](cw_port *, void *state, uint64_t address, void *to, size_t bytes) {
        return cowarp::peek(*gpu_of(state).guest, address, to, bytes);
    };
    host.poke = [](cw_port *, void *state, uint64_t address, const void *from, size_t bytes) {
        return cowarp::poke(*gpu_of(state).guest, address, from, bytes);
    };
    host.answered = [](cw_port *, void *state, uint64_t mailbox) {
        gpu_of(state).release(mailbox);
    };
    cw_port_open(port, &host);
}

bool CowarpGpu::admit(Process &process)
{
    if (!guest) {
        guest = &process;
        schedule(watch_event, curTick() + watch_interval_ps);
    }
    return process.tgid() == guest->tgid();
}

std::vector<ThreadContext *> CowarpGpu::guest_threads() const
{
    std::vector<ThreadContext *> living;
    for (ThreadContext *thread : params().system->threads)
        if (guest && thread->status() != ThreadContext::Halted &&
            thread->status() != ThreadContext::Halting &&
            thread->getProcessPtr()->tgid() == guest->tgid())
            living.push_back(thread);
    return living;
}

void CowarpGpu::ring(ThreadContext &thread, Addr mailbox)
{
    ++stats.doorbells;
    cw_port_advance(port, curTick()); // the guest hears of a failure from the ring
    waiters[mailbox] = {thread.contextId(), curTick()};
    const bool heard = cw_port_ring(port, mailbox, guest_threads().size());
    failure_said = failure_said || (heard && cw_port_error(port));
    if (waiters.count(mailbox)) {
        ++stats.waits;
        thread.suspend();
    }
    carry_on(heard);
}

void CowarpGpu::release(Addr mailbox)
{
    const waiter waited = waiters.extract(mailbox).mapped();
    ThreadContext &thread = *params().system->threads[waited.thread];
    stats.waitTicks += curTick() - waited.since;
    if (thread.status() == ThreadContext::Suspended)
        thread.activate();
}

void CowarpGpu::serve(const cw_port_request &request)
{
    if (auto parts = cowarp::locate(*guest, request.address, request.bytes)) {
        dma.start(request, std::move(*parts));
        return;
    }
    cw_port_fail(port,
                 "%s %s %" PRIu32 " bytes of host memory at 0x%" PRIx64
                 ", which the program has not mapped: is the pointer wrong, or was the memory "
                 "freed too soon?",
                 request.is_copy ? "a copy" : "a kernel",
                 request.access == CW_PORT_READ ? "reads" : "writes", request.bytes,
                 request.address);
}

void CowarpGpu::complete(const cw_port_request &request)
{
    cw_port_complete(port, &request, curTick());
    carry_on(true);
}

// While gem5 drains, no thread may be woken, so the GPU catches up afterwards.
void CowarpGpu::advance()
{
    if (drainState() == DrainState::Running && !cw_port_error(port))
        carry_on(cw_port_advance(port, curTick()));
}

void CowarpGpu::drainResume()
{
    carry_on(true);
}

void CowarpGpu::watch_for_spin()
{
    const std::vector<ThreadContext *> threads = guest_threads();
    if (threads.empty() || cw_port_error(port))
        return;
    schedule(watch_event, curTick() + watch_interval_ps);
    if (threads.size() != 1 || threads[0]->status() != ThreadContext::Active ||
        drainState() != DrainState::Running)
        spin = {};
    else if (const Tick span = spin.look(*threads[0]))
        carry_on(cw_port_advance(port, curTick()) && cw_port_check_spin(port, span));
}

// Follows each call of the port, since any may change when it is next due.
void CowarpGpu::carry_on(bool succeeded)
{
    if (!succeeded) {
        say_failure();
        exitSimLoop("cowarp failed", exit_failure);
    }
    const uint64_t next_ps = cw_port_error(port) ? CW_PORT_NEVER : cw_port_next(port);
    if (next_ps != CW_PORT_NEVER)
        reschedule(advance_event, std::max<Tick>(next_ps, curTick()), true);
    else if (advance_event.scheduled())
        deschedule(advance_event);
}

void CowarpGpu::say_failure()
{
    if (!failure_said)
        std::fprintf(stderr, "cowarp: %s\n", cw_port_error(port));
    failure_said = true;
}

void CowarpGpu::close_port()
{
    if (!guest_threads().empty())
        cw_port_fail(port, "gem5 ended before the program did");
    if (!cw_port_close(port))
        say_failure();
}

void CowarpGpu::serialize(CheckpointOut &checkpoint) const
{
    fatal_if(guest, "%s cannot be saved: take a checkpoint before the first CUDA call", name());
    ClockedObject::serialize(checkpoint);
}

} // namespace gem5
