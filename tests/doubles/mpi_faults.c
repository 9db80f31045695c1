/* Faults injected through MPI's profiling interface; see fault.h. */
#include "fault.h"

#include <fcntl.h>
#include <mpi.h>
#include <pthread.h>
#include <signal.h>
#include <stdio.h>
#include <time.h>

enum { MOST_PENDING = 4096, ROOM = 1 << 22 };

enum fault {
    FLIP,
    LAST_BYTE,
    REPEAT,
    STALE,
    SHORT,
    OVERRUN,
    SWAP,
    DROP,
    DELAY,
    STRETCH,
    WRONG_OP,
    LOST_PUT,
    EARLY_BARRIER,
    STOP,
    KILL,
    BLOCK,
    SEGFAULT,
    MPI_FAILURE,
    LAGGARD,
    FAULTS
};
static const char *const names[FAULTS] = {
    "flip", "last-byte", "repeat",   "stale",     "short",    "overrun",       "swap",
    "drop", "delay",     "stretch",  "wrong-op",  "lost-put", "early-barrier", "stop",
    "kill", "block",     "segfault", "mpi-error", "laggard"};

/* Read once, so that a fault which is off costs next to nothing. */
static bool on[FAULTS], damages;
static long least, most, every, delay_ns, percent;
static char elsewhere[ROOM];
static struct {
    void *data;
    size_t bytes;
} pending[MOST_PENDING];
static int pending_count;

__attribute__((constructor)) static void read_settings(void)
{
    for (int i = 0; i < FAULTS; i++) {
        on[i] = fault_is_on(names[i]);
        damages |= on[i] && i <= DROP;
    }
    least = fault_setting("FAULT_MIN", 2);
    most = fault_setting("FAULT_MAX", ROOM);
    every = fault_setting("FAULT_EVERY", 1);
    delay_ns = fault_setting("FAULT_DELAY_NS", 0);
    percent = fault_setting("FAULT_PERCENT", 0);
}

static size_t bytes_of(int count, MPI_Datatype type)
{
    int size;
    PMPI_Type_size(type, &size);
    return (size_t)count * (size_t)size;
}

static bool strikes(size_t bytes)
{
    static long seen;
    return (long)bytes >= least && (long)bytes <= most && ++seen % every == 0;
}

static void damage(char *data, size_t bytes)
{
    static char previous[ROOM];
    static size_t previous_bytes;
    if (!damages || !strikes(bytes))
        return;
    if (on[FLIP])
        data[bytes / 2] ^= 4;
    if (on[LAST_BYTE])
        data[bytes - 1] ^= 1;
    if (on[OVERRUN])
        data[bytes] ^= 1;
    if (on[REPEAT] || on[SWAP]) {
        memcpy(elsewhere, data + bytes / 2, bytes / 2);
        memcpy(data + bytes / 2, data, bytes / 2);
    }
    if (on[SWAP])
        memcpy(data, elsewhere, bytes / 2);
    if (on[STALE]) {
        memcpy(elsewhere, data, bytes);
        memcpy(data, previous, previous_bytes == bytes ? bytes : 0);
        memcpy(previous, elsewhere, previous_bytes = bytes);
    }
}

static double now_ns(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec * 1e9 + (double)now.tv_nsec;
}

/* Makes the time since the last such call FAULT_PERCENT longer, for one rank of a ping-pong.
 * A pause of the harness is left out. */
static void stretch(size_t bytes)
{
    static double last, previous, owed;
    static size_t last_bytes;
    if (!strikes(bytes))
        return;
    double now = now_ns(), period = now - last;
    if (bytes == last_bytes && period < 1.5 * previous)
        owed += period * (double)percent / 100;
    previous = period;
    last_bytes = bytes;
    for (last = now; last < now + owed;)
        last = now_ns();
    owed -= last - now;
}

/* Returns the count to send. */
static int before_send(int count, MPI_Datatype type, MPI_Comm comm)
{
    if (!(on[DELAY] | on[STOP] | on[KILL] | on[BLOCK] | on[SEGFAULT] | on[SHORT] |
          on[MPI_FAILURE]) ||
        !strikes(bytes_of(count, type)))
        return count;
    if (on[STOP] || on[KILL] || on[SEGFAULT])
        raise(on[STOP] ? SIGSTOP : on[KILL] ? SIGKILL : SIGSEGV);
    while (on[BLOCK])
        pause();
    if (on[MPI_FAILURE])
        PMPI_Comm_call_errhandler(comm, MPI_ERR_INTERN);
    for (double until = now_ns() + (double)delay_ns; on[DELAY] && now_ns() < until;)
        continue;
    return count - on[SHORT];
}

int MPI_Send(const void *data, int count, MPI_Datatype type, int to, int tag, MPI_Comm comm)
{
    if (on[STRETCH])
        stretch(bytes_of(count, type));
    return PMPI_Send(data, before_send(count, type, comm), type, to, tag, comm);
}

int MPI_Isend(const void *data, int count, MPI_Datatype type, int to, int tag, MPI_Comm comm,
              MPI_Request *request)
{
    return PMPI_Isend(data, before_send(count, type, comm), type, to, tag, comm, request);
}

int MPI_Recv(void *data, int count, MPI_Datatype type, int from, int tag, MPI_Comm comm,
             MPI_Status *status)
{
    int result = PMPI_Recv(data, count, type, from, tag, comm, status);
    if (damages)
        damage(data, bytes_of(count, type));
    return result;
}

static void remember(void *data, size_t bytes)
{
    if (damages && pending_count < MOST_PENDING) {
        pending[pending_count].data = data;
        pending[pending_count++].bytes = bytes;
    }
}

