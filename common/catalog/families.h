/* What the descriptors of a family have in common; see FB_BENCHMARK. */
#pragma once

#include "base/units.h"
#include "catalog/parameter.h"

/* The option groups of a benchmark that is timed and sends data over a chosen transport. */
#define FB_USUAL_OPTIONS "transport,timing,sizes,accelerator,cuda-aware"
#define FB_P2P_OPTIONS FB_USUAL_OPTIONS ",type,ddt,buffers,messages"
#define FB_COLLECTIVE_OPTIONS FB_USUAL_OPTIONS ",type,collective"

#define FB_LATENCY FB_METRICS(&fb_latency_metric)
#define FB_BANDWIDTH FB_METRICS(&fb_bandwidth_metric), .window = 64, .sizes.never_empty = true

#define FB_POINT_TO_POINT \
    .family = "point-to-point", .ranks = &fb_one_pair, .sizes.min = 1, .sizes.max = 4 * FB_MIB, \
    .options = FB_P2P_OPTIONS, .places = FB_ANY_PLACES

#define FB_COLLECTIVE \
    .family = "collective", .ranks = &fb_any_ranks, .sizes.min = 1, .sizes.max = FB_MIB, \
    .options = FB_COLLECTIVE_OPTIONS, .places = FB_LIKE_PLACES, .columns.ranks = true, FB_LATENCY

/* A metric that a benchmark's own sweep fills in, and that is better when lower. */
#define FB_METRIC(name, unit, heading) \
    &(const fb_metric) \
    { \
        name, unit, false, .column = (heading) \
    }
