/* What the links of a sweep carried all at once. */
#pragma once

#include "results/evidence/evidence.h"

typedef struct fb_loaded_flow {
    fb_link_ends ends;
    double bandwidth; /* MB/s */
    size_t round;     /* rises from one flow to the next, or stays */
} fb_loaded_flow;

typedef struct fb_loads {
    fb_loaded_flow *flows;
    size_t count;
} fb_loads;

bool fb_has_load_records(const fb_run *run);
/* From its `load` records. A sweep without any has its own rounds to go by, of which `row` holds
 * the bandwidths, unless each pair was measured alone. */
fb_loads fb_read_loads(const fb_evidence *evidence, const fb_run_evidence *own, const fb_row *row);
void fb_loads_free(fb_loads *loads);
