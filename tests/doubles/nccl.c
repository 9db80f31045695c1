/* A test double of libnccl.so.2, on the driver double. It checks logic, never speed. Never install
 * it.
 *
 * A message is a file in a folder that the unique id names. A send ends only once it has been
 * received, so calls that would deadlock do. It logs as NCCL 2.28 does, and follows
 * NCCL_P2P_DISABLE, NCCL_SHM_DISABLE, NCCL_IB_DISABLE, NCCL_NET, NCCL_HOSTID and NCCL_ALGO.
 *
 * A call takes 20 us and 1 us for each 1000 bytes that a rank gives or takes. A tree takes half
 * the 20.
 *
 * NCCLDOUBLE_IB=1|gdr     the nodes have an adapter, without GPUDirect or with it
 * NCCLDOUBLE_BASE=us      in place of the 20
 * NCCLDOUBLE_SLOW=host    a communicator with that host is three times as slow
 * NCCLDOUBLE_VERSION=n    in place of 22809
 * NCCLDOUBLE_FAULT=corrupt|drop|hang|remote|silent   on the last rank: flip a bit, leave the
 * receive buffer alone, never finish, report a lost peer; or log no connection
 */
#include "cuda/calls.h"

#include <nccl.h>

#include "backends/nccl/library.h"

#include <fcntl.h>
#include <sched.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

