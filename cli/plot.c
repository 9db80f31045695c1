#include "base/files.h"
#include "base/units.h"
#include "cli/commands.h"
#include "present/plot/chart.h"
#include "present/tables/layer_table.h"
#include "present/tables/left_out.h"
#include "results/model/series_key.h"

#include <stddef.h>
#include <string.h>

enum { MOST_PANELS = 60 };

typedef struct request {
    const char *output, *keep, *by, *base, *title;
    fb_strings benchmarks, transports;
    uint64_t size;
    int64_t width, height;
    int kind;
} request;

static void request_free(request *r)
{
    fb_strings_free(&r->benchmarks);
    fb_strings_free(&r->transports);
}

static fb_status read_size(FB_UNUSED const fb_option *option, const char *value, void *field,
                           fb_error *error)
{
    request *r = field;
    FB_AUTO(fb_strings) sides = fb_split(value, "xX");
    if (sides.count != 2)
        return fb_parse_size(value, &r->size, error);
    FB_TRY(fb_parse_count(sides.items[0], 400, 8000, &r->width, error));
    return fb_parse_count(sides.items[1], 200, 8000, &r->height, error);
}

#define AT(member) .offset = offsetof(request, member)

static const fb_option options[] = {
    {"output", 'o', "FILE",
     "An .svg, .png or .pdf file. Without it, the plot is drawn in the terminal.", fb_read_output,
     AT(output)},
    {"kind", 0, FB_CHOICES(FB_CHART_KINDS),
     "Curves over sizes (the default); with a ratio panel beneath (the default with --by); one "
     "size across the sides; percentiles; one size over ranks; what each API adds, with its table; "
     "heat maps.",
     fb_read_choice, AT(kind)},
    {"by", 0, "NAME", "What makes the sides, as for compare.", fb_read_string, AT(by)},
    {"base", 0, "VALUE", "The side that ratios are taken to.", fb_read_string, AT(base)},
    {"size", 0, "SIZE|WxH",
     "A message size, for the kinds that show one (8 for a latency, the largest for a bandwidth). "
     "Or the picture's size in pixels, such as 1280x720. Give it twice for both.",
     read_size, .offset = 0},
    {"title", 0, "TEXT", "A title over the picture.", fb_read_string, AT(title)},
    {"benchmark", 0, "NAME", "Plot only this benchmark. Repeat it for several.", fb_read_list,
     AT(benchmarks)},
    {"transport", 0, "NAME", "The same for a transport.", fb_read_list, AT(transports)},
    {"keep", 0, "DIR", "Leave the data and the gnuplot scripts there.", fb_read_string, AT(keep)},
    FB_HELP_OPTION,
    {0},
};

static fb_status check_chosen(const char *field, const fb_strings *wanted,
                              const fb_results *results, fb_error *error)
{
    FB_AUTO(fb_strings) present = {0};
    for (size_t i = 0; wanted->count && i < results->series_count; i++)
        fb_strings_add_once(&present, fb_key_value(&results->series[i], field));
    FB_AUTO_FREE char *list = fb_strings_join(&present, ", ");
    for (size_t i = 0; i < wanted->count; i++)
        if (fb_strings_find(&present, wanted->items[i]) < 0)
            return fb_fail(error, FB_USAGE, "--%s: the results have no '%s'; there are: %s", field,
                           wanted->items[i], list);
    return FB_OK;
}

static void print_layers(const fb_chart_request *wanted)
{
    size_t count;
    FB_AUTO_FREE const fb_curve **curves = fb_chosen_curves(wanted, &count);
    fb_document doc = {0};
    fb_write_layers(curves, count, &doc);
    fb_print_document(&doc);
}

static fb_status draw(const request *r, const fb_results *results, fb_image_format format,
                      fb_error *error)
{
    FB_AUTO(fb_comparison) comparison = {0};
    FB_AUTO(fb_chart) chart = {.title = r->title, .width = (int)r->width, .height = (int)r->height};
    FB_AUTO(fb_text) image = {0};
    fb_chart_kind usual = r->by || r->base ? FB_RATIO : FB_SIZES;
    fb_chart_kind kind = r->kind >= 0 ? (fb_chart_kind)r->kind : usual;
    if (kind == FB_RATIO || kind == FB_TREND)
        FB_TRY(fb_sides_by(&comparison, results, r->by, r->base, error));
    if (kind == FB_RATIO)
        fb_compare(&comparison, FB_DEFAULT_THRESHOLD);
    fb_chart_request wanted = {kind,
                               results,
                               &comparison,
                               (int64_t)r->size,
                               .benchmarks = r->benchmarks,
                               .transports = r->transports};
    fb_add_panels(&chart, &wanted);
    if (!chart.count && kind == FB_LAYERED)
        return fb_fail(error, FB_USAGE,
                       "no benchmark was measured through two layers with the same transport, "
                       "window and labels; run it with "
                       "--transport, and --api for two or more of raw or verbs, uct, ucp and mpi");
    if (!chart.count)
        return fb_fail(error, FB_USAGE,
                       "there is nothing to plot: no launch that ended well has figures for this "
                       "--kind and --size");
    if (chart.count > MOST_PANELS)
        return fb_fail(error, FB_USAGE,
                       "%zu panels are more than the %d that one picture holds; name fewer "
                       "results, or use 'fabricbench report'",
                       chart.count, MOST_PANELS);
    FB_TRY(fb_render(&chart, format, r->keep, &image, error));
    if (r->output)
        FB_TRY(fb_write_file(r->output, fb_text_get(&image), image.length, error));
    else
        puts(fb_text_get(&image));
    if (kind == FB_LAYERED)
        print_layers(&wanted);
    return FB_OK;
}

static fb_status plot(int argc, char **argv, fb_error *error)
{
    FB_AUTO(request) r = {.kind = -1, .size = (uint64_t)FB_NO_SIZE};
    FB_AUTO(fb_strings) paths = {0};
    FB_AUTO(fb_results) results = {0};
    FB_TRY(fb_options_parse(options, 0, argc, argv, &r, &paths, NULL, error));
    fb_image_format format;
    FB_TRY(fb_image_format_of(r.output, &format, error));
    FB_TRY(fb_results_load(&results, &paths, error));
    fb_warn_of_left_out(&results);
    FB_TRY(check_chosen("benchmark", &r.benchmarks, &results, error));
    FB_TRY(check_chosen("transport", &r.transports, &results, error));
    return draw(&r, &results, format, error);
}

const fb_command fb_plot_command = {"plot", "RESULTS... [-o FILE]", "Plot results.", options, 0,
                                    plot};
