/* The fields of a point record that analysis uses. Absent numbers are NaN and absent strings empty.
 */
#pragma once

#include "records/json.h"
#include "records/point.h"

#define FB_STATISTICS "mean|median|p50|p90|p99|worst|min|max"
enum {
    FB_MEAN,
    FB_MEDIAN,
    FB_P50,
    FB_P90,
    FB_P99,
    FB_WORST,
    FB_RANK_MIN,
    FB_RANK_MAX,
    FB_STATISTIC_COUNT
};
enum {
    FB_FLOOR = FB_STATISTIC_COUNT,
    FB_SHARE,
    FB_SIZE,
    FB_ATTEMPT,
    FB_ITERATIONS,
    FB_BUS_BANDWIDTH,
    FB_OVERLAP,
    FB_POST_TIME,
    FB_COMPLETION_TIME,
    FB_CPU_TIME,
    FB_CPU_SAVED,
    FB_SLICES,
    FB_SLICE_SPREAD,
    FB_LOW, /* the two ends of the interval */
    FB_HIGH,
    FB_NUMBER_COUNT
};
enum {
    FB_TYPE,
    FB_RUN,
    FB_METRIC,
    FB_UNIT,
    FB_TRANSPORT,
    FB_PROTOCOL,
    FB_SRC,
    FB_DST,
    FB_DEVICES,
    FB_SENT_AS,
    FB_STRING_COUNT
};

typedef struct fb_parsed_point {
    double numbers[FB_NUMBER_COUNT];
    char strings[FB_STRING_COUNT][256];
    bool loopback, staged, unsteady, disturbed, converged, alone, shared;
    bool has_converged;
    bool validated, has_size; /* a null size counts as present */
} fb_parsed_point;

void fb_parsed_point_clear(fb_parsed_point *point);
/* Reads a number that starts with a digit, as strtod does but several times quicker, since a large
 * cluster has 200 million. Returns its length, or 0 if there is none. */
size_t fb_scan_figure(const char *text, double *value);

void fb_parsed_point_from_json(fb_parsed_point *point, const json_t *record);
/* The same from a line of text, several times quicker than building a tree. It takes only plain
 * ASCII points as we write them; false means that the line needs a real JSON parser. */
bool fb_parsed_point_from_line(fb_parsed_point *point, const char *line);
