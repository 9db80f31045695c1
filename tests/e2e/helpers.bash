# shellcheck shell=bash disable=SC2016,SC2034,SC2154
# What the bats suites share. BUILD and MPIRUN come from make.
bats_require_minimum_version 1.5.0

BIN=$BUILD/bin
FB=$BIN/fabricbench
GENERATE=$BUILD/tests/generate
TOP=$(cd "$(dirname "${BASH_SOURCE[0]}")/../.." && pwd)
FIXTURES=$TOP/tests/fixtures
QUICK=(-i 2 -x 1)

case $("$MPIRUN" --version 2>&1) in
*HYDRA*) MPI=mpich ;;
*"Open MPI) "[1-4].* | *OpenRTE*) MPI=openmpi4 ;;
*) MPI=openmpi5 ;;
esac

# Whatever the site has set, and whatever job this runs in, stays out of the tests.
unset "${!UCX_@}" "${!SLURM_@}" "${!OMPI_MCA_@}" "${!PBS_@}" "${!LSB_@}" "${!FLUX_@}" "${!FI_@}"
export UCX_NET_DEVICES=lo OMPI_ALLOW_RUN_AS_ROOT=1 OMPI_ALLOW_RUN_AS_ROOT_CONFIRM=1 OMPI_MCA_mtl=^ofi
case $MPI in
openmpi4) export OMPI_MCA_oob_tcp_if_include=lo OMPI_MCA_btl=self,vader OMPI_MCA_odls_base_sigkill_timeout=0 ;;
openmpi5) export OMPI_MCA_btl=self,sm ;;
# MPICH spins, which takes minutes when ranks share cores. Its shared-memory collectives never yield.
mpich) export HYDRA_IFACE=lo MPIR_CVAR_ENABLE_HEAVY_YIELD=1 MPIR_CVAR_POLLS_BEFORE_YIELD=10 MPIR_CVAR_POSIX_NUM_COLLS_THRESHOLD=1000000000 ;;
esac
export XDG_STATE_HOME=${BATS_TEST_TMPDIR:-$BATS_RUN_TMPDIR}/state
export ASAN_OPTIONS=verify_asan_link_order=0:handle_segv=0:allow_user_segv_handler=1:exitcode=99

setup() {
    cd "$BATS_TEST_TMPDIR" || return
}

# launch RANKS [NAME=VALUE]... PROGRAM ARGUMENT...
launch() {
    local ranks=$1 settings=() flags=()
    shift
    while [[ $1 == *=* ]]; do
        settings+=("$1")
        shift
    done
    if [[ $MPI != mpich ]] && ((ranks > 2 || $(nproc) < 2)); then flags=(--oversubscribe); fi
    timeout -k 5 "${LIMIT:-120}" "$MPIRUN" "${flags[@]}" -n "$ranks" env "${settings[@]}" "$BIN/$1" "${@:2}" </dev/null
}

# faulty RANKS FAULT [NAME=VALUE]... PROGRAM ARGUMENT...
faulty() {
    launch "$1" "LD_PRELOAD=$BUILD/tests/${SHIM:-mpi}_faults.so" "FAULT=$2" "${@:3}"
}

# has TEXT: the last run's output contains it. lacks is the opposite, and matches takes a Perl pattern.
has() { [[ $output == *"$1"* ]] || { echo "missing: $1"; return 1; }; }
lacks() { [[ $output != *"$1"* ]] || { echo "unwanted: $1"; return 1; }; }
matches() { grep -aqP -- "$1" <<<"$output" || { echo "no match: $1"; return 1; }; }
count() { grep -acP -- "$1" <<<"$output" || true; }

# eventually COMMAND...: it succeeds within 20 seconds.
eventually() {
    for _ in {1..400}; do "$@" && return; sleep 0.05; done
    echo "never true: $*" && return 1
}
has_ended() { ! grep -qs '^State:.[^Z]' "/proc/$1/status"; }

# holds FILE JQ-TEST: `runs`, `points` and `ends` are the file's records.
holds() {
    jq -es 'def kind(t): map(select(.type == t)); def runs: kind("run"); def points: kind("point"); def ends: kind("end"); '"$2" "$1" >/dev/null ||
        { echo "false: $2"; head -c 3000 "$1"; return 1; }
}

# json JQ-TEST: about the last run's output.
json() { jq -e "$1" <<<"$output" >/dev/null || { echo "false: $1"; return 1; }; }

# All runs of the file ended well with validated points, and there are this many.
all_valid() { holds "$1" "(ends | length == $2 and all(.status == \"ok\")) and (points | length > 0 and all(.validated))"; }

# names FILTER: the benchmarks whose line of `fabricbench list` matches.
names() { "$FB" list | awk "NR > 1 && ($1) { print \$1 }"; }

# together RANKS FILE NAMES ARGUMENT...: runs them all in one launch.
together() {
    local all
    read -ra all <<<"${3//$'\n'/ }"
    launch "$1" "fb_${all[0]}" "${all[@]/#/--with=}" --output "$2" "${@:4}" >/dev/null
    all_valid "$2" $((${#all[@]} + 1))
}

need_ucx() {
    "$BIN/fabricbench-mpi" --stack devices | jq -e '.mpi_has_ucx and (.lanes | length > 0)' >/dev/null || skip "this MPI or this build has no UCX"
}
first_core() { taskset -pc $$ | grep -oP ': \K\d+'; }
need_two_cores() { (($(nproc) >= 2)) || skip "it needs two cores"; }
only_on() { [[ $MPI == "$1"* ]] || skip "it needs $1"; }
need_namespaces() { unshare --user --map-root-user --mount --ipc true 2>/dev/null || skip "private namespaces cannot be made here"; }
no_sanitizers() { ! grep -q fsanitize "$BUILD/settings" || skip "$1"; }

# known RANKS NAMES ARGUMENT...: runs them in one launch on the clock of known_costs.c, or of the double that CLOCK names, into the file `known`.
known() {
    local all rest
    read -ra all <<<"${2//$'\n'/ }"
    rest=("${all[@]:1}")
    rm -f known
    launch "$1" "LD_PRELOAD=$BUILD/tests/${CLOCK:-known_costs}.so" "fb_${all[0]}" "${rest[@]/#/--with=}" --output known "${@:3}" >/dev/null
    holds known "(runs | map(.benchmark) | unique | length) == ${#all[@]}"
    all_valid known "$(grep -c '"type": *"run"' known)"
}

# every_point JQ-VALUES EXPECTED: those values of the points in `known`, of which there are some, are all within 0.1% of it.
every_point() {
    holds known '(runs | map({(.run): {benchmark, params}}) | add) as $runs | [points[] | . + $runs[.run] | '"$1"'] |
        length > 0 and all(. / ('"$2"') - 1 | fabs < 0.001)'
}

# figures_of PATTERN [SIZE]: JQ-VALUES for every_point, of the benchmarks with such a name.
figures_of() { echo "select((.benchmark | test(\"$1\")) and .size == ${2:-.size}) | .mean, .median"; }
