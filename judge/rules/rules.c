#include "judge/rules/rules.h"

#include "base/alloc.h"
#include "base/hosts.h"
#include "base/units.h"
#include "catalog/sizes.h"
#include "results/points/other_benchmarks.h"
#include "results/points/side_metrics.h"

#include <stdlib.h>
#include <string.h>
#include <strings.h>

static fb_status read_count(const fb_yaml *node, int64_t least, int64_t *count, fb_error *error)
{
    const char *text = NULL;
    FB_TRY(fb_yaml_scalar(node, &text, error));
    return text ? fb_yaml_blame(node, fb_parse_count(text, least, 1 << 24, count, error), error)
                : FB_OK;
}

/* Beside UCX's transports a rule may allow `offloaded`, which only the selection's text holds. */
static fb_status parse_transport(const char *list, fb_selection *selection, fb_error *error)
{
    fb_strings names = fb_split(list, ",");
    fb_text text = {0};
    bool offloaded = false;
    for (size_t i = 0; i < names.count; i++)
        if (!strcasecmp(names.items[i], "offloaded"))
            offloaded = true;
        else
            fb_text_join(&text, ",", "%s", names.items[i]);
    *selection = (fb_selection){0};
    fb_status status = offloaded && !text.length
                           ? FB_OK
                           : fb_parse_selection(fb_text_get(&text), selection, error);
    fb_text_free(&text);
    if (offloaded) {
        fb_text_add(&text, "%.100s%soffloaded", selection->text, *selection->text ? "," : "");
        FB_SET_TEXT(selection->text, text.data);
    }
    fb_text_free(&text);
    fb_strings_free(&names);
    return status;
}

static fb_status read_transport(const fb_yaml *node, fb_selection *selection, fb_error *error)
{
    fb_strings names = {0};
    fb_status status = fb_yaml_strings(node, &names, error);
    char *list = fb_strings_join(&names, ",");
    if (!status && node)
        status = fb_yaml_blame(node, parse_transport(list, selection, error), error);
    free(list);
    fb_strings_free(&names);
    return status;
}

static fb_status read_sizes(const fb_yaml *node, fb_rule *rule, fb_error *error)
{
    const char *text = NULL;
    fb_size_request range;
    rule->min_size = FB_NO_SIZE;
    rule->max_size = INT64_MAX;
    FB_TRY(fb_yaml_scalar(node, &text, error));
    if (!text)
        return FB_OK;
    FB_TRY(fb_yaml_blame(node, fb_parse_size_range(text, &range, error), error));
    if (range.list.count || range.factor != FB_UNSET)
        return fb_yaml_fail(node, error, "give one size, or a range such as 1K:1M");
    rule->min_size = strchr(text, ':') ? range.min : range.max;
    rule->max_size = range.max == FB_UNSET ? INT64_MAX : range.max;
    return FB_OK;
}

static fb_status read_where(const fb_yaml *node, fb_rule *rule, fb_error *error)
{
    if (node && node->kind != FB_YAML_MAP)
        return fb_yaml_fail(node, error,
                            "'where' takes names and values, such as {api: ucp, ranks: 2}");
    for (size_t i = 0; node && i < node->count; i++) {
        if (!node->items[i].text || !*node->items[i].key)
            return fb_yaml_fail(&node->items[i], error, "'where' takes one value for each name");
        fb_strings_add(&rule->where, "%s=%s", node->items[i].key, node->items[i].text);
    }
    return FB_OK;
}

