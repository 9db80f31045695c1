#include "backends/ucx/route.h"
#include "catalog/port_counters.h"
#include "harness/stack/locality.h"
#include "harness/stack/ports.h"
#include "unit.h"

static fb_point describe(const fb_traffic *sender, const fb_traffic *receiver, bool device_memory)
{
    fb_route route = fb_route_of(sender, 1 << 20, true, false),
             other = fb_route_of(receiver, 1 << 20, false, false);
    fb_point point = fb_point_empty(1 << 20, &fb_latency_metric);
    fb_route_merge(&route, &other);
    fb_route_describe(&route, device_memory, &point);
    return point;
}

TEST(the_lane_with_the_payload_is_the_carrier)
{
    fb_traffic sender = {{{{"sysv", "memory"}, 0}}, 1, .rendezvous = true};
    fb_traffic receiver = {{{{"sysv", "memory"}, 1},
                            {{"rc_mlx5", "mlx5_0:1"}, 1 << 19},
                            {{"rc_mlx5", "mlx5_1:1"}, 1 << 19}},
                           3,
                           .direct = true};
    fb_point point = describe(&sender, &receiver, false);
    fb_settings settings = {0};
    fb_error error;
    assert_string_equal(point.transport, "rc_mlx5");
    assert_string_equal(point.devices, "mlx5_0:1,mlx5_1:1");
    assert_string_equal(point.protocol, "rendezvous");
    fb_parse_selection("self,shm,rc", &settings.transport, &error);
    assert_int_equal(fb_route_check(&settings, &point, &error), FB_OK);
    fb_parse_selection("shm", &settings.transport, &error);
    assert_int_equal(fb_route_check(&settings, &point, &error), FB_UNAVAILABLE);
    assert_has(error.text, "went over rc_mlx5");
}

TEST(what_was_named_must_be_shown)
{
    fb_point unknown = {.transport = "unknown", .unproven = "why"},
             offloaded = {.transport = "offloaded"};
    fb_settings settings = {0};
    fb_error error;
    assert_int_equal(fb_route_check(&settings, &unknown, &error), FB_OK);
    settings.device = "lo";
    assert_int_equal(fb_route_check(&settings, &unknown, &error), FB_UNAVAILABLE);
    settings.device = NULL;
    fb_parse_selection("tcp", &settings.transport, &error);
    assert_int_equal(fb_route_check(&settings, &unknown, &error), FB_UNAVAILABLE);
    assert_int_equal(fb_route_check(&settings, &offloaded, &error), FB_UNAVAILABLE);
    settings.no_probe = true;
    assert_int_equal(fb_route_check(&settings, &unknown, &error), FB_OK);
    fb_parse_selection("shm,rc", &settings.transport, &error);
    assert_int_equal(fb_route_check(&settings, &offloaded, &error), FB_OK);
}

TEST(gpudirect_is_told_from_staging)
{
    fb_traffic direct = {{{{"rc_mlx5", "mlx5_0:1"}, 1 << 20}}, 1, .direct = true},
               by_the_mpi = direct;
    fb_traffic by_ucx = {{{{"cuda_copy", "cuda"}, 1 << 20}}, 1, .direct = false};
    by_the_mpi.direct = false;
    assert_true(describe(&direct, &direct, true).gpudirect &&
                !describe(&direct, &direct, true).staged);
    assert_true(describe(&direct, &by_ucx, true).staged &&
                !describe(&direct, &by_ucx, true).gpudirect);
    assert_true(describe(&by_the_mpi, &by_the_mpi, true).staged);
}

TEST(a_bounce_buffer_is_staging_whatever_else_is_direct)
{
    fb_traffic ipc = {{{{"cuda_ipc", "cuda"}, 1 << 20}}, 1, .direct = true},
               bounced = {{{{"cuda_copy", "cuda"}, 1 << 20}}, 1, .direct = false},
               to_itself = bounced;
    to_itself.unstaged = 1 << 20;
    assert_false(describe(&ipc, &ipc, true).staged);
    assert_true(describe(&ipc, &bounced, true).staged);
    assert_false(describe(&ipc, &to_itself, true).staged);
}

