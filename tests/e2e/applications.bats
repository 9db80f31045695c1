#!/usr/bin/env bats
# Cold and fresh buffers, late receivers, queues, overlap, halos, starts by the clock, LogGP and noise.
# The known answers are on the clock of tests/doubles/known_costs.c, as in known_answers.bats.
# shellcheck disable=SC2016,SC2030,SC2031
load helpers

FLAGS=(-m 1000:1000 -i 3 -x 1)

@test "cold buffers miss a cache that hot ones hit, and the ring follows hwloc" {
    CACHE_PAGES=16 known 2 latency -m 1000:1000 -i 40 -x 1
    every_point .mean 20
    CACHE_PAGES=16 known 2 "latency multi_lat bw bcast iallreduce" --buffers cold --cache 64K -m 1000:1000 -i 40 -x 1
    every_point 'select(.benchmark | test("lat")) | .mean' '20 + 8 / 2'
    every_point 'select(.benchmark == "bcast") | .mean' 30
    every_point 'select(.overlap) | .overlap.percent' 70
    holds known 'runs | all(.params.buffers == "cold" and .cold_bytes == 131072)'
    HWLOC_SYNTHETIC='l3:1(size=4MiB) l2:2(size=1MiB) core:1 pu:1' launch 1 fb_latency --buffers cold "${FLAGS[@]}" --output found
    holds found 'runs[0].cold_bytes == 2 * 5 * 1048576'
}

@test "fresh buffers pay for registration and not for mapping, and show a stale cache" {
    # Memory hooks would overwrite the shims' munmap.
    export OMPI_MCA_memory=^patcher UCX_MEM_EVENTS=no
    REGISTRATION=1 known 2 "latency allreduce" --buffers fresh "${FLAGS[@]}"
    every_point 'select(.benchmark == "latency") | .mean' '20 + 30 / 2'
    every_point 'select(.benchmark == "allreduce") | .mean' 30
    no_sanitizers "the sanitizer does not reuse an address"
    stale=LD_PRELOAD=$BUILD/tests/stale_registration.so
    run -0 launch 2 "$stale" fb_latency -m 1K:1K "${QUICK[@]}"
    run -4 launch 2 "$stale" fb_latency -m 1K:1K "${QUICK[@]}" --buffers fresh
    has stale
}

@test "a late receive, each queue's depth, each side's overlap and every face of a halo" {
    QUEUES=1 known 2 "unexpected match_queue" "${FLAGS[@]}"
    every_point 'select(.benchmark == "unexpected") | .mean' 40
    every_point 'select(.benchmark == "match_queue") | .mean - .params.depth * 0.01 / 2' 20
    holds known 'runs | map(.params | select(.queue) | [.queue, .depth]) | unique | length == 12'
    BACKGROUND=1 known 2 overlap "${FLAGS[@]}"
    every_point '.overlap.pure / if .params.side == "sender" then 1 else 2 end' 20
    every_point '.overlap.percent' 70
    jq -c 'if .overlap then .overlap.percent = 0 | ., (.size = 2000) else . end' known >none
    run -0 "$FB" plot none@metric=overlap --keep kept -o none.svg
    [ "$(cat kept/*.dat | grep -c '^[12]000 0 ')" -eq 4 ]
    known 2 halo -m 200:200 -i 3 -x 1
    # A send and a receive of 12 us for each face, of which two leave the rank.
    every_point '.mean / .params.dimensions' '1.5 * 4 * 12'
    every_point '.bus_bandwidth * .mean' 400
}

