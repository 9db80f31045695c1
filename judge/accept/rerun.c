#include "judge/accept/rerun.h"

#include "base/escape.h"
#include "catalog/api.h"
#include "catalog/parameter.h"

#include <string.h>

#define BINDING "OMPI_MCA_hwloc_base_binding_policy"
enum { LONGEST_HOST_LIST = 300 };

typedef struct command {
    fb_acceptance *acceptance;
    const fb_rerun *rerun;
    const fb_benchmark *benchmark;
    const fb_run_setup *setup;
    fb_strings words;
    fb_text comment;
} command;

static void add_option(fb_strings *words, const char *option, const char *format, ...)
    FB_PRINTF(3, 4);
static void add_option(fb_strings *words, const char *option, const char *format, ...)
{
    FB_FORMATTED(value, format);
    if (*value) {
        fb_strings_add(words, "%s", option);
        fb_strings_add(words, "%s", value);
    }
}

/* That of a run which meets the rule, as far as the rule says. */
static fb_run_setup setup_for(fb_store *store, const fb_rule *rule, const fb_benchmark *benchmark)
{
    fb_run_setup setup = {.api = ""};
    FB_AUTO(fb_strings) transports = fb_split(rule->transport.text, ",");
    fb_strings_remove(&transports, "offloaded");
    setup.transport.requested = fb_keep(store, fb_strings_join(&transports, ","));
    for (size_t i = 0; i < rule->where.count; i++) {
        fb_field asked = {fb_keep(store, fb_pair_name(rule->where.items[i])),
                          fb_pair_value(rule->where.items[i])};
        if (!strcmp(asked.name, "api"))
            setup.api = asked.value;
        else if (!strcmp(asked.name, "transport"))
            setup.transport.requested = asked.value;
        else if (!strcmp(asked.name, "ranks"))
            setup.ranks = strtol(asked.value, NULL, 10);
        else if (fb_is_parameter(benchmark, asked.name))
            FB_PUSH(setup.params.items, setup.params.count, asked);
        else if (strcmp(asked.name, "carrier") != 0)
            FB_PUSH(setup.labels.items, setup.labels.count, asked);
    }
    setup.nodes = strtol(fb_field_value(setup.params, "nodes"), NULL, 10);
    fb_keep(store, setup.params.items);
    fb_keep(store, setup.labels.items);
    return setup;
}

static void add_inherited(command *c, const char *name, const char *value)
{
    FB_AUTO_FREE char *pair = fb_format("%s=%s", name, value);
    if (fb_find_field(c->setup->labels, name) || fb_pairs_get(&c->words, name))
        return;
    fb_strings_add_once(&c->words, "env");
    fb_strings_add(&c->words, "%s", pair);
}

/* What the ranks had from the shell goes before the command, since --env would add a label. */
static void add_environment(command *c, const fb_run_evidence *like)
{
    fb_fields inherited = fb_inherited_by(c->acceptance->evidence.results, like->run);
    const char *binding = fb_key_value(like->series, "settings." BINDING);
    /* In the runner's launches, the MPI's settings are the plan's or else the launcher's own. */
    FB_FOR_FIELDS (field, like->series->key)
        if (fb_starts_with(field->name, "settings.") && !fb_ends_with(field->name, BINDING) &&
            (fb_role_of(field->name) == FB_SETTING || !like->run->launch))
            add_inherited(c, fb_field_name(field->name), field->value);
    if ((*binding && strcmp(binding, "core") != 0 && !like->run->launch) ||
        fb_key_has(like->series, "params.loopback"))
        fb_text_add(&c->comment, " # add a --launcher that maps and binds the ranks as before");
    if (like->run->launch)
        FB_FOR_FIELDS (field, inherited)
            add_inherited(c, field->name, field->value);
}

