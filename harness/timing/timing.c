#include "harness/timing/timing.h"

#include "base/alloc.h"
#include "catalog/allotment.h"
#include "stats/random.h"
#include "stats/summary.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

/* Seconds */
#define BATCH 200e-6       /* long enough to hide two clock readings */
#define LONGEST_BATCH 0.05 /* so that the watchdog sees a tick */
#define LONGEST_GROUP 0.25
#define SHORTEST_WARMUP 0.002
#define FULL_WARMUP \
    0.025 /* for a processor's clock to rise, and large buffers to settle in cache */
#define SHORTEST_SEQUEL 0.001 /* the last two, after a size that went the same way */
#define FULL_SEQUEL 0.012
#define TIME_LIMIT 0.5        /* of a size that will not settle */
#define PAGE_FAULT 5e-6       /* on a virtual machine; less elsewhere */
#define SAMPLING_COST 0.25e-6 /* that timing an iteration alone may add to it */
#define REWARMING 0.6e-3      /* before a slice, to refill the caches that another side has used */
#define TIMING_IN_TURNS 0.04
/* Shares */
#define CLOCK_IN_BATCH 0.005
#define STILL_FALLING 0.05
#define CLEARLY_FALLING 0.005
#define FAULTS_IN_WARMUP 0.01
#define FAULTS_IN_TIMING 0.1
#define DISAGREEMENT 0.25
#define STALLS 0.1
#define ERROR_OF_MEAN 0.05
enum {
    WARMUP_ITERATIONS = 600, /* over two laps of UCX's shared-memory queue */
    SEQUEL_ITERATIONS =
        300, /* buffers that just fit a cache take about that many to settle in it */
    FEWEST_STAGES = 4,
    GROUPS_PER_STAGE = 4,
    FEWEST_BATCHES = 6,
    USUAL_BATCHES = 12,
    LONGEST_TIMING = 30, /* batches, unless they are disturbed */
    FIXED_BATCHES = 20,
    FEWEST_SLICES = 6,
    MOST_SLICES = 12, /* more launches help more than more slices */
    MOST_ALLOTTED_SLICES = 64,
    KEPT_BATCHES = 1024,
    FLOOR_SAMPLES = 15,
    USUAL_SAMPLES = 1000,
};

/* The timed batches of one attempt. */
typedef struct tally {
    double kept[KEPT_BATCHES], floors[FLOOR_SAMPLES], latest[FEWEST_BATCHES / 2];
    size_t kept_count, floor_count;
    double total, new_pages;
    double time_squares, products, length_squares; /* for the error of the mean */
    uint64_t random;
    double slice_sum, slice_squares; /* of the logarithms of their medians */
} tally;

typedef struct timer {
    const fb_settings *settings;
    fb_group_runner *run;
    void *context;
    double batch;    /* seconds that one should last */
    double allotted; /* seconds of timing, if a gate has said how many */
    fb_group group;  /* the latest; its cost is 0 before the first */
    double limit;    /* of the elapsed time */
    fb_timing timing;
    tally tally;
} timer;

static void run_group(timer *t, size_t batches, uint64_t iterations, bool timed)
{
    t->group = (fb_group){.batches = batches, .iterations = iterations, .timed = timed};
    t->run(t->context, &t->group);
}

/* How many things of `each` seconds fit in `seconds`: at least 1, at most `most`. */
static uint64_t fitting(double seconds, double each, uint64_t most)
{
    return (uint64_t)FB_CLAMP(seconds / each, 1, (double)most);
}

static uint64_t batch_length(const timer *t)
{
    return t->group.cost > 0 ? (uint64_t)ceil(t->batch / t->group.cost) : 1;
}

static bool has_budget(const timer *t)
{
    return t->settings->budget != FB_UNSET;
}

static void warm_up_exactly(timer *t, uint64_t wanted)
{
    for (uint64_t length = 1; t->timing.warmup < wanted;
         length = fitting(LONGEST_BATCH, t->group.cost, 16 * length)) {
        length =
            FB_MIN(length, FB_MIN(wanted / GROUPS_PER_STAGE / 2 + 1, wanted - t->timing.warmup));
        run_group(t, 1, length, false);
        t->timing.warmup += length;
    }
}

