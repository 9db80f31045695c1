#!/usr/bin/env bats
# What accept tells its user to do: one step for each fault, with the command for just what failed.
# shellcheck disable=SC2016
load helpers

verdict() { run "-$1" --separate-stderr "$FB" accept --format json "${@:2}"; }
# slow_run BENCHMARK JQ-CHANGE: a run at 9 us, whose record has that change.
slow_run() {
    jq -nc --arg b "$1" --arg id "$*" '({type: "run", format: 1, run: $id, benchmark: $b, api: "mpi", ranks: 2, hosts: ["a1"], transport: {requested: "shm"}} | '"$2"'),
        {type: "point", run: $id, size: 64, metric: "latency", unit: "us", mean: 9, validated: true, transport: ["sysv"]}, {type: "end", run: $id, status: "ok"}'
}

@test "a command has the API, parameters, ranks, settings and labels of the series that failed" {
    while IFS='|' read -r benchmark change command; do
        slow_run "$benchmark" "$change" >r.jsonl
        echo "rules: [{benchmark: $benchmark, limit: latency <= 2 us}]" >rules.yaml
        verdict 1 --rules rules.yaml r.jsonl
        json '.next_steps | map(sub("[^:]*: "; "")) == ["'"$command"'"]'
    done <<'END'
get_latency|.params = {sync: "fence", window_kind: "dynamic"}|fabricbench run get_latency --hosts a1 --transport shm -o NEW -- --sizes 64 --win-options=dynamic --sync-option=fence
latency|.api = "raw"|fabricbench run latency --hosts a1 --transport shm --api raw -o NEW -- --sizes 64
latency|. + {api: "ucp", params: {messages: "am"}}|fabricbench run latency --hosts a1 --transport shm --api ucp -o NEW -- --sizes 64 --messages=am
reduce|. + {ranks: 6, params: {in_place: true}}|fabricbench run reduce --hosts a1 --transport shm --ranks 6 -o NEW -- --sizes 64 --in-place
bcast|. + {labels: {rack: "b", UCX_A: "1"}, settings: {UCX_A: "1", UCX_B: "2"}}|env UCX_B=2 fabricbench run bcast --hosts a1 --transport shm --label rack=b --env UCX_A=1 -o NEW -- --sizes 64
END
}

# pick WORD...: one of them, by bash's seeded generator. It is left in $picked.
pick() { picked=${*:RANDOM % $# + 1:1}; }

@test "the command printed for any cell's record launches that cell" {
    need_ucx
    ucx=$("$BIN/fabricbench-mpi" --stack | jq -r .ucx_path)
    launcher() { "$FB" run --dry-run "$@" 2>/dev/null | grep fb_ | tr ' ' '\n' | sort; }
    RANDOM=7 tried=0
    for _ in {1..30}; do
        pick latency bw allreduce mbw_mr bcast && benchmark=$picked words=("$picked" --transport tcp)
        for choices in '--hosts=h1 --hosts=h1,h2 --hosts=h1,h2,h3 --hosts=h1,h2,h3,h4' '- - --ranks=2 --ranks=6' '- --ppn=1 --ppn=2' '- - --nodes=2' \
            '- --env=UCX_RNDV_THRESH=1k --env=MINE=a,b' '- --label=rack=b' "- --ucx=old=$ucx" '- - --device=lo' '- - --api=ucp'; do
            # shellcheck disable=SC2086
            pick $choices && [[ $picked == - ]] || words+=("$picked")
        done
        line=$("$FB" run --dry-run "${words[@]}" -o out -- --sizes 64 2>/dev/null | grep fb_) || continue
        # The record that this launch would leave. Its labels are axes, but for that of --label.
        jq -nc --arg b "$benchmark" --arg line "$line" --arg ucx "$ucx" '($line | [scan("--label=([^= ]+)=([^ ]+)") | {(.[0]): .[1]}] | add // {}) as $labels |
            ($line | [scan("(h\\d):\\d")[0]]) as $hosts | def flag($f): $line | [scan($f + "([^ ]+)")[0]][0];
            {type: "run", format: 1, run: "r", benchmark: $b, api: (flag("--api=") // "mpi"), ranks: (flag(" -n ") | tonumber), hosts: $hosts, labels: $labels,
             stack: {ucx_path: $ucx}, transport: {requested: "tcp"}, params: {nodes: ($hosts | length), device: flag("--device=")}},
            {type: "end", run: "r", status: "crash"}, {type: "launch", run: "r", outcome: "crash", axes: ($labels | del(.rack))}' >r.jsonl
        verdict 1 r.jsonl
        printed=$(jq -r '.checks[] | select(.name == "every launch ended well").remedies[0] | sub(".*fabricbench run "; "")' <<<"$output")
        echo "${words[*]} gave $printed"
        diff <(launcher "${words[@]}" -o out) <(eval "launcher $printed")
        tried=$((tried + 1))
    done
    ((tried >= 10))
}

@test "a node that fails several checks is one fault with one step, and many like notes are one" {
    "$GENERATE" night 8 1 1 0 | jq -c 'if .src == "n2" or .dst == "n2" then (.mean, .median) *= (if .unit == "us" then 9 else 0.3 end)
        elif .type == "end" then .ports[].errors = {symbol_error: 1} else . end' >r.jsonl
    echo 'rules: [{benchmark: links, limit: bandwidth >= 170 Gb/s}, {benchmark: links, limit: latency <= 3 us}]' >rules.yaml
    verdict 1 --rules rules.yaml r.jsonl
    json '(.findings | map_values(length)) == {n2: 5} and (.next_steps | length) == 1'
    json '.notes == ["error counters rose on mlx5_0:1 of n0: symbol_error=1 (and 7 more like it, on n[1-7])"]'
}

@test "a baseline of many nodes has one rule for each size, which needs every node" {
    "$GENERATE" launches a 1 1 | jq -sc 'range(400) as $n | .[] | .run += "-\($n)" | if .labels then .labels.node = "n\($n)" else . end' >r.jsonl
    "$FB" baseline r.jsonl --per-node -o rules.yaml
    [ "$(grep -c benchmark: rules.yaml)" -eq 23 ]
    verdict 0 --rules rules.yaml r.jsonl
    grep -v -- '-77"' r.jsonl >less.jsonl
    verdict 1 --rules rules.yaml less.jsonl
    json '.checks[0] | (.detail | test("measured at 1 .*on n77")) and (.remedies[0] | test("--hosts n77 --each-node"))'
    sed -i '0,/\("n5": .*\) us/s//\1 parsec/' rules.yaml
    run -2 "$FB" accept --rules rules.yaml r.jsonl
    matches "rules.yaml:\d+: unknown unit 'parsec'"
}
