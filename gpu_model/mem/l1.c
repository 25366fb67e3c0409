#include "gpu_model/mem/l1.h"

static size_t storage_bytes(const cw_l1 *l1)
{
    return l1->line_count * (CW_LINE_BYTES + sizeof(cw_l1_fills));
}

bool cw_l1_init(cw_l1 *l1, const cw_config *config, cw_arena *arena)
{
    uint64_t ways = config->l1_bytes / config->l1_sets / CW_LINE_BYTES;
    *l1 = (cw_l1){.arena = arena, .line_count = ways * config->l1_sets};
    cw_arena_promise(arena, storage_bytes(l1));
    return cw_tags_init(&l1->tags, (uint32_t)config->l1_sets, (uint32_t)ways);
}

void cw_l1_release(cw_l1 *l1)
{
    cw_tags_release(&l1->tags);
}

void cw_l1_invalidate(cw_l1 *l1, uint32_t ways)
{
    if (!l1->data) {
        l1->data = cw_arena_take(l1->arena, storage_bytes(l1));
        l1->fills = (cw_l1_fills *)(l1->data + l1->line_count * CW_LINE_BYTES);
    }
    cw_tags_reset(&l1->tags, ways);
}

void cw_l1_fill(cw_l1 *l1, cw_place place, const cw_packet *reply)
{
    if (cw_tags_line(&l1->tags, place) != reply->line)
        return;
    const cw_l1_fills *fills = cw_l1_fills_of(l1, place);
    cw_sectors *state = cw_tags_sectors(&l1->tags, place);
    unsigned expected = 0;
    for (unsigned sector = 0; sector < CW_LINE_SECTORS; sector++)
        expected |= (unsigned)(fills->reads[sector] == reply) << sector;
    expected &= state->pending & reply->sectors;
    state->pending ^= expected;
    state->valid |= expected;
    cw_copy_sectors(cw_l1_data(l1, place), reply->data, expected);
}
