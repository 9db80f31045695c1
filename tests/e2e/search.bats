#!/usr/bin/env bats
# bisect and tune. Searches for failures launch a plain command, so they cost next to nothing.
# shellcheck disable=SC2016
load helpers

export GIT_CONFIG_GLOBAL=/dev/null GIT_AUTHOR_NAME=t GIT_AUTHOR_EMAIL=t@example.org GIT_COMMITTER_NAME=t GIT_COMMITTER_EMAIL=t@example.org

# Each commit installs a stand-in for UCX, and beside it the number N: every N-th launch then crashes.
MAKE='echo "$PREFIX" >>"$MADE_LOG" && test ! -e broken && mkdir "$PREFIX/lib" && cp every "$PREFIX/lib" && cp "$EMPTY" "$PREFIX/lib/libucp.so.0"'

# commit TAG [FILE=TEXT]: a FILE with no text is removed.
commit() {
    echo "$1" >"repo/$1.txt"
    if [[ ${2-} == *= ]]; then rm "repo/${2%=}"; elif [[ ${2-} ]]; then echo "${2#*=}" >"repo/${2%=*}"; fi
    git -C repo add -A && git -C repo commit -qm "Commit $1" && git -C repo tag "$1"
}

make_repository() {
    command -v git >/dev/null || skip "it needs git"
    export MADE_LOG=$PWD/built EMPTY=$PWD/empty.so
    cc -shared -x c /dev/null -o "$EMPTY"
    cat >program <<-'END'
		#!/bin/sh
		library=${LD_PRELOAD%%:*}
		read -r every <"${library%/*}/every"
		count=0
		[ ! -e "$library.count" ] || read -r count <"$library.count"
		echo $((count + 1)) >"$library.count"
		[ $(((count + 1) % every)) != 0 ] || kill -SEGV $$
	END
    chmod +x program
    git init -q -b main repo
    commit a every=100000
}

hunt() { "$FB" bisect --git repo --make "$MAKE" --soak --launches 40 --command ./program -o out "$@"; }
hash_of() { git -C repo rev-parse "$1"; }

@test "bisect finds a crash inside a merge, skips what does not build, resumes, and leaves the checkout alone" {
    make_repository
    commit b && git -C repo checkout -qb topic && commit t1 && commit t2 every=2 && commit t3
    git -C repo checkout -q main && commit c && commit d broken=1 && commit e broken=
    git -C repo merge -q --no-edit topic && commit f && commit g
    echo "not committed" >repo/a.txt
    before=$(find repo -type f -exec cksum {} + | sort)
    GIT_DIR=$PWD/repo/.git GIT_WORK_TREE=$PWD/repo run -0 --separate-stderr hunt --good a --bad main --format json
    json ".first_bad == \"$(hash_of t2)\" and .last_good == \"$(hash_of t1)\" and .subject == \"Commit t2\" and (.skipped | keys == [\"$(hash_of d)\"])"
    [ "$before" = "$(find repo -type f -exec cksum {} + | sort)" ]
    rm built
    run -0 hunt --good a --bad main
    has "nothing ran"
    has "FOUND: $(hash_of t2 | cut -c-12) is the first bad commit"
    has "does not build"
    [ ! -e built ]
}

@test "bisect says when the ends do not differ, and when a broken commit hides the culprit" {
    make_repository
    commit b && commit c broken=1 && rm repo/broken && commit d every=2
    run -1 --separate-stderr hunt --good a --bad b --format json
    json '.verdict == "no change" and .first_bad == null'
    run -7 --separate-stderr hunt --good a --bad d --format json
    json ".verdict == \"undecided\" and .suspects == [\"$(hash_of c)\", \"$(hash_of d)\"]"
    run -3 hunt --good a --bad c
    has "--bad cannot be tested"
    run -2 hunt --good d --bad a
    run -2 hunt --good a --bad nothing
    has "names no commit"
    rm built
    run -2 "$FB" bisect --git repo --good a --bad d --make "$MAKE" -o other -- --no-such-flag
    [ ! -e built ]
}

