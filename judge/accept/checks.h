/* The checks of an acceptance, and how they record what they find. */
#pragma once

#include "judge/accept/rerun.h"

/* Any but a rule's is added only once. The pointer holds until the next check is added. */
fb_check *fb_add_check(fb_acceptance *acceptance, const char *format, ...) FB_PRINTF(2, 3);
/* Marks the check as failed. Only the first few reasons are kept. */
void fb_fail_check(fb_check *check, const char *format, ...) FB_PRINTF(2, 3);
/* The same, for a reason that goes before the others. */
void fb_fail_check_first(fb_check *check, const char *reason);
/* Fails it with "WHAT node[1-3]" if there are any nodes, and says whether it did. */
bool fb_fail_for_nodes(fb_check *check, const fb_nodes *nodes, const char *format, ...)
    FB_PRINTF(3, 4);
void fb_set_figure(fb_check *check, double value, const char *relation, double limit,
                   const char *unit);
/* `kind` is NULL for all notes of that format. `node` may be FB_NO_NODE. */
void fb_add_note(fb_notes *notes, const char *kind, uint32_t node, const char *format, ...)
    FB_PRINTF(4, 5);
#define fb_note(acceptance, ...) fb_add_note(&(acceptance)->notes, NULL, FB_NO_NODE, __VA_ARGS__)

void fb_add_remedy(fb_check *check, const char *format, ...) FB_PRINTF(2, 3);
/* For evidence that is missing, which more results can supply. */
void fb_remedy_by_adding(fb_check *check, fb_rerun rerun);
/* For evidence that is bad, which they cannot clear. `first` is what to do before that. */
void fb_remedy_by_repeating(fb_check *check, const char *first, fb_rerun rerun);
/* The same for a poor figure. Where it is of a collective, the command also searches for slow
 * nodes. */
void fb_remedy_by_searching(fb_check *check, const fb_run_evidence *like);

/* A finding about a known subject, unless the check has one about it. `again` shows the fault
 * again; without it, `health` does. */
void fb_point_at(fb_check *check, fb_finding finding, const fb_rerun *again);
/* The figure is the evidence, and measuring only that shows the fault again. */
void fb_point_at_figure(fb_check *check, const fb_figures *figures, const fb_figure *figure,
                        const fb_subject *subject, fb_directness weight, const char *reason);
/* Blames the path itself. One of its ends may be NULL. */
void fb_blame_path(fb_check *check, const fb_figures *figures, const fb_figure *path, fb_subject *a,
                   fb_subject *b);
/* For links that have their proof. */
void fb_blame_parts(fb_check *check, const fb_figures *figures);
/* Keeps any other poor figures, and what is known of their sound neighbours, for fb_blame. */
void fb_keep_for_blame(fb_check *check, const fb_figures *figures);
/* Once all checks have run: names the fewest subjects that explain all that they found. */
void fb_blame(fb_acceptance *acceptance);
/* Its last step: from the findings to the faults. */
void fb_list_faults(fb_acceptance *acceptance);

/* The cable of a lane. The second also marks it as slow, in that direction or in both. */
fb_subject *fb_cable_of(fb_evidence *evidence, int lane);
fb_subject *fb_cable_at(fb_evidence *evidence, int lane, bool one_way);
void fb_add_cable_name(fb_text *text, const fb_subject *cable);

/* Before any check. */
void fb_sort_nodes_into_kinds(fb_acceptance *acceptance);
/* By node: whether its kind does without the port of that --device. The caller frees the array. */
bool *fb_nodes_off_rail(const fb_acceptance *acceptance, const char *device);

/* Is each figure within the rule's limit? */
void fb_check_rule(fb_acceptance *acceptance, const fb_rule *rule);
/* Is every size, node, rail and link there that the rule needs? */
void fb_check_complete(fb_check *check, const fb_rule *rule, const fb_series *const *series,
                       size_t count);
/* Fails the check if `measured` has less than the share of all links that the rules ask for. */
void fb_require_coverage(fb_check *check, const fb_link_set *measured, const char *where,
                         const char *device, fb_rerun rerun);
/* Adds the worst few links, and the nodes with the worst median link, unless that benchmark's
 * metric is ranked already. */
void fb_rank(fb_acceptance *acceptance, const fb_figures *figures, int64_t size);

void fb_check_efficiency(fb_check *check, const fb_rule *rule);
/* How many nodes the switches have that a run within one is held against: as many as it has, or if
 * too few are like that, the next more. Fewer nodes are no slower. */
size_t fb_size_of_peer_switches(const fb_evidence *evidence, const fb_run_evidence *like);
/* If the rule's benchmark ran on some switches alone, it must have on all. */
void fb_require_each_switch(fb_check *check, const fb_rule *rule);
void fb_check_slow_nodes(fb_acceptance *acceptance);
void fb_check_node_count(fb_acceptance *acceptance);
void fb_check_launches(fb_acceptance *acceptance);
void fb_check_facts(fb_acceptance *acceptance);
void fb_check_ports(fb_acceptance *acceptance);
void fb_check_gpus(fb_acceptance *acceptance);
void fb_check_sweeps(fb_acceptance *acceptance, fb_link_set *measured);
void fb_check_links(fb_acceptance *acceptance, const fb_link_set *measured);
void fb_check_fabric(fb_acceptance *acceptance);
/* `figures` are the bandwidths of `row`. False if the run did not load the uplinks. */
bool fb_check_capacity(fb_acceptance *acceptance, const fb_figures *figures, const fb_row *row,
                       const fb_run_evidence *own);
void fb_check_dump(fb_acceptance *acceptance, const fb_fabric *fabric);

typedef struct fb_cable_count {
    size_t all, sound; /* of the nodes, and on the routes between them */
    size_t unused, unrouted;
} fb_cable_count;
/* For bandwidths that have their proof, on a fabric with routes. */
fb_cable_count fb_count_cables(fb_acceptance *acceptance, const fb_figures *figures);

void fb_check_times(fb_acceptance *acceptance);

#define FB_CAPACITY "the uplinks carry their load"
#define FB_CLEAN_COUNTERS "error counters stay clean"
#define FB_RESTORE_FILE "Restore the file from a whole copy, or remove it"
#define FB_REPAIR "Repair what is named"
