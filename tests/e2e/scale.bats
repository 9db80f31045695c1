#!/usr/bin/env bats
# Many ranks and large messages.
load helpers

@test "allreduce runs at 64 oversubscribed ranks" {
    only_on openmpi4
    no_sanitizers "64 ranks with shadow memory take too long"
    LIMIT=240 launch 64 fb_allreduce -m 8,4K "${QUICK[@]}" --output r
    all_valid r 1
    holds r 'runs[0].warnings | any(test("share a core"))'
}

@test "the harness's memory does not grow with the ranks, except on the rank that prints" {
    only_on openmpi
    no_sanitizers "they bring their own heap"
    heap() { launch "$1" "LD_PRELOAD=$BUILD/tests/own_heap.so" fb_allreduce -m 8:8 "${QUICK[@]}" 2>&1; }
    of_rank() { sed -n "s/^heap of rank $1: //p" <<<"$2"; }
    cores=$(nproc)
    ((cores <= 16)) || skip "it would take too many ranks to crowd this machine at both counts"
    few=$(heap $((cores + 2))) many=$(heap $((cores + 22)))
    echo "$few $many"
    (($(of_rank 1 "$few") > 1000))
    (($(of_rank 1 "$many") < $(of_rank 1 "$few") + 20))
    (($(of_rank 0 "$many") > $(of_rank 0 "$few") + 20))
}

@test "a message above 2 GiB arrives intact" {
    no_sanitizers "it needs too much shadow memory"
    (($(awk '/MemAvailable/ { print $2 }' /proc/meminfo) > 10 << 20)) || skip "it needs 10 GiB of free memory"
    launch 2 fb_bw -W 1 --sizes 2147483777 -i 1 -x 0 --output r
    holds r 'points[0] | .size == 2147483777 and .validated'
}

@test "buffers that cannot fit are refused at once" {
    run -2 launch 2 fb_bw -m 512G:512G -b multiple
    has "lower -m or -W"
}
