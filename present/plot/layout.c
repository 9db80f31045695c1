#include "present/plot/layout.h"

#include "present/plot/caption.h"

#include <math.h>
#include <string.h>

#define CAPTION_CHARACTER 6.3
#define SLIDE (16.0 / 9)
#define IN_A_GRID 0.75      /* of a panel's height */
#define SMALLEST_SCALE 0.45 /* of a panel, below which its axes leave no room for it */
enum { ALONE_WIDTH = 900, CELL_WIDTH = 560, LEAST_WIDTH = 240, MARGIN = 18 };
enum { CHARACTER = 7, LINE = 16, KEY_GAP = 24 };
enum { TITLE_CHARACTER = 13, TITLE_LINE = 28, TITLE_GAP = 6 };

void fb_layout_free(fb_layout *layout)
{
    free(layout->frames);
    fb_map_free(&layout->legend);
    fb_strings_free(&layout->title);
    fb_strings_free(&layout->caption);
}

static int height_of(const fb_panel *panel)
{
    return panel->joined ? 220 : panel->curves ? 420 : 760;
}

/* A panel and the one that is joined to it share a cell. Returns the height of the tallest. */
static int count_cells(const fb_chart *chart, size_t *cells)
{
    int tallest = 0;
    *cells = 0;
    for (int height = 0, i = 0; (size_t)i < chart->count; i++) {
        *cells += !chart->panels[i].joined;
        height = height_of(&chart->panels[i]) + (chart->panels[i].joined ? height : 0);
        tallest = FB_MAX(tallest, height);
    }
    return tallest;
}

/* The number with which cells of this shape come out largest in a picture of that one. */
static size_t best_columns(size_t cells, double cell_shape, double shape)
{
    size_t best = 1;
    double largest = 0;
    for (size_t columns = 1; columns <= cells; columns++) {
        size_t rows = (cells + columns - 1) / columns;
        double width = fmin(shape / (double)columns, cell_shape / (double)rows);
        best = width > 0.99 * largest && (columns - 1) * rows < cells ? columns : best;
        largest = fmax(largest, width);
    }
    return best;
}

static void set_legend(const fb_chart *chart, size_t cells, fb_layout *layout)
{
    size_t longest = 0;
    for (size_t i = 0; i < chart->count; i++)
        FB_FOR_ENTRIES (key, &chart->panels[i].keys) {
            fb_map_at(&layout->legend, key->key)->number = key->number;
            longest = FB_MAX(longest, strlen(key->key));
        }
    layout->key_width = (int)FB_MIN(longest, 1000) * CHARACTER + FB_LEGEND_LINE + KEY_GAP;
    layout->key_columns = FB_MAX((layout->width - MARGIN) / layout->key_width, 1);
    layout->has_legend = cells > 1 || layout->key_width > layout->width / 4;
    if (!layout->has_legend) {
        fb_map_free(&layout->legend);
        layout->legend = (fb_map){0};
    }
}

static void set_caption(const fb_chart *chart, fb_layout *layout)
{
    FB_AUTO(fb_strings) parts = {0};
    if (chart->caption.length)
        fb_strings_add(&parts, "%s", chart->caption.data);
    for (const fb_panel *panel = chart->panels; panel < chart->panels + chart->count; panel++) {
        if (panel->caption.length && (panel->joined || !chart->caption.length))
            fb_strings_add_once(&parts, panel->caption.data);
        if (panel->has_switches)
            fb_strings_add_once(&parts,
                                "An upright marks the byte from which messages go by rendezvous.");
    }
    FB_AUTO_FREE char *text = fb_strings_join(&parts, " ");
    layout->caption = fb_wrap(text, (size_t)((layout->width - 2 * MARGIN) / CAPTION_CHARACTER));
}

static void place_panels(const fb_chart *chart, fb_layout *layout, double top, double cell_height,
                         double scale)
{
    double width = (double)layout->width / (double)layout->columns;
    layout->frames = fb_alloc(chart->count, sizeof *layout->frames);
    for (size_t i = 0, cell = 0; i < chart->count; i++) {
        size_t row = cell / layout->columns;
        fb_frame *frame = &layout->frames[i];
        if (i && chart->panels[i].joined)
            *frame = (fb_frame){frame[-1].x, frame[-1].y + frame[-1].height, width, 0};
        else
            *frame = (fb_frame){width * (double)(cell++ % layout->columns),
                                top + cell_height * (double)row, width, 0};
        frame->height = scale * height_of(&chart->panels[i]);
    }
}

fb_status fb_lay_out(const fb_chart *chart, fb_layout *layout, fb_error *error)
{
    size_t cells;
    int tallest = count_cells(chart, &cells);
    double scale = cells > 1 ? IN_A_GRID : 1;
    size_t columns = best_columns(cells, CELL_WIDTH / (scale * tallest),
                                  chart->height ? (double)chart->width / chart->height : SLIDE),
           rows = (cells + columns - 1) / columns;
    *layout = (fb_layout){.columns = columns,
                          .width = chart->width ? chart->width
                                                : FB_MAX((int)columns * CELL_WIDTH, ALONE_WIDTH)};
    set_legend(chart, cells, layout);
    set_caption(chart, layout);
    if (chart->title)
        layout->title =
            fb_wrap(chart->title, (size_t)(layout->width - 2 * MARGIN) / TITLE_CHARACTER);
    int top = chart->title ? TITLE_LINE * (int)layout->title.count + 2 * TITLE_GAP : 0;
    int legend =
            LINE * (((int)layout->legend.count + layout->key_columns - 1) / layout->key_columns) +
            (layout->legend.count ? LINE / 2 : 0),
        words = top + legend + LINE * (int)layout->caption.count + LINE / 2,
        plots = (int)rows * tallest;
    layout->height = chart->height ? chart->height : words + (int)(scale * plots);
    scale = (double)(layout->height - words) / FB_MAX(plots, 1);
    layout->legend_top = layout->height - words + top;
    layout->caption_top = layout->legend_top + legend;
    if (scale < SMALLEST_SCALE || layout->width < (int)columns * LEAST_WIDTH)
        return fb_fail(error, FB_USAGE,
                       "these %zu panels need at least %dx%d pixels; raise --size, or choose "
                       "with --benchmark",
                       chart->count, FB_MAX((int)columns * LEAST_WIDTH, layout->width),
                       FB_MAX(words + (int)(SMALLEST_SCALE * plots) + 1, layout->height));
    place_panels(chart, layout, top, scale * tallest, scale);
    return FB_OK;
}

fb_point_at fb_legend_place(const fb_layout *layout, size_t key)
{
    int row = (int)key / layout->key_columns, column = (int)key % layout->key_columns;
    return (fb_point_at){MARGIN + column * layout->key_width,
                         layout->legend_top + LINE * (row + 0.8)};
}

fb_point_at fb_caption_place(const fb_layout *layout, size_t line)
{
    return (fb_point_at){MARGIN, layout->caption_top + LINE * ((double)line + 0.5)};
}

fb_point_at fb_title_place(const fb_layout *layout, size_t line)
{
    return (fb_point_at){layout->width / 2.0, TITLE_GAP + TITLE_LINE * ((double)line + 0.5)};
}