typedef struct stage {
    double low, median, high; /* the quartiles of its batches */
    bool faulting;
} stage;

/* An iteration of two messages uses only every other slot of a queue, and
 * the message that ends a group moves it to the rest. So a stage has several groups. */
static stage run_stage(timer *t, size_t batches, uint64_t length)
{
    double values[FB_GROUP_BATCHES], pages = 0;
    for (size_t done = 0, groups = GROUPS_PER_STAGE; done < batches; groups--) {
        run_group(t, FB_MAX((batches - done) / groups, 1), length, false);
        memcpy(values + done, t->group.values, t->group.batches * sizeof(double));
        done += t->group.batches;
        pages += t->group.new_pages;
    }
    t->timing.warmup += batches * length;
    double median = fb_median(values, batches),
           seconds = t->group.cost * (double)(batches * length);
    return (stage){fb_percentile(values, batches, 25), median, fb_percentile(values, batches, 75),
                   pages * PAGE_FAULT > FAULTS_IN_WARMUP * seconds};
}

/* A small fall counts only where it stands clear of the noise. */
static bool has_fallen(stage before, stage now, size_t batches)
{
    return now.median < (1 - STILL_FALLING) * before.median ||
           (batches >= FEWEST_BATCHES && now.high < (1 - CLEARLY_FALLING) * before.low);
}

/* A plateau is flat, so no agreement counts before `full` has passed, or both of the others. */
typedef struct least_warm_up {
    double full, seconds;
    uint64_t iterations;
} least_warm_up;
static const least_warm_up least_after[] = {
    [FB_IDLE] = {FULL_WARMUP, INFINITY, 0},
    [FB_BUSY] = {FULL_WARMUP, SHORTEST_WARMUP, WARMUP_ITERATIONS},
    [FB_SAME_PROTOCOL] = {FULL_SEQUEL, SHORTEST_SEQUEL, SEQUEL_ITERATIONS},
};

/* A gate wants only ratios, in which the processor's clock cancels, and the other side empties the
 * caches in every turn. */
static const least_warm_up least_in_a_gate[] = {
    [FB_IDLE] = {FULL_SEQUEL, SHORTEST_WARMUP, WARMUP_ITERATIONS},
    [FB_BUSY] = {FULL_SEQUEL, SHORTEST_WARMUP, WARMUP_ITERATIONS},
    [FB_SAME_PROTOCOL] = {REWARMING, REWARMING, 0},
};

/* Runs stages that grow with the time spent, so that a slow fall shows too. Returns false if the
 * limit came while the times were still falling. */
static bool warm_up(timer *t, least_warm_up least)
{
    double full = fmin(least.full, t->limit / 4);
    stage previous = {.median = INFINITY};
    for (uint64_t stages = 1, length = 1, batches = 1;; stages++) {
        stage now = run_stage(t, batches, length);
        double elapsed = t->group.elapsed;
        double lacking = (double)least.iterations - (double)t->timing.warmup,
               enough = fmin(full, fmax(least.seconds, elapsed + lacking * t->group.cost));
        bool long_enough = elapsed >= enough;
        bool falling = has_fallen(previous, now, batches);
        if (long_enough && !now.faulting && !falling && 2 * length >= batch_length(t))
            return true;
        if (elapsed > t->limit && (has_budget(t) || stages >= FEWEST_STAGES))
            return !falling || stages < FEWEST_STAGES;
        previous = now;
        length = FB_MIN(batch_length(t), 16 * length);
        /* A little beyond `enough`, since a stage that ends just short of it brings another. */
        double next = FB_CLAMP(1.05 * enough - elapsed, elapsed / 3, elapsed);
        batches = fitting(has_budget(t) ? fmin(next, t->limit - elapsed) : next,
                          t->group.cost * (double)length, FB_GROUP_BATCHES);
    }
}

