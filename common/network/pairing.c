/* Finds pairs whose paths cross a given part, and rounds of them that cross every cable. */
#include "network/survey_state.h"
#include "stats/random.h"

enum { MOST_TRIED = 64 };

typedef struct choice {
    fb_survey_state *survey;
    int part;
    fb_pair_worth *worth;
    void *state;
    int best;
    fb_link_ends pair;
} choice;

/* False if the way there is taken, which then holds for all other ends of that leaf too. */
static bool consider(choice *c, int from, int to)
{
    const fb_survey_state *s = c->survey;
    const bool *focus = s->plan->focus;
    fb_fabric_path forth, back;
    if (from == to || fb_is_busy(&s->taken, from) || (focus && !focus[from] && !focus[to]))
        return true;
    fb_find_path(s->fabric, from, to, &forth);
    if (!fb_is_clear(&s->taken, &forth))
        return false;
    fb_find_path(s->fabric, to, from, &back);
    int worth = fb_is_clear(&s->taken, &back) ? c->worth(c->state, c->part, &forth, &back) : -1;
    if (worth > c->best) {
        c->best = worth;
        c->pair = (fb_link_ends){(uint32_t)from, (uint32_t)to};
    }
    return true;
}

static void consider_crossing(choice *c, fb_crossing crossing)
{
    const fb_end_group *leaf = &c->survey->fabric->groups[crossing.leaf];
    size_t first = fb_random(&c->survey->random) % leaf->count;
    for (size_t i = 0; !fb_is_busy(&c->survey->taken, crossing.to) &&
                       i < FB_MIN(leaf->count, MOST_TRIED) &&
                       consider(c, leaf->ends[(first + i) % leaf->count], crossing.to);)
        i++;
}

/* Its own switch first, and then ends anywhere. */
static void consider_partners(choice *c, int end, bool receives)
{
    const fb_fabric *fabric = c->survey->fabric;
    const fb_end_group *leaf =
        fabric->leaves[end] == FB_NO_GROUP ? NULL : &fabric->groups[fabric->leaves[end]];
    for (int anywhere = !leaf; anywhere < 2 && !fb_is_busy(&c->survey->taken, end); anywhere++) {
        size_t count = anywhere ? (size_t)fabric->ends : leaf->count,
               first = fb_random(&c->survey->random) % count, tried = FB_MIN(count, MOST_TRIED);
        for (size_t i = 0; i < tried; i++) {
            size_t at = (first + i * count / tried) % count;
            int partner = anywhere ? (int)at : leaf->ends[at];
            consider(c, receives ? partner : end, receives ? end : partner);
        }
    }
}

bool fb_choose_pair(fb_survey_state *s, int part, fb_pair_worth *worth, void *state,
                    fb_link_ends *pair)
{
    const fb_fabric *fabric = s->fabric;
    fb_part_kind kind = fb_kind_of_part(fabric, part);
    int index = part - fabric->first_part[kind];
    choice c = {s, part, worth, state, .best = -1};
    if (kind == FB_OWN_CABLE)
        consider_partners(&c, index / 2, index % 2);
    if (kind == FB_HIDDEN_ROUTE)
        consider_crossing(&c, (fb_crossing){index / fabric->ends, index % fabric->ends});
    for (size_t i = 0; kind == FB_CABLE && !s->taken.flows[part] &&
                       i < FB_MIN(s->crossings.counts[index], FB_CROSSINGS_KEPT);
         i++)
        consider_crossing(&c, s->crossings.kept[index][i]);
    *pair = c.pair;
    return c.best >= 0;
}

/* `state` says, by part, what is yet to be crossed. */
static int count_wanted(void *state, FB_UNUSED int part, const fb_fabric_path *forth,
                        const fb_fabric_path *back)
{
    const bool *wanted = state;
    int count = 0;
    for (const fb_fabric_path *path = forth; path; path = path == forth ? back : NULL)
        FB_ALONG(own, path)
    count += wanted[own];
    /* A short path takes fewer cables from the others. */
    return FB_MOST_PARTS * (count + 1) - forth->count;
}

static void cross(fb_survey_state *s, int a, int b, bool *wanted)
{
    fb_fabric_path path;
    fb_join_round(s, a, b, 0);
    for (int back = 0; back < 2; back++) {
        fb_find_path(s->fabric, back ? b : a, back ? a : b, &path);
        FB_ALONG(part, &path)
        wanted[part] = false;
    }
}

/* Without routes, each leaf sends to every end of one other. A subnet manager spreads those ends
 * over the uplinks, so that crosses most cables, though nobody knows which. */
static bool *find_wanted(const fb_survey_state *s)
{
    const fb_fabric *fabric = s->fabric;
    const int *first = fabric->first_part;
    bool *wanted = fb_alloc(fb_part_count(fabric), sizeof *wanted);
    for (int part = 0; part < first[FB_UPLINKS]; part++)
        wanted[part] = part < first[FB_CABLE] || s->crossings.counts[part - first[FB_CABLE]];
    size_t leaves =
        fabric->knowledge == FB_KNOWS_ROUTES && !s->crossings.unrouted ? 0 : fabric->leaf_count;
    for (size_t leaf = 0; leaves > 1 && leaf < leaves; leaf++) {
        size_t other = (leaf ^ 1) < leaves ? leaf ^ 1 : 0;
        for (int back = 0; back < 2 && first[FB_PART_KINDS] > first[FB_HIDDEN_ROUTE]; back++) {
            const fb_end_group *target = &fabric->groups[back ? leaf : other];
            for (size_t i = 0; i < target->count; i++) {
                fb_fabric_path path;
                fb_find_path(fabric, fabric->groups[back ? other : leaf].ends[0], target->ends[i],
                             &path);
                FB_ALONG(part, &path)
                wanted[part] |= part >= first[FB_HIDDEN_ROUTE];
            }
        }
    }
    return wanted;
}

size_t fb_plan_cover(fb_survey_state *s, fb_readings **rounds)
{
    const fb_fabric *fabric = s->fabric;
    FB_AUTO_FREE bool *wanted = find_wanted(s);
    size_t count = 0;
    /* Neighbours first. They show each end's own cable with no other in the way. */
    for (const fb_end_group *leaf = fabric->groups; leaf < fabric->groups + fabric->leaf_count;
         leaf++)
        for (size_t i = 0; i + 1 < leaf->count; i += 2)
            cross(s, leaf->ends[i], leaf->ends[i + 1], wanted);
    for (;; fb_leave_round(s)) {
        fb_link_ends pair;
        fb_readings planned = {0};
        for (int part = fabric->first_part[FB_PART_KINDS]; part-- > 0;)
            if (wanted[part] && fb_choose_pair(s, part, count_wanted, wanted, &pair))
                cross(s, (int)pair.from, (int)pair.to, wanted);
        for (size_t i = 0; i < s->round.count; i++)
            FB_PUSH(planned.items, planned.count, s->round.items[i]);
        if (!planned.count)
            return count;
        FB_PUSH(*rounds, count, planned);
    }
}
