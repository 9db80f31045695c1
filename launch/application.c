#include "launch/application.h"

#include "catalog/replay.h"
#include "catalog/selection.h"
#include "launch/command_run.h"

#include <string.h>

static bool chooses_transport(const fb_plan *plan)
{
    bool chooses = plan->transports.count || fb_pairs_get(&plan->environment, "UCX_TLS");
    for (size_t i = 0; i < plan->sides.count; i++)
        chooses |= chooses_transport(&plan->side_plans[i]);
    return chooses;
}

/* Those of the application, if all are UCX's. */
static void take_transports(fb_plan *plan, const fb_profile *profile)
{
    FB_AUTO(fb_strings) families = {0};
    fb_selection selection;
    for (size_t i = 0; i < profile->carrier_count; i++)
        fb_strings_add_once(&families, fb_transport_family(profile->carriers[i].transport));
    fb_strings_sort(&families);
    FB_AUTO_FREE char *list = fb_strings_join(&families, ",");
    if (chooses_transport(plan) || !*list)
        return;
    if (fb_parse_selection(list, &selection, &(fb_error){0}))
        fb_warn("%s ran over %s, which no --transport names; the replay takes what the MPI chooses",
                profile->program, list);
    else
        fb_strings_add(&plan->transports, "%s", selection.text);
}

/* The application's ranks on each node, on as many of its nodes as there are. */
static fb_status take_layout(fb_plan *plan, const fb_profile *profile, fb_error *error)
{
    size_t nodes = FB_MIN((size_t)profile->nodes, plan->hosts.count);
    if (plan->ranks.count || plan->nodes.count || plan->ppn.count || fb_launcher_is_as_typed(plan))
        return FB_OK;
    if (profile->nodes > 1 && nodes < 2)
        return fb_fail(
            error, FB_USAGE,
            "%s ran on %lld nodes; name two or more with --hosts, or choose the ranks with -n",
            profile->program, (long long)profile->nodes);
    if (nodes && nodes < (size_t)profile->nodes)
        fb_warn("%s ran on %lld nodes and is replayed on %zu, so its collectives weigh less than "
                "they did",
                profile->program, (long long)profile->nodes, nodes);
    if (nodes)
        fb_strings_add(&plan->nodes, "%zu", nodes);
    fb_strings_add(
        &plan->ranks, "%lld",
        (long long)(profile->ranks * (int64_t)FB_MAX(nodes, 1) / FB_MAX(profile->nodes, 1)));
    return FB_OK;
}

/* As flags, so that the ranks need not see the profile's folder. */
static fb_status take_profile(fb_plan *plan, fb_error *error)
{
    FB_AUTO(fb_profile) profile = {0};
    fb_mix mix;
    double replayed = 0;
    FB_TRY(fb_read_profile(plan->profile, &profile, error));
    FB_TRY(fb_mix_of(&profile, &mix, error));
    FB_AUTO_FREE char *calls = fb_mix_text(&mix);
    for (size_t i = 0; i < mix.count; i++)
        replayed += mix.patterns[i].seconds;
    if (replayed < 0.8 * profile.mpi_seconds)
        fb_warn(
            "the replay covers only %.0f%% of the time that %s spent in MPI, and takes the rest "
            "to stay as it is; --command measures all of it",
            100 * replayed / profile.mpi_seconds, profile.program);
    fb_strings_add_once(&plan->benchmarks, "replay");
    fb_strings_add(&plan->flags, "--calls=%s", calls);
    fb_strings_add(&plan->flags, "--rest=%.6f", mix.rest);
    take_transports(plan, &profile);
    return take_layout(plan, &profile, error);
}

fb_status fb_plan_application(fb_plan *plan, fb_error *error)
{
    if ((plan->figure || plan->higher_is_better) && !(plan->figure && fb_plan_times_command(plan)))
        return fb_fail(error, FB_USAGE,
                       "--higher-is-better needs --figure, and --figure a --command that is timed");
    if (plan->figure)
        FB_TRY(fb_check_figure_pattern(plan->figure, error));
    if (!plan->profile)
        return FB_OK;
    if (plan->command || plan->benchmarks.count > 1 || plan->apis.count ||
        (plan->benchmarks.count && strcmp(plan->benchmarks.items[0], "replay") != 0))
        return fb_fail(error, FB_USAGE, "--profile takes no other benchmark, --command or --api");
    return take_profile(plan, error) ? fb_error_at(error, "--profile") : FB_OK;
}
