/* Picks the links that fall short of the rest, in memory that grows with the ends, not with the
 * links. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

enum { FB_FLEET_SAMPLE = 4096 };

typedef struct fb_suspect {
    int from, to;
    double cost; /* a latency, or the inverse of a bandwidth */
} fb_suspect;

/* Of one metric. */
typedef struct fb_suspects {
    size_t most;  /* to keep */
    double slack; /* a cost this many times the median is too high */
    fb_suspect *worst;
    size_t count;
    double sample[FB_FLEET_SAMPLE];
    uint64_t seen, random;
    double limit; /* set by fb_suspects_settle */
} fb_suspects;

void fb_suspects_add(fb_suspects *suspects, fb_suspect link);
/* Leaves only the links over the limit in `worst`. */
void fb_suspects_settle(fb_suspects *suspects);
