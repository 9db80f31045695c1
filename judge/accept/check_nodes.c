/* The checks that the right nodes were measured, and that they have the same software and GPUs. */
#include "base/escape.h"
#include "base/hosts.h"
#include "judge/accept/checks.h"
#include "results/model/series_key.h"

#include <stdlib.h>
#include <string.h>

/* Also gives the scale of the largest run that does not name its hosts. */
static bool *measured_hosts(const fb_evidence *evidence, size_t *unnamed)
{
    const fb_results *results = evidence->results;
    bool *measured = fb_alloc(evidence->cluster.count, sizeof *measured);
    for (size_t i = 0; i < results->sample_count; i++) {
        const fb_sample *sample = &results->samples[i];
        const fb_run_evidence *run = &evidence->runs[sample->run];
        if (!fb_is_evidence(evidence, sample))
            continue;
        fb_mark_hosts(evidence, sample, measured);
        if (!run->node_count && !fb_is_link(evidence, sample))
            *unnamed = FB_MAX(*unnamed, run->scale);
    }
    return measured;
}

/* Adds a sentence for each of `names` that is the same machine as an earlier one. */
static void find_twins(const fb_cluster *cluster, const fb_strings *names, fb_strings *twins)
{
    FB_AUTO_FREE const char **first = fb_alloc(cluster->count, sizeof(const char *));
    for (size_t i = 0; i < names->count; i++) {
        uint32_t node = fb_node_number(cluster, names->items[i]);
        if (node == FB_NO_NODE)
            continue;
        first[node] = first[node] ? first[node] : names->items[i];
        if (fb_same_host(first[node], names->items[i]))
            continue;
        FB_AUTO_FREE char *line =
            fb_format("%s and %s are one machine", first[node], names->items[i]);
        fb_strings_add_once(twins, line);
    }
}

/* Among the names that were launched on as different nodes. */
static void caution_of_twins(fb_acceptance *acceptance)
{
    const fb_evidence *evidence = &acceptance->evidence;
    FB_AUTO(fb_strings) labels = {0}, twins = {0};
    for (size_t i = 0; i < evidence->results->run_count; i++) {
        const json_t *run = evidence->results->runs[i].record,
                     *hosts = json_object_get(run, "hosts");
        fb_strings_add(&labels, "%s", fb_json_get(json_object_get(run, "labels"), "node"));
        if (evidence->runs[i].node_count >= json_array_size(hosts))
            continue;
        FB_AUTO(fb_text) list = {0};
        fb_json_show(&list, hosts);
        FB_AUTO(fb_strings) names = fb_split(fb_text_get(&list), ",");
        find_twins(&evidence->cluster, &names, &twins);
    }
    find_twins(&evidence->cluster, &labels, &twins);
    for (size_t i = 0; i < twins.count; i++)
        fb_strings_add(&acceptance->cautions, "%s, which counts once.", twins.items[i]);
}

