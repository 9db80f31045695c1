#!/usr/bin/env bats
# Taking turns, the gate, and what the proof and the settings say about a change.
# shellcheck disable=SC2016
load helpers

SHIM_ON=(--env "LD_PRELOAD=$BUILD/tests/mpi_faults.so")
# On the clock of known_costs.c, so that no verdict rests on the machine's speed.
KNOWN=(latency --env "LD_PRELOAD=$BUILD/tests/known_costs.so" --env SIDE=a --env SIDE=b)
ONE_ROW=(-- -m 8:8 -i 12 -x 2)

setup() {
    cd "$BATS_TEST_TMPDIR" || return
    need_two_cores
}

@test "a gate out of time is undecided, goes on from there, and passes a side that is the same" {
    run -7 "$FB" gate "${KNOWN[@]}" --within 1ms -o out "${ONE_ROW[@]}"
    has "UNDECIDED: b against a"
    has "Deciding would take about"
    lacks "error"
    rm out/0001-0002-*
    run -0 --separate-stderr "$FB" gate "${KNOWN[@]}" --format json -o out "${ONE_ROW[@]}"
    json '.verdict == "passed" and .took_turns and .pairs < 12 and (.rows | length == 1 and all(.verdict == "same" and .high < 1.05))'
    ls out/logs/0001-0001-latency.unpaired-*
    cat out/*.jsonl >all
    holds all '(kind("launch") | group_by(.pair.id) | all(length == 2 and all(.pair.took_turns))) and (points | all(.validated and .slices == 12))'

    UCX_RNDV_THRESH=0 run -2 "$FB" gate "${KNOWN[@]}" -o out "${ONE_ROW[@]}"
    has "UCX_RNDV_THRESH was unset"
    run -2 "$FB" gate "${KNOWN[@]}" --timeout 99 -o out "${ONE_ROW[@]}"
    has "differs at --timeout"

    # Rare stalls raise the means alone.
    cp -r out stalls
    for file in stalls/*-0002-*.jsonl; do jq -c 'if .median then .mean *= 3 else . end' "$file" >raised && mv raised "$file"; done
    run -1 "$FB" gate "${KNOWN[@]}" -o stalls "${ONE_ROW[@]}"
    has "8: 3.0x slower"
    has "the means are shown and judged"

    # The same launches with one side's figures raised: a gate that resumes them must fail.
    for file in out/*-0002-*.jsonl; do jq -c 'if .median then .median *= 1.5 else . end' "$file" >raised && mv raised "$file"; done
    run -1 "$FB" gate "${KNOWN[@]}" --format markdown -o out "${ONE_ROW[@]}"
    has "**SLOWER: b against a"
    has "8: 1.5x slower"
    run -1 --separate-stderr "$FB" compare out --by SIDE --format json
    json '.rows[0] | .pairs >= 6 and .verdict == "slower"'
}

@test "a gate whose sides differ in something that did nothing does not pass" {
    run -3 "$FB" gate latency --env LD_PRELOAD= --env "LD_PRELOAD=$PWD/none.so" -o preload "${ONE_ROW[@]}"
    has "none.so could not be loaded"
    run -2 "$FB" gate latency --transport shm --env A=1 --env A=2 -o twice -- --transport tcp
    run -3 "$FB" gate latency --side old= --side 'new=--env UCC_TLS=ucp --env UXC_RNDV_THRESH=1' -o prefix "${ONE_ROW[@]}"
    has "UXC_RNDV_THRESH did nothing: the names of those settings start with UCX_"
    run ! grep -r "UCC_TLS did nothing" prefix
    need_ucx
    run -3 "$FB" gate latency --transport shm --env UCX_RNDV_TRESH=1 --env UCX_RNDV_TRESH=2 -o typo "${ONE_ROW[@]}"
    has "did you mean 'UCX_RNDV_THRESH'"
    only_on openmpi
    ucx=$("$BUILD/bin/fabricbench-mpi" --stack | jq -r .ucx_path)
    OMPI_MCA_pml=ob1 run -3 "$FB" gate latency --ucx "a=$ucx" --ucx "b=$ucx" -o bypassed "${ONE_ROW[@]}"
    has "--ucx did nothing"
}

@test "a gate checks what each side loaded and ran" {
    need_ucx
    ucx=$("$BUILD/bin/fabricbench-mpi" --stack | jq -r .ucx_path)
    ln -s "$ucx" link
    run -3 "$FB" gate latency --transport shm --ucx "a=$ucx" --ucx b=link -o folder "${ONE_ROW[@]}"
    has "both sides loaded $ucx/libucp"
    run -3 "$FB" gate latency --build "a=$BUILD" --build "b=$BUILD/bin" -o build "${ONE_ROW[@]}"
    run -3 "$FB" gate latency --transport shm --env=UCX_TCP_TX_SEG_SIZE={8K,16K} -o setting "${ONE_ROW[@]}"
    matches "UCX_TCP_TX_SEG_SIZE did nothing"
    run -3 "$FB" gate latency --transport shm --env=UCX_IB_SL={0,1} -o setting2 "${ONE_ROW[@]}"
    has "UCX_IB_SL did nothing"
    run -3 "$FB" gate latency --transport shm --env=UCX_NET_DEVICES={lo,all} -o devices "${ONE_ROW[@]}"
    run -3 "$FB" gate latency --api raw --env=UCX_RNDV_THRESH={0,auto} -o raw "${ONE_ROW[@]}"
    has "--api raw uses neither"
    run -7 "$FB" gate latency --transport shm --env=UCX_MM_SEG_SIZE={8256,16K} --within 1ms -o used "${ONE_ROW[@]}"
    # With a blank in its name, a prefix is also put in the library path, which these copies need.
    mkdir -p "a copy/lib" && cp -rL "$ucx"/libuc[ptsm].so.0 "$ucx/ucx" "a copy/lib" && cp -r "a copy" "a twin"
    run -7 "$FB" gate latency --transport shm --ucx "a=a copy" --ucx "b=a twin" --within 1ms -o same "${ONE_ROW[@]}"
    has "a and b are the same build of UCX"
}

@test "a gate on a component that ran on neither side is refused, and a change of component is named" {
    only_on openmpi
    run -3 "$FB" gate bcast --env=OMPI_MCA_coll_adapt_priority={0,1} -o idle "${ONE_ROW[@]}"
    has "coll/adapt ran on neither side (they used coll/tuned"
    run -3 "$FB" gate bcast --env=MPIR_CVAR_NOLOCAL={0,1} -o other "${ONE_ROW[@]}"
    has "it is for another MPI"
    run -3 "$FB" gate bcast --env OMPI_MCA_coll_tuned_use_dynamic_rules=1 --env=OMPI_MCA_coll_tuned_dynamic_rules_filename={a,b} -o files "${ONE_ROW[@]}"
    has "a cannot be read"
    # A component that only one side loads has its parameters only there.
    run -7 "$FB" gate bcast --env=OMPI_MCA_pml_monitoring_enable={0,1} --within 1ms -o loaded "${ONE_ROW[@]}"
    run -7 "$FB" gate bcast --env=OMPI_MCA_coll_adapt_priority={0,100} --within 1ms -o changed "${ONE_ROW[@]}"
    matches "the component changed from coll/tuned.* to coll/adapt"
}

@test "a gate leaves out no size and no cell that was asked for" {
    for sizes in "--sizes 8,2M" "-m 8:2M"; do
        # shellcheck disable=SC2086
        run -2 "$FB" gate alltoall --env=A={1,2} -o out -- -M 1M $sizes
        has "needs more than the memory limit of 1M per rank"
    done
    run -2 "$FB" gate alltoall -n 2 -n 4 --env=A={1,2} -o out -- -M 1M --sizes 512K
    run -2 "$FB" gate allreduce --env=A={1,2} -o out -- --sizes 4,8 -T mpi_double
    has "cannot measure sizes such as 4"
    [ ! -e out ]
    run -7 "$FB" gate alltoall --env=A={1,2} --within 1ms -o out -- -M 1M -m 256K: "${QUICK[@]}"
    has "alltoall: sizes over the memory limit of 1M per rank are left out"
}

@test "three sides take turns in a collective and in a second benchmark, and carry their label" {
    run -0 "$FB" run allreduce barrier --share-launch --take-turns --env S=1 --env S=2 --env S=3 --label site=x --launches 1 -o out -- "${QUICK[@]}" -m 8:16
    cat out/*.jsonl >all
    all_valid all 6
    holds all '(kind("launch") | length == 3 and (map(.pair) | all(.took_turns) and (map(.id) | unique | length == 1))) and (runs | all(.labels.site == "x"))'
    run -2 "$FB" run allreduce barrier --share-launch --take-turns --env S=1 --env S=2 --env S=3 --label site=y --launches 1 -o out -- "${QUICK[@]}" -m 8:16
}

@test "a side that dies or hangs fails the gate, frees the other, and leaves nothing behind" {
    mkdir scratch
    for fault in kill:crash block:hang; do
        TMPDIR=$PWD/scratch run -1 "$FB" gate latency "${SHIM_ON[@]}" --env FAULT=none --env "FAULT=${fault%:*}" --timeout 8 --label "test=$PWD" -o "${fault%:*}" "${ONE_ROW[@]}"
        has "FAILED: ${fault%:*} against none"
        lacks "Primary job"
        cat "${fault%:*}"/*.jsonl >all
        holds all "kind(\"launch\") | map(.outcome) == [\"ok\", \"${fault#*:}\"]"
        run ! grep -qas "[t]est=$PWD" /proc/[0-9]*/cmdline
        [ -z "$(find scratch -name 'fabricbench*')" ]
    done
}

