#include "base/alloc.h"
#include "base/process.h"
#include "base/units.h"
#include "catalog/check_descriptor.h"
#include "catalog/parse_settings.h"
#include "catalog/sizes.h"
#include "records/schedule.h"
#include "unit.h"

/* The sizes that a command line gives at 4 ranks (2 for a pair), or its error. */
static void check(const char *command, const char *expected)
{
    fb_strings words = {0};
    fb_settings settings;
    fb_error error;
    fb_sizes sizes = {0};
    fb_text text = {0};
    fb_split_command(command, &words, &error);
    fb_status status =
        fb_settings_parse(&settings, words.items[0], (int)words.count, words.items, &error);
    int ranks = !status && fb_is_single_pair(settings.benchmark) ? 2 : 4;
    if (!status && !(status = fb_settings_check_ranks(&settings, ranks, &error)))
        fb_plan_sizes(&settings, (fb_element)__builtin_ctz(settings.elements), ranks, &sizes, NULL,
                      &error);
    for (size_t i = 0; i < sizes.count; i++)
        fb_text_join(&text, " ", "%s", fb_size_word((uint64_t)sizes.values[i]).text);
    if (status && (status != FB_USAGE || *expected != '!' || !strstr(error.text, expected + 1)))
        fail_msg("%s: %s", command, error.text);
    if (!status)
        assert_string_equal(fb_text_get(&text), expected);
    fb_text_free(&text);
    fb_settings_free(&settings);
    fb_strings_free(&words);
}

TEST(size_ranges_mean_what_they_do_in_osu)
{
    check("osu_latency -m 4", "1 2 4");
    check("osu_latency -m 3:20", "3 6 12");
    check("osu_latency -m 1M:", "1M 2M 4M");
    check("osu_latency --message-size=:2", "1 2");
    check("osu_allreduce -m 256K:", "256K 512K 1M");
    check("osu_latency -m 16 -T MPI_INT", "4 8 16");
    check("osu_alltoall -m 128K:1M -M 1M", "128K 256K");
    check("osu_alltoall -m 128K:1M -M 1000", "128K 256K");
    check("osu_fop_latency -m 64", "1");
    check("osu_bw -t 3 -m 2", "1 2");
    check("osu_iallreduce -r cpu -m 8", "1 2 4 8");
}

TEST(what_osu_misreads_is_done_right)
{
    check("osu_latency -m 0", "0");
    check("osu_latency -m 0:0", "0");
    check("osu_latency -m 0:2", "0 1 2");
    check("osu_latency -m 1K:4K", "1K 2K 4K");
    check("osu_latency D D -m 2", "1 2");
    check("osu_latency -m 2G:4G", "2G 4G");
    check("fb_allreduce --sizes 8,25MB", "8 25000000");
    check("osu_latency -m 8000:8400:+100", "8000 8100 8200 8300 8400");
    check("osu_latency -m 0:3500:+1K", "0 1K 2K 3K");
    check("osu_bw -m 1:100:10 -D vect:4:2", "10 100");
}

TEST(mistakes_are_refused_by_name)
{
    check("osu_latency -m 8:4", "!above the second");
    check("osu_latency -m 8:4:+1", "!MIN:MAX:+STEP");
    check("osu_latency -m 8:16:+0", "!MIN:MAX:+STEP");
    check("osu_latency -m 8::+4", "!MIN:MAX:+STEP");
    check("osu_latency -m 0:256:+1", "!more than 256 sizes");
    check("osu_latency -m abc", "!not a size");
    check("osu_latency -i 0", "!whole number from 1");
    check("osu_latency -i -1", "!whole number from 1");
    check("osu_latency -f", "!-f does not apply");
    check("osu_latency -z 95 -m 1", "!-z95");
    check("osu_latency -T mpi_complex", "!not one of");
    check("osu_latency --transprot shm", "!did you mean '--transport'");
    check("osu_latency --transport shmm", "!did you mean 'shm'");
    check("osu_latency --transport self", "!-np 1");
    check("osu_latency -P x:y", "!PAPI");
    check("osu_latency -d rocm", "!rocm is not supported");
    check("osu_latency -d openacc", "!openacc is not supported");
    check("osu_iallreduce -r gpu", "!computing on 'gpu' is not supported");
    check("osu_iallreduce -a 32", "!no array to size");
    check("osu_cas_latency -T mpi_float", "!only integer types");
    check("osu_latency -G tty", "!fabricbench plot");
    check("osu_bw -m 0", "!at least one byte");
    check("osu_put_bibw -s flush", "!pscw");
    check("osu_gather -k fixed:4", "!no rank 4");
    check("osu_mbw_mr -p 3", "!pairs need");
    check("osu_alltoall -m 1G:", "!memory limit");
    check("osu_allreduce -m 2G: -M 4G", "!wider type");
    check("osu_bcast --api ucp", "!no --api ucp");
}

