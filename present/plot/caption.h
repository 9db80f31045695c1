/* The words under a panel, so that it can be read away from its results. */
#pragma once

#include "results/model/results.h"

/* Machine, software and transport, then what the spread is and which way is better. */
void fb_add_caption(fb_text *caption, const fb_curve *const *curves, size_t count);
/* Breaks text into lines of at most `columns` characters, at blanks where it can. */
fb_strings fb_wrap(const char *text, size_t columns);
