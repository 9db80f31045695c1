/* Charts as data and variables for the scripts in plots/. */
#pragma once

#include "analysis/compare/compare.h"

#define FB_CHART_KINDS "sizes|ratio|trend|distribution|scaling|links"
typedef enum fb_chart_kind {
    FB_SIZES,
    FB_RATIO,
    FB_TREND,
    FB_DISTRIBUTION,
    FB_SCALING,
    FB_HEAT_MAP
} fb_chart_kind;

typedef struct fb_panel {
    const char *script;
    fb_text variables, data;
    int curves;
    bool joined; /* sits under the panel before it, on the same sizes */
} fb_panel;

typedef struct fb_chart {
    fb_panel *panels;
    size_t count;
    fb_strings names; /* of curves; a name's place here is its colour in every panel */
} fb_chart;

typedef struct fb_chart_request {
    fb_chart_kind kind;
    const fb_results *results;
    const fb_comparison *comparison; /* for FB_RATIO and FB_TREND */
    int64_t size;                    /* for the kinds that show one; FB_NO_SIZE picks */
} fb_chart_request;

/* Adds a panel or two for each benchmark and metric. Links always get heat maps. */
void fb_add_panels(fb_chart *chart, const fb_chart_request *request);
void fb_chart_free(fb_chart *chart);

#define FB_IMAGE_FORMATS "svg|png|pdf|txt"
typedef enum fb_image_format { FB_SVG, FB_PNG, FB_PDF, FB_TERMINAL } fb_image_format;
/* Runs gnuplot. Its scripts and data stay in the folder `keep`, unless that is NULL. */
fb_status fb_render(const fb_chart *chart, fb_image_format format, const char *keep, fb_text *image,
                    fb_error *error);

/* For the files of this folder. A panel's pointer holds until the next is added. */
fb_panel *fb_new_panel(fb_chart *chart, const char *script, const char *title);
void fb_panel_set(fb_panel *panel, const char *variable, const char *text);
void fb_add_heat_map(fb_chart *chart, const fb_curve *curve, const char *title);