TEST(the_schedule_covers_each_pair_exactly_once)
{
    for (int ends = 2; ends <= 300; ends++) {
        char *met = fb_alloc((size_t)ends, (size_t)ends);
        int meetings = 0, wrong = 0;
        assert_int_equal(fb_round_count(ends), ends % 2 ? ends : ends - 1);
        for (int round = 0; round < fb_round_count(ends); round++) {
            for (int end = 0; end < ends; end++) {
                int other = fb_partner(ends, round, end);
                meetings += other >= 0;
                wrong += other >= 0 &&
                         (other >= ends || other == end || fb_partner(ends, round, other) != end ||
                          met[end * ends + other]++);
            }
        }
        assert_int_equal(wrong, 0);
        assert_int_equal(meetings, ends * (ends - 1));
        free(met);
    }
}

TEST(own_options_that_would_be_mixed_up_are_refused)
{
    static const struct {
        fb_option option;
        const char *fault;
    } cases[] = {
        {{"nodes", 0, "N", "", fb_read_count, FB_OWN(0)}, "recorded parameter"},
        {{"stride", 'i', "N", "", fb_read_count, FB_OWN(0)}, "shared option"},
        {{"tags", 0, "TAG", "", fb_read_list, FB_OWN(0)}, "one value"},
        {{"depth", 0, "N", "", fb_read_count, .offset = 0}, "one value"},
    };
    fb_benchmark benchmark = fb_latency;
    fb_error error;
    for (size_t i = 0; i < FB_COUNT(cases); i++) {
        benchmark.own_options = (fb_option[]){cases[i].option, {0}};
        assert_int_equal(fb_check_descriptor(&benchmark, fb_benchmark_options, &error), FB_ERROR);
        assert_has(error.text, cases[i].fault);
    }
    for (const fb_benchmark *const *b = fb_benchmarks; *b; b++)
        assert_int_equal(fb_check_descriptor(*b, fb_benchmark_options, &error), FB_OK);
}

TEST(counts_follow_the_size)
{
    static const struct {
        const char *text;
        int64_t at[4]; /* no size, 8192, 8193 and 2M */
    } cases[] = {{"7", {7, 7, 7, 7}},
                 {"8192:1000:100", {1000, 1000, 100, 100}},
                 {"8192:100,1048576:10,1:2", {100, 100, 10, 2}},
                 {"8K:5", {5, 5, 5, 5}}};
    fb_counts counts;
    fb_error error;
    for (size_t i = 0; i < FB_COUNT(cases); i++) {
        assert_int_equal(fb_parse_counts(cases[i].text, 1, &counts, &error), FB_OK);
        for (int s = 0; s < 4; s++)
            assert_int_equal(
                fb_count_at(&counts, (int64_t[]){FB_NO_SIZE, 8192, 8193, 2 << 20}[s], FB_UNSET),
                cases[i].at[s]);
    }
    check("osu_latency -m 8:8 -x 8:0:0", "8");
    check("osu_latency -i 8:5:0", "!0");
    check("osu_latency -i 8:5:", "!SIZE:N:M");
    check("osu_latency -i 8:5:3,9:2", "!SIZE:N:M");
    check("osu_latency -i 64:5,8:3,1:2", "!must rise");
}

TEST(lists_streams_and_sleep_have_their_limits)
{
    check("fb_bw --api ucp --blocks 100000 -m 256:", "256 512 1K 2K");
    check("fb_bw --api ucp --blocks 100001", "!100000");
    check("fb_bw --api ucp --blocks 100000 -W 11", "!lower -W");
    check("fb_latency --api ucp --messages stream -m 0:2", "1 2");
    check("fb_bw --blocks 2", "!--blocks needs --api ucp");
    check("fb_bw --wait poll", "!--wait needs --api ucp");
    check("fb_bw --api ucp --post iov", "!goes with --blocks");
    check("fb_bw --api ucp --blocks 2 --messages am", "!tagged messages or a stream");
    check("fb_get_bw --api ucp --blocks 2 --post iov", "!use --post each");
    check("fb_bw --api ucp --wait sleep --progress-thread", "!polls");
    check("fb_bw --api ucp --wait sleep --transport self", "!cannot wake");
}

TEST(grid_neighbours_wrap_round)
{
    fb_topology grid = {.dimensions = 2, .radius = 1};
    int count, *ranks = fb_neighbors(&grid, (int[]){4, 3}, 0, true, &count);
    assert_int_equal(count, 8);
    assert_memory_equal(ranks, ((int[]){1, 2, 3, 4, 5, 9, 10, 11}), 8 * sizeof(int));
    free(ranks);
}

RUN_TESTS(T(counts_follow_the_size), T(lists_streams_and_sleep_have_their_limits),
          T(size_ranges_mean_what_they_do_in_osu), T(what_osu_misreads_is_done_right),
          T(mistakes_are_refused_by_name), T(the_schedule_covers_each_pair_exactly_once),
          T(own_options_that_would_be_mixed_up_are_refused), T(grid_neighbours_wrap_round))
