#include "commands/tune/screen.h"

#include "base/process.h"
#include "commands/gate/alike_sides.h"
#include "results/model/results.h"
#include "stats/summary.h"

#include <math.h>
#include <string.h>

enum { FEW_SIZES = 8, SMALL_SIZE = 1024, FINALISTS = 3 };
#define FIRST_LOOK "20ms"
#define IN_TURNS "0.005"
#define CLEAR_LOSS 0.15
#define CLEAR_LOSS_ALONE 0.7 /* beyond the drift between launches that do not take turns */

void fb_screen_free(fb_screen *screen)
{
    for (size_t r = 0; r < screen->row_count; r++)
        free(screen->rows[r].key);
    free(screen->rows);
    free(screen->ranks);
    fb_strings_free(&screen->transports);
}

void fb_candidate_drop(fb_candidate *candidate, const char *format, ...)
{
    FB_FORMATTED(why, format);
    if (!candidate->dropped)
        candidate->dropped = fb_copy(why);
}

fb_cell fb_candidate_cell(const fb_candidate *candidate, const fb_cell *cell, const char *stage)
{
    fb_cell variant = fb_cell_variant(cell, stage, candidate->name);
    for (size_t i = 0; i < candidate->settings.count; i++) {
        FB_AUTO_FREE char *name = fb_pair_name(candidate->settings.items[i]);
        fb_cell_add_setting(&variant, name, fb_pair_value(candidate->settings.items[i]));
    }
    return variant;
}

static char *row_key(const fb_curve *curve, const fb_row *row)
{
    return fb_format("%s %s %lld", curve->series->benchmark, curve->metric, (long long)row->size);
}

/* What makes a launch worthless, or NULL. Otherwise it is loaded. The caller frees the text. */
static char *load(const fb_launch_result *launch, fb_results *results)
{
    fb_error error;
    const char *message = fb_json_get(launch->record, "message");
    if (!launch->record)
        return fb_copy("too few nodes remain");
    if (launch->outcome != FB_LAUNCH_OK)
        return fb_format("%s (see %s)",
                         *message ? message : fb_json_get(launch->record, "signature"),
                         fb_json_get(launch->record, "log"));
    if (fb_results_load(results, &(fb_strings){(char **)&launch->path, 1}, &error))
        return fb_copy(error.text);
    for (size_t i = 0; i < results->sample_count; i++)
        if (fb_sample_fault(&results->samples[i]))
            return fb_format("a figure %s", fb_sample_fault(&results->samples[i]));
    return NULL;
}

static char *idle_setting(const fb_candidate *candidate, const fb_results *results)
{
    char *why = NULL;
    for (size_t i = 0; !why && i < candidate->settings.count; i++) {
        FB_AUTO_FREE char *name = fb_pair_name(candidate->settings.items[i]);
        why = fb_why_setting_did_nothing(name, results);
    }
    return why;
}

static fb_status launch(fb_screen *screen, const fb_candidate *const *sides, size_t count,
                        const fb_cell *cell, const fb_strings *flags, fb_group_result *result,
                        fb_error *error)
{
    fb_cell cells[FB_MOST_SIDES];
    fb_cell_group group = {.count = count};
    FB_AUTO(fb_strings) all_flags = {0};
    if (flags)
        fb_strings_add_all(&all_flags, flags);
    /* Alone, a size that will not settle is given half a second. A first look needs less. */
    if (count == 1 && fb_cell_takes(cell, "budget"))
        fb_strings_add(&all_flags, "--budget=" FIRST_LOOK);
    if (count > 1 && fb_build_takes_allotments(cell->build))
        fb_strings_add(&all_flags, "--allot=all=" IN_TURNS);
    for (size_t s = 0; s < count; s++) {
        cells[s] = fb_candidate_cell(sides[s], cell, "candidate");
        group.cells[s] = &cells[s];
    }
    fb_status status = fb_runner_launch(screen->runner, &group, screen->next_round++, 0, &all_flags,
                                        result, error);
    screen->runner->progress.done++;
    screen->seconds += result->seconds;
    fb_progress_clear(&screen->runner->progress);
    screen->runner->progress.current = NULL; /* it pointed into a cell */
    for (size_t s = 0; s < count; s++)
        fb_cell_free(&cells[s]);
    fb_end_if_interrupted();
    return status;
}

