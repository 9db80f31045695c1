/* Is the capacity there? What each group's uplinks carried under load is held against the other
 * groups, and against the design. No figure that was measured alone has a say in this. */
#include "judge/accept/checks.h"
#include "judge/accept/proof.h"
#include "judge/accept/rule_scope.h"
#include "network/occupancy.h"
#include "results/evidence/loads.h"
#include "stats/summary.h"

#include <string.h>

/* Of what is due. Static routes do not spread flows quite evenly. */
#define ENOUGH 0.8

/* One direction of a group's uplinks, in MB/s. Each is the most of any round. */
typedef struct uplink {
    double carried, due, offered;
    size_t flows;
} uplink;

/* What one of them carried in a round that loaded it well. */
typedef struct reading {
    int level;
    double carried, share;
} reading;

typedef struct capacity {
    fb_acceptance *acceptance;
    const fb_figures *figures;
    const fb_fabric *fabric;
    const fb_run_evidence *own;
    fb_loads loads;
    double needed; /* the share of what is due that passes; 0 where nothing is due */
    uplink *uplinks;
    reading *readings;
    size_t reading_count;
    bool *named, *acquitted; /* by group */
} capacity;

static size_t uplink_of(const capacity *c, int part)
{
    return (size_t)(part - c->fabric->first_part[FB_UPLINKS]);
}

/* How many nodes' traffic the part is built to carry; infinite if that is not known. */
static double width_of(const capacity *c, int part, int sender)
{
    const fb_fabric *fabric = c->fabric;
    fb_part_kind kind = fb_kind_of_part(fabric, part);
    double stated = c->acceptance->rules->oversubscription, width = 0;
    if (kind == FB_UPLINKS) {
        const fb_end_group *group = &fabric->groups[uplink_of(c, part) / 2];
        width = stated ? (double)group->built / stated : group->uplinks;
    } else if (kind == FB_CABLE && !stated) {
        width = fabric->wiring->lanes[part - fabric->first_part[FB_CABLE]].gbps /
                fabric->wiring->lanes[fabric->lanes[sender]].gbps;
    }
    return width > 0 ? width : INFINITY;
}

/* A flow that something else holds back says nothing of the uplinks on that level. `sums` has those
 * of the higher ones. */
static bool is_held_back(const capacity *c, const fb_fabric_path *path, const uplink *sums,
                         int height)
{
    FB_ALONG(part, path)
    {
        if (c->figures->proof && fb_is_refuted(c->figures, part))
            return true;
        if (fb_kind_of_part(c->fabric, part) != FB_UPLINKS)
            continue;
        size_t index = uplink_of(c, part);
        if (c->named[index / 2] || (c->fabric->groups[index / 2].level > height &&
                                    sums[index].carried < ENOUGH * sums[index].offered))
            return true;
    }
    return false;
}

static void add_flow(const capacity *c, const fb_occupancy *taken, const fb_loaded_flow *flow,
                     uplink *sums, int height)
{
    double full = fb_usual_figure(c->figures, flow->ends), share = 1;
    fb_fabric_path path;
    fb_find_path(c->fabric, (int)flow->ends.from, (int)flow->ends.to, &path);
    if (is_held_back(c, &path, sums, height) || isnan(full) ||
        fb_is_outside(c->figures->evidence, flow->ends))
        return;
    FB_ALONG(part, &path)
    if (part < c->fabric->first_part[FB_CROSSBAR])
        share = fmin(share, width_of(c, part, (int)flow->ends.from) / taken->flows[part]);
    FB_ALONG(part, &path)
    {
        if (fb_kind_of_part(c->fabric, part) != FB_UPLINKS ||
            c->fabric->groups[uplink_of(c, part) / 2].level != height)
            continue;
        uplink *sum = &sums[uplink_of(c, part)];
        sum->carried += fmin(flow->bandwidth, full);
        sum->due += share * full;
        sum->offered += full;
        sum->flows++;
    }
}

static int top_level(const capacity *c)
{
    return c->fabric->groups[c->fabric->group_count - 1].level;
}

static void occupy(fb_occupancy *taken, const fb_loaded_flow *flows, size_t count, int change)
{
    fb_fabric_path path;
    for (size_t i = 0; i < count; i++) {
        fb_find_path(taken->fabric, (int)flows[i].ends.from, (int)flows[i].ends.to, &path);
        fb_add_flow(taken, &path, change);
    }
}

