#!/usr/bin/env bats
# Device buffers and the GPU benchmarks.
# shellcheck disable=SC2016
load helpers

@test "the driver behaves as the double assumes, and the kernels work" {
    "$BUILD/tests/cuda_contract"
}

@test "UCX's memory hooks are in place" {
    need_aware
    run -0 launch 2 UCX_MEM_LOG_LEVEL=info fb_latency D D --transport cuda_ipc "${SIZES[@]}"
    matches 'installed \d+ on driver API'
}

@test "large messages are proven on cuda_ipc, and small ones marked as staged" {
    need_aware
    for name in latency bw; do
        run -0 launch 2 "osu_$name" --transport cuda_ipc -m 1M:1M "${QUICK[@]}" --output "large-$name" D D
        has "# OSU MPI-CUDA"
        holds "large-$name" 'points | all(.validated and .transport == ["cuda_ipc"] and (.staged | not))'
        moved ipc '. >= 8 * 1048576'
        run -0 launch 2 "osu_$name" --transport cuda_ipc,shm -m 64:64 "${QUICK[@]}" --output "small-$name" D D
        all_valid "small-$name" 1
        # With a window of sends outstanding, newer UCX sends even small ones by rendezvous.
        if holds "small-$name" 'points[0].staged' >/dev/null; then moved ipc '. == 0'; else moved ipc '. > 0'; fi
    done
    holds small-latency 'points[0].staged'
    holds large-bw 'runs[0] | (.gpus | length == 2 and all(.uuid and .pci and .name and .numa)) and .stack.cuda_driver'
}

@test "allreduce and tcp are valid, and staged" {
    need_aware
    run -0 launch 2 osu_allreduce -d cuda --transport cuda_ipc,shm -T mpi_float "${SIZES[@]}" --output r
    moved ipc '. == 0'
    run -0 launch 2 osu_latency --transport tcp "${SIZES[@]}" --output r D D
    moved ipc '. == 0'
    holds r 'points | length == 4 and all(.validated and .staged)'
}

@test "collectives, one-sided operations, mixed places and UCP take device buffers" {
    need_aware
    together 2 collectives "bcast alltoall allgatherv ibcast" -d cuda --transport cuda_ipc,shm "${SIZES[@]}"
    together 2 one-sided "put_latency get_latency" D D --transport cuda_ipc,shm "${SIZES[@]}"
    together 2 mixed "latency bibw" H D --transport cuda_ipc,shm "${SIZES[@]}"
    together 2 managed latency M M --transport cuda_ipc,shm "${SIZES[@]}"
    together 2 ucp "latency bw put_latency" --api ucp -d cuda --transport cuda_ipc,shm "${SIZES[@]}"
    launch 3 fb_links -d cuda --transport cuda_ipc,shm --retests 0 "${QUICK[@]}" --output links
    all_valid links 1
}

@test "churn mixes all allocators, and a stream sends from buffers of its own" {
    need_aware
    together 2 churn gpu_churn --transport cuda_ipc,shm "${SIZES[@]}"
    holds churn 'points | all(.staged)'
    together 2 malloc gpu_churn --allocator malloc --transport cuda_ipc,shm --sizes 1M "${QUICK[@]}"
    holds malloc 'points[0] | (.staged | not) and (.transport | index("cuda_ipc"))'
    together 2 stream stream_latency --transport cuda_ipc "${SIZES[@]}"
    holds stream 'runs[0].params.method == "stream synchronisation" and (points[1].staged | not)'
}

@test "where cuda_ipc cannot be used, or the MPI would crash, it exits 3 and says why" {
    need_aware
    run -3 launch 2 fb_latency --transport cuda_ipc --allocator managed "${SIZES[@]}"
    has "--allocator malloc"
    run -3 launch 2 OMPI_MCA_opal_cuda_support=0 fb_allreduce -d cuda "${SIZES[@]}"
    has "not CUDA-aware"
    run -3 launch 2 UCX_TLS=self,sm OMPI_MCA_pml=ucx OMPI_MCA_pml_ucx_tls=any OMPI_MCA_pml_ucx_devices=any fb_latency D D
    has "no cuda_copy"
    run -3 launch 2 fb_d2d_bw --allocator async
    run -3 launch 2 fb_d2d_bw --gpu 0,99
}

