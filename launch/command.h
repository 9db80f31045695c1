/* From a cell to the command line that launches it. */
#pragma once

#include "launch/cell.h"

/* Makes the cell's ranks load the UCX under `prefix`. */
fb_status fb_swap_ucx(fb_cell *cell, const char *prefix, fb_error *error);
/* Writes the layout's host file, if the command will name one. */
fb_status fb_write_host_file(const fb_cell *cell, const fb_rank_layout *layout, fb_error *error);
/* `more` (or NULL) has further flags for a benchmark, or settings for a command. Only a benchmark
 * needs the plan. */
fb_strings fb_command_for(const fb_plan *plan, const fb_cell *cell, const fb_rank_layout *layout,
                          const fb_strings *more);
