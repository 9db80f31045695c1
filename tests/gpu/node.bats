#!/usr/bin/env bats
# The benchmarks of a whole GPU node, and what accept and health make of a sick one.
# shellcheck disable=SC2016,SC2030,SC2031
load helpers

ONCE=(--sizes 64K -i 1 -x 0)
# One rank sends nothing through UCX, whose hooks take half a second to install.
export UCX_MEM_CUDA_HOOK_MODE=none UCX_MEMTYPE_CACHE=n

# node FILE [SETTING]...: eight GPUs of the double, on its model of time.
node() {
    launch 1 CUDOUBLE_MODEL=1 CUDOUBLE_DEVICES=8 "${@:2}" fb_gpu_matrix --with gpu_concurrent "${ONCE[@]}" --output "$1" &>/dev/null
    sed -i "s/\"$(jq -r 'select(.type == "gpu").host' "$1" | head -n 1)\"/\"n1\"/g" "$1"
}
# sound: the file `sound`, which is measured once for all tests.
sound() {
    [[ -s $BATS_FILE_TMPDIR/sound ]] || node "$BATS_FILE_TMPDIR/sound"
    cp "$BATS_FILE_TMPDIR/sound" .
}
# as_real FILE [NODE]: prints it as if it were not simulated, and had been run on each node.
as_real() { sed "s/\"n1\"/\"${2:-n1}\"/g" "$1" | jq -c --arg n "${2:-}" 'del(.simulated, .machines) | .run += $n | if .type == "run" and $n != "" then .labels.node = $n else . end'; }
verdict() { run "-$1" --separate-stderr "$FB" accept --format json "${@:2}"; }
# suspects GPUS LINKS: as JSON arrays, with a link as "A B".
suspects() { json '(.suspect_gpus | map(.name)) == '"$1"' and (.suspect_gpu_links | map("\(.src.name) \(.dst.name)")) == '"${2:-[]}"; }
failed() { json '[.checks[] | select(.passed | not).name] == '"$1"; }
# figures FILE BENCHMARK: its rows as "SRC DST METRIC" and the rounded mean.
figures() {
    run -0 jq -s --arg b "$2" 'map(select(.benchmark == $b).run) as $runs |
        map(select(.type == "point" and (.run | IN($runs[]))) | {("\(.src) \(.dst) \(.metric)"): (.mean * 100 | round / 100)}) | add' "$1"
}

@test "reads, both directions, all GPUs at once and loads are validated, by engine and by kernel, in every memory" {
    for allocator in malloc async vmm; do
        for direction in read both; do
            run -0 launch 1 fb_gpu_matrix --direction $direction --engine kernel --allocator $allocator "${ONCE[@]}" --output "$allocator"
            moved stuck_gates '. == 0'
            moved live '. == 0'
        done
        launch 1 fb_gpu_concurrent --engine kernel --allocator $allocator "${ONCE[@]}" --output "$allocator"
        all_valid "$allocator" 3
        holds "$allocator" '(runs[0].gpus | length) as $n | [runs[].paths] == [($n + 1) * ($n + 1) - 1, $n * ($n + 1) / 2, if $n > 1 then 3 * $n else 2 end]'
    done
}

@test "the figures follow the double's model, and not the rate of launches" {
    on_double
    export CUDOUBLE_MODEL=1
    run -0 launch 1 CUDOUBLE_NUMA=0 fb_gpu_matrix --with gpu_load_latency --sizes 64K -i 300 -x 0 --output r
    moved far_pinned '. == 0'
    matches 'Health: gpu1 of .*: PCIe 5 x16 of 5 x16, 18 of 18 NVLinks up, no new errors'
    figures r gpu_matrix
    json '.["gpu0 gpu1 latency"] == 1 and (.["gpu0 gpu1 bandwidth"] | round) == 18000 and (.["host gpu1 bandwidth"] | round) == 5000'
    figures r gpu_load_latency
    json '.["host gpu0 latency"] == 1 and .["gpu0 gpu0 latency"] == 0.25 and .["gpu0 gpu1 latency"] == 0.75'
    launch 1 fb_gpu_matrix --direction both "${ONCE[@]}" --output both
    figures both gpu_matrix
    json 'map_values(round) == {"host gpu0 bandwidth": 10000, "host gpu1 bandwidth": 10000, "gpu0 gpu1 bandwidth": 36000}'
    # Nothing can be queued when launches block, and then the figure is the launch rate.
    launch 1 CUDA_LAUNCH_BLOCKING=1 fb_gpu_matrix --sizes 64K -i 300 -x 0 --output blocking
    figures blocking gpu_matrix
    json '.["gpu0 gpu1 latency"] >= 5'
}