void fb_check_node_count(fb_acceptance *acceptance)
{
    const fb_cluster *cluster = &acceptance->evidence.cluster;
    const fb_rules *rules = acceptance->rules;
    size_t count = 0, unnamed = 0, wanted = (size_t)rules->nodes;
    bool *missing = measured_hosts(&acceptance->evidence, &unnamed);
    for (size_t i = 0; i < cluster->count; i++) {
        count += missing[i];
        missing[i] = !missing[i] && cluster->nodes[i].host == i;
    }
    caution_of_twins(acceptance);
    count = FB_MAX(count, unnamed);
    acceptance->coverage.measured_nodes = count;
    acceptance->coverage.nodes = FB_MAX(FB_MAX(count, wanted), cluster->host_count);
    if (wanted) {
        fb_check *check = fb_add_check(acceptance, "%zu nodes are measured", wanted);
        fb_set_figure(check, (double)count, ">=", (double)wanted, "nodes");
        if (count < wanted) {
            char *known = fb_node_list(cluster, NULL);
            fb_fail_check(check, "only %zu are", count);
            if (!fb_fail_for_nodes(acceptance, check, missing, "there is no figure for") && *known)
                fb_fail_check(check, "the results name only %.300s", known);
            fb_remedy_by_adding(acceptance, check, (fb_rerun){.nodes = rules->nodes});
            free(known);
        }
    }
    if (rules->hosts.count) {
        fb_check *check = fb_add_check(acceptance, "each of the named hosts is measured");
        for (size_t i = 0; i < cluster->count; i++)
            missing[i] &= cluster->nodes[i].required;
        if (fb_fail_for_nodes(acceptance, check, missing, "there is no figure for"))
            fb_remedy_by_adding(acceptance, check, (fb_rerun){0});
        FB_AUTO(fb_strings) twins = {0};
        find_twins(cluster, &acceptance->hosts, &twins);
        for (size_t i = 0; i < twins.count; i++)
            fb_fail_check(check, "%s", twins.items[i]);
        if (twins.count)
            fb_add_remedy(check, "Name each machine once, or mend what the names lead to and "
                                 "repeat the 'fabricbench run' in a new folder");
    }
    free(missing);
}

/* The text that most keys have. */
static const char *commonest(const fb_map *values)
{
    fb_map counts = {0};
    const char *best = "";
    for (size_t i = 0; i < values->count; i++) {
        const char *text = values->entries[i]->text;
        size_t count = ++fb_map_at(&counts, text)->number;
        best = count > fb_map_at(&counts, best)->number ? text : best;
    }
    fb_map_free(&counts);
    return best;
}

static char *command_to_compare(const fb_map *by_host, const fb_entry *odd, const char *usual)
{
    FB_AUTO(fb_strings) words = fb_split("fabricbench doctor --hosts", " ");
    fb_entry *const *other = by_host->entries;
    while (strcmp((*other)->text, usual) != 0)
        other++;
    fb_strings_add(&words, "%s,%s", odd->key, (*other)->key);
    return fb_shell_line(&words);
}

/* `by_host` maps each node to what it has. `check` is added when first needed. */
static void compare_hosts(fb_acceptance *acceptance, fb_check **check, const char *topic,
                          const fb_map *by_host)
{
    const char *usual = commonest(by_host);
    if (by_host->count > 1 && !*check)
        *check = fb_add_check(acceptance, "the nodes are alike");
    for (size_t i = 0; *check && i < by_host->count; i++) {
        const fb_entry *host = by_host->entries[i];
        if (!strcmp(host->text, usual) || fb_map_find(&acceptance->odd_nodes, host->key))
            continue;
        fb_map_set(&acceptance->odd_nodes, host->key, "%s %s, where most have %s", topic,
                   host->text, usual);
        fb_fail_check(*check, "%s has %s", host->key,
                      fb_map_get(&acceptance->odd_nodes, host->key));
        FB_AUTO_FREE char *command = command_to_compare(by_host, host, usual);
        fb_add_finding_about(acceptance, host->key, (*check)->name,
                             fb_map_get(&acceptance->odd_nodes, host->key), command);
        if (!strcmp(topic, "GPU model"))
            fb_add_remedy(*check, "Replace the odd GPUs, or accept each kind of node separately");
        else if (!(*check)->remedies.count)
            fb_remedy_by_repeating(acceptance, *check, "Give every node the same software",
                                   (fb_rerun){0});
    }
}

static char *stack_of(const json_t *node)
{
    const char *mpi = fb_json_get(node, "mpi"), *ucx = fb_json_get(node, "ucx"),
               *build = fb_json_get(node, "ucx_build");
    return !*ucx    ? fb_format("%s, no UCX", mpi)
           : *build ? fb_format("%s, UCX %s (build %s)", mpi, ucx, build)
                    : fb_format("%s, UCX %s", mpi, ucx);
}

