/* One row of a comparison, from launches that were made in pairs. */
#include "judge/compare/compare.h"
#include "stats/paired.h"

#include <math.h>
#include <string.h>

#define STALLS 1.5 /* times further towards slower in the means than in the medians */

typedef struct pair {
    int64_t round;
    double figures[2];
} pair;

static int by_round(const void *a, const void *b)
{
    return FB_ORDER(((const pair *)a)->round, ((const pair *)b)->round);
}

static const fb_launch *launch_of(const fb_side *side, const fb_sample *sample)
{
    return side->results->runs[sample->run].launch;
}

static const char *pair_id(const fb_side *side, const fb_sample *sample)
{
    return launch_of(side, sample) ? launch_of(side, sample)->pair : "";
}

/* In the order in which they were made. The caller frees them. */
static pair *pairs_of(const fb_side *base, const fb_side *new, const fb_change *change,
                      size_t *count)
{
    FB_AUTO(fb_map) waiting = {0};
    const fb_row *const *rows = change->rows;
    pair *pairs = fb_alloc(rows[1]->good, sizeof *pairs);
    int statistic = change->used_medians ? FB_MEDIAN : FB_MEAN;
    *count = 0;
    for (size_t i = 0; i < rows[0]->good; i++)
        if (*pair_id(base, &rows[0]->samples[i]))
            fb_map_at(&waiting, pair_id(base, &rows[0]->samples[i]))->number = i + 1;
    for (const fb_sample *sample = rows[1]->samples; sample < rows[1]->samples + rows[1]->good;
         sample++) {
        fb_entry *partner = fb_map_find(&waiting, pair_id(new, sample));
        if (!partner || !partner->number)
            continue;
        pair both = {
            launch_of(new, sample)->round,
            {rows[0]->samples[partner->number - 1].figures[statistic], sample->figures[statistic]}};
        partner->number = 0;
        if (isfinite(log(both.figures[1] / both.figures[0])))
            pairs[(*count)++] = both;
    }
    fb_sort(pairs, *count, sizeof *pairs, by_round);
    return pairs;
}

size_t fb_count_pairs(const fb_comparison *comparison, const fb_match *match)
{
    size_t most = 0, launches = 0, count;
    for (size_t i = 0;
         comparison->sides->results->launch_count && !match->base->has_links && i < match->count;
         i++) {
        const fb_change *change = &match->changes[i];
        free(pairs_of(comparison->sides, match->side, change, &count));
        most = FB_MAX(most, count);
        launches = FB_MAX(launches, FB_MIN(change->rows[0]->good, change->rows[1]->good));
    }
    return 2 * most > launches ? most : 0;
}

/* A change counts once it is past the threshold and surely past half of it. It is ruled out once
 * the interval is short of the threshold. Between the two, either answer is right. */
static void decide(const fb_comparison *comparison, const fb_match *match, double *differences,
                   fb_change *change)
{
    bool higher_is_better = match->base->higher_is_better;
    double threshold = comparison->threshold,
           enough = 2 * (double)comparison->rows / FB_FALSE_ALARM_RATE;
    fb_verdict seen = fb_direction_of(change->ratio, higher_is_better, threshold);
    int direction = change->ratio > 1 ? 1 : -1;
    /* A change of the other kind decides no exit code, so its own interval is enough. */
    if (seen != FB_SAME && fb_paired_evidence(differences, change->pairs,
                                              log1p(direction * threshold / 2), direction) >=
                               (seen == comparison->sought ? enough : FB_INTERVAL_EVIDENCE))
        change->verdict = seen;
    else if (fb_is_within(change->interval, threshold))
        change->verdict = FB_SAME;

    int sought = (comparison->sought == FB_FASTER) == higher_is_better ? 1 : -1;
    change->decided =
        change->verdict != FB_UNSURE || (sought > 0 ? change->interval.high <= 1 + threshold
                                                    : change->interval.low >= 1 - threshold);
    double limit = sought * log1p(sought * threshold), shift = sought * log(change->ratio);
    double deviation = change->deviation = fb_robust_deviation(differences, change->pairs);
    change->pairs_needed = shift < limit ? fb_pairs_needed(FB_INTERVAL_EVIDENCE, deviation,
                                                           fmax(limit - shift, limit / 4))
                                         : fb_pairs_needed(enough, deviation, shift - limit / 2);
}

static void measure(const fb_comparison *comparison, const fb_match *match, fb_change *change)
{
    size_t count;
    FB_AUTO_FREE pair *pairs = pairs_of(comparison->sides, match->side, change, &count);
    FB_AUTO_FREE double *values = fb_alloc(count, sizeof *values);
    for (int s = 0; s < 2; s++) {
        for (size_t i = 0; i < count; i++)
            values[i] = pairs[i].figures[s];
        *(s ? &change->new : &change->base) = fb_median(values, count);
    }
    change->pairs = change->base_launches = change->new_launches = count;
    change->set_aside = change->rows[0]->good + change->rows[1]->good - 2 * count;
    if (!count)
        return;
    for (size_t i = 0; i < count; i++)
        values[i] = log(pairs[i].figures[1] / pairs[i].figures[0]);
    double centre = fb_paired_centre(values, count);
    fb_interval interval = fb_paired_interval(values, count);
    change->ratio = exp(centre);
    /* The interval only ever narrows, so the estimate can wander out of it. */
    if (!isnan(interval.low))
        change->interval =
            (fb_interval){exp(fmin(interval.low, centre)), exp(fmax(interval.high, centre))};
    change->p = fmin(1, 2 / fb_paired_evidence(values, count, 0, centre > 0 ? 1 : -1));
    if (comparison->sought)
        decide(comparison, match, values, change);
}

/* A median does not see a stall that comes now and then, however long it is. */
void fb_measure_pairs(const fb_comparison *comparison, const fb_match *match, fb_change *change)
{
    fb_change by_means = *change;
    by_means.used_medians = false;
    by_means.stalls = true;
    measure(comparison, match, change);
    if (!change->used_medians || change->verdict == FB_SLOWER)
        return;
    measure(comparison, match, &by_means);
    double power = match->base->higher_is_better ? -1 : 1;
    if (pow(by_means.ratio, power) > STALLS * fmax(1, pow(change->ratio, power)))
        *change = by_means;
}
