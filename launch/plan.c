#include "launch/plan.h"

#include "base/files.h"
#include "base/hosts.h"
#include "base/map.h"
#include "base/process.h"
#include "base/units.h"
#include "catalog/api.h"
#include "catalog/launchers.h"
#include "catalog/settings.h"
#include "formats/document.h"
#include "launch/application.h"
#include "launch/env_file.h"
#include "launch/schedulers.h"

#include <stddef.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

enum { GATE_SECONDS = 120, UPGRADE_SECONDS = 180 };

static fb_status read_counts(const fb_option *option, const char *value, void *field,
                             fb_error *error)
{
    const char *colon = strchr(value, ':');
    FB_AUTO_FREE char *first = fb_format("%.*s", (int)strcspn(value, ":"), value);
    int64_t count, most;
    if (strchr(value, ','))
        return fb_fail(error, FB_USAGE, "a comma makes no axis; repeat the flag for each of %s",
                       value);
    if (!strcmp(option->name, "ppn") && !strcmp(value, "all"))
        return fb_read_list(option, value, field, error);
    FB_TRY(fb_parse_count(first, 1, 1 << 24, &count, error));
    FB_TRY(fb_parse_count(colon ? colon + 1 : first, count, 1 << 24, &most, error));
    for (;; count *= 2) {
        FB_AUTO_FREE char *text = fb_format("%d", (int)FB_MIN(count, most));
        FB_TRY(fb_read_list(option, text, field, error));
        if (count >= most)
            return FB_OK;
    }
}

static fb_status read_transport(const fb_option *option, const char *value, void *field,
                                fb_error *error)
{
    fb_selection selection;
    FB_TRY(fb_parse_selection(value, &selection, error));
    return fb_read_list(option, selection.text, field, error);
}

static fb_status read_api(const fb_option *option, const char *value, void *field, fb_error *error)
{
    int api;
    FB_TRY(fb_parse_choice(value, FB_APIS, &api, error));
    return fb_read_list(option, fb_choice_name(FB_APIS, api).text, field, error);
}

static fb_status read_labelled(const fb_option *option, const char *value, void *field,
                               fb_error *error)
{
    const fb_strings *list = field;
    FB_TRY(fb_read_pair(option, value, field, error));
    for (size_t i = 0; i < list->count; i++)
        if (strcmp(list->items[i], value) != 0 &&
            !strncmp(list->items[i], value, (size_t)(fb_pair_value(value) - value)))
            return fb_fail(error, FB_USAGE, "'%s' and '%s' have the same label; give each its own",
                           list->items[i], value);
    return FB_OK;
}

static fb_status read_setting(const fb_option *option, const char *value, void *field,
                              fb_error *error)
{
    FB_TRY(fb_check_setting(value, error));
    return fb_read_list(option, value, field, error);
}

#define AT(member) .offset = offsetof(fb_plan, member)

