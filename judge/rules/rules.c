#include "judge/rules/rules.h"

#include "base/hosts.h"
#include "catalog/sizes.h"
#include "results/points/other_benchmarks.h"
#include "results/points/side_metrics.h"

#include <stddef.h>
#include <string.h>
#include <strings.h>

/* A key as it was written. */
typedef struct written {
    const fb_yaml *map, *node;
    const char *text; /* a list has commas */
    int64_t least;
} written;

/* A table ends with a row that has no name. Keys are read in its order. */
typedef struct key {
    const char *name;
    fb_status (*read)(const written *value, void *field, fb_error *error); /* NULL: by another */
    size_t offset;
    enum { ONE, LIST, NESTED } shape; /* the reader of a nested one says where its errors are */
    int64_t least;
} key;

static fb_status expect_keys(const key *table, const fb_yaml *map, fb_error *error)
{
    FB_AUTO(fb_text) names = {0};
    for (const key *row = table; row->name; row++)
        fb_text_join(&names, "|", "%s", row->name);
    return fb_yaml_expect_keys(map, names.data, error);
}

static fb_status read_keys(const key *table, const fb_yaml *map, void *target, fb_error *error)
{
    FB_TRY(expect_keys(table, map, error));
    for (const key *row = table; row->name; row++) {
        written value = {map, fb_yaml_get(map, row->name), .least = row->least};
        FB_AUTO(fb_strings) items = {0};
        if (!value.node || !row->read)
            continue;
        FB_TRY(fb_yaml_strings(row->shape == LIST ? value.node : NULL, &items, error));
        FB_AUTO_FREE char *list = fb_strings_join(&items, ",");
        value.text = list;
        FB_TRY(fb_yaml_scalar(row->shape == ONE ? value.node : NULL, &value.text, error));
        fb_status status = row->read(&value, (char *)target + row->offset, error);
        FB_TRY(row->shape == NESTED ? status : fb_yaml_blame(value.node, status, error));
    }
    return FB_OK;
}

#define READER(name) static fb_status name(const written *value, void *field, fb_error *error)

READER(read_count)
{
    return fb_parse_count(value->text, value->least, 1 << 24, field, error);
}

READER(read_switch)
{
    int index = 0;
    FB_TRY(fb_parse_choice(value->text, "false|true|no|yes", &index, error));
    *(bool *)field = index % 2;
    return FB_OK;
}

READER(read_each)
{
    if (strcasecmp(value->text, "each") != 0)
        return fb_fail(error, FB_USAGE, "'ports' takes only 'each', not '%s'", value->text);
    *(bool *)field = true;
    return FB_OK;
}

READER(read_hosts)
{
    FB_TRY(fb_expand_hosts(value->text, field, error));
    if (!((fb_strings *)field)->count)
        return fb_fail(error, FB_USAGE, "'hosts' takes a list of nodes, such as node[001-256]");
    return FB_OK;
}

/* The percent sign is required, since 1 could mean either. */
READER(read_share)
{
    const char *rest;
    double percent;
    if (!fb_scan_number(value->text, &percent, &rest) || strcmp(rest, "%") != 0 || percent < 0 ||
        percent > 100)
        return fb_fail(error, FB_USAGE, "'%s' takes a percentage up to 100%%, not '%s'",
                       value->node->key, value->text);
    *(double *)field = percent / 100;
    return FB_OK;
}

/* "2", "2:1" or "5:4". */
READER(read_ratio)
{
    const char *rest;
    double nodes, uplinks = 1;
    bool is_ratio = fb_scan_number(value->text, &nodes, &rest) &&
                    (*rest == ':' ? fb_parse_number(rest + 1, &uplinks) : !*rest);
    if (!is_ratio || !(uplinks > 0 && nodes >= uplinks && nodes <= 1000 * uplinks))
        return fb_fail(
            error, FB_USAGE,
            "'%s' takes a ratio of nodes to uplinks from 1 to 1000, such as 2 or 3:1, not '%s'",
            value->node->key, value->text);
    *(double *)field = nodes / uplinks;
    return FB_OK;
}

