#!/usr/bin/env bats
# fabricbench accept passes only what has been shown. Each test spoils a generated night in one way.
# shellcheck disable=SC2016
load helpers

# Four nodes with two rails, and rules that accept them.
setup() {
    cd "$BATS_TEST_TMPDIR" || return
    "$GENERATE" night 4 2 1 0 >night.jsonl
    rules "nodes: 4"
}

# rules LINE...: the night's rules, with these keys added.
rules() { { printf '%s\n' "$@"; cat "$FIXTURES/night-rules.yaml"; } >rules.yaml; }
# only RULE [LINE]...: one rule, and these keys.
only() { printf '%s\n' "${@:2}" "rules: [{$1}]" >rules.yaml; }

# spoil JQ-FILTER [FILE]: each record of the night goes through the filter, and knows its run.
spoil() {
    jq -cn 'def point: .type == "point"; def touches($n): .src == $n or .dst == $n;
        def slow($f): (if .unit == "us" then $f else 1 / $f end) as $s | (.mean, .median, .worst, (.line_rate_share | numbers)) *= $s;
        def when(c; f): if c then f else . end;
        foreach inputs as $r (null; if $r.type == "run" then $r else . end; . as $run | $r | '"$1)" night.jsonl >"${2:-r.jsonl}"
}

accepted() { run -0 "$FB" accept --rules rules.yaml "${@:-r.jsonl}"; }
# refused PATTERN [ARGUMENT]...: a failed check matches it, and every failed check says what to run.
refused() {
    local pattern=$1
    shift
    run -1 --separate-stderr "$FB" accept --rules rules.yaml --format json "${@:-r.jsonl}"
    json '.checks | map(select(.passed | not)) | all(.detail != "" and (.remedies | length > 0 and all(test("fabricbench (run|soak)"))))'
    jq -r '.checks[] | select(.passed | not) | .name + ": " + .detail' <<<"$output" | grep -qP -- "$pattern" ||
        { echo "no failed check matches: $pattern"; return 1; }
}

@test "the sound night is accepted, and its coverage is stated" {
    accepted night.jsonl
    has "Coverage: 4 of 4 nodes, 6 of 6 links (100%), 8 of 8 active RDMA ports."
    lacks "What to run"
    run -0 "$FB" accept --rules rules.yaml night.jsonl --format json
    json '.checks[1] | .unit == "% of line rate" and .limit == 90 and .value > 94 and .value < 96.1'
}

@test "launches that crashed or hung fail, unless the rules allow that many" {
    spoil 'when($run.benchmark == "allreduce" and $run.time < "2026-03-10T02:06" and .type == "launch"; .outcome = "crash" | .status = "crash")'
    refused "every launch ended well: 4 of 7 failed; allreduce ended as 'crash'"
    rules "failed_launches: 3"
    refused "at most 3 launches"
    rules "failed_launches: 4"
    accepted
    spoil 'when($run.time == "2026-03-10T02:03:00Z" and .type == "end"; .status = "timeout")'
    rules
    refused "1 of 7 failed; allreduce ended as 'timeout'"
    spoil 'when($run.time == "2026-03-10T02:03:00Z" and .type == "end"; .status = "corrupt")'
    rules "failed_launches: 4"
    refused "ended as 'corrupt'"
}

@test "a soak in which every launch failed fails the night, whatever is allowed" {
    "$FB" soak --command false --launches 3 -o soak >/dev/null 2>&1 || true
    refused "3 of 10 failed" night.jsonl soak
    rules "failed_launches: 9"
    refused "no launch of 'command' ended well" night.jsonl soak
}

@test "a part of the plan that never ran is missing" {
    only "benchmark: allreduce, limit: latency <= 18 us"
    spoil 'select($run.params.device != "mlx5_1:1")'
    refused "'links 1' has no launch"
    spoil 'when(.cell == "allreduce 0"; .round = ($run.time[15:16] | tonumber - 1)) | select($run.time != "2026-03-10T02:03:00Z")'
    refused "'allreduce 0' has only 4 of its first 5 launches"
}

@test "older good runs do not outvote a bad one, and later good runs do not clear it" {
    for day in 08 09; do spoil "when(.time; .time |= sub(\"03-10\"; \"03-$day\"))" "$day.jsonl"; done
    accepted 08.jsonl 09.jsonl night.jsonl
    for figure in '.src == "n1" and .dst == "n2"' '.size == 64'; do
        for day in 07 10; do
            spoil "when(.time; .time |= sub(\"03-10\"; \"03-$day\")) | when(point and $figure; slow(3))"
            refused "\(r.jsonl, 2026-03-${day}T.*no other run outvotes it" 08.jsonl r.jsonl 09.jsonl
        done
    done
}

@test "within one run the median launch counts, but not against a slowdown that lasts to the end" {
    launch_at() { spoil "when(point and (\$run.time | test(\"02:0[$1]\")) and ${2:-true}; slow(3))"; }
    launch_at 3
    accepted
    has "the other launches of its run outvoted it"
    launch_at 6
    refused "allreduce.*rc on mlx5_0:1 at 1K: 4\d"
    # The clock was set back before the last round.
    spoil 'when(.type == "launch" and $run.benchmark == "allreduce"; .round = ($run.time[15:16] | tonumber) - 1) |
        when($run.time == "2026-03-10T02:06:00Z"; when(point; slow(3)) | when(.time; .time = "2026-03-10T01:50:00Z"))'
    refused "allreduce.*rc on mlx5_0:1 at 1K: 4\d"
    launch_at 6 '.size == 64'
    accepted
    launch_at 56 '.size == 64'
    refused "at 64: 3\d"
    # Launches by hand could have been repeated until they passed.
    spoil 'select(.type != "launch" and .type != "plan") | when(point and $run.time == "2026-03-10T02:02:00Z"; slow(3))'
    refused allreduce
}

# dip FILTER: these links are at a quarter in their first attempt, and sound in three retests.
dip() { spoil "when(point and .src and ($1); slow(4), . + {attempt: (1, 2, 3)})"; }

@test "unstable links fail the node that they gather on, and can be limited" {
    dip '.dst == "n2" and .size > 8'
    refused "3 of the 3 links of n2 are unstable"
    json '.suspect_nodes == ["n2"]'
    dip '[.src, .dst] | . == ["n0", "n1"] or . == ["n2", "n3"]'
    accepted
    rules "unstable_links: 2"
    accepted
    rules "unstable_links: 1"
    refused "2 of 6 are unstable: n0 to n1, n2 to n3"
    "$GENERATE" night 64 1 1 0.01 >night.jsonl
    rules
    accepted night.jsonl
    dip '.dst == "n7" and .size > 8 and .attempt == null and (.src | test("^n[12].$"))'
    refused "of the 63 links of n7 are unstable"
}

@test "statistic: worst is that of the worst attempt and launch" {
    only "benchmark: links, statistic: worst, limit: bandwidth >= 170 Gb/s"
    accepted night.jsonl
    dip '.src == "n0" and .dst == "n1"'
    refused "n0 to n1 on mlx5_0:1 at 4M: 4\d\.\d\d Gb/s against a limit of 170"
    only "benchmark: allreduce, statistic: worst, limit: latency <= 19 us"
    spoil 'when(point and $run.time == "2026-03-10T02:03:00Z"; .worst = 50)'
    refused ": 50"
}

@test "nodes and hosts hold for every collective and sweep, and a node counts once under any name" {
    spoil 'when(.benchmark == "allreduce"; .hosts |= .[:2] | .params.nodes = 2 | .ranks = 2)'
    refused "allreduce.*it ran on 2 nodes, not 4; .*not measured on n\[2-3\]"
    json '.checks[3].remedies[0] | test("fabricbench run allreduce --hosts .n\\[0-3\\]. --transport rc --device mlx5_0:1")'
    only "benchmark: allreduce, nodes: 2, limit: latency <= 18 us" "nodes: 4"
    accepted
    only "benchmark: allreduce, limit: latency <= 18 us" "hosts: n[0-3]"
    refused "not measured on n\[2-3\]"
    rules "hosts: n[0-3]"
    accepted night.jsonl
    rules "hosts: [n0, 'n[3-5]']"
    refused "named hosts.*no figure for n\[4-5\]" night.jsonl
    sed -E 's/"(n[0-3])"/"\1.example.org"/g; s/03-10/03-11/' night.jsonl >r.jsonl
    rules "hosts: n[0-3]"
    accepted night.jsonl r.jsonl
    rules "nodes: 8"
    refused "8 nodes are measured: only 4 are" night.jsonl r.jsonl
}

@test "a range of sizes needs both its ends, no gap, and every rail" {
    only 'benchmark: allreduce, size: "8:1M", limit: latency <= 18 us'
    refused "size 1M was not measured" night.jsonl
    json '.checks[0].remedies[0] | endswith("--sizes 1M")'
    rules
    spoil 'select($run.benchmark != "allreduce" or .size != 8)'
    refused "size 8 was not measured"
    spoil 'select(.size != 64 and .size != 128)'
    refused "sizes 64,128 were not measured"
    spoil 'select(.size | . == null or . <= 8 or . >= 1024)'
    accepted
    has "none between 8 and 1K"
    spoil 'select(.size != 4194304 or .devices != "mlx5_1:1")'
    refused "size 4M was not measured on mlx5_1:1"
}

@test "one unvalidated or impossible figure fails accept, compare and baseline" {
    only "benchmark: links, limit: latency <= 2 us"
    for case in '.size == 64; .validated = false|not validated' '.size == 64; .median = 0|is zero' '.size == 64; .mean = 1e300|is infinite' \
        '.size > 1024 and .src == "n1"; slow(0.9)|over 105%' '.size > 1024 and .src == "n1"; .median = 27000 | del(.line_rate_share)|over 105%'; do
        spoil "when(point and (\$run.time | test(\":0[03]:\")) and ${case%|*})"
        refused "${case##*|}"
        run -1 "$FB" compare night.jsonl r.jsonl
        has "${case##*|}"
        run -1 "$FB" compare r.jsonl night.jsonl
        has "${case##*|}"
        run -2 "$FB" baseline r.jsonl -o baseline.yaml
        has "${case##*|}"
        [ ! -e baseline.yaml ]
    done
    only "benchmark: allreduce, statistic: worst, limit: latency <= 19 us"
    spoil 'when(point and .size == 64; .worst = 0)'
    refused "impossible value for that statistic"
}

@test "loopback does not meet a network rule, nor host memory a GPU's" {
    spoil 'when(point and .size == 64; .loopback = true)'
    refused "at 64 is loopback"
    "$GENERATE" launches a 3 1 | sed 's/"shm"/"rc"/; s/sysv/rc_mlx5/' >r.jsonl
    only "benchmark: latency, transport: rc, limit: latency <= 1 s"
    refused "its only data is loopback"
    only "benchmark: latency, transport: [shm, rc], limit: latency <= 1 s"
    refused "is loopback"
    only "benchmark: latency, limit: latency <= 1 s" "nodes: 4"
    refused "is loopback" r.jsonl night.jsonl
    only "benchmark: latency, transport: rc, where: {nodes: 1}, limit: latency <= 1 s"
    accepted
    "$GENERATE" launches a 3 1 >good.jsonl
    "$GENERATE" launches a 3 2 | sed 's/"format":1/&,"host_fallback":true/' >r.jsonl
    only "benchmark: latency, limit: latency <= 1 s"
    refused "its only data is from host memory"
    refused "found no GPU" good.jsonl r.jsonl
    run -2 "$FB" baseline r.jsonl
}

@test "links are held against their peers whatever the rules, even among three nodes" {
    for case in 3:8 4:8 8:8 3:1.4 4:1.4 8:1.4; do
        "$GENERATE" night "${case%:*}" 1 1 0 >night.jsonl
        spoil "when(point and .size > 1024 and touches(\"n1\"); slow(${case#*:}))"
        only "benchmark: links, limit: latency <= 2 us"
        refused "no outlier in bandwidth"
        json '.suspect_nodes == ["n1"]'
        only "benchmark: links, limit: latency <= 2 us" "outliers: false"
        accepted
    done
    "$GENERATE" night 2 1 1 0 >r.jsonl
    only "benchmark: links, limit: latency <= 2 us"
    accepted
    has "not checked"
}

@test "a link is an outlier only if its retests confirm it" {
    only "benchmark: links, limit: latency <= 1 s"
    spoil 'when(point and [.src, .dst, .size] == ["n0", "n1", 8]; slow(9), slow(9) + {attempt: 1}, . + {attempt: (2, 3)})'
    accepted
    has "1 of 6 are unstable"
    spoil 'when(point and [.src, .dst, .size] == ["n0", "n1", 8]; slow(9), slow(9) + {attempt: (1, 2, 3)})'
    refused "no outlier in latency"
    spoil 'when(point and [.src, .dst, .size] == ["n0", "n1", 4194304]; slow(9), slow(9) + {attempt: (1, 2)}, . + {attempt: 3})'
    refused "no outlier in bandwidth"
}

@test "counters that are stuck, unreadable or not read are not clean, and back-pressure is a note" {
    spoil 'when(.type == "end"; .ports[2].unreliable = {link_downed: "stuck at its maximum (255)"})'
    refused "mlx5_0:1: link_downed stuck at its maximum \(255\) on n2"
    only "benchmark: links, limit: latency <= 2 us"
    accepted
    has "errors cannot be counted"
    rules
    spoil 'when(.type == "end"; del(.ports[1]))'
    refused "no counters were read on n1"
    spoil 'when(.type == "end"; .ports[0].errors = {out_of_buffer: 9, rnr_nak_retry_err: 2})'
    accepted
    has "out_of_buffer and rnr_nak_retry_err rose on n0; that is back-pressure"
}

@test "a port that is down, slow or missing on one node fails it, even if a later run finds it well" {
    only "benchmark: links, limit: latency <= 2 us"
    for case in '.ports[1].state = "DOWN"|DOWN' '.ports[1].rate_gbps = 100|ACTIVE at 100 Gb/s' 'del(.ports[1])|missing'; do
        spoil "when(.type == \"ports\" and .host == \"n0\" and \$run.time == \"2026-03-10T02:00:00Z\"; ${case%|*})"
        refused "n0 has mlx5_1:1 ${case#*|}, where most have ACTIVE at 200 Gb/s"
        json '.exclude == "n0"'
    done
    # Down everywhere, or under another name, is no fault.
    spoil 'when(.type == "ports"; .ports += [{device: "mlx5_9:1", state: "DOWN"}] | .ports += [{device: (if .host == "n0" then "ib7:1" else "mlx5_7:1" end), state: "ACTIVE", rate_gbps: 200}])'
    accepted
    has "port mlx5_7:1 is active but was never measured on n[1-3]"
    rules
    refused "mlx5_7:1 was never measured on n\[1-3\]"
    spoil 'select(.type != "ports") | del(.port_count)'
    refused "no run lists all the ports of n\[0-3\]"
}

@test "a sample of the links is stated, and fails only where coverage is required" {
    spoil 'select(.src == null or ([.src, .dst] | sort | . == ["n0", "n1"] or . == ["n2", "n3"])) | when(.benchmark == "links"; .params.rounds = 1)'
    only "benchmark: links, limit: latency <= 2 us"
    accepted
    has "2 of 6 links (33.3%)"
    lacks "every link"
    only "benchmark: links, limit: latency <= 2 us" "coverage: 33%"
    accepted
    only "benchmark: links, limit: latency <= 2 us" "coverage: 34%"
    refused "only 2 of 6 links were measured; missing: n0 to n2, n0 to n3"
}

@test "a link or a direction that is missing from a whole sweep is named" {
    only "benchmark: links, limit: latency <= 2 us"
    spoil 'select([.src, .dst] | sort != ["n1", "n3"])'
    refused "has 5 of its 6 links; missing: n1 to n3"
    spoil 'select([.src, .dst] != ["n3", "n1"])'
    refused "lacks the bandwidth from n3 to n1 at 4M"
}

@test "an older file's links are held against their own ends' rate, and a bond is allowed for" {
    old='select(.type != "ports") | del(.port_count)'
    only "benchmark: links, limit: bandwidth >= 90% of line rate" "outliers: false"
    spoil "$old"' | when(.type == "run"; .ports[0].rate_gbps = 100) | when(.line_rate_share; .line_rate_share *= 2 | when(touches("n0"); slow(2)))'
    refused "n0 has mlx5_0:1 ACTIVE at 100"
    json '.checks | map(select(.passed | not)) | length == 1'
    spoil "$old"' | when(.type == "run"; .ports[].rate_gbps = 100) | when(.line_rate_share; .line_rate_share *= 2)'
    refused "over 105%"
    sed -i 's/mlx5_/mlx5_bond_/g' r.jsonl
    accepted
}

@test "the topology and the exclude list use Slurm's names for qualified and for other host names" {
    "$GENERATE" night 6 1 1 0 >night.jsonl
    printf 'SwitchName=a Nodes=n[0-3]\nSwitchName=b Nodes=n[4-5]\nSwitchName=c Nodes=n9\n' >topology.conf
    rules
    spoil 'when(point and [.src, .dst] == ["n0", "n5"]; slow(3)) | when(point and touches("n2"); slow(3))'
    sed -Ei 's/"(n[0-5])"/"\1.ib.example.org"/g' r.jsonl
    refused "line rate" r.jsonl --topology topology.conf
    json '.exclude == "n2" and .links_by_switch == {"between a and b": 1}'
    sed -Ei 's/"n([0-5])[.a-z]*"/"host\1"/g' r.jsonl
    refused "line rate" r.jsonl --topology topology.conf
    json '.notes[0] | test("names 0 of the 6 nodes")'
    # A run under Slurm has both names, and so explains the others.
    spoil 'when(.hosts; .hostnames = (.hosts | map(sub("n"; "host") + ".example.org")))' slurm.jsonl
    refused "line rate" r.jsonl slurm.jsonl --topology topology.conf
    json '.exclude == "n2" and .coverage.nodes == 6'
}

@test "every form of topology.conf is read" {
    "$GENERATE" links 12 uplink:4:7 >r.jsonl
    only "benchmark: links, limit: bandwidth >= 170 Gb/s"
    mkdir etc
    echo 'ClusterName=tux' >etc/slurm.conf
    echo 'SwitchName=gpunodes Nodes=n[0004-0007]' >etc/tux.conf
    for text in 'SwitchName = gpunodes  Nodes = n[0004-0007] LinkSpeed= 1' 'SwitchName=gpunodes Switches=x\nswitchname=gpunodes nodes="n[0004-0007]"' \
        'BlockName=gpunodes Nodes=n[0004-0007]\nBlockSizes=4,8' 'RingName=gpunodes Nodes=n000[4,5,6,7] # a ring' 'Include tux.conf' "include $PWD/etc/%%c.conf" \
        'SwitchName=empty Nodes= LinkSpeed=2\nSwitchName=gpunodes Nodes=n[0004-0005],\\\nn[0006-0007]\nSwitchName=top Level=1 Nodes=n[0000-0011] Switches=gpunodes'; do
        # shellcheck disable=SC2059
        printf "SwitchName=a Nodes=n[0000-0003]\nSwitchName=c Nodes=n[0008-0011]\n$text" >etc/topology.conf
        refused bandwidth r.jsonl --topology etc/topology.conf
        json '.suspect_switches == ["gpunodes"]'
    done
    for case in 'Include topology.conf|include itself' 'Include absent.conf|absent.conf' 'Nodes=n1|expected SwitchName=' 'Hello|give Slurm'; do
        echo "${case%|*}" >etc/topology.conf
        run -2 "$FB" accept r.jsonl --topology etc/topology.conf
        has "${case#*|}"
    done
}

@test "a partial copy hides nothing, and a copy counts once with or without a time" {
    spoil 'when(point and .size == 1024; slow(3))'
    head -n -6 r.jsonl >cut.jsonl
    head -n 2 r.jsonl >top.jsonl
    refused "at 1K" cut.jsonl top.jsonl r.jsonl
    json '.checks[] | select(.name == "every launch ended well") | .detail == "0 of 7 failed"'
    spoil 'del(.time)'
    cp r.jsonl copy.jsonl
    head -n 2 r.jsonl >top.jsonl
    accepted top.jsonl r.jsonl copy.jsonl
    has "0 of 7 failed"
    has "it counts once"
}

@test "a baseline accepts its own launches by hand, however they scatter" {
    spoil 'select($run.benchmark == "allreduce" and .type != "launch") | when(point and $run.time == "2026-03-10T02:03:00Z"; slow(1.5))'
    run -0 "$FB" baseline r.jsonl -o rules.yaml
    has "differ by more than the tolerance"
    accepted
}

@test "a mistake in the new keys gives exit 2 with file and line" {
    for key in "coverage: 1" "coverage: 101%" "ports: all" "failed_launches: -1" "unstable_links: few" "outliers: maybe" "hosts: n[3-1]" "hosts: []"; do
        only "benchmark: links, limit: latency <= 2 us" "$key"
        run -2 "$FB" accept --rules rules.yaml night.jsonl
        has "rules.yaml:1: "
    done
}

@test "a verdict that rests on figures marked unsteady says so" {
    accepted night.jsonl
    lacks unsteady
    spoil 'when(point and .src == "n1" and .dst == "n2" and .metric == "bandwidth"; .unsteady = true)'
    accepted
    matches 'bandwidth >= .*\(2 of 24 figures rest on measurements marked unsteady\)'
}

@test "an allowance for failed launches hides neither their figures nor wrong data" {
    rules "failed_launches: 2"
    later='select($run.benchmark == "links" and $run.params.device == "mlx5_0:1") | .run += "-later" | when(.type == "run"; .time = "2026-03-11T02:00:00Z") | when(.type == "end"; .status = "timeout")'
    spoil "$later" hung.jsonl
    accepted night.jsonl hung.jsonl
    spoil "$later"' | when(point and .src == "n2"; slow(10))' hung.jsonl
    refused "bandwidth >= .*worst n2 to" night.jsonl hung.jsonl
    for status in corrupt unavailable; do
        spoil 'when($run.time == "2026-03-10T02:03:00Z" and .type == "end"; .status = "'$status'", {type: "launch", run, status: "crash", outcome: "crash"})'
        refused "ended as '$status'"
    done
    spoil 'when($run.time == "2026-03-10T02:03:00Z" and .type == "end"; .status = "corrupt", .)'
    refused "ended as 'corrupt'"
}

@test "most links dipping, or a port failing on every node, is no more acceptable than on one" {
    dip '.size > 8'
    refused "6 of the 6 links missed a limit"
    rules "unstable_links: 6"
    accepted
    for change in '.state = "DOWN"' '.rate_gbps = 50'; do
        spoil 'when($run.time == "2026-03-10T02:03:00Z" and .type == "ports"; .ports[1] |= ('"$change"'))'
        refused 'mlx5_1:1 was down or slower in some runs than in others on n\[0-3\]'
    done
    spoil 'when(.type == "run"; .simulated = 1)'
    refused "its only data is simulated"
}

@test "a run that lost its last launches is not complete" {
    only "benchmark: latency, limit: latency <= 1 s"
    "$FB" run latency --launches 2 -o out -- -m 8:8 "${QUICK[@]}"
    accepted out
    rm out/0002-*.jsonl
    refused "has only 1 of its first 2 launches" out
    run -2 "$FB" accept out --junit both --exclude-file ./both
    has "give each its own file"
}

# folder: the sound night in `out`, and in r.jsonl one that fails.
folder() {
    mkdir -p out
    cp night.jsonl out
    spoil 'when(.run; .run += "x") | when(point and touches("n2"); slow(3))'
}

@test "what may hold results and cannot be read stops every command" {
    folder
    for case in 'gzip <r.jsonl >out/x.jsonl.gz|is packed' 'gzip <r.jsonl >out/x.log|is packed' 'tar cf out/x.tar r.jsonl|is packed' \
        'ln -s gone out/x|is a broken link' 'cp r.jsonl out/x.jsonl.part|is an unfinished copy' 'mkfifo out/x.jsonl|is not a regular file' \
        'base64 r.jsonl >out/x.jsonl|holds no results'; do
        eval "${case%|*}"
        run -2 "$FB" accept --rules rules.yaml out
        matches "out/x\S* ${case#*|}.*move it out"
        rm out/x*
    done
    gzip <r.jsonl >out/x.gz
    for command in export baseline history 'compare night.jsonl' 'report -o r.html' 'plot -o r.svg'; do
        # shellcheck disable=SC2086
        run -2 "$FB" $command out
        has "out/x.gz is packed"
    done
    run -2 "$FB" accept --rules rules.yaml out/*
}

@test "a folder or a file without access is not passed over" {
    # Modes bind root too, once it has no capabilities.
    local user=()
    ((EUID)) || user=(setpriv --bounding-set=-all --inh-caps=-all)
    folder
    mkdir out/more
    cp r.jsonl out/more
    chmod 600 out/more
    if ! "${user[@]}" true || "${user[@]}" test -e out/more/r.jsonl; then
        chmod 700 out/more
        skip "modes do not bind this user"
    fi
    for case in '600 more' '300 more' '000 more/r.jsonl'; do
        chmod "${case% *}" "out/${case#* }"
        run "${user[@]}" "$FB" accept --rules rules.yaml out
        chmod -R u+rwX out
        [ "$status" = 2 ]
        matches "cannot read out/more.*Permission denied"
    done
}

@test "results are found under any name, and a sound folder may hold other things" {
    folder
    mkdir out/logs out/.snapshot
    echo '{"type":"plan"}' >out/plan.json
    for own in logs/0001-0001-links.log 0001-0002-links.part .snapshot/r.jsonl ._night.jsonl; do cp r.jsonl "out/$own"; done
    echo 'Night of 10 March' >out/README
    printf '1 2 3\n4 5 6\n' >out/plot.dat
    echo 'srun: error: n1: task 1: Exited with exit code 1' >out/slurm-7.out
    cp rules.yaml out
    for packed in report.html.gz notes.docx logs/0001-0002-links.log.gz; do gzip <rules.yaml >"out/$packed"; done
    accepted out
    for name in r.dat job.o .r.jsonl core/r.jsonl old.xml/r.jsonl logs/r.jsonl; do
        install -D r.jsonl "out/$name"
        refused "worst .*n2" out
        rm "out/$name"
    done
}

@test "a launch that left an empty file, or only part of its first record, is not forgotten" {
    folder
    : >out/x.jsonl
    refused "no result is lost: out/x.jsonl: the file is empty" out
    head -c 50 r.jsonl >out/x.jsonl
    refused "no result is lost: out/x.jsonl:1: a record is cut short" out
}

@test "a launch that lost a line, or was saved as other JSON, is not passed over" {
    mkdir out
    ln -s me@host.123 'out/.#r.jsonl'
    jq -sc '(map(.type) | index("launch")) as $first | .[$first].records = $first | .[]' night.jsonl >whole
    cp whole out/x.jsonl
    accepted out
    sed '0,/"point"/{//d}' whole >out/x.jsonl
    run -1 "$FB" accept --rules rules.yaml out
    matches "FAIL +no result is lost .*lines of this launch are missing"
    rm out/x.jsonl
    for flags in -s -sc -S; do
        jq "$flags" . whole >out/x.json
        run -2 "$FB" accept --rules rules.yaml out
        has "one record on each line"
        jq -c 'arrays[], objects' out/x.json | "$FB" export /dev/stdin >/dev/null
    done
}

@test "a machine counts once, by what it reports and not by the name that reached it" {
    # on FILE LABEL HOST [BOOT-ID]
    on() {
        "$GENERATE" launches a 1 "$((++seed))" | jq -c --arg l "$2" --arg h "$3" --arg m "${4:-}" \
            'if .type == "run" then .labels.node = $l | .hosts = [$h] | if $m == "" then . else .machines = [$m] end else . end' | install -D -m 644 /dev/stdin "$1"
    }
    local seed=0
    only "benchmark: latency, limit: latency <= 1 s" "nodes: 2"
    # Stored results without a boot id, two containers, and a reboot between two folders.
    for case in 'localhost n1|a/2 n1 n1' 'c1 c1 x|a/2 c2 c2 x' 'localhost n1 x|b/2 n1 n1 y'; do
        eval "on a/1 ${case%|*}; on ${case#*|}"
        refused "2 nodes are measured: only 1 are" [ab]
        json '.cautions | any(test("(localhost and n1|c1 and c2) are one machine"))'
        rm -r [ab]
    done
    # Aliases, two machines with one host name, and one name that reached two machines.
    for case in 'n1-ib n1|a/2 n2-ib n2' 'n1 linux x|a/2 n2 linux y' 'localhost n1 x|b/2 localhost n2 y'; do
        eval "on a/1 ${case%|*}; on ${case#*|}"
        accepted [ab]
        has "Coverage: 2 of"
        rm -r [ab]
    done
    on a/1 n1-ib n1 x
    on a/2 n2-ib n1 x
    only "benchmark: latency, limit: latency <= 1 s" "hosts: n[1-2]-ib"
    refused "n1-ib and n2-ib are one machine" a
    spoil 'when(.type == "run"; .machines = ["a", "b", "c", "c"])'
    rules "nodes: 4"
    refused "4 nodes are measured: only 3 are"
    json '.cautions == ["n2 and n3 are one machine, which counts once."]'
}

@test "this machine under two names is one node" {
    "$FB" run latency --each-node --hosts "localhost,$(hostname)" --launches 1 -o out -- -m 8:8 "${QUICK[@]}"
    cat out/*.jsonl >all
    holds all 'runs | map(.machines) | unique | length == 1 and (.[0][0] | test("^[0-9a-f]{16}$"))'
    only "benchmark: latency, limit: latency <= 1 s" "nodes: 2"
    refused "2 nodes are measured: only 1 are" out
}

@test "a fault in its source does not loosen a baseline" {
    spoil 'when(point and ($run.time | test("02:06")); slow(3))'
    run -0 "$FB" baseline r.jsonl -o rules.yaml
    has "would fail their own baseline"
    spoil 'when(point and $run.benchmark == "allreduce"; slow(2))'
    refused "allreduce.*within 10% of baseline"
    spoil 'when(.type == "run"; .gpus = [{ordinal: 0}, {ordinal: 1}]), (select(.type == "run") |
        {type: "gpu", run, host: "n0", model: "X", pcie_generation: 5} + ({device: "gpu0", pcie_width: 16}, {device: "gpu1", pcie_width: 8}))'
    "$FB" baseline r.jsonl --per-node -o rules.yaml
    grep -q 'pcie_width: 16' rules.yaml
    run -1 "$FB" accept --rules rules.yaml r.jsonl
    matches 'FAIL +every GPU has its full PCIe link.*gpu1'
}
