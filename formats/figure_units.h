/* The units that a figure may be given in, in a rule or a record. */
#pragma once

#include <stdbool.h>

typedef struct fb_unit {
    const char *name, *base;
    double factor; /* to the base */
} fb_unit;

/* NULL if there is none. Letter case matters: Gb/s and GB/s are a factor of 8 apart. */
const fb_unit *fb_find_unit(const char *name);
/* Whether several units are spelt so, but for letter case. */
bool fb_unit_is_ambiguous(const char *name);
