// A slice's set-up, and what happens to it from outside the stream of packets.
#include "gpu_model/mem/l2_parts.h"

#include <stdlib.h>

uint64_t cw_l2_sets(const cw_config *config)
{
    uint64_t slices = config->dram_channels * config->l2_slices_per_channel;
    return config->l2_bytes / slices / config->l2_ways / config->l2_line_bytes;
}

static cw_l2_rules rules_of(const cw_config *config)
{
    return (cw_l2_rules){
        .shape = cw_line_shape_of(config->l2_line_bytes, config->l2_sectored),
        .replacement = (uint8_t)config->l2_replacement,
        .allocation = (uint8_t)config->l2_allocation,
        .write_policy = (uint8_t)config->l2_write_policy,
        .write_allocation = (uint8_t)config->l2_write_allocation,
        .counts_sectors = config->l2_miss_unit == CW_MISS_SECTOR && config->l2_sectored,
        .perfect = config->l2_perfect,
        .merge_limit = (uint16_t)config->l2_merge_limit,
    };
}

static bool are_usual(const cw_l2_rules *rules)
{
    const cw_l2_rules *usual = &cw_usual_l2_rules;
    return cw_same_shape(rules->shape, usual->shape) && rules->replacement == usual->replacement &&
           rules->allocation == usual->allocation && rules->write_policy == usual->write_policy &&
           rules->write_allocation == usual->write_allocation &&
           rules->counts_sectors == usual->counts_sectors && rules->perfect == usual->perfect &&
           rules->merge_limit == usual->merge_limit;
}

static cw_l2_way way_of(uint64_t clock_parts, uint64_t width)
{
    return (cw_l2_way){.sector_parts = width ? clock_parts * CW_SECTOR_BYTES / width : 0};
}

bool cw_l2_init(cw_l2 *slice, const cw_config *config, cw_process *owner, cw_channel *channel,
                uint32_t index)
{
    const cw_l2_rules rules = rules_of(config);
    const bool has_table = rules.allocation != CW_L2_ON_MISS;
    uint64_t sets = cw_l2_sets(config);
    uint64_t slots = cw_max(sets * config->l2_ways,
                            has_table ? config->l2_miss_registers << rules.shape.split : 1);
    uint64_t clock_parts = (config->sm_clock_khz << CW_PART_BITS) / config->l2_clock_khz;
    uint32_t ring_size = 1;
    while (ring_size < (config->sm_count + 1) * config->xbar_credits)
        ring_size *= 2;
    *slice = (cw_l2){
        .config = config,
        .owner = owner,
        .channel = channel,
        .map = cw_address_map_of(config),
        .index = index,
        .far_cycles = config->l2_perfect ? 0 : (uint32_t)config->l2_far_latency,
        .rules = rules,
        .has_usual_rules = are_usual(&rules),
        .lines = calloc(slots, sizeof(cw_l2_line)),
        .waiting = malloc(ring_size * sizeof(cw_packet *)),
        .ring_mask = ring_size - 1,
        .clock_parts = clock_parts,
        .far_way = way_of(clock_parts, config->l2_far_bytes),
        .write_way = way_of(clock_parts, config->l2_write_bytes),
        .sector_parts = clock_parts * CW_SECTOR_BYTES / config->l2_port_bytes,
    };
    if (!slice->lines || !slice->waiting ||
        !cw_tags_init(&slice->tags, (uint32_t)sets, (uint32_t)config->l2_ways))
        return false;
    slice->tags.index = (uint32_t)config->l2_index;
    slice->tags.replacement = cw_replacements[rules.replacement];
    return !has_table ||
           cw_miss_table_init(&slice->miss_table, rules.shape, config->l2_miss_registers);
}

void cw_l2_release(cw_l2 *slice)
{
    free(slice->lines);
    free(slice->waiting);
    cw_tags_release(&slice->tags);
    cw_tags_release(&slice->miss_table);
}

CW_FOLDED void install(cw_l2 *slice, const cw_l2_rules *rules, uint32_t slice_line,
                       unsigned sectors, bool evict_first)
{
    const cw_line_shape shape = rules->shape;
    for (unsigned part; sectors && rules->allocation != CW_L2_NEVER; sectors ^= part) {
        part = shape.split ? sectors & cw_whole_part(shape, sectors) : sectors;
        cw_place place = cw_find_part(shape, &slice->tags, slice_line, part);
        if (place.way == CW_NO_WAY) {
            cw_tags_allocate(&slice->tags, &place, slice_line);
            if (rules->takes_hints)
                *cw_tags_age(&slice->tags, place) &= ~CW_AGE_LASTING;
        }
        cw_tags_sectors(&slice->tags, place)->valid |= cw_moving_with(shape, part);
        cw_l2_touch(rules, &slice->tags, place, evict_first);
    }
}

void cw_l2_install(cw_l2 *slice, uint32_t slice_line, unsigned sectors, bool evict_first)
{
    if (slice->has_usual_rules)
        install(slice, &cw_usual_l2_rules, slice_line, sectors, evict_first);
    else
        install(slice, &slice->rules, slice_line, sectors, evict_first);
}

void cw_l2_preload(cw_l2 *slice, uint32_t slice_line, unsigned sectors)
{
    if (slice->twin)
        cw_l2_drop_copy(slice, slice_line, sectors);
    if (slice->config->copy_fills_l2)
        cw_l2_install(slice, slice_line, sectors, false);
}

void cw_l2_flush(cw_l2 *slice)
{
    cw_tags_reset(&slice->tags, slice->tags.ways);
}
