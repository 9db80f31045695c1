/* The checks of the cables: that the dump shows none narrow or missing, and how many were shown
 * sound. */
#include "judge/accept/checks.h"
#include "judge/accept/proof.h"
#include "network/occupancy.h"

#define LIKE_THE_REST "no cable is narrow or missing"
#define DUMP_AGAIN "ibnetdiscover"

/* The value that over half have, or 0. Of two, the greater. */
static double majority(const double *values, size_t count)
{
    double leader = 0;
    size_t lead = 0, votes = 0;
    for (size_t i = 0; i < count; i++) {
        leader = lead ? leader : values[i];
        lead += values[i] == leader ? 1 : (size_t)-1;
    }
    for (size_t i = 0; i < count; i++)
        votes += values[i] == leader;
    return count == 2 ? fmax(values[0], values[1]) : 2 * votes > count ? leader : 0;
}

/* Cables to a leaf with none of our nodes are somebody else's. */
static bool is_ours(const fb_fabric *fabric, int device)
{
    return fabric->levels[device] > 0 || fabric->leaf_at[device] != FB_NO_GROUP;
}

/* Among the cables from its switch to others on the level that it leads to. */
static double usual_rate(const fb_fabric *fabric, int lane)
{
    const fb_wiring *wiring = fabric->wiring;
    const fb_device *device = &wiring->devices[wiring->lanes[lane].device];
    double rates[FB_MOST_PORTS];
    size_t count = 0;
    for (size_t i = 0; i < device->lane_count && count < FB_MOST_PORTS; i++)
        if (fb_joins_switches(wiring, device->lanes[i]) &&
            fabric->levels[fb_far_device(wiring, device->lanes[i])] ==
                fabric->levels[fb_far_device(wiring, lane)])
            rates[count++] = wiring->lanes[device->lanes[i]].gbps;
    return count > 1 ? majority(rates, count) : NAN;
}

static void fail_for(fb_check *check, const fb_subject *subject, const char *detail,
                     const char *reason)
{
    size_t before = check->findings.count;
    fb_point_at(
        check,
        (fb_finding){.detail = detail,
                     .subject = subject,
                     .weight = FB_BY_READING,
                     .reason = reason,
                     .remedy = "Reseat or replace the cable, and give the new dump as --topology",
                     .command = DUMP_AGAIN},
        NULL);
    if (check->findings.count > before)
        fb_fail_check(check, "%s", detail);
    fb_add_remedy(
        check, "Mend those cables, dump the fabric again with ibnetdiscover and dump_fts, and give "
               "both to a new 'fabricbench run'");
}

static void fail_for_rate(fb_check *check, int lane, double usual, fb_subject *node)
{
    fb_evidence *evidence = &check->of->evidence;
    const fb_cable_lane *own = &evidence->wiring->lanes[lane];
    fb_subject *cable = fb_cable_at(evidence, lane, false);
    FB_AUTO(fb_text) detail = {0};
    fb_add_cable_name(&detail, cable);
    fb_text_add(&detail, ": it runs as %s, at %g Gb/s, where its like have %g", own->rate,
                own->gbps, usual);
    if (node)
        node->cable = cable;
    fail_for(check, node ? node : cable, detail.data, NULL);
}

/* An older switch makes all its cables slower, so one is narrow only if both its ends have faster.
 */
static void check_rates(fb_check *check, const fb_fabric *fabric)
{
    const fb_wiring *wiring = fabric->wiring;
    for (int lane = 0; lane < (int)wiring->lane_count; lane += 2) {
        if (!fb_joins_switches(wiring, lane) || !is_ours(fabric, wiring->lanes[lane].device) ||
            !is_ours(fabric, fb_far_device(wiring, lane)))
            continue;
        double usual = fmin(usual_rate(fabric, lane), usual_rate(fabric, lane ^ 1));
        if (wiring->lanes[lane].gbps > 0 && wiring->lanes[lane].gbps < usual)
            fail_for_rate(check, lane, usual, NULL);
    }
}

/* Held against the nodes of its kind on its switch. An inventory has its own word on the rate. */
static void check_own_cables(fb_check *check, const fb_fabric *fabric, const fb_end_group *leaf)
{
    fb_subject **nodes = check->of->evidence.nodes;
    FB_AUTO_FREE double *rates = fb_alloc(leaf->count, sizeof *rates);
    for (size_t i = 0; i < leaf->count; i++) {
        int end = leaf->ends[i];
        size_t count = 0;
        for (size_t k = 0; k < leaf->count; k++)
            if (nodes[leaf->ends[k]]->family == nodes[end]->family)
                rates[count++] = fabric->wiring->lanes[fabric->lanes[leaf->ends[k]]].gbps;
        double own = fabric->wiring->lanes[fabric->lanes[end]].gbps, usual = majority(rates, count);
        if (own > 0 && own < usual && !nodes[end]->left_out)
            fail_for_rate(check, fabric->lanes[end], usual, nodes[end]);
    }
}

