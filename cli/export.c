#include "present/tables/export.h"
#include "cli/commands.h"
#include "present/tables/export_metrics.h"
#include "present/tables/left_out.h"
#include "present/tables/overview.h"

#define FORMATS(X) X(CSV, "csv") X(SUMMARY, "summary") X(PROMETHEUS, "prometheus")
enum { FB_ENUM(FORMATS) };

static const fb_option options[] = {{"format", 0, FB_CHOICES(FORMATS),
                                     "Every point (the default), a table with a line for each "
                                     "series, or each size's median as metrics.",
                                     fb_read_choice, .offset = 0},
                                    FB_HELP_OPTION,
                                    {0}};

static fb_status export(int argc, char **argv, fb_error *error)
{
    FB_AUTO(fb_strings) paths = {0};
    FB_AUTO(fb_results) results = {0};
    fb_document doc = {0};
    int format = CSV;
    FB_TRY(fb_options_parse(options, 0, argc, argv, &format, &paths, NULL, error));
    if (format == CSV)
        return fb_export_csv(&paths, stdout, error);
    FB_TRY(fb_results_load(&results, &paths, error));
    if (format == PROMETHEUS) {
        fb_warn_of_left_out(&results);
        fb_export_metrics(&results, &doc.out);
    } else {
        fb_write_headlines(&results, &doc);
        fb_write_left_out(&results, &doc);
    }
    fb_print_document(&doc);
    return FB_OK;
}

const fb_command fb_export_command = {"export",
                                      "RESULTS... [--format csv]",
                                      "Print every point as CSV, or the medians for Prometheus.",
                                      options,
                                      0,
                                      export};
