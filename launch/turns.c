#include "launch/turns.h"

#include "base/clock.h"
#include "base/escape.h"
#include "base/files.h"
#include "launch/runner_steps.h"

#include "stats/random.h"

#include <inttypes.h>
#include <math.h>
#include <string.h>

enum { UNTRIED, TAKES_TURNS, ALTERNATES };

typedef struct group {
    fb_runner *runner;
    const fb_sides *sides;
    const fb_strings *flags;
    fb_launch_result *launches;
    fb_strings stems;
    uint64_t key;
    int starts[FB_MOST_SIDES], places[FB_MOST_SIDES]; /* the orders of starting and of turns */
    fb_entry *known;                                  /* its `number` says how these sides fare */
} group;

static void group_free(group *g)
{
    fb_strings_free(&g->stems);
}

fb_status fb_group_sides(const fb_matrix *matrix, fb_sides **groups, size_t *count, fb_error *error)
{
    FB_AUTO(fb_map) keys = {0};
    FB_AUTO(fb_strings) axes = {0};
    *groups = NULL;
    *count = 0;
    for (size_t i = 0; i < matrix->side_axes.count; i++)
        if (!fb_list_has("transport,device", matrix->side_axes.items[i]))
            fb_strings_add(&axes, "%s", matrix->side_axes.items[i]);
    if (!axes.count)
        fb_strings_add_all(&axes, &matrix->side_axes);
    if (!axes.count)
        return fb_fail(error, FB_USAGE,
                       "there are no sides to compare; give two values to --ucx, --build, --api, "
                       "--transport or one --env name");
    for (const fb_cell *cell = matrix->cells; cell < matrix->cells + matrix->count; cell++) {
        json_auto_t *rest = json_copy(cell->axes);
        for (size_t i = 0; i < axes.count; i++)
            json_object_del(rest, axes.items[i]);
        FB_AUTO_FREE char *key = fb_json_line(rest);
        size_t index = fb_map_at(&keys, key)->index;
        if (index >= *count)
            FB_PUSH(*groups, *count, (fb_sides){0});
        fb_sides *sides = &(*groups)[index];
        if (sides->count == FB_MOST_SIDES)
            return fb_fail(error, FB_USAGE,
                           "at most %d sides can take turns; compare fewer at a time",
                           FB_MOST_SIDES);
        sides->cells[sides->count++] = cell;
    }
    return FB_OK;
}

void fb_sides_result_free(fb_sides_result *result)
{
    for (size_t s = 0; s < FB_MOST_SIDES; s++)
        fb_launch_result_free(&result->launches[s]);
}

/* Why these can be known beforehand not to take turns, or NULL. */
static const char *obstacle(const fb_sides *sides, const fb_launch_result *launches)
{
    for (size_t s = 0; s < sides->count; s++) {
        const fb_cell *cell = sides->cells[s];
        const fb_rank_layout *own = &launches[s].layout, *first = &launches->layout;
        if (cell->benchmark->own_launch || cell->benchmark->whole_fabric)
            return "this benchmark cannot be timed in slices";
        if (fb_strings_find(&cell->arguments, "--progress-thread") >= 0)
            return "a progress thread would run in the other side's turn";
        if (own->ranks != first->ranks || own->nodes != first->nodes)
            return "the sides run on different nodes";
    }
    return NULL;
}

static fb_strings flags_for(const fb_strings *common, fb_turn_order order)
{
    fb_strings flags = {0};
    if (common)
        fb_strings_add_all(&flags, common);
    fb_strings_add(&flags, "--turns=%" PRIx64 ":%d:%d", order.key, order.place, order.sides);
    return flags;
}

fb_status fb_print_sides(const fb_runner *runner, const fb_sides *sides, fb_error *error)
{
    fb_launch_result launches[FB_MOST_SIDES] = {0};
    for (size_t s = 0; s < sides->count; s++)
        FB_TRY(fb_place(sides->cells[s], &runner->hosts, &launches[s].layout, error));
    bool together = sides->count > 1 && !obstacle(sides, launches);
    for (size_t s = 0; s < sides->count; s++) {
        FB_AUTO(fb_strings) flags = flags_for(NULL, (fb_turn_order){1, (int)s, (int)sides->count});
        launches[s].layout.shares_cores = together;
        FB_AUTO(fb_strings) words =
            fb_command_for(sides->cells[s], &launches[s].layout, together ? &flags : NULL);
        FB_AUTO_FREE char *line = fb_shell_line(&words);
        printf("%s%s\n", line, !together ? "" : s + 1 < sides->count ? " &" : "; wait");
    }
    return FB_OK;
}

