#!/usr/bin/env bats
# Other compilers, toolkits and targets, and the way from an archive to an installed tree.
# shellcheck disable=SC2016
load ../e2e/helpers

build() { MAKEFLAGS='' make -s -C "$TOP" -j"$(nproc)" BUILD="$PWD/b" WERROR=-Werror CFLAGS=-O0 "$@"; }

@test "clang builds it without warnings, and without UCX's headers or CUDA the rest still runs" {
    command -v clang >/dev/null || skip "clang is not installed"
    run -0 build CC=clang UCX_HOME= VERBS_HOME= CUDA_HOME=
    has "Left out, for want of the header of libibverbs"
    has "Left out, for want of UCX's headers"
    has "Left out, for want of the CUDA Toolkit"
    # shellcheck disable=SC2034 # launch reads it
    BIN=$PWD/b/bin
    run -3 launch 2 fb_latency --transport shm -m 1
    has "this build had no UCX headers"
    run -0 launch 2 fb_latency --transport shm --no-probe -m 1
    has "Transport: unknown"
    run -3 launch 2 fb_latency --api ucp
    for api in uct verbs; do
        run -3 "$BIN/fb_latency" --api $api
        has "this build has no --api $api"
    done
    run -3 launch 2 fb_d2d_bw
    build CC=clang
}

@test "it builds with CUDA 12, and the kernels pass ptxas for sm_80 and sm_90" {
    build CUDA_HOME="$DEPS/cuda12" "$PWD/b/bin/fabricbench-mpi"
    grep -q cuda12 b/settings
    for ptxas in "$DEPS/cuda12/bin/ptxas" "$CUDA_HOME/bin/ptxas"; do
        [ -x "$ptxas" ] || continue
        for kernels in "$TOP/benchmarks/gpu/kernels.ptx" "$TOP/harness/memory/patterns.ptx"; do
            "$ptxas" --warning-as-error -arch=sm_80 "$kernels" -o 80.cubin
            "$ptxas" --warning-as-error -arch=sm_90 "$kernels" -o 90.cubin
        done
    done
    [ -s 80.cubin ]
    [ -s 90.cubin ]
}

@test "from the archive, an ordinary user installs, deletes the source, moves the tree, and runs it all" {
    work=$(mktemp -d /tmp/fabricbench-install.XXXXXX)
    chmod 777 "$work"
    build dist
    cp b/fabricbench-*.tar.gz "$work"
    as_user=()
    ((EUID != 0)) || as_user=(setpriv --reuid=65534 --regid=65534 --clear-groups)
    cd "$work"
    run env -i HOME="$work" PATH=/usr/bin:/bin UCX_NET_DEVICES=lo "${as_user[@]}" timeout 300 bash -ec '
        tar -xf fabricbench-*.tar.gz
        cd fabricbench-*/
        make -s -j2 CFLAGS=-O0 install PREFIX=$HOME/first
        make -s CFLAGS=-O0 install DESTDIR=$HOME/staged PREFIX=/opt
        make -s uninstall DESTDIR=$HOME/staged PREFIX=/opt
        cd
        [ -z "$(find staged ! -type d)" ]
        rm -r fabricbench-*
        mv first moved
        mpirun -n 2 --oversubscribe moved/libexec/osu-micro-benchmarks/mpi/pt2pt/osu_latency -m 1
        moved/bin/fabricbench run latency --transport shm --env A=1 --env A=2 --launches 2 -o out -- -m 8
        moved/bin/fabricbench compare out --by A || (($? == 7))
        moved/bin/fabricbench report out -o report.html
        mpirun -n 2 --oversubscribe moved/bin/fabricbench profile -o prof -- moved/bin/fb_latency -m 1 -i 1
        moved/bin/fabricbench profile prof | grep -q send-in-turn
        grep -q "<img" report.html
        [ $(ls moved/libexec/osu-micro-benchmarks/mpi/{*,pt2pt/persistent}/osu_* | wc -l) = 78 ]
        grep -q "transport" moved/share/man/man1/fabricbench-mpi.1'
    cd / && rm -rf "$work"
    [ "$status" -eq 0 ]
}

