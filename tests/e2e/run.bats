#!/usr/bin/env bats
# fabricbench run
# shellcheck disable=SC2016
load helpers

FAST=(-- -m 8:8 -i 20)
launches() { cat "$1"/*.jsonl | jq -r 'select(.type == "launch") | .cell' | sort | uniq -c | xargs; }

@test "a matrix is launched interleaved, in an order that the seed fixes" {
    need_ucx
    run -0 "$FB" run latency --transport shm --transport self,tcp --env A=1 --env A=2 --env B=x --dry-run
    [ "$(count fb_latency)" -eq 80 ]
    [ "$(head -n 4 <<<"$output" | sort -u | wc -l)" -eq 4 ]
    matches '^# 80 launches of 4 cells, in about'
    first=$output
    run -0 "$FB" run latency --transport shm --transport self,tcp --env A=1 --env A=2 --env B=x --dry-run --seed 2
    [ "$first" != "$output" ]
}

@test "a printed command can be pasted, whatever its labels hold" {
    # shellcheck disable=SC2016
    value='=a "b" `touch hit` <c_d> '\''$(touch hit)'
    "$FB" run barrier --env "NOTE=$value" --launches 1 --dry-run -- -i 2 | head -n 1 >pasted
    timeout 60 sh pasted >out
    [ "$(jq -r 'select(.type == "run").labels.NOTE' out)" = "$value" ]
    [ ! -e hit ]
}

@test "placement is never left to chance" {
    only_on openmpi
    run -0 "$FB" run latency --hosts 'n[1-4]' --transport shm --transport tcp --launches 1 --dry-run
    matches 'host n1:2 --bind-to core .*=shm'
    matches 'host n1:1,n2:1 --bind-to core .*=tcp'
    SLURM_JOB_NODELIST='n[1-4]' run -0 "$FB" run allreduce latency --ppn 8 --launcher srun --launches 1 --dry-run
    has "srun -n 32 -N 4 --ntasks-per-node=8 -w n1,n2,n3,n4 --cpu-bind=cores"
    has "srun -n 2 -N 2 "
    SLURM_JOB_NODELIST='n[1-4]' run -0 "$FB" run latency --transport shm --launcher srun --launches 1 --dry-run
    has "-N 1 --ntasks-per-node=2 -w n1 --distribution=block:block --cpu-bind=cores"
    run -0 "$FB" run barrier --launcher "my-launcher --name 'a b'" --launches 1 --dry-run
    has "my-launcher --name 'a b' $BIN/fb_barrier"
}

@test "MPICH's launcher is given the placement in its own words" {
    printf '#!/bin/sh\necho HYDRA build details\n' >mpiexec && chmod +x mpiexec
    run -0 "$FB" run allreduce --hosts 'n[1-2]' --ppn 4 --launcher ./mpiexec --launches 1 --dry-run
    has "./mpiexec -n 8 -hosts n1:4,n2:4 "
}

@test "a failed cell is recorded with its log, and the rest go on" {
    need_ucx
    run -6 "$FB" run latency --transport shm --api mpi --api raw --env "LD_PRELOAD=$BUILD/tests/mpi_faults.so" --env FAULT=kill --launches 2 -o out "${FAST[@]}"
    matches 'latency shm( raw.*)? +latency \(us\) +8 .* 2 +posix +validated'
    has "A rank got SIGKILL"
    grep -q 'signal 9\|Killed' out/logs/*
}

@test "an unavailable transport is tried once, and counts against its side" {
    need_ucx
    [ ! -e /sys/class/infiniband ] || skip "it needs a machine without RDMA devices"
    run -3 "$FB" run barrier --transport shm --transport rc --launches 3 -o missing
    [ "$(launches missing)" = "1 barrier rc 3 barrier shm" ]
    run -1 "$FB" compare missing --by transport
    has "did not end well (unavailable), where the base ran"
}

@test "links on the wrong transport are recorded, the sweep is completed, and no node is searched for" {
    need_ucx
    only_on openmpi
    # Every "host" is this one, where only rank 2 lacks shared memory: the other links leave the device.
    cat >mpirun <<'END'
#!/bin/sh
[ "$1" != --version ] || exec "$MPIRUN" --version
while [ "$1" != env ]; do shift; done
exec timeout 60 "$MPIRUN" --oversubscribe -n 4 sh -c '[ $OMPI_COMM_WORLD_RANK != 2 ] || export UCX_TLS=self,tcp; exec "$@"' sh "$@"
END
    chmod +x mpirun
    export OMPI_MCA_pml=ucx OMPI_MCA_pml_ucx_tls=any OMPI_MCA_pml_ucx_devices=any
    run -3 "$FB" run links --launcher ./mpirun --hosts 'n[0-3]' --device lo -o asked -- -m 4K --retests 0 "${QUICK[@]}"
    lacks "looking for a node"
    holds asked/0001-0001-links.jsonl 'ends[0].complete and (points | length == 9 and all(.transport == ["tcp"])) and
        (kind("link") | length == 6 and all(.status == "unavailable" and ([.src, .dst] | all(endswith(":2") | not))))'
    run -1 "$FB" accept asked
    has "could not be measured on the transport asked for"
}

@test "a run that is killed or interrupted resumes, with no launch lost or counted twice" {
    command=("$FB" run latency barrier --launches 5 --env MARK="$BATS_TEST_TMPDIR" -o out "${FAST[@]}")
    for stage in "KILL 2" "INT 5"; do
        env --default-signal=INT "${command[@]}" >/dev/null 2>&1 3>&- &
        # shellcheck disable=SC2016
        timeout 60 sh -c 'until [ "$(find out -name "*.jsonl" 2>/dev/null | wc -l)" -ge "$1" ]; do sleep 0.05; done' sh "${stage#* }"
        sleep 0.1
        kill -"${stage% *}" $!
        wait $! && false
    done
    run -1 pgrep -f "MARK=$BATS_TEST_TMPDIR"
    before=$(md5sum out/0001*)
    "${command[@]}"
    [ "$(launches out)" = "5 barrier MARK=$BATS_TEST_TMPDIR 5 latency MARK=$BATS_TEST_TMPDIR" ]
    [ "$before" = "$(md5sum out/0001*)" ]
}

@test "a folder written by release 0.1.0 resumes" {
    cp -r "$FIXTURES/folder-0.1.0" out
    run -0 "$FB" run latency barrier --launches 2 -o out "${FAST[@]}"
    [ "$(launches out)" = "2 barrier 2 latency" ]
    for file in "$FIXTURES"/folder-0.1.0/*; do cmp "$file" "out/${file##*/}"; done
    holds out/0002-0002-barrier.jsonl 'kind("launch")[0].round == 2'
}