static void learn_rows(fb_screen *screen, size_t cell, const fb_results *results)
{
    for (const fb_curve *curve = results->curves; curve < results->curves + results->curve_count;
         curve++) {
        const fb_benchmark *benchmark = screen->runner->matrix.cells[cell].benchmark;
        fb_find_benchmark(curve->series->benchmark, &benchmark, &(fb_error){0});
        screen->ranks[cell] = (int)fb_json_get_count(curve->series->record, "ranks");
        for (const fb_row *row = curve->rows; row < curve->rows + curve->row_count; row++) {
            FB_PUSH(screen->rows, screen->row_count,
                    (fb_tuned_row){row_key(curve, row), benchmark, row->size, cell});
            if (row->samples->transport)
                fb_add_each_once(&screen->transports, row->samples->transport);
        }
    }
}

fb_status fb_screen_open(fb_screen *screen, fb_runner *runner, fb_error *error)
{
    const fb_candidate *defaults = &(fb_candidate){.name = "defaults"};
    *screen = (fb_screen){.runner = runner, .ranks = fb_alloc(runner->matrix.count, sizeof(int))};
    for (size_t c = 0; c < runner->matrix.count; c++) {
        FB_AUTO(fb_group_result) result = {0};
        FB_AUTO(fb_results) results = {0};
        FB_TRY(launch(screen, &defaults, 1, &runner->matrix.cells[c], NULL, &result, error));
        FB_AUTO_FREE char *fault = load(result.launches, &results);
        if (fault)
            return fb_fail(error,
                           result.launches->outcome == FB_LAUNCH_OK
                               ? FB_USAGE
                               : fb_exit_status(result.launches->outcome),
                           "the defaults give nothing to compare with: %s", fault);
        learn_rows(screen, c, &results);
    }
    return FB_OK;
}

void fb_narrow_sizes(const fb_screen *screen, size_t cell, const bool *wanted, fb_strings *flags)
{
    FB_AUTO(fb_strings) sizes = {0};
    for (size_t r = 0; r < screen->row_count; r++) {
        const fb_tuned_row *row = &screen->rows[r];
        FB_AUTO_FREE char *size = fb_format("%lld", (long long)row->size);
        if (row->cell == cell && (!row->benchmark || row->benchmark->sizes.kind != FB_SIZE_RANGE))
            return;
        if (row->cell == cell && wanted[r])
            fb_strings_add_once(&sizes, size);
    }
    fb_strings_sort(&sizes);
    FB_AUTO_FREE char *list = fb_strings_join(&sizes, ",");
    if (sizes.count && fb_cell_takes(&screen->runner->matrix.cells[cell], "sizes"))
        fb_strings_add(flags, "--sizes=%s", list);
}

/* Of a long sweep it keeps the smallest size, and every other one from the largest down to 1K. */
static fb_strings thinning_flags(const fb_screen *screen, size_t cell)
{
    const fb_tuned_row *rows = screen->rows;
    FB_AUTO_FREE bool *wanted = fb_alloc(screen->row_count, sizeof *wanted);
    fb_strings flags = {0};
    for (size_t first = 0, end; first < screen->row_count; first = end) {
        for (end = first + 1; end < screen->row_count &&
                              rows[end].benchmark == rows[first].benchmark &&
                              rows[end].size > rows[end - 1].size;)
            end++;
        bool only_small = rows[end - 1].size < (int64_t)SMALL_SIZE * FEW_SIZES;
        for (size_t r = first; r < end; r++)
            wanted[r] = r == first || end - first <= FEW_SIZES ||
                        ((end - r) % 2 && (rows[r].size >= SMALL_SIZE || only_small));
    }
    fb_narrow_sizes(screen, cell, wanted, &flags);
    return flags;
}

