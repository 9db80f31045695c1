#include "results/model/results.h"

#include "base/alloc.h"
#include "catalog/catalog.h"
#include "catalog/selection.h"
#include "formats/figure_units.h"
#include "results/logs/logs.h"
#include "results/model/impossible_figures.h"
#include "results/model/quoted_points.h"
#include "results/model/retests.h"
#include "results/model/split_curve.h"
#include "results/points/side_metrics.h"
#include "results/read/duplicate_runs.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

typedef struct loader {
    fb_results *results;
    fb_line_rates *rates; /* of each run */
    fb_map grids;         /* by run and route */
    json_t *plan;         /* of the file being read; borrowed */
} loader;

static const char *intern(fb_results *results, const char *string)
{
    return *string ? fb_map_at(&results->strings, string)->key : "";
}

static const char *intern_end(fb_results *results, const char *name, uint32_t *place)
{
    const fb_entry *entry = *name ? fb_map_at(&results->strings, name) : NULL;
    *place = entry ? (uint32_t)entry->index : 0;
    return entry ? entry->key : "";
}

static void put_shown(json_t *fields, const char *prefix, const char *name, const json_t *value)
{
    fb_text text = {0};
    char *key = fb_format("%s%s", prefix, name);
    fb_json_show(&text, value);
    if (text.length || json_is_string(value))
        json_object_set_new(fields, key, fb_json_string(fb_text_get(&text)));
    free(key);
    fb_text_free(&text);
}

static char *families_used(const json_t *transport)
{
    fb_strings families = {0};
    const json_t *used = json_object_get(transport, "used");
    for (size_t i = 0; i < json_array_size(used); i++) {
        const char *name = json_string_value(json_array_get(used, i));
        if (name && !fb_list_has("none,unknown", name))
            fb_strings_add_once(&families, fb_transport_family(name));
    }
    fb_strings_sort(&families);
    char *list = fb_strings_join(&families, ",");
    fb_strings_free(&families);
    return list;
}

static json_t *series_key(const json_t *run)
{
    const json_t *transport = json_object_get(run, "transport"),
                 *stack = json_object_get(run, "stack");
    json_t *fields = json_object(), *value;
    const char *name, *requested = fb_json_get(transport, "requested");
    char *carrier = families_used(transport);
    put_shown(fields, "", "benchmark", json_object_get(run, "benchmark"));
    fb_json_put(fields, "transport", *requested ? requested : carrier);
    put_shown(fields, "", "api", json_object_get(run, "api"));
    if (fb_json_get_count(run, "ranks"))
        put_shown(fields, "", "ranks", json_object_get(run, "ranks"));
    json_object_foreach (json_object_get(run, "labels"), name, value)
        put_shown(fields, "labels.", name, value);
    json_object_foreach (json_object_get(run, "params"), name, value)
        put_shown(fields, "params.", name, value);
    fb_json_put(fields, "carrier", carrier);
    fb_json_put(fields, "stack.ucx", fb_json_get(stack, "ucx"));
    fb_json_put(fields, "stack.mpi", fb_json_get(stack, "mpi"));
    fb_json_put(fields, "stack.source",
                fb_json_get_flag(run, "simulated")       ? "simulated"
                : fb_json_get_flag(run, "host_fallback") ? "host_fallback"
                                                         : fb_json_get(run, "imported"));
    free(carrier);
    return fields;
}

char *fb_key_text(const json_t *fields)
{
    char *key = json_dumps(fields, JSON_COMPACT | JSON_SORT_KEYS);
    return key ? key : fb_copy("");
}

