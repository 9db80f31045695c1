/* One point, as the analysis keeps it. */
#pragma once

#include "results/points/parsed_point.h"

/* The reasons not to believe a figure. Loading decides them, and every command goes by them. */
enum {
    FB_FAILED_RUN = 1,    /* though a sweep that met a faulty link still measured all the others */
    FB_TAINTED_RUN = 2,   /* some other size of its run was not validated */
    FB_SUPERSEDED = 4,    /* by a retest */
    FB_UNVALIDATED = 8,   /* never of a log or an application, where that is usual */
    FB_IMPOSSIBLE = 16,   /* zero, infinite, or over 105% of line rate */
    FB_CONTRADICTED = 32, /* its mean is not of the same times as its median and its tail */
};
typedef uint8_t fb_doubts;

/* Strings are interned: equal ones are the same pointer. Units are us, MB/s, or as written. */
typedef struct fb_sample {
    double figures[FB_STATISTIC_COUNT];
    float floor, line_rate_share;
    float slices, slice_spread; /* 0 unless it took turns */
    int64_t size;
    const char *metric, *unit, *transport, *protocol, *sent_as, *src, *dst, *devices;
    uint32_t ends[2];          /* of a link: the places of `src` and `dst` among the strings */
    struct fb_link_grid *grid; /* if it stands for many links, and has no `src` */
    uint32_t run, series;
    uint8_t attempt; /* 0, or the number of a link's retest */
    bool validated, loopback, unsteady, disturbed;
    bool alone; /* the sweep knew that no other pair of its round could share a cable with it */
    bool side;  /* of a metric that was written beside the point's own; see side_metrics.h */
    fb_doubts doubts;
    bool good; /* it stands for its launch: it has no doubt, and is no link's retest, nor a link
                * that was picked out of a compact sweep */
} fb_sample;

/* In words, what is wrong with the figure itself, whatever became of its run; or NULL. */
const char *fb_sample_fault(const fb_sample *sample);
