#!/usr/bin/env bats
# --api nccl, and the programs of OSU and of nccl-tests on it.
# shellcheck disable=SC2016
load helpers

COLLECTIVES="bcast reduce allreduce reduce_scatter reduce_scatter_block gather scatter allgather alltoall sendrecv"
export NCCL_SOCKET_IFNAME=lo PRTE_MCA_hwloc_default_binding_policy=none OMPI_MCA_hwloc_base_binding_policy=none
[[ -z ${ON_DOUBLE:-} ]] || export LD_LIBRARY_PATH=$BUILD/tests/nccl:$LD_LIBRARY_PATH CUDOUBLE_DEVICES=4 CUDOUBLE_STATS=0 \
    NCCLDOUBLE_FOLDER=$BATS_RUN_TMPDIR OMPI_MCA_pml=ob1

need_nccl() {
    [[ -z ${ON_DOUBLE:-} || -e $BUILD/tests/nccl/libnccl.so.2 ]] || skip "the double needs the real nccl.h; set NCCL_INCLUDE"
    [[ -n ${ON_DOUBLE:-} ]] || ! "$BIN/fb_sendrecv" --gpu 1000 2>&1 | grep 'NCCL cannot be loaded' || skip "there is no libnccl.so.2"
}

# nccl RANKS [NAME=VALUE]... PROGRAM ARGUMENT...: like launch. NCCL lets ranks share a GPU if it takes them for different hosts.
nccl() {
    need_nccl
    if (($1 <= $(jq .gpus "$BATS_FILE_TMPDIR/stack"))); then launch "$@"; else apart "$@"; fi
}

# apart: the same, with each rank on a host of its own as far as NCCL knows.
apart() {
    local own=$BATS_TEST_TMPDIR/apart name
    mkdir -p "$own"
    for name in "${@:2}"; do [[ $name == *=* ]] || break; done
    printf '#!/bin/sh\nNCCL_HOSTID=host${OMPI_COMM_WORLD_RANK:-$PMI_RANK} exec "%s" "$@"\n' "$BIN/$name" >"$own/$name"
    chmod +x "$own/$name"
    BIN=$own launch "$@"
}

# all_of RANKS FILE NAMES ARGUMENT...: as `together`, on NCCL.
all_of() {
    local all
    read -ra all <<<"$3"
    nccl "$1" "fb_${all[0]}" --api nccl "${all[@]/#/--with=}" --output "$2" "${@:4}" >/dev/null
    holds "$2" "(runs | map(.benchmark) | unique | length) == ${#all[@]} and (ends | all(.status == \"ok\")) and (points | all(.validated))"
}

# modelled RANKS PROGRAM ARGUMENT...: on the double's clock, into the file `known`.
modelled() {
    rm -f known
    nccl "$1" CUDOUBLE_MODEL=1 "${@:2}" --output known >/dev/null
}

@test "every benchmark gives valid data, however it is queued" {
    all_of 2 pairs "latency bw bibw mbw_mr multi_lat" -m 1,300000 "${QUICK[@]}"
    all_of 2 waiting "latency bw bibw" --enqueue wait -m 1,300000 "${QUICK[@]}"
    all_of 2 graph "latency bw bibw allreduce alltoall hypercube" --enqueue graph -m 8,300000 -i 3 -x 1
    all_of 3 collectives "$COLLECTIVES" -m 4,1000,300004 "${QUICK[@]}"
    holds collectives 'runs | all(.api == "nccl" and (.stack.nccl | test("^2\\.\\d+\\.\\d+$")) and .params.memory == "cuda")'
    holds collectives 'points | map(select(.size > 4)) | all(.transport | length > 0 and all(startswith("nccl:")))'
    all_of 4 in-place "reduce allreduce reduce_scatter gather scatter allgather hypercube" -l --enqueue graph -m 16,300016 "${QUICK[@]}"
    all_of 2 rooted "bcast reduce gather scatter" -k fixed:1 --aggregate 3 -m 4096:4096 "${QUICK[@]}"
    all_of 1 alone "latency bw allreduce alltoall" -m 4096:4096 "${QUICK[@]}"
    holds alone 'points | map(.transport[0]) | unique == ["none", "self"]'
}

@test "reductions are exact in every type and under every operator" {
    run -0 nccl 3 all_reduce_perf -d all -o all -b 400K -e 400K -n 1 -w 0 --output r
    all_valid r 80
    holds r '(runs | map(.params | [.datatype, .op, .in_place]) | unique | length) == 80'
    matches '^ +409600 +204800 +bfloat16 +prod +-1 .* 0 .* 0$'
}

