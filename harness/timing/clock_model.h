/* A clock that all ranks share: rank 0's, as each other rank estimates it from its own. No MPI
 * here, and no clock is read, so the tests run it for hundreds of simulated ranks. */
#pragma once

#include <stdbool.h>
#include <stddef.h>

/* In each round, every rank that has the common time teaches it to one that has not. */
int fb_sync_rounds(int ranks);
typedef struct fb_sync_step {
    int peer; /* -1 for none */
    bool teaches;
} fb_sync_step;
fb_sync_step fb_sync_step_of(int rank, int ranks, int round);

/* The learner asked at `asked` and had the answer at `answered`, both on its own clock. */
typedef struct fb_clock_exchange {
    double asked, answer, answered;
} fb_clock_exchange;

typedef struct fb_clock_fix {
    double at, offset; /* at this own time, the common time was so much later */
} fb_clock_fix;

/* A zeroed model is the rank's own clock. */
typedef struct fb_clock_model {
    fb_clock_fix latest, base, next_base; /* the drift is that from `base` to `latest` */
    double drift;
    double error; /* of `latest`, at most */
    double miss;  /* by which `latest` corrected the model */
    size_t fixes;
} fb_clock_model;

void fb_clock_learn(fb_clock_model *model, const fb_clock_exchange *exchanges, size_t count,
                    double teacher_error);

static inline double fb_common_time(const fb_clock_model *model, double own)
{
    return own + model->latest.offset + model->drift * (own - model->latest.at);
}

static inline double fb_own_time(const fb_clock_model *model, double common)
{
    return model->latest.at +
           (common - model->latest.offset - model->latest.at) / (1 + model->drift);
}

#define FB_FIRST_SYNC_INTERVAL 1e-3
/* How long to wait for the next synchronisation, given the ranks' largest miss and error at this
 * one. */
double fb_next_sync_interval(double interval, double miss, double error);
