#!/usr/bin/env bats
# Other tools' logs. The fixtures are made up, in the layouts that those tools print.
# shellcheck disable=SC2154
load helpers

LOGS=$FIXTURES/tools

# rows COLUMNS PATH...: those columns of the export, less empty ones, are the lines on standard input.
rows() {
    run -0 --separate-stderr "$FB" export "${@:2}"
    diff - <(awk -F, -v names="$1" 'NR == 1 { for (i = 1; i <= NF; i++) at[$i] = i; n = split(names, want, " "); next }
        { row = ""; for (i = 1; i <= n; i++) if ($at[want[i]] != "") row = row " " $at[want[i]]; print substr(row, 2) }' <<<"$output")
}
warns() { output=$stderr has "$1"; }
osu() { printf '# OSU MPI %s Test v7.4\n# Size       Avg Latency(us)\n' "$1"; printf '%s\n' "${@:2}"; }

@test "OSU's layouts keep their GPU kind, placement, percentiles, threads and check" {
    rows "benchmark ranks size mean p50 p90 p99 validated params status" "$LOGS/osu.txt" <<'END'
latency 2 16 2.4 false memory=rocm to host ok
latency 2 16 3.7 false datatype=MPI_CHAR memory=cuda-managed ok
bibw 2 32768 7000 7050 7200 7300 true datatype=MPI_CHAR memory=host ok
ialltoall 32 64 30 false memory=host nodes=4 ok
ibarrier 0 8.2 false ok
latency_mt 2 0 5.5 false memory=host threads=2:4 ok
END
    [ -z "$stderr" ]
}

@test "rank counts come from command lines or the user, and unknown ones are not pooled" {
    { echo '+ mpirun -np 8 ./osu_bcast -i 5'; osu "Broadcast Latency" "8 3.00"; echo '+ srun --ntasks=512 osu_bcast'; osu "Broadcast Latency" "8 19.00"; } >echoed.log
    rows "ranks mean" echoed.log <<<$'8 3\n512 19'
    grep -v '^+' echoed.log >bare.log
    run -0 "$FB" export bare.log --format summary
    has "2 tables of bcast are kept apart, since their rank count is unknown"
    [ "$(count '^ +bcast .* 1 +unknown')" -eq 2 ]
    rows "ranks labels params" 'bare.log@ranks=6,hosts=n[1,3],label.site=a b' <<<$'6 site=a b memory=host nodes=2\n6 site=a b memory=host nodes=2'
    sed 's/^+.*np 8.*/# fabricbench: ranks=4/; s/^+.*/# fabricbench: ranks=40/' echoed.log >noted.log
    rows "ranks mean" noted.log <<<$'4 3\n40 19'
    # A listed script is not the command of the table under it, nor is another program's.
    { grep '^+' echoed.log; osu "Broadcast Latency" "8 3.00"; echo 'mpirun -n 9 osu_gather'; osu "Broadcast Latency" "8 4.00"; } >listed.log
    rows "ranks mean" listed.log <<<$'0 3\n0 4'
    run -2 "$FB" export bare.log@rank=6
    has "did you mean 'ranks'"
    run -2 "$FB" export bare.log@ranks=many
    cp bare.log named@ranks=3
    rows ranks named@ranks=3 <<<$'0\n0'
}

@test "a table ends at another tool's text, and a row that is left out is said to be" {
    osu Latency "4 1.50" "" "# Benchmarking Barrier" "#repetitions t[usec]" "500 31.00" >a.log
    osu Latency "4 1.50" "my own test:" "500 31.00" >b.log
    osu Latency "4 1.50" "8 1.60[17.2] [n1:7:0] UCX WARN slow" "16 1.70" >c.log
    rows "size mean" a.log b.log c.log <<<$'4 1.5\n4 1.5\n4 1.5\n16 1.7'
    for place in a.log:7 b.log:5 c.log:4; do warns "$place: this row of figures was not understood"; done
    printf 'Now starting the main loop\n  0:  1 bytes  900 times -->  6.01 Mbps in  1.27 usec\n' >np.log
    run -2 "$FB" export np.log
    matches "error: .*NetPIPE"
    run -2 "$FB" export - <<<$'# OSU UPC MEMPUT Test v7.4\n# Size Latency (us)\n1 0.10'
    matches "error: .*UPC"
}

@test "a job that failed in a table gives that table its status" {
    for case in 'crash|[n1:00041] *** Process received signal ***' 'timeout|slurmstepd: error: *** JOB 7 ON n1 CANCELLED AT 09:00 DUE TO TIME LIMIT ***' \
        'error|[n1:00041] *** An error occurred in MPI_Send'; do
        { osu Latency "1 1.10"; osu Latency "1 1.20" "${case#*|}"; } >job.log
        rows "mean status" job.log <<<$'1.1 ok\n1.2 '"${case%|*}"
    done
    head -n -2 "$LOGS/imb.txt" >cut.log
    rows status cut.log <<<$'ok\nok\nok\nok\nok\nincomplete'
}

@test "ucx_perftest's old table, its -f and a client's table are read" {
    rows "benchmark api size mean labels params status" "$LOGS/ucx_perftest.txt" <<'END'
put_bw uct 2048 5119.99737856 memory=host layout=zcopy ok
latency ucp 64 2 memory=cuda to host ok
bw ucp 30000000 21881.83076864 size=inferred memory=host ok
END
    warns "30000000 bytes is inferred"
}

@test "IMB's bandwidth comes from the time, and each table has its own ranks" {
    rows "benchmark ranks size metric mean min max validated" "$LOGS/imb.txt" <<'END'
latency 2 2097152 latency 200 false
latency 2 2097152 bandwidth 10485.76 false
sendrecv 4 4096 latency 3.5 3 4 true
sendrecv 4 4096 bandwidth 2048 true
allreduce 8 16 latency 4.9 4.2 5.6 false
ibarrier 8 latency 9 false
END
    [ -z "$stderr" ]
}

@test "nccl-tests keeps in-place apart, joins a split row, and counts its own check" {
    rows "benchmark ranks size metric mean validated" "$LOGS/nccl-new.txt" <<'END'
allgather 2 1024 latency 16 true
allgather 2 1024 bus_bandwidth 32 true
allgather 2 268435456 latency 3200 true
allgather 2 268435456 bus_bandwidth 41940 true
allgather 2 1024 latency 12.8 true
allgather 2 1024 bus_bandwidth 40 true
allgather 2 268435456 latency 10000000 false
allgather 2 268435456 bus_bandwidth 13.4217728 false
END
    [ -z "$stderr" ]
    [ "$(count 'in_place=true datatype=float nodes=2,ok')" -eq 4 ]
    sed 's/#wrong     time/#wrong extra time/' "$LOGS/nccl-new.txt" >shifted.log
    run -2 "$FB" export shifted.log
    has "headings of nccl-tests are not known"
    for case in 'corrupt|s/41.94       0/41.94       3/' 'corrupt|s/0 OK/2 FAILED/' 'incomplete|/Out of bounds/d'; do
        sed "${case#*|}" "$LOGS/nccl-new.txt" >job.log
        run -0 "$FB" export job.log
        [ "$(count ",${case%|*},")" -eq 8 ]
    done
}

@test "nccl-tests' JSON reads as its table does, however it is laid out" {
    mkdir all
    cp "$FIXTURES/nccl-tests.json" all/nccl.json
    jq . all/nccl.json >pretty.json
    jq -S . all/nccl.json >sorted.json
    jq -c 'to_entries | reverse | from_entries' all/nccl.json >reversed.json
    for path in all pretty.json sorted.json reversed.json; do
        rows "benchmark ranks size metric mean validated" $path <<'END'
allreduce 2 1024 latency 16 true
allreduce 2 1024 bus_bandwidth 64 true
allreduce 2 1048576 latency 64 true
allreduce 2 1048576 bus_bandwidth 16384 true
allreduce 2 1024 latency 12.8 true
allreduce 2 1024 bus_bandwidth 80 true
allreduce 2 1048576 latency 51.2 true
allreduce 2 1048576 bus_bandwidth 20480 true
END
        [ -z "$stderr" ]
        has NCCL_ALGO=Ring
        lacks secret
    done
    jq -c '.nccl_version = 22705' all/nccl.json >older.json
    run "$FB" compare older.json all
    matches 'NCCL.*2\.27\.5.*2\.28\.9'
    for code in 22705 22809; do
        printf '%s\n' "# nccl-tests version 2.18.0 nccl-headers=22600 nccl-library=$code" "# Collective test starting: all_reduce_perf" \
            "# size count type redop root time algbw busbw #wrong" "1024 256 float sum -1 16.00 0.06 0.06 0" "# Out of bounds values : 0 OK" >$code.log
    done
    run "$FB" compare 22705.log 22809.log
    matches 'NCCL.*2\.27\.5.*2\.28\.9'
    cat 22705.log 22809.log >both.log
    "$FB" report both.log -o both.html
    for version in 2.27.5 2.28.9; do grep -qF $version both.html; done
    jq '.results[1].in_place.nwrong = 3 | .out_of_bounds = {count: 1, okay: false}' all/nccl.json >wrong.json
    run -0 "$FB" export wrong.json
    has corrupt
    jq '.results[0].in_place.time = null' all/nccl.json >null.json
    run "$FB" export null.json
    has warning
    head -c 900 all/nccl.json >all/cut.json
    run "$FB" export all
    has "cut.json: nccl-tests' JSON is damaged or cut short"
}

@test "an older nccl-tests log asks for its collective" {
    rows "benchmark ranks size mean validated" "$LOGS/nccl-old.txt@metric=latency" <<<$'unknown 2 4194304 120 false\nunknown 2 4194304 118 false'
    warns "@benchmark=allreduce"
    warns "rows of size 0"
    rows "benchmark mean" "$LOGS/nccl-old.txt@benchmark=bcast,metric=bus_bandwidth" <<<$'bcast 34950\nbcast 35540'
}

@test "perftest's units are exact, and cycles are refused" {
    rows "run benchmark size mean p50 p99 status" "$LOGS/ib_write_bw.txt" "$LOGS/ib_send_lat.txt" <<'END'
log-1 put_bw 131072 9437.184 ok
log-2 put_bw 131072 9437.184 ok
log-3 put_bw 131072 9437.5 ok
log-1 latency 2 1.15 1.1 1.4 ok
END
    [ -z "$stderr" ]
    sed 's/usec/cycles/g' "$LOGS/ib_send_lat.txt" >cycles.log
    run -2 "$FB" export cycles.log
    has "without -C"
}

@test "nvbandwidth's cells have their ends" {
    rows "src dst unit mean params" "$LOGS/nvbandwidth.txt" <<'END'
gpu0 host MB/s 24000 test=device_to_host_memcpy_sm nodes=1
gpu1 host MB/s 25000 test=device_to_host_memcpy_sm nodes=1
gpu1 gpu0 MB/s 21000 test=device_to_device_memcpy_write_ce nodes=1
gpu0 gpu1 MB/s 22000 test=device_to_device_memcpy_write_ce nodes=1
host gpu0 MB/s 18000 test=host_to_device_bidirectional_memcpy_ce part=read1 nodes=1
host gpu0 MB/s 37000 test=host_to_device_bidirectional_memcpy_ce part=total nodes=1
all gpu0 MB/s 23000 test=all_to_one_write_ce nodes=1
host gpu0 us 0.95 test=host_device_latency_sm nodes=1
END
    [ -z "$stderr" ]
}

@test "an early nvbandwidth's reversed arrow does not swap the ends" {
    for test in host_to_all all_to_host; do
        printf '%s\n' "Running ${test}_bidirectional_memcpy_ce." 'memcpy CE CPU(row) <- GPU(column) bandwidth (GB/s)' \
            '          0' '0     21.00' ''
    done >early.txt
    rows "src dst params" early.txt <<'END'
host gpu0 test=host_to_all_bidirectional_memcpy_ce
gpu0 host test=all_to_host_bidirectional_memcpy_ce
END
}

@test "logs that are joined read as they do apart, and every command takes them" {
    cat "$LOGS"/*.txt >all.log
    diff <("$FB" export all.log | cut -d, -f2-) <("$FB" export "$LOGS"/*.txt | cut -d, -f2-)
    run -0 "$FB" compare all.log "$LOGS"
    has "allgather"
    "$FB" plot all.log -o all.svg
    grep -q bus_bandwidth all.svg
    run "$FB" report all.log -o all.html
    grep -q "nvbandwidth log" all.html
}

@test "two tools' figures are not pooled" {
    osu Latency "2097152 150.00" >osu.log
    run -0 "$FB" export osu.log "$LOGS/imb.txt" --format summary
    matches 'OSU log.* 150\.0 .* 1 '
    matches 'IMB log.* 200\.0 .* 1 '
}

@test "bus bandwidth and overlap are metrics for whoever asks" {
    rows "benchmark metric unit mean" "$LOGS/osu.txt@metric=overlap" <<<$'ialltoall overlap % 25\nibarrier overlap % 0'
    for side in old:900 new:450; do
        for run in 1 2 3 4 5 6; do
            echo '{"type":"run","format":1,"run":"'$run'","benchmark":"iallreduce","ranks":4,"labels":{"v":"'"${side%:*}"'"}}'
            echo '{"type":"point","run":"'$run'","size":8,"metric":"latency","unit":"us","mean":5,"median":5,"bus_bandwidth":'"${side#*:}.$run"',"overlap":{"percent":40},"validated":true}'
            echo '{"type":"end","run":"'$run'","status":"ok"}'
        done >"${side%:*}.jsonl"
    done
    run -0 "$FB" compare old.jsonl new.jsonl
    lacks bus_bandwidth
    run -1 "$FB" compare {old,new}.jsonl@metric=bus_bandwidth
    matches '900.* 450.*slower'
    "$FB" plot old.jsonl@metric=overlap -o overlap.svg
    grep -q 'overlap (%)' overlap.svg
    run -2 "$FB" plot "$LOGS/ib_write_bw.txt@metric=overlap"
    has "no figures of overlap"
}

# nccl HOST MICROSECONDS: one launch's whole output.
nccl() {
    printf '%s\n' '# Collective test starting: all_reduce_perf' "#  Rank 0 Group 0 Pid 7 on $1 device 0 [0x1b] NVIDIA H200" \
        '# size count type redop root time algbw busbw #wrong' "1000 250 float sum -1 $2 0.00 0.00 0" "2000 500 float sum -1 $2.5 0.00 0.00 0" '# Out of bounds values : 0 OK'
}

@test "launches that wrote at the same time are told apart by their labels, or else refused" {
    for labels in '0 1' 'ash elm'; do
        paste -d '\n' <(nccl ash 10 | sed "s/^/${labels% *}: /") <(nccl elm 20 | sed "s/^/${labels#* }: /") >round.log
        { echo '+ NCCL_ALGO=Ring srun -l all_reduce_perf'; cat round.log; echo '+ NCCL_ALGO=Tree srun -l all_reduce_perf'; cat round.log; } >both.log
        rows "run mean status" round.log <<<$'log-1 10 ok\nlog-1 10.5 ok\nlog-2 20 ok\nlog-2 20.5 ok'
        [ -z "$stderr" ]
        [ "$("$FB" export both.log | grep -o 'NCCL_ALGO=[A-Za-z]*' | uniq -c | xargs)" = "4 NCCL_ALGO=Ring 4 NCCL_ALGO=Tree" ]
    done
    sed '/^elm: 2000/c elm: Segmentation fault' round.log >crash.log
    rows "mean status" crash.log <<<$'10 ok\n10.5 ok\n20 crash'
    sed 's/^[a-z]*: //' round.log >mixed.log
    run -0 --separate-stderr "$FB" export mixed.log
    lacks ,ok,
    warns "at the same time"
    # Another rank of the same launch fails it.
    { osu Latency "8 3.00" | sed 's/^/0: /'; echo '1: Segmentation fault'; } >one.log
    rows "mean status" one.log <<<'3 crash'
}

@test "compare says when it pools the logs of different hosts" {
    { nccl ash 10; nccl elm 20; } >two.log
    { nccl ash 10; nccl ash 11; } >one.log
    run "$FB" compare two.log one.log
    has "logs of different hosts are pooled"
    nccl elm 12 >other.log
    run -7 "$FB" compare one.log other.log
    matches '^ +1000 +10.50 +12.00 '
    lacks "different hosts"
}

@test "a client's command line gives its test, and a matrix with no name is kept apart" {
    printf '%s\n' 'UCX_TLS=rc bin/ucx_perftest n2 -t ucp_put_bw -s 4096' '| | | overhead (usec) | bandwidth (MB/s) | message rate (msg/s) |' \
        '[thread 0] 10 1.0 1.0 1.0 1000.00 1000.00 9 9' 'Segmentation fault' >client.log
    rows "benchmark size labels status" client.log <<<'put_bw 4096 UCX_TLS=rc crash'
    warns "the table above has status 'crash'"
    printf 'memcpy %s CPU(row) -> GPU(column) bandwidth (GB/s)\n 0\n0 %s\n' CE 20.00 SM 30.00 >cut.log
    run -0 "$FB" export cut.log --format summary
    matches 'memcpy ce.* 20000'
    matches 'memcpy sm.* 30000'
    has "its heading stands for the test"
}

@test "a log's time keeps its zone offset, and a day that does not exist is refused" {
    osu Latency "8 1.50" >a.log
    for time in 2026-02-28T23:30:00Z 2026-03-01T01:30:00+02:00 2026-02-28T18:00-0530 '2026-03-01 00:30:00.25 +01' '2026-02-28 23:30:00 UTC'; do
        rows time "a.log@time=$time" <<<2026-02-28T23:30:00Z
    done
    rows time a.log@time=2028-02-29 <<<2028-02-29T00:00:00Z
    for time in 2026-02-30 2026-02-29T01:00:00Z 2026-04-31 2026-03-101 2026-03-10T25:00 '2026-03-10T02:00:00 CET' 2026-03-10T02:00:00+2x; do
        run -2 "$FB" export "a.log@time=$time"
        has "'$time' is not a day of the calendar"
    done
}
