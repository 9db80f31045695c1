#!/usr/bin/env bats
# Every benchmark with every allocator gives validated figures, or exit 2 or 3 with a reason.
# shellcheck disable=SC2016
load helpers

# through RANKS ALLOCATOR NAMES FLAG...: runs them in as few launches as can be, since only a refusal
# ends one. Each gets a line in the file `outcomes`.
through() {
    local flags=(--allocator "$2" --sizes '256,128K' -i 1 -x 0 --timeout 60 "${@:4}") name rest=() ended hooks=()
    for name in $3; do
        # What a command line refuses, it refuses with --help too, and with no launch.
        if UCX_MEM_EVENTS=no "$BIN/fb_$name" "${flags[@]}" --help &>said; then rest+=("$name"); else outcome "$name" "$2" $?; fi
    done
    while ((${#rest[@]})); do
        local others=("${rest[@]:1}") status=0
        : >r
        launch "$1" "${hooks[@]}" "fb_${rest[0]}" "${others[@]/#/--with=}" "${flags[@]}" --output r &>said || status=$?
        ended=$(measured "${rest[@]}")
        for name in "${rest[@]:0:ended}"; do echo "$name $2 0" >>outcomes; done
        ((ended == ${#rest[@]} && status == 0)) || outcome "${rest[ended]}" "$2" $status
        rest=("${rest[@]:ended+1}")
        hooks=(UCX_MEM_CUDA_HOOK_MODE=none UCX_MEMTYPE_CACHE=n) # they are slow to install
    done
}

# measured NAME...: how many of them, from the first on, have only good runs in the file `r`. One may have several.
measured() {
    jq -s 'def good: any(.type == "end" and .status == "ok") and (map(select(.type == "point")) | length > 0 and all(.validated));
        (group_by(.run) | map({name: (.[] | select(.type == "run").benchmark), good: good})) as $runs |
        [$ARGS.positional[] as $name | $runs | map(select(.name == $name).good) | length > 0 and all] + [false] | index(false)' r --args "$@"
}

outcome() {
    if [[ $3 != [23] ]] || ! grep -aq 'error: .* .*' said; then
        echo "$1 with $2 gave $3" && cat said
        return 1
    fi
    echo "$*" >>outcomes
}

came() { grep -qx "$1" outcomes || { echo "missing: $1"; grep -v ' 0$' outcomes; return 1; }; }

@test "every benchmark gives a validated figure with every allocator, or says why not" {
    need_aware
    # As --transport would, which not every benchmark takes.
    export OMPI_MCA_pml=ucx OMPI_MCA_osc=ucx OMPI_MCA_pml_ucx_tls=any OMPI_MCA_pml_ucx_devices=any
    export UCX_TLS=self,sm,cuda_copy,cuda_ipc
    alone=$(names '$1 ~ /^gpu_(matrix|concurrent|load_latency)$/')
    # Those that may well be refused come last, so that all the others run in the first launch.
    doubtful='$1 ~ /^(d2d_|i(all)?reduce|(get_)?acc_|fop_|cas_)|reduce.*_persistent/'
    pairs=$(names '$1 !~ /^(gpu_(matrix|concurrent|load_latency|network)|congestion)$/ && $3 != "nccl" && !('"$doubtful)" && names "$doubtful")
    # Side by side, since much of a launch is waiting.
    export OMPI_MCA_mpi_yield_when_idle=1
    for allocator in malloc async vmm managed pinned; do
        (
            mkdir $allocator && cd $allocator
            through 1 $allocator "$alone"
            through 2 $allocator "$pairs"
            through 2 $allocator gpu_network --transport tcp
            through 4 $allocator congestion
        ) 3>&- &
        jobs+=($!)
    done
    for job in "${jobs[@]}"; do wait "$job" || failed=1; done
    [ -z "${failed:-}" ]
    cat ./*/outcomes >outcomes
    for allocator in malloc async vmm managed pinned; do
        diff <(names '$3 != "nccl"' | sort) <(cut -d ' ' -f 1 $allocator/outcomes | sort)
    done
    echo "# $(grep -c ' 0$' outcomes) measured, $(grep -c ' 2$' outcomes) gave exit 2, $(grep -c ' 3$' outcomes) gave exit 3" >&3
    # A refusal of everything would pass the rest.
    for expected in "bw vmm 0" "allreduce async 0" "iallreduce managed 0" "acc_latency pinned 0" "gpu_matrix vmm 0" "gpu_matrix pinned 2" \
        "gpu_network malloc 0" "d2d_bw malloc 0" "d2d_bw async 3"; do
        came "$expected"
    done
    [[ -z ${ON_DOUBLE:-} ]] || for name in iallreduce reduce_persistent acc_latency cas_latency; do came "$name malloc 3"; done
}
