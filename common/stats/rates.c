#include "stats/rates.h"

#include <math.h>

/* The rate at which `hits` or fewer come up with probability `chance`. */
static double rate_for(size_t hits, size_t trials, double chance)
{
    double low = 0, high = 1;
    for (int step = 0; step < 50; step++) {
        double middle = (low + high) / 2, at_most = 0;
        for (size_t k = 0; k <= hits; k++)
            at_most += fb_binomial(k, trials, middle);
        *(at_most > chance ? &low : &high) = middle;
    }
    return (low + high) / 2;
}

fb_interval fb_rate_interval(size_t failures, size_t trials)
{
    return (fb_interval){failures ? rate_for(failures - 1, trials, 0.975) : 0,
                         failures < trials ? rate_for(failures, trials, failures ? 0.025 : 0.05)
                                           : 1};
}

double fb_excess_p(size_t failures, size_t trials, size_t all_failures, size_t all_trials)
{
    double p = 0;
    for (size_t k = failures; k <= trials && k <= all_failures; k++)
        p += exp(fb_log_choose(trials, k) + fb_log_choose(all_trials - trials, all_failures - k) -
                 fb_log_choose(all_trials, all_failures));
    return fmin(p, 1);
}
