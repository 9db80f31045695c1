#!/usr/bin/env bats
# Other MPIs and launchers on namespace nodes. $BUILD/mpich runs on Intel MPI too, which has MPICH's ABI.
# shellcheck disable=SC2016,SC2030,SC2031,SC2034
load ../e2e/helpers

unset OMPI_MCA_oob_tcp_if_include HYDRA_IFACE
THREE=(latency allreduce links --launches 1 -o out -- --sizes '8,64K' -i 4 -x 1)

cluster() { "$TOP/scripts/fake-cluster" "$@"; }

setup() {
    cd "$BATS_TEST_TMPDIR" || return
    cluster 1 -- true || skip "namespaces cannot be made here"
}

use_mpich_on_libfabric() {
    BIN=$BUILD/mpich/bin FB=$BUILD/mpich/bin/fabricbench
    export MPIR_CVAR_CH4_NETMOD=ofi FI_PROVIDER=tcp FI_TCP_IFACE=eth0 MPIR_CVAR_ENABLE_HEAVY_YIELD=1 MPIR_CVAR_POLLS_BEFORE_YIELD=10
}

use_intel() {
    BIN=$BUILD/mpich/bin FB=$BUILD/mpich/bin/fabricbench
    export I_MPI_ROOT=$DEPS/impi PATH=$DEPS/impi/bin:$PATH LD_LIBRARY_PATH=$DEPS/impi/lib FI_PROVIDER_PATH=$DEPS/impi/lib FI_PROVIDER=tcp FI_TCP_IFACE=eth0 \
        I_MPI_HYDRA_BOOTSTRAP=rsh I_MPI_HYDRA_BOOTSTRAP_EXEC=/run/agent I_MPI_HYDRA_IFACE=br0 I_MPI_WAIT_MODE=1 I_MPI_THREAD_YIELD=2 I_MPI_SPIN_COUNT=1
}

# ran_on_two_nodes TRANSPORT: out has the three benchmarks, all validated and carried by that.
ran_on_two_nodes() {
    cat out/*.jsonl >all
    all_valid all 3
    holds all '(runs | map(.benchmark) | sort) == ["allreduce", "latency", "links"] and (runs | all(.hosts == ["node0", "node1"]))'
    holds all "points | all(.transport == [\"$1\"])"
}

rule_for() { printf 'transport: %s\noutliers: false\nrules: [{benchmark: links, limit: bandwidth >= 0.001 MB/s}, {benchmark: allreduce, limit: latency <= 9 s}]\n' "$1" >rules.yaml; }

names_libfabric() {
    run -0 cluster 2 -- "$FB" run --hosts 'node[0-1]' "${THREE[@]}"
    lacks warning
    ran_on_two_nodes libfabric:tcp
    holds all 'runs | all(.stack.libfabric_provider == "tcp" and .settings.FI_TCP_IFACE == "eth0" and .settings.UCX_NUM_EPS == null)'
    for rule in libfabric:tcp/0 libfabric/0 libfabric:verbs/1 tcp/1; do
        rule_for "${rule%/*}"
        run "-${rule#*/}" "$FB" accept --rules rules.yaml out
    done
    run -3 cluster 2 -- "$FB" run latency --hosts 'node[0-1]' --transport tcp --launches 1 -o asked
    has "--transport tcp is for UCX, but the MPI sent"
    run -3 cluster 2 -- "$FB" run latency --hosts 'node[0-1]' --device eth0 --launches 1 -o device
    has "--device eth0 is for UCX"
    run -3 cluster 2 -- "$FB" run latency --hosts 'node[0-1]' --transport libfabric:cxi --launches 1 -o absent
    has "libfabric finds no such provider"
    run -3 cluster 2 -- "$FB" gate latency --hosts 'node[0-1]' --ucx "a=$DEPS/ucx/1.22.0" --ucx "b=$DEPS/mpich" -o gate -- -m 8:8 "${QUICK[@]}"
    has "--ucx did nothing"
    run -0 cluster 2 -- /run/agent node0 "HYDRA_IFACE=eth0 I_MPI_HYDRA_IFACE=eth0 $FB health --timeout 20 --peer node1 --format table"
    matches 'ok +link to node1'
    run -0 cluster 2 -- env -u UCX_NET_DEVICES "$FB" doctor --hosts 'node[0-1]'
    has "on libfabric and not on UCX"
    matches 'ok +launch .* over libfabric:tcp.*libfabric, provider tcp'
}

