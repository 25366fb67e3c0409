// Turns a fetch's coordinates into texels and their weights, by the formulas in the CUDA
// programming guide's appendix on texture fetching.
#include "gpu_model/exec/cube.h"
#include "gpu_model/exec/lanes.h"
#include "gpu_model/exec/texture_object.h"
#include "gpu_model/exec/textures.h"

#include <string.h>

enum { FRACTION_BITS = 8, FRACTION_ONE = 1 << FRACTION_BITS };
enum { FILTER_BYTES = 8 }; // of a texel, in one pass
#define FARTHEST 0x1p48F

// One lane's fetch.
typedef struct sample {
    cw_fetch *fetch;
    const cw_texture_object *object;
    const cw_texture_descriptor *texture;
    cw_texture_use use;
    unsigned axes; // that both the instruction and the texture have
    bool normalised, failed;
    uint32_t layer, face, offsets;
    cw_channels at;
    float level;
} sample;

// The sources after the handle, in turn.
typedef struct reader {
    const cw_banks *banks;
    const cw_operand *next;
    uint64_t lane;
} reader;

static inline cw_channels read_words(reader *sources, unsigned count)
{
    cw_channels words = {0};
    for (unsigned i = 0; i < count; i++)
        words.bits[i] = (uint32_t)cw_lane_read(sources->banks, *sources->next++, sources->lane);
    return words;
}

// NaN gives 0.
static inline int64_t floor_of(double value)
{
    if (!(fabs(value) < FARTHEST))
        return value > 0 ? (int64_t)FARTHEST : value < 0 ? -(int64_t)FARTHEST : 0;
    const int64_t whole = (int64_t)value;
    return whole - (value < (double)whole);
}

static int64_t fixed_point(double value)
{
    return floor_of(value * FRACTION_ONE + 0.5);
}

// Brings an index within `size`. Returns false if it is on the border.
static bool apply_mode(int64_t *index, int64_t size, cw_address_mode mode)
{
    if (*index >= 0 && *index < size)
        return true;
    if (mode == CW_ADDRESS_CLAMP) {
        *index = *index < 0 ? 0 : size - 1;
    } else if (mode != CW_ADDRESS_BORDER) {
        const int64_t period = mode == CW_ADDRESS_WRAP ? size : 2 * size;
        const int64_t within = (*index % period + period) % period;
        *index = within < size ? within : period - 1 - within;
    }
    return mode != CW_ADDRESS_BORDER;
}

// Moves a texel beyond the edge of a face to the face that lies there.
static uint32_t cross_edge(uint32_t face, int64_t index[2], int64_t size)
{
    if (index[0] >= 0 && index[0] < size && index[1] >= 0 && index[1] < size)
        return face;
    float at[2] = {((float)index[0] + 0.5F) / (float)size, ((float)index[1] + 0.5F) / (float)size};
    face = cw_cube_fold(face, at);
    for (unsigned axis = 0; axis < 2; axis++)
        index[axis] = floor_of(at[axis] * (float)size);
    return face;
}

static void add_tap(sample *s, unsigned level, int64_t x, int64_t y, int64_t z, float weight)
{
    const cw_texture_descriptor *texture = s->texture;
    const bool indexed = s->use.flags & CW_TEXTURE_INDEXED;
    int64_t index[3] = {x, y, z};
    uint32_t face = s->face;
    if ((s->use.flags & CW_TEXTURE_CUBE) && (texture->flags & CW_SAMPLE_SEAMLESS))
        face = cross_edge(face, index, cw_level_size(texture->size[0], level));
    cw_tap *tap = &s->fetch->taps[s->fetch->tap_count++];
    *tap = (cw_tap){.weight = weight};
    for (unsigned axis = 0; axis < 3; axis++) {
        if (axis >= s->axes) {
            index[axis] = 0;
        } else if (!apply_mode(&index[axis], cw_level_size(texture->size[axis], level),
                               indexed ? CW_ADDRESS_BORDER : texture->address_modes[axis])) {
            if (!indexed)
                memcpy(tap->data.bits, texture->border, sizeof texture->border);
            return;
        }
    }
    const uint64_t slice = cw_min(s->layer + face, texture->layers - 1) + (uint64_t)index[2];
    const cw_range memory = s->object->memory;
    tap->bytes = (uint8_t)cw_texel_bytes(texture->format);
    tap->address = cw_texture_row(texture, level, (uint64_t)index[1], slice) - s->object->base +
                   (uint64_t)index[0] * tap->bytes;
    s->failed |= tap->address < memory.start || tap->address >= memory.end ||
                 memory.end - tap->address < tap->bytes;
}

