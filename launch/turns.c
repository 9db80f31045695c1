#include "launch/turns.h"

#include "base/clock.h"
#include "base/process.h"
#include "stats/random.h"

#include <inttypes.h>
#include <string.h>

enum { UNTRIED, TAKES_TURNS, ALTERNATES };

typedef struct group {
    fb_runner *runner;
    const char *name;
    fb_launch_order orders[FB_MOST_SIDES]; /* in the order of starting */
    int places[FB_MOST_SIDES];             /* in the order of turns */
    size_t count;
    uint64_t key;
    fb_entry *known; /* its `number` says how these sides fare */
} group;

const char *fb_obstacle_to_turns(const fb_launch_order *orders, size_t count)
{
    for (const fb_launch_order *own = orders; own < orders + count; own++) {
        if (!own->cell->benchmark)
            return "a command runs whole";
        if (own->cell->benchmark->own_launch || own->cell->benchmark->whole_fabric)
            return "this benchmark cannot be timed in slices";
        if (fb_strings_find(&own->cell->arguments, "--progress-thread") >= 0)
            return "a progress thread would run in the other side's turn";
        if (own->cell->build->row && own->cell->build->row->allots_cores)
            return "this launcher gives cores to one launch at a time";
        if (own->result->layout.ranks != orders->result->layout.ranks ||
            own->result->layout.nodes != orders->result->layout.nodes)
            return "the sides run on different nodes";
    }
    return NULL;
}

fb_strings fb_flags_for_turns(const fb_strings *common, fb_turn_order order)
{
    fb_strings flags = {0};
    if (common)
        fb_strings_add_all(&flags, common);
    fb_strings_add(&flags, "--turns=%" PRIx64 ":%d:%d", order.key, order.place, order.sides);
    return flags;
}

static fb_status start_together(group *g, fb_error *error)
{
    fb_strings flags[FB_MOST_SIDES];
    fb_launch_order orders[FB_MOST_SIDES];
    for (size_t i = 0; i < g->count; i++) {
        flags[i] = fb_flags_for_turns(g->orders[i].flags,
                                      (fb_turn_order){g->key, g->places[i], (int)g->count});
        orders[i] = g->orders[i];
        orders[i].flags = &flags[i];
    }
    fb_status status = fb_execute(g->runner, orders, g->count, error);
    for (size_t i = 0; i < g->count; i++)
        fb_strings_free(&flags[i]);
    return status;
}

static fb_status launch_alone(group *g, size_t index, fb_error *error)
{
    fb_launch_result *launch = g->orders[index].result;
    fb_launch_result fresh = {
        .outcome = FB_NO_OUTCOME, .hosts = launch->hosts, .layout = launch->layout};
    launch->hosts = (fb_strings){0};
    fb_launch_result_free(launch);
    *launch = fresh;
    return fb_execute(g->runner, &g->orders[index], 1, error);
}

static void alternate_from_now(group *g, const char *why)
{
    g->known->number = ALTERNATES;
    fb_progress_say(
        &g->runner->progress,
        "%s: the sides cannot take turns, so whole launches alternate, which is noisier: %s",
        g->name, why);
}

static bool all_ended_well(const group *g)
{
    bool well = true;
    for (size_t i = 0; i < g->count; i++)
        well &= g->orders[i].result->outcome == FB_LAUNCH_OK;
    return well;
}

/* Launches alone each side that only lost its partner. The first time, so too one that may have
 * lacked something which the other held. A crash, a hang or wrong data always stands. */
static fb_status recover(group *g, fb_error *error)
{
    FB_AUTO(fb_text) why = {0};
    for (size_t i = 0; i < g->count && !fb_interrupted(); i++) {
        const fb_launch_result *launch = g->orders[i].result;
        const char *message = launch->diagnosis.own_error,
                   *broken = strstr(message, FB_TURNS_BROKEN);
        bool may_be_crowded =
            g->known->number == UNTRIED &&
            (launch->outcome == FB_LAUNCH_ERROR || launch->outcome == FB_LAUNCH_UNAVAILABLE);
        if (broken ? launch->outcome == FB_LAUNCH_CORRUPT : !may_be_crowded)
            continue;
        if (!broken)
            why.length = 0;
        if (!why.length)
            fb_text_add(&why, "%s",
                        broken     ? broken + strlen(FB_TURNS_BROKEN)
                        : *message ? message
                                   : fb_json_get(launch->record, "signature"));
        FB_TRY(launch_alone(g, i, error));
    }
    if (all_ended_well(g) && g->known->number == UNTRIED)
        alternate_from_now(g, fb_text_get(&why));
    else if (all_ended_well(g))
        fb_progress_say(&g->runner->progress, "%s: one group was launched again without turns: %s",
                        g->name, fb_text_get(&why));
    return FB_OK;
}

/* The orders must be random, not merely balanced: the paired test rests on that. */
static group draw_orders(fb_runner *runner, const fb_launch_order *orders, size_t count)
{
    FB_AUTO(fb_text) names = {0};
    int starts[FB_MOST_SIDES];
    uint64_t random = fb_hash(&(double){fb_now()}, sizeof(double));
    group g = {runner, orders->cell->name, .count = count, .key = fb_random(&random)};
    if (runner->plan->seed)
        random = (uint64_t)runner->plan->seed ^ fb_hash(orders->stem, strlen(orders->stem));
    fb_permutation(&random, starts, count);
    fb_permutation(&random, g.places, count);
    for (size_t i = 0; i < count; i++) {
        g.orders[i] = orders[starts[i]];
        fb_text_add(&names, "%s\n", orders[i].cell->name);
    }
    g.known = fb_map_at(&runner->turns, fb_text_get(&names));
    return g;
}

fb_status fb_execute_as_pair(fb_runner *runner, const fb_launch_order *orders, size_t count,
                             fb_error *error)
{
    group g = draw_orders(runner, orders, count);
    if (!orders->cell->benchmark)
        g.known->number = ALTERNATES;
    if (g.known->number == UNTRIED && count > 1 && fb_obstacle_to_turns(orders, count))
        alternate_from_now(&g, fb_obstacle_to_turns(orders, count));
    double start = fb_now();
    bool together = g.known->number != ALTERNATES && count > 1;
    for (size_t i = 0; !together && i < count && !fb_interrupted(); i++)
        FB_TRY(launch_alone(&g, i, error));
    if (together)
        FB_TRY(start_together(&g, error));
    if (together && !all_ended_well(&g)) {
        together = false;
        FB_TRY(recover(&g, error));
    }
    for (size_t i = 0; i < count && !fb_interrupted(); i++)
        json_object_set_new(orders[i].result->record, "pair",
                            json_pack("{so,sb,sf}", "id", json_sprintf("%016" PRIx64, g.key),
                                      "took_turns", together, "seconds", fb_now() - start));
    if (together)
        g.known->number = TAKES_TURNS;
    return FB_OK;
}