@test "bootstrap asks for the site's MPI where there are modules" {
    MPICC=no-such-mpicc MODULEPATH=/opt/modules run -3 "$TOP/scripts/bootstrap" demo
    has "module load"
}

@test "the examples of CONTRIBUTING.md need only their own files and a line in a list" {
    cp -r "$TOP"/{Makefile,backends,benchmarks,cli,commands,common,formats,harness,judge,launch,plots,present,profiler,results,scripts,share} .
    mkdir backends/copy
    # A block of C goes to the file that the line before it names. A list's last lines stay last.
    awk '/`[a-z_\/]+\.(c|def)`:$/ { n = split($0, part, "`"); file = part[n - 1] } /^```$/ { inside = 0 }
         inside { print >(file ~ /def$/ ? file ".new" : file) } /^```c$/ { inside = 1 }' "$TOP/CONTRIBUTING.md"
    for added in common/catalog/*.new results/{logs,evidence}/*.new; do
        { grep -v '^#undef' "${added%.new}"; cat "$added"; grep '^#undef' "${added%.new}" || true; } >list
        mv list "${added%.new}"
    done
    TOP=$PWD build
    BIN=$PWD/b/bin FB=$PWD/b/bin/fabricbench

    run -0 "$BIN/fb_ring" --help
    has "--hops N"
    run -0 launch 2 fb_ring --hops 2 -m 8:8 --output ring.jsonl
    matches 'mean\(hops/ms\) .* latency\(us\)'
    holds ring.jsonl 'runs[0].params.hops == 2 and (points | all(.validated) and map(.metric) == ["hop_rate", "latency"])'
    holds ring.jsonl 'points | [.[0].mean * .[1].mean, .[0].p99 * .[1].p99] | all(. / 1000 - 1 | fabs < 1e-4)'
    printf 'rules:\n  - {benchmark: ring, limit: hop_rate >= 0.001 hops/ms}\n' >rules.yaml
    run -0 "$FB" accept --rules rules.yaml ring.jsonl
    "$FB" baseline ring.jsonl >baseline.yaml
    grep -q hops/ms baseline.yaml
    run -0 "$FB" accept --rules baseline.yaml ring.jsonl
    for factor in 1 2; do
        for n in {1..8}; do
            jq -c ".run += \"-$factor-$n\" | if .metric == \"hop_rate\" then (.mean, .median) *= $factor + $n / 1000 else . end" ring.jsonl
        done >"times-$factor.jsonl"
    done
    run -0 "$FB" compare times-1.jsonl times-2.jsonl
    has "1 faster"

    run -0 launch 1 fb_latency --api copy -m 8:8
    matches '^8 .* ok +memcpy'
    launch 1 fb_latency --api copy --overlapping -m 8:8 --output copy.jsonl
    echo 'rules: [{benchmark: latency, where: {overlapping: true}, limit: latency <= 0.000001 us}]' >rules.yaml
    run -1 "$FB" accept --rules rules.yaml copy.jsonl
    matches '--api copy .* --overlapping'
    run -2 launch 1 fb_latency --overlapping
    has "--overlapping needs --api copy"
    run -3 launch 1 fb_latency --api copy --transport self,rc
    run -2 "$BIN/fb_ring" --format osu
    printf 'Now starting the main loop\n  0: 1 bytes 1000 times --> 6.01 Mbps in 1.27 usec\n' >netpipe.log
    run -0 "$FB" export netpipe.log
    has 1.27

    jq -nc '{type: "run", format: 1, run: "r", benchmark: "latency", ranks: 2, hosts: ["n1"], gpus: [{rank: 0}]},
        {type: "point", run: "r", size: 8, metric: "latency", unit: "us", mean: 1, validated: true},
        (range(3) | {type: "gpu", run: "r", host: "n1", device: "gpu\(.)", model: "M", memory_gib: [80, 40, 80][.]}), {type: "end", run: "r", status: "ok"}' >gpus.jsonl
    echo 'rules: [{benchmark: latency, limit: latency <= 2 us}]' >rules.yaml
    run -1 "$FB" accept --rules rules.yaml gpus.jsonl
    matches 'n1/gpu1.*it has 40 GiB, where most of its model have 80'
}
