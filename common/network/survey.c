/* The rounds of a sweep: first every pair or every cable, then what is unproven, then the load. */
#include "network/survey_state.h"
#include "records/schedule.h"
#include "stats/random.h"

#include <math.h>

enum { NEIGHBOURLY_LOADS = 2, MOST_ATTEMPTS = 255 };

static char *key_of(int a, int b, unsigned takes)
{
    return fb_format("%d %d %u", FB_MIN(a, b), FB_MAX(a, b), takes);
}

bool fb_was_retested(const fb_survey_state *s, int a, int b, unsigned takes)
{
    FB_AUTO_FREE char *key = s->retested.count ? key_of(a, b, takes) : NULL;
    return key && fb_map_find(&s->retested, key);
}

static fb_reading first_attempt(int a, int b)
{
    return (fb_reading){.a = FB_MIN(a, b),
                        .b = FB_MAX(a, b),
                        .takes = FB_TAKES_LATENCY | FB_TAKES_BANDWIDTH,
                        .costs = {NAN, NAN, NAN}};
}

/* A latency takes nothing from the cables between switches. */
static void occupy(fb_survey_state *s, const fb_reading *pair, int change)
{
    if (pair->takes & FB_TAKES_BANDWIDTH)
        fb_add_pair(&s->taken, pair->a, pair->b, change);
    else
        fb_add_flow(&s->taken, &(fb_fabric_path){{2 * pair->a, 2 * pair->b}, 2, FB_EXACT}, change);
}

static void add_to_round(fb_survey_state *s, fb_reading pair)
{
    occupy(s, &pair, 1);
    FB_PUSH(s->round.items, s->round.count, pair);
}

void fb_join_round(fb_survey_state *s, int a, int b, unsigned takes)
{
    fb_reading pair = first_attempt(a, b);
    if (fb_link_set_has(&s->measured, (fb_link_ends){(uint32_t)pair.a, (uint32_t)pair.b})) {
        FB_AUTO_FREE char *key = key_of(a, b, takes);
        size_t attempt = ++fb_map_at(&s->retested, key)->number;
        pair.attempt = FB_MIN(attempt, MOST_ATTEMPTS);
        pair.takes = takes;
    }
    add_to_round(s, pair);
}

void fb_leave_round(fb_survey_state *s)
{
    for (; s->round.count; s->round.count--)
        occupy(s, &s->round.items[s->round.count - 1], -1);
}

fb_status fb_take_round(fb_survey_state *s, int number, fb_error *error)
{
    fb_reading *pairs = s->round.items;
    size_t count = s->round.count, at_once = s->plan->serial ? 1 : count;
    for (fb_reading *pair = pairs; pair && pair < pairs + count; pair++) {
        occupy(s, pair, -1);
        pair->alone = s->plan->serial || fb_pair_is_alone(&s->taken, pair->a, pair->b);
        occupy(s, pair, 1);
    }
    fb_leave_round(s);
    for (size_t first = 0; first < count; first += at_once)
        FB_TRY(s->surveyor->measure(s->surveyor->state, pairs + first, at_once, number, error));
    for (size_t i = 0; i < count; i++) {
        fb_link_set_add(&s->measured, (fb_link_ends){(uint32_t)pairs[i].a, (uint32_t)pairs[i].b});
        FB_PUSH(s->all.items, s->all.count, pairs[i]);
    }
    return FB_OK;
}

/* In the fabric's order each leaf faces one or two others, which a fat tree's routes spread over
 * all its uplinks. */
static fb_readings pairs_of_round(const fb_survey_state *s, int round)
{
    const bool *focus = s->plan->focus;
    const int *order = s->fabric->order;
    fb_readings pairs = {0};
    for (int place = 0; place < s->fabric->ends; place++) {
        int other = fb_partner(s->fabric->ends, round, place);
        if (other > place && (!focus || focus[order[place]] || focus[order[other]]))
            FB_PUSH(pairs.items, pairs.count, first_attempt(order[place], order[other]));
    }
    return pairs;
}

static bool must_wait(const fb_survey_state *s, fb_reading pair)
{
    fb_fabric_path path;
    if (s->fabric->knowledge != FB_KNOWS_ROUTES)
        return false;
    fb_find_path(s->fabric, pair.a, pair.b, &path);
    return path.known == FB_EXACT && !fb_pair_fits(&s->taken, pair.a, pair.b);
}

/* Pairs whose routes are known to collide go one after the other. Uses `pairs` up. */
static fb_status take_pairs(fb_survey_state *s, fb_readings pairs, int number, fb_error *error)
{
    while (pairs.count) {
        size_t waiting = 0;
        for (size_t i = 0; i < pairs.count; i++)
            if (must_wait(s, pairs.items[i]))
                pairs.items[waiting++] = pairs.items[i];
            else
                add_to_round(s, pairs.items[i]);
        pairs.count = waiting;
        FB_TRY(fb_take_round(s, number, error));
    }
    return FB_OK;
}

/* A later pass has the same pairs in the same order. Of each figure the worst stays. */
static void fold_in(fb_readings *all, size_t first_new, size_t *next_old)
{
    for (size_t i = first_new; i < all->count; i++, ++*next_old)
        for (int cost = 0; cost < FB_COSTS; cost++)
            all->items[*next_old].costs[cost] =
                fmaxf(all->items[*next_old].costs[cost], all->items[i].costs[cost]);
    all->count = first_new;
}

