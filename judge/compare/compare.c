#include "judge/compare/compare.h"

#include "base/alloc.h"
#include "results/model/split_curve.h"
#include "stats/paired.h"

#include <math.h>
#include <stdlib.h>

static fb_change change_between(const fb_row *base, const fb_row *new)
{
    fb_change change = {.size = base->size,
                        .rows = {base, new},
                        .floor = NAN,
                        .overlaps = {NAN, NAN},
                        .ratio = NAN,
                        .interval = {NAN, NAN},
                        .p = 1,
                        .used_medians = fb_row_has_medians(base) && fb_row_has_medians(new)};
    for (int s = 0; s < 2; s++)
        for (size_t i = 0; i < change.rows[s]->good; i++)
            change.unsteady += fb_is_doubtful(&change.rows[s]->samples[i], change.used_medians);
    return change;
}

static void match_rows(fb_comparison *comparison, fb_match *match)
{
    size_t missing = 0, n = 0;
    for (size_t b = 0; b < match->base->row_count; b++) {
        const fb_row *row = &match->base->rows[b];
        while (n < match->new->row_count && match->new->rows[n].size < row->size)
            n++;
        if (n < match->new->row_count && match->new->rows[n].size == row->size && row->good &&
            match->new->rows[n].good)
            FB_PUSH(match->changes, match->count, change_between(row, &match->new->rows[n]));
        else
            missing += row->good > 0;
    }
    comparison->rows += match->count;
    if (missing)
        fb_strings_add(&comparison->warnings, "%s: %zu sizes of the base are missing from %s",
                       match->name, missing, match->side->name);
}

static void measure_rows(fb_comparison *comparison, fb_match *match)
{
    /* Too few pairs for their own test may be enough launches for the other. */
    double fewest = comparison->sought
                        ? 1
                        : fb_pairs_needed(2 * (double)comparison->rows / FB_FALSE_ALARM_RATE, 0, 0);
    size_t pairs = fb_count_pairs(comparison, match);
    match->paired = pairs && (double)pairs >= fewest;
    if (pairs && !match->paired)
        fb_strings_add_once(&comparison->warnings,
                            "there are too few pairs of launches to use the pairing, so the sides "
                            "are compared as if made apart");
    for (size_t i = 0; i < match->count; i++) {
        if (match->paired)
            fb_measure_pairs(comparison, match, &match->changes[i]);
        else
            fb_measure_apart(&match->changes[i], comparison->threshold);
        if (match->base->has_links && match->new->has_links)
            fb_measure_links(comparison, match, &match->changes[i]);
    }
}

bool fb_is_within(fb_interval interval, double threshold)
{
    return interval.low >= 1 - threshold && interval.high <= 1 + threshold;
}

fb_verdict fb_direction_of(double ratio, bool higher_is_better, double threshold)
{
    bool above = ratio > 1 + threshold, below = ratio < 1 - threshold;
    return !above && !below ? FB_SAME : above == higher_is_better ? FB_FASTER : FB_SLOWER;
}

static fb_verdict verdict_of(const fb_change *change, bool higher_is_better, double threshold)
{
    fb_verdict seen = fb_direction_of(change->ratio, higher_is_better, threshold);
    if (change->adjusted_p <= FB_FALSE_ALARM_RATE && seen != FB_SAME)
        return seen;
    if (fb_is_within(change->interval, threshold))
        return FB_SAME;
    return change->overall;
}

/* One slow node or link makes the row slower, and one in doubt keeps it from being the same. */
static void add_changed_links(fb_change *change)
{
    change->overall = change->verdict;
    for (size_t i = 0; i < change->changed_count; i++)
        if (change->changed[i].verdict == FB_SLOWER)
            change->verdict = FB_SLOWER;
        else if (change->changed[i].verdict == FB_UNSURE && change->verdict == FB_SAME)
            change->verdict = FB_UNSURE;
}

static void give_verdicts(fb_comparison *comparison)
{
    size_t set_aside[2] = {0};
    fb_adjust_for_rows(comparison);
    for (size_t m = 0; m < comparison->match_count; m++) {
        const fb_match *match = &comparison->matches[m];
        for (fb_change *change = match->changes; change && change < match->changes + match->count;
             change++) {
            if (!comparison->sought)
                change->verdict =
                    verdict_of(change, match->base->higher_is_better, comparison->threshold);
            add_changed_links(change);
            comparison->verdicts[change->verdict]++;
            set_aside[match->paired] = FB_MAX(set_aside[match->paired], change->set_aside);
        }
    }
    if (set_aside[0])
        fb_strings_add(&comparison->warnings,
                       "up to %zu launches a row were set aside, because their floor shows that "
                       "the machine was in another state",
                       set_aside[0]);
    if (set_aside[1] && !comparison->sought)
        fb_strings_add(&comparison->warnings,
                       "up to %zu launches a row were set aside, because they have no partner",
                       set_aside[1]);
}

