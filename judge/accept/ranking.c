/* The worst links and nodes, whether or not they pass. */
#include "base/alloc.h"
#include "judge/accept/checks.h"
#include "stats/summary.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

enum { WORST_SHOWN = 5 };

/* Keeps `worst` ordered, worst first. */
static void consider(fb_figure *worst, size_t *count, fb_figure figure, bool higher_is_better)
{
    size_t place = *count;
    while (place && (higher_is_better ? figure.value < worst[place - 1].value
                                      : figure.value > worst[place - 1].value))
        place--;
    if (place == WORST_SHOWN || isnan(figure.value))
        return;
    *count = FB_MIN(*count + 1, WORST_SHOWN);
    memmove(worst + place + 1, worst + place, (*count - place - 1) * sizeof *worst);
    worst[place] = figure;
}

static void add_rows(json_t *rows, const fb_figure *worst, size_t count, const fb_curve *curve,
                     int64_t size)
{
    for (size_t i = 0; i < count; i++)
        json_array_append_new(rows, json_pack("{ss,ss*,ss,ss,sI,sf,ss}", "src", worst[i].src, "dst",
                                              worst[i].dst, "benchmark", curve->series->benchmark,
                                              "metric", curve->metric, "size", (json_int_t)size,
                                              "value", worst[i].value, "unit", curve->unit));
}

typedef struct node_links {
    const char *name;
    double *values;
    size_t count;
} node_links;

void fb_note_worst(fb_acceptance *acceptance, const fb_figures *figures, const fb_figures *sample,
                   const fb_curve *curve, int64_t size)
{
    fb_figure links[WORST_SHOWN], nodes[WORST_SHOWN];
    size_t link_count = 0, node_count = 0, known = 0;
    fb_map numbers = {0};
    node_links *all = NULL;
    for (const fb_figure *s = figures->items; s && s < figures->items + figures->count; s++)
        if (s->dst)
            consider(links, &link_count, *s, curve->higher_is_better);
    for (const fb_figure *s = sample->items; s && s < sample->items + sample->count; s++) {
        for (int side = 0; s->src && !isnan(s->value) && side < 1 + (s->dst != NULL); side++) {
            const char *name = side ? s->dst : s->src;
            size_t number = fb_map_at(&numbers, name)->index;
            if (number >= known)
                FB_PUSH(all, known, (node_links){.name = name});
            node_links *node = &all[number];
            FB_PUSH(node->values, node->count, s->value);
        }
    }
    for (size_t i = 0; i < known; i++) {
        consider(nodes, &node_count,
                 (fb_figure){.src = all[i].name, .value = fb_median(all[i].values, all[i].count)},
                 curve->higher_is_better);
        free(all[i].values);
    }
    add_rows(acceptance->worst_links, links, link_count, curve, size);
    add_rows(acceptance->worst_nodes, nodes, node_count, curve, size);
    free(all);
    fb_map_free(&numbers);
}
