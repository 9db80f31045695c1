#include "present/plot/chart.h"

#include "base/escape.h"
#include "base/units.h"
#include "catalog/cases.h"
#include "present/plot/caption.h"
#include "present/tables/layer_table.h"
#include "present/tables/overview.h"
#include "results/model/patterns.h"
#include "results/model/series_key.h"

#include <float.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

enum { MOST_NAMED_CURVES = 40, MOST_CATEGORY_NAMES = 40, LONGEST_AXIS_NAME = 14 };

/* The curves of one benchmark and metric. */
typedef struct group {
    const fb_curve **curves;
    const fb_series **series;
    size_t count;
    fb_strings names;
    size_t *looks;
    const fb_match **matches; /* for FB_RATIO: a match that a curve is in, or NULL */
} group;

fb_panel *fb_new_panel(fb_chart *chart, const char *script, const char *title)
{
    FB_PUSH(chart->panels, chart->count, (fb_panel){.script = script});
    fb_panel_set(&chart->panels[chart->count - 1], "heading", title);
    return &chart->panels[chart->count - 1];
}

void fb_panel_set(fb_panel *panel, const char *variable, const char *text)
{
    fb_text_add(&panel->variables, "%s = ", variable);
    fb_escape_gnuplot(&panel->variables, text);
    fb_text_add(&panel->variables, "\n");
}

void fb_panel_set_tic(fb_panel *panel, const char *prefix, size_t number, const char *text)
{
    /* gnuplot takes a label with a '%' for a format, and cuts the result at 49 bytes, even within a
     * character. */
    enum { LONGEST_FORMATTED = 40 };
    FB_AUTO(fb_text) label = {0};
    FB_AUTO_FREE char *variable = fb_format("%s_%zu", prefix, number);
    size_t room = strchr(text, '%') ? LONGEST_FORMATTED : SIZE_MAX;
    for (size_t i = 0; text[i]; i++) {
        if (i >= room && (text[i] & 0xc0) != 0x80) {
            fb_text_add(&label, "...");
            break;
        }
        fb_text_add(&label, "%c%s", text[i], text[i] == '%' ? "%" : "");
    }
    fb_panel_set(panel, variable, fb_text_get(&label));
}

static fb_panel *curve_panel(fb_chart *chart, const char *title, const char *x_kind,
                             const char *x_name, const char *y_kind, const char *y_name)
{
    fb_panel *panel = fb_new_panel(chart, "curves.gp", title);
    fb_panel_set(panel, "x_kind", x_kind);
    fb_panel_set(panel, "x_name", x_name);
    /* An overlap of 0% is a result, and a logarithmic axis has no place for it. */
    bool is_share = !strcmp(y_kind, "log") && strstr(y_name, "(%)");
    panel->from_zero = is_share || fb_list_has("bars,clusters", y_kind);
    fb_panel_set(panel, "y_kind", is_share ? "linear" : y_kind);
    fb_panel_set(panel, "y_name", y_name);
    return panel;
}

/* Takes over `points`, and drops a curve that has none. */
static void add_curve(fb_panel *panel, const char *name, size_t look, fb_text *points)
{
    bool crowded = panel->series > MOST_NAMED_CURVES;
    if (points->length && !(crowded && panel->curves)) {
        FB_AUTO_FREE char *variable = fb_format("name_%d", ++panel->curves);
        FB_AUTO_FREE char *all = fb_format("%zu series", panel->series);
        fb_panel_set(panel, variable, crowded && *name ? all : name);
        look = crowded ? 0 : look;
        if (*name)
            fb_map_at(&panel->keys, crowded ? all : name)->number = look;
        fb_text_add(&panel->variables, "colour_%d = %zu\nline_%d = %zu\nbands = %d\n",
                    panel->curves, look / FB_LINE_KINDS + 1, panel->curves,
                    look % FB_LINE_KINDS + 1, !crowded);
        fb_text_add(&panel->data, "# x value low high\n");
    }
    /* One blank line breaks a curve, and two begin the next. */
    if (points->length)
        fb_text_add(&panel->data, "%s\n%s", points->data, crowded ? "" : "\n");
    fb_text_free(points);
}

