#include "harness/timing.h"

#include "base/alloc.h"
#include "harness/witness.h"
#include "stats/random.h"
#include "stats/summary.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#define BATCH_SECONDS 200e-6 /* long enough to hide two clock readings */
#define LONGEST_BATCH 0.05   /* so that the watchdog sees a tick */
#define LONGEST_GROUP 0.25
#define STEADY 0.1
enum {
    FEWEST_BATCHES = 6,
    GROUP = 12,
    FIXED_BATCHES = 20,
    FLOOR_SAMPLES = 15,
    USUAL_SAMPLES = 1000,
    SAMPLE_GROUP = 250
};

/* Every decision is taken from values that all ranks have agreed on, so all take the same. */
typedef struct timer {
    fb_rig *rig;
    fb_timing *timing;
    int counted_ranks;
    double start, spent; /* rank 0's wall clock */
    double cost;         /* wall time of an iteration, with any untimed part; 0 until known */
    double kept[FB_KEPT_BATCHES];
    size_t kept_count;
    double total, floors[FLOOR_SAMPLES];
    size_t floor_count;
    uint64_t random;
} timer;

/* Runs batches back to back, with no word between the ranks until the end. */
static void run_group(timer *clock, size_t batches, uint64_t iterations, double *values,
                      double *own)
{
    fb_trial *t = &clock->rig->trial;
    const fb_pattern *pattern = clock->rig->pattern;
    int64_t nanoseconds[SAMPLE_GROUP + 2] = {0}; /* whole numbers add up the same on every rank */
    double walls[SAMPLE_GROUP], before = fb_now();
    for (size_t b = 0; b < batches; b++) {
        memset(t->clocks, 0, sizeof t->clocks);
        pattern->run(t, iterations);
        double after = fb_now();
        walls[b] = after - before;
        before = after;
        if (!pattern->own_clock)
            t->clocks[FB_TOTAL] = walls[b];
        for (int c = 0; own && c < FB_CLOCKS; c++)
            own[c] += t->clocks[c];
        nanoseconds[b] = t->counted ? (int64_t)(t->clocks[FB_TOTAL] * 1e9 + 0.5) : 0;
        fb_tick();
    }
    if (t->rank == 0) {
        nanoseconds[batches] = (int64_t)(fb_median(walls, batches) * 1e9) + 1;
        nanoseconds[batches + 1] = (int64_t)((before - clock->start) * 1e9);
    }
    fb_job_reduce(t->job, nanoseconds, (int)batches + 2, MPI_INT64_T, MPI_SUM);
    for (size_t b = 0; b < batches; b++)
        values[b] =
            (double)FB_MAX(nanoseconds[b], 1) * 1e-9 / clock->counted_ranks / (double)iterations;
    clock->cost = (double)nanoseconds[batches] * 1e-9 / (double)iterations;
    clock->spent = (double)nanoseconds[batches + 1] * 1e-9;
}

/* How many things of `each` seconds fit in `seconds`: at least 1, at most `most`. */
static uint64_t fitting(double seconds, double each, uint64_t most)
{
    return (uint64_t)FB_CLAMP(seconds / each, 1, (double)most);
}

static uint64_t batch_length(const timer *clock)
{
    return clock->cost > 0 ? (uint64_t)ceil(BATCH_SECONDS / clock->cost) : 1;
}

static void warm_up(timer *clock)
{
    const fb_settings *settings = clock->rig->trial.settings;
    uint64_t *done = &clock->timing->warmup, length = 1;
    double value, previous = INFINITY;
    if (settings->warmup != FB_UNSET) {
        for (uint64_t left; (left = (uint64_t)settings->warmup - *done);
             length = fitting(LONGEST_BATCH, clock->cost, 16 * length)) {
            length = FB_MIN(length, left);
            run_group(clock, 1, length, &value, NULL);
            *done += length;
        }
        return;
    }
    /* The first size also has the rest of start-up to sit out. */
    double patience = clock->rig->warm ? settings->budget / 4 : settings->budget * 2;
    for (;; length = FB_MIN(batch_length(clock), 16 * length)) {
        run_group(clock, 1, length, &value, NULL);
        *done += length;
        bool full = 2 * length >= batch_length(clock);
        if (full && (fabs(value - previous) <= STEADY * value || clock->spent > patience))
            return;
        previous = full ? value : INFINITY;
    }
}

/* Beyond FB_KEPT_BATCHES, a uniform sample stands for the batches, so memory does not grow. */
static void keep(timer *clock, double value, uint64_t iterations)
{
    fb_timing *timing = clock->timing;
    uint64_t place = ++timing->batches <= FB_KEPT_BATCHES
                         ? clock->kept_count++
                         : fb_random(&clock->random) % timing->batches;
    if (place < FB_KEPT_BATCHES)
        clock->kept[place] = value;
    clock->total += value * (double)iterations;
    timing->iterations += iterations;
}

