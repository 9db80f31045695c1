#include "judge/accept/rule_scope.h"

#include "catalog/cases.h"
#include "catalog/parameter.h"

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
    FB_AUTO(fb_strings) members = fb_split(rule->transport.members, ",");
    bool found = false;
    for (size_t i = 0; i < members.count; i++)
        found |= !fb_is_network(members.items[i]) && !fb_is_staging(members.items[i]);
    return found;
}

/* Whether it has this NAME=VALUE of a `where`. A usual value counts though it is not recorded, and
 * a time or a size may have any unit. An empty value stands for none. */
static bool has_pair(const fb_run_evidence *own, const char *pair)
{
    const char *value = fb_pair_value(pair);
    FB_AUTO_FREE char *name = fb_pair_name(pair);
    bool recorded = false;
    FB_FOR_FIELDS (field, own->series->key) {
        if (strcmp(fb_field_name(field->name), name) != 0)
            continue;
        recorded = true;
        if (!strcmp(field->value, value) ||
            fb_parameter_is(own->benchmark, name, field->value, value))
            return true;
    }
    return !recorded && (!*value || fb_parameter_is(own->benchmark, name, NULL, value));
}

/* Some options change what a figure means, such as --buffers cold. A rule is about the usual case,
 * unless its `where` names another. Outliers are sought within every case. */
static const char *other_case(const fb_rule *rule, const fb_run_evidence *own)
{
    const char *what = NULL;
    FB_FOR_FIELDS (param, own->setup->params)
        if (!what && rule->limit.kind != FB_OUTLIER && !fb_rule_where(rule, param->name))
            what = fb_other_case_of(own->benchmark, param->name, param->value);
    return what;
}

static bool is_over_rdma(const fb_run_evidence *own)
{
    FB_AUTO(fb_strings) used = fb_split(own->setup->transport.used, ",");
    for (size_t i = 0; i < used.count; i++)
        if (fb_list_has("rc,dc," FB_LIBFABRIC ":verbs", fb_transport_family(used.items[i])))
            return own->used_rdma.count > 0;
    return false;
}

bool fb_rule_covers(const fb_rule *rule, const fb_run_evidence *own, const char **unfit)
{
    bool on_one_node = own->setup->nodes == 1 || own->setup->hosts.count == 1;
    fb_selection asked;
    fb_error ignored;
    for (size_t i = 0; i < rule->where.count; i++)
        if (!has_pair(own, rule->where.items[i]))
            return false;
    /* ud and tcp are bound by the processor, and one node's links by no cable. */
    if (rule->within_pcie && (on_one_node || !is_over_rdma(own)))
        return false;
    *unfit = other_case(rule, own);
    if (!*unfit && on_one_node && is_about_the_network(rule) && !allows_local(rule))
        *unfit = "loopback: it never left one node " TAKES_LOOPBACK;
    /* A run that was meant for another transport is not this rule's. One that was free to take this
     * one must have. */
    return !*rule->transport.members ||
           fb_parse_selection(own->setup->transport.requested, &asked, &ignored) ||
           fb_selections_overlap(&asked, &rule->transport);
}

const fb_curve *fb_curve_for(const fb_results *results, const fb_rule *rule,
                             const fb_series *series)
{
    return fb_find_curve(results, series, rule->limit.metric, rule->limit.unit);
}

bool fb_is_on_path(const fb_evidence *evidence, const fb_rule *rule, const fb_sample *sample)
{
    const fb_run_evidence *own = &evidence->runs[sample->run];
    if (rule->path >= FB_SAME_SWITCH_PATH)
        return sample->grid || fb_is_link_on_path(evidence->rail_of[sample->series], rule,
                                                  fb_ends_of(evidence, sample));
    if (rule->path != FB_NVLINK_PATH && rule->path != FB_PCIE_PATH)
        return !rule->path || (int)fb_path_of(own->run, sample->src, sample->dst) == rule->path;
    const fb_gpu_pair *pair = fb_pair_of(own, sample->src, sample->dst);
    return pair && (int)pair->link == rule->path;
}

const char *fb_route_fault(const fb_evidence *evidence, const fb_rule *rule,
                           const fb_sample *sample)
{
    const fb_selection *required = &rule->transport;
    const fb_run_evidence *own = &evidence->runs[sample->run];
    bool stayed = sample->loopback || own->scale == 1 || own->setup->transport.loopback;
    if (!stayed && (!*required->text || fb_selection_has(required, sample->transport)))
        return NULL;
    FB_AUTO(fb_strings) names =
        fb_split(*sample->transport ? sample->transport : own->setup->transport.used, ",");
    /* The verdict says that logs prove no transport. One that names another still fails. */
    bool proven = names.count > 0 || own->imported, on_network = false;
    /* A collective may do its part within each node by the MPI's own means. */
    if (names.count > 1 && own->scale > 1 && own->benchmark && !own->benchmark->ranks->paired)
        fb_strings_remove(&names, "not-ucx");
    for (size_t i = 0; i < names.count; i++) {
        const char *name = names.items[i];
        on_network |= fb_is_network(name);
        proven &= fb_selection_has(required, name) || fb_list_has(required->text, name) ||
                  !strcmp(name, "none") || (own->imported && !strcmp(name, "unknown"));
    }
    if (own->imported && (fb_list_has(fb_field_value(own->setup->labels, "UCX_TLS"), "tcp") ||
                          !strcmp(fb_field_value(own->setup->labels, "network"), "socket")))
        proven &= fb_selection_has(required, "tcp");
    if (!proven && *required->text)
        return "is not proven to be on the required transport";
    bool must_leave = is_about_the_network(rule) ||
                      (rule->for_a_cluster && !allows_loopback(rule)) ||
                      (*sample->src && own->scale > 1);
    if (!stayed || !on_network || !must_leave)
        return NULL;
    return own->scale == 1 ? "is loopback, which never left the node " TAKES_LOOPBACK
                           : "is loopback, which never left the node";
}

fb_map fb_group_series(const fb_series *const *series, size_t count, const char *ignored)
{
    fb_map groups = {0};
    for (size_t i = 0; i < count; i++) {
        FB_AUTO_FREE char *test = count > 1 ? fb_test_of(series[i], ignored) : NULL;
        FB_GROUP(&groups, test ? test : "", const fb_series *, series[i]);
    }
    return groups;
}

void fb_add_case_fields(fb_text *fields, const fb_benchmark *benchmark)
{
    for (const fb_option *own = benchmark ? benchmark->own_options : NULL; own && own->name; own++)
        if (own->read == fb_read_cases)
            fb_text_add(fields, ",params.%s", own->name);
}

void fb_add_case(fb_text *text, const fb_run_evidence *own)
{
    FB_AUTO(fb_text) list = {0};
    fb_add_case_fields(&list, own->benchmark);
    FB_AUTO(fb_strings) fields = fb_split(fb_text_get(&list), ",");
    for (size_t i = 0; i < fields.count; i++)
        if (fb_key_has(own->series, fields.items[i]))
            fb_text_join(text, " ", "%s%s=%s", i ? "" : "with ", fb_field_name(fields.items[i]),
                         fb_key_value(own->series, fields.items[i]));
}
