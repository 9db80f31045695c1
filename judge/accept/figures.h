/* From samples to the figures that a rule holds against its limit. */
#pragma once

#include "judge/rules/rules.h"
#include "results/evidence/rails.h"

typedef struct fb_proof fb_proof;

/* A link, a path of a GPU, a core, a node or a whole series, and how it did. */
typedef struct fb_figure {
    fb_link_ends ends;     /* the one or two nodes that it is of; see fb_ends_of */
    const char *src, *dst; /* the ends of a GPU's path, or a node and its core; else NULL */
    const fb_run_evidence *run;
    const fb_sample *sample; /* one of those that it rests on, or NULL */
    double value;
    double worst; /* of its attempts and launches, which others may have outvoted */
    /* An attempt at a link may have shared a cable with others, and then only proves what it
     * reaches. */
    double firm;   /* its value without the occasions that rest on such attempts alone; or NaN */
    double loaded; /* the worst of such attempts, or NaN */
    double best;   /* the value of its best occasion */
    /* Of a link that was retested: the attempts behind `firm`, in order of time, and the best
     * attempt of the occasion in which that is worst. */
    const double *attempts;
    size_t attempt_count;
    double best_attempt;
    const char *fault; /* why it fails whatever its value, or NULL */
    bool unsteady;     /* the benchmark marked some of its samples as not to be trusted */
    bool repeated;     /* it was measured on several occasions, and this is the worst */
} fb_figure;

/* Figures of one metric and size. Without a rule, only those with a fault are poor. */
typedef struct fb_figures {
    const fb_evidence *evidence;
    const fb_rule *rule;
    const fb_curve *curve;
    double bound; /* the strictest, where there are several */
    fb_figure *items;
    const fb_sample **grids; /* with further links, each of which is a figure */
    size_t count, grid_count;
    fb_link_set measured; /* further links, which are sound and have no item */
    /* For links between nodes. Each class of path has a bound and a usual figure; see peers.h. */
    const fb_rail *rail;
    const double *bounds, *usuals, *medians;
    fb_proof *proof;
    fb_store store;
} fb_figures;

/* One with no value yet. */
fb_figure fb_figure_at(const fb_evidence *evidence, const fb_sample *sample);
/* Adds those of the row, whose curve becomes that of the figures. */
void fb_add_figures(fb_figures *figures, const fb_curve *curve, const fb_row *row);
/* With those in grids. */
size_t fb_count_figures(const fb_figures *figures);
void fb_figures_free(fb_figures *figures);

/* These hide the grids. The first may pass over links that are clearly better than the bound. The
 * last visits all the figures, or an even sample of about a million. */
typedef void fb_figure_visitor(void *state, const fb_figure *figure);
void fb_visit_figures(const fb_figures *figures, fb_figure_visitor *visit, void *state);
void fb_visit_all_figures(const fb_figures *figures, fb_figure_visitor *visit, void *state);
void fb_sample_figures(const fb_figures *figures, fb_figure_visitor *visit, void *state);

/* Links are alike if their ends are of the same kinds, and their paths as long. */
enum { FB_MOST_KINDS = 32 };
size_t fb_link_class(const fb_figures *figures, fb_link_ends ends);
size_t fb_link_classes(const fb_figures *figures);
double fb_bound_of(const fb_figures *figures, const fb_figure *figure);
/* What a sound link of its class reaches. */
static inline double fb_usual_figure(const fb_figures *figures, fb_link_ends ends)
{
    return figures->usuals[fb_link_class(figures, ends)];
}

/* One of the figure's values over its bound, or under it where more is better. */
double fb_excess(const fb_figures *figures, const fb_figure *figure, double value);
bool fb_misses(const fb_figures *figures, const fb_figure *figure, double value);
bool fb_is_poor(const fb_figures *figures, const fb_figure *figure);

/* A value in the unit that the limit was written in, and that unit. */
double fb_as_written(const fb_limit *limit, double value);
const char *fb_unit_as_written(const fb_limit *limit, const char *otherwise);
/* "node1 to node2 at 4M". The caller frees these. */
char *fb_place_of(const fb_evidence *evidence, const fb_figure *figure);
/* The same, with its fault, or its value and the limit. */
char *fb_describe_figure(const fb_figures *figures, const fb_figure *figure);
