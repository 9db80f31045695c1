/* A pattern is one way in which an application spends its time on communication: a kind of call, at
 * one size, with the waiting that belongs to it. A profile finds them, and fb_replay repeats them.
 */
#pragma once

#include "base/options.h"
#include "records/json.h"

#define FB_PEERS(X) \
    X(FB_NO_PEER, "none") X(FB_ON_NODE, "on node") X(FB_BETWEEN_NODES, "between nodes")
typedef enum fb_peers { FB_ENUM(FB_PEERS) FB_PEER_KINDS } fb_peers;

/* The patterns of messages. In the first three, sends and receives overlap. Any other pattern has
 * the name of its call. */
/* clang-format off */
#define FB_EXCHANGES(X) X(FB_ISEND, "isend") X(FB_SEND, "send") X(FB_SENDRECV, "sendrecv") \
    X(FB_ISEND_IN_TURN, "isend-in-turn") X(FB_SEND_IN_TURN, "send-in-turn")
/* clang-format on */
typedef enum fb_exchange_kind { FB_ENUM(FB_EXCHANGES) } fb_exchange_kind;

typedef struct fb_call_pattern {
    char call[32];
    int64_t size;   /* the mean, in bytes, as the benchmark of that name counts them */
    int64_t window; /* messages sent together; for a collective, the groups that the ranks form */
    double count;   /* of such windows or calls, for each rank */
    fb_peers peers;
    bool strided;
    double seconds; /* for each rank */
    char transport[64], sent_as[96];
} fb_call_pattern;

enum { FB_MOST_REPLAYED = 12 };
/* How the warning starts, for a mix that has too little of the time in MPI. */
#define FB_PARTLY_REPLAYED "the replay covers only"

/* An application's time, as patterns and all the rest. */
typedef struct fb_mix {
    fb_call_pattern patterns[FB_MOST_REPLAYED];
    size_t count;
    double rest;   /* seconds */
    double unseen; /* the share of the time in MPI that is among those */
} fb_mix;

/* Whether `call` is replayed as messages, and how; else -1. */
int fb_exchange_of(const char *call);
/* The power of two at which this size's range ends. */
int64_t fb_range_end(int64_t size);
/* "4 x isend of 64K between nodes". The caller frees it. */
char *fb_pattern_name(const fb_call_pattern *pattern);

json_t *fb_pattern_record(const char *run, const fb_call_pattern *pattern);
fb_call_pattern fb_pattern_from_record(const json_t *record);

/* CALL:SIZE:WINDOW:COUNT[:strided][:between], with commas. The caller frees it. */
char *fb_mix_text(const fb_mix *mix);
fb_status fb_parse_mix(const char *text, fb_mix *mix, fb_error *error);
