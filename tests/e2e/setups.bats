#!/usr/bin/env bats
# Which runs are pooled, and which count. All logs and records here are made up.
# shellcheck disable=SC2016,SC2154
load helpers

# medians PATH...: the medians of the summary, each with its number of launches.
medians() {
    "$FB" export "$@" --format summary 2>stderr |
        grep -oP '\((us|MB/s)\) +\S+ +\K\S+ +\S+ +\S+ +\d+' | awk '{ print $1 + 0 "x" $4 }' | sort -n | xargs
}
osu() { printf '# OSU MPI Bandwidth Test v7.4\n# Size Bandwidth (MB/s)\n%s %s.00\n' "${2:-4096}" "$1"; }

# record ID MICROSECONDS [MORE OF THE RUN] [VALIDATED] [STATUS]
record() {
    printf '{"type":"run","format":1,"run":"%s","benchmark":"latency","ranks":2%s}\n' "$1" "${3:+,$3}"
    printf '{"type":"point","run":"%s","size":8,"metric":"latency","unit":"us","mean":%s,"validated":%s}\n' "$1" "$2" "${4:-true}"
    printf '{"type":"end","run":"%s","status":"%s"}\n' "$1" "${5:-ok}"
}

nccl_start() { printf '# Collective test starting: all_reduce_perf\n# nThread 1 nGpus 1 validation: 1\n# Using devices\n'; }
# nccl_head HOST...
nccl_head() {
    nccl_start
    for host; do echo "#  Rank 0 Group 0 Pid 7 on $host device 0 [0x1b] NVIDIA H200"; done
    echo '# size count type redop root time algbw busbw #wrong'
}
# nccl 'TIME ALGBW BUSBW WRONG' HOST...
nccl() { nccl_head "${@:2}" && printf '8000000000 2000000000 float sum -1 %s\n# Out of bounds values : 0 OK\n' "$1"; }

@test "another command line is another series, but for its hosts, its job's name and its one size" {
    for pair in 'srun -n2 --container=a osu_bw|srun -n2 --container=b osu_bw' 'mpirun -n 2 --mca pml ucx osu_bw|mpirun -n 2 --mca pml ob1 osu_bw' \
        'mpirun -n 2 /old/osu_bw|mpirun -n 2 /new/osu_bw' 'mpirun -n 2 osu_bw -W 1|mpirun -n 2 osu_bw -W 8' 'mpirun -n 2 ./one.sh|mpirun -n 2 ./two.sh' \
        'numactl -N 0 mpirun -n 2 osu_bw|numactl -N 1 mpirun -n 2 osu_bw' 'UCX_MAX_RNDV_RAILS="1" srun -n2 osu_bw|UCX_MAX_RNDV_RAILS="2" srun -n2 osu_bw'; do
        { echo "+ ${pair%|*}" && osu 100 && echo "+ ${pair#*|}" && osu 900 && echo "+ ${pair%|*}" && osu 102; } >job.log
        [ "$(medians job.log)" = "101x2 900x1" ]
    done
    for pair in 'srun -n2 -w a,b -J one osu_bw|srun -n2 --nodelist=c,d --job-name=two osu_bw | tee two.txt' 'mpirun -n 2 -H a,b osu_bw|mpirun -n 2 --host c,d osu_bw' \
        'mpirun -x UCX_LOG_FILE=1.txt osu_bw|mpirun -x UCX_LOG_FILE=2.txt osu_bw'; do
        { echo "+ ${pair%%|*}" && osu 100 && echo "[me@login ~]$ ${pair#*|}" && osu 102; } >job.log
        [ "$(medians job.log)" = 101x2 ]
    done
    { echo '+ mpirun osu_bw -m 64:64' && osu 10 64 && echo '+ mpirun osu_bw -m 4096:4096' && osu 500; } >job.log
    [ "$(medians job.log)" = 500x1 ]
}

@test "the tables under a listed script are not pooled" {
    { printf 'mpirun -n 2 osu_bw -W %s\n' 1 8 64 && osu 100 && osu 500 && osu 900; } >job.log
    [ "$(medians job.log)" = "100x1 500x1 900x1" ]
    grep -q "lists several commands" stderr
}

