/* The wrappers of the calls that take no count: those that start, wait, probe and synchronise. */
#include "profiler/wrap.h"

enum { FEW = 32 };

/* The requests as they were before a call, and room for their statuses. */
typedef struct snapshot {
    fb_waited waited;
    void *allocated;
    MPI_Request requests[FEW];
    MPI_Status statuses[FEW];
} snapshot;

static void snapshot_free(snapshot *s)
{
    if (s->allocated)
        free(s->allocated);
}

/* Returns the room for statuses. */
static inline MPI_Status *take_snapshot(snapshot *s, const MPI_Request *requests, int count)
{
    size_t length = count > 0 && requests ? (size_t)count : 0;
    s->allocated =
        length > FEW ? fb_resize(NULL, length, sizeof(MPI_Request) + sizeof(MPI_Status)) : NULL;
    MPI_Status *statuses = s->allocated ? s->allocated : s->statuses;
    MPI_Request *copy = s->allocated ? (MPI_Request *)(statuses + length) : s->requests;
    /* Volatile keeps the compiler from calling memcpy, which costs more for so few. */
    for (size_t i = 0; i < length; i++)
        ((volatile MPI_Request *)copy)[i] = requests[i];
    s->waited = (fb_waited){copy, fb_requests_so_far()};
    return statuses;
}

/* clang-format off */
#define COMPLETES(name, timing, parameters, arguments, handed, ignored, completed, indices) \
    FB_WRAP(name, FB_OTHER_CALL, (FB_ITEMS parameters, MPI_Status *statuses), (FB_ITEMS arguments, statuses), \
            (timing; FB_AUTO(snapshot) before; MPI_Status *own = take_snapshot(&before, requests, handed); \
             statuses = statuses == (ignored) ? own : statuses), \
            (completed) > 0 ? fb_book_completions(call, before.waited, completed, indices, statuses) : fb_book_poll(call))
#define ALL int count, MPI_Request *requests
#define ONE MPI_STATUS_IGNORE
#define MANY MPI_STATUSES_IGNORE

/* NOLINTBEGIN(readability-inconsistent-declaration-parameter-name): the MPIs differ */
COMPLETES(Wait, , (MPI_Request *requests), (requests), 1, ONE, 1, NULL)
COMPLETES(Test, FB_SAMPLE, (MPI_Request *requests, int *done), (requests, done), 1, ONE, *done != 0, NULL)
COMPLETES(Waitall, , (ALL), (count, requests), count, MANY, count, NULL)
COMPLETES(Testall, FB_SAMPLE, (ALL, int *done), (count, requests, done), count, MANY, *done ? count : 0, NULL)
COMPLETES(Waitany, , (ALL, int *index), (count, requests, index), count, ONE, *index != MPI_UNDEFINED, index)
COMPLETES(Testany, FB_SAMPLE, (ALL, int *index, int *done), (count, requests, index, done), count, ONE,
          *done && *index != MPI_UNDEFINED, index)
COMPLETES(Waitsome, , (ALL, int *done, int *indices), (count, requests, done, indices), count, MANY,
          *done == MPI_UNDEFINED ? 0 : *done, indices)
COMPLETES(Testsome, FB_SAMPLE, (ALL, int *done, int *indices), (count, requests, done, indices), count, MANY,
          *done == MPI_UNDEFINED ? 0 : *done, indices)

FB_WRAP(Request_free, FB_OTHER_CALL, (MPI_Request *request), (request),
        (FB_AUTO(snapshot) before; take_snapshot(&before, request, 1)), fb_book_freed(call, before.waited))
FB_WRAP(Start, FB_OTHER_CALL, (MPI_Request *request), (request), (), fb_book_starts(call, request, 1))
FB_WRAP(Startall, FB_OTHER_CALL, (ALL), (count, requests), (), fb_book_starts(call, requests, count))

#define WANTED int source, int tag, MPI_Comm comm
FB_WRAP(Probe, FB_OTHER_CALL, (WANTED, MPI_Status *status), (source, tag, comm, status), (), fb_book_poll(call))
FB_WRAP(Iprobe, FB_OTHER_CALL, (WANTED, int *found, MPI_Status *status), (source, tag, comm, found, status), (FB_SAMPLE),
        fb_book_poll(call))
FB_WRAP(Mprobe, FB_OTHER_CALL, (WANTED, MPI_Message *message, MPI_Status *status),
        (source, tag, comm, message, status), (FB_OWN_STATUS), fb_book_match(call, comm, status))
FB_WRAP(Improbe, FB_OTHER_CALL, (WANTED, int *found, MPI_Message *message, MPI_Status *status),
        (source, tag, comm, found, message, status), (FB_SAMPLE; FB_OWN_STATUS),
        *found ? fb_book_match(call, comm, status) : fb_book_poll(call))

FB_WRAP(Barrier, FB_COLLECTIVE_CALL, (MPI_Comm comm), (comm), (),
        fb_book_collective(call, fb_members_of(comm), FB_NO_SIZE, 1, NULL))
FB_WRAP(Ibarrier, FB_NONBLOCKING_COLLECTIVE, (MPI_Comm comm, MPI_Request *request), (comm, request), (),
        fb_book_collective(call, fb_members_of(comm), FB_NO_SIZE, 1, request))

FB_WRAP(Fetch_and_op, FB_ONE_SIDED_CALL,
        (const void *from, void *into, MPI_Datatype type, int target, MPI_Aint at, MPI_Op op, MPI_Win window),
        (from, into, type, target, at, op, window), (), fb_book_one_sided(call, fb_bytes_of(1, type)))
FB_WRAP(Compare_and_swap, FB_ONE_SIDED_CALL,
        (const void *from, const void *old, void *into, MPI_Datatype type, int target, MPI_Aint at, MPI_Win window),
        (from, old, into, type, target, at, window), (), fb_book_one_sided(call, fb_bytes_of(1, type)))

#define TIMED(name, parameters, arguments) FB_WRAP(name, FB_OTHER_CALL, parameters, arguments, (), fb_book_call(call))
#define ON_WINDOW(name) TIMED(name, (MPI_Win window), (window))
#define WITH_NUMBER(name) TIMED(name, (int number, MPI_Win window), (number, window))
#define WITH_GROUP(name) TIMED(name, (MPI_Group group, int flags, MPI_Win window), (group, flags, window))
ON_WINDOW(Win_complete) ON_WINDOW(Win_wait) ON_WINDOW(Win_unlock_all) ON_WINDOW(Win_flush_all)
ON_WINDOW(Win_flush_local_all) WITH_NUMBER(Win_fence) WITH_NUMBER(Win_lock_all) WITH_NUMBER(Win_unlock)
WITH_NUMBER(Win_flush) WITH_NUMBER(Win_flush_local) WITH_GROUP(Win_post) WITH_GROUP(Win_start)
TIMED(Win_lock, (int mode, int target, int flags, MPI_Win window), (mode, target, flags, window))
TIMED(Comm_dup, (MPI_Comm comm, MPI_Comm *made), (comm, made))
TIMED(Comm_split, (MPI_Comm comm, int colour, int key, MPI_Comm *made), (comm, colour, key, made))
TIMED(Comm_create, (MPI_Comm comm, MPI_Group group, MPI_Comm *made), (comm, group, made))
/* NOLINTEND(readability-inconsistent-declaration-parameter-name) */
    /* clang-format on */
