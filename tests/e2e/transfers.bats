#!/usr/bin/env bats
# Lists of blocks, streams, sleeping and uneven traffic, on the clock of tests/doubles/known_costs.c.
# There an operation costs 10 us and 1 us per 100 bytes on rank 0, and r + 1 times as much on rank r.
# shellcheck disable=SC2016
load helpers

FLAGS=(--api ucp -m 1000:1000 -i 3 -x 1)
COSTS=LD_PRELOAD=$BUILD/tests/known_costs.so

@test "an operation for each block: posting is apart from completion, and rules can name both" {
    need_ucx
    known 2 "bw mbw_mr bibw put_bw get_bw put_bibw" --blocks 3 -W 2 "${FLAGS[@]}"
    every_point .post_time 60
    # Six blocks, and an acknowledgement or a flush. In bibw there are six receives instead.
    every_point 'select(.benchmark != "bibw") | .completion_time / 5 | round' 1
    every_point 'select(.benchmark == "bibw") | .completion_time' 60
    every_point 'select(.benchmark | test("bibw") | not) | .mean / if .unit == "msg/s" then 1000 / 3 else 1 end' '6000 / 130'
    every_point 'select(.benchmark == "bibw") | .mean' '2 * 6000 / 240'
    holds known '(runs | all(.params | .blocks == 3 and .post == null and .wait == null)) and (points | all(.transmit_size == 3000))'
    for rule in "0 post_time <= 61 us" "1 post_time <= 59 us" "1 completion_time <= 4 us"; do
        echo "{outliers: false, rules: [{benchmark: bw, where: {blocks: 3}, limit: ${rule#* }}]}" >rules.yaml
        run "-${rule%% *}" "$FB" accept known --rules rules.yaml
    done
    known 2 "latency put_latency get_latency" --blocks 3 "${FLAGS[@]}"
    every_point '.post_time, .mean - .completion_time, .mean - if .benchmark == "latency" then 0 else 10 end' 60
}

@test "a list by iov is one operation, and a rank that polls saves nothing" {
    need_ucx
    run -0 launch 2 "$COSTS" fb_bw --with latency --blocks 3 --post iov --wait poll "${FLAGS[@]}" --output known
    matches 'post\(us\) +complete\(us\) +cpu\(us\) +saved\(%\) +sent '
    matches '^1000 +59\.9\d +(\S+ +){3}40\.00 +10\.0\d +75\.0\d +0\S* +3000 '
    every_point 'select(.benchmark == "latency") | .mean, .post_time, .cpu_time / 1.5' 40
    holds known 'runs | all(.params | .post == "iov" and .window // 1 == 1 and .wait == null)'
}

@test "a stream, the processor time that sleep saves, and counts by size" {
    need_ucx
    known 2 "latency bw bibw" --api ucp --messages stream --wait sleep -m 900,901,4000 -i 900:5,1K:4,1:3 -x 900:2:1
    every_point 'select(.benchmark == "latency") | .mean / (11 + .size / 100)' 1
    every_point 'select(.benchmark == "bw" and .size == 900) | .mean' '64 * 900 / (64 * 20 + 11.01)'
    # The receives pass asleep, and the two ranks' mean cost is 1.5.
    every_point 'select(.benchmark != "bw" and .size == 900) | .cpu_time / 15, .cpu_saved / 50' 1
    holds known 'points | map([.size, .iterations, .warmup]) | unique == [[900, 5, 2], [901, 4, 1], [4000, 3, 1]]'
    holds known 'runs | all(.params | .messages == "stream" and .wait == "sleep")'
}

@test "a wrong last byte in the last block is caught, however the list goes" {
    need_ucx
    for words in "3 latency" "1 bw --post iov" "3 bw --messages stream --wait sleep" "3 put_latency" "3 get_bw"; do
        # shellcheck disable=SC2086
        run -4 launch 2 "$COSTS" "SPOILED=${words%% *}" fb_${words#* } --blocks 3 "${FLAGS[@]}"
        has "block 2, offset 999"
    done
}

@test "uneven traffic: each rank sends its row, and the busiest sets the bus bandwidth" {
    printf '\xef\xbb\xbfto 0,to 1,to 2\r\n1kB, 0,"4 KiB" # first\r\n\r\n2000\t7\t3\r\n500;1;9000\r\n' >saved
    known 3 "alltoallv alltoallv_persistent ialltoallv" --traffic saved -i 2 -x 1
    # The double charges for a row's first entry: 20, 2 * 30 and 3 * 15 us. Rank 2 receives 4099 bytes.
    every_point '(.overlap.pure // .mean) * 3 / 125, .bus_bandwidth * 125 / 3 / 4099, .size / 9000' 1
    printf '1000 0 4096\n2000 7 3\n500 1 9000\n' >plain
    run -4 faulty 3 overrun FAULT_RANK=2 fb_alltoallv --traffic plain "${QUICK[@]}" --output bad
    has "nothing should write: block 0, offset 4096"
    cat bad >>known
    holds known 'runs | map(.params.traffic) | unique | length == 1 and (.[0] | test("^matrix:"))'
}

@test "a matrix that cannot be meant is refused with its line" {
    while IFS='|' read -r rows flags message; do
        printf '%b' "$rows" >matrix
        # shellcheck disable=SC2086
        run -2 "$FB" run alltoallv -n 2 --dry-run -o out -- --traffic matrix $flags
        has "$message"
    done <<'END'
1,2\n3\n||matrix:2: the first row has 2 entries
1,2\n3,4\n5,6||matrix:3: more rows
1,2,3\n4,5,6||only 2 rows
NaN,2\n3,4||matrix:1:
1,2\n3,-4||matrix:2:
1;1.000\n3;4||may be thousands
1 1G\n3 4||over the limit
0 0\n0 0||only zeros
# none||no row of sizes
1 2 3\n4 5 6\n7 8 9||is for 3 ranks
1 2\n3 4|-l|neither -l
4 8\n4 6|-T mpi_int|whole number of MPI_INT
END
}

@test "ranks with different copies of a matrix are refused, not blamed" {
    printf '0,1M\n1M,0\n' >fresh
    printf '0,1M\n4K,0\n' >stale
    run -2 launch 1 fb_alltoallv --traffic fresh : -n 1 "$BIN/fb_alltoallv" --traffic stale
    has "rank 1 read another matrix"
}
