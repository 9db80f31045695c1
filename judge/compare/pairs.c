/* One row of a comparison, from launches that were made in pairs. */
#include "judge/compare/compare.h"
#include "results/points/side_metrics.h"
#include "stats/paired.h"

#include <math.h>
#include <string.h>

#define STALLS 1.5        /* times further towards slower in the means than in the medians */
#define LOST_OVERLAP 1.15 /* the same for the time of a computation with the message */

typedef struct pair {
    int64_t round;
    double figures[2];
    uint32_t runs[2];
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
            {rows[0]->samples[partner->number - 1].figures[statistic], sample->figures[statistic]},
            {rows[0]->samples[partner->number - 1].run, sample->run}};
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
    /* A change of the other kind decides no exit code, so it is enough that its own interval lies
     * beyond the threshold. */
    bool is_clear = seen != comparison->sought &&
                    (change->interval.low > 1 + threshold || change->interval.high < 1 - threshold);
    if (seen != FB_SAME &&
        (is_clear || fb_paired_evidence(differences, change->pairs,
                                        log1p(direction * threshold / 2), direction) >= enough))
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

/* That row of a side's overlap, or NULL. */
static const fb_row *overlap_row(const fb_side *side, const fb_curve *curve, int64_t size)
{
    const fb_curve *overlap =
        fb_find_curve(side->results, curve->series, fb_overlap_metric.name, NULL);
    for (size_t i = 0; overlap && overlap != curve && i < overlap->row_count; i++)
        if (overlap->rows[i].size == size)
            return &overlap->rows[i];
    return NULL;
}

static double share_in_run(const fb_row *overlap, uint32_t run)
{
    for (size_t i = 0; i < overlap->good; i++)
        if (overlap->samples[i].run == run)
            return FB_CLAMP(fb_median_or_mean(&overlap->samples[i]) / 100, 0, 1);
    return 0;
}

/* Each side computes for as long as its own message takes, so one that sends sooner but hides none
 * of it can come out level. An application computes as long on both: here, enough to hide either.
 */
static void compute_alike(pair *both, const fb_row *const overlaps[2])
{
    double pure[2], exposed[2];
    for (int s = 0; s < 2; s++) {
        double hidden = share_in_run(overlaps[s], both->runs[s]);
        pure[s] = both->figures[s] / (2 - hidden);
        exposed[s] = pure[s] * (1 - hidden);
    }
    for (int s = 0; s < 2; s++)
        both->figures[s] = fmax(pure[0], pure[1]) + exposed[s];
}

/* `overlaps` is NULL for the figures as they are. */
static void measure(const fb_comparison *comparison, const fb_match *match,
                    const fb_row *const *overlaps, fb_change *change)
{
    size_t count;
    FB_AUTO_FREE pair *pairs = pairs_of(comparison->sides, match->side, change, &count);
    for (size_t i = 0; overlaps && i < count; i++)
        compute_alike(&pairs[i], overlaps);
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
static void judge_stalls(const fb_comparison *comparison, const fb_match *match, fb_change by_means,
                         fb_change *change)
{
    by_means.used_medians = false;
    by_means.stalls = true;
    measure(comparison, match, NULL, &by_means);
    double power = match->base->higher_is_better ? -1 : 1;
    if (pow(by_means.ratio, power) > STALLS * fmax(1, pow(change->ratio, power)))
        *change = by_means;
}

static void judge_overlap(const fb_comparison *comparison, const fb_match *match, fb_change alike,
                          fb_change *change)
{
    const fb_row *overlaps[] = {overlap_row(comparison->sides, match->base, change->size),
                                overlap_row(match->side, match->new, change->size)};
    if (!overlaps[0] || !overlaps[1] || match->base->higher_is_better)
        return;
    measure(comparison, match, overlaps, &alike);
    for (int s = 0; s < 2; s++)
        alike.overlaps[s] = fb_row_spread(overlaps[s]).middle;
    if (alike.ratio > LOST_OVERLAP * fmax(1, change->ratio))
        *change = alike;
}

void fb_measure_pairs(const fb_comparison *comparison, const fb_match *match, fb_change *change)
{
    const fb_change unmeasured = *change;
    measure(comparison, match, NULL, change);
    /* Among the first few pairs, one preemption would pass for such a stall. */
    if (change->used_medians && change->verdict != FB_SLOWER &&
        (double)change->pairs >= fb_pairs_needed(FB_INTERVAL_EVIDENCE, 0, 0))
        judge_stalls(comparison, match, unmeasured, change);
    if (change->verdict != FB_SLOWER)
        judge_overlap(comparison, match, unmeasured, change);
}
