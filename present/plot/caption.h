/* The words over and under a panel, so that it can be read away from its results. */
#pragma once

#include "results/model/results.h"

/* The benchmark, and what these `count` series have in common that is not the usual. `size` may be
 * FB_NO_SIZE. The caller frees it. */
char *fb_panel_title(const fb_series *const *series, size_t count, int64_t size);
/* Machine, software and transport, then what the spread is and which way is better. */
/* `as_times` is for a plot that draws rates as times too, with no bands. */
void fb_add_caption(fb_text *caption, const fb_curve *const *curves, size_t count, bool as_times);
/* Breaks text into lines of at most `columns` characters, at blanks where it can. */
fb_strings fb_wrap(const char *text, size_t columns);
