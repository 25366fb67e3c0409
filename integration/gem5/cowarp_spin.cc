#include "cowarp_spin.h"

#include "arch/generic/isa.hh"
#include "cpu/base.hh"
#include "cpu/thread_context.hh"
#include "sim/process.hh"

namespace gem5::cowarp
{

namespace
{

constexpr uint64_t least_misses = 256; // enough to meet each step of a short loop again

std::vector<uint8_t> registers_of(ThreadContext &thread)
{
    const Addr place[] = {thread.pcState().instAddr(), thread.pcState().microPC()};
    const auto *first = reinterpret_cast<const uint8_t *>(place);
    std::vector<uint8_t> all(first, first + sizeof place);
    for (const RegClass *kind : thread.getIsaPtr()->regClasses()) {
        if (kind->type() == MiscRegClass) // which has the clocks
            continue;
        for (const RegId &id : *kind) {
            all.resize(all.size() + kind->regBytes());
            thread.getReg(id, all.data() + all.size() - kind->regBytes());
        }
    }
    return all;
}

double effects_of(ThreadContext &thread)
{
    return thread.getCpuPtr()->commitStats[thread.threadId()]->numStoreInsts.value() +
           thread.getProcessPtr()->numSyscalls.value();
}

} // namespace

void spin_watch::remember(ThreadContext &thread)
{
    effects = effects_of(thread);
    registers = registers_of(thread);
    since = curTick();
    misses = 0;
}

Tick spin_watch::look(ThreadContext &thread)
{
    if (effects_of(thread) != effects) {
        most_misses = least_misses;
        remember(thread);
    } else if (registers_of(thread) == registers) {
        misses = 0;
        return curTick() - since;
    } else if (++misses > most_misses) {
        most_misses *= 2;
        remember(thread);
    }
    return 0;
}

} // namespace gem5::cowarp