static void time_group(timer *clock, size_t batches, uint64_t iterations)
{
    fb_timing *timing = clock->timing;
    double values[FIXED_BATCHES];
    run_group(clock, batches, iterations, values, timing->own);
    for (size_t b = 0; b < batches; b++)
        keep(clock, values[b], iterations);
    timing->median = fb_median(clock->kept, clock->kept_count);
    fb_interval interval = fb_median_interval(clock->kept, clock->kept_count);
    timing->low = interval.low;
    timing->high = interval.high;
    timing->converged = fmax(interval.high - timing->median, timing->median - interval.low) <=
                        clock->rig->trial.settings->precision * timing->median;
    double sample = fb_floor_sample(&clock->rig->floor);
    if (!isnan(sample))
        clock->floors[clock->floor_count++ % FLOOR_SAMPLES] = sample;
}

static void time_fixed(timer *clock, uint64_t wanted)
{
    for (uint64_t left; (left = wanted - clock->timing->iterations);) {
        uint64_t length = FB_CLAMP(wanted / FIXED_BATCHES, 1, left);
        length = clock->cost > 0 ? fitting(LONGEST_BATCH, clock->cost, length) : 1;
        uint64_t most = FB_MIN(left / length, FIXED_BATCHES);
        time_group(clock,
                   clock->cost > 0 ? fitting(LONGEST_GROUP, clock->cost * (double)length, most) : 1,
                   length);
    }
}

static void time_adaptively(timer *clock)
{
    fb_timing *timing = clock->timing;
    double budget = clock->rig->trial.settings->budget;
    do {
        uint64_t length = batch_length(clock);
        double each = fmax(clock->cost * (double)length, BATCH_SECONDS);
        uint64_t needed = FEWEST_BATCHES - FB_MIN(timing->batches, FEWEST_BATCHES);
        uint64_t batches = FB_MAX(needed, fitting((budget - clock->spent) / 2, each, GROUP));
        time_group(clock, fitting(LONGEST_GROUP, each, batches), length);
        if (batch_length(clock) > 8 * length && timing->iterations == timing->batches * length) {
            /* A stall had made the batches far too short to trust. They were more warm-up. */
            *timing = (fb_timing){.warmup = timing->warmup + timing->iterations};
            clock->kept_count = 0;
            clock->total = 0;
        }
    } while (timing->batches < FEWEST_BATCHES || (!timing->converged && clock->spent < budget));
}

static void sample_iterations(timer *clock)
{
    fb_timing *timing = clock->timing;
    bool asked = clock->rig->trial.settings->tail_count > 0;
    if (timing->iterations == timing->batches) {
        timing->sample_count = clock->kept_count;
        timing->samples = memcpy(fb_alloc(clock->kept_count, sizeof(double)), clock->kept,
                                 clock->kept_count * sizeof(double));
        return;
    }
    size_t wanted = asked ? FB_MIN(timing->iterations, FB_MOST_SAMPLES)
                          : FB_CLAMP(timing->iterations / 4, 1, USUAL_SAMPLES);
    double lead_in[SAMPLE_GROUP];
    timing->samples = fb_alloc(wanted, sizeof(double));
    while (timing->sample_count < wanted) {
        /* The first of each group is dropped: it waits for the peer to leave the last reduction. */
        size_t count = fitting(LONGEST_GROUP, clock->cost,
                               FB_MIN(wanted - timing->sample_count, SAMPLE_GROUP - 1));
        run_group(clock, count + 1, 1, lead_in, NULL);
        memcpy(timing->samples + timing->sample_count, lead_in + 1, count * sizeof(double));
        timing->sample_count += count;
    }
    fb_sort_values(timing->samples, timing->sample_count);
}

void fb_time(fb_rig *rig, int64_t size, fb_timing *timing)
{
    fb_trial *t = &rig->trial;
    timer clock = {.rig = rig, .timing = timing, .counted_ranks = t->counted};
    *timing = (fb_timing){0};
    fb_enter_phase("warm-up", size);
    fb_job_reduce(t->job, &clock.counted_ranks, 1, MPI_INT, MPI_SUM);
    clock.start = fb_now();
    warm_up(&clock);
    if (!rig->warm) {
        rig->warm = true;
        clock.start = fb_now();
        clock.spent = 0;
    }
    fb_enter_phase("timing", size);
    if (t->settings->iterations == FB_UNSET)
        time_adaptively(&clock);
    else
        time_fixed(&clock, (uint64_t)t->settings->iterations);
    timing->mean = clock.total / (double)timing->iterations;
    for (int c = 0; c < FB_CLOCKS; c++)
        timing->own[c] /= (double)timing->iterations;
    timing->floor = fb_median(clock.floors, FB_MIN(clock.floor_count, FLOOR_SAMPLES));
    t->seconds = timing->median;
    sample_iterations(&clock);
}
