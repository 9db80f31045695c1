#include "commands/retest/retest_cells.h"

#include "base/hosts.h"
#include "base/process.h"
#include "results/model/retests.h"

#include <string.h>

static void add_strings(fb_strings *list, const json_t *array)
{
    for (size_t i = 0; i < json_array_size(array); i++)
        if (json_is_string(json_array_get(array, i)))
            fb_strings_add(list, "%s", json_string_value(json_array_get(array, i)));
}

/* "latency+bw -m 8" shares a launch. The flags are among the cell's arguments already. */
static fb_status set_benchmarks(fb_cell *cell, const char *text, fb_error *error)
{
    FB_AUTO(fb_strings) pieces = fb_split(text, "+");
    for (size_t i = 0; i < pieces.count; i++) {
        const fb_benchmark *benchmark;
        pieces.items[i][strcspn(pieces.items[i], " \t")] = '\0';
        fb_status status =
            fb_find_benchmark(pieces.items[i], i ? &benchmark : &cell->benchmark, error);
        if (status && !i)
            return status;
        if (!status && i)
            fb_strings_add(&cell->companions, "%s", benchmark->name);
    }
    return cell->benchmark ? FB_OK : fb_fail(error, FB_USAGE, "it names no benchmark");
}

static fb_status choose_build(fb_cell *cell, const fb_runner *runner, const char *label,
                              fb_error *error)
{
    for (size_t i = 0; i < runner->plan->builds.count; i++) {
        FB_AUTO_FREE char *own = fb_pair_name(runner->plan->builds.items[i]);
        if (!strcmp(own, label)) {
            cell->build = &runner->matrix.builds[i];
            return FB_OK;
        }
    }
    return fb_fail(error, FB_USAGE, "say again where its build is, with --build %s=DIR", label);
}

static fb_status apply_axes(fb_cell *cell, const fb_runner *runner, fb_error *error)
{
    const char *name;
    json_t *value;
    json_object_foreach (cell->axes, name, value) {
        const char *text = fb_json_get(cell->axes, name);
        int *count = !strcmp(name, "ranks")   ? &cell->ranks
                     : !strcmp(name, "nodes") ? &cell->nodes
                     : !strcmp(name, "ppn")   ? &cell->ppn
                                              : NULL;
        if (count)
            *count = (int)FB_CLAMP(strtol(text, NULL, 10), 0, 1 << 24);
        if (!strcmp(name, "build"))
            FB_TRY(choose_build(cell, runner, text, error));
        if (!fb_list_has("benchmark,transport,api,device,ranks,nodes,retest", name))
            fb_strings_add(&cell->labels, "%s=%s", name, text);
    }
    /* A side has these only among its arguments. */
    if (fb_pairs_get(&cell->arguments, "--label=build") && json_object_get(cell->axes, "side"))
        FB_TRY(choose_build(cell, runner, fb_json_get(cell->axes, "side"), error));
    cell->transport = fb_pairs_get(&cell->arguments, "--transport");
    cell->api = fb_pairs_get(&cell->arguments, "--api");
    cell->node = json_string_value(json_object_get(cell->axes, "node"));
    return set_benchmarks(cell, fb_json_get(cell->axes, "benchmark"), error);
}

/* It keeps the cell's name, by which its launches are matched with the earlier ones. */
static fb_status make_cell(fb_cell *cell, const fb_runner *runner, const json_t *stored,
                           const json_t *axes, const fb_retest_scope *scope, fb_error *error)
{
    *cell = (fb_cell){.name = fb_copy(fb_json_get(stored, "name")),
                      .axes = json_deep_copy(axes),
                      .build = runner->matrix.builds};
    if (!json_is_object(axes))
        return fb_fail(
            error, FB_USAGE,
            "it was never launched; repeat the 'fabricbench run' command first, which resumes");
    fb_json_put(cell->axes, "node", fb_json_get(scope->replaced, fb_json_get(axes, "node")));
    fb_json_put(cell->axes, "retest", scope->id);
    add_strings(&cell->arguments, json_object_get(stored, "arguments"));
    add_strings(&cell->settings, json_object_get(stored, "settings"));
    FB_TRY(apply_axes(cell, runner, error));
    return fb_cell_check(cell, runner->plan, error);
}

