#!/usr/bin/env bats
# Six nodes made of namespaces, over tcp. They share this machine's cores, hence --serial and a limit of 50%.
# shellcheck disable=SC2016
load ../e2e/helpers

unset OMPI_MCA_oob_tcp_if_include HYDRA_IFACE
LINKS=(run links --hosts 'node[0-5]' --transport tcp -o out)
FLAGS=(-- --serial -m 256K -W 2 --retests 2 --tolerance 50)
BRIEF=(-m 64K -W 2 -i 4 -x 1)

cluster() { LIMIT=400 "$TOP/scripts/fake-cluster" "$1" --wire 800mbit "${@:2}"; }

# slow_wire ARGUMENT...: six nodes on a wire so slow that it sets the figures, however busy the cores are.
slow_wire() { LIMIT=400 "$TOP/scripts/fake-cluster" 6 --wire 100mbit "$@"; }
# Only bandwidth is judged: a busy core multiplies any latency, and would make its link an outlier.
by_bandwidth() { printf 'transport: tcp\noutliers: false\nunstable_links: 15\nrules: [{benchmark: links, limit: %s}]\n' "$1" >rules.yaml; }

setup() {
    cd "$BATS_TEST_TMPDIR" || return
    cluster 2 -- true || skip "namespaces cannot be made here"
    by_bandwidth 'bandwidth >= 25 Mb/s'
}

verdict() { run "-$1" "$FB" accept --rules rules.yaml out --format json; }

@test "a healthy cluster passes" {
    slow_wire -- "$FB" "${LINKS[@]}" -- "${BRIEF[@]}" --serial
    verdict 0
    holds out/0001-0001-links.jsonl 'points | map(select(.attempt == null)) | length == 45 and all(.transport == ["tcp"] and (.loopback | not))'
}

@test "a throttled node is named, and only that one" {
    slow_wire --slow 2 16mbit -- "$FB" "${LINKS[@]}" -- "${BRIEF[@]}" --serial --retests 0
    verdict 1
    json '.suspect_nodes == ["node2"] and .suspect_links == [] and .exclude == "node2"'
}

@test "a throttled link is named as a link, after its retests" {
    slow_wire --slow-link 1 4 12mbit -- "$FB" "${LINKS[@]}" -- "${BRIEF[@]}" --serial --tolerance 50
    verdict 1
    json '.suspect_nodes == [] and (.suspect_links | map([.src, .dst])) == [["node1", "node4"]]'
    holds out/0001-0001-links.jsonl 'kind("link") | any(.status == "bad" and ([.src, .dst] | sort) == ["node1", "node4"])'
}

# two_leaves RATE COMMAND...: four nodes, with that much between the leaves.
two_leaves() { LIMIT=400 "$TOP/scripts/fake-cluster" 4 --wire 100mbit --leaves 2 --uplink 1 "$1" -- "$FB" "${@:2}"; }
sweep_two_leaves() {
    printf 'SwitchName=leaf%d Nodes=node[%s]\n' 0 0-1 1 2-3 >topology.conf
    two_leaves "$1" run links --hosts 'node[0-3]' --transport tcp --topology topology.conf -o out -- -m 128K -W 2 -i 3 -x 1 --retests 1
}

@test "a starved uplink is named, and a retest after its repair clears it" {
    by_bandwidth 'bandwidth >= 40 Mb/s'
    sweep_two_leaves 25mbit
    verdict 1
    json '.suspect_nodes + .suspect_links + .suspect_switches == [] and (.suspect_cables | map([.src, .dst])) == [["leaf0", "leaf1"]]'
    run -0 two_leaves 1gbit retest out --rules rules.yaml
}

@test "an uplink that carries one pair well, and two badly, fails the capacity alone, and no retest clears that" {
    echo 'oversubscription: 1' >>rules.yaml
    sweep_two_leaves 100mbit
    verdict 1
    json '.suspect_nodes + .suspect_links == [] and (.checks | map(select(.passed | not)) | length == 1 and (.[0].detail | test("uplinks between leaf0 and leaf1 carry")))'
    run -1 two_leaves 100mbit retest out --rules rules.yaml
}

@test "corrupt links are recorded, the sweep is completed, and no node is hunted for" {
    run -4 cluster 4 -- "$FB" run links --hosts 'node[0-3]' --transport tcp -o out --env "LD_PRELOAD=$BUILD/tests/mpi_faults.so" \
        --env FAULT=flip --env FAULT_MIN=4096 --env FAULT_HOST=node2 "${FLAGS[@]}"
    lacks "looking for a node"
    holds out/0001-0001-links.jsonl 'ends[0].complete and (kind("link") | any(.status == "corrupt"))'
}

