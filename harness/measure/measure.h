/* One size from start to finish: time it, turn the times into figures, validate. */
#pragma once

#include "harness/bench_instance.h"

/* Collective. `point` comes from fb_prove. On FB_CORRUPT its figures are set but not `validated`.
 */
fb_status fb_measure(fb_bench_instance *instance, fb_point *point, fb_error *error);