/* Within each run, so that a later one hides nothing, and then between runs on different nodes. */
static void compare_node_records(fb_acceptance *acceptance, fb_check **check)
{
    const fb_results *results = acceptance->evidence.results;
    fb_map latest = {0};
    json_t *record;
    size_t index;
    for (size_t r = 0; r < results->run_count; r++) {
        fb_map own = {0};
        json_array_foreach (results->runs[r].others, index, record) {
            const char *host =
                fb_node_name(&acceptance->evidence.cluster, fb_json_get(record, "host"));
            if (strcmp(fb_json_get(record, "type"), "node") != 0 || !*host)
                continue;
            char *stack = stack_of(record);
            fb_map_set(&own, host, "%s", stack);
            fb_map_set(&latest, host, "%s", stack);
            free(stack);
        }
        compare_hosts(acceptance, check, "stack", &own);
        fb_map_free(&own);
    }
    compare_hosts(acceptance, check, "stack", &latest);
    fb_map_free(&latest);
}

static void compare_runs_on_each_node(fb_acceptance *acceptance, fb_check **check)
{
    const fb_results *results = acceptance->evidence.results;
    const fb_series **series = NULL;
    size_t count = 0;
    for (size_t i = 0; i < results->series_count; i++)
        if (results->series[i].good && *fb_key_value(&results->series[i], "labels.node"))
            FB_PUSH(series, count, &results->series[i]);
    fb_map groups = fb_group_series(series, count, "labels.node");
    for (size_t g = 0; g < groups.count; g++) {
        const fb_series *const *peers = groups.entries[g]->pointer;
        char *topic =
            fb_format("%s (%s) on", peers[0]->benchmark,
                      fb_json_get(json_object_get(peers[0]->record, "transport"), "requested"));
        fb_map by_host = {0};
        for (size_t i = 0; i < groups.entries[g]->number; i++) {

            fb_map_set(
                &by_host,
                fb_node_name(&acceptance->evidence.cluster, fb_key_value(peers[i], "labels.node")),
                "%s, UCX %s, %s", fb_key_value(peers[i], "stack.mpi"),
                fb_key_value(peers[i], "stack.ucx"), fb_key_value(peers[i], "carrier"));
        }
        compare_hosts(acceptance, check, topic, &by_host);
        fb_map_free(&by_host);
        free(topic);
    }
    fb_free_groups(&groups);
    free(series);
}

static void compare_gpu_models(fb_acceptance *acceptance, fb_check **check)
{
    const fb_evidence *evidence = &acceptance->evidence;
    FB_AUTO(fb_map) by_host = {0};
    json_t *gpu;
    size_t index;
    for (size_t r = 0; r < evidence->results->run_count; r++) {
        const fb_run_evidence *run = &evidence->runs[r];
        json_array_foreach (json_object_get(evidence->results->runs[r].record, "gpus"), index,
                            gpu) {
            const char *host = run->node_count == 1
                                   ? evidence->cluster.nodes[run->nodes[0]].name
                                   : fb_node_name(&evidence->cluster, fb_json_get(gpu, "host"));
            if (run->set_aside || !*host || !*fb_json_get(gpu, "name"))
                continue;
            FB_AUTO(fb_strings) models = fb_split(fb_map_get(&by_host, host), "+");
            fb_strings_add_once(&models, fb_json_get(gpu, "name"));
            fb_strings_sort(&models);
            FB_AUTO_FREE char *list = fb_strings_join(&models, " + ");
            fb_map_set(&by_host, host, "%s", list);
        }
    }
    compare_hosts(acceptance, check, "GPU model", &by_host);
}

void fb_check_stacks(fb_acceptance *acceptance)
{
    fb_check *check = NULL;
    compare_node_records(acceptance, &check);
    compare_runs_on_each_node(acceptance, &check);
    compare_gpu_models(acceptance, &check);
}
