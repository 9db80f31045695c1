#!/usr/bin/env bats
# --api uct and --api verbs over rc and ud. The witnesses are the port's counters and perftest.
# On the clock of tests/doubles/layers.c, posting or receiving N bytes costs 10 + N / 100 us, and the completion of a write or a read 10 us.
# shellcheck disable=SC2016
load ../e2e/helpers
load port

MESSAGES="latency bw"
ALL="$MESSAGES put_latency put_bw get_latency get_bw"
ON_DOUBLE=LD_PRELOAD=$BUILD/tests/layers.so
# The MPI stays off the port, so that all its packets are the benchmark's.
export OMPI_MCA_pml=ob1 OMPI_MCA_osc=sm OMPI_MCA_coll=basic,libnbc OMPI_MCA_ess_singleton_isolated=1

# over API TRANSPORT NAMES ARGUMENT...: into the file `known`, with every point on this port.
over() {
    CLOCK=layers known 2 "$3" --api "$1" --transport "$2" --device "$DEVICE" -x 0 --timeout 100 "${@:4}"
    holds known "points | all((.transport | length == 1 and (.[0] | test(\"^$2_\"))) and .devices == \"$DEVICE\" and .loopback)"
}
of() { echo "select(.benchmark | test(\"$1\")) | .mean, .median"; }

# Of each run in `known`, a line with its name, the port's packets and its sends.
counts() {
    jq -rs '[map(select(.type == "run")), map(select(.type == "end"))] | transpose[] |
        .[1].ports[0].counters as $c | "\(.[0].benchmark) \($c.sent_pkts // $c.port_xmit_packets // 0) \($c.rdma_sends // 0)"' known
}

@test "uct runs over rc and ud, and each run's bytes cross the port" {
    need_ucx
    # Two iterations, of one message or more, with 4 packets each at the least.
    for transport in rc ud; do
        over uct $transport "$([ $transport = rc ] && echo "$ALL" || echo "$MESSAGES")" -m 8,16K -i 2
        while read -r name sent _; do
            ((sent >= $([[ $name == *bw ]] && echo 64 || echo 1) * 2 * 4)) || { echo "$name sent $sent packets"; false; }
        done < <(counts)
    done
    holds known 'points | map(.sent_as) | .[0] == "short active message" and (.[1] | test("fragments"))'
}

@test "verbs on rc: each figure follows its definition" {
    over verbs rc "$ALL" -m 8K:8K -i 1
    every_point "$(of ^latency)" 91.92
    every_point "$(of ^bw)" '64 * 8192 / (64 * 91.92 + 10)'
    every_point "$(of _latency)" 101.92
    every_point "$(of _bw)" '64 * 8192 / (64 * 91.92 + 10)'
    holds known 'points | map(.sent_as) | unique == ["zero-copy read", "zero-copy send", "zero-copy write"]'
    counts >"$BATS_FILE_TMPDIR/rc-1"

    over verbs rc "$ALL" -m 8K:8K -i 2 --queue-pairs 3 --service-level 1
    # Each queue pair reports its own last write or read.
    every_point "$(of _bw)" '64 * 8192 / (64 * 91.92 + 3 * 10)'
    holds known 'runs | all(.params.queue_pairs == 3 and .params.service_level == 1)'
    counts >"$BATS_FILE_TMPDIR/rc-2"
}

@test "verbs on ud: each figure follows its definition, and the sizes end at the MTU" {
    mtu=$(ibv_devinfo -d "${DEVICE%:*}" -i "${DEVICE#*:}" | grep -oP 'active_mtu:\s*\K\d+') || skip "it needs ibv_devinfo"
    for iterations in 1 2; do
        over verbs ud "$MESSAGES" -m "$mtu:" -i $iterations
        counts >"$BATS_FILE_TMPDIR/ud-$iterations"
    done
    holds known "points | all(.size == $mtu)"
    # A datagram arrives with a header of 40 bytes.
    every_point "$(of ^latency)" "10 + ($mtu + 20) / 100"
    every_point "$(of ^bw)" "64 * $mtu / (64 * (10 + $mtu / 100) + 10.4)"
}

# perftest PROGRAM ARGUMENT...: the port's packets and sends for 64 of its iterations.
perftest() {
    local words=("$@" -n 64 -F -p 23338 -d "${DEVICE%:*}") before=("$(packets)" "$(<"$PORT/hw_counters/rdma_sends")")
    timeout 60 "${words[@]}" >/dev/null &
    eventually grep -q ':5B2A 0*:0000 0A' /proc/net/tcp /proc/net/tcp6
    timeout 60 "${words[@]}" 127.0.0.1 >/dev/null 2>&1
    wait $!
    echo $(($(packets) - before[0])) $(($(<"$PORT/hw_counters/rdma_sends") - before[1]))
}

# The same for one iteration of ours, from two launches that differ by one.
iteration() {
    paste "$BATS_FILE_TMPDIR/$1"-[12] | awk -v name="$2" '$1 == name { print $5 - $2, $6 - $3; exit }'
}

@test "perftest agrees on the packets and the messages that an iteration moves" {
    [ -n "${FABRICBENCH_SIMULATED:-}" ] || skip "exact counts need a port that nothing else uses"
    command -v ib_send_bw >/dev/null || skip "perftest is not installed"
    [ -e "$BATS_FILE_TMPDIR/ud-2" ] || skip "it needs the counts of the tests before it"
    # Each size fills its packets, so one more byte would take another. Then come how many of our
    # iterations are 64 of perftest's, and the packets and sends of our answer to a window.
    while read -r transport name times answer_packets answer_sends program; do
        read -r sent sends < <(iteration "$transport" "$name")
        # shellcheck disable=SC2086
        theirs=$(perftest $program </dev/null)
        echo "# $name on $transport: $sent packets and $sends sends; $program -n 64: $theirs" >&3
        ((sent > 0))
        [ "$((times * sent - answer_packets)) $((times * sends - answer_sends))" = "$theirs" ]
    done <<'END'
rc latency 64 0 0 ib_send_lat -s 8192
rc bw 1 2 1 ib_send_bw -s 8192
rc put_bw 1 0 0 ib_write_bw -s 8192
rc get_bw 1 0 0 ib_read_bw -s 8192
ud bw 1 1 1 ib_send_bw -s 4096 -c UD
END
}

@test "verbs: corrupt data is caught in each benchmark" {
    # A lone rank sends to itself through the port, and starts sooner.
    for name in $MESSAGES; do
        for transport in rc ud; do
            run -4 env "$ON_DOUBLE" FAULT=corrupt "$BIN/fb_$name" --api verbs --transport self,$transport -m 1000:1000 -i 1 -x 0
        done
    done
    for name in ${ALL#"$MESSAGES"}; do
        run -4 launch 2 "$ON_DOUBLE" FAULT=corrupt "fb_$name" --api verbs -m 1000:1000 -i 1 -x 0
    done
}

@test "verbs refuses a GID that the port lacks, and a datagram above the MTU" {
    run -3 "$BIN/fb_latency" --api verbs --gid 200
    has "has no GID 200"
    run -3 "$BIN/fb_latency" --api verbs --transport self,ud --gid 0 -m 8,8K
    has "takes messages of at most"
}
