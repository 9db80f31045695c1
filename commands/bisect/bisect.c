#include "commands/bisect/bisect.h"

#include "base/files.h"
#include "base/process.h"
#include "base/units.h"

#include <math.h>
#include <string.h>

#define LARGEST_THRESHOLD 0.9

void fb_bisect_free(fb_bisect *b)
{
    for (size_t i = 0; i < b->step_count; i++) {
        fb_step_free(b->steps[i]);
        free(b->steps[i]);
    }
    free(b->steps);
    free(b->followed);
    fb_strings_free(&b->unexplained);
    fb_revisions_free(&b->revisions);
}

/* A mistake in a flag must not wait for two builds. */
static fb_status check_benchmarks(const fb_plan *plan, fb_error *error)
{
    FB_AUTO(fb_matrix) matrix = {0};
    fb_plan bare = *plan;
    bare.ucx.count = 0;
    bare.builds.count = plan->builds.count == 1;
    bare.dry_run = true;
    /* A revision may bring programs of its own, so ours need not start. */
    return fb_matrix_build(&matrix, &bare, error) == FB_USAGE ? FB_USAGE : FB_OK;
}

fb_status fb_bisect_open(fb_bisect *b, const fb_plan *plan, fb_error *error)
{
    *b = (fb_bisect){0};
    if (!plan->soaks && plan->launches)
        return fb_fail(error, FB_USAGE,
                       "--launches needs --soak; a search for a slowdown takes as "
                       "many launches as it needs");
    FB_TRY(fb_plan_refuse_axes(plan, "ucx,build", error));
    FB_TRY(fb_revisions_list(&b->revisions, plan, error));
    b->bad = b->revisions.count - 1;
    return check_benchmarks(plan, error);
}

static fb_status take_step(fb_bisect *b, fb_step request, const fb_step **taken, fb_error *error)
{
    fb_step *step = fb_alloc(1, sizeof *step);
    *step = request;
    FB_PUSH(b->steps, b->step_count, step);
    *taken = step;
    FB_TRY(fb_step_run(b->revisions.plan, step, error));
    FB_AUTO_FREE char *evidence = fb_step_evidence(step);
    fprintf(stderr, "%s against %s: %s (%s)\n", step->sides[1]->label, step->sides[0]->label,
            fb_step_verdict(step), evidence);
    return FB_OK;
}

static fb_status did_not_run(const fb_step *step, size_t side, fb_error *error)
{
    fb_outcome outcome = step->outcomes[side];
    return fb_fail(
        error, fb_exit_status(outcome), "%s did not run: %.600s. %sTo try again, remove %s",
        step->sides[side]->label, step->failures[side],
        outcome == FB_LAUNCH_UNAVAILABLE ? ""
                                         : "--soak looks for the revision where failures began. ",
        step->folder);
}

static bool does_not_load(fb_outcome outcome)
{
    return outcome == FB_LAUNCH_UNAVAILABLE || outcome == FB_LAUNCH_ERROR;
}

/* An end of a list that does not load gives way to its neighbour. That is not done with commits,
 * where a wrong --make would have every one built. */
static fb_status compare_ends(fb_bisect *b, fb_error *error)
{
    const fb_plan *plan = b->revisions.plan;
    while (b->good < b->bad) {
        fb_revision *ends[] = {b->revisions.items[b->good], b->revisions.items[b->bad]};
        for (size_t s = 0; s < 2; s++) {
            FB_TRY(fb_revision_prepare(&b->revisions, ends[s], true, error));
            if (ends[s]->skipped && plan->git)
                return fb_fail(error, FB_UNAVAILABLE, "--%s cannot be tested: %s",
                               s ? "bad" : "good", ends[s]->skipped);
        }
        b->good += ends[0]->skipped != NULL;
        b->bad -= ends[1]->skipped != NULL;
        if (ends[0]->skipped || ends[1]->skipped)
            continue;
        FB_TRY(take_step(
            b,
            (fb_step){
                FB_STEP_ENDS, {ends[0], ends[1]}, &plan->benchmarks, .threshold = plan->threshold},
            &b->ends, error));
        if (b->ends->answer != FB_GATE_FAILED)
            return FB_OK;
        size_t s = b->ends->outcomes[0] == FB_LAUNCH_OK;
        if (!does_not_load(b->ends->outcomes[s]) || b->ends->outcomes[!s] != FB_LAUNCH_OK)
            return did_not_run(b->ends, s, error);
        fb_revision_skip(ends[s], "%s", b->ends->failures[s]);
    }
    return fb_fail(error, FB_UNAVAILABLE, "fewer than two of the revisions can be tested");
}

