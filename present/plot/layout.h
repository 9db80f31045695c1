/* Where the panels and the words of a picture go, in pixels from its top left corner. Several
 * benchmarks make a grid, which shares one legend and one caption. */
#pragma once

#include "present/plot/chart.h"

enum { FB_LEGEND_LINE = 44 };

typedef struct fb_frame {
    double x, y, width, height;
} fb_frame;

typedef struct fb_point_at {
    double x, y;
} fb_point_at;

typedef struct fb_layout {
    int width, height;
    size_t columns;
    fb_frame *frames; /* by panel */
    bool has_legend;  /* under the panels, in place of one beside each */
    fb_map legend;    /* as a panel's keys */
    int key_width, key_columns;
    fb_strings title, caption; /* their lines */
    int legend_top, caption_top;
} fb_layout;

/* Fails if the chart's size leaves its panels too little room. Free the layout even then. */
fb_status fb_lay_out(const fb_chart *chart, fb_layout *layout, fb_error *error);
void fb_layout_free(fb_layout *layout);
/* The middle of the left edge. */
fb_point_at fb_legend_place(const fb_layout *layout, size_t key);
fb_point_at fb_caption_place(const fb_layout *layout, size_t line);
/* The middle. */
fb_point_at fb_title_place(const fb_layout *layout, size_t line);
