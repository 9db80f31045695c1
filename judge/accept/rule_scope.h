/* Which series, paths and routes a rule is about. */
#pragma once

#include "judge/rules/rules.h"
#include "results/evidence/rails.h"

/* Whether the rule is about the series of this run. If it is, `unfit` says why the series cannot
 * meet it whatever its figures, or is NULL. */
bool fb_rule_covers(const fb_rule *rule, const fb_run_evidence *own, const char **unfit);
/* The series' curve that the rule's limit is about, or NULL. */
const fb_curve *fb_curve_for(const fb_results *results, const fb_rule *rule,
                             const fb_series *series);
/* Whether the sample is on the kind of path that the rule is about, if it names one. */
bool fb_is_on_path(const fb_evidence *evidence, const fb_rule *rule, const fb_sample *sample);
/* `rail` may be NULL. */
static inline bool fb_is_link_on_path(const fb_rail *rail, const fb_rule *rule, fb_link_ends ends)
{
    if (rule->path < FB_SAME_SWITCH_PATH)
        return true;
    int length = rail && ends.to != FB_NO_NODE
                     ? fb_path_length(&rail->fabric, (int)ends.from, (int)ends.to)
                     : FB_UNKNOWN_LENGTH;
    return rule->path == FB_SAME_SWITCH_PATH
               ? length == FB_SAME_SWITCH
               : rail && rail->fabric.knowledge && length != FB_SAME_SWITCH;
}
/* Why a sample does not show the route that the rule asks for, or NULL. */
const char *fb_route_fault(const fb_evidence *evidence, const fb_rule *rule,
                           const fb_sample *sample);

/* Groups series that are one test but for the `ignored` fields (a,b); see FB_GROUP. */
fb_map fb_group_series(const fb_series *const *series, size_t count, const char *ignored);
/* Adds ",params.NAME" for each option whose values one launch goes through; see catalog/cases.h. */
void fb_add_case_fields(fb_text *fields, const fb_benchmark *benchmark);
/* Adds the run's values of those options, as in "with queue=posted depth=16". */
void fb_add_case(fb_text *text, const fb_run_evidence *own);
