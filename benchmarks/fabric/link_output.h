/* What rank 0 writes of a sweep of links: points, or dense rounds, and with --duration the worst
 * link of each interval of time. */
#pragma once

#include "fabric/load_step.h"

typedef struct fb_link_output {
    fb_run_writer *writer;
    const fb_strings *names; /* of the ends */
    const int *place_of;     /* each end's place in the schedule */
    double start, interval_start;
    fb_link_result worst[2]; /* in this interval; none while its `decisive` is false */
    fb_link_result *held;    /* with --compact: this round's, so far */
    size_t held_count;
    bool ends_are_written;
    bool has_ended; /* the rounds of first attempts have */
} fb_link_output;

/* A dense one is held back for the record of its round. */
fb_status fb_write_link_point(fb_link_output *output, fb_link_result *result, bool is_dense,
                              fb_error *error);
/* Of a load in which each `a` sent to its `b`, or `back` from there. */
fb_status fb_write_load(fb_link_output *output, const fb_load *load, const fb_reading *pairs,
                        bool back, fb_error *error);
/* A `link` record. */
fb_status fb_write_link_status(fb_link_output *output, const char *src, const char *dst,
                               const char *status, const char *detail, fb_error *error);
/* `passes` is how often all the rounds have been gone through. */
fb_status fb_end_link_round(fb_link_output *output, int round, int64_t passes, fb_error *error);
/* Ends the last interval. */
fb_status fb_end_link_rounds(fb_link_output *output, int64_t passes, fb_error *error);
