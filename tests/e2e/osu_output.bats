#!/usr/bin/env bats
# The command lines and patterns of the programs that parse OSU. Standard error is merged in throughout.
# shellcheck disable=SC2016
load helpers

# figure PATTERN SIZE: the pattern's first match in the output is the mean that the file r has for that size.
figure() {
    local found
    found=$(grep -aoP -m1 -- "$1" <<<"$output" | head -n 1)
    holds r "points | map(select(.size == $2))[0].mean - $found | fabs < 0.0051 + 1e-6 * $found"
    rm r
}

# Standard output with every figure turned into N, keeping the widths.
layout() { launch "$@" 2>/dev/null | sed -E '/^#/! { :a; s/[0-9]([0-9]*\.[0-9]{2})([^0-9]|$)/ \1\2/; ta; s/ \.[0-9]{2}/N.NN/g }'; }

@test "the tables are OSU's to the character" {
    diff - <(layout 2 osu_latency -m 1 -c -z -i 9) <<'END'

# OSU MPI Latency Test v7.4
# Datatype: MPI_CHAR.
# Size       Avg Latency(us)        Validation  P50 Tail Lat(us)  P90 Tail Lat(us)  P99 Tail Lat(us)
1                       N.NN              Pass              N.NN              N.NN              N.NN
END
    diff - <(layout 2 osu_mbw_mr -m 1) <<'END'
# OSU MPI Multiple Bandwidth / Message Rate Test v7.4
# [ pairs: 1 ] [ window size: 64 ]
# Datatype: MPI_CHAR.
# Size                  MB/s        Messages/s
1                       N.NN              N.NN
END
    diff - <(layout 2 osu_ibarrier) <<'END'

# OSU MPI Non-blocking Barrier Latency Test v7.4
# Overall = Coll. Init + Compute + MPI_Test + MPI_Wait

# Overall(us)       Compute(us)    Pure Comm.(us)        Overlap(%)
         N.NN              N.NN              N.NN              N.NN
END
    diff - <(layout 2 osu_get_acc_latency -m 1) <<'END'
# OSU MPI_Get_accumulate latency Test v7.4
# Window creation: MPI_Win_create
# Synchronization: MPI_Win_lock/unlock
# Size          Latency (us)
1                       N.NN
END
}

@test "the barrier of the field report prints its table" {
    need_ucx
    only_on openmpi
    diff - <(layout 4 OMPI_MCA_pml=ucx OMPI_MCA_pml_ucx_tls=any OMPI_MCA_pml_ucx_devices=any UCX_TLS=self,shm,rc osu_barrier -f -i 100) <<'END'

# OSU MPI Barrier Latency Test v7.4
# Avg Latency(us)   Min Latency(us)   Max Latency(us)  Iterations
             N.NN              N.NN              N.NN         100
END
}

@test "ReFrame and EESSI" {
    run -0 launch 2 osu_latency -m 8 -x 10 -i 1000 -c --output r D D
    matches '^8.*Pass'
    figure '^8\s+\K\S+' 8
    run -0 launch 2 osu_bw -m 4194304 -x 5 -i 10 -c --output r
    matches '^4194304.*Pass'
    figure '^4194304\s+\K\S+' 4194304
}

@test "CSCS, Azure and AWS, whose patterns are not anchored" {
    run -0 launch 2 osu_bw --output r --label 'rack=256 north' --label 'a=1 2.5'
    has "# fabricbench"
    cp r again && figure '4194304\s+\K\S+' 4194304
    cp again r && figure '256\s+\K\S+' 256
    [ "$(count 4194304)" -eq 1 ]
    [ "$(count '(\d+)\s+(\d+)\.')" -eq 23 ]
    run -0 launch 2 osu_alltoall --output r
    figure '1048576\s+\K\S+' 1048576
    run -0 launch 4 osu_mbw_mr -m 4K "${QUICK[@]}" --output r
    best=$(tail -n +4 <<<"$output" | tr -s ' ' | cut -d' ' -f2 | sort -n | tail -n 1)
    holds r "points | map(select(.unit == \"MB/s\").mean) | max / $best - 1 | fabs < 0.01"
}

@test "Ramble, ExCALIBUR and hpcbench, which match titles and headings" {
    run -0 launch 2 osu_bw -m 8 -z
    matches '# OSU.*Test (?P<ver>v[0-9\.]+)$'
    matches '# Datatype: (?P<type>\S+)\.'
    matches '# Size\s+Bandwidth \(MB/s\) P50 Tail BW\(MB/s\) P90 Tail BW\(MB/s\) P99 Tail BW\(MB/s\)\s*$'
    [ "$(grep '# OSU MPI' <<<"$output" | awk -F' v' '{ print NF, $1 }')" = "2 # OSU MPI Bandwidth Test" ]
    run -0 launch 2 osu_allgather -m 8 --output r
    matches '#\s+Size\s+Avg Latency\(us\)\s*$'
    figure '^8[\s]+\K\d*\.?\d+' 8
    run -0 launch 2 osu_init
    matches '^nprocs: 2, min: \d+ ms, max: \d+ ms, avg: \d+ ms$'
    run -0 launch 3 osu_hello
    matches '^This is a test with 3 processes$'
}

@test "PerfKitBenchmarker, which counts columns and looks for MB/s anywhere" {
    run -0 launch 2 osu_put_latency --iterations 5 --sync-option fence -m 64:64
    matches '^# Window creation: MPI_Win_allocate$'
    matches '^# Synchronization: MPI_Win_fence$'
    run -0 launch 2 osu_latency_mt -t 2 -m 4:4 -i 2
    matches '^# Number of Receiver threads: 2'
    run -0 launch 2 osu_iallreduce --full -m 4:8
    lacks MB/s
    [ "$(awk '!/^#/ && NF { print NF }' <<<"$output" | sort -u)" = 10 ]
}

@test "counts, percentiles and matrices that OSU gets wrong" {
    run -0 launch 2 osu_multi_lat -m 1 -i 1e3 -z1,99.9 --output r
    has "P99.9 Tail Lat(us)"
    holds r 'points[0] | .iterations == 1000 and .p1 > 0 and .p1 <= .["p99.9"] and .["p99.9"] <= .worst'
    launch 2 osu_mbw_mr -V -m 2 "${QUICK[@]}" >matrix
    [ "$(awk '/^[12] / && NF == 9' matrix | wc -l)" -eq 4 ]
    run -0 "$FB" export matrix
    [ "$(count 'window=128')" -eq 4 ]
}

@test "csv and json hold nothing else, and UCX's log stays off them" {
    need_ucx
    launch 2 UCX_LOG_LEVEL=info fb_bw --transport shm -m 2 --format csv --label 'note==1,"x"' >out.csv
    [ "$(wc -l <out.csv)" -eq 3 ]
    grep -q '"note==1,""x"""' out.csv
    launch 2 UCX_LOG_LEVEL=info SECRET=1 fb_barrier --transport shm --format json --output file >out.json
    cmp out.json file
    holds file 'points[0].size == null and (runs[0] | .format == 1 and .settings.UCX_LOG_LEVEL == "info" and .settings.SECRET == null and (.stack.libraries | length >= 4))'
}
