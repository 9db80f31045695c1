/* A figure in words, and in the unit of its rule. */
#include "judge/accept/figures.h"
#include "judge/accept/rule_scope.h"

double fb_as_written(const fb_limit *limit, double value)
{
    return limit->kind == FB_OF_LINE_RATE ? 100 * value
           : limit->written_in            ? value / limit->written_in->factor
                                          : value;
}

const char *fb_unit_as_written(const fb_limit *limit, const char *otherwise)
{
    return limit->kind == FB_OF_LINE_RATE ? "% of line rate"
           : limit->written_in            ? limit->written_in->name
                                          : otherwise;
}

char *fb_place_of(const fb_evidence *evidence, const fb_figure *figure)
{
    const fb_run_evidence *own = figure->run;
    const char *device = fb_field_value(own->setup->params, "device"),
               *node = figure->ends.from == FB_NO_NODE ? NULL
                                                       : evidence->nodes[figure->ends.from]->name;
    fb_text text = {0};
    if (figure->src && node && own->benchmark && own->benchmark->columns.cores)
        fb_text_add(&text, "%s %s", node, figure->dst);
    else if (figure->src)
        fb_text_add(&text, "%s to %s%s%s", figure->src, figure->dst, node ? " of " : "",
                    node ? node : "");
    else if (figure->ends.to != FB_NO_NODE)
        fb_text_add(&text, "%s to %s", node, evidence->nodes[figure->ends.to]->name);
    else
        fb_text_add(&text, "%s",
                    node        ? node
                    : own->leaf ? own->leaf->name
                                : fb_key_value(own->series, "transport"));
    if (*device)
        fb_text_join(&text, " ", "on %s", device);
    if (figure->sample && figure->sample->size >= 0)
        fb_text_join(&text, " ", "at %s", fb_size_word((uint64_t)figure->sample->size).text);
    fb_add_case(&text, own);
    return fb_text_take(&text);
}

char *fb_describe_figure(const fb_figures *figures, const fb_figure *figure)
{
    const fb_sample *sample = figure->sample;
    const fb_run *run = figure->run->run;
    FB_AUTO_FREE char *place = fb_place_of(figures->evidence, figure);
    if (!figures->rule)
        return fb_format("%s %s", place, figure->fault);
    const fb_limit *limit = &figures->rule->limit;
    fb_text text = {0};
    if (figure->fault)
        fb_text_add(&text, "%s %s (it ran on %s)", place, figure->fault,
                    *sample->transport ? sample->transport
                                       : fb_key_value(figure->run->series, "carrier"));
    else
        fb_text_add(&text, "%s: %s %s against a limit of %s", place,
                    fb_figure_word(fb_as_written(limit, figure->value)).text,
                    fb_unit_as_written(limit, sample->unit),
                    fb_figure_word(fb_as_written(limit, fb_bound_of(figures, figure))).text);
    if (figure->repeated && fb_is_poor(figures, figure))
        fb_text_add(&text, " (%s%s%s; no other run outvotes it)", run->path, *run->time ? ", " : "",
                    run->time);
    return fb_text_take(&text);
}
