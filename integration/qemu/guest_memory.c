#include "integration/qemu/guest_memory.h"

#include "gpu_model/array.h"

#include <stdatomic.h>
#include <stdio.h>
#include <sys/syscall.h>

typedef struct area {
    uint64_t start, end;
    bool writable;
} area;

// The readable ones, ascending.
static struct {
    area *at;
    size_t count, capacity;
    atomic_bool current; // none has been taken away since they were read
} areas;

static void read_areas(void)
{
    areas.current = true;
    areas.count = 0;
    FILE *maps = fopen("/proc/self/maps", "re");
    if (!maps)
        return;
    char *line = NULL, *rest;
    for (size_t room = 0; getline(&line, &room, maps) > 0;) { // START-END rwxp ...
        const uint64_t start = strtoull(line, &rest, 16), end = strtoull(rest + 1, &rest, 16);
        if (rest[1] == 'r' &&
            cw_array_make_room(&areas.at, &areas.capacity, areas.count, sizeof *areas.at))
            areas.at[areas.count++] = (area){start, end, rest[2] == 'w'};
    }
    free(line);
    (void)fclose(maps);
}

static int compare(const void *address, const void *element)
{
    const area *in = element;
    return (*(const uint64_t *)address >= in->end) - (*(const uint64_t *)address < in->start);
}

static bool areas_hold(uint64_t address, uint64_t end, bool writes)
{
    while (address < end) {
        const area *in =
            areas.count ? bsearch(&address, areas.at, areas.count, sizeof *in, compare) : NULL;
        if (!in || (writes && !in->writable))
            return false;
        address = in->end;
    }
    return true;
}

bool cw_guest_has(uint64_t address, uint64_t bytes, bool writes)
{
    uint64_t end;
    if (__builtin_add_overflow(address, bytes, &end))
        return false;
    if (areas.current && areas_hold(address, end, writes))
        return true;
    read_areas();
    return areas_hold(address, end, writes);
}

void cw_guest_memory_follow(int64_t call)
{
    if (call == SYS_mmap || call == SYS_munmap || call == SYS_mremap || call == SYS_mprotect ||
        call == SYS_brk || call == SYS_shmdt)
        areas.current = false;
}
