/* Books a call that has ended. Its time goes to its own row, and is charged to the operations that
 * it began or completed. A poll that completes nothing is charged to the next operation. */
#pragma once

#include "profiler/requests.h"

typedef struct fb_call {
    fb_ledger *ledger;
    fb_call_kind *kind;
    uint64_t ticks;
} fb_call;

typedef struct fb_message {
    MPI_Count count;
    MPI_Datatype type;
    int peer;
    MPI_Comm comm;
} fb_message;

/* The requests that a call was handed, as they were before it. */
typedef struct fb_waited {
    const MPI_Request *requests;
    uint64_t so_far;
} fb_waited;

static inline int64_t fb_bytes_of(MPI_Count count, MPI_Datatype type)
{
    MPI_Count size = 0;
    if (count > 0)
        PMPI_Type_size_x(type, &size);
    return count * size;
}

/* A call that moves no data of its own, or that failed. */
void fb_book_call(const fb_call *call);

static inline fb_ledger_row *fb_count_call(const fb_call *call, int64_t size, fb_peers peers)
{
    fb_ledger_row *row = fb_row_for(call->ledger, call->kind, size, peers);
    row->calls++;
    row->ticks += call->ticks;
    call->ledger->open.ticks += call->ticks;
    return row;
}

static inline void fb_book_poll(const fb_call *call)
{
    fb_count_call(call, FB_NO_SIZE, FB_NO_PEER);
}

/* A probe that has matched a message, which the thread's next matched receive takes. */
void fb_book_match(const fb_call *call, MPI_Comm comm, const MPI_Status *status);

/* `request` is NULL for a blocking call, and `status` for any other. A receive's `comm` is
 * MPI_COMM_NULL if it takes a matched message. */
void fb_book_send(const fb_call *call, fb_message message, const MPI_Request *request);
void fb_book_receive(const fb_call *call, fb_message message, const MPI_Request *request,
                     const MPI_Status *status);
void fb_book_sendrecv(const fb_call *call, fb_message sent, const MPI_Status *status);
/* `bytes` are in that many blocks, or FB_NO_SIZE. */
void fb_book_collective(const fb_call *call, const fb_members *members, int64_t bytes, int blocks,
                        const MPI_Request *request);
void fb_book_one_sided(const fb_call *call, int64_t bytes);

void fb_book_persistent(const fb_call *call, bool sends, fb_message message, MPI_Request request);
void fb_book_starts(const fb_call *call, const MPI_Request *requests, int count);
/* `indices` is NULL for the first `count`. The statuses are in the same order. */
void fb_book_completions(const fb_call *call, fb_waited waited, int count, const int *indices,
                         const MPI_Status *statuses);
void fb_book_freed(const fb_call *call, fb_waited waited);
/* At the end: the receives that never completed. */
void fb_book_leftovers(void);
