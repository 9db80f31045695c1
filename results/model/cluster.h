/* The nodes that results speak of. One node may go by several names: Slurm's, its host name, that
 * with a domain, and any that it was reached under. On a single node, the ends of links are ranks,
 * such as "node1:3". */
#pragma once

#include "results/model/results.h"

#define FB_NO_NODE UINT32_MAX

typedef struct fb_node {
    const char *name; /* as the results have it */
    char *slurm_name;
    uint32_t host;       /* for a rank, the node that it is on; otherwise its own number */
    bool required;       /* by the rules' `hosts` */
    bool is_shared_name; /* by several machines, which only their labels tell apart */
} fb_node;

typedef struct fb_cluster {
    fb_node *nodes;
    size_t count, host_count; /* with the ranks, and without */
    fb_map numbers;           /* of every name */
    uint32_t *by_string;      /* the same, by a name's place among the results' strings */
    fb_map switch_of;         /* by fb_node's name */
} fb_cluster;

/* `required` are the rules' hosts. `topology` maps Slurm's names to switches. */
void fb_cluster_open(fb_cluster *cluster, const fb_results *results, const fb_strings *required,
                     const fb_map *topology);
void fb_cluster_free(fb_cluster *cluster);

/* FB_NO_NODE for an unknown name. */
uint32_t fb_node_number(const fb_cluster *cluster, const char *name);
/* The one name by which a verdict calls a node. An unknown name stays as it is. */
const char *fb_node_name(const fb_cluster *cluster, const char *name);
/* "node[1-3,7]" for the nodes that are `chosen`, or for all if that is NULL. The caller frees it.
 */
char *fb_node_list(const fb_cluster *cluster, const bool *chosen);

/* How far a benchmark reaches, which decides what evidence its rule needs. */
typedef enum fb_reach { FB_SOME_RANKS, FB_ALL_NODES, FB_ALL_LINKS } fb_reach;
fb_reach fb_reach_of(const char *benchmark);
/* Whether it measures the GPUs within one node, and so says nothing of any other. */
bool fb_stays_in_node(const char *benchmark);