static bool is_in_scope(const fb_cell *cell, const fb_runner *runner, const fb_retest_scope *scope)
{
    fb_rank_layout layout;
    fb_error ignored;
    FB_AUTO(fb_strings) members = fb_hosts_for(runner->plan, cell, &runner->plan->hosts);
    if (fb_place(cell, json_object_get(cell->axes, "switch") ? &members : &runner->plan->hosts,
                 &layout, &ignored))
        return false;
    for (int i = 0; i < layout.nodes; i++)
        if (fb_strings_find(&scope->hosts, layout.hosts[i]) >= 0)
            return true;
    return scope->fabric && layout.nodes > 1 && fb_cell_uses_network(cell);
}

/* What the folder has of one cell. */
typedef struct cell_history {
    const json_t *axes;
    size_t launches;
    bool swept; /* a sweep of links reached its end, so only the retested nodes need another */
} cell_history;

static cell_history *history_of(fb_map *cells, const char *name)
{
    return fb_map_block(cells, name, sizeof(cell_history));
}

static fb_map read_history(const fb_results *results)
{
    fb_map cells = {0};
    FB_FOR_RUNS (run, results) {
        if (!run->launch)
            continue;
        cell_history *stored = history_of(&cells, run->launch->cell);
        int64_t launches = FB_MAX(run->launch->rounds, run->launch->round);
        stored->axes =
            stored->axes
                ? stored->axes
                : json_object_get(fb_record_of(run, run->launch->stopped ? "stopped" : "launch"),
                                  "axes");
        stored->launches = FB_MAX(stored->launches, (size_t)FB_CLAMP(launches, 0, 1000000));
        stored->swept |=
            (run->complete || fb_json_get_count(fb_record_of(run, "interval"), "passes") > 0) &&
            !json_object_get(run->record, "focus");
    }
    return cells;
}

fb_status fb_plan_retest(fb_runner *runner, const json_t *plan, const fb_results *results,
                         const fb_retest_scope *scope, fb_error *error)
{
    fb_matrix *matrix = &runner->matrix;
    FB_AUTO(fb_strings) names = {0};
    fb_strings_add_all(&names, &scope->names);
    FB_AUTO_FREE char *focus = fb_compress_hosts(&names);
    fb_map history = read_history(results);
    fb_status status = FB_OK;
    while (matrix->count)
        fb_cell_free(&matrix->cells[--matrix->count]);
    for (size_t i = 0; !status && i < json_array_size(json_object_get(plan, "cells")); i++) {
        const json_t *stored = json_array_get(json_object_get(plan, "cells"), i);
        const char *name = fb_json_get(stored, "name");
        const cell_history *earlier = history_of(&history, name);
        const json_t *axes = json_object_get(json_object_get(plan, "cell_axes"), name);
        fb_cell cell;
        if (make_cell(&cell, runner, stored, axes ? axes : earlier->axes, scope, error))
            status = fb_error_at(error, "'%s' cannot be retested", name);
        if (status || !is_in_scope(&cell, runner, scope)) {
            fb_cell_free(&cell);
            continue;
        }
        cell.launches = earlier->launches;
        if (!scope->fabric)
            fb_strings_add_all(&cell.needed_hosts, &scope->hosts);
        if (earlier->swept && !cell.node && !scope->fabric)
            fb_strings_add(&cell.arguments, "--focus=%s", focus);
        FB_PUSH(matrix->cells, matrix->count, cell);
    }
    for (size_t i = 0; i < history.count; i++)
        free(history.entries[i]->pointer);
    fb_map_free(&history);
    return status;
}
