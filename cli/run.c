/* `run` and `soak`: the same launching, summed up as figures or as failures. */
#include "cli/commands.h"
#include "commands/run/rounds.h"
#include "judge/diagnose/failures.h"
#include "launch/runner.h"
#include "present/tables/overview.h"
#include "results/model/outcome.h"
#include "results/model/series_key.h"

static void warn_of_idle_settings(const fb_results *results)
{
    FB_AUTO(fb_map) said = {0};
    for (size_t s = 0; s < results->series_count; s++) {
        FB_AUTO(fb_strings) lines = fb_idle_settings(&results->series[s]);
        for (size_t i = 0; i < lines.count; i++)
            if (fb_map_add(&said, lines.items[i]))
                fb_warn("%s", lines.items[i]);
    }
}

/* A launch's own output goes to its log, where nobody would see that sizes were left out. */
static void repeat_warnings(const fb_results *results)
{
    enum { MOST_SHOWN = 5 };
    FB_AUTO(fb_map) seen = {0};
    FB_FOR_RUNS (run, results) {
        for (size_t i = 0; i < run->setup->warnings.count; i++) {
            const char *text = run->setup->warnings.items[i];
            /* Idle settings have a report of their own. */
            if (fb_strings_find(&run->setup->idle_settings, text) < 0 && fb_map_add(&seen, text) &&
                seen.count <= MOST_SHOWN)
                fb_warn("%s: %s", run->setup->benchmark, text);
        }
    }
    if (seen.count > MOST_SHOWN)
        fb_warn("%zu more warnings are in the launches' logs", seen.count - MOST_SHOWN);
}

static fb_status summarise_run(const fb_plan *plan, const fb_results *results,
                               const fb_failures *counts, fb_error *error)
{
    fb_document doc = {0};

    repeat_warnings(results);
    if (results->sample_count)
        fb_write_headlines(results, &doc);
    if (counts->failed)
        fb_write_failures(counts, &doc);
    fb_print_document(&doc);
    if (!counts->failed)
        return FB_OK;
    return fb_fail(error, fb_exit_status(counts->signatures->launches[0]->outcome),
                   "%zu of %zu launches did not end well; all are recorded in %s", counts->failed,
                   counts->launches, plan->folder);
}

static fb_status summarise_soak(const fb_plan *plan, const fb_failures *counts, fb_error *error)
{
    fb_document doc = {0};
    if (plan->format == FB_AS_JSON)
        fb_print_json(fb_failures_json(counts));
    else
        fb_write_failures(counts, &doc);
    fb_print_document(&doc);
    if (counts->unavailable && counts->unavailable == counts->launches)
        return fb_fail(error, FB_UNAVAILABLE, "nothing could be launched: %s",
                       counts->signatures->example->message);
    return counts->failed ? FB_VERDICT : FB_OK;
}

static fb_status launch(unsigned purpose, int argc, char **argv, fb_error *error)
{
    FB_AUTO(fb_plan) plan = {0};
    FB_AUTO(fb_results) results = {0};
    FB_TRY(fb_plan_parse(&plan, purpose, argc, argv, error));
    FB_TRY(fb_run_plan(&plan, error));
    if (plan.dry_run)
        return FB_OK;
    FB_TRY(fb_results_load(&results, &(fb_strings){(char **)&plan.folder, 1}, error));
    warn_of_idle_settings(&results);
    FB_AUTO(fb_failures) counts = fb_count_failures(&results);
    return purpose == FB_FOR_SOAK ? summarise_soak(&plan, &counts, error)
                                  : summarise_run(&plan, &results, &counts, error);
}

static fb_status run(int argc, char **argv, fb_error *error)
{
    return launch(FB_FOR_RUN, argc, argv, error);
}

static fb_status soak(int argc, char **argv, fb_error *error)
{
    return launch(FB_FOR_SOAK, argc, argv, error);
}

const fb_command fb_run_command = {
    "run",
    "[BENCHMARK]... [OPTION]... -o DIR [-- BENCHMARK FLAGS]",
    "Launch a matrix of benchmarks (by default latency, bw and barrier), interleaved.",
    fb_plan_options,
    FB_RUN_OPTIONS,
    run};
const fb_command fb_soak_command = {
    "soak",
    "BENCHMARK...|--command 'CMD' [OPTION]... --launches N -o DIR [-- BENCHMARK FLAGS]",
    "Launch again and again, and count and explain the failures.",
    fb_plan_options,
    FB_SOAK_OPTIONS,
    soak};