static void add_point(const fb_panel *panel, fb_text *points, double x, double value, double low,
                      double high)
{
    double least = panel->from_zero ? 0 : DBL_MIN;
    if (value >= least)
        fb_text_add(points, "%.15g %.6g %.6g %.6g\n", x, value, low >= least ? low : value,
                    high >= least ? high : value);
}

static void add_spread(const fb_panel *panel, fb_text *points, double x, const fb_row *row)
{
    fb_spread spread = fb_row_spread(row);
    add_point(panel, points, x, spread.middle, spread.low, spread.high);
}

/* Each curve's name, from the fields that vary, other than `except`. */
static fb_strings curve_names(const group *g, const char *except)
{
    FB_AUTO(fb_strings) fields = fb_varying_fields(g->series, g->count, except);
    fb_strings names = {0};
    for (size_t c = 0; c < g->count; c++) {
        FB_AUTO(fb_text) name = {0};
        fb_add_fields(&name, g->series[c], &fields);
        if (!name.length)
            fb_text_add(&name, "%s", fb_key_value(g->series[c], "transport"));
        fb_add_caveats(&name, g->series[c]);
        fb_strings_add(&names, "%s", fb_text_get(&name));
    }
    return names;
}

static size_t look_of(fb_chart *chart, const char *name)
{
    return fb_map_at(&chart->names, name)->index * FB_LINE_KINDS;
}

/* The colour says what is compared, and the line what carried it. The caller frees them. */
static size_t *looks_of(fb_chart *chart, const group *g)
{
    FB_AUTO(fb_strings) names = curve_names(g, "transport");
    size_t *looks = fb_alloc(g->count, sizeof *looks);
    for (size_t c = 0; c < g->count; c++)
        looks[c] = look_of(chart, names.items[c]) +
                   fb_map_at(&chart->transports, fb_key_value(g->series[c], "transport"))->index %
                       FB_LINE_KINDS;
    return looks;
}

/* Of the launches that a comparison used, if the row is in one. */
static void add_used_spread(const fb_panel *panel, fb_text *points, double x, const fb_row *row,
                            const fb_match *match)
{
    FB_AUTO_FREE fb_sample *used = fb_alloc(row->good, sizeof *used);
    fb_row part = {.size = row->size, .samples = used};
    for (size_t i = 0; match && i < match->count; i++)
        for (size_t k = 0; match->changes[i].size == row->size && k < row->good; k++)
            if (fb_change_uses(&match->changes[i], &row->samples[k]))
                used[part.good++] = row->samples[k];
    add_spread(panel, points, x, part.good ? &part : row);
}

/* For the curve that was added last. Where the byte was not searched for, it is the first size. */
static void mark_rendezvous(fb_panel *panel, const fb_curve *curve)
{
    int64_t exact = curve->series->setup->rendezvous_from,
            size = exact ? exact : fb_protocol_switch(curve);
    if (size <= 0 || panel->series > MOST_NAMED_CURVES)
        return;
    fb_text_add(&panel->variables, "switch_%d = %lld\nswitch_name_%d = '%s%s'\n", panel->curves,
                (long long)size, panel->curves, exact ? "" : "by ",
                fb_size_word((uint64_t)size).text);
    panel->has_switches = true;
}

static const fb_row *row_at(const fb_curve *curve, int64_t size)
{
    for (size_t i = 0; i < curve->row_count; i++)
        if (curve->rows[i].size == size && curve->rows[i].good)
            return &curve->rows[i];
    return NULL;
}

static void name_categories(fb_panel *panel, const fb_strings *names)
{
    size_t step = FB_MAX((names->count + MOST_CATEGORY_NAMES - 1) / MOST_CATEGORY_NAMES, 1);
    for (size_t i = 0; i < names->count; i += step)
        fb_panel_set_tic(panel, "category", i + 1, names->items[i]);
    fb_text_add(&panel->variables, "categories = %zu\ncategory_step = %zu\n", names->count, step);
}

/* Whether there is only one size, or none, so that a curve over sizes would be a dot. */
static bool has_one_size(const group *g)
{
    bool one = true;
    for (size_t c = 0; c < g->count; c++)
        one &= g->curves[c]->row_count == 1 && g->curves[c]->rows->size == g->curves[0]->rows->size;
    return one || g->curves[0]->rows->size == FB_NO_SIZE;
}