static int64_t offset_of(const sample *s, unsigned axis)
{
    return (int8_t)(s->offsets >> 8 * axis);
}

// In texels of the level.
static float position_of(const sample *s, unsigned axis, unsigned level)
{
    const float at = s->at.real[axis];
    return s->normalised ? at * (float)cw_level_size(s->texture->size[axis], level) : at;
}

static void add_nearest(sample *s, unsigned level, float weight)
{
    int64_t index[3] = {0};
    for (unsigned axis = 0; axis < s->axes; axis++)
        index[axis] = offset_of(s, axis) + (s->use.flags & CW_TEXTURE_INDEXED
                                                ? (int32_t)s->at.bits[axis]
                                                : floor_of(position_of(s, axis, level)));
    add_tap(s, level, index[0], index[1], index[2], weight);
}

// The first of the texels around the sample, and how far the sample lies towards the next.
typedef struct footprint {
    int64_t first[3];
    float towards[3];
} footprint;

static footprint footprint_of(const sample *s, unsigned level)
{
    footprint f = {0};
    for (unsigned axis = 0; axis < s->axes; axis++) {
        const int64_t fixed = fixed_point(position_of(s, axis, level) - 0.5);
        f.first[axis] = (fixed >> FRACTION_BITS) + offset_of(s, axis);
        f.towards[axis] = (float)(fixed & (FRACTION_ONE - 1)) / FRACTION_ONE;
    }
    return f;
}

// A texel with no weight is not read.
static void add_around(sample *s, unsigned level, float weight)
{
    const footprint f = footprint_of(s, level);
    for (unsigned corner = 0; corner < 1U << s->axes; corner++) {
        float share = weight;
        for (unsigned axis = 0; axis < s->axes; axis++)
            share *= corner >> axis & 1 ? f.towards[axis] : 1 - f.towards[axis];
        if (share > 0)
            add_tap(s, level, f.first[0] + (corner & 1), f.first[1] + (corner >> 1 & 1),
                    f.first[2] + (corner >> 2), share);
    }
}

// Counter-clockwise from the lower left, with y running down.
static void add_gathered(sample *s)
{
    const footprint f = footprint_of(s, 0);
    for (unsigned i = 0; i < 4; i++)
        add_tap(s, 0, f.first[0] + (i == 1 || i == 2), f.first[1] + (i < 2), 0, 1);
}

// In fixed point.
static int64_t choose_level(const sample *s)
{
    const cw_texture_descriptor *texture = s->texture;
    if (texture->level_count == 1)
        return 0;
    float level =
        fminf(fmaxf(s->level + texture->level_bias, texture->least_level), texture->most_level);
    const int64_t fixed = fixed_point(fminf(fmaxf(level, 0), (float)texture->level_count - 1));
    if ((texture->flags & CW_SAMPLE_LINEAR_LEVELS) && !(s->use.flags & CW_TEXTURE_INDEXED))
        return fixed;
    return (fixed + FRACTION_ONE / 2 - 1) / FRACTION_ONE * FRACTION_ONE;
}

