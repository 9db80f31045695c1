/* The checks of an acceptance, and what they share. */
#pragma once

#include "base/units.h"
#include "judge/accept/acceptance.h"

/* The pointer holds until the next check is added. */
fb_check *fb_add_check(fb_acceptance *acceptance, const char *format, ...) FB_PRINTF(2, 3);
/* Marks the check as failed. Only the first few reasons are kept. */
void fb_fail_check(fb_check *check, const char *format, ...) FB_PRINTF(2, 3);
/* The same, for a reason that goes before the others. */
void fb_fail_check_first(fb_check *check, const char *reason);
void fb_set_figure(fb_check *check, double value, const char *relation, double limit,
                   const char *unit);
/* For a fault that the latest check has found. A node's first reason heads its fault sheet. */
void fb_suspect_node(fb_acceptance *acceptance, const char *node, const char *format, ...)
    FB_PRINTF(3, 4);
/* Fails the check with "WHAT node[1-3]" if any node is `chosen`, and says whether it did. */
bool fb_fail_for_nodes(const fb_acceptance *acceptance, fb_check *check, const bool *chosen,
                       const char *what);

/* A command that measures something. Any member may be left out. */
typedef struct fb_rerun {
    const fb_series *like; /* its benchmark, transport, device and options */
    const fb_rule *rule;   /* whose `where` the run must meet */
    const char *benchmark; /* by default that of `like`, or else the sweep of all links */
    const char *transport, *device, *sizes;
    fb_word size;      /* in place of `sizes` */
    const bool *hosts; /* by default those of `like`, or all for a test of the whole cluster */
    int64_t nodes;     /* at least this many */
    bool each_node;
    double duration; /* of a sweep of links */
} fb_rerun;

/* For evidence that is missing, which more results can supply. */
void fb_remedy_by_adding(const fb_acceptance *acceptance, fb_check *check, fb_rerun rerun);
/* For evidence that is bad, which they cannot clear. `first` is what to do before that. */
void fb_remedy_by_repeating(const fb_acceptance *acceptance, fb_check *check, const char *first,
                            fb_rerun rerun);
/* The caller frees it. */
char *fb_rerun_command(const fb_acceptance *acceptance, fb_rerun rerun, const char *folder);
/* Adds to a suspect's fault sheet, unless that has a finding of this check. `command` shows the
 * fault again. */
void fb_add_finding_about(fb_acceptance *acceptance, const char *suspect, const char *check,
                          const char *detail, const char *command);
/* The same, with a sweep of this one link as the command. */
void fb_add_link_finding(fb_acceptance *acceptance, const char *suspect, const char *check,
                         const char *detail, fb_link_ends link);
bool fb_has_finding(const fb_acceptance *acceptance, const char *suspect, const char *check);
void fb_add_remedy(fb_check *check, const char *format, ...) FB_PRINTF(2, 3);

/* A link, or with `dst` NULL a node or a whole series, and how it did. */
typedef struct fb_figure {
    const char *src, *dst;
    const char *core;        /* of the node `src`, or NULL */
    fb_link_ends ends;       /* of a link between nodes or ranks */
    const fb_sample *sample; /* one of those that it rests on */
    double value;
    double worst;      /* of its attempts and launches, which others may have outvoted */
    const char *unit;  /* of a value that is shown */
    const char *fault; /* why it fails whatever its value, or NULL */
    bool poor;
    bool unsteady; /* the benchmark marked some of its samples as not to be trusted */
    bool repeated; /* it was measured in several trials, and this is the worst */
} fb_figure;

typedef struct fb_figures {
    fb_figure *items;
    size_t count;
    const fb_sample **grids; /* with further links, each of which is a figure */
    size_t grid_count;
} fb_figures;

void fb_figures_free(fb_figures *figures);
typedef void fb_figure_visitor(void *state, const fb_figure *figure);
/* Visits those links of the grids, in every `step`th round, that are not clearly better than
 * `bound`, or all of them if that is NaN. */
void fb_visit_grids(const fb_figures *figures, const fb_evidence *evidence, const fb_rule *rule,
                    double bound, size_t step, fb_figure_visitor *visit, void *state);
