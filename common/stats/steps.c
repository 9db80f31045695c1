#include "stats/steps.h"

#include "base/alloc.h"
#include "stats/summary.h"

#include <math.h>
#include <string.h>

#define SPIKE_DEVIATIONS 3.5
#define MEDIAN_DEVIATIONS 3.0
#define FAR_DEVIATIONS 5.0
#define LEAST_NOISE 1e-4
enum { WINDOW = 2 * FB_SHORTEST_LEVEL - 1 };

/* The values that are no spikes. */
typedef struct sequence {
    double *values, *sums; /* sums[i] is that of the first i */
    size_t *places;
    size_t count;
    size_t *starts, levels; /* and starts[levels] is `count` */
} sequence;

static double median_of(const double *values, size_t count)
{
    FB_AUTO_FREE double *copy = fb_alloc(count, sizeof *copy);
    return fb_median(memcpy(copy, values, count * sizeof *copy), count);
}

static double *differences_of(const double *values, size_t count)
{
    double *differences = fb_alloc(count, sizeof *differences);
    for (size_t i = 1; i < count; i++)
        differences[i - 1] = fabs(values[i] - values[i - 1]);
    return differences;
}

/* From the differences between neighbours, which steps hardly touch. */
static double robust_noise(const double *values, size_t count)
{
    FB_AUTO_FREE double *differences = differences_of(values, count);
    return fmax(1.4826 * fb_median(differences, count - 1) / M_SQRT2, LEAST_NOISE);
}

/* The same from the smallest quarter of them, which leaves out the jumps between two states. */
static double noise_within_states(const double *values, size_t count)
{
    FB_AUTO_FREE double *differences = differences_of(values, count);
    fb_sort_values(differences, count - 1);
    return fmax(fb_percentile(differences, count - 1, 25) / 0.3186 / M_SQRT2, LEAST_NOISE);
}

static void leave_out_spikes(sequence *s, const double *values, size_t count, fb_steps *steps,
                             double least)
{
    for (size_t i = 0; i < count; i++) {
        double window[WINDOW];
        memcpy(window, values + FB_MIN(i - FB_MIN(i, WINDOW / 2), count - WINDOW), sizeof window);
        steps->spikes[i] = fabs(values[i] - fb_median(window, WINDOW)) >
                           fmax(SPIKE_DEVIATIONS * steps->noise, least);
        if (steps->spikes[i])
            continue;
        s->values[s->count] = values[i];
        s->sums[s->count + 1] = s->sums[s->count] + (values[i] - values[0]);
        s->places[s->count++] = i;
    }
}

/* By how much a level of its own lowers the sum of squares. */
static double gain(const sequence *s, size_t start, size_t end)
{
    double sum = s->sums[end] - s->sums[start];
    return sum * sum / (double)(end - start);
}

/* The levels with the least sum of squares, at a price of `penalty` for each. */
static void partition(sequence *s, double penalty)
{
    FB_AUTO_FREE double *best = fb_alloc(s->count + 1, sizeof *best);
    FB_AUTO_FREE size_t *start_of = fb_alloc(s->count + 1, sizeof *start_of);
    for (size_t end = 1; end <= s->count; end++) {
        best[end] = gain(s, 0, end);
        for (size_t start = FB_SHORTEST_LEVEL; start + FB_SHORTEST_LEVEL <= end; start++) {
            double own = best[start] + gain(s, start, end) - penalty;
            start_of[end] = own > best[end] ? start : start_of[end];
            best[end] = own > best[end] ? own : best[end];
        }
    }
    s->levels = 0;
    for (size_t end = s->count; end; end = start_of[end])
        s->levels++;
    for (size_t end = s->count, level = s->levels; end; end = start_of[end])
        s->starts[level--] = end;
}

static double residual_noise(const sequence *s)
{
    double squares = 0;
    for (size_t i = 0; i < s->count; i++)
        squares += pow(s->sums[i + 1] - s->sums[i], 2);
    for (size_t level = 0; level < s->levels; level++)
        squares -= gain(s, s->starts[level], s->starts[level + 1]);
    return sqrt(fmax(squares, 0) / (double)(s->count - s->levels));
}

