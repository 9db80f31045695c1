/* The worst link of a sweep with --duration, over time. */
#include "base/utc.h"
#include "present/plot/chart.h"

#include <string.h>

typedef struct timeline {
    const fb_curve *curve;
    double origin, last; /* seconds since 1970, and since the origin */
    fb_worst_link worst;
    fb_text data;
} timeline;

static void add_sweep(timeline *t, const fb_run *run)
{
    size_t count, length = t->data.length;
    FB_AUTO_FREE fb_worst_link *links = fb_worst_links(run, &count);
    for (size_t i = 0; i < count; i++) {
        double at = run->start - t->origin + links[i].elapsed, value = links[i].median;
        if (strcmp(links[i].metric, t->curve->metric) != 0 || !(value > 0 && at >= 0))
            continue;
        fb_text_add(&t->data, "%.9g %.6g\n", at, value);
        t->last = fmax(t->last, at);
        if (!t->worst.src ||
            (t->curve->higher_is_better ? value < t->worst.median : value > t->worst.median))
            t->worst = links[i];
    }
    /* A blank line breaks the curve between two sweeps. */
    if (t->data.length > length)
        fb_text_add(&t->data, "\n");
}

void fb_add_timeline(fb_chart *chart, const fb_results *results, const fb_curve *curve,
                     const char *title)
{
    timeline t = {.curve = curve, .origin = INFINITY};
    size_t series = (size_t)(curve->series - results->series);
    FB_FOR_RUNS (run, results)
        t.origin = run->series == series ? fmin(t.origin, run->start) : t.origin;
    FB_FOR_RUNS (run, results)
        if (run->series == series && !run->doubts)
            add_sweep(&t, run);
    if (!t.worst.src)
        return;
    double unit = t.last > 7200 ? 3600 : t.last > 180 ? 60 : 1;
    FB_AUTO_FREE char *heading = fb_format("%s: the worst link over time", title),
                      *x_name = fb_format("%s since %s",
                                          unit > 60  ? "hours"
                                          : unit > 1 ? "minutes"
                                                     : "seconds",
                                          t.origin > 0 ? fb_utc_word(t.origin).text : "the start"),
                      *y_name = fb_format("%s (%s)", curve->metric, curve->unit),
                      *worst = fb_format("worst of all: %s to %s, %s %s", t.worst.src, t.worst.dst,
                                         fb_figure_word(t.worst.median).text, curve->unit);
    fb_panel *panel = fb_new_panel(chart, "timeline.gp", heading);
    panel->curves = 1;
    panel->data = t.data;
    fb_panel_set(panel, "x_name", x_name);
    fb_panel_set(panel, "y_name", y_name);
    fb_panel_set(panel, "name", worst);
    fb_text_add(&panel->variables, "unit_seconds = %g\nlast = %.9g\n", unit, fmax(t.last, 1e-3));
}
