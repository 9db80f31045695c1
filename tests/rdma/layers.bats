#!/usr/bin/env bats
# --api uct and --api verbs over rc and ud, as launch-layers left them in the folder LAUNCHED.
# The witnesses are the port's counters and perftest. On the clock of tests/doubles/layers.c, posting or
# receiving N bytes costs 10 + N / 100 us, and a flush or the completion of a write or a read 10 us.
# shellcheck disable=SC2016
load ../e2e/helpers

# ended NAME CODE: that launch ended so. What it printed becomes the output.
ended() {
    output=$(<"$LAUNCHED/$1.log")
    [ "$(<"$LAUNCHED/$1.status")" = "$2" ] || { echo "$1: $output"; return 1; }
}

# over TRANSPORT NAME RUNS: its records become the file `known`. They are valid, and name the port.
over() {
    ended "$2" 0
    cp "$LAUNCHED/$2" known
    all_valid known "$3"
    holds known "points | all((.transport | length == 1 and (.[0] | test(\"^$1_\"))) and .devices == \"$(<"$LAUNCHED/device")\" and .loopback)"
    # An iteration and a round of validation crossed the port at the least, in packets of up to 4 KiB.
    holds known '[runs, points, ends] | transpose | all((.[2].ports[0].counters | .sent_pkts // .port_xmit_packets) >=
        2 * (.[0].params.window // 1) * (.[1].size / 4096 | ceil))'
}

@test "uct runs over rc and ud" {
    ! grep -q "this build has no" "$LAUNCHED/uct-rc.log" || skip "this build has no --api uct"
    over rc uct-rc 6
    every_point "$(figures_of ^latency)" 91.92
    every_point "$(figures_of _latency)" 101.92
    every_point "$(figures_of bw)" '64 * 8192 / (64 * 91.92 + 10)'
    over ud uct-ud 2
    holds known 'points | all(.sent_as | test("active message in [0-9]+ fragments"))'
}

need_verbs() { ! grep -q "this build has no" "$LAUNCHED/rc-1.log" || skip "this build has no --api verbs"; }

@test "verbs runs over rc, and each figure follows its definition" {
    need_verbs
    over rc rc-1 6
    every_point "$(figures_of ^latency)" 91.92
    every_point "$(figures_of _latency)" 101.92
    every_point "$(figures_of bw)" '64 * 8192 / (64 * 91.92 + 10)'
    holds known 'points | map(.sent_as) | unique == ["zero-copy read", "zero-copy send", "zero-copy write"]'
    over rc rc-2 6
    # Each queue pair reports its own last write or read.
    every_point "$(figures_of _bw)" '64 * 8192 / (64 * 91.92 + 3 * 10)'
    holds known 'runs | all(.params.queue_pairs == 3 and .params.service_level == 1)'
}

@test "verbs runs over ud, and each figure follows its definition" {
    need_verbs
    over ud ud-1 2
    # A datagram arrives with a header of 40 bytes.
    every_point "$(figures_of ^latency)" 20.2
    every_point "$(figures_of ^bw)" '64000 / (64 * 20 + 10.4)'
}

# iteration TRANSPORT BENCHMARK: its packets and sends, from two launches that differ by one iteration.
# Under emulation a packet is now and then sent and acknowledged twice, which is taken off.
iteration() {
    jq -rs --arg name "$2" '[map(select(.type == "run")), map(select(.type == "end"))] | transpose |
        map(select(.[0].benchmark == $name)[1].ports[0].counters | [.sent_pkts - 2 * (.duplicate_request // 0), .rdma_sends // 0]) |
        transpose | map(.[1] - .[0]) | @tsv' "$LAUNCHED/$1"-[12]
}

@test "perftest agrees on the packets and the messages that an iteration moves" {
    need_verbs
    [ -e "$LAUNCHED/perftest-rc-bw" ] || skip "it needs perftest, and a guest in which nothing else uses the port"
    # A row has how many of our iterations are 64 of perftest's, and the packets and sends of our answer to a window.
    while read -r transport name times answer_packets answer_sends; do
        read -r sent sends < <(iteration "$transport" "$name")
        read -r their_sent their_sends < <(awk '{ print $4 - $1 - 2 * ($5 - $2), $6 - $3 }' "$LAUNCHED/perftest-$transport-$name")
        echo "# $name on $transport: $times x ($sent packets, $sends sends); perftest: $their_sent packets, $their_sends sends" >&3
        ((their_sent > 0 && times * sends - answer_sends == their_sends))
        # A read that is repeated adds a third packet. On rc the size fills its packets, so a byte more would add a third of all.
        difference=$((times * sent - answer_packets - their_sent))
        ((${difference#-} <= their_sent / 20))
    done <<'END'
rc latency 64 0 0
rc bw 1 2 1
rc put_bw 1 0 0
rc get_bw 1 0 0
ud bw 1 1 1
END
}

@test "verbs: corrupt data is caught in each benchmark" {
    need_verbs
    for name in rc-{,put_,get_}{latency,bw} ud-{latency,bw}; do
        ended "corrupt-$name" 4
        has "size 1000"
    done
}

@test "verbs: datagrams end at the MTU, and a GID must be the port's" {
    need_verbs
    ended to-mtu 0
    holds "$LAUNCHED/to-mtu" 'if runs[0].simulated then points[-1].size == 4096 else points[-1].size <= 4096 end'
    ended above-mtu 3
    has "takes messages of at most"
    ended no-gid 3
    has "has no GID 200"
}
