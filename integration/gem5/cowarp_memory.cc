#include "cowarp_memory.h"

#include "base/chunk_generator.hh"
#include "mem/page_table.hh"
#include "sim/process.hh"
#include "sim/system.hh"

namespace gem5::cowarp
{

std::optional<std::vector<line_part>> locate(Process &process, Addr address, uint64_t bytes)
{
    if (bytes > UINT32_MAX || address + bytes < address)
        return std::nullopt;
    EmulationPageTable &table = *process.pTable;
    std::vector<line_part> parts;
    for (ChunkGenerator part(address, bytes, process.system->cacheLineSize()); !part.done();
         part.next()) {
        Addr physical;
        if (!table.translate(part.addr(), physical) &&
            !(process.fixupFault(part.addr()) && table.translate(part.addr(), physical)))
            return std::nullopt;
        parts.push_back({physical, uint32_t(part.complete()), uint32_t(part.size())});
    }
    return parts;
}

bool peek(Process &process, Addr address, void *to, uint64_t bytes)
{
    const auto parts = locate(process, address, bytes);
    if (!parts)
        return false;
    for (const line_part &part : *parts)
        process.system->physProxy.readBlob(part.physical, static_cast<uint8_t *>(to) + part.offset,
                                           part.bytes);
    return true;
}

bool poke(Process &process, Addr address, const void *from, uint64_t bytes)
{
    const auto parts = locate(process, address, bytes);
    if (!parts)
        return false;
    for (const line_part &part : *parts)
        process.system->physProxy.writeBlob(
            part.physical, static_cast<const uint8_t *>(from) + part.offset, part.bytes);
    return true;
}

} // namespace gem5::cowarp
