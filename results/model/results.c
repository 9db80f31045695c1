/* Loads results: the one place that says which series a run is of, and how it ended. */
#include "results/model/results.h"

#include "base/utc.h"
#include "formats/figure_units.h"
#include "results/model/group.h"
#include "results/model/impossible_figures.h"
#include "results/model/retests.h"
#include "results/model/series_key.h"
#include "results/points/side_metrics.h"
#include "results/read/duplicate_runs.h"
#include "results/read/reader.h"

#include <inttypes.h>
#include <string.h>

typedef struct loader {
    fb_results *results;
    fb_take_point *take; /* or NULL */
    void *taker;
    fb_seen_runs seen;
    fb_line_rates *rates; /* of each run */
    fb_map setups;        /* by their record's hash: a `pointer` to it, and its series' `number` */
    fb_map series;        /* by their key's text */
    fb_map grids;         /* by run and route */
    fb_stored_plan *plan; /* of the file being read */
    const fb_entry *recent[256]; /* among the strings */
} loader;

/* Most samples have the strings of one just before them, and that is quicker to try than the map.
 */
static const fb_entry *intern_entry(loader *l, const char *string)
{
    const fb_entry **recent = &l->recent[fb_hash(string, strlen(string)) % FB_COUNT(l->recent)];
    if (!*recent || strcmp((*recent)->key, string) != 0)
        *recent = fb_map_at(&l->results->strings, string);
    return *recent;
}

static inline const char *intern(loader *l, const char *string)
{
    return *string ? intern_entry(l, string)->key : "";
}

static const char *intern_end(loader *l, const char *name, uint32_t *place)
{
    const fb_entry *entry = *name ? intern_entry(l, name) : NULL;
    *place = entry ? (uint32_t)entry->index : 0;
    return entry ? entry->key : "";
}

static size_t series_for(loader *l, const fb_run *run)
{
    fb_results *results = l->results;
    fb_fields key = fb_series_key(&results->store, run);
    FB_AUTO_FREE char *text = fb_key_text(key);
    size_t index = fb_map_at(&l->series, text)->index;
    if (index == results->series_count)
        FB_PUSH(results->series, results->series_count,
                (fb_series){.key = key,
                            .key_text = fb_intern(&results->store, text),
                            .benchmark = run->setup->benchmark,
                            .partial = true});
    results->series[index].partial &= run->setup->origin == FB_FROM_LOG || run->setup->stand_in;
    return index;
}

static size_t on_run(void *state, json_t *record, const char *path)
{
    loader *l = state;
    fb_results *results = l->results;
    fb_run run = {.id = fb_keep(&results->store, fb_copy(fb_json_get(record, "run"))),
                  .path = fb_intern(&results->store, path),
                  .time = fb_intern(&results->store, fb_json_get(record, "time")),
                  .number = results->run_count,
                  .status_word = "incomplete",
                  .error = ""};
    char likeness[24];
    snprintf(likeness, sizeof likeness, "%" PRIx64, fb_see_run(&l->seen, record, run.path));
    fb_entry *like = fb_map_at(&l->setups, likeness);
    run.setup = like->pointer ? like->pointer : fb_store_setup(&results->store, record);
    if (!like->pointer || fb_why_apart(run.setup))
        like->number = series_for(l, &run);
    like->pointer = (void *)run.setup;
    run.series = like->number;
    run.record = run.setup->record;
    run.start = *run.time ? fb_parse_utc(run.time) : 0;
    l->rates = fb_grow(l->rates, results->run_count, sizeof *l->rates);
    fb_line_rates_open(&l->rates[run.number], run.record);
    FB_PUSH(results->runs, results->run_count, run);
    return run.number;
}

static bool is_unvalidated(const fb_run *run, const fb_parsed_point *point)
{
    return !point->validated && run->setup->origin != FB_FROM_LOG &&
           run->setup->origin != FB_APPLICATION;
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
        .slices = (float)fmin(fmax(numbers[FB_SLICES], 0), 1e9),
        .slice_spread = (float)fmin(fmax(numbers[FB_SLICE_SPREAD], 0), 1e9),
        .size = isnan(numbers[FB_SIZE]) ? FB_NO_SIZE : (int64_t)numbers[FB_SIZE],
        .metric = intern(l, point->strings[FB_METRIC]),
        .unit = intern(l, unit),
        .transport = intern(l, point->strings[FB_TRANSPORT]),
        .protocol = intern(l, point->strings[FB_PROTOCOL]),
        .sent_as = intern(l, point->strings[FB_SENT_AS]),
        .devices = intern(l, point->strings[FB_DEVICES]),
        .loopback = point->loopback,
        .side = side,
        .run = (uint32_t)run,
        .series = (uint32_t)results->runs[run].series,
        .validated = point->validated,
        .unsteady = point->unsteady,
        .disturbed = point->disturbed,
        .alone = numbers[FB_ATTEMPT] >= 1 ? !point->shared : point->alone,
        .attempt = numbers[FB_ATTEMPT] >= 1 ? (uint8_t)fmin(numbers[FB_ATTEMPT], 255) : 0,
    };
    for (int i = 0; i < FB_STATISTIC_COUNT; i++)
        sample.figures[i] =
            numbers[i] >= 0 && isfinite(numbers[i] * factor) ? numbers[i] * factor : NAN;
    sample.src = intern_end(l, point->strings[FB_SRC], &sample.ends[0]);
    sample.dst = *sample.src ? intern_end(l, point->strings[FB_DST], &sample.ends[1]) : "";
    sample.src = *sample.dst ? sample.src : "";
    sample.doubts = is_unvalidated(&results->runs[run], point) ? FB_UNVALIDATED : 0;
    fb_check_possible(&sample, numbers[FB_MEDIAN] * factor, &l->rates[run]);
    FB_PUSH(results->samples, results->sample_count, sample);
}

