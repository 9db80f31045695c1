/* Works out what evidence the rules and the cluster call for, passes only if all of it is there,
 * valid and good, and says which nodes and links are suspect. See docs/rules.md. */
#pragma once

#include "formats/document.h"
#include "judge/accept/acceptance.h"

/* What an acceptance is made from. */
typedef struct fb_accept_input {
    fb_results results;
    fb_rules rules;
    fb_wiring wiring;
    const char *rules_path;        /* or NULL */
    const char *topology, *routes; /* as they were given, or NULL */
    const char *folder;            /* if the results are one folder of `run` */
} fb_accept_input;

/* The three paths may be NULL. Without a topology it takes the one that the results' folder keeps,
 * if any. Free the input even after a failure. */
fb_status fb_accept_input_load(fb_accept_input *c, const fb_strings *results, const char *rules,
                               const char *topology, const char *routes, fb_error *error);
void fb_accept_input_free(fb_accept_input *c);

/* `rules` and `wiring` may be NULL. */
void fb_accept(fb_acceptance *acceptance, const fb_results *results, const fb_rules *rules,
               const fb_wiring *wiring);
/* Whether there are links between nodes, or the same runs on several nodes. */
bool fb_has_peers(const fb_results *results);
void fb_acceptance_free(fb_acceptance *acceptance);

/* Judges the input. If it is one folder of `run` with suspects, also says how to retest it. */
void fb_accept_input_judge(const fb_accept_input *input, fb_acceptance *acceptance);

/* A check's figure and limit, for every check. One that has none counts its faults. */
typedef struct fb_check_figure {
    double value, limit; /* NaN where there is none */
    const char *unit, *relation;
    char value_text[96], limit_text[96];
} fb_check_figure;
fb_check_figure fb_figure_of(const fb_check *check);
/* Its suspect links, counted by the switches at their ends: "between leaf1 and leaf2". */
fb_map fb_links_by_switch(const fb_acceptance *acceptance);

/* What is known of the switches, and from where; or "". The caller frees it. */
char *fb_describe_fabric(const fb_acceptance *acceptance);

void fb_write_acceptance(const fb_acceptance *acceptance, fb_document *doc);
/* Its parts: the verdict with dates and coverage; the retests; the suspects, remedies and notes. */
void fb_write_acceptance_heading(const fb_acceptance *acceptance, fb_document *doc);
void fb_write_retests(const fb_acceptance *acceptance, fb_document *doc);
void fb_write_suspects(const fb_acceptance *acceptance, fb_document *doc);
void fb_write_acceptance_metrics(const fb_acceptance *acceptance, fb_text *out);
void fb_write_worst(const fb_acceptance *acceptance, fb_document *doc);
json_t *fb_acceptance_json(const fb_acceptance *acceptance);
void fb_write_junit(const fb_acceptance *acceptance, fb_text *xml);
/* The suspect nodes as a Slurm host list. The caller frees it. */
char *fb_exclusion_list(const fb_acceptance *acceptance);
