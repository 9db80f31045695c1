#include "results/model/impossible_figures.h"

#include "catalog/catalog.h"
#include "catalog/selection.h"
#include "records/line_rate.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

/* Figures beyond these stand for zero and infinity. No call takes under 0.1 ns. */
#define LEAST_MICROSECONDS 1e-4
#define LEAST_FIGURE 1e-9
#define GREATEST_FIGURE 1e13
/* 100 TB/s, which is over ten times what the memory of any GPU gives. */
#define MOST_OF_A_GPU_COPY 1e8
#define MOST_OF_LINE_RATE 1.05
#define MOST_MEDIAN_OVER_MEAN 1.5
enum { USUAL_BOND_MEMBERS = 2 };

void fb_line_rates_open(fb_line_rates *rates, const json_t *run)
{
    const fb_benchmark *benchmark;
    fb_strings devices = {0};
    fb_error unknown;
    json_t *port;
    size_t index;
    *rates = (fb_line_rates){.run = run};
    json_array_foreach (json_object_get(run, "ports"), index, port) {
        fb_add_port_rate(&rates->ports, fb_json_get(port, "host"), port);
        if (devices.count < 64)
            fb_strings_add_once(&devices, fb_json_get(port, "device"));
        rates->unsized_bonds |=
            strstr(fb_json_get(port, "device"), "bond") && !json_object_get(port, "bond_members");
    }
    if (!devices.count)
        return;
    rates->devices = fb_strings_join(&devices, ",");
    rates->one_port = !strcmp(fb_json_get(json_object_get(run, "params"), "device"), "nearest");
    rates->two_way = fb_find_benchmark(fb_json_get(run, "benchmark"), &benchmark, &unknown) ||
                     benchmark->two_way;
    fb_strings_free(&devices);
}

void fb_line_rates_add(fb_line_rates *rates, const json_t *record)
{
    json_t *port;
    size_t index;
    json_array_foreach (json_object_get(record, "ports"), index, port)
        fb_add_port_rate(&rates->ports, fb_json_get(record, "host"), port);
}

void fb_line_rates_free(fb_line_rates *rates)
{
    fb_map_free(&rates->ports);
    free(rates->devices);
    *rates = (fb_line_rates){0};
}

static const char *host_at(const json_t *run, size_t index)
{
    const char *name = json_string_value(json_array_get(json_object_get(run, "hosts"), index));
    return name ? name : "";
}

/* The share that the figure and the ports give, whatever the point says; NaN if it is unknown. */
static double share_from_ports(fb_sample *sample, const fb_line_rates *rates)
{
    const char *devices = *sample->devices ? sample->devices : rates->devices,
               *first = host_at(rates->run, 0);
    double mean = sample->figures[FB_MEAN];
    if (!*sample->src) {
        double rate =
            json_array_size(json_object_get(rates->run, "hosts")) == 2
                ? fb_link_rate(&rates->ports, first, host_at(rates->run, 1), devices, false)
                : 0;
        return rate > 0 ? mean / rate / (1 + rates->two_way) : NAN;
    }
    double rate = fb_link_rate(&rates->ports, sample->src, sample->dst, devices, rates->one_port),
           first_rate = fb_host_rate(&rates->ports, first, devices, rates->one_port);
    /* Older files hold every link against the first node's ports. */
    if (rate > 0 &&
        (isnan(sample->line_rate_share) ||
         (first_rate > 0 && rate != first_rate && !json_object_get(rates->run, "port_count"))))
        sample->line_rate_share = (float)fmin(mean / rate, 1e30);
    return rate > 0 ? mean / rate : NAN;
}

/* A port that talks to itself is not held back by its cable, nor is shared memory. */
static bool all_crossed_the_wire(const fb_sample *sample)
{
    fb_strings transports = fb_split(sample->transport, ",");
    bool crossed = !sample->loopback;
    for (size_t i = 0; i < transports.count; i++)
        crossed &= fb_is_network(transports.items[i]);
    fb_strings_free(&transports);
    return crossed;
}

bool fb_figure_can_be(double figure, const char *unit)
{
    /* An overlap of nothing is common. So are a core with no detours, and a flat latency. */
    if (!strcmp(unit, "%") || !strcmp(unit, "Hz") || !strcmp(unit, "ns/B"))
        return figure >= 0 && figure < GREATEST_FIGURE;
    return figure > (strcmp(unit, "us") ? LEAST_FIGURE : LEAST_MICROSECONDS) &&
           figure < GREATEST_FIGURE;
}

static bool outruns_any_gpu(const fb_sample *sample, double median)
{
    return !strcmp(sample->unit, "MB/s") && !strcmp(sample->transport, "cuda_copy") &&
           fmax(sample->figures[FB_MEAN], median) > MOST_OF_A_GPU_COPY;
}

/* A median of batches is that of means, so only stalls can take the mean of a link far from it, and
 * a benchmark marks those. Nor do stalls move the middle of the single iterations. */
static bool contradicts_itself(const fb_sample *sample)
{
    const double *figures = sample->figures;
    if (!*sample->src || strcmp(sample->unit, "MB/s") != 0 || sample->disturbed || sample->unsteady)
        return false;
    double middle = isnan(figures[FB_P50]) ? figures[FB_P99] : figures[FB_P50];
    return figures[FB_MEDIAN] > MOST_MEDIAN_OVER_MEAN * fmax(figures[FB_MEAN], middle) &&
           !isnan(middle);
}

void fb_check_possible(fb_sample *sample, double median, const fb_line_rates *rates)
{
    double mean = sample->figures[FB_MEAN];
    bool is_bandwidth = !strcmp(sample->unit, "MB/s");
    /* A bus bandwidth counts what moves within a node too. */
    double share = is_bandwidth && rates->devices && strcmp(sample->metric, "bus_bandwidth") != 0
                       ? share_from_ports(sample, rates)
                       : NAN;
    share = fmax(share, sample->line_rate_share) * fmax(1, median / mean) /
            (rates->unsized_bonds ? USUAL_BOND_MEMBERS : 1);
    bool possible = is_bandwidth && sample->size == 0
                        ? mean == 0
                        : fb_figure_can_be(mean, sample->unit) &&
                              (isnan(median) || fb_figure_can_be(median, sample->unit)) &&
                              !outruns_any_gpu(sample, median) &&
                              !(share > MOST_OF_LINE_RATE && all_crossed_the_wire(sample));
    sample->doubts |= possible && contradicts_itself(sample) ? FB_CONTRADICTED : 0;
    sample->doubts = possible ? sample->doubts & ~FB_IMPOSSIBLE : sample->doubts | FB_IMPOSSIBLE;
}

const char *fb_sample_fault(const fb_sample *sample)
{
    double mean = sample->figures[FB_MEAN], median = sample->figures[FB_MEDIAN];
    if (sample->doubts & FB_UNVALIDATED)
        return "was not validated";
    if (sample->doubts & FB_CONTRADICTED)
        return "has a mean that contradicts its median";
    if (!(sample->doubts & FB_IMPOSSIBLE))
        return NULL;
    if (isnan(mean) || fmax(mean, median) >= GREATEST_FIGURE)
        return "is infinite, which is impossible";
    if (!fb_figure_can_be(fmin(mean, median), sample->unit) || strcmp(sample->unit, "MB/s") != 0)
        return "is zero, which is impossible";
    if (outruns_any_gpu(sample, median))
        return "is over 100 TB/s, which is impossible";
    return "is over 105% of line rate, which is impossible";
}
