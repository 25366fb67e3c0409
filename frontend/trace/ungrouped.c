// The body of a .trace, as the tracer writes it: the lines of all warps interleaved, each after its
// block and warp. They are sorted by warp first, through a temporary file if they are many.
#include "frontend/base/spill.h"
#include "frontend/trace/body.h"
#include "gpu_model/array.h"

#include <errno.h>
#include <inttypes.h>
#include <search.h>

enum { MOST_HELD_BYTES = 64 << 20 };

typedef struct extent {
    uint64_t offset, bytes;
} extent;

// Each kept line is this, its text and a newline.
typedef struct line_head {
    uint64_t number, length;
} line_head;

typedef struct warp_text {
    uint32_t key[4]; // z, y, x, warp
    uint64_t first_line;
    bool has_half_a_copy;
    extent *spilled; // these come before `held`
    size_t spilled_count, spilled_capacity;
    char *held;
    size_t held_bytes, held_capacity;
} warp_text;

typedef struct ungrouped_body {
    trace_body body;
    trace_lines *lines; // NULL once all have been read
    uint64_t line_number;
    cw_spill spill;
    void *tree;
    warp_text **warps;
    size_t warp_count, warp_capacity, held_bytes;

    size_t next_warp, block_end, next_extent;
    warp_text *warp;
    char *text; // being given out
    size_t text_at, text_bytes;
} ungrouped_body;

static int compare_warps(const void *left, const void *right)
{
    const uint32_t *a = left, *b = right;
    int i = 0;
    while (i < 3 && a[i] == b[i])
        i++;
    return (a[i] > b[i]) - (a[i] < b[i]);
}

static int compare_pointed(const void *left, const void *right)
{
    return compare_warps(*(void *const *)left, *(void *const *)right);
}

static warp_text *find_warp(ungrouped_body *sorter, const uint32_t key[4])
{
    warp_text **found = tfind(key, &sorter->tree, compare_warps);
    if (found)
        return *found;
    if (!cw_array_make_room(&sorter->warps, &sorter->warp_capacity, sorter->warp_count,
                            sizeof(warp_text *)))
        return NULL;
    warp_text *made = calloc(1, sizeof *made);
    if (!made)
        return NULL;
    memcpy(made->key, key, sizeof made->key);
    made->first_line = sorter->line_number;
    if (tsearch(made, &sorter->tree, compare_warps))
        return sorter->warps[sorter->warp_count++] = made;
    free(made);
    return NULL;
}

static bool spill_all(ungrouped_body *sorter, cw_error *error)
{
    for (size_t i = 0; i < sorter->warp_count; i++) {
        warp_text *warp = sorter->warps[i];
        if (!warp->held)
            continue;
        if (!cw_array_make_room(&warp->spilled, &warp->spilled_capacity, warp->spilled_count,
                                sizeof(extent)))
            return cw_fail(error, "out of memory");
        warp->spilled[warp->spilled_count++] = (extent){sorter->spill.bytes, warp->held_bytes};
        if (!cw_spill_append(&sorter->spill, warp->held, warp->held_bytes, error))
            return false;
        free(warp->held);
        warp->held = NULL;
        warp->held_bytes = warp->held_capacity = 0;
    }
    sorter->held_bytes = 0;
    return true;
}

static bool hold(ungrouped_body *sorter, warp_text *warp, trace_cursor line, cw_error *error)
{
    const line_head head = {sorter->line_number, (uint64_t)(line.end - line.at)};
    const size_t bytes = sizeof head + head.length + 1;
    if (!cw_array_make_room(&warp->held, &warp->held_capacity, warp->held_bytes + bytes, 1))
        return cw_fail(error, "out of memory");
    char *to = warp->held + warp->held_bytes;
    memcpy(to, &head, sizeof head);
    memcpy(to + sizeof head, line.at, head.length);
    to[bytes - 1] = '\n';
    warp->held_bytes += bytes;
    sorter->held_bytes += bytes;
    return sorter->held_bytes < MOST_HELD_BYTES || spill_all(sorter, error);
}

// Numbers that the header does not announce may come before the PC. The mask, which follows it, is
// the first word of eight digits that is followed by a 0 or a 1.
static bool skip_to_pc(trace_cursor *line, cw_error *error)
{
    trace_cursor ahead = *line;
    cw_span pc = trace_word(&ahead), mask = trace_word(&ahead);
    for (cw_span results; (results = trace_word(&ahead)).length; pc = mask, mask = results) {
        if (mask.length == 8 && results.length == 1 && (results.start[0] | 1) == '1') {
            line->at = pc.start;
            return true;
        }
    }
    return cw_fail(error, "the line has no PC and mask of eight digits after its block and warp");
}