/* The unit is required, since 8 could mean any. */
READER(read_span)
{
    static const struct {
        const char *names, *unit;
        double seconds;
    } units[] = {{"s|sec|second|seconds", "s", 1},
                 {"m|min|minute|minutes", "min", 60},
                 {"h|hour|hours", "h", 3600},
                 {"d|day|days", "d", 86400}};
    const char *rest;
    double number;
    bool is_number = fb_scan_number(value->text, &number, &rest) && number > 0 && number <= 1e7;
    for (size_t i = 0; is_number && i < FB_COUNT(units); i++) {
        if (fb_choice_index(units[i].names, rest) < 0)
            continue;
        *(fb_span *)field = (fb_span){number * units[i].seconds, units[i].seconds, units[i].unit};
        return FB_OK;
    }
    return fb_fail(error, FB_USAGE,
                   "'%s' takes a time above 0 with its unit, such as 30min, 8h or 7d, not '%s'",
                   value->node->key, value->text);
}

/* Beside UCX's transports a rule may allow `offloaded`, which only the selection's text holds. */
READER(read_transport)
{
    fb_selection *selection = field;
    FB_AUTO(fb_strings) names = fb_split(value->text, ",");
    FB_AUTO(fb_text) others = {0};
    bool offloaded = false;
    for (size_t i = 0; i < names.count; i++)
        if (!strcasecmp(names.items[i], "offloaded"))
            offloaded = true;
        else
            fb_text_join(&others, ",", "%s", names.items[i]);
    *selection = (fb_selection){0};
    if (!offloaded || others.length)
        FB_TRY(fb_parse_selection(fb_text_get(&others), selection, error));
    FB_AUTO_FREE char *text =
        fb_format("%.100s%soffloaded", selection->text, others.length ? "," : "");
    if (offloaded)
        FB_SET_TEXT(selection->text, text);
    return FB_OK;
}

READER(read_benchmark)
{
    const fb_benchmark *benchmark;
    FB_TRY(fb_find_result_benchmark(value->text, &benchmark, error));
    *(const char **)field = benchmark->name;
    return FB_OK;
}

READER(read_statistic)
{
    return fb_parse_choice(value->text, FB_STATISTICS, field, error);
}

READER(read_sizes)
{
    fb_rule *rule = field;
    fb_size_request range;
    FB_TRY(fb_parse_size_range(value->text, &range, error));
    if (range.list.count || range.factor != FB_UNSET)
        return fb_fail(error, FB_USAGE, "give one size, or a range such as 1K:1M");
    rule->min_size = strchr(value->text, ':') ? range.min : range.max;
    rule->max_size = range.max == FB_UNSET ? INT64_MAX : range.max;
    return FB_OK;
}

READER(read_where)
{
    const fb_yaml *node = value->node;
    if (node->kind != FB_YAML_MAP)
        return fb_yaml_fail(node, error,
                            "'where' takes names and values, such as {api: ucp, ranks: 2}");
    for (size_t i = 0; i < node->count; i++) {
        if (!node->items[i].text || !*node->items[i].key)
            return fb_yaml_fail(&node->items[i], error, "'where' takes one value for each name");
        fb_strings_add(field, "%s=%s", node->items[i].key, node->items[i].text);
    }
    return FB_OK;
}

READER(read_path)
{
    fb_rule *rule = field;
    const fb_benchmark *benchmark = fb_benchmark_named(rule->benchmark);
    if (!benchmark || !benchmark->columns.links)
        return fb_fail(
            error, FB_USAGE,
            "%s has no paths to choose from; 'path' is for links, and the likes of gpu_matrix",
            rule->benchmark);
    FB_TRY(fb_parse_choice(value->text, FB_CHOICES(FB_PATH_KINDS), &rule->path, error));
    if (rule->path && benchmark->on_gpu == (rule->path >= FB_SAME_SWITCH_PATH))
        return fb_fail(error, FB_USAGE, "%s has no %s paths; try %s", rule->benchmark, value->text,
                       benchmark->on_gpu ? "host or peer" : "same-switch or cross-switch");
    return FB_OK;
}

static fb_status check_metric(const fb_benchmark *benchmark, fb_limit *limit, fb_error *error)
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
        return fb_fail(
            error, FB_USAGE,
            "%s has several metrics; start the limit with the one you mean, such as '%s'",
            benchmark->name, main->name);
    if (!fb_find_result_metric(benchmark->name, limit->metric, NULL))
        return fb_fail(error, FB_USAGE,
                       "%s measures %s, not %s; did you mean a limit such as '%s %s %s'?",
                       benchmark->name, main->name, limit->metric, main->name,
                       main->higher_is_better ? ">= 190" : "<= 2",
                       main == &fb_bandwidth_metric ? "Gb/s" : main->unit);
    return FB_OK;
}

