/* NCCL says only in its log what it connects, so the log is led through a pipe to a thread of ours.
 * That passes on the warnings, and whatever the user's NCCL_DEBUG asks for. */
#pragma once

#include "backends/nccl/route.h"

/* Before NCCL is loaded, and before any thread exists. */
fb_status fb_nccl_log_take_over(fb_error *error);
void fb_nccl_log_start(void);
/* Whether NCCL names the algorithm of each call, which takes it too long for a timed one. */
void fb_nccl_log_methods(bool wanted);

/* These two return once all that NCCL has logged so far is read. */
void fb_nccl_log_catch_up(void);
/* Adds the connections that are new to `route`. Any method is given once. */
void fb_nccl_log_collect(fb_nccl_route *route, char *method, size_t capacity);