const fb_option fb_plan_options[] = {
    {"output", 'o', "DIR",
     "Where results and logs go. The same command on the same folder resumes.", fb_read_string,
     AT(folder)},
    {"ranks", 'n', "N",
     "Ranks. Repeat this flag, or any of the next eight, for an axis of the matrix.", read_counts,
     AT(ranks), .group = "axes"},
    {"nodes", 0, "N", "Nodes. Here and in the other counts, 2:64 doubles from 2 to 64.",
     read_counts, AT(nodes), .group = "axes"},
    {"ppn", 0, "N|all", "Ranks per node. 'all' is one on each core.", read_counts, AT(ppn)},
    {"transport", 0, "LIST", "A selection of transports, such as shm or self,shm,rc.",
     read_transport, AT(transports)},
    {"api", 0, FB_APIS, "The API to send through.", read_api, AT(apis), .group = "axes"},
    {"api", 0, "nccl",
     "Run NCCL's allreduce too: within each node that has GPUs, on each rail, and on them all.",
     read_api, AT(apis), .group = "qualify"},
    {"device", 0, "LIST|nearest|each",
     "Network devices, such as mlx5_0:1. 'each' makes a launch for every active RDMA port.",
     fb_read_list, AT(devices)},
    {"ucx", 0, "LABEL=PREFIX", "A UCX installation to run on.", read_labelled, AT(ucx),
     .group = "axes"},
    {"build", 0, "LABEL=DIR", "A build of fabricbench against another MPI.", read_labelled,
     AT(builds), .group = "axes"},
    {"env", 0, "NAME=VALUE",
     "A setting for the ranks. Values of one name are an axis; different names are crossed.",
     read_setting, AT(environment)},
    {"env-file", 0, "FILE", "The same from lines of NAME=VALUE, with or without 'export'.",
     fb_read_list, AT(env_files)},
    {"side", 0, "NAME='OPTIONS'",
     "A side made of several options: --ucx PREFIX, --build DIR, --env, --env-file, --transport, "
     "--api and --device.",
     read_labelled, AT(sides), .group = "sides"},
    {"hosts", 0, "LIST", "Nodes to use, such as node[01-16]. By default, those of the batch job.",
     fb_read_string, AT(host_list)},
    {"topology", 0, "FILE",
     "For sweeps of links: Slurm's topology.conf, or what ibnetdiscover prints. The folder keeps a "
     "copy.",
     fb_read_string, AT(topology), .group = "fabric"},
    {"routes", 0, "FILE", "The same for what dump_fts prints, or opensm-lfts.dump.", fb_read_string,
     AT(routes), .group = "fabric"},
    {"each-node", 0, NULL, "Run on every node in turn, one node at a time.", fb_read_switch,
     AT(each_node), .group = "axes"},
    {"each-switch", 0, NULL, "Run on the nodes of each leaf switch in turn. It needs --topology.",
     fb_read_switch, AT(each_switch), .group = "run"},
    {"find-slow", 0, NULL,
     "After a collective's first launch on all the hosts, search for nodes that slow it.",
     fb_read_switch, AT(find_slow), .group = "run"},
    {"within", 0, "TIME", "Plan for about this long (30m).", fb_read_seconds, AT(within),
     .group = "qualify", .initial = "30m"},
    {"rules", 0, "FILE", "Judge by these, and not by the rules.yaml that it writes.",
     fb_read_string, AT(rules), .group = "qualify"},
    {"site", 0, "TEXT", "For the report's heading.", fb_read_string, AT(site), .group = "qualify"},
    {"contract", 0, "TEXT", "The same.", fb_read_string, AT(contract), .group = "qualify"},
    {"launches", 0, "N",
     "Launches per cell. For run, 20 with sides to compare and otherwise 5, or 1 for tests of the "
     "whole fabric.",
     fb_read_count, AT(launches), 1, 1000000, .group = "rounds"},
    {"duration", 0, "TIME", "Keep launching for this long.", fb_read_seconds, AT(duration),
     .group = "soak"},
    {"command", 0, "'CMD'",
     "Launch this instead of a benchmark. It gets a launcher only if ranks, nodes or --launcher "
     "are given.",
     fb_read_string, AT(command), .group = "soak"},
    {"command", 0, "'CMD'",
     "Time this program instead of a benchmark. It gets a launcher only if ranks, nodes or "
     "--launcher are given.",
     fb_read_string, AT(command), .group = "application"},
    {"figure", 0, "'REGEX'",
     "With --command: take the figure from its output, as the first group of this pattern's last "
     "match.",
     fb_read_string, AT(figure), .group = "application"},
    {"higher-is-better", 0, NULL, "That figure is a rate or a score, and not a time.",
     fb_read_switch, AT(higher_is_better), .group = "application"},
    {"profile", 0, "DIR",
     "Replay the calls of this profile instead of a benchmark, and judge by the time that its "
     "application would take.",
     fb_read_string, AT(profile), .group = "application"},
    {"launcher", 0, "'CMD'",
     "Start ranks with this, as typed; counts and placement are added only if asked for. A bare "
     "srun or 'flux run' gets them all.",
     fb_read_string, AT(launcher)},
    {"share-launch", 0, NULL, "Run benchmarks that have the same ranks and flags in one launch.",
     fb_read_switch, AT(share_launch), .group = "rounds"},
    {"take-turns", 0, NULL,
     "Start the sides at once on the same cores, and let them measure in turns, so that the "
     "machine's drift cancels.",
     fb_read_switch, AT(take_turns), .group = "run"},
    {"threshold", 0, "PERCENT", "The smallest slowdown that fails the gate (5).", fb_read_percent,
     AT(threshold), .group = "gate", .initial = "5"},
    {"within", 0, "TIME",
     "Add pairs of launches for at most this long (2m, or 3m for --plan upgrade).", fb_read_seconds,
     AT(within), .group = "gate"},
    {"git", 0, "DIR", "Search the commits of this repository of UCX or of an MPI. It is only read.",
     fb_read_string, AT(git), .group = "bisect"},
    {"good", 0, "REV", "A commit from before the change.", fb_read_string, AT(good),
     .group = "bisect"},
    {"bad", 0, "REV", "A commit from after it.", fb_read_string, AT(bad), .group = "bisect"},
    {"make", 0, "'CMD'",
     "A shell command that builds a commit and installs it in $PREFIX. By default autogen, "
     "configure and make install.",
     fb_read_string, AT(make), .group = "bisect"},
    {"threshold", 0, "PERCENT", "The smallest slowdown to look for (5).", fb_read_percent,
     AT(threshold), .group = "bisect", .initial = "5"},
    {"within", 0, "TIME", "The longest that one step adds pairs of launches for (2m).",
     fb_read_seconds, AT(within), .group = "bisect", .initial = "2m"},
    {"soak", 0, NULL, "Look for a rise in crashes, hangs and wrong data, and not for a slowdown.",
     fb_read_switch, AT(soaks), .group = "bisect"},
    {"launches", 0, "N", "With --soak, the most launches of each end (150).", fb_read_count,
     AT(launches), 1, 1000000, .group = "bisect"},
    {"threshold", 0, "PERCENT", "The smallest gain that is worth a setting (5).", fb_read_percent,
     AT(threshold), .group = "tune", .initial = "5"},
    {"within", 0, "TIME", "The time for the search and its confirmation together (4m).",
     fb_read_seconds, AT(within), .group = "tune", .initial = "4m"},
    {"hold", 0, "FILE|upgrade",
     "The plan that a winner is held against, to find what it slows (upgrade).", fb_read_string,
     AT(hold), .group = "tune", .initial = "upgrade"},
    {"with-known", 0, NULL, "Try the settings that are known to matter as well as those of --env.",
     fb_read_switch, AT(with_known), .group = "tune"},
    {"keep", 0, "NAME=VALUE", "A setting that every launch has, and that is not tuned.",
     read_setting, AT(kept), .group = "tune"},
    {"label", 0, "KEY=VALUE", "Tag every run. Runs with different labels are never pooled.",
     read_labelled, AT(labels)},
    {"timeout", 0, "TIME", "The benchmarks' --timeout, and the time limit of a --command (120s).",
     fb_read_seconds, AT(timeout)},
    {"seed", 0, "N", "Of the random order of launches (1).", fb_read_count, AT(seed), 1,
     (int64_t)1e15},
    {"plan", 0, "FILE|upgrade",
     "Take any of these from a YAML file. Flags win. 'upgrade' is built in: the main benchmarks, "
     "on each transport that works, or with --api nccl its main collectives.",
     fb_read_string, AT(file), .group = "axes"},
    {"signatures", 0, "FILE", "More signatures of failures.", fb_read_list, AT(signatures)},
    {"format", 0, FB_CHOICES(FB_SUMMARY_FORMATS), "Of the summary.", fb_read_choice, AT(format),
     .group = "soak"},
    {"format", 0, FB_CHOICES(FB_DOCUMENT_FORMATS), "Of the verdict.", fb_read_choice, AT(format),
     .group = "verdict"},
    {"dry-run", 0, NULL, "Print what it would launch, and how long that should take.",
     fb_read_switch, AT(dry_run)},
    FB_HELP_OPTION,
    {0},
};

