/* Copies, streams, events and kernels, all run only when awaited. */
#include "calls.h"
#include "double.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

struct CUstream_st {
    unsigned flags;
    double busy_until; /* on the model's clock */
    int mark;          /* see share_links */
    bool polled;
    CUgraph capture;
};
struct CUevent_st {
    CUstream stream;
    unsigned flags;
    int pending, polled;
    double ms;
};
struct work {
    struct work *next;
    CUstream stream;
    enum { COPY, FILL, MARK, GATE, CHASE, PATTERN, CALL } type;
    char *dst, *src, *staged;
    size_t size;
    int value;
    enum route route;
    CUevent event;
    int from, to, sharers; /* for the model */
    double queued_at;
    struct pattern pattern;
    struct cudouble_call call;
};
struct CUgraph_st {
    struct work *items;
    size_t count;
};

unsigned long long moved[ROUTES];
int stuck_gates;
static struct work *queue, **tail = &queue;
static struct CUstream_st default_stream;
static double host_time, last_end;
static bool copied[MAX_DEVICES];

/* For the double of NVML: whether data has crossed the GPU's PCIe link since it last asked. */
bool cudouble_link_was_busy(int gpu)
{
    return __atomic_exchange_n(&copied[gpu], false, __ATOMIC_RELAXED);
}

static CUstream state_of(CUstream s)
{
    return s ? s : &default_stream;
}

static int end_of(const struct region *r)
{
    return on_device(r) ? physical(r->device) : HOST;
}

static int is_default(CUstream s)
{
    return !s || s == CU_STREAM_LEGACY || s == CU_STREAM_PER_THREAD;
}
static CUstream canonical(CUstream s)
{
    return is_default(s) || !(s->flags & CU_STREAM_NON_BLOCKING) ? NULL : s;
}

/* Blocking streams share one order with the default stream: stricter than a GPU. */
static void append(struct work item)
{
    item.queued_at = host_time;
    if (!(*tail = malloc(sizeof item)))
        abort();
    **tail = item;
    tail = &(*tail)->next;
}

static void submit(struct work item)
{
    item.stream = canonical(item.stream);
    CUgraph graph = state_of(item.stream)->capture;
    if (!graph) {
        host_time += LAUNCH_TIME;
        append(item);
        return;
    }
    if (!(graph->items = realloc(graph->items, (graph->count + 1) * sizeof item)))
        abort();
    graph->items[graph->count++] = item;
}

/* Streams whose copies are queued at one time share the links that those take. */
static void share_links(void)
{
    enum { LINKS = 3 * MAX_DEVICES };
    static int mark;
    for (int link = 0; link < LINKS; link++) {
        int streams = 0;
        mark++;
        for (int pass = 0; pass < 2; pass++) {
            for (struct work *w = queue; w; w = w->next) {
                if (w->type != COPY || w->sharers || shared_link(w->from, w->to) != link)
                    continue;
                streams += state_of(w->stream)->mark != mark;
                state_of(w->stream)->mark = mark;
                w->sharers = pass * streams;
            }
        }
    }
}

/* Work starts once it is launched and its stream is free. A gate ends when the host turns to wait.
 */
static double advance_clock(const struct work *w)
{
    CUstream stream = state_of(w->stream);
    double ready = w->type == GATE ? host_time : w->queued_at;
    if (stream->busy_until < ready)
        stream->busy_until = ready;
    if (w->type == COPY)
        stream->busy_until += copy_time(w->from, w->to, w->size, w->sharers ? w->sharers : 1);
    if (w->type == CALL)
        stream->busy_until += w->call.microseconds;
    if (w->type == CHASE)
        stream->busy_until += (double)w->size * load_time(w->from, w->to);
    last_end = last_end > stream->busy_until ? last_end : stream->busy_until;
    if (!queue && host_time < last_end) /* the host has waited for it all */
        host_time = last_end;
    return stream->busy_until;
}

/* As fb_chase does: `src` is the chain, `dst` the cursor, `value` the last node, `size` the loads.
 */
static void chase(const struct work *w)
{
    unsigned node = *(unsigned *)w->dst, last = (unsigned)w->value;
    for (size_t i = 0; i < w->size; i++)
        node = *(unsigned *)(w->src + (size_t)(node < last ? node : last) * 128);
    *(unsigned *)w->dst = node ^ (setting("CUDOUBLE_CORRUPT", 0) == 3);
}