@test "bare IPC copies work by engine and by kernel, on one GPU too, and close before they free" {
    for engine in copy kernel; do
        run -0 launch 2 fb_d2d_latency --with d2d_bw --with d2d_bibw --engine $engine "${SIZES[@]}" --output $engine
        all_valid $engine 3
        moved freed_early '. == 0'
        moved live '. == 0'
    done
    together 2 same d2d_bw --gpu 0 "${SIZES[@]}"
    holds same 'runs[0].params.same_gpu'
}

@test "the matrix covers every pair and the host" {
    for engine in copy kernel; do
        launch 1 fb_gpu_matrix --engine $engine -m 1M "${QUICK[@]}" --output $engine
        holds $engine '((runs[0].gpus | length) + 1) as $n | points | length == 2 * ($n * $n - 1) and all(.validated)'
    done
}

@test "the matrix makes a heat map" {
    command -v gnuplot >/dev/null || skip "gnuplot is not installed"
    launch 1 fb_gpu_matrix -m 1M "${QUICK[@]}" --output copy
    "$FB" plot copy -o matrix.svg
    grep -q gpu0 matrix.svg
}

@test "results on the double are marked as simulated, and GPUs with no peer access as that" {
    on_double
    run -0 launch 1 CUDOUBLE_NO_PEER=1 fb_gpu_matrix --engine kernel -m 4K "${QUICK[@]}" --output r
    has "# SIMULATED"
    matches 'gpu0 +gpu1 .* staged .*peer-access=no'
    holds r 'runs[0].simulated'
    run -3 launch 2 CUDOUBLE_NO_PEER=1 fb_d2d_bw
    need_aware
    run -3 launch 2 CUDOUBLE_NO_PEER=1 fb_bw --transport cuda_ipc "${SIZES[@]}"
    has "no peer access"
}

@test "corruption gives exit 4" {
    on_double
    need_aware
    for command in "2 CUDOUBLE_CORRUPT=1 fb_d2d_bw" "1 CUDOUBLE_CORRUPT=1 fb_gpu_matrix" "1 CUDOUBLE_CORRUPT=1 fb_gpu_concurrent" \
 "2 CUDOUBLE_CORRUPT=1 fb_latency --transport cuda_ipc" \
        "2 CUDOUBLE_CORRUPT=1 fb_gpu_churn --transport cuda_ipc,shm" "2 CUDOUBLE_CORRUPT=1 fb_stream_latency --transport cuda_ipc"; do
        # shellcheck disable=SC2086
        run -4 launch $command "${SIZES[@]}"
        has "wrong data"
    done
    run -4 launch 1 CUDOUBLE_CORRUPT=3 fb_gpu_load_latency --sizes 4K "${QUICK[@]}"
    has "host to gpu0: wrong data"
    run -4 launch 2 CUDOUBLE_CORRUPT=2 fb_gpu_network --transport tcp --sizes 4K "${QUICK[@]}"
    has "wrong data"
}

@test "a sticky error gives one message and exit 6; a free that blocks, exit 5" {
    on_double
    run -6 launch 2 CUDOUBLE_FAIL=cuMemcpyAsync:5:700 fb_d2d_bibw "${SIZES[@]}"
    [ "$(count 'error: cu')" -eq 1 ]
    has "cuMemcpyAsync failed"
    run -5 launch 2 CUDOUBLE_FAIL=cuMemFree_v2:1:-1 fb_d2d_bw --timeout 2 "${SIZES[@]}"
    has "phase clean-up"
    run -3 launch 2 CUDOUBLE_DEVICES=0 fb_d2d_bw
    has "finds no GPU"
}

@test "compute-sanitizer finds nothing in the kernels" {
    on_hardware
    command -v compute-sanitizer >/dev/null || skip "compute-sanitizer is not installed"
    compute-sanitizer --error-exitcode 1 "$BUILD/tests/cuda_contract" kernel
}

