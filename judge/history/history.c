#include "judge/history/history.h"

#include "results/model/split_curve.h"
#include "stats/summary.h"

#include <string.h>

/* Seconds between two launches by hand that are of one night. */
#define LONGEST_PAUSE_BY_HAND 600.0

static int by_time(const void *first, const void *second)
{
    const fb_night *a = first, *b = second;
    return a->time != b->time ? FB_ORDER(a->time, b->time)
                              : FB_ORDER(a->sample->run, b->sample->run);
}

static int by_metric_and_size(const void *first, const void *second)
{
    const fb_track_row *a = first, *b = second;
    int order = strcmp(a->curve->metric, b->curve->metric);
    order = order ? order : a->curve->path - b->curve->path;
    return order ? order : FB_ORDER(a->size, b->size);
}

static bool share_a_night(const fb_results *results, const fb_night *a, const fb_night *b)
{
    const fb_run *first = &results->runs[a->sample->run], *second = &results->runs[b->sample->run];
    if (first->series != second->series)
        return false;
    return first->launch && second->launch ? first->occasion == second->occasion
                                           : b->time - a->time <= LONGEST_PAUSE_BY_HAND;
}

/* Until now each launch has been an item of its own. */
static void join_nights(const fb_results *results, fb_track_row *row)
{
    FB_AUTO_FREE double *values = fb_alloc(row->count, sizeof *values);
    size_t kept = 0;
    fb_sort(row->nights, row->count, sizeof *row->nights, by_time);
    for (size_t first = 0, end; first < row->count; first = end) {
        values[0] = row->nights[first].value;
        for (end = first + 1;
             end < row->count && share_a_night(results, &row->nights[end - 1], &row->nights[end]);
             end++)
            values[end - first] = row->nights[end].value;
        row->nights[kept] = row->nights[first];
        row->nights[kept++].value = fb_median(values, end - first);
    }
    row->count = kept;
}

static void add_launches(const fb_results *results, fb_track_row *row, const fb_row *from)
{
    FB_AUTO_FREE double *values = fb_alloc(from->good, sizeof *values);
    size_t launch = 0;
    fb_launch_values(from, fb_row_has_medians(from), values, NULL);
    for (const fb_sample *s = from->samples; s < from->samples + from->good; s++) {
        if (s > from->samples && s[-1].run == s->run)
            continue;
        double value = values[launch++], time = results->runs[s->run].start;
        if (time > 0 && value > 0)
            FB_PUSH(row->nights, row->count, (fb_night){time, value, s});
    }
}

static void add_rows(const fb_results *results, fb_track *track, fb_map *places,
                     const fb_curve *curve)
{
    for (const fb_row *row = curve->rows; row < curve->rows + curve->row_count; row++) {
        FB_AUTO_FREE char *key = fb_format("%s %s %d %lld", curve->metric, curve->unit, curve->path,
                                           (long long)row->size);
        size_t place = fb_map_at(places, key)->index;
        if (place >= track->row_count)
            FB_PUSH(track->rows, track->row_count,
                    (fb_track_row){.curve = curve, .size = row->size});
        add_launches(results, &track->rows[place], row);
    }
}

static void collect_rows(const fb_results *results, fb_track *track)
{
    FB_AUTO(fb_map) places = {0};
    for (size_t s = 0; s < track->series_count; s++) {
        for (size_t c = 0; c < track->series[s]->curve_count; c++) {
            const fb_curve *curve = &results->curves[track->series[s]->first_curve + c];
            FB_FOR_PARTS (part, curve)
                add_rows(results, track, &places, part);
        }
    }
    fb_sort(track->rows, track->row_count, sizeof *track->rows, by_metric_and_size);
}

static void find_steps(fb_history *history, fb_track_row *row, size_t tests)
{
    join_nights(history->results, row);
    FB_AUTO_FREE double *logarithms = fb_alloc(row->count, sizeof *logarithms);
    for (size_t i = 0; i < row->count; i++)
        logarithms[i] = log(row->nights[i].value);
    row->steps = fb_find_steps(logarithms, row->count, log1p(history->threshold), tests);
    for (size_t i = 0; i < row->count; i++)
        history->spikes += row->steps.spikes[i];
    history->most_nights = FB_MAX(history->most_nights, row->count);
    history->changes += row->steps.count;
    history->short_rows += isnan(row->steps.noise);
    history->rows++;
}

void fb_find_history(fb_history *history, const fb_results *results, double threshold)
{
    *history = (fb_history){.results = results, .threshold = threshold};
    FB_FOR_RUNS (run, results) {
        history->latest = fmax(history->latest, run->start);
        history->failed += run->doubts != 0;
        history->undated += !run->doubts && run->start <= 0;
    }
    fb_group_tracks(history);
    for (fb_track *track = history->tracks; track && track < history->tracks + history->count;
         track++) {
        collect_rows(results, track);
        for (size_t r = 0; r < track->row_count; r++)
            find_steps(history, &track->rows[r], track->row_count);
    }
}

void fb_history_free(fb_history *history)
{
    for (fb_track *track = history->tracks; track && track < history->tracks + history->count;
         track++) {
        for (size_t r = 0; r < track->row_count; r++) {
            free(track->rows[r].nights);
            fb_steps_free(&track->rows[r].steps);
        }
        free(track->rows);
        free(track->series);
        free(track->name);
        free(track->key.items);
    }
    free(history->tracks);
}
