/* How a check records its failures, its suspects and its remedies. */
#include "judge/accept/checks.h"

#include "base/alloc.h"
#include "base/escape.h"
#include "catalog/api.h"
#include "catalog/parameter.h"

#include "results/model/series_key.h"

#include <stdlib.h>
#include <string.h>

enum { LONGEST_DETAIL = 400, LONGEST_HOST_LIST = 300, MOST_REMEDIES = 4 };

fb_check *fb_add_check(fb_acceptance *acceptance, const char *format, ...)
{
    FB_FORMATTED(name, format);
    FB_PUSH(acceptance->checks, acceptance->count,
            (fb_check){.name = fb_format("%s", name), .passed = true});
    return &acceptance->checks[acceptance->count - 1];
}

void fb_fail_check(fb_check *check, const char *format, ...)
{
    FB_FORMATTED(reason, format);
    if (check->passed)
        check->detail.length = 0;
    check->passed = false;
    check->faults++;
    if (check->detail.length && fb_ends_with(check->detail.data, reason))
        return;
    if (check->detail.length < LONGEST_DETAIL)
        fb_text_join(&check->detail, "; ", "%s", reason);
    else if (!fb_ends_with(check->detail.data, "; and more"))
        fb_text_add(&check->detail, "; and more");
}

void fb_fail_check_first(fb_check *check, const char *reason)
{
    FB_AUTO_FREE char *earlier = fb_copy(check->passed ? "" : fb_text_get(&check->detail));
    char *cut = strlen(earlier) > LONGEST_DETAIL ? strstr(earlier + LONGEST_DETAIL, "; ") : NULL;
    check->detail.length = 0;
    fb_fail_check(check, "%s", reason);
    if (*earlier)
        fb_text_add(&check->detail, "; %.*s%s",
                    (int)(cut ? (size_t)(cut - earlier) : strlen(earlier)), earlier,
                    cut ? "; and more" : "");
}

bool fb_accepted(const fb_acceptance *acceptance)
{
    for (size_t i = 0; i < acceptance->count; i++)
        if (!acceptance->checks[i].passed)
            return false;
    return true;
}

void fb_set_figure(fb_check *check, double value, const char *relation, double limit,
                   const char *unit)
{
    check->value = value;
    check->relation = relation;
    check->limit = limit;
    check->unit = unit;
}

void fb_suspect_node(fb_acceptance *acceptance, const char *node, const char *format, ...)
{
    FB_FORMATTED(reason, format);
    node = fb_node_name(&acceptance->evidence.cluster, node);
    if (!*node)
        return;
    if (!fb_map_find(&acceptance->nodes, node))
        fb_map_set(&acceptance->nodes, node, "%s", reason);
    FB_AUTO(fb_text) command = {0};
    fb_text_add(&command, "srun --nodelist ");
    fb_escape_shell(&command, node);
    fb_text_add(&command, " fabricbench health");
    fb_add_finding_about(acceptance, node, acceptance->checks[acceptance->count - 1].name, reason,
                         command.data);
}

bool fb_fail_for_nodes(const fb_acceptance *acceptance, fb_check *check, const bool *chosen,
                       const char *what)
{
    char *list = fb_node_list(&acceptance->evidence.cluster, chosen);
    bool any = *list;
    if (any)
        fb_fail_check(check, "%s %.*s%s", what, LONGEST_HOST_LIST, list,
                      strlen(list) > LONGEST_HOST_LIST ? " and more" : "");
    free(list);
    return any;
}

bool fb_has_finding(const fb_acceptance *acceptance, const char *suspect, const char *check)
{
    json_t *finding;
    size_t index;
    json_array_foreach (json_object_get(acceptance->findings, suspect), index, finding)
        if (!strcmp(fb_json_get(finding, "check"), check))
            return true;
    return false;
}

void fb_add_finding_about(fb_acceptance *acceptance, const char *suspect, const char *check,
                          const char *detail, const char *command)
{
    if (fb_has_finding(acceptance, suspect, check))
        return;
    if (!json_object_get(acceptance->findings, suspect))
        json_object_set_new(acceptance->findings, suspect, json_array());
    json_array_append_new(json_object_get(acceptance->findings, suspect),
                          json_pack("{so,so,so}", "check", fb_json_string(check), "detail",
                                    fb_json_string(detail), "command", fb_json_string(command)));
}

void fb_add_remedy(fb_check *check, const char *format, ...)
{
    FB_FORMATTED(remedy, format);
    if (check->remedies.count < MOST_REMEDIES)
        fb_strings_add_once(&check->remedies, remedy);
}

static void add_option(fb_strings *words, const char *option, const char *value)
{
    if (!value || !*value)
        return;
    fb_strings_add(words, "%s", option);
    fb_strings_add(words, "%s", value);
}

