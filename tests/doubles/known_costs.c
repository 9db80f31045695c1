/* A clock that moves only when the benchmark communicates, so that every figure is known
 * beforehand. The calls themselves are real, and the libraries keep the real clock.
 *
 * A message or a collective costs 10 us and 1 us per 100 bytes, and a synchronisation 10 us. Rank r
 * pays r + 1 times that. A non-blocking collective takes a tenth of its cost to start and a fifth
 * to finish, and the rest passes in the background. All time is processor time, but for the UCP
 * receives of a rank that has ever slept on its worker.
 *
 * COLD_CALLS=N   the first N calls cost ten times as much
 * COLD_PAGES=N   and each of them touches N new pages
 * SMALL_COST=P   a call costs P percent of that if it has under 100 bytes, and LARGE_COST if not
 * RAW_COPIES=1   a memcpy of 1000 bytes costs as much as a message
 * BACKGROUND=1   MPI_Isend and MPI_Irecv proceed like a non-blocking collective
 * QUEUES=1       an empty message costs nothing, but each that is pending adds 10 ns to MPI_Recv
 * CACHE_PAGES=N  MPI_Send costs 8 us more from a page that is not among the last N
 * REGISTRATION=1 the first MPI_Send after an munmap costs 30 us more, and the munmap 1 ms
 * DETOURS=1      a reading takes 0.1 us, and the clock jumps by 200 us every 10 ms
 * ONE_CLOCK=1    the harness's barrier sets the ranks' clocks alike
 * SPOILED=N      every N-th UCP send, put or get of 100 bytes or more has a wrong last byte
 * LATE_STARTS=1  rank 1 hears of every fourth agreed instant 1 ms late
 */
#include "fault.h"

#include <dlfcn.h>
#include <mpi.h>
#include <stdatomic.h>
#include <stdint.h>
#include <sys/auxv.h>
#include <sys/mman.h>
#include <time.h>
#if __has_include(<shmem.h>)
#include <shmem.h>
#endif
#ifdef OPEN_MPI
#include <mpi-ext.h>
#endif
#if __has_include(<ucp/api/ucp.h>)
#include <ucp/api/ucp.h>
#endif

enum { PER_MESSAGE = 10000, PER_BYTE = 10, PAUSE = 100000, PAGE = 4096 }; /* times in ns */

static _Atomic int64_t now = 1000000000;
static long rank, calls, cold_calls, pages_per_call, percents[2];
static char *cold_pages;
static bool detours;
static int64_t persistent_cost, finishing_cost, background_end, asleep;

