/* A summary quotes one size of each curve. So of each table in another tool's log, it needs only
 * the figure at the size that would be quoted of that table alone. */
#pragma once

#include "results/read/duplicate_runs.h"

/* Of two sizes, people quote the one with the higher rank. */
double fb_quoting_rank(double size, const char *unit);

/* As fb_read_without_copies, but with only those points of logs. The links of one table become one
 * point, with their median. `sink` has all its functions. */
fb_status fb_read_quoted_points(const fb_strings *paths, const fb_sink *sink, fb_drop_run *drop,
                                fb_error *error);
