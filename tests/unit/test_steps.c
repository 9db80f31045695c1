/* Simulated years of nightly figures, with 3% noise and rare spikes. */
#include "base/alloc.h"
#include "stats/random.h"
#include "stats/steps.h"
#include "tests/tools/simulate.h"
#include "tests/unit/unit.h"

#include <math.h>

enum { YEAR = 365, TRIALS = 400, SIZES = 23 };

static double uniform(uint64_t *random)
{
    return (double)((fb_random(random) >> 11) + 1) * 0x1p-53;
}

/* One night in fifty is 1.2 to 3 times slower. */
static void simulate(double *values, size_t count, size_t step, double factor, uint64_t *random)
{
    for (size_t i = 0; i < count; i++) {
        double radius = sqrt(-2 * log(uniform(random))),
               noise = 0.03 * radius * cos(2 * M_PI * uniform(random));
        values[i] = log((1 + noise) * (i >= step ? factor : 1) *
                        (uniform(random) < 0.02 ? 1.2 + 1.8 * uniform(random) : 1));
    }
}

TEST(a_step_of_5_percent_is_dated_within_three_nights)
{
    uint64_t random = 1;
    double values[YEAR];
    size_t near = 0, covered = 0;
    for (int trial = 0; trial < TRIALS; trial++) {
        size_t place = 30 + fb_random(&random) % (YEAR - 60);
        simulate(values, YEAR, place, 1.05, &random);
        FB_AUTO(fb_steps) steps = fb_find_steps(values, YEAR, log(1.02), 1);
        near += steps.count == 1 && labs((long)steps.items->place - (long)place) <= 3;
        covered +=
            steps.count == 1 && steps.items->earliest <= place && place <= steps.items->latest;
    }
    print_message("# of %d steps, %zu within three nights and %zu within their interval\n", TRIALS,
                  near, covered);
    assert_true(near >= 0.9 * TRIALS);
    assert_true(covered >= 0.88 * TRIALS);
}

TEST(flat_series_of_any_length_seldom_have_a_step)
{
    static const size_t lengths[] = {8, 12, 30, 90, YEAR};
    uint64_t random = 2;
    double values[YEAR];
    for (size_t i = 0; i < FB_COUNT(lengths); i++) {
        size_t false_steps = 0;
        for (int trial = 0; trial < TRIALS; trial++) {
            simulate(values, lengths[i], 0, 1, &random);
            FB_AUTO(fb_steps) steps = fb_find_steps(values, lengths[i], log(1.02), 1);
            false_steps += steps.count > 0;
        }
        print_message("# %zu nights: a step in %zu of %d flat series\n", lengths[i], false_steps,
                      TRIALS);
        assert_true(false_steps < 0.05 * TRIALS);
    }
}

/* In how many of `sets` a step is found, with skewed noise of 1% and `factor` on the last nights.
 */
static int sets_with_a_step(int sets, int sizes, size_t nights, double factor, uint64_t *random)
{
    double values[YEAR];
    int found = 0;
    for (int set = 0; set < sets; set++) {
        size_t count = 0;
        for (int size = 0; size < sizes; size++) {
            for (size_t i = 0; i < YEAR; i++)
                values[i] =
                    log((1 + 0.01 * simulate_noise(random)) * (i + nights < YEAR ? 1 : factor));
            FB_AUTO(fb_steps) steps = fb_find_steps(values, YEAR, log(1.02), SIZES);
            count += steps.count;
        }
        found += count > 0;
    }
    print_message("# a factor of %g on %zu nights: a step in %d of %d\n", factor, nights, found,
                  sets);
    return found;
}

TEST(skewed_noise_makes_few_steps_and_hides_few)
{
    uint64_t random = 3;
    assert_true(sets_with_a_step(200, SIZES, 0, 1, &random) < 10);
    assert_true(sets_with_a_step(200, 1, 30, 1.03, &random) >= 196);
    assert_true(sets_with_a_step(200, 1, 7, 1.05, &random) >= 196);
}

/* Of 60 nights, each is 30% slower by chance: with `before` in the first half, and `after` then. */
static int two_states_with_a_step(double before, double after, uint64_t *random)
{
    double values[60];
    int found = 0;
    for (int trial = 0; trial < TRIALS; trial++) {
        for (size_t i = 0; i < FB_COUNT(values); i++)
            values[i] = 0.01 * simulate_noise(random) +
                        (uniform(random) < (i < 30 ? before : after) ? log(1.3) : 0);
        FB_AUTO(fb_steps) steps = fb_find_steps(values, FB_COUNT(values), log(1.02), 1);
        found += steps.count > 0;
    }
    print_message("# slow by %g and then %g: a step in %d of %d\n", before, after, found, TRIALS);
    return found;
}

TEST(a_machine_with_two_states_has_a_step_only_if_one_becomes_more_frequent)
{
    uint64_t random = 4;
    assert_true(two_states_with_a_step(0.33, 0.33, &random) < 0.05 * TRIALS);
    assert_true(two_states_with_a_step(0.1, 0.9, &random) > 0.95 * TRIALS);
}

TEST(a_large_change_takes_four_nights_and_is_dated_exactly)
{
    for (size_t length = 1; length <= 5; length++) {
        double values[40];
        for (size_t i = 0; i < FB_COUNT(values); i++)
            values[i] = 0.01 * sin((double)i * 2.4) + (i >= 20 && i < 20 + length);
        FB_AUTO(fb_steps) steps = fb_find_steps(values, FB_COUNT(values), log(1.02), 1);
        assert_int_equal(steps.count, length < 4 ? 0 : 2);
        assert_int_equal(steps.spikes[20], length < 4);
        for (size_t i = 0; i < steps.count; i++) {
            assert_int_equal(steps.items[i].earliest, 20 + i * length);
            assert_int_equal(steps.items[i].latest, 20 + i * length);
        }
    }
}

RUN_TESTS(T(a_step_of_5_percent_is_dated_within_three_nights),
          T(flat_series_of_any_length_seldom_have_a_step),
          T(skewed_noise_makes_few_steps_and_hides_few),
          T(a_machine_with_two_states_has_a_step_only_if_one_becomes_more_frequent),
          T(a_large_change_takes_four_nights_and_is_dated_exactly))
