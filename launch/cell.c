#include "launch/cell.h"

#include "base/map.h"
#include "base/process.h"
#include "catalog/api.h"
#include "catalog/parse_settings.h"
#include "catalog/sizes.h"

#include <stdlib.h>
#include <string.h>

void fb_cell_free(fb_cell *cell)
{
    free(cell->name);
    json_decref(cell->axes);
    fb_strings_free(&cell->arguments);
    fb_strings_free(&cell->settings);
    fb_strings_free(&cell->labels);
    fb_strings_free(&cell->options);
    fb_strings_free(&cell->companions);
    fb_strings_free(&cell->needed_hosts);
}

void fb_cell_add_setting(fb_cell *cell, const char *name, const char *value)
{
    fb_strings_add(&cell->settings, "%s=%s", name, value);
    if (cell->benchmark && strcmp(name, "LD_PRELOAD") != 0)
        fb_strings_add(&cell->arguments, "--expect-env=%s=%s", name, value);
}

fb_cell fb_cell_variant(const fb_cell *cell, const char *axis, const char *value)
{
    fb_cell copy = *cell;
    fb_strings *lists[] = {&copy.arguments,  &copy.settings,     &copy.labels,
                           &copy.companions, &copy.needed_hosts, &copy.options};
    for (size_t i = 0; i < FB_COUNT(lists); i++) {
        fb_strings shared = *lists[i];
        *lists[i] = (fb_strings){0};
        fb_strings_add_all(lists[i], &shared);
    }
    copy.axes = json_copy(cell->axes);
    json_object_set_new(copy.axes, axis, fb_json_string(value));
    fb_strings_add(&copy.labels, "%s=%s", axis, value);
    copy.name = fb_cell_name(&copy);
    return copy;
}

fb_status fb_cell_set_benchmark(fb_cell *cell, const fb_plan *plan, const char *text,
                                fb_error *error)
{
    FB_AUTO(fb_strings) words = {0};
    FB_TRY(fb_split_command(text, &words, error));
    fb_strings_add_all(&cell->arguments, &plan->flags);
    fb_strings_add_all(&cell->arguments, &(fb_strings){words.items + 1, words.count - 1});
    cell->own_flags = cell->arguments.count;
    return fb_find_benchmark(words.items[0], &cell->benchmark, error);
}

bool fb_cell_uses_network(const fb_cell *cell)
{
    fb_selection selection;
    fb_error ignored;
    bool local_transport = cell->transport &&
                           !fb_parse_selection(cell->transport, &selection, &ignored) &&
                           !fb_selection_leaves_node(&selection);
    int api = cell->api ? fb_choice_index(FB_APIS, cell->api) : 0;
    return !local_transport && !(api > 0 && fb_apis[api]->stays_on_node) &&
           !(cell->benchmark && cell->benchmark->local_api);
}

static int usual_ranks(const fb_cell *cell, int nodes)
{
    if (!cell->benchmark)
        return FB_MAX(nodes, 1);
    const fb_rank_rule *rule = cell->benchmark->ranks;
    if (cell->transport && !strcmp(cell->transport, "self"))
        return 1;
    return FB_MIN(FB_MAX(2, rule->paired && !cell->nodes ? nodes / 2 * 2 : nodes), rule->most);
}

fb_strings fb_hosts_for(const fb_plan *plan, const fb_cell *cell, const fb_strings *hosts)
{
    const json_t *lists[] = {json_object_get(plan->ports, fb_json_get(cell->axes, "device")),
                             json_object_get(plan->switches, fb_json_get(cell->axes, "switch"))};
    FB_AUTO(fb_map) lacking = {0}, members = {0};
    fb_strings own = {0};
    for (size_t list = 0; list < FB_COUNT(lists); list++)
        for (size_t i = 0; i < json_array_size(lists[list]); i++)
            if (json_is_string(json_array_get(lists[list], i)))
                fb_map_add(list ? &members : &lacking,
                           json_string_value(json_array_get(lists[list], i)));
    for (size_t i = 0; i < hosts->count; i++)
        if (!fb_map_find(&lacking, hosts->items[i]) &&
            (!lists[1] || fb_map_find(&members, hosts->items[i])))
            fb_strings_add(&own, "%s", hosts->items[i]);
    return own;
}

