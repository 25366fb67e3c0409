// Tells a thread that spins from one that works, by looking at it now and then.
#ifndef COWARP_GEM5_SPIN_H
#define COWARP_GEM5_SPIN_H

#include "base/types.hh"

#include <vector>

namespace gem5
{

class ThreadContext;

namespace cowarp
{

class spin_watch
{
  public:
    // How long ago the thread had the very registers that it has now, with no store or system call
    // since. 0 if that is not known.
    Tick look(ThreadContext &thread);

  private:
    void remember(ThreadContext &thread);

    double effects = -1; // its stores and system calls so far
    std::vector<uint8_t> registers;
    Tick since = 0;
    // A loop is found however long it is, since each state is kept twice as long as the last.
    uint64_t misses = 0, most_misses = 0;
};

} // namespace cowarp
} // namespace gem5

#endif
