/* From the samples of a row to one value per launch. */
#include "base/alloc.h"
#include "results/model/results.h"
#include "stats/summary.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

double fb_median_or_mean(const fb_sample *sample)
{
    return sample->figures[isnan(sample->figures[FB_MEDIAN]) ? FB_MEAN : FB_MEDIAN];
}

bool fb_is_doubtful(const fb_sample *sample, bool use_median)
{
    return sample->unsteady || (sample->disturbed && !use_median);
}

bool fb_row_has_medians(const fb_row *row)
{
    for (size_t i = 0; i < row->good; i++)
        if (isnan(row->samples[i].figures[FB_MEDIAN]))
            return false;
    return true;
}

size_t fb_launch_values(const fb_row *row, bool use_median, double *values, double *floors)
{
    size_t launches = 0;
    for (size_t first = 0, end; first < row->good; first = end, launches++) {
        /* The unused part of `values` is scratch space for this launch's samples. */
        for (end = first; end < row->good && row->samples[end].run == row->samples[first].run;
             end++)
            values[launches + end - first] =
                row->samples[end].figures[use_median ? FB_MEDIAN : FB_MEAN];
        values[launches] = fb_median(values + launches, end - first);
        if (floors)
            floors[launches] = row->samples[first].floor;
    }
    return launches;
}

fb_spread fb_row_spread(const fb_row *row)
{
    double *values = fb_alloc(row->good, sizeof *values);
    size_t count = fb_launch_values(row, fb_row_has_medians(row), values, NULL),
           trim = count < 5 ? 0 : count / 4;
    fb_spread spread = {fb_median(values, count), count ? values[trim] : NAN,
                        count ? values[count - 1 - trim] : NAN, count};
    free(values);
    return spread;
}

int64_t fb_protocol_switch(const fb_curve *curve)
{
    for (size_t i = 1; i < curve->row_count; i++)
        if (!strcmp(curve->rows[i - 1].samples->protocol, "eager") &&
            !strcmp(curve->rows[i].samples->protocol, "rendezvous"))
            return curve->rows[i].size;
    return FB_NO_SIZE;
}
