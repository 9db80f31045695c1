/* Links as a grid. With many nodes a cell stands for several, and shows the worst of their links,
 * so that one bad link among half a million is still seen. */
#include "base/units.h"
#include "present/plot/chart.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

enum { MOST_CELLS = 128, MOST_NAMES = 32 };

/* The ends in natural order. `places` gets each one's place in it. */
static fb_strings place_ends(const fb_results *results, const fb_row *row, fb_map *places)
{
    FB_AUTO_FREE bool *met = fb_alloc(results->strings.count, sizeof *met);
    for (const fb_sample *s = row->samples; s < row->samples + row->count; s++)
        fb_mark_link_ends(s, met);
    for (size_t i = 0; i < results->strings.count; i++)
        if (met[i])
            fb_map_at(places, results->strings.entries[i]->key)->pointer =
                results->strings.entries[i];
    return fb_map_sorted_keys(places);
}

typedef struct heat_map {
    double *values;
    size_t cells;
    size_t *cell_of; /* by a name's place among the strings */
    bool higher_is_better, mirrored;
} heat_map;

static void add_link(const heat_map *map, uint32_t src, uint32_t dst, double value)
{
    size_t from = map->cell_of[src], to = map->cell_of[dst];
    for (int turn = 0; turn <= map->mirrored; turn++) {
        double *cell = &map->values[turn ? to * map->cells + from : from * map->cells + to];
        if (isnan(*cell) || (map->higher_is_better ? value < *cell : value > *cell))
            *cell = value;
    }
}

static void fill_map(const heat_map *map, const fb_row *row)
{
    for (size_t i = 0; i < map->cells * map->cells; i++)
        map->values[i] = NAN;
    for (const fb_sample *s = row->samples; s < row->samples + row->count; s++) {
        if (*s->src && !s->doubts && !s->attempt)
            add_link(map, s->ends[0], s->ends[1], fb_median_or_mean(s));
        else if (s->grid && !s->doubts)
            FB_FOR_CELLS (cell, s->grid, 1)
                add_link(map, fb_cell_end(s->grid, cell, 0), fb_cell_end(s->grid, cell, 1),
                         fb_cell_figure(s->grid, cell, FB_ROUND_MEDIANS));
    }
}

void fb_add_heat_map(fb_chart *chart, const fb_results *results, const fb_curve *curve,
                     const char *title)
{
    const fb_row *row = &curve->rows[curve->row_count - 1];
    FB_AUTO(fb_map) places = {0};
    FB_AUTO(fb_strings) names = place_ends(results, row, &places);
    size_t per_cell = FB_MAX((names.count + MOST_CELLS - 1) / MOST_CELLS, 1),
           cells = FB_MAX((names.count + per_cell - 1) / per_cell, 2), tics = 0;
    double *grid = fb_alloc(cells * cells, sizeof *grid), highest = 0;
    FB_AUTO_FREE size_t *cell_of = fb_alloc(results->strings.count, sizeof *cell_of);
    for (size_t i = 0; i < names.count; i++)
        cell_of[((const fb_entry *)fb_map_find(&places, names.items[i])->pointer)->index] =
            i / per_cell;
    /* A latency is of the round trip, so it holds for both directions; GPU copies have one. */
    bool mirrored = !curve->higher_is_better && strcmp(curve->series->setup->api, "cuda") != 0;
    fill_map(&(heat_map){grid, cells, cell_of, curve->higher_is_better, mirrored}, row);
    for (size_t i = 0; i < cells * cells; i++)
        highest = fmax(highest, grid[i]);
    FB_AUTO_FREE char *heading = fb_format("%s: %s at %s bytes%s", title, curve->metric,
                                           fb_size_word((uint64_t)FB_MAX(row->size, 0)).text,
                                           per_cell > 1 ? ", worst link of each cell" : "");
    if (highest > 0) {
        fb_panel *panel = fb_new_panel(chart, "heat_map.gp", heading);
        fb_panel_set(panel, "unit", curve->unit);
        for (size_t i = 0; i < cells * cells; i++)
            fb_text_add(&panel->data, "%.6g%c", grid[i], (i + 1) % cells ? ' ' : '\n');
        for (size_t cell = 0; cell * per_cell < names.count;
             cell += (cells + MOST_NAMES - 1) / MOST_NAMES) {
            fb_panel_set_tic(panel, "tic_name", ++tics, names.items[cell * per_cell]);
            fb_text_add(&panel->variables, "tic_at_%zu = %zu\n", tics, cell);
        }
        fb_text_add(&panel->variables,
                    "tics = %zu\ncells = %zu\nhighest = %g\nhigher_is_better = %d\n", tics, cells,
                    highest, curve->higher_is_better);
    }
    free(grid);
}
