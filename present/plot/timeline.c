/* The worst link of a sweep with --duration, over time. */
#include "base/utc.h"
#include "present/plot/chart.h"

#include <string.h>

typedef struct timeline {
    const fb_curve *curve;
    double origin, last; /* seconds since 1970, and since the origin */
    const json_t *worst;
    fb_text data;
} timeline;

static void add_interval(timeline *t, const json_t *interval, double start)
{
    double at = start - t->origin + fb_json_get_real(interval, "elapsed");
    json_t *link;
    size_t index;
    json_array_foreach (json_object_get(interval, "worst_links"), index, link) {
        double value = fb_json_get_real(link, "median"),
               worst = fb_json_get_real(t->worst, "median");
        if (strcmp(fb_json_get(link, "metric"), t->curve->metric) != 0 || !(value > 0 && at >= 0))
            continue;
        fb_text_add(&t->data, "%.9g %.6g\n", at, value);
        t->last = fmax(t->last, at);
        if (!t->worst || (t->curve->higher_is_better ? value < worst : value > worst))
            t->worst = link;
    }
}

void fb_add_timeline(fb_chart *chart, const fb_results *results, const fb_curve *curve,
                     const char *title)
{
    timeline t = {.curve = curve, .origin = INFINITY};
    const fb_run *end = results->runs + results->run_count;
    size_t series = (size_t)(curve->series - results->series), index;
    json_t *record;
    for (const fb_run *run = results->runs; run < end; run++)
        t.origin = run->series == series ? fmin(t.origin, run->start) : t.origin;
    for (const fb_run *run = results->runs; run < end; run++) {
        json_array_foreach (run->series == series ? run->others : NULL, index, record)
            add_interval(&t, record, run->start);
        /* A blank line breaks the curve between two sweeps. */
        if (t.data.length && !fb_ends_with(t.data.data, "\n\n"))
            fb_text_add(&t.data, "\n");
    }
    if (!t.worst)
        return;
    double unit = t.last > 7200 ? 3600 : t.last > 180 ? 60 : 1;
    FB_AUTO_FREE char *heading = fb_format("%s: the worst link over time", title),
                      *x_name = fb_format("%s since %s",
                                          unit > 60  ? "hours"
                                          : unit > 1 ? "minutes"
                                                     : "seconds",
                                          t.origin > 0 ? fb_utc_word(t.origin).text : "the start"),
                      *y_name = fb_format("%s (%s)", curve->metric, curve->unit),
                      *worst = fb_format("worst of all: %s to %s, %s %s",
                                         fb_json_get(t.worst, "src"), fb_json_get(t.worst, "dst"),
                                         fb_figure_word(fb_json_get_real(t.worst, "median")).text,
                                         curve->unit);
    fb_panel *panel = fb_new_panel(chart, "timeline.gp", heading);
    panel->curves = 1;
    panel->data = t.data;
    fb_panel_set(panel, "x_name", x_name);
    fb_panel_set(panel, "y_name", y_name);
    fb_panel_set(panel, "name", worst);
    fb_text_add(&panel->variables, "unit_seconds = %g\nlast = %.9g\n", unit, fmax(t.last, 1e-3));
}
