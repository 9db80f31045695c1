#include "judge/accept/accept.h"

#include "base/escape.h"
#include "judge/accept/checks.h"
#include "judge/accept/peers.h"
#include "judge/accept/rule_scope.h"

#include <string.h>
#include <unistd.h>

enum { FULL_RATE_BYTES = 1 << 20 };

bool fb_has_peers(const fb_results *results)
{
    for (size_t i = 0; i < results->curve_count; i++)
        if (fb_curve_has_peers(&results->curves[i]))
            return true;
    return false;
}

static bool has_logs_as_peers(const fb_evidence *evidence, const fb_curve *curve)
{
    const fb_row *row = &curve->rows[curve->row_count - 1];
    for (size_t i = 0; !curve->has_links && i < row->count; i++)
        if (evidence->runs[row->samples[i].run].imported &&
            fb_ends_of(evidence, &row->samples[i]).from != FB_NO_NODE)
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
    FB_FOR_EVIDENCE (own, evidence) {
        if (!own->imported || !own->has_figures)
            continue;
        fb_strings_add_once(&tools, own->setup->tool);
        logs++;
        unvalidated += unchecked[own - evidence->runs];
        nameless += !own->nodes.count;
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
    fb_check *check = fb_add_check(acceptance, "peers to compare");
    size_t runs = acceptance->evidence.results->run_count, failed = 0, local = 0;
    FB_FOR_EVIDENCE (own, &acceptance->evidence) {
        failed += own->failed;
        local += own->benchmark && own->benchmark->local_api;
    }
    if (failed && failed == runs) {
        fb_fail_check(check, "there are none, since no launch ended well");
        fb_add_remedy(check, "Start with what the failed launches say above");
    } else if (local && local == runs) {
        fb_fail_check(check,
                      "there are no rules, and too few GPUs or nodes to hold against each other");
        fb_add_remedy(check, "Give --rules, or measure more nodes with --each-node");
    } else {
        fb_fail_check(check, "there are no rules, and no links or per-node runs to hold against "
                             "each other; give --rules, or run links or --each-node");
        fb_remedy_by_adding(check, (fb_rerun){0});
    }
}

/* One check for each benchmark and metric that has peers. */
static void check_outliers(fb_acceptance *acceptance)
{
    const fb_evidence *evidence = &acceptance->evidence;
    FB_AUTO(fb_map) checked = {0};
    for (size_t i = 0; i < evidence->results->curve_count; i++) {
        const fb_curve *curve = &evidence->results->curves[i];
        if (!fb_curve_has_peers(curve) && !has_logs_as_peers(evidence, curve))
            continue;
        FB_AUTO_FREE char *name =
            fb_format("%s: no outlier in %s", curve->series->benchmark, curve->metric);
        fb_rule rule = {FB_RULE_DEFAULTS,
                        .name = name,
                        .benchmark = curve->series->benchmark,
                        .gives_benefit = acceptance->rules->count > 0,
                        .takes_simulated = evidence->simulated_gpus && fb_has_gpu_paths(curve),
                        .limit.kind = FB_OUTLIER};
        FB_SET_TEXT(rule.limit.metric, curve->metric);
        if (fb_map_add(&checked, name))
            fb_check_rule(acceptance, &rule);
    }
    bool searched = false;
    FB_FOR_EVIDENCE (own, evidence)
        searched |= own->run->launch && own->run->launch->slow_nodes.items;
    if (!checked.count && !acceptance->rules->count && !searched)
        fail_for_no_peers(acceptance);
}

/* Peers cannot show what all links suffer from. A rule about their bandwidth takes its place. */
static void check_line_rate(fb_acceptance *acceptance)
{
    const fb_rules *rules = acceptance->rules;
    fb_rule rule = {FB_RULE_DEFAULTS, .name = "links: no RDMA path is under half its line rate",
                    .benchmark = "links", .within_pcie = true,
                    .limit = {"bandwidth", "MB/s", FB_OF_LINE_RATE, .value = 0.5}};
    bool any = false;
    const char *unfit;
    rule.min_size = FULL_RATE_BYTES;
    for (const fb_rule *own = rules->items; own && own < rules->items + rules->count; own++)
        if (!strcmp(own->benchmark, "links") && !strcmp(own->limit.metric, "bandwidth") &&
            own->limit.kind < FB_OF_FLEET && own->max_size >= FULL_RATE_BYTES)
            return;
    FB_FOR_EVIDENCE (own, &acceptance->evidence) {
        const fb_curve *curve = own->reach == FB_ALL_LINKS && own->has_figures &&
                                        fb_rule_covers(&rule, own, &unfit) && !unfit
                                    ? fb_curve_for(acceptance->evidence.results, &rule, own->series)
                                    : NULL;
        const fb_row *row = curve ? &curve->rows[curve->row_count - 1] : NULL;
        any |= row && row->size >= FULL_RATE_BYTES && row->samples->line_rate_share > 0;
    }
    if (any)
        fb_check_rule(acceptance, &rule);
}

static void check_origin(fb_acceptance *acceptance)
{
    FB_FOR_EVIDENCE (own, &acceptance->evidence)
        acceptance->simulated |= own->simulated;
    if (!acceptance->simulated || acceptance->rules->simulated)
        return;
    fb_check *check = fb_add_check(acceptance, "the fabric is real");
    fb_fail_check(check, "it is simulated: faults are named, but nothing can be signed off");
    fb_add_remedy(check, "Repeat the 'fabricbench run' on the real fabric. To judge a simulation "
                         "as such, put 'simulated: true' in the rules");
}

/* A replacement stands in for one node, and only if it is not required in its own right. */
static void list_hosts(fb_acceptance *acceptance)
{
    fb_strings *hosts = &acceptance->hosts;
    fb_strings_add_all(hosts, &acceptance->rules->hosts);
    for (size_t i = 0; i < acceptance->retest_count; i++) {
        FB_FOR_FIELDS (old, acceptance->retests[i].replaced) {
            if (fb_strings_find(hosts, old->name) < 0 || fb_strings_find(hosts, old->value) >= 0)
                continue;
            fb_strings_remove(hosts, old->name);
            fb_strings_add(hosts, "%s", old->value);
        }
    }
}

void fb_accept(fb_acceptance *acceptance, const fb_results *results, const fb_rules *rules,
               const fb_wiring *wiring)
{
    static const fb_rules no_rules = FB_DEFAULT_RULES;
    FB_AUTO(fb_link_set) measured = {0};
    *acceptance = (fb_acceptance){.rules = rules = rules ? rules : &no_rules};
    acceptance->retests = fb_read_retests(&acceptance->store, results, &acceptance->retest_count);
    list_hosts(acceptance);
    fb_evidence_open(
        &acceptance->evidence, results,
        &(fb_evidence_scope){acceptance->hosts, wiring, rules->imported, rules->simulated});
    fb_sort_nodes_into_kinds(acceptance);
    acceptance->lacking =
        fb_keep(&acceptance->store, fb_alloc(acceptance->evidence.cluster.count, sizeof(bool)));
    acceptance->all_hosts =
        fb_keep(&acceptance->store, fb_node_list(&acceptance->evidence.cluster, NULL));
    for (size_t i = 0; i < rules->count; i++)
        fb_check_rule(acceptance, &rules->items[i]);
    if (rules->outliers) {
        check_outliers(acceptance);
        check_line_rate(acceptance);
    }
    fb_check_fabric(acceptance);
    fb_check_slow_nodes(acceptance);
    fb_check_node_count(acceptance);
    fb_check_launches(acceptance);
    fb_check_facts(acceptance);
    fb_check_ports(acceptance);
    fb_check_gpus(acceptance);
    fb_check_sweeps(acceptance, &measured);
    fb_check_links(acceptance, &measured);
    fb_check_times(acceptance);
    check_origin(acceptance);
    note_unproven(acceptance);
    fb_blame(acceptance);
}

static void free_notes(fb_notes *notes)
{
    fb_free_groups(&notes->kinds);
    fb_map_free(&notes->seen);
}

void fb_acceptance_free(fb_acceptance *acceptance)
{
    FB_FOR_CHECKS (check, acceptance) {
        free(check->name);
        free(check->rule);
        fb_text_free(&check->detail);
        fb_strings_free(&check->remedies);
        fb_findings_free(&check->findings);
        fb_map_free(&check->named);
    }
    FB_FOR_FAULTS (fault, acceptance) {
        free(fault->reason);
        free(fault->findings);
    }
    free(acceptance->checks);
    free(acceptance->faults);
    free(acceptance->worst);
    free(acceptance->node_figures);
    free(acceptance->retests);
    fb_link_set_free(&acceptance->unstable);
    fb_strings_free(&acceptance->hosts);
    fb_strings_free(&acceptance->unproven);
    free_notes(&acceptance->cautions);
    free_notes(&acceptance->notes);
    fb_free_groups(&acceptance->series_of);
    fb_map_free(&acceptance->flags_of);
    fb_store_free(&acceptance->store);
    fb_evidence_free(&acceptance->evidence);
}

/* A retest's folder comes after the one that it is in, and its copies are the newer. */
static fb_status load_wiring(fb_accept_input *c, fb_error *error)
{
    FB_AUTO(fb_strings) folders = fb_map_sorted_keys(&c->results.plans);
    for (size_t i = c->topology ? 0 : folders.count; i-- > 0;) {
        FB_AUTO_FREE char *topology = fb_format("%s" FB_KEPT_TOPOLOGY, folders.items[i]),
                          *routes = fb_format("%s" FB_KEPT_ROUTES, folders.items[i]);
        if (access(topology, F_OK) == 0)
            return fb_wiring_load(&c->wiring, topology,
                                  c->routes || access(routes, F_OK) != 0 ? c->routes : routes,
                                  error);
    }
    return fb_wiring_load(&c->wiring, c->topology, c->routes, error);
}

fb_status fb_accept_input_load(fb_accept_input *c, const fb_strings *results, const char *rules,
                               const char *topology, const char *routes, fb_error *error)
{
    *c = (fb_accept_input){.rules_path = rules, .topology = topology, .routes = routes};
    if (rules)
        FB_TRY(fb_rules_load(&c->rules, rules, error));
    FB_TRY(fb_results_load(&c->results, results, error));
    FB_TRY(load_wiring(c, error));
    /* A retest needs a plan that lists its hosts. */
    const char *path = results->count == 1 ? results->items[0] : "";
    FB_FOR_ENTRIES (folder, &c->results.plans)
        if (*path && ((const fb_stored_plan *)folder->pointer)->lists_hosts &&
            fb_starts_with(folder->key, path) && strlen(folder->key) <= strlen(path) + 1)
            c->folder = path;
    return FB_OK;
}

void fb_accept_input_judge(const fb_accept_input *input, fb_acceptance *acceptance)
{
    fb_accept(acceptance, &input->results, input->rules_path ? &input->rules : NULL,
              &input->wiring);
    if (!input->folder || (!acceptance->fault_count && !acceptance->fabric_fails))
        return;
    FB_AUTO(fb_strings) words = fb_split("fabricbench retest", " ");
    fb_strings_add(&words, "%s", input->folder);
    if (input->rules_path)
        fb_strings_add(&words, "--rules=%s", input->rules_path);
    if (input->topology)
        fb_strings_add(&words, "--topology=%s", input->topology);
    if (input->routes)
        fb_strings_add(&words, "--routes=%s", input->routes);
    acceptance->retest_command = fb_keep(&acceptance->store, fb_shell_line(&words));
}

void fb_accept_input_free(fb_accept_input *c)
{
    fb_results_free(&c->results);
    fb_rules_free(&c->rules);
    fb_wiring_free(&c->wiring);
}
