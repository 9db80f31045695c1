/* Tagged or stream messages that are lists of blocks. Without --blocks, a list has one. */
#pragma once

#include "backends/ucp/peers.h"

/* A benchmark's state starts with this, in place of the bare session. */
typedef struct fb_lists {
    fb_ucp_session session;
    ucs_status_ptr_t *pending; /* one for each block in flight: the sends, then the receives */
    ucp_dt_iov_t *vectors;     /* in the same order, with --post iov */
} fb_lists;

/* An ops' `setup_size` and `teardown_size`. */
void fb_make_lists(fb_bench_args *t);
void fb_free_lists(fb_bench_args *t);

fb_loop fb_list_windows, fb_list_ping_pong;