static size_t series_for(fb_results *results, json_t *record)
{
    json_t *fields = series_key(record);
    char *key = fb_key_text(fields);
    const fb_entry *entry = fb_map_at(&results->series_index, key);
    if (entry->index == results->series_count) {
        FB_PUSH(results->series, results->series_count,
                (fb_series){.key = json_incref(fields),
                            .key_text = entry->key,
                            .record = record,
                            .benchmark = intern(results, fb_json_get(record, "benchmark")),
                            .simulated = fb_json_get_flag(record, "simulated"),
                            .partial = true});
    }
    json_decref(fields);
    free(key);
    return entry->index;
}

static bool drop_run(void *state, size_t run)
{
    ((loader *)state)->results->runs[run].removed = true;
    return true;
}

/* A log can have very many like runs, and a series' key is slow to work out. */
static bool is_like_a_recent_run(const fb_results *results, const json_t *record, fb_run *run)
{
    for (size_t back = 1; back <= FB_MIN(results->run_count, 8); back++) {
        const fb_run *recent = &results->runs[results->run_count - back];
        if (fb_same_but_for_id(recent->record, record)) {
            run->series = recent->series;
            run->record = json_incref(recent->record);
            return true;
        }
    }
    return false;
}

static void place_run(fb_results *results, json_t *original, fb_run *run)
{
    json_auto_t *record = json_copy(original);
    json_object_del(record, "run");
    json_object_del(record, "time");
    run->series = series_for(results, record);
    fb_series *series = &results->series[run->series];
    series->partial &= json_object_get(record, "imported") || json_object_get(record, "stand_in");
    if (!json_equal(series->record, record))
        series->record = record;
    run->record = json_incref(series->record);
}

static size_t on_run(void *state, json_t *record, const char *path)
{
    loader *l = state;
    fb_results *results = l->results;
    fb_run run = {.status = "incomplete",
                  .time = intern(results, fb_json_get(record, "time")),
                  .path = intern(results, path)};
    if (!is_like_a_recent_run(results, record, &run))
        place_run(results, record, &run);
    l->rates = fb_grow(l->rates, results->run_count, sizeof *l->rates);
    fb_line_rates_open(&l->rates[results->run_count], run.record);
    FB_PUSH(results->runs, results->run_count, run);
    return results->run_count - 1;
}

static void add_sample(loader *l, size_t run, const fb_parsed_point *point, bool side)
{
    fb_results *results = l->results;
    const double *numbers = point->numbers;
    const fb_unit *known = fb_find_unit(point->strings[FB_UNIT]);
    const char *unit = known ? known->base : point->strings[FB_UNIT];
    double factor = known ? known->factor : 1;
    fb_sample sample = {
        .floor = numbers[FB_FLOOR] > 0 && numbers[FB_FLOOR] < 1e30 ? (float)numbers[FB_FLOOR] : NAN,
        .line_rate_share =
            isnan(numbers[FB_SHARE]) ? NAN : (float)FB_CLAMP(numbers[FB_SHARE], 0, 1e30),
        .size = isnan(numbers[FB_SIZE]) ? FB_NO_SIZE : (int64_t)numbers[FB_SIZE],
        .metric = intern(results, point->strings[FB_METRIC]),
        .unit = intern(results, unit),
        .transport = intern(results, point->strings[FB_TRANSPORT]),
        .protocol = intern(results, point->strings[FB_PROTOCOL]),
        .sent_as = intern(results, point->strings[FB_SENT_AS]),
        .devices = intern(results, point->strings[FB_DEVICES]),
        .loopback = point->loopback,
        .side = side,
        .run = (uint32_t)run,
        .series = (uint32_t)results->runs[run].series,
        .validated = point->validated,
        .unsteady = point->unsteady,
        .disturbed = point->disturbed,
        .attempt = numbers[FB_ATTEMPT] >= 1 ? (uint8_t)fmin(numbers[FB_ATTEMPT], 255) : 0,
    };
    for (int i = 0; i < FB_STATISTIC_COUNT; i++)
        sample.figures[i] =
            numbers[i] >= 0 && isfinite(numbers[i] * factor) ? numbers[i] * factor : NAN;
    sample.src = intern_end(results, point->strings[FB_SRC], &sample.ends[0]);
    sample.dst = *sample.src ? intern_end(results, point->strings[FB_DST], &sample.ends[1]) : "";
    sample.src = *sample.dst ? sample.src : "";
    fb_check_possible(&sample, numbers[FB_MEDIAN] * factor, &l->rates[run]);
    FB_PUSH(results->samples, results->sample_count, sample);
}

