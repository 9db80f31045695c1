/* The retests of a sweep. A part that has only been crossed slowly gets pairs that cross it with
 * sound parts alone, until it is seen at full rate or given up. Then the pairs are retested whose
 * poor figures no such part explains. */
#include "network/yardstick.h"
#include "stats/random.h"

#include <math.h>

/* Under this share of poor figures, the pairs of a round are not in each other's way. */
#define QUIET 0.05
/* A slow part accounts for a figure that is at most this much worse than its best. */
#define EXPLAINED 1.1
enum { CALIBRATIONS = 3, LINKS_TO_CONVICT = 3, LISTED_PER_END = 16, FRUITLESS_ROUNDS = 64 };
/* A poor pair weighs against a part: fully if it crossed no other in doubt, and else a little. */
enum { GIVEN_UP = 12, SOLE_DOUBT = 6, ONE_DOUBT_OF_SEVERAL = 2, ONE_OF_MANY_CABLES = 1 };

typedef struct part_state {
    float best; /* the lowest cost of any path across it, over the limit; 0 if there was none */
    uint8_t weight;
    bool reported;
} part_state;

/* A pair that is being retested in one metric. */
typedef struct suspect {
    int a, b;
    bool bandwidth;
    bool was_alone, is_notable; /* of the figure that made it suspect */
    /* Its retests go beside any others, or beside those that seem to be out of its way. Once one is
     * poor there, it has the fabric to itself. */
    enum { SOLITARY, KEEPS_CLEAR, MAY_SHARE } company;
    double excess;
    int left, made, poor;
} suspect;

typedef struct settling {
    fb_survey_state *s;
    fb_yardstick yardstick;
    part_state *parts;
    suspect *open, *optional;
    size_t open_count, optional_count;
    int (*tallies)[2]; /* by end: the pairs whose latency was bad, and the others */
} settling;

static double excess_of(const settling *t, const fb_reading *r, int cost, bool notable)
{
    const double(*limits)[FB_LENGTHS] = notable ? t->yardstick.notable : t->yardstick.limit;
    return r->costs[cost] /
           limits[cost != FB_LATENCY_COST][fb_path_length(t->s->fabric, r->a, r->b)];
}

static void path_of(const settling *t, const fb_reading *r, int cost, fb_fabric_path *path)
{
    fb_find_path(t->s->fabric, cost == FB_BACK_COST ? r->b : r->a,
                 cost == FB_BACK_COST ? r->a : r->b, path);
}

static bool is_in_doubt(const settling *t, int part)
{
    return t->parts[part].best > 1;
}

static bool is_given_up(const settling *t, int part)
{
    return is_in_doubt(t, part) && t->parts[part].weight >= GIVEN_UP;
}

static void weigh(settling *t, int part, int weight)
{
    t->parts[part].weight = (uint8_t)FB_MIN(t->parts[part].weight + weight, GIVEN_UP);
}

static void take_in(settling *t, size_t first)
{
    const fb_fabric *fabric = t->s->fabric;
    fb_fabric_path path;
    for (const fb_reading *r = t->s->all.items + first; r < t->s->all.items + t->s->all.count;
         r++) {
        for (int cost = FB_FORTH_COST; cost < FB_COSTS && !isnan(r->costs[cost]); cost++) {
            float excess = (float)excess_of(t, r, cost, false);
            path_of(t, r, cost, &path);
            /* No pair is chosen for a switch or its uplinks, so all that cross them count. */
            bool counts = first && r->alone && excess > 1 && !is_in_doubt(t, path.parts[0]) &&
                          !is_in_doubt(t, path.parts[1]);
            FB_ALONG(part, &path)
            {
                fb_part_kind kind = fb_kind_of_part(fabric, part);
                if (!t->parts[part].best || excess < t->parts[part].best)
                    t->parts[part].best = excess;
                if (counts && (kind == FB_UPLINKS || kind == FB_CROSSBAR))
                    weigh(t, part, ONE_OF_MANY_CABLES);
            }
        }
    }
}

/* Where every figure of a kind may have collided, a few alone show what the full rate is. */
static fb_status calibrate(fb_survey_state *s, fb_error *error)
{
    size_t count = s->all.count, shared[FB_LENGTHS] = {0}, met[FB_LENGTHS] = {0};
    fb_reading chosen[FB_LENGTHS * CALIBRATIONS];
    size_t chosen_count = 0;
    for (size_t i = 0; i < 2 * count; i++) {
        const fb_reading *r = &s->all.items[i % count];
        int length = fb_path_length(s->fabric, r->a, r->b);
        if (r->alone || isnan(r->costs[FB_BACK_COST]))
            continue;
        if (i < count)
            shared[length]++;
        else if (met[length]++ % (shared[length] / CALIBRATIONS + 1) == 0)
            chosen[chosen_count++] = *r;
    }
    for (size_t i = 0; i < chosen_count; i++) {
        fb_join_round(s, chosen[i].a, chosen[i].b, FB_TAKES_BANDWIDTH);
        FB_TRY(fb_take_round(s, FB_UNSCHEDULED, error));
    }
    return FB_OK;
}

