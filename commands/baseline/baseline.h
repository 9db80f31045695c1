/* Rules from results that are known to be good. */
#pragma once

#include "network/wiring.h"
#include "results/model/results.h"

/* Rules that these results pass with `tolerance` to spare, as YAML. With `per_node`, each node of
 * --each-node has its own figures, and the nodes' ports and GPUs are listed. */
fb_status fb_write_baseline(const fb_results *results, const fb_wiring *wiring, double tolerance,
                            bool per_node, fb_text *yaml, fb_error *error);
