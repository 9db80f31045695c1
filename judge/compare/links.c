/* One row of two sweeps of links, paired link by link; see docs/verdicts.md.
 *
 * Whatever moves a whole launch moves all its links, so their number is no evidence about the
 * fabric as a whole. It is evidence about a node or a link that moved while the rest did not. */
#include "base/hosts.h"
#include "judge/compare/compare.h"
#include "results/model/link_grid.h"
#include "results/model/split_curve.h"
#include "stats/shift.h"

#include <math.h>
#include <string.h>

#define STANDS_OUT 6.0 /* robust deviations; far, since there may be a million links */
/* Taken as the most by which sound launches differ, where there are too few to tell. */
#define RATE_SWING 1.25
#define TIME_SWING 1.5
enum { FEWEST_LINKS = 3 };              /* of a node */
enum { MOST_COMPACT_LINKS = 20000000 }; /* of both sides; about a gigabyte */

typedef struct reading {
    uint32_t ends[2];
    uint8_t side;
    double value; /* a logarithm that rises with slowness */
} reading;

typedef struct link {
    uint32_t ends[2];
    double shift;     /* towards slower */
    double clearance; /* between the nearest readings of the two sides */
    double range;     /* of the readings within one side */
    bool repeated[2], explained;
} link;

typedef struct fabric {
    fb_change *change;
    bool higher_is_better;
    bool has_hub; /* the host, or all GPUs, are one end of every path */
    double threshold;
    fb_map nodes;
    const char **hosts; /* by node; they last as long as the results */
    link *links;
    size_t count;
    double common, deviation; /* of the links' shifts */
} fabric;

static void fabric_free(fabric *f)
{
    fb_map_free(&f->nodes);
    free(f->hosts);
    free(f->links);
}

static uint32_t node_number(fabric *f, const char *host)
{
    size_t known = f->nodes.count, index = fb_map_at(&f->nodes, host)->index;
    if (index == known)
        FB_PUSH(f->hosts, known, host);
    return (uint32_t)index;
}

typedef struct side_reader {
    fabric *f;
    const fb_results *results;
    uint8_t side;
    uint32_t *numbers; /* by string: that node's number plus 1, or 0 */
    reading **readings;
    size_t *count;
} side_reader;

/* `ends` are places among the strings of the results. */
static void add_reading(const side_reader *r, const uint32_t ends[2], double figure)
{
    double value = log(figure);
    if (!isfinite(value))
        return;
    for (int end = 0; end < 2; end++)
        if (!r->numbers[ends[end]])
            r->numbers[ends[end]] =
                node_number(r->f, r->results->strings.entries[ends[end]]->key) + 1;
    uint32_t from = r->numbers[ends[0]] - 1, to = r->numbers[ends[1]] - 1;
    /* A round trip has no direction. */
    bool swapped = !r->f->higher_is_better && from > to;
    FB_PUSH(*r->readings, *r->count,
            (reading){{swapped ? to : from, swapped ? from : to},
                      r->side,
                      r->f->higher_is_better ? -value : value});
}

/* Retests count too: they are what tells a slow link from a disturbed measurement. */
static void add_readings(fabric *f, const fb_results *results, int side, reading **readings,
                         size_t *count)
{
    const fb_row *row = f->change->rows[side];
    FB_AUTO_FREE uint32_t *numbers = fb_alloc(results->strings.count, sizeof *numbers);
    side_reader reader = {f, results, (uint8_t)side, numbers, readings, count};
    for (const fb_sample *s = row->samples; s < row->samples + row->count; s++) {
        if (s->doubts)
            continue;
        if (*s->src)
            add_reading(&reader, s->ends,
                        s->figures[f->change->used_medians ? FB_MEDIAN : FB_MEAN]);
        else if (s->grid)
            FB_FOR_CELLS (cell, s->grid, 1)
                add_reading(
                    &reader,
                    (uint32_t[]){fb_cell_end(s->grid, cell, 0), fb_cell_end(s->grid, cell, 1)},
                    fb_cell_figure(s->grid, cell, FB_ROUND_MEDIANS));
    }
}

static size_t count_compact_links(const fb_change *change)
{
    size_t count = 0;
    for (int side = 0; side < 2; side++)
        for (size_t i = 0; i < change->rows[side]->count; i++)
            count += change->rows[side]->samples[i].grid
                         ? change->rows[side]->samples[i].grid->count
                         : 0;
    return count;
}

static int by_link(const reading *a, const reading *b)
{
    return a->ends[0] != b->ends[0] ? FB_ORDER(a->ends[0], b->ends[0])
                                    : FB_ORDER(a->ends[1], b->ends[1]);
}

static int in_order(const void *first, const void *second)
{
    const reading *a = first, *b = second;
    return by_link(a, b)        ? by_link(a, b)
           : a->side != b->side ? a->side - b->side
                                : FB_ORDER(a->value, b->value);
}

static double middle(const reading *sorted, size_t count)
{
    return (sorted[(count - 1) / 2].value + sorted[count / 2].value) / 2;
}