/* The strictest that is fixed and holds for all the curves, or NaN. */
static double limit_at(const fb_rules *rules, const fb_curve *curve, int64_t size)
{
    double strictest = NAN;
    for (size_t i = 0; rules && i < rules->count; i++) {
        const fb_rule *rule = &rules->items[i];
        const fb_limit *limit = &rule->limit;
        if (!strcmp(rule->benchmark, curve->series->benchmark) && limit->kind == FB_ABSOLUTE &&
            (!*limit->metric || !strcmp(limit->metric, curve->metric)) &&
            !strcmp(limit->unit, curve->unit) && size >= rule->min_size && size <= rule->max_size &&
            !rule->where.count && !rule->node_limit_count && rule->statistic <= FB_P50)
            strictest = (limit->at_most ? fmin : fmax)(strictest, limit->value);
    }
    return strictest;
}

static void add_limit(fb_panel *panel, fb_text *points, double x, double limit)
{
    add_point(panel, points, x, limit, limit, limit);
}

static void add_sizes(fb_chart *chart, const group *g, const fb_rules *rules, const char *title,
                      const char *y_name)
{
    const fb_curve *first = g->curves[0];
    fb_text limits = {0};
    bool bars = has_one_size(g);
    fb_panel *panel =
        curve_panel(chart, title, bars ? "category" : "size", bars ? "" : "message size (bytes)",
                    bars ? "bars" : "log", y_name);
    panel->series = g->count;
    for (const fb_row *row = first->rows;
         g->count <= MOST_NAMED_CURVES && row < first->rows + first->row_count; row++)
        add_limit(panel, &limits, bars ? (double)g->count + 1 : (double)row->size,
                  limit_at(rules, first, row->size));
    FB_AUTO(fb_strings) transports = {0};
    bool mixed = false;
    for (size_t c = 0; c < g->count; c++) {
        const fb_curve *curve = g->curves[c];
        fb_text points = {0};
        for (const fb_row *row = curve->rows; row < curve->rows + curve->row_count; row++)
            add_used_spread(panel, &points, bars ? (double)c + 1 : (double)row->size, row,
                            g->matches[c]);
        bool drawn = points.length;
        add_curve(panel, g->names.items[c], g->looks[c], &points);
        if (drawn && !bars)
            mark_rendezvous(panel, curve);
        fb_strings_add(&transports, "%s", fb_key_value(g->series[c], "transport"));
        mixed |= strcmp(transports.items[c], transports.items[0]) != 0;
    }
    /* A bar has no kind of line. */
    if (bars && mixed)
        name_categories(panel, &transports);
    if (bars)
        fb_text_add(&panel->variables, "categories = %zu\nnamed_by_key = %d\n",
                    g->count + (limits.length > 0), !mixed);
    add_curve(panel, "the limit", limits.length ? look_of(chart, "the limit") : 0, &limits);
}

static void add_ratios(fb_chart *chart, const group *g, const fb_comparison *comparison)
{
    FB_AUTO_FREE char *y_name = fb_format(
        "ratio to %s",
        strlen(comparison->sides->name) > LONGEST_AXIS_NAME ? "the base" : comparison->sides->name);
    bool sizeless = has_one_size(g);
    fb_panel *panel = curve_panel(chart, "", sizeless ? "category" : "size",
                                  sizeless ? "" : "message size (bytes)", "ratio", y_name);
    if (sizeless)
        fb_text_add(&panel->variables, "categories = %zu\nnamed_by_key = 1\n", g->count);
    fb_text_add(&panel->caption,
                "Ratios to %s, from the same launches, with their 95%% interval. The dotted lines "
                "across are %g%% either way.",
                comparison->sides->name, 100 * comparison->threshold);
    panel->joined = true;
    panel->series = g->count;
    fb_text_add(&panel->variables, "threshold = %g\n", comparison->threshold);
    for (size_t c = 0; c < g->count; c++) {
        const fb_match *match =
            g->matches[c] && g->matches[c]->new->series == g->series[c] ? g->matches[c] : NULL;
        fb_text points = {0};
        for (size_t i = 0; match && i < match->count; i++) {
            const fb_change *change = &match->changes[i];
            add_point(panel, &points, sizeless ? (double)c + 1 : (double)change->size,
                      change->ratio, change->interval.low, change->interval.high);
        }
        add_curve(panel, "", g->looks[c], &points);
    }
}