@test "a halo is right on grids of ranks that are not square, over UCX too" {
    need_ucx
    launch 6 fb_halo --transport shm -m 8,1000,9000 -i 1 -x 0 --output r >table
    all_valid r 4
    holds r 'runs | map("\(.params.method) \(.params.faces)") == ["3x2 ranks null", "3x2 ranks contiguous", "3x2x1 ranks null", "3x2x1 ranks contiguous"]'
    holds r 'points | map(.transmit_size) == [8, 1000, 9000, 8, 1000, 9000, 8, 968, 8712, 8, 968, 8712] and map(.size) == [range(4) | 8, 1000, 9000]'
    [ "$(grep -c '^# size  *dimensions' table)" -eq 1 ]
}

@test "corrupt data is caught in each of them" {
    for words in fb_unexpected "fb_match_queue --depth 4" fb_overlap "fb_halo --dimensions 2" "fb_halo --dimensions 3" fb_loggp \
        "fb_bw --buffers cold --cache 64K" "fb_bcast --buffers fresh --start clock"; do
        # shellcheck disable=SC2086
        run -4 faulty 2 flip FAULT_RANK=1 $words -m 512:2K -i 2 -x 0
        matches 'wrong data at size \d+ on rank 1 '
        [ "$(count '^512 ')" -eq 0 ]
    done
}

@test "by the clock: the first start to the last end, with late starts counted and left out" {
    need_two_cores
    export ONE_CLOCK=1
    known 2 "allreduce bcast_persistent" --start clock "${FLAGS[@]}"
    every_point '.mean, .max, .min * 2' 40
    holds known 'points | all(.late_starts == 0 and .clock_error < 0.2 and .slowest_rank == 1)'
    known 2 allreduce --start clock --skew 0:100us "${FLAGS[@]}"
    every_point .mean 120
    holds known 'runs[0].params | .start == "clock" and .skew == 0.0001 and .skewed_rank == 0'
    LATE_STARTS=1 known 2 allreduce --start clock -m 1000:1000 -i 12 -x 0
    every_point .mean 40
    holds known 'points[0] | .late_starts >= 2 and .iterations == 12'
}

@test "after a barrier, the others wait for the rank that --skew makes late" {
    launch 2 fb_allreduce --skew 5ms -m 8:8 -i 20 -x 1 --output r
    holds r 'points[0] | .max > 4000 and .slowest_rank == 0 and .late_starts == null'
}

@test "clocks with a made-up offset and drift start within a microsecond of each other" {
    need_two_cores
    no_sanitizers "the sanitizer reads the clock before the shim can"
    # MPICH must bind its ranks, as Open MPI does unasked, and must not sleep while it polls.
    export HYDRA_BINDING=core MPIR_CVAR_ENABLE_HEAVY_YIELD=0
    run -0 launch 2 "LD_PRELOAD=$BUILD/tests/drifting_clock.so" fb_barrier --start clock --budget 0.5s --precision 0.0001
    [ "$(count 'held its core for (9\d|100)%')" -eq 2 ] || skip "other work took the cores"
    matches 'true starts differ by \d{1,3} ns in [1-9]\d* tenths'
}

@test "LogGP gives back the costs of each protocol range" {
    need_ucx
    launch 2 "LD_PRELOAD=$BUILD/tests/known_costs.so" fb_loggp --transport shm -m 1:16K:4 -i 2 -x 1 --output known >table
    all_valid known 1
    one='(10 + .size / 100)'
    every_point "select(.metric | test(\"^latency|send_over\")) | .mean / $one" 1
    every_point "select(.metric == \"receive_overhead\") | .mean / $one" 2
    every_point "select(.metric == \"gap\") | (.mean - 10.01 / 64) / $one" 1
    every_point 'select(.metric == "gap_per_byte") | .mean' 10
    holds known 'points | map(select(.metric == "fit_error")) | length >= 2 and all(.mean < 0.1) and (map(.sent_as) | unique | length) == length'
    holds known 'kind("fit")[0].latencies | any(.held_out) and all(.predicted / .measured - 1 | fabs < 0.001)'
    grep -q 'up to 16384: ' table
}

