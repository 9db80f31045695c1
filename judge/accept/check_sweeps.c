/* The checks that each sweep of links holds all that it set out to measure, and that together they
 * cover enough of the cluster. */
#include "base/alloc.h"
#include "base/units.h"
#include "judge/accept/checks.h"
#include "results/model/series_key.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

enum { MOST_NAMED = 4 };

typedef struct sweep {
    fb_acceptance *acceptance;
    fb_check *check;
    uint32_t index;
    const fb_run *run;
    const fb_series *series;
    fb_link_set pairs;  /* that it says anything of */
    fb_link_set faulty; /* that it could not measure, which another check fails */
} sweep;

/* Adds the first few pairs among `ends` that are not in `measured`. */
static void name_missing(fb_text *text, const fb_cluster *cluster, const bool *ends,
                         const fb_link_set *measured)
{
    size_t named = 0;
    for (uint32_t a = 0; a < cluster->count && named <= MOST_NAMED; a++) {
        for (uint32_t b = a + 1; ends[a] && b < cluster->count && named <= MOST_NAMED; b++) {
            if (!ends[b] || fb_link_set_has(measured, (fb_link_ends){a, b}))
                continue;
            if (named++ < MOST_NAMED)
                fb_text_add(text, "%s%s to %s",
                            named > 1 ? ", " : "; missing: ", cluster->nodes[a].name,
                            cluster->nodes[b].name);
            else
                fb_text_add(text, " and more");
        }
    }
}

static void fail_sweep(const sweep *s, const char *what)
{
    fb_fail_check(s->check, "%s %s", s->run->path, what);
    fb_remedy_by_repeating(s->acceptance, s->check,
                           "Restore the file from a whole copy, or remove it",
                           (fb_rerun){.like = s->series});
}

/* Whether it went through all its rounds at least once. */
static bool met_all(const fb_run *run)
{
    return run->complete || fb_json_get_count(fb_record_of(run, "interval"), "passes") > 0;
}

/* One that has been through its rounds has met every pair, those of its --rounds, or those of its
 * --focus. A retest may have taken nodes out of it. */
static void check_pairs(const sweep *s)
{
    const fb_evidence *evidence = &s->acceptance->evidence;
    const fb_run_evidence *own = &evidence->runs[s->index];
    const json_t *params = json_object_get(s->run->record, "params");
    size_t focus = json_array_size(json_object_get(s->run->record, "focus"));
    int64_t rounds = focus ? 0 : fb_json_get_count(params, "rounds"),
            ranks = FB_CLAMP(fb_json_get_count(s->run->record, "ranks"), 0, 1 << 24);
    size_t ends = own->scale > 1 ? own->scale
                  : own->scale   ? (size_t)ranks
                                 : 0,
           expected =
               fb_pairs_among(ends) - (focus ? fb_pairs_among(ends - FB_MIN(focus, ends)) : 0),
           taken_out =
               (size_t)FB_CLAMP(fb_json_get_count(s->run->record, "superseded_hosts"), 0, 1 << 24),
           per_round = (ends + taken_out) / 2;
    if (rounds > 0 && (size_t)rounds < ends + taken_out)
        expected = (size_t)rounds * (per_round - FB_MIN(taken_out, per_round));
    if (!met_all(s->run) || s->pairs.count >= expected)
        return;
    size_t *links = fb_links_per_node(&s->pairs, evidence->cluster.count);
    bool *among = fb_alloc(evidence->cluster.count, sizeof *among);
    fb_text what = {0};
    for (size_t i = 0; own->scale > 1 && i < own->node_count; i++)
        among[own->nodes[i]] = true;
    for (size_t i = 0; i < evidence->cluster.count; i++)
        among[i] = (among[i] || links[i]) && (rounds <= 0 || links[i] < (size_t)rounds);
    fb_text_add(&what, "has %zu of its %zu links", s->pairs.count, expected);
    if (!focus)
        name_missing(&what, &evidence->cluster, among, &s->pairs);
    fail_sweep(s, what.data);
    fb_text_free(&what);
    free(among);
    free(links);
}

static bool mostly_both_ways(const fb_link_set *links)
{
    size_t both = 0;
    FB_FOR_LINKS (link, links)
        both += fb_link_set_has(links, (fb_link_ends){link.to, link.from});
    return 2 * both > links->count;
}

