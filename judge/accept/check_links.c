/* The checks of links that need no limit: faults, odd transports, and instability. */
#include "base/alloc.h"
#include "judge/accept/checks.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

/* How often a sound cluster may have some node blamed for links that were disturbed at random. */
#define FALSE_ALARM_RATE 0.02
/* What is assumed before any link is seen: 2% are disturbed, with the weight of ten links. */
#define PRIOR_UNSTABLE 0.2
#define PRIOR_STEADY 10.0
enum { FEWEST_ON_A_NODE = 3, MOST_NAMED = 4 };

static const char *family_of(const fb_sample *sample, char *buffer, size_t capacity)
{
    fb_copy_into(buffer, FB_MIN(capacity, strcspn(sample->transport, ",") + 1), sample->transport);
    return fb_transport_family(buffer);
}

/* The transport of most links in a row, by a majority vote. */
static const fb_sample *usual_route(const fb_row *row)
{
    const fb_sample *leader = row->samples;
    size_t lead = 0;
    for (const fb_sample *s = row->samples; s < row->samples + row->count; s++) {
        size_t votes = s->grid ? s->grid->count : 1;
        if (s->transport == leader->transport) {
            lead += votes;
        } else {
            leader = votes > lead ? s : leader;
            lead = votes > lead ? votes - lead : lead - votes;
        }
    }
    return leader;
}

static const char *const faults[] = {"is on another transport than the rest",
                                     "delivered wrong data",
                                     "could not be measured on the transport asked for"};
enum { ODD_ROUTE, CORRUPT, UNMEASURED, FAULT_KINDS };

static void add_routes(const fb_evidence *evidence, const fb_curve *curve, fb_link_set *measured,
                       fb_link_set *odd)
{
    for (const fb_row *row = curve->rows; row < curve->rows + curve->row_count; row++) {
        char usual[32], own[32];
        const fb_sample *leader = usual_route(row);
        for (const fb_sample *s = row->samples; s < row->samples + row->count; s++) {
            fb_add_pairs(measured, evidence, s);
            if (s->transport != leader->transport &&
                strcmp(family_of(s, own, sizeof own), family_of(leader, usual, sizeof usual)) != 0)
                fb_add_pairs(odd, evidence, s);
        }
    }
}

static void report_fault(fb_acceptance *acceptance, fb_check *check, const fb_blame *blame,
                         fb_link_ends ends, const char *fault)
{
    const fb_cluster *cluster = &acceptance->evidence.cluster;
    fb_figure link = {
        .src = cluster->nodes[ends.from].name, .dst = cluster->nodes[ends.to].name, .fault = fault};
    const char *suspects[2] = {fb_culprit(blame, ends, 0), fb_culprit(blame, ends, 1)};
    FB_AUTO_FREE char *detail = fb_format("%s to %s %s", link.src, link.dst, fault);
    fb_fail_check(check, "%s", detail);
    if (!suspects[0] && !suspects[1] && !blame->nobody)
        suspects[0] = fb_suspect_link(acceptance, &link, check->name);
    for (int side = 0; side < 2; side++)
        if (suspects[side] && !fb_has_finding(acceptance, suspects[side], check->name))
            fb_add_link_finding(acceptance, suspects[side], check->name, detail, ends);
}

void fb_check_link_faults(fb_acceptance *acceptance)
{
    const fb_evidence *evidence = &acceptance->evidence;
    const fb_results *results = evidence->results;
    FB_AUTO(fb_blame) blame = {0};
    fb_link_set faulty[FAULT_KINDS] = {0};
    fb_link_ends ends;
    json_t *record;
    size_t index;
    for (size_t i = 0; i < results->curve_count; i++)
        if (results->curves[i].has_links)
            add_routes(evidence, &results->curves[i], &blame.measured, &faulty[ODD_ROUTE]);
    json_array_foreach (results->others, index, record) {
        const char *status = fb_json_get(record, "status");
        if (fb_ends_of_record(evidence, record, &ends) &&
            !fb_list_has("bad,unstable,slow-under-load", status))
            fb_link_set_add(&faulty[strcmp(status, "corrupt") ? UNMEASURED : CORRUPT],
                            fb_either_way(ends));
    }
    for (int kind = 0; kind < FAULT_KINDS; kind++)
        fb_link_set_add_all(&blame.poor, &faulty[kind]);
    fb_link_set_add_all(&blame.measured, &blame.poor);
    if (!blame.measured.count)
        return;
    fb_check *check =
        fb_add_check(acceptance, "the measured links are intact and on one transport");
    fb_text_add(&check->detail, "%zu of %zu links were measured",
                acceptance->coverage.measured_links, acceptance->coverage.links);
    fb_set_figure(check, (double)blame.poor.count, "<=", 0, "links");
    if (blame.poor.count) {
        fb_find_suspects(acceptance, &blame, check->name);
        fb_remedy_by_repeating(acceptance, check, "Repair what is named", (fb_rerun){0});
    }
    for (int kind = 0; kind < FAULT_KINDS; kind++) {
        FB_FOR_LINKS (link, &faulty[kind])
            report_fault(acceptance, check, &blame, link, faults[kind]);
        fb_link_set_free(&faulty[kind]);
    }
}

static double log_beta(double a, double b)
{
    return lgamma(a) + lgamma(b) - lgamma(a + b);
}

/* The chance that this many of a node's links, or more, are unstable, if its links are like all the
 * others. The beta-binomial allows for how little a few other links say about the rate. */