/* `cover` is NULL for the rounds of all pairs, whose `numbers` are shuffled. */
static fb_status take_passes(fb_survey_state *s, const fb_readings *cover, const int *numbers,
                             int64_t rounds, fb_error *error)
{
    bool more = false;
    size_t next_old = 0;
    for (int64_t done = 0; rounds && (done < rounds || more);) {
        int64_t at = done % rounds;
        int number = cover ? FB_UNSCHEDULED : numbers[at];
        fb_readings pairs = cover ? (fb_readings){0} : pairs_of_round(s, number);
        for (size_t i = 0; cover && i < cover[at].count; i++)
            FB_PUSH(pairs.items, pairs.count, cover[at].items[i]);
        size_t before = s->all.count;
        fb_status status = take_pairs(s, pairs, number, error);
        free(pairs.items);
        FB_TRY(status);
        next_old = at ? next_old : 0;
        if (done++ >= rounds)
            fold_in(&s->all, before, &next_old);
        FB_TRY(s->surveyor->end_round(s->surveyor->state, number, done / rounds, &more, error));
    }
    return FB_OK;
}

static fb_status take_first_attempts(fb_survey_state *s, fb_error *error)
{
    const fb_survey_plan *plan = s->plan;
    fb_readings *cover = NULL;
    int64_t all =
        plan->covers_cables ? (int64_t)fb_plan_cover(s, &cover) : fb_round_count(s->fabric->ends);
    FB_AUTO_FREE int *numbers = fb_alloc((size_t)all, sizeof *numbers);
    fb_permutation(&s->random, numbers, (size_t)all);
    bool samples = plan->rounds && !plan->focus && !cover;
    fb_status status =
        take_passes(s, cover, numbers, samples ? FB_MIN(plan->rounds, all) : all, error);
    for (int64_t i = 0; cover && i < all; i++)
        free(cover[i].items);
    free(cover);
    return status;
}

static void pair_up(const fb_end_group *senders, const fb_end_group *receivers, fb_readings *pairs)
{
    for (size_t i = 0; i < FB_MIN(senders->count, receivers->count); i++)
        FB_PUSH(pairs->items, pairs->count,
                (fb_reading){.a = senders->ends[i], .b = receivers->ends[i]});
}

/* All ends of a leaf send to those of one other. In the first two rounds that is its neighbour on
 * either side, which leaves the higher switches out. In the rest it is across the fabric. */
static void add_load_pairs(const fb_fabric *fabric, const int *leaves, size_t round,
                           fb_readings *pairs)
{
    size_t count = fabric->leaf_count, half = count / 2;
    for (size_t i = 0; i < half; i++) {
        size_t from = round < NEIGHBOURLY_LOADS ? 2 * i + round : i,
               to = round < NEIGHBOURLY_LOADS
                        ? from + 1
                        : count - half + (i + (round - NEIGHBOURLY_LOADS) * (half + 1) / 2) % half;
        pair_up(&fabric->groups[leaves[from]], &fabric->groups[leaves[to % count]], pairs);
    }
}

static fb_status load_uplinks(fb_survey_state *s, fb_error *error)
{
    const fb_fabric *fabric = s->fabric;
    FB_AUTO_FREE int *leaves = fb_alloc(fabric->leaf_count, sizeof *leaves);
    size_t count = 0, rounds = NEIGHBOURLY_LOADS + 1 + (fabric->group_count > fabric->leaf_count);
    fb_status status = FB_OK;
    for (int i = 0; i < fabric->ends; i++) {
        int leaf = fabric->leaves[fabric->order[i]];
        if (leaf != FB_NO_GROUP && (!count || leaves[count - 1] != leaf))
            leaves[count++] = leaf;
    }
    for (size_t round = 0; !status && count > 1 && round < rounds; round++) {
        fb_readings pairs = {0};
        add_load_pairs(fabric, leaves, round, &pairs);
        if (pairs.count > 1)
            status = s->surveyor->load(s->surveyor->state, pairs.items, pairs.count, error);
        free(pairs.items);
    }
    return status;
}

static void list_latencies(const void *source, fb_take_latency *take, void *state)
{
    const fb_readings *all = source;
    for (const fb_reading *r = all->items; r && r < all->items + all->count; r++)
        if (!isnan(r->costs[FB_LATENCY_COST]))
            take(state, r->a, r->b, r->costs[FB_LATENCY_COST]);
}

static void fb_survey_state_free(fb_survey_state *s)
{
    free(s->all.items);
    free(s->round.items);
    fb_link_set_free(&s->measured);
    fb_map_free(&s->retested);
    fb_crossings_free(&s->crossings);
    fb_occupancy_free(&s->taken);
}

fb_status fb_survey(fb_fabric *fabric, const fb_survey_plan *plan, const fb_surveyor *surveyor,
                    fb_error *error)
{
    FB_AUTO(fb_survey_state) s = {fabric, plan, surveyor, plan->seed,
                                  .taken = fb_occupancy_of(fabric)};
    if (fabric->knowledge == FB_KNOWS_ROUTES)
        s.crossings = fb_find_crossings(fabric, NULL);
    FB_TRY(take_first_attempts(&s, error));
    if (!fabric->knowledge) {
        fb_infer_switches(fabric, list_latencies, &s.all);
        fb_occupancy_free(&s.taken);
        s.taken = fb_occupancy_of(fabric);
        for (fb_reading *r = s.all.items; r && r < s.all.items + s.all.count; r++)
            r->alone |= fb_path_length(fabric, r->a, r->b) == FB_SAME_SWITCH;
    }
    if (plan->retests)
        FB_TRY(fb_settle(&s, error));
    return plan->serial ? FB_OK : load_uplinks(&s, error);
}
