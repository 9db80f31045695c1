/* How a gate tells a launch what to measure, and for how long: --allot ROWS=SECONDS, where ROWS is
 * BENCHMARK:SIZE, or "all" for the others. A row with 0 is only proven. BENCHMARK=0 leaves that
 * benchmark out. */
#pragma once

#include "catalog/settings.h"

#include <stdlib.h>

#define FB_SLICE 1.4e-3 /* seconds that are timed in one turn */
enum { FB_FEWEST_ALLOTTED_SLICES = 2 };

/* The caller frees it. */
static inline char *fb_row_name(const char *benchmark, int64_t size)
{
    return fb_format("%s:%lld", benchmark, (long long)size);
}

/* FB_UNSET if none was. */
static inline double fb_time_allotted(const fb_settings *settings, int64_t size)
{
    FB_AUTO_FREE char *row = fb_row_name(settings->benchmark->name, size);
    const char *seconds = fb_pairs_get(&settings->allotted, row);
    seconds = seconds ? seconds : fb_pairs_get(&settings->allotted, "all");
    return seconds ? strtod(seconds, NULL) : FB_UNSET;
}

static inline bool fb_is_left_out(const fb_settings *settings)
{
    return fb_pairs_get(&settings->allotted, settings->benchmark->name) != NULL;
}
