/* The links of a compact sweep, at 4 bytes a figure. One sample stands for all those of a run that
 * share a metric, a size and a route: it has the median link's figure, and points to their grid.
 * A link is either in a grid or has samples of its own, never both. */
#pragma once

#include "records/schedule.h"
#include "results/model/sample.h"
#include "results/points/parsed_round.h"

#include <math.h>

typedef struct fb_link_grid {
    uint32_t *names; /* by place in the schedule: that end's place among the strings */
    int ends, rounds;
    float **arrays[FB_ROUND_ARRAYS]; /* by round, then by place; NULL or NaN for none */
    bool round_trip, higher_is_better;
    bool shared;      /* in some round, pairs may have shared a cable */
    double line_rate; /* or NaN */
    size_t count, marked;
    size_t index; /* among those of the results */
} fb_link_grid;

typedef struct fb_grid_cell {
    int round, place;
} fb_grid_cell;

/* Loops over the links in every `step`th round. */
#define FB_FOR_CELLS(cell, grid, step) \
    for (fb_grid_cell cell = {0, 0}; (cell).round < (grid)->rounds; (cell).round += (int)(step)) \
        for ((cell).place = 0; (grid)->arrays[0][(cell).round] && (cell).place < (grid)->ends; \
             (cell).place++) \
            if (!isnan((grid)->arrays[0][(cell).round][(cell).place]))

static inline double fb_cell_figure(const fb_link_grid *grid, fb_grid_cell cell, int array)
{
    return grid->arrays[array][cell.round] ? grid->arrays[array][cell.round][cell.place] : NAN;
}

/* The place among the strings of the sender (0) or the receiver (1). */
static inline uint32_t fb_cell_end(const fb_link_grid *grid, fb_grid_cell cell, int side)
{
    return grid->names[side ? fb_partner(grid->ends, cell.round, cell.place) : cell.place];
}

/* Takes over `names`. */
fb_link_grid *fb_link_grid_new(const fb_parsed_round *round, uint32_t *names,
                               bool higher_is_better);
/* Of a link that comes again, as with --duration, the worse figures stay. */
void fb_link_grid_add(fb_link_grid *grid, fb_parsed_round *round);
void fb_link_grid_remove(fb_link_grid *grid, fb_grid_cell cell);
void fb_link_grid_free(fb_link_grid *grid);
/* The `step` that leaves about `wanted` of `count` links. */
size_t fb_sampling_step(size_t count, size_t wanted);

/* Gives samples of their own to the links that have been retested, and to the worst few and the
 * best of each grid, so that most checks need not look into grids. */
typedef struct fb_results fb_results;
void fb_settle_grids(fb_results *results);
/* Sets `met`, by place among the strings, for both ends of every link that a sample stands for. */
void fb_mark_link_ends(const fb_sample *sample, bool *met);
