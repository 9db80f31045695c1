/* One measured row. Figures are in the metric's unit; NaN marks one that was not taken. */
#pragma once

#include "records/metric.h"

#include <stddef.h>
#include <stdint.h>

enum { FB_MAX_TAILS = 5, FB_MOST_REPEATS = 3, FB_NO_SIZE = -1, FB_HOST_LENGTH = 72 };

typedef struct fb_overlap_times {
    double compute, start, test, wait, pure, pure_min, pure_max, percent;
} fb_overlap_times;

typedef struct fb_point {
    int64_t size;
    uint64_t transmit_size; /* less than `size` where a datatype has gaps, or a face is a square */
    const fb_metric *metric;
    double mean, median;
    double low, high;            /* 95% interval of the median, within this launch */
    double p50, p90, p99, worst; /* of single iterations, counted from the fast end */
    double tails[FB_MAX_TAILS];  /* those asked for with -z */
    uint64_t iterations, warmup, batches, samples;
    bool converged, validated;
    bool unsteady;  /* it had not finished warming up, or later times contradict it */
    bool disturbed; /* a few stalls decide the mean */
    double discarded[FB_MOST_REPEATS]; /* the means of attempts that were measured again */
    size_t discarded_count;
    double floor;  /* us */
    size_t slices; /* in which it was timed, if it took turns */
    double slice_spread;

    char transport[128], devices[128];
    char component[64];   /* of the MPI, for a collective or where it is not on UCX */
    const char *protocol; /* or NULL */
    char method[32];      /* "zero-copy get" or the like, or "" */
    uint64_t fragments;   /* of one message; 0 if unknown */
    const char *unproven; /* why the transport is unknown, or NULL */
    bool staged, loopback, gpudirect;
    bool hierarchical; /* a collective whose part within each node bypasses UCX */

    double min, max; /* of the ranks' means */
    double own_mean; /* this rank's among those; it is not written */
    int slowest_rank;
    char slowest_host[FB_HOST_LENGTH];
    double second_mean; /* in the second metric of its benchmark */
    double bus_bandwidth, line_rate_share;
    fb_overlap_times overlap;
    double post_time, completion_time; /* of one list of blocks at its sender, in us */
    double cpu_time;                   /* of a rank for one message, in us */
    double cpu_saved;     /* the percentage of the time in which a rank used no processor */
    uint64_t late_starts; /* with --start clock: calls that were left out of `iterations` */
    double clock_error;   /* and how far a rank's clock may have been from rank 0's, in us */

    char src[FB_HOST_LENGTH], dst[FB_HOST_LENGTH]; /* the ends of a link, or empty */
    int attempt;                                   /* 0, or the number of a link's retest */
    bool alone;      /* no other pair of its round could share a cable with it */
    double elapsed;  /* with --duration: seconds since the sweep began */
    char remark[96]; /* what sets this row apart from its like */
} fb_point;

/* A point with no figure yet. */
fb_point fb_point_empty(int64_t size, const fb_metric *metric);

typedef struct fb_sent_as {
    char text[96];
} fb_sent_as;
/* "rendezvous, copied active message in 8 fragments", or "" if that is not known. Without `counted`
 * it says only "in fragments". */
fb_sent_as fb_point_sent_as(const fb_point *point, bool counted);
