#include "analysis/compare/compare.h"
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

RUN_TESTS(T(statistics_match_published_figures), T(identical_sides_are_rarely_called_slower),
          T(a_slowdown_of_10_percent_is_found_at_all_four_sizes))
