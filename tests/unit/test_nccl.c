/* What is read from NCCL's log. The lines are made up, in the layouts of NCCL 2.18 to 2.30. */
#include "backends/nccl/route.h"
#include "catalog/selection.h"
#include "unit.h"

/* "TRANSPORTS DEVICES METHOD", and whether it is staged, and on a network. */
static void expect(const char *log, const char *wanted, bool through_host, bool lacks_gpudirect)
{
    fb_nccl_findings found = {0};
    FB_AUTO(fb_strings) lines = fb_split(log, "\n");
    for (size_t i = 0; i < lines.count; i++) {
        FB_AUTO_FREE char *line =
            fb_format("[2026-01-01 10:00:00] gpu01:7:9 [0] NCCL INFO %s\n", lines.items[i]);
        fb_nccl_read_line(&found, line);
    }
    FB_AUTO_FREE char *transports = fb_strings_join(&found.route.transports, ","),
                      *devices = fb_strings_join(&found.route.devices, ","),
                      *all = fb_format("%s %s %s", transports, devices, found.method);
    assert_string_equal(fb_trim(all), wanted);
    assert_int_equal(found.route.through_host, through_host);
    assert_int_equal(found.route.lacks_gpudirect, lacks_gpudirect);
    fb_nccl_route_free(&found.route);
    fb_strings_free(&found.adapters);
}

#define TWO_ADAPTERS \
    "NET/IB : Using [0]mlx5_0:1/IB/SHARP [1]mlx5_10:2:0/RoCE [RO]; OOB eth0:10.0.0.1<0>\n"

TEST(connections_within_a_node_are_named)
{
    expect("Channel 00/0 : 0[0] -> 1[1] via P2P/CUMEM/read\nChannel 01/0 : 0[0] -> 1[1] via "
           "P2P/direct pointer",
           "nccl:p2p", false, false);
    expect("Channel 00 : 0[0] -> 1[1] via SHM/direct/direct", "nccl:shm", true, false);
    expect("Channel 00/02 :    0   1\nConnected all rings, use ring PXN 0 GDR 1", "", false, false);
}

TEST(a_network_is_named_with_its_adapter_and_gpudirect)
{
    expect(TWO_ADAPTERS "Channel 00/0 : 7[7] -> 8[0] [send] via NET/IBext_v8/1(3)/GDRDMA/Shared",
           "nccl:ib mlx5_10:2", false, false);
    expect(TWO_ADAPTERS "Channel 00/0 : 7[7] -> 8[0] [send] via NET/IB/0\nChannel 01/0 : 7[7] -> "
                        "8[0] [send] via NET/IB/1/GDRDMA(PCI)",
           "nccl:ib mlx5_0:1,mlx5_10:2", true, true);
    expect(TWO_ADAPTERS "NET/IB : Made virtual device [2] name=mlx5_0+mlx5_10 speed=400000 "
                        "ndevs=2\nChannel 00/0 : 0[0] -> 1[0] [send] via NET/IB/2/GDRDMA",
           "nccl:ib mlx5_0:1,mlx5_10:2", false, false);
    expect("NET/Socket : Using [0]eth0:10.0.0.1<0> [1]bond0.7:fe80::1%bond0.7<0>\nChannel 00/0 : "
           "0[0] -> 1[0] [send] via NET/Socket/1",
           "nccl:socket bond0.7", true, true);
    expect("Channel 00/0 : 0[0] -> 1[0] [send] via NET/AWS Libfabric/3/GDRDMA",
           "nccl:aws_libfabric", false, false);
    expect("CollNet 00/0 : 0 [send] via COLLNET/SHARP/0/GDRDMA", "nccl:collnet", false, false);
}

TEST(a_receiver_that_stages_counts_too)
{
    expect(TWO_ADAPTERS "Channel 00/0 : 0[0] -> 1[0] [send] via NET/IB/0/GDRDMA\nChannel 00/0 : "
                        "1[0] -> 0[0] [receive] via NET/IB/0",
           "nccl:ib mlx5_0:1", true, true);
}

TEST(the_latest_algorithm_is_kept)
{
    expect("AllReduce: 8 Bytes -> Algo TREE proto LL channel{Lo..Hi}={0..0}\nAllReduce: 1048576 "
           "Bytes -> Algo NVLS_TREE proto SIMPLE channel{Lo..Hi}={0..15}",
           "nvls_tree/Simple", false, false);
}

static bool selects(const char *list, const char *transport)
{
    fb_selection selection;
    assert_int_equal(fb_parse_selection(list, &selection, &(fb_error){0}), FB_OK);
    return fb_selection_has(&selection, transport);
}

TEST(a_name_of_ucx_selects_the_same_path_of_nccl)
{
    assert_true(selects("cuda_ipc", "nccl:p2p") && selects("cuda_ipc", "nccl:nvls") &&
                selects("shm", "nccl:shm"));
    assert_true(selects("rc", "nccl:ib") && selects("tcp", "nccl:socket") &&
                selects("nccl:plugin", "nccl:libfabric"));
    assert_false(selects("cuda_ipc,shm,rc,nccl:plugin", "nccl:socket") ||
                 selects("nccl:p2p", "nccl:nvls") || selects("rc,tcp", "nccl:libfabric"));
}

RUN_TESTS(T(connections_within_a_node_are_named),
          T(a_network_is_named_with_its_adapter_and_gpudirect),
          T(a_receiver_that_stages_counts_too), T(the_latest_algorithm_is_kept),
          T(a_name_of_ucx_selects_the_same_path_of_nccl))