@test "accept finds nothing on a sound node, but signs off no simulated one" {
    on_double
    sound
    node bridged CUDOUBLE_BRIDGED=1
    for file in sound bridged; do
        verdict 1 $file
        failed '["the GPUs are real"]'
        json '.suspect_nodes == [] and .notes == [] and (.checks | map(.name) | index("gpu_matrix: no outlier in bandwidth"))'
        as_real $file >real.jsonl
        verdict 0 real.jsonl
    done
}

@test "accept names a slow GPU, a missing NVLink and a narrow PCIe link, each alone" {
    on_double
    node slow CUDOUBLE_SLOW=3
    verdict 1 slow
    suspects '["n1/gpu3"]'
    json '.suspect_nodes == ["n1"] and .suspect_gpus[0].pci == "0000:e3:00.0"'
    json '.checks[0].remedies[0] | test("run gpu_matrix") and ([scan("--direction")] | length) == 1'
    node switched CUDOUBLE_NVLINK_DOWN=5
    verdict 1 switched
    suspects '["n1/gpu5"]'
    json '.suspect_gpus[0].reason | test("17 NVLinks are up")'
    node direct CUDOUBLE_NO_NVLINK=1
    verdict 1 direct
    suspects '[]' '["n1/gpu1 n1/gpu2"]'
    for fault in NARROW NARROW_SLOT; do
        node $fault CUDOUBLE_$fault=6
        verdict 1 $fault
        suspects '["n1/gpu6"]'
        json '.suspect_gpus[0].reason | test("PCIe link is x8")'
    done
    "$FB" report slow direct -o report.html 2>/dev/null || true
    grep -q 'GPU n1/gpu3' report.html
    grep -q 'Link between n1/gpu1 and n1/gpu2' report.html
}

@test "a GPU of an odd model is named, unless most nodes are built so" {
    on_double
    node odd CUDOUBLE_DEVICES=4 CUDOUBLE_ODD_MODEL=2
    as_real odd >real.jsonl
    verdict 1 real.jsonl
    failed '["no GPU is of an odd model"]'
    suspects '["n1/gpu2"]'
    json '.suspect_gpus[0].reason | test("Test double B, where its node has 3 of Test double$")'
    for name in n1 n2 n3; do as_real odd $name; done >fleet.jsonl
    verdict 0 fleet.jsonl
    # Of two, neither is the odd one.
    node two CUDOUBLE_DEVICES=2 CUDOUBLE_ODD_MODEL=1
    verdict 1 two
    suspects '[]'
    json '.notes | any(test("its model is"))'
}

@test "NVLinks that sleep are up, and a link that NVML does not know is not called PCIe" {
    on_double
    node unsure CUDOUBLE_DEVICES=4 CUDOUBLE_ASLEEP=1 CUDOUBLE_NO_P2P_STATUS=1
    holds unsure '(kind("gpu") | map(.nvlinks_up) | unique) == [18] and (runs[0].gpu_pairs | map(.link) | unique) == ["unknown"]'
    as_real unsure >real.jsonl
    verdict 0 real.jsonl
}

@test "only all GPUs at once show a shared PCIe switch" {
    on_double
    node shared CUDOUBLE_SHARED_SWITCH=4
    verdict 1 shared
    suspects '["n1/gpu4", "n1/gpu5"]'
    failed '["gpu_concurrent: no outlier in bandwidth", "the GPUs are real"]'
}

