/* Holds results against rules, and says which nodes and links are to blame. */
#pragma once

#include "analysis/accept/rules.h"
#include "analysis/document.h"

typedef struct fb_check {
    char *name;
    bool passed;
    fb_text detail;
} fb_check;

typedef struct fb_acceptance {
    const fb_results *results;
    json_t *switch_of; /* node to leaf switch, or NULL */
    fb_check *checks;
    size_t count;
    json_t *nodes, *switches, *odd_nodes; /* name to reason */
    json_t *left_out; /* the same, for the ends of failed links that a run went on without */
    json_t *links;    /* by "A B": src, dst, reason */
    json_t *worst_links, *worst_nodes; /* whether or not they pass */
    fb_strings notes;
} fb_acceptance;

/* What an acceptance is made from. */
typedef struct fb_case {
    fb_results results;
    fb_rules rules;
    json_t *switch_of;
} fb_case;

/* The two paths may be NULL. Free the case even after a failure. */
fb_status fb_case_load(fb_case *c, const fb_strings *results, const char *rules,
                       const char *topology, fb_error *error);
void fb_case_free(fb_case *c);

/* `rules` and `switch_of` may be NULL. Without rules, peers are held against each other. */
void fb_accept(fb_acceptance *acceptance, const fb_results *results, const fb_rules *rules,
               json_t *switch_of);
/* Whether there are links between nodes, or the same runs on several nodes. */
bool fb_has_peers(const fb_results *results);
bool fb_accepted(const fb_acceptance *acceptance);
void fb_acceptance_free(fb_acceptance *acceptance);

void fb_write_acceptance(const fb_acceptance *acceptance, fb_document *doc);
void fb_write_worst(const fb_acceptance *acceptance, fb_document *doc);
json_t *fb_acceptance_json(const fb_acceptance *acceptance);
void fb_write_junit(const fb_acceptance *acceptance, fb_text *xml);
/* The suspect nodes as a Slurm host list. The caller frees it. */
char *fb_exclusion_list(const fb_acceptance *acceptance);

/* Reads Slurm's topology.conf into an object from node to leaf switch. */
fb_status fb_read_switches(const char *path, json_t **switch_of, fb_error *error);

/* For the files of this folder. */

/* A link, or with `dst` NULL a node or a whole series, and how it did. */
typedef struct fb_subject {
    const char *src, *dst;
    const fb_sample *sample; /* one of those that it rests on */
    double value;
    const char *fault; /* why it fails whatever its value, or NULL */
    bool poor;
} fb_subject;

fb_check *fb_add_check(fb_acceptance *acceptance, const char *name);
/* Marks the check as failed. Only the first few reasons are kept. */
void fb_fail_check(fb_check *check, const char *format, ...) FB_PRINTF(2, 3);
void fb_judge_rule(fb_acceptance *acceptance, const fb_rule *rule);
/* Whether a sample can vouch for anything: its run is complete, its data validated, its hardware
 * real. */
bool fb_is_evidence(const fb_results *results, const fb_sample *sample);
void fb_blame_link(fb_acceptance *acceptance, const fb_subject *link, const char *why);
/* Turns poor links into suspect switches, nodes and links. `why` names the rule. */
void fb_blame_links(fb_acceptance *acceptance, const fb_subject *links, size_t count,
                    const char *why);
void fb_check_fleet(fb_acceptance *acceptance, const fb_rules *rules);
