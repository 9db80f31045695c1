#!/usr/bin/env bats
# --command and --profile in the commands that launch, and profiles in those that read.
# shellcheck disable=SC2016
load helpers

STENCIL=$BUILD/tests/stencil

# A program that prints the figure that it is given, after another.
make_program() {
    printf '#!/bin/sh\necho "rate: 1 rate: 77"\necho "rate: 5, rate: ${RATE?}"\nexit ${CODE:-0}\n' >program
    chmod +x program
}

@test "a command's figure is gated, in the direction that is asked for" {
    make_program
    run -1 --separate-stderr "$FB" gate --command ./program --figure 'rate: ([0-9.]+)' --env RATE=100 --env RATE=120 -o a --format json
    json '.verdict == "slower" and (.rows | length == 1 and (.[0] | .base == 100 and .new == 120)) and (.what_ran | any(contains("could not be profiled")))'
    json '.next_steps[0] | contains("--command=./program") and contains("--figure=")'
    run -0 "$FB" gate --command ./program --figure 'rate: ([0-9.]+)' --higher-is-better --env RATE=100 --env RATE=120 -o b
    run -2 "$FB" gate --command ./program --figure 'rate: ([0-9.]+)' --env RATE=100 --env RATE=120 -o b
    has "holds the results of another command"
}

@test "a command that fails or prints no figure is a failure, and no fast run" {
    make_program
    run -1 "$FB" gate --command ./program --env RATE=1 --env CODE=0 --env CODE=3 -o a
    has FAILED
    run -1 "$FB" gate --command ./program --figure ', rate: ([0-9.]+)$' --env RATE=1 --env RATE=none -o b
    has "printed no line that matches --figure"
    run -6 "$FB" run --command ./program --figure 'rate: ([0-9.]+)' --env RATE=0 --launches 1 -o c
    has "no number above 0"
    run -3 "$FB" run --command ./program --env RATE=1 --transport tcp --launches 1 -o e
    has "left no profile"
    run -2 "$FB" run --command './program > out' -o f
    for bad in 'rate: \d+' 'rate' '(rate'; do run -2 "$FB" run --command ./program --figure "$bad" -o d; done
}

@test "tune and bisect search with a command" {
    make_program
    echo 'benchmarks: ["latency -m 8:8 -i 1 -x 0"]' >held.yaml
    run -0 --separate-stderr "$FB" tune --command 'sh -c "echo time: ${T:-10}"' --figure 'time: (.*)' --env T=20 --env T=x --hold held.yaml -o t --format json
    json '.verdict == "keep the defaults" and (.candidates | map({(.name): [.mean, .failed]}) | add | .["T=20"] == [0.5, false] and .["T=x"][1])'
    need_ucx
    for name in 1 2 3 4; do
        mkdir -p "ucx$name/lib"
        ln -s "$("$BIN/fabricbench-mpi" --stack | jq -r .ucx_path)"/libuc[mpst].so.0 "ucx$name/lib/"
        sides+=(--ucx "v$name=ucx$name")
    done
    printf '#!/bin/sh\ncase $LD_PRELOAD in *ucx[34]/*) echo 20 ;; *) echo 10 ;; esac\n' >program
    run -0 "$FB" bisect --command ./program --figure '^([0-9]+)$' "${sides[@]}" -o b
    has "FOUND: v3 is the first bad"
}

@test "a command is profiled, so that its transport is proven and its calls compared" {
    need_ucx
    no_sanitizers "the profiler would be preloaded into a plain program"
    PATH=$(dirname "$(command -v "$MPIRUN")"):$PATH
    "$FB" run --command "$STENCIL 20 48" -n 2 --transport tcp --transport shm --launches 1 -o r
    cat r/0*.jsonl >all
    holds all 'runs | map(.transport.used | any(. == "tcp")) | sort == [false, true]'
    run --separate-stderr "$FB" compare r --by transport --format json
    json '.rows[0].communication | .base > 0 and (.patterns | any(.pattern == "2 x isend of 18K"))'
    "$FB" report r -o r.html
    grep -q 'Profile of stencil.*' r.html
    run -0 "$FB" plot r
    has "where a rank's time in MPI goes"
    run -3 "$FB" run --command "env UCX_TLS=sm,self $STENCIL 20 48" -n 2 --transport tcp --launches 1 -o wrong
    has "--transport tcp was asked for, but the command sent data over"
}

@test "a gate replays a profile on its ranks and transport, and weighs each call by its count" {
    need_ucx
    run -0 "$FB" gate --profile "$FIXTURES/profile" --env A=1 --env A=2 --dry-run
    matches '-np? 2 .*fb_replay --calls=isend:18432:2:5000,allreduce:8:1:500 --rest=0\.[0-9]+ --transport=tcp'
    known 2 replay --calls send-in-turn:8:1:1000,send-in-turn:1M:1:10 --rest 2
    # Rank 1's calls cost twice rank 0's, so a round trip takes three of these on average.
    holds known '(points[0].mean - 2) / (3 * (1000 * 10.08 + 10 * 10495.76) / 1e6) - 1 | fabs < 0.001'
}

@test "what is no profile is refused, with the reason" {
    mkdir empty
    run -2 "$FB" profile empty
    has "holds no profile"
    head -n 4 "$FIXTURES"/profile/*.jsonl >cut.jsonl
    run -2 "$FB" gate --profile cut.jsonl --env A=1 --env A=2 -o g
    has "no whole profile"
    run -2 "$FB" profile -o p -- mpirun -np 2 true
    has "the launcher comes first"
    run -7 "$FB" profile -o p -- sh -c 'exit 7'
    [ -z "$output" ]
}

@test "one-sided data is named by what carried it, and a profile of little else gives no verdict" {
    need_ucx
    only_on openmpi4
    no_sanitizers "the profiler would be preloaded into a plain program"
    launch 2 OMPI_MCA_pml=ucx OMPI_MCA_pml_ucx_tls=any OMPI_MCA_pml_ucx_devices=any UCX_TLS=tcp,self OMPI_MCA_osc=sm \
        fabricbench profile -o p -- "$BIN/fb_put_bw" --no-probe -m 1M:1M -i 2 -x 0 >/dev/null
    run -0 "$FB" profile p --format json
    json '.carriers[0].transport == "mpi:shm" and (.patterns[] | select(.call == "put") | .peers == "on node" and .transport == ["mpi:shm"])'
    sed 's/"call":"isend"/"call":"put"/' "$FIXTURES"/profile/*.jsonl >puts.jsonl
    run -2 "$FB" gate --profile puts.jsonl --env A=1 --env A=2 -o g
    has "cannot be replayed"
    run -0 launch 2 fb_replay --profile puts.jsonl "${QUICK[@]}"
    has "Warning: the replay covers only"
}

@test "compare tells more calls from slower ones" {
    jq -c 'if .call == "isend" then .count *= 4 | .seconds *= 4 else . end | .run += "x"' "$FIXTURES"/profile/*.jsonl >more.jsonl
    run "$FB" compare "$FIXTURES/profile" more.jsonl
    has "2 x isend of 18K comes 4 times as often, and each takes 1 times as long"
}
