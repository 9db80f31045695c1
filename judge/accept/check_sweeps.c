/* The checks that each sweep of links holds all that it set out to measure, and that together they
 * cover enough of the cluster. */
#include "judge/accept/checks.h"

enum { MOST_NAMED = 4 };

typedef struct sweep {
    fb_check *check;
    const fb_evidence *evidence;
    const fb_run_evidence *own;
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
    fb_fail_check(s->check, "%s %s", s->own->run->path, what);
    fb_remedy_by_repeating(s->check, FB_RESTORE_FILE, (fb_rerun){.like = s->own});
}

/* Whether it went through all its rounds at least once. */
static bool met_all(const fb_run_evidence *own)
{
    return own->run->complete || own->passed_once;
}

/* One that has been through its rounds has met every pair, those of its --rounds, or those of its
 * --focus. A retest may have taken nodes out of it. */
static void check_pairs(const sweep *s)
{
    const fb_cluster *cluster = &s->evidence->cluster;
    const fb_run_evidence *own = s->own;
    size_t focus = own->setup->focus.count, rounds = focus ? 0 : (size_t)fmin(own->rounds, 1 << 24),
           ends = own->scale == 1 ? (size_t)FB_CLAMP(own->setup->ranks, 0, 1 << 24) : own->scale,
           expected =
               fb_pairs_among(ends) - (focus ? fb_pairs_among(ends - FB_MIN(focus, ends)) : 0),
           taken_out = own->run->superseded_hosts.count, per_round = (ends + taken_out) / 2;
    if (rounds && rounds < ends + taken_out)
        expected = rounds * (per_round - FB_MIN(taken_out, per_round));
    if (fb_find_field(own->setup->params, "cover"))
        expected = (ends + 1) / 2;
    if (!met_all(own) || s->pairs.count >= expected)
        return;
    FB_AUTO_FREE size_t *links = fb_links_per_node(&s->pairs, cluster->count);
    FB_AUTO_FREE bool *among = fb_alloc(cluster->count, sizeof *among);
    FB_AUTO(fb_text) what = {0};
    for (size_t i = 0; own->scale > 1 && i < own->nodes.count; i++)
        among[own->nodes.items[i]] = true;
    for (size_t i = 0; i < cluster->count; i++)
        among[i] = (among[i] || links[i]) && (!rounds || links[i] < rounds);
    fb_text_add(&what, "has %zu of its %zu links", s->pairs.count, expected);
    if (!focus)
        name_missing(&what, cluster, among, &s->pairs);
    fail_sweep(s, what.data);
}

/* The sweep's next sample of the row after `last`, which is NULL at first. A row has the good
 * samples by run, and then the others by run. */
static const fb_sample *next_sample(const sweep *s, const fb_row *row, const fb_sample *last)
{
    uint32_t run = (uint32_t)(s->own - s->evidence->runs);
    size_t at = last ? (size_t)(last - row->samples) + 1 : 0;
    while (at < row->count && row->samples[at].run != run) {
        size_t end = at < row->good ? row->good : row->count;
        for (size_t high = end; at < high;) {
            size_t middle = (at + high) / 2;
            at = row->samples[middle].run < run ? middle + 1 : at;
            high = at > middle ? high : middle;
        }
        at = at < end && row->samples[at].run == run ? at : end;
    }
    return at < row->count ? &row->samples[at] : NULL;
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
    const fb_evidence *evidence = s->evidence;
    FB_AUTO(fb_link_set) found = {0};
    fb_link_ends first = {0};
    size_t missing = 0;
    for (const fb_sample *sample = NULL; (sample = next_sample(s, row, sample));)
        if (sample->grid)
            fb_link_set_add_all(&found, &evidence->grids[sample->grid->index].directed);
        else if (*sample->src && !sample->attempt)
            fb_link_set_add(&found, fb_ends_of(evidence, sample));
    /* One that was stopped in its first pass may end in the middle of a link. */
    if (!found.count || (s->own->run->status == FB_RUN_STOPPED && !met_all(s->own)))
        return;
    bool both_ways = curve->higher_is_better && (met_all(s->own) || mostly_both_ways(&found));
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
    FB_AUTO(fb_text) what = {0};
    fb_text_add(&what, "lacks the %s from %s to %s at %s", curve->metric,
                evidence->cluster.nodes[first.from].name, evidence->cluster.nodes[first.to].name,
                fb_size_word((uint64_t)FB_MAX(row->size, 0)).text);
    if (missing > 1)
        fb_text_add(&what, ", and of %zu more links", missing - 1);
    fail_sweep(s, what.data);
}

