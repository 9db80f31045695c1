#!/usr/bin/env bats
# One command and no file, on four nodes made of namespaces.
load ../e2e/helpers

unset OMPI_MCA_oob_tcp_if_include HYDRA_IFACE

# qualify [FAULT]... -- [OPTION]...
qualify() {
    local faults=()
    while [[ $1 != -- ]]; do faults+=("$1") && shift; done
    LIMIT=400 "$TOP/scripts/fake-cluster" 4 --wire 800mbit "${faults[@]}" -- "$FB" qualify --hosts 'node[0-3]' -o q "${@:2}"
}
suspects() {
    run -1 --separate-stderr "$FB" accept --rules q/rules.yaml q/results --format json
    json ".suspect_switches + .suspect_nodes + .suspect_links + (.suspect_cables | map(.src + \" \" + .dst)) == $1"
}

setup() {
    cd "$BATS_TEST_TMPDIR" || return
    "$TOP/scripts/fake-cluster" 2 -- true || skip "namespaces cannot be made here"
}

@test "sound nodes are accepted, and the same command then judges them by the contract's figures" {
    # The nodes share two cores, so one run in ten may fail.
    for _ in 1 2 3; do rm -rf q && qualify -- --site 'Hall <2>' >log 2>&1 && break; done
    grep ^ACCEPTED log || { cat log; false; }
    grep -q 'Site: Hall &lt;2&gt;' q/report.html
    grep -q 'failures="0"' q/junit.xml
    [ -z "$(cat q/exclude.txt)" ]
    cat q/results/*allreduce.jsonl >all
    holds all 'runs | map(.hosts | length) | unique == [2, 4]'
    sed -i '/allreduce, size: 8,/s/# //' q/rules.yaml
    run -1 qualify --
    has "nothing ran"
    matches 'FAIL +allreduce at 8: latency <= 30 us'
}

@test "a slow node is named" {
    run -1 qualify --slow 2 280mbit -- --ppn 1 --within 1s
    suspects '["node2"]'
    [ "$(cat q/exclude.txt)" = node2 ]
}

@test "a dead node is named, and the others are measured" {
    run -1 qualify --dead 1 -- --ppn 1 --within 1s
    suspects '["node1"]'
    holds q/results/*bisection.jsonl 'runs[0].hosts == ["node0", "node2", "node3"]'
}

@test "a starved uplink is named, and each switch's nodes run together" {
    printf 'SwitchName=leaf%d Nodes=node[%s]\n' 0 0-1 1 2-3 >topology.conf
    run -1 qualify --leaves 2 --uplink 1 280mbit -- --ppn 1 --within 1s --topology topology.conf
    suspects '["leaf0 leaf1"]'
    cat q/results/*allreduce.jsonl >all
    holds all 'runs | map(select(.labels.switch) | [.labels.switch, .hosts]) | unique == [["leaf0", ["node0", "node1"]], ["leaf1", ["node2", "node3"]]]'
}

@test "a node that is slow only in collectives is named" {
    run -1 qualify -- --ppn 1 --within 1s --env "LD_PRELOAD=$BUILD/tests/mpi_faults.so" --env FAULT=laggard --env FAULT_HOST=node3 --env FAULT_DELAY_NS=50000000
    suspects '["node3"]'
    json '.reasons.node3 | test("it slows allreduce")'
}

@test "two nodes get a verdict too" {
    run "$TOP/scripts/fake-cluster" 2 --wire 800mbit -- "$FB" qualify --hosts 'node[0-1]' --ppn 1 --within 1s -o q
    matches '(pass|FAIL) +links: bandwidth within 50% of [1-9]\d* MB/s'
    [ -s q/report.html ]
}
