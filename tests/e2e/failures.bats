#!/usr/bin/env bats
# Bad usage, hangs, crashes and full disks.
load helpers

@test "--help and --version need no launcher" {
    run -0 "$BIN/fb_bw" --help
    has "-W, --window-size"
    lacks "--in-place"
    run -0 "$BIN/fb_bw" --version
    matches '^fabricbench \d+\.\d+\.\d+$'
    run -0 "$BIN/osu_bw" -v
    has "# OSU MPI Bandwidth Test v7.4"
}

@test "every command that the overview lists has its own help" {
    run -2 "$FB"
    commands=$(awk '/^  [a-z]/ { print $1 }' <<<"$output")
    [[ $commands == list*doctor* ]]
    for command in $commands; do
        run -0 "$FB" "$command" --help
        has "usage: fabricbench $command"
    done
    run -2 "$FB" compaer
    has "did you mean 'compare'"
}

@test "a bad flag, range or rank count gives one message and exit 2 at any rank count" {
    for case in "1 fb_latency --bogus" "2 fb_latency -m 8:4" "5 fb_barrier -i 0" "3 osu_latency" "1 osu_latency" "3 osu_mbw_mr" "3 osu_multi_lat" "3 fb_congestion"; do
        # shellcheck disable=SC2086
        run -2 launch $case
        [ "$(count ': error: ')" -eq 1 ]
    done
}

@test "a rank that alone cannot start is named, and ends the job" {
    # shellcheck disable=SC2016
    printf '#!/bin/sh\n[ "${OMPI_COMM_WORLD_RANK:-$PMI_RANK}" = 0 ] || set -- --bogus\nexec "%s" "$@"\n' "$BIN/fb_latency" >uneven
    chmod +x uneven
    BIN=$PWD LIMIT=20 run -2 launch 2 uneven
    matches 'error: rank 1 on .*--bogus'
}

@test "a GPU request with no driver exits 3, but ReFrame's bare D D runs on the host and says so" {
    [ ! -e /dev/nvidiactl ] || skip "this machine has a GPU"
    for command in "osu_latency -d cuda" "fb_latency D D" fb_d2d_bw; do
        # shellcheck disable=SC2086
        run -3 launch 2 $command
        matches 'no NVIDIA driver|no CUDA support|finds no GPU|stub'
    done
    run -3 launch 2 CUDA_VISIBLE_DEVICES=0 osu_latency -m 1 D D
    has "the job was given a GPU"
    run -2 launch 2 osu_latency -m 1 MD MD
    has "MD is not supported"
    run -0 launch 2 CUDA_VISIBLE_DEVICES=NoDevFiles osu_latency -m 1 "${QUICK[@]}" --output r D D
    has "HOST figures"
    lacks "-CUDA"
    holds r 'runs[0] | .host_fallback and .params.memory == "host"'
}

@test "D D gives no host figures on a node that has a GPU but no driver" {
    [ ! -e /dev/nvidiactl ] || skip "this machine has a GPU"
    need_namespaces
    with_card() {
        mkdir -p pci/0000:17:00.0 && echo "$1" >pci/0000:17:00.0/vendor && echo "$2" >pci/0000:17:00.0/class
        unshare --user --map-root-user --mount sh -c 'mount --bind pci /sys/bus/pci/devices && exec "$@"' - \
            timeout 60 "$BIN/osu_latency" --transport self --api ucp -m 1 "${QUICK[@]}" D D
    }
    need_ucx
    for card in "0x10de 0x030200" "0x1002 0x038000" "0x1002 0x120000"; do
        # shellcheck disable=SC2086
        run -3 with_card $card
        has "this node has a GPU at 0000:17:00.0"
    done
    # A server's console, and an NVSwitch.
    for card in "0x1a03 0x030000" "0x10de 0x068000"; do
        # shellcheck disable=SC2086
        run -0 with_card $card
        has "HOST figures"
    done
}

