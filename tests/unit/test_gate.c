/* How a gate shares its time, and the files and options that make its sides. */
#include "base/files.h"
#include "commands/gate/allot.h"
#include "launch/env_file.h"
#include "tests/unit/unit.h"

static fb_error error;

/* For 20 pairs of 4 slices each, whose logarithms of ratios have that deviation. */
static size_t slices_for(double deviation, float slice_spread, double overhead)
{
    fb_sample samples[20];
    for (size_t i = 0; i < FB_COUNT(samples); i++)
        samples[i] = (fb_sample){.slices = 4, .slice_spread = slice_spread};
    fb_row row = {.samples = samples, .good = FB_COUNT(samples)};
    return fb_best_slices(
        &(fb_change){.rows = {&row, &row}, .pairs = row.good, .deviation = deviation}, overhead);
}

TEST(time_goes_to_launches_where_luck_decides_and_to_slices_where_noise_does)
{
    assert_int_equal(slices_for(0.05, 0.002F, 0.3), 2);
    assert_int_equal(slices_for(0, 0, 0.3), 2);
    /* Noise of pi 0.04^2 a slice leaves luck of 0.05^2 - pi 0.04^2 / 4, which is 4.04 times less.
     */
    assert_int_equal(slices_for(0.05, 0.04F, 0.016), 4);
    assert_int_equal(slices_for(0.05, 0.04F, 0.256), 16);
    assert_int_equal(slices_for(0.05, 0.5F, 0.3), 32);
}

TEST(a_row_in_which_the_new_side_has_stalled_is_timed_for_longer)
{
    fb_row smooth = {.samples = &(fb_sample){.figures = {1.1, 1}}, .good = 1},
           stalled = {.samples = &(fb_sample){.figures = {3, 1}}, .good = 1};
    assert_int_equal(fb_best_slices(&(fb_change){.rows = {&smooth, &stalled}, .pairs = 1}, 0.3),
                     12);
    assert_int_equal(fb_best_slices(&(fb_change){.rows = {&stalled, &stalled}, .pairs = 1}, 0.3),
                     2);
}

/* The settings, one to a line; or the error. */
static void assert_reads(const char *text, fb_status status, const char *expected)
{
    FB_AUTO(fb_scratch) scratch = {0};
    FB_AUTO(fb_strings) settings = {0};
    assert_int_equal(fb_scratch_open(&scratch, &error), FB_OK);
    FB_AUTO_FREE char *path = fb_format("%s/env", scratch.path);
    assert_int_equal(fb_write_file(path, text, strlen(text), &error), FB_OK);
    assert_int_equal(fb_read_env_file(path, &settings, &error), status);
    FB_AUTO_FREE char *lines = fb_strings_join(&settings, "\n");
    if (status)
        assert_has(error.text, expected);
    else
        assert_string_equal(lines, expected);
}

TEST(a_file_of_settings_means_what_it_would_to_a_shell_or_is_refused)
{
    assert_reads(
        "\xef\xbb\xbf#!/bin/sh\r\n\r\n  export A=1 B='x #$y' # why\r\nC=a#b\nA=\"2 \\$\"\nD=",
        FB_OK, "A=2 $\nB=x #$y\nC=a#b\nD=");
    assert_reads("# Keep the defaults\n", FB_OK, "");
    assert_reads("A=1\nB=$HOME/lib\n", FB_USAGE, "env:2: no shell reads this file, so its '$'");
    assert_reads("A=\"`id`\"\n", FB_USAGE, "its '`'");
    assert_reads("A=~/rules\n", FB_USAGE, "its '~'");
    assert_reads("A=1; B=2\n", FB_USAGE, "its ';'");
    assert_reads("module load ucx\n", FB_USAGE, "'module' is not NAME=VALUE");
    assert_reads("A='1\n", FB_USAGE, "not closed");
}

RUN_TESTS(T(time_goes_to_launches_where_luck_decides_and_to_slices_where_noise_does),
          T(a_row_in_which_the_new_side_has_stalled_is_timed_for_longer),
          T(a_file_of_settings_means_what_it_would_to_a_shell_or_is_refused))
