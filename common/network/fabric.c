/* From the wiring to the groups of ends. */
#include "network/fabric.h"

#include "stats/summary.h"

#include <string.h>

enum { MOST_LEVELS = 6, MOST_LEAVES_FOR_DISTANCES = 4096, MOST_HIDDEN_ROUTES = 1 << 24 };

static int *filled(size_t count, int value)
{
    int *numbers = fb_alloc(count, sizeof *numbers);
    for (size_t i = 0; i < count; i++)
        numbers[i] = value;
    return numbers;
}

static int top_group(const fb_fabric *fabric, int end)
{
    int group = fabric->leaves[end];
    while (group != FB_NO_GROUP && fabric->groups[group].parent != FB_NO_GROUP)
        group = fabric->groups[group].parent;
    return group;
}

size_t fb_add_groups(fb_fabric *fabric, const int *labels, size_t range, int level)
{
    size_t first = fabric->group_count, used = 0;
    FB_AUTO_FREE int *groups = filled(range, FB_NO_GROUP), *only_child = filled(range, -1),
                     *children = filled((size_t)fabric->ends, FB_NO_GROUP);
    for (int end = 0; end < fabric->ends; end++) {
        if (labels[end] < 0 || (level && (children[end] = top_group(fabric, end)) == FB_NO_GROUP))
            continue;
        int *child = &only_child[labels[end]];
        used += *child == -1;
        *child = level && (*child == -1 || *child == children[end]) ? children[end] : -2;
    }
    /* A group that holds everything, or just one other, would tell nothing new. */
    for (int end = 0; (!level || used > 1) && end < fabric->ends; end++) {
        if (labels[end] < 0 || only_child[labels[end]] != -2 ||
            (level && children[end] == FB_NO_GROUP))
            continue;
        int *number = &groups[labels[end]];
        if (*number == FB_NO_GROUP) {
            *number = (int)fabric->group_count;
            FB_PUSH(fabric->groups, fabric->group_count,
                    (fb_end_group){.level = level, .parent = FB_NO_GROUP, .device = -1});
        }
        fb_end_group *group = &fabric->groups[*number];
        FB_PUSH(group->ends, group->count, end);
        group->built = group->count;
        *(level ? &fabric->groups[children[end]].parent : &fabric->leaves[end]) = *number;
    }
    fabric->leaf_count = level ? fabric->leaf_count : fabric->group_count;
    return first;
}

/* By the first end of the highest group in which they differ. */
static int by_groups(const void *first, const void *second, void *state)
{
    const fb_fabric *fabric = state;
    int keys[2] = {*(const int *)first, *(const int *)second},
        groups[2] = {fabric->leaves[keys[0]], fabric->leaves[keys[1]]};
    while (groups[0] != groups[1]) {
        int side = groups[0] == FB_NO_GROUP || (groups[1] != FB_NO_GROUP && groups[1] < groups[0]);
        keys[side] = fabric->groups[groups[side]].ends[0];
        groups[side] = fabric->groups[groups[side]].parent;
    }
    return FB_ORDER(keys[0], keys[1]);
}

void fb_number_parts(fb_fabric *fabric)
{
    bool routed = fabric->knowledge == FB_KNOWS_ROUTES;
    size_t hidden = fabric->leaf_count * (size_t)fabric->ends;
    const size_t counts[FB_PART_KINDS] = {
        [FB_OWN_CABLE] = 2 * (size_t)fabric->ends,
        [FB_CABLE] = routed ? fabric->wiring->lane_count : 0,
        [FB_UPLINKS] = 2 * fabric->group_count,
        [FB_CROSSBAR] = 2 * (fabric->leaf_count + (routed ? fabric->wiring->device_count : 0)),
        [FB_HIDDEN_ROUTE] = hidden <= MOST_HIDDEN_ROUTES ? hidden : 0};
    for (int kind = 0; kind < FB_PART_KINDS; kind++)
        fabric->first_part[kind + 1] = fabric->first_part[kind] + (int)counts[kind];
    for (int end = 0; end < fabric->ends; end++)
        fabric->order[end] = end;
    qsort_r(fabric->order, (size_t)fabric->ends, sizeof(int), by_groups, fabric);
}

