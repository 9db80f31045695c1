#include "judge/accept/accept.h"

#include "base/escape.h"
#include "judge/accept/cores.h"
#include "judge/accept/gpus.h"
#include "results/model/retests.h"
#include "results/model/series_key.h"

#include <stdlib.h>
#include <string.h>

/* Other tools' logs do not say which of a node's paths are alike. */
static bool has_peers(const fb_curve *curve)
{
    enum { FEWEST_GPUS = 3 };
    const fb_series *series = curve->series;
    bool on_each_node = fb_key_has(series, "labels.node");
    if (curve->has_cores)
        return !strcmp(curve->metric, FB_NOISE_OF_PEERS);
    if (fb_is_fitted(series))
        return false;
    if (fb_has_gpu_paths(curve))
        return !json_object_get(series->record, "imported") &&
               (on_each_node ||
                json_array_size(json_object_get(series->record, "gpus")) >= FEWEST_GPUS);
    return curve->has_links ? fb_reach_of(series->benchmark) == FB_ALL_LINKS : on_each_node;
}

bool fb_has_peers(const fb_results *results)
{
    for (size_t i = 0; i < results->curve_count; i++)
        if (has_peers(&results->curves[i]))
            return true;
    return false;
}

static bool has_logs_as_peers(const fb_evidence *evidence, const fb_curve *curve)
{
    const fb_row *row = &curve->rows[curve->row_count - 1];
    for (size_t i = 0; !curve->has_links && i < row->count; i++)
        if (fb_hosts_of_log(evidence, row->samples[i].run).from != FB_NO_NODE)
            return true;
    return false;
}

/* What a verdict that rests on other tools' logs cannot say. */
static void note_unproven(fb_acceptance *acceptance)
{
    const fb_evidence *evidence = &acceptance->evidence;
    const fb_results *results = evidence->results;
    FB_AUTO_FREE bool *unchecked = fb_alloc(results->run_count, sizeof *unchecked);
    FB_AUTO(fb_strings) tools = {0};
    size_t logs = 0, unvalidated = 0, nameless = 0;
    for (size_t i = 0; i < results->sample_count; i++)
        unchecked[results->samples[i].run] |= !results->samples[i].validated;
    for (size_t i = 0; i < results->run_count; i++) {
        if (!evidence->runs[i].imported || !evidence->runs[i].has_figures)
            continue;
        fb_strings_add_once(&tools, fb_json_get(results->runs[i].record, "imported"));
        logs++;
        unvalidated += unchecked[i];
        nameless += !evidence->runs[i].node_count;
    }
    FB_AUTO_FREE char *names = fb_strings_join(&tools, ", ");
    if (logs)
        fb_strings_add(
            &acceptance->unproven,
            "which transport carried the %zu tables from %s, or the state of their ports", logs,
            names);
    if (unvalidated)
        fb_strings_add(
            &acceptance->unproven,
            "that the data arrived intact in %zu of them, which have no check of their own",
            unvalidated);
    if (nameless)
        fb_strings_add(&acceptance->unproven, "where %zu of them ran; say so as in LOG@hosts=node1",
                       nameless);
}

/* A run that failed, or that stayed within a node, calls for more of the same and not for links. */
static void fail_for_no_peers(fb_acceptance *acceptance)
{
    const fb_evidence *evidence = &acceptance->evidence;
    const fb_results *results = evidence->results;
    fb_check *check = fb_add_check(acceptance, "peers to compare");
    size_t failed = 0, local = 0;
    for (size_t i = 0; i < results->run_count; i++) {
        failed += evidence->runs[i].failed;
        local += fb_stays_in_node(results->series[results->runs[i].series].benchmark);
    }
    if (failed && failed == results->run_count) {
        fb_fail_check(check, "there are none, since no launch ended well");
        fb_add_remedy(check, "Start with what the failed launches say above");
    } else if (local && local == results->run_count) {
        fb_fail_check(check,
                      "there are no rules, and too few GPUs or nodes to hold against each other");
        fb_add_remedy(check, "Give --rules, or measure more nodes with --each-node");
    } else {
        fb_fail_check(check, "there are no rules, and no links or per-node runs to hold against "
                             "each other; give --rules, or run links or --each-node");
        fb_remedy_by_adding(acceptance, check, (fb_rerun){0});
    }
}

