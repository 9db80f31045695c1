#!/usr/bin/env bats
# fabricbench health on made-up ports, and its prolog under a real Slurm.
# shellcheck disable=SC2016
load ../e2e/helpers

unset OMPI_MCA_oob_tcp_if_include HYDRA_IFACE

setup() {
    cd "$BATS_TEST_TMPDIR" || return
    "$TOP/scripts/fake-cluster" 1 -- true || skip "namespaces cannot be made here"
}

# on_node SETTINGS COMMAND: on node0, with three ports unless the settings say otherwise.
on_node() { "$TOP/scripts/fake-cluster" 2 -- /run/agent node0 "RAILS=3 $1 $TOP/scripts/fake-ports $2"; }
health() { run "-$1" --separate-stderr on_node "$2" "$FB health --timeout 20 ${*:3}"; }
# The ports' speeds are the processor's here, so they are not held against each other.
problems() { json "[.findings[] | select(.level == \"problem\" and (.detail | test(\"siblings have [0-9]{3}\") | not)) | .check + \": \" + .detail] == $1"; }

@test "each port carries a validated transfer, and each fault gives its one-line reason" {
    run --separate-stderr on_node "" "$FB health --timeout 20 --format json"
    json '.ports | length == 3 and all(.transfer.status == "ok" and .transfer.bandwidth > 0)'
    problems '[]'
    health 0 RAILS=1
    [ "$output" = "healthy: RDMA ports tested: 1, GPUs tested: 0" ]
    health 1 "RAILS=2 DOWN=node0:2"
    [ "$output" = "fabricbench: eth0:2: port is DOWN" ]
    health 1 HALF=node0:3
    has "eth0:3: port runs at 0.1 Gb/s, where its siblings have 0.2"
    health 0 "RAILS=2 DOWN=node0:2 ETHERNET=2"
    has "warning: eth0:2: port is DOWN"
    health 0 "RAILS=1 COUNTER=7"
    has "errors have risen: port_rcv_errors from 0 to 7, symbol_error from 0 to 7 since 20"
    health 0 "RAILS=1 COUNTER=7"
    has "none rose during the check, but there are port_rcv_errors=7"
    printf 'clean_counters: true\ninventory: {ports: {eth0: 0.2 Gb/s}}\n' >rules.yaml
    health 1 "RAILS=1 COUNTER=50000" --rules rules.yaml
    has "from 7 to 50000"
    health 0 "RAILS=1 COUNTER=3" --rules rules.yaml
    health 0 RAILS=1 --state-file "$PWD/rules.yaml"
    grep -q inventory rules.yaml
}

@test "counters that rise or are stuck, too little locked memory and a port that UCX cannot use are problems" {
    run -1 on_node RAILS=1 "sh -c 'ln -sf /sys/devices/virtual/net/lo/statistics/tx_packets /sys/class/infiniband/eth0/ports/1/counters/symbol_error; $FB health --timeout 20'"
    has "eth0:1 counters: errors are rising: symbol_error="
    printf 'clean_counters: true\ninventory: {ports: {eth0: 0.2 Gb/s}}\n' >rules.yaml
    health 1 "RAILS=1 COUNTER=65535" --rules rules.yaml
    has "stuck at its maximum"
    run -1 on_node RAILS=1 "sh -c 'mkdir /sys/class/infiniband_verbs; ulimit -l 64; $FB health --timeout 20 && SLURMD_NODENAME=n $FB health --timeout 20'"
    matches '^healthy'
    has "locked memory: 64K"
    run -1 on_node RAILS=1 "sh -c 'cp -r /sys/class/infiniband/eth0 /sys/class/infiniband/mlx5_9; $FB health --timeout 20'"
    has "mlx5_9:1 transfer: ucp_init failed"
}

@test "management ports drain no node and hide no fault, and nor does a port that UCX cannot drive" {
    health 0 "RAILS=2 ETHERNET=2 NVSWITCH=1 SMI=1 DOWN=node0:1"
    [ "$output" = "healthy: RDMA ports tested: 1, GPUs tested: 0" ]
    health 1 "RAILS=2 ETHERNET=2 NVSWITCH=1 DOWN=node0:2"
    [ "$output" = "fabricbench: eth0:2: port is DOWN" ]
    run -3 on_node RAILS=1 "sh -c 'mv /sys/class/infiniband/eth0 /sys/class/infiniband/hfi1_0; $FB health --timeout 20 --metrics-file m.prom'"
    has "unchecked: RDMA ports tested: 0, GPUs tested: 0; warning: hfi1_0:1 transfer: not tested: ucp_init failed"
    grep -qx 'fabricbench_health_checked 0' m.prom
    health 3 "UCX_RNDV_THRESH=junk" --write-rules partial.yaml
    [ ! -e partial.yaml ]
}

