#include "records/round.h"

#include "records/schedule.h"
#include "stats/summary.h"

#include <math.h>
#include <string.h>

/* A bad switch makes many suspects, and their figures are in the dense record anyway. */
enum { MOST_SUSPECTS = 8 };

static double line_rate(const fb_point *point)
{
    return point->line_rate_share > 0 ? point->mean / point->line_rate_share : 0;
}

static bool same_route(const fb_point *a, const fb_point *b)
{
    return !strcmp(a->transport, b->transport) && !strcmp(a->devices, b->devices) &&
           a->protocol == b->protocol && a->loopback == b->loopback && a->staged == b->staged &&
           a->gpudirect == b->gpudirect && fabs(line_rate(a) - line_rate(b)) <= 1e-9 * line_rate(a);
}

static bool can_be_dense(const fb_point *point)
{
    return point && point->validated && point->median > 0 && isfinite(point->median);
}

/* By a majority vote. */
static const fb_point *usual_route(const fb_round *round)
{
    const fb_point *leader = NULL;
    for (int i = 0, lead = 0; i < round->ends; i++) {
        if (!can_be_dense(round->points[i]))
            continue;
        leader = lead ? leader : round->points[i];
        lead += same_route(leader, round->points[i]) ? 1 : -1;
    }
    return leader;
}

static double cost_of(const fb_point *point)
{
    return point->metric->higher_is_better ? 1 / point->median : point->median;
}

/* A link that costs `slack` times the median is a suspect. */
static double highest_dense_cost(const fb_round *round, double slack)
{
    FB_AUTO_FREE double *costs = fb_alloc((size_t)round->ends, sizeof *costs);
    size_t count = 0;
    for (int i = 0; i < round->ends; i++)
        if (can_be_dense(round->points[i]))
            costs[count++] = cost_of(round->points[i]);
    double limit = slack * fb_median(costs, count);
    return count > MOST_SUSPECTS ? fmax(limit, costs[count - 1 - MOST_SUSPECTS]) : limit;
}

/* Four digits, or all those before the decimal point. */
static json_t *short_figure(double value)
{
    if (!(value > 0 && value < 1e15))
        return json_null();
    if (value >= 1000)
        return json_integer(llround(value));
    double scale = pow(10, 3 - floor(log10(value)));
    return json_real(round(value * scale) / scale);
}

static json_t *describe(const fb_round *round, const fb_point *like)
{
    json_t *record = json_pack("{ss,ss,si,sI,ss,ss,sb,so}", "type", "round", "run", round->run,
                               "round", round->number, "size", (json_int_t)like->size, "metric",
                               like->metric->name, "unit", like->metric->unit, "validated", true,
                               "transport", fb_json_list(like->transport));
    fb_json_put(record, "devices", like->devices);
    fb_json_put(record, "protocol", like->protocol);
    fb_json_put_flag(record, "loopback", like->loopback);
    fb_json_put_flag(record, "staged", like->staged);
    fb_json_put_flag(record, "gpudirect", like->gpudirect);
    fb_json_put_flag(record, "round_trip", !like->metric->higher_is_better);
    if (line_rate(like) > 0)
        fb_json_put_real(record, "line_rate", line_rate(like));
    if (like->elapsed > 0)
        fb_json_put_real(record, "elapsed", like->elapsed);
    return record;
}

json_t *fb_round_record(const fb_round *round)
{
    const fb_point *like = usual_route(round);
    if (!like)
        return NULL;
    json_t *record = describe(round, like), *medians = json_array(),
           *tails = like->metric->higher_is_better ? NULL : json_array();
    double highest = highest_dense_cost(round, tails ? 2 : 1.25);
    bool alone = true;
    int64_t marked = 0;
    for (int place = 0; place < round->ends; place++) {
        const fb_point *point = round->points[place];
        int partner = fb_partner(round->ends, round->number, place);
        if (partner < (tails ? place : 0))
            continue;
        bool fits = can_be_dense(point) && same_route(like, point) && cost_of(point) <= highest;
        json_array_append_new(medians, short_figure(fits ? point->median : NAN));
        if (tails)
            json_array_append_new(tails, short_figure(fits ? point->p99 : NAN));
        alone &= !fits || point->alone;
        marked += fits && point->unsteady;
        round->points[place] = fits ? NULL : point;
    }
    fb_json_put_flag(record, "alone", alone);
    if (marked)
        fb_json_put_count(record, "marked", marked);
    json_object_set_new(record, "medians", medians);
    if (tails)
        json_object_set_new(record, "p99s", tails);
    return record;
}
