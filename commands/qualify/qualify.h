/* Accepts a cluster of which nothing is known: it plans by what the nodes have, runs that, and
 * writes rules from what it saw. See docs/acceptance.md. */
#pragma once

#include "judge/accept/accept.h"
#include "launch/runner.h"

typedef struct fb_qualification {
    bool over_rdma;
    bool all_pairs, all_cables; /* what its sweeps cover */
} fb_qualification;

/* Opens the runner with the cells that fit the plan's `within`, and says what they are in `doc`. */
fb_status fb_plan_qualification(fb_runner *runner, fb_plan *plan, fb_qualification *planned,
                                fb_document *doc, fb_error *error);
/* `seen` is the verdict with no rules. */
void fb_write_first_rules(const fb_plan *plan, const fb_qualification *planned,
                          const fb_acceptance *seen, fb_text *yaml);
