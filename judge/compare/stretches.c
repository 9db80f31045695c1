/* The rows that changed, in as few lines as say it all. */
#include "judge/compare/compare.h"

#include <math.h>
#include <string.h>

#define LARGE_CHANGE 1.5
#define LIKE_CHANGE 1.5 /* times, between the ratios of one stretch */

static double factor_of(double ratio)
{
    return fmax(ratio, 1 / ratio);
}

fb_word fb_amount_word(double ratio)
{
    fb_word word;
    double factor = factor_of(ratio), percent = 100 * fabs(ratio - 1);
    if (factor >= LARGE_CHANGE)
        snprintf(word.text, sizeof word.text, "%.*fx", factor < 99.5, fmin(factor, 1e15));
    else
        snprintf(word.text, sizeof word.text, "%.*f%%", percent < 4.95, percent);
    return word;
}

fb_text fb_range_name(const fb_match *match, size_t first, size_t end)
{
    fb_text line = {0};
    fb_text_add(&line, "%s, %s:", match->name, match->side->name);
    if (match->changes[first].size >= 0)
        fb_text_add(&line, " %s%s%s:", fb_size_word((uint64_t)match->changes[first].size).text,
                    end - first > 1 ? " to " : "",
                    end - first > 1 ? fb_size_word((uint64_t)match->changes[end - 1].size).text
                                    : "");
    return line;
}

/* The same but for the number of fragments, which grows with the size. */
static bool is_like(const char *a, const char *b)
{
    size_t length = strcspn(a, "0123456789");
    return length == strcspn(b, "0123456789") && !strncmp(a, b, length);
}

static bool changed_alike(const fb_change *a, const fb_change *b)
{
    const char *first[2], *second[2];
    fb_reason_for(a, first);
    fb_reason_for(b, second);
    return is_like(first[0], second[0]) && is_like(first[1], second[1]) &&
           isnan(a->overlaps[0]) == isnan(b->overlaps[0]) &&
           !(factor_of(a->ratio / b->ratio) > LIKE_CHANGE);
}

static int largest_first(const void *first, const void *second)
{
    const fb_stretch *a = first, *b = second;
    return a->ratio != b->ratio   ? FB_ORDER(factor_of(b->ratio), factor_of(a->ratio))
           : a->match != b->match ? FB_ORDER(a->match, b->match)
                                  : FB_ORDER(a->first, b->first);
}

fb_stretch *fb_stretches(const fb_comparison *comparison, fb_verdict verdict, size_t *count)
{
    fb_stretch *stretches = NULL;
    *count = 0;
    for (size_t m = 0; m < comparison->match_count; m++) {
        const fb_match *match = &comparison->matches[m];
        const fb_change *changes = match->changes;
        FB_AUTO_FREE double *ratios = fb_alloc(match->count, sizeof *ratios);
        for (size_t first = 0, end; first < match->count; first = FB_MAX(end, first + 1)) {
            for (end = first; end < match->count && changes[end].overall == verdict &&
                              changed_alike(&changes[first], &changes[end]);
                 end++)
                ratios[end - first] = changes[end].ratio;
            if (end > first)
                FB_PUSH(stretches, *count,
                        (fb_stretch){match, first, end, fb_median(ratios, end - first)});
        }
    }
    fb_sort(stretches, *count, sizeof *stretches, largest_first);
    return stretches;
}

char *fb_describe_stretch(const fb_stretch *stretch)
{
    const fb_change *first = &stretch->match->changes[stretch->first],
                    *last = &stretch->match->changes[stretch->end - 1];
    const char *sent_as[2];
    bool unsteady = false;
    for (const fb_change *change = first; change <= last; change++)
        unsteady |= change->unsteady > 0;
    fb_text line = fb_range_name(stretch->match, stretch->first, stretch->end);
    fb_text_add(&line, "%s %s %s%s", first->links ? " the links as a whole are" : "",
                fb_amount_word(stretch->ratio).text,
                fb_choice_name(FB_VERDICTS, (int)first->overall).text,
                unsteady ? " (some figures are marked unsteady)" : "");
    if (!isnan(last->overlaps[0]))
        fb_text_add(&line,
                    " with the same computation, since the overlap fell from %.0f%% to %.0f%%",
                    last->overlaps[0], last->overlaps[1]);
    fb_reason_for(last, sent_as);
    if (*sent_as[0])
        fb_text_add(
            &line, "; the protocol%s%s changed from \"%s\" to \"%s\"", last > first ? " at " : "",
            last > first ? fb_size_word((uint64_t)last->size).text : "", sent_as[0], sent_as[1]);
    return fb_text_take(&line);
}

fb_strings fb_describe_stretches(const fb_comparison *comparison, fb_verdict verdict)
{
    fb_strings lines = {0};
    size_t count;
    FB_AUTO_FREE fb_stretch *stretches = fb_stretches(comparison, verdict, &count);
    for (size_t i = 0; i < count; i++) {
        FB_AUTO_FREE char *line = fb_describe_stretch(&stretches[i]);
        fb_strings_add(&lines, "%s", line);
    }
    return lines;
}
