#include "commands/run/rounds.h"

#include "base/clock.h"
#include "base/process.h"
#include "base/units.h"
#include "commands/run/isolate_nodes.h"
#include "commands/run/slow_nodes.h"
#include "stats/random.h"

#include <math.h>

enum { MOST_RELAUNCHES = 8 };

typedef struct loop {
    fb_runner *runner;
    const fb_watcher *watcher;
    fb_cell_group *groups;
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
    if (l->watcher && !fb_interrupted())
        l->watcher->launched(l->watcher->state, cell, result);
    return lost_nodes;
}

/* Repeats the launches without the nodes that they find to have failed. */
static fb_status launch(loop *l, const fb_cell_group *all, size_t round, fb_error *error)
{
    fb_runner *runner = l->runner;
    bool again = true, is_open = runner->plan->duration > 0 || l->watcher;
    runner->rounds = is_open ? 0 : launches_of(runner, all->cells[0]);
    for (int repeat = 0; again && !fb_interrupted() && repeat <= MOST_RELAUNCHES; repeat++) {
        FB_AUTO(fb_group_result) result = {0};
        fb_cell_group group = {0};
        for (size_t s = 0; s < all->count; s++)
            if (!fb_map_find(&l->unavailable, all->cells[s]->name))
                group.cells[group.count++] = all->cells[s];
        FB_TRY(fb_runner_launch(runner, &group, round, repeat, NULL, &result, error));
        l->seconds_before += result.resumed ? result.seconds : 0;
        again = false;
        for (size_t s = 0; s < group.count; s++)
            again |= must_repeat(l, group.cells[s], &result.launches[s]);
    }
    for (size_t s = 0; s < all->count; s++) {
        runner->progress.done++;
        runner->progress.guess_left -= all->cells[s]->seconds;
    }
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
    FB_AUTO_FREE int *order = fb_alloc(l->group_count, sizeof *order);
    fb_permutation(seed, order, l->group_count);
    /* Sweeps of the links go first: they find the nodes that the rest should avoid. */
    for (int sweeps = 1; sweeps >= 0; sweeps--) {
        for (size_t i = 0; i < l->group_count && !is_over(l); i++) {
            const fb_cell_group *group = &l->groups[order[i]];
            const fb_benchmark *benchmark = group->cells[0]->benchmark;
            size_t launches = launches_of(l->runner, group->cells[0]);
            bool is_sweep = benchmark && benchmark->columns.links;
            if (is_sweep == sweeps && (!launches || round < launches))
                FB_TRY(l->runner->plan->dry_run ? fb_runner_print(l->runner, group, error)
                                                : launch(l, group, round, error));
        }
    }
    return FB_OK;
}

fb_status fb_run_rounds(fb_runner *runner, const fb_watcher *watcher, fb_error *error)
{
    const fb_plan *plan = runner->plan;
    runner->on_failure = plan->purpose == FB_FOR_RUN ? fb_isolate_nodes : NULL;
    runner->on_first_success = plan->find_slow ? fb_find_slow_nodes : NULL;
    fb_progress *progress = &runner->progress;
    *progress = (fb_progress){.start = fb_now(), .duration = plan->duration};
    size_t rounds = plan->launches || plan->duration <= 0 || plan->dry_run ? 1 : SIZE_MAX;
    for (size_t i = 0; i < runner->matrix.count; i++) {
        size_t launches = launches_of(runner, &runner->matrix.cells[i]);
        rounds = FB_MAX(rounds, launches);
        progress->total += launches;
        progress->guess_left += runner->matrix.cells[i].seconds * (double)launches;
    }

    loop l = {.runner = runner, .watcher = watcher};
    uint64_t seed = plan->seed ? (uint64_t)plan->seed : 1;
    fb_status status =
        fb_group_cells(&runner->matrix, plan->take_turns, &l.groups, &l.group_count, error);
    for (size_t round = 0; !status && round < rounds && !is_over(&l); round++) {
        status = run_round(&l, round, &seed, error);
        if (!status && watcher && !fb_interrupted() &&
            watcher->has_answer(watcher->state, round + 1 == rounds))
            break;
    }
    fb_map_free(&l.unavailable);
    free(l.groups);
    if (!status && !watcher && !fb_interrupted())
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
    return fb_run_rounds(&runner, NULL, error);
}
