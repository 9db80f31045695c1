#include "present/report/report.h"
#include "base/files.h"
#include "cli/commands.h"

#include <stddef.h>
#include <string.h>

typedef struct request {
    const char *output, *title, *site, *contract, *by, *base, *rules, *topology, *routes;
    double threshold;
} request;

#define AT(member) .offset = offsetof(request, member)

static const fb_option options[] = {
    {"output", 'o', "FILE", "The HTML file.", fb_read_output, AT(output)},
    {"title", 0, "TEXT", "Its heading.", fb_read_string, AT(title)},
    {"site", 0, "TEXT", "Goes under the heading.", fb_read_string, AT(site)},
    {"contract", 0, "TEXT", "The same.", fb_read_string, AT(contract)},
    {"by", 0, "NAME",
     "What makes the sides of the comparison. By default ucx, or another label that varies.",
     fb_read_string, AT(by)},
    {"base", 0, "VALUE", "The side that the others are held against.", fb_read_string, AT(base)},
    {"threshold", 0, "PERCENT", "The smallest change that matters (5).", fb_read_percent,
     AT(threshold)},
    {"rules", 0, "FILE", "Acceptance rules. Links and per-node runs are judged even without them.",
     fb_read_string, AT(rules)},
    FB_FABRIC_OPTIONS,
    FB_HELP_OPTION,
    {0},
};

static fb_status write_report(const request *r, const fb_accept_input *input, fb_error *error)
{
    FB_AUTO(fb_comparison) comparison = {0};
    FB_AUTO(fb_acceptance) acceptance = {0};
    FB_AUTO(fb_text) html = {0};
    const fb_results *results = &input->results;
    fb_report report = {
        .title = r->title, .results = results, .site = r->site, .contract = r->contract};
    FB_AUTO_FREE char *natural = fb_default_side_field(results);

    if (r->by || r->base || (natural && !results->plan->is_soak)) {
        FB_TRY(fb_sides_by(&comparison, results, r->by, r->base, error));
        fb_compare(&comparison, r->threshold);
        report.comparison = &comparison;
    }
    if (r->rules || fb_has_peers(results)) {
        fb_accept_input_judge(input, &acceptance);
        report.input = input;
        report.acceptance = &acceptance;
    }
    FB_TRY(fb_write_report(&report, &html, error));
    return fb_write_file(r->output, html.data, html.length, error);
}

static fb_status report(int argc, char **argv, fb_error *error)
{
    request r = {.title = "fabricbench report", .threshold = FB_DEFAULT_THRESHOLD};
    FB_AUTO(fb_strings) paths = {0};
    FB_AUTO(fb_accept_input) input = {0};
    FB_TRY(fb_options_parse(options, 0, argc, argv, &r, &paths, NULL, error));
    if (!r.output)
        return fb_fail(error, FB_USAGE, "say where the report goes, with -o FILE.html");
    FB_TRY(fb_accept_input_load(&input, &paths, r.rules, r.topology, r.routes, error));
    return write_report(&r, &input, error);
}

const fb_command fb_report_command = {
    "report",
    "RESULTS... -o FILE.html",
    "Write verdicts, plots, tables and provenance as one HTML file.",
    options,
    0,
    report};
