/* Sides that did not differ in what they loaded and ran would pass a gate whatever the change is.
 */
#pragma once

#include "results/model/results.h"

/* Why the axis that makes the sides did nothing on `own`, or in this pair of sides; or NULL. `base`
 * may be `own`. The caller frees it. */
char *fb_why_axis_did_nothing(const char *axis, const fb_results *base, const fb_results *own);
/* The same for a setting, as far as one side shows it. */
char *fb_why_setting_did_nothing(const char *name, const fb_results *results);
