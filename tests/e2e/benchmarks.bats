#!/usr/bin/env bats
# Every benchmark, and every flag that changes what one does.
# shellcheck disable=SC2016
load helpers

SIZES=(-m '1,24,1000,70000' "${QUICK[@]}")

@test "the list has OSU's 77 MPI programs, its 19 for OpenSHMEM, and partitioned latency" {
    [ "$(names '$2 ~ /^osu_/' | wc -l)" -eq 97 ]
    for name in $(names '$2 ~ /^osu_/'); do [ -x "$BIN/osu_$name" ] && [ -x "$BIN/fb_$name" ] || false; done
}

@test "every point-to-point, one-sided and start-up benchmark runs over shm and tcp" {
    need_ucx
    for transport in shm tcp; do
        together 2 pairs-$transport "$(names '$3 ~ /point|one-sided/ && $1 !~ /partitioned|_mt/')" --transport $transport "${SIZES[@]}"
        together 2 threads-$transport latency_mt --transport $transport "${SIZES[@]}"
        together 3 start-$transport "init hello" --transport $transport
    done
    holds pairs-shm 'points | all(.transport - ["sysv", "posix", "cma", "xpmem", "knem"] == [])'
    holds pairs-tcp 'points | all(.transport == ["tcp"] and .loopback)'
}

@test "every collective runs at 1, 2, 3 and 5 ranks over shm and tcp" {
    need_ucx
    for ranks in 1 2 3 5; do
        for transport in shm tcp; do
            together $ranks $ranks-$transport "$(names '$3 == "collective"')" --transport $transport -m 3,20000 -i 1 -x 0
        done
    done
    holds 1-tcp 'points | all(.transport == ["none"])'
    holds 5-tcp 'points | all(.slowest_host != null and .min <= .mean * 1.001 and .mean <= .max * 1.001)'
    holds 5-tcp 'points | map(select(.size == 20000)) | all(.transport == ["tcp"] and .bus_bandwidth > 0)'
}

@test "what this MPI lacks exits 3 by name; what it has runs" {
    for feature in "PARTITIONED MPI_Psend_init fb_partitioned_latency" "SESSIONS MPI_Session_init fb_latency -I"; do
        read -r flag call program option <<<"$feature"
        run launch 2 "$program" ${option:+"$option"} -m 64:4K:8 "${QUICK[@]}" --output "$flag"
        if grep -q "HAVE_$flag" "$BUILD/mpi-features"; then
            [ "$status" -eq 0 ]
            all_valid "$flag" 1
        else
            [ "$status" -eq 3 ]
            has "has no $call"
        fi
    done
}

@test "every window kind and synchronisation mode gives valid data" {
    need_ucx
    for kind in create allocate dynamic; do
        for sync in flush flush_local lock lock_all pscw fence; do
            together 2 $kind-$sync "$(names '$3 == "one-sided" && $1 != "put_bibw"')" -w $kind -s $sync -T mpi_int -m 4,9000 "${QUICK[@]}"
        done
    done
    together 2 both put_bibw -s fence --transport shm "${SIZES[@]}"
}

@test "a healthy allreduce passes for every datatype" {
    run -0 launch 3 osu_allreduce -c -T all -T mpi_long -T mpi_double -m 64K "${QUICK[@]}" --output r
    all_valid r 5
    lacks Fail
}

@test "in place, with a moving root, and with derived datatypes" {
    together 3 in-place "$(names '$3 == "collective" && $1 !~ /barrier|bcast|neighbor/')" -l -T mpi_int -m 20,20000 -i 1 -x 0
    together 3 rotating "bcast reduce gather scatterv igather ireduce" -k rotate "${SIZES[@]}"
    together 3 fixed "gatherv scatter reduce_persistent" -k fixed:2 -l "${SIZES[@]}"
    printf '\xef\xbb\xbfDisplacement, Length\r\n20, 3\r\n\r\n2, 10 # first\r\n' >blocks
    for shape in cont vect:4:2 indx:blocks; do
        together 2 "${shape:0:4}" "latency bw bcast alltoallw iallgatherv" -D $shape -m 24,1001 "${QUICK[@]}"
    done
    holds vect 'points | map(.transmit_size) | unique == [12, 500]'
    holds indx 'points | all(.transmit_size == 13)'
}

