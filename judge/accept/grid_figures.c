/* The figures of links that a compact sweep holds only in its grids. Each has had one attempt. */
#include "judge/accept/checks.h"

enum { MOST_SAMPLED = 1000000 };

void fb_figures_free(fb_figures *figures)
{
    free(figures->items);
    free(figures->grids);
}

size_t fb_count_figures(const fb_figures *figures)
{
    size_t count = figures->count;
    for (size_t i = 0; i < figures->grid_count; i++)
        count += figures->grids[i]->grid->count;
    return count;
}

static const char *fault_of(const fb_evidence *evidence, const fb_rule *rule,
                            const fb_sample *sample)
{
    if (!sample->validated)
        return "was not validated";
    if (rule->statistic >= 0 && rule->statistic != FB_MEDIAN &&
        (rule->statistic != FB_P99 || sample->grid->higher_is_better))
        return "lacks that statistic, since --compact keeps only the median, and a latency's p99";
    if (rule->limit.kind == FB_OF_LINE_RATE && !(sample->grid->line_rate > 0))
        return "has no line rate on record";
    return fb_route_fault(evidence, rule, sample);
}

void fb_visit_grids(const fb_figures *figures, const fb_evidence *evidence, const fb_rule *rule,
                    double bound, size_t step, fb_figure_visitor *visit, void *state)
{
    const fb_node *nodes = evidence->cluster.nodes;
    for (size_t i = 0; i < figures->grid_count; i++) {
        const fb_sample *sample = figures->grids[i];
        const fb_link_grid *grid = sample->grid;
        const char *fault = fault_of(evidence, rule, sample);
        double scale = rule->limit.kind == FB_OF_LINE_RATE ? 1 / grid->line_rate : 1,
               sign = grid->higher_is_better ? -1 : 1,
               least_cost = fault ? NAN : sign * bound * (1 - sign * 1e-6);
        FB_FOR_CELLS (cell, grid, step) {
            double value = scale * fb_cell_figure(grid, cell,
                                                  rule->statistic == FB_P99 ? FB_ROUND_P99S
                                                                            : FB_ROUND_MEDIANS);
            if (sign * value < least_cost)
                continue;
            fb_link_ends ends = fb_ends_of_cell(evidence, grid, cell);
            visit(state,
                  &(fb_figure){.src = nodes[ends.from].name,
                               .dst = nodes[ends.to].name,
                               .ends = ends,
                               .sample = sample,
                               .value = value,
                               .worst = value,
                               .fault = !fault && isnan(value) ? "lacks that statistic" : fault});
        }
    }
}

static void add_item(void *state, const fb_figure *figure)
{
    fb_figures *figures = state;
    FB_PUSH(figures->items, figures->count, *figure);
}

fb_figures fb_sample_figures(const fb_figures *figures, const fb_evidence *evidence,
                             const fb_rule *rule)
{
    fb_figures sample = {0};
    size_t step =
        figures->grid_count ? fb_sampling_step(fb_count_figures(figures), MOST_SAMPLED) : 1;
    for (size_t i = 0; i < figures->count; i += step)
        add_item(&sample, &figures->items[i]);
    fb_visit_grids(figures, evidence, rule, NAN, step, add_item, &sample);
    return sample;
}
