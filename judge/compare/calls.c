/* Which of an application's calls changed, and what that costs it. */
#include "judge/compare/compare.h"
#include "results/model/patterns.h"

#include <math.h>
#include <string.h>

enum { MOST_NAMED = 5 };
#define LEAST_SECONDS 1e-4
#define LEAST_SHARE 0.02 /* of the time in MPI, for a change to be named */

static int largest_first(const void *a, const void *b)
{
    const fb_call_change *x = a, *y = b;
    return FB_ORDER(fabs(y->sides[1].seconds - y->sides[0].seconds),
                    fabs(x->sides[1].seconds - x->sides[0].seconds));
}

static void pair_patterns(fb_match *match, const fb_profile sides[2])
{
    for (int s = 0; s < 2; s++) {
        for (size_t i = 0; i < sides[s].pattern_count; i++) {
            const fb_call_pattern *own = &sides[s].patterns[i],
                                  *other = fb_like_pattern(&sides[!s], own);
            fb_call_change change = {{*own, *own}};
            change.sides[!s] = other ? *other : *own;
            change.sides[!s].seconds = other ? other->seconds : 0;
            if (!s || !other)
                FB_PUSH(match->calls, match->call_count, change);
        }
    }
    fb_sort(match->calls, match->call_count, sizeof *match->calls, largest_first);
}

static void add_difference(fb_text *line, const char *what, const char *base, const char *new)
{
    if (*base && *new &&strcmp(base, new) != 0)
        fb_text_add(line, "; the %s changed from \"%s\" to \"%s\"", what, base, new);
}

static void name_change(fb_comparison *comparison, const fb_call_change *change)
{
    const fb_call_pattern *base = &change->sides[0], *new = &change->sides[1];
    FB_AUTO_FREE char *name = fb_pattern_name(new);
    FB_AUTO(fb_text) line = {0};
    double more = new->seconds - base->seconds;
    double calls = new->count *(double)new->window / (base->count * (double)base->window);
    if (base->seconds > 0 && new->seconds > 0 && fabs(calls - 1) > comparison->threshold)
        fb_text_add(&line, "%s comes %.3g times as often, and each takes %.3g times as long", name,
                    calls, new->seconds / base->seconds / calls);
    else if (base->seconds > 0 && new->seconds > 0)
        fb_text_add(&line, "%s is %s %s", name, fb_amount_word(new->seconds / base->seconds).text,
                    more > 0 ? "slower" : "faster");
    else
        fb_text_add(&line, "%s is %s", name, more > 0 ? "new" : "gone");
    fb_text_add(&line, ", which %s about %s s", more > 0 ? "costs" : "saves",
                fb_figure_word(fabs(more)).text);
    add_difference(&line, "transport", base->transport, new->transport);
    add_difference(&line, "protocol", base->sent_as, new->sent_as);
    fb_strings_add(&comparison->what_ran, "%s", line.data);
}

void fb_note_calls(fb_comparison *comparison, fb_match *match)
{
    fb_profile sides[2];
    if (strcmp(match->base->metric, fb_mpi_time_metric.name) == 0)
        return; /* it is done beside the wall time */
    bool measured = fb_typical_profile(comparison->sides->results, match->base->series, &sides[0]);
    fb_typical_profile(match->side->results, match->new->series, &sides[1]);
    double base = sides[0].mpi_seconds, new = sides[1].mpi_seconds;
    if (base > 0 && new > 0) {
        match->call_seconds[0] = base;
        match->call_seconds[1] = new;
        pair_patterns(match, sides);
        fb_strings_add(&comparison->what_ran, "%s, %s: %s %s s, against %s s in %s (%+.0f%%)",
                       match->name, match->side->name,
                       measured ? "a rank spends in MPI" : "the replayed calls would take a rank",
                       fb_figure_word(new).text, fb_figure_word(base).text, comparison->sides->name,
                       100 * (new / base - 1));
    }
    for (size_t i = 0; i < FB_MIN(match->call_count, MOST_NAMED); i++) {
        const fb_call_pattern *both = match->calls[i].sides;
        double change = fabs(both[1].seconds - both[0].seconds);
        if (change >= fmax(LEAST_SHARE * fmax(base, new), LEAST_SECONDS) &&
            change >= comparison->threshold * both[0].seconds)
            name_change(comparison, &match->calls[i]);
    }
    fb_profile_free(&sides[0]);
    fb_profile_free(&sides[1]);
}