@test "times and bus bandwidths are the model's" {
    on_double
    modelled 4 fb_allreduce --api nccl --with bcast --with allgather --sizes 8,100000
    every_point '.mean / (20 + .size / 1000)' 1
    every_point '.bus_bandwidth * .mean / .size / {allreduce: 1.5, bcast: 1, allgather: 3}[.benchmark]' 1
    modelled 2 fb_allreduce --api nccl --sizes 100000 --aggregate 4 --enqueue graph -i 200
    every_point '.mean, (.size / .bus_bandwidth)' 105
    modelled 2 fb_latency --api nccl --sizes 100000
    every_point .mean 120
    modelled 2 fb_allreduce --api nccl --sizes 1000
    holds known 'points[0] | .converged and (.unsteady | not)'
    modelled 2 fb_bw --api nccl --sizes 100000 -W 8
    every_point .mean '800000 / 840.001'
    modelled 2 fb_bibw --api nccl --sizes 100000 -W 8
    every_point .mean '1600000 / 1620'
    # A launch takes 5 us, which a graph spares.
    modelled 2 NCCLDOUBLE_BASE=1 fb_allreduce --api nccl --sizes 1000 -i 640 --enqueue graph
    holds known 'points[0].mean | . > 1.99 and . < 4.5'
    modelled 2 NCCLDOUBLE_BASE=1 fb_allreduce --api nccl --sizes 1000 -i 640
    holds known 'points[0].mean >= 5'
    nccl 2 NCCLDOUBLE_BASE=5000 fb_allreduce --api nccl --enqueue wait --sizes 8 -i 21 -x 1 --output waited
    holds waited 'points[0].median | . >= 5000 and . < 9900'
}

@test "the proof names the path, the adapter, GPUDirect and each size's algorithm" {
    on_double
    run -0 nccl 2 fb_allreduce --api nccl --sizes 8,64K "${QUICK[@]}" --output within
    holds within 'points | map([.transport[], .sent_as, .staged]) == [["nccl:p2p", "ring/LL", null], ["nccl:p2p", "ring/Simple", null]]'
    matches '^65536 .* nccl:p2p ring/Simple'
    lacks "NCCL INFO"
    nccl 2 NCCL_ALGO=tree fb_allreduce --api nccl --transport shm --sizes 8 "${QUICK[@]}" --output shm
    holds shm '(points[0] | .transport == ["nccl:shm"] and .staged and .sent_as == "tree/LL") and runs[0].settings.NCCL_ALGO == "tree"'
    run -0 apart 2 NCCLDOUBLE_IB=gdr fb_bw --api nccl --transport rc --sizes 64K "${QUICK[@]}" --output direct
    holds direct 'points[0] | .transport == ["nccl:ib"] and .devices == "mlx5_0:1" and .gpudirect and (.staged | not)'
    lacks "without GPUDirect"
    apart 2 NCCLDOUBLE_IB=gdr fb_allreduce --api nccl --transport nccl:ib --sizes 64K "${QUICK[@]}" --output before
    run -0 apart 2 NCCLDOUBLE_IB=1 fb_allreduce --api nccl --transport nccl:ib --sizes 64K "${QUICK[@]}" --output staged
    holds staged 'points[0] | .staged and (.gpudirect | not)'
    has "without GPUDirect RDMA"
    run "$FB" compare before staged
    has "GPUDirect RDMA: not missing in before, missing in staged"
    run -3 nccl 2 NCCLDOUBLE_FAULT=silent fb_allreduce --api nccl --transport cuda_ipc --sizes 8
    has "cannot be shown"
}

@test "a fall back on sockets is said, and is exit 3 if another transport was named" {
    need_nccl
    run -0 apart 2 NCCL_IB_DISABLE=1 all_reduce_perf -b 1M -e 1M -n 2 -w 1 --output r
    has "NCCL fell back on TCP sockets"
    lacks GPUDirect
    echo "$output" >merged.log
    run "$FB" export merged.log
    has network=socket
    [[ -z ${ON_DOUBLE:-} ]] || has simulated
    run "$FB" accept r
    has "NCCL fell back on TCP sockets for allreduce"
    holds r 'points | all(.transport == ["nccl:socket"] and .devices == "lo" and .staged and .loopback)'
    holds r 'points | all(.sent_as | test("^(ring|tree)/(LL|LL128|Simple)$"))'
    run -3 apart 2 NCCL_IB_HCA=none all_reduce_perf -b 1M -e 1M --transport cuda_ipc,rc --output refused
    has "NCCL sent messages of 1M bytes over nccl:socket"
    holds refused 'points == [] and ends[0].status == "unavailable"'
    run -0 apart 2 fb_latency --api nccl --transport tcp --device lo --sizes 8 "${QUICK[@]}"
    lacks "fell back"
    run -3 apart 2 NCCL_NET=IB NCCL_IB_DISABLE=1 fb_latency --api nccl --sizes 8
    matches 'ncclCommInitRank failed: .*IB'
    run -3 nccl 2 fb_latency --api nccl --device nosuch0
    has "neither an active RDMA port nor a network interface"
}

