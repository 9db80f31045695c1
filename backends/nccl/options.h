/* The options of --api nccl. */
#pragma once

#include "catalog/settings.h"

#define FB_ENQUEUE_MODES(X) X(FB_ON_STREAM, "stream") X(FB_IN_GRAPH, "graph") X(FB_WAITING, "wait")
enum { FB_ENUM(FB_ENQUEUE_MODES) };
enum { FB_ENQUEUE_OPTION, FB_OPERATOR_OPTION, FB_AGGREGATE_OPTION };

static inline int fb_enqueue_mode(const fb_settings *settings)
{
    return fb_api_option(settings, FB_ENQUEUE_OPTION)->choice;
}

/* The calls of a collective that one iteration makes, in one group. */
static inline int fb_aggregated_calls(const fb_settings *settings)
{
    return (int)FB_MAX(fb_api_option(settings, FB_AGGREGATE_OPTION)->count, 1);
}