# others_have_verdicts NODE [LINKS]
others_have_verdicts() {
    verdict 1
    json ".suspect_nodes == [\"$1\"] and (.suspect_links | map([.src, .dst])) == [${2:-}] and .checks[0].passed"
    holds out/*again1.jsonl "(runs[0].hosts | length == 5 and index(\"$1\") == null) and ends[0].status == \"ok\""
}

@test "with a dead node, the others still get their verdicts" {
    run -6 cluster 6 --dead 0 -- "$FB" "${LINKS[@]}" "${FLAGS[@]}"
    others_have_verdicts node0
}

@test "with a hanging node too" {
    run -5 cluster 6 -- "$FB" "${LINKS[@]}" --timeout 3 --env "LD_PRELOAD=$BUILD/tests/mpi_faults.so" --env FAULT=stop --env FAULT_HOST=node4 "${FLAGS[@]}"
    others_have_verdicts node4
}

@test "a crash that does not come again is put down to the node in its log" {
    printf xx >counter # the shim crashes rank 0 of the third launch
    run -6 cluster 4 -- "$FB" run links --hosts 'node[0-3]' --transport tcp -o out --env "LD_PRELOAD=$BUILD/tests/mpi_faults.so" \
        --env FAULT=crash-init --env FAULT_COUNTER="$PWD/counter" "${FLAGS[@]}"
    verdict 1
    json '.suspect_nodes == ["node0"] and .suspect_links == []'
    holds out/*again1.jsonl 'runs[0].hosts == ["node1", "node2", "node3"] and ends[0].status == "ok"'
}

@test "a dead link that ends the launch is named, and costs one of its own ends and no other node" {
    by_bandwidth 'bandwidth >= 1 kB/s'
    run cluster 6 --dead-link 1 4 -- "$FB" "${LINKS[@]}" --timeout 8 -- --serial -m 4K -i 2 -x 1 --retests 0
    has "the link from node1 to node4 has failed"
    others_have_verdicts node4 '["node1", "node4"]'
}

@test "among three nodes too, a dead link is told from a dead node" {
    run cluster 3 --dead-link 0 1 -- "$FB" run links --hosts 'node[0-2]' --transport tcp -o out --timeout 3 "${FLAGS[@]}"
    verdict 1
    json '(.suspect_links | map([.src, .dst])) == [["node0", "node1"]] and .suspect_nodes == ["node1"]'
}

@test "a pair on tcp goes on two nodes and a pair on shm on one, and shm across nodes is refused" {
    SLOTS=2 cluster 3 -- "$FB" run latency --transport tcp --transport shm --launches 1 -o out -- -m 8:8 -i 10
    cat out/*.jsonl >all
    holds all 'runs | map([.transport.requested, (.hosts | length), .transport.loopback]) | sort == [["shm", 1, null], ["tcp", 2, null]]'
    run -3 cluster 2 -- "$MPIRUN" -n 2 "$BIN/fb_latency" --transport shm
}

@test "each node in turn; and fans, bisection, congestion and a repeated sweep across nodes" {
    SLOTS=2 cluster 4 -- "$FB" run latency --each-node --hosts 'node[0-3]' --transport shm --launches 1 -o each -- -m 8:8 -i 10
    cat each/*.jsonl >all
    holds all 'runs | length == 4 and all(.hosts == [.labels.node])'
    cluster 4 -- "$FB" run bw_fan_in bisection congestion 'links --duration 3 --retests 0' --hosts 'node[0-3]' --transport tcp --launches 1 -o out -- -m 4K:4K -i 3
    cat out/*.jsonl >all
    all_valid all 4
    holds out/*links.jsonl 'points | length > 18'
}

@test "doctor shows the odd and the silent node" {
    printf '#!/bin/sh\n[ "$(hostname)" != node1 ] || ulimit -n 512\nexec "$@"\n' >odd && chmod +x odd
    OMPI_MCA_orte_fork_agent=$PWD/odd run cluster 4 --dead 3 -- "$FB" doctor --hosts 'node[0-3]'
    [ "$status" -eq 1 ]
    has "node3 did not answer"
    [[ $MPI != openmpi4 ]] || matches 'odd: open files on node1 +512'
}

@test "a hierarchical collective names what carries it within nodes, as well as between them" {
    only_on openmpi4
    collectives() {
        cluster 2 -- "$FB" run bcast allreduce allgather --share-launch --hosts 'node[0-1]' --ppn 2 --transport tcp --launches 1 -o "$1" \
            --env OMPI_MCA_coll_han_priority=100 --env OMPI_MCA_coll_sm_priority=90 "${@:2}" -- -m 1,64K "${QUICK[@]}"
    }
    collectives mixed --env OMPI_MCA_coll_han_bcast_low_module=1 --env OMPI_MCA_coll_han_allreduce_low_module=1
    holds mixed/0001-*.jsonl '(runs | length == 3 and all(.transport.component == "coll/han,coll/sm")) and (points | all(.transport == ["not-ucx", "tcp"]))'
    # By default han chooses coll/sm only to hand out the result of an allgather.
    collectives pure
    holds pure/0001-*.jsonl 'runs | map(.transport | [.component, .used]) == [range(2) | ["coll/han", ["tcp"]]] + [["coll/han,coll/sm", ["not-ucx", "tcp"]]]'
}