static fb_status check_metric(const fb_yaml *node, const fb_benchmark *benchmark, fb_limit *limit,
                              fb_error *error)
{
    const fb_metric *main = benchmark->metrics[0];
    const fb_metric *of_unit =
        limit->unit ? fb_find_result_metric(benchmark->name, NULL, limit->unit) : NULL;
    if (!of_unit && limit->unit)
        of_unit = fb_find_result_metric(NULL, NULL, limit->unit);
    /* An impact factor could be of any of several things. */
    if (!*limit->metric && (of_unit ? of_unit->figure != NULL : !benchmark->columns.mixed))
        FB_SET_TEXT(limit->metric, of_unit ? of_unit->name : main->name);
    if (!*limit->metric)
        return fb_yaml_fail(
            node, error,
            "%s has several metrics; start the limit with the one you mean, such as '%s'",
            benchmark->name, main->name);
    if (!fb_find_result_metric(benchmark->name, limit->metric, NULL))
        return fb_yaml_fail(node, error,
                            "%s measures %s, not %s; did you mean a limit such as '%s %s %s'?",
                            benchmark->name, main->name, limit->metric, main->name,
                            main->higher_is_better ? ">= 190" : "<= 2",
                            main == &fb_bandwidth_metric ? "Gb/s" : main->unit);
    return FB_OK;
}

static fb_status read_path(const fb_yaml *node, const fb_benchmark *benchmark, fb_rule *rule,
                           fb_error *error)
{
    const char *text = NULL;
    FB_TRY(fb_yaml_scalar(node, &text, error));
    if (!text)
        return FB_OK;
    if (!benchmark->on_gpu || !benchmark->columns.links)
        return fb_yaml_fail(node, error,
                            "%s has no paths to choose from; 'path' is for the likes of gpu_matrix",
                            benchmark->name);
    return fb_yaml_blame(node, fb_parse_choice(text, FB_CHOICES(FB_PATH_KINDS), &rule->path, error),
                         error);
}

static fb_status read_rule(const fb_yaml *node, fb_rule *rule, fb_error *error)
{
    const fb_yaml *limit_node = fb_yaml_get(node, "limit"), *size = fb_yaml_get(node, "size");
    const char *name = NULL, *benchmark_name = NULL, *limit = NULL, *baseline = NULL,
               *statistic = NULL;
    const fb_benchmark *benchmark;
    FB_TRY(fb_yaml_expect_keys(
        node, "name|benchmark|size|statistic|limit|baseline|transport|nodes|where|path", error));
    FB_TRY(fb_yaml_scalar(fb_yaml_get(node, "name"), &name, error));
    FB_TRY(fb_yaml_scalar(fb_yaml_get(node, "benchmark"), &benchmark_name, error));
    FB_TRY(fb_yaml_scalar(limit_node, &limit, error));
    FB_TRY(fb_yaml_scalar(fb_yaml_get(node, "baseline"), &baseline, error));
    FB_TRY(fb_yaml_scalar(fb_yaml_get(node, "statistic"), &statistic, error));
    if (!benchmark_name || !limit)
        return fb_yaml_fail(node, error, "a rule needs a 'benchmark' and a 'limit'");
    FB_TRY(fb_yaml_blame(fb_yaml_get(node, "benchmark"),
                         fb_find_result_benchmark(benchmark_name, &benchmark, error), error));
    rule->benchmark = benchmark->name;
    FB_TRY(fb_yaml_blame(limit_node, fb_parse_limit(limit, baseline, &rule->limit, error), error));
    FB_TRY(check_metric(limit_node, benchmark, &rule->limit, error));
    if (baseline && !strcasestr(limit, "baseline"))
        return fb_yaml_fail(limit_node, error,
                            "the rule has a 'baseline' that its limit does not use; did you mean "
                            "'within 10%% of baseline'?");
    if (statistic)
        FB_TRY(fb_yaml_blame(fb_yaml_get(node, "statistic"),
                             fb_parse_choice(statistic, FB_STATISTICS, &rule->statistic, error),
                             error));
    FB_TRY(read_sizes(size, rule, error));
    FB_TRY(read_transport(fb_yaml_get(node, "transport"), &rule->transport, error));
    FB_TRY(read_count(fb_yaml_get(node, "nodes"), 1, &rule->nodes, error));
    FB_TRY(read_where(fb_yaml_get(node, "where"), rule, error));
    FB_TRY(read_path(fb_yaml_get(node, "path"), benchmark, rule, error));
    char *where = fb_strings_join(&rule->where, " ");
    FB_AUTO_FREE char *subject =
        rule->path ? fb_format("%s, %s paths", rule->benchmark, fb_path_name(rule->path).text)
                   : fb_copy(rule->benchmark);
    rule->name =
        name ? fb_copy(name)
             : fb_format("%s%s%s%s%s%s%s: %s%s%s%s%s", subject,
                         *rule->transport.text ? " over " : "", rule->transport.text,
                         *where ? " " : "", where, size ? " at " : "", size ? size->text : "",
                         statistic ? statistic : "", statistic ? " " : "", limit,
                         baseline ? " " : "", baseline ? baseline : "");
    free(where);
    return FB_OK;
}

