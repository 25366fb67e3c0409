#include "gpu_model/core/texture_unit.h"

enum { NONE = UINT16_MAX, BUCKETS = 64 };

static const uint32_t pool_taps[CW_FETCH_SIZES] = {CW_LANES, 4 * CW_LANES, CW_WARP_TAPS};

typedef struct wanted_line {
    uint32_t line;
    uint16_t first_tap, next_in_bucket;
    uint8_t sectors;
} wanted_line;

// The lines of the fetch in hand, in the order in which its taps first touch them.
typedef struct cw_texture_hand {
    uint32_t count, taken;
    uint16_t buckets[BUCKETS];
    wanted_line lines[CW_WARP_TAPS];
    _Alignas(cw_fetch) uint8_t plan[]; // a fetch of any size
} cw_texture_hand;

static size_t hand_bytes(void)
{
    return sizeof(cw_texture_hand) + cw_fetch_bytes(CW_WARP_TAPS);
}

void cw_texture_unit_init(cw_texture_unit *unit, const cw_config *config, cw_arena *arena)
{
    *unit = (cw_texture_unit){.config = config};
    for (unsigned i = 0; i < CW_FETCH_SIZES; i++)
        cw_pool_init(&unit->fetches[i], arena, cw_fetch_bytes(pool_taps[i]),
                     config->texture_in_flight);
    cw_arena_promise(arena, hand_bytes());
}

cw_time cw_texture_unit_book(cw_texture_unit *unit, uint64_t passes, cw_time now)
{
    unit->free_cycle = cw_max(unit->free_cycle, now) +
                       passes * cw_divide_up(CW_LANES, unit->config->texture_lanes);
    return unit->free_cycle - 1;
}

static cw_pool *pool_for(cw_texture_unit *unit, const cw_fetch *fetch)
{
    unsigned size = 0;
    while (size + 1 < CW_FETCH_SIZES && fetch->tap_count > pool_taps[size])
        size++;
    return &unit->fetches[size];
}

static wanted_line *want(cw_texture_hand *hand, uint32_t line)
{
    uint16_t *bucket = &hand->buckets[line * 0x9e3779b1U / (UINT32_MAX / BUCKETS + 1)];
    for (uint16_t i = *bucket; i != NONE; i = hand->lines[i].next_in_bucket)
        if (hand->lines[i].line == line)
            return &hand->lines[i];
    hand->lines[hand->count] = (wanted_line){line, NONE, *bucket, 0};
    *bucket = (uint16_t)hand->count++;
    return &hand->lines[*bucket];
}

// Links the taps of each line.
static void list_lines(cw_texture_hand *hand, cw_fetch *fetch)
{
    hand->count = hand->taken = 0;
    memset(hand->buckets, UINT8_MAX, sizeof hand->buckets);
    for (uint32_t i = 0; i < fetch->tap_count; i++) {
        cw_tap *tap = &fetch->taps[i];
        if (!tap->bytes)
            continue;
        wanted_line *wanted = want(hand, (uint32_t)(tap->address / CW_LINE_BYTES));
        wanted->sectors |= cw_tap_sector(tap);
        tap->next = wanted->first_tap;
        wanted->first_tap = (uint16_t)i;
    }
}

cw_fetch *cw_texture_unit_start(cw_texture_unit *unit, cw_warp *warp, uint32_t lanes,
                                cw_counters *counters)
{
    if (!unit->hand)
        unit->hand = cw_arena_take(unit->fetches->arena, hand_bytes());
    cw_fetch *plan = (cw_fetch *)unit->hand->plan;
    if (!cw_fetch_plan(plan, warp, lanes, counters))
        return NULL;
    list_lines(unit->hand, plan);
    unit->in_flight++;
    return memcpy(cw_pool_take(pool_for(unit, plan)), plan, cw_fetch_bytes(plan->tap_count));
}

bool cw_texture_unit_next(cw_texture_unit *unit, cw_piece *piece)
{
    cw_texture_hand *hand = unit->hand;
    if (hand->taken == hand->count)
        return false;
    const wanted_line *wanted = &hand->lines[hand->taken++];
    const cw_quad bits = (cw_quad){1, 2, 4, 8} & wanted->sectors;
    const uint32_t taps = (uint32_t)wanted->first_tap << CW_LINE_SECTORS;
    *piece = (cw_piece){.sector_lanes = (bits | taps) & (cw_quad)(bits != 0),
                        .line = wanted->line,
                        .sectors = wanted->sectors};
    return true;
}

void cw_texture_unit_deliver(cw_fetch *fetch, uint32_t sector_lanes, const uint8_t *line)
{
    for (uint32_t i = sector_lanes >> CW_LINE_SECTORS; i != NONE; i = fetch->taps[i].next) {
        cw_tap *tap = &fetch->taps[i];
        if (sector_lanes & cw_tap_sector(tap))
            cw_tap_read(tap, line + tap->address % CW_LINE_BYTES);
    }
}

void cw_texture_unit_finish(cw_texture_unit *unit, cw_fetch *fetch, const cw_inst *inst,
                            const cw_banks *banks)
{
    cw_fetch_filter(fetch, inst, banks);
    unit->in_flight--;
    cw_pool_give(pool_for(unit, fetch), fetch);
}
