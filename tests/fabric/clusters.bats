#!/usr/bin/env bats
# Verdicts on made-up clusters that are not flat or not uniform.
load ../e2e/helpers

make_cluster() { rm -rf c && "$BATS_TEST_DIRNAME/clusters.py" "$1" c; }

# both_ways STATUS JQ-TEST: with the cluster's topology.conf, and with none.
both_ways() {
    local topology
    for topology in '' c/topology.conf; do
        [[ -z $topology || -f $topology ]] || continue
        run "-$1" --separate-stderr "$FB" accept --rules c/rules.yaml ${topology:+--topology "$topology"} c/results --format json
        json "def failed: .checks | map(select(.passed | not)); $2"
    done
}
NOBODY='.suspect_nodes + .suspect_links + .suspect_cables == []'

@test "sound clusters are accepted: far racks, two kinds of node, ports outside the inventory, and noise" {
    for case in healthy far-rack two-types two-types-coverage storage-port-some mgmt-port disturbed-1pct; do
        make_cluster $case
        both_ways 0 .passed
    done
}

@test "a 2:1 tree gets one finding, and passes once the rules say how it is built" {
    make_cluster oversub-2to1
    both_ways 1 "$NOBODY"' and .suspect_switches == [] and (failed | length == 1 and (.[0].detail | test("carry 5.%.*oversubscription: 2")))'
    echo 'oversubscription: 2' >>c/rules.yaml
    both_ways 0 .passed
}

@test "links that are slow only under load are not blamed" {
    make_cluster oversub-two-leaves
    both_ways 0 "$NOBODY"
    make_cluster ecmp
    for topology in '' --topology=c/topology.conf; do
        run --separate-stderr "$FB" accept --rules c/rules.yaml $topology c/results --format json
        json "$NOBODY"
    done
}

@test "three tiers meet the rules that baseline writes for them" {
    make_cluster three-tier
    rm c/rules.yaml
    "$FB" baseline c/results -o c/rules.yaml
    both_ways 0 .passed
}

@test "lost uplinks, or one bad one, are put down to their leaf and to no node" {
    for case in lost-uplinks:032 lost-uplinks-small:008 bad-uplink-cable:032; do
        make_cluster "${case%:*}"
        both_ways 1 "$NOBODY and (.suspect_switches | . == [\"leaf2\"] or . == [\"switch@n${case#*:}\"])"
        json '.suspect_switches == ["leaf2"]'
    done
}

@test "a lost spine fails the capacity" {
    make_cluster lost-spine
    both_ways 1 "$NOBODY"' and (failed | any(.detail | test("carry 6[23]%")))'
}

@test "with no rules, a tenth of the line rate fails, and nobody is blamed" {
    make_cluster all-slow
    run -1 --separate-stderr "$FB" accept c/results --format json
    json "$NOBODY"' and (.checks | any((.passed | not) and (.name | test("half its line rate"))))'
}

@test "a node that is slow one way, or that adds to every latency, is named" {
    for case in one-direction slow-latency-node; do
        make_cluster $case
        both_ways 1 '.exclude == "n007" and .suspect_links + .suspect_switches == []'
    done
}

@test "medians that were doctored contradict their means, and another cluster's figures meet no rule" {
    make_cluster slow-node
    jq -c 'if .metric == "bandwidth" and .median < 15000 then .median = 24250 else . end' c/results/* >doctored
    mv doctored c/results/*
    both_ways 1 'failed | any(.name == "no record contradicts another")'
    make_cluster other-cluster
    both_ways 1 'failed | any(.name | startswith("allreduce"))'
}

@test "a bisection is held against what its nodes' ports can send" {
    make_cluster bisection-share
    both_ways 0 '.checks[0].value == 90'
    sed -i s/80%/91%/ c/rules.yaml
    both_ways 1 'failed | length == 1'
}

@test "a switch whose nodes are slow together is named, and racks do not add up to the cluster" {
    make_cluster slow-rack-allreduce
    run -1 --separate-stderr "$FB" accept --rules c/rules.yaml --topology c/topology.conf c/results --format json
    json "$NOBODY"' and .suspect_switches == ["leaf3"]'
    printf 'nodes: 64\nrules: [{benchmark: allreduce, limit: latency <= 1 ms}]\n' >c/rules.yaml
    both_ways 1 'failed[0].detail | test("ran on 8 nodes, not 64")'
}

@test "a slow allreduce comes with the command that finds the node" {
    make_cluster allreduce-one-node
    both_ways 1 '.next_steps | length == 1 and (.[0] | test("run allreduce --hosts .n.000-063.. .*--find-slow"))'
}

@test "efficiency is that on the most nodes against the fewest" {
    make_cluster scaling
    for case in '0 64 59' '1 64 61' '1 65 59'; do
        read -r status nodes limit <<<"$case"
        printf 'rules: [{benchmark: allreduce, nodes: %d, limit: efficiency >= %d%%}]\n' "$nodes" "$limit" >c/rules.yaml
        both_ways "$status" '.checks[0].value == 60'
    done
    for bad in 'allreduce, limit: efficiency <= 80%' 'allreduce, limit: efficiency >= 0.8' 'links, limit: efficiency >= 80%'; do
        echo "rules: [{benchmark: $bad}]" >c/rules.yaml
        run -2 "$FB" accept --rules c/rules.yaml c/results
    done
}

@test "a smaller switch is held against the larger ones, and one that was not measured is missed" {
    make_cluster slow-rack-allreduce
    verdict() { run -1 --separate-stderr "$FB" accept --rules c/rules.yaml --topology c/topology.conf c/results --format json; }
    jq -c 'if .type == "run" then .hosts |= .[1:] | .ranks = 7 | .params.nodes = 7 else . end' c/results/0004-* >smaller
    mv smaller c/results/0004-*
    verdict
    json '.suspect_switches == ["leaf3"]'
    rm c/results/0004-*
    echo 'hosts: n[000-063]' >>c/rules.yaml
    verdict
    json '.checks[0].detail | test("not measured on the nodes of leaf3 alone")'
}

@test "efficiency does not rest on a base that is slow itself" {
    make_cluster scaling
    sed -i 's/3\.0/300/g' c/results/0001-*
    echo 'rules: [{benchmark: allreduce, limit: efficiency >= 50%}]' >c/rules.yaml
    both_ways 1 '.checks[0].detail | test("slow itself")'
}
