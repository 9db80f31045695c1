/* Results as CSV. */
#pragma once

#include "base/text.h"

#include <stdio.h>

/* A row for each point, with its run's standing. Copies of a run count once. */
fb_status fb_export_csv(const fb_strings *paths, FILE *out, fb_error *error);