static void on_point(void *state, size_t run, const fb_parsed_point *point)
{
    loader *l = state;
    fb_run *owner = &l->results->runs[run];
    fb_parsed_point side;
    fb_see_point(&l->seen, run, point);
    /* Wrong data on one link or path says nothing of the others. */
    if (is_unvalidated(owner, point) && !*point->strings[FB_SRC])
        owner->doubts |= FB_TAINTED_RUN;
    if (l->take) {
        l->take(l->taker, owner, point);
        return;
    }
    add_sample(l, run, point, false);
    for (const fb_metric *const *metric = fb_side_metrics; *metric; metric++)
        if (fb_side_point(point, *metric, &side))
            add_sample(l, run, &side, true);
}

static void add_round(loader *l, size_t run, fb_parsed_round *round)
{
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
            intern_end(l, json_string_value(json_array_get(round->names, place)), &names[place]);
        add_sample(l, run, like, false);
        fb_sample *sample = &results->samples[results->sample_count - 1];
        sample->src = sample->dst = "";
        grid->pointer = sample->grid = fb_link_grid_new(
            round, names, fb_is_higher_better(results->series[sample->series].benchmark, sample));
        sample->grid->index = results->grid_count;
        FB_PUSH(results->grids, results->grid_count, sample->grid);
        results->runs[run].compact = true;
    }
    fb_link_grid_add(grid->pointer, round);
}

static void on_round(void *state, size_t run, fb_parsed_round *round)
{
    loader *l = state;
    fb_see_round(&l->seen, run, round);
    if (!l->take)
        add_round(l, run, round);
    for (int place = 0; l->take && place < round->ends; place++)
        if (fb_choose_link(round, place))
            l->take(l->taker, &l->results->runs[run], &round->like);
}

static void on_file(void *state, const char *path)
{
    loader *l = state;
    FB_AUTO_FREE char *folder = fb_format("%.*s", (int)fb_folder_length(path), path);
    fb_strings_add(&l->results->files, "%s", path);
    if (l->plan)
        fb_map_at(&l->results->plans, folder)->pointer = l->plan;
    l->plan = NULL;
}

/* A crash afterwards does not hide wrong data or a missing transport, and nothing undoes a failure.
 */
static void set_status(fb_store *store, fb_run *run, const char *word)
{
    word = strcmp(word, "hang") ? word : "timeout";
    int known = fb_choice_index(FB_CHOICES(FB_RUN_STATUSES), word);
    fb_run_status status = known < 0 ? FB_RUN_ERROR : (fb_run_status)known;
    if (run->status == FB_RUN_INCOMPLETE ||
        (status > FB_RUN_STOPPED && run->status < FB_RUN_CORRUPT)) {
        run->status = status;
        run->status_word = fb_intern(store, word);
    }
}

static void take_end(loader *l, fb_run *run, const json_t *record)
{
    fb_store *store = &l->results->store;
    set_status(store, run, fb_json_get(record, "status"));
    if (run->ports || run->warnings.items)
        return;
    run->ports = fb_keep_record(store, json_incref(json_object_get(record, "ports")));
    run->warnings = fb_store_names(store, json_object_get(record, "warnings"));
    run->error = fb_intern(store, fb_json_get(record, "error"));
    run->complete = fb_json_get_flag(record, "complete");
    fb_line_rates_free(&l->rates[run->number]);
}

/* The record follows the last of its runs, and can fail that one after it has ended well. */
static void take_launch(fb_results *results, fb_run *last, json_t *record)
{
    const fb_launch *launch = fb_store_launch(&results->store, record);
    const char *status = fb_json_get(record, "status");
    if (!last) {
        FB_PUSH(results->launches, results->runless_count, launch);
        return;
    }
    if (launch->stopped)
        set_status(&results->store, last, "stopped");
    else if (*status && strcmp(status, "ok") != 0)
        set_status(&results->store, last, status);
    else if (launch->outcome > FB_LAUNCH_OK)
        set_status(&results->store, last, fb_outcome_name(launch->outcome).text);
    last->ends_launch = true;
    last->launch = launch;
    for (fb_run *run = last; run-- > results->runs && run->path == last->path && !run->launch;)
        run->launch = launch;
}

