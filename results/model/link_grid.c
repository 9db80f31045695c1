#include "results/model/link_grid.h"

#include "results/model/impossible_figures.h"
#include "results/model/results.h"
#include "stats/summary.h"

#include <string.h>

enum { WORST_KEPT = 5, LINKS_FOR_MEDIAN = 100000 };

fb_link_grid *fb_link_grid_new(const fb_parsed_round *round, uint32_t *names, bool higher_is_better)
{
    fb_link_grid *grid = fb_alloc(1, sizeof *grid);
    *grid = (fb_link_grid){.names = names,
                           .ends = round->ends,
                           .rounds = fb_round_count(round->ends),
                           .round_trip = round->round_trip,
                           .higher_is_better = higher_is_better,
                           .line_rate = fb_json_get_real(round->record, "line_rate")};
    for (int i = 0; i < FB_ROUND_ARRAYS; i++)
        grid->arrays[i] = fb_alloc((size_t)grid->rounds, sizeof(float *));
    return grid;
}

void fb_link_grid_add(fb_link_grid *grid, fb_parsed_round *round)
{
    const float *medians = grid->arrays[FB_ROUND_MEDIANS][round->number];
    for (int place = 0; place < grid->ends; place++)
        grid->count +=
            !isnan(round->arrays[FB_ROUND_MEDIANS][place]) && (!medians || isnan(medians[place]));
    grid->shared |= !round->like.alone;
    grid->marked += (size_t)FB_CLAMP(fb_json_get_count(round->record, "marked"), 0, grid->ends);
    for (int i = 0; i < FB_ROUND_ARRAYS; i++) {
        float *kept = grid->arrays[i][round->number];
        for (int place = 0; kept && round->arrays[i] && place < grid->ends; place++)
            kept[place] =
                (grid->higher_is_better ? fminf : fmaxf)(kept[place], round->arrays[i][place]);
        if (!kept) {
            grid->arrays[i][round->number] = round->arrays[i];
            round->arrays[i] = NULL;
        }
    }
}

void fb_link_grid_remove(fb_link_grid *grid, fb_grid_cell cell)
{
    grid->arrays[FB_ROUND_MEDIANS][cell.round][cell.place] = NAN;
    grid->count--;
}

void fb_link_grid_free(fb_link_grid *grid)
{
    for (int i = 0; i < FB_ROUND_ARRAYS; i++) {
        for (int round = 0; round < grid->rounds; round++)
            free(grid->arrays[i][round]);
        free(grid->arrays[i]);
    }
    free(grid->names);
    free(grid);
}

size_t fb_sampling_step(size_t count, size_t wanted)
{
    return count / wanted + 1;
}

/* A round record has no mean, so the median stands in for it where a sample needs one. */
static void set_figures(fb_sample *sample, const fb_link_grid *grid, double median, double p99)
{
    sample->figures[FB_MEAN] = sample->figures[FB_MEDIAN] = median;
    sample->figures[FB_P99] = p99;
    sample->line_rate_share =
        grid->line_rate > 0 ? (float)fmin(median / grid->line_rate, 1e30) : NAN;
    fb_check_possible(sample, median, &(fb_line_rates){0});
}

/* A latency goes by the ends that its retests have, in `like`. */
static void take_out(fb_results *results, size_t index, fb_grid_cell cell, const uint32_t *like)
{
    fb_sample sample = results->samples[index];
    fb_link_grid *grid = sample.grid;
    if (isnan(fb_cell_figure(grid, cell, FB_ROUND_MEDIANS)))
        return;
    set_figures(&sample, grid, fb_cell_figure(grid, cell, FB_ROUND_MEDIANS),
                fb_cell_figure(grid, cell, FB_ROUND_P99S));
    for (int side = 0; side < 2; side++)
        sample.ends[side] = like ? like[side] : fb_cell_end(grid, cell, side);
    sample.src = results->strings.entries[sample.ends[0]]->key;
    sample.dst = results->strings.entries[sample.ends[1]]->key;
    sample.grid = NULL;
    sample.alone = !grid->shared;
    fb_link_grid_remove(grid, cell);
    FB_PUSH(results->samples, results->sample_count, sample);
}

