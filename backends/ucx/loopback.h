/* A message from this process to itself, through an adapter. */
#pragma once

#include "harness/measure/transfer_test.h"

/* `port` is such as mlx5_0:1, or NULL for shared memory. It changes UCX's settings and frees
 * nothing, so it is for a process of its own. */
fb_status fb_test_loopback(const char *port, fb_transfer_progress *progress, fb_error *error);
