#!/usr/bin/env bats
# A strict verdict must not refuse a sound cluster.
load ../e2e/helpers

unset OMPI_MCA_oob_tcp_if_include HYDRA_IFACE

# tally NIGHTS LEAST COMMAND: it gets the night's number, and must succeed at least this often.
tally() {
    local accepted=0
    for night in $(seq "$1"); do
        if "$3" "$night" >verdict; then accepted=$((accepted + 1)); else grep FAIL verdict >&3 || true; fi
    done
    echo "# $accepted of $1 accepted" >&3
    ((accepted >= $2))
}

@test "256 simulated nodes with 1% of first attempts disturbed are accepted in 95 of 100 nights" {
    { echo "nodes: 256"; cat "$FIXTURES/night-rules.yaml"; } >rules.yaml
    # shellcheck disable=SC2016
    seq 100 | xargs -n 1 -P "$(nproc)" sh -c '"$0" night 256 1 "$2" 0.01 | "$1" accept --rules rules.yaml - >"verdict.$2"; echo $? >"status.$2"' "$GENERATE" "$FB"
    simulated() { cat "verdict.$1" && [ "$(<"status.$1")" = 0 ]; }
    tally 100 95 simulated
}

@test "a sound fake cluster is accepted in 9 of 10 live runs" {
    only_on openmpi4 # for its fork agent, which goes before every rank
    "$TOP/scripts/fake-cluster" 2 -- true || skip "namespaces cannot be made here"
    export OMPI_MCA_orte_fork_agent=$TOP/scripts/fake-ports RATE=0.4
    cat >rules.yaml <<'END'
transport: tcp
hosts: node[0-3]
nodes: 4
coverage: 100%
ports: each
clean_counters: true
rules:
  - {benchmark: links, limit: bandwidth >= 50% of line rate}
  - {benchmark: allreduce, size: 8, limit: latency <= 50 ms}
END
    live() {
        "$TOP/scripts/fake-cluster" 4 --wire 400mbit -- env -u UCX_NET_DEVICES "$FB" run 'links --serial -m 256K -W 2' 'allreduce -m 8:8' --hosts 'node[0-3]' \
            --transport tcp --launches 1 -o "$1" && "$FB" accept --rules rules.yaml "$1"
    }
    tally 10 9 live
}

@test "the commands that failed checks name supply what is missing" {
    cluster() { PATH=$BIN:$PATH "$TOP/scripts/fake-cluster" 4 -- "$@"; }
    cluster true || skip "namespaces cannot be made here"
    cat >rules.yaml <<'END'
transport: tcp
nodes: 4
coverage: 100%
outliers: false
rules:
  - {benchmark: links, size: 64K, limit: bandwidth >= 1 kB/s}
  - {benchmark: allreduce, size: "8:16", limit: latency <= 1 s}
  - {benchmark: barrier, limit: latency <= 1 s}
END
    cluster "$FB" run 'links --rounds 1 --retests 0 -m 64K' --hosts 'node[0-3]' --transport tcp -o out/links
    cluster "$FB" run 'allreduce -m 8:8 -T mpi_double' --hosts 'node[0-1]' --transport tcp --launches 1 -o out/small
    run -1 "$FB" accept --rules rules.yaml out --format json
    json '.checks[:3] | all(.passed | not)'
    jq -r '[.checks[:3][].remedies[] | sub(".*: "; "")] | unique[]' <<<"$output" |
        awk '{ sub("-o MORE", "--launches 1 -o out/" NR); print $0, /run links/ ? "--retests 0" : "" }' | tee supply
    cluster sh -e supply </dev/null
    run -0 "$FB" accept --rules rules.yaml out
}
