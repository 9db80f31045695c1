/* From samples to the figures that a rule holds against its limit. */
#pragma once

#include "judge/rules/rules.h"
#include "results/evidence/evidence.h"

/* A link, a path of a GPU, a core, a node or a whole series, and how it did. */
typedef struct fb_figure {
    fb_link_ends ends;     /* the one or two nodes that it is of; see fb_ends_of */
    const char *src, *dst; /* the ends of a GPU's path, or a node and its core; else NULL */
    const fb_run_evidence *run;
    const fb_sample *sample; /* one of those that it rests on, or NULL */
    double value;
    double worst;      /* of its attempts and launches, which others may have outvoted */
    const char *fault; /* why it fails whatever its value, or NULL */
    bool unsteady;     /* the benchmark marked some of its samples as not to be trusted */
    bool repeated;     /* it was measured on several occasions, and this is the worst */
} fb_figure;

/* Figures of one metric and size. Without a rule, only those with a fault are poor. */
typedef struct fb_figures {
    const fb_evidence *evidence;
    const fb_rule *rule;
    const fb_curve *curve;
    double bound;
    fb_figure *items;
    const fb_sample **grids; /* with further links, each of which is a figure */
    size_t count, grid_count;
    fb_link_set measured; /* further links, which are sound and have no item */
    fb_link_set poor;     /* links that are known to be, which saves a walk through the grids */
} fb_figures;

/* One with no value yet. */
fb_figure fb_figure_at(const fb_evidence *evidence, const fb_sample *sample);
/* Adds those of the row, whose curve becomes that of the figures. */
void fb_add_figures(fb_figures *figures, const fb_curve *curve, const fb_row *row);
/* With those in grids. */
size_t fb_count_figures(const fb_figures *figures);
void fb_figures_free(fb_figures *figures);

/* These hide the grids. The first may pass over links that are clearly better than the bound. The
 * second visits all the figures, or an even sample of about a million. */
typedef void fb_figure_visitor(void *state, const fb_figure *figure);
void fb_visit_figures(const fb_figures *figures, fb_figure_visitor *visit, void *state);
void fb_sample_figures(const fb_figures *figures, fb_figure_visitor *visit, void *state);

/* The value over the bound, or under it where more is better. */
double fb_excess(const fb_figures *figures, double value);
bool fb_misses(const fb_figures *figures, double value);
bool fb_is_poor(const fb_figures *figures, const fb_figure *figure);

/* A value in the unit that the limit was written in, and that unit. */
double fb_as_written(const fb_limit *limit, double value);
const char *fb_unit_as_written(const fb_limit *limit, const char *otherwise);
/* "node1 to node2 at 4M". The caller frees these. */
char *fb_place_of(const fb_evidence *evidence, const fb_figure *figure);
/* The same, with its fault, or its value and the limit. */
char *fb_describe_figure(const fb_figures *figures, const fb_figure *figure);