@test "a rule tells the kinds of path apart, and blames a GPU or a link" {
    on_double
    sound
    as_real sound >real.jsonl
    rule() { printf '  - {benchmark: gpu_matrix, path: %s, limit: %s}\n' "$@"; }
    { printf 'clean_counters: true\nrules:\n' && rule host 'bandwidth >= 4.5 GB/s' peer 'bandwidth >= 17 GB/s' same-gpu 'bandwidth >= 39 GB/s' any 'bandwidth within 5% of fleet median'; } >rules.yaml
    verdict 0 --rules rules.yaml real.jsonl
    verdict 1 --rules rules.yaml sound
    json '.checks[0].detail == "its only data is simulated"'
    slowed() { jq -c 'if .metric == "bandwidth" and ('"$1"') then .median *= 0.9 else . end' real.jsonl >slowed.jsonl; }
    slowed '.src == "gpu2" and .dst == "gpu7"'
    verdict 1 --rules rules.yaml slowed.jsonl
    suspects '[]' '["n1/gpu2 n1/gpu7"]'
    json '.checks[0:3] | map(.passed) == [true, false, true]'
    slowed '.dst == "gpu4" and .src != "host" and .src != .dst'
    verdict 1 --rules rules.yaml slowed.jsonl
    suspects '["n1/gpu4"]'
    slowed '.src == "host"'
    verdict 1 --rules rules.yaml slowed.jsonl
    suspects '[]'
    json '.reasons.n1 | test("all its host paths")'
    { echo rules: && rule all-to-all 'bandwidth >= 1 GB/s'; } >none.yaml
    verdict 1 --rules none.yaml real.jsonl
    json '.checks[0].detail | test("no data")'
    sed s/gpu_matrix/bw/ rules.yaml >bad.yaml
    run -2 "$FB" accept --rules bad.yaml real.jsonl
    "$FB" baseline real.jsonl -o baseline.yaml
    verdict 0 --rules baseline.yaml real.jsonl
    grep -q 'path: same-gpu' baseline.yaml
}

@test "among many nodes, accept names the GPU and its node, a missing GPU, and missing evidence" {
    on_double
    sound
    node slow CUDOUBLE_SLOW=0
    node seven CUDOUBLE_DEVICES=7
    { as_real sound n1 && as_real sound n2 && as_real slow n3 && as_real seven n4; } >fleet.jsonl
    verdict 1 fleet.jsonl
    suspects '["n3/gpu0"]'
    json '.exclude == "n[3-4]" and (.reasons.n4 | test("7 of the 8 GPUs"))'
    as_real sound | jq -c 'select(.src != "gpu1" or .dst != "gpu6")' >cut.jsonl
    verdict 1 cut.jsonl
    failed '["no path between GPUs is missing"]'
    as_real sound | jq -c 'select(.type != "gpu")' >cut.jsonl
    verdict 1 cut.jsonl
    failed '["the GPUs'"'"' health is on record"]'
    as_real sound >real.jsonl
    for stated in 'gpus: 9' 'nvlinks: 19' 'pcie_generation: 6' 'pcie_width: 32'; do
        echo "inventory: [{ports: {}, $stated}]" >rules.yaml
        verdict 1 --rules rules.yaml real.jsonl
        json '.suspect_nodes == ["n1"]'
    done
}

@test "errors that rise are a note, and a fault where the rules want clean counters" {
    on_double
    printf 'clean_counters: true\nrules: [{benchmark: gpu_matrix, limit: bandwidth >= 1 GB/s}]\n' >rules.yaml
    for old in 0 1; do
        node errors$old CUDOUBLE_DEVICES=3 CUDOUBLE_ERRORS=2 CUDOUBLE_OLD_NVML=$old
        as_real errors$old >real.jsonl
        verdict 0 real.jsonl
        json '.notes[0] | test("n1/gpu2: errors are rising: pcie_replay=.* nvlink_crc=")'
        verdict 1 --rules rules.yaml real.jsonl
        suspects '["n1/gpu2"]'
    done
    node blind CUDOUBLE_DEVICES=3 CUDOUBLE_NO_NVML=1
    as_real blind >real.jsonl
    verdict 0 real.jsonl
    verdict 1 --rules rules.yaml real.jsonl
    failed '["NVML reads every GPU"]'
}

