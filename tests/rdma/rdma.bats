#!/usr/bin/env bats
# rc and ud on verbs. The port's own counters are the independent witness. Nothing here asserts a speed.
# shellcheck disable=SC2016
load ../e2e/helpers
load port

# At least 3 iterations of 64 packets each go out per benchmark; wiring up takes about 35.
SIZES=(-m '8,256K' -i 1 -x 0 --timeout 100)

# on TRANSPORT API NAMES: valid data, and proof and counters that agree.
on() {
    local before
    before=$(packets)
    together 2 r "$3" --transport "$1" --api "$2" --device "$DEVICE" "${SIZES[@]}" "${@:4}"
    holds r "points | all((.transport | length == 1 and (.[0] | test(\"^$1_\"))) and .devices == \"$DEVICE\" and .loopback)"
    holds r "[runs, ends] | transpose | all(.[0].ports[0].state == \"ACTIVE\" and (.[1].ports[0].counters | .sent_pkts // .port_xmit_packets) >= (if .[0].benchmark == \"barrier\" then 10 else 192 end))"
    (($(packets) - before >= 192))
    rm r
}

@test "latency, barrier, allreduce and put run over rc and ud on MPI" {
    for transport in rc ud; do on $transport mpi "latency barrier allreduce put_latency"; done
}

@test "latency, barrier and put run over rc and ud on UCP" {
    for transport in rc ud; do on $transport ucp "latency barrier put_latency"; done
}

@test "bandwidth runs over rc and ud on both" {
    for transport in rc ud; do
        for api in mpi ucp; do on $transport $api bw -W 4; done
    done
}

@test "with self,shm,rc the proof says what the counters say, for messages and for put" {
    for command in fb_latency "fb_put_latency -w create"; do
        before=$(packets)
        # shellcheck disable=SC2086
        launch 2 $command --transport self,shm,rc --sizes 256K -i 2 -x 0 --output r
        crossed=$([ $(($(packets) - before)) -ge 192 ] && echo true || echo false)
        echo "# $command: $(jq -c 'select(.type == "point").transport' r), $(($(packets) - before)) packets" >&3
        holds r "points[0].transport | any(test(\"^rc_\")) == $crossed"
        rm r
    done
}

@test "--device nearest finds the adapter, rc_verbs gets its helper, and bandwidth is a share of line rate" {
    launch 2 fb_bw --transport rc_verbs --device nearest -W 2 "${SIZES[@]}" --output r
    holds r '(runs[0].ports[0].rate_gbps * 125) as $line | points | all((.line_rate_share * $line / .mean - 1 | fabs) < 0.001)'
    holds r "runs[0].simulated == $([ -n "${FABRICBENCH_SIMULATED:-}" ] && echo true || echo null)"
}

@test "an error counter that rises is a warning" {
    [ -n "${FABRICBENCH_SIMULATED:-}" ] || skip "it covers a counter, which only a guest may do"
    run -0 launch 2 fb_latency --transport rc "${SIZES[@]}"
    lacks "link_downed"
    # A real flap ends the job, so the packet counter stands in: the job's own traffic raises it.
    mount --bind "$PORT/hw_counters/sent_pkts" "$PORT/hw_counters/link_downed"
    before=$(packets)
    run launch 2 fb_latency --transport rc "${SIZES[@]}" --output r
    umount "$PORT/hw_counters/link_downed"
    [ "$status" -eq 0 ]
    matches "Warning: error counters rose on $DEVICE.*link_downed=[1-9]"
    holds r "ends[0].ports[0].errors.link_downed | . >= 192 and . <= $(($(packets) - before))"
}

@test "health sends its transfer through the adapter" {
    before=$(packets)
    run --separate-stderr "$FB" health --timeout 100 --format json
    json ".ports[] | select(.device == \"$DEVICE\") | .transfer.status == \"ok\""
    (($(packets) - before >= 1024))
}
