// The GPU's doorbell: a file under /dev that takes one ioctl.
#ifndef COWARP_GEM5_DRIVER_H
#define COWARP_GEM5_DRIVER_H

#include "base/types.hh"
#include "params/CowarpDriver.hh"
#include "sim/emul_driver.hh"

namespace gem5
{

class CowarpDriver : public EmulatedDriver
{
  public:
    explicit CowarpDriver(const CowarpDriverParams &params);

    int open(ThreadContext *thread, int mode, int flags) override;
    int ioctl(ThreadContext *thread, unsigned request, Addr mailbox) override;

  private:
    CowarpGpu &gpu;
};

} // namespace gem5

#endif
