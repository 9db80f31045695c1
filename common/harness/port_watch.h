/* The RDMA ports that a run uses, and how their counters change over it. */
#pragma once

#include "harness/job.h"
#include "results/json.h"

typedef struct fb_port_watch {
    json_t *before; /* on each node's first rank: counters by port */
    fb_strings used;
} fb_port_watch;

void fb_port_watch_start(fb_port_watch *watch, const fb_job *job);
/* Collective. On rank 0, the state of the ports in `devices` on every node. Adds any warnings. */
json_t *fb_port_watch_describe(fb_port_watch *watch, const fb_job *job, const fb_strings *devices,
                               fb_strings *warnings);
/* Collective. On rank 0, each port's growth in counters; error counters are also put in `warnings`.
 */
json_t *fb_port_watch_finish(fb_port_watch *watch, const fb_job *job, fb_strings *warnings);

/* Collective. On rank 0, the items of every rank's array, which this takes over. */
json_t *fb_gather_json(const fb_job *job, json_t *own);
