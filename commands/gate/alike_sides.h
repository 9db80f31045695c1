/* Sides that did not differ in what they loaded and ran would pass a gate whatever the change is.
 */
#pragma once

#include "launch/matrix.h"
#include "results/model/results.h"

/* As far as that is known before any launch. */
fb_status fb_check_sides_differ(const fb_cell_group *groups, size_t count, fb_error *error);
/* Why an option that only this side has did nothing there; or, for the new side, why none that the
 * two differ in did anything; or NULL. The caller frees it. */
char *fb_why_side_did_nothing(const fb_cell_group *groups, size_t count, size_t side,
                              const fb_results *base, const fb_results *new);
/* The same for a setting, as far as one side shows it. */
char *fb_why_setting_did_nothing(const char *name, const fb_results *results);