static const fb_option side_options[] = {
    {"ucx", 0, "PREFIX", "", fb_read_list, AT(ucx)},
    {"build", 0, "DIR", "", fb_read_list, AT(builds)},
    {"env", 0, "NAME=VALUE", "", read_setting, AT(environment)},
    {"env-file", 0, "FILE", "", fb_read_list, AT(env_files)},
    {"transport", 0, "LIST", "", read_transport, AT(transports)},
    {"api", 0, FB_APIS, "", read_api, AT(apis)},
    {"device", 0, "LIST|nearest", "", fb_read_list, AT(devices)},
    {0},
};

static fb_strings *list_of(const fb_plan *plan, const fb_option *option)
{
    return (fb_strings *)((const char *)plan + option->offset);
}

/* A later file overrides an earlier one, and --env overrides them all. */
static fb_status read_env_files(fb_plan *plan, fb_error *error)
{
    FB_AUTO(fb_strings) filed = {0};
    fb_strings all = {0};
    for (size_t i = 0; i < plan->env_files.count; i++)
        FB_TRY(fb_read_env_file(plan->env_files.items[i], &filed, error));
    for (size_t i = 0; i < filed.count; i++) {
        FB_AUTO_FREE char *name = fb_pair_name(filed.items[i]);
        if (fb_pairs_get(&filed, name) == fb_pair_value(filed.items[i]) &&
            !fb_pairs_get(&plan->environment, name))
            fb_strings_add(&all, "%s", filed.items[i]);
    }
    fb_strings_add_all(&all, &plan->environment);
    fb_strings_free(&plan->environment);
    plan->environment = all;
    return FB_OK;
}