/* Those that a pair can be chosen for, but for `except`. */
static int count_doubts(const settling *t, const fb_fabric_path *path, int except)
{
    int count = 0;
    FB_ALONG(part, path)
    {
        fb_part_kind kind = fb_kind_of_part(t->s->fabric, part);
        count +=
            part != except && is_in_doubt(t, part) && kind != FB_UPLINKS && kind != FB_CROSSBAR;
    }
    return count;
}

/* It should cross no other part in doubt. The way back may as well clear up some. */
static int worth_as_witness(void *state, int part, const fb_fabric_path *forth,
                            const fb_fabric_path *back)
{
    const settling *t = state;
    int doubts = 0;
    FB_ALONG(other, forth)
    {
        if (other != part && is_given_up(t, other))
            return -1;
        doubts += other != part && is_in_doubt(t, other);
    }
    bool is_stale =
        fb_was_retested(t->s, forth->parts[0] / 2, back->parts[0] / 2, FB_TAKES_BANDWIDTH);
    /* Among equals chance decides, or two parts in doubt might only ever be crossed together. */
    return 256 * (FB_MOST_PARTS - doubts) + 128 * !is_stale + 64 * (count_doubts(t, back, -1) > 0) +
           4 * FB_MAX(15 - forth->count, 0) + (int)(fb_random(&t->s->random) % 4);
}

static bool is_pursued(const settling *t, int part)
{
    return is_in_doubt(t, part) && !is_given_up(t, part);
}

typedef struct witness {
    int part, weight;
} witness;

/* The parts of one kind that are in doubt. */
typedef struct pursuit {
    int *parts, *waiting; /* the latter for the fabric to be quiet */
    size_t count, next, waiting_count;
    witness *chosen; /* by pair of the round */
} pursuit;

static bool add_witness(settling *t, pursuit *p, int part)
{
    fb_link_ends pair;
    fb_fabric_path path;
    if (!is_pursued(t, part) || !fb_choose_pair(t->s, part, worth_as_witness, t, &pair))
        return false;
    fb_find_path(t->s->fabric, (int)pair.from, (int)pair.to, &path);
    p->chosen[t->s->round.count] =
        (witness){part, count_doubts(t, &path, part) ? ONE_DOUBT_OF_SEVERAL : SOLE_DOUBT};
    fb_join_round(t->s, (int)pair.from, (int)pair.to, FB_TAKES_BANDWIDTH);
    return true;
}

static void choose_witnesses(settling *t, pursuit *p)
{
    size_t patience = 64 + 16 * t->s->fabric->leaf_count, misses = 0;
    for (; p->waiting_count; p->waiting_count--)
        if (add_witness(t, p, p->waiting[p->waiting_count - 1]))
            return;
    for (size_t i = 0; i < p->count && (!t->s->round.count || misses < patience); i++) {
        int part = p->parts[p->next++ % p->count];
        if (is_pursued(t, part))
            misses = add_witness(t, p, part) ? 0 : misses + 1;
    }
}

static void pursuit_free(pursuit *p)
{
    free(p->parts);
    free(p->waiting);
    free(p->chosen);
}

/* They are shuffled, so that no leaf meets only one other. */
static fb_status pursue_parts(settling *t, fb_part_kind kind, bool *any, fb_error *error)
{
    fb_survey_state *s = t->s;
    FB_AUTO(pursuit) p = {.chosen = fb_alloc((size_t)s->fabric->ends, sizeof(witness))};
    for (int part = s->fabric->first_part[kind]; part < s->fabric->first_part[kind + 1]; part++) {
        if (!is_pursued(t, part))
            continue;
        FB_PUSH(p.parts, p.count, part);
        size_t other = fb_random(&s->random) % p.count;
        p.parts[p.count - 1] = p.parts[other];
        p.parts[other] = part;
    }
    for (choose_witnesses(t, &p); s->round.count; choose_witnesses(t, &p)) {
        size_t first = s->all.count;
        FB_TRY(fb_take_round(s, FB_UNSCHEDULED, error));
        take_in(t, first);
        for (const witness *own = p.chosen; first < s->all.count; first++, own++)
            if (s->all.items[first].alone)
                weigh(t, own->part, own->weight);
            else if (is_in_doubt(t, own->part))
                FB_PUSH(p.waiting, p.waiting_count, own->part);
        *any = true;
    }
    return FB_OK;
}

