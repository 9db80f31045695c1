/* The launches of a run or a soak: how often each cell failed, with what signatures, and what that
 * goes with. */
#pragma once

#include "formats/document.h"
#include "results/model/results.h"

/* An object with `launches`, `failures`, `cells` and `signatures`. */
json_t *fb_count_failures(const fb_results *results);
void fb_write_failures(const json_t *counts, fb_document *doc);
