/* Options that change what a figure means, such as --buffers cold. A rule is about a benchmark's
 * usual case, unless its `where` names another. */
#pragma once

#include "judge/rules/rules.h"
#include "results/model/results.h"

/* Whether the series has this NAME=VALUE of a `where`. A usual value counts though it is not
 * recorded, and a time or a size may have any unit. */
bool fb_series_has(const fb_series *series, const char *pair);
/* Why the series is another case than the rule's, or NULL. */
const char *fb_other_case(const fb_rule *rule, const fb_series *series);
/* Adds ",params.NAME" for each option whose values one launch goes through; see catalog/cases.h. */
void fb_add_case_fields(fb_text *fields, const char *benchmark);
/* Adds the series' values of those options, as in "with queue=posted depth=16". */
void fb_add_case(fb_text *text, const fb_series *series);