static fb_status report(const settling *t, int a, int b, const char *status, char *detail,
                        fb_error *error)
{
    fb_status written = t->s->surveyor->report(t->s->surveyor->state, a, b, status, detail, error);
    free(detail);
    return written;
}

/* The part that was given up and accounts for the figure, or -1. Of a collision nothing more can be
 * learnt. */
static int slow_part_of(const settling *t, const fb_reading *r, int cost)
{
    fb_fabric_path path;
    path_of(t, r, cost, &path);
    FB_ALONG(part, &path)
    if (is_given_up(t, part) &&
        (!r->alone || excess_of(t, r, cost, false) < EXPLAINED * t->parts[part].best))
        return part;
    return -1;
}

static int worst_first(const void *a, const void *b)
{
    return FB_ORDER(((const suspect *)b)->excess, ((const suspect *)a)->excess);
}

static void keep_worst(settling *t, size_t most)
{
    fb_sort(t->optional, t->optional_count, sizeof(suspect), worst_first);
    t->optional_count = FB_MIN(t->optional_count, most);
}

/* Leaves `found` as it is, or raises its excess to that of a figure that nothing explains. */
static fb_status look_at(settling *t, const fb_reading *r, int cost, suspect *found,
                         fb_error *error)
{
    double excess = excess_of(t, r, cost, false);
    if (!(excess > 1))
        return FB_OK;
    bool is_notable = excess_of(t, r, cost, true) > 1;
    int part = found->bandwidth ? slow_part_of(t, r, cost) : -1;
    if (part < 0) {
        found->excess = fmax(found->excess, excess);
        found->is_notable |= is_notable;
    }
    if (part < 0 || !is_notable || !r->alone || t->parts[part].reported ||
        fb_kind_of_part(t->s->fabric, part) == FB_HIDDEN_ROUTE)
        return FB_OK;
    t->parts[part].reported = true;
    FB_AUTO_FREE char *name = fb_part_name(t->s->fabric, part, t->s->plan->names);
    return report(t, r->a, r->b, "bad",
                  fb_format("it fell short of the rest, as did every link through %s", name),
                  error);
}

static bool is_quiet(const settling *t)
{
    size_t shared = 0, poor = 0;
    for (const fb_reading *r = t->s->all.items; r < t->s->all.items + t->s->all.count; r++) {
        shared += !r->alone;
        poor += !r->alone && excess_of(t, r, FB_FORTH_COST, false) > 1 &&
                slow_part_of(t, r, FB_FORTH_COST) < 0;
    }
    return shared && (double)poor < QUIET * (double)shared;
}

/* Where pairs do collide, those figures are too many to retest, and their parts vouch for them. */
static fb_status list_suspects(settling *t, bool bandwidth, fb_error *error)
{
    const fb_survey_state *s = t->s;
    FB_AUTO(fb_link_set) opened = {0};
    size_t most = LISTED_PER_END * (size_t)s->fabric->ends;
    bool quiet = !bandwidth || is_quiet(t);
    for (const fb_reading *r = s->all.items; r < s->all.items + s->all.count; r++) {
        suspect found = {r->a, r->b, bandwidth, .was_alone = r->alone,
                         .company = quiet ? MAY_SHARE : KEEPS_CLEAR};
        fb_link_ends pair = {(uint32_t)r->a, (uint32_t)r->b};
        for (int cost = bandwidth; cost < (bandwidth ? FB_COSTS : 1); cost++)
            FB_TRY(look_at(t, r, cost, &found, error));
        if (!found.excess || fb_link_set_has(&opened, pair))
            continue;
        found.left = quiet || r->alone ? s->plan->retests : 1;
        if (quiet || r->alone) {
            fb_link_set_add(&opened, pair);
            FB_PUSH(t->open, t->open_count, found);
        } else if (!fb_was_retested(s, r->a, r->b, FB_TAKES_BANDWIDTH)) {
            FB_PUSH(t->optional, t->optional_count, found);
        }
        if (t->optional_count == 2 * most)
            keep_worst(t, most);
    }
    keep_worst(t, most);
    return FB_OK;
}

static bool is_convicted(const settling *t, int end)
{
    return t->tallies[end][0] >= LINKS_TO_CONVICT && t->tallies[end][0] > 2 * t->tallies[end][1];
}

/* Adds those that fit to the round, and lists them in `chosen`. The list has the strictest first,
 * and the others would spoil the round for those. */