/* Two of Open MPI 4's launchers that start at once may remove each other's session folder. */
static fb_status give_own_session(const fb_cell *cell, fb_pending *pending, fb_scratch *folder,
                                  fb_error *error)
{
    fb_strings words = {0};
    if (!fb_starts_with(fb_json_get(cell->build->stack, "mpi"), "Open MPI 4") ||
        cell->build->kind != FB_OPEN_MPI || strchr(pending->words.items[0], '='))
        return FB_OK;
    FB_TRY(fb_scratch_open(folder, error));
    fb_strings_add(&words, "env");
    fb_strings_add(&words, "OMPI_MCA_orte_top_session_dir=%s", folder->path);
    fb_strings_add_all(&words, &pending->words);
    fb_strings_free(&pending->words);
    pending->words = words;
    pending->process.argv = words.items;
    return FB_OK;
}

static fb_status start_together(group *g, fb_error *error)
{
    size_t count = g->sides->count;
    fb_pending pending[FB_MOST_SIDES] = {0};
    fb_process processes[FB_MOST_SIDES];
    fb_ending endings[FB_MOST_SIDES];
    fb_scratch sessions[FB_MOST_SIDES] = {0};
    fb_status status = FB_OK;
    for (size_t i = 0; !status && i < count; i++) {
        int s = g->starts[i];
        FB_AUTO(fb_strings) flags =
            flags_for(g->flags, (fb_turn_order){g->key, g->places[s], (int)count});
        g->launches[s].layout.shares_cores = true;
        status = fb_runner_prepare(g->runner, g->sides->cells[s], &flags, g->stems.items[s],
                                   &g->launches[s], &pending[i], error);
        if (!status)
            status = give_own_session(g->sides->cells[s], &pending[i], &sessions[i], error);
        processes[i] = pending[i].process;
    }
    if (!status)
        fb_run_processes(processes, count, endings);
    for (size_t i = 0; i < count; i++) {
        int s = g->starts[i];
        if (!status)
            fb_runner_conclude(g->runner, g->sides->cells[s], &pending[i], &endings[i],
                               &g->launches[s]);
        fb_pending_free(&pending[i]);
        fb_scratch_free(&sessions[i]);
    }
    return status;
}

static fb_status launch_alone(group *g, int side, fb_error *error)
{
    fb_launch_result *launch = &g->launches[side];
    fb_launch_result fresh = {
        .outcome = FB_NO_OUTCOME, .hosts = launch->hosts, .layout = launch->layout};
    launch->hosts = (fb_strings){0};
    fb_launch_result_free(launch);
    *launch = fresh;
    launch->layout.shares_cores = false;
    return fb_runner_execute(g->runner, g->sides->cells[side], g->flags, g->stems.items[side],
                             launch, error);
}

static void alternate_from_now(group *g, const char *why)
{
    g->known->number = ALTERNATES;
    fb_progress_say(
        &g->runner->progress,
        "%s: the sides cannot take turns, so whole launches alternate, which is noisier: %s",
        g->sides->cells[0]->name, why);
}

static bool all_ended_well(const group *g)
{
    bool well = true;
    for (size_t s = 0; s < g->sides->count; s++)
        well &= g->launches[s].outcome == FB_LAUNCH_OK;
    return well;
}

/* Launches alone each side that only lost its partner. The first time, so too one that may have
 * lacked something which the other held. A crash, a hang or wrong data always stands. */
static fb_status recover(group *g, fb_error *error)
{
    FB_AUTO(fb_text) why = {0};
    for (size_t i = 0; i < g->sides->count && !fb_interrupted(); i++) {
        const fb_launch_result *launch = &g->launches[g->starts[i]];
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
        FB_TRY(launch_alone(g, g->starts[i], error));
    }
    if (all_ended_well(g) && g->known->number == UNTRIED)
        alternate_from_now(g, fb_text_get(&why));
    else if (all_ended_well(g))
        fb_progress_say(&g->runner->progress, "%s: one group was launched again without turns: %s",
                        g->sides->cells[0]->name, fb_text_get(&why));
    return FB_OK;
}

