/* Named values, such as a run's labels, in the order in which they were written. */
#pragma once

#include "base/text.h"

typedef struct fb_field {
    const char *name, *value;
} fb_field;

typedef struct fb_fields {
    fb_field *items;
    size_t count;
} fb_fields;

#define FB_FOR_FIELDS(field, fields) \
    for (const fb_field *(field) = (fields).items; \
         (field) && (field) < (fields).items + (fields).count; (field)++)

/* NULL if there is none of that name. */
const char *fb_find_field(fb_fields fields, const char *name);
/* "" if there is none. */
const char *fb_field_value(fb_fields fields, const char *name);
/* The name of one that only one of the two has, or that differs between them; or NULL. */
const char *fb_first_difference(fb_fields a, fb_fields b);
/* Adds "a=1 b=2". */
void fb_show_fields(fb_text *out, fb_fields fields);
/* The same text for the same fields, in any order. The caller frees it. */
char *fb_key_text(fb_fields fields);