static void on_other(void *state, size_t run, json_t *record)
{
    loader *l = state;
    fb_results *results = l->results;
    const char *type = fb_json_get(record, "type");
    fb_run *owner = run == FB_NO_RUN ? NULL : &results->runs[run];
    if (owner)
        fb_see_record(&l->seen, run, record);
    if (owner && !strcmp(type, "end")) {
        take_end(l, owner, record);
        return;
    }
    if (fb_list_has("launch,stopped", type)) {
        take_launch(results, owner, record);
    } else if (!strcmp(type, "plan")) {
        l->plan = fb_store_plan(&results->store, record);
        results->plan = results->plan ? results->plan : l->plan;
    } else if (!strcmp(type, "unread")) {
        FB_PUSH(results->losses, results->loss_count,
                (fb_loss){fb_json_get(record, "detail"), fb_json_get_flag(record, "imported")});
    } else if (owner && !strcmp(type, "ports")) {
        fb_line_rates_add(&l->rates[run], record);
    } else if (!fb_list_has("retest,node,link,load,interval,ports,gpu,profile,pattern", type)) {
        return;
    }
    if (owner && !owner->others)
        owner->others = fb_keep_record(&results->store, json_array());
    json_array_append(owner ? owner->others : results->others, record);
}

/* Once for each benchmark that has several such tables. */
static void warn_of_tables_apart(const fb_results *results)
{
    FB_AUTO(fb_map) counts = {0};
    FB_FOR_RUNS (run, results) {
        if (run->doubts || !fb_why_apart(run->setup))
            continue;
        FB_AUTO_FREE char *test = fb_test_of(&results->series[run->series], "table");
        fb_entry *entry = fb_map_at(&counts, test);
        entry->pointer = entry->number++ ? entry->pointer : (void *)run;
    }
    for (size_t i = 0; i < counts.count; i++) {
        const fb_run *run = counts.entries[i]->pointer;
        if (counts.entries[i]->number > 1)
            fb_warn("%s: %zu tables of %s are kept apart, since %s", run->path,
                    counts.entries[i]->number, run->setup->benchmark, fb_why_apart(run->setup));
    }
}

fb_status fb_results_list(fb_results *results, const fb_strings *paths, fb_take_point *take,
                          void *state, fb_error *error)
{
    static const fb_stored_plan no_plan;
    loader l = {.results = results, .take = take, .taker = state};
    *results = (fb_results){.others = json_array()};
    fb_status status =
        fb_read_paths(paths, &(fb_sink){&l, on_run, on_point, on_round, on_other, on_file}, error);
    FB_AUTO_FREE bool *duplicates = fb_find_duplicates(&l.seen);
    for (size_t i = 0; i < results->run_count; i++)
        fb_line_rates_free(&l.rates[i]);
    free(l.rates);
    fb_map_free(&l.setups);
    fb_map_free(&l.series);
    fb_map_free(&l.grids);
    FB_TRY(status);
    results->plan = results->plan ? results->plan : &no_plan;
    results->loose_count = json_array_size(results->others);
    fb_group_results(results, duplicates);
    fb_apply_retests(results);
    FB_FOR_RUNS (run, results)
        if (run->status == FB_RUN_STOPPED)
            fb_warn("%s is of a sweep that was stopped before its end, or is still going; what it "
                    "has measured counts",
                    run->path);
    warn_of_tables_apart(results);
    return FB_OK;
}

fb_status fb_results_load(fb_results *results, const fb_strings *paths, fb_error *error)
{
    return fb_results_list(results, paths, NULL, NULL, error);
}

fb_fields fb_inherited_by(const fb_results *results, const fb_run *run)
{
    FB_AUTO_FREE char *folder = fb_format("%.*s", (int)fb_folder_length(run->path), run->path);
    const fb_entry *plan = fb_map_find(&results->plans, folder);
    return plan ? ((const fb_stored_plan *)plan->pointer)->inherited : (fb_fields){0};
}

void fb_results_free(fb_results *results)
{
    for (size_t i = 0; i < results->grid_count; i++)
        fb_link_grid_free(results->grids[i]);
    fb_free_curves(results);
    free(results->grids);
    free(results->series);
    free(results->runs);
    free(results->superseded);
    free(results->launches);
    free(results->losses);
    free(results->samples);
    free(results->curves);
    json_decref(results->others);
    fb_strings_free(&results->files);
    fb_map_free(&results->plans);
    fb_map_free(&results->strings);
    fb_store_free(&results->store);
}
