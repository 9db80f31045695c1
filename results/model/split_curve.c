#include "results/model/split_curve.h"

#include "catalog/catalog.h"

#include <string.h>

bool fb_has_gpu_paths(const fb_curve *curve)
{
    const fb_benchmark *benchmark;
    fb_error unknown;
    return curve->has_links && !fb_find_benchmark(curve->series->benchmark, &benchmark, &unknown) &&
           benchmark->on_gpu;
}

/* nvbandwidth's copies between nodes go over NVLink, so their GPUs are peers. */
fb_path_kind fb_path_of(const fb_run *run, const char *src, const char *dst)
{
    if (run->setup->origin != FB_FROM_LOG)
        return fb_kind_of_path(src, dst);
    fb_path_kind kind = fb_kind_of_path(basename(src), basename(dst));
    return kind == FB_SAME_GPU_PATH && strcmp(src, dst) != 0 ? FB_PEER_PATH : kind;
}

/* `kinds` has that of each of its samples. */
static void add_row(fb_curve *part, const fb_row *whole, const uint8_t *kinds)
{
    fb_row row = {.size = whole->size};
    size_t own = 0;
    for (size_t i = 0; i < whole->count; i++)
        own += kinds[i] == part->path;
    for (size_t i = 0; own < whole->count && i < whole->count; i++) {
        if (kinds[i] != part->path)
            continue;
        FB_PUSH(row.copies, row.count, whole->samples[i]);
        row.good += whole->samples[i].good;
    }
    row.samples = row.copies;
    if (own)
        FB_PUSH(part->rows, part->row_count, own < whole->count ? row : *whole);
}

static void keep_worst_cores(fb_curve *curve)
{
    const fb_row *whole = curve->rows;
    fb_curve part = *curve;
    fb_row row = {.size = whole->size};
    fb_sample *worst = NULL;
    double sign = curve->higher_is_better ? -1 : 1;
    for (const fb_sample *s = whole->samples; s < whole->samples + whole->count; s++) {
        if (!row.count || worst[row.count - 1].run != s->run) {
            FB_PUSH(worst, row.count, *s);
            row.good += s->good;
        } else if (sign * s->figures[FB_MEAN] > sign * worst[row.count - 1].figures[FB_MEAN]) {
            worst[row.count - 1] = *s;
        }
    }
    row.samples = row.copies = worst;
    part.rows = NULL;
    part.row_count = 0;
    FB_PUSH(part.rows, part.row_count, row);
    FB_PUSH(curve->parts, curve->part_count, part);
}

void fb_split_curve(const fb_results *results, fb_curve *curve)
{
    if (curve->has_cores)
        keep_worst_cores(curve);
    if (!fb_has_gpu_paths(curve))
        return;
    const fb_sample *first = curve->rows->samples;
    const fb_row *last = &curve->rows[curve->row_count - 1];
    size_t count = (size_t)(last->samples + last->count - first);
    FB_AUTO_FREE uint8_t *kinds = fb_alloc(count, sizeof *kinds);
    for (size_t i = 0; i < count; i++)
        kinds[i] = (uint8_t)fb_path_of(&results->runs[first[i].run], first[i].src, first[i].dst);
    for (int path = FB_HOST_PATH; path <= FB_NETWORK_PATH; path++) {
        fb_curve part = {.series = curve->series,
                         .metric = curve->metric,
                         .unit = curve->unit,
                         .higher_is_better = curve->higher_is_better,
                         .has_links = true,
                         .path = path};
        for (size_t i = 0; i < curve->row_count; i++)
            add_row(&part, &curve->rows[i], kinds + (curve->rows[i].samples - first));
        if (part.rows)
            FB_PUSH(curve->parts, curve->part_count, part);
    }
}

void fb_free_parts(fb_curve *curve)
{
    for (size_t p = 0; p < curve->part_count; p++) {
        for (size_t i = 0; i < curve->parts[p].row_count; i++)
            free(curve->parts[p].rows[i].copies);
        free(curve->parts[p].rows);
    }
    free(curve->parts);
}

fb_word fb_part_suffix(const fb_curve *part)
{
    fb_word suffix = {""};
    if (part->has_cores)
        FB_SET_TEXT(suffix.text, ", worst core");
    if (part->path)
        snprintf(suffix.text, sizeof suffix.text, ", %.16s paths", fb_path_name(part->path).text);
    return suffix;
}
