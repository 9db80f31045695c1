/* What a figure's peers are, and the bound that they set. */
#pragma once

#include "judge/accept/figures.h"

enum { FB_FEWEST_PEERS = 3 };

/* Whether outliers are sought in it. */
bool fb_curve_has_peers(const fb_curve *curve);
/* The same text for paths of GPUs that should be equally fast, or NULL if that cannot be told. The
 * caller frees it. */
char *fb_path_likeness(const fb_figure *path);
/* Whether no NUMA distance or PCIe switch can set the path apart from its like. */
bool fb_is_equal_by_design(const fb_figure *path);

/* Sets the bound of the figures from their rule, or from their peers. It is NaN if those are too
 * few. */
void fb_set_bounds(fb_figures *figures);
/* For links: what a sound one reaches on the longest paths. */
double fb_slowest_usual(const fb_figures *links);
/* What the best sixteenth of the figures reach, and at least two of them. */
double fb_better_figure(const fb_figures *figures);
