/* Results at a glance. */
#pragma once

#include "formats/document.h"
#include "results/model/results.h"

/* A line for each curve: its figure at the size that people quote. */
void fb_write_headlines(const fb_results *results, fb_document *doc);
/* A table for each curve. */
void fb_write_figures(const fb_results *results, fb_document *doc);
/* What each series ran on. */
void fb_write_provenance(const fb_results *results, fb_document *doc);

/* The curves that have figures, by benchmark, metric and transport. The caller frees the array. */
const fb_curve **fb_sorted_curves(const fb_results *results, size_t *count);
/* The size that people quote: the largest for a bandwidth, else 8 bytes or the smallest. */
const fb_row *fb_quoted_row(const fb_curve *curve);
