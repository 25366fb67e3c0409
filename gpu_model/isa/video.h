// What a video instruction does. Their variants are too many to be forms, so all of them are
// CW_OP_VIDEO, whose last source is an immediate that holds a cw_video.
#ifndef CW_VIDEO_H
#define CW_VIDEO_H

#include <stdint.h>

typedef enum cw_video_step {
    CW_VIDEO_NONE,
    CW_VIDEO_ADD,
    CW_VIDEO_MIN,
    CW_VIDEO_MAX,
    // These can only come first.
    CW_VIDEO_SUB,
    CW_VIDEO_ABSDIFF,
    CW_VIDEO_AVERAGE,
    CW_VIDEO_SHL,
    CW_VIDEO_SHR,
    CW_VIDEO_SET,
    CW_VIDEO_MAD,
} cw_video_step;

// The meanings of `options`, each for its own step.
enum { CW_VIDEO_WRAP = 1 };                                           // SHL and SHR
enum { CW_VIDEO_LESS = 1, CW_VIDEO_EQUAL = 2, CW_VIDEO_GREATER = 4 }; // SET: when it is true
enum {                                                                // MAD
    CW_VIDEO_PLUS_ONE = 1,
    CW_VIDEO_MINUS_PRODUCT = 2,
    CW_VIDEO_MINUS_C = 4,
    CW_VIDEO_SHR7 = 8,
    CW_VIDEO_SHR15 = 16
};

enum { CW_VIDEO_MOST_PARTS = 4, CW_VIDEO_PICK_BITS = 3 };

// An operand, as parts of one size.
typedef struct cw_video_parts {
    // Of a source: for each part of the result, the number of the part that it reads, counting
    // through a and then b. Of the result: a bit for each part that is computed.
    uint16_t picks : 12;
    uint16_t bytes : 3;
    uint16_t is_signed : 1;
} cw_video_parts;

typedef union cw_video {
    struct {
        cw_video_parts d, a, b;
        uint16_t first : 4; // a cw_video_step
        uint16_t options : 5;
        uint16_t saturates : 1;
        uint16_t second : 2; // how each part is combined with c; with none, it replaces c's own
    };
    uint64_t bits;
} cw_video;

_Static_assert(sizeof(cw_video) == sizeof(uint64_t), "a cw_video must fit in an immediate");

#endif
