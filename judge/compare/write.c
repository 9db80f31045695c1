/* A comparison for people and for programs. */
#include "base/alloc.h"
#include "base/options.h"
#include "base/units.h"
#include "judge/compare/compare.h"
#include "results/model/series_key.h"
#include "results/model/split_curve.h"

#include <math.h>
#include <string.h>

enum { MOST_NAMED_LINKS = 10, MOST_LEADING_LINES = 6 };

static void add_links(fb_strings *lines, const fb_match *match, size_t row, fb_verdict verdict)
{
    const fb_change *change = &match->changes[row];
    size_t found = 0;
    for (size_t i = 0; i < change->changed_count; i++) {
        const fb_link_change *c = &change->changed[i];
        if (c->verdict != verdict || found++ >= MOST_NAMED_LINKS)
            continue;
        FB_AUTO(fb_text) line = fb_range_name(match, row, row + 1);
        if (!c->is_node)
            fb_text_add(&line, " %s %s to %s is", match->base->path ? "path" : "link", c->src,
                        c->dst);
        else
            fb_text_add(&line, " %s%s %s", match->base->path ? "" : "node ",
                        c->src ? c->src : c->dst,
                        !c->dst   ? "sends"
                        : !c->src ? "receives"
                                  : "is");
        fb_text_add(
            &line, " %s %s", fb_amount_word(c->ratio).text,
            fb_choice_name(FB_VERDICTS, (int)(verdict == FB_UNSURE ? FB_SLOWER : verdict)).text);
        fb_strings_add(lines, "%s%s", line.data,
                       verdict == FB_UNSURE ? ", but no retest confirms it" : "");
    }
    FB_AUTO(fb_text) name = fb_range_name(match, row, row + 1);
    if (found > MOST_NAMED_LINKS)
        fb_strings_add(lines, "%s %zu more %s are %s; --format json lists all", name.data,
                       found - MOST_NAMED_LINKS,
                       match->base->path ? "GPUs or paths" : "nodes or links",
                       fb_choice_name(FB_VERDICTS, (int)verdict).text);
}

static fb_strings summary_of(const fb_comparison *comparison)
{
    fb_strings lines = {0};
    static const fb_verdict order[] = {FB_SLOWER, FB_FASTER, FB_UNSURE};
    for (size_t v = 0; v < FB_COUNT(order); v++) {
        FB_AUTO(fb_strings) stretches =
            order[v] == FB_UNSURE ? (fb_strings){0} : fb_describe_stretches(comparison, order[v]);
        fb_strings_add_all(&lines, &stretches);
        for (size_t m = 0; m < comparison->match_count; m++) {
            for (size_t i = 0; i < comparison->matches[m].count; i++)
                if (comparison->matches[m].changes[i].changed_count)
                    add_links(&lines, &comparison->matches[m], i, order[v]);
        }
    }
    return lines;
}

/* In Markdown, the lines from `shown` on are folded. */
static void write_list(fb_document *doc, const char *heading, const fb_strings *lines, size_t shown)
{
    if (heading && lines->count && (shown || doc->markup != FB_AS_MARKDOWN))
        fb_doc_heading(doc, "%s", heading);
    for (size_t i = 0; i < lines->count; i++) {
        if (i == shown)
            fb_doc_fold(doc, "%s (%zu)", shown ? "More" : heading, lines->count - shown);
        fb_doc_line(doc, "%s", lines->items[i]);
    }
    if (lines->count > shown)
        fb_doc_end_fold(doc);
}

void fb_write_differences(const fb_comparison *comparison, fb_document *doc)
{
    write_list(doc, "What else differs", &comparison->differences, 0);
    write_list(doc, "Warnings", &comparison->warnings, MOST_LEADING_LINES / 2);
}

void fb_write_findings(const fb_comparison *comparison, fb_document *doc)
{
    FB_AUTO(fb_strings) summary = summary_of(comparison);
    write_list(doc, NULL, &comparison->failures, MOST_LEADING_LINES);
    write_list(doc, NULL, &summary, MOST_LEADING_LINES);
    write_list(doc, NULL, &comparison->what_ran, MOST_LEADING_LINES);
    write_list(doc, "In which layer", &comparison->layers, MOST_LEADING_LINES);
    fb_write_differences(comparison, doc);
}

