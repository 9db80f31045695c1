#!/usr/bin/env bats
# From a failed night to an accepted folder, on nodes made of namespaces.
load ../e2e/helpers

unset OMPI_MCA_oob_tcp_if_include HYDRA_IFACE
NIGHT=(run 'links --serial -W 2 --retests 2 --tolerance 50' allreduce --hosts 'node[0-3]' --transport tcp --launches 1 -o out -- --sizes 256K)
RETEST=(retest out --rules rules.yaml)

cluster() { "$TOP/scripts/fake-cluster" "$1" --wire 800mbit "${@:2}"; }

setup() {
    cd "$BATS_TEST_TMPDIR" || return
    cluster 2 -- true || skip "namespaces cannot be made here"
    printf '%s\n' 'hosts: node[0-3]' 'coverage: 100%' 'transport: tcp' 'outliers: false' 'rules:' \
        '  - {benchmark: links, limit: bandwidth >= 200 Mb/s}' '  - {benchmark: allreduce, limit: latency <= 1 s}' >rules.yaml
}

@test "a slow node fails the night and a retest, and after its repair one retest clears it" {
    cluster 4 --slow 2 100mbit -- "$FB" "${NIGHT[@]}"
    sha256sum out/*.json* >before
    run -1 "$FB" accept --rules rules.yaml out
    has "fabricbench retest out --rules=rules.yaml"
    run -1 cluster 4 --slow 2 100mbit -- "$FB" "${RETEST[@]}"
    matches '^ +1 +20\S+ +node2 +not accepted; suspect: node2 '
    run -0 cluster 4 -- "$FB" "${RETEST[@]}"
    has "after 2 retests"
    has "4 of 4 nodes, 6 of 6 links"
    holds out/retest-2/*links.jsonl 'runs[0].focus == ["node2"] and (points | length >= 9 and all(.src == "node2" or .dst == "node2"))'
    sha256sum --check --quiet before
    run -0 --separate-stderr "$FB" accept --rules rules.yaml out --format json
    json '.retests | map([.number, .nodes, .accepted, .superseded_runs]) == [[1, "node2", false, 2], [2, "node2", true, 2]]'
    "$FB" report --rules rules.yaml out -o r.html
    grep -q 'not accepted; suspect: node2.*node2: 3 of its 3 links fail' r.html
    # The failed retest cannot be made to vanish.
    rm -r out/retest-1 out/retest-1.json
    run -1 "$FB" accept --rules rules.yaml out
    has "retest-1.json is missing"
}

@test "a dead node fails the night and a retest, and its replacement is accepted in its place" {
    run -6 cluster 5 --dead 1 -- "$FB" "${NIGHT[@]}"
    run -1 cluster 5 --dead 1 -- "$FB" "${RETEST[@]}"
    has "suspect: node1"
    run -2 "$FB" "${RETEST[@]}" --replace node1=node3
    has "node3 is or was in this cluster"
    run -2 "$FB" "${RETEST[@]}" --replace node1=node9 --replace node1=node4
    has "names node1 twice"
    run -0 cluster 5 --dead 1 -- "$FB" "${RETEST[@]}" --replace node1=node4
    has "node4 replaces node1"
    has "4 of 4 nodes, 6 of 6 links"
}

@test "a slow node's links get a smaller window, and its fault is put down to it" {
    "$TOP/scripts/fake-cluster" 5 --slow 3 200mbit -- "$FB" run links --hosts 'node[0-4]' --transport tcp -o out -- --serial --retests 1 --tolerance 90
    holds out/*links.jsonl '(points | map(select(.metric == "bandwidth" and (.src == "node3" or .dst == "node3"))) | length >= 8 and all(.remark | test("window of [12]$")))
        and (kind("link") | any(.detail | test("as did every link through node3")))'
}

@test "a sweep that is killed with its runner keeps what it measured, through a resume too" {
    printf 'duration: 1s\noutliers: false\nrules: [{benchmark: links, limit: bandwidth >= 1 MB/s}]\n' >rules.yaml
    sweep=("$FB" run links --hosts 'node[0-2]' --transport tcp -o out -- --duration 5m --sizes 64K)
    for sweeps in 1 2; do
        # shellcheck disable=SC2016
        cluster 3 -- bash -c '"${@:2}" & until grep -sq "\"passes\":[1-9]" out/*-$1.unfinished; do sleep 0.2; done; kill -KILL $!' - $sweeps "${sweep[@]}"
    done
    run -0 "$FB" accept --rules rules.yaml out
    has "0001-0001-links-1.unfinished is of a sweep that was stopped"
    has "3 of 3 links"
    matches 'stopped before its end, after .* of 5 min'
    sed -i 's/1s/1h/' rules.yaml
    run -1 "$FB" accept --rules rules.yaml out
    matches 'FAIL +the links were watched for 1 h'
    sed -i 1d rules.yaml
    echo '{"type":"launch","cell":"links tcp","outcome":"ok","axes":{"retest":"1-0"}}' >out/retest.jsonl
    run -1 "$FB" accept --rules rules.yaml out
    matches "FAIL +all that was planned.*was stopped before its end"
}