@test "noise has a row for every core, and its figures are known on a made-up clock" {
    DETOURS=1 launch 2 "LD_PRELOAD=$BUILD/tests/known_costs.so" fb_noise --duration 0.5s --cores "$(first_core)" --output known >table
    all_valid known 1
    every_point 'select(.metric | test("_los")) | .mean' 2
    every_point 'select(.metric | test("detour$")) | .mean' 200.1
    every_point 'select(.metric == "detour_rate") | .mean' 100
    every_point 'select(.metric == "period") | .mean' 10000
    grep -qE "^\S+ +cpu$(first_core) +2\.0" table
}

@test "a process that takes 200 us every 10 ms is found on its core" {
    need_two_cores
    taskset -c "$(first_core)" "$BUILD/tests/take_time" 200 10 20 3>&- &
    run launch 1 fb_noise --duration 1s --output r
    kill $!
    [ "$status" -eq 0 ]
    holds r 'points | map(.dst) | unique | length >= 2'
    core='points | map(select(.dst == "cpu'"$(first_core)"'") | {(.metric): .mean}) | add'
    holds r "$core | .usual_loss > 1.6"
    # Only the strongest source is reported.
    holds r "$core | .usual_loss < 4" || skip "other work took more of the core"
    holds r "$core | (.period / 10000 - 1 | fabs) < 0.2 and .periodic_detour > 160"
}

# case_of BENCHMARK PARAMS SIZE LATENCY: one run with one point.
case_of() {
    jq -nc --arg name "$1" --argjson params "$2" --argjson size "$3" --argjson mean "$4" --arg id "$*" '
        {type: "run", format: 1, run: $id, benchmark: $name, api: "mpi", ranks: 2, hosts: ["n1"], params: ({nodes: 1} + $params)},
        {type: "point", run: $id, size: $size, metric: "latency", unit: "us", mean: $mean, validated: true, transport: ["sysv"]},
        {type: "end", run: $id, status: "ok"}'
}

@test "a rule is about the usual case, unless it names another" {
    judge() { echo "rules: [{benchmark: bcast, where: {$1}, limit: latency <= 2 us}]" >rules.yaml && "$FB" accept r --rules rules.yaml; }
    for other in '"buffers": "cold"|buffers: cold|buffers: hot' '"start": "clock"|start: clock|start: barrier' \
        '"skew": 5e-5|skew: 50us|skew: 0' '"buffers": "cold", "cache": 4096|buffers: cold, cache: 4K|'; do
        IFS='|' read -r params named usual <<<"$other"
        case_of bcast "{$params}" 8 1 >r
        run -1 judge ""
        has "its only data is"
        run -0 judge "$named"
        { case_of bcast "{$params}" 8 9 && case_of bcast {} 8 1; } >r
        run -0 judge "$usual"
        run -1 judge "$named"
        "$FB" baseline r -o baseline.yaml
        run -0 "$FB" accept r --rules baseline.yaml
    done
}

@test "a size that one case has is needed from all, and the verdict names the case" {
    { case_of halo '{"dimensions": 2, "method": "2x1 ranks"}' 1024 1 && case_of halo '{"dimensions": 3}' 1024 9 && case_of halo '{"dimensions": 3}' 65536 1; } >r
    echo 'rules: [{benchmark: halo, size: 1K, limit: latency <= 2 us}, {benchmark: halo, size: 64K, limit: latency <= 2 us}]' >rules.yaml
    run -1 "$FB" accept r --rules rules.yaml
    has "at 1K with dimensions=3: 9.000 us"
    has "size 64K was not measured with dimensions=2"
}

@test "run says which sizes a launch left out" {
    run -0 "$FB" run halo --launches 1 -o out -- -m 1K:8K:8 -M 1M -i 1 -x 0
    has "halo: sizes over the memory limit of 1M per rank are left out of --dimensions 2"
}