/* One check for each benchmark and metric that has peers. */
static void check_outliers(fb_acceptance *acceptance)
{
    const fb_results *results = acceptance->evidence.results;
    fb_map checked = {0};
    for (size_t i = 0; i < results->curve_count; i++) {
        const fb_curve *curve = &results->curves[i];
        if (!has_peers(curve) && !has_logs_as_peers(&acceptance->evidence, curve))
            continue;
        fb_rule rule = {
            .name = fb_format("%s: no outlier in %s", curve->series->benchmark, curve->metric),
            .benchmark = curve->series->benchmark,
            .min_size = FB_NO_SIZE,
            .max_size = INT64_MAX,
            .statistic = -1,
            .gives_benefit = acceptance->rules->count > 0,
            .takes_simulated = acceptance->simulated_gpus && fb_has_gpu_paths(curve),
            .limit.kind = FB_OUTLIER};
        FB_SET_TEXT(rule.limit.metric, curve->metric);
        if (fb_map_add(&checked, rule.name))
            fb_check_rule(acceptance, &rule);
        free(rule.name);
    }
    if (!checked.count && !acceptance->rules->count)
        fail_for_no_peers(acceptance);
    fb_map_free(&checked);
}

static void note_nodes_off_switches(fb_acceptance *acceptance)
{
    const fb_cluster *cluster = &acceptance->evidence.cluster;
    bool *unplaced = fb_alloc(cluster->count, sizeof *unplaced);
    for (size_t i = 0; i < cluster->count; i++)
        unplaced[i] =
            !fb_map_find(&cluster->switch_of, cluster->nodes[cluster->nodes[i].host].name);
    char *list = fb_node_list(cluster, unplaced);
    if (*list)
        fb_strings_add(&acceptance->notes,
                       "the topology file names %zu of the %zu nodes, so no switch can be blamed "
                       "for the links of %.300s",
                       cluster->switch_of.count, cluster->host_count, list);
    free(list);
    free(unplaced);
}

/* A link that is listed under one rule may turn out under another to be a bad node's. */
static void drop_explained_links(fb_acceptance *acceptance)
{
    fb_map kept = {0};
    for (size_t i = 0; i < acceptance->links.count; i++) {
        const fb_entry *link = acceptance->links.entries[i];
        if (fb_map_find(&acceptance->nodes, fb_json_get(link->pointer, "src")) ||
            fb_map_find(&acceptance->nodes, fb_json_get(link->pointer, "dst")))
            json_decref(link->pointer);
        else
            fb_map_at(&kept, link->key)->pointer = link->pointer;
    }
    fb_map_free(&acceptance->links);
    acceptance->links = kept;
}

/* A replacement stands in for one node, and only if it is not required in its own right. */
static void list_hosts(fb_acceptance *acceptance)
{
    fb_strings *hosts = &acceptance->hosts;
    json_t *retest, *new;
    const char *old;
    size_t index;
    fb_strings_add_all(hosts, &acceptance->rules->hosts);
    json_array_foreach (acceptance->retests, index, retest) {
        json_object_foreach (json_object_get(retest, "replaced"), old, new) {
            if (fb_strings_find(hosts, old) < 0 || !json_is_string(new) ||
                fb_strings_find(hosts, json_string_value(new)) >= 0)
                continue;
            fb_strings_remove(hosts, old);
            fb_strings_add(hosts, "%s", json_string_value(new));
        }
    }
}

void fb_accept(fb_acceptance *acceptance, const fb_results *results, const fb_rules *rules,
               const fb_map *switch_of)
{
    static const fb_rules no_rules = FB_DEFAULT_RULES;
    FB_AUTO(fb_link_set) measured = {0};
    rules = rules ? rules : &no_rules;
    *acceptance = (fb_acceptance){.rules = rules,
                                  .worst_links = json_array(),
                                  .worst_nodes = json_array(),
                                  .findings = json_object(),
                                  .simulated_gpus = fb_gpus_are_simulated(results),
                                  .retests = fb_list_retests(results)};
    list_hosts(acceptance);
    fb_evidence_open(&acceptance->evidence, results, &acceptance->hosts, switch_of,
                     rules->imported);
    if (switch_of->count)
        note_nodes_off_switches(acceptance);
    for (size_t i = 0; i < rules->count; i++)
        fb_check_rule(acceptance, &rules->items[i]);
    if (rules->outliers)
        check_outliers(acceptance);
    fb_check_node_count(acceptance);
    fb_check_launches(acceptance);
    fb_check_figures_are_valid(acceptance);
    fb_check_ports(acceptance);
    fb_check_counters(acceptance);
    fb_check_stacks(acceptance);
    fb_check_gpus(acceptance);
    fb_check_sweeps(acceptance, &measured);
    fb_check_link_faults(acceptance);
    fb_check_stability(acceptance, &measured);
    fb_check_duration(acceptance);
    fb_check_age(acceptance);
    fb_check_retests(acceptance);
    note_unproven(acceptance);
    fb_settle_gpu_suspects(acceptance);
    if (acceptance->unlisted_links)
        fb_strings_add(&acceptance->notes, "there are too many suspect links to list them all");
    drop_explained_links(acceptance);
    for (size_t i = 0; i < acceptance->left_out.count; i++) {
        const fb_entry *node = acceptance->left_out.entries[i];
        if (!fb_map_find(&acceptance->nodes, node->key))
            fb_map_set(&acceptance->nodes, node->key, "%s", node->text);
    }
}