// Returns the passes that filtering them takes.
static unsigned add_taps(sample *s)
{
    if (s->use.op == CW_TEXTURE_GATHER) {
        add_gathered(s);
        return 1;
    }
    const bool linear =
        (s->texture->flags & CW_SAMPLE_LINEAR) && !(s->use.flags & CW_TEXTURE_INDEXED);
    const int64_t level = choose_level(s);
    const float towards = (float)(level % FRACTION_ONE) / FRACTION_ONE;
    const unsigned levels = towards > 0 ? 2 : 1;
    for (unsigned i = 0; i < levels; i++)
        (linear ? add_around : add_nearest)(s, (unsigned)(level / FRACTION_ONE) + i,
                                            i ? towards : 1 - towards);
    if (!linear)
        return levels;
    return levels * (s->axes == 3 ? 2 : 1) *
           (unsigned)cw_divide_up(cw_texel_bytes(s->texture->format), FILTER_BYTES);
}

// The square of a gradient's length in texels. On a cube it is projected onto the face.
static double gradient_square(const sample *s, cw_channels gradient)
{
    if (s->use.flags & CW_TEXTURE_CUBE) {
        const cw_face_vector at = cw_cube_to_face(s->face, s->at.real);
        const cw_face_vector change = cw_cube_to_face(s->face, gradient.real);
        gradient.real[0] = (change.s * at.major - at.s * change.major) / (2 * at.major * at.major);
        gradient.real[1] = (change.t * at.major - at.t * change.major) / (2 * at.major * at.major);
    }
    double square = 0;
    for (unsigned axis = 0; axis < s->axes; axis++) {
        double length = (double)gradient.real[axis] * (s->normalised ? s->texture->size[axis] : 1);
        square += length * length;
    }
    return square;
}

static void read_sources(sample *s, reader sources)
{
    const unsigned flags = s->use.flags;
    const bool cube = flags & CW_TEXTURE_CUBE;
    const unsigned count = s->use.axes + cube, faces = cube ? CW_CUBE_FACES : 1;
    if (flags & CW_TEXTURE_LAYERED) {
        const uint64_t layer = read_words(&sources, 1).bits[0];
        s->layer = (uint32_t)cw_min(layer, cw_max(s->texture->layers / faces, 1) - 1) * faces;
    }
    s->at = read_words(&sources, count);
    s->normalised = cube || (s->texture->flags & CW_SAMPLE_NORMALISED);
    float on_face[2];
    if (cube)
        s->face = cw_cube_project(s->at.real, on_face);
    if (flags & CW_TEXTURE_LEVEL) {
        const cw_channels level = read_words(&sources, 1);
        s->level = flags & CW_TEXTURE_INDEXED ? (float)(int32_t)level.bits[0] : level.real[0];
    } else if (flags & CW_TEXTURE_GRADIENTS) {
        const double along_x = gradient_square(s, read_words(&sources, count));
        s->level = (float)log2(fmax(along_x, gradient_square(s, read_words(&sources, count)))) / 2;
    }
    if (flags & CW_TEXTURE_OFFSETS)
        s->offsets = read_words(&sources, 1).bits[0];
    if (cube)
        memcpy(s->at.real, on_face, sizeof on_face);
}

static bool plan_lane(cw_fetch *fetch, cw_warp *warp, cw_texture_object *object, uint64_t lane)
{
    const cw_inst *inst = warp->insts + warp->pc;
    if (!cw_texture_open(object, warp, lane))
        return cw_texture_fail(warp, lane, CW_TEXTURE_NO_OBJECT);
    sample s = {.fetch = fetch,
                .object = object,
                .texture = &object->is,
                .use = inst->texture,
                .axes = (unsigned)cw_min(inst->texture.axes, object->is.axes)};
    read_sources(&s, (reader){&warp->banks, inst->operands + inst->result_count + 1, lane});
    const uint32_t first_tap = fetch->tap_count, passes = add_taps(&s);
    fetch->passes = (uint32_t)cw_max(fetch->passes, passes);
    fetch->lane[lane] = (cw_fetch_lane){object->is.format, object->is.flags & CW_SAMPLE_SRGB,
                                        (uint8_t)(fetch->tap_count - first_tap)};
    return !s.failed || cw_texture_fail(warp, lane, CW_TEXTURE_NO_MEMORY);
}

