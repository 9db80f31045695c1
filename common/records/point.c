#include "records/point.h"

#include <math.h>
#include <stdio.h>

fb_point fb_point_empty(int64_t size, const fb_metric *metric)
{
    return (fb_point){
        .size = size,
        .transmit_size = size < 0 ? 0 : (uint64_t)size,
        .metric = metric,
        .mean = NAN,
        .median = NAN,
        .low = NAN,
        .high = NAN,
        .p50 = NAN,
        .p90 = NAN,
        .p99 = NAN,
        .worst = NAN,
        .tails = {NAN, NAN, NAN, NAN, NAN},
        .floor = NAN,
        .min = NAN,
        .max = NAN,
        .slowest_rank = -1,
        .second_mean = NAN,
        .bus_bandwidth = NAN,
        .line_rate_share = NAN,
        .post_time = NAN,
        .completion_time = NAN,
        .cpu_time = NAN,
        .cpu_saved = NAN,
        .clock_error = NAN,
        .overlap = {NAN, NAN, NAN, NAN, NAN, NAN, NAN, NAN},
    };
}

fb_sent_as fb_point_sent_as(const fb_point *point, bool counted)
{
    fb_sent_as way = {""};
    char fragments[40] = "";
    if (point->fragments > 1 && counted)
        snprintf(fragments, sizeof fragments, " in %llu fragments",
                 (unsigned long long)point->fragments);
    if (*point->method)
        snprintf(way.text, sizeof way.text, "%.12s%s%s%s", point->protocol ? point->protocol : "",
                 point->protocol ? ", " : "", point->method,
                 point->fragments > 1 && !counted ? " in fragments" : fragments);
    return way;
}