@test "NCCL's log still goes where NCCL_DEBUG sends it" {
    run -0 nccl 2 NCCL_DEBUG=INFO fb_sendrecv --sizes 8 "${QUICK[@]}"
    matches 'NCCL INFO Channel .* via '
    run -0 nccl 2 NCCL_DEBUG=INFO "NCCL_DEBUG_FILE=$PWD/log.%p" fb_sendrecv --sizes 8 "${QUICK[@]}" --output r
    lacks "NCCL INFO"
    (($(grep -l ' via ' log.* | wc -l) == 2))
    holds r '(points[0].transport[0] | startswith("nccl:")) and (runs[0].settings | keys | all(test("DEBUG") | not))'
}

@test "corrupt and lost data are caught" {
    on_double
    for name in latency bw bcast allreduce reduce_scatter allgather alltoall hypercube; do
        run -4 nccl 2 NCCLDOUBLE_FAULT=corrupt "fb_$name" --api nccl --sizes 300000 "${QUICK[@]}"
        has "wrong data at size 300000 on rank 1"
    done
    run -4 nccl 2 NCCLDOUBLE_FAULT=drop fb_allreduce --api nccl -T half --op max --enqueue graph --sizes 64 "${QUICK[@]}"
    has "these bytes never arrived"
    run -4 nccl 2 NCCLDOUBLE_FAULT=corrupt all_reduce_perf -b 64 -e 64 -n 2
    matches '^ +64 +16 +float +sum +-1( +[\d.]+){3} +1( +N/A){4}$'
    has "# Out of bounds values : 1 FAILED"
}

@test "a hang is exit 5, and a lost peer exit 6" {
    on_double
    run -5 nccl 2 NCCLDOUBLE_FAULT=hang fb_allreduce --api nccl --sizes 8 --timeout 2
    has "phase proof, size 8"
    run -6 nccl 2 NCCLDOUBLE_FAULT=remote fb_allreduce --api nccl --sizes 8
    has "Connection closed by remote peer"
}

@test "two ranks on one GPU, no GPU, and an old or missing NCCL are exit 3" {
    need_nccl
    run -3 launch 2 fb_allreduce --api nccl --gpu 0 --sizes 8
    has "NCCL needs a GPU for each rank"
    run -3 launch 1 CUDOUBLE_DEVICES=0 CUDA_VISIBLE_DEVICES= osu_xccl_allreduce
    has "finds no GPU"
    [[ -n ${ON_DOUBLE:-} ]] || return 0
    run -3 launch 1 NCCLDOUBLE_VERSION=21200 all_reduce_perf
    has "older than 2.13"
    mkdir broken && touch broken/libnccl.so.2
    run -3 launch 1 "LD_LIBRARY_PATH=$PWD/broken:$LD_LIBRARY_PATH" all_reduce_perf
    has "NCCL cannot be loaded"
}

# It gets as far as its first call of the CUDA runtime, which does not run on the double.
@test "the real NCCL loads, and its log and its error come through" {
    on_double
    [[ -e $CUDA_HOME/lib64/libnccl.so.2 ]] || skip "the CUDA Toolkit has no libnccl.so.2 beside it"
    run -6 launch 1 "LD_LIBRARY_PATH=$BUILD/tests/cuda:$CUDA_HOME/lib64" NCCL_DEBUG=INFO fb_allreduce --api nccl --output r
    has "NCCL INFO Bootstrap: Using lo"
    matches 'ncclCommInitRank failed: unhandled cuda error.*NCCL last said: Cuda failure'
    holds r 'runs[0].stack.nccl | test("^2\\.")'
}

@test "OSU's programs have OSU's table, which reads back" {
    run -0 --separate-stderr nccl 2 osu_xccl_latency -m 1:2 "${QUICK[@]}" D D
    [[ $(head -3 <<<"$output") == $'# OSU NCCL-CUDA Latency Test v7.4\n# Send Buffer on DEVICE (D) and Receive Buffer on DEVICE (D)\n# Size          Latency (us)' ]]
    run -0 --separate-stderr nccl 2 osu_xccl_allreduce -d cuda -m 4:8 "${QUICK[@]}" --output r
    has $'\n# OSU NCCL-CUDA Allreduce Latency Test v7.4\n# Size       Avg Latency(us)\n4 '
    holds r 'runs[0].params | .enqueue == "wait" and .datatype == "float"'
    echo "$output" >osu.log
    run -0 "$FB" export osu.log@ranks=2
    (($(count 'allreduce,nccl') == 2))
}

