/* The RDMA ports of every node, and how the counters of those in use change over a run. */
#pragma once

#include "base/map.h"
#include "harness/job/job.h"
#include "records/json.h"

typedef struct fb_port_watch {
    json_t *own, *before; /* on each node's first rank: its ports, and the counters of each */
    json_t *nodes;        /* on rank 0: the `host` and `ports` of each node that has any */
    size_t port_count;    /* on rank 0: over all nodes */
    fb_map rates;         /* on rank 0: see line_rate.h */
} fb_port_watch;

void fb_port_watch_start(fb_port_watch *watch, const fb_job *job);
/* Collective. Fills in what rank 0 knows, and there returns the ports in `devices` of every node.
 * Adds any warnings. */
json_t *fb_port_watch_describe(fb_port_watch *watch, const fb_job *job, const fb_strings *devices,
                               fb_strings *warnings);
/* Collective. On rank 0, the growth in counters of each port that carried something; trouble is
 * also put in `warnings`. `devices` counts on rank 0. `nearest` is this rank's own port, or "". */
json_t *fb_port_watch_finish(fb_port_watch *watch, const fb_job *job, const fb_strings *devices,
                             const char *nearest, fb_strings *warnings);

/* Collective. On rank 0, the items of every rank's array, which this takes over. */
json_t *fb_gather_json(const fb_job *job, json_t *own);