/* Returns on how many nodes each launch is, or 0 if the allocation decides. */
static size_t add_hosts(command *c)
{
    const fb_cluster *cluster = &c->acceptance->evidence.cluster;
    const fb_rerun *rerun = c->rerun;
    const fb_run_evidence *like = rerun->like;
    const char *node = !like && rerun->rule ? rerun->rule->node : NULL;
    bool each_node = rerun->each_node || node || fb_find_field(c->setup->labels, "node"),
         as_before = !rerun->hosts && !rerun->everywhere && !each_node;
    const fb_nodes *hosts = as_before && like ? &like->nodes : rerun->hosts;
    /* A launch that died before it could name its nodes still knows how many it was given. */
    int64_t given = !like                                        ? c->setup->nodes
                    : like->setup->stand_in && like->run->launch ? like->run->launch->nodes
                                                                 : 0;
    size_t before = like && !given ? like->scale : (size_t)FB_CLAMP(given, 0, 1 << 24),
           wanted = as_before && before ? before : rerun->nodes,
           named = hosts ? hosts->count : cluster->host_count;
    FB_AUTO_FREE char *own = hosts ? fb_node_list(cluster, hosts) : NULL;
    const char *list = node ? node : own ? own : c->acceptance->all_hosts;
    bool listed = node || (named >= wanted && strlen(list) <= LONGEST_HOST_LIST);
    add_option(&c->words, "--hosts", "%s", listed ? list : "");
    if (each_node)
        fb_strings_add(&c->words, "--each-node");
    else if ((!listed && !rerun->finds_slow) || (as_before && before && before < named))
        add_option(&c->words, "--nodes", "%.0zu", wanted);
    /* The ends of a link may be two ranks of one node. */
    if (each_node || (rerun->hosts && before == 1))
        return 1;
    return listed && !(as_before && before) ? named : wanted;
}

/* On other nodes than before, each gets as many ranks as before. */
static void add_ranks(command *c, size_t on)
{
    const fb_run_evidence *like = c->rerun->like;
    int64_t nodes = (int64_t)on, ranks = FB_CLAMP(c->setup->ranks, 0, 1 << 24),
            before = c->setup->nodes > 0 || !like ? c->setup->nodes : (int64_t)like->scale,
            ppn = FB_CLAMP(atol(fb_field_value(c->setup->labels, "ppn")), 0, 1 << 24),
            most = c->benchmark->ranks->most;
    /* A launch by hand has no label for it, and one rank on a node would leave most GPUs out. */
    if (!ppn && like && !like->run->launch && before > 0 && like->gpu_count == (size_t)ranks &&
        ranks > FB_MAX(before, 2) && ranks % before == 0)
        ppn = ranks / before;
    /* A search changes the number of nodes. */
    if (!ppn && c->rerun->finds_slow && before > 0 && ranks > before && ranks % before == 0)
        ppn = ranks / before;
    if (nodes && before > 0 && nodes != before)
        ranks = ppn || most <= 2 || ranks < 2 * before ? 0 : ranks / before * nodes;
    int64_t usual = ppn && most != 2 ? ppn * FB_MAX(nodes, 1) : FB_MIN(FB_MAX(2, nodes), most);
    add_option(&c->words, "--ppn", "%.0d", (int)ppn);
    add_option(&c->words, "--ranks", "%.0d", ranks == usual ? 0 : (int)ranks);
}

/* A label may stand for a build, a UCX or a setting, which the launch's axes tell. */
static void add_label(command *c, const fb_field *label)
{
    const fb_run_evidence *like = c->rerun->like;
    const fb_launch *launch = like ? like->run->launch : NULL;
    const char *setting = fb_find_field(c->setup->settings, label->name);
    bool is_axis = launch && fb_find_field(launch->axes, label->name);
    if (!like && !c->comment.length)
        fb_text_add(&c->comment, " # add the same --ucx, --build, --env and labels");
    if (!like)
        return;
    if (is_axis && !strcmp(label->name, "ucx") && *c->setup->stack.ucx_path)
        add_option(&c->words, "--ucx", "%s=%s", label->value, c->setup->stack.ucx_path);
    else if (is_axis && fb_list_has("ucx,build", label->name))
        fb_text_add(&c->comment, " # add --%s %s=DIR", label->name, label->value);
    else
        add_option(&c->words,
                   is_axis || (setting && !strcmp(setting, label->value)) ? "--env" : "--label",
                   "%s=%s", label->name, label->value);
}

