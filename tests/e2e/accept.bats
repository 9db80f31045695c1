#!/usr/bin/env bats
# fabricbench accept and baseline, on generated results.
load helpers

# rules LINE...: each is one rule, in braces.
rules() { { echo "rules:"; printf '  - {%s}\n' "$@"; } >rules.yaml; }

@test "a healthy cluster passes, with rules and without" {
    "$GENERATE" links 48 >r.jsonl
    rules "benchmark: links, limit: latency <= 2 us" "benchmark: links, size: 4M, transport: rc, nodes: 48, limit: bandwidth >= 170 Gb/s" \
        "benchmark: links, limit: '>= 85% of line rate'" "benchmark: links, size: '1M:', statistic: p99, limit: bandwidth within 10% of fleet median"
    run -0 "$FB" accept --rules rules.yaml r.jsonl
    has ACCEPTED
    run -0 "$FB" accept r.jsonl --format json
    json '.suspect_nodes == [] and .suspect_links == []'
}

@test "a bad node is told from a bad link and from an odd stack" {
    "$GENERATE" links 48 node:7 node:8 link:30:3 stack:11 >r.jsonl
    run -1 "$FB" accept r.jsonl --format json --junit j.xml --exclude-file x
    json '.suspect_nodes == ["n0007", "n0008"] and (.suspect_links | map([.src, .dst])) == [["n0003", "n0030"]] and (.odd_nodes | keys) == ["n0011"]'
    [ "$(cat x)" = "n[0007-0008]" ]
    [ "$(grep -c '<failure' j.xml)" -eq 2 ]
    "$FB" report r.jsonl -o r.html
    grep -q 'The worst links' r.html
    [ "$(grep -c '<img' r.html)" -eq 2 ]
}

@test "a link or a node on another transport than the rest is named, though its figures are good" {
    "$GENERATE" links 12 | jq -c 'if .type == "point" and ([.src, .dst] | sort | . == ["n0002", "n0005"] or any(. == "n0009")) then .transport = ["tcp"] else . end' >r.jsonl
    run -1 "$FB" accept r.jsonl --format json
    json '.suspect_nodes == ["n0009"] and (.suspect_links | map(.reason)) == ["n0002 to n0005 is on another transport than the rest"]'
}

@test "with topology.conf, a bad uplink is blamed on its switch and not on its nodes" {
    "$GENERATE" links 48 uplink:16:31 link:1:40 >r.jsonl
    rules "benchmark: links, limit: bandwidth >= 170 Gb/s"
    run -1 "$FB" accept --rules rules.yaml r.jsonl --topology "$FIXTURES/topology.conf" --format json
    json '.suspect_switches == ["leaf2"] and .suspect_nodes == [] and .links_by_switch == {"between leaf1 and leaf3": 1}'
}

@test "retests count as they fell: a link fails if more of its attempts do than chance explains" {
    rules "benchmark: links, limit: bandwidth >= 170 Gb/s"
    for case in "0 24000 24000 24000" "0 24000 100 24000" "1 100 100 24000"; do
        "$GENERATE" links 4 link:0:1 | jq -c --argjson again "[$(tr ' ' , <<<"${case#* }")]" '., (select(.src == "n0000" and .dst == "n0001" and .size > 8) |
            . as $p | range(3) as $i | $p + {attempt: ($i + 1), mean: $again[$i], median: $again[$i]})' >r.jsonl
        run "-${case%% *}" "$FB" accept --rules rules.yaml r.jsonl
    done
}

@test "no data, or only incomplete, unvalidated, simulated or wrong-transport data, does not pass" {
    "$GENERATE" launches a 3 1 >good.jsonl
    rules "benchmark: latency, size: 8, transport: shm, limit: latency <= 2 us"
    run -0 "$FB" accept --rules rules.yaml good.jsonl
    for spoil in '/"end"/d' 's/"validated":true/"validated":false/' 's/"format":1/&,"simulated":true/' 's/sysv/tcp/' '/"size":8,/d'; do
        sed "$spoil" good.jsonl >spoilt.jsonl
        run -1 "$FB" accept --rules rules.yaml spoilt.jsonl
    done
    run -1 "$FB" accept --rules rules.yaml "$FIXTURES/osu-job.txt"
}

@test "an offloaded route meets a rule's transport only if the rule names it" {
    "$GENERATE" launches a 3 1 | sed 's/"latency","api"/"allreduce","api"/; s/"shm"/"rc"/; s/"nodes":1/"nodes":2/; s/sysv/offloaded/' >r.jsonl
    rules "benchmark: allreduce, size: 8, transport: rc, limit: latency <= 2 us"
    run -1 "$FB" accept --rules rules.yaml r.jsonl
    has "it ran on offloaded"
    for allowed in "[rc, offloaded]" Offloaded; do
        rules "benchmark: allreduce, size: 8, transport: $allowed, limit: latency <= 2 us"
        run -0 "$FB" accept --rules rules.yaml r.jsonl
    done
    sed -i s/offloaded/rc_mlx5/ r.jsonl
    run -1 "$FB" accept --rules rules.yaml r.jsonl
}

