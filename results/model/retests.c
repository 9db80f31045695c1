#include "results/model/retests.h"

#include "base/utc.h"
#include "results/model/cluster.h"
#include "results/model/gpu_sight.h"
#include "results/model/other_settings.h"

#include <string.h>

/* One retest's launches of one configuration. */
typedef struct repeat {
    fb_results *results;
    const fb_cluster *cluster;
    json_t *retest;
    const fb_run *run; /* one that went to its end */
    bool *present;     /* by node: it ran there, or on that node's replacement */
    bool *cleared;     /* by node: it measured all that node's links, or its replacement's */
} repeat;

/* The time only orders those of different folders. */
static int by_number(const void *first, const void *second)
{
    const json_t *a = *(json_t *const *)first, *b = *(json_t *const *)second;
    int order = FB_ORDER(fb_json_get_count(a, "number"), fb_json_get_count(b, "number"));
    return order ? order : strcmp(fb_json_get(a, "time"), fb_json_get(b, "time"));
}

json_t *fb_list_retests(const fb_results *results)
{
    FB_AUTO(fb_map) ids = {0};
    json_t **found = NULL, *list = json_array();
    size_t count = 0;
    for (size_t i = 0; i < results->loose_count; i++) {
        json_t *record = json_array_get(results->others, i);
        if (!strcmp(fb_json_get(record, "type"), "retest") && *fb_json_get(record, "id") &&
            fb_map_add(&ids, fb_json_get(record, "id")))
            FB_PUSH(found, count, record);
    }
    fb_sort(found, count, sizeof(json_t *), by_number);
    for (size_t i = 0; i < count; i++)
        json_array_append(list, found[i]);
    free(found);
    return list;
}

const char *fb_retest_of(const fb_run *run)
{
    return fb_json_get(json_object_get(run->launch, "axes"), "retest");
}

/* The folder that was retested, with its slash. */
static size_t home_length(const fb_run *run)
{
    size_t length = (size_t)(basename(run->path) - run->path);
    const char *folder = length > 1 ? memrchr(run->path, '/', length - 1) : NULL;
    folder = folder ? folder + 1 : run->path;
    return *fb_retest_of(run) && length && fb_starts_with(folder, "retest-")
               ? (size_t)(folder - run->path)
               : length;
}

/* Of the same cell and folder, and not of this retest or a later one. */
static bool is_repeated(const repeat *r, const fb_run *run)
{
    return !run->removed && run->launch &&
           !strcmp(fb_json_get(run->launch, "cell"), fb_json_get(r->run->launch, "cell")) &&
           home_length(run) == home_length(r->run) &&
           !strncmp(run->path, r->run->path, home_length(run)) &&
           strverscmp(fb_retest_of(run), fb_retest_of(r->run)) < 0;
}

json_t *fb_list_launches(const fb_results *results, const fb_strings *cells)
{
    json_t *all = json_object();
    for (size_t i = 0; i < cells->count; i++)
        json_object_set_new(all, cells->items[i], json_array());
    for (const fb_run *run = results->runs; run < results->runs + results->run_count; run++)
        if (!*fb_retest_of(run) && (run == results->runs || run[-1].launch != run->launch))
            json_array_append(json_object_get(all, fb_json_get(run->launch, "cell")),
                              json_object_get(run->launch, "time"));
    return all;
}

/* A `run` that is resumed may add launches after a retest. Clocks get set back, so a time is
 * compared only for a retest that did not list what it found. */
static bool came_before(const repeat *r, const fb_run *run)
{
    const json_t *found = json_object_get(r->retest, "launches_before"),
                 *times = json_object_get(found, fb_json_get(run->launch, "cell"));
    if (*fb_retest_of(run))
        return true;
    for (size_t i = 0; i < json_array_size(times); i++)
        if (json_equal(json_array_get(times, i), json_object_get(run->launch, "time")))
            return true;
    return !found && fb_parse_utc(fb_json_get(run->launch, "time")) <=
                         fb_parse_utc(fb_json_get(r->retest, "time"));
}