/* With those in grids. */
size_t fb_count_figures(const fb_figures *figures);
/* All the figures as items, or an even sample of about a million. */
fb_figures fb_sample_figures(const fb_figures *figures, const fb_evidence *evidence,
                             const fb_rule *rule);

void fb_add_figures(fb_figures *figures, const fb_evidence *evidence, const fb_rule *rule,
                    const fb_curve *curve, const fb_row *row);
/* "node1 to node2 at 4M". */
void fb_add_place(fb_text *text, const fb_results *results, const fb_figure *figure);
/* Adds the worst few links, and the nodes with the worst median link, to the acceptance. */
void fb_note_worst(fb_acceptance *acceptance, const fb_figures *figures, const fb_figures *sample,
                   const fb_curve *curve, int64_t size);

/* Returns the link's name among the suspects, or NULL if too many are listed. */
const char *fb_suspect_link(fb_acceptance *acceptance, const fb_figure *link, const char *why);

/* Who is to blame for some poor links. */
typedef struct fb_blame {
    fb_link_set measured, poor; /* with no regard to direction */
    /* Set by fb_find_suspects */
    bool nobody;
    const char **nodes, **switches; /* by node: its name or its switch's, if that is a suspect */
} fb_blame;

/* Turns the poor links into suspect switches and nodes. `why` names the rule. */
void fb_find_suspects(fb_acceptance *acceptance, fb_blame *blame, const char *why);
/* The suspect that explains a poor link at its sending (0) or receiving (1) end, or NULL. */
const char *fb_culprit(const fb_blame *blame, fb_link_ends link, int side);
void fb_blame_free(fb_blame *blame);

/* Whether the rule is about this series. If it is, `unfit` says why the series cannot meet it
 * whatever its figures, or is NULL. */
bool fb_rule_covers(const fb_rule *rule, const fb_series *series, const char **unfit);
/* The series' curve that the rule's limit is about, or NULL. */
const fb_curve *fb_curve_for(const fb_results *results, const fb_rule *rule,
                             const fb_series *series);
/* Why a sample does not show the route that the rule asks for, or NULL. */
const char *fb_route_fault(const fb_evidence *evidence, const fb_rule *rule,
                           const fb_sample *sample);
/* Whether each of its runs speaks for one node, so that a rule needs one on every node. */

/* Whether its figures are sums over both directions, which the rule does not ask for. */
bool fb_is_unwanted_sum(const fb_rule *rule, const fb_series *series);
/* Groups series by their key without `ignored` (a,b) and the incidental fields. Each entry's
 * `pointer` is an array of `number` series. */
fb_map fb_group_series(const fb_series *const *series, size_t count, const char *ignored);
void fb_free_groups(fb_map *groups);

/* Is each figure within the rule's limit? */
void fb_check_rule(fb_acceptance *acceptance, const fb_rule *rule);
/* Is every size, node, rail and link there that the rule needs? */
void fb_check_complete(fb_acceptance *acceptance, const fb_rule *rule, fb_check *check,
                       const fb_series *const *series, size_t count);
/* Fails the check if `measured` has less than the share of all links that the rules ask for. */
void fb_require_coverage(fb_acceptance *acceptance, fb_check *check, const fb_link_set *measured,
                         const char *where, fb_rerun rerun);

void fb_check_launches(fb_acceptance *acceptance);
void fb_check_figures_are_valid(fb_acceptance *acceptance);
void fb_check_node_count(fb_acceptance *acceptance);
void fb_check_sweeps(fb_acceptance *acceptance, fb_link_set *measured);
void fb_check_link_faults(fb_acceptance *acceptance);
void fb_check_stability(fb_acceptance *acceptance, const fb_link_set *measured);
void fb_check_ports(fb_acceptance *acceptance);
void fb_check_counters(fb_acceptance *acceptance);
void fb_check_stacks(fb_acceptance *acceptance);
void fb_check_duration(fb_acceptance *acceptance);
void fb_check_age(fb_acceptance *acceptance);
void fb_check_retests(fb_acceptance *acceptance);

/* The `inventory` of a rules file, with each node's active ports and its GPUs. */
void fb_write_inventory(const fb_evidence *evidence, fb_text *yaml);
