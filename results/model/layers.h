/* Series that send the same messages over one transport, through APIs that lie on one another. */
#pragma once

#include "results/model/results.h"

enum { FB_LAYERS = 4 }; /* verbs or raw memory, UCT, UCP and MPI */

typedef struct fb_layer_stack {
    const fb_curve *layers[FB_LAYERS]; /* from the lowest that was measured */
    size_t count;
} fb_layer_stack;

/* Those with two layers or more. Where a layer has several series, it is the one with the fewest
 * options. The caller frees the array. */
fb_layer_stack *fb_find_stacks(const fb_curve *const *curves, size_t curve_count, size_t *count);
/* The microseconds of one message, from a latency or a bandwidth. */
double fb_message_time(const fb_curve *curve, int64_t size, double figure);
/* The same for the median launch at that size, or NaN. */
double fb_message_time_at(const fb_curve *curve, int64_t size);
/* Whether a field says how a layer sends, and not what. */
bool fb_is_of_a_layer(const char *field);
