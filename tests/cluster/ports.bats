#!/usr/bin/env bats
# Made-up RDMA ports on namespace nodes, from the launch to the verdict.
# shellcheck disable=SC2030,SC2031
load ../e2e/helpers

unset OMPI_MCA_oob_tcp_if_include HYDRA_IFACE
RUN=(env -u UCX_NET_DEVICES "$FB" run)
FLAGS=(--serial -m 256K -W 2 --retests 0)

cluster() { LIMIT=200 "$TOP/scripts/fake-cluster" 3 --wire 400mbit "$@"; }

setup() {
    cd "$BATS_TEST_TMPDIR" || return
    only_on openmpi4 # for its fork agent, which goes before every rank
    cluster -- true || skip "namespaces cannot be made here"
    export OMPI_MCA_orte_fork_agent=$TOP/scripts/fake-ports RATE=0.4
    rules "clean_counters: true" "ports: each"
}

# The limit is low, and peers are not compared, since the nodes share this machine's cores.
rules() { printf '%s\n' "$@" "outliers: false" "rules: [{benchmark: links, limit: bandwidth >= 5% of line rate}]" >rules.yaml; }
sweep() { rm -rf out && cluster -- "${RUN[@]}" links --hosts 'node[0-2]' --transport tcp -o out "$@" -- "${FLAGS[@]}"; }
verdict() { run "-$1" "$FB" accept --rules rules.yaml out "${@:2}"; }

@test "UCX's two rails leave ports unmeasured, and --device each measures them all" {
    export RAILS=3
    sweep --device eth0:1,eth0:2,eth0:3
    holds out/*links.jsonl 'kind("ports") | map(.ports | length) == [3, 3, 3]'
    holds out/*links.jsonl 'ends[0].warnings | any(test("device eth0:. was named but carried nothing"))'
    verdict 1
    matches 'FAIL +every active port.*eth0:. was never measured on node\[0-2\]'
    has "was named but carried nothing"
    rules
    verdict 0
    has "6 of 9 active RDMA ports"
    sweep --device each
    rules "clean_counters: true" "ports: each" "coverage: 100%"
    verdict 0
    has "3 of 3 links (100%), 9 of 9 active RDMA ports"
}

@test "a port that is down on one node fails it, though no run used that port" {
    rules
    RAILS=2 DOWN=node1:2 sweep --device eth0:1
    verdict 1 --format json
    json '.exclude == "node1" and (.reasons.node1 | test("eth0:2 DOWN, where most have ACTIVE at 0.4"))'
}

@test "a port at half the rate fails its node, and sets the line rate of its own links only" {
    HALF=node0:1 cluster --slow 0 200mbit -- "${RUN[@]}" links --hosts 'node[0-2]' --transport tcp -o out -- "${FLAGS[@]}"
    holds out/*links.jsonl 'points | map(select(.unit == "MB/s") | [.src == "node0" or .dst == "node0", (.mean / .line_rate_share | round)]) | unique == [[false, 50], [true, 25]]'
    verdict 1 --format json
    json '.exclude == "node0" and (.checks | map(select(.passed | not).name) == ["no port is down or slow on only some nodes"])'
}

@test "a bonded port has the rate of all its members, and a figure above line rate is refused" {
    BOND=2 RATE=0.2 sweep
    holds out/*links.jsonl 'runs[0].ports | all(.rate_gbps == 0.4 and .bond_members == 2)'
    verdict 0
    RATE=0.1 sweep
    verdict 1
    has "is over 105% of line rate"
}

@test "counters that are stuck, unreadable or rising are not clean, and back-pressure is" {
    for case in "COUNTER=65535|symbol_error stuck at its maximum (65535) on node[0-2]" "COUNTER=N/A (no PMA)|symbol_error unreadable (N/A (no PMA)) on node[0-2]" \
        "RISING=symbol_error|error counters rose on eth0:1 of node0: symbol_error="; do
        (export "${case%|*}" && sweep)
        verdict 1
        has "${case#*|}"
    done
    RISING=out_of_buffer COUNTER=255 sweep
    verdict 0
    has "out_of_buffer rose on node[0-2]; that is back-pressure"
}

@test "--device nearest prefers InfiniBand to Ethernet" {
    RAILS=2 ETHERNET=1 sweep --device nearest
    holds out/*links.jsonl '(points | all(.devices == "eth0:2")) and (ends[0].ports | map(.device) == ["eth0:2", "eth0:2", "eth0:2"])'
}

@test "management ports are not measured, chosen as nearest or judged" {
    export RAILS=2 ETHERNET=2 NVSWITCH=1 SMI=1
    sweep --device nearest
    holds out/*links.jsonl 'points | all(.devices == "eth0:2")'
    DOWN=node1:1 sweep --device each
    holds <(cat out/*.jsonl) '(runs | length == 1) and (kind("ports")[0].ports | map(.role) == ["management", null, "management"])'
    rules "ports: each" 'inventory: {ports: {"eth0:1": 0.4 Gb/s, "eth0:2": 0.4 Gb/s, "smi0:1": 0.4 Gb/s}}'
    verdict 0
    has "3 of 3 active RDMA ports"
    run -3 sweep --device eth0:1
    has "eth0:1 is a management port"
}

@test "--device takes an adapter without a port" {
    # The adapter's name must not also be that of a tcp device.
    ADAPTER=mlx5_0 RAILS=2 sweep --device mlx5_0
    holds out/*links.jsonl 'runs[0].settings.UCX_NET_DEVICES | split(",") | sort == ["mlx5_0:1", "mlx5_0:2"]'
    holds out/*links.jsonl 'ends[0] | .status == "ok" and .warnings == null'
}

@test "records have Slurm's names for the nodes, unless a launcher gave them all the same one" {
    # shellcheck disable=SC2016
    printf '#!/bin/sh\nSLURMD_NODENAME=$(hostname | sed "$RENAME") exec "$@"\n' >slurmd && chmod +x slurmd
    export OMPI_MCA_orte_fork_agent=$PWD/slurmd
    RENAME=s/node/cn/ sweep
    holds out/*links.jsonl '(runs[0] | .hosts == ["cn0", "cn1", "cn2"] and .hostnames == ["node0", "node1", "node2"]) and (points | all(.src | test("^cn")))'
    RENAME='s/.*/cn0/' sweep
    holds out/*links.jsonl 'runs[0] | .hosts == ["node0", "node1", "node2"] and .hostnames == null'
}

@test "a profile tells peers on a node from others, and says when tcp carried what a port could have" {
    SLOTS=2 cluster -- env UCX_NET_DEVICES=eth0 UCX_TLS=self,sm,tcp OMPI_MCA_pml=ucx OMPI_MCA_pml_ucx_tls=any OMPI_MCA_pml_ucx_devices=any \
        "$MPIRUN" -n 4 -x UCX_NET_DEVICES -x UCX_TLS "$FB" profile -o p -- "$BUILD/tests/stencil" 10 16
    head -n 1 p/profile-summary.txt | grep '^100% of the bytes between nodes went over tcp, though every node has an active InfiniBand port'
    run -0 "$FB" profile p --format json
    json '.nodes == 2 and (.calls | map(select(.call == "Isend") | [.peers, .calls]) | sort == [["between nodes", 40], ["on node", 40]])'
    json '.patterns | map(select(.call == "isend") | [.peers, .transport == ["tcp"]]) | sort == [["between nodes", true], ["on node", false]]'
}