/* Without --hosts, `run` takes Slurm's allocation. */
static void add_hosts(fb_strings *words, const fb_cluster *cluster, const fb_rerun *rerun)
{
    const json_t *own = rerun->like ? json_object_get(rerun->like->record, "hosts") : NULL;
    bool everywhere = rerun->each_node || fb_reach_of(rerun->benchmark) != FB_SOME_RANKS;
    bool *chosen = fb_alloc(cluster->count, sizeof *chosen);
    for (size_t i = 0; i < json_array_size(own); i++) {
        uint32_t node = fb_node_number(cluster, json_string_value(json_array_get(own, i)));
        if (node != FB_NO_NODE)
            chosen[node] = true;
    }
    char *list = fb_node_list(cluster, rerun->hosts ? rerun->hosts : everywhere ? NULL : chosen);
    if (rerun->nodes > (int64_t)cluster->host_count && !rerun->each_node) {
        fb_strings_add(words, "--nodes");
        fb_strings_add(words, "%d", (int)rerun->nodes);
    } else if (rerun->nodes <= (int64_t)cluster->host_count && strlen(list) <= LONGEST_HOST_LIST) {
        add_option(words, "--hosts", list);
    }
    if (rerun->each_node)
        fb_strings_add(words, "--each-node");
    free(list);
    free(chosen);
}

/* The key that a series would have if it met the rule, as far as that says. */
static fb_fields key_of_where(fb_store *store, const fb_rule *rule, const fb_benchmark *benchmark)
{
    fb_fields key = {0};
    for (size_t i = 0; rule && i < rule->where.count; i++) {
        FB_AUTO_FREE char *name = fb_pair_name(rule->where.items[i]),
                          *field = fb_format("%s%s",
                                             fb_list_has("api,ranks,transport,carrier", name) ? ""
                                             : fb_is_parameter(benchmark, name) ? "params."
                                                                                : "labels.",
                                             name);
        FB_PUSH(key.items, key.count,
                (fb_field){fb_intern(store, field), fb_pair_value(rule->where.items[i])});
    }
    fb_keep(store, key.items);
    return key;
}

/* `ignored` lists parameters that the new run is not to have. */
static void add_benchmark_flags(fb_strings *words, fb_fields key, fb_recorded test,
                                const char *sizes, const fb_rerun *rerun, const char *ignored)
{
    FB_AUTO(fb_strings) flags = {0};
    FB_FOR_FIELDS (field, key)
        if (fb_starts_with(field->name, "params.") &&
            !fb_list_has(ignored, fb_field_name(field->name)))
            fb_strings_add(&test.params, "%s=%s", fb_field_name(field->name), field->value);
    if (!strcmp(fb_field_value(key, "stack.source"), "host_fallback"))
        fb_strings_add(&test.params, "memory=cuda");
    if (rerun->duration > 0)
        fb_strings_add(&test.params, "duration=%.0f", ceil(rerun->duration));
    add_option(&flags, sizes && strchr(sizes, ':') ? "-m" : "--sizes", sizes);
    fb_add_parameter_flags(&flags, &test);
    fb_strings_free(&test.params);
    if (flags.count)
        fb_strings_add(words, "--");
    fb_strings_add_all(words, &flags);
}

/* Labels stand for builds and settings, whose values the results do not hold. */
static bool has_own_labels(fb_fields key)
{
    FB_FOR_FIELDS (field, key)
        if (fb_starts_with(field->name, "labels.") &&
            !fb_list_has("labels.node,labels.ppn", field->name))
            return true;
    return false;
}

/* Those of a sweep's bandwidths, since its latency has one size whatever it is told. */
static char *sizes_of(const fb_results *results, const fb_series *series)
{
    const fb_curve *curve = NULL;
    fb_text list = {0};
    if (series && fb_reach_of(series->benchmark) == FB_ALL_LINKS)
        curve = fb_find_curve(results, series, "bandwidth", NULL);
    else if (series && series->curve_count)
        curve = &results->curves[series->first_curve];
    for (size_t i = 0; curve && i < curve->row_count; i++)
        if (curve->rows[i].size >= 0)
            fb_text_join(&list, ",", "%s", fb_size_word((uint64_t)curve->rows[i].size).text);
    return fb_text_take(&list);
}

static const fb_series *first_sweep(const fb_evidence *evidence)
{
    const fb_results *results = evidence->results;
    for (size_t i = 0; i < results->run_count; i++)
        if (evidence->runs[i].reach == FB_ALL_LINKS && evidence->runs[i].has_figures)
            return &results->series[results->runs[i].series];
    return NULL;
}

/* Other tools have tests that we lack, such as sendrecv. A comment stands where the command would.
 */
static char *advise_other_tool(const fb_cluster *cluster, const fb_rerun *rerun)
{
    const char *tool = fb_json_get(rerun->like ? rerun->like->record : NULL, "imported");
    FB_AUTO_FREE char *hosts = rerun->hosts ? fb_node_list(cluster, rerun->hosts) : fb_copy("");
    return fb_format("# run %s%s%s with %s, as fabricbench has no such benchmark", rerun->benchmark,
                     *hosts ? " on " : "", hosts, *tool ? tool : "another tool");
}