/* Returns how many links only one side has. */
static size_t pair_links(fabric *f, reading *readings, size_t count)
{
    size_t alone = 0;
    fb_sort(readings, count, sizeof *readings, in_order);
    for (size_t first = 0, end; first < count; first = end) {
        size_t n = 0;
        for (end = first; end < count && !by_link(&readings[first], &readings[end]); end++)
            n += !readings[end].side;
        const reading *base = readings + first, *new = base + n;
        size_t m = end - first - n;
        alone += !n || !m;
        if (!n || !m)
            continue;
        double shift = middle(new, m) - middle(base, n);
        FB_PUSH(
            f->links, f->count,
            (link){.ends = {base->ends[0], base->ends[1]},
                   .shift = shift,
                   .clearance =
                       shift > 0 ? new->value - base[n - 1].value : new[m - 1].value - base->value,
                   .range = fmax(base[n - 1].value - base->value, new[m - 1].value - new->value),
                   .repeated = {n > 1, m > 1}});
    }
    return alone;
}

static double ratio_of(const fabric *f, double shift)
{
    return exp(f->higher_is_better ? -shift : shift);
}

/* FB_SAME unless it has moved past the threshold, both from the base and from the rest. */
static fb_verdict verdict_of(const fabric *f, double shift, double deviation)
{
    fb_verdict own = fb_direction_of(ratio_of(f, shift), f->higher_is_better, f->threshold),
               apart = fb_direction_of(ratio_of(f, shift - f->common), f->higher_is_better,
                                       f->threshold);
    return own == apart && fabs(shift - f->common) > STANDS_OUT * deviation ? own : FB_SAME;
}

/* A node has one port for what it sends, and another for what it receives. */
static size_t port_of(const fabric *f, const link *l, int end)
{
    return 2 * (size_t)l->ends[end] + (f->higher_is_better ? (size_t)end : 0);
}

/* The median shift of each port's links, or NaN if they are too few. The caller frees them. */
static double *port_shifts(const fabric *f)
{
    size_t ports = 2 * f->nodes.count;
    FB_AUTO_FREE size_t *ends = fb_alloc(ports + 1, sizeof *ends);
    FB_AUTO_FREE double *shifts = fb_alloc(2 * f->count, sizeof *shifts);
    double *medians = fb_alloc(ports, sizeof *medians);
    for (size_t i = 0; i < 2 * f->count; i++)
        ends[port_of(f, &f->links[i / 2], (int)(i % 2)) + 1]++;
    for (size_t p = 0; p < ports; p++)
        ends[p + 1] += ends[p];
    for (size_t i = 0; i < 2 * f->count; i++)
        shifts[ends[port_of(f, &f->links[i / 2], (int)(i % 2))]++] = f->links[i / 2].shift;
    for (size_t p = 0, first = 0; p < ports; first = ends[p++])
        medians[p] = ends[p] - first < FEWEST_LINKS || f->has_hub
                         ? NAN
                         : fb_median(shifts + first, ends[p] - first);
    return medians;
}

/* Sets what the links have in common, and returns how far ports differ by chance. */
static double find_common(fabric *f, const double *ports)
{
    FB_AUTO_FREE double *values = fb_alloc(f->count + 2 * f->nodes.count, sizeof *values);
    size_t known = 0, sound = 0;
    for (size_t p = 0; p < 2 * f->nodes.count; p++)
        if (!isnan(ports[p]))
            values[known++] = ports[p];
    double of_ports = fb_median(values, known), between_ports = fb_robust_deviation(values, known);
    /* On a few nodes, one of them has half of all the links. */
    for (const link *l = f->links; l < f->links + f->count; l++)
        if (!(fabs(ports[port_of(f, l, 0)] - of_ports) >
              f->threshold + STANDS_OUT * between_ports) &&
            !(fabs(ports[port_of(f, l, 1)] - of_ports) > f->threshold + STANDS_OUT * between_ports))
            values[sound++] = l->shift;
    for (bool none = !sound; none && sound < f->count; sound++)
        values[sound] = f->links[sound].shift;
    f->common = fb_median(values, sound);
    f->deviation = fb_robust_deviation(values, sound);
    return fmax(between_ports, f->deviation / sqrt((double)f->count / (double)f->nodes.count));
}

static void add_change(fabric *f, fb_link_change found)
{
    FB_PUSH(f->change->changed, f->change->changed_count, found);
}

static void find_nodes(fabric *f)
{
    FB_AUTO_FREE double *ports = port_shifts(f);
    double deviation = find_common(f, ports);
    for (link *l = f->links; l < f->links + f->count; l++)
        for (int end = 0; end < 2; end++)
            l->explained |= verdict_of(f, ports[port_of(f, l, end)], deviation) != FB_SAME;
    for (size_t node = 0; node < f->nodes.count; node++) {
        const char *host = f->hosts[node];
        double out = ports[2 * node], in = f->higher_is_better ? ports[2 * node + 1] : out;
        fb_verdict sends = verdict_of(f, out, deviation), receives = verdict_of(f, in, deviation);
        if (sends == receives && sends != FB_SAME)
            add_change(f, (fb_link_change){host, host, true, ratio_of(f, (out + in) / 2), sends});
        if (sends != receives && sends != FB_SAME)
            add_change(f, (fb_link_change){host, NULL, true, ratio_of(f, out), sends});
        if (sends != receives && receives != FB_SAME)
            add_change(f, (fb_link_change){NULL, host, true, ratio_of(f, in), receives});
    }
}