/* The side's name is the label of its installation, in place of any that was typed. */
static void label_with(const char *name, fb_strings *paths)
{
    struct stat folder;
    for (char **path = paths->items; path && *path; path++) {
        FB_AUTO_FREE char *typed = *path;
        *path =
            fb_format("%s=%s", name,
                      stat(typed, &folder) && strchr(typed, '=') ? fb_pair_value(typed) : typed);
    }
}

static fb_status check_side_settings(const fb_plan *plan, const fb_strings *settings,
                                     fb_error *error)
{
    for (size_t i = 0; i < settings->count; i++) {
        FB_AUTO_FREE char *name = fb_pair_name(settings->items[i]);
        if (fb_pairs_get(&plan->environment, name) ||
            fb_pairs_get(settings, name) != fb_pair_value(settings->items[i]))
            return fb_fail(error, FB_USAGE,
                           "a side takes one value of %s, given either inside or outside it", name);
    }
    return FB_OK;
}

static fb_status read_side(const fb_plan *plan, const char *name, const char *options,
                           fb_plan *side, fb_error *error)
{
    FB_AUTO(fb_strings) words = {0}, operands = {0};
    fb_strings_add(&words, "side");
    FB_TRY(fb_split_command(options, &words, error));
    if (fb_options_parse(side_options, NULL, (int)words.count, words.items, side, &operands, NULL,
                         error))
        return fb_error_at(
            error,
            "it takes only --ucx, --build, --env, --env-file, --transport, --api and --device");
    if (operands.count)
        return fb_fail(error, FB_USAGE,
                       "'%s' is no option; write it as --ucx PREFIX or --env NAME=VALUE",
                       operands.items[0]);
    for (const fb_option *option = side_options; option->name; option++) {
        size_t count = fb_starts_with(option->name, "env") ? 0 : list_of(side, option)->count;
        if (count > 1 || (count && list_of(plan, option)->count))
            return fb_fail(error, FB_USAGE,
                           "a side takes one --%s, given either inside or outside it",
                           option->name);
    }
    label_with(name, &side->ucx);
    label_with(name, &side->builds);
    FB_TRY(read_env_files(side, error));
    return check_side_settings(plan, &side->environment, error);
}

static fb_status read_sides(fb_plan *plan, fb_error *error)
{
    if (plan->purpose != FB_FOR_TUNE)
        FB_TRY(read_env_files(plan, error));
    if (plan->sides.count && plan->purpose != FB_FOR_RUN && plan->purpose != FB_FOR_GATE)
        return fb_fail(error, FB_USAGE, "the plan has a 'side', which only run and gate take");
    plan->side_plans = fb_alloc(plan->sides.count, sizeof *plan->side_plans);
    for (size_t i = 0; i < plan->sides.count; i++) {
        FB_AUTO_FREE char *name = fb_pair_name(plan->sides.items[i]);
        if (read_side(plan, name, fb_pair_value(plan->sides.items[i]), &plan->side_plans[i], error))
            return fb_error_at(error, "--side %s", name);
        plan->finds_transports &= !plan->side_plans[i].transports.count;
    }
    return FB_OK;
}

