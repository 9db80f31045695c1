/* Which operation carries a message of some size, and in how many pieces. */
#pragma once

#include "backends/direct/descriptor.h"
#include "backends/uct/options.h"

#include <uct/api/uct.h>

typedef struct fb_uct_plan {
    fb_access access;
    fb_uct_operation operation;
    size_t piece;    /* the most bytes that it takes; 0 if the transport lacks it */
    size_t smallest; /* and the least */
} fb_uct_plan;

fb_uct_plan fb_uct_plan_for(const uct_iface_attr_t *offer, fb_access access, fb_uct_operation asked,
                            size_t size);
/* Such as "copied put". */
fb_choice fb_uct_method(fb_access access, fb_uct_operation operation);
