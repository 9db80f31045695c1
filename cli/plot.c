#include "analysis/plot/chart.h"
#include "base/files.h"
#include "cli/commands.h"

#include <stddef.h>
#include <stdlib.h>
#include <string.h>

enum { MOST_PANELS = 60 };

typedef struct request {
    const char *output, *keep, *by, *base;
    uint64_t size;
    int kind;
} request;

#define AT(member) .offset = offsetof(request, member)

static const fb_option options[] = {
    {"output", 'o', "FILE",
     "An .svg, .png or .pdf file. Without it, the plot is drawn in the terminal.", fb_read_string,
     AT(output)},
    {"kind", 0, FB_CHART_KINDS,
     "Curves over sizes (the default); with a ratio panel beneath (the default with --by); one "
     "size across the sides; percentiles; one size over ranks; heat maps.",
     fb_read_choice, AT(kind)},
    {"by", 0, "NAME", "What makes the sides, as for compare.", fb_read_string, AT(by)},
    {"base", 0, "VALUE", "The side that ratios are taken to.", fb_read_string, AT(base)},
    {"size", 0, "SIZE",
     "For the kinds that show one size (8 for a latency, the largest for a bandwidth).",
     fb_read_size, AT(size)},
    {"keep", 0, "DIR", "Leave the data and the gnuplot scripts there.", fb_read_string, AT(keep)},
    FB_HELP_OPTION,
    {0},
};

static fb_status choose_format(const char *output, fb_image_format *format, fb_error *error)
{
    const char *dot = output ? strrchr(output, '.') : ".txt";
    int index;
    if (!dot || fb_parse_choice(dot + 1, FB_IMAGE_FORMATS, &index, error))
        return fb_fail(error, FB_USAGE, "-o: the name '%s' must end in .svg, .png or .pdf", output);
    *format = (fb_image_format)index;
    return FB_OK;
}

static fb_status draw(const request *r, const fb_results *results, fb_image_format format,
                      fb_error *error)
{
    fb_comparison comparison = {0};
    fb_chart chart = {0};
    fb_text image = {0};
    fb_chart_request wanted = {r->kind >= 0       ? (fb_chart_kind)r->kind
                               : r->by || r->base ? FB_RATIO
                                                  : FB_SIZES,
                               results, &comparison, (int64_t)r->size};
    fb_status status = wanted.kind == FB_RATIO || wanted.kind == FB_TREND
                           ? fb_sides_by(&comparison, results, r->by, r->base, error)
                           : FB_OK;
    if (!status && wanted.kind == FB_RATIO)
        fb_compare(&comparison, FB_DEFAULT_THRESHOLD);
    if (!status)
        fb_add_panels(&chart, &wanted);
    if (!status && !chart.count)
        status = fb_fail(error, FB_USAGE,
                         "there is nothing to plot: no launch that ended well has figures for this "
                         "--kind and --size");
    if (!status && chart.count > MOST_PANELS)
        status = fb_fail(error, FB_USAGE,
                         "%zu panels are more than the %d that one picture holds; name fewer "
                         "results, or use 'fabricbench report'",
                         chart.count, MOST_PANELS);
    if (!status)
        status = fb_render(&chart, format, r->keep, &image, error);
    if (!status && r->output)
        status = fb_write_file(r->output, fb_text_get(&image), image.length, error);
    else if (!status)
        puts(fb_text_get(&image));
    fb_text_free(&image);
    fb_chart_free(&chart);
    fb_comparison_free(&comparison);
    return status;
}

static fb_status plot(int argc, char **argv, fb_error *error)
{
    request r = {.kind = -1, .size = (uint64_t)FB_NO_SIZE};
    fb_strings paths = {0};
    fb_results results = {0};
    fb_image_format format = FB_TERMINAL;
    fb_status status = fb_options_parse(options, 0, argc, argv, &r, &paths, NULL, error);
    if (!status)
        status = choose_format(r.output, &format, error);
    if (!status)
        status = fb_results_load(&results, &paths, error);
    if (!status)
        status = draw(&r, &results, format, error);
    fb_results_free(&results);
    fb_strings_free(&paths);
    return status;
}

const fb_command fb_plot_command = {"plot", "RESULTS... [-o FILE]", "Plot results.", options, 0,
                                    plot};
