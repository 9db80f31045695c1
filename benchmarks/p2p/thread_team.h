/* Threads that each play ping-pong on their own lanes. A lane is a tag and a pair of buffers;
 * there are as many as the larger side has threads, and an iteration uses each once. */
#pragma once

#include "p2p/pair.h"

typedef void fb_exchange(fb_bench_args *t, int thread, int lane);

/* For `open`. Threads that share cores yield while they wait, which makes another series. */
void fb_note_yielding(fb_bench_args *t);
int fb_lane_count(const fb_bench_args *t);
fb_blocks fb_lane_blocks(const fb_bench_args *t);
double fb_lane_messages(const fb_bench_args *t);
/* Starts this side's threads and times them. One that has finished calls `idle`, unless that is
 * NULL, until the others have too. */
void fb_run_thread_team(fb_bench_args *t, size_t iterations, fb_exchange *exchange,
                        void (*idle)(fb_bench_args *, int thread));

#define FB_THREAD_TEAM_OPS \
    .blocks = fb_lane_blocks, .expect = fb_peer_data, .messages = fb_lane_messages, \
    .layout = FB_DISTINCT, .own_clock = true