@test "bisect builds an MPI with configure and make, and runs on that one" {
    only_on openmpi4
    library=$("$BIN/fabricbench-mpi" --stack | jq -r .mpi_path)
    make_repository
    printf 'all:\ninstall:\n\tmkdir "$(PREFIX)/lib" "$(PREFIX)/bin"\n\tln -s %s "$(PREFIX)/lib"\n\tln -s %s "$(PREFIX)/bin/mpirun"\n' "$library" "$(command -v "$MPIRUN")" >repo/Makefile.in
    printf '#!/bin/sh\ncp Makefile.in Makefile\n' >repo/configure && chmod +x repo/configure
    commit b && commit c
    run -1 "$FB" bisect latency --git repo --good b --bad c --soak --launches 1 -o out -- "${QUICK[@]}" -m 8:8
    cat out/ends-*/*.jsonl >all
    all_valid all 2
    holds all 'runs | all(.labels.build as $commit | .stack.mpi_path | contains("/out/builds/" + $commit))'
}

@test "a bisect that is killed takes its build with it, and a changed script builds again" {
    make_repository
    commit b && commit c every=2
    printf 'sleep 600 &\necho $! >"%s/pid"\nwait\n' "$PWD" >build.sh
    "$FB" bisect --git repo --good a --bad c --make "sh $PWD/build.sh" --soak --command ./program -o out 2>/dev/null 3>&- &
    eventually test -s pid
    kill -KILL $!
    eventually has_ended "$(<pid)"
    echo 'exit 1' >build.sh
    MAKE="sh $PWD/build.sh" run -3 hunt --good a --bad c
    echo "$MAKE" >build.sh
    MAKE="sh $PWD/build.sh" run -0 hunt --good a --bad c
    echo 'true' >build.sh
    MAKE="sh $PWD/build.sh" run -3 hunt --good a --bad c
}

@test "tune exits 3 if no candidate can be used" {
    only_on openmpi
    run -3 "$FB" tune latency --env OMPI_MCA_pml=none -o out -- -m 8:8 "${QUICK[@]}"
    has "Dropped OMPI_MCA_pml=none"
    has "no candidate could be used"
    need_ucx
    run -3 "$FB" tune latency --transport shm --env UCX_TCP_TX_SEG_SIZE=256K -o idle -- -m 8:8 "${QUICK[@]}"
}

@test "a search refuses what it cannot do" {
    for words in "bisect" "bisect --ucx a=." "bisect --ucx a=. --ucx b=missing" "bisect --ucx a=. --ucx b=. --launches 3" "bisect --git . --good a" \
        "bisect --ucx a=. --ucx b=. --env A=1 --env A=2" "tune --transport shm --transport tcp" "tune --env A=1 --keep A=2" "tune links"; do
        read -ra words <<<"$words"
        run -2 "$FB" "${words[@]}" -o out
    done
    [ ! -e out ]
}

# On the clock of known_costs.c, where COLD_CALLS makes every call ten times as slow.
@test "tune confirms the candidate that gains, survives those that fail, and resumes" {
    need_two_cores
    echo '{benchmarks: [bcast], flags: -m 8:8 -i 12 -x 2}' >held.yaml
    tune() {
        COLD_CALLS=1000000 "$FB" tune latency --keep "LD_PRELOAD=$BUILD/tests/known_costs.so" --env "COLD_CALLS=0 'x'" \
            --env "NOTHING=1" --env OMPI_MCA_pml=none --hold held.yaml -o out "$@" -- -m 8:8 -i 12 -x 2
    }
    run -0 --separate-stderr tune --format json
    json '.verdict == "tuned" and (.settings | keys == ["COLD_CALLS"]) and (.rows[0] | .verdict == "faster" and .ratio < 0.11)'
    [[ $MPI == mpich ]] || json '.candidates | map(select(.failed).name) == ["OMPI_MCA_pml=none"]'
    [ "$(sh -c '. out/tuned.sh && printenv COLD_CALLS')" = "0 'x'" ]
    run -2 tune --within 1ms
    has "holds the answer of a longer search"
    run -0 tune
    has "nothing ran"
    has "8: 10.0x faster"

    # The same screen, but the fresh launches show a loss.
    for file in out/*.jsonl; do
        ! grep -q '"proof":"COLD' "$file" || { jq -c 'if .median then .median *= 20 else . end' "$file" >same && mv same "$file"; }
    done
    run -0 tune
    has "keep the defaults"
    run ! grep -q export out/tuned.sh
}

@test "tune prefers a candidate that loses nowhere, and otherwise says first what its winner costs" {
    need_two_cores
    echo '{benchmarks: [bcast], flags: "-m 8,1K -i 12 -x 2"}' >held.yaml
    printf 'SMALL_COST=50\nLARGE_COST=200\n' >harmful
    hold() {
        "$FB" tune latency --keep "LD_PRELOAD=$BUILD/tests/known_costs.so" --env-file harmful --hold held.yaml "$@" -- -m 8:8 -i 12 -x 2
    }
    run -0 --separate-stderr hold --env SMALL_COST=80 --format json -o both
    json '.settings == {SMALL_COST: "80"} and .costs == [] and (.held.rows | length == 2) and
        (.candidates[] | select(.name == "harmful").result | startswith("slows bcast"))'
    grep -q '^# It was not shown to slow any row' both/tuned.sh
    run -0 hold -o one
    [[ $output == *"TUNED, AT A COST"*"Cost: bcast"*": 1K: 2.0x slower"*"LARGE_COST=200"* ]]
    run -0 cat one/tuned.sh
    [[ $output == "# Tuned for latency"*" at 8, with "*"# It costs:"?"#   bcast"*": 1K: 2.0x slower"*"export LARGE_COST=200" ]]
}