static double chance_of(size_t unstable, size_t links, size_t all_unstable, size_t all_links)
{
    double a = PRIOR_UNSTABLE + (double)(all_unstable - unstable),
           b = PRIOR_STEADY + (double)(all_links - links) - (double)(all_unstable - unstable),
           n = (double)links, chance = 0;
    for (size_t i = unstable; i <= links; i++) {
        double k = (double)i, term = exp(log_beta(a + k, b + n - k) - log_beta(a, b) -
                                         log_beta(k + 1, n - k + 1) - log(n + 1));
        chance += term;
        if (term < chance * 1e-9)
            break;
    }
    return chance;
}

static void check_gathering(fb_acceptance *acceptance, fb_check *check, const fb_link_set *measured)
{
    const fb_cluster *cluster = &acceptance->evidence.cluster;
    size_t *links = fb_links_per_node(measured, cluster->count), nodes = 0,
           *unstable = fb_links_per_node(&acceptance->unstable, cluster->count);
    for (size_t i = 0; i < cluster->count; i++)
        nodes += links[i] > 0;
    for (size_t i = 0; i < cluster->count; i++) {
        if (unstable[i] < FB_MAX(2, FB_MIN(links[i], FEWEST_ON_A_NODE)) ||
            unstable[i] * measured->count <= acceptance->unstable.count * links[i] ||
            chance_of(unstable[i], links[i], acceptance->unstable.count, measured->count) *
                    (double)nodes >
                FALSE_ALARM_RATE)
            continue;
        fb_fail_check(check, "%zu of the %zu links of %s are unstable, and %zu of the other %zu",
                      unstable[i], links[i], cluster->nodes[i].name,
                      acceptance->unstable.count - unstable[i], measured->count - links[i]);
        FB_AUTO_FREE char *reason = fb_format(
            "%zu of its %zu links are unstable, which is beyond chance", unstable[i], links[i]);
        FB_FOR_LINKS (link, &acceptance->unstable)
            if ((link.from == i || link.to == i) &&
                !fb_has_finding(acceptance, cluster->nodes[i].name, check->name))
                fb_add_link_finding(acceptance, cluster->nodes[i].name, check->name, reason, link);
        fb_suspect_node(acceptance, cluster->nodes[i].name, "%s", reason);
    }
    free(unstable);
    free(links);
}

/* Adds those that the sweeps themselves retested to those that missed a limit. */
static void settle_unstable(fb_acceptance *acceptance, const fb_link_set *measured)
{
    fb_link_set *unstable = &acceptance->unstable;
    fb_link_ends ends;
    json_t *record;
    size_t index;
    json_array_foreach (acceptance->evidence.results->others, index, record) {
        const char *status = fb_json_get(record, "status");
        if (!fb_ends_of_record(&acceptance->evidence, record, &ends) ||
            !fb_list_has("bad,unstable,slow-under-load", status))
            continue;
        const char *src = acceptance->evidence.cluster.nodes[ends.from].name,
                   *dst = acceptance->evidence.cluster.nodes[ends.to].name;
        bool is_bad = !strcmp(status, "bad");
        if (!is_bad || fb_accepted(acceptance))
            fb_strings_add(&acceptance->notes, "link %s to %s is %s: %s", src, dst, status,
                           fb_json_get(record, "detail"));
        if (!is_bad && fb_link_set_has(measured, fb_either_way(ends)))
            fb_link_set_add(unstable, fb_either_way(ends));
    }
}

void fb_check_stability(fb_acceptance *acceptance, const fb_link_set *measured)
{
    const fb_node *nodes = acceptance->evidence.cluster.nodes;
    const fb_link_set *unstable = &acceptance->unstable;
    int64_t allowed = acceptance->rules->unstable_links;
    if (!measured->count && allowed < 0)
        return;

    size_t missed_limit = unstable->count;
    settle_unstable(acceptance, measured);
    fb_check *check =
        allowed < 0
            ? fb_add_check(acceptance, "unstable links do not gather on a node")
            : fb_add_check(acceptance, "at most %d links are unstable, and none gather on a node",
                           (int)allowed);
    fb_text list = {0};
    fb_text_add(&list, "%zu of %zu are unstable", unstable->count, measured->count);
    size_t named = 0;
    FB_FOR_LINKS (link, unstable)
        if (named++ < MOST_NAMED)
            fb_text_add(&list, "%s%s to %s", named > 1 ? ", " : ": ", nodes[link.from].name,
                        nodes[link.to].name);
    fb_text_add(&list, unstable->count > MOST_NAMED ? " and more" : "");
    fb_text_add(&check->detail, "%s", list.data);
    fb_set_figure(check, (double)unstable->count, "<=", allowed < 0 ? NAN : (double)allowed,
                  "links");
    check_gathering(acceptance, check, measured);
    /* Then every node has more than its share, though none stands out. */
    if (allowed < 0 && missed_limit >= FEWEST_ON_A_NODE && 2 * missed_limit > measured->count)
        fb_fail_check(
            check,
            "%zu of the %zu links missed a limit before their retests, which is most of them",
            missed_limit, measured->count);
    if (allowed >= 0 && unstable->count > (size_t)allowed)
        fb_fail_check(check, "%s", list.data);
    if (!check->passed)
        fb_remedy_by_repeating(acceptance, check, "Check the cables and what else ran at the time",
                               (fb_rerun){0});
    if (!measured->count) {
        fb_fail_check(check, "no data: no link was measured");
        fb_remedy_by_adding(acceptance, check, (fb_rerun){0});
    }
    fb_text_free(&list);
}