@test "a port that a job is using is not held against its siblings" {
    printf 'inventory: {ports: {"eth0:1": 1 Mb/s}, loopback: 900 GB/s}\n' >rules.yaml
    health 1 "RAILS=1 RATE=0.001" --rules rules.yaml
    run -0 on_node "RAILS=1 RATE=0.001" "sh -c 'ln -s /sys/devices/virtual/net/lo/statistics/tx_bytes /sys/class/infiniband/eth0/ports/1/counters/port_xmit_data; $FB health --timeout 20 --rules rules.yaml'"
    has "in use: 1"
}

@test "an inventory finds what siblings cannot, and excuses a port that has no cable" {
    health 1 "RAILS=2 DOWN=node0:2" --write-rules one.yaml
    sed -i /loopback/d one.yaml
    health 0 "RAILS=2 DOWN=node0:2" --rules one.yaml
    health 1 "RAILS=1 RATE=0.1" --rules one.yaml
    has "where the inventory has 0.2"
    printf 'inventory:\n  - {hosts: "node[0-1]", ports: {"eth0:1": 200 Mb/s, "eth0:2": 200 Mb/s}, gpus: 1, loopback: 900 GB/s}\n' >two.yaml
    health 1 RAILS=1 --rules two.yaml --format json
    json '[.findings[] | select(.level == "problem") | .check] == ["eth0:1 transfer", "eth0:2", "GPUs"]'
    sed -i 's/0-1/5-6/' two.yaml
    health 2 RAILS=1 --rules two.yaml --metrics-file m.prom
    grep -qx 'fabricbench_health_ok 0' m.prom
    health 2 RAILS=1 --write-rules two.yaml
}

@test "a peer shows a slow cable, which loopback cannot" {
    printf 'transport: tcp\nrules: [{benchmark: links, size: 256K, limit: bandwidth >= 200 Mb/s}]\n' >rules.yaml
    peer() { "$TOP/scripts/fake-cluster" 2 --wire "$1" -- /run/agent node0 "$FB health --timeout 20 --rules rules.yaml --peer node1 --format table"; }
    run -0 peer 1gbit
    matches 'ok +link to node1 +\S+ Mb/s meets'
    run -1 peer 80mbit
    matches '^fabricbench: link to node1: \S+ Mb/s fails'
    run -3 "$TOP/scripts/fake-cluster" 2 --dead 1 -- /run/agent node0 "$FB health --timeout 20 --peer node1"
    matches '^unchecked: .*link to node1: not tested|^unchecked: .*and 1 more'
}

@test "the NHC check passes the reason on" {
    printf '#!/bin/bash\ndie() { echo "died $*"; }\n. "%s"\ncheck_fabricbench "%s" --timeout 20\n' "$TOP/examples/fabricbench.nhc" "$FB" >nhc
    run -1 on_node "RAILS=2 DOWN=node0:1" "bash nhc"
    [ "$output" = "died 1 fabricbench: eth0:1: port is DOWN" ]
    run -0 on_node RAILS=1 "bash nhc"
}

@test "neither the NHC check nor the prolog drains a node that could not be checked" {
    printf '#!/bin/sh\necho "${0##*/} $*"\n' | tee logger >scontrol
    printf '#!/bin/sh\n[ $CODE != 137 ] || kill -KILL $$\nexit $CODE\n' >fabricbench
    chmod +x logger scontrol fabricbench
    cp "$TOP/examples/slurm-prolog.sh" .
    echo "PATH=$PWD:$PATH" >fabricbench.conf
    for code in 2 3 127 137; do
        CODE=$code run -0 ./slurm-prolog.sh
        has "health exited with $code"
        lacks drain
        CODE=$code PATH=$PWD:$PATH run -0 bash -c 'die() { echo died; }; . "$0"; check_fabricbench' "$TOP/examples/fabricbench.nhc"
        has "health exited with $code"
        lacks died
    done
}

@test "under Slurm, the prolog drains the node whose port is down, and no other" {
    PATH=$PATH:/usr/sbin
    command -v slurmctld >/dev/null || skip "Slurm is not installed"
    ((EUID == 0)) || skip "Slurm's daemons need root"
    cp "$TOP/examples/slurm-prolog.sh" .
    printf 'PATH=%s:/usr/bin:/bin\nMETRICS=%s/$SLURMD_NODENAME.prom\n' "$BIN" "$PWD" >fabricbench.conf
    printf '#!/bin/sh\nPATH=/usr/bin:/bin RAILS=1 DOWN=node1:1 exec %s %s\n' "$TOP/scripts/fake-ports" "$PWD/slurm-prolog.sh" >prolog
    chmod +x prolog
    MORE_SETTINGS=Prolog=$PWD/prolog run -0 "$TOP/scripts/fake-cluster" 2 -- "$TOP/tests/cluster/with-slurm" 2 \
        bash -c 'srun -w cn0 echo ran; timeout 20 srun -w cn1 echo wrongly; sinfo -h -N -o "%N %T %E"'
    has ran
    lacks wrongly
    matches '^cn1 drain\w+ fabricbench: eth0:1: port is DOWN$'
    matches '^cn0 \w+ none$'
    grep -qx 'fabricbench_port_active{device="eth0:1"} 0' cn1.prom
    ! command -v promtool || promtool check metrics <cn0.prom
}
