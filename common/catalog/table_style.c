#include "catalog/table_style.h"

#include "catalog/api.h"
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

static void add_perf_row(fb_style *style, const fb_settings *s, fb_element element, int ranks)
{
    fb_perf_style *perf = &style->perf;
    int blocks = s->sizes.of_all_blocks ? ranks : 1;
    style->columns.osu_layout = FB_PERF_ROWS;
    perf->blocks = s->benchmark->reduces ? 1 : blocks;
    perf->bytes_per_count = fb_element_size(element) * (size_t)(s->benchmark->reduces ? blocks : 1);
    perf->root = (int)s->root;
    for (size_t i = 0; i < s->sizes.list.count; i++)
        perf->empty_rows += (size_t)(s->sizes.list.values[i] / blocks) <
                            (s->sizes.of_all_blocks ? FB_BLOCK_UNIT : fb_element_size(element));
    FB_SET_TEXT(perf->type, fb_choice_name(FB_CHOICES(FB_ELEMENTS), (int)element).text);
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
        .continues = s->later_case || (s->perf.right_half && s->format == FB_OSU),
        .sizeless = benchmark->sizes.kind == FB_WITHOUT_SIZE,
        .second_column = fb_second_metric(benchmark) && s->print_rate,
        .full = s->full,
        .validation = s->full_validation,
        .transmit_size = s->shape.kind != FB_PLAIN || benchmark->sizes.fit || fb_sends_lists(s),
        .post_time = fb_sends_lists(s),
        .cpu_time = s->wait != FB_UNSET,
        .names_method = fb_uses_nccl(s),
        .tail_count = s->tail_count,
        .perf = s->perf,
    };
    FB_AUTO(fb_text) preamble = {0};
    memcpy(style.tails, s->tails, sizeof style.tails);
    for (const fb_option *option = benchmark->own_options; option && option->name; option++)
        if (option->read == fb_read_cases)
            add_case_column(&style, option, s);
    if (s->vary_window)
        style.columns.osu_layout = FB_WINDOW_MATRIX;
    if (s->perf.program)
        add_perf_row(&style, s, variant.element, fb_ranks_in_group(&s->grouping, ranks));
    /* OSU's NCCL programs have the heading of its one-sided ones. */
    style.columns.one_sided |= fb_uses_nccl(s) && benchmark->ranks->paired;
    if (!style.sizeless && !s->osu_omits_datatype)
        FB_SET_TEXT(style.datatype, fb_element_name(variant.element));
    fb_osu_header(&preamble, s, ranks);
    FB_SET_TEXT(style.preamble, fb_text_get(&preamble));
    return style;
}
