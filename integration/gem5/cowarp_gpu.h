// cowarp's GPU on gem5's event queue, for one process in SE mode; see docs/gem5.md.
#ifndef COWARP_GEM5_GPU_H
#define COWARP_GEM5_GPU_H

#include "cowarp_dma.h"
#include "cowarp_spin.h"

#include <map>

struct cw_port;

namespace gem5
{

class CowarpGpu : public ClockedObject
{
  public:
    PARAMS(CowarpGpu);
    explicit CowarpGpu(const Params &params);

    Port &getPort(const std::string &port_name, PortID index) override;
    void init() override;
    void drainResume() override;
    void serialize(CheckpointOut &checkpoint) const override;

    // The first process to ask gets the GPU, with all its threads.
    bool admit(Process &process);

    // Suspends the thread until its mailbox has a result.
    void ring(ThreadContext &thread, Addr mailbox);

  private:
    struct waiter {
        ContextID thread; // which outlasts a switch of CPUs
        Tick since;
    };

    void set_options();
    void open_port();
    void serve(const cw_port_request &request);
    void complete(const cw_port_request &request);
    void release(Addr mailbox);
    void advance();
    void watch_for_spin();
    void carry_on(bool succeeded);
    void say_failure();
    void close_port();
    std::vector<ThreadContext *> guest_threads() const;

    cw_port *port;
    Process *guest = nullptr;
    bool failure_said = false;
    std::map<Addr, waiter> waiters; // by mailbox
    cowarp::dma_port dma;
    cowarp::spin_watch spin;
    EventFunctionWrapper advance_event, watch_event;

    struct counts : statistics::Group {
        explicit counts(statistics::Group *parent);
        statistics::Scalar doorbells, waits, waitTicks;
    } stats;
};

} // namespace gem5

#endif