/* The product's own idea of the interface, against the real header. */
#define SAME_PROTOTYPE(name, ...) \
    _Static_assert( \
        __builtin_types_compatible_p(__typeof__(&nccl##name), __typeof__(fb_nccl.name)), #name);
FB_NCCL_FUNCTIONS(SAME_PROTOTYPE)
SAME_PROTOTYPE(GetErrorString, )
SAME_PROTOTYPE(GetLastError, )
#define SAME_NUMBER(ours, theirs) _Static_assert((int)(ours) == (int)(theirs), #ours)
SAME_NUMBER(FB_NCCL_ID_BYTES, sizeof(ncclUniqueId));
SAME_NUMBER(FB_NCCL_INVALID_USAGE, ncclInvalidUsage);
SAME_NUMBER(FB_NCCL_OLDEST, NCCL_VERSION(2, 13, 0));
SAME_NUMBER(FB_ADD, ncclSum);
SAME_NUMBER(FB_MULTIPLY, ncclProd);
SAME_NUMBER(FB_GREATEST, ncclMax);
SAME_NUMBER(FB_LEAST, ncclMin);
#define SAME_TYPE(name, number) SAME_NUMBER(number, nccl##name);
FB_NCCL_TYPES(SAME_TYPE)

enum { MOST_RANKS = 32, MOST_STEPS = 4096, NAME = 64 };
typedef enum kind { SEND, RECV, BROADCAST, ALL_GATHER, REDUCE, ALL_REDUCE, REDUCE_SCATTER } kind;

struct ncclComm {
    char folder[NCCL_UNIQUE_ID_BYTES];
    int rank, ranks, slowness;
    struct {
        char host[NAME], gpu[NAME];
    } peers[MOST_RANKS];
    unsigned long sent[MOST_RANKS], received[MOST_RANKS];
    bool connected[2][MOST_RANKS]; /* for collectives, for sends */
};

typedef struct step {
    kind kind;
    const char *from;
    char *to;
    size_t count;
    ncclDataType_t type;
    ncclRedOp_t op;
    int peer; /* or the root */
} step;

typedef struct group {
    ncclComm_t comm;
    CUstream stream;
    double microseconds;
    size_t count;
    step steps[];
} group;

static group *open_group;
static int depth;
static FILE *log_file;
static bool logs_tuning, log_is_set_up;
static char last_error[256];
/* For whoever looks for the names of the settings that a library reads. */
const char ignored_settings[] = "NCCL_PROTO\0NCCL_MIN_NCHANNELS\0NCCL_BUFFSIZE";

static const char *variable(const char *name, const char *fallback)
{
    const char *value = getenv(name);
    return value ? value : fallback;
}

static bool is_set(const char *name, const char *value)
{
    return strcasestr(variable(name, ""), value);
}

static bool has_fault(ncclComm_t comm, const char *fault)
{
    return comm->rank == comm->ranks - 1 && is_set("NCCLDOUBLE_FAULT", fault);
}

void ncclResetDebugInit(void)
{
    log_is_set_up = false;
}

__attribute__((format(printf, 2, 3))) static void say(const char *level, const char *format, ...)
{
    char text[256];
    va_list arguments;
    if (!log_is_set_up) {
        if (log_file)
            fclose(log_file);
        log_file = fopen(variable("NCCL_DEBUG_FILE", ""), "w");
        logs_tuning = is_set("NCCL_DEBUG_SUBSYS", "TUNING");
        log_is_set_up = true;
    }
    va_start(arguments, format);
    vsnprintf(text, sizeof text, format, arguments);
    va_end(arguments);
    if (!strcmp(level, "WARN"))
        memcpy(last_error, text, sizeof text);
    if (!log_file || !is_set("NCCL_DEBUG", "INFO") || (strstr(text, "-> Algo") && !logs_tuning))
        return;
    fprintf(log_file, "node:%d:%d [0] NCCL %s %s\n", getpid(), getpid(), level, text);
    fflush(log_file);
}

/* Messages */

static const char *path_of(ncclComm_t comm, int from, int to, unsigned long number)
{
    static char path[256];
    snprintf(path, sizeof path, "%s/%d-%d-%lu", comm->folder, from, to, number);
    return path;
}

static void post(ncclComm_t comm, int peer, const void *bytes, size_t size)
{
    char draft[256];
    snprintf(draft, sizeof draft, "%s/draft%d", comm->folder, comm->rank);
    int file = open(draft, O_WRONLY | O_CREAT | O_TRUNC, 0600);
    if (write(file, bytes, size) != (ssize_t)size || close(file) ||
        rename(draft, path_of(comm, comm->rank, peer, comm->sent[peer]++)))
        abort();
}

static void take(ncclComm_t comm, int peer, void *bytes, size_t size)
{
    const char *path = path_of(comm, peer, comm->rank, comm->received[peer]++);
    int file;
    while ((file = open(path, O_RDONLY)) < 0)
        sched_yield();
    if (lseek(file, 0, SEEK_END) != (off_t)size || pread(file, bytes, size, 0) != (ssize_t)size)
        abort();
    close(file);
    unlink(path);
}

static void wait_for_receivers(ncclComm_t comm)
{
    for (int peer = 0; peer < comm->ranks; peer++)
        while (!access(path_of(comm, comm->rank, peer, comm->sent[peer] - 1), F_OK))
            sched_yield();
}

/* Arithmetic */

static size_t width_of(ncclDataType_t type)
{
    static const size_t widths[ncclNumTypes] = {
        [ncclInt8] = 1,    [ncclUint8] = 1,   [ncclInt32] = 4,   [ncclUint32] = 4,
        [ncclInt64] = 8,   [ncclUint64] = 8,  [ncclFloat16] = 2, [ncclFloat32] = 4,
        [ncclFloat64] = 8, [ncclBfloat16] = 2};
    return widths[type];
}

typedef union bfloat {
    float real;
    uint16_t halves[2];
} bfloat;

#define COMBINED(a, b) \
    (op == ncclSum                    ? (a) + (b) \
     : op == ncclProd                 ? (a) * (b) \
     : ((a) > (b)) == (op == ncclMax) ? (a) \
                                      : (b))
#define COMBINE(name, type) \
    case name: \
        ((type *)into)[i] = (type)COMBINED(((type *)into)[i], ((const type *)more)[i]); \
        break

static void combine(void *into, const void *more, size_t count, ncclDataType_t type, ncclRedOp_t op)
{
    for (size_t i = 0; i < count; i++) {
        switch (type) {
            COMBINE(ncclInt8, int8_t);
            COMBINE(ncclUint8, uint8_t);
            COMBINE(ncclInt32, int32_t);
            COMBINE(ncclUint32, uint32_t);
            COMBINE(ncclInt64, int64_t);
            COMBINE(ncclUint64, uint64_t);
            COMBINE(ncclFloat32, float);
            COMBINE(ncclFloat64, double);
#ifdef __FLT16_MAX__
            COMBINE(ncclFloat16, _Float16);
#endif
        default: {
            bfloat a = {.halves[1] = ((uint16_t *)into)[i]},
                   b = {.halves[1] = ((const uint16_t *)more)[i]};
            ((uint16_t *)into)[i] = ((bfloat){COMBINED(a.real, b.real)}).halves[1];
        }
        }
    }
}

/* Running a group */

static size_t bytes_of(const step *s)
{
    return s->count * width_of(s->type);
}

/* What `from` gives to `to` in a collective, or NULL. */
static const char *contribution(const step *s, int from, int to)
{
    if ((s->kind == BROADCAST && from != s->peer) || (s->kind == REDUCE && to != s->peer))
        return NULL;
    return s->from + (s->kind == REDUCE_SCATTER ? (size_t)to * bytes_of(s) : 0);
}

static void *reach(const void *address, size_t size)
{
    void *bytes = cudouble_device_bytes(address, size);
    if (!bytes)
        abort();
    return bytes;
}

static void receive(ncclComm_t comm, const step *s)
{
    size_t size = bytes_of(s);
    char *piece = malloc(size), *to = NULL;
    for (int peer = 0; peer < comm->ranks; peer++) {
        if (s->kind == RECV ? peer != s->peer : !contribution(s, peer, comm->rank))
            continue;
        take(comm, peer, piece, size);
        to = reach(s->to + (s->kind == ALL_GATHER ? (size_t)peer * size : 0), size);
        if (has_fault(comm, "drop"))
            continue;
        if (s->kind >= REDUCE && peer)
            combine(to, piece, s->count, s->type, s->op);
        else
            memcpy(to, piece, size);
    }
    if (to && has_fault(comm, "corrupt"))
        to[size / 2] ^= 1;
    free(piece);
}

static double now(void)
{
    struct timespec time;
    clock_gettime(CLOCK_MONOTONIC, &time);
    return (double)time.tv_sec * 1e6 + (double)time.tv_nsec / 1e3;
}

static void run_group(void *data)
{
    const group *g = data;
    ncclComm_t comm = g->comm;
    double end = now() + g->microseconds;
    while (has_fault(comm, "hang"))
        pause();
    for (const step *s = g->steps; s < g->steps + g->count; s++)
        for (int peer = 0; s->kind != RECV && peer < comm->ranks; peer++)
            if (s->kind == SEND ? peer == s->peer : contribution(s, comm->rank, peer) != NULL)
                post(comm, peer, reach(contribution(s, comm->rank, peer), bytes_of(s)),
                     bytes_of(s));
    for (const step *s = g->steps; s < g->steps + g->count; s++)
        if (s->kind != SEND)
            receive(comm, s);
    wait_for_receivers(comm);
    while (!is_set("CUDOUBLE_MODEL", "1") && now() < end)
        sched_yield();
}

/* Connections */

static bool has_adapter(void)
{
    return getenv("NCCLDOUBLE_IB") && !is_set("NCCL_IB_DISABLE", "1") &&
           !is_set("NCCL_NET", "Socket");
}

static void connect_to(ncclComm_t comm, int peer, bool for_sends)
{
    bool local = !strcmp(comm->peers[peer].host, comm->peers[comm->rank].host);
    if (peer == comm->rank || comm->connected[for_sends][peer] ||
        is_set("NCCLDOUBLE_FAULT", "silent"))
        return;
    comm->connected[for_sends][peer] = true;
    if (local && !is_set("NCCL_P2P_DISABLE", "1"))
        say("INFO", "Channel 00/%d : %d[0] -> %d[1] via P2P/CUMEM", for_sends, comm->rank, peer);
    else if (local && !is_set("NCCL_SHM_DISABLE", "1"))
        say("INFO", "Channel 00 : %d[0] -> %d[1] via SHM/direct/direct", comm->rank, peer);
    else
        say("INFO", "Channel 00/%d : %d[0] -> %d[1] [send] via NET/%s/0%s%s", for_sends, comm->rank,
            peer, has_adapter() ? "IB" : "Socket",
            has_adapter() && is_set("NCCLDOUBLE_IB", "gdr") ? "/GDRDMA" : "",
            for_sends ? "/Shared" : "");
}

static ncclResult_t add(ncclComm_t comm, CUstream stream, step s)
{
    static const char *const names[] = {
        [BROADCAST] = "Broadcast", "AllGather", "Reduce", "AllReduce", "ReduceScatter"};
    const char *base = getenv("NCCLDOUBLE_BASE");
    bool tree = s.kind == ALL_REDUCE && is_set("NCCL_ALGO", "tree");
    if (s.peer < 0 || s.peer >= comm->ranks || !width_of(s.type) || s.op > ncclMin)
        return ncclInvalidArgument;
    if (!s.count)
        return ncclSuccess;
    if (s.kind != RECV)
        connect_to(comm, s.kind == SEND ? s.peer : (comm->rank + 1) % comm->ranks, s.kind == SEND);
    if (s.kind > RECV && comm->rank == 0 && comm->ranks > 1)
        say("INFO", "%s: %zu Bytes -> Algo %s proto %s channel{Lo..Hi}={0..1}", names[s.kind],
            bytes_of(&s), tree ? "TREE" : "RING", bytes_of(&s) < 8192 ? "LL" : "SIMPLE");
    ncclGroupStart();
    if (!open_group) {
        static group *draft;
        open_group = draft = draft ? draft : malloc(sizeof(group) + MOST_STEPS * sizeof(step));
        *open_group = (group){comm, stream,
                              comm->slowness * (base ? strtod(base, NULL) : 20) / (1 + tree), 0};
    }
    if (open_group->count == MOST_STEPS)
        abort();
    open_group->steps[open_group->count++] = s;
    open_group->microseconds += comm->slowness * (double)bytes_of(&s) / 1000;
    return ncclGroupEnd();
}

/* The interface */

ncclResult_t ncclGetVersion(int *version)
{
    *version = (int)strtol(variable("NCCLDOUBLE_VERSION", "22809"), NULL, 10);
    return ncclSuccess;
}

const char *ncclGetErrorString(ncclResult_t result)
{
    return result == ncclRemoteError ? "remote process exited or there was a network error"
                                     : "invalid usage";
}

const char *ncclGetLastError(ncclComm_t comm)
{
    return last_error;
}

ncclResult_t ncclGetUniqueId(ncclUniqueId *id)
{
    snprintf(id->internal, sizeof id->internal, "%s/ncclXXXXXX",
             variable("NCCLDOUBLE_FOLDER", "/tmp"));
    return mkdtemp(id->internal) ? ncclSuccess : ncclSystemError;
}

static bool meet(ncclComm_t comm)
{
    __typeof__(*comm->peers) own = {0};
    CUdevice device;
    gethostname(own.host, NAME - 1);
    if (*variable("NCCL_HOSTID", ""))
        snprintf(own.host, NAME, "%s", variable("NCCL_HOSTID", ""));
    if (cuCtxGetDevice(&device) || cuDeviceGetPCIBusId(own.gpu, NAME, device))
        abort();
    for (int peer = 0; peer < comm->ranks; peer++)
        post(comm, peer, &own, sizeof own);
    for (int peer = 0; peer < comm->ranks; peer++) {
        take(comm, peer, &comm->peers[peer], sizeof own);
        if (!strcmp(variable("NCCLDOUBLE_SLOW", ""), comm->peers[peer].host))
            comm->slowness = 3;
        if (peer != comm->rank && !memcmp(&comm->peers[peer], &own, sizeof own)) {
            say("WARN", "Duplicate GPU detected : rank %d and rank %d both on CUDA device %s",
                comm->rank, peer, own.gpu);
            return false;
        }
    }
    return true;
}

ncclResult_t ncclCommInitRank(ncclComm_t *made, int ranks, ncclUniqueId id, int rank)
{
    if (ranks > MOST_RANKS)
        return ncclInvalidArgument;
    ncclComm_t comm = *made = calloc(1, sizeof *comm);
    *comm = (struct ncclComm){.rank = rank, .ranks = ranks, .slowness = 1};
    memcpy(comm->folder, id.internal, sizeof comm->folder);
    say("INFO", "NCCL version (test double)");
    say("INFO", "%s",
        has_adapter() ? "NET/IB : Using [0]mlx5_0:1/IB [RO]; OOB lo:127.0.0.1<0>"
                      : "NET/Socket : Using [0]lo:127.0.0.1<0>");
    if (is_set("NCCL_NET", "IB") && !has_adapter()) {
        say("WARN", "Error: network IB not found.");
        return ncclInvalidUsage;
    }
    return meet(comm) ? ncclSuccess : ncclInvalidUsage;
}

ncclResult_t ncclCommDestroy(ncclComm_t comm)
{
    /* The last to leave finds the folder empty. */
    for (int peer = 0; peer < comm->ranks; peer++)
        post(comm, peer, "", 1);
    for (int peer = 0; peer < comm->ranks; peer++)
        take(comm, peer, (char[1]){0}, 1);
    rmdir(comm->folder);
    free(comm);
    return ncclSuccess;
}

ncclResult_t ncclCommGetAsyncError(ncclComm_t comm, ncclResult_t *error)
{
    *error = has_fault(comm, "remote") ? ncclRemoteError : ncclSuccess;
    if (*error)
        say("WARN", "socketProgress: Connection closed by remote peer");
    return ncclSuccess;
}

ncclResult_t ncclGroupStart(void)
{
    depth++;
    return ncclSuccess;
}

/* A group is never freed, since a graph may hold it. */
ncclResult_t ncclGroupEnd(void)
{
    if (--depth || !open_group)
        return depth < 0 ? ncclInvalidUsage : ncclSuccess;
    size_t size = sizeof(group) + open_group->count * sizeof(step);
    group *g = memcpy(malloc(size), open_group, size);
    open_group = NULL;
    return cudouble_enqueue(g->stream, (struct cudouble_call){run_group, g, g->microseconds})
               ? ncclUnhandledCudaError
               : ncclSuccess;
}

ncclResult_t ncclSend(const void *from, size_t count, ncclDataType_t type, int peer,
                      ncclComm_t comm, cudaStream_t stream)
{
    return add(comm, stream, (step){SEND, from, NULL, count, type, ncclSum, peer});
}

ncclResult_t ncclRecv(void *to, size_t count, ncclDataType_t type, int peer, ncclComm_t comm,
                      cudaStream_t stream)
{
    return add(comm, stream, (step){RECV, NULL, to, count, type, ncclSum, peer});
}

ncclResult_t ncclBroadcast(const void *from, void *to, size_t count, ncclDataType_t type, int root,
                           ncclComm_t comm, cudaStream_t stream)
{
    return add(comm, stream, (step){BROADCAST, from, to, count, type, ncclSum, root});
}

ncclResult_t ncclAllGather(const void *from, void *to, size_t count, ncclDataType_t type,
                           ncclComm_t comm, cudaStream_t stream)
{
    return add(comm, stream, (step){ALL_GATHER, from, to, count, type, ncclSum, 0});
}

ncclResult_t ncclReduce(const void *from, void *to, size_t count, ncclDataType_t type,
                        ncclRedOp_t op, int root, ncclComm_t comm, cudaStream_t stream)
{
    return add(comm, stream, (step){REDUCE, from, to, count, type, op, root});
}

ncclResult_t ncclAllReduce(const void *from, void *to, size_t count, ncclDataType_t type,
                           ncclRedOp_t op, ncclComm_t comm, cudaStream_t stream)
{
    return add(comm, stream, (step){ALL_REDUCE, from, to, count, type, op, 0});
}

ncclResult_t ncclReduceScatter(const void *from, void *to, size_t count, ncclDataType_t type,
                               ncclRedOp_t op, ncclComm_t comm, cudaStream_t stream)
{
    return add(comm, stream, (step){REDUCE_SCATTER, from, to, count, type, op, 0});
}