static size_t good_rows(const fb_side *side)
{
    size_t count = 0;
    for (size_t i = 0; i < side->count; i++)
        for (size_t c = 0; c < side->series[i]->curve_count; c++)
            FB_FOR_PARTS (part, &side->results->curves[side->series[i]->first_curve + c])
                for (size_t r = 0; r < part->row_count; r++)
                    count += part->rows[r].good > 0;
    return count;
}

void fb_compare(fb_comparison *comparison, double threshold)
{
    comparison->threshold = threshold;
    for (size_t s = 0; s < comparison->side_count; s++) {
        fb_side *side = &comparison->sides[s];
        fb_note_bad_figures(comparison, side);
        if (s && side->results == comparison->sides->results)
            continue;
        fb_note_losses(comparison, side->results);
        fb_note_mixed_hosts(comparison, side->results);
    }
    if (comparison->side_count)
        fb_match_sides(comparison);
    for (size_t m = 0; m < comparison->match_count; m++)
        match_rows(comparison, &comparison->matches[m]);
    if (comparison->side_count)
        comparison->not_compared =
            (comparison->side_count - 1) * good_rows(comparison->sides) - comparison->rows;
    for (size_t m = 0; m < comparison->match_count; m++) {
        measure_rows(comparison, &comparison->matches[m]);
        fb_note_calls(comparison, &comparison->matches[m]);
        fb_note_differences(comparison, &comparison->matches[m]);
        fb_note_unsteady(comparison, &comparison->matches[m]);
        fb_note_stalls(comparison, &comparison->matches[m]);
        fb_note_cliffs(comparison, &comparison->matches[m]);
    }
    give_verdicts(comparison);
    fb_note_layers(comparison);
}

void fb_compare_so_far(fb_comparison *comparison, double threshold, fb_verdict sought)
{
    comparison->sought = sought;
    fb_compare(comparison, threshold);
}

static size_t rows_with_ratio(const fb_comparison *comparison)
{
    size_t count = 0;
    for (size_t m = 0; m < comparison->match_count; m++)
        for (size_t i = 0; i < comparison->matches[m].count; i++)
            count += !isnan(comparison->matches[m].changes[i].ratio);
    return count;
}

/* Whether a row looks slower, but had too few launches or sweeps to be called so. */
static bool seems_slower(const fb_comparison *comparison)
{
    bool found = false;
    for (size_t m = 0; m < comparison->match_count; m++) {
        const fb_match *match = &comparison->matches[m];
        for (const fb_change *c = match->changes; c && c < match->changes + match->count; c++)
            found |= (c->too_few || (c->links && c->overall == FB_UNSURE)) &&
                     fb_direction_of(c->ratio, match->base->higher_is_better,
                                     comparison->threshold) == FB_SLOWER;
    }
    return found;
}

fb_status fb_comparison_status(const fb_comparison *comparison, bool fail_on_unsure)
{
    if (!rows_with_ratio(comparison) || comparison->verdicts[FB_SLOWER] ||
        comparison->failures.count ||
        (fail_on_unsure && (comparison->verdicts[FB_UNSURE] || comparison->not_compared)))
        return FB_VERDICT;
    return seems_slower(comparison) ? FB_UNDECIDED : FB_OK;
}

void fb_comparison_free(fb_comparison *comparison)
{
    for (size_t s = 0; s < comparison->side_count; s++) {
        free(comparison->sides[s].name);
        free(comparison->sides[s].series);
    }
    for (size_t m = 0; m < comparison->match_count; m++) {
        for (size_t i = 0; i < comparison->matches[m].count; i++)
            free(comparison->matches[m].changes[i].changed);
        free(comparison->matches[m].name);
        free(comparison->matches[m].changes);
        free(comparison->matches[m].calls);
    }
    free(comparison->sides);
    free(comparison->matches);
    free(comparison->field);
    fb_strings_free(&comparison->failures);
    fb_strings_free(&comparison->what_ran);
    fb_strings_free(&comparison->layers);
    fb_strings_free(&comparison->differences);
    fb_strings_free(&comparison->warnings);
    fb_map_free(&comparison->noted);
}
