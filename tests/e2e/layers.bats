#!/usr/bin/env bats
# --api uct, and what --api verbs does without an adapter; tests/rdma has the rest.
# On the clock of tests/doubles/layers.c, posting or receiving N bytes costs 10 + N / 100 us, and a flush 10 us.
# shellcheck disable=SC2016
load helpers

ALL="latency bw put_latency put_bw get_latency get_bw"
ON_DOUBLE=LD_PRELOAD=$BUILD/tests/layers.so
# The MPI only carries addresses here, and starts sooner without UCX.
[[ $MPI == mpich ]] || export OMPI_MCA_pml=ob1

setup_file() { need_ucx; }

# on_uct NAMES ARGUMENT...: as `known`, on that clock.
on_uct() { CLOCK=layers known 2 "$1" --api uct -i 2 -x 1 "${@:2}"; }
ways() { holds known "points | map(\"\(.transport[0]) \(.sent_as)\") | unique == $1"; }

@test "uct: each figure follows its definition, and each size takes the first operation that holds it" {
    on_uct "$ALL" --transport posix -m 3,100,1000,20000
    every_point "$(figures_of ^latency 3)" 10.08
    every_point "$(figures_of ^latency 100)" 11
    every_point "$(figures_of ^latency 1000)" 20
    every_point "$(figures_of ^latency 20000)" '3 * 10 + 200'
    # The answer to a window is a header of 8 bytes.
    every_point "$(figures_of ^bw 1000)" '64000 / (64 * 20 + 10.08)'
    every_point "$(figures_of _latency 1000)" 30
    every_point "$(figures_of _bw 1000)" '64000 / (64 * 20 + 10)'
    ways '["posix copied active message", "posix copied active message in 3 fragments", "posix copied get", "posix short active message", "posix short put"]'
    holds known 'runs | all(.api == "uct" and (.stack.ucx | length > 0) and .params.send_as == null)'
}

@test "uct: --send-as is kept at every size, and chooses the transport that has it" {
    on_uct "latency put_latency" --transport tcp --send-as zcopy -m 1000,100000
    every_point "$(figures_of ^latency 100000)" '2 * 10 + 1000'
    every_point "$(figures_of ^put 1000)" 30
    ways '["tcp zero-copy active message", "tcp zero-copy active message in 2 fragments", "tcp zero-copy put"]'
    holds known '(runs | all(.params.send_as == "zcopy")) and (points | all(.devices == "lo" and .loopback))'
    on_uct "latency put_bw" --transport posix --send-as bcopy -m 1000:1000
    every_point "$(figures_of ^put 1000)" '64000 / (64 * 20 + 10)'
    ways '["posix copied active message", "posix copied put"]'
    on_uct bw --transport posix --send-as short -m 1003:1003 -W 2
    every_point "$(figures_of bw 1003)" '2006 / (2 * (10 * 11 + 10.08) + 10.08)'
    ways '["posix short active message in 11 fragments"]'
}

@test "uct: corrupt data is caught in each benchmark" {
    for name in $ALL; do
        run -4 launch 2 "$ON_DOUBLE" FAULT=corrupt "fb_$name" --api uct -m 1000:1000 "${QUICK[@]}"
        has "size 1000"
    done
}

@test "uct: one rank sends to itself, and what a transport lacks gives exit 3" {
    run -0 "$BIN/fb_bw" --api uct --transport self -m 100K:100K "${QUICK[@]}" --output r
    holds r 'points | length == 1 and all(.validated and .transport == ["self"])'
    run -3 "$BIN/fb_latency" --api uct --transport self --send-as zcopy
    has "UCT's self has no zero-copy active message"
}

@test "both refuse what they cannot serve" {
    while IFS='|' read -r code words message; do
        # shellcheck disable=SC2086
        run "-$code" "$BIN"/$words
        has "$message"
    done <<'END'
2|fb_latency --send-as short|--send-as needs --api uct
2|fb_latency --api uct --gid 0|--gid needs --api verbs
2|fb_put_bw --api uct -s fence|-s and -w dynamic are MPI's
2|fb_bibw --api uct|bibw has no --api uct
2|fb_latency --api verbs --gid 256|--gid
2|fb_latency --api verbs --device a,b|uses one port
3|fb_latency --api verbs --transport tcp|runs over rc or ud
3|fb_get_bw --api verbs --transport ud|ud can neither write nor read
END
}

@test "verbs: with no adapter or no library it exits 3" {
    run -3 "$BIN/fb_latency" --api verbs --device none_0
    [[ $output != *"this build has no"* ]] || skip "this build has no --api verbs"
    matches "needs an RDMA adapter|'none_0' is not an active port|cannot load libibverbs"
    [[ $(ldd "$BIN/fb_latency"; readelf -d "$BIN/fb_latency") != *@(libibverbs|RPATH)* ]] || skip "this build has its own way to libibverbs"
    : >libibverbs.so.1
    LD_LIBRARY_PATH=$PWD run -3 "$BIN/fb_latency" --api verbs
    has "cannot load libibverbs"
}

@test "uct follows UCX_TLS, exclusions too, and a gate on UCP's settings is refused" {
    need_ucx
    for pair in '^sysv posix' '^sm tcp' 'cuda_copy,posix posix' 'all sysv'; do
        launch 2 "UCX_TLS=${pair% *}" fb_latency --api uct -m 8:8 "${QUICK[@]}" --output "${pair#* }${#pair}"
        holds "${pair#* }${#pair}" "points[0].transport == [\"${pair#* }\"]"
    done
    run -3 "$FB" gate latency --api uct --transport shm --env UCX_RNDV_THRESH=1024 --env UCX_RNDV_THRESH=inf -o g -- -m 8:8
    has "--api uct uses neither UCP nor the MPI"
}