static fb_status launch_anew(group *g, size_t round, fb_error *error)
{
    const fb_sides *sides = g->sides;
    for (size_t s = 0; s < sides->count; s++)
        if (!fb_runner_place(g->runner, sides->cells[s], &g->launches[s]))
            return FB_OK;
    /* The orders must be random, not merely balanced: the paired test rests on that. */
    uint64_t random = fb_hash(&(double){fb_now()}, sizeof(double));
    g->key = fb_random(&random);
    if (g->runner->plan->seed)
        random =
            (uint64_t)g->runner->plan->seed ^ fb_hash(g->stems.items[0], strlen(g->stems.items[0]));
    fb_permutation(&random, g->starts, sides->count);
    fb_permutation(&random, g->places, sides->count);
    if (g->known->number == UNTRIED && sides->count > 1 && obstacle(sides, g->launches))
        alternate_from_now(g, obstacle(sides, g->launches));

    double start = fb_now();
    bool together = g->known->number != ALTERNATES && sides->count > 1;
    fb_progress_begin(&g->runner->progress, fb_json_get(sides->cells[0]->axes, "benchmark"));
    for (size_t i = 0; !together && i < sides->count && !fb_interrupted(); i++)
        FB_TRY(launch_alone(g, g->starts[i], error));
    if (together)
        FB_TRY(start_together(g, error));
    if (together && !all_ended_well(g)) {
        together = false;
        FB_TRY(recover(g, error));
    }
    if (fb_interrupted())
        return FB_OK;
    for (size_t s = 0; s < sides->count; s++)
        json_object_set_new(g->launches[s].record, "pair",
                            json_pack("{so,sb,sf}", "id", json_sprintf("%016" PRIx64, g->key),
                                      "took_turns", together, "seconds", fb_now() - start));
    if (together)
        g->known->number = TAKES_TURNS;
    for (size_t s = 0; s < sides->count; s++)
        FB_TRY(fb_runner_store(g->runner, sides->cells[s], round, g->stems.items[s],
                               &g->launches[s], error));
    return FB_OK;
}

static const json_t *pair_of(const fb_launch_result *launch)
{
    return json_object_get(launch->record, "pair");
}

/* The group counts only if all its launches are there. */
static fb_status find_group(group *g, size_t round, int repeat, bool *whole, fb_error *error)
{
    *whole = true;
    for (size_t s = 0; s < g->sides->count; s++) {
        FB_AUTO_FREE char *stem = NULL;
        FB_TRY(fb_runner_find(g->runner, g->sides->cells[s], round, repeat, &stem, &g->launches[s],
                              error));
        fb_strings_add(&g->stems, "%s", stem);
        if (g->launches[s].resumed && !pair_of(&g->launches[s]))
            return fb_fail(error, FB_USAGE,
                           "%s holds launches that did not take turns; choose another folder",
                           g->runner->plan->folder);
        *whole &= g->launches[s].resumed && !strcmp(fb_json_get(pair_of(&g->launches[s]), "id"),
                                                    fb_json_get(pair_of(g->launches), "id"));
    }
    for (size_t s = 0; !*whole && s < g->sides->count; s++) {
        if (g->launches[s].resumed)
            FB_TRY(fb_runner_set_aside(g->runner, g->stems.items[s], "unpaired",
                                       "has lost the launch that it was paired with", error));
        fb_launch_result_free(&g->launches[s]);
        g->launches[s] = (fb_launch_result){.outcome = FB_NO_OUTCOME};
    }
    return FB_OK;
}

fb_status fb_launch_sides(fb_runner *runner, const fb_sides *sides, size_t round, int repeat,
                          const fb_strings *flags, fb_sides_result *result, fb_error *error)
{
    FB_AUTO(fb_text) names = {0};
    *result = (fb_sides_result){0};
    for (size_t s = 0; s < sides->count; s++)
        fb_text_add(&names, "%s\n", sides->cells[s]->name);
    FB_AUTO(group) g = {.runner = runner,
                        .sides = sides,
                        .flags = flags,
                        .launches = result->launches,
                        .known = fb_map_at(&runner->turns, fb_text_get(&names))};
    FB_TRY(find_group(&g, round, repeat, &result->resumed, error));
    if (!result->resumed)
        FB_TRY(launch_anew(&g, round, error));
    result->took_turns = fb_json_get_flag(pair_of(result->launches), "took_turns");
    result->seconds = fmax(fb_json_get_real(pair_of(result->launches), "seconds"), 0);
    for (size_t s = 0; s < sides->count; s++) {
        if (fb_interrupted())
            result->launches[s].outcome = FB_NO_OUTCOME;
        fb_runner_learn(runner, &result->launches[s]);
    }
    return FB_OK;
}
