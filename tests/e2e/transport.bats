#!/usr/bin/env bats
# Choosing a transport, and the proof of it.
# shellcheck disable=SC2030,SC2031
load helpers

@test "shm reports its lanes and protocols per size, with a floor" {
    export HYDRA_BINDING=core # the floor needs a core for each rank
    need_ucx
    need_two_cores
    run -0 launch 2 fb_latency --transport shm -m 0,8,1M --output r
    matches '^# Transport: (sysv|posix)'
    holds r 'points | map(.protocol) == ["eager", "eager", "rendezvous"] and all(.transport - ["sysv", "posix", "cma", "xpmem", "knem"] == [])'
    holds r 'points | any(.floor > 0) and all(.interval[0] <= .median and .median <= .interval[1] and .p50 <= .p99)'
}

@test "the selection wins over the site's settings, and the header says so" {
    need_ucx
    run -0 launch 2 UCX_TLS=self,sysv MPI_UCX_TLS=self,posix fb_latency --transport tcp -m 8:8
    has "# Transport: tcp on lo; loopback"
    has "replaced UCX_TLS=self,sysv,MPI_UCX_TLS=self,posix"
}

@test "self is one rank sending to itself" {
    need_ucx
    only_on openmpi
    together 1 r "latency bw bibw" --transport self -m 8,1M "${QUICK[@]}"
    holds r 'points | all(.transport == ["self"])'
}

@test "a transport with no device exits 3 once, with no number, and lists what there is" {
    need_ucx
    [ ! -e /sys/class/infiniband ] && [ ! -e /dev/nvidiactl ] || skip "this machine may have such a device"
    for choice in "--transport rc" "--transport cuda_ipc" "--device mlx5_0:1"; do
        # shellcheck disable=SC2086
        run -3 launch 2 fb_latency $choice
        [ "$(count 'is not available.*sysv/memory')" -eq 1 ]
        [ "$(count '^\d')" -eq 0 ]
    done
    run -0 launch 2 fb_latency --transport self,shm,rc -m 8:8
    matches '^8 .* ok +(sysv|posix)'
    has "transport rc is not available"
}

@test "an MPI that did not pick UCX is reported as that, with its own component" {
    run -0 launch 2 OMPI_MCA_pml=ob1 fb_latency -m 1 "${QUICK[@]}"
    matches '^# Transport: not-ucx; the MPI used (pml/ob1|ch4)'
    run -0 launch 2 OMPI_MCA_pml=ob1 fb_put_latency -m 1 "${QUICK[@]}"
    matches '^# Transport: not-ucx; the MPI used (osc/|ch4)'
}

@test "a collective component that bypasses UCX is refused by name" {
    need_ucx
    only_on openmpi4
    run -3 launch 2 OMPI_MCA_coll_sm_priority=100 fb_bcast --transport tcp -m 8:8
    has coll/sm
}

@test "--no-probe says unknown, and warns" {
    need_ucx
    run -0 launch 2 fb_latency --transport shm --no-probe -m 1 "${QUICK[@]}"
    has "# Transport: unknown"
    has "not proven: --no-probe"
}

@test "a transport or device that is named but cannot be shown gives no figure" {
    need_ucx
    only_on mpich
    for choice in "--transport shm" "--device lo"; do
        # shellcheck disable=SC2086
        run -3 launch 2 MPIR_CVAR_CH4_NETMOD=ofi FI_PROVIDER=tcp FI_TCP_IFACE=lo fb_latency $choice -m 8:8 "${QUICK[@]}"
        matches "$choice was asked for, but .*(ch4:ofi|not-ucx)"
        [ "$(count '^\d')" -eq 0 ]
    done
    run -0 launch 2 MPIR_CVAR_CH4_NETMOD=ofi FI_PROVIDER=tcp FI_TCP_IFACE=lo fb_latency --transport shm --no-probe -m 8:8 "${QUICK[@]}"
    has "# Transport: unknown"
}

@test "a device that cannot carry the data is refused, and is no axis of a cell that stays on its node" {
    need_ucx
    run -3 launch 2 fb_latency --device lo --transport shm -m 8:8 "${QUICK[@]}"
    has "--device lo was asked for"
    run -3 launch 2 fb_latency --device lo --api raw -m 8:8 "${QUICK[@]}"
    run -0 "$FB" run latency --transport shm --transport tcp --device lo --launches 1 --dry-run
    [ "$(count '--transport=shm')" -eq 1 ]
    [ "$(count '--device=lo')" -eq 1 ]
}