@test "the node count and the error counters are checked" {
    printf 'nodes: 3\nclean_counters: true\nrules:\n  - {benchmark: links, limit: bandwidth >= 1 GB/s}\n' >rules.yaml
    run -1 "$FB" accept --rules rules.yaml "$FIXTURES/format-1.jsonl"
    matches 'FAIL +3 nodes are measured +only 2'
    matches 'FAIL +error counters.*mlx5_0:1 of n1: symbol_error=2'
}

@test "runs on each node are held against each other" {
    for node in 1 2 3 4; do
        "$GENERATE" launches "n$node" 3 $node 1 1024 $((node == 3 ? 3 : 1)) | sed 's/"labels":{"ucx"/"labels":{"node"/'
    done >r.jsonl
    run -1 "$FB" accept r.jsonl --format json
    json '.suspect_nodes == ["n3"]'
}

@test "a baseline passes its own run and fails a slower one" {
    "$GENERATE" launches a 5 1 >good.jsonl
    "$GENERATE" launches b 5 2 1024 1024 1.2 >slow.jsonl
    "$FB" baseline good.jsonl -o rules.yaml
    run -0 "$FB" accept --rules rules.yaml good.jsonl
    run -1 "$FB" accept --rules rules.yaml slow.jsonl
    [ "$(count 'FAIL')" -eq 1 ]
    matches 'FAIL.* at 1K'
}

@test "a mistake in the rules gives exit 2 with file, line and a suggestion" {
    for case in "benchmark: bw, limt: x|did you mean 'limit'" "benchmark: bw, limit: bandwidth >= 9 Gbs|did you mean 'Gb/s'" \
        "benchmark: bw, limit: <= 2 us|did you mean a limit such as 'bandwidth" "benchmark: bw, limit: bandwidth >= 2 us|use Gb/s" \
        "benchmark: bww, limit: '>= 1 GB/s'|did you mean 'bw'"; do
        rules "benchmark: latency, limit: <= 2 us" "${case%|*}"
        run -2 "$FB" accept --rules rules.yaml "$FIXTURES/format-1.jsonl"
        has "rules.yaml:3: "
        has "${case#*|}"
    done
    printf 'rules: %s' "$(printf '[%.0s' {1..20000})" >rules.yaml
    run -2 "$FB" accept --rules rules.yaml "$FIXTURES/format-1.jsonl"
    has "nested more than 16"
}

@test "the command for missing data has what the rule's where asks for" {
    "$GENERATE" links 4 >r.jsonl
    remedy() {
        rules "benchmark: $1, where: {$2}, limit: latency <= 2 us"
        run -1 "$FB" accept --rules rules.yaml r.jsonl --format json
        json '.checks[0].remedies[0] | endswith("'"$3"'")'
    }
    remedy match_queue 'depth: 64, queue: posted' '-o MORE -- --queue=posted --depth=64'
    remedy bcast 'buffers: cold, start: clock, root: 1, ranks: 8' '--ranks 8 -o MORE -- --buffers=cold --start=clock --root-rank=fixed:1'
    remedy put_latency 'sync: lock, window_kind: dynamic' '-o MORE -- --win-options=dynamic --sync-option=lock'
    remedy latency 'api: ucp, messages: am, ucx: new' '--api ucp -o MORE -- --messages=am # add the same --ucx, --build, --env and labels'
}

@test "a rule's transport allows a collective's part within each node, and nothing else off UCX" {
    for case in 'allreduce ["not-ucx","rc_mlx5"] 0' 'allreduce ["not-ucx","tcp"] 1' 'allreduce ["not-ucx"] 1' 'multi_lat ["not-ucx","rc_mlx5"] 1'; do
        read -r benchmark used code <<<"$case"
        jq -nc --arg name "$benchmark" --argjson used "$used" '{type: "run", format: 1, run: "r", benchmark: $name, ranks: 4, hosts: ["a", "b"], params: {nodes: 2}, transport: {used: $used}},
            {type: "point", run: "r", size: 8, metric: "latency", unit: "us", mean: 1, validated: true, transport: $used}, {type: "end", run: "r", status: "ok"}' >r.jsonl
        echo "rules: [{benchmark: $benchmark, transport: rc, limit: latency <= 2 us}]" >rules.yaml
        run "-$code" "$FB" accept --rules rules.yaml r.jsonl
        ((code == 0)) || has "is not proven to be on the required transport"
    done
}