static void on_point(void *state, size_t run, const fb_parsed_point *point,
                     FB_UNUSED json_t *record)
{
    fb_parsed_point side;
    add_sample(state, run, point, false);
    for (const fb_metric *const *metric = fb_side_metrics; *metric; metric++)
        if (fb_side_point(point, *metric, &side))
            add_sample(state, run, &side, true);
}

static bool higher_is_better(const char *benchmark, const fb_sample *sample);

static void on_round(void *state, size_t run, fb_parsed_round *round)
{
    loader *l = state;
    fb_results *results = l->results;
    const fb_parsed_point *like = &round->like;
    const fb_unit *unit = fb_find_unit(like->strings[FB_UNIT]);
    FB_AUTO_FREE char *key =
        fb_format("%zu %.17g %s %s %s %s %d%d%d %g", run, like->numbers[FB_SIZE],
                  like->strings[FB_METRIC], like->strings[FB_UNIT], like->strings[FB_TRANSPORT],
                  like->strings[FB_DEVICES], like->validated, like->loopback, round->round_trip,
                  fb_json_get_real(round->record, "line_rate"));
    fb_entry *grid = fb_map_at(&l->grids, key);
    for (int i = 0; unit && unit->factor != 1 && i < FB_ROUND_ARRAYS; i++)
        for (int place = 0; round->arrays[i] && place < round->ends; place++)
            round->arrays[i][place] *= (float)unit->factor;
    if (!grid->pointer) {
        uint32_t *names = fb_alloc((size_t)round->ends, sizeof *names);
        for (size_t place = 0; place < (size_t)round->ends; place++)
            intern_end(results, json_string_value(json_array_get(round->names, place)),
                       &names[place]);
        add_sample(l, run, like, false);
        fb_sample *sample = &results->samples[results->sample_count - 1];
        sample->src = sample->dst = "";
        grid->pointer = sample->grid = fb_link_grid_new(
            round, names, higher_is_better(results->series[sample->series].benchmark, sample));
        sample->grid->index = results->grid_count;
        FB_PUSH(results->grids, results->grid_count, sample->grid);
        results->runs[run].compact = true;
    }
    fb_link_grid_add(grid->pointer, round);
}

static void on_file(void *state, const char *path)
{
    loader *l = state;
    FB_AUTO_FREE char *folder = fb_format("%.*s", (int)(basename(path) - path), path);
    fb_strings_add(&l->results->files, "%s", path);
    if (l->plan)
        json_object_set_nocheck(l->results->plans, folder, l->plan);
    l->plan = NULL;
}

/* A crash afterwards does not hide wrong data or a missing transport, and nothing undoes a failure.
 */
static bool replaces(const char *status, const char *earlier)
{
    return !strcmp(earlier, "incomplete") ||
           (strcmp(status, "ok") != 0 && !fb_list_has("corrupt,unavailable", earlier));
}

