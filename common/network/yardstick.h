/* What a sound link costs in one sweep, and how much more makes it worth a retest. */
#pragma once

#include "network/survey_state.h"

/* Each is by latency and by bandwidth, and then by the length of the path. */
typedef struct fb_yardstick {
    double limit[2][FB_LENGTHS];   /* just beyond the scatter, so that any rule finds retests */
    double notable[2][FB_LENGTHS]; /* far enough to be worth a record and a warning */
} fb_yardstick;

fb_yardstick fb_find_yardstick(const fb_survey_state *s);
