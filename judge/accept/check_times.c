/* The checks that the evidence is recent, and that the links were watched for long enough. */
#include "base/utc.h"
#include "judge/accept/checks.h"
#include "results/model/series_key.h"

#include <string.h>

/* Clocks and time zones are often this far out. */
#define LEEWAY_SECONDS 86400.0

/* With --duration: the seconds for which it went through all its rounds; otherwise 0. */
static double seconds_watched(const fb_run *run)
{
    const json_t *last = fb_record_of(run, "interval");
    double planned = fb_json_get_real(json_object_get(run->record, "params"), "duration");
    if (last)
        return fb_json_get_count(last, "passes") > 0 ? fmax(0, fb_json_get_real(last, "elapsed"))
                                                     : 0;
    return run->complete ? fmax(0, planned) : 0;
}

/* Of the links among its nodes. */
static double share_watched(const fb_run *run)
{
    const json_t *params = json_object_get(run->record, "params");
    double rounds = fb_json_get_real(params, "rounds"), ends = fb_json_get_real(params, "nodes");
    ends = ends > 1 ? ends : fb_json_get_real(run->record, "ranks");
    return rounds > 0 && ends > 1 && !json_object_get(run->record, "focus")
               ? fmin(1, rounds / (ends - 1 + fmod(ends, 2)))
               : 1;
}

/* What would be wrong to leave unsaid beside the time watched. */
static void add_cautions(fb_acceptance *acceptance, const fb_run *run)
{
    double planned = fb_json_get_real(json_object_get(run->record, "params"), "duration");
    if (run->status == FB_RUN_STOPPED)
        fb_strings_add(
            &acceptance->cautions,
            "The sweep in %s was stopped before its end, after %s%s%s. It has no retests and no "
            "error counters.",
            run->path,
            fb_duration_word(fmax(0, fb_json_get_real(fb_record_of(run, "interval"), "elapsed")))
                .text,
            planned > 0 ? " of " : "", planned > 0 ? fb_duration_word(planned).text : "");
    if (seconds_watched(run) > 0 && share_watched(run) < 1)
        fb_strings_add(&acceptance->cautions, "The sweep in %s watched only %.3g%% of the links%s.",
                       run->path, 100 * share_watched(run),
                       share_watched(run) < acceptance->rules->coverage
                           ? ", which is under the rules' coverage, so its time does not count"
                           : "");
}

typedef struct watch {
    size_t run;
    double start, seconds;
} watch;

static int by_start(const void *a, const void *b)
{
    return FB_ORDER(((const watch *)a)->start, ((const watch *)b)->start);
}

/* By node. Time in which two sweeps ran counts once. */
static double *add_up(const fb_evidence *evidence, const char *rail, double coverage)
{
    const fb_results *results = evidence->results;
    double *totals = fb_alloc(evidence->cluster.count, sizeof *totals);
    FB_AUTO_FREE double *until = fb_alloc(evidence->cluster.count, sizeof *until);
    FB_AUTO_FREE watch *watches = fb_alloc(results->run_count, sizeof *watches);
    size_t count = 0;
    for (size_t i = 0; i < results->run_count; i++)
        if (evidence->runs[i].reach == FB_ALL_LINKS && evidence->runs[i].has_figures &&
            share_watched(&results->runs[i]) >= coverage &&
            (evidence->runs[i].scale > 1 || evidence->cluster.host_count == 1) &&
            !strcmp(fb_key_value(&results->series[results->runs[i].series], "params.device"), rail))
            watches[count++] =
                (watch){i, evidence->runs[i].start, seconds_watched(&results->runs[i])};
    fb_sort(watches, count, sizeof *watches, by_start);
    for (const watch *w = watches; w < watches + count; w++) {
        const json_t *focus = json_object_get(results->runs[w->run].record, "focus");
        const fb_run_evidence *run = &evidence->runs[w->run];
        for (size_t i = 0; i < (focus ? json_array_size(focus) : run->node_count); i++) {
            uint32_t node = focus ? fb_node_number(&evidence->cluster,
                                                   json_string_value(json_array_get(focus, i)))
                                  : run->nodes[i];
            if (node == FB_NO_NODE)
                continue;
            totals[node] += fmax(0, w->start + w->seconds - fmax(w->start, until[node]));
            until[node] = fmax(until[node], w->start + w->seconds);
        }
    }
    return totals;
}

