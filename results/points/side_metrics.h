/* Some figures, such as bus bandwidth, are written beside a point's own. Here each becomes a point.
 */
#pragma once

#include "records/metric.h"
#include "results/points/parsed_point.h"

extern const fb_metric fb_bus_bandwidth_metric, fb_overlap_metric;
/* All of them, up to a NULL. */
extern const fb_metric *const fb_side_metrics[];

/* As fb_find_metric, with these for the benchmarks that can have them. */
const fb_metric *fb_find_result_metric(const char *benchmark, const char *name, const char *unit);
/* Makes the point of that metric, if `point` has such a figure beside its own. */
bool fb_side_point(const fb_parsed_point *point, const fb_metric *metric, fb_parsed_point *side);
