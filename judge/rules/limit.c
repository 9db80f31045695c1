#include "base/alloc.h"
#include "base/units.h"
#include "catalog/catalog.h"
#include "formats/figure_units.h"
#include "judge/rules/rules.h"
#include "results/points/side_metrics.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

/* Once the limit's unit is known. */
static bool higher_is_better(const fb_limit *limit)
{
    const char *name = *limit->metric ? limit->metric : NULL;
    return fb_find_result_metric(NULL, name, name ? NULL : limit->unit)->higher_is_better;
}

static fb_status refuse_metric(const char *name, fb_error *error)
{
    FB_AUTO(fb_text) names = {0};
    for (const fb_benchmark *const *b = fb_benchmarks; *b; b++)
        for (const fb_metric *const *m = (*b)->metrics; *m; m++)
            fb_text_join(&names, "|", "%s", (*m)->name);
    return fb_fail(error, FB_USAGE,
                   "'%s' is not a metric, such as latency, bandwidth or message_rate%s", name,
                   fb_suggest(name, names.data).text);
}

static const char *usual_units(const char *base)
{
    return !base                   ? "us|ns|ms|Gb/s|GB/s|GiB/s|MB/s"
           : !strcmp(base, "us")   ? "us|ns|ms"
           : !strcmp(base, "MB/s") ? "Gb/s|GB/s|GiB/s|MB/s"
                                   : base;
}

static fb_status parse_quantity(const char *text, fb_limit *limit, fb_error *error)
{
    const char *name;
    if (!fb_scan_number(text, &limit->value, &name) || limit->value < 0 || *name == ',')
        return fb_fail(error, FB_USAGE,
                       "expected a figure and its unit, such as '2.5 us' or '190 Gb/s', not '%s'",
                       text);
    const fb_metric *own = fb_find_result_metric(NULL, NULL, name);
    const fb_unit *found = fb_find_unit(name), as_it_is = {name, own ? own->unit : NULL, 1};
    found = found || !own ? found : &as_it_is;
    if (!found && fb_unit_is_ambiguous(name))
        return fb_fail(
            error, FB_USAGE,
            "the unit '%s' could be bits or bytes; did you mean '%cb/s' (bits) or '%cB/s' (bytes)?",
            name, toupper((unsigned char)*name), toupper((unsigned char)*name));
    if (!found)
        return fb_fail(error, FB_USAGE, "unknown unit '%s' (use %s)%s", name,
                       usual_units(limit->unit), fb_suggest(name, usual_units(limit->unit)).text);
    if (limit->unit && strcmp(limit->unit, found->base) != 0)
        return fb_fail(error, FB_USAGE, "'%s' is not a unit of %s; use %s", name, limit->metric,
                       usual_units(limit->unit));
    limit->unit = found->base;
    limit->written_in = fb_find_unit(name);
    limit->value *= found->factor;
    return FB_OK;
}

/* Skips `words` at the start of `*text`, in any letter case. */
static bool skip(const char **text, const char *words)
{
    if (strncasecmp(*text, words, strlen(words)) != 0)
        return false;
    *text += strlen(words);
    *text += strspn(*text, " \t");
    return true;
}

static bool skip_percent_of(const char **text, double *share)
{
    const char *rest;
    if (!fb_scan_number(*text, share, &rest) || *share < 0 || !skip(&rest, "%") ||
        !skip(&rest, "of"))
        return false;
    skip(&rest, "the ");
    *share /= 100;
    *text = rest;
    return true;
}

static fb_status parse_within(const char *at, const char *baseline, fb_limit *limit,
                              fb_error *error)
{
    double share;
    if (!skip_percent_of(&at, &share))
        return fb_fail(error, FB_USAGE,
                       "write 'within 10%% of fleet median', 'within 10%% of baseline' or 'within "
                       "10%% of 24 GB/s'");
    if (!strcasecmp(at, "fleet median") || !strcasecmp(at, "fleet's median")) {
        limit->kind = FB_OF_FLEET;
        limit->value = share;
        return FB_OK;
    }
    if (!strcasecmp(at, "baseline") && !baseline)
        return fb_fail(error, FB_USAGE,
                       "this limit needs a 'baseline' beside it, such as 'baseline: 24 GB/s'");
    FB_TRY(parse_quantity(strcasecmp(at, "baseline") ? at : baseline, limit, error));
    /* Only the worse side counts: no one is refused for being quick. */
    limit->at_most = !higher_is_better(limit);
    limit->value *= limit->at_most ? 1 + share : 1 - share;
    return FB_OK;
}

static fb_status parse_efficiency(const char *at, fb_limit *limit, fb_error *error)
{
    bool rises = skip(&at, ">=") || skip(&at, "\xe2\x89\xa5") || (limit->strict = skip(&at, ">"));
    if (!rises || !fb_scan_number(at, &limit->value, &at) || limit->value < 0 || !skip(&at, "%") ||
        *at)
        return fb_fail(error, FB_USAGE, "write a limit on scaling as 'efficiency >= 80%%'");
    limit->kind = FB_EFFICIENCY;
    limit->value /= 100;
    return FB_OK;
}

fb_status fb_parse_limit(const char *text, const char *baseline, fb_limit *limit, fb_error *error)
{
    const char *at = text + strspn(text, " \t");
    size_t length = 0;
    *limit = (fb_limit){0};
    for (; strncasecmp(at, "within", 6) != 0 &&
           (isalpha((unsigned char)at[length]) || at[length] == '_') &&
           length + 1 < sizeof limit->metric;
         length++)
        limit->metric[length] = (char)tolower((unsigned char)at[length]);
    if (!strcmp(limit->metric, "efficiency"))
        return parse_efficiency(at + length + strspn(at + length, " \t"), limit, error);
    const fb_metric *metric = fb_find_result_metric(NULL, limit->metric, NULL);
    if (length && !metric)
        return refuse_metric(limit->metric, error);
    at += length + strspn(at + length, " \t");
    const fb_unit *unit = metric ? fb_find_unit(metric->unit) : NULL;
    limit->unit = unit ? unit->base : metric ? metric->unit : NULL;
    if (skip(&at, "within"))
        return parse_within(at, baseline, limit, error);
    limit->at_most = *at == '<' || fb_starts_with(at, "\xe2\x89\xa4");
    if (!skip(&at, "<=") && !skip(&at, ">=") && !skip(&at, "\xe2\x89\xa4") &&
        !skip(&at, "\xe2\x89\xa5") && !(limit->strict = skip(&at, "<") || skip(&at, ">")))
        return fb_fail(error, FB_USAGE,
                       "'%s' is not a limit; write 'latency <= 2 us', 'bandwidth >= 190 Gb/s' or "
                       "'within 10%% of fleet median'",
                       text);
    if (!skip_percent_of(&at, &limit->value)) {
        FB_TRY(parse_quantity(at, limit, error));
    } else if (strcasecmp(at, "line rate") != 0 ||
               (limit->unit && strcmp(limit->unit, "MB/s") != 0)) {
        return fb_fail(error, FB_USAGE,
                       "a share can only be of line rate, as in 'bandwidth >= 90%% of line rate'; "
                       "did you mean 'within 10%% of %s'?",
                       at);
    } else {
        limit->kind = FB_OF_LINE_RATE;
        limit->unit = "MB/s";
    }
    if (limit->at_most == higher_is_better(limit))
        return fb_fail(error, FB_USAGE,
                       "this limit would pass only what is slow; did you mean '%s'?",
                       limit->at_most ? ">=" : "<=");
    return FB_OK;
}
