/* The fields of a series' key, and names made from them; see fb_series. */
#pragma once

#include "results/model/results.h"

/* Those that follow from the others, and so may differ between the sides of a comparison. */
bool fb_field_is_incidental(const char *field);
/* The field that a user means by "ucx" or "window", or NULL. The caller frees it. */
char *fb_resolve_field(const fb_results *results, const char *name);
/* "window" for "params.window". */
const char *fb_field_name(const char *field);
/* The values that a field takes: in the plan's order, else in the order of the runs. */
fb_strings fb_field_values(const fb_results *results, const char *field);

/* The fields in which some of these series differ, less `ignored` (or NULL) and any that add
 * nothing. */
fb_strings fb_varying_fields(const fb_series *const *series, size_t count, const char *ignored);
/* Adds "shm ucx=old" for those fields. */
void fb_add_fields(fb_text *out, const fb_series *series, const fb_strings *fields);
/* Adds " (simulated)" or the like, where a series is not what it seems. */
void fb_add_caveats(fb_text *out, const fb_series *series);

/* A line for each setting that did nothing in a series, starting "NAME did nothing". */
fb_strings fb_idle_settings(const fb_series *series);
