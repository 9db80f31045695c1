/* Finds, to the byte, the sizes at which a message begins to go another way. */
#pragma once

#include "harness/bench_instance.h"
#include "records/json.h"

/* Collective. The first size above `low` that goes another way, given that `high` does. */
fb_point fb_next_switch(fb_bench_instance *instance, fb_point low, fb_point high);
bool fb_is_sent_alike(const fb_point *a, const fb_point *b);

/* Collective. `points` are proven. Returns an array for the run record, or NULL for a benchmark
 * whose sizes are not simply the bytes of a message. */
json_t *fb_find_switches(fb_bench_instance *instance, const fb_point *points, size_t count);
