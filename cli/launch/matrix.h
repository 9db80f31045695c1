/* A plan's axes, crossed into the cells that can be launched. */
#pragma once

#include "catalog/settings.h"
#include "cli/launch/stack.h"

typedef struct fb_cell {
    const fb_benchmark *benchmark; /* NULL for a --command */
    const fb_build *build;
    char *name;
    json_t *axes;         /* its value on each, by name */
    fb_strings arguments; /* of the benchmark; or the whole --command */
    fb_strings settings;  /* NAME=VALUE for the ranks */
    fb_strings labels;
    fb_strings companions;
    const char *transport, *api, *node; /* or NULL */
    int ranks, nodes, ppn;              /* as asked for, or 0 */
    double seconds;                     /* a guess at one launch */
    double timeout;
} fb_cell;

typedef struct fb_matrix {
    fb_build *builds;
    size_t build_count;
    fb_cell *cells;
    size_t count;
    json_t *axes;      /* each one's values, in the order given */
    json_t *files;     /* that the results depend on, with their hashes */
    json_t *configure; /* UCX's flags, by label */
    bool has_sides;
} fb_matrix;

/* Leaves out, with a warning, combinations that cannot exist. Free the matrix even after a failure.
 */
fb_status fb_matrix_build(fb_matrix *matrix, const fb_plan *plan, fb_error *error);
void fb_matrix_free(fb_matrix *matrix);