@test "a user's files of settings are on record as the environment is" {
    mkdir -p home/.openmpi
    printf '# mine\nUCX_RNDV_THRESH = 1\nUCX_RNDV_THRESH=2000\nUCX_ZCOPY_THRESH=1K\n[Other CPUs]\nCPU model = none\nUCX_BCOPY_THRESH=1\n' >ucx.conf
    printf 'UCX_RNDV_THRESH=3\nUCX_MAX_RNDV_RAILS=1\n' >home/ucx.conf
    echo 'mpi_yield_when_idle = 1' >home/.openmpi/mca-params.conf
    HOME=$PWD/home launch 2 UCX_ZCOPY_THRESH=2K fb_latency -m 8:8 "${QUICK[@]}" --output r
    holds r 'runs[0].settings | [.UCX_RNDV_THRESH, .UCX_ZCOPY_THRESH, .UCX_MAX_RNDV_RAILS, .OMPI_MCA_mpi_yield_when_idle, .UCX_BCOPY_THRESH] == ["2000", "2K", "1", "1", null]'
}

@test "a window's locks and fences are not taken for its data" {
    need_ucx
    only_on openmpi
    for sync in flush lock pscw fence; do
        together 2 "$sync" "put_latency put_bw" -s $sync --transport shm --sizes 1,8 "${QUICK[@]}"
        holds "$sync" 'points | all(.sent_as == "short put")'
    done
    together 2 get get_latency --transport shm --sizes 1,8 "${QUICK[@]}"
    holds get 'points | all(.sent_as | test("^(copied|zero-copy) get$"))'
    # Memory that UCX did not allocate is reached by active messages, one for each put.
    together 2 emulated "put_latency get_latency" -w create --transport posix --sizes 8,4K "${QUICK[@]}"
    holds emulated 'points | all(.sent_as == "copied active message")'
}

@test "threads that share a core yield, and are a series of their own" {
    need_two_cores
    export HYDRA_BINDING=core
    run -0 timeout 60 "$MPIRUN" -n 2 taskset -c "$(first_core)" "$BIN/fb_latency_mt" -m 8:8 "${QUICK[@]}" --output shared
    has "threads share a core"
    holds shared '(runs[0] | .shared_cores and .params.method == "yielding") and points[0].validated'
    together 2 own latency_mt -t 1:1 -m 8:8 "${QUICK[@]}"
    holds own 'runs | all(.shared_cores == null and .params.method == null)'
}

@test "plain compare-and-swap runs on whatever component the MPI picks" {
    launch 2 fb_cas_latency --output r
    all_valid r 1
    [[ $MPI == openmpi4 ]] || holds r 'points[0].size == 8'
}

@test "UCP runs under an MPI that is not on UCX" {
    need_ucx
    launch 2 OMPI_MCA_pml=ob1 fb_latency --api ucp --transport posix -m 8:8 "${QUICK[@]}" --output r
    holds r 'runs[0].transport.used == ["posix"]'
}

@test "a weaker thread mode than the pattern needs is refused" {
    need_ucx
    SHIM=ucx run -3 faulty 2 weak-threads fb_latency_mt --api ucp --workers shared -m 1
    has "granted 'serialized'"
}

@test "ranks on one core get a warning and no floor; unbound ranks a warning" {
    only_on openmpi
    need_two_cores
    cpu=$(awk '/Cpus_allowed_list/ { print $2 + 0 }' /proc/self/status)
    run -0 timeout 60 "$MPIRUN" -n 2 --bind-to none taskset -c "$cpu" "$BIN/fb_latency" -m 1 "${QUICK[@]}" --output r
    has "share a core"
    holds r 'points[0].floor == null'
    run -0 timeout 60 "$MPIRUN" -n 2 --bind-to none "$BIN/fb_latency" -m 1 "${QUICK[@]}"
    has "not bound"
}

@test "the component that carries out a collective is always recorded" {
    need_ucx
    only_on openmpi
    together 2 r "bcast ibcast bcast_persistent gatherv neighbor_alltoallw ineighbor_allgather latency" --transport shm -m 8:8 "${QUICK[@]}"
    holds r 'runs[1:] | map(.transport.component) == (["tuned", "libnbc", "libnbc", "basic", "basic", "libnbc"] | map("coll/" + .)) + [null]'
    OMPI_MCA_coll_adapt_priority=100 together 2 adapt "bcast alltoall" --transport shm -m 8:8 "${QUICK[@]}"
    holds adapt 'runs[1:] | map(.transport.component) == ["coll/adapt", "coll/tuned"]'
}

@test "every operation in UCX's table of a transport is counted, or is known to move no data" {
    header=$(grep -o '[^ ]*/include' "$BUILD/settings" | while read -r folder; do ls "$folder/uct/api/tl.h" 2>/dev/null; done | head -1)
    [ -n "$header" ] || skip "this build has no UCX headers"
    # A posted receive is counted where it is sent.
    left='iface_.*|ep_tag_rndv_cancel|ep_pending_(add|purge)|ep_(flush|fence|check|create|connect|disconnect|destroy|get_address|connect_to_ep)|cm_ep_conn_notify'
    sed -n '/^typedef struct uct_iface_ops /,/^}/s/^ .* \([a-z_0-9]*\);.*/\1/p' "$header" | grep -vxE "$left" | sort >declared
    grep -rhoP '^ +X\(\w+, \Kep_\w+' "$TOP/backends/ucx/uct_intercept.c" | sort >counted
    grep -qx ep_tag_rndv_request declared
    diff declared counted
}
