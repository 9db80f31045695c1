/* The checks that the evidence is recent, and that the links were watched for long enough. */
#include "base/utc.h"
#include "judge/accept/checks.h"

/* Clocks and time zones are often this far out. */
#define LEEWAY_SECONDS 86400.0

/* With --duration: the seconds for which it went through all its rounds; otherwise 0. */
static double seconds_watched(const fb_run_evidence *own)
{
    if (!isnan(own->elapsed))
        return own->passed_once ? own->elapsed : 0;
    return own->run->complete ? own->duration : 0;
}

/* Of the links among its nodes. */
static double share_watched(const fb_run_evidence *own)
{
    double ends = (double)(own->setup->nodes > 1 ? own->setup->nodes : own->setup->ranks);
    return own->rounds > 0 && ends > 1 && !own->setup->focus.items
               ? fmin(1, own->rounds / (ends - 1 + fmod(ends, 2)))
               : 1;
}

/* What would be wrong to leave unsaid beside the time watched. */
static void add_cautions(fb_acceptance *acceptance, const fb_run_evidence *own)
{
    if (own->run->status == FB_RUN_STOPPED)
        fb_add_note(&acceptance->cautions, NULL, FB_NO_NODE,
                    "The sweep in %s was stopped before its end, after %s%s%s. It has no retests "
                    "and no error counters.",
                    own->run->path, fb_duration_word(fmax(0, own->elapsed)).text,
                    own->duration > 0 ? " of " : "",
                    own->duration > 0 ? fb_duration_word(own->duration).text : "");
    if (seconds_watched(own) > 0 && share_watched(own) < 1)
        fb_add_note(&acceptance->cautions, NULL, FB_NO_NODE,
                    "The sweep in %s watched only %.3g%% of the links%s.", own->run->path,
                    100 * share_watched(own),
                    share_watched(own) < acceptance->rules->coverage
                        ? ", which is under the rules' coverage, so its time does not count"
                        : "");
}

static int by_start(const void *a, const void *b)
{
    return FB_ORDER((*(const fb_run_evidence *const *)a)->run->start,
                    (*(const fb_run_evidence *const *)b)->run->start);
}

/* By node. Time in which two sweeps ran counts once. */
static double *add_up(const fb_acceptance *acceptance, const fb_run_evidence **sweeps, size_t count)
{
    const fb_cluster *cluster = &acceptance->evidence.cluster;
    double *totals = fb_alloc(cluster->count, sizeof *totals);
    FB_AUTO_FREE double *until = fb_alloc(cluster->count, sizeof *until);
    fb_sort(sweeps, count, sizeof(fb_run_evidence *), by_start);
    for (size_t s = 0; s < count; s++) {
        const fb_run_evidence *own = sweeps[s];
        double start = own->run->start, end = start + seconds_watched(own);
        if (share_watched(own) < acceptance->rules->coverage ||
            (own->scale <= 1 && cluster->host_count != 1))
            continue;
        for (size_t i = 0; i < own->nodes.count; i++) {
            uint32_t node = own->nodes.items[i];
            if (own->in_focus && !own->in_focus[node])
                continue;
            totals[node] += fmax(0, end - fmax(start, until[node]));
            until[node] = fmax(until[node], end);
        }
    }
    return totals;
}

/* Returns the least time of any node on the rail, which is a group of sweeps. */
static double check_rail(fb_acceptance *acceptance, fb_check *check, const fb_entry *rail)
{
    const fb_cluster *cluster = &acceptance->evidence.cluster;
    const fb_run_evidence **sweeps = rail->pointer;
    double wanted = acceptance->rules->duration.seconds, least = INFINITY;
    FB_AUTO_FREE double *totals = add_up(acceptance, sweeps, rail->number);
    FB_AUTO_FREE bool *off_rail = fb_nodes_off_rail(acceptance, rail->key);
    FB_AUTO(fb_nodes) too_short = {0};
    for (uint32_t node = 0; node < cluster->count; node++) {
        if (cluster->nodes[node].host != node || acceptance->evidence.nodes[node]->left_out ||
            off_rail[node])
            continue;
        fb_add_node(&too_short, totals[node] < wanted ? node : FB_NO_NODE);
        least = fmin(least, totals[node]);
    }
    if (check && fb_fail_for_nodes(check, &too_short, "%s%s%sonly for %s on",
                                   *rail->key ? "on " : "", rail->key, *rail->key ? " " : "",
                                   fb_duration_word(isfinite(least) ? least : 0).text))
        fb_remedy_by_adding(check,
                            (fb_rerun){sweeps[0], .everywhere = true, .duration = wanted - least});
    return least;
}

static void check_duration(fb_acceptance *acceptance)
{
    const fb_span *wanted = &acceptance->rules->duration;
    fb_check *check = wanted->seconds > 0
                          ? fb_add_check(acceptance, "the links were watched for %g %s",
                                         wanted->seconds / wanted->unit_seconds, wanted->unit)
                          : NULL;
    fb_map rails = {0};
    double least = INFINITY;
    FB_FOR_EVIDENCE (own, &acceptance->evidence) {
        add_cautions(acceptance, own);
        if (own->reach == FB_ALL_LINKS && own->has_figures)
            FB_GROUP(&rails, fb_key_value(own->series, "params.device"), const fb_run_evidence *,
                     own);
    }
    FB_FOR_ENTRIES (rail, &rails)
        least = fmin(least, check_rail(acceptance, check, rail));
    fb_free_groups(&rails);
    acceptance->watched = isfinite(least) ? least : 0;
    if (!check)
        return;
    fb_set_figure(check, acceptance->watched / wanted->unit_seconds,
                  ">=", wanted->seconds / wanted->unit_seconds, wanted->unit);
    if (!isfinite(least)) {
        fb_fail_check(check, "no data: no sweep of links names its hosts");
        fb_remedy_by_adding(check, (fb_rerun){.duration = wanted->seconds});
    }
}

static void check_age(fb_acceptance *acceptance)
{
    const fb_span *most = &acceptance->rules->max_age;
    fb_check *check = most->seconds > 0
                          ? fb_add_check(acceptance, "no evidence is older than %g %s",
                                         most->seconds / most->unit_seconds, most->unit)
                          : NULL;
    double now = fb_utc_now();
    FB_FOR_EVIDENCE (own, &acceptance->evidence) {
        const fb_run *run = own->run;
        double start = run->start;
        if (!own->has_figures)
            continue;
        if (start > 0) {
            double seconds = fmax(seconds_watched(own), run->launch ? run->launch->seconds : 0);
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
        fb_remedy_by_repeating(check, "Leave out the old files", (fb_rerun){.like = own});
    }
    if (check)
        fb_set_figure(
            check,
            acceptance->first_time > 0 ? (now - acceptance->first_time) / most->unit_seconds : NAN,
            "<=", most->seconds / most->unit_seconds, most->unit);
}

void fb_check_times(fb_acceptance *acceptance)
{
    check_duration(acceptance);
    check_age(acceptance);
}
