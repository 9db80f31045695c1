#include "commands/health/peer_test.h"

#include "base/files.h"
#include "base/hosts.h"
#include "base/units.h"
#include "judge/accept/accept.h"
#include "launch/launch_file.h"
#include "launch/runner.h"

#include <string.h>

#define TIMEOUT 5.0
#define REMEDY "The fault may be the peer's; try another."

/* The items are borrowed from the node's rules. */
static fb_rules rules_for_one_link(const fb_health *health, bool has_rate, fb_strings *sizes)
{
    fb_rules own = {.unstable_links = -1};
    for (size_t i = 0; i < health->rules->count; i++) {
        fb_rule rule = health->rules->items[i];
        if (fb_reach_of(rule.benchmark) != FB_ALL_LINKS || rule.limit.kind >= FB_OF_FLEET ||
            rule.where.count || rule.node_limit_count)
            continue;
        rule.nodes = 0;
        FB_PUSH(own.items, own.count, rule);
        for (int end = 0; end < 2 && !rule.limit.at_most; end++) {
            int64_t size = end ? rule.max_size : rule.min_size;
            if (size > 0 && size < INT64_MAX)
                fb_strings_add_once(sizes, fb_size_word((uint64_t)size).text);
        }
    }
    if (!own.count) {
        fb_rule rule = {.name = has_rate ? "bandwidth >= 50% of line rate" : "bandwidth >= 1 MB/s",
                        .benchmark = fb_links.name,
                        FB_RULE_DEFAULTS};
        fb_error impossible;
        fb_parse_limit(rule.name, NULL, &rule.limit, &impossible);
        FB_PUSH(own.items, own.count, rule);
    }
    return own;
}

static fb_status judge_link(fb_health *health, const char *check, const fb_rules *rules, char *path,
                            fb_error *error)
{
    FB_AUTO(fb_results) results = {0};
    FB_AUTO(fb_acceptance) acceptance = {0};
    FB_TRY(fb_results_load(&results, &(fb_strings){&path, 1}, error));
    fb_accept(&acceptance, &results, rules, NULL);
    /* The other checks are about the two nodes being alike, which is no fault of this one. */
    const fb_check *shown = acceptance.checks;
    for (size_t i = rules->count; i-- > 0;)
        shown = acceptance.checks[i].passed ? shown : &acceptance.checks[i];
    fb_add_finding(&health->findings, check, shown->passed ? FB_SOUND : FB_PROBLEM, REMEDY,
                   "%s %s: %s", fb_figure_of(shown).value_text, shown->passed ? "meets" : "fails",
                   shown->name);
    return FB_OK;
}

/* Ranks that never met say nothing of this node: the launcher or the peer may be at fault. */
static void judge_failure(fb_health *health, const char *check, const fb_launch_result *launch)
{
    json_auto_t *run = fb_first_record(launch->path, "run");
    bool is_evidence =
        run && !fb_json_get_flag(run, "stand_in") && launch->outcome != FB_LAUNCH_UNAVAILABLE;
    health->unchecked |= !is_evidence;
    fb_add_finding(&health->findings, check, is_evidence ? FB_PROBLEM : FB_DOUBTFUL,
                   is_evidence ? REMEDY
                               : "See what 'fabricbench doctor --hosts' says of the two nodes.",
                   "%s%s", is_evidence ? "" : "not tested: ", fb_launch_failure(launch));
}

static fb_status test_links(fb_health *health, fb_plan *plan, const fb_rules *rules,
                            fb_error *error)
{
    FB_AUTO(fb_runner) runner = {0};
    FB_TRY(fb_runner_open(&runner, plan, error));
    for (const fb_cell *cell = runner.matrix.cells;
         cell < runner.matrix.cells + runner.matrix.count; cell++) {
        const char *device = fb_json_get(cell->axes, "device");
        FB_AUTO_FREE char *check =
            fb_format("%s%slink to %s", device, *device ? " " : "", plan->hosts.items[1]);
        FB_AUTO(fb_group_result) group = {0};
        FB_TRY(fb_runner_launch(&runner, &(fb_cell_group){{cell}, 1}, 0, 0, NULL, &group, error));
        const fb_launch_result *result = group.launches;
        if (result->outcome == FB_NO_OUTCOME)
            return fb_fail(error, FB_ERROR, "interrupted");
        if (result->outcome == FB_LAUNCH_OK)
            FB_TRY(judge_link(health, check, rules, result->path, error));
        else
            judge_failure(health, check, result);
    }
    return FB_OK;
}

fb_status fb_test_peer(fb_health *health, const char *peer, const char *launcher, fb_error *error)
{
    FB_AUTO(fb_plan) plan = {.purpose = FB_FOR_RUN, .timeout = TIMEOUT, .launcher = launcher};
    FB_AUTO(fb_strings) sizes = {0};
    FB_AUTO(fb_scratch) scratch = {0};
    FB_AUTO_FREE char *bin = fb_installed_path("bin");
    json_auto_t *stack = fb_ask_stack(bin, false, error);
    if (!stack)
        return error->status;
    bool has_ucx = fb_json_get_flag(stack, "mpi_has_ucx");
    const char *slurm_name = getenv("SLURMD_NODENAME");
    fb_strings_add(&plan.hosts, "%s",
                   slurm_name && launcher && strstr(launcher, "srun") ? slurm_name : health->host);
    if (fb_expand_hosts(peer, &plan.hosts, error) || plan.hosts.count != 2 ||
        fb_same_host(peer, health->host) || fb_same_host(peer, plan.hosts.items[0]))
        return fb_fail(error, FB_USAGE, "--peer takes one host other than this one, not '%s'",
                       peer);
    FB_FOR_FACTS (port, &health->test.facts)
        if (port->attribute == FB_LOOPBACK_SPEED && health->test.ports && has_ucx &&
            fb_port_is_needed(health, port->subject))
            fb_strings_add(&plan.devices, "%s", port->subject->own_name);
    fb_rules rules = rules_for_one_link(health, plan.devices.count > 0, &sizes);
    FB_AUTO_FREE fb_rule *items = rules.items;
    FB_AUTO_FREE char *list = fb_strings_join(&sizes, ",");
    fb_strings_add(&plan.benchmarks, "%s --sizes %s", items->benchmark, *list ? list : "1M");
    if (*items->transport.members)
        fb_strings_add(&plan.transports, "%s", items->transport.text);
    else if (!plan.devices.count && has_ucx)
        fb_strings_add(&plan.transports, "tcp");
    FB_TRY(fb_scratch_open(&scratch, error));
    plan.folder = scratch.path;
    return test_links(health, &plan, &rules, error);
}