@test "the figures of copies follow their definitions" {
    on_double
    export CUDOUBLE_ELAPSED_MS=2
    known 2 d2d_latency -m 1000:1000 -i 1 -x 0
    every_point .mean 2000
    known 2 "d2d_bw d2d_bibw" -m 1000:1000 -W 4 -i 1 -x 0
    every_point '.mean / if .benchmark == "d2d_bibw" then 2 else 1 end' '4000 / 2000'
    known 1 gpu_matrix -m 1000:1000 -W 4 -i 1 -x 0
    every_point '.mean / if .unit == "us" then 1000 else 1 end' 2
}

@test "the figures of churn and of a stream follow their definitions" {
    need_aware
    known 2 "gpu_churn stream_latency" -m 1000:1000 -i 2 -x 1
    every_point '.mean / if .benchmark == "gpu_churn" then 2 else 1 end' 20
}

@test "health copies to every GPU, and names one that is missing, corrupts or hangs" {
    run --separate-stderr "$FB" health --timeout 60 --format json
    json '.gpus | length > 0 and all(.transfer.status == "ok")'
    printf 'inventory:\n  - {ports: {}, gpus: 99}\n' >rules.yaml
    run -1 "$FB" health --timeout 60 --rules rules.yaml --format table
    has "99"
    [[ -n ${ON_DOUBLE:-} ]] || return 0
    for fault in CUDOUBLE_CORRUPT=2 CUDOUBLE_FAIL=cuDevicePrimaryCtxRetain:1:214 CUDOUBLE_FAIL=cuStreamSynchronize:4:-1; do
        run -1 env "$fault" "$FB" health --timeout 3
        matches 'gpu@0000:e\d:00.0 transfer'
    done
    has "it hung"
}

@test "health drains no node for a GPU that is in use, full or slow to start" {
    on_double
    for busy in CUDOUBLE_IN_USE=1 CUDOUBLE_EXCLUSIVE=1; do
        run -0 --separate-stderr env "$busy" "$FB" health --timeout 60
        has "GPUs tested: 1, in use: 1"
    done
    run -1 env CUDOUBLE_IN_USE=1 CUDOUBLE_ECC=1 "$FB" health --timeout 60
    has "gpu@0000:e1:00.0 counters"
    for full in cuMemAlloc_v2 cuMemHostAlloc cuStreamCreate; do
        run -3 env CUDOUBLE_FAIL=$full:1:2 "$FB" health --timeout 60
        matches "not tested: .*no free memory"
    done
    run -1 env CUDOUBLE_CONTEXT_MS=60000 CUDOUBLE_ECC=1 "$FB" health --timeout 2
    has "gpu@0000:e1:00.0 counters"
    run -1 env CUDOUBLE_FAIL=cuInit:1:-1 CUDOUBLE_LOST=1 "$FB" health --timeout 2
    has "one has left the PCI bus"
    printf 'inventory: {ports: {}, nvlinks: 18}\n' >rules.yaml
    run -3 env CUDOUBLE_NO_NVML=1 "$FB" health --timeout 60 --rules rules.yaml
    printf 'inventory: {ports: {}, gpus: 2}\n' >rules.yaml
    for slow in cuInit cuMemAlloc_v2; do
        run -3 env "CUDOUBLE_FAIL=$slow:1:-1" "$FB" health --timeout 1 --rules rules.yaml
        matches '^unchecked: .*time ran out'
    done
}

@test "health starts eight GPUs at once, and names one by its address" {
    on_double
    # One after another, their contexts alone would take longer than this.
    run --separate-stderr env CUDOUBLE_DEVICES=8 CUDOUBLE_CONTEXT_MS=2000 "$FB" health --timeout 15 --format json
    json '.gpus | length == 8 and all(.transfer.status == "ok")'
    run -1 env CUDOUBLE_DEVICES=8 CUDOUBLE_NARROW=5 CUDA_VISIBLE_DEVICES=5 "$FB" health --timeout 60 --metrics-file m.prom
    has "gpu@0000:e5:00.0 PCIe"
    grep -qx 'fabricbench_gpu_pcie_lanes{device="gpu@0000:e5:00.0"} 8' m.prom
}

