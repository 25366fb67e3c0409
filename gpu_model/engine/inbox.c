#include "gpu_model/engine/inbox.h"

#include <stdlib.h>
#include <string.h>

// With fewer events than this, counting them by cycle costs more than it saves.
enum { FEW_EVENTS = 8 };

bool cw_inbox_init(cw_inbox *inbox, size_t capacity)
{
    *inbox = (cw_inbox){CW_NEVER, malloc(capacity * sizeof(cw_entry)), 0, capacity};
    return inbox->entries != NULL;
}

void cw_inbox_release(cw_inbox *inbox)
{
    free(inbox->entries);
}

// The second half is room for sorting.
bool cw_agenda_init(cw_agenda *agenda, size_t capacity)
{
    *agenda = (cw_agenda){.storage = malloc((2 * capacity + 1) * sizeof(cw_entry))};
    return agenda->storage != NULL;
}

void cw_agenda_release(cw_agenda *agenda)
{
    free(agenda->storage);
}

static bool precedes(cw_entry a, cw_entry b)
{
    return a.cycle < b.cycle || (a.cycle == b.cycle && a.order < b.order);
}

// Puts an entry among the sorted ones from `first` to `end`, which grow by one.
static void insert(const cw_entry *first, cw_entry *end, cw_entry entry)
{
    for (; end > first && precedes(entry, end[-1]); end--)
        *end = end[-1];
    *end = entry;
}

static void sort_by_cycle(cw_entry *to, const cw_entry *from, size_t count, cw_time first,
                          cw_time until)
{
    uint32_t places[CW_LONGEST_WINDOW + 1];
    memset(places, 0, (until - first + 1) * sizeof *places);
    for (size_t i = 0; i < count; i++)
        places[from[i].cycle - first + 1]++;
    for (size_t day = 1; day < until - first; day++)
        places[day] += places[day - 1];
    for (size_t i = 0; i < count; i++)
        to[places[from[i].cycle - first]++] = from[i];
}

// Returns how many it moved.
static size_t move_due(cw_entry *to, cw_inbox *inbox, cw_time until)
{
    size_t moved = 0, kept = 0;
    cw_time next = CW_NEVER;
    for (size_t i = 0; i < inbox->count; i++) {
        const cw_entry entry = inbox->entries[i];
        const bool due = entry.cycle < until;
        to[moved] = inbox->entries[kept] = entry;
        moved += due;
        kept += !due;
        next = cw_min(next, due ? CW_NEVER : entry.cycle);
    }
    inbox->count = kept;
    inbox->next_cycle = next;
    return moved;
}

void cw_agenda_open(cw_agenda *agenda, cw_inbox *inbox, cw_time until)
{
    const cw_time first = inbox->next_cycle;
    cw_entry *sorted = agenda->storage, *unsorted = sorted + inbox->count;
    const size_t count = first < until ? move_due(unsorted, inbox, until) : 0;
    if (count >= FEW_EVENTS) {
        sort_by_cycle(sorted, unsorted, count, first, until);
        unsorted = sorted; // but only within a cycle, where they mostly came in order
    }
    for (size_t i = 0; i < count; i++)
        insert(sorted, sorted + i, unsorted[i]);
    *agenda = (cw_agenda){agenda->storage, sorted, sorted + count, until};
    agenda->end->cycle = CW_NEVER;
}

void cw_agenda_add(cw_agenda *agenda, cw_inbox *inbox, cw_event *event)
{
    if (event->cycle >= agenda->until) {
        cw_inbox_add(inbox, cw_entry_of(event));
        return;
    }
    size_t waiting = (size_t)(agenda->end - agenda->next);
    if (agenda->end == agenda->storage + 2 * inbox->capacity) {
        agenda->next = memmove(agenda->storage, agenda->next, waiting * sizeof(cw_entry));
        agenda->end = agenda->next + waiting;
    }
    insert(agenda->next, agenda->end++, cw_entry_of(event));
    agenda->end->cycle = CW_NEVER;
}

void cw_agenda_close(cw_agenda *agenda, cw_inbox *inbox)
{
    for (; agenda->next < agenda->end; agenda->next++)
        cw_inbox_add(inbox, *agenda->next);
}
