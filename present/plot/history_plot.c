#include "present/plot/history_plot.h"

#include "base/units.h"
#include "present/tables/overview.h"
#include "results/model/split_curve.h"
#include "stats/summary.h"

static double greatest_step(const fb_track_row *row)
{
    double greatest = 0;
    for (size_t i = 0; i < row->steps.count; i++)
        greatest = fmax(greatest, fabs(row->steps.items[i].after - row->steps.items[i].before));
    return greatest;
}

static const fb_track_row *row_to_show(const fb_track *track)
{
    const fb_track_row *shown = NULL;
    for (const fb_track_row *row = track->rows; row && row < track->rows + track->row_count; row++)
        if (row->count && (!shown || greatest_step(row) > greatest_step(shown) ||
                           (!shown->steps.count && row->size == fb_quoted_row(row->curve)->size)))
            shown = row;
    return shown;
}

static double only_level(const fb_track_row *row)
{
    FB_AUTO_FREE double *values = fb_alloc(row->count, sizeof *values);
    for (size_t i = 0; i < row->count; i++)
        values[i] = row->nights[i].value;
    return fb_median(values, row->count);
}

static void add_panel(fb_chart *chart, const fb_track *track, const fb_track_row *row)
{
    const fb_step *steps = row->steps.items;
    FB_AUTO_FREE char *title = row->size < 0 ? fb_copy(track->name)
                                             : fb_format("%s at %s bytes", track->name,
                                                         fb_size_word((uint64_t)row->size).text),
                      *y_name = fb_format("%s%s (%s)", row->curve->metric,
                                          fb_part_suffix(row->curve).text, row->curve->unit);
    fb_panel *panel = fb_new_panel(chart, "history.gp", title);
    double level = row->steps.count ? exp(steps->before) : only_level(row);
    panel->curves = 1;
    fb_panel_set(panel, "y_name", y_name);
    fb_text_add(&panel->caption,
                "A dot is the median of one night's launches, and a cross a spike that is left "
                "out. The line is the level. %s is better.",
                row->curve->higher_is_better ? "Higher" : "Lower");
    for (size_t i = 0, next = 0; i < row->count; i++) {
        while (next < row->steps.count && steps[next].place <= i)
            level = exp(steps[next++].after);
        fb_text_add(&panel->data, "%.0f %.6g %.6g %d\n", row->nights[i].time, row->nights[i].value,
                    level, row->steps.spikes[i]);
    }
}

size_t fb_add_history_panels(fb_chart *chart, const fb_history *history, size_t most)
{
    size_t count = 0;
    for (int changed = 1; changed >= 0; changed--) {
        for (const fb_track *track = history->tracks;
             track && track < history->tracks + history->count; track++) {
            const fb_track_row *row = row_to_show(track);
            if (row && (row->steps.count > 0) == changed && count++ < most)
                add_panel(chart, track, row);
        }
    }
    return count - FB_MIN(count, most);
}