static fb_status read_hosts(const fb_yaml *node, fb_strings *hosts, fb_error *error)
{
    fb_strings lists = {0};
    fb_status status = fb_yaml_strings(node, &lists, error);
    for (size_t i = 0; !status && i < lists.count; i++)
        status = fb_yaml_blame(node, fb_expand_hosts(lists.items[i], hosts, error), error);
    fb_strings_free(&lists);
    if (!status && node && !hosts->count)
        return fb_yaml_fail(node, error, "'hosts' takes a list of nodes, such as node[001-256]");
    return status;
}

/* The percent sign is required, since 1 could mean either. */
static fb_status read_coverage(const fb_yaml *node, double *share, fb_error *error)
{
    const char *text = NULL, *rest;
    FB_TRY(fb_yaml_scalar(node, &text, error));
    if (text && (!fb_scan_number(text, share, &rest) || strcmp(rest, "%") != 0 || *share < 0 ||
                 *share > 100))
        return fb_yaml_fail(node, error, "'coverage' takes a percentage up to 100%%, not '%s'",
                            text);
    *share /= 100;
    return FB_OK;
}

/* The unit is required, since 8 could mean any. */
static fb_status read_span(const fb_yaml *node, fb_span *span, fb_error *error)
{
    static const struct {
        const char *names, *unit;
        double seconds;
    } units[] = {{"s,sec,second,seconds", "s", 1},
                 {"m,min,minute,minutes", "min", 60},
                 {"h,hour,hours", "h", 3600},
                 {"d,day,days", "d", 86400}};
    const char *text = NULL, *rest;
    double number;
    FB_TRY(fb_yaml_scalar(node, &text, error));
    if (!text)
        return FB_OK;
    bool is_number = fb_scan_number(text, &number, &rest) && number > 0 && number <= 1e7;
    for (size_t i = 0; is_number && i < FB_COUNT(units); i++) {
        FB_AUTO_FREE char *name = fb_copy(rest);
        fb_lower_case(name);
        if (fb_list_has(units[i].names, name))
            *span = (fb_span){number * units[i].seconds, units[i].seconds, units[i].unit};
    }
    return span->unit
               ? FB_OK
               : fb_yaml_fail(
                     node, error,
                     "'%s' takes a time above 0 with its unit, such as 30min, 8h or 7d, not '%s'",
                     node->key, text);
}

/* In MB/s. */
static fb_status read_bandwidth(const fb_yaml *node, double *bandwidth, fb_error *error)
{
    const char *text = NULL;
    fb_limit limit;
    FB_TRY(fb_yaml_scalar(node, &text, error));
    if (!text)
        return FB_OK;
    FB_AUTO_FREE char *as_limit = fb_format("bandwidth >= %s", text);
    FB_TRY(fb_yaml_blame(node, fb_parse_limit(as_limit, NULL, &limit, error), error));
    *bandwidth = limit.value;
    return limit.kind == FB_ABSOLUTE
               ? FB_OK
               : fb_yaml_fail(node, error, "give a bandwidth, such as 200 Gb/s");
}

