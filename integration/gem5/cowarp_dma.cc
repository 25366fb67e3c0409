#include "cowarp_dma.h"

#include "sim/system.hh"

#include <cowarp.h>

#include <utility>

namespace gem5::cowarp
{

namespace
{

constexpr uint32_t most_kernel_access_bytes = 128;

// The cache that owns the line calls this, so it is atomic for the CPUs too.
struct atomic_operation : AtomicOpFunctor {
    const cw_port_request &request;

    explicit atomic_operation(const cw_port_request &asked) : request(asked)
    {
    }

    void operator()(uint8_t *memory) override
    {
        cw_port_perform(&request, memory);
    }

    AtomicOpFunctor *clone() override
    {
        return new atomic_operation(request);
    }
};

} // namespace

// A claim has none.
struct dma_port::return_slip : Packet::SenderState {
    std::shared_ptr<transfer> whole;
};

bool dma_port::transfer::writes() const
{
    return request.access != CW_PORT_READ;
}

bool dma_port::transfer::is_long_read() const
{
    return !writes() && request.bytes > most_kernel_access_bytes;
}

bool dma_port::transfer::is_claimed_early() const
{
    return writes() && !request.is_copy;
}

dma_port::counts::counts(statistics::Group *parent)
    : Group(parent, "dma"),
      ADD_STAT(reads, statistics::units::Count::get(), "Reads by copies, kernels and migrations"),
      ADD_STAT(writes, statistics::units::Count::get(), "Writes by copies and kernels"),
      ADD_STAT(atomics, statistics::units::Count::get(), "Atomics by kernels"),
      ADD_STAT(bytesRead, statistics::units::Byte::get(), "Bytes of the reads"),
      ADD_STAT(bytesWritten, statistics::units::Byte::get(), "Bytes of the writes"),
      ADD_STAT(claims, statistics::units::Count::get(), "Lines fetched early for waiting writes"),
      ADD_STAT(totalLatency, statistics::units::Tick::get(), "From each request to its end"),
      ADD_STAT(avgLatency,
               (statistics::units::Rate<statistics::units::Tick, statistics::units::Count>::get()),
               "The same, for one request", totalLatency / (reads + writes + atomics))
{
}

dma_port::dma_port(ClockedObject &owner, const CowarpGpuParams &given, completion done)
    : RequestPort(owner.name() + ".dma"), device(owner), params(given),
      requestor(given.system->getRequestorId(&owner)), on_done(std::move(done)),
      tick_event([this] { tick(); }, name()), stats(&owner)
{
    fatal_if(!params.max_pending, "%s.max_pending must be at least 1", owner.name());
}

void dma_port::start(const cw_port_request &request, std::vector<line_part> parts)
{
    const auto added = std::make_shared<transfer>(transfer{request, std::move(parts), curTick()});
    if (added->is_claimed_early())
        unclaimed.insert(unclaimed.end(), added->parts.begin(), added->parts.end());
    in_order.push_back(added);
    wake();
}

void dma_port::wake()
{
    if (!tick_event.scheduled() && !(in_order.empty() && long_reads.empty()))
        device.schedule(tick_event, std::max(device.clockEdge(), free_tick));
}

void dma_port::tick()
{
    if (refused || pending >= params.max_pending || drainState() != DrainState::Running)
        return;
    while (!pending_writes && !in_order.empty() && in_order.front()->is_long_read()) {
        long_reads.push_back(in_order.front());
        in_order.pop_front();
    }
    long_reads_turn = !long_reads_turn;
    PacketPtr packet = long_reads_turn && !long_reads.empty() ? nullptr : next_in_order();
    if (!packet && !long_reads.empty())
        packet = next_line(long_reads);
    if (!packet)
        return;
    pending++;
    send(packet);
}

PacketPtr dma_port::next_in_order()
{
    if (in_order.empty())
        return nullptr;
    if (pending_writes && !in_order.front()->sent)
        return next_claim();
    if (in_order.front()->is_claimed_early()) {
        if (claimed)
            claimed--;
        else
            unclaimed.pop_front();
    }
    return next_line(in_order);
}

PacketPtr dma_port::make_packet(const line_part &part, Request::Flags flags, MemCmd command) const
{
    const auto request = std::make_shared<Request>(part.physical, part.bytes, flags, requestor);
    request->taskId(context_switch_task_id::DMA);
    return new Packet(request, command);
}

PacketPtr dma_port::next_line(queue &from)
{
    auto *slip = new return_slip;
    slip->whole = from.front();
    transfer &whole = *slip->whole;
    const line_part &part = whole.parts[whole.sent++];
    if (whole.sent == whole.parts.size())
        from.pop_front();
    pending_writes += whole.writes();

    PacketPtr packet;
    if (whole.request.access == CW_PORT_ATOMIC) {
        packet = make_packet(part, Request::ATOMIC_RETURN_OP, MemCmd::SwapReq);
        packet->req->setAtomicOpFunctor(std::make_unique<atomic_operation>(whole.request));
        packet->allocate();
    } else {
        packet = make_packet(part, 0, whole.writes() ? MemCmd::WriteReq : MemCmd::ReadReq);
        packet->dataStatic(whole.request.data + part.offset);
    }
    packet->senderState = slip;
    return packet;
}

PacketPtr dma_port::next_claim()
{
    if (unclaimed.empty() || claimed >= params.max_claims)
        return nullptr;
    PacketPtr packet = make_packet(unclaimed.front(), Request::PF_EXCLUSIVE, MemCmd::SoftPFExReq);
    packet->allocate();
    unclaimed.pop_front();
    claimed++;
    ++stats.claims;
    return packet;
}

void dma_port::send(PacketPtr packet)
{
    if (params.system->isAtomicMode()) {
        const Tick latency = sendAtomic(packet);
        const auto answer = [this, packet] { recvTimingResp(packet); };
        device.schedule(new EventFunctionWrapper(answer, name(), true), curTick() + latency);
    } else if (!sendTimingReq(packet)) {
        refused = packet;
        return;
    }
    free_tick = device.clockEdge(Cycles(1));
    if (tick_event.scheduled())
        device.deschedule(tick_event);
    wake();
}

void dma_port::recvReqRetry()
{
    send(std::exchange(refused, nullptr));
}

bool dma_port::recvTimingResp(PacketPtr packet)
{
    fatal_if(packet->isError(), "%s: no memory answers at %#x", name(), packet->getAddr());
    const std::unique_ptr<return_slip> slip(static_cast<return_slip *>(packet->senderState));
    delete packet;
    pending--;
    if (slip) {
        transfer &whole = *slip->whole;
        pending_writes -= whole.writes();
        if (++whole.answered == whole.parts.size())
            finish(whole);
    }
    if (!pending && drainState() == DrainState::Draining)
        signalDrainDone();
    wake();
    return true;
}

void dma_port::finish(const transfer &done)
{
    const cw_port_request &request = done.request;
    if (request.access == CW_PORT_ATOMIC) {
        ++stats.atomics;
    } else {
        ++(done.writes() ? stats.writes : stats.reads);
        (done.writes() ? stats.bytesWritten : stats.bytesRead) += request.bytes;
    }
    stats.totalLatency += curTick() - done.start;
    on_done(request);
}

DrainState dma_port::drain()
{
    return pending ? DrainState::Draining : DrainState::Drained;
}

void dma_port::drainResume()
{
    wake();
}

} // namespace gem5::cowarp