@test "a finished folder says that nothing ran, and a resumed one how much did" {
    run -0 "$FB" run barrier --launches 1 -o out -- -i 2
    lacks "nothing ran"
    run -0 "$FB" run barrier --launches 1 -o out -- -i 2
    has "nothing ran"
    run -0 "$FB" run barrier --launches 3 -o out -- -i 2
    has "Launches already in out: 1. Made now: 2."
    lacks "nothing ran"
}

@test "it does not resume on other hosts" {
    printf '#!/bin/sh\necho HYDRA build details\n' >mpiexec && chmod +x mpiexec
    command=("$FB" soak --command true --launcher ./mpiexec)
    "${command[@]}" --hosts 'n[1-2]' --launches 1 -o listed
    run -2 "${command[@]}" --hosts 'n[2-3]' --launches 2 -o listed
    has "launches on n[1-2], but this command would launch on n[2-3]"
    run -2 "${command[@]}" --hosts n2,n1 --launches 2 -o listed
    has "in another order"
    "${command[@]}" --hosts n1,n2 --launches 2 -o listed
    SLURM_JOB_NODELIST='n[1-2]' "${command[@]}" --launches 1 -o allocated
    SLURM_JOB_NODELIST='n[5-6]' run -2 "${command[@]}" --launches 2 -o allocated
    has "resume on the same hosts"
    [ "$(launches allocated)" = "1 command" ]
}

