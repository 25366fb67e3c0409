// The video instructions: arithmetic on bytes, halves or words, carried out without overflow.
#include "gpu_model/isa/video.h"

#include "gpu_model/exec/ops/lanes.h"

typedef __int128 exact;

INLINE unsigned part_width(cw_video_parts parts)
{
    return parts.bytes == 1 ? 8 : parts.bytes == 2 ? 16 : 32;
}

INLINE exact picked(cw_video_parts source, uint64_t both, unsigned part)
{
    unsigned pick = source.picks >> CW_VIDEO_PICK_BITS * part & ((1U << CW_VIDEO_PICK_BITS) - 1);
    unsigned width = part_width(source);
    return (int64_t)extended(both >> width * pick % 64, width, source.is_signed);
}

INLINE exact multiply_add(unsigned options, exact product, exact c)
{
    exact sum = (options & CW_VIDEO_MINUS_PRODUCT ? -product : product) +
                (options & CW_VIDEO_MINUS_C ? -c : c) + (options & CW_VIDEO_PLUS_ONE);
    return sum >> (options & CW_VIDEO_SHR7 ? 7 : options & CW_VIDEO_SHR15 ? 15 : 0);
}

INLINE unsigned shift_count(unsigned options, exact count)
{
    return options & CW_VIDEO_WRAP ? count & 31 : cw_min((uint32_t)count, 32);
}

INLINE exact stepped(cw_video_step step, unsigned options, exact a, exact b)
{
    switch (step) {
    case CW_VIDEO_ADD: return a + b;
    case CW_VIDEO_MIN: return a < b ? a : b;
    case CW_VIDEO_MAX: return a > b ? a : b;
    case CW_VIDEO_SUB: return a - b;
    case CW_VIDEO_ABSDIFF: return a > b ? a - b : b - a;
    case CW_VIDEO_AVERAGE: return (a + b + (a + b >= 0)) >> 1;
    case CW_VIDEO_SHL: return a * ((exact)1 << shift_count(options, b));
    case CW_VIDEO_SHR: return a >> shift_count(options, b);
    case CW_VIDEO_SET:
        return (options & (a < b ? CW_VIDEO_LESS : a > b ? CW_VIDEO_GREATER : CW_VIDEO_EQUAL)) != 0;
    default: return a * b;
    }
}

INLINE exact clamped(exact value, cw_video_parts range)
{
    exact span = (exact)1 << part_width(range), least = range.is_signed ? -span / 2 : 0;
    return value < least ? least : value >= least + span ? least + span - 1 : value;
}

static uint32_t video_result(cw_video video, uint64_t both, uint32_t c)
{
    const unsigned width = part_width(video.d);
    CW_FOR_BITS (part, video.d.picks & ((1U << 32 / width) - 1)) {
        exact third = (int64_t)extended(c, 32, video.d.is_signed);
        exact value = stepped(video.first, video.options, picked(video.a, both, part),
                              picked(video.b, both, part));
        if (video.first == CW_VIDEO_MAD)
            value = multiply_add(video.options, value, third);
        if (video.saturates)
            value = clamped(value, video.d);
        uint32_t place = UINT32_MAX >> (32 - width) << width * part;
        c = video.second ? (uint32_t)stepped(video.second, 0, value, third)
                         : (c & ~place) | ((uint32_t)value << width * part & place);
    }
    return c;
}

HANDLER(video)
{
    uint32_t *results = WORDS(0);
    CW_FOR_BITS (lane, mask)
        results[lane] =
            video_result((cw_video){.bits = DOUBLE_WORDS(4)[lane]},
                         (uint64_t)WORDS(2)[lane] << 32 | WORDS(1)[lane], WORDS(3)[lane]);
}

const cw_handler_row FAMILY(video)[] = {ROW(VIDEO, T_B32, video), {0}};
