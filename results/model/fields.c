#include "results/model/fields.h"

#include <string.h>

const char *fb_find_field(fb_fields fields, const char *name)
{
    FB_FOR_FIELDS (field, fields)
        if (!strcmp(field->name, name))
            return field->value;
    return NULL;
}

const char *fb_field_value(fb_fields fields, const char *name)
{
    const char *value = fb_find_field(fields, name);
    return value ? value : "";
}

const char *fb_first_difference(fb_fields a, fb_fields b)
{
    FB_FOR_FIELDS (field, a)
        if (!fb_find_field(b, field->name) ||
            strcmp(field->value, fb_field_value(b, field->name)) != 0)
            return field->name;
    FB_FOR_FIELDS (field, b)
        if (!fb_find_field(a, field->name))
            return field->name;
    return NULL;
}

void fb_show_fields(fb_text *out, fb_fields fields)
{
    FB_FOR_FIELDS (field, fields)
        fb_text_add(out, "%s%s=%s", field == fields.items ? "" : " ", field->name, field->value);
}

static int by_name(const void *a, const void *b)
{
    return strcmp(((const fb_field *)a)->name, ((const fb_field *)b)->name);
}

char *fb_key_text(fb_fields fields)
{
    FB_AUTO_FREE fb_field *sorted = fb_alloc(fields.count, sizeof *sorted);
    fb_text text = {0};
    for (size_t i = 0; i < fields.count; i++)
        sorted[i] = fields.items[i];
    fb_sort(sorted, fields.count, sizeof *sorted, by_name);
    /* No value has a line ending. */
    for (size_t i = 0; i < 2 * fields.count; i++) {
        const char *part = i % 2 ? sorted[i / 2].value : sorted[i / 2].name;
        fb_text_add_bytes(&text, part, strlen(part));
        fb_text_add_bytes(&text, "\n", 1);
    }
    return fb_text_take(&text);
}