@test "an emptied or cut launch file is kept aside, and its launch is made again" {
    "$FB" run barrier --launches 6 -o out -- -i 2
    files=(out/*.jsonl)
    : >"${files[0]}"
    truncate -s -20 "${files[1]}"
    sed -i '$d' "${files[2]}"
    sed -i 1d "${files[3]}"
    sed -i 2d "${files[4]}"
    damaged=$(cat "${files[@]:0:5}" | md5sum) whole=$(md5sum "${files[5]}")
    run -0 "$FB" run barrier --launches 6 -o out -- -i 2
    [ "$(count 'is empty or incomplete')" -eq 5 ]
    cat out/*.jsonl >all
    all_valid all 6
    [ "$(cat out/logs/*.damaged-* | md5sum)" = "$damaged" ]
    [ "$(md5sum "${files[5]}")" = "$whole" ]
}

@test "so is a cut file of release 0.1.0" {
    cp -r "$FIXTURES/folder-0.1.0" out
    sed -i 1d out/*latency.jsonl
    run -0 "$FB" run latency barrier --launches 1 -o out "${FAST[@]}"
    has "Launches already in out: 1. Made now: 1."
    has "does not say which hosts"
}

@test "a dry run says what --device each stands for" {
    run -0 "$FB" run links --hosts 'n[1-4]' --transport rc --device each --dry-run
    has "one launch per active port"
}

@test "it does not resume after the command or a binary has changed" {
    mkdir copy && cp -a "$BIN" copy/
    "$FB" run barrier --build a=copy --launches 1 -o out
    run -2 "$FB" run latency --build a=copy --launches 1 -o out
    has "another command"
    echo >>copy/bin/fabricbench-mpi
    run -2 "$FB" run barrier --build a=copy --launches 2 -o out
    has "fabricbench-mpi has changed"
}

@test "a setting that does not reach the ranks, or a wrong prefix, gives exit 3" {
    need_ucx
    run -3 "$FB" run barrier --transport shm --env UCX_TLS=tcp --launches 1 -o replaced
    has "UCX_TLS=tcp is not in force"
    run -3 "$FB" run barrier --ucx new=/nowhere -o out
    run -3 launch 2 fb_barrier --transport shm --expect-ucx "$PWD"
    has "was asked for, but"
}

@test "a plan gives the axes, and benchmarks can share a launch" {
    printf 'Benchmarks: [latency, bw, barrier]\r\nflags: -m 8:8 -i 20\r\nenv:\r\n  A: [1, 2]\r\nlaunches: 1\r\nshare-launch: yes\r\n' >plan.yaml
    run -0 "$FB" run --plan plan.yaml -o out
    [ "$(launches out)" = "1 latency+bw+barrier A=1 1 latency+bw+barrier A=2" ]
    [ "$(count 'validated$')" -eq 6 ]
    printf 'benchmarks: latency\ntransprot: shm\n' >bad.yaml
    run -2 "$FB" run --plan bad.yaml -o bad
    matches "bad.yaml:2: unknown key 'transprot'.*did you mean 'transport'"
}

@test "a mistake stops it before anything is launched" {
    for mistake in "latncy" "latency -n 3" "latency -n 2,4" "latency --transport shmm" "latency -- -f" "latency --ucx a=/x --ucx a=/y"; do
        # shellcheck disable=SC2086
        run -2 "$FB" run -o out $mistake
        [ ! -e out ]
    done
}

@test "a terminal gets a progress bar" {
    command -v script >/dev/null || skip "there is no script(1) to make a terminal"
    run -0 script -qec "'$FB' run barrier --launches 2 -o out" /dev/null
    matches '\[#{10} {10}\] launch 2 of 2, about \d+ s left'
}

@test "the example plans can be launched, and the node rules apply to the node plan" {
    need_ucx
    "$FB" run --plan "$TOP/examples/infiniband-plan.yaml" --hosts 'n[1-8]' --dry-run
    "$FB" run --plan "$TOP/examples/gpu-node-plan.yaml" --dry-run
    "$FB" run --plan "$TOP/examples/node-plan.yaml" --launches 1 -o out
    run "$FB" accept --rules "$TOP/examples/node-rules.yaml" out
    [ "$(count 'against a limit of')" -eq 4 ]
    run -1 "$FB" accept --rules "$TOP/examples/infiniband-rules.yaml" out
    run -1 "$FB" accept --rules "$TOP/examples/gpu-node-rules.yaml" out
}

@test "a launch of which any record is lost is not kept, and the same command makes it again" {
    printf '#!/bin/sh\n"%s" -n 2 "$@" | sed "$(cat lost)"\n' "$MPIRUN" >lossy && chmod +x lossy
    again() { "$FB" run latency bw --share-launch --launcher ./lossy --launches 1 -o out -- --sizes 8,64 "${QUICK[@]}"; }
    # A row, half a row, the whole second run, and everything.
    for lost in 2d '3s/,.*//' '5,$d' d; do
        echo "$lost" >lost
        run -6 again
        has "not all of its records reached the folder"
        [ -z "$(find out -name '0*.jsonl')" ]
    done
    : >lost
    run -0 again
    holds out/0*.jsonl '(points | length == 4) and kind("count") == []'
}

@test "a rank gets a core for each of its threads, where the node has them" {
    need_two_cores
    run -0 "$FB" run latency_mt --transport tcp --hosts n1,n2 --dry-run
    matches 'ppr:1:node:PE=2 |-bind-to core:2 '
    run -0 "$FB" run latency_mt --transport tcp --hosts n1,n2 --launcher srun --dry-run
    has --cpus-per-task=2
    run -0 "$FB" run latency_mt --transport tcp --hosts n1,n2 --launcher srun --dry-run -- -t "$(($(nproc) < 128 ? $(nproc) + 1 : 1))"
    lacks --cpus-per-task
}

@test "a closed standard input changes nothing" {
    "$FB" run latency --launches 1 -o out -- -m 8:8 "${QUICK[@]}" <&-
    all_valid out/0*.jsonl 1
    "$FB" health --timeout 60 <&-
    run -6 bash -c '"$0" list >&-' "$FB"
}
