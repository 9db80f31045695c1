/* The checks of links that need no limit: faults, odd transports, and instability. */
#include "judge/accept/checks.h"
#include "judge/accept/proof.h"

#include <string.h>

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

static void add_routes(fb_figures *links, const fb_row *row)
{
    char usual[32], own[32];
    const fb_sample *leader = usual_route(row);
    for (const fb_sample *s = row->samples; s < row->samples + row->count; s++) {
        FB_AUTO(fb_link_set) odd = {0};
        fb_add_pairs(&links->measured, links->evidence, s);
        if (s->transport != leader->transport &&
            strcmp(family_of(s, own, sizeof own), family_of(leader, usual, sizeof usual)) != 0)
            fb_add_pairs(&odd, links->evidence, s);
        FB_FOR_LINKS (link, &odd)
            if (!fb_is_outside(links->evidence, link))
                FB_PUSH(links->items, links->count,
                        (fb_figure){link, .run = &links->evidence->runs[s->run],
                                    .fault = "is on another transport than the rest"});
    }
}

static void check_link_faults(fb_acceptance *acceptance)
{
    const fb_results *results = acceptance->evidence.results;
    FB_AUTO(fb_figures) links = {.evidence = &acceptance->evidence};
    FB_AUTO(fb_link_set) faulty = {0};
    for (size_t i = 0; i < results->curve_count; i++)
        for (size_t r = 0; results->curves[i].has_links && r < results->curves[i].row_count; r++)
            add_routes(&links, &results->curves[i].rows[r]);
    FB_FOR_EVIDENCE (own, links.evidence)
        for (size_t i = 0; i < own->link_count; i++)
            if (own->links[i].state >= FB_CORRUPT_LINK &&
                !fb_is_outside(links.evidence, own->links[i].ends))
                FB_PUSH(
                    links.items, links.count,
                    (fb_figure){own->links[i].ends, .run = own,
                                .fault = own->links[i].state == FB_CORRUPT_LINK
                                             ? "delivered wrong data"
                                             : "could not be measured on the transport asked for"});
    if (!links.measured.count && !links.count)
        return;
    fb_check *check =
        fb_add_check(acceptance, "the measured links are intact and on one transport");
    fb_text_add(&check->detail, "%zu of %zu links were measured",
                acceptance->coverage.measured_links, acceptance->coverage.links);
    for (size_t i = 0; i < links.count; i++) {
        if (fb_link_set_has(&faulty, links.items[i].ends))
            continue;
        FB_AUTO_FREE char *detail = fb_describe_figure(&links, &links.items[i]);
        fb_link_set_add(&faulty, links.items[i].ends);
        fb_fail_check(check, "%s", detail);
    }
    fb_set_figure(check, (double)faulty.count, "<=", 0, "links");
    if (links.count) {
        fb_keep_for_blame(check, &links);
        fb_remedy_by_repeating(check, FB_REPAIR, (fb_rerun){.like = links.items->run});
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
    double a = FB_PRIOR_UNSTABLE + (double)(all_unstable - unstable),
           b = FB_PRIOR_STEADY + (double)(all_links - links) - (double)(all_unstable - unstable),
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

static void check_gathering(fb_check *check, const fb_link_set *measured)
{
    const fb_evidence *evidence = &check->of->evidence;
    const fb_link_set *all = &check->of->unstable;
    FB_AUTO_FREE size_t *links = fb_links_per_node(measured, evidence->cluster.count),
                        *unstable = fb_links_per_node(all, evidence->cluster.count);
    double nodes = 0;
    for (size_t i = 0; i < evidence->cluster.count; i++)
        nodes += links[i] > 0;
    for (uint32_t i = 0; i < evidence->cluster.count; i++) {
        if (unstable[i] < FB_MAX(2, FB_MIN(links[i], FEWEST_ON_A_NODE)) ||
            unstable[i] * measured->count <= all->count * links[i] ||
            chance_of(unstable[i], links[i], all->count, measured->count) * nodes >
                FB_FALSE_ALARM_RATE)
            continue;
        fb_fail_check(check, "%zu of the %zu links of %s are unstable, and %zu of the other %zu",
                      unstable[i], links[i], evidence->nodes[i]->name, all->count - unstable[i],
                      measured->count - links[i]);
        FB_AUTO_FREE char *reason = fb_format(
            "%zu of its %zu links are unstable, which is beyond chance", unstable[i], links[i]);
        uint32_t ends[2] = {i, 0};
        while (!fb_link_set_has(all, fb_either_way((fb_link_ends){i, ends[1]})))
            ends[1]++;
        fb_point_at(
            check,
            (fb_finding){.detail = reason, .subject = evidence->nodes[i], .weight = FB_BY_FIGURES},
            &(fb_rerun){.hosts = &(fb_nodes){ends, 2}});
    }
}

/* Adds those that the sweeps themselves retested to those that missed a limit. */
static void settle_unstable(fb_acceptance *acceptance, const fb_link_set *measured)
{
    const fb_node *nodes = acceptance->evidence.cluster.nodes;
    bool accepted = fb_accepted(acceptance);
    FB_FOR_EVIDENCE (own, &acceptance->evidence) {
        for (size_t i = 0; i < own->link_count; i++) {
            const fb_link_report *link = &own->links[i];
            if (link->state == FB_BAD_LINK && accepted &&
                !fb_is_outside(&acceptance->evidence, link->ends))
                fb_note(acceptance, "link %s to %s is bad: %s", nodes[link->ends.from].name,
                        nodes[link->ends.to].name, link->detail);
            const fb_rail *rail = acceptance->evidence.rail_of[own->run->series];
            bool has_collided =
                link->state == FB_SLOW_UNDER_LOAD && rail && rail->fabric.knowledge &&
                fb_path_length(&rail->fabric, (int)link->ends.from, (int)link->ends.to) !=
                    FB_SAME_SWITCH;
            if (link->state <= FB_UNSTABLE_LINK && !has_collided &&
                fb_link_set_has(measured, link->ends))
                fb_link_set_add(&acceptance->unstable, link->ends);
        }
    }
}

static void check_stability(fb_acceptance *acceptance, const fb_link_set *measured)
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
    FB_AUTO(fb_text) list = {0};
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
    check_gathering(check, measured);
    /* Then every node has more than its share, though none stands out. */
    if (allowed < 0 && missed_limit >= FEWEST_ON_A_NODE && 2 * missed_limit > measured->count)
        fb_fail_check(
            check,
            "%zu of the %zu links missed a limit before their retests, which is most of them%s",
            missed_limit, measured->count,
            acceptance->evidence.wiring->terminal_count
                ? ""
                : "; if they share uplinks, give --topology");
    if (allowed >= 0 && unstable->count > (size_t)allowed)
        fb_fail_check(check, "%s", list.data);
    if (!check->passed)
        fb_remedy_by_repeating(check, "Check the cables and what else ran at the time",
                               (fb_rerun){0});
    if (!measured->count) {
        fb_fail_check(check, "no data: no link was measured");
        fb_remedy_by_adding(check, (fb_rerun){0});
    }
}

void fb_check_links(fb_acceptance *acceptance, const fb_link_set *measured)
{
    check_link_faults(acceptance);
    check_stability(acceptance, measured);
}