static char *row_name(const fb_match *match, const fb_change *change)
{
    if (change->size < 0)
        return fb_copy(match->name);
    return fb_format("%s at %s", match->name, fb_size_word((uint64_t)change->size).text);
}

/* The plan's benchmarks, narrowed to the rows that are slower at the bad end, or to `only`. */
static fb_strings narrow(const fb_bisect *b, const fb_change *only)
{
    const fb_plan *plan = b->revisions.plan;
    const fb_comparison *ends = &b->ends->gate.comparison;
    fb_strings narrowed = {0};
    for (size_t k = 0; k < plan->benchmarks.count; k++) {
        FB_AUTO(fb_cell) cell = {0};
        FB_AUTO(fb_strings) sizes = {0};
        fb_error checked_before;
        fb_cell_set_benchmark(&cell, plan, plan->benchmarks.items[k], &checked_before);
        for (const fb_match *match = ends->matches; match < ends->matches + ends->match_count;
             match++) {
            for (size_t i = 0; i < match->count; i++) {
                const fb_change *row = &match->changes[i];
                FB_AUTO_FREE char *size = fb_format("%lld", (long long)row->size);
                if (!strcmp(match->base->series->benchmark, cell.benchmark->name) &&
                    (only ? row == only : row->verdict == FB_SLOWER))
                    fb_strings_add_once(&sizes, size);
            }
        }
        fb_strings_sort(&sizes);
        FB_AUTO_FREE char *list = fb_strings_join(&sizes, ",");
        bool has_sizes =
            cell.benchmark->sizes.kind == FB_SIZE_RANGE && fb_cell_takes(&cell, "sizes");
        if (sizes.count)
            fb_strings_add(&narrowed, has_sizes ? "%s --sizes=%s" : "%s%.0s",
                           plan->benchmarks.items[k], list);
    }
    return narrowed;
}

/* The middle steps measure only the row whose slowdown is surest, and ask whether a revision has
 * half of it. So a small change on the way is not taken for a large one. */
static fb_strings follow_clearest_row(fb_bisect *b, double *threshold)
{
    const fb_comparison *ends = &b->ends->gate.comparison;
    const fb_change *clearest = NULL;
    double best = 0;
    for (const fb_match *match = ends->matches; match < ends->matches + ends->match_count;
         match++) {
        for (const fb_change *row = match->changes; row < match->changes + match->count; row++) {
            fb_slowdown slowdown = fb_slowdown_of(match, row);
            double sure = fmax(slowdown.least, 1);
            if (row->verdict != FB_SLOWER || sure <= best)
                continue;
            best = sure;
            clearest = row;
            *threshold = fmin(fabs(sqrt(row->ratio) - 1), LARGEST_THRESHOLD);
            free(b->followed);
            b->followed = row_name(match, row);
        }
    }
    fprintf(stderr, "Following %s.\n", b->followed);
    return narrow(b, clearest);
}

/* Both are drawn towards a half, so that no one launch can decide a step. */
static void estimate_rates(const fb_step *ends, double rates[2])
{
    rates[0] = ((double)ends->failed[0] + 0.25) / ((double)ends->launches[0] + 1);
    rates[1] = ((double)ends->failed[1] + 0.25) / ((double)ends->launches[1] + 1);
    rates[1] -= (rates[1] - rates[0]) / 4; /* stopping early flatters the difference */
}

/* The one nearest to the middle that is not skipped, or 0. */
static size_t next_place(const fb_bisect *b)
{
    long best = 0, twice_middle = (long)(b->good + b->bad);
    for (long i = (long)b->good + 1; i < (long)b->bad; i++)
        if (!b->revisions.items[i]->skipped &&
            (!best || labs(2 * i - twice_middle) < labs(2 * best - twice_middle)))
            best = i;
    return (size_t)best;
}

