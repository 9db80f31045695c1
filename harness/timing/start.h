/* When each rank starts a timed call, for --start clock and --skew; see docs/applications.md. */
#pragma once

#include "catalog/settings.h"
#include "harness/job/job.h"
#include "harness/timing/clock_model.h"

typedef struct fb_start {
    const fb_job *job;
    bool by_clock;
    double delay; /* of this rank, on purpose */

    fb_clock_model model;
    double interval, sync_due; /* the second is a common time */
    double error;              /* the largest since fb_start_take_error */
    double lead;               /* from agreeing on an instant to that instant */
    double tolerance;          /* by which a start may miss its instant */
    double heard_after;        /* how long the latest agreement took to reach this rank */
    bool late;
    int late_in_a_row;
} fb_start;

/* All of these are collective. */
void fb_start_open(fb_start *start, const fb_job *job, const fb_settings *settings);
/* Returns when this rank should make its call, with the time on its own clock. */
double fb_start_wait(fb_start *start);
/* With --start clock, after a call that took `clocks[FB_TOTAL]` from `began`: replaces that by the
 * time from the first start to the last end. False if some rank started late. */
bool fb_start_finish(fb_start *start, double began, double *clocks);
/* How far any rank's clock may have been from rank 0's since the last such call, in seconds. */
double fb_start_take_error(fb_start *start);
