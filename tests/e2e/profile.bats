#!/usr/bin/env bats
# The profiler and the replay, on each MPI.
# shellcheck disable=SC2016,SC2154
load helpers

TRAFFIC=$BUILD/tests/known_traffic
ON_UCX=(OMPI_MCA_pml=ucx OMPI_MCA_pml_ucx_tls=any OMPI_MCA_pml_ucx_devices=any MPIR_CVAR_NOLOCAL=1)

can_preload() { no_sanitizers "the profiler would be preloaded into a plain program"; }

# profiled FOLDER [NAME=VALUE]... -- PROGRAM...
profiled() {
    local folder=$1 settings=()
    while shift && [ "$1" != -- ]; do settings+=("$1"); done
    launch 2 "${settings[@]}" fabricbench profile -o "$folder" "$@"
}

# rows: each row of the profile in `p`, as "CALL UP-TO PEERS CALLS BYTES".
rows() { "$FB" profile p --format json | jq -r '.calls[] | "\(.call) \(.up_to) \(.peers) \(.calls) \(.bytes)"' | grep -v '^Testall' | sort; }

@test "a profile's counts are exact, threads included, and the program's output and exit code are its own" {
    can_preload
    run -9 --separate-stderr profiled p -- "$TRAFFIC" 9
    [[ $output == "sum 12"* && $stderr != *fabricbench* ]]
    diff <(rows) <(sort <<'END'
Irecv 128 on node 80 8000
Isend 128 on node 80 8000
Irecv 16 on node 80 1280
Isend 16 on node 80 1280
Irecv 0 none 2 0
Waitall null none 90 0
Waitany null none 2 0
Waitsome null none 2 0
Wait null none 4 0
Recv_init null none 2 0
Send_init null none 2 0
Startall null none 10 0
Start (send) 524288 on node 10 3000000
Start (receive) 524288 on node 10 3000000
Request_free null none 4 0
Send 1024 on node 14 14000
Recv 1024 on node 14 14000
Send 0 none 2 0
Ssend 4 on node 1 3
Mprobe null none 1 0
Mrecv 4 on node 1 3
Sendrecv 8192 on node 2 10000
Sendrecv (receive) 8192 on node 2 10000
Allreduce 4 on node 6 24
Ialltoall 64 on node 2 256
Gatherv 32 on node 2 50
Comm_split null none 2 0
Bcast 16 none 2 18
Barrier null on node 2 0
Scatter 2048 on node 2 4000
END
    )
    run -0 "$FB" profile p --format json
    json '.patterns | map("\(.call) \(.size) \(.window) \(.count) \(.strided // false)") |
        contains(["isend 16 40 1 false", "isend 300000 1 5 false", "send-in-turn 1000 1 7 false", "sendrecv 5000 1 1 true", "alltoall 64 1 1 false", "scatter 2000 1 1 false"])'
    json '.calls[] | select(.call == "Isend" and .up_to == 16) | .in_flight == 60.5'
    json '([.patterns[].seconds] | add) <= .mpi_seconds * 1.001 and .carriers[0].transport == "mpi:shm" and all(.carriers[]; .transport != "tcp")'
}

@test "Fortran's calls are counted once, under a script too" {
    can_preload
    "$(dirname "$MPIRUN")/mpif90" --version &>/dev/null || export OMPI_FC=gfortran MPICH_FC=gfortran
    "$(dirname "$MPIRUN")/mpif90" -w "$TOP/tests/tools/known_traffic.f90" -o traffic -Wl,-rpath,"$(dirname "$MPIRUN")/../lib" || skip "this MPI has no Fortran compiler here"
    profiled p -- sh -c './traffic; true'
    diff <(rows) <(printf '%s\n' "Allreduce 128 on node 2 192" "Irecv 128 on node 14 1344" "Isend 128 on node 14 1344" "Waitall null none 14 0")
}

@test "a fall back on tcp opens the summary, and a replay of that profile is proven and weighted" {
    can_preload
    need_ucx
    profiled p "${ON_UCX[@]}" UCX_TLS=tcp,self UCX_RNDV_THRESH=8K -- "$BUILD/tests/stencil" 20 48 >/dev/null
    head -n 1 p/profile-summary.txt | grep -q '^100% of the bytes went over tcp, though all ranks are on one node'
    run -0 "$FB" profile p --format json
    json '.patterns | map("\(.call) \(.size) \(.window) \(.count) \(.transport[0]) \(.sent_as)") | sort ==
        ["allreduce 8 1 2 tcp eager", "isend 18432 2 20 tcp rendezvous"]'
    json '.carriers | length == 1 and (.[0] | .device == "lo" and .bytes / (80 * 18432) >= 1 and .bytes / (80 * 18432) < 1.02)'
    launch 2 fb_replay --profile p --transport tcp "${QUICK[@]}" --output r >/dev/null
    all_valid r 1
    holds r 'kind("pattern") | any(.call == "isend" and .count == 20 and .window == 2) and all(.validated and .transport == ["tcp"])'
    holds r '(runs[0].params.rest + (kind("pattern") | map(.seconds) | add)) / points[0].median - 1 | fabs < 1e-4'
}

@test "every pattern is replayed and validated, on an odd number of ranks and in groups too" {
    CALLS=isend:100:3:1,send:64:2:1:strided,sendrecv:0:1:1:between,isend-in-turn:9K:2:1,send-in-turn:8:1:1,neighbor_alltoall:8:4:1
    for ranks in 3 4; do
        launch $ranks fb_replay --calls $CALLS,barrier:0:1:1,gatherv:7:1:1,reduce:20:2:1,bcast:3:2:1:between "${QUICK[@]}" --output r$ranks >/dev/null
        holds r$ranks '(kind("pattern") | length == 10) and ends[0].status == "ok"'
    done
}

@test "a replay catches wrong data" {
    run -4 faulty 2 "flip" fb_replay --calls isend:100:3:1 "${QUICK[@]}"
    has "wrong data at size 100"
}