static bool take_line(ungrouped_body *sorter, trace_cursor line, cw_error *error)
{
    static const int places[4] = {2, 1, 0, 3};
    uint32_t key[4];
    for (int i = 0; i < 4; i++) {
        uint64_t number;
        if (!cw_trace_count(
                &line, i ? "the number of a block or warp" : "#BEGIN_TB or the number of a block",
                UINT32_MAX, &number, error))
            return false;
        key[places[i]] = (uint32_t)number;
    }
    warp_text *warp = find_warp(sorter, key);
    if (!warp)
        return cw_fail(error, "out of memory");
    if (!skip_to_pc(&line, error))
        return false;
    // LDGSTS is written twice, with its shared address first; ARRIVES.LDGSTSBAR is not.
    const char *copy = memmem(line.at, (size_t)(line.end - line.at), "LDGSTS", 6);
    if (copy && trace_is_blank(copy[-1]) && (warp->has_half_a_copy ^= true))
        return true;
    return hold(sorter, warp, line, error);
}

static bool sort(ungrouped_body *sorter, cw_error *error)
{
    for (;;) {
        trace_cursor line;
        const trace_found found = cw_trace_lines_next(sorter->lines, &line, error);
        sorter->line_number = cw_trace_lines_number(sorter->lines);
        if (found == TRACE_END)
            break;
        if (found == TRACE_FAILED || (*line.at != '#' && !take_line(sorter, line, error)))
            return false;
    }
    sorter->lines = NULL;
    if (sorter->warp_count)
        qsort(sorter->warps, sorter->warp_count, sizeof(warp_text *), compare_pointed);
    return true;
}

static trace_found next_block(trace_body *body, uint32_t at[3], cw_error *error)
{
    ungrouped_body *sorter = (ungrouped_body *)body;
    if (sorter->lines && !sort(sorter, error))
        return TRACE_FAILED;
    if (sorter->next_warp == sorter->warp_count)
        return TRACE_END;
    const warp_text *first = sorter->warps[sorter->next_warp];
    while (sorter->block_end < sorter->warp_count &&
           memcmp(sorter->warps[sorter->block_end]->key, first->key, 3 * sizeof(uint32_t)) == 0)
        sorter->block_end++;
    for (int axis = 0; axis < 3; axis++)
        at[axis] = first->key[2 - axis];
    sorter->line_number = first->first_line;
    return TRACE_FOUND;
}

static trace_found next_warp(trace_body *body, uint64_t *warp, cw_error *error)
{
    (void)error;
    ungrouped_body *sorter = (ungrouped_body *)body;
    if (sorter->next_warp == sorter->block_end)
        return TRACE_END;
    sorter->warp = sorter->warps[sorter->next_warp++];
    sorter->next_extent = 0;
    sorter->line_number = sorter->warp->first_line;
    *warp = sorter->warp->key[3];
    return TRACE_FOUND;
}

static trace_found next_text(ungrouped_body *sorter, cw_error *error)
{
    warp_text *warp = sorter->warp;
    free(sorter->text);
    sorter->text_at = 0;
    if (sorter->next_extent == warp->spilled_count) {
        sorter->text = warp->held;
        sorter->text_bytes = warp->held_bytes;
        warp->held = NULL;
        warp->held_bytes = 0;
        return sorter->text_bytes ? TRACE_FOUND : TRACE_END;
    }
    const extent part = warp->spilled[sorter->next_extent++];
    sorter->text = malloc(part.bytes);
    sorter->text_bytes = part.bytes;
    if (sorter->text && cw_spill_read(&sorter->spill, part.offset, sorter->text, part.bytes))
        return TRACE_FOUND;
    cw_fail(error, "cannot read a temporary file back: %s", strerror(errno));
    return TRACE_FAILED;
}

static trace_found next_line(trace_body *body, trace_cursor *line, cw_error *error)
{
    ungrouped_body *sorter = (ungrouped_body *)body;
    const trace_found found =
        sorter->text_at < sorter->text_bytes ? TRACE_FOUND : next_text(sorter, error);
    if (found != TRACE_FOUND)
        return found;
    line_head head;
    memcpy(&head, sorter->text + sorter->text_at, sizeof head);
    line->at = sorter->text + sorter->text_at + sizeof head;
    line->end = line->at + head.length;
    sorter->text_at += sizeof head + head.length + 1;
    sorter->line_number = head.number;
    return TRACE_FOUND;
}

static void add_place(const trace_body *body, cw_error *error)
{
    cw_fail_more(error, ":%" PRIu64, ((const ungrouped_body *)body)->line_number);
}

static void free_warp(void *node)
{
    warp_text *warp = node;
    free(warp->spilled);
    free(warp->held);
    free(warp);
}

static void close_body(trace_body *body)
{
    ungrouped_body *sorter = (ungrouped_body *)body;
    tdestroy(sorter->tree, free_warp);
    cw_spill_release(&sorter->spill);
    free(sorter->warps);
    free(sorter->text);
    free(sorter);
}

trace_body *cw_trace_ungrouped_body(trace_lines *lines)
{
    ungrouped_body *sorter = malloc(sizeof *sorter);
    if (sorter)
        *sorter = (ungrouped_body){
            .body = {next_block, next_warp, next_line, add_place, close_body}, .lines = lines};
    return (trace_body *)sorter;
}