/* Where a curve's row goes in a plot across the values of a field. */
typedef struct place {
    size_t line, value;
    const fb_row *row;
} place;

static int by_line_and_value(const void *first, const void *second)
{
    const place *a = first, *b = second;
    return a->line != b->line ? FB_ORDER(a->line, b->line) : FB_ORDER(a->value, b->value);
}

/* A line for each series that differs only in `field`, whose values run along the axis. */
static void add_across(fb_chart *chart, const group *g, const char *field, const fb_strings *values,
                       int64_t size, bool numeric)
{
    fb_panel *panel = &chart->panels[chart->count - 1];
    FB_AUTO(fb_strings) names = curve_names(g, field);
    FB_AUTO(fb_map) lines = {0}, positions = {0};
    FB_AUTO_FREE place *places = fb_alloc(g->count, sizeof *places);
    size_t count = 0;
    for (size_t v = 0; v < values->count; v++)
        fb_map_add(&positions, values->items[v]);
    for (size_t c = 0; c < g->count; c++) {
        size_t line = fb_map_at(&lines, names.items[c])->index;
        const fb_entry *value = fb_map_find(&positions, fb_key_value(g->series[c], field));
        const fb_row *row = row_at(g->curves[c], size);
        if (value && row)
            places[count++] = (place){line, value->index, row};
    }
    fb_sort(places, count, sizeof *places, by_line_and_value);
    panel->series = lines.count;
    for (size_t line = 0, i = 0; line < lines.count; line++) {
        const char *name = lines.entries[line]->key;
        fb_text points = {0};
        for (; i < count && places[i].line == line; i++) {
            size_t v = places[i].value;
            add_spread(panel, &points, numeric ? strtod(values->items[v], NULL) : (double)v + 1,
                       places[i].row);
        }
        add_curve(panel, name, look_of(chart, name), &points);
    }
}

static void add_trend(fb_chart *chart, const group *g, const fb_chart_request *request,
                      const char *title, const char *y_name, int64_t size)
{
    bool scaling = request->kind == FB_SCALING;
    const char *field = scaling ? "ranks" : request->comparison->field;
    FB_AUTO(fb_strings) values = fb_field_values(request->results, field);
    fb_panel *panel = curve_panel(chart, title, scaling ? "count" : "category",
                                  fb_field_name(field), "log", y_name);
    if (scaling || !request->results->plans.count)
        fb_strings_sort(&values);
    if (!scaling)
        name_categories(panel, &values);
    add_across(chart, g, field, &values, size, scaling);
    fb_text limits = {0};
    for (size_t i = 0;
         scaling && panel->curves && panel->series <= MOST_NAMED_CURVES && i < values.count; i++)
        add_limit(panel, &limits, strtod(values.items[i], NULL),
                  limit_at(request->rules, g->curves[0], size));
    add_curve(panel, "the limit", limits.length ? look_of(chart, "the limit") : 0, &limits);
}

/* The parameter, such as a queue's depth, whose counts the benchmark goes through; or NULL. */
static char *counted_case(const group *g, const fb_results *results)
{
    const fb_benchmark *benchmark;
    fb_error unknown;
    if (fb_find_benchmark(g->series[0]->benchmark, &benchmark, &unknown))
        return NULL;
    for (const fb_option *own = benchmark->own_options; own && own->name; own++) {
        FB_AUTO_FREE char *field = fb_format("params.%s", own->name);
        FB_AUTO(fb_strings) values = fb_field_values(results, field);
        if (own->read == fb_read_cases && own->high && values.count > 2)
            return fb_copy(field);
    }
    return NULL;
}

static void add_cases(fb_chart *chart, const group *g, const fb_results *results, const char *field,
                      const char *title, const char *y_name, int64_t size)
{
    FB_AUTO(fb_strings) values = fb_field_values(results, field);
    fb_strings_sort(&values);
    curve_panel(chart, title, "size", fb_field_name(field), "log", y_name);
    add_across(chart, g, field, &values, size, true);
}

static int by_node_and_core(const void *first, const void *second)
{
    const fb_sample *a = first, *b = second;
    return a->src != b->src   ? strverscmp(a->src, b->src)
           : a->dst != b->dst ? strverscmp(a->dst, b->dst)
                              : FB_ORDER(a->figures[FB_MEAN], b->figures[FB_MEAN]);
}

