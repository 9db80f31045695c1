/* The parts between two ends. */
#include "network/fabric.h"

#include <string.h>

enum { MOST_HOPS = 16 };

/* Of two groups that differ, the side whose one is lower. A parent comes after its children. */
static int lower_side(const int *groups)
{
    return groups[0] == FB_NO_GROUP || (groups[1] != FB_NO_GROUP && groups[1] < groups[0]);
}

int fb_path_length(const fb_fabric *fabric, int from, int to)
{
    int groups[2] = {fabric->leaves[from], fabric->leaves[to]}, level = -1;
    if (groups[0] == FB_NO_GROUP || groups[1] == FB_NO_GROUP)
        return FB_UNKNOWN_LENGTH;
    if (fabric->distances)
        return fabric->distances[(size_t)groups[0] * fabric->leaf_count + (size_t)groups[1]];
    while (groups[0] != groups[1]) {
        int side = lower_side(groups);
        level = FB_MAX(level, fabric->groups[groups[side]].level);
        groups[side] = fabric->groups[groups[side]].parent;
    }
    return FB_MIN(3 + 2 * level, FB_LENGTHS - 1);
}

static void add(const fb_fabric *fabric, fb_fabric_path *path, fb_part_kind kind, int index)
{
    path->parts[path->count++] = fabric->first_part[kind] + index;
}

/* Adds the cables, and the switches between the two leaves. False where the tables have a gap. */
static bool follow_routes(const fb_fabric *fabric, int from, int to, fb_fabric_path *path)
{
    const fb_wiring *wiring = fabric->wiring;
    int terminal = wiring->lanes[fabric->lanes[to]].terminal,
        at = fb_far_device(wiring, fabric->lanes[from]),
        last = fb_far_device(wiring, fabric->lanes[to]);
    for (int hop = 0; hop < MOST_HOPS; hop++) {
        const fb_device *device = &wiring->devices[at];
        int lane = device->table ? device->lane_at[device->table[terminal]] : FB_NO_LANE;
        if (lane == FB_NO_LANE)
            return false;
        add(fabric, path, FB_CABLE, lane);
        if ((at = fb_far_device(wiring, lane)) == last)
            return true;
        int leaf = fabric->leaf_at[at];
        add(fabric, path, FB_CROSSBAR,
            2 * (leaf == FB_NO_GROUP ? (int)fabric->leaf_count + at : leaf));
    }
    return false;
}

void fb_find_path(const fb_fabric *fabric, int from, int to, fb_fabric_path *path)
{
    int source = fabric->leaves[from], target = fabric->leaves[to], groups[2] = {source, target};
    path->count = 0;
    path->known = source == FB_NO_GROUP || target == FB_NO_GROUP ? FB_ANYWHERE : FB_EXACT;
    add(fabric, path, FB_OWN_CABLE, 2 * from);
    add(fabric, path, FB_OWN_CABLE, 2 * to + 1);
    if (source != FB_NO_GROUP)
        add(fabric, path, FB_CROSSBAR, 2 * source);
    if (source == target)
        return;
    if (target != FB_NO_GROUP)
        add(fabric, path, FB_CROSSBAR, 2 * target);
    while (groups[0] != groups[1]) {
        int side = lower_side(groups);
        add(fabric, path, FB_UPLINKS, 2 * groups[side] + side);
        groups[side] = fabric->groups[groups[side]].parent;
    }
    int before = path->count;
    if (path->known == FB_ANYWHERE ||
        (fabric->knowledge == FB_KNOWS_ROUTES && follow_routes(fabric, from, to, path)))
        return;
    path->count = before;
    path->known = FB_BY_UPLINKS;
    if (fabric->first_part[FB_PART_KINDS] > fabric->first_part[FB_HIDDEN_ROUTE])
        add(fabric, path, FB_HIDDEN_ROUTE, source * fabric->ends + to);
}

char *fb_group_name(const fb_fabric *fabric, int group, char *const *names)
{
    const fb_end_group *own = &fabric->groups[group];
    const char *first = names[own->ends[0]];
    for (size_t i = 1; !own->name && i < own->count; i++)
        first = strverscmp(names[own->ends[i]], first) < 0 ? names[own->ends[i]] : first;
    return own->name ? fb_copy(own->name)
                     : fb_format("%s@%s", own->level ? "switches" : "switch", first);
}

char *fb_part_name(const fb_fabric *fabric, int part, char *const *names)
{
    fb_part_kind kind = fb_kind_of_part(fabric, part);
    int owner = fb_owner_of_part(fabric, part), device = owner - (int)fabric->leaf_count;
    if (kind == FB_OWN_CABLE)
        return fb_copy(names[owner]);
    if (kind == FB_CABLE)
        return fb_lane_end(fabric->wiring, part - fabric->first_part[FB_CABLE]);
    if (kind == FB_CROSSBAR && device >= 0)
        return fb_copy(fabric->wiring->devices[device].name);
    FB_AUTO_FREE char *group = fb_group_name(fabric, owner, names);
    return fb_format("%s%s", kind == FB_UPLINKS ? "the uplinks of " : "", group);
}
