#include "present/tables/ratio_map.h"

#include "base/escape.h"
#include "results/model/series_key.h"

#include <math.h>
#include <string.h>

#define DARKEST 3.0 /* times */

static int by_size(const void *a, const void *b)
{
    return FB_ORDER(*(const int64_t *)a, *(const int64_t *)b);
}

/* The caller frees them. */
static int64_t *sizes_of(const fb_comparison *comparison, size_t *count)
{
    int64_t *sizes = fb_alloc(comparison->rows, sizeof *sizes);
    size_t all = 0;
    for (size_t m = 0; m < comparison->match_count; m++)
        for (size_t i = 0; i < comparison->matches[m].count; i++)
            sizes[all++] = comparison->matches[m].changes[i].size;
    fb_sort(sizes, all, sizeof *sizes, by_size);
    *count = 0;
    for (size_t i = 0; i < all; i++)
        if (!i || sizes[i] != sizes[i - 1])
            sizes[(*count)++] = sizes[i];
    return sizes;
}

static const fb_change *change_at(const fb_match *match, int64_t size)
{
    for (size_t i = 0; i < match->count; i++)
        if (match->changes[i].size == size && !isnan(match->changes[i].ratio))
            return &match->changes[i];
    return NULL;
}

static double time_ratio(const fb_match *match, const fb_change *change)
{
    return match->base->higher_is_better ? 1 / change->ratio : change->ratio;
}

static fb_word mark_of(const fb_match *match, const fb_change *change)
{
    fb_word word = {""};
    if (change)
        snprintf(word.text, sizeof word.text, "%.*f%s", time_ratio(match, change) < 9.995 ? 2 : 0,
                 fmin(time_ratio(match, change), 1e15),
                 change->verdict == FB_SLOWER   ? " !"
                 : change->verdict == FB_FASTER ? " +"
                 : change->decided              ? ""
                                                : " ?");
    return word;
}

static void add_tile(fb_text *html, const fb_comparison *comparison, const fb_match *match,
                     const fb_change *change)
{
    if (!change) {
        fb_text_add(html, "<td></td>");
        return;
    }
    double strength = 0.2 + 0.6 * fmin(1, fabs(log(change->ratio)) / log(DARKEST));
    fb_text_add(html, "<td class=\"%s\" style=\"--strength:%.2f\" title=\"%s\">%s</td>",
                change->verdict == FB_SLOWER   ? "slower"
                : change->verdict == FB_FASTER ? "faster"
                : change->decided              ? "safe"
                                               : "open",
                strength, fb_verdict_word(comparison, change).text, mark_of(match, change).text);
}

static void write_tiles(const fb_comparison *comparison, const fb_strings *headings,
                        const int64_t *sizes, fb_text *html)
{
    fb_text_add(html, "<div class=\"wide\"><table class=\"heat\"><tr>");
    for (size_t i = 0; i < headings->count; i++)
        fb_text_add(html, "<th>%s</th>", headings->items[i]);
    fb_text_add(html, "</tr>\n");
    for (const fb_match *match = comparison->matches;
         match < comparison->matches + comparison->match_count; match++) {
        bool apart = match > comparison->matches &&
                     strcmp(fb_key_value(match->base->series, "transport"),
                            fb_key_value(match[-1].base->series, "transport")) != 0;
        fb_text_add(html, "<tr%s><th>", apart ? " class=\"apart\"" : "");
        fb_escape_markup(html, match->name);
        fb_text_add(html, "</th>");
        for (size_t i = 0; i + 1 < headings->count; i++)
            add_tile(html, comparison, match, change_at(match, sizes[i]));
        fb_text_add(html, "</tr>\n");
    }
    fb_text_add(html, "</table></div>\n");
}

void fb_write_ratio_map(const fb_comparison *comparison, fb_document *doc)
{
    size_t count;
    FB_AUTO_FREE int64_t *sizes = sizes_of(comparison, &count);
    FB_AUTO(fb_strings) headings = {0};
    if (!count)
        return;
    fb_strings_add(&headings, "bytes");
    for (size_t i = 0; i < count; i++)
        fb_strings_add(&headings, "%s",
                       sizes[i] < 0 ? "no size" : fb_size_word((uint64_t)sizes[i]).text);
    fb_doc_heading(doc, "The time that %s takes, where %s takes 1", comparison->sides[1].name,
                   comparison->sides->name);
    fb_doc_line(doc, "! is slower, + is faster and ? is undecided. The others are not %g%% slower.",
                100 * comparison->threshold);
    if (doc->markup == FB_AS_HTML) {
        write_tiles(comparison, &headings, sizes, &doc->out);
        return;
    }
    FB_AUTO_FREE char *list = fb_strings_join(&headings, "|");
    fb_doc_table(doc, list);
    for (const fb_match *match = comparison->matches;
         match < comparison->matches + comparison->match_count; match++) {
        fb_doc_cell(doc, "%s", match->name);
        for (size_t i = 0; i < count; i++)
            fb_doc_cell(doc, "%-6s", mark_of(match, change_at(match, sizes[i])).text);
    }
    fb_doc_end_table(doc);
}