# noise_of HOST:CORE:USUAL:MEAN...: one run on the cores 0 to 3 of n1 to n3, which lose 0.1% where nothing else is given.
noise_of() {
    jq -nc --args '{type: "run", format: 1, run: "r", benchmark: "noise", api: "mpi", ranks: 3, hosts: ["n1", "n2", "n3"], params: {nodes: 3, duration: 2}},
        (("n1", "n2", "n3") as $host | range(4) as $core |
         ([$ARGS.positional[] | split(":") | select(.[0] == $host and .[1] == "\($core)") | .[2:] | map(tonumber)][0] // [0.1, 0.1]) as [$usual, $mean] |
         (["usual_loss", "%", $usual], ["time_lost", "%", $mean], ["detour_rate", "Hz", 0], ["period", "us", 10000], ["periodic_detour", "us", 200]) |
         {type: "point", run: "r", size: null, src: $host, dst: "cpu\($core)", metric: .[0], unit: .[1], mean: .[2], validated: true, transport: ["none"]}),
        {type: "end", run: "r", status: "ok"}' "$@"
}

@test "accept names the noisy node and core, and lets one burst pass unless a rule forbids it" {
    noise_of n2:3:2.1:2.1 n1:0:0:9 >r
    run -1 "$FB" accept r --format json
    json '.suspect_nodes == ["n2"] and (.suspect_links | length) == 0'
    run -1 "$FB" accept r
    has "n2: cpu3 has a usual_loss of 2.100 %, with a detour of 200.0 us every 10.00"
    run -0 "$FB" export r --format summary
    matches 'worst core +usual_loss \(%\) +- +2.100 '
    noise_of n1:0:0:9 >r
    run -0 "$FB" accept r
    echo 'rules: [{benchmark: noise, limit: time_lost <= 1 %}, {benchmark: noise, limit: detour_rate <= 1 kHz}]' >rules.yaml
    run -1 "$FB" accept r --rules rules.yaml
    has "n1: cpu0 has a time_lost of 9.000 %"
    sed 's/"duration":2/&,"threshold":0.02/' r >blunt
    run -1 "$FB" accept blunt --rules rules.yaml
    has "its only data is for detours of another length"
    echo '{nodes: 4, rules: [{benchmark: noise, limit: time_lost <= 10 %}]}' >rules.yaml
    run -1 "$FB" accept r --rules rules.yaml
    has "it ran on 3 nodes, not 4"
    run -0 "$FB" plot r --keep kept -o noise.svg
    grep -q cpu3 noise.svg
    noise_of n1:0:0:18 | sed 's/"run":"r"/"run":"s"/' >worse
    run "$FB" compare r worse
    has "noise, worst core (time_lost)"
    matches ' 9.000 +18.00 '
    for side in r worse; do sed "s/\"api\"/\"labels\":{\"ucx\":\"$side\"},&/" $side; done >sides
    run -0 "$FB" plot sides --by ucx -o ratio.svg
}

@test "what they cannot do is refused by name" {
    while IFS='|' read -r words message; do
        # shellcheck disable=SC2086
        run -2 env OMPI_COMM_WORLD_RANK=0 OMPI_COMM_WORLD_SIZE=2 PMI_RANK=0 PMI_SIZE=2 "$BIN"/$words
        has "$message"
    done <<'END'
fb_latency --cache 1M|--cache goes with --buffers cold
fb_latency --api raw --buffers cold|--buffers needs --api mpi
fb_bw_persistent --buffers fresh|does not apply here
fb_iallreduce --start clock|does not apply here
fb_allreduce --skew 100|is over a second
fb_allreduce --skew 2:1us|there is no rank 2
fb_match_queue --depth 1,1|listed twice
fb_match_queue --queue both|posted
fb_halo -m 4:4|too small
fb_halo --dimensions 2 -m 1M:1M|halo --dimensions 2 --faces strided cannot measure any of these sizes: they are above the memory limit
fb_noise --threshold 0|above 0
END
}