@test "nccl-tests' programs have its sizes, counts and table, which reads back" {
    run -0 --separate-stderr nccl 3 all_gather_perf -b 8 -e 4K -f 8 -n 2 -w 1 -d half
    [[ ${lines[0]} =~ ^#\ nccl-tests\ version\ 2[.0-9]+\ nccl-headers=2[0-9]{4}\ nccl-library=2[0-9]{4}$ ]]
    has "# Collective test starting: all_gather_perf"
    (($(count '^#  Rank +[0-2] Group  0 Pid +\d+ on +\S+ device +\d \[\w{4}:\w\w:\w\w\] \S') == 3))
    [[ $(awk '/^ / { printf "%s %s %s %s %s,", $1, $2, $3, $4, $5 }' <<<"$output") == "48 8 half none -1,480 80 half none -1,4080 680 half none -1," ]]
    matches '^# Out of bounds values : 0 OK$'
    echo "$output" >perf.log
    run -0 "$FB" export perf.log
    (($(count 'allgather,nccl.*latency') == 6))
    run -0 --separate-stderr nccl 2 broadcast_perf_mpi -b 1KB -e 3KiB -i 1k -o avg -r all -N 2 -n 2 -w 1 -z 1
    (($(count '^ +\d+ +\d+ +float +none +1 ') == 6))
    run -0 --separate-stderr nccl 2 alltoall_perf -b 1K -e 1K -n 2 -w 1 -G 1
    matches '^ +1024 +128 +float +none +-1( +[\d.]+){3} +0( +[\d.]+){3} +N/A$'
    run -1 nccl 2 NCCL_TESTS_MIN_BW=100000 sendrecv_perf -b 1K -e 1K -n 2 -w 1
    matches '^# Avg bus bandwidth    : \S+ FAILED$'
    run -2 nccl 2 all_reduce_perf -g 2
    has "start a rank for each"
}

@test "nccl-tests' figures are the model's, and -g starts the ranks" {
    on_double
    need_nccl
    run -0 --separate-stderr timeout 60 env CUDOUBLE_MODEL=1 "$BIN/reduce_scatter_perf" -g 4 -b 30 -e 1920000 -f 64000 -n 3
    has "     1920000        120000     float     sum      -1   500.00    3.84    2.88       0   500.00    3.84    2.88       0"
    # The size of 30 moves nothing, and counts as 0.
    has "# Avg bus bandwidth    : 1.44"
    run -3 "$BIN/all_reduce_perf" -g 8
    has "this node shows 4"
}

@test "groups run side by side" {
    run -0 --separate-stderr nccl 4 "NCCL_TESTS_SPLIT=MOD 2" all_gather_perf -b 1K -e 1K -n 2 -w 1 --output r
    matches '^#  Rank  3 Group  1 '
    matches '^ +1024 +128 +float'
    holds r 'runs | all(.ranks == 4 and .params.groups == 2 and .params.grouping == "mod:2")'
    all_valid r 2
    run -2 nccl 3 fb_allreduce --api nccl --groups div:2
    has "groups of 1 to 2 ranks"
}

@test "links measures each pair of GPUs" {
    run -0 nccl 3 fb_links --api nccl --retests 0 --sizes 64K "${QUICK[@]}" --output r
    all_valid r 1
    holds r 'points | length == 9 and all(.transport[0] | startswith("nccl:"))'
}

@test "gate tells NCCL's versions and settings apart, and tune finds the quicker algorithm" {
    on_double
    need_nccl
    export CUDOUBLE_MODEL=1
    local test=(allreduce --api nccl --ranks 2)
    run -1 "$FB" gate "${test[@]}" -o gate --side 'old=--env NCCLDOUBLE_VERSION=22705' --side 'new=--env NCCLDOUBLE_BASE=30' -- --sizes 8
    matches 'NCCL.*2\.27\.5.*2\.28\.9'
    run "$FB" run "${test[@]}" -o idle --launches 1 --env NCCL_ALGOO=tree -- --sizes 8
    grep -rq "NCCL_ALGOO did nothing" idle
    printf 'benchmarks: [allgather]\nflags: --sizes 8\n' >hold.yaml
    run -0 "$FB" tune "${test[@]}" -o tune --hold hold.yaml -- --sizes 8
    grep -q 'NCCL_ALGO=.*tree' tune/tuned.sh
    run -0 "$FB" gate --plan upgrade --api nccl --env A=1 --env A=2 --dry-run
    has fb_sendrecv
    lacks "bind-to core"
}
