/* Launches the sides of a comparison as one group, which is then the unit of evidence. */
#pragma once

#include "launch/runner.h"

/* Cells that differ only in what is to be compared. */
typedef struct fb_sides {
    const fb_cell *cells[FB_MOST_SIDES];
    size_t count;
} fb_sides;

typedef struct fb_sides_result {
    fb_launch_result launches[FB_MOST_SIDES]; /* in the order of the cells */
    bool resumed, took_turns;
    double seconds; /* that all took together, now or in an earlier command */
} fb_sides_result;

/* Sorts the matrix's cells into groups, each in the matrix's order. Transports and devices
 * are sides only if nothing else is. The caller frees the groups, even after a failure. */
fb_status fb_group_sides(const fb_matrix *matrix, fb_sides **groups, size_t *count,
                         fb_error *error);

/* As fb_runner_launch. The sides start at once and take turns. Where they cannot, it says so, and
 * launches them one after another in a random order. `flags` (or NULL) go to the benchmarks. A
 * round holds one launch of a cell, so another group with one of these needs other rounds.
 * Free the result even after a failure. */
fb_status fb_launch_sides(fb_runner *runner, const fb_sides *sides, size_t round, int repeat,
                          const fb_strings *flags, fb_sides_result *result, fb_error *error);
void fb_sides_result_free(fb_sides_result *result);
/* Prints the commands of one such group. */
fb_status fb_print_sides(const fb_runner *runner, const fb_sides *sides, fb_error *error);
