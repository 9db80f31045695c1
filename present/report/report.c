#include "present/report/report.h"

#include "base/escape.h"
#include "judge/diagnose/failures.h"
#include "present/plot/history_plot.h"
#include "present/report/fabric_picture.h"
#include "present/report/fault_sheets.h"
#include "present/report/page.h"
#include "present/report/signing.h"
#include "present/tables/layer_table.h"
#include "present/tables/left_out.h"
#include "present/tables/overview.h"
#include "present/tables/profile_summary.h"
#include "results/model/patterns.h"
#include "results/model/series_key.h"

#include <string.h>

static void add_base64(fb_text *out, const fb_text *bytes)
{
    static const char digits[] = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";
    for (size_t i = 0; i < bytes->length; i += 3) {
        unsigned group = 0;
        for (size_t k = i; k < i + 3; k++)
            group = group << 8 | (k < bytes->length ? (unsigned char)bytes->data[k] : 0);
        for (size_t k = 0; k < 4; k++)
            fb_text_add_bytes(
                out, i + k <= bytes->length ? &digits[group >> (18 - 6 * k) & 63] : "=", 1);
    }
}

/* Each picture is an image of its own, because gnuplot gives the same ids to the parts of every
 * SVG. */
static fb_status add_plots(fb_document *doc, const fb_chart *chart, fb_error *error)
{
    for (size_t first = 0, end; first < chart->count; first = end) {
        FB_AUTO(fb_text) svg = {0};
        end = first + 1 + (first + 1 < chart->count && chart->panels[first + 1].joined);
        fb_chart picture = {.panels = chart->panels + first, .count = end - first};
        FB_TRY(fb_render(&picture, FB_SVG, NULL, &svg, error));
        fb_text_add(&doc->out, "<img alt=\"A plot of the figures in the tables below\" "
                               "src=\"data:image/svg+xml;base64,");
        add_base64(&doc->out, &svg);
        fb_text_add(&doc->out, "\">\n");
    }
    return FB_OK;
}

static bool has_several(const fb_results *results, const char *axis)
{
    size_t values = 0;
    FB_FOR_FIELDS (value, results->plan->axes)
        values += !strcmp(value->name, axis);
    return values > 1;
}

static fb_status write_plots(const fb_report *report, fb_document *doc, fb_error *error)
{
    FB_AUTO(fb_chart) chart = {0};
    fb_chart_request request = {report->comparison ? FB_RATIO : FB_SIZES, report->results,
                                report->comparison, .size = FB_NO_SIZE,
                                .rules = report->acceptance ? report->acceptance->rules : NULL};
    fb_add_panels(&chart, &request);
    request.kind = FB_TREND;
    if (report->comparison && report->comparison->side_count > 2)
        fb_add_panels(&chart, &request);
    request.kind = FB_LAYERED;
    fb_add_panels(&chart, &request);
    request.kind = FB_SCALING;
    if (has_several(report->results, "ranks") || has_several(report->results, "nodes"))
        fb_add_panels(&chart, &request);
    fb_text_add(&doc->out, "<h2>Plots</h2>\n");
    fb_doc_line(
        doc, "Lines are medians over launches, and bands the spread between launches. In a ratio "
             "panel the band is the 95%% interval and the dotted lines are the threshold. A plot "
             "of more than 40 series draws them all in one colour; the tables name them.");
    fb_status status = add_plots(doc, &chart, error);
    if (status != FB_UNAVAILABLE)
        return status;
    fb_warn("the report has no plots: %s", error->text);
    fb_doc_line(doc, "There are no plots: %s.", error->text);
    return FB_OK;
}

static fb_status write_history(const fb_results *results, fb_document *doc, fb_error *error)
{
    enum { MOST_PANELS = 40 };
    FB_AUTO(fb_history) history = {0};
    FB_AUTO(fb_chart) chart = {0};
    fb_find_history(&history, results, FB_HISTORY_THRESHOLD);
    if (history.short_rows == history.rows)
        return FB_OK;
    fb_text_add(&doc->out, "<h2>History</h2>\n");
    fb_write_history(&history, doc);
    size_t left_out = fb_add_history_panels(&chart, &history, MOST_PANELS);
    if (left_out)
        fb_doc_line(doc, "The plots leave out %zu series, and show those that changed first.",
                    left_out);
    fb_status status = add_plots(doc, &chart, error);
    /* The section after this one says so. */
    return status == FB_UNAVAILABLE ? FB_OK : status;
}