/* Beyond KEPT_BATCHES, a uniform sample stands for the batches, so memory does not grow. */
static void count_batch(timer *t, double value, double iterations)
{
    tally *sum = &t->tally;
    sum->latest[t->timing.batches % FB_COUNT(sum->latest)] = value;
    uint64_t place = ++t->timing.batches <= KEPT_BATCHES
                         ? sum->kept_count++
                         : fb_random(&sum->random) % t->timing.batches;
    if (place < KEPT_BATCHES)
        sum->kept[place] = value;
    double seconds = value * iterations;
    sum->total += seconds;
    sum->time_squares += seconds * seconds;
    sum->products += seconds * iterations;
    sum->length_squares += iterations * iterations;
}

/* Whether a few stalls have moved the mean, and more time would move it again. */
static bool stalls_decide_mean(const timer *t)
{
    const tally *sum = &t->tally;
    double mean = t->timing.mean, error = ERROR_OF_MEAN * sum->total;
    double variance =
        sum->time_squares - 2 * mean * sum->products + mean * mean * sum->length_squares;
    return mean > (1 + STALLS) * t->timing.median && variance > error * error;
}

static void time_group(timer *t, size_t batches, uint64_t iterations)
{
    fb_timing *timing = &t->timing;
    tally *sum = &t->tally;
    run_group(t, batches, iterations, true);
    for (size_t b = 0; b < batches; b++)
        count_batch(t, t->group.values[b], (double)iterations);
    for (int c = 0; c < FB_CLOCKS; c++)
        timing->own[c] += t->group.own[c];
    if (!isnan(t->group.floor))
        sum->floors[sum->floor_count++ % FLOOR_SAMPLES] = t->group.floor;
    sum->new_pages += t->group.new_pages;
    timing->iterations += batches * iterations;
    timing->mean = sum->total / (double)timing->iterations;
    timing->median = fb_median(sum->kept, sum->kept_count);
    fb_interval interval = fb_median_interval(sum->kept, sum->kept_count);
    timing->low = interval.low;
    timing->high = interval.high;
    timing->converged = fmax(interval.high - timing->median, timing->median - interval.low) <=
                        t->settings->precision * timing->median;
}

static void time_exactly(timer *t, uint64_t wanted)
{
    for (uint64_t left; (left = wanted - t->timing.iterations);) {
        double cost = t->group.cost > 0 ? t->group.cost : INFINITY;
        /* A costly clock would show in batches that are cut short for their number's sake. */
        uint64_t share = t->settings->clock_cost > 0 ? wanted : wanted / FIXED_BATCHES;
        uint64_t length = FB_MIN(batch_length(t), FB_MIN(share, left));
        length = FB_MAX(length, 1);
        uint64_t most =
            FB_MIN(left / length, FB_CLAMP(t->timing.batches, FIXED_BATCHES, FB_GROUP_BATCHES));
        time_group(t, fitting(LONGEST_GROUP, cost * (double)length, most), length);
    }
}

/* What has been timed so far becomes warm-up. */
static void start_again(timer *t)
{
    t->timing.warmup += t->timing.iterations;
    t->timing.iterations = t->timing.batches = 0;
    memset(t->timing.own, 0, sizeof t->timing.own);
    t->tally = (tally){0};
}

static void time_adaptively(timer *t)
{
    fb_timing *timing = &t->timing;
    double end = has_budget(t) ? t->limit : t->group.elapsed + LONGEST_TIMING * t->batch;
    for (bool stalled = false;;) {
        uint64_t length = batch_length(t);
        double each = fmax(t->group.cost * (double)length, t->batch);
        double left = (stalled ? t->limit : end) - t->group.elapsed;
        uint64_t needed = FEWEST_BATCHES - FB_MIN(timing->batches, FEWEST_BATCHES);
        uint64_t most = FB_CLAMP(timing->batches / 2, USUAL_BATCHES, FB_GROUP_BATCHES);
        uint64_t batches = FB_MAX(needed, fitting(left / 2, each, most));
        time_group(t, fitting(LONGEST_GROUP, each, batches), length);
        /* A stall had made the batches far too short to trust. */
        if (batch_length(t) > 8 * length && timing->iterations == timing->batches * length)
            start_again(t);
        if (timing->batches < FEWEST_BATCHES)
            continue;
        stalled = stalls_decide_mean(t) && t->group.elapsed < t->limit;
        if (!stalled && (timing->converged || t->group.elapsed >= end))
            return;
    }
}

