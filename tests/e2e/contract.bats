#!/usr/bin/env bats
# Compact sweeps, retests, the rules about time, and what is signed. Mostly on generated results.
# shellcheck disable=SC2016
load helpers

FAULTS=(node:7 node:8 link:30:3 uplink:32:47 stack:11)

# rules LINE...: the night's rules, with these keys added.
rules() { { printf '%s\n' "$@"; cat "$FIXTURES/night-rules.yaml"; } >rules.yaml; }
failed() { jq -r '.checks[] | select(.passed | not) | .name + ": " + .detail' <<<"$output" | grep -qP -- "$1" || { echo "no failed check matches: $1"; return 1; }; }
verdict() { run "-$1" --separate-stderr "$FB" accept --rules rules.yaml --format json "${@:2}"; }

@test "a compact sweep gives the verdict, the counts and the suspects of a full one" {
    printf '%s\n' 'coverage: 100%' 'transport: rc' 'rules:' '  - {benchmark: links, limit: bandwidth >= 170 Gb/s}' \
        '  - {benchmark: links, limit: bandwidth >= 85% of line rate}' '  - {benchmark: links, statistic: p99, limit: latency <= 3.5 us}' >rules.yaml
    for nodes in 48 49; do
        for form in links compact; do
            "$GENERATE" $form $nodes "${FAULTS[@]}" >$form.jsonl
            verdict 1 $form.jsonl --topology "$FIXTURES/topology.conf"
            jq -S '{coverage, reasons, suspect_switches, odd_nodes, links: (.suspect_links | map([.src, .dst])),
                checks: (.checks | map(select(.name | test("uplinks") | not) | [.name, .passed, (.detail | capture("^(?<n>\\d+ of \\d+)").n // "")]))}' <<<"$output" >$form.json
            "$FB" export $form.jsonl | cut -d, -f6,25,26 | grep -v ^latency | sort >$form.csv
        done
        diff links.json compact.json
        cmp links.csv compact.csv
    done
    json '.suspect_nodes == ["n0007", "n0008"] and .suspect_switches == ["leaf3"]'
    (($(wc -c <compact.jsonl) * 4 < $(wc -c <links.jsonl)))
}

@test "a compact sweep with a lost, damaged or impossible figure is not accepted" {
    "$GENERATE" compact 40 >c.jsonl
    printf 'transport: rc\nrules: [{benchmark: links, limit: bandwidth >= 170 Gb/s}]\n' >rules.yaml
    verdict 0 c.jsonl
    for case in 'empty|lacks the bandwidth' '.medians[9] = null|lacks the bandwidth' '.medians[9] = 0|is zero' '.medians[9] = 3e4|105% of line rate' \
        '.validated = false|not validated' '.transport = ["tcp"]|not proven' '.medians[9] = 2e4|1 of 1560 fail'; do
        jq -c "if .round == 5 and .size > 8 then ${case%|*} else . end" c.jsonl >r.jsonl
        verdict 1 r.jsonl
        failed "${case#*|}"
    done
    for damage in '.medians |= .[1:]' '.medians[0] = -1' '.round = 39' 'del(.medians)'; do
        jq -c "if .round == 5 then $damage else . end" c.jsonl >r.jsonl
        run -2 "$FB" accept r.jsonl
        has "r.jsonl:"
    done
    jq -c 'if .round == 5 and .p99s then .p99s[3] = 9 else . end' c.jsonl >r.jsonl
    printf 'rules: [{benchmark: links, statistic: p99, limit: latency <= 4 us}]\n' >tail.yaml
    run -1 "$FB" accept --rules tail.yaml r.jsonl
    has "1 of 780 fail"
    sed -i 's/limit:/statistic: mean, &/' rules.yaml
    verdict 1 c.jsonl
    failed "compact keeps only the median"
}

@test "fb_links writes compact rounds, and with --duration the time of each point and the worst link of each interval" {
    launch 3 fb_links --compact --duration 0.5 --sizes 1K,4K --retests 1 "${QUICK[@]}" --output r >/dev/null
    holds r '(kind("ends") | length == 1) and (kind("round") + points | length >= 9 and all(.elapsed > 0)) and
        (kind("interval") | length > 1 and .[-1].elapsed >= 0.5 and .[-1].passes >= 1 and (.[0].worst_links | map(.metric)) == ["latency", "bandwidth"])'
    printf 'duration: 0.5 s\nmax_age: 1h\ncoverage: 100%%\noutliers: false\nunstable_links: 3\nrules: [{benchmark: links, size: "4K", limit: bandwidth >= 1 kB/s}]\n' >rules.yaml
    run "$FB" accept --rules rules.yaml r --format json
    json '.coverage.measured_links == 3 and (.checks | map(select(.name | test("watched|older|missing|bandwidth"))) | length == 4 and all(.passed))'
    "$FB" plot r -o plot.svg
    grep -q 'the worst link over time' plot.svg
}

@test "duration is needed on every rail and node, time counts once, and old or undated evidence fails" {
    "$GENERATE" night 4 2 1 0 >night.jsonl
    watch() { jq -c "if .benchmark == \"links\" and ($2) then .params.duration = $1 else . end" night.jsonl; }
    rules 'duration: 8h'
    verdict 1 night.jsonl
    failed 'watched for 8 h: on mlx5_0:1 only for'
    watch 28800 '.params.device == "mlx5_0:1"' >r.jsonl
    verdict 1 r.jsonl
    failed 'watched for 8 h: on mlx5_1:1 only for'
    watch 28800 true >r.jsonl
    verdict 0 r.jsonl
    json '.checks[] | select(.name | test("watched")) | [.value, .relation, .limit, .unit, .limit_text] == [8, ">=", 8, "h", ">= 8 h"]'
    jq -c 'if .benchmark == "links" then .params.rounds = 1 else . end' r.jsonl >sampled.jsonl
    verdict 1 sampled.jsonl
    json '(.cautions[0] | test("only 33.3% of the links")) and (.checks[] | select(.name | test("watched")) | .remedies[0] | test("--sizes 4M --duration=28800"))'
    watch 14400 true >first.jsonl
    sed 's/"run":"r/&x/' first.jsonl >again.jsonl
    verdict 1 first.jsonl again.jsonl
    sed -i 's/03-10T/03-11T/' again.jsonl
    verdict 0 first.jsonl again.jsonl
    rules 'max_age: 7 days'
    for case in "1 -8days" "0 -5days" "1 +3days"; do
        sed "s/2026-03-10/$(date -u -d "${case#* }" +%F)/" night.jsonl >r.jsonl
        verdict "${case% *}" r.jsonl
    done
    jq -c 'del(.time)' night.jsonl >r.jsonl
    verdict 1 r.jsonl
    failed "has no time"
    rules 'duration: 8'
    run -2 "$FB" accept --rules rules.yaml night.jsonl
}

# slow NODE: on standard input, that node's bandwidths fall to a third.
slow() { jq -c --arg n "$1" 'if .metric == "bandwidth" and (.src == $n or .dst == $n) then (.mean, .median, .worst, .line_rate_share) /= 3 else . end'; }
# retest NUMBER NODE [JQ-FILTER]: a retest of that node, from the sound night on standard input.
retest() {
    mkdir "out/retest-$1"
    echo "{\"type\":\"retest\",\"id\":\"$1-0\",\"number\":$1,\"time\":\"2026-03-1$1T00:00:00Z\",\"nodes\":\"$2\"}" >"out/retest-$1.json"
    jq -c --arg n "$2" --arg id "$1-0" 'select(.src == null or .src == $n or .dst == $n) | if .run then .run += $id else . end |
        if .benchmark == "links" then .focus = [$n] elif .type == "launch" then .axes.retest = $id else . end | '"${3:-.}" >"out/retest-$1/r.jsonl"
}

@test "a retest supersedes only what it has measured again in full, and is held against the sound nodes" {
    "$GENERATE" night 5 1 1 0 >night.jsonl
    mkdir out
    slow n2 <night.jsonl >out/night.jsonl
    rules 'nodes: 5'
    for case in '0|.' '1|select(.type != "end")' '1|select(.src != "n4" and .dst != "n4")' '1|select(.metric != "latency" or .src == null)' \
        '1|if .type == "launch" then .cell += "x" else . end' '1|if .type == "launch" then .rounds = 2 else . end' \
        '1|if .focus then .hosts -= ["n4"] else . end | select(.src != "n4" and .dst != "n4")'; do
        rm -rf out/retest-*
        retest 1 n2 "${case#*|}" <night.jsonl
        verdict "${case%%|*}" out
    done
    rm -r out/retest-*
    retest 1 n3 <night.jsonl
    verdict 1 out
    json '.suspect_nodes == ["n2"]'
    slow n2 <night.jsonl | retest 2 n2
    run -1 --separate-stderr "$FB" accept out --format json
    json '.suspect_nodes == ["n2"]'
    retest 3 n2 <night.jsonl
    verdict 0 out
    json '.retests | length == 3'
    cp out/retest-3.json kept
    sed -i 's/}$/,"launches":7}/' out/retest-3.json
    verdict 1 out
    failed "retest-3 has only 6 of its 7 launches"
    mv kept out/retest-3.json
    # Another folder's failure stands.
    slow n2 <night.jsonl | sed 's/"run":"r/&y/' >other.jsonl
    verdict 1 out other.jsonl
}

@test "retest refuses what it cannot repeat" {
    run -2 "$FB" retest .
    has "is not a folder of 'fabricbench run'"
    "$FB" run latency --launches 1 -o out -- -m 8:8 "${QUICK[@]}"
    run -2 "$FB" retest out
    has "does not list the hosts"
}

@test "the report leads with the verdict in the contract's units, then fault sheets, and ends with hashes that check" {
    "$GENERATE" night 4 1 1 0 | slow n2 >'night <1>.jsonl'
    printf 'rules: [{name: "clause <7>", benchmark: links, limit: bandwidth >= 180 Gb/s}]\n' >rules.yaml
    "$FB" report --rules rules.yaml night*.jsonl -o r.html
    grep -qzP '(?s)NOT ACCEPTED.*Measured from 2026-03-10T02:00:00Z.*clause &lt;7&gt;</td><td[^>]*>6\d\.\d\d Gb/s</td><td[^>]*>&gt;= 180 Gb/s.*For the vendor.*Node n2.*fabricbench run links --hosts \S+n\[0,2\].*<img.*The rules.*SHA-256' r.html
    grep -oP '[0-9a-f]{64}  .*' r.html | sed 's/&lt;/</; s/&gt;/>/' >sums
    [ "$(wc -l <sums)" -eq 2 ]
    sha256sum --check sums
    verdict 1 night*.jsonl
    json '.checks | all((.value | type) == "number" and .unit != "" and .value_text != "" and .limit_text != "")'
}

@test "baseline gives each node its own limits and ports, and warns when its source would fail" {
    for node in 1 2 3; do
        "$GENERATE" launches "n$node" 3 $node 1 9999999 "1.$((3 * node - 3))" | sed 's/"labels":{"ucx"/"labels":{"node"/'
    done >r.jsonl
    run -0 "$FB" baseline r.jsonl -o rules.yaml
    has "would fail their own baseline"
    run -0 "$FB" baseline r.jsonl --per-node -o rules.yaml
    lacks "would fail"
    verdict 0 r.jsonl
    sed 's/"n1"/"x"/; s/"n2"/"n1"/; s/"x"/"n2"/' r.jsonl >swapped.jsonl
    verdict 1 swapped.jsonl
    json '.suspect_nodes == ["n1"]'
    "$GENERATE" night 4 2 1 0 >night.jsonl
    "$FB" baseline night.jsonl --per-node -o rules.yaml
    verdict 0 night.jsonl
    sed 's/"rate_gbps":200/"rate_gbps":199/g' night.jsonl >r.jsonl
    verdict 1 r.jsonl
    failed "mlx5_0:1 of n0 is ACTIVE at 199 Gb/s, where the inventory has 200"
    sed -i 's/n\[0-3\]/x[0-3]/' rules.yaml
    verdict 1 night.jsonl
    failed 'no entry for n\[0-3\]'
}

@test "metrics are in base units, and keep users' text as text" {
    "$GENERATE" night 4 1 1 0 | jq -c 'if .type == "run" then .labels = {"a-b": "x\"\\y", "a.b": "2", size: "3"} else . end' >night.jsonl
    printf 'rules: [{name: a, benchmark: links, limit: bandwidth >= 180 Gb/s}, {name: a, benchmark: links, limit: latency <= 2500 ns}]\n' >rules.yaml
    "$FB" accept --rules rules.yaml night.jsonl --format prometheus >accept.prom
    grep -qx 'fabricbench_accept_check_limit_bytes_per_second{check="a"} 22500000000' accept.prom
    grep -qx 'fabricbench_accept_check_limit_seconds{check="a",repeat="1"} 2.5e-06' accept.prom
    "$FB" export night.jsonl --format prometheus >export.prom
    grep -qP '^fabricbench_latency_seconds\{benchmark="allreduce".*label_a_b="x\\"\\\\y".*size="8"\} 1\.0\d*e-05$' export.prom
    need_ucx
    "$FB" health --timeout 20 --format prometheus >health.prom || (($? == 1))
    command -v promtool >/dev/null || skip "promtool is not installed, so only some lines were checked"
    for file in *.prom; do promtool check metrics <"$file"; done
}