@test "health reads every GPU's links and counters, and names a sick one" {
    run --separate-stderr "$FB" health --timeout 60 --format json --write-rules node.yaml
    json '.gpus | all(.pcie_width > 0 and .pcie_generation > 0 and .errors)'
    grep -q pcie_width node.yaml
    [[ -n ${ON_DOUBLE:-} ]] || return 0
    # On the double the copies are timed on a busy host, so only what NVML gives is looked at.
    sick() {
        run --separate-stderr env CUDOUBLE_DEVICES=4 "$1" "$FB" health --timeout 60 --format json "${@:3}"
        json '[.findings[] | select(.level == "problem" and (.check | test("^gpu.* (NVML|PCIe|NVLink|counters)"))).check] == '"$2"
    }
    sick CUDOUBLE_NVLINKS=18 '[]' --rules node.yaml
    sick CUDOUBLE_NARROW=1 '["gpu@0000:e1:00.0 PCIe"]'
    sick CUDOUBLE_NVLINK_DOWN=2 '["gpu@0000:e2:00.0 NVLink"]'
    sick CUDOUBLE_ERRORS=3 '["gpu@0000:e3:00.0 counters"]'
    sick CUDOUBLE_ECC=0 '["gpu@0000:e0:00.0 counters"]'
    sick CUDOUBLE_LOST=2 '["gpu@0000:e2:00.0 NVML"]'
    sick CUDOUBLE_NO_NVML=1 '[]'
    sick CUDOUBLE_ODD_MODEL=3 '[]'
    json '[.findings[] | select(.check | test("model")) | [.check, .level]] == [["gpu@0000:e3:00.0 model", "warning"]]'
    sick CUDOUBLE_NVLINKS=12 '["gpu@0000:e0:00.0 NVLink", "gpu@0000:e1:00.0 NVLink", "gpu@0000:e2:00.0 NVLink", "gpu@0000:e3:00.0 NVLink"]' --rules node.yaml
    run env CUDOUBLE_NARROW=1 "$FB" health --timeout 60 --format prometheus
    has 'fabricbench_gpu_pcie_lanes{device="gpu@0000:e1:00.0"} 8'
}

# fleet FILE...: prints the first run of each file, as that of n1, n2 and so on.
fleet() {
    local file number=0
    for file; do
        number=$((number + 1))
        as_real "$file" n$number | jq -sc '.[0].run as $run | .[] | select(.run == $run)'
    done
}
# halved TEST: halves those bandwidths of its input.
halved() { jq -c 'if .metric == "bandwidth" and ('"$1"') then (.mean, .median) /= 2 else . end'; }
# rewired FILE CHANGE: prints it with that change to each pair of GPUs.
rewired() { jq -c 'if .gpu_pairs then .gpu_pairs |= map('"$2"') else . end' "$1"; }
IN_PAIRS='if (.src[3:] | tonumber / 2 | floor) == (.dst[3:] | tonumber / 2 | floor) then . else .link = "pcie" end'

@test "a rule about one node's GPUs needs every node, and its remedy measures just that" {
    on_double
    sound
    as_real sound >by_hand.jsonl
    printf 'hosts: n[1-3]\nrules: [{benchmark: gpu_matrix, path: host, limit: bandwidth >= 1 GB/s}]\n' >hosts.yaml
    sed 's/^hosts.*/nodes: 3/' hosts.yaml >nodes.yaml
    verdict 1 --rules nodes.yaml by_hand.jsonl
    json '.checks[0].detail | test("it ran on 1 nodes, not 3")'
    verdict 1 --rules hosts.yaml by_hand.jsonl
    json '.checks[0] | (.detail | test("not measured on n.2-3.")) and (.remedies[0] | test("--hosts .n.2-3.. --each-node"))'
    { as_real sound n2 && as_real sound n3; } >more.jsonl
    verdict 0 --rules hosts.yaml by_hand.jsonl more.jsonl
    run -0 "$FB" accept more.jsonl
    has 'Coverage: 2 of 2 nodes, each on its own'
    sed -i 's/gpu_matrix,/gpu_matrix, where: {direction: both, engine: kernel},/' hosts.yaml
    verdict 1 --rules hosts.yaml more.jsonl
    json '.checks[0].remedies[0] | test("gpu_matrix --hosts .n.1-3.. --each-node -o MORE -- --direction=both --engine=kernel$")'
}