fb_status fb_place(const fb_cell *cell, const fb_strings *hosts, fb_rank_layout *layout,
                   fb_error *error)
{
    bool local = cell->node || !fb_cell_uses_network(cell);
    bool asked = cell->nodes || cell->ppn || hosts->count;
    int available = local ? 1 : (int)hosts->count, nodes = cell->nodes ? cell->nodes : available;
    int ranks = cell->ranks ? cell->ranks : usual_ranks(cell, nodes);
    if (!cell->ranks && cell->ppn &&
        (cell->nodes || !cell->benchmark || !fb_is_single_pair(cell->benchmark)))
        ranks = cell->ppn * FB_MAX(nodes, 1);
    if (!cell->nodes && cell->ppn)
        nodes = (ranks + cell->ppn - 1) / cell->ppn;
    else if (!cell->nodes)
        nodes = FB_MIN(nodes, ranks);
    if (local && nodes > 1)
        return fb_fail(error, FB_USAGE,
                       "this transport or benchmark stays within a node, so it cannot use %d nodes",
                       nodes);
    if (hosts->count && nodes > (int)hosts->count)
        return fb_fail(error, FB_USAGE, "%d nodes are needed, but there are %zu hosts", nodes,
                       hosts->count);
    if (nodes > ranks ||
        (cell->ppn && nodes && (ranks > nodes * cell->ppn || ranks <= (nodes - 1) * cell->ppn)))
        return fb_fail(error, FB_USAGE, "%d ranks do not fit %d nodes; check -n, --nodes and --ppn",
                       ranks, nodes);
    *layout = (fb_rank_layout){
        .ranks = ranks,
        .nodes = asked ? nodes : 0,
        .ppn = cell->ppn ? cell->ppn
               : nodes   ? (ranks + nodes - 1) / nodes
                         : 0,
        .hosts = cell->node ? (char *const *)&cell->node : hosts->items,
        .counts = !cell->build->as_typed || asked || cell->ranks,
        .spreads = !local,
        .whole_cluster = hosts->count > 2 && !local && !cell->nodes && !cell->ranks &&
                         nodes == (int)hosts->count,
    };
    if (layout->nodes && cell->build->row && !cell->build->row->name)
        return fb_fail(
            error, FB_USAGE,
            "only mpirun, mpiexec, srun and flux run can be told where to place ranks; put the "
            "placement in --launcher instead");
    return FB_OK;
}

static double guess_seconds(const fb_settings *settings, const fb_rank_layout *layout)
{
    enum { COVER_ROUNDS = 16, GPU_NODE_SECONDS = 3 };
    fb_sizes sizes = {0};
    fb_error ignored;
    fb_plan_sizes(settings, (fb_element)__builtin_ctz(settings->elements), layout->ranks, &sizes,
                  NULL, &ignored);
    double seconds = (double)sizes.count * FB_MAX(settings->budget, 0.02) *
                     (settings->window > 1 ? 2.5 : 1) * __builtin_popcount(settings->elements);
    if (settings->benchmark->columns.cores)
        seconds = settings->duration;
    double rounds = settings->cover == FB_COVER_CABLES ? COVER_ROUNDS
                    : settings->rounds > 0 ? (double)FB_MIN(settings->rounds, layout->ranks)
                                           : layout->ranks;
    if (settings->benchmark->columns.links)
        seconds = FB_MAX(settings->duration,
                         2.5 * seconds * rounds * (settings->serial ? layout->ranks / 2.0 : 1));
    if (settings->benchmark->local_api)
        seconds = FB_MAX(seconds, GPU_NODE_SECONDS);
    return 0.3 + 0.01 * layout->nodes + seconds;
}

/* A verdict must cover the range that was asked for. */
static fb_status require_all_sizes(fb_settings *settings, int ranks, fb_error *error)
{
    settings->sizes.exact |= settings->sizes.max != FB_UNSET;
    settings->sizes.all_required = settings->sizes.list.count > 0;
    return fb_settings_check_sizes(settings, ranks, error);
}

