/* The operations that have begun and not yet completed, by their requests.
 *
 * Handles are not unique. An MPI gives one to all sends that complete at once, and may hand a freed
 * one to another thread before the wait that freed it has been booked. So each entry has a serial
 * number, and a wait takes the newest that is older than the wait itself. */
#pragma once

#include "profiler/ledger.h"
#include "profiler/members.h"

typedef struct fb_operation {
    fb_call_kind *kind;
    int64_t bytes, size;
    fb_peers peers;
    fb_members *members; /* of a receive from any source, else NULL */
    bool strided;
    bool two_way;              /* of a send: some receive was open when it began */
    uint64_t receives;         /* that had begun by then */
    uint64_t ticks, in_flight; /* of the call that began a receive, which is booked at its end */
    bool is_persistent, is_active;
} fb_operation;

/* Whether several threads may be in MPI at once. */
void fb_requests_start(bool threaded);
void fb_remember(MPI_Request request, const fb_operation *operation);
/* The serial number of the latest. */
extern _Atomic uint64_t fb_request_serial;
static inline uint64_t fb_requests_so_far(void)
{
    return atomic_load_explicit(&fb_request_serial, memory_order_relaxed);
}

/* Removes the operation, if there is one. */
bool fb_take_request(MPI_Request request, uint64_t so_far, fb_operation *operation);
/* Removes any one. */
bool fb_take_any_request(fb_operation *operation);