@test "Intel MPI runs on named hosts, and is said to be on libfabric" {
    use_intel
    names_libfabric
    holds all 'runs | all(.stack.mpi | startswith("Intel"))'
}

@test "so is MPICH, where it is" {
    use_mpich_on_libfabric
    names_libfabric
}

@test "--transport chooses a provider, and compare tells two apart" {
    use_mpich_on_libfabric
    unset MPIR_CVAR_CH4_NETMOD
    FI_SOCKETS_IFACE=eth0 cluster 2 -- "$FB" run latency --hosts 'node[0-1]' --transport=libfabric:{tcp,sockets} --launches 2 -o two -- -m 8:8 "${QUICK[@]}"
    cat two/*.jsonl >all
    holds all 'runs | length == 4 and all(.transport | .used == [.requested])'
    run "$FB" compare two --by transport
    ((status == 0 || status == 7))
    matches 'libfabric:(tcp|sockets)'
    FI_TCP_IFACE=lo run -3 cluster 1 -- "$FB" run latency --hosts node0 --ppn 2 --transport libfabric --launches 1 -o within
    has "it takes an MPI with libfabric, and ranks on different nodes"
}

@test "qualify does not accept libfabric's tcp on nodes that have RDMA ports" {
    use_mpich_on_libfabric
    printf '#!/bin/sh\nwhile [ "${1#-}" != "$1" ]; do shift; done\nnode=$1\nshift\nexec /run/agent $node %s "$@"\n' "$TOP/scripts/fake-ports" >agent && chmod +x agent
    run -1 cluster 2 --wire 800mbit -- env "HYDRA_LAUNCHER_EXEC=$PWD/agent" "$FB" qualify --hosts 'node[0-1]' --ppn 1 --within 1s -o q
    matches 'FAIL .*over libfabric:verbs.* is not proven to be on the required transport'
    lacks "--device each -o"
    sed -i '/^transport:/d; s/within 50% of .* MB/>= 1 MB/' q/rules.yaml
    run -0 "$FB" accept --rules q/rules.yaml q/results
}

@test "under PBS, Intel MPI takes the job's nodes, and places ranks as it is told and not as they were allotted" {
    use_intel
    printf 'node%s\n' 0 0 1 1 2 2 >nodefile
    export PBS_NODEFILE=$PWD/nodefile PBS_ENVIRONMENT=PBS_BATCH PBS_JOBID=1
    cluster 3 -- "$FB" run latency allreduce -n 4 --launches 1 -o out -- -m 8:8 "${QUICK[@]}"
    holds out/*latency.jsonl 'runs[0].hosts == ["node0", "node1"]'
    holds out/*allreduce.jsonl 'runs[0].binding | map(capture("host=(?<h>\\S+)").h) == ["node0", "node0", "node1", "node2"]'
    holds out/*allreduce.jsonl 'points | all(.transport == ["libfabric:tcp", "not-ucx"])'
    echo 'rules: [{benchmark: allreduce, transport: "libfabric:tcp", limit: latency <= 9 s}]' >rules.yaml
    run -0 "$FB" accept --rules rules.yaml out
}

@test "over a real ssh, remote ranks get the settings, and a UCX that only LD_LIBRARY_PATH finds" {
    only_on openmpi4
    ((EUID == 0)) || skip "sshd needs root"
    system=$("$BIN/fabricbench-mpi" --stack | jq -r .ucx_path)
    printf '#!/bin/sh -e\nfor library in %s/libuc[ptsm].so.0; do mount --bind /dev/null "$library"; done\nexec "$@"\n' "$system" >hide-ucx
    chmod +x hide-ucx
    OPENSSH=$DEPS/openssh run -0 cluster 2 -- ./hide-ucx "$TOP/tests/sites/with-sshd" 2 env "LD_LIBRARY_PATH=$DEPS/ucx/1.14.1/lib" UCC_CLS=basic \
        "$FB" run --hosts 'node[0-1]' --transport tcp "${THREE[@]}"
    ran_on_two_nodes tcp
    holds all 'runs | all(.stack.ucx == "1.14.1" and .settings.UCC_CLS == "basic")'
}

# A machine with no mpirun, as a Cray is.
use_mock() {
    mkdir mock
    ln -s "$TOP/tests/sites/mock-launcher" "mock/$1"
    for tool in env bash seq paste echo; do ln -s "$(type -P $tool)" mock; done
    export MOCK_PATH=$PATH
    MPIRUN=$(type -P "$MPIRUN")
}

@test "a mock of PALS, under PBS and under LSF" {
    only_on openmpi4
    use_mock mpiexec
    printf 'node%s\n' 0 0 1 1 >nodefile
    PBS_NODEFILE=$PWD/nodefile cluster 2 -- env PATH="$PWD/mock" "$FB" run --transport tcp "${THREE[@]}"
    ran_on_two_nodes tcp
    LSB_MCPU_HOSTS='node0 2 node1 2' MOCK_IGNORES_HOSTS=node0 run -3 cluster 2 -- env PATH="$PWD/mock" "$FB" run latency --transport tcp --launches 1 -o packed -- -m 8:8 "${QUICK[@]}"
    has "the launcher was told to use 2 nodes, but the ranks ran on 1"
    run -1 "$FB" accept packed
}

@test "a mock of Flux" {
    only_on openmpi4
    use_mock flux
    export FLUX_URI=local:///none MOCK_HOSTS='node[0-1]' PATH=$PWD/mock:$PATH
    cluster 2 -- "$FB" run --transport tcp "${THREE[@]}"
    ran_on_two_nodes tcp
    MOCK_IGNORES_HOSTS=node1,node2 run -3 cluster 3 -- "$FB" run latency --transport tcp --launches 1 -o moved -- -m 8:8 "${QUICK[@]}"
    has "ranks ran on node2, which the launcher was not told to use"
    MOCK_IGNORES_HOSTS=node0 run -3 cluster 2 -- "$FB" run latency --each-node --launches 1 -o each -- -m 8:8 "${QUICK[@]}"
    has "node=node1: ranks ran on node0"
}

@test "Open MPI and both Hydras read the file that a long list of hosts goes in" {
    printf -v domain '.%063d' 1 2 3
    # Their names are long, so that few are needed, and ssh knows each by its first part.
    printf '#!/bin/sh\nwhile [ "${1#-}" != "$1" ]; do shift; done\nnode=${1%%%%.*}\nshift\nexec /run/agent $node "$@"\n' >agent
    printf '#!/bin/sh -e\nsed -E "s/ (node.*)/ \\1%s \\1/" /etc/hosts >hosts\nmount --bind hosts /etc/hosts\nexec "$@"\n' "$domain" >name-nodes
    chmod +x agent name-nodes
    for mpi in true use_mpich_on_libfabric use_intel; do
        $mpi
        rm -f ran
        cluster 22 -- ./name-nodes env "HYDRA_LAUNCHER_EXEC=$PWD/agent" "I_MPI_HYDRA_BOOTSTRAP_EXEC=$PWD/agent" I_MPI_HYDRA_BRANCH_COUNT=0 \
            PATH="$(dirname "$("$BIN/fabricbench-mpi" --stack | jq -r .mpi_path)")/../bin:$PATH" \
            "$FB" soak --command "sh -c 'hostname >>$PWD/ran'" --hosts "node[0-21]$domain" --launches 1 -o "out-$mpi"
        diff <(sort -V ran) <(seq -f 'node%g' 0 21)
    done
    run -0 "$FB" run barrier --hosts "node[0-21]$domain" --launches 1 --dry-run
    has "-machinefile HOSTFILE"
}

@test "a UCX that is linked into the MPI is found" {
    # A stand-in: the MPI's UCP is under a name that we do not know.
    cp -as "$DEPS/mpich/lib" lib
    rm lib/libucp.so* lib/libmpi.so*
    for name in mpi.so.12 ucp.so.0; do sed 's/libucp\.so\.0/libown.so.0/g' "$DEPS/mpich/lib/lib$name" >"lib/lib${name/ucp/own}"; done
    for library in lib/libuc[tsm].so.0 lib/ucx/*.so.0; do cp --remove-destination "$(realpath "$library")" "$library"; done
    BIN=$BUILD/mpich/bin MPIRUN=$DEPS/mpich/bin/mpirun MPI=mpich
    for api in mpi ucp; do
        HYDRA_IFACE=lo launch 2 "LD_LIBRARY_PATH=$PWD/lib" fb_latency --api $api --transport tcp -m 8:8 "${QUICK[@]}" --output $api
        holds $api '(points | all(.transport == ["tcp"])) and (runs[0].stack | (.ucx | test("^1\\.")) and (.libraries | keys | any(test("libown")) and all(test("libucp") | not)))'
    done
}