@test "each rank has its own GPU under PALS, under Flux, and under a launcher that tells nothing" {
    on_double
    need_aware
    for variable in PALS_LOCAL_RANKID PMI_LOCAL_RANK FLUX_TASK_LOCAL_ID NOTHING; do
        # Reversed, so that the MPI's own order is not taken for the launcher's.
        SLURM_LOCALID=0 timeout 60 "$MPIRUN" -n 2 bash -c 'export $0=$((1 - OMPI_COMM_WORLD_LOCAL_RANK)); unset "${!OMPI_COMM_WORLD_@}"; exec "$@"' $variable \
            "$BIN/fb_latency" -d cuda --transport cuda_ipc --sizes 1M -i 2 -x 1 --output $variable
        all_valid $variable 1
        holds $variable "runs[0].gpus | map(.ordinal) == if \"$variable\" == \"NOTHING\" then [0, 1] else [1, 0] end"
    done
}

@test "a driver that fails or finds no GPU is no reason to measure the host" {
    on_double
    for fault in CUDOUBLE_FAIL=cuInit:1:802 CUDOUBLE_DEVICES=0; do
        run -3 launch 2 "$fault" osu_bw D D
        lacks "HOST figures"
    done
    run -2 launch 2 fb_latency --with gpu_churn -m 8:8 "${QUICK[@]}"
    has "--with gpu_churn needs a GPU"
}

@test "ranks that share a GPU are warned of, and meet only a rule that asks for it" {
    need_aware
    run -0 launch 3 fb_bcast --gpu 0 "${SIZES[@]}" --output r
    has "ranks share a GPU"
    jq -c 'del(.simulated)' r >real.jsonl
    echo 'rules: [{benchmark: bcast, limit: latency <= 10 s}]' >rules.yaml
    run -1 "$FB" accept --rules rules.yaml real.jsonl
    has "from ranks that share a GPU"
    echo 'rules: [{benchmark: bcast, where: {same_gpu: true}, limit: latency <= 10 s}]' >rules.yaml
    "$FB" accept --rules rules.yaml real.jsonl
    run -0 launch 2 fb_latency H D --gpu 0 "${SIZES[@]}"
    lacks "share a GPU"
}

@test "a bounce buffer is marked, though cuda_ipc or another pair's cuda_ipc is in the route" {
    need_aware
    on_double
    export UCX_RNDV_FRAG_MEM_TYPES=cuda UCX_CUDA_COPY_ASYNC_MEM_TYPE=cuda UCX_RNDV_FRAG_ALLOC_COUNT=host:4,cuda:4
    for memory in "--allocator async" "--allocator vmm" "H D"; do
        # shellcheck disable=SC2086
        together 2 "${memory##* }" bw $memory --transport cuda_ipc,shm --sizes 1M -W 2 "${QUICK[@]}"
        holds "${memory##* }" 'points | all(.staged and (.transport | index("cuda_ipc")))'
    done
    unset UCX_RNDV_FRAG_MEM_TYPES
    # GPUs 0 and 1 cannot reach each other, but a GPU reaches itself.
    run -0 launch 4 CUDOUBLE_NO_PEER=1 fb_mbw_mr --gpu 0,0,0,1 --transport cuda_ipc,shm --sizes 1M -W 2 "${QUICK[@]}" --output pairs
    holds pairs 'points | all(.staged and (.transport | index("cuda_ipc")))'
}

@test "every GPU has a row for the network, which says if GPUDirect is missing" {
    need_aware
    run -0 launch 4 CUDOUBLE_DEVICES=4 fb_gpu_network --transport tcp --sizes 64K "${QUICK[@]}" --output r
    has "without GPUDirect RDMA"
    [[ -z ${ON_DOUBLE:-} ]] || lacks "without a rank"
    holds r 'runs[0].transport.no_gpudirect and (points | length == 4 and all(.validated and .staged and .mean > 0))'
    holds r '(points | map(.src) | sort) == (points | map(.dst) | sort)'
    [[ -z ${ON_DOUBLE:-} ]] || holds r 'points | map(.src) | unique | length == 4'
    run -2 "$BIN/fb_gpu_network" --transport cuda_ipc
    if [[ $("$BIN/fabricbench-mpi" --stack devices | jq '.ports | any(.state == "ACTIVE")') == true ]]; then
        launch 2 fb_gpu_network --transport rc "${QUICK[@]}" --output rdma >&3
        all_valid rdma 1
    else
        run -3 launch 2 fb_gpu_network
        has "needs an active RDMA port"
    fi
}