/* Keeps the first reason why earlier runs of the cell stand. Returns false. */
FB_PRINTF(3, 4) static bool stands(json_t *retest, const char *cell, const char *format, ...)
{
    FB_FORMATTED(why, format);
    if (!json_object_get(retest, "not_replaced"))
        json_object_set_new(retest, "not_replaced", json_object());
    if (!json_object_get(json_object_get(retest, "not_replaced"), cell))
        fb_json_put(json_object_get(retest, "not_replaced"), cell, why);
    return false;
}

static bool is_marked(const repeat *r, const bool *marks, const char *name)
{
    uint32_t node = fb_node_number(r->cluster, name);
    return node != FB_NO_NODE && marks[r->cluster->nodes[node].host];
}

static bool all_marked(const repeat *r, const bool *marks, const json_t *names)
{
    for (size_t i = 0; i < json_array_size(names); i++)
        if (!is_marked(r, marks, json_string_value(json_array_get(names, i))))
            return false;
    return true;
}

static bool *mark(const repeat *r, const json_t *names)
{
    bool *marks = fb_alloc(r->cluster->count, sizeof *marks);
    const char *old;
    json_t *value;
    size_t index;
    json_array_foreach (names, index, value) {
        uint32_t node = fb_node_number(r->cluster, json_string_value(value));
        if (node != FB_NO_NODE)
            marks[node] = true;
    }
    json_object_foreach (json_object_get(r->retest, "replaced"), old, value) {
        uint32_t node = fb_node_number(r->cluster, old);
        if (node != FB_NO_NODE)
            marks[node] |= is_marked(r, marks, json_string_value(value));
    }
    return marks;
}

/* A name, or a record about a host or a link. */
static bool is_cleared(const repeat *r, const json_t *item)
{
    return is_marked(r, r->cleared, json_string_value(item)) ||
           is_marked(r, r->cleared, fb_json_get(item, "host")) ||
           is_marked(r, r->cleared, fb_json_get(item, "src")) ||
           is_marked(r, r->cleared, fb_json_get(item, "dst"));
}

/* Takes over `items`, which may be shared. */
static json_t *without_cleared(const repeat *r, json_t *items)
{
    json_t *kept = items ? json_array() : NULL, *item;
    size_t index;
    json_array_foreach (items, index, item)
        if (!strcmp(fb_json_get(item, "type"), "launch") || !is_cleared(r, item))
            json_array_append(kept, item);
    json_decref(items);
    return kept;
}

static void filter_field(const repeat *r, json_t *record, const char *key)
{
    json_t *kept = without_cleared(r, json_incref(json_object_get(record, key)));
    if (kept)
        json_object_set_new(record, key, kept);
}

static size_t count_faulty_links(const fb_run *run)
{
    json_t *record;
    size_t index, count = 0;
    json_array_foreach (run->others, index, record)
        count += !strcmp(fb_json_get(record, "type"), "link") &&
                 fb_list_has("corrupt,unavailable,error", fb_json_get(record, "status"));
    return count;
}

static void remove_cleared_links(const repeat *r, uint32_t run)
{
    const fb_results *results = r->results;
    FB_AUTO_FREE bool *cleared = fb_alloc(results->strings.count, sizeof *cleared);
    for (size_t i = 0; i < results->strings.count; i++)
        cleared[i] = is_marked(r, r->cleared, results->strings.entries[i]->key);
    for (fb_sample *s = results->samples; s && s < results->samples + results->sample_count; s++) {
        if (s->run == run && *s->src && (cleared[s->ends[0]] || cleared[s->ends[1]]))
            s->run = FB_NO_SAMPLE_RUN;
        else if (s->run == run && s->grid)
            FB_FOR_CELLS (cell, s->grid, 1)
                if (cleared[fb_cell_end(s->grid, cell, 0)] ||
                    cleared[fb_cell_end(s->grid, cell, 1)])
                    fb_link_grid_remove(s->grid, cell);
    }
}

/* For a list that has an item for each of the record's hosts. */
static void filter_by_hosts(const repeat *r, json_t *record, const char *key)
{
    json_t *kept = json_array(), *item;
    size_t index;
    json_array_foreach (json_object_get(record, key), index, item)
        if (!is_cleared(r, json_array_get(json_object_get(record, "hosts"), index)))
            json_array_append(kept, item);
    json_object_set_new(record, key, kept);
}

