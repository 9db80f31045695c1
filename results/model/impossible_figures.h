/* Finds the figures that cannot be, while results are read: zero, infinite, or over line rate. */
#pragma once

#include "base/map.h"
#include "results/model/sample.h"

/* What one run's records say of its ports. */
typedef struct fb_line_rates {
    const json_t *run;
    fb_map ports;       /* see line_rate.h */
    char *devices;      /* those in use, for points that name none */
    bool one_port;      /* each rank has one of the devices */
    bool two_way;       /* its figures add up both directions */
    bool unsized_bonds; /* a bonded port has only the rate of one member on record */
} fb_line_rates;

void fb_line_rates_open(fb_line_rates *rates, const json_t *run);
/* Takes in a `ports` record. */
void fb_line_rates_add(fb_line_rates *rates, const json_t *record);
void fb_line_rates_free(fb_line_rates *rates);

/* Decides FB_IMPOSSIBLE, and corrects a link's share of line rate. `median` is as it was written.
 */
void fb_check_possible(fb_sample *sample, double median, const fb_line_rates *rates);
/* Whether a figure in this unit is neither zero nor infinite. */
bool fb_figure_can_be(double figure, const char *unit);