@test "a retest that sees less of the GPUs clears nothing" {
    on_double
    export CUDOUBLE_MODEL=1 CUDOUBLE_DEVICES=4
    CUDOUBLE_SLOW=2 "$FB" run gpu_matrix --each-node --hosts "$(hostname)" -o out -- "${ONCE[@]}" &>/dev/null
    run -1 "$FB" retest out
    sed -i 's/,"simulated":true//' out/*.jsonl out/retest-1/*.jsonl
    run -0 "$FB" accept out
    [ "$(count 'gpu2 .*its host path fails')" -eq 1 ]
    lacks 'gpu2: '
    cp out/retest-1/*.jsonl whole
    blind() {
        jq -c "$1" whole >out/retest-1/0001-0001-gpu_matrix.jsonl
        verdict 1 out
        json '.retests[0].superseded_runs == 0 and (.suspect_gpus | any(.gpu == "gpu2")) and (.notes | any(endswith("it shows '"$2"'")))'
    }
    blind 'if .gpus then .gpus |= .[:3] else . end' '3 GPUs where there were 4'
    blind 'del(.pcie_width)' '0 GPUs that NVML reads where there were 4'
    blind 'if .nvlinks_up then .nvlinks_up = 0 else . end' '0 NVLinks up where there were 72'
    blind 'if .gpu_pairs then .gpu_pairs[].link = "pcie" else . end' '0 pairs of GPUs with NVLink where there were 6'
    blind 'if .gpu_pairs then .gpu_pairs[0].peer_access = false else . end' '5 pairs of GPUs with peer access where there were 6'
    blind 'del(.errors.ecc_uncorrected)' '20 error counters of GPUs where there were 24'
}

@test "a node whose GPUs are joined otherwise than most nodes' fails" {
    on_double
    sound
    rewired sound "$IN_PAIRS" >bridged
    rewired sound '.link = "unknown"' >unknown
    rewired sound '.link = "pcie"' >pcie
    rewired pcie '.peer_access = false' >apart
    for nodes in 'sound sound bridged' 'sound sound unknown' 'pcie pcie apart' 'sound pcie'; do
        read -ra files <<<"$nodes"
        fleet "${files[@]}" >fleet.jsonl
        verdict 1 fleet.jsonl
        failed '["like nodes join their GPUs alike"]'
        json '.suspect_nodes == ["n'${#files[@]}'"]'
    done
    for file in bridged unknown apart; do
        fleet $file $file $file >fleet.jsonl
        verdict 0 fleet.jsonl
    done
}

@test "a baseline lists the GPUs, and gives NVLink a limit of its own" {
    on_double
    sound
    rewired sound "$IN_PAIRS" >bridged
    bridge='.remark and (.src[3:] | tonumber / 2 | floor) == (.dst[3:] | tonumber / 2 | floor)'
    fleet bridged | halved ".remark and ($bridge | not)" | halved ".remark and ($bridge | not)" >good.jsonl
    "$FB" baseline good.jsonl --per-node -o rules.yaml
    [ "$(tail -n 5 rules.yaml | xargs)" = 'ports: {} gpus: 8 nvlinks: 18 pcie_generation: 5 pcie_width: 16' ]
    verdict 0 --rules rules.yaml good.jsonl
    json '.notes == []'
    halved "$bridge" <good.jsonl >slow.jsonl
    verdict 1 --rules rules.yaml slow.jsonl
    json '[.checks[] | select(.passed | not).name] | length == 1 and (.[0] | test("nvlink paths"))'
    jq -c 'if .gpus then .gpus |= .[:7] else . end' good.jsonl >seven.jsonl
    verdict 1 --rules rules.yaml seven.jsonl
    json '.reasons.n1 | test("7 of the 8 GPUs that the inventory has")'
    echo 'rules: [{benchmark: gpu_matrix, path: pcie, limit: bandwidth >= 1 GB/s}]' >pcie.yaml
    verdict 0 --rules pcie.yaml good.jsonl
    json '.checks[0].value * 10 | round == 45'
}

@test "slow paths that are the majority fail over NVLink, and are a caution to the host" {
    on_double
    sound
    fleet sound | halved '.remark and (.src + .dst | test("[257]"))' >peers.jsonl
    verdict 1 peers.jsonl
    suspects '["n1/gpu2", "n1/gpu5", "n1/gpu7"]'
    json '.suspect_gpus | all(.reason | test("7 of its 7 links"))'
    fleet sound | halved '.src == "host" and .dst < "gpu6"' >host.jsonl
    verdict 0 host.jsonl
    json '.cautions[0] | test("6 of 8 like host paths")'
    fleet sound >real.jsonl
    verdict 0 real.jsonl
    json '.cautions == []'
}

@test "a node that is slow as a whole is named alone, and a check's detail starts with its figure" {
    on_double
    sound
    { as_real sound n1 && as_real sound n2 && as_real sound n3 | halved true | halved '.src == .dst'; } >fleet.jsonl
    verdict 1 fleet.jsonl
    suspects '[]'
    json '.suspect_nodes == ["n3"] and (.checks[0] | (.value / 100 | round) == 100 and (.detail | test("^[^;]*: 10000 MB/s")))'
}

@test "sums of two directions, loopback, impossible figures and unread GPUs meet no rule" {
    on_double
    sound
    fleet sound >real.jsonl
    rule() { echo "rules: [{benchmark: $1, limit: bandwidth >= 1 GB/s}]" >rules.yaml; }
    sed 's/"direction":"write"/"direction":"both"/' real.jsonl >both.jsonl
    rule 'gpu_matrix, path: host'
    verdict 1 --rules rules.yaml both.jsonl
    json '.checks[0].detail | test("sum of both directions")'
    jq -c 'if .metric == "bandwidth" then (.mean, .median) = 524288000 else . end' real.jsonl >fast.jsonl
    verdict 1 --rules rules.yaml fast.jsonl
    json '.checks[0].detail | test("over 100 TB/s")'
    jq -c 'select(.device != "gpu3")' real.jsonl >unread.jsonl
    verdict 1 --rules rules.yaml unread.jsonl
    json '[.checks[] | select(.passed | not).detail] == ["unread.jsonl does not record the health of the GPU at 0000:e3:00.0"]'
    rule 'gpu_matrix, path: host, where: {direction: both}'
    verdict 0 --rules rules.yaml both.jsonl
    jq -c 'if .type == "run" then .benchmark = "gpu_network" | del(.paths) elif .src then (.src, .dst) |= "n1/" + . | .transport = ["tcp"] else . end' real.jsonl >net.jsonl
    for subject in gpu_network 'gpu_network, path: network'; do
        rule "$subject"
        verdict 1 --rules rules.yaml net.jsonl
        json '.checks[0] | (.detail | test("loopback")) and (.remedies[0] | test("--nodes 2"))'
    done
    rule 'gpu_network, where: {nodes: 1}'
    echo 'outliers: false' >>rules.yaml
    verdict 0 --rules rules.yaml net.jsonl
}

@test "accept repeats the driver's message, and names the GPU of a corrupt copy" {
    on_double
    CUDOUBLE_FAIL=cuInit:1:802 run "$FB" run gpu_matrix -o broken
    run -1 "$FB" accept broken
    has 'cuInit gave 802'
    lacks 'run links'
    run -4 launch 1 CUDOUBLE_CORRUPT=1 fb_gpu_matrix "${ONCE[@]}" --output corrupt
    verdict 1 corrupt
    json '(.suspect_gpus | map(.gpu)) == ["gpu0"] and ([.checks[].remedies[]?] | any(test("nvidia-smi")) and all(test("port.s rate") | not))'
}

@test "a node's benchmark refuses --gpu and a time of zero, and says where no kernel copies" {
    on_double
    run -2 launch 1 fb_gpu_matrix --gpu 0,1
    has 'CUDA_VISIBLE_DEVICES=0,1'
    for benchmark in matrix load_latency; do
        run -6 launch 1 CUDOUBLE_ELAPSED_MS=0 fb_gpu_$benchmark "${ONCE[@]}"
        has 'took no time'
    done
    run -0 launch 1 CUDOUBLE_NO_PEER=1 fb_gpu_matrix --engine kernel "${ONCE[@]}" --output apart
    has 'so the copy engine makes their copies'
    holds apart '[kind("point")[] | select(.remark // "" | test("engine=copy")) | .src + .dst] | unique == ["gpu0gpu1", "gpu1gpu0"]'
}

@test "summaries, metrics and comparisons have a row for each kind of path" {
    on_double
    sound
    fleet sound >base.jsonl
    halved '.src + .dst | test("3")' <base.jsonl >slow.jsonl
    run -0 "$FB" export --format summary base.jsonl
    matches 'host paths +bandwidth \(MB/s\) +64K +5000 '
    matches 'peer paths +bandwidth \(MB/s\) +64K +18000 '
    run -0 "$FB" export --format prometheus base.jsonl
    [ "$(count '^fabricbench_bandwidth.*path="')" -eq 3 ]
    run -1 --separate-stderr "$FB" compare --format json base.jsonl slow.jsonl
    json '[.rows[] | select(.unit == "MB/s") | [.path, .verdict, (.changed | map(.gpu // .src + .dst))]] ==
        [["host", "slower", ["hostgpu3", "gpu3host"]], ["peer", "slower", ["gpu3"]], ["same-gpu", "slower", ["gpu3gpu3"]]]'
    run -1 "$FB" compare base.jsonl slow.jsonl
    has 'slower on some paths'
    lacks ' node '
    jq -c 'if .type == "run" then .labels.ucx = "new" | .run += "x" else .run += "x" end' slow.jsonl >both.jsonl
    jq -c 'if .type == "run" then .labels.ucx = "old" else . end' base.jsonl >>both.jsonl
    run "$FB" report both.jsonl -o report.html
    grep -q 'same-gpu paths' report.html
}

@test "health times a slow GPU again before it fails it" {
    on_double
    slow() {
        run --separate-stderr env CUDOUBLE_STALLS="$1" "$FB" health --timeout 60 --format json "${@:3}"
        json '[.findings[] | select(.level == "problem" and (.check | test("^gpu.* transfer"))).check] == '"$2"
    }
    # The two validated copies, and the three of the first timing.
    slow 1:5 '[]' --write-rules node.yaml
    grep -qE 'gpu_copy: [0-9.]+ MB/s' node.yaml
    slow 1:1000 '["gpu@0000:e1:00.0 transfer"]'
}

# On a real node this shows the verdict. It fails only if the plan does not run.
@test "the example plan runs, and its rules find their figures" {
    need_aware
    unset UCX_MEM_CUDA_HOOK_MODE UCX_MEMTYPE_CACHE
    if [[ -n ${ON_DOUBLE:-} ]]; then
        sed 's/64M/64K/; /gpu_[mcl][aoo][tna]/s/$/ --sizes 64K/; s/^  - .*/& -i 1 -x 0/' "$TOP/examples/gpu-node-plan.yaml" >plan.yaml
        sed 's/64M/64K/' "$TOP/examples/gpu-node-rules.yaml" >rules.yaml
    else
        cp "$TOP/examples/gpu-node-plan.yaml" plan.yaml
        cp "$TOP/examples/gpu-node-rules.yaml" rules.yaml
    fi
    "$FB" run --plan plan.yaml --launches 1 -o out
    run "$FB" accept --rules rules.yaml out
    [[ -n ${ON_DOUBLE:-} ]] || echo "# ${output//$'\n'/$'\n'# }" >&3
    [[ -z ${ON_DOUBLE:-} ]] || [ "$(count 'its only data is simulated')" -eq "$(grep -c benchmark: rules.yaml)" ]
}
