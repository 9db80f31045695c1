/* Results as Prometheus metrics: for each series and size, the median of its launches. */
#pragma once

#include "results/model/results.h"

void fb_export_metrics(const fb_results *results, fb_text *out);
