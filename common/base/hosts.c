#include "base/hosts.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

enum { MAX_NAME = 255, MAX_BRACKETS = 8 };

static fb_status expand_one(const char *done, const char *rest, int brackets, fb_strings *hosts,
                            fb_error *error)
{
    const char *open = strchr(rest, '[');
    if (strlen(done) > MAX_NAME || brackets > MAX_BRACKETS || hosts->count >= FB_MAX_HOSTS)
        return fb_fail(error, FB_USAGE,
                       "the host list is too long: the limits are %d hosts, %d characters and %d "
                       "brackets a name",
                       FB_MAX_HOSTS, MAX_NAME, MAX_BRACKETS);
    if (!open) {
        fb_strings_add(hosts, "%s%s", done, rest);
        const char *name = hosts->items[hosts->count - 1];
        return *name == '-' || strchr(name, ']')
                   ? fb_fail(error, FB_USAGE, "'%s' is not a host name", name)
                   : FB_OK;
    }
    const char *close = strchr(open, ']');
    for (const char *at = open; at != close;) {
        char *end;
        int width = (int)strspn(++at, "0123456789");
        long first = strtol(at, &end, 10), last = *end == '-' && isdigit((unsigned char)end[1])
                                                      ? strtol(end + 1, &end, 10)
                                                      : first;
        if (!close || !width || width > 15 || last < first || (*end != ',' && end != close))
            return fb_fail(error, FB_USAGE, "'%.100s' is not a host range such as node[01-04,07]",
                           rest);
        for (long number = first; number <= last; number++) {
            FB_AUTO_FREE char *more =
                fb_format("%s%.*s%0*ld", done, (int)(open - rest), rest, width, number);
            FB_TRY(expand_one(more, close + 1, brackets + 1, hosts, error));
        }
        at = end;
    }
    return FB_OK;
}

fb_status fb_expand_hosts(const char *list, fb_strings *hosts, fb_error *error)
{
    while (*(list += strspn(list, ", \t\r\n"))) {
        size_t length = 0;
        for (bool inside = false; list[length] && (inside || !strchr(", \t\r\n", list[length]));
             length++)
            inside = list[length] == '[' || (inside && list[length] != ']');
        FB_AUTO_FREE char *one = fb_format("%.*s", (int)length, list);
        FB_TRY(expand_one("", one, 0, hosts, error));
        list += length;
    }
    return FB_OK;
}

bool fb_same_host(const char *a, const char *b)
{
    size_t shorter = FB_MIN(strlen(a), strlen(b));
    return !strncasecmp(a, b, shorter) && strchr(".", a[shorter]) && strchr(".", b[shorter]);
}

char *fb_host_key(const char *host)
{
    char *name = fb_format("%.*s", (int)strcspn(host, "."), host);
    fb_lower_case(name);
    return name;
}

/* Where a name's trailing number starts. */
static size_t stem_length(const char *name)
{
    size_t length = strlen(name), digits = 0;
    while (digits < length && digits < 15 && isdigit((unsigned char)name[length - digits - 1]))
        digits++;
    return length - digits;
}

static bool same_stem(const char *a, const char *b)
{
    size_t length = stem_length(a);
    return a[length] && length == stem_length(b) && b[length] && !strncmp(a, b, length);
}

/* Whether `b` is what a range that starts at `first` gives `steps` later. */
static bool continues(const char *first, size_t steps, const char *b)
{
    FB_AUTO_FREE char *expected =
        fb_format("%0*ld", (int)strlen(first), strtol(first, NULL, 10) + (long)steps);
    return !strcmp(expected, b);
}

char *fb_compress_hosts(fb_strings *hosts)
{
    fb_text out = {0};
    fb_strings_sort(hosts);
    char **names = hosts->items;
    for (size_t first = 0, end; first < hosts->count; first = end) {
        size_t stem = stem_length(names[first]);
        for (end = first + 1; end < hosts->count && same_stem(names[first], names[end]);)
            end++;
        fb_text_join(&out, ",", "%.*s", (int)(end - first > 1 ? stem : strlen(names[first])),
                     names[first]);
        for (size_t low = first, high; end - first > 1 && low < end; low = high + 1) {
            for (high = low; high + 1 < end &&
                             continues(names[low] + stem, high + 1 - low, names[high + 1] + stem);)
                high++;
            fb_text_add(&out, "%s%s%s%s%s", low == first ? "[" : ",", names[low] + stem,
                        high > low ? "-" : "", high > low ? names[high] + stem : "",
                        high + 1 == end ? "]" : "");
        }
    }
    return fb_text_take(&out);
}