static fb_status read_inventory(const fb_yaml *node, fb_inventory *inventory, fb_error *error)
{
    const fb_yaml *ports = fb_yaml_get(node, "ports");
    FB_TRY(fb_yaml_expect_keys(
        node, "hosts|ports|gpus|loopback|gpu_copy|nvlinks|pcie_generation|pcie_width", error));
    inventory->nvlinks = inventory->pcie_generation = inventory->pcie_width = -1;
    FB_TRY(read_count(fb_yaml_get(node, "nvlinks"), 0, &inventory->nvlinks, error));
    FB_TRY(read_count(fb_yaml_get(node, "pcie_generation"), 1, &inventory->pcie_generation, error));
    FB_TRY(read_count(fb_yaml_get(node, "pcie_width"), 1, &inventory->pcie_width, error));
    FB_TRY(read_hosts(fb_yaml_get(node, "hosts"), &inventory->hosts, error));
    FB_TRY(read_count(fb_yaml_get(node, "gpus"), 0, &inventory->gpus, error));
    FB_TRY(read_bandwidth(fb_yaml_get(node, "loopback"), &inventory->loopback, error));
    FB_TRY(read_bandwidth(fb_yaml_get(node, "gpu_copy"), &inventory->gpu_copy, error));
    if (!ports || ports->kind != FB_YAML_MAP)
        return fb_yaml_fail(
            ports ? ports : node, error,
            "an inventory needs 'ports', such as {'mlx5_0:1': 200 Gb/s}, or {} for none");
    inventory->gbps = fb_alloc(ports->count, sizeof(double));
    for (size_t i = 0; i < ports->count; i++) {
        const char *name = ports->items[i].key;
        FB_TRY(read_bandwidth(&ports->items[i], &inventory->gbps[i], error));
        inventory->gbps[i] /= 125;
        fb_strings_add(&inventory->ports, "%s%s", name, strchr(name, ':') ? "" : ":1");
    }
    return FB_OK;
}

static fb_status read_inventories(const fb_yaml *list, fb_rules *rules, fb_error *error)
{
    if (list && !list->count)
        return fb_yaml_fail(list, error,
                            "'inventory' takes a list, with 'hosts' and 'ports' in each entry");
    for (size_t i = 0; list && i < (list->kind == FB_YAML_MAP ? 1 : list->count); i++) {
        FB_PUSH(rules->inventories, rules->inventory_count, (fb_inventory){0});
        FB_TRY(read_inventory(list->kind == FB_YAML_MAP ? list : &list->items[i],
                              &rules->inventories[i], error));
    }
    return FB_OK;
}

const fb_inventory *fb_inventory_of(const fb_rules *rules, const char *host)
{
    const fb_inventory *general = NULL;
    for (size_t i = rules->inventory_count; i-- > 0;) {
        const fb_inventory *inventory = &rules->inventories[i];
        for (size_t k = 0; k < inventory->hosts.count; k++)
            if (fb_same_host(inventory->hosts.items[k], host))
                return inventory;
        general = general || inventory->hosts.count ? general : inventory;
    }
    return general;
}

