#!/usr/bin/env bats
# Every benchmark's figure against its definition, on the clock of tests/doubles/known_costs.c.
# There a message of 1000 bytes costs 20 us on rank 0, one of 1200 bytes 22 us, and rank r pays r + 1 times as much.
# shellcheck disable=SC2016
load helpers

FLAGS=(-m 1000:1000 -i 3 -x 1)

@test "point-to-point: half a round trip, windows, both directions and rates" {
    known 2 "latency latency_mp latency_persistent multi_lat latency_mt" "${FLAGS[@]}"
    every_point '.mean, .median, .p50, .p99, .worst, .interval[]?' 20
    known 2 "bw bw_persistent mbw_mr" "${FLAGS[@]}" -W 4
    # Four messages and an acknowledgement of one byte.
    every_point 'select(.metric == "bandwidth") | .mean, .median, .p99' '4000 / 90.01'
    every_point 'select(.metric == "message_rate") | .mean, .median' '4 / 90.01e-6'
    known 2 "bibw bibw_persistent" "${FLAGS[@]}" -W 4
    every_point .mean '2 * 4000 / 160'
    known 2 bw "${FLAGS[@]}" -W 4 -D vect:4:2
    every_point .mean '4 * 500 / 70.01'
}

@test "one rank: a message to itself is not halved" {
    only_on openmpi
    known 1 latency "${FLAGS[@]}"
    every_point .mean 40
    known 1 "bw bibw" "${FLAGS[@]}" -W 4
    every_point .mean '4000 / 160'
}

@test "partitioned latency is half a round trip" {
    grep -q HAVE_PARTITIONED "$BUILD/mpi-features" || skip "this MPI has no partitioned calls"
    known 2 partitioned_latency "${FLAGS[@]}"
    every_point .mean 20
}

@test "many pairs: the senders' mean time, and the bytes of all" {
    known 4 multi_lat "${FLAGS[@]}"
    every_point .mean 30
    every_point .min 20
    every_point .max 40
    known 4 "mbw_mr bw_fan_in bw_fan_out bisection" "${FLAGS[@]}" -W 4
    every_point 'select(.metric == "message_rate") | .mean' '2 * 4 / (1.5 * 90.01e-6)'
    every_point 'select(.benchmark == "mbw_mr" and .metric == "bandwidth") | .mean' '2 * 4000 / (1.5 * 90.01)'
    every_point 'select(.benchmark | test("fan")) | .mean' '3 * 4000 / (3 * 90.01)'
    # Every rank sends, and the slowest sets the time.
    every_point 'select(.benchmark == "bisection") | .mean' '4 * 4000 / (4 * 160)'
}

@test "one-sided: an operation and its completion, halved only where the ranks take turns" {
    need_ucx
    for sync in flush lock_all; do
        known 2 "put_latency get_latency acc_latency get_acc_latency" "${FLAGS[@]}" -s $sync
        every_point .mean 30
    done
    known 2 "fop_latency cas_latency" --transport shm -i 3 -x 1
    every_point .mean 20.08
    known 2 "put_latency get_latency" "${FLAGS[@]}" -s pscw
    every_point .mean '(20 + 2 * 10) / 2'
    known 2 put_latency "${FLAGS[@]}" -s fence
    every_point .mean '(20 + 3 * 10) / 2'
    known 2 "put_bw get_bw put_bibw" "${FLAGS[@]}" -W 4
    every_point 'select(.benchmark != "put_bibw") | .mean' '4000 / 90'
    every_point 'select(.benchmark == "put_bibw") | .mean' '2 * 4000 / 100'
}

@test "groups: each has its own ranks, data and bus bandwidth" {
    known 4 "allreduce bcast alltoallv ireduce_scatter gather_persistent" --groups mod:2 -m 1200:1200 -i 2 -x 1
    holds known 'runs | all(.ranks == 4 and .params.groups == 2)'
    holds known 'points | all(.slowest_rank == 3)'
    every_point 'select(.benchmark == "allreduce" or .benchmark == "alltoallv") | .bus_bandwidth * .mean' 1200
    run -2 launch 3 fb_allreduce --groups rail
    has "leaves each rank alone"
    run -2 launch 4 fb_bcast --groups div:2 -k fixed:2
    has "no rank 2 among 2"
}