@test "an exported setting lasts until it is changed, and one before a command is that command's alone" {
    launched() { echo '+ srun -n2 osu_bw' && osu "$1"; }
    {
        launched 100
        printf '+ %s\n' 'export UCX_RNDV_THRESH=64 SLURM_JOB_ID=1' UCX_RNDV_THRESH=64 i=1 && launched 200
        printf '+ %s\n' 'export SLURM_JOB_ID=2' i=2 && launched 202
        echo '+ unset UCX_RNDV_THRESH' && launched 102
        echo '+ UCX_ZCOPY_THRESH=1' && launched 300
        launched 101
        echo '$ module load ucx/1.18' && launched 400
    } >job.log
    [ "$(medians job.log)" = "101x3 201x2 300x1 400x1" ]
    { echo '+ export NCCL_PROTO=LL' && nccl '100000.0 80.00 80.00 0' a b && echo "+ export NCCL_PROTO='Simple'" && nccl '50000.0 160.00 160.00 0' a b; } >job.log
    run -0 "$FB" export job.log --format summary
    matches 'NCCL_PROTO=LL .*bus_bandwidth.* 80000 '
    matches 'NCCL_PROTO=Simple .*bus_bandwidth.* 160000 '
    for rails in 1 2; do nccl "${rails}00000.0 80.00 80.00 0" a b | sed "3a a:7:7 [0] NCCL INFO NCCL_CROSS_NIC set by environment to $rails."; done >job.log
    [ "$(medians job.log@metric=latency)" = "100000x1 200000x1" ]
}

@test "our own settings keep runs apart in every command, and two sides that differ in one are compared" {
    for run in 1 2 3 4 5 6; do
        record "a$run" "1.$run" '"time":"2026-05-01T02:00:0'$run'Z","settings":{"OMPI_MCA_ess_base_jobid":"'$run'","UCX_LOG_FILE":"'$run'"}' >>old.jsonl
        record "b$run" "9.$run" '"time":"2026-05-01T02:01:0'$run'Z","settings":{"UCX_RNDV_THRESH":"1"}' >>new.jsonl
    done
    [ "$(medians old.jsonl new.jsonl)" = "1.35x6 9.35x6" ]
    run -1 "$FB" compare old.jsonl new.jsonl
    has "UCX_RNDV_THRESH: unset in old.jsonl, 1 in new.jsonl"
    matches '1.350 +9.350 .*slower'
    cat old.jsonl new.jsonl >both.jsonl
    run -0 "$FB" compare old.jsonl both.jsonl
    matches '1.350 +1.350 '
    has "no like in the base"
    run -0 "$FB" export both.jsonl --format prometheus
    [ "$(count '^fabricbench_latency_seconds')" -eq 2 ]
    run -0 "$FB" export new.jsonl --format prometheus
    lacks rndv
    "$FB" history both.jsonl -o h.svg --keep kept
    [ "$(cut -d' ' -f2 kept/panel-1.dat | xargs)" = "1.35 9.35" ]
}

@test "a run that was not validated counts nowhere, and every command says so" {
    { record a 2 && record b 70 '' false && record c 71 '' false; } >r.jsonl
    [ "$(medians r.jsonl)" = 2x1 ]
    for command in 'export --format summary' 'export --format prometheus' 'plot -o p.svg'; do
        read -ra words <<<"$command"
        run -0 "$FB" "${words[@]}" r.jsonl
        has "Left out: 2 runs of latency in r.jsonl: unvalidated"
    done
    [ "$("$FB" export r.jsonl | cut -d, -f32 | xargs)" = "status ok unvalidated unvalidated" ]
}

@test "a crash afterwards does not hide wrong data, and a summary names the file" {
    { record a 2 '' true corrupt && echo '{"type":"launch","run":"a","cell":"c","outcome":"crash","status":"crash"}'; } >r.jsonl
    run -0 "$FB" export r.jsonl
    has ",corrupt,"
    nccl '100000.0 80.00 80.00 9' a b >wrong.log
    run -0 "$FB" export wrong.log --format summary
    has "1 run of allreduce in wrong.log: corrupt"
}

