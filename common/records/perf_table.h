/* The layout of nccl-tests 2.19, to the character. Each function appends whole lines. */
#pragma once

#include "records/json.h"
#include "records/style.h"

/* What a launch has printed so far. */
typedef struct fb_perf_table {
    fb_point *left; /* the halves that wait for their right ones */
    size_t left_count, next;
    double bus_total; /* GB/s */
    size_t halves;
    bool begun, wrong;
} fb_perf_table;

void fb_perf_heading(fb_text *out, fb_perf_table *table, const fb_perf_style *style,
                     const json_t *run);
void fb_perf_row(fb_text *out, fb_perf_table *table, const fb_perf_style *style,
                 const fb_point *point);
/* FB_VERDICT if the mean bus bandwidth is too low. */
fb_status fb_perf_footer(fb_text *out, const fb_perf_table *table, const fb_perf_style *style,
                         fb_error *error);
