/* The worst links and nodes, whether or not they pass. */
#include "judge/accept/checks.h"
#include "stats/summary.h"

#include <string.h>

enum { WORST_SHOWN = 5 };

/* Worst first. */
typedef struct ranking {
    fb_ranked items[WORST_SHOWN];
    size_t count;
} ranking;

static void consider(ranking *r, fb_ranked own)
{
    double sign = own.curve->higher_is_better ? -1 : 1;
    size_t place = r->count;
    while (place && sign * own.value > sign * r->items[place - 1].value)
        place--;
    if (place == WORST_SHOWN || isnan(own.value))
        return;
    r->count = FB_MIN(r->count + 1, WORST_SHOWN);
    memmove(r->items + place + 1, r->items + place, (r->count - place - 1) * sizeof own);
    r->items[place] = own;
}

typedef struct node_values {
    double *items;
    size_t count;
} node_values;

static void add_to_nodes(void *state, const fb_figure *figure)
{
    for (int side = 0; side < 2 && !isnan(figure->value); side++) {
        uint32_t node = side ? figure->ends.to : figure->ends.from;
        node_values *values = node == FB_NO_NODE ? NULL : (node_values *)state + node;
        if (values)
            FB_PUSH(values->items, values->count, figure->value);
    }
}

void fb_rank(fb_acceptance *acceptance, const fb_figures *figures, int64_t size)
{
    const fb_curve *curve = figures->curve;
    ranking lists[2] = {0};
    if (figures->items->ends.from == FB_NO_NODE)
        return;
    for (size_t i = 0; i < acceptance->worst_count; i++)
        if (acceptance->worst[i].curve->metric == curve->metric &&
            acceptance->worst[i].curve->series->benchmark == curve->series->benchmark)
            return;
    FB_AUTO_FREE node_values *nodes = fb_alloc(acceptance->evidence.cluster.count, sizeof *nodes);
    fb_sample_figures(figures, add_to_nodes, nodes);
    for (uint32_t i = 0; i < acceptance->evidence.cluster.count; i++) {
        fb_ranked own = {{i, FB_NO_NODE}, fb_median(nodes[i].items, nodes[i].count), curve, size};
        consider(&lists[0], own);
        if (nodes[i].count)
            FB_PUSH(acceptance->node_figures, acceptance->node_figure_count, own);
        free(nodes[i].items);
    }
    for (const fb_figure *s = figures->items; s < figures->items + figures->count; s++)
        if (s->ends.to != FB_NO_NODE)
            consider(&lists[1], (fb_ranked){s->ends, s->value, curve, size});
    for (const ranking *list = lists; list < lists + FB_COUNT(lists); list++)
        for (size_t i = 0; i < list->count; i++)
            FB_PUSH(acceptance->worst, acceptance->worst_count, list->items[i]);
}