/* Its cables to the level above, or to the one below. */
static double count_cables(const fb_fabric *fabric, int device, bool upwards)
{
    const fb_device *own = &fabric->wiring->devices[device];
    double count = 0;
    for (size_t i = 0; i < own->lane_count; i++) {
        int level = fabric->levels[fb_far_device(fabric->wiring, own->lanes[i])];
        count += upwards ? level > fabric->levels[device] : level < fabric->levels[device];
    }
    return count;
}

/* A switch that is half empty may have half the uplinks by design. */
static void check_uplinks(fb_check *check, const fb_fabric *fabric, int level)
{
    size_t all = fabric->wiring->device_count, count = 0;
    FB_AUTO_FREE double *up = fb_alloc(all, sizeof(double)), *down = fb_alloc(all, sizeof(double));
    FB_AUTO_FREE int *devices = fb_alloc(all, sizeof *devices);
    double most_down = 0;
    for (int device = 0; device < (int)all; device++) {
        if (fabric->levels[device] != level || !count_cables(fabric, device, true))
            continue;
        up[count] = count_cables(fabric, device, true);
        most_down = fmax(most_down, down[count] = count_cables(fabric, device, false));
        devices[count++] = device;
    }
    double usual = majority(up, count);
    for (size_t i = 0; i < count; i++) {
        bool by_design = 4 * up[i] < 3 * usual && down[i] * usual <= up[i] * most_down;
        if (up[i] >= usual || by_design || !is_ours(fabric, devices[i]))
            continue;
        const char *name = fabric->wiring->devices[devices[i]].name;
        FB_AUTO_FREE char *reason = fb_format("the dump shows %g uplinks, where its like have %g",
                                              up[i], usual),
                          *detail = fb_format("%s: %s", name, reason);
        fail_for(check, fb_subject_at(&check->of->evidence.facts.subjects, FB_SWITCH, NULL, name),
                 detail, reason);
    }
}

void fb_check_dump(fb_acceptance *acceptance, const fb_fabric *fabric)
{
    enum { MOST_LEVELS = 3 };
    fb_check *check = fb_add_check(acceptance, LIKE_THE_REST);
    check_rates(check, fabric);
    for (size_t leaf = 0; leaf < fabric->leaf_count; leaf++)
        check_own_cables(check, fabric, &fabric->groups[leaf]);
    for (int level = 0; level < MOST_LEVELS; level++)
        check_uplinks(check, fabric, level);
}

static bool is_sound(const fb_figures *figures, int part)
{
    return figures->proof->parts[part].good && !fb_is_refuted(figures, part);
}

/* A cable that a rule has found slow is not sound, though it may be no outlier. */
static bool is_blamed(const fb_acceptance *acceptance, const fb_subject *subject)
{
    FB_AUTO_FREE char *key = fb_format("%zu", subject->index);
    FB_FOR_CHECKS (check, acceptance)
        if (fb_map_find(&check->named, key))
            return true;
    return false;
}

fb_cable_count fb_count_cables(fb_acceptance *acceptance, const fb_figures *figures)
{
    const fb_fabric *fabric = &figures->rail->fabric;
    const fb_wiring *wiring = fabric->wiring;
    fb_evidence *evidence = &acceptance->evidence;
    FB_AUTO_FREE bool *counts = fb_alloc((size_t)fabric->ends, sizeof *counts);
    bool any_blamed = !fb_accepted(acceptance);
    fb_cable_count found = {0};
    for (int end = 0; end < fabric->ends; end++) {
        if (!(counts[end] = figures->rail->present[end] && !evidence->nodes[end]->left_out))
            continue;
        found.all++;
        found.sound += fabric->lanes[end] != FB_NO_LANE && is_sound(figures, 2 * end) &&
                       is_sound(figures, 2 * end + 1) &&
                       !is_blamed(acceptance, evidence->nodes[end]);
    }
    FB_AUTO(fb_crossings) crossings = fb_find_crossings(fabric, counts);
    for (int lane = 0; lane < (int)wiring->lane_count; lane += 2) {
        const size_t *routes = &crossings.counts[lane];
        int part = fabric->first_part[FB_CABLE] + lane;
        bool is_used = routes[0] || routes[1];
        found.all += is_used;
        found.sound += is_used && (!routes[0] || is_sound(figures, part)) &&
                       (!routes[1] || is_sound(figures, part + 1)) &&
                       !(any_blamed && is_blamed(acceptance, fb_cable_of(evidence, lane)));
        found.unused += !is_used && fb_joins_switches(wiring, lane) &&
                        is_ours(fabric, wiring->lanes[lane].device) &&
                        is_ours(fabric, fb_far_device(wiring, lane));
    }
    found.unrouted = crossings.unrouted;
    return found;
}