/* Two sockets. The first has two PCI switches, each with an adapter, and a GPU under the second. */
TEST(each_rank_gets_its_nearest_adapter)
{
    fb_strings ports = fb_split("mlx5_0:1,mlx5_1:1,mlx5_2:1", ",");
    hwloc_cpuset_t first = hwloc_bitmap_alloc(), second = hwloc_bitmap_alloc();
    setenv("HWLOC_XMLFILE", "tests/fixtures/two-sockets.xml", 1);
    hwloc_topology_t topology = fb_load_topology(true);
    hwloc_bitmap_only(first, 0);
    hwloc_bitmap_only(second, 1);
    assert_int_equal(fb_nearest_port(topology, &ports, second, NULL, 0), 2);
    assert_int_equal(fb_nearest_port(topology, &ports, first, NULL, 0), 0);
    assert_int_equal(fb_nearest_port(topology, &ports, first, NULL, 1), 1);
    assert_int_equal(fb_nearest_port(topology, &ports, second, "0000:02:01.0", 0), 1);
    assert_true(fb_port_is_far(topology, "mlx5_2:1", first));
    assert_false(fb_port_is_far(topology, "mlx5_2:1", second));
    hwloc_topology_destroy(topology);
    hwloc_bitmap_free(first);
    hwloc_bitmap_free(second);
    fb_strings_free(&ports);
}

TEST(ports_are_read_from_sysfs)
{
    json_t *port = fb_port_describe("tests/fixtures/sysfs", "mlx5_0:1"),
           *after = fb_port_counters("tests/fixtures/sysfs", "mlx5_0:1");
    json_t *before = json_pack("{si,si}", "port_xmit_data", 400, "symbol_error", 3),
           *growth = fb_counter_growth(before, after);
    assert_string_equal(fb_json_get(port, "state"), "ACTIVE");
    assert_near(fb_json_get_real(port, "rate_gbps"), 200);
    assert_int_equal(fb_json_get_count(growth, "port_xmit_data"), 3600);
    assert_int_equal(fb_json_get_count(growth, "symbol_error"), 2);
    assert_null(json_object_get(after, "port_xmit_wait")); /* unreadable is unknown, not zero */
    assert_true(fb_is_error_counter("symbol_error") && !fb_is_error_counter("port_xmit_wait"));
    assert_null(fb_port_describe("tests/fixtures/sysfs", "lo"));
    json_decref(json_pack("[oooo]", port, after, before, growth));
}

TEST(a_counter_that_could_not_have_risen_is_unreliable)
{
    json_auto_t *before = json_pack("{si,si,si,ss,si,si}", "symbol_error", 255, "link_downed", 255,
                                    "local_link_integrity_errors", 15, "port_rcv_errors",
                                    "N/A (no PMA)", "VL15_dropped", 7, "port_xmit_wait", 65535);
    json_auto_t *after = json_deep_copy(before), *none = json_object();
    fb_json_put_count(after, "VL15_dropped", 0);
    json_auto_t *reasons = fb_unreliable_counters(before, after),
                *absent = fb_unreliable_counters(none, none);
    assert_int_equal(json_object_size(reasons), 4);
    assert_has(fb_json_get(reasons, "link_downed"), "stuck");
    assert_has(fb_json_get(reasons, "local_link_integrity_errors"), "stuck");
    assert_has(fb_json_get(reasons, "port_rcv_errors"), "N/A (no PMA)");
    assert_has(fb_json_get(reasons, "VL15_dropped"), "reset");
    assert_int_equal(json_object_size(absent), 1);
    assert_true(fb_counter_is_saturated("symbol_error", UINT32_MAX));
    assert_false(fb_is_error_counter("out_of_buffer") || fb_is_error_counter("rnr_nak_retry_err"));
}

RUN_TESTS(T(the_lane_with_the_payload_is_the_carrier), T(what_was_named_must_be_shown),
          T(gpudirect_is_told_from_staging), T(a_bounce_buffer_is_staging_whatever_else_is_direct),
          T(each_rank_gets_its_nearest_adapter), T(ports_are_read_from_sysfs),
          T(a_counter_that_could_not_have_risen_is_unreliable))
