/* What does not count in a table or a plot: why, and in which file. */
#pragma once

#include "formats/document.h"
#include "results/model/results.h"

void fb_write_left_out(const fb_results *results, fb_document *doc);
/* The same on standard error. */
void fb_warn_of_left_out(const fb_results *results);