@test "compare fails for lost results and failed launches, as accept does" {
    mkdir old new
    osu 100 | tee old/job.log >sound.log
    cp sound.log new
    run -0 "$FB" compare old new
    touch new/lost.jsonl
    run -1 "$FB" compare old new
    has "results are lost: new/lost.jsonl: the file is empty"
    for ending in '8192 1x.00\n16384 100.00' '+ mpirun -n 2 osu_bw\nSegmentation fault' '+ mpirun -n 8 osu_bcast\nSegmentation fault'; do
        { cat sound.log && echo -e "$ending"; } >job.log
        run -1 "$FB" compare old job.log
        has FAILED
    done
}

@test "a launch that fails before its first row has its benchmark" {
    for case in 'bcast|mpirun -n 8 osu_bcast' 'alltoall|srun -n8 alltoall_perf -b 8' 'get_latency|ib_read_lat -a server' 'put_bw|ucx_perftest n2 -t ucp_put_bw'; do
        run -0 "$FB" export - --format summary <<<"+ ${case#*|}"$'\nSegmentation fault'
        has "1 run of ${case%|*} in -: crash"
    done
}

@test "the node whose pairs all failed is the suspect, however early they failed" {
    printf '%s\n' 'imported: true' 'rules: [{benchmark: allreduce, limit: bus_bandwidth >= 50 GB/s}]' >rules.yaml
    for start in nccl_head nccl_start; do
        mkdir $start
        for pair in ash:elm ash:fir ash:oak elm:fir elm:oak fir:oak; do
            hosts=("${pair%:*}" "${pair#*:}")
            if [[ $pair == *fir* ]]; then
                $start "${hosts[@]}" && printf "%s: Test NCCL failure common.cu:9 'unhandled system error'\n" "${hosts[@]}"
            else
                nccl '100000.0 80.00 80.00 0' "${hosts[@]}"
            fi >"$start/$pair.log"
        done
        run -1 --separate-stderr "$FB" accept --rules rules.yaml $start --format json
        json '.suspect_nodes == ["fir"] and .suspect_links == [] and .coverage.nodes == 4'
        lacks "unknown ended"
        json '.next_steps | length == 1'
    done
}

@test "nvbandwidth's processes are the GPUs of their own nodes" {
    {
        echo 'nvbandwidth Version: v0.8'
        printf 'Process %s (%s): device %s: Some GPU (00000000:01:00)\n' 0 ash 0 1 ash 1 2 elm 0 3 elm 1
        printf '%s\n' 'Running multinode_device_to_device_memcpy_write_ce.' 'memcpy CE GPU(row) <- GPU(column) bandwidth (GB/s)' '0 1 2 3' \
            '0 N/A 500.00 90.00 500.00' '1 500.00 N/A 90.00 500.00' '2 90.00 90.00 N/A 90.00' '3 500.00 500.00 90.00 N/A' 'SUM x 1.00'
    } >job.log
    printf '%s\n' 'imported: true' 'rules: [{benchmark: gpu_matrix, path: peer, limit: bandwidth >= 400 GB/s}]' >rules.yaml
    run -1 --separate-stderr "$FB" accept --rules rules.yaml job.log --format json
    json '.suspect_nodes == ["elm"] and (.suspect_gpus | map(.name)) == ["elm/gpu0"]'
}

@test "the server and the client of perftest are one launch, and a failure at either end counts" {
    # end LOCAL REMOTE MICROSECONDS
    end() {
        printf '%s\n' 'Send Latency Test' " local address: LID 0x0$1 QPN 0x1$1 PSN 0xa$1" " remote address: LID 0x0$2 QPN 0x1$2 PSN 0xa$2" \
            '#bytes #iterations t_typical[usec] t_avg[usec]' "2 1000 $3 $3" '--------'
    }
    end 1 2 3.00 >server.log
    { end 2 1 3.02 && end 3 4 5.00; } >client.log
    [ "$(medians server.log client.log)" = 4x2 ]
    grep -q "is the other end of" stderr
    end 2 1 3.02 | sed '$c Segmentation fault' >client.log
    run -0 --separate-stderr "$FB" export server.log client.log
    [ "$(cut -d, -f32 <<<"$output" | xargs)" = "status crash" ]
}

