#!/usr/bin/env bats
# NCCL across nodes made of namespaces, on the doubles of NCCL and of the CUDA driver.
load ../e2e/helpers

unset OMPI_MCA_oob_tcp_if_include HYDRA_IFACE
export OMPI_MCA_btl=self,vader,tcp LD_LIBRARY_PATH=$BUILD/tests/nccl:$BUILD/tests/cuda CUDOUBLE_MODEL=1 NCCLDOUBLE_FOLDER=$BATS_RUN_TMPDIR

cluster() { SLOTS=2 LIMIT=300 "$TOP/scripts/fake-cluster" "$1" --wire 800mbit -- "${@:2}"; }

setup() {
    cd "$BATS_TEST_TMPDIR" || return
    [[ -e $BUILD/tests/nccl/libnccl.so.2 ]] || skip "the double of NCCL needs the CUDA Toolkit and nccl.h"
    "$TOP/scripts/fake-cluster" 2 -- true || skip "namespaces cannot be made here"
}

@test "a group for each node stays on NVLink, and one for each rail on the network" {
    for rule in node rail; do
        NCCLDOUBLE_IB=gdr cluster 2 "$FB" run allreduce --api nccl --hosts 'node[0-1]' --ppn 2 --launches 1 -o $rule -- --groups $rule --sizes 8 "${QUICK[@]}"
        cat $rule/*.jsonl >$rule.all
    done
    holds node.all 'runs[0].params.groups == 2 and points[0].transport == ["nccl:p2p"]'
    holds rail.all 'runs[0].params.groups == 2 and (points[0] | .transport == ["nccl:ib"] and .gpudirect and (.loopback | not))'
}

@test "links and the search for slow nodes name the node that NCCL is slow on" {
    export NCCLDOUBLE_SLOW=node2
    cluster 5 "$FB" run links --api nccl --hosts 'node[0-4]' -o links -- --sizes 64K "${QUICK[@]}"
    cluster 5 "$FB" run allreduce --api nccl --hosts 'node[0-4]' --ppn 1 --find-slow --launches 1 -o search -- --sizes 8 "${QUICK[@]}"
    for folder in links search; do
        sed -i 's/"simulated": *true,\?//; s/,}$/}/' $folder/*.jsonl
        run -1 --separate-stderr "$FB" accept $folder --format json
        json '.suspect_nodes == ["node2"]'
    done
}

@test "qualify plans NCCL's stages by the GPUs that it finds" {
    CUDOUBLE_DEVICES=4 run -0 "$FB" qualify --hosts 'node[0-3]' --api nccl --dry-run
    matches 'NCCL within each node +4 '
    has "NCCL on each rail"
    has "NCCL on all GPUs"
    CUDOUBLE_DEVICES=0 run -3 "$FB" qualify --hosts 'node[0-3]' --api nccl --dry-run
    has "needs two GPUs"
}
