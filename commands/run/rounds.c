#include "commands/run/rounds.h"

#include "base/clock.h"
#include "base/escape.h"
#include "base/process.h"
#include "base/units.h"
#include "commands/run/isolate_nodes.h"
#include "launch/turns.h"
#include "stats/random.h"

#include <math.h>

enum { MOST_RELAUNCHES = 8 };

typedef struct loop {
    fb_runner *runner;
    fb_sides *groups; /* with --take-turns */
    size_t group_count;
    fb_map unavailable;    /* cells that there is no point in launching again */
    double seconds_before; /* spent on earlier launches in this folder */
} loop;

/* 0 where only a duration limits them. */
static size_t launches_of(const fb_runner *runner, const fb_cell *cell)
{
    if (cell->launches)
        return cell->launches;
    if (runner->plan->launches || runner->plan->duration > 0)
        return (size_t)runner->plan->launches;
    return cell->benchmark && cell->benchmark->whole_fabric ? 1 : runner->matrix.has_sides ? 20 : 5;
}

static bool must_repeat(loop *l, const fb_cell *cell, const fb_launch_result *result)
{
    bool lost_nodes = json_object_get(result->record, "failed_nodes") != NULL;
    if (result->outcome == FB_LAUNCH_UNAVAILABLE && !lost_nodes)
        fb_map_add(&l->unavailable, cell->name);
    return lost_nodes;
}

static void count_done(loop *l, const fb_cell *cell)
{
    l->runner->progress.done++;
    l->runner->progress.guess_left -= cell->seconds;
}

/* Repeats the launch without the nodes that it finds to have failed. */
static fb_status launch(loop *l, const fb_cell *cell, size_t round, fb_error *error)
{
    bool again = !fb_map_find(&l->unavailable, cell->name);
    l->runner->rounds = l->runner->plan->duration > 0 ? 0 : launches_of(l->runner, cell);
    for (int repeat = 0; again && !fb_interrupted() && repeat <= MOST_RELAUNCHES; repeat++) {
        FB_AUTO(fb_launch_result) result = {0};
        FB_TRY(fb_runner_launch(l->runner, cell, round, repeat, &result, error));
        again = must_repeat(l, cell, &result);
        if (result.resumed)
            l->seconds_before += fmax(fb_json_get_real(result.record, "seconds"), 0);
    }
    count_done(l, cell);
    return FB_OK;
}

/* The same for sides that take turns. */
static fb_status launch_group(loop *l, const fb_sides *all, size_t round, fb_error *error)
{
    l->runner->rounds = launches_of(l->runner, all->cells[0]);
    bool again = true;
    for (int repeat = 0; again && !fb_interrupted() && repeat <= MOST_RELAUNCHES; repeat++) {
        FB_AUTO(fb_sides_result) result = {0};
        fb_sides sides = {0};
        for (size_t s = 0; s < all->count; s++)
            if (!fb_map_find(&l->unavailable, all->cells[s]->name))
                sides.cells[sides.count++] = all->cells[s];
        if (sides.count)
            FB_TRY(fb_launch_sides(l->runner, &sides, round, repeat, NULL, &result, error));
        again = false;
        for (size_t s = 0; s < sides.count; s++)
            again |= must_repeat(l, sides.cells[s], &result.launches[s]);
    }
    for (size_t s = 0; s < all->count; s++)
        count_done(l, all->cells[s]);
    return FB_OK;
}

static fb_status print_command(const loop *l, const fb_cell *cell, fb_error *error)
{
    fb_rank_layout layout;
    FB_TRY(fb_place(cell, &l->runner->hosts, &layout, error));
    FB_AUTO(fb_strings) words = fb_command_for(cell, &layout, NULL);
    FB_AUTO_FREE char *line = fb_shell_line(&words);
    puts(line);
    return FB_OK;
}

static bool is_over(const loop *l)
{
    const fb_progress *progress = &l->runner->progress;
    return fb_interrupted() || l->unavailable.count == l->runner->matrix.count ||
           (progress->duration > 0 &&
            l->seconds_before + fb_now() - progress->start >= progress->duration);
}

static fb_status run_round(loop *l, size_t round, uint64_t *seed, fb_error *error)
{
    const fb_matrix *matrix = &l->runner->matrix;
    bool dry = l->runner->plan->dry_run;
    size_t count = l->groups ? l->group_count : matrix->count;
    FB_AUTO_FREE int *order = fb_alloc(count, sizeof *order);
    fb_permutation(seed, order, count);
    /* Sweeps of the links go first: they find the nodes that the rest should avoid. */
    for (int sweeps = 1; sweeps >= 0; sweeps--) {
        for (size_t i = 0; i < count && !is_over(l); i++) {
            const fb_sides *sides = l->groups ? &l->groups[order[i]] : NULL;
            const fb_cell *cell = sides ? sides->cells[0] : &matrix->cells[order[i]];
            size_t launches = launches_of(l->runner, cell);
            bool is_sweep = cell->benchmark && cell->benchmark->columns.links;
            if (is_sweep != sweeps || (launches && round >= launches))
                continue;
            if (sides)
                FB_TRY(dry ? fb_print_sides(l->runner, sides, error)
                           : launch_group(l, sides, round, error));
            else
                FB_TRY(dry ? print_command(l, cell, error) : launch(l, cell, round, error));
        }
    }
    return FB_OK;
}

fb_status fb_run_rounds(fb_runner *runner, fb_error *error)
{
    const fb_plan *plan = runner->plan;
    runner->on_failure = plan->purpose == FB_FOR_RUN ? fb_isolate_nodes : NULL;
    fb_progress *progress = &runner->progress;
    *progress = (fb_progress){.start = fb_now(), .duration = plan->duration};
    size_t rounds = plan->launches || plan->duration <= 0 || plan->dry_run ? 1 : SIZE_MAX;
    for (size_t i = 0; i < runner->matrix.count; i++) {
        size_t launches = launches_of(runner, &runner->matrix.cells[i]);
        rounds = FB_MAX(rounds, launches);
        progress->total += launches;
        progress->guess_left += runner->matrix.cells[i].seconds * (double)launches;
    }

    loop l = {.runner = runner};
    uint64_t seed = plan->seed ? (uint64_t)plan->seed : 1;
    fb_status status = plan->take_turns
                           ? fb_group_sides(&runner->matrix, &l.groups, &l.group_count, error)
                           : FB_OK;
    for (size_t round = 0; !status && round < rounds && !is_over(&l); round++)
        status = run_round(&l, round, &seed, error);
    fb_map_free(&l.unavailable);
    free(l.groups);
    if (!status && !fb_interrupted())
        fb_report_resumed(runner);
    if (!status && plan->dry_run)
        printf("# %zu launches of %zu cells, in about %s\n",
               FB_MAX(progress->total, runner->matrix.count), runner->matrix.count,
               fb_duration_word(progress->total ? progress->guess_left : plan->duration).text);
    return status;
}

fb_status fb_run_plan(fb_plan *plan, fb_error *error)
{
    FB_AUTO(fb_runner) runner = {0};
    FB_TRY(fb_runner_open(&runner, plan, error));
    return fb_run_rounds(&runner, error);
}
