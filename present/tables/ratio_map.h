/* A comparison at a glance: a row for each series and a column for each size. */
#pragma once

#include "judge/compare/compare.h"

/* In HTML it is a heat map. */
void fb_write_ratio_map(const fb_comparison *comparison, fb_document *doc);
