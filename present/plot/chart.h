/* Charts as data and variables for the scripts in plots/. */
#pragma once

#include "judge/compare/compare.h"
#include "judge/rules/rules.h"

#define FB_CHART_KINDS(X) \
    X(FB_SIZES, "sizes") \
    X(FB_RATIO, "ratio") \
    X(FB_TREND, "trend") \
    X(FB_DISTRIBUTION, "distribution") \
    X(FB_SCALING, "scaling") \
    X(FB_LAYERED, "layers") \
    X(FB_HEAT_MAP, "links")
typedef enum fb_chart_kind { FB_ENUM(FB_CHART_KINDS) } fb_chart_kind;

/* A curve's look is its colour times this, plus its kind of line. Both count from 0. */
enum { FB_LINE_KINDS = 5 };

typedef struct fb_panel {
    const char *script;
    fb_text variables, data;
    int curves;
    size_t series;     /* too many of them are drawn as one curve, without names */
    bool joined;       /* sits under the panel before it, on the same sizes */
    bool from_zero;    /* its y axis has a place for 0 */
    bool has_switches; /* of protocol, marked by uprights */
    fb_text caption;
    fb_map keys; /* the names in its legend, each with a `number` for its look */
} fb_panel;

typedef struct fb_chart {
    fb_panel *panels;
    size_t count;
    fb_map names; /* of curves, less their transport; a name's index is its colour in every panel */
    fb_map transports; /* the same for the kind of line */
    fb_text caption;   /* of all the panels together, if they have one */
    const char *title; /* over all panels, or NULL */
    int width, height; /* in pixels, or 0 for what the panels need */
} fb_chart;

typedef struct fb_chart_request {
    fb_chart_kind kind;
    const fb_results *results;
    const fb_comparison *comparison; /* for FB_RATIO and FB_TREND */
    int64_t size;                    /* for the kinds that show one; FB_NO_SIZE picks */
    fb_strings benchmarks;           /* only these, or all if there are none */
    fb_strings transports;           /* the same */
    const fb_rules *rules;           /* whose fixed limits are drawn, or NULL */
} fb_chart_request;

/* Those of the request's benchmarks and transports. The caller frees the array. */
const fb_curve **fb_chosen_curves(const fb_chart_request *request, size_t *count);
/* Adds a panel or two for each benchmark and metric. Links always get heat maps. */
void fb_add_panels(fb_chart *chart, const fb_chart_request *request);
void fb_chart_free(fb_chart *chart);

#define FB_IMAGE_FORMATS(X) X(FB_SVG, "svg") X(FB_PNG, "png") X(FB_PDF, "pdf") X(FB_TERMINAL, "txt")
typedef enum fb_image_format { FB_ENUM(FB_IMAGE_FORMATS) } fb_image_format;
/* By the ending of the name given to -o; without one, the terminal. */
fb_status fb_image_format_of(const char *path, fb_image_format *format, fb_error *error);
/* Runs gnuplot. Its scripts and data stay in the folder `keep`, unless that is NULL. */
fb_status fb_render(const fb_chart *chart, fb_image_format format, const char *keep, fb_text *image,
                    fb_error *error);

/* For the files of this folder. A panel's pointer holds until the next is added. */
fb_panel *fb_new_panel(fb_chart *chart, const char *script, const char *title);
void fb_panel_set(fb_panel *panel, const char *variable, const char *text);
/* Sets PREFIX_NUMBER, for the label of a tic. */
void fb_panel_set_tic(fb_panel *panel, const char *prefix, size_t number, const char *text);
void fb_add_heat_map(fb_chart *chart, const fb_results *results, const fb_curve *curve,
                     const char *title);
/* For a sweep with --duration: its worst link in each interval of time. Otherwise nothing. */
void fb_add_timeline(fb_chart *chart, const fb_results *results, const fb_curve *curve,
                     const char *title);
