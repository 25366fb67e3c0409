#include "cowarp_driver.h"

#include "cowarp_gpu.h"

#include "cpu/thread_context.hh"
#include "sim/fd_entry.hh"
#include "sim/process.hh"

#include <cerrno>

namespace gem5
{

constexpr unsigned doorbell_request = 0x4357; // see docs/cpu.md

CowarpDriver::CowarpDriver(const CowarpDriverParams &params)
    : EmulatedDriver(params), gpu(*params.gpu)
{
}

int CowarpDriver::open(ThreadContext *thread, int, int)
{
    Process &process = *thread->getProcessPtr();
    if (!gpu.admit(process))
        return -EBUSY;
    return process.fds->allocFD(std::make_shared<DeviceFDEntry>(this, filename));
}

int CowarpDriver::ioctl(ThreadContext *thread, unsigned request, Addr mailbox)
{
    if (request != doorbell_request)
        return -ENOTTY;
    if (!gpu.admit(*thread->getProcessPtr()))
        return -EBUSY;
    gpu.ring(*thread, mailbox);
    return 0;
}

} // namespace gem5
