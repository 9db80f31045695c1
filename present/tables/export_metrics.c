#include "present/tables/export_metrics.h"

#include "base/utc.h"
#include "formats/prometheus.h"
#include "results/model/series_key.h"
#include "results/model/split_curve.h"

#include <inttypes.h>

/* The whole key, so that no two series have the same labels. */
static json_t *labels_of(const fb_series *series, const fb_curve *curve, const fb_row *row)
{
    json_t *labels = json_object(), *value;
    const char *field;
    json_object_foreach (series->key, field, value) {
        FB_AUTO_FREE char *name =
            fb_starts_with(field, "labels.")
                ? fb_format("label_%s", fb_field_name(field))
                : fb_copy(fb_starts_with(field, "params.") ? fb_field_name(field) : field);
        json_object_set(labels, name, value);
    }
    if (row && row->size >= 0)
        json_object_set_new(labels, "size", json_sprintf("%" PRId64, row->size));
    fb_json_put(labels, "core", curve && curve->has_cores ? "worst" : NULL);
    fb_json_put(labels, "path", curve && curve->path ? fb_path_name(curve->path).text : NULL);
    fb_json_put(labels, "metric", curve ? curve->metric : NULL);
    return labels;
}

static void add_row(fb_metrics *metrics, const fb_curve *curve, const fb_row *row)
{
    const fb_series *series = curve->series;
    fb_spread spread = fb_row_spread(row);
    bool validated = row->good > 0;
    for (size_t i = 0; i < row->count; i++)
        validated &= row->samples[i].validated;
    json_t *without_metric = labels_of(series, curve, row);
    json_object_del(without_metric, "metric");
    fb_add_figure_metric(metrics, curve->metric,
                         "The median of the launches; for a sweep of links, of its median link.",
                         without_metric, spread.middle, curve->unit);
    fb_add_metric(metrics, "figure_spread_ratio", "The spread between launches, over their median.",
                  labels_of(series, curve, row),
                  spread.launches > 1 ? (spread.high - spread.low) / spread.middle : NAN);
    fb_add_metric(metrics, "figure_launches", "The launches that the figure rests on.",
                  labels_of(series, curve, row), (double)spread.launches);
    fb_add_metric(metrics, "figure_validated",
                  "1 if there is a figure, and all data arrived intact.",
                  labels_of(series, curve, row), validated);
}

void fb_export_metrics(const fb_results *results, fb_text *out)
{
    fb_metrics metrics = {0};
    FB_AUTO_FREE double *latest = fb_alloc(results->series_count, sizeof *latest);
    for (const fb_curve *curve = results->curves;
         curve && curve < results->curves + results->curve_count; curve++)
        FB_FOR_PARTS (part, curve)
            for (size_t r = 0; r < part->row_count; r++)
                add_row(&metrics, part, &part->rows[r]);
    for (const fb_run *run = results->runs; run && run < results->runs + results->run_count; run++)
        latest[run->series] = fmax(latest[run->series], fb_parse_utc(run->time));
    for (size_t i = 0; i < results->series_count; i++) {
        const fb_series *series = &results->series[i];
        fb_add_metric(&metrics, "failed_runs", "The runs that did not end well.",
                      labels_of(series, NULL, NULL), (double)series->failed);
        fb_add_metric(&metrics, "run_timestamp_seconds", "When the latest run began.",
                      labels_of(series, NULL, NULL), latest[i] > 0 ? latest[i] : NAN);
    }
    fb_write_metrics(&metrics, out);
}