static double share_of(const fb_sample *sample)
{
    return sample->line_rate_share * fb_median_or_mean(sample) / sample->figures[FB_MEAN];
}

/* A link is `bad` only if it fell short of the full rate, or of the usual latency, by the
 * tolerance. */
static void check_reports(const sweep *s)
{
    const fb_results *results = s->evidence->results;
    const fb_run_evidence *own = s->own;
    double tolerance = own->tolerance ? own->tolerance : 0.2;
    FB_AUTO(fb_link_set) bad = {0}, slow = {0};
    for (size_t i = 0; i < own->link_count && !own->run->superseded_hosts.count; i++)
        if (own->links[i].state == FB_BAD_LINK && !fb_link_set_has(&s->faulty, own->links[i].ends))
            fb_link_set_add(&bad, own->links[i].ends);
    for (size_t c = 0; bad.count && c < own->series->curve_count; c++) {
        const fb_curve *curve = &results->curves[own->series->first_curve + c];
        const fb_row *row = &curve->rows[curve->row_count - 1];
        double most = NAN, least = NAN, most_share = NAN;
        for (const fb_sample *at = NULL; (at = next_sample(s, row, at));) {
            most = fmax(most, fb_median_or_mean(at));
            least = fmin(least, fb_median_or_mean(at));
            most_share = fmax(most_share, share_of(at));
        }
        for (const fb_sample *at = NULL; (at = next_sample(s, row, at));)
            if (!at->grid &&
                (curve->higher_is_better ? fb_median_or_mean(at) <= (1 - tolerance / 2) * most ||
                                               share_of(at) <= (1 - tolerance / 2) * most_share
                                         : fb_median_or_mean(at) >= (1 + 4 * tolerance) * least))
                fb_link_set_add(&slow, fb_either_way(fb_ends_of(s->evidence, at)));
    }
    FB_FOR_LINKS (link, &bad) {
        if (fb_link_set_has(&slow, link) || fb_is_outside(s->evidence, link))
            continue;
        fb_check *check = fb_add_check(s->check->of, "no record contradicts another");
        fb_fail_check(check, "%s calls the link from %s to %s bad, and yet has it at full speed",
                      own->run->path, s->evidence->nodes[link.from]->name,
                      s->evidence->nodes[link.to]->name);
        fb_remedy_by_repeating(check, FB_RESTORE_FILE, (fb_rerun){.like = own});
        return;
    }
}

/* Adds the pairs with a valid figure to `rail`. */
static void check_sweep(sweep *s, fb_link_set *rail)
{
    const fb_series *series = s->own->series;
    const fb_curve *curves = s->evidence->results->curves + series->first_curve;
    for (size_t i = 0; i < s->own->link_count; i++) {
        fb_link_set_add(&s->pairs, s->own->links[i].ends);
        if (s->own->links[i].state >= FB_CORRUPT_LINK)
            fb_link_set_add(&s->faulty, s->own->links[i].ends);
    }
    for (size_t c = 0; c < series->curve_count; c++) {
        for (size_t r = 0; r < curves[c].row_count; r++) {
            for (const fb_sample *at = NULL; (at = next_sample(s, &curves[c].rows[r], at));) {
                fb_add_pairs(&s->pairs, s->evidence, at);
                if (fb_is_evidence(s->evidence, at))
                    fb_add_pairs(rail, s->evidence, at);
            }
        }
    }
    check_pairs(s);
    for (size_t c = 0; c < series->curve_count; c++)
        for (size_t r = 0; r < curves[c].row_count; r++)
            check_row(s, &curves[c], &curves[c].rows[r]);
    check_reports(s);
    fb_link_set_free(&s->pairs);
    fb_link_set_free(&s->faulty);
}

/* Marks what the links of a --device join: the nodes that have it, or if there is only one node,
 * the ranks there. Returns how many those are, counting any that the rules ask for and no result
 * names. */