/* A SHARP switch has an adapter of its own within it. */
static size_t nodes_on(const fb_wiring *wiring, int device)
{
    const fb_device *own = &wiring->devices[device];
    size_t count = 0;
    for (size_t i = 0; own->is_switch && i < own->lane_count; i++) {
        const fb_device *far = &wiring->devices[fb_far_device(wiring, own->lanes[i])];
        count +=
            !far->is_switch && !(far->description && strstr(far->description, "Aggregation Node"));
    }
    return count;
}

/* From the switches whose `steps` are 0 to all others, whose are -1. */
static void count_steps(const fb_wiring *wiring, int *steps, int *queue, size_t queued)
{
    for (size_t next = 0; next < queued; next++) {
        const fb_device *device = &wiring->devices[queue[next]];
        for (size_t i = 0; i < device->lane_count; i++) {
            int far = fb_far_device(wiring, device->lanes[i]);
            if (!wiring->devices[far].is_switch || steps[far] >= 0)
                continue;
            steps[far] = steps[queue[next]] + 1;
            queue[queued++] = far;
        }
    }
}

/* A spine often has a few servers on it too, which do not make it a leaf. */
static void find_levels(fb_fabric *fabric)
{
    const fb_wiring *wiring = fabric->wiring;
    FB_AUTO_FREE int *queue = fb_alloc(wiring->device_count, sizeof *queue);
    size_t queued = 0;
    fabric->levels = filled(wiring->device_count, -1);
    for (int device = 0; device < (int)wiring->device_count; device++) {
        size_t nodes = nodes_on(wiring, device);
        if (fabric->leaf_at[device] != FB_NO_GROUP ||
            (nodes && 4 * nodes >= wiring->devices[device].lane_count))
            fabric->levels[queue[queued++] = device] = 0;
    }
    count_steps(wiring, fabric->levels, queue, queued);
}

/* Where switches are joined to their like, as in a dragonfly, the groups do not tell. */
static void find_distances(fb_fabric *fabric)
{
    const fb_wiring *wiring = fabric->wiring;
    size_t leaves = fabric->leaf_count;
    FB_AUTO_FREE int *queue = fb_alloc(wiring->device_count, sizeof *queue);
    fabric->distances = fb_alloc(leaves * leaves, 1);
    for (size_t from = 0; from < leaves; from++) {
        FB_AUTO_FREE int *steps = filled(wiring->device_count, -1);
        steps[queue[0] = fabric->groups[from].device] = 0;
        count_steps(wiring, steps, queue, 1);
        for (size_t to = 0; to < leaves; to++) {
            int own = steps[fabric->groups[to].device];
            fabric->distances[from * leaves + to] =
                (uint8_t)(own < 0 ? FB_LENGTHS - 1 : FB_MIN(own + 1, FB_LENGTHS - 1));
        }
    }
}

static double usual_node_rate(const fb_fabric *fabric)
{
    FB_AUTO_FREE double *rates = fb_alloc((size_t)fabric->ends, sizeof *rates);
    size_t count = 0;
    for (int end = 0; end < fabric->ends; end++)
        if (fabric->lanes[end] != FB_NO_LANE)
            rates[count++] = fabric->wiring->lanes[fabric->lanes[end]].gbps;
    return fb_median(rates, count);
}

static bool is_up_to(const fb_fabric *fabric, int device, int level)
{
    return fabric->levels[device] >= 0 && fabric->levels[device] <= level;
}

/* `sets` joins the switches of each group, from `first` on. */
static void describe_groups(fb_fabric *fabric, size_t first, int *sets)
{
    const fb_wiring *wiring = fabric->wiring;
    FB_AUTO_FREE int *group_of = filled(wiring->device_count, FB_NO_GROUP);
    double node_rate = usual_node_rate(fabric);
    for (size_t g = first; g < fabric->group_count; g++) {
        fabric->groups[g].built = 0;
        group_of[fb_set_of(sets, fb_far_device(wiring, fabric->lanes[fabric->groups[g].ends[0]]))] =
            (int)g;
    }
    for (int d = 0; d < (int)wiring->device_count; d++) {
        const fb_device *device = &wiring->devices[d];
        if (group_of[fb_set_of(sets, d)] == FB_NO_GROUP)
            continue;
        fb_end_group *group = &fabric->groups[group_of[fb_set_of(sets, d)]];
        group->built += nodes_on(wiring, d);
        if (fabric->levels[d] == group->level &&
            (!group->name || strverscmp(device->name, group->name) < 0))
            group->name = device->name;
        for (size_t i = 0; node_rate > 0 && i < device->lane_count; i++)
            if (fb_joins_switches(wiring, device->lanes[i]) &&
                fb_set_of(sets, fb_far_device(wiring, device->lanes[i])) != fb_set_of(sets, d))
                group->uplinks += wiring->lanes[device->lanes[i]].gbps / node_rate;
    }
}

