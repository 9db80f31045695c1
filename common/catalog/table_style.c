#include "catalog/table_style.h"

#include "catalog/cases.h"
#include "catalog/osu_header.h"

#include <string.h>

static void add_case_column(fb_style *style, const fb_option *option, const fb_settings *s)
{
    fb_case_column *column = &style->cases[style->case_count++];
    json_auto_t *value = fb_case_value(option, s);
    FB_AUTO(fb_strings) choices = fb_split(option->value, "|");
    FB_AUTO(fb_text) shown = {0};
    fb_json_show(&shown, value);
    FB_SET_TEXT(column->value, fb_text_get(&shown));
    column->name = option->name;
    column->width = 10;
    for (size_t i = 0; i < choices.count; i++)
        column->width = FB_MAX(column->width, (int)strlen(choices.items[i]));
}

fb_style fb_style_for(const fb_settings *s, fb_variant variant, int ranks)
{
    const fb_benchmark *benchmark = s->benchmark;
    fb_style style = {
        .format = s->format,
        .columns = benchmark->columns,
        .metric = benchmark->metrics[0],
        .second_metric = fb_second_metric(benchmark),
        .metrics = benchmark->metrics,
        .continues = s->later_case,
        .sizeless = benchmark->sizes.kind == FB_WITHOUT_SIZE,
        .second_column = fb_second_metric(benchmark) && s->print_rate,
        .full = s->full,
        .validation = s->full_validation,
        .transmit_size = s->shape.kind != FB_PLAIN || benchmark->sizes.fit,
        .tail_count = s->tail_count,
    };
    FB_AUTO(fb_text) preamble = {0};
    memcpy(style.tails, s->tails, sizeof style.tails);
    for (const fb_option *option = benchmark->own_options; option && option->name; option++)
        if (option->read == fb_read_cases)
            add_case_column(&style, option, s);
    if (s->vary_window)
        style.columns.osu_layout = FB_WINDOW_MATRIX;
    if (!style.sizeless && !s->osu_omits_datatype)
        FB_SET_TEXT(style.datatype, fb_element_name(variant.element));
    fb_osu_header(&preamble, s, ranks);
    FB_SET_TEXT(style.preamble, fb_text_get(&preamble));
    return style;
}