/* A line for each node along its cores, at the median launch. */
static void add_cores(fb_chart *chart, const group *g, const char *title, const char *y_name)
{
    fb_panel *panel = curve_panel(chart, title, "category", "core", "log", y_name);
    FB_AUTO(fb_map) seen = {0}, lines = {0};
    for (size_t c = 0; c < g->count; c++) {
        for (const fb_sample *s = g->curves[c]->rows->samples;
             s < g->curves[c]->rows->samples + g->curves[c]->rows->good; s++) {
            FB_AUTO_FREE char *line = fb_format("%zu %s", c, s->src);
            fb_map_add(&seen, s->dst);
            fb_map_add(&lines, line);
        }
    }
    FB_AUTO(fb_strings) cores = fb_map_sorted_keys(&seen);
    for (size_t i = 0; i < cores.count; i++)
        fb_map_at(&seen, cores.items[i])->number = i + 1;
    name_categories(panel, &cores);
    panel->series = lines.count;
    for (size_t c = 0; c < g->count; c++) {
        size_t count = g->curves[c]->rows->good;
        FB_AUTO_FREE fb_sample *all =
            memcpy(fb_alloc(count, sizeof *all), g->curves[c]->rows->samples, count * sizeof *all);
        fb_text points = {0};
        fb_sort(all, count, sizeof *all, by_node_and_core);
        for (size_t first = 0, end; first < count; first = end) {
            for (end = first;
                 end < count && all[end].src == all[first].src && all[end].dst == all[first].dst;)
                end++;
            add_point(panel, &points, (double)fb_map_at(&seen, all[first].dst)->number,
                      all[(first + end) / 2].figures[FB_MEAN], all[first].figures[FB_MEAN],
                      all[end - 1].figures[FB_MEAN]);
            if (end < count && all[end].src == all[first].src)
                continue;
            FB_AUTO_FREE char *name =
                fb_format("%s %s", all[first].src, g->count > 1 ? g->names.items[c] : "");
            add_curve(panel, name, look_of(chart, name), &points);
        }
    }
}

static void add_distribution(fb_chart *chart, const group *g, const char *title, const char *y_name,
                             int64_t size)
{
    FB_AUTO(fb_strings) names = fb_split("p50,p90,p99,worst", ",");
    fb_panel *panel = curve_panel(chart, title, "category", "single iterations, from the fast end",
                                  "log", y_name);
    panel->series = g->count;
    name_categories(panel, &names);
    for (size_t c = 0; c < g->count; c++) {
        const fb_row *row = row_at(g->curves[c], size);
        FB_AUTO_FREE double *values = fb_alloc(row ? row->good : 0, sizeof *values);
        fb_text points = {0};
        for (size_t statistic = FB_P50; row && statistic <= FB_WORST; statistic++) {
            size_t count = 0;
            for (size_t i = 0; i < row->good; i++)
                if (!isnan(row->samples[i].figures[statistic]))
                    values[count++] = row->samples[i].figures[statistic];
            double middle = fb_median(values, count);
            add_point(panel, &points, (double)(statistic - FB_P50 + 1), middle,
                      fb_percentile(values, count, 25), fb_percentile(values, count, 75));
        }
        add_curve(panel, g->names.items[c], g->looks[c], &points);
    }
}