#define PLAN_KEYS \
    "benchmarks|flags|ranks|nodes|ppn|transport|api|device|ucx|build|env|env_file|side|hosts|" \
    "each_node|each_" \
    "switch|find_slow|" \
    "launches|launcher|share_launch|take_turns|label|timeout|seed|topology|routes|command|figure|" \
    "higher_is_better|profile"

/* A scalar, a list, or for pairs a map whose values are either. */
static fb_status values_of(const fb_yaml *node, fb_strings *values, fb_error *error)
{
    if (node->kind != FB_YAML_MAP)
        return fb_yaml_strings(node, values, error);
    for (size_t i = 0; i < node->count; i++) {
        FB_AUTO(fb_strings) own = {0};
        if (!strcmp(node->key, "side") && node->items[i].text)
            fb_strings_add(&own, "%s", node->items[i].text); /* which may be empty */
        else
            FB_TRY(fb_yaml_strings(&node->items[i], &own, error));
        for (size_t v = 0; v < own.count; v++)
            fb_strings_add(values, "%s=%s", node->items[i].key, own.items[v]);
    }
    return FB_OK;
}

static fb_status apply_key(fb_plan *plan, const fb_option *option, const fb_yaml *node,
                           fb_error *error)
{
    void *field = (char *)plan + option->offset;
    const char *text = "";
    bool on;
    if (!option->value) {
        FB_TRY(fb_yaml_switch(node, &on, error));
        *(bool *)field |= on;
        return FB_OK;
    }
    if (option->read == fb_read_string || option->read == fb_read_count ||
        option->read == fb_read_seconds) {
        FB_TRY(fb_yaml_scalar(node, &text, error));
        bool given = option->read == fb_read_string  ? *(const char **)field != NULL
                     : option->read == fb_read_count ? *(int64_t *)field != 0
                                                     : *(double *)field >= 0;
        return given ? FB_OK : fb_yaml_blame(node, option->read(option, text, field, error), error);
    }
    if (((const fb_strings *)field)->count)
        return FB_OK;
    FB_AUTO(fb_strings) values = {0};
    FB_TRY(values_of(node, &values, error));
    for (size_t i = 0; i < values.count; i++)
        FB_TRY(fb_yaml_blame(node, option->read(option, values.items[i], field, error), error));
    return FB_OK;
}

static fb_status read_plan_file(fb_plan *plan, fb_error *error)
{
    struct stat file;
    plan->is_upgrade =
        !strcmp(plan->file, "upgrade") && (stat(plan->file, &file) || S_ISDIR(file.st_mode));
    bool of_nccl = fb_strings_find(&plan->apis, "nccl") >= 0;
    plan->finds_transports = plan->is_upgrade && !of_nccl && !plan->transports.count &&
                             (plan->purpose == FB_FOR_GATE || plan->purpose == FB_FOR_RUN);
    plan->path = plan->is_upgrade
                     ? fb_installed_path(of_nccl ? "share/fabricbench/upgrade-nccl.yaml"
                                                 : "share/fabricbench/upgrade.yaml")
                     : fb_copy(plan->file);
    FB_TRY(fb_yaml_load(plan->path, &plan->yaml, error));
    FB_TRY(fb_yaml_expect_keys(&plan->yaml, PLAN_KEYS, error));
    const fb_yaml *flags = fb_yaml_get(&plan->yaml, "flags"),
                  *hosts = fb_yaml_get(&plan->yaml, "hosts");
    if (!plan->benchmarks.count)
        FB_TRY(fb_yaml_strings(fb_yaml_get(&plan->yaml, "benchmarks"), &plan->benchmarks, error));
    if (flags && !plan->flags.count)
        FB_TRY(flags->text
                   ? fb_yaml_blame(flags, fb_split_command(flags->text, &plan->flags, error), error)
                   : fb_yaml_strings(flags, &plan->flags, error));
    for (size_t i = 0; hosts && !plan->host_list && i < hosts->count; i++)
        FB_TRY(fb_yaml_blame(
            hosts,
            fb_expand_hosts(hosts->items[i].text ? hosts->items[i].text : "[", &plan->hosts, error),
            error));
    for (const fb_option *option = fb_plan_options; option->name; option++) {
        char key[32];
        FB_SET_TEXT(key, option->name);
        while (strchr(key, '-'))
            *strchr(key, '-') = '_';
        const fb_yaml *node = fb_yaml_get(&plan->yaml, key);
        if (node && !(node == hosts && hosts->count))
            FB_TRY(apply_key(plan, option, node, error));
    }
    return FB_OK;
}