@test "sides that cannot run at once alternate, and it is said" {
    printf '#!/bin/sh\nexec flock -o "%s/lock" "%s" -n 2 "$@"\n' "$PWD" "$MPIRUN" >one-at-a-time && chmod +x one-at-a-time
    run -0 "$FB" run latency --take-turns --launcher ./one-at-a-time --env S=1 --env S=2 --timeout 1 --launches 1 -o out "${ONE_ROW[@]}"
    has "the sides cannot take turns, so whole launches alternate"
    cat out/*.jsonl >all
    all_valid all 2
    holds all 'kind("launch") | all(.pair.took_turns == false)'
}

@test "a gate needs one axis with two values, and srun is told to overlap" {
    for sides in "" "--env A=1 --env A=2 --env A=3" "--env A=1 --env A=2 --env B=1 --env B=2" "--env A=1 --env A=2 --threshold 0"; do
        read -ra words <<<"$sides"
        run -2 "$FB" gate "${words[@]}" -o out
    done
    [ ! -e out ]
    run -0 "$FB" gate --env A=1 --env A=2 --launcher srun --hosts n1,n2 --dry-run
    [ "$(count '^srun .*--overlap.*--with=bw.*--turns=')" -eq 2 ]
}

@test "the records say how each size went and where that changes, and which setting did nothing" {
    need_ucx
    run -0 "$FB" run latency --transport shm --env UCX_RNDV_THRESH=20001 --env UCX_RNDV_TRESH=1 --env UCX_MM_SEG_SIZE=8256 --env UCX_LOG_LEVEL=info \
        --launches 1 -o out -- --sizes 8,16K,64K "${QUICK[@]}"
    has "UCX_RNDV_TRESH did nothing"
    has "did you mean 'UCX_RNDV_THRESH'"
    grep -q 'UCX  INFO' out/logs/*.log
    holds out/*.jsonl '(runs[0].idle_settings | length == 1) and (points | map(.sent_as) |
        .[0:2] == ["eager, short active message", "eager, copied active message in 2 fragments"] and (.[2] | startswith("rendezvous")))'
    holds out/*.jsonl 'runs[0].switches | map(select((.from | startswith("eager")) and (.to | startswith("rendezvous"))) | .size) == [20001]'
}

@test "an algorithm of Open MPI's that is chosen without dynamic rules is reported" {
    only_on openmpi
    run -0 "$FB" run allreduce --env OMPI_MCA_coll_tuned_allreduce_algorithm=3 --env=OMPI_MCA_coll_tuned_use_dynamic_rules={0,1} --launches 1 -o out -- -m 8:8 "${QUICK[@]}"
    has "it needs OMPI_MCA_coll_tuned_use_dynamic_rules=1"
    cat out/*.jsonl >all
    holds all 'runs | map(.idle_settings // [] | length) == [1, 0]'
}
