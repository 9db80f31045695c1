#!/usr/bin/env bats
# Sides of several options, the upgrade plan and its page. The gates run on the clock of known_costs.c.
# shellcheck disable=SC2016
load helpers

KNOWN=(--env "LD_PRELOAD=$BUILD/tests/known_costs.so")

setup() {
    cd "$BATS_TEST_TMPDIR" || return
    need_two_cores
}

@test "the upgrade plan goes on past a slowdown, names gains, and gives each loss a command that runs" {
    need_ucx
    printf '# tuned\nexport SMALL_COST=50\nLARGE_COST=120\n' >'new <1>.sh'
    run -1 --separate-stderr "$FB" gate latency bcast --plan upgrade "${KNOWN[@]}" --side old= --side "new<b>=--env-file 'new <1>.sh' --env LARGE_COST=200" \
        --format json -o out -- -m 8,1K
    json '.verdict == "slower" and .undecided == 0 and (.rows | length == 8 and (map(.transport) | unique == ["shm", "tcp"]) and
        all(.verdict == if .size == 8 then "faster" else "slower" end))'
    json '(.what_ran | any(startswith("tcp was loopback"))) and (.next_steps | length == 4) and (.summary[0] | test("1K: 2.0x slower"))'
    read -ra step <<<"$(jq -r '.next_steps[] | select(test("tune bcast --transport=tcp"))' <<<"$output")"
    # A decided row is not timed again, and an undecided one no longer than it needs.
    cat out/*.jsonl >all
    holds all 'points | (map(select(.size == 8)) | length) < (map(select(.size == 1024)) | length) and all(.slices <= 3)'
    [ "$(grep -o 'class="slower"' out/report.html | wc -l) $(grep -o 'class="faster"' out/report.html | wc -l)" = "4 4" ]
    grep -q 'new&lt;b&gt; against old' out/report.html
    run ! grep -q '<b>' out/report.html
    run -0 "$FB" "${step[1]}" --dry-run "${step[@]:2}"
    matches 'SMALL_COST=50 LARGE_COST=200 .*fb_bcast --sizes=1K --transport=tcp'
    run -1 --separate-stderr "$FB" compare out --format json
    json '.base == "old" and (.rows | length == 8)'
}

@test "the upgrade plan goes on without a benchmark that fails, and says on which side it did" {
    need_ucx
    gate() {
        "$FB" gate latency bw allreduce --plan upgrade --env "LD_PRELOAD=$BUILD/tests/mpi_faults.so" --within 1ms "$@" -- -m 8:8
    }
    run -1 gate --transport shm --env=FAULT={none,wrong-op} -o new
    has "FAILED: wrong-op against none: 0 of 2 rows"
    has "Failed: allreduce over shm, wrong-op: wrong data"
    run -4 gate --transport shm --env=FAULT={wrong-op,none} -o base
    run -3 gate --transport dc --env=A={1,2} -o named
    # Wrong data is said even where the base runs nothing at all.
    run "$FB" gate latency allreduce --plan upgrade --env "LD_PRELOAD=$BUILD/tests/mpi_faults.so" --within 1ms --transport shm \
        --env=FAULT={crash-init,"kill,wrong-op"} -o both -- -m 8:8
    ((status))
    has "allreduce over shm, kill,wrong-op: wrong data"
}

@test "a side takes one of each option, and sides that are alike are refused" {
    run -3 "$FB" gate --side a= --side b= -o out
    has "the sides do not differ"
    A=1 run -3 "$FB" gate --side a= --side 'b=--env A=1 --api mpi' -o out
    printf 'A=1\nB=1\n' >first && echo B=2 >second
    run -0 "$FB" run latency barrier --env-file first --env-file second --env A=3 --launches 1 --dry-run -- --sizes 8
    [ "$(count ' B=2 A=3 ') $(count ' B=')" = "2 2" ]
    echo 'A=$HOME' >expands
    for options in "--env-file expands" "--env-file missing" "--env B=2" "--hosts n1" "latency" "--api mpi --api ucp" "--transport tcp" "--env 'A=1"; do
        run -2 "$FB" gate --env B=1 --transport shm --side a= --side "b=$options" -o out
        has "--side b"
    done
    [ ! -e out ]
    need_ucx
    ucx=$("$BUILD/bin/fabricbench-mpi" --stack | jq -r .ucx_path)
    printf 'side:\n  a: --transport shm\n  b: --transport tcp --ucx %s --build %s\n' "$ucx" "$BUILD" >plan.yaml
    run -0 "$FB" gate latency --plan plan.yaml --dry-run
    matches 'fb_latency --transport=shm.*--label=side=a'
    matches 'LD_PRELOAD=.*libucp.*fb_latency --transport=tcp.*--label=ucx=b'
    run -0 "$FB" run --plan plan.yaml latency --launches 1 -o ran -- -m 8:8 "${QUICK[@]}"
    run --separate-stderr "$FB" compare ran --format json
    json '.base == "a" and (.rows | length == 1)'
    echo 'side: {a: "", b: --env A=1}' >empty.yaml
    run -0 "$FB" gate --plan empty.yaml --dry-run
    run -3 "$FB" gate latency --transport shm --side a= --side 'b=--env A=1 --env UCX_RNDV_TRESH=1' -o typo -- -m 8:8
    has "UCX_RNDV_TRESH did nothing"
    run -7 "$FB" gate latency --transport shm --side a= --side 'b=--env UCX_RNDV_THRESH=1M --env UCX_TCP_TX_SEG_SIZE=16K' --within 1ms -o partly -- -m 8:8
}

@test "a side that sends sooner but loses its overlap is slower" {
    BACKGROUND=1 run -0 "$FB" gate overlap "${KNOWN[@]}" --env=A={1,2} -o out -- -m 1K:1K -i 12 -x 2
    # Alone, the base's message takes 100 / 1.02 us, and the other's 100 / 2.
    for file in out/*.jsonl; do
        jq -cs '.[0].labels.A as $side | .[] | if .overlap then .median = 100 | .mean = 100 | .overlap.percent = {"1": 98, "2": 0}[$side] else . end' "$file" >edited && mv edited "$file"
    done
    BACKGROUND=1 run -1 "$FB" gate overlap "${KNOWN[@]}" --env=A={1,2} -o out -- -m 1K:1K -i 12 -x 2
    has "1K: 48% slower with the same computation, since the overlap fell from 98% to 0%"
}