fb_status fb_cell_check(fb_cell *cell, const fb_plan *plan, fb_error *error)
{
    fb_rank_layout layout;
    FB_AUTO(fb_settings) settings = {0};
    FB_AUTO(fb_strings) argv = {0};
    cell->timeout = plan->timeout >= 0 ? plan->timeout : 120;
    cell->seconds = 1;
    bool on_a_switch = json_object_get(cell->axes, "switch") && plan->switches;
    FB_AUTO(fb_strings) members =
        on_a_switch ? fb_hosts_for(plan, cell, &plan->hosts) : (fb_strings){0};
    FB_TRY(fb_place(cell, on_a_switch ? &members : &plan->hosts, &layout, error));
    if (!cell->benchmark)
        return FB_OK;
    if (plan->timeout >= 0)
        fb_strings_add(&cell->arguments, "--timeout=%g", plan->timeout);
    fb_strings_add(&argv, "fb_%s", cell->benchmark->name);
    fb_strings_add_all(&argv, &cell->arguments);
    FB_TRY(fb_settings_parse(&settings, argv.items[0], (int)argv.count, argv.items, error));
    if (settings.output || settings.help || settings.version)
        return fb_fail(error, FB_USAGE,
                       "--output, --help and --version are not for the benchmarks of a run; "
                       "results go to -o DIR");
    if (settings.cover == FB_COVER_CABLES && !settings.wiring && !plan->topology)
        return fb_fail(error, FB_USAGE,
                       "--cover cables needs --topology, with what ibnetdiscover prints");
    if (layout.counts)
        FB_TRY(fb_settings_check_ranks(&settings, layout.ranks, error));
    if (fb_plan_gives_verdict(plan))
        FB_TRY(require_all_sizes(&settings, layout.ranks, error));
    cell->uses_nccl = fb_uses_nccl(&settings);
    cell->threads = fb_most_threads(&settings);
    cell->seconds = guess_seconds(&settings, &layout);
    cell->timeout = settings.timeout;
    return FB_OK;
}

bool fb_cell_takes(const fb_cell *cell, const char *option)
{
    for (const fb_option *row = fb_benchmark_options; cell->benchmark && row->name; row++)
        if (!strcmp(row->name, option) && fb_option_applies(row, cell->benchmark->options))
            return true;
    return false;
}

void fb_add_cell_options(fb_strings *words, const fb_plan *plan, const fb_cell *cell, bool for_tune,
                         const char *except)
{
    FB_AUTO(fb_strings) all = {0};
    FB_AUTO_FREE char *hosts = fb_strings_join(&plan->hosts, ",");
    fb_strings_add_all(&all, &cell->options);
    if (plan->host_list || fb_yaml_get(&plan->yaml, "hosts"))
        fb_strings_add(&all, "--hosts=%s", plan->host_list ? plan->host_list : hosts);
    if (plan->launcher)
        fb_strings_add(&all, "--launcher=%s", plan->launcher);
    for (size_t i = 0; i < all.count; i++) {
        FB_AUTO_FREE char *name = fb_pair_name(all.items[i] + strlen("--")),
                          *word =
                              fb_format("--%s=%s", for_tune && !strcmp(name, "env") ? "keep" : name,
                                        fb_pair_value(all.items[i]));
        if (!fb_list_has(except, name))
            fb_strings_add_once(words, word);
    }
}

char *fb_cell_name(const fb_cell *cell)
{
    fb_text name = {0};
    const char *key;
    json_t *value;
    fb_text_add(&name, "%s", cell->benchmark ? "" : "command");
    json_object_foreach (cell->axes, key, value)
        if (fb_list_has("benchmark,transport,api", key))
            fb_text_join(&name, " ", "%s", json_string_value(value));
        else
            fb_text_join(&name, " ", "%s=%s", key, json_string_value(value));
    return fb_text_take(&name);
}

static bool same_strings(const fb_strings *a, const fb_strings *b)
{
    for (size_t i = 0; a->count == b->count && i < a->count; i++)
        if (strcmp(a->items[i], b->items[i]) != 0)
            return false;
    return a->count == b->count;
}

bool fb_cell_merge(fb_cell *cell, const fb_cell *other, const fb_plan *plan)
{
    fb_rank_layout ours, theirs;
    fb_error ignored;
    if (cell->benchmark->own_launch || other->benchmark->own_launch ||
        cell->benchmark->api != other->benchmark->api || cell->build != other->build ||
        !same_strings(&cell->arguments, &other->arguments) ||
        !same_strings(&cell->settings, &other->settings) ||
        !same_strings(&cell->labels, &other->labels) ||
        fb_place(cell, &plan->hosts, &ours, &ignored) ||
        fb_place(other, &plan->hosts, &theirs, &ignored) || ours.ranks != theirs.ranks ||
        ours.nodes != theirs.nodes)
        return false;
    fb_strings_add(&cell->companions, "%s", other->benchmark->name);
    json_object_set_new(
        cell->axes, "benchmark",
        json_sprintf("%s+%s", fb_json_get(cell->axes, "benchmark"), other->benchmark->name));
    free(cell->name);
    cell->name = fb_cell_name(cell);
    cell->seconds += other->seconds - 0.3;
    return true;
}
