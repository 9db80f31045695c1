#include "harness/timing/clock_model.h"

#include <math.h>

/* Seconds. NTP keeps changing a clock's rate, so old fixes are forgotten. */
#define DRIFT_BASELINE 2.0
#define LONGEST_INTERVAL 0.5
#define HARMLESS_MISS 0.1e-6

int fb_sync_rounds(int ranks)
{
    int rounds = 0;
    while (1L << rounds < ranks)
        rounds++;
    return rounds;
}

/* The far ranks learn first, so that the last rounds stay within nodes. */
fb_sync_step fb_sync_step_of(int rank, int ranks, int round)
{
    long distance = 1L << (fb_sync_rounds(ranks) - 1 - round), place = rank % (2 * distance);
    if (place == distance)
        return (fb_sync_step){(int)(rank - distance), false};
    return (fb_sync_step){place == 0 && rank + distance < ranks ? (int)(rank + distance) : -1,
                          true};
}

/* An answer was given between the question and its arrival. So each exchange bounds the model's
 * fault from both sides, and a slow one does no harm. */
void fb_clock_learn(fb_clock_model *model, const fb_clock_exchange *exchanges, size_t count,
                    double teacher_error)
{
    double least = -INFINITY, most = INFINITY, at = exchanges[count / 2].asked;
    for (const fb_clock_exchange *e = exchanges; e < exchanges + count; e++) {
        least = fmax(least, e->answer - fb_common_time(model, e->answered));
        most = fmin(most, e->answer - fb_common_time(model, e->asked));
    }
    double correction = (least + most) / 2;
    model->latest = (fb_clock_fix){at, fb_common_time(model, at) - at + correction};
    model->error = teacher_error + fabs(most - least) / 2;
    model->miss = fabs(correction);
    if (!model->fixes++) {
        model->base = model->next_base = model->latest;
        return;
    }
    if (at - model->next_base.at > DRIFT_BASELINE) {
        model->base = model->next_base;
        model->next_base = model->latest;
    }
    model->drift = (model->latest.offset - model->base.offset) / (at - model->base.at);
}

/* It grows more slowly than the time over which the drift has been measured. */
double fb_next_sync_interval(double interval, double miss, double error)
{
    return miss > fmax(error, HARMLESS_MISS) ? fmax(interval / 2, FB_FIRST_SYNC_INTERVAL)
                                             : fmin(1.5 * interval, LONGEST_INTERVAL);
}