/* Every pair has a first attempt at every size, and for a bandwidth one in each direction. */
static void check_row(const sweep *s, const fb_curve *curve, const fb_row *row)
{
    const fb_evidence *evidence = &s->acceptance->evidence;
    FB_AUTO(fb_link_set) found = {0};
    fb_link_ends first = {0};
    size_t missing = 0;
    for (const fb_sample *sample = row->samples; sample < row->samples + row->count; sample++)
        if (sample->run == s->index && sample->grid)
            fb_link_set_add_all(&found, &evidence->grids[sample->grid->index].directed);
        else if (sample->run == s->index && *sample->src && !sample->attempt)
            fb_link_set_add(&found, fb_ends_of(evidence, sample));
    /* One that was stopped in its first pass may end in the middle of a link. */
    if (!found.count || (s->run->status == FB_RUN_STOPPED && !met_all(s->run)))
        return;
    bool both_ways = curve->higher_is_better && (met_all(s->run) || mostly_both_ways(&found));
    FB_FOR_LINKS (forth, &s->pairs) {
        fb_link_ends back = {forth.to, forth.from};
        bool has_forth = fb_link_set_has(&found, forth), has_back = fb_link_set_has(&found, back);
        if ((both_ways ? has_forth && has_back : has_forth || has_back) ||
            fb_link_set_has(&s->faulty, forth))
            continue;
        first = missing++ ? first : has_forth ? back : forth;
    }

    if (!missing)
        return;
    fb_text what = {0};
    fb_text_add(&what, "lacks the %s from %s to %s at %s", curve->metric,
                evidence->cluster.nodes[first.from].name, evidence->cluster.nodes[first.to].name,
                fb_size_word((uint64_t)FB_MAX(row->size, 0)).text);
    if (missing > 1)
        fb_text_add(&what, ", and of %zu more links", missing - 1);
    fail_sweep(s, what.data);
    fb_text_free(&what);
}

/* Adds the pairs with a valid figure to `rail`. */
static void check_sweep(sweep *s, fb_link_set *rail)
{
    const fb_evidence *evidence = &s->acceptance->evidence;
    const fb_curve *curves = evidence->results->curves + s->series->first_curve;
    fb_link_ends ends;
    json_t *record;
    size_t index;
    json_array_foreach (s->run->others, index, record) {
        if (!fb_ends_of_record(evidence, record, &ends))
            continue;
        fb_link_set_add(&s->pairs, fb_either_way(ends));
        if (!fb_list_has("bad,unstable,slow-under-load", fb_json_get(record, "status")))
            fb_link_set_add(&s->faulty, fb_either_way(ends));
    }
    for (size_t c = 0; c < s->series->curve_count; c++) {
        const fb_row *last = &curves[c].rows[curves[c].row_count - 1];
        for (const fb_sample *at = curves[c].rows->samples; at < last->samples + last->count;
             at++) {
            if (at->run != s->index)
                continue;
            fb_add_pairs(&s->pairs, evidence, at);
            if (fb_is_evidence(evidence, at))
                fb_add_pairs(rail, evidence, at);
        }
    }
    check_pairs(s);
    for (size_t c = 0; c < s->series->curve_count; c++)
        for (size_t r = 0; r < curves[c].row_count; r++)
            check_row(s, &curves[c], &curves[c].rows[r]);
    fb_link_set_free(&s->pairs);
    fb_link_set_free(&s->faulty);
}

/* Marks what the links of the cluster join: its nodes, or if it has only one, the ranks there.
 * Returns how many those are, counting any that the rules ask for and no result names. */
static size_t mark_ends(const fb_acceptance *acceptance, bool *ends)
{
    const fb_evidence *evidence = &acceptance->evidence;
    const fb_cluster *cluster = &evidence->cluster;
    size_t nodes = FB_MAX(cluster->host_count, (size_t)acceptance->rules->nodes);
    for (size_t i = 0; i < evidence->results->run_count; i++)
        nodes = FB_MAX(nodes, evidence->runs[i].scale);
    for (size_t i = 0; i < cluster->count; i++)
        ends[i] = (cluster->nodes[i].host == i) == (nodes > 1);
    return nodes > 1 ? nodes : cluster->count - cluster->host_count;
}

static size_t count_among(const fb_link_set *links, const bool *ends)
{
    size_t count = 0;
    FB_FOR_LINKS (link, links)
        count += ends[link.from] && ends[link.to];
    return count;
}

