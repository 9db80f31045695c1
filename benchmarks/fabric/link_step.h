/* One step of fb_links: some disjoint pairs measure their links, and rank 0 collects what they
 * found. */
#pragma once

#include "fabric/ends.h"
#include "network/survey.h"

typedef struct fb_link_result {
    int from, to; /* ends */
    fb_status status;
    bool bandwidth, rendezvous;
    bool decisive;      /* the latency, or the bandwidth at the last size */
    bool news;          /* with --duration: it is worse than any before it */
    size_t measurement; /* 0 for the latency, then one for each size */
    char fault[320];
    fb_point point;
} fb_link_result;

typedef struct fb_link_step {
    fb_run_writer *writer;
    fb_variant variant;
    fb_sizes sizes;
    int partner;    /* of this rank's end, or -1 */
    unsigned takes; /* its latency, its bandwidths, or both */
    bool alone;     /* only one pair is at work */
    /* With --duration: this end's worst costs so far, by partner and measurement. */
    double *worst;
} fb_link_step;

/* Collective. The results are on rank 0, and the caller frees them. */
fb_link_result *fb_take_link_step(const fb_link_step *step, size_t *count);
/* Collective. A rank that is `patient` counts as making progress for a good while, since those at
 * work have watchdogs of their own. */
void fb_wait_for_pairs(const fb_run_writer *writer, bool patient);
/* The name of an end in records. On rank 0. The caller frees it. */
char *fb_end_name(const fb_launch *launch, int end);
/* A latency, or the inverse of a bandwidth. */
double fb_link_cost(const fb_link_result *result);