/* A launch by hand has no label for it, and with one rank on a node most GPUs would be left out. */
static fb_word ranks_per_node(const fb_series *series)
{
    fb_word word = {""};
    if (!series)
        return word;
    int64_t gpus = (int64_t)json_array_size(json_object_get(series->record, "gpus")),
            ranks = fb_json_get_count(series->record, "ranks"),
            nodes = fb_json_get_count(json_object_get(series->record, "params"), "nodes");
    FB_SET_TEXT(word.text, fb_key_value(series, "labels.ppn"));
    if (!*word.text && gpus == ranks && nodes && ranks > FB_MAX(nodes, 2) && ranks % nodes == 0)
        snprintf(word.text, sizeof word.text, "%d", (int)(ranks / nodes));
    return word;
}

char *fb_rerun_command(const fb_acceptance *acceptance, fb_rerun rerun, const char *folder)
{
    /* A sweep that stands in gives its path and sizes, but not how much of the fabric it covered.
     */
    const char *ignored = rerun.like || rerun.benchmark ? "" : "rounds,seed,duration";
    rerun.like = rerun.like || rerun.benchmark ? rerun.like : first_sweep(&acceptance->evidence);
    FB_AUTO_FREE char *sizes = rerun.sizes ? fb_copy(rerun.sizes)
                               : *rerun.size.text
                                   ? fb_copy(rerun.size.text)
                                   : sizes_of(acceptance->evidence.results, rerun.like);
    const char *requested = fb_json_get(
        json_object_get(rerun.like ? rerun.like->record : NULL, "transport"), "requested");
    const fb_benchmark *benchmark;
    fb_error unknown;
    if (!rerun.benchmark)
        rerun.benchmark = rerun.like ? rerun.like->benchmark : "links";
    if (fb_find_benchmark(rerun.benchmark, &benchmark, &unknown))
        return advise_other_tool(&acceptance->evidence.cluster, &rerun);
    FB_AUTO(fb_store) store = {0};
    fb_fields asked = key_of_where(&store, rerun.like ? NULL : rerun.rule, benchmark),
              key = rerun.like ? rerun.like->key : asked;
    const char *api = fb_field_value(key, "api");
    /* The sizes of a fit are those at which its ranges begin, not those to ask for. */
    if (benchmark->columns.fitted && sizes)
        *sizes = '\0';
    fb_strings words = fb_split("fabricbench run", " ");
    rerun.each_node |= fb_find_field(key, "labels.node") != NULL;
    fb_strings_add(&words, "%s", rerun.benchmark);
    add_hosts(&words, &acceptance->evidence.cluster, &rerun);
    add_option(&words, "--transport", *requested || !rerun.transport ? requested : rerun.transport);
    add_option(&words, "--device",
               rerun.device ? rerun.device : fb_field_value(key, "params.device"));
    add_option(&words, "--ppn",
               !rerun.like ? fb_field_value(asked, "labels.ppn") : ranks_per_node(rerun.like).text);
    if (!rerun.each_node && fb_strings_find(&words, "--nodes") < 0)
        add_option(&words, "--nodes", fb_field_value(asked, "params.nodes"));
    if (benchmark->ranks->fewest != benchmark->ranks->most && !fb_find_field(asked, "labels.ppn"))
        add_option(&words, "--ranks", fb_field_value(asked, "ranks"));
    add_option(&words, "--api", fb_choice_index(FB_APIS, api) > 0 && !benchmark->api ? api : NULL);
    add_option(&words, "-o", folder);
    add_benchmark_flags(&words, key,
                        (fb_recorded){benchmark, api, requested,
                                      .ranks = (int)strtol(fb_field_value(key, "ranks"), NULL, 10)},
                        sizes, &rerun, ignored);
    FB_AUTO_FREE char *line = fb_shell_line(&words);
    fb_strings_free(&words);
    return fb_format("%s%s", line,
                     has_own_labels(key) ? " # add the same --ucx, --build, --env and labels" : "");
}

void fb_add_link_finding(fb_acceptance *acceptance, const char *suspect, const char *check,
                         const char *detail, fb_link_ends link)
{
    const fb_evidence *evidence = &acceptance->evidence;
    FB_AUTO_FREE bool *hosts = fb_alloc(evidence->cluster.count, sizeof *hosts);
    fb_rerun rerun = {.hosts = hosts};
    hosts[link.from] = hosts[link.to] = true;
    FB_AUTO_FREE char *command = fb_rerun_command(acceptance, rerun, "NEW");
    fb_add_finding_about(acceptance, suspect, check, detail, command);
}

void fb_remedy_by_adding(const fb_acceptance *acceptance, fb_check *check, fb_rerun rerun)
{
    if (check->remedies.count == MOST_REMEDIES)
        return;
    char *command = fb_rerun_command(acceptance, rerun, "MORE");
    fb_add_remedy(check, "Measure what is missing, and give accept that folder too: %s", command);
    free(command);
}

void fb_remedy_by_repeating(const fb_acceptance *acceptance, fb_check *check, const char *first,
                            fb_rerun rerun)
{
    if (check->remedies.count == MOST_REMEDIES)
        return;
    char *command = fb_rerun_command(acceptance, rerun, "NEW");
    fb_add_remedy(check, "%s, then replace these results: %s", first, command);
    free(command);
}
