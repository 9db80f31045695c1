/* Result files and other tools' logs, through everything that reads them. */
#include "commands/baseline/baseline.h"
#include "judge/accept/accept.h"
#include "judge/compare/compare.h"
#include "judge/diagnose/failures.h"
#include "present/plot/chart.h"
#include "present/report/fabric_picture.h"
#include "present/report/fault_sheets.h"
#include "present/tables/export.h"
#include "present/tables/export_metrics.h"
#include "present/tables/overview.h"
#include "tests/fuzz/input.h"

#include <stdlib.h>
#include <string.h>

/* Whatever the quick scanner takes, Jansson must take, with the same meaning. */
static void check_scanner(const char *line)
{
    fb_parsed_point quick, full;
    if (!fb_parsed_point_from_line(&quick, line))
        return;
    json_t *record = json_loads(line, 0, NULL);
    fb_parsed_point_from_json(&full, record);
    bool same = record && quick.validated == full.validated && quick.unsteady == full.unsteady &&
                quick.disturbed == full.disturbed && quick.has_size == full.has_size &&
                quick.alone == full.alone && quick.shared == full.shared &&
                quick.staged == full.staged && quick.converged == full.converged &&
                quick.has_converged == full.has_converged;
    for (int i = 0; i < FB_NUMBER_COUNT; i++)
        same &= !(quick.numbers[i] < full.numbers[i]) && !(quick.numbers[i] > full.numbers[i]);
    for (int i = 0; i < FB_STRING_COUNT; i++)
        same &= !strcmp(quick.strings[i], full.strings[i]);
    if (!same)
        abort();
    json_decref(record);
}

static void analyse(const fb_results *results)
{
    fb_comparison comparison = {0};
    fb_acceptance acceptance;
    fb_document doc = {.markup = FB_AS_HTML};
    fb_chart chart = {0};
    fb_text yaml = {0};
    fb_error error;
    fb_add_side(&comparison, "one", results);
    fb_add_side(&comparison, "other", results);
    fb_compare(&comparison, 0.05);
    fb_write_changes(&comparison, &doc);
    fb_accept(&acceptance, results, NULL, NULL);
    fb_write_acceptance(&acceptance, &doc);
    fb_write_fabric_picture(&acceptance, &doc);
    fb_write_fault_sheets(&acceptance, &doc);
    fb_write_acceptance_metrics(&acceptance, &doc.out);
    fb_export_metrics(results, &doc.out);
    fb_write_headlines(results, &doc);
    fb_write_provenance(results, &doc);
    fb_write_baseline(results, NULL, 0.1, true, &yaml, &error);
    fb_add_panels(&chart, &(fb_chart_request){FB_RATIO, results, &comparison, .size = FB_NO_SIZE});
    FB_AUTO(fb_failures) failures = fb_count_failures(results);
    json_decref(json_pack("[o?o?o?]", fb_failures_json(&failures), fb_comparison_json(&comparison),
                          fb_acceptance_json(&acceptance)));
    fb_chart_free(&chart);
    fb_text_free(&yaml);
    fb_text_free(&doc.out);
    fb_acceptance_free(&acceptance);
    fb_comparison_free(&comparison);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    char *path = input_file(data, size), *text = fb_format("%.*s", (int)size, (const char *)data);
    fb_strings lines = fb_split(text, "\n");
    fb_results results;
    fb_error error;
    for (size_t i = 0; i < lines.count; i++)
        check_scanner(lines.items[i]);
    if (!fb_results_load(&results, &(fb_strings){&path, 1}, &error))
        analyse(&results);
    fb_results_free(&results);

    fb_export_csv(&(fb_strings){&path, 1}, stdout, &error);

    fb_strings_free(&lines);
    free(text);
    return 0;
}
