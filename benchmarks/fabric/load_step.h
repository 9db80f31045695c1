/* One load on the uplinks: many pairs stream one way, in step with each other. */
#pragma once

#include "fabric/link_step.h"

/* On rank 0. */
typedef struct fb_load {
    double *bandwidths; /* by sender, in MB/s */
    size_t count;
    char transport[128];
    int64_t size;
    fb_error failure;
} fb_load;

/* Collective. `place` is that of this rank's end among the senders and then the receivers, or -1.
 */
fb_load fb_take_load_step(const fb_link_step *step, int place);
void fb_load_free(fb_load *load);
