#include "present/plot/caption.h"

#include "base/hosts.h"

#include <string.h>

enum { MOST_LISTED = 4, LONGEST_LIST = 60 };

static void note_each(fb_map *values, const fb_strings *more)
{
    for (size_t i = 0; i < more->count; i++)
        if (*more->items[i])
            fb_map_add(values, more->items[i]);
}

static void add_values(fb_text *caption, const char *prefix, const fb_map *values)
{
    for (size_t i = 0; i < values->count && i <= MOST_LISTED; i++)
        fb_text_join(caption, i ? ", " : "; ", "%s%s", i ? "" : prefix,
                     i < MOST_LISTED ? values->entries[i]->key : "...");
}

static void add_hosts(fb_text *caption, const fb_map *hosts)
{
    FB_AUTO(fb_strings) names = fb_map_sorted_keys(hosts);
    FB_AUTO_FREE char *list = names.count ? fb_compress_hosts(&names) : NULL;
    if (list && strlen(list) > LONGEST_LIST)
        fb_text_add(caption, "On %zu nodes", names.count);
    else if (list)
        fb_text_add(caption, "On %s", list);
}

void fb_add_caption(fb_text *caption, const fb_curve *const *curves, size_t count)
{
    FB_AUTO(fb_map) hosts = {0}, mpi = {0}, ucx = {0}, transports = {0};
    size_t fewest = SIZE_MAX, most = 0;
    for (size_t c = 0; c < count; c++) {
        const fb_series *series = curves[c]->series;
        FB_AUTO(fb_strings) used = fb_split(series->setup->transport.used, ",");
        note_each(&hosts, &series->setup->hosts);
        note_each(&mpi, &(fb_strings){(char **)&series->setup->stack.mpi, 1});
        note_each(&ucx, &(fb_strings){(char **)&series->setup->stack.ucx, 1});
        note_each(&transports, &used);
        fewest = FB_MIN(fewest, series->good);
        most = FB_MAX(most, series->good);
    }
    add_hosts(caption, &hosts);
    add_values(caption, "", &mpi);
    add_values(caption, "UCX ", &ucx);
    add_values(caption, "over ", &transports);
    fb_text_join(caption, ". ", "%s is better. ", curves[0]->higher_is_better ? "Higher" : "Lower");
    if (most == 1)
        fb_text_add(caption, "One launch, so no spread.");
    else
        fb_text_add(caption, "Medians of %.0zu%s%zu launches; bands and whiskers span %s.",
                    fewest < most ? fewest : 0, fewest < most ? " to " : "", most,
                    most < 5     ? "all of them"
                    : fewest < 5 ? "the middle half, or all if under five"
                                 : "the middle half");
}

fb_strings fb_wrap(const char *text, size_t columns)
{
    fb_strings lines = {0};
    while (*text) {
        size_t end = 0, blank = 0;
        for (size_t characters = 0; text[end] && characters < columns; characters++) {
            do
                end++;
            while ((text[end] & 0xc0) == 0x80);
            blank = text[end] == ' ' ? end : blank;
        }
        end = text[end] && blank ? blank : end;
        fb_strings_add(&lines, "%.*s", (int)end, text);
        text += end + (text[end] == ' ');
    }
    return lines;
}