static void on_other(void *state, size_t run, json_t *record)
{
    loader *l = state;
    fb_results *results = l->results;
    const char *type = fb_json_get(record, "type"), *status = fb_json_get(record, "status");
    fb_run *owner = run < results->run_count ? &results->runs[run] : NULL;
    if (!strcmp(type, "plan") && !results->plan)
        results->plan = json_incref(record);
    if (!strcmp(type, "plan") && !owner)
        l->plan = record;
    if (owner && fb_sets_status(record) && replaces(status, owner->status))
        owner->status = intern(results, status);
    if (owner && !owner->ports && !owner->warnings && !strcmp(type, "end")) {
        owner->ports = json_incref(json_object_get(record, "ports"));
        owner->warnings = json_incref(json_object_get(record, "warnings"));
        owner->error = intern(results, fb_json_get(record, "error"));
        owner->complete = fb_json_get_flag(record, "complete");
        fb_line_rates_free(&l->rates[run]);
    }
    if (owner && !strcmp(type, "ports"))
        fb_line_rates_add(&l->rates[run], record);
    if (owner && !strcmp(type, "stopped") && !strcmp(owner->status, "incomplete"))
        owner->status = "stopped";
    if (!fb_list_has("plan,retest,unread,launch,stopped,node,link,interval,ports,gpu", type))
        return;
    if (owner && !owner->others)
        owner->others = json_array();
    json_array_append(owner ? owner->others : results->others, record);
}

static void free_run(fb_run *run)
{
    json_decref(run->record);
    json_decref(run->ports);
    json_decref(run->warnings);
    json_decref(run->others);
}

static void remove_runs(fb_results *results)
{
    uint32_t *places = fb_alloc(results->run_count, sizeof *places), runs = 0;
    size_t samples = 0;
    for (size_t i = 0; i < results->run_count; i++) {
        places[i] = results->runs[i].removed ? FB_NO_SAMPLE_RUN : runs;
        if (results->runs[i].removed)
            free_run(&results->runs[i]);
        else
            results->runs[runs++] = results->runs[i];
    }
    for (size_t i = 0; i < results->sample_count; i++) {
        uint32_t *run = &results->samples[i].run;
        *run = *run == FB_NO_SAMPLE_RUN ? *run : places[*run];
        if (*run != FB_NO_SAMPLE_RUN)
            results->samples[samples++] = results->samples[i];
    }
    results->run_count = runs;
    results->sample_count = samples;
    free(places);
}

static int by_curve(const fb_sample *a, const fb_sample *b)
{
    if (a->side != b->side)
        return a->side - b->side;
    if (a->series != b->series)
        return FB_ORDER(a->series, b->series);
    return a->metric != b->metric ? strcmp(a->metric, b->metric)
           : a->unit != b->unit   ? strcmp(a->unit, b->unit)
                                  : 0;
}

static int in_order(const void *first, const void *second)
{
    const fb_sample *a = first, *b = second;
    int order = by_curve(a, b);
    if (order || a->size != b->size)
        return order ? order : FB_ORDER(a->size, b->size);
    return a->good != b->good ? b->good - a->good : FB_ORDER(a->run, b->run);
}

/* A record from another tool or a later release may have a metric that no benchmark here has. Then
 * a rate is taken as better when higher. */
static bool higher_is_better(const char *benchmark, const fb_sample *sample)
{
    const fb_metric *metric = fb_find_result_metric(benchmark, sample->metric, NULL);
    return metric ? metric->higher_is_better : fb_ends_with(sample->unit, "/s");
}

static fb_columns columns_of(const fb_series *series)
{
    const fb_benchmark *benchmark;
    fb_error unknown;
    return fb_find_benchmark(series->benchmark, &benchmark, &unknown) ? (fb_columns){0}
                                                                      : benchmark->columns;
}

bool fb_is_fitted(const fb_series *series)
{
    return columns_of(series).fitted;
}

