#!/usr/bin/env bats
# fabricbench accept on other tools' logs.
load helpers

# nccl GB/S WRONG HOST...: an all_reduce_perf log with one rank on each.
nccl() {
    local rank=0 host
    printf '# Collective test starting: all_reduce_perf\n# nThread 1 nGpus 1 minBytes 1 maxBytes 1 step: 2(factor) validation: 1\n# Using devices\n'
    for host in "${@:3}"; do printf '#  Rank  %d Group  0 Pid  7 on  %s device  0 [0x1b] NVIDIA H100\n' $((rank++)) "$host"; done
    printf '#   out-of-place   in-place\n#  size count type redop root time algbw busbw #wrong time algbw busbw #wrong\n'
    printf '#  (B) (elements) (us) (GB/s) (GB/s) (us) (GB/s) (GB/s)\n'
    printf '  1073741824 268435456 float sum -1 %s %s %s %s %s %s %s %s\n' $((1073742 / $1)) "$1" "$1" "$2" $((1073742 / $1)) "$1" "$1" "$2"
    printf '# Out of bounds values : 0 OK\n# Avg bus bandwidth : %s\n' "$1"
}

setup() {
    cd "$BATS_TEST_TMPDIR" || return
    mkdir logs
    for node in 0 1 2 3 4; do
        nccl $((400 + node)) 0 "g$node" "g$node" >"logs/g$node.log"
        nccl $((90 + node)) 0 "g$node" "g$(((node + 1) % 5))" >"logs/pair$node.log"
    done
    printf '%s\n' 'imported: true' 'hosts: g[0-4]' 'rules:' '  - {benchmark: allreduce, size: 1G, where: {nodes: 1}, limit: bus_bandwidth >= 350 GB/s}' \
        '  - {benchmark: allreduce, size: 1G, where: {nodes: 2}, limit: bus_bandwidth within 10% of fleet median}' >rules.yaml
}

verdict() { run "-$1" --separate-stderr "$FB" accept --rules rules.yaml logs --format json; }

@test "logs count only where the rules say so, and the verdict says what they do not prove" {
    run -0 "$FB" accept --rules rules.yaml logs
    matches "^ACCEPTED.*on other tools' logs"
    has "Not proven: which transport carried the 20 tables from nccl-tests"
    lacks "arrived intact in"
    nccl 400 N/A g1 g1 >logs/g1.log
    verdict 0
    json '.not_proven[1] | test("arrived intact in 2 of them")'
    sed -i 1d rules.yaml
    verdict 1
}

@test "logs of single nodes, or of pairs, name the slow node" {
    nccl 200 0 g3 g3 >logs/g3.log
    verdict 1
    json '.suspect_nodes == ["g3"] and .checks[0].value_text == "200 GB/s"'
    nccl 400 0 g3 g3 >logs/g3.log
    nccl 40 0 g1 g2 >logs/pair1.log
    verdict 1
    json '.suspect_nodes == [] and (.suspect_links | map([.src, .dst])) == [["g1", "g2"]]'
    nccl 40 0 g2 g3 >logs/pair2.log
    verdict 1
    json '.suspect_nodes == ["g2"] and .suspect_links == []'
}

@test "a node without a log, a log that is cut short, and wrong data all fail" {
    rm logs/g2.log
    verdict 1
    json '.checks[0].detail | test("not measured on g2")'
    nccl 400 0 g2 g2 | head -n -2 >logs/g2.log
    verdict 1
    nccl 400 3 g2 g2 >logs/g2.log
    verdict 1
    json '.checks | any((.passed | not) and (.detail | test("corrupt")))'
}

@test "a launch that fails or stops before its first row fails the node, and no table outvotes another" {
    cp logs/g3.log sound
    for ending in "g3: Test NCCL failure common.cu:1005" "srun: error: g3: task 0: Exited with exit code 1" ""; do
        { cat sound && head -8 sound && echo "$ending"; } >logs/g3.log
        verdict 1
        json '.suspect_nodes == ["g3"]'
    done
    { nccl 100 0 g3 g3 && cat sound sound; } >logs/g3.log
    verdict 1
    json '.suspect_nodes == ["g3"]'
}

