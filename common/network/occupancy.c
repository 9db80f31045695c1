#include "network/occupancy.h"

#include "stats/random.h"

fb_occupancy fb_occupancy_of(const fb_fabric *fabric)
{
    size_t parts = (size_t)fabric->first_part[FB_HIDDEN_ROUTE];
    return (fb_occupancy){fabric, fb_alloc(parts, sizeof(int)),
                          .spread = fb_alloc(parts, sizeof(int))};
}

void fb_occupancy_free(fb_occupancy *taken)
{
    free(taken->flows);
    free(taken->spread);
}

/* Within a switch, a path has the two ends' cables and that switch. */
static bool may_leave(const fb_fabric_path *path)
{
    return path->known != FB_EXACT || path->count > 3;
}

void fb_add_flow(fb_occupancy *taken, const fb_fabric_path *path, int change)
{
    taken->leaving += may_leave(path) ? change : 0;
    taken->unrouted += path->known != FB_EXACT ? change : 0;
    taken->unaccounted += path->known == FB_ANYWHERE ? change : 0;
    FB_ALONG(part, path)
    {
        if (part >= taken->fabric->first_part[FB_HIDDEN_ROUTE])
            continue;
        taken->flows[part] += change;
        taken->spread[part] += path->known != FB_EXACT ? change : 0;
    }
}

bool fb_is_clear(const fb_occupancy *taken, const fb_fabric_path *path)
{
    if (path->known == FB_ANYWHERE ? taken->leaving : may_leave(path) && taken->unaccounted)
        return false;
    FB_ALONG(part, path)
    {
        fb_part_kind kind = fb_kind_of_part(taken->fabric, part);
        bool takes_one = kind == FB_UPLINKS && path->known == FB_EXACT;
        if (kind <= FB_UPLINKS && (takes_one ? taken->spread : taken->flows)[part])
            return false;
    }
    return true;
}

void fb_add_pair(fb_occupancy *taken, int a, int b, int change)
{
    fb_fabric_path path;
    for (int back = 0; back < 2; back++) {
        fb_find_path(taken->fabric, back ? b : a, back ? a : b, &path);
        fb_add_flow(taken, &path, change);
    }
}

bool fb_pair_fits(const fb_occupancy *taken, int a, int b)
{
    fb_fabric_path path;
    for (int back = 0; back < 2; back++) {
        fb_find_path(taken->fabric, back ? b : a, back ? a : b, &path);
        if (!fb_is_clear(taken, &path))
            return false;
    }
    return true;
}

bool fb_pair_is_alone(const fb_occupancy *taken, int a, int b)
{
    fb_fabric_path path;
    fb_find_path(taken->fabric, a, b, &path);
    return !(path.known != FB_EXACT ? taken->leaving : may_leave(&path) && taken->unrouted) &&
           fb_pair_fits(taken, a, b);
}

static void add_crossing(fb_crossings *all, const fb_fabric *fabric, const fb_fabric_path *path,
                         fb_crossing crossing, uint64_t *random)
{
    all->unrouted += path->known == FB_BY_UPLINKS;
    FB_ALONG(part, path)
    {
        if (fb_kind_of_part(fabric, part) != FB_CABLE)
            continue;
        int lane = part - fabric->first_part[FB_CABLE];
        size_t place = all->counts[lane]++;
        place = place < FB_CROSSINGS_KEPT ? place : fb_random(random) % (place + 1);
        if (place < FB_CROSSINGS_KEPT)
            all->kept[lane][place] = crossing;
    }
}

fb_crossings fb_find_crossings(const fb_fabric *fabric, const bool *present)
{
    size_t lanes = fabric->wiring->lane_count;
    fb_crossings all = {fb_alloc(lanes, sizeof(size_t)), .kept = fb_alloc(lanes, sizeof *all.kept)};
    uint64_t random = 1;
    fb_fabric_path path;
    for (int leaf = 0; leaf < (int)fabric->leaf_count; leaf++) {
        const fb_end_group *group = &fabric->groups[leaf];
        size_t first = 0;
        while (present && first < group->count && !present[group->ends[first]])
            first++;
        for (int to = 0; first < group->count && to < fabric->ends; to++) {
            if (present && !present[to])
                continue;
            fb_find_path(fabric, group->ends[first], to, &path);
            add_crossing(&all, fabric, &path, (fb_crossing){leaf, to}, &random);
        }
    }
    return all;
}

void fb_crossings_free(fb_crossings *crossings)
{
    free(crossings->counts);
    free(crossings->kept);
}