static void build_curves(fb_results *results)
{
    for (size_t i = 0; i < results->sample_count; i++) {
        const fb_sample *sample = &results->samples[i];
        fb_series *series = &results->series[sample->series];
        if (!i || by_curve(sample - 1, sample)) {
            size_t *first = sample->side ? &series->first_side_curve : &series->first_curve,
                   *count = sample->side ? &series->side_curve_count : &series->curve_count;
            *first = (*count)++ ? *first : results->curve_count;
            results->side_curve_count += sample->side;
            FB_PUSH(results->curves, results->curve_count,
                    (fb_curve){.series = series,
                               .metric = sample->metric,
                               .unit = sample->unit,
                               .has_cores = columns_of(series).cores,
                               .higher_is_better = higher_is_better(series->benchmark, sample)});
        }
        fb_curve *curve = &results->curves[results->curve_count - 1];
        if (!curve->row_count || curve->rows[curve->row_count - 1].size != sample->size)
            FB_PUSH(curve->rows, curve->row_count,
                    (fb_row){.size = sample->size, .samples = sample});
        curve->rows[curve->row_count - 1].good += sample->good;
        curve->rows[curve->row_count - 1].count++;
        curve->has_links |= (*sample->src && !curve->has_cores) || sample->grid;
        series->unvalidated |= !sample->validated;
        results->side_sample_count += sample->side;
    }
    results->sample_count -= results->side_sample_count;
    results->curve_count -= results->side_curve_count;
    for (size_t i = 0; i < results->curve_count; i++)
        fb_split_curve(&results->curves[i]);
}

const fb_curve *fb_find_curve(const fb_results *results, const fb_series *series,
                              const char *metric, const char *unit)
{
    for (size_t i = 0; i < series->curve_count + series->side_curve_count; i++) {
        const fb_curve *curve =
            &results->curves[i < series->curve_count
                                 ? series->first_curve + i
                                 : series->first_side_curve + i - series->curve_count];
        if (!strcmp(curve->metric, metric) && (!unit || !strcmp(curve->unit, unit)))
            return curve;
    }
    return NULL;
}

/* Tables of a log may be unlike in what the log does not say. */
static void warn_of_blind_pools(const fb_results *results)
{
    bool *warned = fb_alloc(results->series_count, sizeof *warned);
    for (size_t i = 0; i < results->run_count; i++) {
        const fb_run *run = &results->runs[i];
        const fb_series *series = &results->series[run->series];
        bool unnamed = !strcmp(series->benchmark, FB_UNNAMED);
        if (series->good < 2 || warned[run->series] || !json_object_get(run->record, "imported") ||
            (!unnamed && json_object_get(series->key, "ranks")))
            continue;
        warned[run->series] = true;
        fb_warn("%zu tables of %s are pooled, though their %s is unknown; give it for each log, as "
                "in %s@%s",
                series->good, unnamed ? fb_json_get(run->record, "imported") : series->benchmark,
                unnamed ? "benchmark" : "rank count", run->path,
                unnamed ? "benchmark=allreduce" : "ranks=16");
    }
    free(warned);
}

static void remove_empty_series(fb_results *results)
{
    FB_AUTO_FREE size_t *places = fb_alloc(results->series_count, sizeof *places);
    size_t kept = 0;
    for (size_t i = 0; i < results->run_count; i++)
        places[results->runs[i].series] = 1;
    for (size_t i = 0; i < results->series_count; i++) {
        fb_series series = results->series[i];
        series.good = series.failed = series.curve_count = series.side_curve_count = 0;
        series.unvalidated = false;
        if (places[i])
            results->series[places[i] = kept++] = series;
        else
            json_decref(series.key);
    }
    results->series_count = kept;
    for (size_t i = 0; i < results->run_count; i++)
        results->runs[i].series = places[results->runs[i].series];
}

/* A launch's record follows the last of its runs. */
static void find_launches(fb_results *results)
{
    json_t *launch = NULL;
    for (size_t i = results->run_count; i-- > 0;) {
        fb_run *run = &results->runs[i];
        json_t *last = json_array_get(run->others, json_array_size(run->others) - 1);
        if (fb_list_has("launch,stopped", fb_json_get(last, "type")))
            launch = last;
        else if (i + 1 == results->run_count || run[1].path != run->path)
            launch = NULL;
        run->launch = launch;
    }
}

static bool ended_well(const fb_run *run)
{
    return fb_list_has("ok,stopped", run->status);
}

