#include "gpu_model/mem/l1.h"

bool cw_l1_init(cw_l1 *l1, const cw_config *config)
{
    uint64_t ways = config->l1_bytes / config->l1_sets / CW_LINE_BYTES;
    size_t count = ways * config->l1_sets;
    *l1 = (cw_l1){0};
    if (!cw_region_reserve(&l1->storage, count * (CW_LINE_BYTES + sizeof(cw_l1_line))))
        return false;
    l1->data = l1->storage.base;
    l1->lines = (cw_l1_line *)(l1->data + count * CW_LINE_BYTES);
    return cw_tags_init(&l1->tags, (uint32_t)config->l1_sets, (uint32_t)ways);
}

void cw_l1_release(cw_l1 *l1)
{
    cw_region_release(&l1->storage);
    cw_tags_release(&l1->tags);
}

cw_l1_line *cw_l1_allocate(cw_l1 *l1, uint32_t line)
{
    uint32_t set = cw_tags_set(&l1->tags, line), way = cw_tags_victim(&l1->tags, set);
    cw_tags_place(&l1->tags, set, way, line);
    cw_l1_line *held = &l1->lines[cw_tags_slot(&l1->tags, set, way)];
    *held = (cw_l1_line){.set = set, .way = way};
    return held;
}

void cw_l1_fill(cw_l1 *l1, cw_l1_line *held, const cw_packet *reply)
{
    if (!cw_tags_holds(&l1->tags, held->set, held->way, reply->line))
        return;
    unsigned expected = 0;
    for (unsigned sector = 0; sector < CW_LINE_SECTORS; sector++)
        expected |= (unsigned)(held->fills[sector] == reply) << sector;
    expected &= held->filling;
    held->filling ^= expected;
    cw_copy_sectors(cw_l1_data(l1, held), reply->data, expected);
    held->valid |= expected;
}
