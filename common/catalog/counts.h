/* The counts of -i and -x, which may depend on the size. */
#pragma once

#include "base/options.h"

enum { FB_MOST_COUNTS = 32 };

typedef struct fb_counts {
    struct {
        uint64_t up_to; /* the last one has no limit */
        int64_t count;
    } steps[FB_MOST_COUNTS];
    size_t step_count;
} fb_counts;

/* N, SIZE:N:M, or SIZE:N,SIZE:N,... No count may be under `least`. */
fb_status fb_parse_counts(const char *text, int64_t least, fb_counts *counts, fb_error *error);
/* `otherwise` if none were given. A benchmark without sizes has the first. */
int64_t fb_count_at(const fb_counts *counts, int64_t size, int64_t otherwise);