@test "neighbourhoods are grids or graphs" {
    printf '# source, destination\n2, 0\n0, 1\n1, 2\n0,2\n' >graph
    together 3 from-graph "neighbor_alltoall ineighbor_allgatherv" -N graph:graph "${SIZES[@]}"
    together 4 from-grid "neighbor_alltoallw neighbor_allgather" -N cart:2:1 "${SIZES[@]}"
}

@test "pairs, windows and buffers are as asked" {
    together 4 some "mbw_mr multi_lat" -p 1 -b multiple "${SIZES[@]}"
    holds some 'runs | all(.params.pairs == 1)'
    together 2 wide "bw bibw_persistent" -W 2000 -m 8:8 "${QUICK[@]}"
    together 4 fan "bw_fan_in bw_fan_out" -W 4 "${SIZES[@]}"
    together 2 threads latency_mt -t 3:2 -m 8:8 "${QUICK[@]}"
}

@test "non-blocking collectives account for their time" {
    launch 2 fb_iallreduce -t 3 -m 4K:4K -i 50 --output r
    holds r 'points[0] | .overlap as $o | $o.compute >= $o.pure * 0.99 and $o.test > 0 and (($o.start + $o.compute + $o.test + $o.wait) / .mean - 1 | fabs) < 0.01'
}

@test "every UCP pattern runs over shm and tcp, and the raw floor too" {
    need_ucx
    for transport in shm tcp; do
        together 2 tagged-$transport "$(names '/mpi,ucp/')" --api ucp --transport $transport "${SIZES[@]}"
        together 2 active-$transport "latency bw bibw mbw_mr" --api ucp --messages am --transport $transport "${SIZES[@]}"
        together 2 shared-$transport latency_mt --api ucp --workers shared --progress-thread -t 2:2 --transport $transport "${SIZES[@]}"
    done
    holds tagged-tcp 'points | all(.transport == ["tcp"])'
    together 5 barrier barrier --api ucp --transport shm "${QUICK[@]}"
    together 1 self "latency bw" --api ucp --transport self "${SIZES[@]}"
    together 2 raw "latency bw" --api raw "${SIZES[@]}"
}

@test "the whole-fabric benchmarks run on the ranks of one node" {
    launch 5 fb_links -m 4K --retests 1 "${QUICK[@]}" --output links
    holds links 'points | map(select(.attempt == null)) | length == 30 and (map([.src, .dst, .metric]) | unique | length) == 30'
    launch 5 fb_links -m 4K --rounds 2 --retests 0 --serial "${QUICK[@]}" --output sample
    holds sample 'points | length == 12'
    together 5 bisection bisection -m 4K "${QUICK[@]}"
    launch 4 fb_congestion "${QUICK[@]}" --output fewest
    all_valid fewest 1
    launch 5 fb_congestion --transport tcp "${QUICK[@]}" --output congestion
    holds congestion 'points | map({(.metric): .}) | add | (.latency_incast_impact.mean * .latency.mean / .latency_with_incast.mean - 1 | fabs) < 0.001 and .allreduce_alltoall_impact.p99 > 0'
    holds congestion 'points | all(.loopback)'
}

@test "a stream communicator carries host buffers where the MPI has one" {
    grep -q cuda "$BUILD/settings" || skip "this build has no CUDA Toolkit"
    run launch 2 fb_stream_latency H H --progress-thread "${SIZES[@]}" --output r
    if grep -q HAVE_STREAMS "$BUILD/mpi-features"; then
        holds r 'runs[0].params.method == "MPIX_Stream communicator"'
        all_valid r 1
    else
        [ "$status" -eq 3 ]
        has MPIX_Stream_create
    fi
}
