#include "records/record.h"

#include "base/safe_line.h"

#include <errno.h>
#include <fcntl.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

json_t *fb_record_new(const char *type, const char *run)
{
    return json_pack("{ss,so}", "type", type, "run", fb_json_string(run));
}

static void put_overlap(json_t *record, const fb_overlap_times *overlap)
{
    if (isnan(overlap->pure))
        return;
    json_object_set_new(record, "overlap",
                        json_pack("{sf,sf,sf,sf,sf,sf,sf,sf}", "percent", overlap->percent,
                                  "compute", overlap->compute, "start", overlap->start, "test",
                                  overlap->test, "wait", overlap->wait, "pure", overlap->pure,
                                  "pure_min", overlap->pure_min, "pure_max", overlap->pure_max));
}

/* From a point's metric to the record's: x becomes factor * x, or factor / x. */
typedef struct conversion {
    double factor;
    bool inverse;
} conversion;

static double convert(conversion to, double figure)
{
    return to.inverse ? to.factor / figure : to.factor * figure;
}

static void put_figures(json_t *record, const fb_point *point, const fb_style *style, conversion to)
{
    fb_json_put_real(record, "mean", convert(to, point->mean));
    fb_json_put_real(record, "median", convert(to, point->median));
    double low = convert(to, point->low), high = convert(to, point->high);
    if (isfinite(low) && isfinite(high))
        json_object_set_new(record, "interval",
                            json_pack("[ff]", fmin(low, high), fmax(low, high)));
    fb_json_put_real(record, "p50", convert(to, point->p50));
    fb_json_put_real(record, "p90", convert(to, point->p90));
    fb_json_put_real(record, "p99", convert(to, point->p99));
    for (size_t i = 0; i < style->tail_count; i++) {
        char key[32];
        snprintf(key, sizeof key, "p%g", style->tails[i]);
        fb_json_put_real(record, key, convert(to, point->tails[i]));
    }
    fb_json_put_real(record, "worst", convert(to, point->worst));
    fb_json_put_real(record, "min", convert(to, to.inverse ? point->max : point->min));
    fb_json_put_real(record, "max", convert(to, to.inverse ? point->min : point->max));
    if (point->discarded_count)
        json_object_set_new(record, "discarded", json_array());
    for (size_t i = 0; i < point->discarded_count; i++)
        json_array_append_new(json_object_get(record, "discarded"),
                              json_real(convert(to, point->discarded[i])));
}

json_t *fb_point_record(const char *run, const fb_point *point, const fb_metric *metric,
                        const fb_style *style)
{
    conversion to = {1, metric->higher_is_better != point->metric->higher_is_better};
    if (metric != point->metric)
        to.factor = point->second_mean / convert(to, point->mean);
    json_t *record = fb_record_new("point", run);
    json_object_set_new(record, "size", point->size < 0 ? json_null() : json_integer(point->size));
    fb_json_put(record, "src", point->src);
    fb_json_put(record, "dst", point->dst);
    fb_json_put(record, "metric", metric->name);
    fb_json_put(record, "unit", metric->unit);
    put_figures(record, point, style, to);
    fb_json_put_count(record, "iterations", (int64_t)point->iterations);
    fb_json_put_count(record, "warmup", (int64_t)point->warmup);
    fb_json_put_count(record, "batches", (int64_t)point->batches);
    fb_json_put_count(record, "samples", (int64_t)point->samples);
    json_object_set_new(record, "converged", json_boolean(point->converged));
    json_object_set_new(record, "validated", json_boolean(point->validated));
    fb_json_put_flag(record, "unsteady", point->unsteady);
    fb_json_put_flag(record, "disturbed", point->disturbed);
    fb_json_put_real(record, "floor", point->floor);
    if (point->slices) {
        fb_json_put_count(record, "slices", (int64_t)point->slices);
        fb_json_put_real(record, "slice_spread", point->slice_spread);
    }
    json_object_set_new(record, "transport", fb_json_list(point->transport));
    fb_json_put(record, "devices", point->devices);
    fb_json_put(record, "protocol", point->protocol);
    fb_json_put(record, "sent_as", fb_point_sent_as(point, true).text);
    fb_json_put_flag(record, "staged", point->staged);
    fb_json_put_flag(record, "gpudirect", point->gpudirect);
    fb_json_put_flag(record, "loopback", point->loopback);
    if (style->transmit_size)
        fb_json_put_count(record, "transmit_size", (int64_t)point->transmit_size);
    if (point->slowest_rank >= 0)
        fb_json_put_count(record, "slowest_rank", point->slowest_rank);
    fb_json_put(record, "slowest_host", point->slowest_host);
    fb_json_put_real(record, "bus_bandwidth", point->bus_bandwidth);
    fb_json_put_real(record, "line_rate_share", point->line_rate_share);
    fb_json_put_real(record, "post_time", point->post_time);
    fb_json_put_real(record, "completion_time", point->completion_time);
    fb_json_put_real(record, "cpu_time", point->cpu_time);
    fb_json_put_real(record, "cpu_saved", point->cpu_saved);
    if (point->attempt)
        fb_json_put_count(record, "attempt", point->attempt);
    fb_json_put_flag(record, point->attempt ? "shared" : "alone",
                     point->attempt ? !point->alone : point->alone);
    if (point->elapsed > 0)
        fb_json_put_real(record, "elapsed", point->elapsed);
    if (!isnan(point->clock_error))
        fb_json_put_count(record, "late_starts", (int64_t)point->late_starts);
    fb_json_put_real(record, "clock_error", point->clock_error);
    fb_json_put(record, "remark", point->remark);
    put_overlap(record, &point->overlap);
    return record;
}

static bool ends_in_mid_line(const char *path)
{
    struct stat file;
    char last = '\n';
    if (stat(path, &file) != 0 || !S_ISREG(file.st_mode) || !file.st_size)
        return false;
    int fd = open(path, O_RDONLY | O_CLOEXEC);
    if (fd < 0)
        return false;
    bool torn = pread(fd, &last, 1, file.st_size - 1) == 1 && last != '\n';
    close(fd);
    return torn;
}

static fb_status cannot_write(const char *path, fb_error *error)
{
    return fb_fail(error, FB_ERROR, "cannot write %s: %s; %s", path, strerror(errno),
                   errno == ENOSPC || errno == EDQUOT ? "free some space or write elsewhere"
                                                      : "choose another path");
}

fb_status fb_record_file_open(const char *path, int *fd, fb_error *error)
{
    *fd = open(path, O_WRONLY | O_APPEND | O_CREAT | O_CLOEXEC, 0666);
    if (*fd < 0 || (ends_in_mid_line(path) && !fb_write_all(*fd, "\n", 1)))
        return cannot_write(path, error);
    return FB_OK;
}

fb_status fb_record_append(int fd, const char *path, const json_t *record, fb_error *error)
{
    FB_AUTO_FREE char *line = fb_json_line(record);
    return fb_write_all(fd, line, strlen(line)) ? FB_OK : cannot_write(path, error);
}
