#include "judge/diagnose/key_lines.h"

#include "judge/diagnose/signatures.h"

#include <string.h>

static size_t count_of(const fb_key_pool *pool)
{
    return FB_MIN(pool->offered, FB_POOLED_KEY_LINES);
}

static bool has_shape(const fb_key_pool *pool, const char *shape)
{
    for (size_t i = 0; i < count_of(pool); i++)
        if (!strcmp(pool->lines[i].shape, shape))
            return true;
    return false;
}

void fb_offer_key_line(fb_key_lines *kept, const char *text, size_t line, fb_weight weight)
{
    fb_key_line *last = &kept->last;
    weight = FB_MAX(weight, kept->announced);
    kept->announced = fb_ends_with(text, ":") ? weight : FB_ORDINARY;
    last->line = line;
    FB_SET_TEXT(last->text, text);
    *last->shape = '\0';
    if (weight == FB_ORDINARY)
        return;
    fb_generalise(last->shape, sizeof last->shape, text);
    fb_key_pool *pool = weight == FB_COMPLAINT ? &kept->complaints : &kept->hints;
    if (has_shape(pool, last->shape))
        return;
    size_t slot = pool->offered++;
    if (slot >= FB_FIRST_KEY_LINES)
        slot = FB_FIRST_KEY_LINES + (slot - FB_FIRST_KEY_LINES) % FB_LAST_KEY_LINES;
    pool->lines[slot] = *last;
}

static int by_line(const void *first, const void *second)
{
    const fb_key_line *a = first, *b = second;
    return FB_ORDER(a->line, b->line);
}

size_t fb_list_key_lines(const fb_key_lines *kept, fb_key_line lines[FB_MOST_KEY_LINES])
{
    size_t count = 0;
    for (size_t i = 0; i < count_of(&kept->complaints); i++)
        lines[count++] = kept->complaints.lines[i];
    for (size_t i = 0; i < count_of(&kept->hints); i++)
        lines[count++] = kept->hints.lines[i];
    /* A program's last words need not sound like an error. */
    if (kept->last.line && !*kept->last.shape)
        lines[count++] = kept->last;
    fb_sort(lines, count, sizeof *lines, by_line);
    return count;
}