static void take_out_listed(fb_results *results, size_t index)
{
    const fb_sample like = results->samples[index];
    const fb_link_grid *grid = like.grid;
    FB_AUTO_FREE int *places = fb_alloc(results->strings.count, sizeof *places); /* from 1 */
    for (int place = 0; place < grid->ends; place++)
        places[grid->names[place]] = place + 1;
    for (size_t i = 0, count = results->sample_count; i < count; i++) {
        const fb_sample s = results->samples[i];
        int from = places[s.ends[0]] - 1, to = places[s.ends[1]] - 1;
        if (*s.src && s.run == like.run && s.metric == like.metric && s.size == like.size &&
            from >= 0 && to >= 0 && from != to)
            take_out(results, index,
                     (fb_grid_cell){fb_round_of(grid->ends, from, to),
                                    grid->round_trip ? FB_MIN(from, to) : from},
                     s.ends);
    }
}

typedef struct extremes {
    fb_grid_cell cells[WORST_KEPT];
    double costs[WORST_KEPT]; /* falling */
    size_t count;
} extremes;

static inline void consider(extremes *kept, size_t most, fb_grid_cell cell, double cost)
{
    size_t place = kept->count;
    while (place && cost > kept->costs[place - 1])
        place--;
    if (place == most || isnan(cost))
        return;
    kept->count = FB_MIN(kept->count + 1, most);
    for (size_t i = kept->count - 1; i > place; i--) {
        kept->cells[i] = kept->cells[i - 1];
        kept->costs[i] = kept->costs[i - 1];
    }
    kept->cells[place] = cell;
    kept->costs[place] = cost;
}

static void take_out_extremes(fb_results *results, size_t index)
{
    const fb_link_grid *grid = results->samples[index].grid;
    double sign = grid->higher_is_better ? -1 : 1;
    extremes kept[3] = {0};
    FB_FOR_CELLS (cell, grid, 1) {
        double cost = sign * fb_cell_figure(grid, cell, FB_ROUND_MEDIANS);
        consider(&kept[0], WORST_KEPT, cell, cost);
        consider(&kept[1], 1, cell, -cost);
        consider(&kept[2], 1, cell, sign * fb_cell_figure(grid, cell, FB_ROUND_P99S));
    }
    for (size_t k = 0; k < FB_COUNT(kept); k++)
        for (size_t i = 0; i < kept[k].count; i++)
            take_out(results, index, kept[k].cells[i], NULL);
}

/* With the first attempts of the links that have samples of their own. */
static void find_median(const fb_results *results, fb_sample *sample)
{
    const fb_link_grid *grid = sample->grid;
    double *values = NULL;
    size_t count = 0, step = fb_sampling_step(grid->count, LINKS_FOR_MEDIAN), met = 0;
    FB_FOR_CELLS (cell, grid, 1)
        if (met++ % step == 0)
            FB_PUSH(values, count, fb_cell_figure(grid, cell, FB_ROUND_MEDIANS));
    for (const fb_sample *s = results->samples; s && s < results->samples + results->sample_count;
         s++)
        if (*s->src && !s->attempt && s->run == sample->run && s->metric == sample->metric &&
            s->size == sample->size && met++ % step == 0)
            FB_PUSH(values, count, fb_median_or_mean(s));
    if (count)
        set_figures(sample, grid, fb_median(values, count), NAN);
    free(values);
}

void fb_settle_grids(fb_results *results)
{
    for (size_t i = 0; i < results->sample_count; i++) {
        if (!results->samples[i].grid)
            continue;
        find_median(results, &results->samples[i]);
        take_out_listed(results, i);
        take_out_extremes(results, i);
    }
}

void fb_mark_link_ends(const fb_sample *sample, bool *met)
{
    const fb_link_grid *grid = sample->grid;
    if (*sample->src)
        met[sample->ends[0]] = met[sample->ends[1]] = true;
    else if (grid)
        FB_FOR_CELLS (cell, grid, 1)
            met[fb_cell_end(grid, cell, 0)] = met[fb_cell_end(grid, cell, 1)] = true;
}
