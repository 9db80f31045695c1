/* The suspects are tried in groups of one size, and a group that does well clears its nodes. The
 * groups shrink until each has one suspect and a sound partner. */
#include "commands/run/culprits.h"

#include "base/alloc.h"
#include "base/map.h"
#include "catalog/turn_order.h"

#include <math.h>
#include <string.h>

enum {
    PARTS = 4,
    FEWEST_GROUPS = 3,
    MOST_GROUPS_IN_THE_DARK = 64,
    CONFIRMATIONS = 3,
    COMPANIONS = 7
};

/* Its lists borrow the hosts' names. */
typedef struct search {
    const fb_trials *trials;
    fb_strings suspects, sound;
    fb_culprits found;
} search;

typedef struct like_groups {
    fb_strings *groups;
    double *costs;
    size_t count;
} like_groups;

static void like_groups_free(like_groups *all)
{
    for (size_t i = 0; i < all->count; i++)
        free(all->groups[i].items);
    free(all->groups);
    free(all->costs);
}

static fb_strings *add_group(like_groups *all)
{
    FB_PUSH(all->groups, all->count, (fb_strings){0});
    return &all->groups[all->count - 1];
}

/* Fills the group up to `size` from the ring of `names`, starting at `next`. */
static void fill(fb_strings *group, size_t size, const fb_strings *names, size_t *next)
{
    while (group->count < size)
        FB_PUSH(group->items, group->count, names->items[(*next)++ % names->count]);
}

/* In as few steps as their order allows. */
static void try_all(search *s, like_groups *all)
{
    all->costs = fb_alloc(all->count, sizeof *all->costs);
    for (size_t first = 0, end; first < all->count && !s->found.cut_short; first = end) {
        FB_AUTO(fb_map) busy = {0};
        bool is_free = true;
        for (end = first; is_free && end < FB_MIN(all->count, first + FB_MOST_SIDES);
             end += is_free)
            for (size_t i = 0; i < all->groups[end].count; i++)
                is_free &= fb_map_add(&busy, all->groups[end].items[i]);
        s->found.cut_short = !s->trials->try_groups(s->trials->state, all->groups + first,
                                                    end - first, all->costs + first);
    }
}

static bool is_bad(const search *s, double cost, double yardstick)
{
    return s->trials->margin ? cost > s->trials->margin * yardstick : isinf(cost);
}

/* Each has `size` suspects, as far as they go, starting at `next`. Sound nodes fill them, and make
 * a yardstick. */
static like_groups plan_groups(const search *s, size_t size, size_t next)
{
    like_groups all = {0};
    size_t next_sound = 0, whole = FB_MAX(size, 2), count = s->suspects.count;
    bool has_sound = s->sound.count >= whole;
    while (next < count || (!has_sound && all.count < FEWEST_GROUPS)) {
        fb_strings *group = add_group(&all);
        fill(group, has_sound ? FB_MIN(size, count - next) : whole, &s->suspects, &next);
        fill(group, whole, &s->sound, &next_sound);
    }
    if (has_sound && s->trials->margin)
        fill(add_group(&all), whole, &s->sound, &next_sound);
    return all;
}

static void narrow(search *s, size_t size, size_t first)
{
    FB_AUTO(like_groups) all = plan_groups(s, size, first);
    FB_AUTO(fb_map) cleared = {0};
    double least = INFINITY;
    size_t kept = 0;
    try_all(s, &all);
    for (size_t i = 0; i < all.count; i++)
        least = fmin(least, all.costs[i]);
    for (size_t i = 0; i < all.count; i++) {
        const fb_strings *group = &all.groups[i];
        bool bad = isinf(all.costs[i]) || is_bad(s, all.costs[i], least);
        for (size_t k = 0; !bad && k < group->count; k++)
            fb_map_add(&cleared, group->items[k]);
        if (bad && size == 1 && i < s->suspects.count)
            FB_PUSH(s->found.items, s->found.count,
                    (fb_culprit){group->items[0], .partner = group->items[1]});
    }
    for (size_t i = 0; i < s->suspects.count; i++)
        if (fb_map_find(&cleared, s->suspects.items[i]))
            FB_PUSH(s->sound.items, s->sound.count, s->suspects.items[i]);
        else
            s->suspects.items[kept++] = s->suspects.items[i];
    s->suspects.count = kept;
}

