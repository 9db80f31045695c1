#include "results/model/quoted_points.h"

#include "results/model/impossible_figures.h"
#include "stats/summary.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

/* The best so far of one run's points of one kind. */
typedef struct candidate {
    size_t run;
    fb_parsed_point point;
    double rank;
    double *figures; /* of all its points of that size; the place is free while there are none */
    size_t count;
} candidate;

typedef struct quoted_filter {
    fb_sink next;
    fb_drop_run *drop;
    candidate candidates[16];
    size_t turn;
} quoted_filter;

double fb_quoting_rank(double size, const char *unit)
{
    size = isnan(size) ? FB_NO_SIZE : size;
    return !strcmp(unit, "MB/s") ? size : size == 8 ? INFINITY : -size;
}

static void pass_on(const quoted_filter *filter, candidate *c)
{
    if (!c->count)
        return;
    c->point.numbers[FB_MEAN] = fb_median(c->figures, c->count);
    filter->next.point(filter->next.state, c->run, &c->point, NULL);
    c->count = 0;
}

static candidate *candidate_for(quoted_filter *filter, size_t run, const fb_parsed_point *point)
{
    const size_t places = FB_COUNT(filter->candidates);
    for (size_t back = 0; back < places; back++) {
        candidate *c = &filter->candidates[(filter->turn - back) % places];
        if (c->count && c->run == run && c->point.validated == point->validated &&
            !strcmp(c->point.strings[FB_METRIC], point->strings[FB_METRIC]))
            return c;
    }
    /* The oldest that has one figure can go at any time, but a median must wait for all of its. */
    for (size_t tries = 0; tries < places && filter->candidates[++filter->turn % places].count > 1;)
        tries++;
    candidate *c = &filter->candidates[filter->turn % places];
    pass_on(filter, c);
    return c;
}

static void on_point(void *state, size_t run, const fb_parsed_point *point, json_t *record)
{
    quoted_filter *filter = state;
    const char *unit = point->strings[FB_UNIT];
    /* Records name their run. They, and figures that cannot be, are for the next sink to judge. */
    if (*point->strings[FB_RUN] || !fb_figure_can_be(point->numbers[FB_MEAN], unit)) {
        filter->next.point(filter->next.state, run, point, record);
        return;
    }
    candidate *c = candidate_for(filter, run, point);
    double rank = fb_quoting_rank(point->numbers[FB_SIZE], unit);
    if (!c->count || rank > c->rank) {
        c->run = run;
        c->point = *point;
        c->rank = rank;
        c->count = 0;
    }
    if (rank == c->rank)
        FB_PUSH(c->figures, c->count, point->numbers[FB_MEAN]);
}

static void on_other(void *state, size_t run, json_t *record)
{
    quoted_filter *filter = state;
    for (size_t i = 0; i < FB_COUNT(filter->candidates); i++)
        if (filter->candidates[i].run == run)
            pass_on(filter, &filter->candidates[i]);
    filter->next.other(filter->next.state, run, record);
}

static void on_file(void *state, const char *path)
{
    quoted_filter *filter = state;
    for (size_t i = 0; i < FB_COUNT(filter->candidates); i++)
        pass_on(filter, &filter->candidates[i]);
    filter->next.file(filter->next.state, path);
}

static size_t on_run(void *state, json_t *record, const char *path)
{
    const fb_sink *next = &((quoted_filter *)state)->next;
    return next->run(next->state, record, path);
}

static void on_round(void *state, size_t run, fb_parsed_round *round)
{
    const fb_sink *next = &((quoted_filter *)state)->next;
    next->round(next->state, run, round);
}

static bool drop_run(void *state, size_t run)
{
    const quoted_filter *filter = state;
    return filter->drop(filter->next.state, run);
}

fb_status fb_read_quoted_points(const fb_strings *paths, const fb_sink *sink, fb_drop_run *drop,
                                fb_error *error)
{
    quoted_filter filter = {.next = *sink, .drop = drop};
    fb_status status = fb_read_without_copies(
        paths, &(fb_sink){&filter, on_run, on_point, on_other, false, on_round, on_file}, drop_run,
        error);
    for (size_t i = 0; i < FB_COUNT(filter.candidates); i++)
        free(filter.candidates[i].figures);
    return status;
}
