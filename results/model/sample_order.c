/* Samples are many and large, and rows are few. So only the rows are sorted, and each sample then
 * moves once. */
#include "results/model/sample_order.h"

#include <string.h>

/* The good samples of a row, or its others. */
typedef struct pile {
    const fb_sample *first;
    uint32_t number, count;
} pile;

int fb_curve_order(const fb_sample *a, const fb_sample *b)
{
    if (a->side != b->side)
        return a->side - b->side;
    if (a->series != b->series)
        return FB_ORDER(a->series, b->series);
    return a->metric != b->metric ? strcmp(a->metric, b->metric)
           : a->unit != b->unit   ? strcmp(a->unit, b->unit)
                                  : 0;
}

static int pile_order(const fb_sample *a, const fb_sample *b)
{
    int order = fb_curve_order(a, b);
    return order ? order : a->size != b->size ? FB_ORDER(a->size, b->size) : b->good - a->good;
}

static int by_first(const void *a, const void *b)
{
    return pile_order(((const pile *)a)->first, ((const pile *)b)->first);
}

static int by_run(const void *a, const void *b)
{
    return FB_ORDER(((const fb_sample *)a)->run, ((const fb_sample *)b)->run);
}

/* Gives each sample's pile in `numbers`. The caller frees the piles. */
static pile *find_piles(const fb_sample *samples, size_t count, uint32_t *numbers, size_t *found)
{
    size_t room = 2 * count + 1;
    FB_AUTO_FREE uint32_t *table = fb_alloc(room, sizeof *table); /* a pile's number plus 1 */
    pile *piles = fb_grow(NULL, 0, sizeof *piles);
    for (const fb_sample *s = samples; s < samples + count; s++) {
        uint64_t hash =
            ((uint64_t)s->size * 0x9e3779b97f4a7c15U ^ (uintptr_t)s->metric) + s->series;
        size_t at = (hash * 0xbf58476d1ce4e5b9U >> 20) % room;
        while (table[at] && pile_order(piles[table[at] - 1].first, s))
            at = (at + 1) % room;
        if (!table[at]) {
            FB_PUSH(piles, *found, (pile){s, (uint32_t)*found, 0});
            table[at] = (uint32_t)*found;
        }
        numbers[s - samples] = table[at] - 1;
        piles[table[at] - 1].count++;
    }
    return piles;
}

/* `sources` has, for each place, the sample that goes there. */
static void move_samples(fb_sample *samples, size_t count, uint32_t *sources)
{
    for (uint32_t start = 0; start < count; start++) {
        if (sources[start] == start)
            continue;
        fb_sample held = samples[start];
        for (uint32_t at = start, from; sources[at] != at; at = from) {
            from = sources[at];
            samples[at] = from == start ? held : samples[from];
            sources[at] = at;
        }
    }
}

void fb_sort_samples(fb_sample *samples, size_t count)
{
    size_t pile_count = 0;
    if (!count)
        return;
    FB_AUTO_FREE uint32_t *numbers = fb_alloc(count, sizeof *numbers),
                          *sources = fb_alloc(count, sizeof *sources);
    FB_AUTO_FREE pile *piles = find_piles(samples, count, numbers, &pile_count);
    FB_AUTO_FREE uint32_t *next = fb_alloc(pile_count, sizeof *next);
    fb_sort(piles, pile_count, sizeof *piles, by_first);
    for (uint32_t p = 0, place = 0; p < pile_count; place += piles[p++].count)
        next[piles[p].number] = place;
    for (uint32_t i = 0; i < count; i++)
        sources[next[numbers[i]]++] = i;
    move_samples(samples, count, sources);
    /* They were read run by run, unless launches wrote to one file at the same time. */
    for (size_t p = 0; p < pile_count; samples += piles[p++].count)
        for (size_t i = 1; i < piles[p].count; i++)
            if (samples[i - 1].run > samples[i].run)
                fb_sort(samples, piles[p].count, sizeof *samples, by_run);
}