bool fb_launcher_is_as_typed(const fb_plan *plan)
{
    for (const fb_launcher_row *row = fb_launchers; plan->launcher && row->name; row++)
        if (row->bare && !strcmp(row->bare, plan->launcher))
            return false;
    return plan->launcher != NULL;
}

fb_status fb_plan_find_hosts(fb_plan *plan, fb_error *error)
{
    if (!plan->hosts.count && plan->host_list &&
        fb_expand_hosts(plan->host_list, &plan->hosts, error))
        return fb_error_at(error, "--hosts");
    /* The user's own launcher finds the job's nodes itself, but these need to know them. */
    bool needs_hosts = plan->purpose == FB_FOR_QUALIFY || plan->each_node || plan->each_switch ||
                       plan->find_slow ||
                       (plan->ppn.count && !plan->nodes.count && !plan->ranks.count);
    if (!plan->hosts.count && !plan->host_list && (needs_hosts || !fb_launcher_is_as_typed(plan)))
        FB_TRY(fb_allocated_hosts(&plan->hosts, error));
    FB_AUTO(fb_map) seen = {0};
    for (size_t i = 0; i < plan->hosts.count; i++)
        if (!fb_map_add(&seen, plan->hosts.items[i]))
            return fb_fail(error, FB_USAGE,
                           "--hosts names %s twice; use --ppn for several ranks on a node",
                           plan->hosts.items[i]);
    return FB_OK;
}

static const char *option_groups(unsigned purpose)
{
    static const char *const groups[] = {
        [FB_FOR_RUN] = FB_RUN_OPTIONS,   [FB_FOR_SOAK] = FB_SOAK_OPTIONS,
        [FB_FOR_GATE] = FB_GATE_OPTIONS, [FB_FOR_BISECT] = FB_BISECT_OPTIONS,
        [FB_FOR_TUNE] = FB_TUNE_OPTIONS, [FB_FOR_QUALIFY] = FB_QUALIFY_OPTIONS};
    return groups[purpose];
}