static fb_status halve(fb_bisect *b, fb_step request, fb_error *error)
{
    for (size_t place; (place = next_place(b));) {
        const fb_step *step;
        fb_revision *revision = request.sides[1] = b->revisions.items[place];
        FB_TRY(fb_revision_prepare(&b->revisions, revision, false, error));
        if (revision->skipped)
            continue;
        FB_TRY(take_step(b, request, &step, error));
        if (step->outcomes[0] != FB_LAUNCH_OK)
            return did_not_run(step, 0, error);
        if (step->answer == FB_GATE_FAILED)
            fb_revision_skip(revision, "%s", step->failures[1]);
        else if (step->answer == FB_GATE_UNDECIDED ? step->leans_bad
                                                   : step->answer == FB_GATE_FOUND)
            b->bad = place;
        else
            b->good = place;
    }
    return FB_OK;
}

static fb_status search(fb_bisect *b, fb_error *error)
{
    const fb_plan *plan = b->revisions.plan;
    fb_step request = {FB_STEP_MIDDLE, {b->ends->sides[0]}, .benchmarks = &plan->benchmarks};
    FB_AUTO(fb_strings) row = {0};
    if (plan->soaks) {
        estimate_rates(b->ends, request.rates);
    } else {
        row = follow_clearest_row(b, &request.threshold);
        request.benchmarks = &row;
    }
    for (size_t added = 1; added;) {
        FB_TRY(halve(b, request, error));
        size_t before = b->revisions.count;
        if (b->bad == b->good + 1)
            FB_TRY(fb_revisions_open_merge(&b->revisions, b->bad, error));
        added = b->revisions.count - before;
        b->bad += added;
    }
    return FB_OK;
}

static void find_unexplained(fb_bisect *b)
{
    FB_AUTO(fb_map) slower = {0};
    const fb_step *steps[] = {b->ends, b->confirmation};
    FB_AUTO_FREE double *least = fb_alloc(b->ends->gate.comparison.rows + 1, sizeof *least);
    for (size_t s = 0; s < 2; s++) {
        const fb_comparison *comparison = &steps[s]->gate.comparison;
        for (size_t m = 0; m < comparison->match_count; m++) {
            const fb_match *match = &comparison->matches[m];
            for (size_t i = 0; i < match->count; i++) {
                fb_slowdown slowdown = fb_slowdown_of(match, &match->changes[i]);
                FB_AUTO_FREE char *name = row_name(match, &match->changes[i]);
                const fb_entry *row = fb_map_find(&slower, name);
                if (!s && match->changes[i].verdict == FB_SLOWER)
                    least[fb_map_at(&slower, name)->index] = slowdown.least;
                else if (s && row &&
                         slowdown.most * (1 + steps[s]->threshold / 2) < least[row->index])
                    fb_strings_add(&b->unexplained, "%s", name);
            }
        }
    }
}

/* On fresh launches, since the steps that led here were chosen by their own results. */
static fb_status confirm(fb_bisect *b, fb_error *error)
{
    const fb_plan *plan = b->revisions.plan;
    FB_AUTO(fb_strings) rows = plan->soaks ? (fb_strings){0} : narrow(b, NULL);
    fb_step request = {FB_STEP_CONFIRM,
                       {b->revisions.items[b->good], b->revisions.items[b->bad]},
                       plan->soaks ? &plan->benchmarks : &rows,
                       .threshold = plan->threshold};
    FB_TRY(take_step(b, request, &b->confirmation, error));
    if (b->confirmation->answer == FB_GATE_FAILED)
        return did_not_run(b->confirmation, b->confirmation->outcomes[0] == FB_LAUNCH_OK, error);
    if (b->confirmation->answer == FB_GATE_FOUND && b->bad == b->good + 1)
        b->answer = FB_BISECT_FOUND;
    find_unexplained(b);
    return FB_OK;
}

fb_status fb_bisect_run(fb_bisect *b, fb_error *error)
{
    FB_AUTO_CLOSE int lock = -1;
    FB_TRY(fb_folder_lock(b->revisions.plan->folder, &lock, error));
    fb_catch_interrupts();
    FB_TRY(compare_ends(b, error));
    if (b->ends->answer == FB_GATE_FOUND) {
        FB_TRY(search(b, error));
        return confirm(b, error);
    }
    bool whole_range = b->bad - b->good + 1 == b->revisions.count;
    if (b->ends->answer == FB_GATE_RULED_OUT && whole_range)
        b->answer = FB_BISECT_NO_CHANGE;
    return FB_OK;
}