static void stall(const struct work *w)
{
    static int stalled;
    const char *plan = getenv("CUDOUBLE_STALLS"), *count = plan ? strchr(plan, ':') : NULL;
    if (count && w->size >= 8 << 20 && has_fault("CUDOUBLE_STALLS", w->to) &&
        stalled++ < strtol(count + 1, NULL, 10))
        nanosleep(&(struct timespec){.tv_nsec = 50000000}, NULL);
}

static void execute(struct work *w)
{
    struct timespec now;
    bool modelled = setting("CUDOUBLE_MODEL", 0);
    double model_time = modelled ? advance_clock(w) : 0;
    int corrupt = setting("CUDOUBLE_CORRUPT", 0);
    switch (w->type) {
    case GATE:
        stuck_gates += !*(unsigned *)w->src;
        break;
    case CALL:
        w->call.run(w->call.data);
        break;
    case CHASE:
        chase(w);
        break;
    case PATTERN:
        run_pattern(&w->pattern);
        break;
    case COPY:
        memmove(w->dst, w->src, w->size);
        moved[w->route] += w->size;
        if (w->route == H2D) {
            copied[w->to] = true;
            stall(w);
        }
        if (corrupt && corrupt < 3 && w->route >= (corrupt == 2 ? D2H : D2D))
            w->dst[w->size / 2] ^= 1;
        free(w->staged);
        break;
    case FILL:
        memset(w->dst, w->value, w->size);
        break;
    case MARK:
        clock_gettime(CLOCK_MONOTONIC, &now);
        w->event->ms =
            modelled ? model_time / 1e3 : (double)now.tv_sec * 1e3 + (double)now.tv_nsec / 1e6;
        w->event->pending--;
    }
}

/* Runs one stream (or all), stopping early once the given event has fired. */
static void drain(int all, CUstream stream, CUevent until)
{
    if (setting("CUDOUBLE_MODEL", 0) && (!until || until->pending))
        share_links();
    for (struct work **link = &queue; *link && (!until || until->pending);) {
        struct work *w = *link;
        if (!all && w->stream != stream) {
            link = &w->next;
            continue;
        }
        *link = w->next;
        tail = *link ? tail : link;
        execute(w);
        free(w);
    }
}

void finish_all_work(void)
{
    drain(1, NULL, NULL);
}

static CUresult copy(CUdeviceptr dst, CUdeviceptr src, size_t size, CUstream stream, int blocking)
{
    struct region *to = find(dst), *from = find(src);
    struct work w = {.stream = stream,
                     .type = COPY,
                     .size = size,
                     .dst = translate(dst, size),
                     .src = translate(src, size),
                     .from = end_of(from),
                     .to = end_of(to)};
    if (!size)
        return OK;
    REQUIRE(w.dst && w.src, INVALID_VALUE);
    w.route = on_device(from) ? (on_device(to) ? D2D : D2H) : (on_device(to) ? H2D : H2H);
    if ((to && to->kind == IMPORTED) || (from && from->kind == IMPORTED))
        w.route = IPC;
    if (!from) { /* pageable source: read now, delivered later */
        REQUIRE(w.staged = malloc(size), OUT_OF_MEMORY);
        w.src = memcpy(w.staged, w.src, size);
    }
    submit(w);
    /* Even the "synchronous" calls return early for device-to-device and pageable sources. */
    int must_wait =
        !on_device(to) || (from && !on_device(from)) || (current()->flags & CU_CTX_SYNC_MEMOPS);
    if (!to || (blocking && must_wait))
        drain(0, canonical(stream), NULL);
    return OK;
}

static CUresult fill(CUdeviceptr dst, int value, size_t size, CUstream stream)
{
    REQUIRE(find(dst) && translate(dst, size), INVALID_VALUE);
    submit((struct work){
        .stream = stream, .type = FILL, .dst = translate(dst, size), .size = size, .value = value});
    return OK;
}