/* The patterns that took longest in any series, side by side. */
static void add_patterns(fb_chart *chart, const group *g, const fb_results *results)
{
    enum { MOST_PATTERNS = 8 };
    FB_AUTO_FREE fb_profile *profiles = fb_alloc(g->count, sizeof *profiles);
    FB_AUTO(fb_profile) longest = {0};
    FB_AUTO(fb_strings) names = {0};
    for (size_t c = 0; c < g->count; c++) {
        fb_typical_profile(results, g->series[c], &profiles[c]);
        for (size_t i = 0; i < FB_MIN(profiles[c].pattern_count, MOST_PATTERNS); i++)
            if (!fb_like_pattern(&longest, &profiles[c].patterns[i]))
                FB_PUSH(longest.patterns, longest.pattern_count, profiles[c].patterns[i]);
    }
    fb_profile_sort(&longest);
    for (size_t i = 0; i < FB_MIN(longest.pattern_count, MOST_PATTERNS); i++) {
        FB_AUTO_FREE char *name = fb_pattern_name(&longest.patterns[i]);
        fb_strings_add(&names, "%s", name);
    }
    fb_panel *panel = names.count ? curve_panel(chart, "where a rank's time in MPI goes",
                                                "category", "", "clusters", "time (seconds)")
                                  : NULL;
    if (panel)
        name_categories(panel, &names);
    for (size_t c = 0; c < g->count; c++) {
        fb_text points = {0};
        for (size_t i = 0; i < names.count; i++) {
            const fb_call_pattern *like = fb_like_pattern(&profiles[c], &longest.patterns[i]);
            double seconds = like ? like->seconds : 0;
            add_point(panel, &points, (double)i + 1, seconds, seconds, seconds);
        }
        if (panel)
            add_curve(panel, g->names.items[c], g->looks[c], &points);
        fb_profile_free(&profiles[c]);
    }
}

static void free_panel(fb_panel *panel)
{
    fb_text_free(&panel->variables);
    fb_text_free(&panel->data);
    fb_text_free(&panel->caption);
    fb_map_free(&panel->keys);
}

static void add_group(fb_chart *chart, const group *g, const fb_chart_request *request)
{
    const fb_curve *first = g->curves[0];
    bool bars = request->kind < FB_TREND && has_one_size(g);
    int64_t size = request->size != FB_NO_SIZE && first->rows->size != FB_NO_SIZE && !bars
                       ? request->size
                       : fb_quoted_row(first)->size;
    bool one_size = !first->has_links && (request->kind >= FB_TREND || bars) && size != FB_NO_SIZE;
    FB_AUTO_FREE char *title =
        fb_panel_title(g->series, first->has_links ? 0 : g->count, one_size ? size : FB_NO_SIZE);
    FB_AUTO_FREE char *y_name = fb_format("%s (%s)", first->metric, first->unit);
    FB_AUTO_FREE char *cases =
        request->kind == FB_SIZES && bars ? counted_case(g, request->results) : NULL;
    size_t before = chart->count;
    if (first->has_links) {
        for (size_t c = 0; c < g->count; c++) {
            FB_AUTO_FREE char *full = fb_format("%s %s", title, g->names.items[c]);
            fb_add_heat_map(chart, request->results, g->curves[c], full);
            fb_add_timeline(chart, request->results, g->curves[c], full);
        }
    } else if (first->has_cores && request->kind == FB_SIZES) {
        add_cores(chart, g, title, y_name);
    } else if (cases) {
        add_cases(chart, g, request->results, cases, title, y_name, size);
    } else if (request->kind == FB_TREND || request->kind == FB_SCALING) {
        add_trend(chart, g, request, title, y_name, size);
    } else if (request->kind == FB_DISTRIBUTION) {
        add_distribution(chart, g, title, y_name, size);
    } else if (request->kind != FB_HEAT_MAP) {
        add_sizes(chart, g, request->comparison ? NULL : request->rules, title, y_name);
        if (request->kind == FB_RATIO)
            add_ratios(chart, g, request->comparison);
        if (strcmp(first->metric, fb_mpi_time_metric.name) != 0)
            add_patterns(chart, g, request->results);
    }
    /* gnuplot cannot draw an empty panel. */
    while (chart->count > before && !chart->panels[chart->count - 1].data.length)
        free_panel(&chart->panels[--chart->count]);
    if (chart->count > before && !first->has_links)
        fb_add_caption(&chart->panels[before].caption, g->curves, g->count, false);
}

static bool share_a_panel(const fb_curve *a, const fb_curve *b)
{
    return a->series->benchmark == b->series->benchmark && a->metric == b->metric &&
           a->unit == b->unit;
}

static bool is_chosen(const fb_strings *chosen, const char *name)
{
    return !chosen->count || fb_strings_find(chosen, name) >= 0;
}

const fb_curve **fb_chosen_curves(const fb_chart_request *request, size_t *count)
{
    size_t all;
    const fb_curve **curves = fb_sorted_curves(request->results, &all);
    *count = 0;
    for (size_t c = 0; c < all; c++)
        if (is_chosen(&request->benchmarks, curves[c]->series->benchmark) &&
            is_chosen(&request->transports, fb_key_value(curves[c]->series, "transport")))
            curves[(*count)++] = curves[c];
    return curves;
}