void fb_write_verdict(const fb_comparison *comparison, fb_document *doc)
{
    const size_t *count = comparison->verdicts;
    fb_status status = fb_comparison_status(comparison, false);
    FB_AUTO(fb_text) rest = {0};
    if (comparison->not_compared)
        fb_text_add(&rest, "; %zu rows of the base are not compared", comparison->not_compared);
    const char *outcome = count[FB_SLOWER]                       ? "SLOWER"
                          : comparison->failures.count           ? "FAILED"
                          : status == FB_VERDICT                 ? "NOTHING COULD BE COMPARED"
                          : comparison->too_few                  ? "UNSURE (too few launches)"
                          : status == FB_UNDECIDED               ? "UNSURE (the links seem slower)"
                          : count[FB_UNSURE] == comparison->rows ? "UNSURE"
                                                                 : "No slowdown found";
    fb_doc_verdict(
        doc, status == FB_OK,
        "%s against %s: %zu slower, %zu faster, %zu same, %zu unsure, at a threshold of %g%%%s",
        outcome, comparison->sides->name, count[FB_SLOWER], count[FB_FASTER], count[FB_SAME],
        count[FB_UNSURE], 100 * comparison->threshold, fb_text_get(&rest));
    fb_write_findings(comparison, doc);
}

/* A gate stops at a row once it has ruled out what it seeks. */
fb_choice fb_verdict_word(const fb_comparison *comparison, const fb_change *change)
{
    if (change->verdict == FB_UNSURE && change->decided)
        return comparison->sought == FB_SLOWER ? (fb_choice){"not slower"}
                                               : (fb_choice){"not faster"};
    return fb_choice_name(FB_VERDICTS, (int)change->verdict);
}

static void add_cells(fb_document *doc, const fb_match *match, const fb_change *change)
{
    const double figures[] = {change->base, change->new, change->ratio, change->interval.low,
                              change->interval.high};
    bool exact = doc->markup == FB_AS_CSV;
    if (exact) {
        fb_doc_cell(doc, "%s", match->base->series->benchmark);
        fb_doc_cell(doc, "%s", match->name);
        fb_doc_cell(doc, "%s", match->side->name);
        fb_doc_cell(doc, "%s", match->base->unit);
        fb_doc_cell(doc, change->size < 0 ? "%.0lld" : "%lld", (long long)FB_MAX(change->size, 0));
    } else {
        fb_doc_cell(doc, "%s", change->size < 0 ? "-" : fb_size_word((uint64_t)change->size).text);
    }
    for (size_t i = 0; i < FB_COUNT(figures); i++) {
        if (exact && !isnan(figures[i]))
            fb_doc_cell(doc, "%.6g", figures[i]);
        else
            fb_doc_cell(doc, "%s", exact ? "" : fb_figure_word(figures[i]).text);
    }
    fb_doc_cell(doc, "%zu", change->base_launches);
    fb_doc_cell(doc, "%zu", change->new_launches);
    fb_doc_cell(doc, "%zu", change->set_aside);
}

void fb_write_changes(const fb_comparison *comparison, fb_document *doc)
{
    bool one_table = doc->markup == FB_AS_CSV;
    if (one_table)
        fb_doc_table(doc, "benchmark|series|side|unit|size|base|new|ratio|low|high|base_launches|"
                          "new_launches|set_aside|verdict");
    for (const fb_match *match = comparison->matches;
         match && match < comparison->matches + comparison->match_count; match++) {
        if (!one_table) {
            (doc->markup == FB_AS_MARKDOWN ? fb_doc_fold : fb_doc_heading)(
                doc, "%s: %s against %s, in %s%s", match->name, match->side->name,
                comparison->sides->name, match->base->unit,
                match->paired ? ", by pairs of launches" : "");
            fb_doc_table(
                doc,
                "size|base|new|ratio|95% from|to|base launches|new launches|set aside|verdict");
        }
        for (size_t i = 0; i < match->count; i++) {
            add_cells(doc, match, &match->changes[i]);
            /* The figures are those of the median path, which need not have moved. */
            bool in_part = !one_table && match->base->path &&
                           match->changes[i].verdict != match->changes[i].overall;
            fb_doc_cell(doc, "%s%s", fb_verdict_word(comparison, &match->changes[i]).text,
                        in_part ? " on some paths" : "");
        }
        if (!one_table) {
            fb_doc_end_table(doc);
            fb_doc_end_fold(doc);
        }
    }
    if (one_table)
        fb_doc_end_table(doc);
}

static json_t *real_or_null(double value)
{
    return isfinite(value) ? json_real(value) : json_null();
}