CUresult cuMemcpy(CUdeviceptr d, CUdeviceptr s, size_t n)
{
    ENTER(CONTEXT);
    return copy(d, s, n, NULL, 1);
}
CUresult cuMemcpyAsync(CUdeviceptr d, CUdeviceptr s, size_t n, CUstream q)
{
    ENTER(CONTEXT);
    return copy(d, s, n, q, 0);
}
CUresult cuMemcpyHtoD(CUdeviceptr d, const void *s, size_t n)
{
    ENTER(CONTEXT);
    REQUIRE(find(d), INVALID_VALUE);
    return copy(d, (CUdeviceptr)s, n, NULL, 1);
}
CUresult cuMemcpyDtoH(void *d, CUdeviceptr s, size_t n)
{
    ENTER(CONTEXT);
    REQUIRE(find(s), INVALID_VALUE);
    return copy((CUdeviceptr)d, s, n, NULL, 1);
}
CUresult cuMemcpyDtoDAsync(CUdeviceptr d, CUdeviceptr s, size_t n, CUstream q)
{
    ENTER(CONTEXT);
    REQUIRE(find(d) && find(s), INVALID_VALUE);
    return copy(d, s, n, q, 0);
}
CUresult cuMemcpyPeerAsync(CUdeviceptr d, CUcontext dc, CUdeviceptr s, CUcontext sc, size_t n,
                           CUstream q)
{
    ENTER(CONTEXT);
    REQUIRE(find(d) && find(s), INVALID_VALUE);
    return copy(d, s, n, q, 0);
}
CUresult cuMemsetD8(CUdeviceptr d, unsigned char v, size_t n)
{
    ENTER(CONTEXT);
    return fill(d, v, n, NULL);
}
CUresult cuMemsetD8Async(CUdeviceptr d, unsigned char v, size_t n, CUstream q)
{
    ENTER(CONTEXT);
    return fill(d, v, n, q);
}

/* Streams and events */

CUresult cuStreamCreate(CUstream *s, unsigned flags)
{
    ENTER(CONTEXT);
    REQUIRE(*s = calloc(1, sizeof **s), OUT_OF_MEMORY);
    (*s)->flags = flags;
    return OK;
}
CUresult cuStreamSynchronize(CUstream s)
{
    ENTER(INIT);
    REQUIRE(!state_of(canonical(s))->capture, STREAM_CAPTURE_UNSUPPORTED);
    if (!sticky)
        drain(0, canonical(s), NULL);
    return sticky;
}
/* As with an event, every other poll says "not ready". */
CUresult cuStreamQuery(CUstream s)
{
    ENTER(INIT);
    REQUIRE(!(state_of(canonical(s))->polled ^= true), NOT_READY);
    return cuStreamSynchronize(s);
}
CUresult cuStreamDestroy(CUstream s)
{
    ENTER(INIT);
    REQUIRE(!is_default(s), INVALID_HANDLE);
    drain(0, canonical(s), NULL);
    free(s);
    return sticky;
}
CUresult cuEventCreate(CUevent *e, unsigned flags)
{
    ENTER(CONTEXT);
    REQUIRE(*e = calloc(1, sizeof **e), OUT_OF_MEMORY);
    (*e)->flags = flags;
    return OK;
}
CUresult cuEventSynchronize(CUevent e)
{
    ENTER(INIT);
    if (!sticky)
        drain(0, e->stream, e);
    return sticky;
}
CUresult cuEventDestroy(CUevent e)
{
    ENTER(INIT);
    drain(1, NULL, e);
    free(e);
    return sticky;
}

CUresult cuEventRecord(CUevent e, CUstream s)
{
    ENTER(INIT);
    drain(0, e->stream, e);
    *e = (struct CUevent_st){.stream = canonical(s), .flags = e->flags, .pending = 1};
    submit((struct work){.stream = s, .type = MARK, .event = e});
    return sticky;
}

/* The first poll always says "not ready", which exercises the caller's retry path. */
CUresult cuEventQuery(CUevent e)
{
    ENTER(INIT);
    if (sticky)
        return sticky;
    REQUIRE(!e->pending || e->polled++, NOT_READY);
    drain(0, e->stream, e);
    return OK;
}

CUresult cuEventElapsedTime(float *ms, CUevent a, CUevent b)
{
    ENTER(INIT);
    REQUIRE(!((a->flags | b->flags) & CU_EVENT_DISABLE_TIMING), INVALID_HANDLE);
    REQUIRE(!a->pending && !b->pending, NOT_READY);
    const char *fixed = getenv("CUDOUBLE_ELAPSED_MS");
    *ms = fixed ? strtof(fixed, NULL) : (float)(b->ms - a->ms);
    return sticky;
}

/* Graphs, of what one stream would have run. */

