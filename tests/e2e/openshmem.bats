#!/usr/bin/env bats
# OSU's OpenSHMEM programs. The known answers are on the clock of tests/doubles/known_costs.c.
# shellcheck disable=SC2016,SC2154
load helpers

FLAGS=(-m 1000:1000 -i 3 -x 1)

need_openshmem() { [ -x "$BIN/fabricbench-shmem" ] || skip "this MPI has no oshcc"; }

@test "without OpenSHMEM they exit 3 and say what to do" {
    mkdir bin
    cp "$BIN/fabricbench-mpi" bin
    run -3 bin/fabricbench-mpi osu_oshm_put heap
    has "no OpenSHMEM"
}

@test "puts, gets and atomics have OSU's definitions, on the heap and in a global variable" {
    need_openshmem
    known 2 "oshm_put oshm_put_nb oshm_get oshm_get_nb oshm_put_overlap oshm_get_overlap oshm_put_bw oshm_put_nb_bw oshm_get_bw oshm_get_nb_bw" global "${FLAGS[@]}"
    every_point 'select(.benchmark == "oshm_put") | .mean' 30
    every_point 'select(.benchmark | test("_(nb|get)$")) | .mean' 20
    every_point 'select(.benchmark | test("(nb|get)_bw")) | .mean' '1000 / 20'
    every_point 'select(.benchmark == "oshm_put_bw") | .mean' '1000 * 1000 / (1000 * 20 + 10)'
    every_point 'select(.overlap) | .overlap.percent' 70
    holds known 'runs | all(.api == "shmem" and .params.symmetric == "global")'
    # Ranks 0 and 1 send, at 1.5 times the cost on average. From 8K the window is a tenth.
    known 4 "oshm_put_mr oshm_put_mr_nb oshm_get_mr_nb oshm_atomics" heap -W 20 -m 1000,9000 -i 3 -x 1
    every_point 'select(.benchmark == "oshm_put_mr" and .size == 1000) | .mean' '2 * 20 / (1.5 * 410e-6)'
    every_point 'select(.benchmark == "oshm_put_mr" and .size == 9000) | .mean' '2 * 2 / (1.5 * 210e-6)'
    every_point 'select(.benchmark | test("mr_nb")) | .mean * (10 + .size / 100)' '2 / 1.5e-6'
    cost='(.params.operation | sub(".*_"; "") as $name | 11.5 + (["fadd", "finc", "add", "inc", "cswap", "swap", "set", "fetch"] | index($name)))'
    every_point "select(.params.operation and .metric == \"latency\") | .mean / $cost" 1.5
    every_point "select(.params.operation and .metric == \"message_rate\") | .mean * $cost" '2 / 1.5e-6'
    # Open MPI up to 4.1.4 would crash in one of them.
    holds known 'runs | map(select(.params.operation)) | length == 16 or (length == 15 and (.[0].warnings | any(test("int_cswap is left out"))))'
}

@test "collectives: the mean over three ranks" {
    need_openshmem
    known 3 "oshm_barrier oshm_broadcast oshm_collect oshm_fcollect oshm_reduce" "${FLAGS[@]}"
    every_point '.mean / if .size then 20 else 10 end' 2
}

@test "the transport is chosen and proven" {
    need_openshmem
    need_ucx
    launch 2 fb_oshm_put --with oshm_get_mr_nb --with oshm_reduce --transport tcp -m 8,9000 "${QUICK[@]}" --output r
    all_valid r 3
    holds r 'points | all(.transport == ["tcp"] and .loopback)'
}

@test "the tables are OSU's, and read back as the same figures" {
    need_openshmem
    table() { launch 2 "LD_PRELOAD=$BUILD/tests/known_costs.so" "$@" 2>/dev/null; }
    table osu_oshm_put heap --with oshm_get_mr_nb --with oshm_put_overlap --with oshm_put_nb \
        --with=oshm_{{put,get}{,_nb}_bw,get_overlap} "${FLAGS[@]}" >tables
    table osu_oshm_atomics global --operation shmem_int_fadd,shmem_longlong_set -W 10 "${QUICK[@]}" >>tables
    table osu_oshm_broadcast -f --with oshm_barrier "${FLAGS[@]}" >>tables
    sed -E 's/ (69\.9|70\.0)[0-9]$/ 70.00/; s/ 49\.9[78]$/ 49.98/; s/ (49|50)[0-9]{3}\.[0-9]{2}$/ 50000.00/' tables | diff - "$FIXTURES/tools/osu-openshmem.txt"
    run -0 --separate-stderr "$FB" export "$FIXTURES/tools/osu-openshmem.txt"
    [ -z "$stderr" ]
    [ "$(cut -d, -f2,3,8 <<<"$output" | sed 's/oshm_\|,shmem//g' | xargs)" = "benchmark,api,mean put,30 get_mr_nb,50000 put_overlap,70 \
put_nb,20 put_bw,49.98 put_nb_bw,50 get_bw,50 get_nb_bw,50 get_overlap,70 atomics,80000 atomics,12 atomics,60000 atomics,18 broadcast,30 barrier,15" ]
    run -0 "$FB" export - <<<$'$ oshrun -np 2 osu_oshm_get_nb heap\n# OSU OpenSHMEM Get Test v7.4\n# Size Latency (us)\n1 0.10'
    has ",oshm_get_nb,"
    run -0 "$FB" export - <<<$'# OSU OpenSHMEM Get Test v7.4\n# Size Latency (us)\n1 0.10'
    has "oshm_get_nb has the same title"
}

@test "corrupt data is caught in each of them" {
    need_openshmem
    caught() {
        run -4 launch 2 "LD_PRELOAD=$BUILD/tests/shmem_faults.so" "$@" -m 1K:1K -i 1 -x 0
        matches 'wrong (data at size|order in the barrier)'
    }
    # Two at a time, since a launch mostly waits. Each has its own folder for the MPI's files.
    local started=()
    for words in put put_nb get get_nb put_mr put_mr_nb get_mr_nb {put,get}{_overlap,_bw,_nb_bw} broadcast collect fcollect reduce barrier \
        "atomics --operation shmem_"{int_add,longlong_fetch,longlong_cswap}; do
        # shellcheck disable=SC2086
        TMPDIR=$(mktemp -dp "$BATS_RUN_TMPDIR") caught fb_oshm_$words &
        started+=($!)
        ((${#started[@]} < 2)) || wait "${started[-2]}"
    done
    wait "${started[-1]}"
}

@test "too little symmetric memory is refused with the way out" {
    need_openshmem
    run -2 launch 2 fb_oshm_put_mr global -m 8M:8M
    has "or use heap"
    run -2 launch 2 fb_oshm_put_mr heap -m 8M:8M
    has "raise SHMEM_SYMMETRIC_SIZE"
}
