# shellcheck shell=bash disable=SC2034
# The port that the tests of this folder use, and its own count of packets.

unset UCX_NET_DEVICES
PORT=$(dirname "$(grep -l ACTIVE /sys/class/infiniband/*/ports/*/state | head -n 1)")
DEVICE=$(basename "${PORT%/ports/*}"):${PORT##*/}

packets() {
    sleep 0.05
    cat "$PORT/hw_counters/sent_pkts" 2>/dev/null || cat "$PORT/counters/port_xmit_packets"
}