fb_status fb_plan_parse(fb_plan *plan, unsigned purpose, int argc, char **argv, fb_error *error)
{
    *plan = (fb_plan){.purpose = purpose, .timeout = -1, .within = -1};
    FB_TRY(fb_options_parse(fb_plan_options, option_groups(purpose), argc, argv, plan,
                            &plan->benchmarks, &plan->flags, error));

    if (plan->file)
        FB_TRY(read_plan_file(plan, error));
    if (plan->within < 0)
        plan->within = plan->is_upgrade ? UPGRADE_SECONDS : GATE_SECONDS;
    FB_TRY(read_sides(plan, error));
    FB_TRY(fb_plan_find_hosts(plan, error));
    if (!plan->folder && !plan->dry_run)
        return fb_fail(error, FB_USAGE, "say where the results go, with -o DIR");
    if (plan->each_node && !plan->hosts.count)
        return fb_fail(error, FB_USAGE, "--each-node needs --hosts, or a batch job");
    if (plan->each_switch && (!plan->hosts.count || !plan->topology || plan->each_node))
        return fb_fail(error, FB_USAGE,
                       "--each-switch needs --topology, and --hosts or a batch job, and no "
                       "--each-node");
    if (plan->find_slow && (plan->hosts.count < 3 || plan->nodes.count || plan->ranks.count))
        return fb_fail(
            error, FB_USAGE,
            "--find-slow needs three hosts or more, and takes them all; leave out --nodes and -n");
    if (purpose == FB_FOR_QUALIFY && (plan->benchmarks.count || plan->flags.count))
        return fb_fail(
            error, FB_USAGE,
            "qualify chooses its benchmarks and their flags; for your own, use 'fabricbench run'");
    if (purpose == FB_FOR_QUALIFY && plan->hosts.count < 2)
        return fb_fail(error, FB_USAGE,
                       "qualify needs two nodes or more, from --hosts or a batch job; for "
                       "one, see 'fabricbench health'");
    if (purpose == FB_FOR_QUALIFY &&
        (plan->transports.count > 1 || plan->ppn.count > 1 || plan->within <= 0))
        return fb_fail(error, FB_USAGE,
                       "qualify takes one --transport, one --ppn, and a --within above 0");
    if (plan->command &&
        (plan->benchmarks.count || plan->flags.count || plan->apis.count || plan->builds.count))
        return fb_fail(error, FB_USAGE,
                       "--command takes no benchmark, benchmark flags, --api or --build");
    FB_TRY(fb_plan_application(plan, error));
    if (purpose == FB_FOR_SOAK && !plan->command && !plan->benchmarks.count)
        return fb_fail(error, FB_USAGE, "name a benchmark to soak, or give --command");
    if (purpose == FB_FOR_SOAK && !plan->launches && plan->duration <= 0)
        return fb_fail(error, FB_USAGE,
                       "say how long to soak, with --launches N or --duration TIME; 150 launches "
                       "show a fault of 1 in 50");
    bool gates = fb_plan_gives_verdict(plan);
    if (!plan->benchmarks.count && !plan->command)
        plan->benchmarks =
            fb_split(gates                                       ? "latency,bw"
                     : fb_strings_find(&plan->apis, "nccl") >= 0 ? "latency,bw,allreduce"
                                                                 : "latency,bw,barrier",
                     ",");
    if (gates && (plan->threshold <= 0 || plan->threshold >= 1 || plan->within <= 0))
        return fb_fail(error, FB_USAGE,
                       "--threshold must lie between 0 and 100, and --within above 0");
    plan->share_launch |= gates || plan->is_upgrade;
    plan->take_turns = gates || (plan->take_turns && purpose == FB_FOR_RUN);
    return FB_OK;
}

fb_status fb_plan_refuse_axes(const fb_plan *plan, const char *searched, fb_error *error)
{
    FB_AUTO(fb_map) names = {0};
    const char *several = plan->each_node                                ? "each-node"
                          : fb_strings_find(&plan->devices, "each") >= 0 ? "device"
                                                                         : NULL;
    for (const fb_option *option = fb_plan_options; option->name; option++)
        if (fb_list_has("ranks,nodes,ppn,transport,api,device,ucx,build", option->name) &&
            !fb_list_has(searched, option->name) && list_of(plan, option)->count > 1)
            several = option->name;
    const fb_strings *settings = fb_list_has(searched, "env") ? &plan->kept : &plan->environment;
    for (size_t i = 0; i < settings->count; i++) {
        FB_AUTO_FREE char *name = fb_pair_name(settings->items[i]);
        if (!fb_map_add(&names, name))
            several = settings == &plan->kept ? "keep" : "env";
    }
    if (several)
        return fb_fail(error, FB_USAGE,
                       "--%s makes several cells, but a search takes one; search each in turn",
                       several);
    return FB_OK;
}

void fb_plan_free(fb_plan *plan)
{
    fb_strings *lists[] = {&plan->benchmarks,  &plan->ranks,  &plan->nodes,   &plan->ppn,
                           &plan->transports,  &plan->apis,   &plan->devices, &plan->ucx,
                           &plan->environment, &plan->builds, &plan->flags,   &plan->hosts,
                           &plan->signatures,  &plan->labels, &plan->kept,    &plan->env_files,
                           &plan->sides};
    for (size_t i = 0; plan->side_plans && i < plan->sides.count; i++)
        fb_plan_free(&plan->side_plans[i]);
    free(plan->side_plans);
    free(plan->path);
    for (size_t i = 0; i < FB_COUNT(lists); i++)
        fb_strings_free(lists[i]);
    json_decref(plan->ports);
    json_decref(plan->survey);
    json_decref(plan->switches);
    fb_yaml_free(&plan->yaml);
}