static json_t *links_json(const fb_match *match, const fb_change *change)
{
    json_t *all = json_array();
    for (size_t i = 0; i < change->changed_count; i++) {
        const fb_link_change *c = &change->changed[i];
        json_t *one = json_pack("{so,ss}", "ratio", real_or_null(c->ratio), "verdict",
                                fb_choice_name(FB_VERDICTS, (int)c->verdict).text);
        fb_json_put(one, match->base->path ? "gpu" : "node",
                    !c->is_node ? NULL
                    : c->src    ? c->src
                                : c->dst);
        fb_json_put(one, "src", c->src == c->dst && c->is_node ? NULL : c->src);
        fb_json_put(one, "dst", c->src == c->dst && c->is_node ? NULL : c->dst);
        json_array_append_new(all, one);
    }
    return all;
}

static json_t *calls_json(const fb_match *match)
{
    json_t *patterns = json_array();
    for (const fb_call_change *c = match->calls; c < match->calls + match->call_count; c++) {
        FB_AUTO_FREE char *name = fb_pattern_name(&c->sides[1]);
        json_array_append_new(patterns,
                              json_pack("{so,sf,sf}", "pattern", fb_json_string(name), "base",
                                        c->sides[0].seconds, "new", c->sides[1].seconds));
    }
    return json_pack("{sf,sf,so}", "base", match->call_seconds[0], "new", match->call_seconds[1],
                     "patterns", patterns);
}

static json_t *row_json(const fb_comparison *comparison, const fb_match *match,
                        const fb_change *change)
{
    const char *sent_as[2];
    json_t *row = json_pack(
        "{ss,so,so,ss,so,so,ss,ss,ss,so,so,so,so,sf,sf,sI,sI,sI,sI}", "benchmark",
        match->base->series->benchmark, "size",
        change->size < 0 ? json_null() : json_integer(change->size), "ratio",
        real_or_null(change->ratio), "verdict", fb_verdict_word(comparison, change).text, "series",
        fb_json_string(match->name), "side", fb_json_string(match->side->name), "transport",
        fb_key_value(match->base->series, "transport"), "unit", match->base->unit, "statistic",
        change->used_medians ? "median" : "mean", "base", real_or_null(change->base), "new",
        real_or_null(change->new), "low", real_or_null(change->interval.low), "high",
        real_or_null(change->interval.high), "p", change->p, "adjusted_p", change->adjusted_p,
        "base_launches", (json_int_t)change->base_launches, "new_launches",
        (json_int_t)change->new_launches, "set_aside", (json_int_t)change->set_aside, "unsteady",
        (json_int_t)change->unsteady);
    fb_reason_for(change, sent_as);
    fb_json_put(row, "base_sent_as", sent_as[0]);
    fb_json_put(row, "new_sent_as", sent_as[1]);
    fb_json_put(row, "path", match->base->path ? fb_path_name(match->base->path).text : NULL);
    if (match->paired)
        fb_json_put_count(row, "pairs", (int64_t)change->pairs);
    if (match->call_count)
        json_object_set_new(row, "communication", calls_json(match));
    if (change->links) {
        fb_json_put_count(row, "links", (int64_t)change->links);
        json_object_set_new(row, "changed", links_json(match, change));
    }
    return row;
}

json_t *fb_comparison_json(const fb_comparison *comparison)
{
    json_t *rows = json_array();
    fb_strings summary = summary_of(comparison);
    for (size_t m = 0; m < comparison->match_count; m++)
        for (size_t i = 0; i < comparison->matches[m].count; i++)
            json_array_append_new(rows, row_json(comparison, &comparison->matches[m],
                                                 &comparison->matches[m].changes[i]));
    json_t *all =
        json_pack("{so,sf,so,so,so,so,so}", "base", fb_json_string(comparison->sides->name),
                  "threshold", comparison->threshold, "summary", fb_json_strings(&summary),
                  "failures", fb_json_strings(&comparison->failures), "differences",
                  fb_json_strings(&comparison->differences), "warnings",
                  fb_json_strings(&comparison->warnings), "rows", rows);
    json_object_set_new(all, "what_ran", fb_json_strings(&comparison->what_ran));
    if (comparison->layers.count)
        json_object_set_new(all, "layers", fb_json_strings(&comparison->layers));
    fb_json_put_count(all, "not_compared", (int64_t)comparison->not_compared);
    fb_strings_free(&summary);
    return all;
}
