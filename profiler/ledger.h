/* Each thread's sums over its MPI calls: a row for each kind of call, range of sizes and kind of
 * peer. A thread that ends leaves its ledger to the next, so memory does not grow with the run. */
#pragma once

#include "backends/ucx/uct_intercept.h"
#include "base/clock.h"
#include "records/pattern.h"
#include "records/point.h"

#include <stdatomic.h>

/* clang-format off */
#define FB_ROLES(X) X(FB_OTHER_CALL, "other") X(FB_BLOCKING_SEND, "send") \
    X(FB_NONBLOCKING_SEND, "isend") X(FB_SEND_AND_RECEIVE, "sendrecv") X(FB_RECEIVE, "receive") \
    X(FB_COLLECTIVE_CALL, "collective") X(FB_NONBLOCKING_COLLECTIVE, "icollective") \
    X(FB_ONE_SIDED_CALL, "one-sided")
/* clang-format on */
typedef enum fb_call_role { FB_ENUM(FB_ROLES) } fb_call_role;

typedef struct fb_call_kind {
    const char *name;
    fb_call_role role;
    atomic_int number; /* from 1, once it has been called */
} fb_call_kind;

/* Times are in ticks. */
typedef struct fb_ledger_row {
    uint64_t calls, bytes, ticks;
    double charged;  /* those, and its share of the waits that completed it */
    uint64_t blocks; /* into which the bytes were divided */
    uint64_t ranks;  /* of the collectives' communicators */
    uint64_t in_flight, strided, two_way;
    uint64_t bursts, last_burst; /* runs of sends between which nothing completed */
    uint64_t eager, rendezvous;
    double lanes[FB_MAX_LANES]; /* what UCX carried meanwhile */
} fb_ledger_row;

enum { FB_MOST_CALL_KINDS = 256, FB_SIZE_RANGES = 66 };

typedef struct fb_ledger {
    fb_ledger_row *(*rows[FB_MOST_CALL_KINDS])[FB_PEER_KINDS]; /* by kind and range */
    uint64_t lanes[FB_MAX_LANES];
    /* What no row has been charged with yet. */
    struct {
        uint64_t ticks, lanes[FB_MAX_LANES];
        unsigned lane_mask;
        bool rendezvous;
    } open;
    uint64_t polls;
    fb_ledger_row *latest_one_sided; /* or NULL */
    bool in_call;
    bool has_thread;
    struct fb_ledger *next;
} fb_ledger;

extern atomic_bool fb_profiling;
extern _Thread_local fb_ledger *fb_thread_ledger __attribute__((tls_model("initial-exec")));

fb_ledger *fb_new_ledger(void);
fb_ledger_row *fb_new_row(fb_ledger *ledger, fb_call_kind *kind, int range, fb_peers peers);
fb_follower fb_note_transfer;

/* All threads' rows, once the calls have ended. `range_end` may be FB_NO_SIZE. */
typedef void fb_row_visitor(void *state, const fb_call_kind *kind, int64_t range_end,
                            fb_peers peers, const fb_ledger_row *row);
void fb_visit_rows(fb_row_visitor *visit, void *state);
uint64_t fb_bytes_on_lane(int lane);

/* The system's clock would cost twice as much. */
static inline uint64_t fb_ticks(void)
{
#ifdef __x86_64__
    return __builtin_ia32_rdtsc();
#else
    return (uint64_t)(fb_now() * 1e9);
#endif
}

static inline fb_ledger *fb_own_ledger(void)
{
    return fb_thread_ledger ? fb_thread_ledger : fb_new_ledger();
}

/* `size` may be FB_NO_SIZE. */
static inline fb_ledger_row *fb_row_for(fb_ledger *ledger, fb_call_kind *kind, int64_t size,
                                        fb_peers peers)
{
    int range = size <= 1 ? (int)size + 1 : 66 - __builtin_clzll((uint64_t)size - 1);
    int number = atomic_load_explicit(&kind->number, memory_order_relaxed);
    fb_ledger_row *row = ledger->rows[number] ? ledger->rows[number][range][peers] : NULL;
    return row ? row : fb_new_row(ledger, kind, range, peers);
}

/* Gives the row this share of what is open. The last to take one must settle. */
static inline void fb_charge(const fb_ledger *ledger, fb_ledger_row *row, double share)
{
    row->charged += share * (double)(int64_t)ledger->open.ticks;
    for (unsigned mask = ledger->open.lane_mask; mask; mask &= mask - 1)
        row->lanes[__builtin_ctz(mask)] +=
            share * (double)(int64_t)ledger->open.lanes[__builtin_ctz(mask)];
}

static inline void fb_settle(fb_ledger *ledger)
{
    for (unsigned mask = ledger->open.lane_mask; mask; mask &= mask - 1)
        ledger->open.lanes[__builtin_ctz(mask)] = 0;
    ledger->open.ticks = ledger->open.lane_mask = 0;
    ledger->open.rendezvous = false;
}