static fb_status read_node_limits(const char *text, const fb_yaml *figures, fb_rule *rule,
                                  fb_error *error)
{
    for (const fb_yaml *item = figures->items; item < figures->items + figures->count; item++) {
        const char *figure = NULL, *unit = rule->limit.unit;
        FB_TRY(fb_yaml_scalar(item, &figure, error));
        FB_TRY(fb_yaml_blame(item, fb_parse_limit(text, figure, &rule->limit, error), error));
        if (unit && strcmp(unit, rule->limit.unit) != 0)
            return fb_yaml_fail(item, error, "'%s' is of another metric than the nodes above",
                                figure);
        FB_PUSH(rule->node_limits, rule->node_limit_count,
                (fb_node_limit){fb_copy(item->key), rule->limit.value});
    }
    return FB_OK;
}

READER(read_limit)
{
    fb_rule *rule = field;
    const fb_yaml *node = value->node, *baseline = fb_yaml_get(value->map, "baseline");
    const fb_benchmark *benchmark;
    const char *text = NULL, *figure = NULL;
    FB_TRY(fb_yaml_scalar(node, &text, error));
    FB_TRY(fb_find_result_benchmark(rule->benchmark, &benchmark, error));
    if (baseline && !strcasestr(text, "baseline"))
        return fb_yaml_fail(node, error,
                            "the rule has a 'baseline' that its limit does not use; did you mean "
                            "'within 10%% of baseline'?");
    if (baseline && baseline->kind == FB_YAML_MAP && baseline->count) {
        FB_TRY(read_node_limits(text, baseline, rule, error));
    } else {
        FB_TRY(fb_yaml_scalar(baseline, &figure, error));
        FB_TRY(fb_yaml_blame(node, fb_parse_limit(text, figure, &rule->limit, error), error));
    }
    if (rule->limit.kind == FB_EFFICIENCY)
        return benchmark && !benchmark->columns.links &&
                       (benchmark->whole_fabric || benchmark->columns.ranks)
                   ? FB_OK
                   : fb_yaml_fail(node, error, "'efficiency' is for a collective or for bisection");
    return fb_yaml_blame(node, check_metric(benchmark, &rule->limit, error), error);
}

#define OF_RULE(member) .offset = offsetof(fb_rule, member)

/* A reader with no member gets the whole rule. */
static const key rule_keys[] = {
    {.name = "name"},
    {"benchmark", read_benchmark, OF_RULE(benchmark)},
    {"size", read_sizes, .shape = ONE},
    {"statistic", read_statistic, OF_RULE(statistic)},
    {"limit", read_limit, .shape = NESTED},
    {.name = "baseline"},
    {"transport", read_transport, OF_RULE(transport), LIST},
    {"nodes", read_count, OF_RULE(nodes), .least = 1},
    {"where", read_where, OF_RULE(where), NESTED},
    {"path", read_path, .shape = ONE},
    {0},
};

static void add_written(fb_text *name, const char *before, const fb_yaml *rule, const char *part)
{
    const fb_yaml *node = fb_yaml_get(rule, part);
    if (node && node->text)
        fb_text_add(name, "%s%s", before, node->text);
}

static char *name_of(const fb_rule *rule, const fb_yaml *node, bool with_figures)
{
    fb_text name = {0};
    fb_text_add(&name, "%s", rule->benchmark);
    if (rule->path)
        fb_text_add(&name, ", %s paths", fb_path_name(rule->path).text);
    if (*rule->transport.text)
        fb_text_add(&name, " over %s", rule->transport.text);
    for (size_t i = 0; i < rule->where.count; i++)
        fb_text_add(&name, " %s", rule->where.items[i]);
    add_written(&name, " at ", node, "size");
    fb_text_add(&name, ":");
    add_written(&name, " ", node, "statistic");
    if (!with_figures) {
        fb_text_add(&name, " %s%s", *rule->limit.metric ? rule->limit.metric : "limit",
                    rule->limit.kind == FB_OF_LINE_RATE ? " against line rate"
                    : rule->limit.kind == FB_OF_FLEET   ? " against fleet median"
                                                        : "");
        return fb_text_take(&name);
    }
    add_written(&name, " ", node, "limit");
    add_written(&name, " ", node, "baseline");
    fb_text_add(&name, "%s", rule->node_limit_count ? " of each node" : "");
    return fb_text_take(&name);
}

