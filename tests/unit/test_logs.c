/* What analysis gets from another tool's log, beyond what `export` shows. */
#include "present/tables/overview.h"
#include "results/model/results.h"
#include "results/points/other_benchmarks.h"
#include "results/points/side_metrics.h"
#include "tests/unit/unit.h"

#include <unistd.h>

static void load_with(fb_status (*loader)(fb_results *, const fb_strings *, fb_error *),
                      fb_results *results, const char *text)
{
    char name[] = "/tmp/fabricbench-log-XXXXXX", *path = name;
    fb_error error;
    int fd = mkstemp(name);
    assert_int_equal(write(fd, text, strlen(text)), strlen(text));
    close(fd);
    fb_status status = loader(results, &(fb_strings){&path, 1}, &error);
    unlink(name);
    assert_int_equal(status, FB_OK);
}

static void load(fb_results *results, const char *text)
{
    load_with(fb_results_load, results, text);
}

TEST(a_run_of_nccl_tests_names_its_hosts_and_gpus)
{
    fb_results results;
    FB_AUTO(fb_text) hosts = {0};
    load(&results, "# Collective test starting: all_reduce_perf\n"
                   "#  Rank 0 Group 0 Pid 7 on Ash device 0 [0x1b] NVIDIA H200\n"
                   "#  Rank 1 Group 0 Pid 8 on Ash device 1 [0x2b] NVIDIA H200\n"
                   "#  Rank 2 Group 0 Pid 9 on elm device 5 [0x1b] NVIDIA H200\n"
                   "# size count type redop root time algbw busbw #wrong\n"
                   "8000000 2000000 float sum -1 100.0 80.00 106.67 0\n"
                   "# Out of bounds values : 0 OK\n");
    const json_t *run = results.runs->record,
                 *gpu = json_array_get(json_object_get(run, "gpus"), 2);
    fb_json_show(&hosts, json_object_get(run, "hosts"));
    assert_string_equal(fb_text_get(&hosts), "Ash,elm");
    assert_int_equal(fb_json_get_count(run, "ranks"), 3);
    assert_int_equal(fb_json_get_count(json_object_get(run, "params"), "nodes"), 2);
    assert_string_equal(fb_json_get(gpu, "name"), "NVIDIA H200");
    assert_int_equal(fb_json_get_count(gpu, "ordinal"), 5);
    const fb_curve *bus = fb_find_curve(&results, results.series, "bus_bandwidth", "MB/s");
    assert_near(bus->rows->samples->figures[FB_MEAN], 106670);
    assert_true(bus->higher_is_better && bus->rows->samples->validated);
    fb_results_free(&results);
}

TEST(figures_beside_a_point_are_curves_that_must_be_asked_for)
{
    fb_results results;
    load(&results,
         "{\"type\":\"run\",\"format\":1,\"run\":\"a\",\"benchmark\":\"iallreduce\",\"ranks\":4}\n"
         "{\"type\":\"point\",\"run\":\"a\",\"size\":8,\"metric\":\"latency\",\"unit\":\"us\","
         "\"mean\":5,\"bus_bandwidth\":3.5,\"overlap\":{\"percent\":0},\"validated\":true}\n"
         "{\"type\":\"end\",\"run\":\"a\",\"status\":\"ok\"}\n");
    assert_int_equal(results.curve_count, 1);
    assert_int_equal(results.sample_count, 1);
    const fb_curve *bus = fb_find_curve(&results, results.series, "bus_bandwidth", NULL),
                   *overlap = fb_find_curve(&results, results.series, "overlap", "%");
    assert_near(fb_row_spread(bus->rows).middle, 3.5);
    assert_true(overlap->higher_is_better && overlap->rows->good == 1);
    assert_true(fb_row_spread(overlap->rows).middle == 0);
    assert_ptr_equal(fb_find_result_metric("iallreduce", "overlap", NULL), &fb_overlap_metric);
    assert_non_null(fb_find_result_metric("allreduce", "bus_bandwidth", NULL));
    assert_null(fb_find_result_metric("allreduce", "overlap", NULL));
    assert_null(fb_find_result_metric("bw", "bus_bandwidth", NULL));
    fb_results_free(&results);
}

/* Sweeps over different sizes, some with a zero or cut short, and matrices. */
static void add_varied_tables(fb_text *log)
{
    for (unsigned table = 0; table < 40; table++) {
        fb_text_add(log, "# OSU MPI %s Test v7.4\n# Size %s\n", table % 2 ? "Latency" : "Bandwidth",
                    table % 2 ? "Latency (us)" : "Bandwidth (MB/s)");
        for (unsigned shift = table % 5; shift < 6 + table % 7; shift++)
            fb_text_add(log, "%u %u.25\n", 1U << shift, (table * 7 + shift * 13) % 23);
        fb_text_add(log, "%s", table % 9 == 4 ? "8192 0.00\n" : table % 11 == 6 ? "Killed\n" : "");
        fb_text_add(log,
                    "Running host_to_device_memcpy_ce.\nmemcpy CE CPU(row) -> GPU(column) "
                    "bandwidth (GB/s)\n0 1 2 3\n0 %u.00 %u.00 31.00 9.00\nSUM x 1.00\n",
                    table, table * 5 % 37);
    }
}

TEST(a_summary_is_the_same_from_the_quoted_points_alone)
{
    FB_AUTO(fb_text) log = {0};
    FB_AUTO(fb_results) all = {0}, quoted = {0};
    fb_document expected = {0}, got = {0};
    add_varied_tables(&log);
    load(&all, log.data);
    load_with(fb_results_load_quoted, &quoted, log.data);
    fb_write_headlines(&all, &expected);
    fb_write_headlines(&quoted, &got);
    assert_int_equal(all.curve_count, 3);
    assert_string_equal(fb_text_get(&got.out), fb_text_get(&expected.out));
    assert_true(4 * quoted.sample_count < all.sample_count);
    fb_text_free(&expected.out);
    fb_text_free(&got.out);
}

TEST(benchmarks_of_other_tools_have_their_names_and_metrics)
{
    const fb_benchmark *benchmark;
    fb_error error;
    assert_int_equal(fb_find_result_benchmark("PingPing", &benchmark, &error), FB_OK);
    assert_string_equal(benchmark->name, "pingping");
    assert_int_equal(fb_find_result_benchmark("osu_bw", &benchmark, &error), FB_OK);
    assert_int_equal(fb_find_result_benchmark("pingpang", &benchmark, &error), FB_USAGE);
    assert_ptr_equal(fb_find_result_metric("sendrecv", NULL, "MB/s"), &fb_bandwidth_metric);
    assert_non_null(fb_find_result_metric("sendrecv", "bus_bandwidth", NULL));
    assert_null(fb_find_result_metric("cas_bw", "latency", NULL));
}

RUN_TESTS(T(a_summary_is_the_same_from_the_quoted_points_alone),
          T(benchmarks_of_other_tools_have_their_names_and_metrics),
          T(a_run_of_nccl_tests_names_its_hosts_and_gpus),
          T(figures_beside_a_point_are_curves_that_must_be_asked_for))