// Whether it is a simple fetch from a flat object that is wholly in memory.
static bool is_plain(cw_texture_use use, const cw_texture_object *object)
{
    const cw_texture_descriptor *texture = &object->is;
    const uint64_t start = texture->levels[0].address - object->base;
    const double bytes = (double)texture->levels[0].pitch * (texture->size[1] - 1) +
                         (double)texture->size[0] * cw_texel_bytes(texture->format);
    return use.op == CW_TEXTURE_SAMPLE && !(use.flags & ~(CW_TEXTURE_INDEXED | CW_TEXTURE_HALF)) &&
           use.axes <= 2 && use.axes == texture->axes && texture->level_count == 1 &&
           start < object->memory.end && bytes <= (double)(object->memory.end - start);
}

// The one texel that a position needs, or a negative number if it lies between two.
static inline int64_t sole_texel(float position, bool linear)
{
    if (!linear)
        return floor_of(position);
    const int64_t fixed = fixed_point(position - 0.5);
    return fixed % FRACTION_ONE ? -1 : fixed / FRACTION_ONE;
}

// A quicker way for plain fetches, which most are. It plans lanes while each needs one texel inside
// this object, and returns those that are left.
static uint32_t plan_plainly(cw_fetch *fetch, const cw_warp *warp, const cw_texture_object *object,
                             uint32_t lanes)
{
    const cw_inst *inst = warp->insts + warp->pc;
    const cw_texture_descriptor *texture = &object->is;
    const cw_fetch_lane each = {texture->format, texture->flags & CW_SAMPLE_SRGB, 1};
    const uint8_t bytes = (uint8_t)cw_texel_bytes(texture->format);
    const bool indexed = inst->texture.flags & CW_TEXTURE_INDEXED;
    const bool normalised = texture->flags & CW_SAMPLE_NORMALISED;
    const bool linear = texture->flags & CW_SAMPLE_LINEAR;
    const uint64_t *handles = cw_operand_at(&warp->banks, cw_source(inst, 0));
    const uint32_t *sources[2] = {cw_operand_at(&warp->banks, cw_source(inst, 1)),
                                  cw_operand_at(&warp->banks, cw_source(inst, texture->axes))};
    for (; lanes && handles[cw_first_lane(lanes)] == object->handle; lanes &= lanes - 1) {
        const unsigned lane = cw_first_lane(lanes);
        uint64_t index[2] = {0};
        for (unsigned axis = 0; axis < 2 && axis < texture->axes; axis++) {
            const cw_channels at = {.bits[0] = sources[axis][lane]};
            const float scale = normalised ? (float)texture->size[axis] : 1;
            index[axis] =
                (uint64_t)(indexed ? (int32_t)at.bits[0] : sole_texel(at.real[0] * scale, linear));
        }
        if (index[0] >= texture->size[0] || index[1] >= texture->size[1])
            break;
        fetch->lane[lane] = each;
        fetch->taps[fetch->tap_count++] = (cw_tap){
            .address = cw_texture_row(texture, 0, index[1], 0) - object->base + index[0] * bytes,
            .bytes = bytes};
    }
    return lanes;
}

bool cw_fetch_plan(cw_fetch *fetch, cw_warp *warp, uint32_t lanes, cw_counters *counters)
{
    cw_texture_object object;
    object.is_open = false;
    fetch->lanes = lanes;
    fetch->tap_count = fetch->passes = 0;
    while (lanes) {
        if (!plan_lane(fetch, warp, &object, cw_first_lane(lanes)))
            return false;
        lanes &= lanes - 1;
        if (is_plain(warp->insts[warp->pc].texture, &object))
            lanes = plan_plainly(fetch, warp, &object, lanes);
    }
    counters->texture_instructions++;
    counters->texture_texels += fetch->tap_count;
    return true;
}