READER(read_rules)
{
    fb_rules *rules = field;
    const fb_yaml *list = value->node;
    for (size_t i = 0; list->kind == FB_YAML_LIST && i < list->count; i++) {
        const fb_yaml *node = &list->items[i];
        const char *name = NULL;
        FB_PUSH(rules->items, rules->count,
                (fb_rule){FB_RULE_DEFAULTS, .transport = rules->transport,
                          .for_a_cluster = rules->nodes > 1 || rules->hosts.count > 1});
        fb_rule *rule = &rules->items[i];
        if (!fb_yaml_get(node, "benchmark") || !fb_yaml_get(node, "limit")) {
            FB_TRY(expect_keys(rule_keys, node, error));
            return fb_yaml_fail(node, error, "a rule needs a 'benchmark' and a 'limit'");
        }
        FB_TRY(read_keys(rule_keys, node, rule, error));
        FB_TRY(fb_yaml_scalar(fb_yaml_get(node, "name"), &name, error));
        rule->name = name ? fb_copy(name) : name_of(rule, node, true);
        rule->topic = name ? NULL : name_of(rule, node, false);
        rule->node = fb_rule_where(rule, "node");
    }
    return FB_OK;
}

/* In MB/s. */
READER(read_bandwidth)
{
    FB_AUTO_FREE char *text = fb_format("bandwidth >= %s", value->text);
    fb_limit limit;
    FB_TRY(fb_parse_limit(text, NULL, &limit, error));
    *(double *)field = limit.value;
    return limit.kind == FB_ABSOLUTE
               ? FB_OK
               : fb_fail(error, FB_USAGE, "give a bandwidth, such as 200 Gb/s");
}

READER(read_amount)
{
    int64_t count;
    FB_TRY(read_count(value, &count, error));
    *(double *)field = (double)count;
    return FB_OK;
}

static fb_status read_ports(const fb_yaml *entry, fb_inventory *inventory, fb_error *error)
{
    const fb_yaml *ports = fb_yaml_get(entry, "ports");
    if (!ports || ports->kind != FB_YAML_MAP)
        return fb_yaml_fail(
            ports ? ports : entry, error,
            "an inventory needs 'ports', such as {'mlx5_0:1': 200 Gb/s}, or {} for none");
    inventory->gbps = fb_alloc(ports->count, sizeof(double));
    for (size_t i = 0; i < ports->count; i++) {
        const fb_yaml *port = &ports->items[i];
        written rate = {0};
        FB_TRY(fb_yaml_scalar(port, &rate.text, error));
        FB_TRY(fb_yaml_blame(port, read_bandwidth(&rate, &inventory->gbps[i], error), error));
        inventory->gbps[i] /= 125;
        fb_strings_add(&inventory->ports, "%s%s", port->key, strchr(port->key, ':') ? "" : ":1");
    }
    return FB_OK;
}

/* Its other keys are those of the attributes. */
static fb_status read_inventory(const fb_yaml *entry, fb_inventory *inventory, fb_error *error)
{
    key keys[FB_ATTRIBUTE_COUNT + 3] = {
        {"hosts", read_hosts, offsetof(fb_inventory, hosts), .shape = LIST}, {.name = "ports"}};
    for (size_t a = 0, count = 2; a < FB_ATTRIBUTE_COUNT; a++) {
        const fb_attribute_row *row = &fb_attributes[a];
        inventory->least[a] = NAN;
        if (row->stated)
            keys[count++] = (key){row->stated, row->unit ? read_bandwidth : read_amount,
                                  .offset = offsetof(fb_inventory, least) + a * sizeof(double)};
    }
    FB_TRY(read_keys(keys, entry, inventory, error));
    return read_ports(entry, inventory, error);
}

typedef struct listed_host {
    const char *name;
    const fb_inventory *inventory;
} listed_host;

