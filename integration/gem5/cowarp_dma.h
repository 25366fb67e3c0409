// The GPU's way into gem5's memory system. It sends a line in each cycle, and keeps the order that
// PCIe does: nothing passes a write, and anything may pass a read.
//
// gem5's own DmaPort keeps no order and has no atomics.
#ifndef COWARP_GEM5_DMA_H
#define COWARP_GEM5_DMA_H

#include "cowarp_memory.h"

#include "base/statistics.hh"
#include "mem/port.hh"
#include "params/CowarpGpu.hh"
#include "sim/clocked_object.hh"

#include <deque>
#include <functional>
#include <memory>

struct cw_port_request;

namespace gem5::cowarp
{

class dma_port : public RequestPort, public Drainable
{
  public:
    using completion = std::function<void(const cw_port_request &)>;

    dma_port(ClockedObject &device, const CowarpGpuParams &params, completion on_done);

    // `parts` are where the request's bytes lie; there is at least one.
    void start(const cw_port_request &request, std::vector<line_part> parts);

    DrainState drain() override;
    void drainResume() override;

  private:
    struct transfer {
        const cw_port_request &request;
        std::vector<line_part> parts;
        Tick start;
        size_t sent = 0, answered = 0;

        bool writes() const;
        bool is_long_read() const;
        bool is_claimed_early() const;
    };
    using queue = std::deque<std::shared_ptr<transfer>>;
    struct return_slip;

    bool recvTimingResp(PacketPtr packet) override;
    void recvReqRetry() override;

    void wake();
    void tick();
    PacketPtr next_in_order();
    PacketPtr next_line(queue &from);
    PacketPtr next_claim();
    PacketPtr make_packet(const line_part &part, Request::Flags flags, MemCmd command) const;
    void send(PacketPtr packet);
    void finish(const transfer &done);

    ClockedObject &device;
    const CowarpGpuParams &params;
    const RequestorID requestor;
    const completion on_done;
    EventFunctionWrapper tick_event;
    Tick free_tick = 0; // the first in which another line may be sent

    // A long read steps out of the order once the writes before it are done, and then has every
    // second turn, so that a copy to the device holds nothing up.
    queue in_order, long_reads;
    bool long_reads_turn = false;

    // Writes are done one at a time, so a kernel's small ones would each wait for a miss. As in a
    // root complex, their lines are fetched while they queue.
    std::deque<line_part> unclaimed;
    unsigned claimed = 0; // lines whose writes have yet to be sent

    unsigned pending = 0, pending_writes = 0; // packets
    PacketPtr refused = nullptr;

    struct counts : statistics::Group {
        explicit counts(statistics::Group *parent);
        statistics::Scalar reads, writes, atomics, bytesRead, bytesWritten, claims, totalLatency;
        statistics::Formula avgLatency;
    } stats;
};

} // namespace gem5::cowarp

#endif