/* The gap between two curves is what the upper layer adds. */
static void add_stack(fb_chart *chart, const fb_layer_stack *stack, const char *title,
                      bool as_shares)
{
    const fb_curve *top = stack->layers[stack->count - 1];
    FB_AUTO_FREE char *share = fb_format("share of %s (%%)", top->series->setup->api);
    fb_panel *panel = curve_panel(chart, title, "size", "message size (bytes)", "log",
                                  as_shares ? share : "time of a message (us)");
    panel->joined = as_shares;
    for (size_t i = 0; i < stack->count; i++) {
        const char *api = stack->layers[i]->series->setup->api;
        fb_text points = {0};
        for (const fb_row *row = top->rows; row < top->rows + top->row_count; row++) {
            double time = fb_message_time_at(stack->layers[i], row->size);
            time = as_shares ? 100 * time / fb_message_time_at(top, row->size) : time;
            add_point(panel, &points, (double)row->size, time, time, time);
        }
        add_curve(panel, as_shares ? "" : api, look_of(chart, api), &points);
    }
    if (!panel->data.length)
        free_panel(&chart->panels[--chart->count]);
    else if (!as_shares)
        fb_add_caption(&panel->caption, stack->layers, stack->count, true);
}

static void add_layers(fb_chart *chart, const fb_curve *const *curves, size_t curve_count)
{
    size_t count;
    FB_AUTO_FREE fb_layer_stack *stacks = fb_find_stacks(curves, curve_count, &count);
    for (size_t s = 0; s < count; s++) {
        FB_AUTO_FREE char *title = fb_stack_name(stacks, count, s);
        add_stack(chart, &stacks[s], title, false);
        add_stack(chart, &stacks[s], "", true);
    }
    if (count)
        fb_add_caption(&chart->caption, curves, curve_count, true);
}

void fb_add_panels(fb_chart *chart, const fb_chart_request *request)
{
    const fb_results *results = request->results;
    size_t count;
    FB_AUTO_FREE const fb_curve **curves = fb_chosen_curves(request, &count);
    if (request->kind == FB_LAYERED) {
        add_layers(chart, curves, count);
        return;
    }
    FB_AUTO_FREE const fb_series **series = fb_alloc(count, sizeof(fb_series *));
    FB_AUTO_FREE const fb_match **by_curve = fb_alloc(results->curve_count, sizeof(fb_match *));
    FB_AUTO_FREE const fb_match **matches = fb_alloc(count, sizeof(fb_match *));
    for (size_t m = 0; request->kind == FB_RATIO && m < request->comparison->match_count; m++) {
        const fb_match *match = &request->comparison->matches[m];
        /* A heat map has no ratios, and the part of a curve no place among the curves. */
        const fb_curve *new = match->new;
        if (new->has_cores)
            new = fb_find_curve(results, new->series, new->metric, new->unit);
        if (!new->path)
            by_curve[new - results->curves] = match;
        if (!match->base->path && !match->base->has_cores &&
            !by_curve[match->base - results->curves])
            by_curve[match->base - results->curves] = match;
    }
    for (size_t c = 0; c < count; c++) {
        series[c] = curves[c]->series;
        matches[c] = by_curve[curves[c] - results->curves];
    }
    for (size_t first = 0, end; first < count; first = end) {
        for (end = first + 1; end < count && share_a_panel(curves[first], curves[end]);)
            end++;
        group g = {.curves = curves + first,
                   .series = series + first,
                   .matches = matches + first,
                   .count = end - first};
        g.names = curve_names(&g, NULL);
        g.looks = looks_of(chart, &g);
        add_group(chart, &g, request);
        fb_strings_free(&g.names);
        free(g.looks);
    }
    if (count && !chart->caption.length && !curves[0]->has_links)
        fb_add_caption(&chart->caption, curves, count, false);
}

void fb_chart_free(fb_chart *chart)
{
    for (size_t i = 0; i < chart->count; i++)
        free_panel(&chart->panels[i]);
    free(chart->panels);
    fb_map_free(&chart->names);
    fb_map_free(&chart->transports);
    fb_text_free(&chart->caption);
    *chart = (fb_chart){0};
}
