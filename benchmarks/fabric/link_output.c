#include "fabric/link_output.h"

#include "base/units.h"
#include "records/round.h"

#include <math.h>

/* A job that is killed loses the last interval, so none is long. */
#define LONGEST_INTERVAL 60.0
enum { INTERVALS = 200 };

static json_t *new_record(const fb_link_output *output, const char *type)
{
    return fb_record_new(type, fb_json_get(output->writer->run, "run"));
}

fb_status fb_write_link_status(fb_link_output *output, const char *src, const char *dst,
                               const char *status, const char *detail, fb_error *error)
{
    json_t *record = new_record(output, "link");
    FB_AUTO_FREE char *line = fb_format("Warning: link %s to %s: %s: %s", src, dst, status, detail);
    fb_json_put(record, "src", src);
    fb_json_put(record, "dst", dst);
    fb_json_put(record, "status", status);
    fb_json_put(record, "detail", detail);
    fb_output_comment(&output->writer->launch->output, line, error);
    return fb_writer_write_record(output->writer, record, error);
}

fb_status fb_write_link_point(fb_link_output *output, fb_link_result *result, bool is_dense,
                              fb_error *error)
{
    const fb_settings *settings = output->writer->settings;
    fb_link_result *worst = &output->worst[result->bandwidth];
    result->point.elapsed = settings->duration > 0 ? fb_now() - output->start : 0;
    if (result->decisive && (!worst->decisive || fb_link_cost(result) > fb_link_cost(worst)))
        *worst = *result;
    if (!result->news)
        return FB_OK;
    if (!is_dense)
        return fb_output_point(&output->writer->launch->output, &result->point, error);
    FB_PUSH(output->held, output->held_count, *result);
    return FB_OK;
}

fb_status fb_write_load(fb_link_output *output, const fb_load *load, const fb_reading *pairs,
                        bool back, fb_error *error)
{
    json_t *record = new_record(output, "load"), *flows = json_array();
    char *const *names = output->names->items;
    double total = 0, least = INFINITY;
    for (size_t i = 0; i < load->count; i++) {
        json_array_append_new(
            flows,
            json_pack("[oof]", fb_json_string(names[back ? pairs[i].b : pairs[i].a]),
                      fb_json_string(names[back ? pairs[i].a : pairs[i].b]), load->bandwidths[i]));
        total += load->bandwidths[i];
        least = fmin(least, load->bandwidths[i]);
    }
    json_object_update_new(record, json_pack("{sI,ss,sb,so,so}", "size", (json_int_t)load->size,
                                             "unit", "MB/s", "validated", true, "transport",
                                             fb_json_list(load->transport), "flows", flows));
    FB_AUTO_FREE char *line =
        fb_format("Load: %zu pairs between switches at once: %s MB/s on average, and at least %s; "
                  "data ok, over %s",
                  load->count, fb_figure_word(total / (double)load->count).text,
                  fb_figure_word(least).text, load->transport);
    fb_output_comment(&output->writer->launch->output, line, error);
    return fb_writer_write_record(output->writer, record, error);
}

static fb_status write_ends(fb_link_output *output, fb_error *error)
{
    json_t *record = new_record(output, "ends"), *names = json_array();
    for (size_t end = 0; end < output->names->count; end++)
        json_array_append_new(names, json_null());
    for (size_t end = 0; end < output->names->count; end++)
        json_array_set_new(names, (size_t)output->place_of[end],
                           fb_json_string(output->names->items[end]));
    json_object_set_new(record, "names", names);
    output->ends_are_written = true;
    return fb_writer_write_record(output->writer, record, error);
}

static fb_status write_dense(fb_link_output *output, int number, size_t measurement,
                             fb_error *error)
{
    int ends = (int)output->names->count;
    FB_AUTO_FREE const fb_point **points = fb_alloc((size_t)ends, sizeof(fb_point *));
    for (const fb_link_result *r = output->held; r < output->held + output->held_count; r++) {
        int from = output->place_of[r->from], to = output->place_of[r->to];
        if (r->measurement == measurement)
            points[r->bandwidth ? from : FB_MIN(from, to)] = &r->point;
    }
    json_t *record =
        fb_round_record(&(fb_round){fb_json_get(output->writer->run, "run"), number, ends, points});
    if (record)
        FB_TRY(fb_writer_write_record(output->writer, record, error));
    for (int place = 0; place < ends; place++)
        if (points[place])
            FB_TRY(fb_output_point(&output->writer->launch->output, points[place], error));
    return FB_OK;
}

static fb_status write_held(fb_link_output *output, int round, fb_error *error)
{
    size_t last = 0;
    fb_status status = output->ends_are_written ? FB_OK : write_ends(output, error);
    for (size_t i = 0; i < output->held_count; i++)
        last = FB_MAX(last, output->held[i].measurement);
    for (size_t measurement = 0; !status && measurement <= last; measurement++)
        status = write_dense(output, round, measurement, error);
    output->held_count = 0;
    return status;
}

static fb_status end_interval(fb_link_output *output, int64_t passes, fb_error *error)
{
    if (output->writer->settings->duration <= 0)
        return FB_OK;
    json_t *record = new_record(output, "interval"), *links = json_array();
    output->interval_start = fb_now();
    fb_json_put_real(record, "elapsed", output->interval_start - output->start);
    fb_json_put_count(record, "passes", passes);
    for (fb_link_result *worst = output->worst; worst < output->worst + 2; worst++) {
        const fb_point *point = &worst->point;
        if (worst->decisive)
            json_array_append_new(
                links, json_pack("{so,so,sI,ss,ss,sf}", "src", fb_json_string(point->src), "dst",
                                 fb_json_string(point->dst), "size", (json_int_t)point->size,
                                 "metric", point->metric->name, "unit", point->metric->unit,
                                 "median", point->median));
        worst->decisive = false;
    }
    json_object_set_new(record, "worst_links", links);
    return fb_writer_write_record(output->writer, record, error);
}

fb_status fb_end_link_round(fb_link_output *output, int round, int64_t passes, fb_error *error)
{
    double interval = FB_MIN(output->writer->settings->duration / INTERVALS, LONGEST_INTERVAL);
    if (output->held_count)
        FB_TRY(write_held(output, round, error));
    return fb_now() - fmax(output->interval_start, output->start) >= interval
               ? end_interval(output, passes, error)
               : FB_OK;
}

fb_status fb_end_link_rounds(fb_link_output *output, int64_t passes, fb_error *error)
{
    output->has_ended = true;
    return end_interval(output, passes, error);
}
