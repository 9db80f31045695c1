/* What is known of a table from outside it: from the user, or from an echoed command line. Facts
 * are an object with any of `benchmark`, `memory`, `ranks`, `nodes`, `size`, `hosts` (an array) and
 * `labels` (an object). */
#pragma once

#include "records/json.h"

/* Adds "ranks=16,hosts=n[1-2]" to `facts`. It takes `metric` too; see side_metrics.h. */
fb_status fb_parse_facts(const char *text, json_t *facts, fb_error *error);
/* The facts in a line "# fabricbench: ranks=16" (in lower case), or NULL. */
const char *fb_facts_in_line(const char *line);
/* The '@' of "job.log@ranks=16", or NULL; also NULL if a file has that whole name. */
const char *fb_facts_in_path(const char *path);

/* A quick test of a line in lower case. */
bool fb_may_be_command(const char *line);
/* NULL unless the line starts a launcher or a known program. The facts have `command` and
 * `settings`; for such a program `tool` and `program` too, and ucx_perftest's `test`. */
json_t *fb_command_facts(const char *line);
/* Removes from `facts` those in which `other` differs, and says whether the two are set up alike.
 */
bool fb_keep_common_facts(json_t *facts, const json_t *other);