static void add_fabric_files(command *c)
{
    const fb_wiring *wiring = c->acceptance->evidence.wiring;
    bool needs_them = c->rerun->covers || fb_find_field(c->setup->params, "cover");
    if (needs_them && !wiring->has_routes) {
        add_option(&c->words, "--topology", "%s",
                   wiring->has_cables ? wiring->topology_path : "IBNETDISCOVER.txt");
        add_option(&c->words, "--routes", "DUMP_FTS.txt");
    } else if (wiring->topology_path) {
        add_option(&c->words, "--topology", "%s", wiring->topology_path);
        add_option(&c->words, "--routes", "%s", wiring->routes_path ? wiring->routes_path : "");
    }
}

/* Those of a sweep's bandwidths, since its latency has one size whatever it is told. */
static char *sizes_of(const fb_results *results, const fb_run_evidence *like)
{
    const fb_curve *curve = NULL;
    fb_text list = {0};
    if (like && like->reach == FB_ALL_LINKS)
        curve = fb_find_curve(results, like->series, "bandwidth", NULL);
    else if (like && like->series->curve_count)
        curve = &results->curves[like->series->first_curve];
    for (size_t i = 0; curve && i < curve->row_count; i++)
        if (curve->rows[i].size >= 0)
            fb_text_join(&list, ",", "%s", fb_size_word((uint64_t)curve->rows[i].size).text);
    return fb_text_take(&list);
}

/* They take long to work out, and many commands have the same. `ignored` lists parameters that the
 * new run is not to have. */
static const char *parameter_flags(const command *c, const char *ignored)
{
    fb_recorded test = {c->benchmark, c->setup->api, c->setup->transport.requested,
                        .ranks = (int)FB_CLAMP(c->setup->ranks, 0, 1 << 24)};
    FB_FOR_FIELDS (param, c->setup->params)
        if (!fb_list_has(ignored, param->name))
            fb_strings_add(&test.params, "%s=%s", param->name, param->value);
    if (c->setup->origin == FB_HOST_FALLBACK)
        fb_strings_add(&test.params, "memory=cuda");
    if (c->rerun->covers)
        fb_strings_add(&test.params, "cover=cables");
    if (c->rerun->duration > 0)
        fb_strings_add(&test.params, "duration=%.0f", ceil(c->rerun->duration));
    FB_AUTO_FREE char *params = fb_strings_join(&test.params, "\n"),
                      *key = fb_format("%s %s %s %d %s", c->benchmark->name, test.api,
                                       test.transport, test.ranks, params);
    fb_entry *known = fb_map_at(&c->acceptance->flags_of, key);
    if (!known->text) {
        FB_AUTO(fb_strings) flags = {0};
        fb_add_parameter_flags(&flags, &test);
        known->text = fb_shell_line(&flags);
    }
    fb_strings_free(&test.params);
    return known->text;
}

const char *fb_rerun_benchmark(const fb_rerun *rerun)
{
    return rerun->like   ? rerun->like->setup->benchmark
           : rerun->rule ? rerun->rule->benchmark
                         : "links";
}

/* No test of ours is the same series as another tool's, so a comment stands for the command. */
static char *advise_other_tool(const fb_cluster *cluster, const fb_rerun *rerun)
{
    const fb_run_evidence *like = rerun->like;
    const fb_nodes *nodes = rerun->hosts                 ? rerun->hosts
                            : like && !rerun->everywhere ? &like->nodes
                                                         : NULL;
    FB_AUTO_FREE char *hosts = nodes ? fb_node_list(cluster, nodes) : fb_copy("");
    bool is_log = like && *like->setup->tool;
    return fb_format("# run %s%s%.300s with %s%s%s, %s", fb_rerun_benchmark(rerun),
                     *hosts ? " on " : "", hosts, is_log ? like->setup->tool : "another tool",
                     rerun->sizes && *rerun->sizes ? " at " : "", rerun->sizes ? rerun->sizes : "",
                     is_log ? "set up as before" : "as fabricbench has no such benchmark");
}