@test "of nccl-tests' figures the one with most digits counts" {
    figures() { nccl "$1 0" a b | "$FB" export - | tail -n +2 | cut -d, -f8 | xargs; }
    [ "$(figures '1.1e+07 0.75 0.75')" = "10666667 750" ]
    [ "$(figures '5.0e+08 0.02 0.02')" = "500000000 16" ]
}

@test "IMB and nccl-tests give their own date, unless the user gives another" {
    sed '/Intel/a # Date                  : Sun Nov  1 23:59:08 2026' "$FIXTURES/tools/imb.txt" >job.log
    [ "$("$FB" export job.log | cut -d, -f33 | uniq | xargs)" = "time 2026-11-01T23:59:08Z" ]
    [ "$("$FB" export job.log@time=2026-11-02 | cut -d, -f33 | uniq | xargs)" = "time 2026-11-02T00:00:00Z" ]
    nccl '100000.0 80.00 80.00 0 2026-11-03 04:05:06' a b | sed 's/#wrong/& timestamp/' >job.log
    [ "$("$FB" export job.log | cut -d, -f33 | uniq | xargs)" = "time 2026-11-03T04:05:06Z" ]
}

@test "a time before each line changes nothing" {
    { cat "$FIXTURES"/tools/*.txt && paste -d '\n' <(osu 100 | sed 's/^/0: /') <(osu 200 | sed 's/^/1: /') && record a 2; } >job.log
    "$FB" export job.log >plain 2>&1
    mv job.log plain.log
    for time in 2026-05-01T10:20:30.1234567Z '[2026-05-01T10:20:30.123Z]' '2026-05-01T10:20:30.123456Z 01O' 10:20:30 '[10:20:30]' 'May 01 10:20:30' \
        '2026-05-01 10:20:30,123' '[Fri May  1 10:20:30 2026]' '2026/05/01 10:20:30 +0200'; do
        sed "s@^@$time @" plain.log >job.log
        "$FB" export job.log 2>&1 | diff plain -
    done
}

@test "of a sweep, only the links of the retested node are superseded" {
    # sweep ID MORE-OF-THE-RUN AXES LINK...
    sweep() {
        printf '{"type":"run","format":1,"run":"%s","benchmark":"links","ranks":3,"hosts":["a","b","c"]%s}\n' "$1" "$2"
        for link in "${@:4}"; do
            printf '{"type":"point","run":"%s","size":8,"src":"%s","dst":"%s","metric":"latency","unit":"us","mean":2,"validated":true}\n' "$1" "${link%:*}" "${link#*:}"
        done
        printf '{"type":"end","run":"%s","status":"ok","complete":true}\n' "$1"
        printf '{"type":"launch","run":"%s","cell":"links","axes":{%s},"time":"2026-05-01T02:00:00Z","outcome":"ok"}\n' "$1" "$3"
    }
    mkdir -p out/retest-1
    sweep night '' '' a:b a:c b:c >out/1.jsonl
    sweep again ',"focus":["c"]' '"retest":"1-1"' a:c b:c >out/retest-1/1.jsonl
    echo '{"type":"retest","id":"1-1","number":1,"time":"2026-05-02T00:00:00Z"}' >out/retest-1.json
    run -0 --separate-stderr "$FB" export out
    diff - <(tail -n +2 <<<"$output" | cut -d, -f1,25,26,32) <<'END'
night,a,b,ok
night,a,c,superseded
night,b,c,superseded
again,a,c,ok
again,b,c,ok
END
}

@test "other ways to change the environment or the placement make another series too" {
    for change in 'module swap openmpi mpich' 'ml mpich' 'spack load mpich' 'setenv UCX_RNDV_THRESH 0' 'declare -x UCX_RNDV_THRESH=0' 'source /opt/hpcx/env.sh'; do
        { echo '+ mpirun -n 2 osu_bw' && osu 100 && printf '+ %s\n' "$change" 'mpirun -n 2 osu_bw' && osu 900; } >job.log
        [ "$(medians job.log)" = "100x1 900x1" ]
    done
    for pair in 'mpirun -n 2 -H a,a|mpirun -n 2 -H a,b' 'jsrun -n2 -r1|jsrun -n2 -r2'; do
        { echo "+ ${pair%|*} osu_bw" && osu 100 && echo "+ ${pair#*|} osu_bw" && osu 900; } >job.log
        [ "$(medians job.log)" = "100x1 900x1" ]
    done
    { record a 1 '"params":{"nodes":2},"transport":{"loopback":true}' && record b 9 '"params":{"nodes":2}'; } >r.jsonl
    [ "$(medians r.jsonl)" = "1x1 9x1" ]
}

@test "a command with an error and no table is a failed launch, whatever the error" {
    echo '{imported: true, rules: [{benchmark: bw, limit: bandwidth >= 1 MB/s}]}' >rules.yaml
    launched() { echo '+ mpirun -n 2 -H a,b osu_bw' && printf '%s\n' "$@"; }
    for error in 'srun: error: Node failure on b' 'ssh: connect to host b port 22: No route to host' 'osu_bw: error while loading shared libraries: libmpi.so'; do
        { launched "$error" && launched "$(osu 100)"; } >first.log
        { launched "$(osu 100)" && launched "$error"; } >last.log
        for log in first.log last.log; do
            run -1 "$FB" accept --rules rules.yaml "$log"
            matches 'FAIL +every launch ended well'
        done
        # The launch went on; the error is another command's; the script is only listed.
        launched "$error" "$(osu 100)" >went-on.log
        { launched "$(osu 100)" && launched '+ cleanup' "$error"; } >other.log
        printf '#!/bin/sh\nmpirun -n 2 osu_bw\nfail "%s"\n' "$error" >job.sh
        for logs in went-on.log other.log 'went-on.log job.sh'; do
            # shellcheck disable=SC2086
            run -0 "$FB" accept --rules rules.yaml $logs
        done
    done
    { launched "$(osu 100)" && launched; } >silent.log
    run -0 "$FB" accept --rules rules.yaml silent.log
    has "silent.log:5: no table follows this command"
}

@test "a baseline has a rule for each series, also where one only lacks a setting" {
    for more in '"settings":{"UCX_RNDV_THRESH":"0"}' '"settings":{"OMPI_MCA_pml":"ob1"}' '"labels":{"rack":"b"}' '"stack":{"ucx":"1.16.0"}'; do
        { record a 1 && record b 9 "$more"; } >r.jsonl
        "$FB" baseline r.jsonl >rules.yaml
        [ "$(grep -oP 'baseline: \K\S+' rules.yaml | sort -n | xargs)" = "1 9" ]
        run -0 "$FB" accept --rules rules.yaml r.jsonl
        { record a 2 && record b 9 "$more"; } >r.jsonl
        run -1 "$FB" accept --rules rules.yaml r.jsonl
    done
}

@test "the remedy for a launch by hand has the MPI's settings, and each step has its own folder" {
    { record a 9 '"settings":{"OMPI_MCA_pml":"ob1","OMPI_MCA_hwloc_base_binding_policy":"none"}' && record b 9 '"labels":{"rack":"b"}'; } >r.jsonl
    echo 'rules: [{benchmark: latency, limit: latency <= 1 us}]' >rules.yaml
    run -1 "$FB" accept --rules rules.yaml r.jsonl
    matches 'env OMPI_MCA_pml=ob1 fabricbench run latency .*# add a --launcher that maps and binds'
    [ "$(grep -oP -- '-o \KNEW\d*' <<<"$output" | xargs)" = "NEW NEW2" ]
}
