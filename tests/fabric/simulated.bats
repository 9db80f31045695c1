#!/usr/bin/env bats
# The real fb_links in SimGrid's virtual time, on fat trees of 4 leaves and 32 nodes that the real OpenSM has routed.
load ../e2e/helpers

unset UCX_NET_DEVICES

setup_file() {
    PATH=$PATH:/usr/sbin
    for tool in smpirun ibsim opensm ibnetdiscover; do command -v $tool >/dev/null || skip "it needs $tool"; done
    need_namespaces
    "$BATS_TEST_DIRNAME/route-fabric" "$BATS_FILE_TMPDIR/1" 4 8 4 2
    "$BATS_TEST_DIRNAME/route-fabric" "$BATS_FILE_TMPDIR/2" 4 8 4
}

# sweep RATIO cover|routes|cables|blind [FAULT]...: into r.jsonl. `files` is what it was told of the fabric.
sweep() {
    local fabric=$BATS_FILE_TMPDIR/$1 cover=()
    files=(--topology "$fabric/ibnetdiscover.txt" --routes "$fabric/dump_fts.txt")
    case $2 in
    cover) cover=(--cover cables) ;;
    cables) files=("${files[@]:0:2}") ;;
    blind) files=() ;;
    esac
    rm -f r.jsonl
    timeout 200 "$BATS_TEST_DIRNAME/simulate.py" run "$fabric" "${@:3}" -- "$BUILD/simulated/bin/fabricbench-mpi" links \
        "${files[@]}" "${cover[@]}" -m 256K -W 4 -i 2 -x 1 --output r.jsonl >sweep.log 2>&1 || { head -5 sweep.log; return 1; }
    printf '%s\n' 'simulated: true' "oversubscription: $1" 'rules: [{benchmark: links, limit: bandwidth >= 20 GB/s}]' >rules.yaml
}

# names_only JQ-VALUE: the verdict's suspects, with a cable as "A B" or, in one direction, "A>B".
names_only() {
    run "-$([[ $1 == '[]' ]] && echo 0 || echo 1)" --separate-stderr "$FB" accept --rules rules.yaml "${files[@]}" r.jsonl --format json
    json '.suspect_switches + .suspect_nodes + .suspect_links + (.suspect_cables | map(.src + (if .one_way then ">" else " " end) + .dst)) | sort == '"$1"
}

@test "sound trees pass, 1:1 and 2:1, whatever is known of them" {
    for ratio in 1 2; do
        for how in cover cables blind; do
            sweep $ratio $how
            names_only '[]'
        done
    done
    json '.simulated and (.fabric | test("4 leaf switches.*inferred"))'
    sed -i 1d rules.yaml
    run -1 "$FB" accept --rules rules.yaml r.jsonl
    matches 'FAIL +the fabric is real'
}

@test "a 2:1 tree fails as 1:1, and nobody is blamed" {
    sweep 2 cover
    sed -i 's/oversubscription: 2/oversubscription: 1/' rules.yaml
    run -1 --separate-stderr "$FB" accept --rules rules.yaml "${files[@]}" r.jsonl --format json
    json '.suspect_switches + .suspect_nodes + .suspect_links + .suspect_cables == []'
}

@test "a slow cable is named, and nothing else" {
    for how in cover routes; do
        sweep 2 $how 'leaf1[10]=6'
        names_only '["leaf1[10] spine1[2]"]'
    done
}

@test "so is one direction of a cable" {
    sweep 2 cover 'leaf1[10]>12'
    names_only '["leaf1[10]>spine1[2]"]'
    sweep 1 cover 'spine1[3]>12'
    names_only '["spine1[3]>leaf1[11]"]'
}

@test "and two cables at once" {
    sweep 2 cover 'leaf1[10]=6' 'leaf3[12]=12'
    names_only '["leaf1[10] spine1[2]", "leaf3[12] spine3[4]"]'
}

@test "and a node, whatever is known of the fabric" {
    for how in cover blind; do
        sweep 2 $how 'n005[1]=6'
        names_only "$([[ $how == blind ]] && echo '["n005"]' || echo '["leaf0[6] n005[1]", "n005"]')"
    done
}

@test "without routes, a slow cable is put down to its leaf" {
    sweep 2 cables 'leaf1[10]=6'
    names_only '["leaf1"]'
}