static void sample_iterations(timer *t)
{
    fb_timing *timing = &t->timing;
    bool batches_are_samples = timing->iterations == timing->batches;
    size_t wanted = batches_are_samples       ? t->tally.kept_count
                    : t->settings->tail_count ? FB_MIN(timing->iterations, FB_MOST_SAMPLES)
                                              : FB_CLAMP(timing->iterations / 4, 1, USUAL_SAMPLES);
    free(timing->samples);
    timing->samples = fb_alloc(wanted, sizeof(double));
    timing->sample_count = wanted;
    if (batches_are_samples)
        memcpy(timing->samples, t->tally.kept, wanted * sizeof(double));
    for (size_t taken = 0, count; !batches_are_samples && taken < wanted; taken += count) {
        /* The first of each group is dropped: it waits for the peer to leave the last reduction. */
        count = fitting(LONGEST_GROUP, t->group.cost, FB_MIN(wanted - taken, FB_GROUP_BATCHES - 1));
        run_group(t, count + 1, 1, false);
        memcpy(timing->samples + taken, t->group.values + 1, count * sizeof(double));
    }
    fb_sort_values(timing->samples, wanted);
}

/* Whether what came after the timed batches contradicts them. */
static bool later_times_disagree(timer *t)
{
    const fb_timing *timing = &t->timing;
    if (timing->batches < FEWEST_BATCHES)
        return false;
    double typical = fb_median(t->tally.latest, FB_COUNT(t->tally.latest)), mean = typical;
    if (timing->iterations > timing->batches) {
        typical = fb_median_of_sorted(timing->samples, timing->sample_count);
        /* Where every tenth iteration is slow, each batch has its share and the typical one none.
         */
        mean = 0;
        for (size_t i = 0; i < timing->sample_count; i++)
            mean += timing->samples[i] / (double)timing->sample_count;
    }
    double clock = t->settings->clock_cost;
    return timing->median > (1 + DISAGREEMENT) * fmax(typical, mean) + clock ||
           fmin(typical, mean) > (1 + DISAGREEMENT) * timing->median + SAMPLING_COST + clock;
}

/* Returns false if the times were still falling. */
static bool warm_up_as_asked(timer *t, fb_warmth warmth)
{
    /* The rest of start-up is not taken out of the first size's budget. */
    t->limit = has_budget(t) ? t->settings->budget * (warmth == FB_IDLE ? 2 : 1) : TIME_LIMIT;
    if (t->settings->warmup == FB_UNSET)
        return warm_up(t, (t->allotted > 0 ? least_in_a_gate : least_after)[warmth]);
    warm_up_exactly(t, (uint64_t)t->settings->warmup);
    return true;
}

static bool faults_decide_mean(const timer *t)
{
    return t->tally.new_pages * PAGE_FAULT > FAULTS_IN_TIMING * t->tally.total;
}

static fb_timing finish(timer *t, bool settled)
{
    fb_timing *timing = &t->timing;
    timing->unsteady |= !settled;
    timing->disturbed = stalls_decide_mean(t);
    for (int c = 0; c < FB_CLOCKS; c++)
        timing->own[c] /= (double)timing->iterations;
    timing->floor = fb_median(t->tally.floors, FB_MIN(t->tally.floor_count, FLOOR_SAMPLES));
    return *timing;
}