static int damage_pending(int result)
{
    while (pending_count > 0 && pending_count--)
        damage(pending[pending_count].data, pending[pending_count].bytes);
    return result;
}

int MPI_Irecv(void *data, int count, MPI_Datatype type, int from, int tag, MPI_Comm comm,
              MPI_Request *request)
{
    static long posted;
    remember(data, bytes_of(count, type));
    bool lost = on[DROP] && ++posted % 384 != 0;
    return PMPI_Irecv(lost ? elsewhere : data, count, type, from, tag, comm, request);
}

int MPI_Waitall(int count, MPI_Request requests[], MPI_Status statuses[])
{
    return damage_pending(PMPI_Waitall(count, requests, statuses));
}

int MPI_Wait(MPI_Request *request, MPI_Status *status)
{
    return damage_pending(PMPI_Wait(request, status));
}

int MPI_Bcast(void *data, int count, MPI_Datatype type, int root, MPI_Comm comm)
{
    int result = PMPI_Bcast(data, count, type, root, comm);
    if (fault_own_rank() != root)
        damage(data, bytes_of(count, type));
    return result;
}

int MPI_Allreduce(const void *from, void *to, int count, MPI_Datatype type, MPI_Op op,
                  MPI_Comm comm)
{
    for (double until = now_ns() + (double)delay_ns; on[LAGGARD] && now_ns() < until;)
        usleep(100);
    int result = PMPI_Allreduce(from, to, count, type, on[WRONG_OP] ? MPI_MAX : op, comm);
    damage(to, bytes_of(count, type));
    return result;
}

int MPI_Iallreduce(const void *from, void *to, int count, MPI_Datatype type, MPI_Op op,
                   MPI_Comm comm, MPI_Request *request)
{
    return PMPI_Iallreduce(from, to, count, type, on[WRONG_OP] ? MPI_MAX : op, comm, request);
}

/* At two ranks the buffer's halves are its blocks. */
int MPI_Alltoall(const void *from, int sent, MPI_Datatype sent_type, void *to, int count,
                 MPI_Datatype type, MPI_Comm comm)
{
    int result = PMPI_Alltoall(from, sent, sent_type, to, count, type, comm);
    damage(to, 2 * bytes_of(count, type));
    return result;
}

/* Only the block from rank 0, of bytes. */
int MPI_Alltoallv(const void *from, const int sent[], const int sent_at[], MPI_Datatype sent_type,
                  void *to, const int counts[], const int at[], MPI_Datatype type, MPI_Comm comm)
{
    int result = PMPI_Alltoallv(from, sent, sent_at, sent_type, to, counts, at, type, comm);
    damage((char *)to + at[0], bytes_of(counts[0], type));
    return result;
}

int MPI_Neighbor_alltoall(const void *from, int sent, MPI_Datatype sent_type, void *to, int count,
                          MPI_Datatype type, MPI_Comm comm)
{
    int result = PMPI_Neighbor_alltoall(from, sent, sent_type, to, count, type, comm);
    damage(to, 2 * bytes_of(count, type));
    return result;
}

int MPI_Put(const void *from, int count, MPI_Datatype type, int to, MPI_Aint at, int far_count,
            MPI_Datatype far_type, MPI_Win window)
{
    return on[LOST_PUT] && strikes(bytes_of(count, type))
               ? MPI_SUCCESS
               : PMPI_Put(from, count, type, to, at, far_count, far_type, window);
}

int MPI_Accumulate(const void *from, int count, MPI_Datatype type, int to, MPI_Aint at,
                   int far_count, MPI_Datatype far_type, MPI_Op op, MPI_Win window)
{
    return PMPI_Accumulate(from, count, type, to, at, far_count, far_type,
                           on[WRONG_OP] ? MPI_REPLACE : op, window);
}

/* The faulty rank enters, but leaves without waiting. Its peers still need it to, so it finishes at
 * its next entry. */
static MPI_Request unfinished = MPI_REQUEST_NULL;

int MPI_Barrier(MPI_Comm comm)
{
    const char *fault = getenv("FAULT");
    if (!fault || !strstr(fault, names[EARLY_BARRIER]))
        return PMPI_Barrier(comm);
    PMPI_Wait(&unfinished, MPI_STATUS_IGNORE);
    PMPI_Ibarrier(comm, &unfinished);
    return on[EARLY_BARRIER] ? MPI_SUCCESS : PMPI_Wait(&unfinished, MPI_STATUS_IGNORE);
}

/* Launches are numbered by a byte each in the file FAULT_COUNTER, so that a test knows the true
 * counts. */
static long launch_number;

__attribute__((noinline)) void *crash_on_second_thread(void *nowhere)
{
    *(volatile int *)nowhere = 1;
    return NULL;
}

int MPI_Init(int *argc, char ***argv)
{
    const char *counter = fault_own_rank() == 0 ? getenv("FAULT_COUNTER") : NULL;
    int fd = counter ? open(counter, O_WRONLY | O_CREAT | O_APPEND, 0600) : -1;
    pthread_t thread;
    if (fd >= 0 && write(fd, "x", 1) == 1)
        launch_number = lseek(fd, 0, SEEK_CUR);
    if (fault_is_on("crash-init") && (!getenv("FAULT_COUNTER") || launch_number % 20 == 3) &&
        pthread_create(&thread, NULL, crash_on_second_thread, NULL) == 0)
        pthread_join(thread, NULL);
    return PMPI_Init(argc, argv);
}

int MPI_Finalize(void)
{
    PMPI_Wait(&unfinished, MPI_STATUS_IGNORE);
    while (fault_is_on("hang-finalize") && (!getenv("FAULT_COUNTER") || launch_number % 20 == 13))
        pause();
    return PMPI_Finalize();
}