static void add_round(capacity *c, fb_occupancy *taken, const fb_loaded_flow *flows, size_t count)
{
    FB_AUTO_FREE uplink *sums = fb_alloc(2 * c->fabric->group_count, sizeof *sums);
    occupy(taken, flows, count, 1);
    for (int height = top_level(c); height >= 0; height--)
        for (size_t i = 0; i < count; i++)
            add_flow(c, taken, &flows[i], sums, height);
    for (size_t i = 0; i < 2 * c->fabric->group_count; i++) {
        const fb_end_group *group = &c->fabric->groups[i / 2];
        size_t all = (size_t)taken->flows[c->fabric->first_part[FB_UPLINKS] + (int)i];
        if (sums[i].flows < 2 || 2 * sums[i].flows < all || 2 * all < group->count)
            continue;
        /* Those that were left out had their share too. */
        double scale = (double)all / (double)sums[i].flows;
        uplink *most = &c->uplinks[i];
        *most = (uplink){fmax(most->carried, scale * sums[i].carried),
                         fmax(most->due, scale * sums[i].due),
                         fmax(most->offered, scale * sums[i].offered), FB_MAX(most->flows, all)};
        if (4 * all >= 3 * group->count)
            FB_PUSH(c->readings, c->reading_count,
                    (reading){group->level, scale * sums[i].carried,
                              sums[i].carried / sums[i].offered});
    }
    occupy(taken, flows, count, -1);
}

static void add_up(capacity *c)
{
    FB_AUTO(fb_occupancy) taken = fb_occupancy_of(c->fabric);
    const fb_loaded_flow *flows = c->loads.flows;
    memset(c->uplinks, 0, 2 * c->fabric->group_count * sizeof(uplink));
    c->reading_count = 0;
    for (size_t first = 0, end; first < c->loads.count; first = end) {
        for (end = first; end < c->loads.count && flows[end].round == flows[first].round;)
            end++;
        add_round(c, &taken, flows + first, end - first);
    }
}

/* The uplinks of one level, and what is usual among them. */
typedef struct level {
    size_t count, short_of_design;
    double carried, share; /* the latter of what was offered */
} level;

static bool is_on(const capacity *c, size_t index, int height)
{
    return c->uplinks[index].flows && c->fabric->groups[index / 2].level == height;
}

static level look_at_level(const capacity *c, int height)
{
    size_t all = 2 * c->fabric->group_count;
    FB_AUTO_FREE double *carried = fb_alloc(all, sizeof(double)),
                        *shares = fb_alloc(all, sizeof(double));
    level found = {0};
    for (size_t i = 0; i < all; i++) {
        const uplink *own = &c->uplinks[i];
        if (!is_on(c, i, height))
            continue;
        found.short_of_design += own->carried < c->needed * own->due;
        carried[found.count] = own->carried;
        shares[found.count++] = own->carried / own->offered;
    }
    fb_sort_values(carried, found.count);
    fb_sort_values(shares, found.count);
    found.carried = found.count ? carried[found.count / 2] : NAN;
    found.share = found.count ? shares[found.count / 2] : NAN;
    return found;
}

/* Under 1 fails. A leaf may be smaller or emptier than the others, so it must be short both in what
 * it carried and in its share. */
static double against_peers(const uplink *own, const level *peers)
{
    return fmax(own->carried / peers->carried, own->carried / own->offered / peers->share) / ENOUGH;
}

/* Where the cables are known, they say what each should carry. What most fall short of is the
 * design's fault, and not theirs. */
static double standing_of(const capacity *c, size_t index, const level *peers, bool *by_design)
{
    const fb_rules *rules = c->acceptance->rules;
    const uplink *own = &c->uplinks[index];
    bool has_peers = rules->outliers && !c->acquitted[index / 2] &&
                     (rules->oversubscription || !c->fabric->groups->uplinks);
    double by_peers = has_peers ? against_peers(own, peers) : INFINITY,
           design = 2 * peers->short_of_design < peers->count ? own->carried / own->due / c->needed
                                                              : INFINITY;
    *by_design = by_peers >= 1;
    return fmin(by_peers, design);
}

/* Some rounds suit some groups better. So its best must also be short of what the others carry in a
 * usual round, when they are not paired with it. */
