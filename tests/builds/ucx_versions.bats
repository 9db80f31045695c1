#!/usr/bin/env bats
# One binary on several UCX releases.
# shellcheck disable=SC2016
load ../e2e/helpers

UCX=$DEPS/ucx

@test "MPI and UCP run and are proven on every release from 1.12, without a rebuild" {
    only_on openmpi4
    flags=()
    for version in 1.12.1 1.13.1 1.14.1 1.18.1 1.22.0; do flags+=(--ucx "$version=$UCX/$version"); done
    "$FB" run latency bw put_latency barrier --share-launch --api mpi --api ucp --transport shm --transport tcp "${flags[@]}" --launches 1 -o out -- -m 8,1M "${QUICK[@]}"
    cat out/*.jsonl >all
    all_valid all 80
    holds all 'runs | all(.stack.ucx == .labels.ucx and (.stack.libraries | length >= 4 and all(length > 0)))'
    holds all 'runs | all(.transport | if .requested == "tcp" then .used == ["tcp"] else .used - ["sysv", "posix", "cma"] == [] end)'
    run "$FB" compare out --by ucx
    has "UCX configure flags only in"
}

@test "so does UCT, whose workers differ between them" {
    only_on openmpi4
    flags=()
    for version in 1.12.1 1.14.1 1.18.1 1.22.0; do flags+=(--ucx "$version=$UCX/$version"); done
    # cma moves data only when the worker is driven.
    "$FB" run latency put_latency get_latency --share-launch --api uct --transport cma,tcp "${flags[@]}" --launches 1 -o out -- -m 8,1M "${QUICK[@]}"
    cat out/*.jsonl >all
    all_valid all 12
    holds all 'runs | all(.stack.ucx == .labels.ucx)'
    holds all 'points | map(.transport[0]) | unique == ["cma", "tcp"]'
}

@test "a mix of two installations gives exit 3, never a curve" {
    only_on openmpi4
    # As a source build is: with nothing to stop the site's libraries from coming first.
    mkdir -p "source build/lib"
    cp -L "$UCX/1.13.1/lib/libucp.so.0" "source build/lib"
    run -3 "$FB" run latency --transport shm --ucx "mine=source build" --launches 1 -o out
    has "two UCX installations are mixed"
    run -1 grep '"point"' out/*.jsonl
}

@test "ranks that disagree give exit 3" {
    only_on openmpi4
    run -3 timeout 60 "$MPIRUN" -n 1 "$BIN/fb_barrier" --transport shm : -n 1 env "LD_PRELOAD=$UCX/1.13.1/lib/libucp.so.0" "$BIN/fb_barrier" --transport shm
    has "another UCX"
}
