/* One row of a comparison, from launches that were made apart. */
#include "base/alloc.h"
#include "catalog/selection.h"
#include "judge/compare/compare.h"
#include "stats/machine_state.h"
#include "stats/shift.h"

#include <math.h>
#include <stdlib.h>

#define SMALLEST_FIGURE 1e-9

typedef struct launches {
    double *values, *floors;
    double *sorted_floors;
    size_t count, with_floor;
} launches;

static launches launches_of(const fb_row *row, bool use_medians)
{
    launches side = {fb_alloc(row->good, sizeof(double)), fb_alloc(row->good, sizeof(double)),
                     fb_alloc(row->good, sizeof(double)), 0, 0};
    side.count = fb_launch_values(row, use_medians, side.values, side.floors);
    for (size_t i = 0; i < side.count; i++)
        if (!isnan(side.floors[i]))
            side.sorted_floors[side.with_floor++] = side.floors[i];
    fb_sort_values(side.sorted_floors, side.with_floor);
    return side;
}

static size_t count_below(const launches *side, double limit)
{
    size_t low = 0, high = side->with_floor;
    while (low < high) {
        size_t middle = (low + high) / 2;
        if (side->sorted_floors[middle] < limit)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

/* The start of the band of floors that holds most pairs of launches. It never looks at the figures.
 */
static double best_band(const launches sides[2])
{
    double best = NAN, most = -1;
    for (int s = 0; s < 2; s++) {
        for (size_t i = 0; i < sides[s].with_floor; i++) {
            double start = sides[s].sorted_floors[i], pairs = 1;
            for (int other = 0; other < 2; other++)
                pairs *= (double)(count_below(&sides[other], start * FB_LIKE_FLOOR) -
                                  count_below(&sides[other], start));
            if (pairs > most || (pairs == most && start < best)) {
                most = pairs;
                best = start;
            }
        }
    }
    return best;
}

static bool is_in_band(double floor, double start)
{
    return isnan(start) || (floor >= start && floor < start * FB_LIKE_FLOOR);
}

bool fb_change_uses(const fb_change *change, const fb_sample *sample)
{
    return is_in_band(sample->floor, change->floor);
}

/* Next to a trip through the kernel or an adapter, a cache line's is nothing. */
static bool crosses_network(const fb_row *row)
{
    FB_AUTO(fb_strings) transports = fb_split(row->samples->transport, ",");
    bool all = transports.count > 0;
    for (size_t i = 0; i < transports.count; i++)
        all &= fb_is_network(transports.items[i]);
    return all;
}

/* Whether a side's launches at other floors are known to have the same figures as those in the
 * band. */
static bool ignores_floor(const launches *side, double start, double tolerance)
{
    FB_AUTO_FREE double *split = fb_alloc(side->count, sizeof *split);
    size_t inside = 0, outside = 0;
    for (size_t i = 0; i < side->count; i++)
        split[is_in_band(side->floors[i], start) ? inside++ : side->count - ++outside] =
            side->values[i];
    return !outside ||
           fabs(log(fb_median(split + inside, outside) / fb_median(split, inside))) < tolerance;
}

/* The band of floors to keep, or NaN to keep every launch. */
static double choose_band(const fb_change *change, const launches sides[2], double threshold)
{
    if (2 * sides[0].with_floor <= sides[0].count || 2 * sides[1].with_floor <= sides[1].count ||
        (crosses_network(change->rows[0]) && crosses_network(change->rows[1])))
        return NAN;
    double start = best_band(sides);
    size_t outside = 0;
    for (int s = 0; s < 2; s++)
        for (size_t i = 0; i < sides[s].count; i++)
            outside += !is_in_band(sides[s].floors[i], start);
    bool ignored = outside > 1 && ignores_floor(&sides[0], start, threshold / 2) &&
                   ignores_floor(&sides[1], start, threshold / 2);
    return ignored ? NAN : start;
}

/* Keeps the launches in the band, as sorted logarithms, and returns their median. */
static double keep_band(launches *side, double start)
{
    size_t kept = 0;
    for (size_t i = 0; i < side->count; i++)
        if (is_in_band(side->floors[i], start))
            side->values[kept++] = side->values[i];
    side->count = kept;
    double median = fb_median(side->values, kept);
    for (size_t i = 0; i < kept; i++)
        side->values[i] = log(fmax(side->values[i], SMALLEST_FIGURE));
    return median;
}

void fb_measure_apart(fb_change *change, double threshold)
{
    launches sides[2] = {launches_of(change->rows[0], change->used_medians),
                         launches_of(change->rows[1], change->used_medians)};
    size_t all = sides[0].count + sides[1].count;
    change->floor = choose_band(change, sides, threshold);
    change->base = keep_band(&sides[0], change->floor);
    change->new = keep_band(&sides[1], change->floor);
    change->base_launches = sides[0].count;
    change->new_launches = sides[1].count;
    change->set_aside = all - sides[0].count - sides[1].count;
    if (sides[0].count && sides[1].count) {
        fb_shift shift =
            fb_estimate_shift(sides[0].values, sides[0].count, sides[1].values, sides[1].count);
        change->ratio = exp(shift.estimate);
        change->interval = (fb_interval){exp(shift.interval.low), exp(shift.interval.high)};
        change->p = shift.p;
    }
    for (int s = 0; s < 2; s++) {
        free(sides[s].values);
        free(sides[s].floors);
        free(sides[s].sorted_floors);
    }
}