/* A higher group is what stays joined without the switches above its level. */
static void find_groups(fb_fabric *fabric)
{
    const fb_wiring *wiring = fabric->wiring;
    FB_AUTO_FREE int *sets = fb_alloc(wiring->device_count, sizeof *sets),
                     *labels = fb_alloc((size_t)fabric->ends, sizeof *labels);
    for (size_t i = 0; i < wiring->device_count; i++)
        sets[i] = (int)i;
    for (int level = 0; level < MOST_LEVELS; level++) {
        for (int lane = 0; level && lane < (int)wiring->lane_count; lane += 2) {
            int a = wiring->lanes[lane].device, b = fb_far_device(wiring, lane);
            if (is_up_to(fabric, a, level) && is_up_to(fabric, b, level))
                sets[fb_set_of(sets, a)] = fb_set_of(sets, b);
        }
        for (int end = 0; end < fabric->ends; end++)
            labels[end] = fabric->lanes[end] == FB_NO_LANE
                              ? -1
                              : fb_set_of(sets, fb_far_device(wiring, fabric->lanes[end]));
        size_t first = fb_add_groups(fabric, labels, wiring->device_count, level);
        for (size_t g = 0; !level && g < fabric->leaf_count; g++)
            fabric->leaf_at[fabric->groups[g].device = labels[fabric->groups[g].ends[0]]] = (int)g;
        if (!level)
            find_levels(fabric);
        describe_groups(fabric, first, sets);
    }
    /* Where leaves pass on each other's traffic, their cables do not say what each can send. */
    bool is_direct = false;
    for (int lane = 0; lane < (int)wiring->lane_count; lane += 2)
        is_direct |= fabric->leaf_count > 2 &&
                     fabric->leaf_at[wiring->lanes[lane].device] != FB_NO_GROUP &&
                     fabric->leaf_at[fb_far_device(wiring, lane)] != FB_NO_GROUP;
    for (size_t g = 0; is_direct && fabric->knowledge != FB_KNOWS_ROUTES && g < fabric->group_count;
         g++)
        fabric->groups[g].uplinks = 0;
}

void fb_fabric_open(fb_fabric *fabric, const fb_wiring *wiring, int ends, int *lanes,
                    bool follows_routes)
{
    *fabric = (fb_fabric){.wiring = wiring,
                          .ends = ends,
                          .lanes = lanes ? lanes : filled((size_t)ends, FB_NO_LANE),
                          .leaves = filled((size_t)ends, FB_NO_GROUP),
                          .order = fb_alloc((size_t)ends, sizeof(int))};
    bool any = false;
    for (int end = 0; lanes && end < ends; end++) {
        /* Two adapters may be cabled to each other. */
        if (lanes[end] != FB_NO_LANE && wiring->lanes[lanes[end] ^ 1].terminal >= 0)
            lanes[end] = FB_NO_LANE;
        any |= lanes[end] != FB_NO_LANE;
    }
    if (any) {
        fabric->knowledge = wiring->has_routes && follows_routes ? FB_KNOWS_ROUTES
                            : wiring->has_cables                 ? FB_KNOWS_CABLES
                                                                 : FB_KNOWS_SWITCHES;
        fabric->leaf_at = filled(wiring->device_count, FB_NO_GROUP);
        find_groups(fabric);
    }
    if (any && wiring->has_cables && fabric->leaf_count <= MOST_LEAVES_FOR_DISTANCES)
        find_distances(fabric);
    fb_number_parts(fabric);
}

void fb_fabric_free(fb_fabric *fabric)
{
    for (size_t i = 0; i < fabric->group_count; i++)
        free(fabric->groups[i].ends);
    free(fabric->groups);
    free(fabric->lanes);
    free(fabric->leaves);
    free(fabric->order);
    free(fabric->levels);
    free(fabric->leaf_at);
    free(fabric->distances);
}
