/* What each run and sample can vouch for. Every check asks here, and none judges that itself. */
#pragma once

#include "results/evidence/link_set.h"
#include "results/model/cluster.h"

typedef struct fb_run_evidence {
    /* Why it vouches for nothing, such as "simulated"; NULL for a run that counts. */
    const char *set_aside;
    bool failed;      /* it is set aside only because it did not end well */
    bool imported;    /* it is another tool's, and counts */
    bool has_figures; /* it counts, and has a valid sample */
    fb_reach reach;
    uint32_t *nodes; /* that it ran on, where they are named */
    size_t node_count;
    size_t scale; /* how many nodes it ran on; 0 if that is unknown */
    /* Launches whose number was fixed beforehand share a trial, and may outvote each other. `order`
     * rises with time, and keeps a trial together. */
    uint32_t trial, order;
    double start; /* in seconds since 1970; 0 if that is unknown */
} fb_run_evidence;

/* The links in the grid of a compact sweep. */
typedef struct fb_grid_links {
    fb_link_set directed, pairs;
    size_t *per_node;
} fb_grid_links;

typedef struct fb_evidence {
    const fb_results *results;
    fb_cluster cluster;
    fb_run_evidence *runs;
    bool has_sweeps;      /* of links, that count */
    fb_grid_links *grids; /* by their `index` */
} fb_evidence;

void fb_evidence_open(fb_evidence *evidence, const fb_results *results, const fb_strings *hosts,
                      const fb_map *topology, bool takes_logs);
void fb_evidence_free(fb_evidence *evidence);

/* Its run counts, its figure is possible, and its data was validated unless it is from a log. */
bool fb_is_evidence(const fb_evidence *evidence, const fb_sample *sample);
/* Whether it is of a link between nodes or ranks, and not of a path between GPUs. */
bool fb_is_link(const fb_evidence *evidence, const fb_sample *sample);
/* Whether it stands for many such links. */
bool fb_is_grid(const fb_evidence *evidence, const fb_sample *sample);
/* For a log of one node or of two: those, with FB_NO_NODE for the second if there is one. Such logs
 * are held against each other. Both are FB_NO_NODE for any other run. */
fb_link_ends fb_hosts_of_log(const fb_evidence *evidence, size_t run);
/* Whether the run is a log of two nodes that stands for their link, as it does where no sweep of
 * ours has measured links. */
bool fb_log_is_link(const fb_evidence *evidence, size_t run);
fb_link_ends fb_ends_of(const fb_evidence *evidence, const fb_sample *link);
fb_link_ends fb_ends_of_cell(const fb_evidence *evidence, const fb_link_grid *grid,
                             fb_grid_cell cell);
/* Adds the sample's link, or all those of its grid, with no regard to direction. */
void fb_add_pairs(fb_link_set *pairs, const fb_evidence *evidence, const fb_sample *sample);
/* Whether a link record has both its ends, which it then gives. */
bool fb_ends_of_record(const fb_evidence *evidence, const json_t *record, fb_link_ends *ends);
/* Marks the hosts that a sample vouches for. */
void fb_mark_hosts(const fb_evidence *evidence, const fb_sample *sample, bool *hosts);