static void write_verdicts(const fb_report *report, fb_document *doc)
{
    const fb_results *results = report->results;
    FB_AUTO(fb_failures) failures = fb_count_failures(results);

    bool launches_matter = failures.failed || results->plan->is_soak;
    size_t good = 0;
    for (size_t i = 0; i < results->series_count; i++)
        good += results->series[i].good;
    fb_text_add(&doc->out, "<h2>Verdict</h2>\n");
    if (report->acceptance) {
        fb_write_verdict_page(report->acceptance, doc);
        fb_write_fabric_picture(report->acceptance, doc);
        fb_write_fault_sheets(report->acceptance, doc);
    }
    if (report->comparison)
        fb_write_verdict(report->comparison, doc);
    if (launches_matter)
        fb_write_failures(&failures, doc);
    if (!report->acceptance && !report->comparison && !launches_matter)
        fb_doc_verdict(
            doc, good == results->run_count && !results->loss_count,
            "%zu of %zu runs ended well. There are no sides to compare and no rules to meet.", good,
            results->run_count);
    fb_write_left_out(results, doc);
}

static void write_profiles(const fb_results *results, fb_document *doc)
{
    FB_AUTO_FREE const fb_series **all = fb_alloc(results->series_count, sizeof(fb_series *));
    size_t count = 0;
    for (size_t i = 0; i < results->series_count; i++)
        if (results->series[i].setup->origin == FB_APPLICATION)
            all[count++] = &results->series[i];
    FB_AUTO(fb_strings) fields = fb_varying_fields(all, count, NULL);
    for (size_t i = 0; i < count; i++) {
        FB_AUTO(fb_profile) profile = {0};
        FB_AUTO(fb_text) name = {0};
        if (!fb_typical_profile(results, all[i], &profile))
            continue;
        fb_text_add(&name, "%s", profile.program);
        fb_add_fields(&name, all[i], &fields);
        fb_text_add(&doc->out, "<h2>Profile of ");
        fb_escape_markup(&doc->out, fb_text_get(&name));
        fb_text_add(&doc->out, "</h2>\n");
        fb_write_profile_summary(&profile, doc);
    }
}

static fb_status write_inputs(const fb_report *report, fb_document *doc, fb_error *error)
{
    fb_status status = fb_write_inputs(report->input, doc, error);
    if (status != FB_UNAVAILABLE)
        return status;
    fb_warn("the report has no hashes: %s", error->text);
    fb_doc_verdict(doc, false, "There are no hashes: %s", error->text);
    return FB_OK;
}

fb_status fb_write_report(const fb_report *report, fb_text *html, fb_error *error)
{
    fb_document doc;
    FB_TRY(fb_begin_page(&doc, report->title, error));
    if (report->site)
        fb_doc_line(&doc, "Site: %s", report->site);
    if (report->contract)
        fb_doc_line(&doc, "Contract: %s", report->contract);
    write_verdicts(report, &doc);
    write_profiles(report->results, &doc);
    fb_status status = write_history(report->results, &doc, error);
    if (!status && report->results->sample_count)
        status = write_plots(report, &doc, error);
    if (report->results->sample_count) {
        fb_text_add(&doc.out, "<h2>Tables</h2>\n");
        fb_write_headlines(report->results, &doc);
        size_t count;
        FB_AUTO_FREE const fb_curve **curves = fb_sorted_curves(report->results, &count);
        fb_write_layers(curves, count, &doc);
        if (report->acceptance)
            fb_write_worst(report->acceptance, &doc);
        if (report->comparison)
            fb_write_changes(report->comparison, &doc);
        else
            fb_write_figures(report->results, &doc);
        fb_text_add(&doc.out, "<h2>Provenance</h2>\n");
        fb_write_provenance(report->results, &doc);
    }
    if (!status && report->acceptance)
        status = write_inputs(report, &doc, error);
    fb_end_page(&doc);
    *html = doc.out;
    return status;
}