/* Sets the logarithm of the speed in each row that the launch has. Returns as `load` does. */
static char *read_speeds(const fb_screen *screen, size_t cell, const fb_candidate *candidate,
                         const fb_launch_result *launched, double *speeds)
{
    FB_AUTO(fb_results) results = {0};
    char *fault = load(launched, &results);
    for (size_t r = 0; r < screen->row_count; r++)
        speeds[r] = NAN;
    for (size_t c = 0; !fault && c < results.curve_count; c++) {
        const fb_curve *curve = &results.curves[c];
        for (const fb_row *row = curve->rows; row < curve->rows + curve->row_count; row++) {
            FB_AUTO_FREE char *key = row_key(curve, row);
            for (size_t r = 0; row->good && r < screen->row_count; r++)
                if (screen->rows[r].cell == cell && !strcmp(screen->rows[r].key, key))
                    speeds[r] =
                        (curve->higher_is_better ? 1 : -1) * log(fb_median_or_mean(row->samples));
        }
    }
    return fault ? fault : idle_setting(candidate, &results);
}

/* Launches the group with the base, and puts its gains in `column`. For column 0 the base has had a
 * launch of its own, as an empty group, which filled `base_speeds`. */
static fb_status measure(fb_screen *screen, const fb_screening *screening, size_t cell,
                         fb_candidate *const *group, size_t count, size_t column,
                         double *base_speeds, fb_error *error)
{
    FB_AUTO(fb_strings) flags = screening->only ? (fb_strings){0} : thinning_flags(screen, cell);
    FB_AUTO(fb_group_result) result = {0};
    FB_AUTO_FREE double *speeds = fb_alloc(screen->row_count, sizeof *speeds);
    const fb_candidate *sides[FB_MOST_SIDES] = {screening->base};
    size_t first = column || !count;
    for (size_t i = 0; i < count; i++)
        sides[first + i] = group[i];
    FB_TRY(launch(screen, sides, first + count, &screen->runner->matrix.cells[cell], &flags,
                  &result, error));
    FB_AUTO_FREE char *base_fault =
        first ? read_speeds(screen, cell, screening->base, result.launches, base_speeds) : NULL;
    if (base_fault)
        fb_warn("a launch of %s is left out, with those that it was to be compared with: %s",
                screening->base->name, base_fault);
    for (size_t i = 0; i < count; i++) {
        FB_AUTO_FREE char *fault =
            read_speeds(screen, cell, group[i], &result.launches[first + i], speeds);
        group[i]->failed |= fault != NULL;
        if (fault)
            fb_candidate_drop(group[i], "%s", fault);
        for (size_t r = 0; r < screen->row_count; r++)
            if (screen->rows[r].cell == cell)
                group[i]->gains[r][column] = speeds[r] - base_speeds[r];
    }
    return FB_OK;
}

double fb_candidate_gain(const fb_candidate *candidate, size_t row)
{
    double values[FB_SCREEN_ROUNDS];
    size_t count = 0;
    for (size_t k = 1; k <= candidate->rounds; k++)
        if (!isnan(candidate->gains[row][k]))
            values[count++] = candidate->gains[row][k];
    return count ? fb_median(values, count) : candidate->gains[row][0];
}

static void score(const fb_screen *screen, fb_candidate *candidate)
{
    double sum = 0, rows = 0, noise = log1p(screen->runner->plan->threshold / 2);
    candidate->best = NAN;
    for (size_t r = 0; r < screen->row_count; r++) {
        double gain = fb_candidate_gain(candidate, r);
        rows += !isnan(gain);
        sum += fabs(gain) > noise ? gain : 0;
        candidate->best = fmax(candidate->best, gain);
    }
    candidate->score = rows > 0 ? sum / rows : NAN;
}

static int best_first(const void *a, const void *b)
{
    const fb_candidate *one = *(fb_candidate *const *)a, *other = *(fb_candidate *const *)b;
    if (one->dropped || other->dropped)
        return one->dropped && other->dropped ? strcmp(one->name, other->name)
               : one->dropped                 ? 1
                                              : -1;
    return one->score != other->score ? FB_ORDER(other->score, one->score)
                                      : strcmp(one->name, other->name);
}

/* Whether it is within the threshold of the leader in a row where it gains. */
static bool leads_a_row(const fb_screen *screen, const fb_screening *screening,
                        const fb_candidate *candidate, double least)
{
    for (size_t r = 0; r < screen->row_count; r++) {
        double gain = fb_candidate_gain(candidate, r), top = gain;
        for (size_t i = 0; i < screening->count; i++)
            if (!screening->candidates[i]->dropped)
                top = fmax(top, fb_candidate_gain(screening->candidates[i], r));
        if (gain >= least && gain >= top - log1p(screen->runner->plan->threshold))
            return true;
    }
    return false;
}