fb_timing fb_time(const fb_settings *settings, fb_warmth warmth, fb_group_runner *run,
                  void *context)
{
    timer t = {.settings = settings,
               .run = run,
               .context = context,
               .batch = fmax(warmth == FB_SAME_PROTOCOL ? BATCH / 2 : BATCH,
                             settings->clock_cost / CLOCK_IN_BATCH)};
    fb_timing *timing = &t.timing;
    bool settled = warm_up_as_asked(&t, warmth);
    if (!has_budget(&t))
        t.limit = t.group.elapsed + TIME_LIMIT;
    else if (warmth == FB_IDLE)
        t.limit = t.group.elapsed + settings->budget;
    for (;; start_again(&t)) {
        if (settings->iterations == FB_UNSET)
            time_adaptively(&t);
        else
            time_exactly(&t, (uint64_t)settings->iterations);
        sample_iterations(&t);
        timing->unsteady = later_times_disagree(&t) || faults_decide_mean(&t);
        /* Measuring again would be more warm-up than -x asked for. */
        if (!timing->unsteady || settings->warmup != FB_UNSET || t.group.elapsed >= t.limit ||
            timing->discarded_count == FB_MOST_REPEATS)
            break;
        timing->discarded[timing->discarded_count++] = timing->mean;
    }
    return finish(&t, settled);
}

/* An iteration that is long anyway hardly feels a cold start. */
static void rewarm(timer *t)
{
    if (t->settings->warmup == 0 || t->group.cost > 2 * (FB_SLICE + REWARMING))
        return;
    uint64_t length = batch_length(t);
    size_t batches =
        t->group.cost > 0 ? (size_t)ceil(REWARMING / (t->group.cost * (double)length)) : 1;
    run_group(t, batches, length, false);
    t->timing.warmup += batches * length;
}

/* Returns the share of its timing that this side has done. */
static double time_slice(timer *t)
{
    fb_timing *timing = &t->timing;
    uint64_t wanted = (uint64_t)t->settings->iterations, slices = FB_MIN(wanted, MOST_SLICES);
    size_t slice = timing->slices++;
    bool exact = t->settings->iterations != FB_UNSET;
    rewarm(t);
    if (exact)
        time_exactly(t, wanted * (slice + 1) / slices);
    else
        time_group(
            t, fitting(FB_SLICE + BATCH, t->group.cost * (double)batch_length(t), USUAL_BATCHES),
            batch_length(t));
    double logarithm = log(fb_median(t->group.values, t->group.batches));
    t->tally.slice_sum += logarithm;
    t->tally.slice_squares += logarithm * logarithm;
    if (exact)
        return (double)timing->slices / (double)slices;
    double spent = t->group.cost * (double)timing->iterations,
           limit = has_budget(t) ? t->settings->budget : TIMING_IN_TURNS;
    if (t->allotted > 0)
        return timing->slices < FB_FEWEST_ALLOTTED_SLICES ? 0 : spent / t->allotted;
    /* Iterations that last very long get as few slices as still have a median. */
    size_t fewest = spent > TIME_LIMIT ? FEWEST_SLICES / 2 : FEWEST_SLICES;
    return timing->slices < fewest ? 0 : spent / limit;
}

fb_timing fb_time_in_turns(const fb_settings *settings, fb_warmth warmth, double allotted,
                           fb_group_runner *run, fb_turn_passer *pass, void *context)
{
    timer t = {.settings = settings,
               .run = run,
               .context = context,
               .batch = fmax(BATCH, settings->clock_cost / CLOCK_IN_BATCH)};
    t.allotted = has_budget(&t) ? 0 : allotted;
    bool settled = warm_up_as_asked(&t, warmth);
    size_t most = t.allotted > 0 ? MOST_ALLOTTED_SLICES : MOST_SLICES;
    for (double done = pass(context, 0); done < 1 && t.timing.slices < most;)
        done = pass(context, time_slice(&t));
    rewarm(&t);
    sample_iterations(&t);
    double slices = (double)t.timing.slices,
           squares = t.tally.slice_squares - t.tally.slice_sum * t.tally.slice_sum / slices;
    t.timing.slice_spread = slices > 1 ? sqrt(fmax(squares, 0) / (slices - 1)) : NAN;
    /* A machine that changes meanwhile changes for all sides, so later times are no check here. */
    t.timing.unsteady = faults_decide_mean(&t);
    return finish(&t, settled);
}