void fb_require_coverage(fb_acceptance *acceptance, fb_check *check, const fb_link_set *measured,
                         const char *where, fb_rerun rerun)
{
    const fb_cluster *cluster = &acceptance->evidence.cluster;
    bool *ends = fb_alloc(cluster->count, sizeof *ends);
    size_t nodes = mark_ends(acceptance, ends), all = fb_pairs_among(nodes),
           count = count_among(measured, ends);
    if (!count || (double)count < acceptance->rules->coverage * (double)all * (1 - 1e-12)) {
        fb_text missing = {0};
        name_missing(&missing, cluster, ends, measured);
        fb_fail_check(check, "%sonly %zu of %zu links were measured%s", where, count, all,
                      fb_text_get(&missing));
        rerun.nodes = (int64_t)(cluster->host_count == cluster->count ? nodes : 0);
        fb_remedy_by_adding(acceptance, check, rerun);
        fb_text_free(&missing);
    }
    free(ends);
}

/* `rails` maps each --device to its fb_link_set, and has the series of one sweep in `number`. */
static void check_coverage(fb_acceptance *acceptance, const fb_map *rails)
{
    const fb_results *results = acceptance->evidence.results;
    fb_coverage *coverage = &acceptance->coverage;
    double wanted = 100 * acceptance->rules->coverage;
    bool *ends = fb_alloc(acceptance->evidence.cluster.count, sizeof *ends);
    fb_check *check =
        wanted > 0 ? fb_add_check(acceptance, "%g%% of all links are measured", wanted) : NULL;
    coverage->links = fb_pairs_among(mark_ends(acceptance, ends));
    if (check && !rails->count)
        fb_require_coverage(acceptance, check, &(fb_link_set){0}, "", (fb_rerun){0});
    for (size_t i = 0; i < rails->count; i++) {
        const fb_entry *rail = rails->entries[i];
        char *where =
            fb_format("%s%s%s", *rail->key ? "on " : "", rail->key, *rail->key ? " " : "");
        size_t count = count_among(rail->pointer, ends);
        coverage->measured_links = i ? FB_MIN(coverage->measured_links, count) : count;
        if (check)
            fb_require_coverage(acceptance, check, rail->pointer, where,
                                (fb_rerun){.like = &results->series[rail->number]});
        free(where);
    }
    if (check)
        fb_set_figure(check,
                      100 * (double)coverage->measured_links / fmax(1, (double)coverage->links),
                      ">=", wanted, "%");
    free(ends);
}

static fb_link_set *rail_of(fb_map *rails, const fb_results *results, const fb_run *run)
{
    fb_entry *rail = fb_map_at(rails, fb_key_value(&results->series[run->series], "params.device"));
    rail->pointer = rail->pointer ? rail->pointer : fb_alloc(1, sizeof(fb_link_set));
    rail->number = run->series;
    return rail->pointer;
}

void fb_check_sweeps(fb_acceptance *acceptance, fb_link_set *measured)
{
    const fb_results *results = acceptance->evidence.results;
    fb_check *check = NULL;
    fb_map rails = {0};
    for (uint32_t i = 0; i < results->run_count; i++) {
        const fb_run_evidence *own = &acceptance->evidence.runs[i];
        const fb_run *run = &results->runs[i];
        if (own->reach != FB_ALL_LINKS || own->set_aside)
            continue;
        check = check ? check : fb_add_check(acceptance, "no link is missing from its sweep");
        sweep s = {.acceptance = acceptance,
                   .check = check,
                   .index = i,
                   .run = run,
                   .series = &results->series[run->series]};
        check_sweep(&s, rail_of(&rails, results, run));
    }
    for (size_t i = 0; i < rails.count; i++)
        fb_link_set_add_all(measured, rails.entries[i]->pointer);
    for (size_t i = 0; i < results->run_count; i++)
        if (fb_log_is_link(&acceptance->evidence, i))
            fb_link_set_add(rail_of(&rails, results, &results->runs[i]),
                            fb_hosts_of_log(&acceptance->evidence, i));
    check_coverage(acceptance, &rails);
    for (size_t i = 0; i < rails.count; i++)
        fb_link_set_free(rails.entries[i]->pointer);
    fb_free_groups(&rails);
}