/* The same companions are tried with each culprit, and with a sound node. One stays only if it is
 * slow every time. */
static void confirm(search *s)
{
    size_t companions = FB_MIN(s->sound.count - 1, COMPANIONS), kept = 0;
    FB_AUTO(like_groups) all = {0};
    for (size_t i = 0; i <= s->found.count; i++) {
        fb_strings *group = add_group(&all);
        fill(group, companions, &s->sound, &(size_t){0});
        FB_PUSH(group->items, group->count,
                i ? (char *)s->found.items[i - 1].node : s->sound.items[companions]);
    }
    try_all(s, &all);
    for (size_t i = 0; i < s->found.count; i++) {
        fb_culprit own = s->found.items[i];
        own.with = all.costs[i + 1];
        own.without = all.costs[0];
        if (is_bad(s, own.with, own.without))
            s->found.items[kept++] = own;
    }
    s->found.count = kept;
}

/* A launch fails now and then on sound nodes too. */
static void fail_again(search *s)
{
    FB_AUTO(like_groups) all = {0};
    size_t kept = 0;
    for (const fb_culprit *own = s->found.items; own < s->found.items + s->found.count; own++)
        fill(add_group(&all), 2,
             &(fb_strings){(char *[]){(char *)own->node, (char *)own->partner}, 2}, &(size_t){0});
    try_all(s, &all);
    for (size_t i = 0; i < s->found.count; i++)
        if (isinf(all.costs[i]))
            s->found.items[kept++] = s->found.items[i];
    s->found.count = kept;
}

/* A node may only be far from the sound ones, or behind a slow uplink. Then it does well with a
 * neighbour in the list, which is likely to be on its switch. */
static void try_neighbours(search *s, const fb_strings *hosts)
{
    FB_AUTO(like_groups) all = {0};
    size_t kept = 0;
    fill(add_group(&all), 2, &s->sound, &(size_t){0});
    for (size_t i = 0; i < 2 * s->found.count; i++) {
        size_t place = (size_t)fb_strings_find(hosts, s->found.items[i / 2].node);
        fill(add_group(&all), 2, hosts, &(size_t){place + hosts->count - i % 2});
    }
    try_all(s, &all);
    for (size_t i = 0; i < s->found.count; i++)
        if (is_bad(s, fmin(all.costs[2 * i + 1], all.costs[2 * i + 2]), all.costs[0]))
            s->found.items[kept++] = s->found.items[i];
    s->found.count = kept;
}

fb_culprits fb_find_culprits(const fb_trials *trials, const fb_strings *hosts)
{
    search s = {.trials = trials};
    fill(&s.suspects, hosts->count, hosts, &(size_t){0});
    for (size_t size = hosts->count; size > 1 && s.suspects.count && !s.found.cut_short;) {
        size_t smaller = FB_MAX((size + PARTS - 1) / PARTS, s.sound.count ? 1 : 2);
        /* If nothing works anywhere, no node is to blame. */
        if (!s.sound.count && (smaller == size || hosts->count / smaller > MOST_GROUPS_IN_THE_DARK))
            break;
        narrow(&s, size = smaller, 0);
        /* The only sound pair may have failed by chance, or lie across two of those tried. */
        if (!s.sound.count && size == 2)
            narrow(&s, size, 1);
    }
    if (!trials->margin && s.found.count)
        fail_again(&s);
    for (int i = 0; trials->margin && s.found.count && i < CONFIRMATIONS; i++)
        confirm(&s);
    if (trials->margin && s.found.count)
        try_neighbours(&s, hosts);
    s.found.count = s.found.cut_short ? 0 : s.found.count;
    s.found.any_sound = s.sound.count > 0;
    free(s.suspects.items);
    free(s.sound.items);
    return s.found;
}

void fb_culprits_free(fb_culprits *culprits)
{
    free(culprits->items);
}
