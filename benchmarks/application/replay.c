/* Measures each pattern of an application by itself. The one figure of the run is the time that the
 * application would take here: each pattern's time, as often as it came, plus all the rest. */
#include "catalog/replay.h"

#include "application/exchange.h"
#include "base/units.h"
#include "catalog/allotment.h"
#include "harness/job/groups.h"
#include "harness/measure/part.h"
#include "harness/output/describe.h"
#include "harness/output/run_writer.h"

#include <math.h>
#include <string.h>

static const fb_benchmark exchange = {
    .name = "replay", .ranks = &fb_two_or_more, .window = 1, FB_METRICS(&fb_latency_metric)};

/* As many groups as the application had, if the ranks divide so. */
static fb_status form_groups(const fb_job *job, const fb_call_pattern *pattern,
                             fb_settings *settings, fb_error *error)
{
    int groups = (int)FB_MIN(pattern->window, job->ranks / 2);
    while (job->ranks % groups)
        groups--;
    if (groups == 1)
        return FB_OK;
    FB_AUTO_FREE char *rule = pattern->peers == FB_BETWEEN_NODES
                                  ? fb_format("mod:%d", groups)
                                  : fb_format("div:%d", job->ranks / groups);
    FB_TRY(fb_parse_grouping(rule, &settings->grouping, error));
    return fb_count_groups(job, &settings->grouping, error);
}

static fb_status measure(fb_part *part, const fb_call_pattern *pattern, fb_error *error)
{
    const fb_benchmark *collective = fb_collective_for(pattern);
    const fb_settings *whole = part->settings;
    fb_settings settings = *whole;
    bool in_words = (pattern->strided || (collective && collective->reduces)) && pattern->size >= 4;
    fb_element element = !in_words ? FB_CHAR : pattern->size < 8 ? FB_INT : FB_DOUBLE;
    fb_sizes sizes = {{pattern->size - pattern->size % (int64_t)fb_element_size(element)}, 1};
    if (collective) {
        settings.root = fb_list_has(collective->options, "root") ? 0 : FB_UNSET;
        sizes.values[0] = collective->sizes.kind == FB_WITHOUT_SIZE ? FB_NO_SIZE : sizes.values[0];
        FB_TRY(form_groups(part->job, pattern, &settings, error));
    } else if (pattern->strided) {
        FB_TRY(fb_parse_shape("vect:2:1", &settings.shape, error));
        sizes.values[0] *= 2;
    }
    part->settings = &settings;
    part->variant =
        (fb_variant){element, (int)pattern->window, collective ? NULL : (void *)pattern};
    fb_status status =
        collective ? fb_measure_part(part, collective,
                                     fb_ops_for(part->launch->backend, collective), &sizes, error)
                   : fb_measure_part(part, &exchange, &fb_exchange_ops, &sizes, error);
    part->settings = whole;
    part->warmth = FB_BUSY;
    return status;
}

static fb_status write_pattern(fb_run_writer *writer, fb_call_pattern pattern, fb_point point,
                               fb_error *error)
{
    FB_AUTO_FREE char *name = fb_pattern_name(&pattern);
    pattern.seconds = pattern.count * point.median / 1e6;
    FB_SET_TEXT(pattern.transport, point.transport);
    FB_SET_TEXT(pattern.sent_as, fb_point_sent_as(&point, false).text);
    json_auto_t *record = fb_pattern_record(fb_json_get(writer->run, "run"), &pattern);
    fb_json_put_flag(record, "validated", point.validated);
    point.metric = &(fb_metric){name, "us", .figure = NULL};
    point.size = pattern.size;
    snprintf(point.remark, sizeof point.remark, "x %.6g = %s s", pattern.count,
             fb_figure_word(pattern.seconds).text);
    return fb_output_part(&writer->launch->output, &point, record, error);
}

static fb_point total_of(const fb_run_writer *writer, const fb_part *part)
{
    const fb_mix *mix = &writer->settings->mix;
    fb_point total = fb_point_empty(FB_NO_SIZE, fb_replay.metrics[0]);
    FB_AUTO_FREE char *transports = fb_strings_join(&writer->transports, ","),
                      *devices = fb_strings_join(&writer->devices, ",");
    double unsteady = 0, variance = 0;
    total.mean = total.median = total.low = total.high = mix->rest;
    total.validated = total.converged = true;
    for (size_t i = 0; i < part->count; i++) {
        const fb_point *point = &part->points[i];
        double weight = mix->patterns[i].count / 1e6;
        total.mean += weight * point->mean;
        total.median += weight * point->median;
        total.low += weight * point->low;
        total.high += weight * point->high;
        total.iterations += point->iterations;
        total.batches += point->batches;
        total.slices = FB_MAX(total.slices, point->slices);
        total.loopback |= point->loopback;
        variance += pow(weight * point->median * point->slice_spread, 2);
        unsteady += point->unsteady ? weight * point->mean : 0;
    }
    total.converged = !(total.high - total.low > 2 * writer->settings->precision * total.median);
    total.unsteady = 2 * unsteady > total.mean - mix->rest;
    total.slice_spread = sqrt(variance) / total.median;
    FB_SET_TEXT(total.transport, transports);
    FB_SET_TEXT(total.devices, devices);
    snprintf(total.remark, sizeof total.remark, "%s s of it in these calls",
             fb_figure_word(total.median - mix->rest).text);
    return total;
}

static fb_status replay(fb_run_writer *writer, fb_part *part, fb_error *error)
{
    const fb_mix *mix = &writer->settings->mix;
    fb_status status = FB_OK;
    FB_TRY(fb_identify_ucx(part->launch, writer->settings, writer->run, true, error));
    for (size_t i = 0; !status && i < mix->count; i++)
        status = measure(part, &mix->patterns[i], error);
    for (size_t i = 0; i < part->count; i++)
        fb_writer_note_route(writer, &part->points[i]);
    FB_TRY(status);
    fb_writer_note_idle_settings(writer);
    FB_TRY(fb_writer_begin(writer, error));
    for (size_t i = 0; !status && part->job->rank == 0 && i < part->count; i++)
        status = write_pattern(writer, mix->patterns[i], part->points[i], error);
    FB_TRY(fb_job_agree(part->job, status, error));
    fb_point total = total_of(writer, part);
    return fb_writer_point(writer, &total, error);
}

static fb_status sweep(fb_launch *launch, const fb_settings *settings, fb_variant variant,
                       fb_error *error)
{
    fb_run_writer writer;
    fb_part part = {&launch->job, launch, settings,
                    .allotted = 2 * fmax(fb_time_allotted(settings, FB_NO_SIZE), 0)};
    fb_writer_open(&writer, launch, settings, variant);
    fb_status status = replay(&writer, &part, error);
    free(part.points);
    return fb_writer_close(&writer, status, error);
}

const fb_benchmark_ops fb_replay_ops = {.sweep = sweep};
