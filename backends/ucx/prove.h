/* The proof for back ends on UCX: runs the benchmark's own calls once, and watches the transports.
 */
#pragma once

#include "backends/ucx/route.h"
#include "harness/backend.h"

/* Whether this size needs no message at all. */
bool fb_sends_nothing(const fb_bench_instance *instance, const fb_point *point);
/* Collective. Sets the point's transport where there is nothing to watch, or no way to, and returns
 * false. Otherwise `route` gets what all ranks saw. */
bool fb_observe_route(fb_bench_instance *instance, fb_point *point, fb_route *route);
/* Sets the point's transport from a route, which may be empty. */
void fb_name_route(const fb_bench_instance *instance, const fb_route *route, fb_point *point);
/* Refuses device buffers where UCX cannot copy them. */
fb_status fb_check_ucx_memory(const fb_settings *settings, bool opened, fb_error *error);
/* Collective. Refuses device buffers that UCX would take for host memory. */
fb_status fb_check_ucx_hooks(const fb_bench_args *t, fb_error *error);