static void free_curves(fb_results *results)
{
    results->curve_count += results->side_curve_count;
    results->sample_count += results->side_sample_count;
    results->side_curve_count = results->side_sample_count = 0;
    while (results->curve_count) {
        fb_curve *curve = &results->curves[--results->curve_count];
        fb_free_parts(curve);
        free(curve->rows);
    }
}

void fb_results_regroup(fb_results *results)
{
    free_curves(results);
    remove_runs(results);
    remove_empty_series(results);
    find_launches(results);
    fb_settle_grids(results);
    while (json_array_size(results->others) > results->loose_count)
        json_array_remove(results->others, json_array_size(results->others) - 1);
    for (const fb_run *run = results->runs; run < results->runs + results->run_count; run++) {
        fb_series *series = &results->series[run->series];
        json_array_extend(results->others, run->others);
        ++*(ended_well(run) ? &series->good : &series->failed);
        series->failure = ended_well(run) ? series->failure : run->status;
        series->record = run->record;
    }
    for (size_t i = 0; i < results->sample_count; i++) {
        fb_sample *sample = &results->samples[i];
        const fb_run *run = &results->runs[sample->run];
        sample->series = (uint32_t)run->series;
        sample->good = ended_well(run) && !sample->impossible && !sample->attempt &&
                       !(run->compact && *sample->src);
    }
    fb_sort(results->samples, results->sample_count, sizeof *results->samples, in_order);
    build_curves(results);
}

static fb_status load(fb_results *results, const fb_strings *paths, bool only_quoted,
                      fb_error *error)
{
    loader l = {.results = results};
    fb_sink sink = {&l, on_run, on_point, on_other, false, on_round, on_file};
    *results = (fb_results){.plans = json_object(), .others = json_array()};
    fb_status status = only_quoted ? fb_read_quoted_points(paths, &sink, drop_run, error)
                                   : fb_read_without_copies(paths, &sink, drop_run, error);
    for (size_t i = 0; i < results->run_count; i++)
        fb_line_rates_free(&l.rates[i]);
    free(l.rates);
    fb_map_free(&l.grids);
    FB_TRY(status);
    results->loose_count = json_array_size(results->others);
    fb_results_regroup(results);
    fb_apply_retests(results);
    for (const fb_run *run = results->runs; run < results->runs + results->run_count; run++)
        if (!strcmp(run->status, "stopped"))
            fb_warn("%s is of a sweep that was stopped before its end, or is still going; what it "
                    "has measured counts",
                    run->path);
    warn_of_blind_pools(results);
    return FB_OK;
}

fb_status fb_results_load(fb_results *results, const fb_strings *paths, fb_error *error)
{
    return load(results, paths, false, error);
}

fb_status fb_results_load_quoted(fb_results *results, const fb_strings *paths, fb_error *error)
{
    return load(results, paths, true, error);
}

void fb_results_free(fb_results *results)
{
    for (size_t i = 0; i < results->series_count; i++)
        json_decref(results->series[i].key);
    for (size_t i = 0; i < results->run_count; i++)
        free_run(&results->runs[i]);
    for (size_t i = 0; i < results->grid_count; i++)
        fb_link_grid_free(results->grids[i]);
    free_curves(results);
    free(results->grids);
    fb_strings_free(&results->files);
    free(results->series);
    free(results->runs);
    free(results->samples);
    free(results->curves);
    json_decref(results->plan);
    json_decref(results->plans);
    json_decref(results->others);
    fb_map_free(&results->strings);
    fb_map_free(&results->series_index);
}

const json_t *fb_record_of(const fb_run *run, const char *type)
{
    for (size_t i = json_array_size(run->others); i-- > 0;)
        if (!strcmp(fb_json_get(json_array_get(run->others, i), "type"), type))
            return json_array_get(run->others, i);
    return NULL;
}
