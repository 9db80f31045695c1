/* Which series and routes a rule is about. */
#include "base/alloc.h"
#include "judge/accept/checks.h"
#include "judge/accept/rule_cases.h"
#include "results/model/series_key.h"

#include <stdlib.h>
#include <string.h>

#define TAKES_LOOPBACK "('where: {nodes: 1}' in the rule takes it all the same)"

static bool allows_loopback(const fb_rule *rule)
{
    const char *nodes = fb_rule_where(rule, "nodes");
    return nodes && !strcmp(nodes, "1");
}

static bool is_about_the_network(const fb_rule *rule)
{
    bool between_gpus =
        rule->path == FB_NETWORK_PATH || (rule->limit.kind != FB_OUTLIER && rule->benchmark &&
                                          !strcmp(rule->benchmark, "gpu_network"));
    return (fb_selection_leaves_node(&rule->transport) || rule->limit.kind == FB_OF_LINE_RATE ||
            between_gpus) &&
           !allows_loopback(rule);
}

/* Whether the rule allows a transport that works only within a node. */
static bool allows_local(const fb_rule *rule)
{
    fb_strings members = fb_split(rule->transport.members, ",");
    bool found = false;
    for (size_t i = 0; i < members.count; i++)
        found |= !fb_is_network(members.items[i]) && !fb_is_staging(members.items[i]);
    fb_strings_free(&members);
    return found;
}

static bool ran_on_one_node(const json_t *run)
{
    int64_t nodes = fb_json_get_count(json_object_get(run, "params"), "nodes");
    return nodes == 1 || json_array_size(json_object_get(run, "hosts")) == 1;
}

bool fb_is_unwanted_sum(const fb_rule *rule, const fb_series *series)
{
    return !strcmp(series->benchmark, rule->benchmark) && rule->limit.kind != FB_OUTLIER &&
           !strcmp(fb_key_value(series, "params.direction"), "both") &&
           !fb_rule_where(rule, "direction");
}

bool fb_rule_covers(const fb_rule *rule, const fb_series *series, const char **unfit)
{
    const char *requested = fb_json_get(json_object_get(series->record, "transport"), "requested");
    fb_selection asked;
    fb_error ignored;
    if (strcmp(series->benchmark, rule->benchmark) != 0 || fb_is_unwanted_sum(rule, series))
        return false;
    for (size_t i = 0; i < rule->where.count; i++)
        if (!fb_series_has(series, rule->where.items[i]))
            return false;
    *unfit = ran_on_one_node(series->record) && is_about_the_network(rule) && !allows_local(rule)
                 ? "loopback: it never left one node " TAKES_LOOPBACK
                 : fb_other_case(rule, series);
    if (fb_key_has(series, "params.same_gpu") && !fb_rule_where(rule, "same_gpu"))
        *unfit = "from ranks that share a GPU ('where: {same_gpu: true}' takes it all the same)";
    /* A run that was meant for another transport is not this rule's. One that was free to take this
     * one must have. */
    return !*rule->transport.members || fb_parse_selection(requested, &asked, &ignored) ||
           fb_selections_overlap(&asked, &rule->transport);
}

const fb_curve *fb_curve_for(const fb_results *results, const fb_rule *rule,
                             const fb_series *series)
{
    return fb_find_curve(results, series, rule->limit.metric, rule->limit.unit);
}

const char *fb_route_fault(const fb_evidence *evidence, const fb_rule *rule,
                           const fb_sample *sample)
{
    const fb_selection *required = &rule->transport;
    const json_t *transport =
        json_object_get(evidence->results->runs[sample->run].record, "transport");
    bool stayed = sample->loopback || evidence->runs[sample->run].scale == 1 ||
                  fb_json_get_flag(transport, "loopback");
    if (!stayed && (!*required->text || fb_selection_has(required, sample->transport)))
        return NULL;
    fb_text used = {0};
    fb_text_add(&used, "%s", sample->transport);
    if (!used.length)
        fb_json_show(&used, json_object_get(transport, "used"));
    fb_strings names = fb_split(fb_text_get(&used), ",");
    /* The verdict says that logs prove no transport. One that names another still fails. */
    bool is_log = evidence->runs[sample->run].imported, proven = names.count > 0 || is_log,
         on_network = false;
    for (size_t i = 0; i < names.count; i++) {
        const char *name = names.items[i];
        on_network |= fb_is_network(name);
        proven &= fb_selection_has(required, name) || fb_list_has(required->text, name) ||
                  !strcmp(name, "none") || (is_log && !strcmp(name, "unknown"));
    }
    const json_t *labels = json_object_get(evidence->results->runs[sample->run].record, "labels");
    if (is_log && (fb_list_has(fb_json_get(labels, "UCX_TLS"), "tcp") ||
                   !strcmp(fb_json_get(labels, "network"), "socket")))
        proven &= fb_selection_has(required, "tcp");
    fb_strings_free(&names);
    fb_text_free(&used);
    if (!proven && *required->text)
        return "is not proven to be on the required transport";
    bool must_leave = is_about_the_network(rule) ||
                      (rule->for_a_cluster && !allows_loopback(rule)) ||
                      (*sample->src && evidence->runs[sample->run].scale > 1);
    if (!stayed || !on_network || !must_leave)
        return NULL;
    return evidence->runs[sample->run].scale == 1
               ? "is loopback, which never left the node " TAKES_LOOPBACK
               : "is loopback, which never left the node";
}

fb_map fb_group_series(const fb_series *const *series, size_t count, const char *ignored)
{
    fb_map groups = {0};
    for (size_t i = 0; i < count; i++) {
        char *key = fb_test_of(series[i], ignored);
        fb_entry *group = fb_map_at(&groups, key);
        const fb_series **members = group->pointer;
        FB_PUSH(members, group->number, series[i]);
        group->pointer = members;
        free(key);
    }
    return groups;
}

void fb_free_groups(fb_map *groups)
{
    for (size_t i = 0; i < groups->count; i++)
        free(groups->entries[i]->pointer);
    fb_map_free(groups);
}
