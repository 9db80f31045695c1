/* Results as CSV. */
#pragma once

#include "base/text.h"

#include <stdio.h>

/* A row for each point, with its run's status. Copies of a run count once. After a failure to read,
 * the rows up to there have been written. */
fb_status fb_export_csv(const fb_strings *paths, FILE *out, fb_error *error);
