#include "base/files.h"
#include "cli/commands.h"
#include "present/plot/history_plot.h"

#include <stddef.h>

enum { MOST_PANELS = 12 };

typedef struct request {
    const char *output, *keep;
    double threshold;
    int format;
} request;

#define AT(member) .offset = offsetof(request, member)

static const fb_option options[] = {
    {"output", 'o', "FILE", "Also plot it on a date axis, in an .svg, .png or .pdf file.",
     fb_read_output, AT(output)},
    {"threshold", 0, "PERCENT", "The smallest change to report (2).", fb_read_percent,
     AT(threshold)},
    {"format", 0, FB_CHOICES(FB_DOCUMENT_FORMATS), "Of the output.", fb_read_choice, AT(format)},
    {"keep", 0, "DIR", "Leave the plot's data and gnuplot scripts there.", fb_read_string,
     AT(keep)},
    FB_HELP_OPTION,
    {0},
};

static fb_status plot(const request *r, const fb_history *history, fb_image_format format,
                      fb_error *error)
{
    FB_AUTO(fb_chart) chart = {0};
    FB_AUTO(fb_text) image = {0};
    size_t left_out = fb_add_history_panels(&chart, history, MOST_PANELS);
    if (left_out)
        fb_warn("the plot leaves out %zu series, and shows those that changed first; 'fabricbench "
                "report' holds more",
                left_out);
    FB_TRY(fb_render(&chart, format, r->keep, &image, error));
    return fb_write_file(r->output, fb_text_get(&image), image.length, error);
}

static fb_status history(int argc, char **argv, fb_error *error)
{
    request r = {.threshold = FB_HISTORY_THRESHOLD};
    FB_AUTO(fb_strings) paths = {0};
    FB_AUTO(fb_results) results = {0};
    FB_AUTO(fb_history) found = {0};
    fb_image_format format;
    FB_TRY(fb_options_parse(options, 0, argc, argv, &r, &paths, NULL, error));
    FB_TRY(fb_image_format_of(r.output, &format, error));
    FB_TRY(fb_results_load(&results, &paths, error));
    fb_find_history(&found, &results, r.threshold);
    if (!found.most_nights)
        return fb_fail(error, FB_USAGE,
                       "no run that ended well has a date; for another tool's log, give one as in "
                       "LOG@time=2026-03-10");
    fb_document doc = {.markup = (fb_markup)r.format};
    if (r.format == FB_AS_JSON)
        fb_print_json(fb_history_json(&found));
    else
        fb_write_history(&found, &doc);
    fb_print_document(&doc);
    return r.output ? plot(&r, &found, format, error) : FB_OK;
}

const fb_command fb_history_command = {
    "history",
    "RESULTS... [-o PLOT]",
    "Find the nights on which dated results moved, and what else changed then.",
    options,
    0,
    history};