CUresult cuStreamBeginCapture(CUstream s, CUstreamCaptureMode mode)
{
    ENTER(CONTEXT);
    REQUIRE(canonical(s) && !s->capture, STREAM_CAPTURE_UNSUPPORTED);
    REQUIRE(s->capture = calloc(1, sizeof *s->capture), OUT_OF_MEMORY);
    return OK;
}
CUresult cuStreamEndCapture(CUstream s, CUgraph *graph)
{
    ENTER(CONTEXT);
    REQUIRE(canonical(s) && (*graph = s->capture), ILLEGAL_STATE);
    s->capture = NULL;
    return OK;
}
CUresult cuGraphInstantiateWithFlags(CUgraphExec *runnable, CUgraph graph, unsigned long long flags)
{
    ENTER(CONTEXT);
    CUgraph own = malloc(sizeof *own);
    REQUIRE(own, OUT_OF_MEMORY);
    *own = *graph;
    *graph = (struct CUgraph_st){0};
    *runnable = (CUgraphExec)own;
    return OK;
}
CUresult cuGraphLaunch(CUgraphExec runnable, CUstream s)
{
    ENTER(CONTEXT);
    host_time += LAUNCH_TIME;
    for (size_t i = 0; i < ((CUgraph)runnable)->count; i++)
        append(((CUgraph)runnable)->items[i]);
    return OK;
}
CUresult cuGraphDestroy(CUgraph graph)
{
    ENTER(CONTEXT);
    free(graph->items);
    free(graph);
    return OK;
}
CUresult cuGraphExecDestroy(CUgraphExec runnable)
{
    ENTER(CONTEXT);
    return cuGraphDestroy((CUgraph)runnable);
}

CUresult cudouble_enqueue(CUstream s, struct cudouble_call call)
{
    ENTER(CONTEXT);
    submit((struct work){.stream = s, .type = CALL, .call = call});
    return OK;
}

void *cudouble_device_bytes(const void *address, size_t size)
{
    return on_device(find((CUdeviceptr)address)) ? translate((CUdeviceptr)address, size) : NULL;
}

/* Kernels. Code on the host stands in for each of the PTX files' kernels. */

static const char *const kernels[] = {"fb_copy", "fb_gate", "fb_chase", "fb_pattern", NULL};

CUresult cuModuleLoadData(CUmodule *module, const void *image)
{
    ENTER(CONTEXT);
    REQUIRE(strstr(image, ".entry "), INVALID_PTX);
    *module = (CUmodule)image;
    return OK;
}

CUresult cuModuleUnload(CUmodule module)
{
    ENTER(CONTEXT);
    return OK;
}

CUresult cuModuleGetFunction(CUfunction *function, CUmodule module, const char *name)
{
    ENTER(CONTEXT);
    char heading[64];
    const char *const *known = kernels;
    while (*known && strcmp(*known, name) != 0)
        known++;
    snprintf(heading, sizeof heading, ".entry %s(", name);
    REQUIRE(*known && strstr((const char *)module, heading), NOT_FOUND);
    *function = (CUfunction)*known;
    return OK;
}

CUresult cuLaunchKernel(CUfunction function, unsigned grid_x, unsigned grid_y, unsigned grid_z,
                        unsigned block_x, unsigned block_y, unsigned block_z, unsigned shared,
                        CUstream s, void **arguments, void **extra)
{
    ENTER(CONTEXT);
    REQUIRE(function && grid_x && grid_y && grid_z && block_x &&
                block_x * block_y * block_z <= 1024,
            INVALID_VALUE);
    const char *name = (const char *)function;
    CUdeviceptr first = *(CUdeviceptr *)arguments[0], second = *(CUdeviceptr *)arguments[1];
    if (!strcmp(name, "fb_pattern")) {
        struct work w = {.stream = s, .type = PATTERN};
        if (!read_pattern(arguments, &w.pattern))
            return sticky = CUDA_ERROR_ILLEGAL_ADDRESS;
        submit(w);
        return OK;
    }
    bool is_gate = !strcmp(name, "fb_gate");
    if (!kernel_reaches(find(first)) || (!is_gate && !kernel_reaches(find(second))))
        return sticky = CUDA_ERROR_ILLEGAL_ADDRESS;
    if (!strcmp(name, "fb_copy"))
        return copy(first, second, *(size_t *)arguments[2], s, 0);
    struct work w = {.stream = s, .type = GATE, .src = translate(first, sizeof(unsigned))};
    if (!is_gate) {
        w.type = CHASE;
        w.dst = translate(second, sizeof(unsigned));
        w.value = *(int *)arguments[2];
        w.size = *(size_t *)arguments[3];
        w.from = end_of(find(first));
        w.to = physical(current()->device);
        if (!translate(first, ((size_t)w.value + 1) * 128))
            return sticky = CUDA_ERROR_ILLEGAL_ADDRESS;
    }
    submit(w);
    return OK;
}
