// The memory of a process in gem5's SE mode, by its virtual addresses.
#ifndef COWARP_GEM5_MEMORY_H
#define COWARP_GEM5_MEMORY_H

#include "base/types.hh"

#include <optional>
#include <vector>

namespace gem5
{

class Process;

namespace cowarp
{

// Bytes within one cache line.
struct line_part {
    Addr physical;
    uint32_t offset, bytes; // within what was asked for
};

// Nothing if the process lacks any of the bytes. Pages that it has never touched are given memory.
std::optional<std::vector<line_part>> locate(Process &process, Addr address, uint64_t bytes);

// These take no time, see what is in any cache, and fail as `locate` does.
bool peek(Process &process, Addr address, void *to, uint64_t bytes);
bool poke(Process &process, Addr address, const void *from, uint64_t bytes);

} // namespace cowarp
} // namespace gem5

#endif
