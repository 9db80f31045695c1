#include "results/model/retests.h"

#include "base/utc.h"
#include "results/model/cluster.h"
#include "results/model/gpu_sight.h"
#include "results/model/group.h"
#include "results/model/series_key.h"

#include <string.h>

/* One retest's launches of one configuration. */
typedef struct repeat {
    fb_results *results;
    const fb_cluster *cluster;
    json_t *retest;
    fb_map *unlike;    /* the retests and cells that ran under other settings than the original */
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

/* The folder that was retested, with its slash. */
static size_t home_length(const fb_run *run)
{
    size_t length = fb_folder_length(run->path);
    const char *folder = length > 1 ? memrchr(run->path, '/', length - 1) : NULL;
    folder = folder ? folder + 1 : run->path;
    return *fb_retest_of(run) && length && fb_starts_with(folder, "retest-")
               ? (size_t)(folder - run->path)
               : length;
}

/* Of the same cell and folder, and not of this retest or a later one. */
static bool is_repeated(const repeat *r, const fb_run *run)
{
    return !run->superseded_by && run->launch && !strcmp(run->launch->cell, r->run->launch->cell) &&
           home_length(run) == home_length(r->run) &&
           !strncmp(run->path, r->run->path, home_length(run)) &&
           strverscmp(fb_retest_of(run), fb_retest_of(r->run)) < 0;
}

json_t *fb_list_launches(const fb_results *results, const fb_strings *cells)
{
    json_t *all = json_object();
    for (size_t i = 0; i < cells->count; i++)
        json_object_set_new(all, cells->items[i], json_array());
    FB_FOR_RUNS (run, results)
        if (run->ends_launch && !*run->launch->retest)
            json_array_append_new(json_object_get(all, run->launch->cell),
                                  fb_json_string(run->launch->time));
    return all;
}

/* A `run` that is resumed may add launches after a retest. Clocks get set back, so a time is
 * compared only for a retest that did not list what it found. */
static bool came_before(const repeat *r, const fb_run *run)
{
    const json_t *found = json_object_get(r->retest, "launches_before"),
                 *times = json_object_get(found, run->launch->cell);
    json_auto_t *time = fb_json_string(run->launch->time);
    if (*fb_retest_of(run))
        return true;
    for (size_t i = 0; i < json_array_size(times); i++)
        if (json_equal(json_array_get(times, i), time))
            return true;
    return !found &&
           fb_parse_utc(run->launch->time) <= fb_parse_utc(fb_json_get(r->retest, "time"));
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

static bool all_marked(const repeat *r, const bool *marks, const fb_strings *names)
{
    for (size_t i = 0; i < names->count; i++)
        if (!is_marked(r, marks, names->items[i]))
            return false;
    return true;
}

static bool *mark(const repeat *r, const fb_strings *names)
{
    bool *marks = fb_alloc(r->cluster->count, sizeof *marks);
    const char *old;
    json_t *value;
    for (size_t i = 0; i < names->count; i++) {
        uint32_t node = fb_node_number(r->cluster, names->items[i]);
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

static json_t *without_cleared(const repeat *r, const json_t *items);

static void filter_field(const repeat *r, json_t *record, const char *key)
{
    json_object_set(record, key, without_cleared(r, json_object_get(record, key)));
}

/* A copy, or NULL for NULL. */
static json_t *without_cleared(const repeat *r, const json_t *items)
{
    json_t *kept = fb_keep_record(&r->results->store, items ? json_array() : NULL), *item;
    size_t index;
    json_array_foreach (items, index, item) {
        if (strcmp(fb_json_get(item, "type"), "launch") != 0 && is_cleared(r, item))
            continue;
        json_t *copy = json_copy(item);
        filter_field(r, copy, "worst_links");
        json_array_append_new(kept, copy);
    }
    return kept;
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
            s->doubts |= FB_SUPERSEDED;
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

/* The same sweep among the other nodes. */
static fb_run rest_of_sweep(const repeat *r, const fb_run *run)
{
    fb_store *store = &r->results->store;
    json_auto_t *record = json_copy(run->record), *gone = fb_json_strings(&run->superseded_hosts);
    fb_run rest = *run;
    for (size_t i = 0; i < run->setup->hosts.count; i++)
        if (is_marked(r, r->cleared, run->setup->hosts.items[i]))
            json_array_append_new(gone, fb_json_string(run->setup->hosts.items[i]));
    rest.superseded_hosts = fb_store_names(store, gone);
    filter_by_hosts(r, record, "hostnames");
    filter_by_hosts(r, record, "machines");
    filter_field(r, record, "hosts");
    filter_field(r, record, "focus");
    filter_field(r, record, "ports");
    fb_json_put_count(record, "superseded_hosts", (int64_t)rest.superseded_hosts.count);
    rest.setup = fb_store_setup(store, record);
    rest.record = record;
    rest.ports = without_cleared(r, run->ports);
    rest.others = without_cleared(r, run->others);
    bool for_links = run->launch->outcome >= FB_LAUNCH_CORRUPT && count_faulty_links(run);
    if (run->complete && for_links && !count_faulty_links(&rest) && run->ends_launch) {
        json_t *launch = (json_t *)fb_record_of(&rest, "launch");
        fb_json_put(launch, "outcome", "ok");
        rest.launch = launch ? fb_store_launch(store, launch) : rest.launch;
        rest.status = FB_RUN_OK;
        rest.status_word = "ok";
    }
    return rest;
}

static bool mark_superseded(const repeat *r, fb_run *run)
{
    run->superseded_by = fb_json_get(r->retest, "id");
    run->doubts |= FB_SUPERSEDED;
    return true;
}

/* Sets the sweep aside, and puts what is left of it in its place. */
static bool supersede_links(const repeat *r, fb_run *run)
{
    fb_run rest = rest_of_sweep(r, run);
    const fb_run_setup *left = rest.setup;
    if (left->hosts.count == run->setup->hosts.count)
        return false;
    mark_superseded(r, run);
    if (left->hosts.count < 2 || (left->focus.items && !left->focus.count))
        return true;
    FB_PUSH(r->results->superseded, r->results->superseded_count, *run);
    remove_cleared_links(r, (uint32_t)(run - r->results->runs));
    *run = rest;
    return true;
}

static bool is_usable_sweep(const fb_run *run)
{
    return run->complete || run->status == FB_RUN_STOPPED;
}

/* Whether any of the run was superseded. */
static bool supersede(const repeat *r, fb_run *run)
{
    const fb_launch *launch = run->launch;
    if (!all_marked(r, r->present, &run->setup->hosts) || launch->nodes > r->run->launch->nodes)
        return stands(r->retest, launch->cell, "it did not run on all their nodes");
    if (!r->run->setup->focus.items)
        return mark_superseded(r, run);
    if (is_usable_sweep(run))
        return supersede_links(r, run);
    if (launch->failed_nodes.count && all_marked(r, r->cleared, &launch->failed_nodes))
        return mark_superseded(r, run);
    return stands(r->retest, launch->cell, "one failed, and not because of the retested nodes");
}

/* What rank 0 had, also through a launcher's flags. */
static fb_fields seen_by_ranks(fb_results *results, const fb_run *run)
{
    fb_fields key = fb_series_key(&results->store, run), settings = {key.items, 0};
    FB_FOR_FIELDS (field, key)
        if (fb_role_of(field->name) == FB_SETTING)
            settings.items[settings.count++] = (fb_field){fb_field_name(field->name), field->value};
    return run->setup->settings.items ? settings : (fb_fields){0};
}

/* "UCX_TLS unset where it was tcp", or NULL if no difference is on record. */
static char *difference(fb_fields earlier, fb_fields later)
{
    const char *name = earlier.items && later.items ? fb_first_difference(earlier, later) : NULL;
    if (!name)
        return NULL;
    const char *before = fb_find_field(earlier, name), *now = fb_find_field(later, name);
    return fb_format("%s %.100s where it was %.100s", name, now ? now : "unset",
                     before ? before : "unset");
}

static char *other_settings(fb_results *results, const fb_run *earlier, const fb_run *later)
{
    char *found = difference(fb_inherited_by(results, earlier), fb_inherited_by(results, later));
    return found ? found
                 : difference(seen_by_ranks(results, earlier), seen_by_ranks(results, later));
}

static fb_entry *unlike_entry(const repeat *r, const fb_launch *launch)
{
    FB_AUTO_FREE char *key = fb_format("%s %s", launch->retest, launch->cell);
    return fb_map_at(r->unlike, key);
}

/* A fault that is out of sight, or that other settings avoid, is not repaired. `own` are the
 * repeat's runs. */
static bool can_replace(const repeat *r, const fb_run *const *own, size_t count,
                        const fb_run *earlier)
{
    const char *cell = earlier->launch->cell;
    if (!came_before(r, earlier))
        return stands(r->retest, cell,
                      "the launch of %s is not known to have come before it; retest again",
                      earlier->launch->time);
    for (size_t i = 0; i < count; i++) {
        if (own[i]->setup->benchmark != earlier->setup->benchmark)
            continue;
        FB_AUTO_FREE char *lost = fb_gpu_sight_lost(earlier, own[i]),
                          *other = other_settings(r->results, earlier, own[i]);
        if (lost)
            return stands(r->retest, cell, "it shows %s", lost);
        /* What was measured under other settings gives way to any later retest. */
        if (!other || unlike_entry(r, earlier->launch)->number)
            continue;
        unlike_entry(r, own[i]->launch)->number = true;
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
           !strcmp(run->launch->cell, r->run->launch->cell) &&
           (run->complete || run->status == FB_RUN_OK);
}

static size_t apply_repeat(repeat *r)
{
    fb_results *results = r->results;
    FB_AUTO_FREE const fb_run **runs = NULL;
    size_t count = 0, run_count = 0;
    FB_FOR_RUNS (run, results)
        if (is_of_repeat(r, run))
            FB_PUSH(runs, run_count, run);
    r->present = mark(r, &r->run->setup->hosts);
    r->cleared = mark(r, &r->run->setup->focus);
    for (fb_run *run = results->runs; run && run < results->runs + results->run_count; run++)
        count += is_repeated(r, run) && can_replace(r, runs, run_count, run) && supersede(r, run);
    free(r->cleared);
    free(r->present);
    return count;
}

/* A retested node's links must be held against those of the sound nodes, not against each other. */
static void join_earlier_sweep(const repeat *r, fb_run *own)
{
    FB_FOR_RUNS (run, r->results)
        if (is_repeated(r, run) && is_usable_sweep(run) && !run->setup->focus.items) {
            FB_AUTO_FREE char *other = other_settings(r->results, run, own);
            own->series = other ? own->series : run->series;
        }
}

static size_t apply_retest(repeat r)
{
    /* For each configuration: the `number` of its rounds, and a `pointer` to a run. */
    FB_AUTO(fb_map) cells = {0}, rounds = {0};
    fb_results *results = r.results;
    size_t count = 0, launches = 0;
    for (fb_run *run = results->runs; run && run < results->runs + results->run_count; run++) {
        if (strcmp(fb_retest_of(run), fb_json_get(r.retest, "id")) != 0)
            continue;
        r.run = run;
        launches += run->ends_launch && !run->launch->stopped;
        if (run->setup->focus.items)
            join_earlier_sweep(&r, run);
        fb_entry *cell = fb_map_at(&cells, run->launch->cell);
        FB_AUTO_FREE char *round = fb_format("%lld %s", (long long)run->launch->round, cell->key);
        cell->number += fb_map_add(&rounds, round);
        if (!cell->pointer &&
            (run->complete || (run->status == FB_RUN_OK && run->launch->outcome == FB_LAUNCH_OK)))
            cell->pointer = run;
    }
    fb_json_put_count(r.retest, "launches_on_file", (int64_t)launches);
    for (size_t i = 0; i < cells.count; i++) {
        r.run = cells.entries[i]->pointer;
        if (!r.run)
            stands(r.retest, cells.entries[i]->key, "none of its launches ended well");
        else if ((int64_t)cells.entries[i]->number < r.run->launch->rounds)
            stands(r.retest, cells.entries[i]->key,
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
    size_t index;
    if (!json_array_size(retests))
        return;
    FB_AUTO(fb_cluster) cluster = {0};
    FB_AUTO(fb_map) unlike = {0};
    fb_cluster_open(&cluster, results, &(fb_strings){0}, NULL);
    json_array_foreach (retests, index, retest) {
        repeat r = {.results = results, .cluster = &cluster, .retest = retest, .unlike = &unlike};
        fb_json_put_count(retest, "superseded_runs", (int64_t)apply_retest(r));
    }
    fb_group_results(results, NULL);
    if (results->superseded_count)
        fb_warn("what retests have measured again counts in place of the earlier results; "
                "'fabricbench accept' lists the retests");
}