void fb_acceptance_free(fb_acceptance *acceptance)
{
    fb_map *maps[] = {&acceptance->nodes,    &acceptance->switches, &acceptance->odd_nodes,
                      &acceptance->left_out, &acceptance->links,    &acceptance->gpus,
                      &acceptance->gpu_nodes};
    for (size_t i = 0; i < acceptance->gpus.count; i++)
        json_decref(acceptance->gpus.entries[i]->pointer);
    for (size_t i = 0; i < acceptance->links.count; i++)
        json_decref(acceptance->links.entries[i]->pointer);
    for (size_t i = 0; i < FB_COUNT(maps); i++)
        fb_map_free(maps[i]);
    json_decref(acceptance->worst_links);
    json_decref(acceptance->worst_nodes);
    for (size_t i = 0; i < acceptance->count; i++) {
        free(acceptance->checks[i].name);
        fb_text_free(&acceptance->checks[i].detail);
        fb_strings_free(&acceptance->checks[i].remedies);
    }
    free(acceptance->checks);
    fb_link_set_free(&acceptance->unstable);
    fb_strings_free(&acceptance->hosts);
    fb_strings_free(&acceptance->cautions);
    fb_strings_free(&acceptance->unproven);
    json_decref(acceptance->findings);
    free(acceptance->retest_command);
    json_decref(acceptance->retests);
    fb_evidence_free(&acceptance->evidence);
    fb_strings_free(&acceptance->notes);
}

fb_status fb_accept_input_load(fb_accept_input *c, const fb_strings *results, const char *rules,
                               const char *topology, fb_error *error)
{
    *c = (fb_accept_input){.rules_path = rules, .topology_path = topology};
    FB_AUTO_FREE char *plan =
        results->count == 1 ? fb_format("%s/plan.json", results->items[0]) : NULL;
    /* A retest needs a plan that lists its hosts. */
    json_auto_t *planned = plan ? json_load_file(plan, 0, NULL) : NULL;
    c->folder = fb_json_get_count(planned, "hosts") ? results->items[0] : NULL;
    if (rules)
        FB_TRY(fb_rules_load(&c->rules, rules, error));
    if (topology)
        FB_TRY(fb_read_switches(topology, &c->switch_of, error));
    return fb_results_load(&c->results, results, error);
}

void fb_accept_input_judge(const fb_accept_input *input, fb_acceptance *acceptance)
{
    fb_accept(acceptance, &input->results, input->rules_path ? &input->rules : NULL,
              &input->switch_of);
    if (!input->folder || !(acceptance->nodes.count + acceptance->links.count +
                            acceptance->switches.count + acceptance->odd_nodes.count))
        return;
    FB_AUTO(fb_strings) words = fb_split("fabricbench retest", " ");
    fb_strings_add(&words, "%s", input->folder);
    if (input->rules_path)
        fb_strings_add(&words, "--rules=%s", input->rules_path);
    if (input->topology_path)
        fb_strings_add(&words, "--topology=%s", input->topology_path);
    FB_AUTO_FREE char *line = fb_shell_line(&words);
    acceptance->retest_command =
        fb_format("Repair the suspects, then measure only them again: %s", line);
}

void fb_accept_input_free(fb_accept_input *c)
{
    fb_results_free(&c->results);
    fb_rules_free(&c->rules);
    fb_map_free(&c->switch_of);
}
