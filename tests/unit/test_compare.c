#include "judge/compare/compare.h"
#include "stats/paired.h"
#include "stats/permute.h"
#include "stats/random.h"
#include "stats/rates.h"
#include "stats/shift.h"
#include "tests/tools/simulate.h"
#include "unit.h"

#include <sys/mman.h>
#include <unistd.h>

enum { TRIALS = 300 };

TEST(statistics_match_published_figures)
{
    double values[20], shifted[20];
    for (int i = 0; i < 20; i++) {
        values[i] = i + 1;
        shifted[i] = i + 101;
    }
    assert_true(isnan(fb_median_interval(values, 5).low));
    assert_true(fb_median_interval(values, 10).low == 2 &&
                fb_median_interval(values, 10).high == 9);
    assert_true(fb_median_interval(values, 20).low == 6 &&
                fb_median_interval(values, 20).high == 15);
    assert_near(fb_estimate_shift(values, 6, shifted, 6).p, 2.0 / 924);
    assert_near(fb_estimate_shift(values, 6, shifted, 6).estimate, 100);
    assert_true(isnan(fb_estimate_shift(values, 3, shifted, 3).interval.low));
    assert_near(fb_percentile(values, 10, 1), 1);
    assert_near(fb_rate_interval(0, 200).high, 1 - pow(0.05, 1.0 / 200));
}

/* In how many of the simulated comparisons at least `wanted` rows are called slower, all within the
 * planted sizes if there are any. */
static int count_slower(simulation new, size_t wanted)
{
    simulation base = new;
    uint64_t random = 1;
    int found = 0;
    base.label = "base";
    base.factor = 1;
    new.label = "new";
    for (int trial = 0; trial < TRIALS; trial++) {
        char path[32], *paths[] = {path};
        FILE *file = fdopen(memfd_create("results", 0), "w");
        fb_results results;
        fb_comparison comparison = {0};
        fb_error error;
        size_t slower = 0;
        simulate_launches(file, &base, &random);
        simulate_launches(file, &new, &random);
        fflush(file);
        snprintf(path, sizeof path, "/proc/self/fd/%d", fileno(file));
        assert_int_equal(fb_results_load(&results, &(fb_strings){paths, 1}, &error), FB_OK);
        assert_int_equal(fb_sides_by(&comparison, &results, "ucx", "base", &error), FB_OK);
        fb_compare(&comparison, 0.05);
        assert_int_equal(comparison.rows, 23);
        for (const fb_change *row = comparison.matches->changes;
             row < comparison.matches->changes + 23; row++)
            slower += row->verdict == FB_SLOWER &&
                      (!new.slow_to || (row->size >= new.slow_from && row->size <= new.slow_to));
        found += slower >= wanted;
        fb_comparison_free(&comparison);
        fb_results_free(&results);
        fclose(file);
    }
    print_message("# %d of %d\n", found, TRIALS);
    return found;
}

TEST(identical_sides_are_rarely_called_slower)
{
    assert_in_range(count_slower((simulation){.launches = 10, .noise = 0.03}, 1), 0, TRIALS / 20);
    assert_in_range(count_slower((simulation){.launches = 10, .noise = 0.2}, 1), 0, TRIALS / 20);
    assert_in_range(count_slower((simulation){.launches = 20, .noise = 0.03, .streaks = true}, 1),
                    0, TRIALS / 20);
}

TEST(a_slowdown_of_10_percent_is_found_at_all_four_sizes)
{
    simulation planted = {
        .launches = 10, .noise = 0.03, .slow_from = 8192, .slow_to = 65536, .factor = 1.1};
    assert_in_range(count_slower(planted, 4), TRIALS * 9 / 10, TRIALS);
    planted.launches = 20;
    planted.streaks = true;
    assert_in_range(count_slower(planted, 4), TRIALS * 9 / 10, TRIALS);
}