/* `round` is 0 for the launches of their own. Returns how many stay. */
static size_t drop_losers(const fb_screen *screen, const fb_screening *screening, size_t round,
                          bool last)
{
    double least = log1p(screen->runner->plan->threshold / (last ? 1 : 2));
    size_t alive = 0, entered = 0;
    for (size_t i = 0; i < screening->count; i++) {
        fb_candidate *candidate = screening->candidates[i];
        if (candidate->dropped)
            continue;
        score(screen, candidate);
        entered++;
        if (isnan(candidate->score))
            fb_candidate_drop(candidate, "not tried, for lack of time");
        else if ((screening->by_row ? candidate->best : candidate->score) <
                 -(round ? CLEAR_LOSS : CLEAR_LOSS_ALONE))
            fb_candidate_drop(candidate, "slower");
        else if ((round || last) && candidate->best < least)
            fb_candidate_drop(candidate, "no gain");
        else if ((round || last) && !screening->by_row && candidate->score <= 0)
            fb_candidate_drop(candidate, "loses more than it gains");
    }
    fb_sort(screening->candidates, screening->count, sizeof(fb_candidate *), best_first);
    for (size_t i = 0; i < screening->count; i++) {
        fb_candidate *candidate = screening->candidates[i];
        if (round && !last && !candidate->dropped &&
            (screening->by_row ? !leads_a_row(screen, screening, candidate, least)
                               : i >= FB_MAX(FINALISTS, entered / 2))) {
            fb_candidate_drop(candidate, "others gain more");
            candidate->outranked = true;
        }
        alive += !candidate->dropped;
    }
    fb_sort(screening->candidates, screening->count, sizeof(fb_candidate *), best_first);
    return alive;
}

/* A candidate that cannot start would keep a whole group waiting, so in round 0 each is alone. */
static fb_status run_round(fb_screen *screen, const fb_screening *screening, size_t round,
                           size_t alive, fb_error *error)
{
    const fb_matrix *matrix = &screen->runner->matrix;
    FB_AUTO_FREE double *base_speeds = fb_alloc(matrix->count * screen->row_count, sizeof(double));
    size_t groups = round ? (alive + FB_MOST_SIDES - 2) / (FB_MOST_SIDES - 1) : alive;
    for (size_t g = 0; g < groups && screen->seconds < screening->until; g++) {
        fb_candidate *const *group = screening->candidates + g * alive / groups;
        size_t count = (g + 1) * alive / groups - g * alive / groups;
        for (size_t c = 0; c < matrix->count; c++) {
            double *speeds = base_speeds + c * screen->row_count;
            if (screening->only && screening->only != &matrix->cells[c])
                continue;
            if (!round && !g)
                FB_TRY(measure(screen, screening, c, NULL, 0, 0, speeds, error));
            if (round || !group[0]->failed)
                FB_TRY(measure(screen, screening, c, group, count, round, speeds, error));
        }
        for (size_t i = 0; i < count; i++)
            group[i]->rounds = round;
    }
    return FB_OK;
}

void fb_candidate_clear_gains(fb_candidate *candidate, size_t rows)
{
    candidate->gains = fb_resize(candidate->gains, rows + 1, sizeof *candidate->gains);
    candidate->score = candidate->best = NAN;
    for (size_t r = 0; r < rows; r++)
        for (size_t k = 0; k <= FB_SCREEN_ROUNDS; k++)
            candidate->gains[r][k] = NAN;
}

fb_status fb_screen_run(fb_screen *screen, const fb_screening *screening, fb_error *error)
{
    size_t alive = screening->count;
    bool last = false;
    for (size_t round = screening->known_to_start; alive && !last; round++) {
        FB_TRY(run_round(screen, screening, round, alive, error));
        last = round == FB_SCREEN_ROUNDS || screen->seconds >= screening->until;
        alive = drop_losers(screen, screening, round, last);
    }
    return FB_OK;
}