static void choose_suspects(settling *t, suspect *list, size_t count, suspect **chosen)
{
    fb_survey_state *s = t->s;
    for (suspect *own = list; own < list + count; own++) {
        if (!own->bandwidth && !own->made && (is_convicted(t, own->a) || is_convicted(t, own->b)))
            own->left = 0;
        if (!own->left || fb_is_busy(&s->taken, own->a) || fb_is_busy(&s->taken, own->b) ||
            (own->bandwidth && own->company != list->company) ||
            (own->company == KEEPS_CLEAR && !fb_pair_fits(&s->taken, own->a, own->b)) ||
            (own->company == SOLITARY && !fb_pair_is_alone(&s->taken, own->a, own->b)))
            continue;
        chosen[s->round.count] = own;
        fb_join_round(s, own->a, own->b, own->bandwidth ? FB_TAKES_BANDWIDTH : FB_TAKES_LATENCY);
    }
}

/* A pair that has fallen short alone gets all its retests, so that one lucky figure cannot end
 * them. While its attempts disagree and most are poor, it gets up to as many again. */
static fb_status count_retest(settling *t, suspect *own, const fb_reading *r, fb_error *error)
{
    int retests = t->s->plan->retests;
    bool poor = false;
    for (int cost = own->bandwidth; cost < (own->bandwidth ? FB_COSTS : 1); cost++)
        poor |= !(excess_of(t, r, cost, false) <= 1);
    own->left--;
    if (poor && own->bandwidth && !r->alone) {
        own->company = SOLITARY;
        own->left = FB_MAX(own->left, 1);
        return FB_OK;
    }
    own->made++;
    own->poor += poor;
    own->left = own->poor ? FB_MAX(retests - own->made, 0) : own->left;
    int passed = own->made - own->poor;
    if (!own->left && passed && passed <= own->poor + own->was_alone && own->made < 2 * retests)
        own->left = 1;
    if (own->left)
        return FB_OK;
    bool is_bad = own->poor == own->made;
    for (int side = 0; side < 2 && !own->bandwidth; side++)
        t->tallies[side ? own->b : own->a][!is_bad]++;
    if (!own->is_notable)
        return FB_OK;
    return report(t, own->a, own->b,
                  is_bad                        ? "bad"
                  : own->poor || own->was_alone ? "unstable"
                                                : "slow-under-load",
                  fb_format("it fell short of the rest, and again in %d of %d retests alone",
                            own->poor, own->made),
                  error);
}

static int strictest_first(const void *first, const void *second)
{
    const suspect *a = first, *b = second;
    return a->company != b->company       ? FB_ORDER(a->company, b->company)
           : a->bandwidth != b->bandwidth ? b->bandwidth - a->bandwidth
           : a->made != b->made           ? b->made - a->made
                                          : worst_first(a, b);
}

/* Until none is left, or until `patience` rounds in a row have confirmed nothing. */
static fb_status retest_pairs(settling *t, suspect *list, size_t count, size_t patience,
                              fb_error *error)
{
    fb_survey_state *s = t->s;
    FB_AUTO_FREE suspect **chosen = fb_alloc((size_t)s->fabric->ends, sizeof(suspect *));
    for (size_t fruitless = 0; count && fruitless++ < patience;) {
        size_t kept = 0, first = s->all.count;
        fb_sort(list, count, sizeof *list, strictest_first);
        choose_suspects(t, list, count, chosen);
        FB_TRY(fb_take_round(s, FB_UNSCHEDULED, error));
        for (size_t i = first; i < s->all.count; i++) {
            FB_TRY(count_retest(t, chosen[i - first], &s->all.items[i], error));
            fruitless = chosen[i - first]->poor ? 0 : fruitless;
        }
        for (size_t i = 0; i < count; i++)
            if (list[i].left)
                list[kept++] = list[i];
        count = kept;
    }
    return FB_OK;
}

static void settling_free(settling *t)
{
    free(t->parts);
    free(t->open);
    free(t->optional);
    free(t->tallies);
}

fb_status fb_settle(fb_survey_state *s, fb_error *error)
{
    if (!s->all.count)
        return FB_OK;
    FB_TRY(calibrate(s, error));
    FB_AUTO(settling) t = {s, fb_find_yardstick(s),
                           fb_alloc(fb_part_count(s->fabric), sizeof(part_state)),
                           .tallies = fb_alloc((size_t)s->fabric->ends, sizeof *t.tallies)};
    take_in(&t, 0);
    /* A witness that falls short casts doubt on the parts that it is the first to cross. */
    for (bool any = true; any;) {
        any = false;
        FB_TRY(pursue_parts(&t, FB_OWN_CABLE, &any, error));
        FB_TRY(pursue_parts(&t, FB_CABLE, &any, error));
        FB_TRY(pursue_parts(&t, FB_HIDDEN_ROUTE, &any, error));
    }
    FB_TRY(list_suspects(&t, false, error));
    FB_TRY(list_suspects(&t, true, error));
    FB_TRY(retest_pairs(&t, t.open, t.open_count, SIZE_MAX, error));
    return retest_pairs(&t, t.optional, t.optional_count, FRUITLESS_ROUNDS, error);
}