__attribute__((constructor)) static void read_settings(void)
{
    rank = fault_own_rank();
    detours = fault_setting("DETOURS", 0);
    cold_calls = fault_setting("COLD_CALLS", 0);
    percents[0] = fault_setting("SMALL_COST", 100);
    percents[1] = fault_setting("LARGE_COST", 100);
    pages_per_call = fault_setting("COLD_PAGES", 0);
    cold_pages = mmap(NULL, (size_t)(cold_calls * pages_per_call + 1) * PAGE,
                      PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
}

static bool is_in_program(void *address)
{
    static char *start, *end;
    if (!start) {
        Dl_info program;
        dladdr((void *)getauxval(AT_ENTRY), &program);
        end = dlsym(RTLD_DEFAULT, "_end");
        start = program.dli_fbase;
    }
    return (char *)address >= start && (char *)address < end;
}

#define FROM_PROGRAM is_in_program(__builtin_return_address(0))
#define REAL(name) ((__typeof__(name) *)dlsym(RTLD_NEXT, #name))

/* A reading takes a nanosecond, so that spinning on the clock ends. */
int clock_gettime(clockid_t clock, struct timespec *time)
{
    static __typeof__(clock_gettime) *real;
    if (!real)
        real = REAL(clock_gettime);
    bool is_processor = clock == CLOCK_PROCESS_CPUTIME_ID;
    if ((clock != CLOCK_MONOTONIC && !is_processor) || !FROM_PROGRAM)
        return real(clock, time);
    int64_t step = !detours ? 1 : now % 10000000 ? 100 : 200100;
    int64_t reading = atomic_fetch_add(&now, step) + step - (is_processor ? asleep : 0);
    *time = (struct timespec){reading / 1000000000, reading % 1000000000};
    return 0;
}

/* The check of a barrier waits a millisecond in this way. */
int PMPI_Iprobe(int from, int tag, MPI_Comm comm, int *found, MPI_Status *status)
{
    now += PAUSE;
    return REAL(PMPI_Iprobe)(from, tag, comm, found, status);
}

static int64_t cost(size_t bytes)
{
    bool slow = calls++ < cold_calls;
    for (long i = 0; slow && i < pages_per_call; i++, cold_pages += PAGE)
        *cold_pages = 1;
    return (PER_MESSAGE + PER_BYTE * (int64_t)bytes) * (rank + 1) * (slow ? 10 : 1) *
           percents[bytes >= 100] / 100;
}

static size_t bytes_of(int count, MPI_Datatype type)
{
    int size;
    PMPI_Type_size(type, &size);
    return (size_t)count * (size_t)size;
}

#define UNWRAP(...) __VA_ARGS__
#define CHARGE(name, parameters, arguments, bytes) \
    int MPI_##name parameters \
    { \
        now += cost(bytes); \
        return PMPI_##name arguments; \
    }
#define PREPARE(prefix, name, parameters, arguments, bytes) \
    int prefix##name parameters \
    { \
        persistent_cost = cost(bytes); \
        return P##prefix##name arguments; \
    }

#define DATA int n, MPI_Datatype t
#define PEER int peer, int tag, MPI_Comm c
#define BYTES bytes_of(n, t)

static void start_in_background(int64_t whole)
{
    finishing_cost = whole / 5;
    background_end = now + whole - finishing_cost;
    now += whole / 10;
}

static bool is_unregistered;
static long queued;

int munmap(void *start, size_t bytes)
{
    if (FROM_PROGRAM && getenv("REGISTRATION")) {
        is_unregistered = true;
        now += 1000000;
    }
    return REAL(munmap)(start, bytes);
}

static bool misses_cache(const void *data)
{
    enum { MOST_PAGES = 64 };
    static uintptr_t pages[MOST_PAGES];
    static long misses;
    long kept = fault_setting("CACHE_PAGES", 0);
    for (long i = 0; i < kept; i++)
        if (pages[i] == (uintptr_t)data / PAGE)
            return false;
    if (kept)
        pages[misses++ % kept] = (uintptr_t)data / PAGE;
    return kept;
}

int MPI_Send(const void *s, DATA, PEER)
{
    now += cost(BYTES) + 8000L * misses_cache(s) + 30000L * is_unregistered;
    is_unregistered = false;
    return PMPI_Send(s, n, t, peer, tag, c);
}

int MPI_Recv(void *r, DATA, PEER, MPI_Status *status)
{
    now += cost(BYTES) + 10 * queued;
    return PMPI_Recv(r, n, t, peer, tag, c, status);
}

static void begin_message(size_t bytes)
{
    if (!bytes && getenv("QUEUES"))
        queued++;
    else if (getenv("BACKGROUND"))
        start_in_background(cost(bytes));
    else
        now += cost(bytes);
}

int MPI_Isend(const void *s, DATA, PEER, MPI_Request *q)
{
    begin_message(BYTES);
    return PMPI_Isend(s, n, t, peer, tag, c, q);
}

int MPI_Irecv(void *r, DATA, PEER, MPI_Request *q)
{
    begin_message(BYTES);
    return PMPI_Irecv(r, n, t, peer, tag, c, q);
}

int MPI_Waitall(int count, MPI_Request requests[], MPI_Status *statuses)
{
    queued = 0;
    return PMPI_Waitall(count, requests, statuses);
}

int PMPI_Barrier(MPI_Comm c)
{
    int64_t latest = now;
    if (FROM_PROGRAM && getenv("ONE_CLOCK")) {
        REAL(PMPI_Allreduce)(MPI_IN_PLACE, &latest, 1, MPI_INT64_T, MPI_MAX, c);
        now = latest;
    }
    return REAL(PMPI_Barrier)(c);
}

int PMPI_Allreduce(const void *s, void *r, DATA, MPI_Op op, MPI_Comm c)
{
    static long instants;
    if (rank == 1 && n == 1 && t == MPI_DOUBLE && getenv("LATE_STARTS") && instants++ % 4 == 0)
        now += 1000000;
    return REAL(PMPI_Allreduce)(s, r, n, t, op, c);
}

CHARGE(Init, (int *argc, char ***argv), (argc, argv), 499000)
PREPARE(MPI_, Send_init, (const void *s, DATA, PEER, MPI_Request *q), (s, n, t, peer, tag, c, q),
        BYTES)
PREPARE(MPI_, Recv_init, (void *r, DATA, PEER, MPI_Request *q), (r, n, t, peer, tag, c, q), BYTES)
#if MPI_VERSION >= 4 || OMPI_MAJOR_VERSION >= 5
PREPARE(MPI_, Precv_init,
        (void *r, int parts, MPI_Count n, MPI_Datatype t, PEER, MPI_Info i, MPI_Request *q),
        (r, parts, n, t, peer, tag, c, i, q), bytes_of(parts *(int)n, t))
#define PERSISTENT(...) PREPARE(MPI_, __VA_ARGS__)
#else
#define PERSISTENT(...) PREPARE(MPIX_, __VA_ARGS__)
#endif

int MPI_Start(MPI_Request *request)
{
    now += persistent_cost;
    return PMPI_Start(request);
}

int MPI_Startall(int count, MPI_Request requests[])
{
    now += count * persistent_cost;
    return PMPI_Startall(count, requests);
}

#define FAR int peer, MPI_Aint at, int m, MPI_Datatype u
CHARGE(Put, (const void *s, DATA, FAR, MPI_Win w), (s, n, t, peer, at, m, u, w), BYTES)
CHARGE(Get, (void *r, DATA, FAR, MPI_Win w), (r, n, t, peer, at, m, u, w), BYTES)
CHARGE(Accumulate, (const void *s, DATA, FAR, MPI_Op op, MPI_Win w),
       (s, n, t, peer, at, m, u, op, w), BYTES)
CHARGE(Get_accumulate,
       (const void *s, DATA, void *r, int k, MPI_Datatype v, FAR, MPI_Op op, MPI_Win w),
       (s, n, t, r, k, v, peer, at, m, u, op, w), BYTES)
CHARGE(Fetch_and_op,
       (const void *s, void *r, MPI_Datatype t, int peer, MPI_Aint at, MPI_Op op, MPI_Win w),
       (s, r, t, peer, at, op, w), bytes_of(1, t))
CHARGE(Compare_and_swap,
       (const void *s, const void *old, void *r, MPI_Datatype t, int peer, MPI_Aint at, MPI_Win w),
       (s, old, r, t, peer, at, w), bytes_of(1, t))
CHARGE(Win_flush, (int peer, MPI_Win w), (peer, w), 0)
CHARGE(Win_flush_local, (int peer, MPI_Win w), (peer, w), 0)
CHARGE(Win_unlock, (int peer, MPI_Win w), (peer, w), 0)
CHARGE(Win_unlock_all, (MPI_Win w), (w), 0)
CHARGE(Win_complete, (MPI_Win w), (w), 0)
CHARGE(Win_wait, (MPI_Win w), (w), 0)
CHARGE(Win_fence, (int flags, MPI_Win w), (flags, w), 0)

int MPI_Wait(MPI_Request *request, MPI_Status *status)
{
    now = (now > background_end ? now : background_end) + finishing_cost;
    finishing_cost = 0;
    return PMPI_Wait(request, status);
}

/* Polling for a message that is already paid for is free, as waiting for it is. */
int MPI_Test(MPI_Request *request, int *done, MPI_Status *status)
{
    now += finishing_cost ? cost(0) : 0;
    return PMPI_Test(request, done, status);
}

#define TWO_FORMS(name, Iname, parameters, arguments, bytes) \
    CHARGE(name, parameters, arguments, bytes) \
    int MPI_##Iname(UNWRAP parameters, MPI_Request *q) \
    { \
        start_in_background(cost(bytes)); \
        return PMPI_##Iname(UNWRAP arguments, q); \
    }
#define THREE_FORMS(name, Iname, parameters, arguments, bytes) \
    TWO_FORMS(name, Iname, parameters, arguments, bytes) \
    PERSISTENT(name##_init, (UNWRAP parameters, MPI_Info i, MPI_Request * q), \
               (UNWRAP arguments, i, q), bytes)

#define EVEN const void *s, DATA, void *r, int m, MPI_Datatype u
#define EVEN_ARGUMENTS s, n, t, r, m, u
#define TO_VECTOR const void *s, DATA, void *r, const int ms[], const int ds[], MPI_Datatype u
#define TO_VECTOR_ARGUMENTS s, n, t, r, ms, ds, u
#define VECTORS(place, types) \
    const void *s, const int ns[], const place cs[], types t, void *r, const int ms[], \
        const place ds[], types u, MPI_Comm c
#define VECTOR_ARGUMENTS (s, ns, cs, t, r, ms, ds, u, c)
#define SUM const void *s, void *r, DATA, MPI_Op op
typedef const MPI_Datatype *type_list;

static size_t ranks_of(MPI_Comm comm)
{
    int ranks;
    PMPI_Comm_size(comm, &ranks);
    return (size_t)ranks;
}

THREE_FORMS(Barrier, Ibarrier, (MPI_Comm c), (c), 0)
THREE_FORMS(Bcast, Ibcast, (void *r, DATA, int root, MPI_Comm c), (r, n, t, root, c), BYTES)
THREE_FORMS(Reduce, Ireduce, (SUM, int root, MPI_Comm c), (s, r, n, t, op, root, c), BYTES)
THREE_FORMS(Allreduce, Iallreduce, (SUM, MPI_Comm c), (s, r, n, t, op, c), BYTES)
THREE_FORMS(Reduce_scatter_block, Ireduce_scatter_block, (SUM, MPI_Comm c), (s, r, n, t, op, c),
            BYTES *ranks_of(c))
THREE_FORMS(Reduce_scatter, Ireduce_scatter,
            (const void *s, void *r, const int ns[], MPI_Datatype t, MPI_Op op, MPI_Comm c),
            (s, r, ns, t, op, c), bytes_of(*ns, t) * ranks_of(c))
THREE_FORMS(Gather, Igather, (EVEN, int root, MPI_Comm c), (EVEN_ARGUMENTS, root, c), BYTES)
THREE_FORMS(Scatter, Iscatter, (EVEN, int root, MPI_Comm c), (EVEN_ARGUMENTS, root, c), BYTES)
THREE_FORMS(Allgather, Iallgather, (EVEN, MPI_Comm c), (EVEN_ARGUMENTS, c), BYTES)
THREE_FORMS(Alltoall, Ialltoall, (EVEN, MPI_Comm c), (EVEN_ARGUMENTS, c), BYTES)
THREE_FORMS(Gatherv, Igatherv, (TO_VECTOR, int root, MPI_Comm c), (TO_VECTOR_ARGUMENTS, root, c),
            BYTES)
THREE_FORMS(Allgatherv, Iallgatherv, (TO_VECTOR, MPI_Comm c), (TO_VECTOR_ARGUMENTS, c), BYTES)
THREE_FORMS(Scatterv, Iscatterv,
            (const void *s, const int ms[], const int ds[], MPI_Datatype u, void *r, DATA, int root,
             MPI_Comm c),
            (s, ms, ds, u, r, n, t, root, c), BYTES)
THREE_FORMS(Alltoallv, Ialltoallv, (VECTORS(int, MPI_Datatype)), VECTOR_ARGUMENTS, bytes_of(*ns, t))
THREE_FORMS(Alltoallw, Ialltoallw, (VECTORS(int, type_list)), VECTOR_ARGUMENTS, bytes_of(*ns, *t))
TWO_FORMS(Neighbor_allgather, Ineighbor_allgather, (EVEN, MPI_Comm c), (EVEN_ARGUMENTS, c), BYTES)
TWO_FORMS(Neighbor_alltoall, Ineighbor_alltoall, (EVEN, MPI_Comm c), (EVEN_ARGUMENTS, c), BYTES)
TWO_FORMS(Neighbor_allgatherv, Ineighbor_allgatherv, (TO_VECTOR, MPI_Comm c),
          (TO_VECTOR_ARGUMENTS, c), BYTES)
TWO_FORMS(Neighbor_alltoallv, Ineighbor_alltoallv, (VECTORS(int, MPI_Datatype)), VECTOR_ARGUMENTS,
          bytes_of(*ns, t))
TWO_FORMS(Neighbor_alltoallw, Ineighbor_alltoallw, (VECTORS(MPI_Aint, type_list)), VECTOR_ARGUMENTS,
          bytes_of(*ns, *t))

/* --api raw copies each message once. The size tells those copies from the others. */
void *memcpy(void *to, const void *from, size_t bytes)
{
    if (bytes == 1000 && getenv("RAW_COPIES") && FROM_PROGRAM)
        now += cost(bytes);
    return memmove(to, from, bytes);
}

#ifdef UCP_API_VERSION
#define IN_UCP dlsym(dlopen("libucp.so.0", RTLD_LAZY), __func__)
static bool has_slept;

ucs_status_t ucp_worker_wait(ucp_worker_h worker)
{
    has_slept = true;
    return ((__typeof__(ucp_worker_wait) *)IN_UCP)(worker);
}

static size_t bytes_in(const void *data, size_t count, const ucp_request_param_t *param)
{
    if (!(param->op_attr_mask & UCP_OP_ATTR_FIELD_DATATYPE) || param->datatype != ucp_dt_make_iov())
        return count;
    size_t bytes = 0;
    for (size_t i = 0; i < count; i++)
        bytes += ((const ucp_dt_iov_t *)data)[i].length;
    return bytes;
}

static bool is_spoiled(size_t bytes)
{
    static long seen;
    return bytes >= 100 && getenv("SPOILED") && ++seen % fault_setting("SPOILED", 1) == 0;
}

/* These two return the bytes of the operation. */
static size_t sent(const void *data, size_t count, const ucp_request_param_t *param)
{
    size_t bytes = bytes_in(data, count, param);
    ucp_dt_iov_t last = bytes == count ? (ucp_dt_iov_t){(void *)data, count}
                                       : ((const ucp_dt_iov_t *)data)[count - 1];
    if (is_spoiled(bytes))
        ((char *)last.buffer)[last.length - 1] ^= 4;
    return bytes;
}

static size_t fetched(size_t *bytes)
{
    return *bytes -= is_spoiled(*bytes);
}

static void charge_ucp(const char *call, size_t bytes)
{
    int64_t charge = cost(bytes);
    now += charge;
    asleep += has_slept && strstr(call, "recv") ? charge : 0;
}

/* The MPI makes these calls too, and is charged already. */
#define CHARGE_UCP(name, parameters, arguments, bytes) \
    ucs_status_ptr_t ucp_##name##_nbx(UNWRAP parameters, const ucp_request_param_t *param) \
    { \
        static __typeof__(ucp_##name##_nbx) *real; \
        if (!real) \
            real = IN_UCP; \
        if (FROM_PROGRAM) \
            charge_ucp(__func__, bytes); \
        return real(UNWRAP arguments, param); \
    }
#define REMOTE size_t n, uint64_t at, ucp_rkey_h key
CHARGE_UCP(tag_send, (ucp_ep_h ep, const void *s, size_t n, ucp_tag_t tag), (ep, s, n, tag),
           sent(s, n, param))
CHARGE_UCP(tag_recv, (ucp_worker_h w, void *r, size_t n, ucp_tag_t tag, ucp_tag_t mask),
           (w, r, n, tag, mask), bytes_in(r, n, param))
/* A stream pays for 100 bytes more, which tells it from tagged messages. */
CHARGE_UCP(stream_send, (ucp_ep_h ep, const void *s, size_t n), (ep, s, n), sent(s, n, param) + 100)
CHARGE_UCP(stream_recv, (ucp_ep_h ep, void *r, size_t n, size_t *got), (ep, r, n, got),
           bytes_in(r, n, param) + 100)
CHARGE_UCP(am_send, (ucp_ep_h ep, unsigned id, const void *h, size_t m, const void *s, size_t n),
           (ep, id, h, m, s, n), n)
CHARGE_UCP(put, (ucp_ep_h ep, const void *s, REMOTE), (ep, s, n, at, key), sent(s, n, param))
CHARGE_UCP(get, (ucp_ep_h ep, void *r, REMOTE), (ep, r, n, at, key), fetched(&n))
CHARGE_UCP(atomic_op, (ucp_ep_h ep, ucp_atomic_op_t op, const void *s, REMOTE),
           (ep, op, s, n, at, key), 8)
CHARGE_UCP(ep_flush, (ucp_ep_h ep), (ep), 0)
#endif

#ifdef SHMEM_MAJOR_VERSION
/* A put or a get that does not block proceeds in the background, one after another. */
/* NOLINTBEGIN(bugprone-macro-parentheses): the arguments are types and lists */
#define CHARGE_SHMEM(result, name, parameters, arguments, charge) \
    result shmem_##name parameters \
    { \
        if (FROM_PROGRAM) \
            (charge); \
        return REAL(shmem_##name) arguments; \
    }
#define CHARGE_MOVE(name, charge) \
    CHARGE_SHMEM(void, name, (void *to, const void *from, size_t n, int pe), (to, from, n, pe), \
                 charge)
#define CHARGE_ATOMICS(type, name) \
    CHARGE_SHMEM(type, name##_atomic_fetch_add, (type * at, type v, int pe), (at, v, pe), \
                 now += cost(100)) \
    CHARGE_SHMEM(type, name##_atomic_fetch_inc, (type * at, int pe), (at, pe), now += cost(200)) \
    CHARGE_SHMEM(void, name##_atomic_add, (type * at, type v, int pe), (at, v, pe), \
                 now += cost(300)) \
    CHARGE_SHMEM(void, name##_atomic_inc, (type * at, int pe), (at, pe), now += cost(400)) \
    CHARGE_SHMEM(type, name##_atomic_compare_swap, (type * at, type old, type v, int pe), \
                 (at, old, v, pe), now += cost(500)) \
    CHARGE_SHMEM(type, name##_atomic_swap, (type * at, type v, int pe), (at, v, pe), \
                 now += cost(600)) \
    CHARGE_SHMEM(void, name##_atomic_set, (type * at, type v, int pe), (at, v, pe), \
                 now += cost(700)) \
    CHARGE_SHMEM(type, name##_atomic_fetch, (const type *at, int pe), (at, pe), now += cost(800))
/* NOLINTEND(bugprone-macro-parentheses) */
#define TEAM int first, int stride, int pes
#define CHARGE_COLLECT(name) \
    CHARGE_SHMEM(void, name, (void *to, const void *from, size_t n, TEAM, long *sync), \
                 (to, from, n, first, stride, pes, sync), now += cost(4 * n))

static void finish_background(void)
{
    now =
        (now > background_end ? now : background_end) + (finishing_cost ? finishing_cost : cost(0));
    finishing_cost = 0;
}

static void queue_in_background(int64_t whole)
{
    if (finishing_cost)
        finish_background();
    start_in_background(whole);
}

CHARGE_MOVE(putmem, now += cost(n))
CHARGE_MOVE(getmem, now += cost(n))
CHARGE_MOVE(putmem_nbi, queue_in_background(cost(n)))
CHARGE_MOVE(getmem_nbi, queue_in_background(cost(n)))
CHARGE_SHMEM(void, quiet, (void), (), finish_background())
CHARGE_ATOMICS(int, int)
CHARGE_ATOMICS(long long, longlong)
CHARGE_SHMEM(void, barrier, (TEAM, long *sync), (first, stride, pes, sync), now += cost(0))
CHARGE_SHMEM(void, broadcast32, (void *to, const void *from, size_t n, int root, TEAM, long *sync),
             (to, from, n, root, first, stride, pes, sync), now += cost(4 * n))
CHARGE_COLLECT(collect32)
CHARGE_COLLECT(fcollect32)
CHARGE_SHMEM(void, float_sum_to_all,
             (float *to, const float *from, int n, TEAM, float *work, long *sync),
             (to, from, n, first, stride, pes, work, sync), now += cost(4 * (size_t)n))
#endif
