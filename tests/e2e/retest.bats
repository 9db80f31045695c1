#!/usr/bin/env bats
# What a retest runs under, and what it then replaces. On this machine alone; tests/cluster has more nodes.
# shellcheck disable=SC2016
load helpers

# A night that fails its rules, since its figures are made slow afterwards.
setup() {
    cd "$BATS_TEST_TMPDIR" || return
    echo 'rules: [{benchmark: latency, limit: latency <= 10 s}]' >rules.yaml
    UCX_RNDV_THRESH=64 "$FB" run latency --each-node --hosts localhost --launches 1 -o out -- -m 8:8 "${QUICK[@]}"
    slow out/0*.jsonl
}

edit() { jq -c "$2" "$1" >edited && mv edited "$1"; }
slow() { edit "$1" 'if .type == "point" then .mean = 2e7 | .median = 2e7 else . end'; }
verdict() { run "-$1" "$FB" accept --rules rules.yaml out; }

@test "a retest runs with the settings of the night, and one under others replaces nothing" {
    UCX_ZCOPY_THRESH=1 run -0 "$FB" retest out --rules rules.yaml
    has "no UCX_ZCOPY_THRESH, UCX_RNDV_THRESH=64"
    holds out/retest-1/0*.jsonl 'runs[0].settings | .UCX_RNDV_THRESH == "64" and .UCX_ZCOPY_THRESH == null'
    cp -r out sound
    # The launcher's doing, which only the ranks know of.
    edit out/retest-1/0*.jsonl 'del(.settings.UCX_RNDV_THRESH)'
    verdict 1
    has "it ran with UCX_RNDV_THRESH unset where it was 64"
    slow out/retest-1/0*.jsonl
    run -0 "$FB" retest out --rules rules.yaml
    rm -r out/retest-2*
    # The shell's, for a launch that left no settings of its own.
    cp -r sound/. out
    edit out/0*.jsonl 'del(.settings)'
    verdict 0
    edit out/retest-1/plan.json '.inherited.OMPI_MCA_pml = "ob1"'
    verdict 1
    has "it ran with OMPI_MCA_pml ob1 where it was unset"
}

@test "a retest replaces the launches that it found, whatever the clocks said, and no later ones" {
    edit out/0*.jsonl 'if .time then .time = "2100-01-01T00:00:00Z" else . end'
    run -0 "$FB" retest out --rules rules.yaml
    cp -r out sound
    edit out/0*.jsonl 'if .time then .time = "2001-01-01T00:00:00Z" else . end'
    verdict 1
    has "the launch of 2001-01-01T00:00:00Z is not known to have come before it"
    # A stored retest has only its time to go by.
    edit out/retest-1.json 'del(.launches_before)'
    verdict 0
    cp sound/0*.jsonl out
    verdict 1
    has "the launch of 2100-01-01T00:00:00Z is not known to have come before it; retest again"
    edit out/retest-1.json '.time = "2099-01-01T00:00:00Z"'
    run -0 --separate-stderr "$FB" retest out --rules rules.yaml --format json
    json '.retests | map(.number) == [1, 2]'
}
