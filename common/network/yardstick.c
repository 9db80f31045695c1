#include "network/yardstick.h"

#include "stats/summary.h"

#include <math.h>

#define DEVIATIONS 5
#define LEAST_MARGIN 0.03
#define NOTABLE_SHORTFALL 0.2
#define LATENCY_TOLERANCES 5
enum { MOST_SAMPLED = 1 << 16, FEWEST_FOR_A_CLASS = 3 };

typedef struct sample {
    double *costs;
    size_t count;
    double least_retest; /* a retest is made alone, so no collision has raised it */
} sample;

static size_t count_up_to(const sample *sorted, double cost)
{
    size_t count = 0;
    while (count < sorted->count && sorted->costs[count] <= cost)
        count++;
    return count;
}

/* Collisions and faults only raise a cost, so the best tenth shows the full rate. */
static double full_rate_cost(const sample *sorted)
{
    double best = fmin(fb_percentile(sorted->costs, sorted->count, 10), sorted->least_retest);
    size_t near = count_up_to(sorted, 1.1 * best);
    return near ? fb_median_of_sorted(sorted->costs, near) : best;
}

/* Uses the sample up. */
static double margin_of(sample *sorted, double usual)
{
    size_t near = count_up_to(sorted, usual / (1 - NOTABLE_SHORTFALL));
    double scatter = near ? fb_robust_deviation(sorted->costs, near) / usual : 0;
    return FB_CLAMP(DEVIATIONS * scatter, LEAST_MARGIN, NOTABLE_SHORTFALL);
}

static void measure_bandwidths(const fb_survey_plan *plan, sample *samples, fb_yardstick *found)
{
    double usual[FB_LENGTHS], best = NAN;
    for (int length = 0; length < FB_LENGTHS; length++)
        best = fmin(best, usual[length] = full_rate_cost(&samples[length]));
    for (int length = 0; length < FB_LENGTHS; length++) {
        /* Large messages are nearly as quick on any path, unless all those paths share a fault. */
        bool has_fallen = !plan->small_messages && usual[length] > best / (1 - NOTABLE_SHORTFALL);
        double own = has_fallen             ? 1.05 * best
                     : isnan(usual[length]) ? best
                                            : usual[length],
               margin = margin_of(&samples[length], own);
        found->limit[1][length] = own / (1 - (plan->tolerance ? plan->tolerance : margin));
        found->notable[1][length] =
            own / (1 - (plan->tolerance ? plan->tolerance : NOTABLE_SHORTFALL));
    }
}

/* Paths of one length may fall into several classes, and any rule must allow for the slowest. */
static void measure_latencies(const fb_survey_plan *plan, const sample *samples,
                              fb_yardstick *found)
{
    double shortest = NAN;
    for (int length = 0; length < FB_LENGTHS; length++)
        shortest =
            fmin(shortest, fb_median_of_sorted(samples[length].costs, samples[length].count));
    for (int length = 0; length < FB_LENGTHS; length++) {
        const sample *own = &samples[length];
        double median = fb_median_of_sorted(own->costs, own->count),
               slowest = own->count < FEWEST_FOR_A_CLASS
                             ? 0
                             : 1.1 * fb_percentile(own->costs, own->count, 90),
               notable = median * (1 + LATENCY_TOLERANCES *
                                           (plan->tolerance ? plan->tolerance : NOTABLE_SHORTFALL));
        found->limit[0][length] = plan->tolerance ? notable
                                  : slowest       ? fmin(slowest, 1.5 * median)
                                                  : 1.5 * shortest;
        found->notable[0][length] = notable;
    }
}

fb_yardstick fb_find_yardstick(const fb_survey_state *s)
{
    sample samples[2][FB_LENGTHS];
    size_t met[FB_LENGTHS] = {0}, counts[FB_LENGTHS] = {0};
    fb_yardstick found;
    const fb_reading *end = s->all.items + s->all.count;
    for (int length = 0; length < FB_LENGTHS; length++)
        samples[0][length] = samples[1][length] = (sample){.least_retest = NAN};
    for (const fb_reading *r = s->all.items; r && r < end; r++)
        counts[fb_path_length(s->fabric, r->a, r->b)]++;
    for (const fb_reading *r = s->all.items; r && r < end; r++) {
        int length = fb_path_length(s->fabric, r->a, r->b);
        bool is_drawn = met[length]++ % (counts[length] / MOST_SAMPLED + 1) == 0;
        for (int cost = 0; cost < FB_COSTS; cost++) {
            sample *own = &samples[cost != FB_LATENCY_COST][length];
            own->least_retest = fmin(own->least_retest, r->attempt ? r->costs[cost] : NAN);
            if (is_drawn && !isnan(r->costs[cost]))
                FB_PUSH(own->costs, own->count, r->costs[cost]);
        }
    }
    for (int i = 0; i < 2 * FB_LENGTHS; i++)
        fb_sort_values(samples[i % 2][i / 2].costs, samples[i % 2][i / 2].count);
    measure_latencies(s->plan, samples[0], &found);
    measure_bandwidths(s->plan, samples[1], &found);
    for (int i = 0; i < 2 * FB_LENGTHS; i++)
        free(samples[i % 2][i / 2].costs);
    return found;
}