@test "a rule on network paths names the pair of GPUs that is slow, and no GPU is left out in silence" {
    on_double
    need_aware
    launch 4 CUDOUBLE_DEVICES=4 fb_gpu_network --transport tcp --sizes 4K "${QUICK[@]}" --output r
    echo 'rules: [{benchmark: gpu_network, path: network, where: {nodes: 1}, limit: bandwidth >= 1 GB/s}]' >rules.yaml
    with_figures() { jq -c 'del(.simulated) | if .type == "point" then .mean = '"$1"' | del(.line_rate_share) else . end' r >real.jsonl; }
    with_figures 1100
    "$FB" accept --rules rules.yaml real.jsonl
    with_figures '(if .src | endswith("gpu3") then 900 else 1100 end)'
    run -1 --separate-stderr "$FB" accept --rules rules.yaml --format json real.jsonl
    json '.suspect_gpus == [] and (.suspect_gpu_links | map(.dst.gpu)) == ["gpu3"]'
    json '.checks[0].remedies[0] | test("--ppn 4")'
    run -0 launch 2 CUDOUBLE_DEVICES=4 fb_gpu_network --transport tcp --sizes 4K "${QUICK[@]}"
    has "GPUs without a rank are not measured, and a node has 4 GPUs"
}

@test "a rank that is bound far from its GPU is warned of" {
    on_double
    need_aware
    need_two_cores
    run -0 launch 2 CUDOUBLE_NUMA=999 fb_latency H D --sizes 8 "${QUICK[@]}"
    has "rank 0 is bound to another NUMA node than its GPU"
}

@test "gdr_copy stays in a chosen transport" {
    on_double
    need_aware
    SHIM=ucx faulty 2 gdr-copy fb_latency -d cuda --transport shm --sizes 8 "${QUICK[@]}" --output r
    holds r 'runs[0].settings.UCX_TLS | test("gdr_copy")'
}

@test "device buffers that the MPI or UCX would touch from the host give exit 3" {
    need_aware
    for mode in none reloc; do
        run launch 2 UCX_MEM_CUDA_HOOK_MODE=$mode fb_bw --transport cuda_ipc "${SIZES[@]}"
        # A real driver's address ranges may be known to UCX without its hooks.
        [[ $status == 0 && -z ${ON_DOUBLE:-} ]] || { [ "$status" -eq 3 ] && has "UCX_MEMTYPE_CACHE=n"; }
    done
    launch 2 UCX_MEM_CUDA_HOOK_MODE=none UCX_MEMTYPE_CACHE=n fb_bw --transport cuda_ipc "${SIZES[@]}"
    only_on openmpi
    run -3 launch 2 fb_iallreduce -d cuda --assume-cuda-aware "${SIZES[@]}"
    has "touched a device buffer from the host"
}

@test "a progress thread has the GPU's context" {
    need_aware
    run -0 launch 2 fb_bw --api ucp --progress-thread --transport cuda_ipc --sizes 1M -W 8 -i 20 -x 1
    moved contextless '. == 0'
}

@test "under Slurm's binding of GPUs to tasks the advice is Slurm's, and the GPUs are told apart" {
    on_double
    need_aware
    export CUDOUBLE_ONE_PER_TASK=1 SLURM_TRES_PER_TASK=gres/gpu=1
    for command in fb_d2d_bw "fb_bw --transport cuda_ipc"; do
        # shellcheck disable=SC2086
        run -3 launch 2 $command "${SIZES[@]}"
        has "--gres-flags=allow-task-sharing"
    done
    together 2 r latency -d cuda --transport tcp "${SIZES[@]}"
    holds r '(runs[0].params.same_gpu | not) and (kind("gpu") | map(.device) | unique) == ["gpu0", "gpu1"]'
}

@test "the GPU tests fail if all of them are skipped" {
    on_double
    run -1 env CUDOUBLE_DEVICES=0 MUST_RUN=1 "$TOP/tests/run" "$TOP/tests/gpu/every_allocator.bats"
    has "0 passed, 0 failed, 1 skipped"
}
