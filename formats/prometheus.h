/* Prometheus' text format. Names start with fabricbench_, and figures are in base units. */
#pragma once

#include "base/map.h"
#include "records/json.h"

/* A zeroed one is empty. */
typedef struct fb_metrics {
    fb_map families; /* each name, with the lines of its samples */
    fb_map samples;
} fb_metrics;

/* A counter if its name ends in _total, and otherwise a gauge. Takes over `labels`, an object of
 * strings or NULL. NaN is left out, and so is a second sample with the same labels. */
void fb_add_metric(fb_metrics *metrics, const char *name, const char *help, json_t *labels,
                   double value);
/* The same for a figure in one of our units, whose base unit is added to the name. */
void fb_add_figure_metric(fb_metrics *metrics, const char *name, const char *help, json_t *labels,
                          double value, const char *unit);
/* Appends the text, and frees the metrics. */
void fb_write_metrics(fb_metrics *metrics, fb_text *out);