/* Makes it a sweep among the other nodes. */
static void narrow_sweep(const repeat *r, fb_run *run)
{
    json_t *record = json_copy(run->record), *item;
    size_t faulty = count_faulty_links(run), index;
    filter_by_hosts(r, record, "hostnames");
    filter_by_hosts(r, record, "machines");
    filter_field(r, record, "hosts");
    fb_json_put_count(record, "superseded_hosts",
                      fb_json_get_count(record, "superseded_hosts") +
                          (int64_t)(json_array_size(json_object_get(run->record, "hosts")) -
                                    json_array_size(json_object_get(record, "hosts"))));
    filter_field(r, record, "focus");
    filter_field(r, record, "ports");
    json_decref(run->record);
    run->record = record;
    run->ports = without_cleared(r, run->ports);
    run->others = without_cleared(r, run->others);
    json_array_foreach (run->others, index, item)
        filter_field(r, item, "worst_links");
    remove_cleared_links(r, (uint32_t)(run - r->results->runs));
    if (run->complete && faulty && !count_faulty_links(run) &&
        fb_list_has("corrupt,unavailable,error", fb_json_get(run->launch, "outcome"))) {
        run->status = "ok";
        fb_json_put(run->launch, "outcome", "ok");
    }
    run->removed =
        json_array_size(json_object_get(record, "hosts")) < 2 ||
        (json_object_get(record, "focus") && !json_array_size(json_object_get(record, "focus")));
}

static bool is_usable_sweep(const fb_run *run)
{
    return run->complete || !strcmp(run->status, "stopped");
}

/* Whether any of the run was superseded. */
static bool supersede(const repeat *r, fb_run *run)
{
    const json_t *failed = json_object_get(run->launch, "failed_nodes"),
                 *hosts = json_object_get(run->record, "hosts");
    if (!all_marked(r, r->present, hosts) ||
        fb_json_get_count(run->launch, "nodes") > fb_json_get_count(r->run->launch, "nodes"))
        return stands(r->retest, fb_json_get(run->launch, "cell"),
                      "it did not run on all their nodes");
    if (!json_object_get(r->run->record, "focus"))
        return run->removed = true;
    if (!is_usable_sweep(run))
        return (run->removed = json_array_size(failed) && all_marked(r, r->cleared, failed)) ||
               stands(r->retest, fb_json_get(run->launch, "cell"),
                      "one failed, and not because of the retested nodes");
    size_t before = json_array_size(hosts);
    narrow_sweep(r, run);
    return json_array_size(json_object_get(run->record, "hosts")) < before;
}

/* A fault that is out of sight, or that other settings avoid, is not repaired. `own` are the
 * repeat's runs. */
static bool can_replace(const repeat *r, const fb_run *const *own, size_t count,
                        const fb_run *earlier)
{
    const char *cell = fb_json_get(earlier->launch, "cell");
    if (!came_before(r, earlier))
        return stands(r->retest, cell,
                      "the launch of %s is not known to have come before it; retest again",
                      fb_json_get(earlier->launch, "time"));
    for (size_t i = 0; i < count; i++) {
        bool alike = !strcmp(fb_json_get(own[i]->record, "benchmark"),
                             fb_json_get(earlier->record, "benchmark"));
        FB_AUTO_FREE char *lost = alike ? fb_gpu_sight_lost(earlier, own[i]) : NULL,
                          *other = alike ? fb_other_settings(r->results, earlier, own[i]) : NULL;
        if (lost)
            return stands(r->retest, cell, "it shows %s", lost);
        /* What was measured under other settings gives way to any later retest. */
        if (!other || fb_json_get_flag(earlier->launch, "other_settings"))
            continue;
        for (size_t k = 0; k < count; k++)
            fb_json_put_flag(own[k]->launch, "other_settings", true);
        return stands(
            r->retest, cell,
            "it ran with %s; for other settings, repeat the 'fabricbench run' in a new folder",
            other);
    }
    return true;
}