void fb_check_duration(fb_acceptance *acceptance)
{
    const fb_evidence *evidence = &acceptance->evidence;
    const fb_results *results = evidence->results;
    const fb_span *wanted = &acceptance->rules->duration;
    fb_check *check = wanted->seconds > 0
                          ? fb_add_check(acceptance, "the links were watched for %g %s",
                                         wanted->seconds / wanted->unit_seconds, wanted->unit)
                          : NULL;
    FB_AUTO_FREE bool *too_short = fb_alloc(evidence->cluster.count, sizeof *too_short);
    FB_AUTO(fb_map) rails = {0};
    double least = INFINITY;
    for (size_t r = 0; r < results->run_count; r++) {
        const fb_series *series = &results->series[results->runs[r].series];
        const char *rail = fb_key_value(series, "params.device");
        add_cautions(acceptance, &results->runs[r]);
        if (evidence->runs[r].reach != FB_ALL_LINKS || !evidence->runs[r].has_figures ||
            !fb_map_add(&rails, rail))
            continue;
        FB_AUTO_FREE double *totals = add_up(evidence, rail, acceptance->rules->coverage);
        double own_least = INFINITY;
        for (size_t node = 0; node < evidence->cluster.count; node++) {
            bool is_host = evidence->cluster.nodes[node].host == node;
            too_short[node] = is_host && totals[node] < wanted->seconds;
            own_least = is_host ? fmin(own_least, totals[node]) : own_least;
        }
        least = fmin(least, own_least);
        FB_AUTO_FREE char *what =
            fb_format("%s%s%sonly for %s on", *rail ? "on " : "", rail, *rail ? " " : "",
                      fb_duration_word(isfinite(own_least) ? own_least : 0).text);
        if (check && fb_fail_for_nodes(acceptance, check, too_short, what))
            fb_remedy_by_adding(
                acceptance, check,
                (fb_rerun){.like = series, .duration = wanted->seconds - own_least});
    }
    acceptance->watched = isfinite(least) ? least : 0;
    if (!check)
        return;
    fb_set_figure(check, acceptance->watched / wanted->unit_seconds,
                  ">=", wanted->seconds / wanted->unit_seconds, wanted->unit);
    if (!isfinite(least)) {
        fb_fail_check(check, "no data: no sweep of links names its hosts");
        fb_remedy_by_adding(acceptance, check, (fb_rerun){.duration = wanted->seconds});
    }
}

void fb_check_age(fb_acceptance *acceptance)
{
    const fb_evidence *evidence = &acceptance->evidence;
    const fb_results *results = evidence->results;
    const fb_span *most = &acceptance->rules->max_age;
    fb_check *check = most->seconds > 0
                          ? fb_add_check(acceptance, "no evidence is older than %g %s",
                                         most->seconds / most->unit_seconds, most->unit)
                          : NULL;
    double now = fb_utc_now();
    for (size_t r = 0; r < results->run_count; r++) {
        const fb_run *run = &results->runs[r];
        double start = evidence->runs[r].start;
        if (!evidence->runs[r].has_figures)
            continue;
        if (start > 0) {
            double seconds = fmax(seconds_watched(run), run->launch ? run->launch->seconds : 0);
            acceptance->first_time =
                acceptance->first_time > 0 ? fmin(acceptance->first_time, start) : start;
            acceptance->last_time = fmax(acceptance->last_time, start + fmin(seconds, 1e9));
        }
        if (!check || (start >= now - most->seconds && start <= now + LEEWAY_SECONDS && start > 0))
            continue;
        fb_fail_check(check, "%s %s%s", run->path,
                      start <= 0    ? "has no time"
                      : start > now ? "is from the future: "
                                    : "is from ",
                      start > 0 ? run->time : "");
        fb_remedy_by_repeating(acceptance, check, "Leave out the old files",
                               (fb_rerun){.like = &results->series[run->series]});
    }
    if (check)
        fb_set_figure(
            check,
            acceptance->first_time > 0 ? (now - acceptance->first_time) / most->unit_seconds : NAN,
            "<=", most->seconds / most->unit_seconds, most->unit);
}
