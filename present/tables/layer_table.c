#include "present/tables/layer_table.h"

#include "base/units.h"
#include "results/model/series_key.h"

#include <math.h>
#include <string.h>

static const fb_curve *top_of(const fb_layer_stack *stack)
{
    return stack->layers[stack->count - 1];
}

char *fb_stack_name(const fb_layer_stack *stacks, size_t count, size_t index)
{
    FB_AUTO_FREE const fb_series **tops = fb_alloc(count, sizeof(fb_series *));
    fb_text name = {0};
    for (size_t i = 0; i < count; i++)
        tops[i] = top_of(&stacks[i])->series;
    FB_AUTO(fb_strings) fields = fb_split("benchmark,transport", ","),
                        more = fb_varying_fields(tops, count, NULL);
    for (size_t i = 0; i < more.count; i++)
        fb_strings_add_once(&fields, more.items[i]);
    fb_add_fields(&name, tops[index], &fields);
    fb_add_caveats(&name, tops[index]);
    return fb_text_take(&name);
}

/* A layer that lacks this size is passed over: the one above then has its part too. */
static void add_row(const fb_layer_stack *stack, int64_t size, fb_document *doc)
{
    double below = 0, most = 0;
    const char *heaviest = "-";
    fb_doc_cell(doc, "%s", fb_size_word((uint64_t)size).text);
    for (size_t i = 0; i < stack->count; i++) {
        double time = fb_message_time_at(stack->layers[i], size), added = time - below;
        fb_doc_cell(doc, "%s%s",
                    isnan(time) || !below ? ""
                    : added < 0           ? "-"
                                          : "+",
                    fb_figure_word(fabs(added)).text);
        heaviest = added > most ? stack->layers[i]->series->setup->api : heaviest;
        most = fmax(most, added);
        below = isnan(time) ? below : time;
    }
    fb_doc_cell(doc, "%s", fb_figure_word(below).text);
    fb_doc_cell(doc, "%s", heaviest);
}

static void note_options(const fb_series *layer, fb_document *doc)
{
    FB_AUTO(fb_text) options = {0};
    FB_FOR_FIELDS (field, layer->key)
        if (fb_is_of_a_layer(field->name) && strcmp(field->name, "api") != 0)
            fb_text_join(&options, ", ", "%s=%s", fb_field_name(field->name), field->value);
    if (options.length)
        fb_doc_line(doc, "%s is with %s.", layer->setup->api, options.data);
}

size_t fb_write_layers(const fb_curve *const *curves, size_t curve_count, fb_document *doc)
{
    size_t count;
    FB_AUTO_FREE fb_layer_stack *stacks = fb_find_stacks(curves, curve_count, &count);
    for (size_t s = 0; s < count; s++) {
        const fb_curve *top = top_of(&stacks[s]);
        FB_AUTO_FREE char *name = fb_stack_name(stacks, count, s);
        FB_AUTO(fb_text) headings = {0};
        fb_text_add(&headings, "size");
        for (size_t i = 0; i < stacks[s].count; i++)
            fb_text_add(&headings, "|%s%s", stacks[s].layers[i]->series->setup->api,
                        i ? " adds" : "");
        fb_text_add(&headings, "|in all|most in");
        fb_doc_heading(doc, "%s: what each layer adds to a message, in us", name);
        fb_doc_table(doc, headings.data);
        for (const fb_row *row = top->rows; row < top->rows + top->row_count; row++)
            if (row->good)
                add_row(&stacks[s], row->size, doc);
        fb_doc_end_table(doc);
        for (size_t i = 0; i < stacks[s].count; i++)
            note_options(stacks[s].layers[i]->series, doc);
    }
    return count;
}
