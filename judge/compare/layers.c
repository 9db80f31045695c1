/* In which layer a change lies, where several were measured. */
#include "results/model/layers.h"

#include "judge/compare/compare.h"
#include "results/model/series_key.h"

#include <math.h>

typedef struct layered {
    const fb_match *matches[FB_LAYERS];
    size_t count; /* up to the top one in question */
} layered;

static const fb_change *change_at(const fb_match *match, int64_t size)
{
    for (size_t i = 0; i < match->count; i++)
        if (match->changes[i].size == size && !isnan(match->changes[i].ratio))
            return &match->changes[i];
    return NULL;
}

/* In microseconds for each message; NaN if the layer lacks this size. */
static double growth(const fb_match *match, int64_t size)
{
    const fb_change *change = change_at(match, size);
    return change ? fb_message_time(match->base, size, change->base * change->ratio) -
                        fb_message_time(match->base, size, change->base)
                  : NAN;
}

/* The lowest layer that is known to have changed in the same way as the top one, and by at least
 * half as much. -1 if the top one has not changed, if a lower one may have, or if a higher one
 * has a verdict of its own. */
static int changed_layer(const layered *stack, const fb_change *top)
{
    double whole = growth(stack->matches[stack->count - 1], top->size);
    bool has_lower = false;
    for (size_t i = stack->count; i < FB_LAYERS && stack->matches[i]; i++) {
        const fb_change *above = change_at(stack->matches[i], top->size);
        if (above && above->verdict != FB_UNSURE)
            return -1;
    }
    for (size_t i = 0; top->verdict >= FB_FASTER && i < stack->count; i++) {
        const fb_change *own = change_at(stack->matches[i], top->size);
        if (growth(stack->matches[i], top->size) / whole >= 0.5)
            return own->verdict == top->verdict && (has_lower || i + 1 < stack->count) ? (int)i
                                                                                       : -1;
        has_lower |= own != NULL;
    }
    return -1;
}

static void add_line(fb_comparison *comparison, const layered *stack, size_t layer, size_t first,
                     size_t end)
{
    const fb_match *top = stack->matches[stack->count - 1];
    int64_t size = top->changes[end - 1].size;
    FB_AUTO(fb_text) line = fb_range_name(top, first, end);
    const char *api = "";
    bool has_lower = false;
    for (size_t i = 0; i < stack->count && i <= layer; i++) {
        has_lower |= i < layer && change_at(stack->matches[i], size);
        api = stack->matches[i]->base->series->setup->api;
    }
    fb_text_add(&line, " the %s lies in %s%s. At %s a message's time changed by",
                top->changes[first].verdict == FB_SLOWER ? "slowdown" : "gain", api,
                has_lower ? "" : " or below", fb_size_word((uint64_t)size).text);
    for (size_t i = 0, named = 0; i < stack->count; i++) {
        double more = growth(stack->matches[i], size);
        if (!isnan(more))
            fb_text_add(&line, "%s %c%s us in %s", named++ ? "," : "", more < 0 ? '-' : '+',
                        fb_figure_word(fabs(more)).text,
                        stack->matches[i]->base->series->setup->api);
    }
    fb_strings_add(&comparison->layers, "%s", line.data);
}

static void note_stack(fb_comparison *comparison, const layered *stack)
{
    const fb_match *top = stack->matches[stack->count - 1];
    for (size_t first = 0, end; first < top->count; first = end) {
        int layer = changed_layer(stack, &top->changes[first]);
        for (end = first + 1; end < top->count &&
                              changed_layer(stack, &top->changes[end]) == layer &&
                              top->changes[end].verdict == top->changes[first].verdict;)
            end++;
        if (layer >= 0)
            add_line(comparison, stack, (size_t)layer, first, end);
    }
}

void fb_note_layers(fb_comparison *comparison)
{
    const fb_match *matches = comparison->matches;
    FB_AUTO_FREE const fb_curve **curves = fb_alloc(comparison->match_count, sizeof(fb_curve *));
    /* The matches of one side lie together. */
    for (size_t first = 0, end, count; first < comparison->match_count; first = end) {
        for (end = first; end < comparison->match_count && matches[end].side == matches[first].side;
             end++)
            curves[end] = matches[end].base;
        FB_AUTO_FREE fb_layer_stack *stacks = fb_find_stacks(curves + first, end - first, &count);
        for (size_t s = 0; s < count; s++) {
            layered stack = {0};
            for (size_t i = 0; i < stacks[s].count; i++)
                for (const fb_match *match = matches + first; match < matches + end; match++)
                    if (match->base == stacks[s].layers[i] && stack.count < FB_LAYERS)
                        stack.matches[stack.count++] = match;
            for (; stack.count > 1; stack.count--)
                note_stack(comparison, &stack);
        }
    }
}
