/* One point, as the analysis keeps it. */
#pragma once

#include "results/points/parsed_point.h"

/* Strings are interned: equal ones are the same pointer. Units are us, MB/s, or as written. */
typedef struct fb_sample {
    double figures[FB_STATISTIC_COUNT];
    float floor, line_rate_share;
    int64_t size;
    const char *metric, *unit, *transport, *protocol, *sent_as, *src, *dst, *devices;
    uint32_t ends[2];          /* of a link: the places of `src` and `dst` among the strings */
    struct fb_link_grid *grid; /* if it stands for many links, and has no `src` */
    uint32_t run, series;
    uint8_t attempt; /* 0, or the number of a link's retest */
    bool validated, loopback, unsteady, disturbed;
    bool side;       /* of a metric that was written beside the point's own; see side_metrics.h */
    bool impossible; /* zero, infinite, or over 105% of line rate */
    bool good; /* a possible figure of a run that ended well; not a retest, nor a link that was
                * picked out of a compact sweep */
} fb_sample;
