/* Measures some nodes of a folder of `run` again, into a folder of its own within that one. See
 * results/model/retests.h for what the new results supersede. */
#pragma once

#include "judge/accept/accept.h"
#include "launch/plan.h"

typedef struct fb_retest_request {
    const char *folder;
    const char *rules, *topology, *routes; /* or NULL */
    const char *host_list;                 /* NULL for the suspects */
    fb_strings replacements;               /* OLD=NEW */
    fb_plan plan; /* launcher, builds, signatures and dry_run, as for `run` */
} fb_retest_request;

/* Unless it is a dry run, `input` and `acceptance` are then those of the whole folder. Free them
 * even after a failure. */
fb_status fb_retest(fb_retest_request *request, fb_accept_input *input, fb_acceptance *acceptance,
                    fb_error *error);