static double level_of(const sequence *s, size_t level)
{
    return median_of(s->values + s->starts[level], s->starts[level + 1] - s->starts[level]);
}

/* A slope of a few values can pass for a level between two others, though none is near it. */
static void merge_slopes(sequence *s, double noise)
{
    for (size_t level = 1; level + 1 < s->levels; level++) {
        size_t near = 0, length = s->starts[level + 1] - s->starts[level];
        double middle = level_of(s, level);
        for (size_t i = s->starts[level]; i < s->starts[level + 1]; i++)
            near += fabs(s->values[i] - middle) <= SPIKE_DEVIATIONS * noise;
        if (length < WINDOW && near < FB_SHORTEST_LEVEL - 1)
            memmove(s->starts + level + 1, s->starts + level + 2,
                    (--s->levels - level) * sizeof *s->starts);
    }
}

/* Less the first of all values, as the sums are. */
static double mean_of(const sequence *s, size_t level)
{
    size_t start = s->starts[level], end = s->starts[level + 1];
    return (s->sums[end] - s->sums[start]) / (double)(end - start);
}

typedef struct tails {
    double spread, skew;
} tails;

/* Of the noise with its spikes, which are not left out where they come in a row. */
static tails measure_tails(const sequence *s, const double *values, size_t count, double noise)
{
    double squares = 0, cubes = 0, far = FAR_DEVIATIONS * noise;
    for (size_t i = 0, level = 0; i < count; i++) {
        level += level + 1 < s->levels && i == s->places[s->starts[level + 1]];
        double residual = FB_CLAMP(values[i] - values[0] - mean_of(s, level), -far, far);
        squares += pow(residual, 2) / (double)count;
        cubes += pow(residual, 3) / (double)count;
    }
    double spread = fmax(sqrt(squares), noise);
    return (tails){spread, cubes / pow(spread, 3)};
}

/* The square of the normal deviate that is as rare as `z` is in a gamma distribution of this skew.
 */
static double surprise(double z, double skew)
{
    double x = skew * z / 2;
    return x > 1e-6 ? 2 * z * z * (x - log1p(x)) / (x * x) : z * z;
}

typedef struct demands {
    double noise, state_noise, least, penalty;
    tails tails;
    const double *values; /* all of them, with the spikes */
    size_t count;
} demands;

static double log_likelihood(double hits, double count)
{
    return (hits > 0 ? hits * log(hits / count) : 0) +
           (hits < count ? (count - hits) * log(1 - hits / count) : 0);
}

/* A machine may have two states, and be in either by chance. If the levels lie far apart and yet
 * have values in each other's place, only how often each state comes can show a step. */
static double strength_among_states(const sequence *s, size_t level, const demands *d)
{
    double before = level_of(s, level - 1), after = level_of(s, level);
    double counts[2] = {0}, like_after[2] = {0};
    size_t first = level > 1 ? s->places[s->starts[level - 1]] : 0,
           end = level + 1 < s->levels ? s->places[s->starts[level + 1]] : d->count;
    for (size_t i = first; i < end; i++) {
        bool is_after = i >= s->places[s->starts[level]];
        counts[is_after]++;
        like_after[is_after] += fabs(d->values[i] - after) < fabs(d->values[i] - before);
    }
    double strays = like_after[0] + counts[1] - like_after[1];
    if (fabs(after - before) < 2 * SPIKE_DEVIATIONS * d->state_noise || strays < FB_SHORTEST_LEVEL)
        return INFINITY;
    double ratio = log_likelihood(like_after[0], counts[0]) +
                   log_likelihood(like_after[1], counts[1]) -
                   log_likelihood(like_after[0] + like_after[1], counts[0] + counts[1]);
    return sqrt(fmax(2 * ratio, 0) / d->penalty);
}

/* Under 1 for a step that may be chance. It must show in the medians, so that no spike that was
 * missed makes one. And timings stray far more to the slow side, so a few slow values in a row are
 * much less rare than least squares take them to be. Long levels average that skew away. */
