/* The nodes that results speak of. One node may go by several names: Slurm's, its host name, that
 * with a domain, and any that it was reached under. On a single node, the ends of links are ranks,
 * such as "node1:3". */
#pragma once

#include "catalog/catalog.h"
#include "network/wiring.h"
#include "results/model/results.h"

#define FB_NO_NODE UINT32_MAX

typedef struct fb_node {
    const char *name; /* as the results have it */
    char *slurm_name;
    const char *wired_name; /* in the topology, or else its own */
    uint32_t host;          /* for a rank, the node that it is on; otherwise its own number */
    bool required;          /* by the rules' `hosts` */
    bool labelled;          /* it has a run of its own, by --each-node */
    bool is_shared_name;    /* by several machines, which only their labels tell apart */
} fb_node;

typedef struct fb_cluster {
    fb_node *nodes;
    size_t count, host_count; /* with the ranks, and without */
    fb_map numbers;           /* of every name */
    uint32_t *by_string;      /* the same, by a name's place among the results' strings */
} fb_cluster;

/* `required` are the rules' hosts. `wiring` may be NULL. */
void fb_cluster_open(fb_cluster *cluster, const fb_results *results, const fb_strings *required,
                     const fb_wiring *wiring);
void fb_cluster_free(fb_cluster *cluster);

/* FB_NO_NODE for an unknown name. */
uint32_t fb_node_number(const fb_cluster *cluster, const char *name);

/* Some nodes, by their numbers. A zeroed one is empty. */
typedef struct fb_nodes {
    uint32_t *items;
    size_t count;
} fb_nodes;

/* Those of a map's entry, where FB_GROUP has added their numbers. */
#define FB_GROUPED_NODES(entry) (&(fb_nodes){(entry)->pointer, (entry)->number})

/* FB_NO_NODE is left out. */
void fb_add_node(fb_nodes *nodes, uint32_t node);
void fb_nodes_free(fb_nodes *nodes);
/* "node[1-3,7]" for their hosts, or for all if `chosen` is NULL. The caller frees it. */
char *fb_node_list(const fb_cluster *cluster, const fb_nodes *chosen);

/* NULL for a test that only other tools have. */
const fb_benchmark *fb_benchmark_named(const char *name);
/* How far a benchmark reaches, which decides what evidence its rule needs. */
typedef enum fb_reach { FB_SOME_RANKS, FB_ALL_NODES, FB_ALL_LINKS } fb_reach;
fb_reach fb_reach_of(const char *benchmark);
/* Whether it measures the GPUs within one node, and so says nothing of any other. */
bool fb_stays_in_node(const char *benchmark);
