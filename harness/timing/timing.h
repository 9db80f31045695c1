/* Decides how long to warm up and time one size, and whether the result can be trusted; see
 * docs/method.md. It calls no MPI and reads no clock: all it knows comes from groups of batches,
 * which are the same on every rank, so every rank takes the same decisions. */
#pragma once

#include "catalog/settings.h"

/* Seconds that a benchmark measures itself, summed over the iterations of one call. With --start
 * clock the harness adds two: from the first rank's start to this rank's end, and a count. With
 * --wait it adds the processor time, and the wall time in which that was used. */
enum {
    FB_TOTAL,
    FB_PURE,
    FB_COMPUTE,
    FB_START,
    FB_TEST,
    FB_WAIT,
    FB_OWN_END,
    FB_LATE_STARTS,
    FB_PROCESSOR,
    FB_WALL,
    FB_CLOCKS
};

enum { FB_GROUP_BATCHES = 250, FB_MOST_SAMPLES = 10000 };

/* Batches that run back to back, with no word between the ranks until the end. */
typedef struct fb_group {
    size_t batches;
    uint64_t iterations; /* in each */
    bool timed;          /* not warm-up or samples */

    double values[FB_GROUP_BATCHES]; /* seconds per iteration */
    double cost;                     /* wall time of an iteration, with any untimed part */
    double elapsed;                  /* since this size began */
    double new_pages;                /* touched for the first time */
    /* No decision rests on these, which differ between ranks. */
    double own[FB_CLOCKS], floor;
} fb_group;

typedef void fb_group_runner(void *context, fb_group *group);

/* All times are seconds per iteration. */
typedef struct fb_timing {
    uint64_t iterations, warmup, batches;
    double mean, median, low, high;
    bool converged, unsteady, disturbed;
    double discarded[FB_MOST_REPEATS]; /* the means of attempts that were measured again */
    size_t discarded_count;
    double own[FB_CLOCKS]; /* this rank's means */
    double floor;          /* on rank 0 */
    double *samples;       /* single iterations, sorted; the caller frees them */
    size_t sample_count;
    size_t slices;       /* turns in which it was timed */
    double slice_spread; /* the standard deviation of the logarithms of their medians */
} fb_timing;

/* What came before a size, which decides the least that it must warm up. */
typedef enum fb_warmth {
    FB_IDLE,         /* the ranks have only just started, or have been waiting */
    FB_BUSY,         /* they have just timed something else */
    FB_SAME_PROTOCOL /* a size that was sent in the same way has just settled */
} fb_warmth;

fb_timing fb_time(const fb_settings *settings, fb_warmth warmth, fb_group_runner *run,
                  void *context);

/* Lets the other sides have a turn. Returns the largest `value` that any side gave for this one. */
typedef double fb_turn_passer(void *context, double value);
/* The same in slices, one for each turn. Every side makes the same number of them. `allotted` is
 * the time that a gate gives them in all, or 0. */
fb_timing fb_time_in_turns(const fb_settings *settings, fb_warmth warmth, double allotted,
                           fb_group_runner *run, fb_turn_passer *pass, void *context);
