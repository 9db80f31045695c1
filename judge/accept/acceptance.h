/* What an acceptance has found. */
#pragma once

#include "judge/rules/rules.h"
#include "results/evidence/evidence.h"

typedef struct fb_check {
    char *name;
    bool passed;
    fb_text detail;
    fb_strings remedies;  /* for one that failed: what to run */
    double value, limit;  /* the figure nearest to its limit, or furthest beyond it */
    const char *unit;     /* the rule's own; NULL for a check that only counts its faults */
    const char *relation; /* "<=", or what else the value must be to the limit */
    size_t faults;
} fb_check;

/* How much of the cluster was measured. */
typedef struct fb_coverage {
    size_t nodes, measured_nodes;
    size_t links, measured_links; /* pairs of nodes; with several rails, on the least measured */
    size_t ports, measured_ports; /* active ones */
} fb_coverage;

typedef struct fb_acceptance {
    fb_evidence evidence;
    const fb_rules *rules;
    fb_check *checks;
    size_t count;
    fb_coverage coverage;
    fb_map nodes, switches, odd_nodes; /* name to reason */
    fb_map left_out;      /* the same, for the ends of failed links that a run went on without */
    fb_map links;         /* "A B" to a pointer to its JSON: src, dst, reason */
    fb_map gpus;          /* "n1/gpu3", or "n1/gpu3 n1/gpu4" for a link, to a pointer to its JSON */
    fb_map gpu_nodes;     /* those with a fault of their GPUs as a whole */
    bool simulated_gpus;  /* no GPU is real, so the simulated ones are searched for faults */
    fb_link_set unstable; /* links that missed a limit in an attempt that was outvoted */
    json_t *worst_links, *worst_nodes; /* whether or not they pass */
    json_t *findings;             /* for each suspect, an array of: check, detail and command */
    json_t *retests;              /* their records, oldest first */
    double first_time, last_time; /* of the evidence, in seconds since 1970; 0 if unknown */
    double watched;        /* seconds for which every node's links were watched by --duration */
    size_t unlisted_links; /* suspects beyond the most that are listed */
    char *retest_command;  /* or NULL */
    fb_strings hosts;      /* the rules', with any replacements */
    fb_strings unproven;   /* what other tools' logs leave open */
    fb_strings cautions;   /* that go beside the verdict */
    fb_strings notes;
} fb_acceptance;

/* Whether all its checks pass. */
bool fb_accepted(const fb_acceptance *acceptance);
