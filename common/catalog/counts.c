#include "catalog/counts.h"

#include "base/units.h"

#include <string.h>

/* `size` is NULL for a count that has none. */
static fb_status add_step(fb_counts *counts, const char *size, const char *count, int64_t least,
                          fb_error *error)
{
    size_t last = counts->step_count++;
    if (size)
        FB_TRY(fb_parse_size(size, &counts->steps[last].up_to, error));
    if (last > 1 && counts->steps[last - 1].up_to <= counts->steps[last - 2].up_to)
        return fb_fail(error, FB_USAGE, "the sizes must rise, but for the last, which is ignored");
    return fb_parse_count(count, least, (int64_t)1e12, &counts->steps[last].count, error);
}

fb_status fb_parse_counts(const char *text, int64_t least, fb_counts *counts, fb_error *error)
{
    counts->step_count = 0;
    if (!strchr(text, ':'))
        return add_step(counts, NULL, text, least, error);
    FB_AUTO(fb_strings) entries = fb_split(text, ",");
    if (entries.count > FB_MOST_COUNTS)
        return fb_fail(error, FB_USAGE, "list at most %d counts", FB_MOST_COUNTS);
    for (size_t i = 0; i < entries.count; i++) {
        FB_AUTO(fb_strings) parts = fb_split(entries.items[i], ":");
        bool has_rest = parts.count == 3 && entries.count == 1;
        if ((parts.count != 2 && !has_rest) || strstr(text, "::") || fb_ends_with(text, ":"))
            return fb_fail(error, FB_USAGE,
                           "'%s' is not N, SIZE:N:M or SIZE:N,SIZE:N,...; 8192:1000:100 is 1000 up "
                           "to 8192 bytes and 100 above",
                           text);
        FB_TRY(add_step(counts, parts.items[0], parts.items[1], least, error));
        if (has_rest)
            FB_TRY(add_step(counts, NULL, parts.items[2], least, error));
    }
    return FB_OK;
}

int64_t fb_count_at(const fb_counts *counts, int64_t size, int64_t otherwise)
{
    for (size_t i = 0; i < counts->step_count; i++)
        if (i + 1 == counts->step_count || size <= (int64_t)counts->steps[i].up_to)
            return counts->steps[i].count;
    return otherwise;
}
