// The host's clock, for time-outs. No simulated result depends on it.
#ifndef CW_WALL_CLOCK_H
#define CW_WALL_CLOCK_H

#include <stdint.h>
#include <time.h>

// Good to a few milliseconds, and cheap enough to read after every window.
static inline uint64_t cw_wall_ms(void)
{
    struct timespec now;
    (void)clock_gettime(CLOCK_MONOTONIC_COARSE, &now);
    return (uint64_t)now.tv_sec * 1000 + (uint64_t)now.tv_nsec / 1000000;
}

static inline double cw_wall_seconds(void)
{
    struct timespec now;
    (void)clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec + (double)now.tv_nsec * 1e-9;
}

#endif