static size_t mark_ends(const fb_acceptance *acceptance, const char *device, bool *ends)
{
    const fb_evidence *evidence = &acceptance->evidence;
    const fb_cluster *cluster = &evidence->cluster;
    FB_AUTO_FREE bool *off_rail = fb_nodes_off_rail(acceptance, device);
    size_t outside = 0, without = 0, nodes = cluster->host_count;
    for (size_t i = 0; i < evidence->results->run_count; i++)
        nodes = FB_MAX(nodes, evidence->runs[i].scale);
    for (size_t i = 0; i < cluster->count; i++) {
        outside += cluster->nodes[i].host == i && evidence->nodes[i]->left_out;
        without += cluster->nodes[i].host == i && !evidence->nodes[i]->left_out && off_rail[i];
    }
    nodes = FB_MAX(nodes - outside, (size_t)acceptance->rules->nodes) - without;
    for (size_t i = 0; i < cluster->count; i++)
        ends[i] = (cluster->nodes[i].host == i) == (nodes > 1) && !evidence->nodes[i]->left_out &&
                  !off_rail[i];
    return nodes > 1 ? nodes : cluster->count - cluster->host_count;
}

static size_t count_among(const fb_link_set *links, const bool *ends)
{
    size_t count = 0;
    FB_FOR_LINKS (link, links)
        count += ends[link.from] && ends[link.to];
    return count;
}

void fb_require_coverage(fb_check *check, const fb_link_set *measured, const char *where,
                         const char *device, fb_rerun rerun)
{
    const fb_cluster *cluster = &check->of->evidence.cluster;
    FB_AUTO_FREE bool *ends = fb_alloc(cluster->count, sizeof *ends);
    FB_AUTO(fb_text) missing = {0};
    size_t nodes = mark_ends(check->of, device, ends), all = fb_pairs_among(nodes),
           count = count_among(measured, ends);
    if (count && (double)count >= check->of->rules->coverage * (double)all * (1 - 1e-12))
        return;
    name_missing(&missing, cluster, ends, measured);
    fb_fail_check(check, "%sonly %zu of %zu links were measured%s", where, count, all,
                  fb_text_get(&missing));
    rerun.nodes = cluster->host_count == cluster->count ? nodes : 0;
    rerun.everywhere = true;
    fb_remedy_by_adding(check, rerun);
}

/* The links of one --device. */
typedef struct rail {
    fb_link_set links;
    const fb_run_evidence *like;
} rail;

static void check_coverage(fb_acceptance *acceptance, const fb_map *rails)
{
    fb_coverage *coverage = &acceptance->coverage;
    double wanted = 100 * acceptance->rules->coverage;
    FB_AUTO_FREE bool *ends = fb_alloc(acceptance->evidence.cluster.count, sizeof *ends);
    fb_check *check =
        wanted > 0 ? fb_add_check(acceptance, "%g%% of all links are measured", wanted) : NULL;
    coverage->links = fb_pairs_among(mark_ends(acceptance, "", ends));
    if (check && !rails->count)
        fb_require_coverage(check, &(fb_link_set){0}, "", "", (fb_rerun){0});
    FB_FOR_ENTRIES (device, rails) {
        rail *own = device->pointer;
        FB_AUTO_FREE char *where = fb_format(*device->key ? "on %s " : "%s", device->key);
        size_t all = fb_pairs_among(mark_ends(acceptance, device->key, ends)),
               count = count_among(&own->links, ends);
        if (!device->index || (double)count * (double)coverage->links <
                                  (double)coverage->measured_links * (double)all) {
            coverage->measured_links = count;
            coverage->links = all;
        }
        if (check)
            fb_require_coverage(check, &own->links, where, device->key,
                                (fb_rerun){.like = own->like});
        fb_link_set_free(&own->links);
    }
    if (check)
        fb_set_figure(check,
                      100 * (double)coverage->measured_links / fmax(1, (double)coverage->links),
                      ">=", wanted, "%");
}

static fb_link_set *links_of_rail(fb_map *rails, const fb_run_evidence *own)
{
    rail *found = fb_map_block(rails, fb_key_value(own->series, "params.device"), sizeof *found);
    found->like = own;
    return &found->links;
}

void fb_check_sweeps(fb_acceptance *acceptance, fb_link_set *measured)
{
    const fb_evidence *evidence = &acceptance->evidence;
    fb_map rails = {0};
    FB_FOR_EVIDENCE (own, evidence) {
        if (own->reach != FB_ALL_LINKS || own->set_aside)
            continue;
        sweep s = {fb_add_check(acceptance, "no link is missing from its sweep"), evidence,
                   .own = own};
        check_sweep(&s, links_of_rail(&rails, own));
    }
    FB_FOR_ENTRIES (device, &rails)
        fb_link_set_add_all(measured, &((rail *)device->pointer)->links);
    FB_FOR_EVIDENCE (own, evidence)
        if (fb_log_is_link(evidence, own))
            fb_link_set_add(links_of_rail(&rails, own), own->ends);
    check_coverage(acceptance, &rails);
    fb_free_groups(&rails);
}