static bool is_of_repeat(const repeat *r, const fb_run *run)
{
    return !strcmp(fb_retest_of(run), fb_retest_of(r->run)) &&
           !strcmp(fb_json_get(run->launch, "cell"), fb_json_get(r->run->launch, "cell")) &&
           (run->complete || !strcmp(run->status, "ok"));
}

static size_t apply_repeat(repeat *r)
{
    fb_results *results = r->results;
    fb_run *own = &results->runs[r->run - results->runs];
    FB_AUTO_FREE const fb_run **runs = NULL;
    size_t count = 0, run_count = 0;
    for (size_t i = 0; i < results->run_count; i++)
        if (is_of_repeat(r, &results->runs[i]))
            FB_PUSH(runs, run_count, &results->runs[i]);
    r->present = mark(r, json_object_get(own->record, "hosts"));
    r->cleared = mark(r, json_object_get(own->record, "focus"));
    for (fb_run *run = results->runs; run && run < results->runs + results->run_count; run++)
        count += is_repeated(r, run) && can_replace(r, runs, run_count, run) && supersede(r, run);
    free(r->cleared);
    free(r->present);
    return count;
}

/* A retested node's links must be held against those of the sound nodes, not against each other. */
static void join_earlier_sweep(const repeat *r, fb_run *own)
{
    for (const fb_run *run = r->results->runs;
         run && run < r->results->runs + r->results->run_count; run++)
        if (is_repeated(r, run) && is_usable_sweep(run) && !json_object_get(run->record, "focus"))
            own->series = run->series;
}

static size_t apply_retest(fb_results *results, const fb_cluster *cluster, json_t *retest)
{
    /* For each configuration: the `number` of its rounds, and a `pointer` to a run. */
    FB_AUTO(fb_map) cells = {0}, rounds = {0};
    repeat r = {.results = results, .cluster = cluster, .retest = retest};
    size_t count = 0, launches = 0;
    for (fb_run *run = results->runs; run && run < results->runs + results->run_count; run++) {
        if (strcmp(fb_retest_of(run), fb_json_get(retest, "id")) != 0)
            continue;
        r.run = run;
        launches += fb_record_of(run, "launch") != NULL;
        if (json_object_get(run->record, "focus"))
            join_earlier_sweep(&r, run);
        fb_entry *cell = fb_map_at(&cells, fb_json_get(run->launch, "cell"));
        FB_AUTO_FREE char *round =
            fb_format("%g %s", fb_json_get_real(run->launch, "round"), cell->key);
        cell->number += fb_map_add(&rounds, round);
        if (!cell->pointer &&
            (run->complete ||
             (!strcmp(run->status, "ok") && !strcmp(fb_json_get(run->launch, "outcome"), "ok"))))
            cell->pointer = run;
    }
    fb_json_put_count(retest, "launches_on_file", (int64_t)launches);
    for (size_t i = 0; i < cells.count; i++) {
        r.run = cells.entries[i]->pointer;
        if (!r.run)
            stands(retest, cells.entries[i]->key, "none of its launches ended well");
        else if ((int64_t)cells.entries[i]->number < fb_json_get_count(r.run->launch, "rounds"))
            stands(retest, cells.entries[i]->key,
                   "not all its launches have run; repeat the command, which resumes it");
        else
            count += apply_repeat(&r);
    }
    return count;
}

void fb_apply_retests(fb_results *results)
{
    json_auto_t *retests = fb_list_retests(results);
    json_t *retest;
    size_t index, total = 0;
    if (!json_array_size(retests))
        return;
    FB_AUTO(fb_cluster) cluster = {0};
    fb_cluster_open(&cluster, results, &(fb_strings){0}, &(fb_map){0});
    json_array_foreach (retests, index, retest) {
        size_t count = apply_retest(results, &cluster, retest);
        fb_json_put_count(retest, "superseded_runs", (int64_t)count);
        total += count;
    }
    fb_results_regroup(results);
    if (total)
        fb_warn("what retests have measured again counts in place of the earlier results; "
                "'fabricbench accept' lists the retests");
}
