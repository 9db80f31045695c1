/* What each run and sample can vouch for. Every check asks here, and none judges that itself. */
#pragma once

#include "catalog/catalog.h"
#include "network/link_set.h"
#include "results/evidence/facts.h"
#include "results/model/series_key.h"
#include "results/model/split_curve.h"

typedef struct fb_used_gpu {
    const char *model, *pci;
    int64_t ordinal;
    bool has_health; /* on record */
} fb_used_gpu;

typedef struct fb_gpu_pair {
    const char *src, *dst;
    fb_path_kind link; /* NVLink, PCIe, or any where NVML does not tell */
    bool peer_access;
    double rank, distance; /* by the driver, and over PCIe */
} fb_gpu_pair;

/* What a sweep says of a link that did not do as the others. */
typedef struct fb_link_report {
    fb_link_ends ends; /* either way */
    enum {
        FB_SLOW_UNDER_LOAD,
        FB_UNSTABLE_LINK,
        FB_BAD_LINK,
        FB_CORRUPT_LINK,
        FB_UNMEASURED_LINK
    } state;
    const char *detail;
} fb_link_report;

typedef struct fb_run_evidence {
    const fb_run *run;
    const fb_run_setup *setup;
    const fb_series *series;
    const fb_benchmark *benchmark; /* NULL for a test that only other tools have */
    fb_reach reach;

    /* Why it vouches for nothing, such as "simulated"; NULL for a run that counts. */
    const char *set_aside;
    bool failed;      /* it is set aside only because it did not end well */
    bool outside;     /* it ran only on nodes that the rules' hosts leave out */
    bool simulated;   /* and yet it counts */
    bool imported;    /* it is another tool's, and counts */
    bool has_figures; /* it counts, and has a valid sample */
    bool on_gpus;     /* it is ours, and its word on its GPUs is taken, even if it failed */

    fb_nodes nodes; /* that it ran on, where they are named */
    bool *in_focus; /* by node, for a sweep of only some nodes' links; else NULL */
    size_t scale;   /* how many nodes it ran on; 0 if that is unknown */
    /* What its figures are of: the node of a run on each node, or the one or two of a log. Such
     * runs are held against each other. Else FB_NO_NODE. */
    fb_link_ends ends;
    fb_subject *leaf; /* the switch that it ran within, if others had nodes too; else NULL */
    double nominal;   /* of a bisection: what its nodes' ports can send, in MB/s; else 0 */

    fb_used_gpu *gpus;
    fb_gpu_pair *pairs;
    size_t gpu_count, pair_count;
    int64_t paths; /* how many it set out to measure; or 0 */

    fb_link_report *links;
    size_t link_count;
    double tolerance, rounds, duration; /* as asked of a sweep, or 0 */
    double elapsed;                     /* by its last interval, or NaN */
    bool serial;
    bool passed_once; /* through all its rounds, by that interval */

    fb_nodes used_rdma, read_counters;
    bool has_counters; /* its end lists the ports that carried something */
} fb_run_evidence;

/* The links in the grid of a compact sweep. */
typedef struct fb_grid_links {
    fb_link_set directed, pairs;
    size_t *per_node;
} fb_grid_links;

typedef struct fb_rail fb_rail;

/* What counts. Any member may be left out. */
typedef struct fb_evidence_scope {
    fb_strings hosts; /* and no others, if there are any */
    const fb_wiring *wiring;
    bool takes_logs;
    /* Without it, simulated sweeps are still searched for faults where there is no real one. */
    bool takes_simulated;
} fb_evidence_scope;

typedef struct fb_evidence {
    const fb_results *results;
    fb_cluster cluster;
    fb_subject **nodes;  /* by their number */
    size_t family_count; /* of kinds of node */
    bool has_outsiders;
    const fb_wiring *wiring;
    fb_map rails;      /* see rails.h */
    fb_rail **rail_of; /* by series; NULL unless it is of links */
    fb_facts facts;
    fb_run_evidence *runs;
    const fb_run_evidence *first_sweep; /* of links, that has figures; or NULL */
    size_t *latest;                     /* by series: its last run */
    size_t *listings;                   /* by node: how many runs list all its ports */
    fb_map watched;       /* "RUN PORT", by their indices, for each port whose counters were read */
    bool simulated_gpus;  /* no GPU is real, so the simulated ones are searched for faults */
    fb_grid_links *grids; /* by their `index` */
} fb_evidence;

#define FB_FOR_EVIDENCE(own, evidence) \
    for (const fb_run_evidence *(own) = (evidence)->runs; \
         (own) < (evidence)->runs + (evidence)->results->run_count; (own)++)

void fb_evidence_open(fb_evidence *evidence, const fb_results *results,
                      const fb_evidence_scope *scope);
void fb_evidence_free(fb_evidence *evidence);

const fb_run_evidence *fb_latest_run(const fb_evidence *evidence, const fb_series *series);
/* Its run counts, and nothing speaks against its figure. */
bool fb_is_evidence(const fb_evidence *evidence, const fb_sample *sample);
/* Whether either is a node that the rules' hosts leave out. */
static inline bool fb_is_outside(const fb_evidence *evidence, fb_link_ends ends)
{
    return evidence->has_outsiders &&
           ((ends.from != FB_NO_NODE && evidence->nodes[ends.from]->left_out) ||
            (ends.to != FB_NO_NODE && evidence->nodes[ends.to]->left_out));
}
/* Whether it is of a link between nodes or ranks, and not of a path between GPUs. */
bool fb_is_link(const fb_evidence *evidence, const fb_sample *sample);
/* Whether it stands for many such links. */
bool fb_is_grid(const fb_evidence *evidence, const fb_sample *sample);
/* Whether it is a log of two nodes that stands for their link, as it does where no sweep of ours
 * has measured links. */
bool fb_log_is_link(const fb_evidence *evidence, const fb_run_evidence *own);
/* The nodes that its figure is of, as fb_run_evidence has them; or the ends of its link. */
fb_link_ends fb_ends_of(const fb_evidence *evidence, const fb_sample *sample);
fb_link_ends fb_ends_of_cell(const fb_evidence *evidence, const fb_link_grid *grid,
                             fb_grid_cell cell);
/* Adds the sample's link, or all those of its grid, with no regard to direction. */
void fb_add_pairs(fb_link_set *pairs, const fb_evidence *evidence, const fb_sample *sample);

typedef struct fb_host_marks {
    bool *hosts;
    const fb_run_evidence *last; /* whose nodes are marked already */
} fb_host_marks;
/* Marks the hosts that a sample vouches for. */
void fb_mark_hosts(const fb_evidence *evidence, const fb_sample *sample, fb_host_marks *marks);

/* The GPU that a path's end, "gpu3" or "n1/gpu3", names; NULL for "host" and "all". */
fb_subject *fb_gpu_at(fb_evidence *evidence, const fb_run_evidence *own, const char *end);
/* In either order; or NULL. */
const fb_gpu_pair *fb_pair_of(const fb_run_evidence *own, const char *a, const char *b);