@test "a command line gives its own hosts, transport and failure" {
    osu() { printf '+ mpirun -np 2 %s osu_bw\n# OSU MPI Bandwidth Test v7.4\n# Size Bandwidth (MB/s)\n1048576 %s\n' "$@"; }
    printf '%s\n' 'imported: true' 'transport: rc' 'rules: [{benchmark: bw, limit: bandwidth >= 20 GB/s}]' >rules.yaml
    osu '-H a,b' 24000.00 >sound.log
    run -0 "$FB" accept --rules rules.yaml sound.log
    { cat sound.log && printf '%s\n' '+ mpirun -np 2 -H a,c osu_bw' 'mpirun noticed that process rank 1 exited on signal 11'; } >job.log
    run -1 "$FB" accept --rules rules.yaml job.log
    has "ended as 'crash'"
    { echo '# fabricbench: hosts=a,b' && cat sound.log && osu '-H c,d' 5000.00; } >job.log
    run -1 "$FB" accept --rules rules.yaml job.log
    has "c to d"
    osu '-H a,b -x UCX_TLS=tcp' 24000.00 >job.log
    run -1 "$FB" accept --rules rules.yaml job.log
    has "not proven to be on the required transport"
}

@test "a node that lacks a GPU, or has another model, is named as that" {
    nccl 400 0 g3 >logs/g3.log
    verdict 1
    json '.suspect_nodes == ["g3"] and (.reasons.g3 | test("shows 1 of the 2 GPUs"))'
    nccl 400 0 g3 g3 >>logs/g3.log
    sed -i 's/{nodes: 1}/{nodes: 1, ranks: 2}/' rules.yaml
    verdict 0
    nccl 400 0 g3 g3 | sed s/H100/A100/ >logs/g3.log
    verdict 1
    json '[.checks[] | select(.passed | not).name] == ["the nodes are alike"] and (.odd_nodes | keys == ["g3"] and (.g3 | test("A100")))'
}

@test "a log of two nodes covers their link" {
    echo 'coverage: 100%' >>rules.yaml
    verdict 1
    json '.coverage.measured_links == 5 and (.checks[1].detail | test("missing: g0 to g2"))'
    for node in 0 1 2 3 4; do nccl 90 0 "g$node" "g$(((node + 2) % 5))" >"logs/far$node.log"; done
    verdict 0
    json '.coverage.measured_links == 10'
}

@test "no command is advised for a test that only another tool has" {
    nccl 200 0 g3 g3 >logs/g3.log
    sed -i s/all_reduce_perf/sendrecv_perf/ logs/*
    sed -i s/allreduce/sendrecv/ rules.yaml
    echo '  - {benchmark: exchange, size: 1K, limit: bandwidth >= 1 GB/s}' >>rules.yaml
    verdict 1
    has "run sendrecv on g3 with nccl-tests"
    has "run exchange with another tool"
    lacks "fabricbench run sendrecv"
}

@test "a row that could not be read, or a failure outside the tables, is no pass" {
    osu() { printf '# OSU MPI Latency Test v7.4\n# Size Latency (us)\n4 1.50\n%b' "$1" >job.log; }
    printf '%s\n' 'imported: true' 'rules: [{benchmark: latency, limit: latency <= 2 us}]' >rules.yaml
    for rows in '8 90.00[17.2] UCX WARN slow\n16 1.70\n' '8 90.00[17.2] UCX WARN slow\n' '8 90.0'; do
        osu "$rows"
        run -1 "$FB" accept --rules rules.yaml job.log
        matches 'FAIL +no result is lost +job.log:4: '
    done
    osu 'my own test:\n500 31.00\n600 32.00\n'
    run -0 "$FB" accept --rules rules.yaml job.log
    { echo 'Segmentation fault' && cat job.log; } >crashed.log
    run -1 "$FB" accept --rules rules.yaml crashed.log
    has "crashed.log:1: a launch failed outside any table"
}

@test "a node whose pairs all failed has one step, which repeats those logs with their own tool" {
    for pair in 1 2; do { head -8 "logs/pair$pair.log" && echo "g2: Test NCCL failure common.cu:1005"; } >failed && mv failed "logs/pair$pair.log"; done
    verdict 1
    json '.suspect_nodes == ["g2"] and (.next_steps | map(select(test("replace"))) | length == 1 and (.[0] | test("# run allreduce on g\\[1-3\\] with nccl-tests")))'
}
