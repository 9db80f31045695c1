/* A plan's axes, crossed into the cells that can be launched. */
#pragma once

#include "base/map.h"
#include "launch/cell.h"

typedef struct fb_matrix {
    fb_build *builds;
    size_t build_count;
    fb_cell *cells;
    size_t count;
    json_t *axes;      /* each one's values, in the order given */
    json_t *files;     /* that the results depend on, with their hashes */
    json_t *configure; /* UCX's flags, by label */
    bool has_sides;
    fb_strings side_axes; /* the names of those with several values to compare */
} fb_matrix;

/* Leaves out, with a warning, combinations that cannot exist. Free the matrix even after a failure.
 */
fb_status fb_matrix_build(fb_matrix *matrix, const fb_plan *plan, fb_error *error);
/* Adds the cells of another plan, which has the same builds. */
fb_status fb_matrix_add(fb_matrix *matrix, const fb_plan *plan, fb_error *error);
void fb_matrix_free(fb_matrix *matrix);

/* Cells that are launched together: one alone, or several that differ only in what is compared. */
typedef struct fb_cell_group {
    const fb_cell *cells[FB_MOST_SIDES];
    size_t count;
} fb_cell_group;

/* Those that make the sides. Transports and devices do only if nothing else does. */
fb_strings fb_compared_axes(const fb_matrix *matrix);
/* A group for each cell, or `as_sides` for each set of sides, in the matrix's order. The caller
 * frees the groups, even after a failure. */
fb_status fb_group_cells(const fb_matrix *matrix, bool as_sides, fb_cell_group **groups,
                         size_t *count, fb_error *error);