char *fb_rerun_command(fb_acceptance *acceptance, fb_rerun rerun, const char *folder)
{
    static const fb_rule any_sweep;
    const fb_evidence *evidence = &acceptance->evidence;
    /* A sweep that stands in gives its path and sizes, but not how much of the fabric it covered.
     */
    bool stands_in = !rerun.like && !rerun.rule;
    rerun.like = stands_in ? evidence->first_sweep : rerun.like;
    rerun.everywhere |= stands_in;
    command c = {acceptance, &rerun, .benchmark = fb_benchmark_named(fb_rerun_benchmark(&rerun))};
    if (!c.benchmark || (rerun.like && *rerun.like->setup->tool))
        return advise_other_tool(&evidence->cluster, &rerun);
    FB_AUTO(fb_store) store = {0};
    fb_run_setup asked =
        setup_for(&store, rerun.rule && !rerun.like ? rerun.rule : &any_sweep, c.benchmark);
    c.setup = rerun.like ? rerun.like->setup : &asked;
    if (rerun.like)
        add_environment(&c, rerun.like);
    add_option(&c.words, "fabricbench", "run");
    fb_strings_add(&c.words, "%s", c.benchmark->name);
    size_t nodes = add_hosts(&c);
    add_option(&c.words, "--transport", "%s", c.setup->transport.requested);
    if (rerun.device && rerun.like && strstr(c.setup->transport.used, FB_LIBFABRIC))
        fb_text_add(&c.comment, " # on libfabric, choose the port with the provider's own setting");
    else
        add_option(&c.words, "--device", "%s",
                   rerun.device ? rerun.device : fb_field_value(c.setup->params, "device"));
    add_ranks(&c, nodes);
    if (fb_choice_index(FB_APIS, c.setup->api) > 0 && !c.benchmark->api)
        add_option(&c.words, "--api", "%s", c.setup->api);
    FB_FOR_FIELDS (label, c.setup->labels)
        if (!fb_list_has("node,ppn,switch", label->name))
            add_label(&c, label);
    if (rerun.finds_slow && fb_strings_find(&c.words, "--nodes") < 0 &&
        fb_strings_find(&c.words, "--ranks") < 0)
        fb_strings_add(&c.words, "--find-slow");
    if (c.benchmark == &fb_links && !rerun.hosts)
        add_fabric_files(&c);
    add_option(&c.words, "-o", "%s", folder);

    FB_AUTO_FREE char *sizes =
        rerun.sizes ? fb_copy(rerun.sizes) : sizes_of(evidence->results, rerun.like);
    /* A sweep that is to cover everything must not keep the rounds of one that did not. */
    const char *ignored = rerun.loads || rerun.covers ? "rounds,seed,duration,serial,cover"
                          : stands_in                 ? "rounds,seed,duration,cover"
                          : rerun.everywhere          ? "rounds,seed,cover"
                          : rerun.hosts               ? "cover"
                                                      : "",
               *flags = parameter_flags(&c, ignored);
    /* The sizes of a fit are those at which its ranges begin, not those to ask for. */
    bool has_sizes = *sizes && !c.benchmark->columns.fitted;
    if (has_sizes || *flags)
        fb_strings_add(&c.words, "--");
    add_option(&c.words, strchr(sizes, ':') ? "-m" : "--sizes", "%s", has_sizes ? sizes : "");
    FB_AUTO_FREE char *line = fb_shell_line(&c.words), *comment = fb_text_take(&c.comment);
    fb_strings_free(&c.words);
    return fb_format("%s%s%s%s", line, *flags ? " " : "", flags, comment);
}