@test "either rank stopped gives exit 5 in time, naming the phase and the rank" {
    for rank in 0 1; do
        LIMIT=60 run -5 faulty 2 stop FAULT_RANK=$rank FAULT_MIN=64 FAULT_EVERY=200 fb_latency -m 64 -i 1000 -x 0 --timeout 2 --output r$rank
        has "no progress for 2 s"
        has "phase timing, size 64"
        has "rank $rank stopped making progress"
        matches "frame: rank $((1 - rank)) .*MPI_Recv"
    done
    holds r1 'ends[0].status == "timeout" and (points | length == 6)'
}

@test "a blocked rank is named, and so is a hang in MPI_Finalize" {
    run -5 faulty 2 block FAULT_RANK=1 fb_latency --timeout 1 --output r
    has "rank 1 stopped making progress: it is blocked"
    holds r 'ends[0].status == "timeout"'
    run -5 faulty 2 hang-finalize FAULT_RANK=1 fb_barrier --timeout 1
    matches 'hang: rank 1 on \S+, phase MPI_Finalize'
}

@test "a peer that vanishes or fails under UCP ends the job" {
    need_ucx
    SHIM=ucx run -5 faulty 2 vanish FAULT_RANK=1 fb_latency --api ucp --transport tcp --timeout 1
    SHIM=ucx run -6 faulty 2 send-fails fb_latency --api ucp --transport shm
    [ "$(count 'error: a UCP operation failed')" -eq 1 ]
}

@test "an MPI error gives one message and exit 6" {
    run -6 faulty 2 mpi-error fb_bibw
    [ "$(count 'error: an MPI call failed')" -eq 1 ]
}

@test "the exit code is ours also where the launcher has to kill other ranks" {
    run -5 faulty 5 stop FAULT_RANK=1 fb_links -m 4K "${QUICK[@]}" --timeout 2
    has "error: no progress"
    run -6 faulty 4 mpi-error FAULT_RANK=1 fb_multi_lat
    has "error: an MPI call failed"
}

@test "a crash gives its place and frames, and UCX's own backtrace stays" {
    need_ucx
    no_sanitizers "the sanitizer takes the signal"
    run faulty 2 segfault FAULT_RANK=0 FAULT_MIN=64 FAULT_EVERY=50 UCX_HANDLE_ERRORS=bt fb_latency --transport shm -m 64 -i 5 -x 100 --output r
    [ "$status" -gt 6 ]
    matches 'crash: SIGSEGV in rank 0 on \S+, phase warm-up, size 64'
    has "mpi_faults.so(MPI_Send)"
    has "==== backtrace"
    holds r 'ends[0].status == "crash"'
}

@test "after kill -9 every printed point is in the file" {
    run faulty 2 kill FAULT_RANK=0 FAULT_MIN=256 FAULT_EVERY=100 fb_latency -m 256 -i 5 -x 100 --output r
    [ "$(count '^\d+ .* ok ')" -eq 8 ]
    holds r '(points | length == 8) and ends == []'
}

@test "a full disk gives exit 6" {
    run -6 launch 2 fb_latency --output /dev/full
    [ "$(count 'error: cannot write /dev/full: No space')" -eq 1 ]
    run -6 launch 2 fb_latency --output missing/r
}

@test "a delay in every send shows in the latency, and -i and -x are exact" {
    need_two_cores
    unset MPIR_CVAR_ENABLE_HEAVY_YIELD
    # So long that the machine's own latency, and its noise, vanish beside it.
    faulty 2 delay FAULT_DELAY_NS=500000 fb_latency -m 8:8 -i 101 -x 7 -z5,50 --output r
    holds r 'points[0] | .iterations == 101 and .warmup == 7 and .p50 >= 500 and .p5 >= 500 and .p5 < 550'
    faulty 2 delay FAULT_DELAY_NS=500000 fb_bw -m 1000:1000 -W 2 -i 40 -z1,99 --output b
    holds b 'points[0] | .p1 <= 2 and .p1 > 1.8 and .p99 <= .p1'
}

@test "a damaged first row of a datatype file is not taken for a heading" {
    printf 'n/a, 2\n4, 3\n' >blocks
    run -2 launch 2 fb_latency -D indx:blocks -m 16:16
    has "blocks:1: "
}