/* One reading may have been disturbed. It is believed only if the sweeps show no sign of that:
 * no link whose readings disagree, and no lone slow readings on both sides. */
static void find_links(fabric *f)
{
    bool wavers = false, lone[2] = {false, false};
    for (const link *l = f->links; l < f->links + f->count; l++) {
        wavers |= !l->explained && l->range > fmax(log(RATE_SWING), STANDS_OUT * f->deviation);
        lone[l->shift > 0] |= !l->explained && !l->repeated[l->shift > 0] &&
                              verdict_of(f, l->shift, f->deviation) != FB_SAME;
    }
    for (const link *l = f->links; l < f->links + f->count; l++) {
        fb_verdict verdict = l->explained ? FB_SAME : verdict_of(f, l->shift, f->deviation);
        bool believed = l->repeated[l->shift > 0]
                            ? verdict_of(f, l->clearance, f->deviation / 2) == verdict
                            : !wavers && !(lone[0] && lone[1]);
        if (verdict == FB_SLOWER || (verdict == FB_FASTER && believed))
            add_change(f, (fb_link_change){f->hosts[l->ends[0]], f->hosts[l->ends[1]], false,
                                           ratio_of(f, l->shift), believed ? verdict : FB_UNSURE});
    }
}

/* For launches too few to show how much they differ among themselves. */
static void judge_whole(fb_comparison *comparison, const fabric *f)
{
    fb_change *change = f->change;
    double swing = log(f->higher_is_better ? RATE_SWING : TIME_SWING);
    change->ratio = ratio_of(f, f->common);
    fb_verdict seen = fb_direction_of(change->ratio, f->higher_is_better, f->threshold);
    change->overall =
        seen == FB_SAME || fabs(f->common) > fmax(swing, 3 * f->deviation) ? seen : FB_UNSURE;
    FB_AUTO_FREE char *note =
        fb_format("too few sweeps of the links show how far they differ by chance, so a change of "
                  "all links at once counts only beyond %gx in bandwidth or %gx in latency",
                  RATE_SWING, TIME_SWING);
    fb_strings_add_once(&comparison->warnings, note);
}

/* The nodes that have links on one side only, and which side lacks them. */
static void note_missing_nodes(fb_comparison *comparison, const fb_match *match, const fabric *f,
                               const reading *readings, size_t count)
{
    FB_AUTO_FREE uint8_t *sides = fb_alloc(f->nodes.count, sizeof *sides);
    for (size_t i = 0; i < 2 * count; i++)
        sides[readings[i / 2].ends[i % 2]] |= 1 << readings[i / 2].side;
    for (int s = 0; s < 2; s++) {
        FB_AUTO(fb_strings) missing = {0};
        for (size_t node = 0; node < f->nodes.count; node++)
            if (!(sides[node] & 1 << s))
                fb_strings_add(&missing, "%s", f->hosts[node]);
        if (!missing.count)
            continue;
        FB_AUTO_FREE char *hosts = fb_compress_hosts(&missing),
                          *note = fb_format("%s has no links of %.300s",
                                            s ? match->side->name : comparison->sides->name, hosts);
        fb_strings_add_once(&comparison->warnings, note);
    }
}

void fb_measure_links(fb_comparison *comparison, const fb_match *match, fb_change *change)
{
    FB_AUTO(fabric) f = {.change = change,
                         .higher_is_better = match->base->higher_is_better,
                         .has_hub = match->base->path == FB_HOST_PATH ||
                                    match->base->path == FB_ALL_TO_ALL_PATH,
                         .threshold = comparison->threshold};
    FB_AUTO_FREE reading *readings = NULL;
    size_t count = 0;
    if (count_compact_links(change) > MOST_COMPACT_LINKS) {
        fb_strings_add(&comparison->warnings,
                       "%s: there are too many links to pair, so only the median link is compared; "
                       "'fabricbench accept' names slow nodes",
                       match->name);
        return;
    }
    add_readings(&f, comparison->sides->results, 0, &readings, &count);
    add_readings(&f, match->side->results, 1, &readings, &count);
    size_t alone = pair_links(&f, readings, count);
    if (alone)
        fb_strings_add(&comparison->warnings,
                       "%s, %s: %zu links were measured on one side only, and %zu on both",
                       match->name, match->side->name, alone, f.count);
    if (alone)
        note_missing_nodes(comparison, match, &f, readings, count);
    if (!(change->links = f.count))
        return;
    find_nodes(&f);
    find_links(&f);
    if (fb_smallest_p(change->base_launches, change->new_launches) > FB_FALSE_ALARM_RATE)
        judge_whole(comparison, &f);
}