static fb_status read_requirements(const fb_yaml *root, fb_rules *rules, fb_error *error)
{
    const char *ports = NULL;
    FB_TRY(read_count(fb_yaml_get(root, "nodes"), 1, &rules->nodes, error));
    FB_TRY(read_hosts(fb_yaml_get(root, "hosts"), &rules->hosts, error));
    FB_TRY(read_coverage(fb_yaml_get(root, "coverage"), &rules->coverage, error));
    FB_TRY(read_span(fb_yaml_get(root, "duration"), &rules->duration, error));
    FB_TRY(read_span(fb_yaml_get(root, "max_age"), &rules->max_age, error));
    FB_TRY(read_inventories(fb_yaml_get(root, "inventory"), rules, error));
    FB_TRY(read_count(fb_yaml_get(root, "failed_launches"), 0, &rules->failed_launches, error));
    FB_TRY(read_count(fb_yaml_get(root, "unstable_links"), 0, &rules->unstable_links, error));
    FB_TRY(fb_yaml_switch(fb_yaml_get(root, "clean_counters"), &rules->clean_counters, error));
    FB_TRY(fb_yaml_switch(fb_yaml_get(root, "imported"), &rules->imported, error));
    if (fb_yaml_get(root, "outliers"))
        FB_TRY(fb_yaml_switch(fb_yaml_get(root, "outliers"), &rules->outliers, error));
    FB_TRY(fb_yaml_scalar(fb_yaml_get(root, "ports"), &ports, error));
    if (ports && strcasecmp(ports, "each") != 0)
        return fb_yaml_fail(fb_yaml_get(root, "ports"), error,
                            "'ports' takes only 'each', not '%s'", ports);
    rules->each_port = ports != NULL;
    return FB_OK;
}

fb_status fb_rules_from_yaml(fb_rules *rules, const fb_yaml *root, fb_error *error)
{
    const fb_yaml *list = fb_yaml_get(root, "rules"), *format_node = fb_yaml_get(root, "format");
    fb_selection transport = {0};
    int64_t format = FB_RULES_FORMAT;
    *rules = (fb_rules)FB_DEFAULT_RULES;
    FB_TRY(read_count(format_node, 1, &format, error));
    if (format > FB_RULES_FORMAT)
        return fb_yaml_fail(
            format_node, error,
            "these rules are format %d, from a newer fabricbench; this one reads format %d",
            (int)format, FB_RULES_FORMAT);
    FB_TRY(fb_yaml_expect_keys(
        root,
        "format|rules|transport|nodes|hosts|coverage|ports|failed_launches|"
        "unstable_links|outliers|clean_counters|duration|max_age|inventory|imported",
        error));
    FB_TRY(read_transport(fb_yaml_get(root, "transport"), &transport, error));
    FB_TRY(read_requirements(root, rules, error));
    if (!list && rules->inventory_count)
        return FB_OK;
    if (!list || list->kind != FB_YAML_LIST || !list->count)
        return fb_yaml_fail(list ? list : root, error,
                            "expected 'rules:' and at least one '- benchmark: ...' under it");
    for (size_t i = 0; i < list->count; i++) {
        FB_PUSH(rules->items, rules->count,
                (fb_rule){.statistic = -1,
                          .transport = transport,
                          .for_a_cluster = rules->nodes > 1 || rules->hosts.count > 1});
        FB_TRY(read_rule(&list->items[i], &rules->items[i], error));
    }
    return FB_OK;
}

fb_status fb_rules_load(fb_rules *rules, const char *path, fb_error *error)
{
    fb_yaml root;
    *rules = (fb_rules)FB_DEFAULT_RULES;
    fb_status status = fb_yaml_load(path, &root, error);
    if (!status)
        status = fb_rules_from_yaml(rules, &root, error);
    fb_yaml_free(&root);
    return status;
}

void fb_rules_free(fb_rules *rules)
{
    for (size_t i = 0; i < rules->count; i++) {
        free(rules->items[i].name);
        fb_strings_free(&rules->items[i].where);
    }
    for (size_t i = 0; i < rules->inventory_count; i++) {
        fb_strings_free(&rules->inventories[i].hosts);
        fb_strings_free(&rules->inventories[i].ports);
        free(rules->inventories[i].gbps);
    }
    free(rules->inventories);
    free(rules->items);
    fb_strings_free(&rules->hosts);
}

const char *fb_rule_where(const fb_rule *rule, const char *name)
{
    for (size_t i = 0; i < rule->where.count; i++)
        if (fb_starts_with(rule->where.items[i], name) && rule->where.items[i][strlen(name)] == '=')
            return fb_pair_value(rule->where.items[i]);
    return NULL;
}
