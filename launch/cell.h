/* One combination of a plan's axes: what a single launch runs. */
#pragma once

#include "catalog/settings.h"
#include "launch/builds.h"

typedef struct fb_cell {
    const fb_benchmark *benchmark; /* NULL for a --command */
    const fb_build *build;
    char *name;
    json_t *axes;         /* its value on each, by name */
    fb_strings arguments; /* of the benchmark; or the whole --command */
    size_t own_flags;     /* the first of them, which the user typed for the benchmark */
    fb_strings settings;  /* NAME=VALUE for the ranks */
    fb_strings labels;
    fb_strings options; /* of a runner, which choose this cell: --transport=shm */
    fb_strings companions;
    fb_strings needed_hosts;            /* if any, it is not launched without one of them */
    size_t launches;                    /* or 0 for the plan's number */
    const char *transport, *api, *node; /* or NULL */
    int ranks, nodes, ppn;              /* as asked for, or 0 */
    int threads;                        /* of a rank, at most; or 0 */
    bool uses_nccl;
    bool is_timed_command;
    double seconds; /* a guess at one launch */
    double timeout;
} fb_cell;

typedef struct fb_rank_layout {
    int ranks, nodes, ppn; /* `nodes` is 0 where the launcher knows the nodes and we do not */
    char *const *hosts;    /* `nodes` of them, or NULL */
    bool counts;           /* the launcher is told the number of ranks */
    bool spreads;          /* with unknown nodes: deal the ranks out across them */
    bool whole_cluster;    /* it takes every host that there is */
    bool shares_cores;     /* with other launches, in turns */
    const char *host_file; /* where a list of hosts may go; NULL in a dry run */
    const char *session;   /* a folder for the launcher alone, or NULL */
} fb_rank_layout;

static inline const char *fb_cell_benchmark_name(const fb_cell *cell)
{
    return cell->benchmark ? cell->benchmark->name : "command";
}

/* Those of `hosts` that have the cell's port, and are on its switch. */
fb_strings fb_hosts_for(const fb_plan *plan, const fb_cell *cell, const fb_strings *hosts);
fb_status fb_place(const fb_cell *cell, const fb_strings *hosts, fb_rank_layout *layout,
                   fb_error *error);
/* `text` is a benchmark's name, and any flags of its own. */
fb_status fb_cell_set_benchmark(fb_cell *cell, const fb_plan *plan, const char *text,
                                fb_error *error);
/* A setting for the ranks, which a benchmark checks that it has. */
void fb_cell_add_setting(fb_cell *cell, const char *name, const char *value);
/* A copy with one more axis, which is also a label. */
fb_cell fb_cell_variant(const fb_cell *cell, const char *axis, const char *value);
#define FB_HOW_IT_IS_GUESSED \
    "A launch is taken to start in 0.3 s and 10 ms for each node, and to spend 20 ms on a size, " \
    "or 50 ms on a bandwidth. A round of a sweep takes 2.5 times that."
/* Reads its command line as the benchmark will, so that a mistake stops the run before it starts.
 */
fb_status fb_cell_check(fb_cell *cell, const fb_plan *plan, fb_error *error);
/* False for a transport, API or benchmark that never leaves a node. */
bool fb_cell_uses_network(const fb_cell *cell);
/* Whether its benchmark has this long option. */
bool fb_cell_takes(const fb_cell *cell, const char *option);
/* Adds the options, each once, that make a runner launch where and as this cell does. Its settings
 * come as --keep, if they are `for_tune`. Those named in `except` (a,b) are left out. */
void fb_add_cell_options(fb_strings *words, const fb_plan *plan, const fb_cell *cell, bool for_tune,
                         const char *except);
char *fb_cell_name(const fb_cell *cell);
/* Adds `other` to the launch of `cell`, if they can share one. */
bool fb_cell_merge(fb_cell *cell, const fb_cell *other, const fb_plan *plan);
void fb_cell_free(fb_cell *cell);
