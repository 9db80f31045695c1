#include "commands/gate/allot.h"

#include "catalog/allotment.h"

#include <math.h>
#include <string.h>

/* Seconds. The costs are rough, and enter only through a square root. */
#define SLICE_COST 4e-3 /* of one turn of each side */
#define ROW_COST 8e-3   /* of warming up and validating one on both */
#define LAUNCH_COST 0.3
#define LEAST_LUCK 0.1 /* the share of the variance that is put down to the launch in any case */
#define STALLED 1.5    /* times, between the mean and the median of a launch */
#define LEANING 0.5    /* as a p-value */
enum { SLICES_FOR_STALLS = 12, MOST_SLICES = 32, PAIRS_TO_JUDGE_BY = 3, FEW_PAIRS = 10 };

const fb_cell_group *fb_group_of(const fb_gate_request *request, const fb_comparison *comparison,
                                 const fb_match *match)
{
    const fb_run *run = &comparison->sides->results->runs[match->base->rows->samples->run];
    for (size_t g = 0; run->launch && g < request->group_count; g++)
        if (!strcmp(run->launch->cell, request->groups[g].cells[0]->name))
            return &request->groups[g];
    return request->groups;
}

static bool is_suspect(const fb_comparison *comparison, const fb_match *match, const fb_change *row)
{
    return !row->decided && row->p <= LEANING &&
           fb_direction_of(row->ratio, match->base->higher_is_better, comparison->threshold) ==
               comparison->sought;
}

bool fb_has_suspects(const fb_comparison *comparison)
{
    for (size_t m = 0; m < comparison->match_count; m++)
        for (size_t i = 0; i < comparison->matches[m].count; i++)
            if (is_suspect(comparison, &comparison->matches[m], &comparison->matches[m].changes[i]))
                return true;
    return false;
}

static size_t count_stalled(const fb_row *row)
{
    size_t count = 0;
    for (const fb_sample *sample = row->samples; sample < row->samples + row->good; sample++)
        count += fabs(log(sample->figures[FB_MEAN] / sample->figures[FB_MEDIAN])) > log(STALLED);
    return count;
}

/* The variance of a pair is luck + noise / slices, where only another launch draws the luck anew.
 * Its product with the cost of a pair is least at the number that this gives. */
size_t fb_best_slices(const fb_change *row, double overhead)
{
    double noise = 0, within = 0;
    /* Rare stalls count only if most launches are long enough to meet one. */
    size_t fewest = count_stalled(row->rows[1]) > count_stalled(row->rows[0])
                        ? SLICES_FOR_STALLS
                        : FB_FEWEST_ALLOTTED_SLICES;
    /* However well a row is measured, it needs some pairs. */
    if (row->pairs < PAIRS_TO_JUDGE_BY || (row->pairs < FEW_PAIRS && row->pairs_needed < FEW_PAIRS))
        return fewest;
    for (int s = 0; s < 2; s++) {
        const fb_row *own = row->rows[s];
        for (const fb_sample *sample = own->samples; sample < own->samples + own->good; sample++) {
            /* A median varies by this much more than a mean. */
            double variance = M_PI_2 * pow(sample->slice_spread, 2) / (double)own->good;
            noise += variance;
            within += variance / fmax(sample->slices, 1);
        }
    }
    double total = pow(row->deviation, 2), luck = fmax(total - within, LEAST_LUCK * total);
    /* The machine's drift is in the slices too, but cancels in a pair. */
    noise *= fmin(1, total / within);
    double best = sqrt(noise / luck * overhead / SLICE_COST);
    return (size_t)fmin(fmax(best, (double)fewest), MOST_SLICES);
}

static bool is_wanted(const fb_comparison *comparison, const fb_match *match, const fb_change *row,
                      bool only_suspects)
{
    return only_suspects ? is_suspect(comparison, match, row) : !row->decided;
}

static fb_strings benchmarks_of(const fb_cell_group *group)
{
    fb_strings names = {0};
    fb_strings_add(&names, "%s", fb_cell_benchmark_name(group->cells[0]));
    fb_strings_add_all(&names, &group->cells[0]->companions);
    return names;
}

fb_allotment fb_allot(const fb_gate_request *request, const fb_comparison *comparison,
                      const fb_cell_group *group, bool only_suspects)
{
    fb_allotment allotment = {0};
    FB_AUTO(fb_map) slices = {0};
    FB_AUTO_FREE const fb_match **own = NULL;
    size_t count = 0, wanted = 0;
    for (size_t m = 0; m < comparison->match_count; m++)
        if (fb_group_of(request, comparison, &comparison->matches[m]) == group)
            FB_PUSH(own, count, &comparison->matches[m]);
    for (size_t m = 0; m < count; m++)
        for (size_t i = 0; i < own[m]->count; i++)
            wanted += is_wanted(comparison, own[m], &own[m]->changes[i], only_suspects);
    for (size_t m = 0; m < count; m++) {
        const char *benchmark = own[m]->base->series->benchmark;
        for (const fb_change *row = own[m]->changes; row < own[m]->changes + own[m]->count; row++) {
            FB_AUTO_FREE char *name = fb_row_name(benchmark, row->size);
            fb_entry *entry = fb_map_at(&slices, name);
            if (!is_wanted(comparison, own[m], row, only_suspects))
                continue;
            fb_strings_add_once(&allotment.benchmarks, benchmark);
            entry->number =
                FB_MAX(entry->number, fb_best_slices(row, ROW_COST + LAUNCH_COST / (double)wanted));
        }
    }
    if (!comparison->side_count)
        allotment.benchmarks = benchmarks_of(group);
    /* Half a slice less, since a slice may come out short. */
    fb_strings_add(&allotment.flags, "--allot=all=%g",
                   (FB_FEWEST_ALLOTTED_SLICES - 0.5) * FB_SLICE);
    FB_FOR_ENTRIES (row, &slices)
        if (row->number != FB_FEWEST_ALLOTTED_SLICES)
            fb_strings_add(&allotment.flags, "--allot=%s=%g", row->key,
                           fmax((double)row->number - 0.5, 0) * FB_SLICE);
    return allotment;
}

void fb_allotment_free(fb_allotment *allotment)
{
    fb_strings_free(&allotment->benchmarks);
    fb_strings_free(&allotment->flags);
}

bool fb_takes_allotments(const fb_cell_group *group)
{
    return fb_build_takes_allotments(group->cells[0]->build) &&
           fb_build_takes_allotments(group->cells[1]->build);
}

fb_strings fb_allotment_flags(const fb_allotment *allotment, const fb_cell_group *group)
{
    FB_AUTO(fb_strings) all = benchmarks_of(group);
    fb_strings flags = {0};
    if (!fb_takes_allotments(group))
        return flags;
    fb_strings_add_all(&flags, &allotment->flags);
    for (size_t i = 0; i < all.count; i++)
        if (fb_strings_find(&allotment->benchmarks, all.items[i]) < 0)
            fb_strings_add(&flags, "--allot=%s=0", all.items[i]);
    return flags;
}
