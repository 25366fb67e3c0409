#include "gpu_model/mem/l1.h"

bool cw_l1_init(cw_l1 *l1, const cw_config *config)
{
    uint64_t ways = config->l1_bytes / config->l1_sets / CW_LINE_BYTES;
    size_t count = ways * config->l1_sets;
    *l1 = (cw_l1){0};
    if (!cw_region_reserve(&l1->storage, count * (CW_LINE_BYTES + sizeof(cw_l1_fills))))
        return false;
    l1->data = l1->storage.base;
    l1->fills = (cw_l1_fills *)(l1->data + count * CW_LINE_BYTES);
    return cw_tags_init(&l1->tags, (uint32_t)config->l1_sets, (uint32_t)ways);
}

void cw_l1_release(cw_l1 *l1)
{
    cw_region_release(&l1->storage);
    cw_tags_release(&l1->tags);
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
