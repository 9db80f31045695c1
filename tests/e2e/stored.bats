#!/usr/bin/env bats
# What users have stored opens whole. Each stored-COMMIT folder was written by that commit's programs, and is never edited.
load helpers

@test "stored results give every figure that their release exported, and meet their rules" {
    for stored in "$FIXTURES"/stored-*; do
        run -0 --separate-stderr "$FB" export "$stored/results"
        columns=$(head -n 1 "$stored/export.csv" | tr , '\n' | wc -l)
        cut -d, -f"1-$columns" <<<"$output" | diff - "$stored/export.csv"
        run -0 "$FB" accept --rules "$stored/rules.yaml" "$stored/results"
    done
}

@test "stored plans give the same cells" {
    for stored in "$FIXTURES"/stored-*; do
        run -0 "$FB" run --plan "$stored/plan.yaml" -o out --dry-run
        has "fb_latency --sizes 8,1K --transport=tcp"
        has "fb_links --sizes 64K --transport=tcp"
    done
}

@test "stored baselines accept their results, and one that does not say that it is for loopback is told how to" {
    run -0 "$FB" accept --rules "$FIXTURES/stored-8a4333e/baseline.yaml" "$FIXTURES/stored-8a4333e/results"
    # Its rules about links read just as those of a whole cluster do, which loopback must not meet.
    stored=$FIXTURES/stored-42fed84
    run -1 "$FB" accept --rules "$stored/baseline.yaml" "$stored/results"
    [ "$(count "^ +FAIL")" = 2 ]
    [ "$(count "^ +FAIL +links.*'where: \{nodes: 1\}' in the rule takes it")" = 2 ]
    has "add 'nodes: 1' to its 'where'"
    sed '/"nodes"/! s/where: {/&nodes: 1, /' "$stored/baseline.yaml" >baseline.yaml
    run -0 "$FB" accept --rules baseline.yaml "$stored/results"
}
