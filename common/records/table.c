#include "records/table.h"

#include "base/units.h"

#include <inttypes.h>
#include <math.h>
#include <stdio.h>

typedef struct line {
    fb_text *out;
    bool is_heading;
} line;

static void add_text(const line *l, const char *heading, int width, const char *value)
{
    fb_text_add(l->out, " %*s", width, l->is_heading ? heading : value);
}

static void add_figure(const line *l, const char *name, const char *unit, double value)
{
    char heading[48];
    int width = snprintf(heading, sizeof heading, *unit ? "%s(%s)" : "%s%s", name, unit);
    add_text(l, heading, width < 10 ? 10 : width, fb_figure_word(value).text);
}

static void add_family_figures(const line *l, const fb_style *style, const fb_point *point)
{
    const fb_metric *second = style->second_metric;
    if (style->second_column)
        add_figure(l, second->column ? second->column : second->name, second->unit,
                   point->second_mean);
    if (style->columns.overlap) {
        add_figure(l, "pure", "us", point->overlap.pure);
        add_figure(l, "overlap", "%", point->overlap.percent);
    }
    if (style->post_time) {
        add_figure(l, "post", "us", point->post_time);
        add_figure(l, "complete", "us", point->completion_time);
    }
    if (style->cpu_time) {
        add_figure(l, "cpu", "us", point->cpu_time);
        add_figure(l, "saved", "%", point->cpu_saved);
    }
    if (style->full) {
        add_figure(l, "min", point->metric->unit, point->min);
        add_figure(l, "max", point->metric->unit, point->max);
    }
    if (style->columns.ranks && !style->sizeless)
        add_figure(l, "bus", "MB/s", point->bus_bandwidth);
    if (style->transmit_size)
        add_text(l, "sent", 10, fb_size_word(point->transmit_size).text);
}

static void add_notes(fb_text *out, const fb_style *style, const fb_point *point)
{
    if (style->names_method && *point->method)
        fb_text_add(out, " %s", point->method);
    if (point->staged)
        fb_text_add(out, " staged");
    if (point->gpudirect)
        fb_text_add(out, " gpudirect");
    if (point->loopback)
        fb_text_add(out, " loopback");
    if (!point->converged && point->batches)
        fb_text_add(out, " unconverged");
    if (point->unsteady)
        fb_text_add(out, " unsteady");
    if (point->disturbed)
        fb_text_add(out, " disturbed");
    if (point->discarded_count)
        fb_text_add(out, " remeasured=%zu", point->discarded_count);
    if (!isnan(point->line_rate_share))
        fb_text_add(out, " line-rate=%.1f%%", 100 * point->line_rate_share);
    if (style->columns.ranks && point->slowest_rank >= 0)
        fb_text_add(out, " slowest=%d@%s", point->slowest_rank, point->slowest_host);
    if (!isnan(point->clock_error))
        fb_text_add(out, " late-starts=%" PRIu64 " clock-error=%.2fus", point->late_starts,
                    point->clock_error);
    if (point->attempt)
        fb_text_add(out, " retest=%d", point->attempt);
    if (*point->remark)
        fb_text_add(out, " %s", point->remark);
}

/* What the row is of. */
static void add_subject(const line *l, const fb_style *style, const fb_point *point)
{
    char text[32] = "-";
    if (point->size >= 0)
        snprintf(text, sizeof text, "%" PRId64, point->size);
    if (style->columns.cores) {
        fb_text_add(l->out, "%-16s", l->is_heading ? "# node" : point->src);
        add_text(l, "core", 7, point->dst);
        return;
    }
    fb_text_add(l->out, "%-10s", l->is_heading ? "# size" : text);
    for (size_t i = 0; i < style->case_count; i++)
        add_text(l, style->cases[i].name, style->cases[i].width, style->cases[i].value);
    if (style->columns.links) {
        add_text(l, "from", 10, point->src);
        add_text(l, "to", 10, point->dst);
    }
}

static void end_line(const line *l, const fb_style *style, const fb_point *point)
{
    add_text(l, "data", 4, point->validated ? "ok" : "BAD");
    fb_text_add(l->out, "  %s", l->is_heading ? "transport" : point->transport);
    if (!l->is_heading)
        add_notes(l->out, style, point);
    fb_text_add(l->out, "\n");
}

static void add_wide_line(const line *l, const fb_style *style, const fb_point *points,
                          size_t count)
{
    add_subject(l, style, points);
    for (const fb_metric *const *metric = style->metrics; *metric; metric++) {
        double value = NAN;
        for (size_t i = 0; i < count; i++)
            value = points[i].metric == *metric ? points[i].mean : value;
        add_figure(l, (*metric)->column ? (*metric)->column : (*metric)->name, (*metric)->unit,
                   value);
    }
    end_line(l, style, points);
}

static void add_line(const line *l, const fb_style *style, const fb_point *point)
{
    char text[32];
    add_subject(l, style, point);
    if (style->columns.mixed) {
        add_text(l, "metric", style->columns.links ? 9 : 26, point->metric->name);
        add_text(l, "unit", 4, point->metric->unit);
    }
    add_figure(l, "mean", point->metric->unit, point->mean);
    add_figure(l, "median", point->metric->unit, point->median);
    double spread =
        100 * fmax(point->high - point->median, point->median - point->low) / point->median;
    snprintf(text, sizeof text, isfinite(spread) ? "%.1f%%" : "-", spread);
    add_text(l, "+-", 6, text);
    if (!style->tail_count)
        add_figure(l, "p99", point->metric->unit, point->p99);
    for (size_t i = 0; i < style->tail_count; i++) {
        snprintf(text, sizeof text, "p%g", style->tails[i]);
        add_figure(l, text, point->metric->unit, point->tails[i]);
    }
    add_family_figures(l, style, point);
    snprintf(text, sizeof text, "%" PRIu64, point->iterations);
    add_text(l, "iterations", 10, text);
    add_figure(l, "floor", "us", point->floor);
    end_line(l, style, point);
}

void fb_table_heading(fb_text *out, const fb_style *style)
{
    static const fb_metric various = {.name = "", .unit = ""};
    fb_point blank = fb_point_empty(FB_NO_SIZE, style->columns.mixed ? &various : style->metric);
    if (style->columns.wide) {
        add_wide_line(&(line){out, true}, style, &blank, 0);
        return;
    }
    fb_text_add(
        out,
        "# +- is the 95%% interval of the median within this launch; launches differ by more\n");
    add_line(&(line){out, true}, style, &blank);
}

void fb_table_row(fb_text *out, const fb_style *style, const fb_point *point)
{
    add_line(&(line){out, false}, style, point);
}

void fb_table_wide_row(fb_text *out, const fb_style *style, const fb_point *points, size_t count)
{
    add_wide_line(&(line){out, false}, style, points, count);
}
