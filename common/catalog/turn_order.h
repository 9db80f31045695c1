/* What the runner and the ranks both know about taking turns; see docs/gate.md. */
#pragma once

#include <stdint.h>

enum { FB_MOST_SIDES = 8 };

/* The value of --turns: "KEY:PLACE:SIDES", with the key in hexadecimal. */
typedef struct fb_turn_order {
    uint64_t key;     /* the same for all sides of a group */
    int place, sides; /* from 0; `sides` is 0 for a launch that is alone */
} fb_turn_order;

/* Begins the error of a side that ends through no fault of its own. */
#define FB_TURNS_BROKEN "cannot take turns: "