READER(read_inventories)
{
    fb_rules *rules = field;
    const fb_yaml *list = value->node;
    if (!list->count)
        return fb_yaml_fail(list, error,
                            "'inventory' takes a list, with 'hosts' and 'ports' in each entry");
    rules->inventory_count = list->kind == FB_YAML_MAP ? 1 : list->count;
    rules->inventories = fb_alloc(rules->inventory_count, sizeof(fb_inventory));
    for (size_t i = 0; i < rules->inventory_count; i++) {
        fb_inventory *own = &rules->inventories[i];
        FB_TRY(read_inventory(list->kind == FB_YAML_MAP ? list : &list->items[i], own, error));
        rules->general = own->hosts.count ? rules->general : own;
        for (size_t k = 0; k < own->hosts.count; k++) {
            FB_AUTO_FREE char *name = fb_host_key(own->hosts.items[k]);
            FB_GROUP(&rules->listed, name, listed_host, (listed_host){own->hosts.items[k], own});
        }
    }
    return FB_OK;
}

const fb_inventory *fb_inventory_of(const fb_rules *rules, const char *host)
{
    FB_AUTO_FREE char *name = fb_host_key(host);
    const fb_entry *entry = fb_map_find(&rules->listed, name);
    for (size_t i = entry ? entry->number : 0; i-- > 0;) {
        const listed_host *listed = (const listed_host *)entry->pointer + i;
        if (fb_same_host(listed->name, host))
            return listed->inventory;
    }
    return rules->general;
}

#define OF_FILE(member) .offset = offsetof(fb_rules, member)

static const key file_keys[] = {
    {.name = "format"},
    {"transport", read_transport, OF_FILE(transport), LIST},
    {"nodes", read_count, OF_FILE(nodes), .least = 1},
    {"hosts", read_hosts, OF_FILE(hosts), LIST},
    {"coverage", read_share, OF_FILE(coverage)},
    {"cables", read_share, OF_FILE(cables)},
    {"oversubscription", read_ratio, OF_FILE(oversubscription)},
    {"ports", read_each, OF_FILE(each_port)},
    {"failed_launches", read_count, OF_FILE(failed_launches)},
    {"unstable_links", read_count, OF_FILE(unstable_links)},
    {"outliers", read_switch, OF_FILE(outliers)},
    {"clean_counters", read_switch, OF_FILE(clean_counters)},
    {"duration", read_span, OF_FILE(duration)},
    {"max_age", read_span, OF_FILE(max_age)},
    {"imported", read_switch, OF_FILE(imported)},
    {"simulated", read_switch, OF_FILE(simulated)},
    {"inventory", read_inventories, .shape = NESTED},
    {"rules", read_rules, .shape = NESTED},
    {0},
};

fb_status fb_rules_load(fb_rules *rules, const char *path, fb_error *error)
{
    FB_AUTO(fb_yaml) root = {0};
    written stated = {.text = "1", .least = 1};
    int64_t format;
    *rules = (fb_rules)FB_DEFAULT_RULES;
    FB_TRY(fb_yaml_load(path, &root, error));
    /* A newer format may have keys that are unknown here. */
    const fb_yaml *node = fb_yaml_get(&root, "format"), *list = fb_yaml_get(&root, "rules");
    FB_TRY(fb_yaml_scalar(node, &stated.text, error));
    FB_TRY(fb_yaml_blame(node, read_count(&stated, &format, error), error));
    if (format > FB_RULES_FORMAT)
        return fb_yaml_fail(
            node, error,
            "these rules are format %d, from a newer fabricbench; this one reads format %d",
            (int)format, FB_RULES_FORMAT);
    FB_TRY(read_keys(file_keys, &root, rules, error));
    bool describes =
        rules->inventory_count || rules->oversubscription || rules->cables || rules->simulated;
    if (!rules->count && (list || !describes))
        return fb_yaml_fail(list ? list : &root, error,
                            "expected 'rules:' and at least one '- benchmark: ...' under it");
    return FB_OK;
}

void fb_rules_free(fb_rules *rules)
{
    for (size_t i = 0; i < rules->count; i++) {
        fb_rule *rule = &rules->items[i];
        for (size_t k = 0; k < rule->node_limit_count; k++)
            free(rule->node_limits[k].node);
        free(rule->node_limits);
        free(rule->name);
        free(rule->topic);
        fb_strings_free(&rule->where);
    }
    for (size_t i = 0; i < rules->inventory_count; i++) {
        fb_strings_free(&rules->inventories[i].hosts);
        fb_strings_free(&rules->inventories[i].ports);
        free(rules->inventories[i].gbps);
    }
    free(rules->inventories);
    free(rules->items);
    fb_strings_free(&rules->hosts);
    fb_free_groups(&rules->listed);
}

const char *fb_rule_where(const fb_rule *rule, const char *name)
{
    return fb_pairs_get(&rule->where, name);
}
