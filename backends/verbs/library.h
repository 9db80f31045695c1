/* libibverbs, opened at run time. The calls that move data are inline, and need no lookup. */
#pragma once

#include "base/status.h"

#include <infiniband/verbs.h>

/* clang-format off */
#define FB_VERBS_FUNCTIONS(X) \
    X(get_device_list) X(free_device_list) X(open_device) X(close_device) X(query_port) \
    X(query_device) X(query_gid) X(alloc_pd) X(dealloc_pd) X(reg_mr) X(dereg_mr) \
    X(create_cq) X(destroy_cq) X(create_qp) X(modify_qp) X(destroy_qp) \
    X(create_ah) X(destroy_ah) X(wc_status_str)
/* clang-format on */

typedef struct fb_verbs {
#define FB_VERBS_MEMBER(name) __typeof__(ibv_##name) *(name);
    FB_VERBS_FUNCTIONS(FB_VERBS_MEMBER)
} fb_verbs;

fb_status fb_verbs_load(fb_verbs *verbs, fb_error *error);
