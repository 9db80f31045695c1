#!/usr/bin/env bats
# What each layer adds, and in which a change lies, from made-up results.
# shellcheck disable=SC2016
load helpers

# side NAME UCT UCP MPI: six launches of each layer with these times at 1M, and 1, 2 and 3 us at 8 bytes.
side() {
    jq -nc --arg side "$1" --argjson times "[$2, $3, $4]" 'range(3) as $layer | range(6) as $launch | "\($side)\($layer)\($launch)" as $id |
        {type: "run", format: 1, run: $id, benchmark: "bw", api: ["uct", "ucp", "mpi"][$layer], ranks: 2, labels: {ucx: $side},
         transport: {requested: "tcp", used: ["tcp"]}, params: {window: 64}},
        (([8, $layer + 1], [1048576, $times[$layer]]) as [$size, $time] |
            {type: "point", run: $id, size: $size, metric: "bandwidth", unit: "MB/s", mean: ($size / $time * (1 + $launch / 1e5)), validated: true}),
        {type: "end", run: $id, status: "ok"}' >"$1.jsonl"
}

@test "the layers' table has what each adds to a message" {
    side old 100 130 135
    run -0 "$FB" plot old.jsonl --kind layers -o layers.svg
    matches 'size +uct +ucp adds +mpi adds +in all +most in'
    matches '1M +100\.0+ +\+30\.00 +\+5\.000 +135\.0 +uct'
    grep -q 'share of mpi' layers.svg
    run -2 "$FB" plot "$FIXTURES/profile" --kind layers
    has "two layers"
}

@test "compare names the lowest layer that explains a change" {
    side old 100 130 135
    side ucp 101 430 436
    side uct 400 430 435
    side mpi 100 130 435
    side better 100 105 110
    for name in ucp uct mpi; do
        run -1 "$FB" compare old.jsonl $name.jsonl --format json
        json ".layers | length == 1 and (.[0] | contains(\"1M: the slowdown lies in $name\"))"
    done
    run -0 "$FB" compare old.jsonl better.jsonl
    has "the gain lies in ucp. At 1M a message's time changed by +0"
}

@test "an unsure top layer leaves the word to the next" {
    side old 100 130 135
    side new 101 430 436
    jq -c 'select(.run | test("new2[1-5]") | not)' new.jsonl >few.jsonl
    run -1 "$FB" compare old.jsonl few.jsonl --format json
    json '.layers | length == 1 and (.[0] | test("ucp tcp.*lies in ucp"))'
}

@test "an option that is not recorded has its usual value, as a side and in a baseline" {
    side usual 100 130 135
    side slow 300 130 135
    jq -c 'select(.run | test("slow0")) | if .type == "run" then .params.send_as = "bcopy" | .labels.ucx = "usual" else . end' slow.jsonl >copied.jsonl
    run -1 "$FB" compare usual.jsonl copied.jsonl --by send_as
    has "SLOWER against auto"
    "$FB" baseline usual.jsonl copied.jsonl >rules.yaml
    run -0 "$FB" accept --rules rules.yaml usual.jsonl copied.jsonl
    grep -v '"run":"usual0' usual.jsonl >upper.jsonl
    run -0 "$FB" plot upper.jsonl copied.jsonl --kind layers -o layers.svg
    has "uct is with send_as=bcopy"
}