static bool is_short_of_usual(capacity *c, size_t index)
{
    uplink own = c->uplinks[index];
    size_t count = 0;
    c->named[index / 2] = true;
    add_up(c);
    c->named[index / 2] = false;
    FB_AUTO_FREE double *carried = fb_alloc(c->reading_count, sizeof(double)),
                        *shares = fb_alloc(c->reading_count, sizeof(double));
    for (const reading *r = c->readings; r && r < c->readings + c->reading_count; r++) {
        carried[count] = r->carried;
        shares[count] = r->share;
        count += r->level == c->fabric->groups[index / 2].level;
    }
    level usual = {.carried = fb_median(carried, count), .share = fb_median(shares, count)};
    add_up(c);
    return !(against_peers(&own, &usual) >= 1);
}

static void fail_group(capacity *c, fb_check *check, size_t index, const level *peers,
                       bool by_design)
{
    const uplink *own = &c->uplinks[index];
    FB_AUTO_FREE char
        *name = fb_group_name(c->fabric, (int)index / 2, c->figures->rail->names),
        *reason = fb_format(
            "its uplinks carry %.0f%% of what %zu of its nodes can %s at once, where %s %.0f%%",
            100 * own->carried / own->offered, own->flows, index % 2 ? "receive" : "send",
            by_design ? "the design has" : "the others carry",
            100 * (by_design ? own->due / own->offered : peers->share)),
        *detail = fb_format("%s: %s", name, reason);
    fb_fail_check(check, "%s", detail);
    fb_point_at(
        check,
        (fb_finding){
            .detail = detail,
            .subject =
                fb_subject_at(&c->acceptance->evidence.facts.subjects, FB_SWITCH, NULL, name),
            .weight = FB_AT_AN_END,
            .reason = reason,
            .figure = own->carried,
            .limit = by_design ? c->needed * own->due
                               : ENOUGH * fmin(peers->carried, peers->share * own->offered),
            .unit = "MB/s",
            .remedy = "Check that all its uplinks are up and at full width, with 'iblinkinfo'"},
        &(fb_rerun){.like = c->own});
    c->named[index / 2] = true;
}

/* The worst first, since it also holds back the groups that it was paired with. */
static bool fail_worst_group(capacity *c, fb_check *check)
{
    size_t worst = 0;
    double lowest = 1;
    level its_peers = {0};
    bool by_design = false, own_by_design = false;
    for (int height = 0; height <= top_level(c); height++) {
        level peers = look_at_level(c, height);
        for (size_t i = 0; i < 2 * c->fabric->group_count; i++) {
            double own = is_on(c, i, height) ? standing_of(c, i, &peers, &own_by_design) : 1;
            if (!(own < lowest))
                continue;
            lowest = own;
            worst = i;
            its_peers = peers;
            by_design = own_by_design;
        }
    }
    if (lowest < 1 && !by_design && !is_short_of_usual(c, worst))
        c->acquitted[worst / 2] = true;
    else if (lowest < 1)
        fail_group(c, check, worst, &its_peers, by_design);
    return lowest < 1;
}

/* The ratio that would make this level's uplinks enough. */
static double ratio_seen(const capacity *c, int height)
{
    double ratio = 1;
    for (size_t i = 0; i < 2 * c->fabric->group_count; i++) {
        const uplink *own = &c->uplinks[i];
        const fb_end_group *group = &c->fabric->groups[i / 2];
        if (is_on(c, i, height) && own->carried < ENOUGH * own->offered)
            ratio = fmax(ratio,
                         (double)group->built / (double)own->flows * own->offered / own->carried);
    }
    return round(10 * ratio) / 10;
}

static char *name_uplinks(const capacity *c, int height)
{
    FB_AUTO(fb_strings) names = {0};
    for (size_t i = 0; i < 2 * c->fabric->group_count && names.count < 3; i++) {
        FB_AUTO_FREE char *name = fb_group_name(c->fabric, (int)i / 2, c->figures->rail->names);
        if (is_on(c, i, height))
            fb_strings_add_once(&names, name);
    }
    return names.count == 2
               ? fb_format("the uplinks between %s and %s", names.items[0], names.items[1])
               : fb_format("the uplinks%s", height ? " above the leaves' own" : "");
}

