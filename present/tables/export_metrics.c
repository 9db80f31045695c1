#include "present/tables/export_metrics.h"
#include "formats/prometheus.h"
#include "results/model/series_key.h"
#include "results/model/split_curve.h"

#include <inttypes.h>

typedef struct exporter {
    fb_metrics metrics;
    fb_strings varying; /* the fields that tell the series apart */
} exporter;

/* No two series have the same labels. Settings are many, so only those are added that it takes. */
static json_t *labels_of(const exporter *e, const fb_series *series, const fb_curve *curve,
                         const fb_row *row)
{
    json_t *labels = json_object();
    FB_FOR_FIELDS (field, series->key) {
        const char *name = field->name;
        bool is_setting = fb_role_of(name) == FB_SETTING || fb_starts_with(name, "settings.");
        if (is_setting && fb_strings_find(&e->varying, name) < 0)
            continue;
        FB_AUTO_FREE char *label =
            fb_role_of(name) == FB_LABEL
                ? fb_format("label_%s", fb_field_name(name))
                : fb_copy(fb_starts_with(name, "params.") ? fb_field_name(name) : name);
        json_object_set_new(labels, label, fb_json_string(field->value));
    }
    if (row && row->size >= 0)
        json_object_set_new(labels, "size", json_sprintf("%" PRId64, row->size));
    fb_json_put(labels, "core", curve && curve->has_cores ? "worst" : NULL);
    fb_json_put(labels, "path", curve && curve->path ? fb_path_name(curve->path).text : NULL);
    fb_json_put(labels, "metric", curve ? curve->metric : NULL);
    return labels;
}

static void add_row(exporter *e, const fb_curve *curve, const fb_row *row)
{
    const fb_series *series = curve->series;
    fb_spread spread = fb_row_spread(row);
    bool validated = row->good > 0;
    for (size_t i = 0; i < row->count; i++)
        validated &= row->samples[i].validated;
    json_t *without_metric = labels_of(e, series, curve, row);
    json_object_del(without_metric, "metric");
    fb_add_figure_metric(&e->metrics, curve->metric,
                         "The median of the launches; for a sweep of links, of its median link.",
                         without_metric, spread.middle, curve->unit);
    fb_add_metric(&e->metrics, "figure_spread_ratio",
                  "The spread between launches, over their median.",
                  labels_of(e, series, curve, row),
                  spread.launches > 1 ? (spread.high - spread.low) / spread.middle : NAN);
    fb_add_metric(&e->metrics, "figure_launches", "The launches that the figure rests on.",
                  labels_of(e, series, curve, row), (double)spread.launches);
    fb_add_metric(&e->metrics, "figure_validated",
                  "1 if there is a figure, and all data arrived intact.",
                  labels_of(e, series, curve, row), validated);
}

void fb_export_metrics(const fb_results *results, fb_text *out)
{
    FB_AUTO_FREE const fb_series **all = fb_alloc(results->series_count, sizeof(fb_series *));
    for (size_t i = 0; i < results->series_count; i++)
        all[i] = &results->series[i];
    exporter *e = &(exporter){.varying = fb_varying_fields(all, results->series_count, NULL)};
    FB_AUTO_FREE double *latest = fb_alloc(results->series_count, sizeof *latest);
    for (const fb_curve *curve = results->curves;
         curve && curve < results->curves + results->curve_count; curve++)
        FB_FOR_PARTS (part, curve)
            for (size_t r = 0; r < part->row_count; r++)
                add_row(e, part, &part->rows[r]);
    FB_FOR_RUNS (run, results)
        latest[run->series] = fmax(latest[run->series], run->start);
    for (size_t i = 0; i < results->series_count; i++) {
        const fb_series *series = &results->series[i];
        fb_add_metric(&e->metrics, "failed_runs", "The runs that did not end well.",
                      labels_of(e, series, NULL, NULL), (double)series->failed);
        fb_add_metric(&e->metrics, "run_timestamp_seconds", "When the latest run began.",
                      labels_of(e, series, NULL, NULL), latest[i] > 0 ? latest[i] : NAN);
    }
    fb_write_metrics(&e->metrics, out);
    fb_strings_free(&e->varying);
}