@test "collectives: the mean over ranks, its extremes, bus bandwidth and overlap" {
    known 3 "$(names '$3 == "collective"')" -m 1200:1200 -i 2 -x 1
    # Each figure over the cost of one call on rank 0.
    call='(if .size then 22 else 10 end)'
    every_point "select(.overlap | not) | .mean / $call" 2
    every_point "select(.overlap | not) | .min / $call, .max / $call / 3, .slowest_rank / 2" 1
    every_point "select(.overlap) | .overlap.pure / $call, .overlap.compute / $call" 2
    every_point "select(.overlap) | .overlap.pure_min / $call, .overlap.pure_max / $call / 3" 1
    every_point "select(.overlap) | .mean / $call" '2 * 1.3'
    every_point "select(.overlap) | .overlap.start / $call, .overlap.wait / $call / 2" '2 * 0.1'
    every_point 'select(.overlap) | .overlap.percent' 70
    for kind in '^i?(bcast|reduce)(_persistent)?$ 1' 'allreduce 2*2/3' 'reduce_scatter 2/3' '^i?(all|gather|scatter)(?!reduce) 2' 'neighbor 2'; do
        every_point "select(.benchmark | test(\"${kind% *}\")) | .bus_bandwidth" "${kind#* } * 1200 / 44"
    done
}

@test "calls of MPI_Test count as overhead, not as computation" {
    known 2 iallreduce -m 9000:9000 -i 2 -x 1 -t 2
    every_point '.overlap.test' '1.5 * 2 * 10'
    every_point '.overlap.compute' 150
    every_point '.overlap.percent' 50
}

@test "start-up: MPI_Init over the ranks" {
    known 3 "init hello"
    every_point '.mean, .min * 2, .max * 2 / 3' 10000
}

@test "links: each direction on its sender's clock; congestion: loaded over quiet" {
    known 2 links "${FLAGS[@]}" -W 4 --retests 0
    every_point 'select(.metric == "latency") | .mean' 10.08
    every_point 'select(.metric == "bandwidth") | .mean * (.src[-1:] | tonumber + 1)' '4000 / 90.01'
    known 4 congestion "${FLAGS[@]}"
    every_point 'select(.metric | test("^latency(_with|$)")) | .mean' 20
    every_point 'select(.unit == "x") | .mean, .p99' 1
}

@test "UCP and bare shared memory have the same definitions" {
    need_ucx
    known 2 "latency latency_mt put_latency get_latency fop_latency cas_latency barrier" --api ucp "${FLAGS[@]}"
    every_point 'select(.benchmark | test("^latency")) | .mean' 20
    every_point 'select(.benchmark | test("put|get")) | .mean' 30
    every_point 'select(.benchmark | test("fop|cas")) | .mean' 20.08
    every_point 'select(.benchmark == "barrier") | .mean' '1.5 * 20'
    known 2 "bw mbw_mr put_bw get_bw put_bibw bibw" --api ucp "${FLAGS[@]}" -W 4
    every_point 'select(.benchmark | test("bibw") | not) | .mean / if .unit == "msg/s" then 1000 else 1 end' '4000 / 90'
    every_point 'select(.benchmark == "put_bibw") | .mean' '2 * 4000 / 90'
    every_point 'select(.benchmark == "bibw") | .mean' '2 * 4000 / 160'
    known 2 latency --api ucp --messages am "${FLAGS[@]}"
    every_point .mean '20 / 2'
    RAW_COPIES=1 known 2 latency --api raw "${FLAGS[@]}"
    every_point .mean '20 / 2'
}

@test "the tables print those figures" {
    preload=LD_PRELOAD=$BUILD/tests/known_costs.so
    run -0 launch 2 "$preload" osu_mbw_mr "${FLAGS[@]}" -W 4
    matches '^1000 +44\.44 +4443\d\.\d\d$'
    run -0 launch 2 "$preload" osu_allreduce -f "${FLAGS[@]}"
    matches '^1000 +30\.00 +20\.00 +40\.00 +3$'
    run -0 launch 2 "$preload" osu_iallreduce -f "${FLAGS[@]}"
    matches '^1000 +39\.0\d +30\.00 +3\.00 +0\.00 +6\.00 +30\.00 +20\.00 +40\.00 +(70\.00|69\.9\d)$'
    run -0 launch 2 "$preload" fb_allreduce "${FLAGS[@]}"
    matches '^1000 +30\.00 +30\.00 +\S+ +30\.00 +33\.33 +3 '
    run -0 launch 2 "$preload" osu_init
    matches '^nprocs: 2, min: 5 ms, max: 10 ms, avg: 7 ms$'
}

@test "a plateau of page faults is waited out, on a link too, and marked where -x cuts it short" {
    export COLD_CALLS=1500 COLD_PAGES=8
    known 2 latency -m 1000:1000
    every_point .mean 20
    holds known 'points[0] | .warmup >= 750 and (.unsteady | not)'
    known 2 links -m 1000:1000 --retests 0
    every_point 'select(.metric == "latency") | .mean' 10.08
    run -0 launch 2 "LD_PRELOAD=$BUILD/tests/known_costs.so" osu_latency -m 1000:1000 -x 10 -i 700 --output cut
    has "size 1000: unsteady"
    matches '^1000 +200\.00$'
    holds cut 'points[0] | .unsteady and .warmup == 10 and .iterations == 700'
}
