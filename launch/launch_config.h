/* One combination of a plan's axes: what a single launch runs. */
#pragma once

#include "catalog/settings.h"
#include "launch/builds.h"

typedef struct fb_launch_config {
    const fb_benchmark *benchmark; /* NULL for a --command */
    const fb_build *build;
    char *name;
    json_t *axes;         /* its value on each, by name */
    fb_strings arguments; /* of the benchmark; or the whole --command */
    fb_strings settings;  /* NAME=VALUE for the ranks */
    fb_strings labels;
    fb_strings companions;
    fb_strings needed_hosts;            /* if any, it is not launched without one of them */
    size_t launches;                    /* or 0 for the plan's number */
    const char *transport, *api, *node; /* or NULL */
    int ranks, nodes, ppn;              /* as asked for, or 0 */
    int threads;                        /* of a rank, at most; or 0 */
    double seconds;                     /* a guess at one launch */
    double timeout;
} fb_launch_config;

typedef struct fb_rank_layout {
    int ranks, nodes, ppn; /* `nodes` is 0 where the launcher knows the nodes and we do not */
    char *const *hosts;    /* `nodes` of them, or NULL */
    bool counts;           /* the launcher is told the number of ranks */
    bool spreads;          /* with unknown nodes: deal the ranks out across them */
    bool whole_cluster;    /* it takes every host that there is */
    bool shares_cores;     /* with other launches, in turns */
} fb_rank_layout;

fb_status fb_place(const fb_launch_config *config, const fb_strings *hosts, fb_rank_layout *layout,
                   fb_error *error);
/* `text` is a benchmark's name, and any flags of its own. */
fb_status fb_config_set_benchmark(fb_launch_config *config, const fb_plan *plan, const char *text,
                                  fb_error *error);
/* A setting for the ranks, which a benchmark checks that it has. */
void fb_config_add_setting(fb_launch_config *config, const char *name, const char *value);
/* A copy with one more axis, which is also a label. */
fb_launch_config fb_config_variant(const fb_launch_config *config, const char *axis,
                                   const char *value);
/* Reads its command line as the benchmark will, so that a mistake stops the run before it starts.
 */
fb_status fb_config_check(fb_launch_config *config, const fb_plan *plan, fb_error *error);
/* False for a transport, API or benchmark that never leaves a node. */
bool fb_config_uses_network(const fb_launch_config *config);
/* Whether its benchmark has this long option. */
bool fb_config_takes(const fb_launch_config *config, const char *option);
char *fb_config_name(const fb_launch_config *config);
/* Adds `other` to the launch of `config`, if they can share one. */
bool fb_config_merge(fb_launch_config *config, const fb_launch_config *other, const fb_plan *plan);
void fb_launch_config_free(fb_launch_config *config);
