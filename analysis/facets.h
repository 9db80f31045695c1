/* What tells one series from another; see fb_series. */
#pragma once

#include "analysis/results.h"

json_t *fb_facets_of(const json_t *run);
/* The same text for the same facets. The caller frees it. */
char *fb_facets_key(const json_t *facets);
/* Those that follow from the others, and so may differ between the sides of a comparison. */
bool fb_facet_is_incidental(const char *facet);
/* The facet that a user means by "ucx" or "window", or NULL. The caller frees it. */
char *fb_resolve_facet(const fb_results *results, const char *name);
/* "window" for "params.window". */
const char *fb_facet_name(const char *facet);
/* The values that a facet takes: in the plan's order, else in the order of the runs. */
fb_strings fb_facet_values(const fb_results *results, const char *facet);

/* The facets in which some of these series differ, less `ignored` (or NULL) and any that add
 * nothing. */
fb_strings fb_varying_facets(const fb_series *const *series, size_t count, const char *ignored);
/* Adds "shm ucx=old" for those facets. */
void fb_add_facets(fb_text *out, const fb_series *series, const fb_strings *facets);
/* Adds " (simulated)" or the like, where a series is not what it seems. */
void fb_add_caveats(fb_text *out, const fb_series *series);