TEST(five_launches_a_side_are_enough_and_rarely_wrong)
{
    simulation how = {.launches = 5, .noise = 0.2};
    assert_in_range(count_slower(how, 1), 0, TRIALS / 20);
    how.launch_noise = 0.2;
    how.noise = 0.02;
    assert_in_range(count_slower(how, 1), 0, TRIALS / 20);
    how = (simulation){.launches = 5,
                       .noise = 0.05,
                       .launch_noise = 0.05,
                       .slow_from = 8192,
                       .slow_to = 65536,
                       .factor = 2};
    assert_in_range(count_slower(how, 4), TRIALS * 9 / 10, TRIALS);
}

TEST(the_permutation_test_counts_exactly)
{
    double values[] = {1, 2, 3, 4, 11, 12, 13, 14, /* twice, as rows that move together */
                       1, 2, 3, 4, 11, 12, 13, 14, 5, 5, 5, NAN, 5, 5, 5, 5},
           p[3];
    fb_permutation_test(&(fb_launch_table){3, 8, 4, values}, 1, p);
    assert_near(p[0], 2.0 / 70);
    assert_near(p[1], 2.0 / 70);
    assert_near(p[2], 1);
}

enum { GATE_ROWS = 6, MOST_PAIRS = 80 };

/* Skewed, with one launch in twenty three times slower. */
static double noisy_launch(uint64_t *random, double deviation)
{
    return deviation * simulate_noise(random) + (fb_random(random) % 20 ? 0 : log(3));
}

/* Counts the gates that ever show this evidence in some row, with a look after every pair. */
static int count_gates(int rows, double shift, double deviation, double value, int direction,
                       double evidence)
{
    uint64_t random = 1;
    int found = 0;
    for (int trial = 0; trial < TRIALS; trial++) {
        bool any = false;
        for (int row = 0; row < rows; row++) {
            double differences[MOST_PAIRS];
            for (int i = 0; i < MOST_PAIRS; i++) {
                differences[i] = shift + noisy_launch(&random, deviation);
                differences[i] -= noisy_launch(&random, deviation);
            }
            any |= fb_paired_evidence(differences, MOST_PAIRS, value, direction) >= evidence;
        }
        found += any;
    }
    print_message("# %d of %d\n", found, TRIALS);
    return found;
}

TEST(looking_after_every_pair_keeps_the_error_rates)
{
    double enough = GATE_ROWS / FB_FALSE_ALARM_RATE;
    for (int power = 0; power < 3; power++) {
        double deviation = 0.003 * pow(10, power);
        assert_in_range(count_gates(GATE_ROWS, 0, deviation, 0, 1, enough), 0, TRIALS / 20);
        /* A slowdown of just the threshold is hardly ever ruled out. */
        assert_in_range(count_gates(1, 0.03, deviation, 0.03, -1, FB_INTERVAL_EVIDENCE), 0,
                        TRIALS / 20);
    }
    assert_in_range(count_gates(1, 0.06, 0.02, 0.015, 1, enough), TRIALS * 19 / 20, TRIALS);
    assert_in_range(count_gates(1, 0, 0.02, 0.03, -1, FB_INTERVAL_EVIDENCE), TRIALS * 9 / 10,
                    TRIALS);
}

TEST(paired_estimates_are_those_worked_out_by_hand)
{
    double differences[] = {0.1, 0.2, 0.6, 0.1, 0.1, 0.1, 0.1, 0.1};
    assert_near(fb_paired_centre(differences, 3), 0.35);
    assert_near(fb_paired_evidence(differences, 5, -50, 1), pow(1.95, 5));
    assert_true(isnan(fb_paired_interval(differences, 5).low));
    fb_interval interval = fb_paired_interval(differences, 8);
    assert_true(interval.low > 0 && interval.low < 0.1 && interval.high > 0.1 && interval.high < 1);
}

RUN_TESTS(T(five_launches_a_side_are_enough_and_rarely_wrong),
          T(the_permutation_test_counts_exactly), T(looking_after_every_pair_keeps_the_error_rates),
          T(paired_estimates_are_those_worked_out_by_hand), T(statistics_match_published_figures),
          T(identical_sides_are_rarely_called_slower),
          T(a_slowdown_of_10_percent_is_found_at_all_four_sizes))
