#include "present/tables/overview.h"

#include "base/alloc.h"
#include "base/units.h"
#include "results/model/series_key.h"
#include "results/model/split_curve.h"

#include <stdlib.h>
#include <string.h>

static bool has_figures(const fb_curve *curve)
{
    for (size_t i = 0; i < curve->row_count; i++)
        if (curve->rows[i].good)
            return true;
    return curve->has_links;
}

/* Launches run in random order; rows and colours should not. */
static int by_name(const void *a, const void *b)
{
    const fb_curve *x = *(const fb_curve *const *)a, *y = *(const fb_curve *const *)b;
    int order = strcmp(x->series->benchmark, y->series->benchmark);
    order = order                    ? order
            : x->metric != y->metric ? strcmp(x->metric, y->metric)
                                     : strcmp(x->unit, y->unit);
    order =
        order ? order
              : strcmp(fb_key_value(x->series, "transport"), fb_key_value(y->series, "transport"));
    return order ? order : strverscmp(x->series->key_text, y->series->key_text);
}

const fb_curve **fb_sorted_curves(const fb_results *results, size_t *count)
{
    const fb_curve **curves = fb_alloc(results->curve_count, sizeof(fb_curve *));
    *count = 0;
    for (size_t i = 0; i < results->curve_count; i++)
        if (has_figures(&results->curves[i]))
            curves[(*count)++] = &results->curves[i];
    fb_sort(curves, *count, sizeof(fb_curve *), by_name);
    return curves;
}

const fb_row *fb_quoted_row(const fb_curve *curve)
{
    const fb_row *best = NULL;
    bool largest = !strcmp(curve->unit, "MB/s");
    for (const fb_row *row = curve->rows; row < curve->rows + curve->row_count; row++)
        if (!best || largest || row->size == 8)
            best = row;
    return best;
}

/* Calls `write` for each curve, with a name that tells it from the others of its benchmark. */
static void for_each_curve(const fb_results *results, fb_document *doc,
                           void (*write)(const fb_curve *, const char *, fb_document *))
{
    size_t count;
    const fb_curve **curves = fb_sorted_curves(results, &count);
    const fb_series **series = fb_alloc(count, sizeof(fb_series *));
    for (size_t first = 0, end; first < count; first = end) {
        for (end = first;
             end < count && curves[end]->series->benchmark == curves[first]->series->benchmark;
             end++)
            series[end] = curves[end]->series;
        fb_strings fields = fb_split("benchmark,transport", ","),
                   more = fb_varying_fields(series + first, end - first, "transport");
        fb_strings_add_all(&fields, &more);
        for (size_t i = first; i < end; i++) {
            fb_text name = {0};
            fb_add_fields(&name, series[i], &fields);
            fb_add_caveats(&name, series[i]);
            write(curves[i], fb_text_get(&name), doc);
            fb_text_free(&name);
        }
        fb_strings_free(&more);
        fb_strings_free(&fields);
    }
    free(series);
    free(curves);
}

#define ROW_HEADINGS "size|median|from|to|launches|carried by|data"

static void add_row(const fb_curve *curve, const fb_row *row, fb_document *doc)
{
    fb_spread spread = fb_row_spread(row);
    bool validated = true;
    for (size_t i = 0; i < row->good; i++)
        validated &= row->samples[i].validated;
    fb_doc_cell(doc, "%s", row->size < 0 ? "-" : fb_size_word((uint64_t)row->size).text);
    fb_doc_cell(doc, "%s", fb_figure_word(spread.middle).text);
    fb_doc_cell(doc, "%s", fb_figure_word(spread.low).text);
    fb_doc_cell(doc, "%s", fb_figure_word(spread.high).text);
    fb_doc_cell(doc, "%zu", spread.launches);
    fb_doc_cell(doc, "%s",
                *row->samples->transport               ? row->samples->transport
                : fb_key_has(curve->series, "carrier") ? fb_key_value(curve->series, "carrier")
                                                       : "unknown");
    fb_doc_cell(doc, "%s", !row->good ? "failed" : validated ? "validated" : "unvalidated");
}

static void write_headline(const fb_curve *curve, const char *name, fb_document *doc)
{
    FB_FOR_PARTS (part, curve) {
        fb_doc_cell(doc, "%s%s", name, fb_part_suffix(part).text);
        fb_doc_cell(doc, "%s (%s)", part->metric, part->unit);
        add_row(part, fb_quoted_row(part), doc);
    }
}

void fb_write_headlines(const fb_results *results, fb_document *doc)
{
    fb_doc_table(doc, "series|figure|" ROW_HEADINGS);
    for_each_curve(results, doc, write_headline);
    fb_doc_end_table(doc);
    fb_doc_line(doc, "'from' and 'to' span the middle half of the launches, or all of them if "
                     "there are under five.");
}

static void write_table(const fb_curve *curve, const char *name, fb_document *doc)
{
    FB_FOR_PARTS (part, curve) {
        fb_doc_heading(doc, "%s%s: %s (%s)", name, fb_part_suffix(part).text, part->metric,
                       part->unit);
        fb_doc_table(doc, ROW_HEADINGS);
        for (size_t i = 0; i < part->row_count; i++)
            add_row(part, &part->rows[i], doc);
        fb_doc_end_table(doc);
    }
}

void fb_write_figures(const fb_results *results, fb_document *doc)
{
    for_each_curve(results, doc, write_table);
}

static void write_source(const fb_curve *curve, const char *name, fb_document *doc)
{
    const fb_run_setup *setup = curve->series->setup;
    FB_AUTO_FREE char *text = fb_describe_setup(setup);
    fb_doc_heading(doc, "%s: %s", name, curve->metric);
    fb_doc_line(doc, "%zu launches ended well and %zu did not.", curve->series->good,
                curve->series->failed);
    if (setup->origin != FB_FROM_LOG)
        fb_doc_code(doc, text);
}

void fb_write_provenance(const fb_results *results, fb_document *doc)
{
    for_each_curve(results, doc, write_source);
}
