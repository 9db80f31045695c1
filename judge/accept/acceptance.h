/* What an acceptance has found. */
#pragma once

#include "judge/accept/figures.h"
#include "judge/findings/finding.h"
#include "results/evidence/retest_record.h"

typedef struct fb_acceptance fb_acceptance;

typedef struct fb_check {
    fb_acceptance *of;
    char *name;
    fb_rule *rule; /* a shallow copy of the one that it checks, or NULL */
    bool passed;
    fb_text detail;
    double value, limit;  /* the figure nearest to its limit, or furthest beyond it */
    const char *unit;     /* the rule's own; NULL for a check that only counts its faults */
    const char *relation; /* "<=", or what else the value must be to the limit */
    size_t faults;

    fb_strings remedies;   /* for one that failed: what to run */
    const char *benchmark; /* that the first of those measures again, or NULL */
    fb_figures *surveys;   /* poor figures, which wait to be blamed on something */
    size_t survey_count;
    fb_findings findings;
    fb_map named; /* the subjects of those */
    bool leads;   /* it has the weightiest finding about some suspect */
} fb_check;

/* In the order of the verdict. Links between GPUs are listed with the GPUs. */
typedef enum fb_suspect_list {
    FB_SUSPECT_SWITCHES,
    FB_SUSPECT_CABLES,
    FB_SUSPECT_NODES,
    FB_SUSPECT_GPUS,
    FB_SUSPECT_LINKS,
    FB_ODD_NODES
} fb_suspect_list;

/* One fault. A node's findings include those about its ports and cores. */
typedef struct fb_fault {
    fb_suspect_list list;
    const fb_subject *subject;
    char *reason;                /* that of a GPU, a link or a cable starts with its name */
    const fb_finding *lead;      /* the weightiest, which has the next step */
    const fb_finding **findings; /* one for each check; none if it only holds a suspect GPU */
    size_t finding_count;
} fb_fault;

/* How much of the cluster was measured. */
typedef struct fb_coverage {
    size_t nodes, measured_nodes;
    size_t links, measured_links; /* pairs of nodes; with several rails, on the least measured */
    size_t ports, measured_ports; /* active ones */
    size_t cables, sound_cables;
} fb_coverage;

/* One of the worst links or nodes, whether or not it passes. */
typedef struct fb_ranked {
    fb_link_ends ends;
    double value;
    const fb_curve *curve;
    int64_t size;
} fb_ranked;

/* Of each kind only the first is worded, and the rest are counted. */
typedef struct fb_notes {
    fb_map kinds, seen;
} fb_notes;

struct fb_acceptance {
    fb_evidence evidence;
    const fb_rules *rules;
    fb_check *checks;
    size_t count;
    fb_fault *faults; /* by list and name */
    fb_ranked *worst, *node_figures;
    fb_retest_record *retests; /* oldest first */
    size_t fault_count, worst_count, node_figure_count, retest_count;
    fb_coverage coverage;
    fb_link_set unstable;         /* links that missed a limit in an attempt that was outvoted */
    double first_time, last_time; /* of the evidence, in seconds since 1970; 0 if unknown */
    double watched;          /* seconds for which every node's links were watched by --duration */
    bool lost_nodes;         /* a run went on without some, or a suspect has no figure */
    bool simulated;          /* some of the evidence is */
    bool fabric_fails;       /* a switch, a cable or the capacity does */
    double oversubscription; /* that was seen, or 0 */
    bool *
        lacking; /* for each node, whether some rule for the whole cluster was not measured on it */
    bool *measured;             /* for each node, whether it has a figure */
    const char *retest_command; /* or NULL */
    fb_strings hosts;           /* the rules', with any replacements */
    fb_strings unproven;        /* what other tools' logs leave open */
    fb_notes cautions;          /* that go beside the verdict */
    fb_notes notes;
    /* Worked out once, for the many rules and findings that need them. */
    fb_map series_of, flags_of;
    const char *all_hosts;
    fb_store store;
};

#define FB_FOR_CHECKS(check, acceptance) \
    for (fb_check * (check) = (acceptance)->checks; \
         (check) && (check) < (acceptance)->checks + (acceptance)->count; (check)++)
#define FB_FOR_FAULTS(fault, acceptance) \
    for (const fb_fault *(fault) = (acceptance)->faults; \
         (fault) && (fault) < (acceptance)->faults + (acceptance)->fault_count; (fault)++)

size_t fb_failed_checks(const fb_acceptance *acceptance);
bool fb_accepted(const fb_acceptance *acceptance);
/* A line for each kind. */
fb_strings fb_note_lines(const fb_acceptance *acceptance, const fb_notes *notes);
/* What to do next: one step for each fault, and one for each gap that no fault explains. */
fb_strings fb_next_steps(const fb_acceptance *acceptance);