static double strength_of(const sequence *s, size_t level, const demands *d)
{
    double before = 1 / (double)(s->starts[level] - s->starts[level - 1]),
           after = 1 / (double)(s->starts[level + 1] - s->starts[level]),
           scale = sqrt(before + after);
    double of_medians = fabs(level_of(s, level) - level_of(s, level - 1)),
           z = (mean_of(s, level) - mean_of(s, level - 1)) / (d->tails.spread * scale);
    return fmin(of_medians / fmax(d->least, MEDIAN_DEVIATIONS * d->noise * scale),
                sqrt(surprise(z, d->tails.skew * (after - before) / scale) / d->penalty));
}

static void merge_like_levels(sequence *s, const demands *d)
{
    for (;;) {
        size_t weakest = 0;
        double lowest = 1;
        for (size_t i = 1; i < s->levels; i++) {
            double strength = fmin(strength_of(s, i, d), strength_among_states(s, i, d));
            weakest = strength < lowest ? i : weakest;
            lowest = fmin(lowest, strength);
        }
        if (!weakest)
            return;
        memmove(s->starts + weakest, s->starts + weakest + 1,
                (s->levels-- - weakest) * sizeof *s->starts);
    }
}

/* Quantiles of the likelihood of each place between the neighbouring steps. */
static fb_step locate(const sequence *s, size_t level, double noise)
{
    size_t start = s->starts[level - 1], end = s->starts[level + 1];
    FB_AUTO_FREE double *weights = fb_alloc(s->count, sizeof *weights);
    fb_step step = {.before = level_of(s, level - 1), .after = level_of(s, level)};
    double highest = -INFINITY, total = 0, below = 0;
    for (size_t i = start + 1; i < end; i++)
        highest = fmax(highest, weights[i] = gain(s, start, i) + gain(s, i, end));
    for (size_t i = start + 1; i < end; i++)
        total += weights[i] = exp((weights[i] - highest) / (2 * noise * noise));
    for (size_t i = start + 1; i < end; below += weights[i++] / total) {
        /* A spike just before the new level may have been its first value. */
        step.earliest = below <= 0.05 ? s->places[i - 1] + 1 : step.earliest;
        step.place = below <= 0.5 ? s->places[i] : step.place;
        step.latest = below <= 0.95 ? s->places[i] : step.latest;
    }
    return step;
}

fb_steps fb_find_steps(const double *values, size_t count, double least, size_t tests)
{
    fb_steps steps = {.spikes = fb_alloc(count, sizeof(bool)), .noise = NAN};
    if (count < 2 * (size_t)FB_SHORTEST_LEVEL)
        return steps;
    FB_AUTO_FREE double *kept = fb_alloc(count, sizeof *kept),
                        *sums = fb_alloc(count + 1, sizeof *sums);
    FB_AUTO_FREE size_t *places = fb_alloc(count, sizeof *places),
                        *starts = fb_alloc(count + 1, sizeof *starts);
    sequence s = {kept, sums, places, .starts = starts};
    /* Few values may make the noise seem far smaller than it is. */
    double doubt = 1 + 4 / (double)count, penalty = 2 * log((double)count * (double)tests) + 3;
    double scatter = steps.noise = doubt * robust_noise(values, count);
    leave_out_spikes(&s, values, count, &steps, least);
    if (s.count < 2 * (size_t)FB_SHORTEST_LEVEL)
        return steps;
    partition(&s, penalty * steps.noise * steps.noise);
    steps.noise = fmax(residual_noise(&s), LEAST_NOISE);
    if (s.levels > 1)
        partition(&s, penalty * pow(doubt * steps.noise, 2));
    merge_slopes(&s, scatter);
    merge_like_levels(&s,
                      &(demands){steps.noise, noise_within_states(values, count), least, penalty,
                                 measure_tails(&s, values, count, steps.noise), values, count});
    for (size_t level = 1; level < s.levels; level++)
        FB_PUSH(steps.items, steps.count, locate(&s, level, steps.noise));
    return steps;
}

void fb_steps_free(fb_steps *steps)
{
    free(steps->items);
    free(steps->spikes);
}