/* What all groups have in common is the design, and no one of them. */
static void judge_whole(capacity *c, fb_check *check)
{
    level lowest = {.share = INFINITY};
    int height = 0;
    bool fails = false;
    for (int i = 0; i <= top_level(c); i++) {
        level own = look_at_level(c, i);
        bool own_fails = own.count && 2 * own.short_of_design >= own.count;
        if (own.count && own_fails >= fails &&
            (own_fails > fails || own.share < 0.95 * lowest.share)) {
            lowest = own;
            height = i;
            fails = own_fails;
        }
    }
    if (!lowest.count)
        return;
    double ratio = ratio_seen(c, height);
    FB_AUTO_FREE char *name = name_uplinks(c, height),
                      *text = fb_format("%s carry %.0f%% of what their nodes can send at once",
                                        name, 100 * lowest.share);
    if (fails)
        fb_fail_check(
            check, "%s; if the fabric is built so, 'oversubscription: %g' in the rules allows that",
            text, ratio);
    else if (check->passed && !check->detail.length)
        fb_text_add(&check->detail, "%s", text);
    c->acceptance->oversubscription = fmax(c->acceptance->oversubscription, ratio);
    if (!c->needed && ratio > 1)
        fb_add_note(&c->acceptance->cautions, NULL, FB_NO_NODE,
                    "Under load %s. No rule says what they should; 'oversubscription: %g' would.",
                    text, ratio);
    if (!check->unit || 100 * lowest.share < check->value)
        fb_set_figure(check, 100 * lowest.share, ">=", NAN, "%");
}

/* With no word on the design, a rule's limit holds under load too, as far as a sound fabric can. */
static double share_needed(const capacity *c, const fb_row *row)
{
    const fb_rules *rules = c->acceptance->rules;
    const fb_figure *any = c->figures->items;
    double needed = 0, full = fb_usual_figure(c->figures, any->ends);
    const char *unfit;
    if (rules->oversubscription || c->fabric->groups->uplinks > 0)
        return ENOUGH;
    for (const fb_rule *rule = rules->items; rule && rule < rules->items + rules->count; rule++) {
        const fb_limit *limit = &rule->limit;
        if (strcmp(rule->benchmark, "links") != 0 || strcmp(limit->metric, "bandwidth") != 0 ||
            rule->path == FB_SAME_SWITCH_PATH || row->size < rule->min_size ||
            row->size > rule->max_size || !fb_rule_covers(rule, c->own, &unfit))
            continue;
        double line_rate = any->sample->figures[FB_MEAN] / any->sample->line_rate_share;
        needed = fmax(needed, limit->kind == FB_OF_FLEET       ? 1 - limit->value
                              : limit->kind == FB_OF_LINE_RATE ? limit->value * line_rate / full
                                                               : limit->value / full);
    }
    return fmin(needed, ENOUGH);
}

static void capacity_free(capacity *c)
{
    free(c->readings);
}

bool fb_check_capacity(fb_acceptance *acceptance, const fb_figures *figures, const fb_row *row,
                       const fb_run_evidence *own)
{
    const fb_fabric *fabric = &figures->rail->fabric;
    FB_AUTO(fb_loads) loads =
        fabric->leaf_count > 1 ? fb_read_loads(&acceptance->evidence, own, row) : (fb_loads){0};
    FB_AUTO_FREE uplink *uplinks = fb_alloc(2 * fabric->group_count, sizeof *uplinks);
    FB_AUTO_FREE bool *named = fb_alloc(2 * fabric->group_count, sizeof *named);
    FB_AUTO(capacity) c = {acceptance,     figures,
                           fabric,         own,
                           loads,          .uplinks = uplinks,
                           .named = named, .acquitted = named + fabric->group_count};
    add_up(&c);
    if (!look_at_level(&c, 0).count)
        return fb_has_load_records(own->run) && loads.count;
    c.needed = share_needed(&c, row);
    fb_check *check = fb_add_check(acceptance, FB_CAPACITY);
    size_t before = check->faults;
    while (fail_worst_group(&c, check))
        add_up(&c);
    judge_whole(&c, check);
    if (check->faults > before) {
        acceptance->fabric_fails = true;
        fb_remedy_by_repeating(check, "Check the uplinks with 'iblinkinfo'",
                               (fb_rerun){.like = own});
    }
    return true;
}
