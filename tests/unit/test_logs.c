/* What analysis gets from another tool's log, beyond what `export` shows. */

#include "results/model/results.h"
#include "results/points/other_benchmarks.h"
#include "results/points/side_metrics.h"
#include "tests/unit/unit.h"

#include <unistd.h>

static void load(fb_results *results, const char *text)
{
    char name[] = "/tmp/fabricbench-log-XXXXXX", *path = name;
    fb_error error;
    int fd = mkstemp(name);
    assert_int_equal(write(fd, text, strlen(text)), strlen(text));
    close(fd);
    fb_status status = fb_results_load(results, &(fb_strings){&path, 1}, &error);
    unlink(name);
    assert_int_equal(status, FB_OK);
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

RUN_TESTS(T(benchmarks_of_other_tools_have_their_names_and_metrics),
          T(a_run_of_nccl_tests_names_its_hosts_and_gpus),
          T(figures_beside_a_point_are_curves_that_must_be_asked_for))
