#include "backends/ucx/uct_intercept.h"

#include "base/alloc.h"
#include "catalog/selection.h"
#include "harness/stack/libraries.h"

#include <dlfcn.h>
#include <pthread.h>
#include <stdatomic.h>
#include <string.h>
#include <uct/api/uct.h>

/* Active-message ids of UCP's wire protocol, which releases keep so that they can talk to each
 * other. */
enum {
    WIREUP = 1,
    READY_TO_SEND = 9,
    ACK_TO_SEND = 10,
    READY_TO_RECEIVE = 11,
    ACK_TO_PUT = 16,
    PUT = 17,
    GET_REQUEST = 18,
    GET_REPLY = 19,
    ATOMIC_REQUEST = 20,
    ATOMIC_REPLY = 21,
    COMPLETION = 22,
    NOT_A_MESSAGE = -1,
    OFFLOADED_RENDEZVOUS = -2
};
enum { MAX_INTERFACES = 4096 };

typedef struct interface {
    fb_lane lane;
    int lane_number; /* for the follower */
    uct_iface_ops_t real;
    atomic_ulong calls, bytes[FB_CARGO_KINDS];
} interface;

/* One per process, as UCX's transports are. */
static struct {
    pthread_mutex_t lock;
    /* A closed one leaves a gap, so that other threads can look theirs up without the lock. */
    _Atomic(uct_iface_h) handles[MAX_INTERFACES];
    interface *interfaces[MAX_INTERFACES];
    atomic_size_t count;
    fb_follower *follower;
    fb_lane lanes[FB_MAX_LANES];
    int lane_count;
    bool overflowed;
    fb_buffer buffers[2];
    bool (*is_on_device)(const void *address);
    atomic_bool rendezvous, direct;
    atomic_ulong unstaged;
    struct {
        atomic_ulong calls, bytes;
    } methods[FB_CARGO_KINDS][FB_METHOD_COUNT];
} intercept = {.lock = PTHREAD_MUTEX_INITIALIZER};

static void *in_libuct(const char *name)
{
    void *library = dlopen("libuct.so.0", RTLD_LAZY | RTLD_NOLOAD);
    void *symbol = dlsym(library ? library : RTLD_NEXT, name);
    if (library)
        dlclose(library);
    return symbol;
}

#define FOR_INTERFACES(i) \
    for (size_t(i) = 0; (i) < intercept.count; (i)++) \
        if (intercept.handles[i])

static void divert(size_t index);

/* Those beyond the most share the last. */
static int number_lane(const fb_lane *lane)
{
    for (int i = 0; i < intercept.lane_count; i++)
        if (!memcmp(&intercept.lanes[i], lane, sizeof *lane) || i == FB_MAX_LANES - 1)
            return i;
    intercept.lanes[intercept.lane_count] = *lane;
    return intercept.lane_count++;
}

ucs_status_t uct_iface_open(uct_md_h md, uct_worker_h worker, const uct_iface_params_t *params,
                            const uct_iface_config_t *config, uct_iface_h *iface_p)
{
    __typeof__(uct_iface_open) *real = in_libuct("uct_iface_open");
    ucs_status_t status = real(md, worker, params, config, iface_p);
    if (status != UCS_OK || !(params->open_mode & UCT_IFACE_OPEN_MODE_DEVICE))
        return status;
    pthread_mutex_lock(&intercept.lock);
    size_t place = 0;
    while (place < intercept.count && intercept.handles[place])
        place++;
    intercept.overflowed |= place == MAX_INTERFACES;
    if (!intercept.overflowed) {
        interface *added = intercept.interfaces[place] = fb_alloc(1, sizeof *added);
        FB_SET_TEXT(added->lane.transport, params->mode.device.tl_name);
        FB_SET_TEXT(added->lane.device, params->mode.device.dev_name);
        intercept.handles[place] = *iface_p;
        intercept.count = FB_MAX(intercept.count, place + 1);
        if (intercept.follower)
            divert(place);
    }
    pthread_mutex_unlock(&intercept.lock);
    return status;
}

void uct_iface_close(uct_iface_h iface)
{
    __typeof__(uct_iface_close) *real = in_libuct("uct_iface_close");
    pthread_mutex_lock(&intercept.lock);
    FOR_INTERFACES (i) {
        if (intercept.handles[i] != iface)
            continue;
        if (intercept.follower)
            iface->ops = intercept.interfaces[i]->real;
        free(intercept.interfaces[i]);
        intercept.handles[i] = NULL;
    }
    pthread_mutex_unlock(&intercept.lock);
    real(iface);
}

static interface *interface_of(uct_ep_h ep)
{
    for (size_t i = 0; i < intercept.count; i++)
        if (intercept.handles[i] == ep->iface)
            return intercept.interfaces[i];
    fb_die(FB_ERROR, "this UCX shares function tables between transports, which the proof cannot "
                     "follow; use --no-probe");
}

static bool is_protocols_own(int id)
{
    return id == READY_TO_SEND || id == ACK_TO_SEND || id == READY_TO_RECEIVE || id == ACK_TO_PUT ||
           id == GET_REQUEST || id == COMPLETION;
}

/* UCP sends active messages where a transport cannot put, get or update by itself. */
static fb_cargo cargo_of(fb_method method, int id)
{
    if (method == FB_ATOMIC || id == ATOMIC_REQUEST || id == ATOMIC_REPLY)
        return FB_ATOMICS;
    return (method >= FB_PUT_SHORT && method <= FB_GET_ZCOPY) || id == PUT || id == GET_REPLY
               ? FB_PUTS_AND_GETS
               : FB_MESSAGES;
}

static void count_call(interface *used, fb_method method, int id, size_t bytes)
{
    if (id == WIREUP)
        return;
    bool is_rendezvous = id == READY_TO_SEND || id == OFFLOADED_RENDEZVOUS;
    if (intercept.follower) {
        if (id == READY_TO_SEND || !is_protocols_own(id))
            intercept.follower(used->lane_number, id == READY_TO_SEND ? 0 : bytes, is_rendezvous);
        return;
    }
    used->calls++;
    if (is_rendezvous)
        intercept.rendezvous = true;
    if (is_protocols_own(id))
        return;
    fb_cargo cargo = cargo_of(method, id);
    used->bytes[cargo] += bytes;
    if (!fb_is_staging(used->lane.transport)) {
        intercept.methods[cargo][method].calls++;
        intercept.methods[cargo][method].bytes += bytes;
    }
}

/* Some benchmarks send from device buffers of their own making. */
static bool is_in_buffer(const void *address)
{
    for (int side = 0; side < 2; side++)
        if ((uintptr_t)address - (uintptr_t)intercept.buffers[side].base <
            intercept.buffers[side].bytes)
            return true;
    return intercept.is_on_device(address);
}

/* `other_end` is the address that is put to or got from, or 0. */
static size_t vector_bytes(const interface *used, const uct_iov_t *iov, size_t count,
                           uint64_t other_end)
{
    size_t bytes = 0;
    for (size_t i = 0; i < count; i++) {
        bytes += iov[i].length * iov[i].count;
        if (intercept.follower || !is_in_buffer(iov[i].buffer))
            continue;
        if (!fb_is_staging(used->lane.transport))
            intercept.direct = true;
        else if (is_in_buffer((const void *)(uintptr_t)other_end))
            intercept.unstaged += iov[i].length * iov[i].count;
    }
    return bytes;
}

#define UNWRAP(...) __VA_ARGS__
#define VECTOR const uct_iov_t *iov, size_t count
#define REMOTE uint64_t address, uct_rkey_t key
#define PACKER uct_pack_callback_t pack, void *source
#define DONE uct_completion_t *done
#define IOV_BYTES vector_bytes(used, iov, count, 0)
#define RMA_BYTES vector_bytes(used, iov, count, address)
#define PACKED (size_t) result

/* Every operation that moves data: result type, name, method, parameters after the endpoint,
 * arguments, id, bytes. */
/* clang-format off */
#define OPERATIONS(X) \
    X(ucs_status_t, ep_put_short, FB_PUT_SHORT, (const void *data, unsigned length, REMOTE), \
      (data, length, address, key), NOT_A_MESSAGE, length) \
    X(ssize_t, ep_put_bcopy, FB_PUT_BCOPY, (PACKER, REMOTE), (pack, source, address, key), NOT_A_MESSAGE, PACKED) \
    X(ucs_status_t, ep_put_zcopy, FB_PUT_ZCOPY, (VECTOR, REMOTE, DONE), \
      (iov, count, address, key, done), NOT_A_MESSAGE, RMA_BYTES) \
    X(ucs_status_t, ep_get_short, FB_GET_SHORT, (void *data, unsigned length, REMOTE), \
      (data, length, address, key), NOT_A_MESSAGE, length) \
    X(ucs_status_t, ep_get_bcopy, FB_GET_BCOPY, (uct_unpack_callback_t unpack, void *to, size_t length, REMOTE, DONE), \
      (unpack, to, length, address, key, done), NOT_A_MESSAGE, length) \
    X(ucs_status_t, ep_get_zcopy, FB_GET_ZCOPY, (VECTOR, REMOTE, DONE), \
      (iov, count, address, key, done), NOT_A_MESSAGE, RMA_BYTES) \
    X(ucs_status_t, ep_am_short, FB_AM_SHORT, (uint8_t id, uint64_t header, const void *data, unsigned length), \
      (id, header, data, length), id, length) \
    X(ucs_status_t, ep_am_short_iov, FB_AM_SHORT, (uint8_t id, VECTOR), (id, iov, count), id, IOV_BYTES) \
    X(ssize_t, ep_am_bcopy, FB_AM_BCOPY, (uint8_t id, PACKER, unsigned flags), (id, pack, source, flags), id, PACKED) \
    X(ucs_status_t, ep_am_zcopy, FB_AM_ZCOPY, (uint8_t id, const void *header, unsigned length, VECTOR, unsigned flags, DONE), \
      (id, header, length, iov, count, flags, done), id, IOV_BYTES) \
    X(ucs_status_t, ep_atomic_cswap64, FB_ATOMIC, (uint64_t old, uint64_t swap, REMOTE, uint64_t *found, DONE), \
      (old, swap, address, key, found, done), NOT_A_MESSAGE, 8) \
    X(ucs_status_t, ep_atomic_cswap32, FB_ATOMIC, (uint32_t old, uint32_t swap, REMOTE, uint32_t *found, DONE), \
      (old, swap, address, key, found, done), NOT_A_MESSAGE, 4) \
    X(ucs_status_t, ep_atomic32_post, FB_ATOMIC, (unsigned op, uint32_t value, REMOTE), \
      (op, value, address, key), NOT_A_MESSAGE, 4) \
    X(ucs_status_t, ep_atomic64_post, FB_ATOMIC, (unsigned op, uint64_t value, REMOTE), \
      (op, value, address, key), NOT_A_MESSAGE, 8) \
    X(ucs_status_t, ep_atomic32_fetch, FB_ATOMIC, (unsigned op, uint32_t value, uint32_t *found, REMOTE, DONE), \
      (op, value, found, address, key, done), NOT_A_MESSAGE, 4) \
    X(ucs_status_t, ep_atomic64_fetch, FB_ATOMIC, (unsigned op, uint64_t value, uint64_t *found, REMOTE, DONE), \
      (op, value, found, address, key, done), NOT_A_MESSAGE, 8) \
    X(ucs_status_t, ep_tag_eager_short, FB_TAG_SHORT, (uct_tag_t tag, const void *data, size_t length), \
      (tag, data, length), NOT_A_MESSAGE, length) \
    X(ssize_t, ep_tag_eager_bcopy, FB_TAG_BCOPY, (uct_tag_t tag, uint64_t extra, PACKER, unsigned flags), \
      (tag, extra, pack, source, flags), NOT_A_MESSAGE, PACKED) \
    X(ucs_status_t, ep_tag_eager_zcopy, FB_TAG_ZCOPY, (uct_tag_t tag, uint64_t extra, VECTOR, unsigned flags, DONE), \
      (tag, extra, iov, count, flags, done), NOT_A_MESSAGE, IOV_BYTES) \
    X(ucs_status_ptr_t, ep_tag_rndv_zcopy, FB_TAG_ZCOPY, \
      (uct_tag_t tag, const void *header, unsigned length, VECTOR, unsigned flags, DONE), \
      (tag, header, length, iov, count, flags, done), OFFLOADED_RENDEZVOUS, IOV_BYTES) \
    X(ucs_status_t, ep_tag_rndv_request, FB_TAG_ZCOPY, (uct_tag_t tag, const void *header, unsigned length, unsigned flags), \
      (tag, header, length, flags), OFFLOADED_RENDEZVOUS, 0)
/* clang-format on */

/* All three result types are negative on failure, as when the transport is busy and UCP will retry.
 */
#define WRAPPER(type, name, method, parameters, arguments, id, bytes) \
    static type counted_##name(uct_ep_h ep, UNWRAP parameters) \
    { \
        interface *used = interface_of(ep); \
        type result = used->real.name(ep, UNWRAP arguments); \
        if ((intptr_t)result >= 0) \
            count_call(used, method, id, bytes); \
        return result; \
    }
OPERATIONS(WRAPPER)

static void divert(size_t index)
{
    interface *each = intercept.interfaces[index];
    uct_iface_ops_t *ops = &intercept.handles[index]->ops;
    each->real = *ops;
    each->lane_number = number_lane(&each->lane);
#define DIVERT(type, name, ...) ops->name = ops->name ? counted_##name : NULL;
    OPERATIONS(DIVERT)
}

const char *fb_intercept_obstacle(void)
{
    /* Older releases order the function table differently. */
    void (*version)(unsigned *, unsigned *, unsigned *) = fb_ucp_symbol("ucp_get_version");
    unsigned major = 1, minor = 12, release;
    if (version)
        version(&major, &minor, &release);
    if (major != 1 || minor < 12)
        return "the proof needs UCX 1.12 or a later 1.x";
    if (intercept.overflowed)
        return "UCX opened more transports than the proof can follow";
    FOR_INTERFACES (i)
        return NULL;
    return "the MPI does not use UCX, or has it linked in out of sight";
}

void fb_intercept_follow(fb_follower *follower)
{
    pthread_mutex_lock(&intercept.lock);
    intercept.follower = follower;
    FOR_INTERFACES (i)
        divert(i);
    pthread_mutex_unlock(&intercept.lock);
}

fb_lane fb_followed_lane(int number)
{
    return intercept.lanes[number];
}

void fb_intercept_start(const fb_buffer *send, const fb_buffer *recv,
                        bool (*is_on_device)(const void *address))
{
    intercept.is_on_device = is_on_device;
    intercept.buffers[0] = *send;
    intercept.buffers[1] = *recv;
    intercept.rendezvous = intercept.direct = false;
    intercept.unstaged = 0;
    memset(intercept.methods, 0, sizeof intercept.methods);
    FOR_INTERFACES (i) {
        interface *each = intercept.interfaces[i];
        each->calls = 0;
        memset(each->bytes, 0, sizeof each->bytes);
        divert(i);
    }
}

static void add_lane(fb_traffic *traffic, const interface *used, unsigned cargoes)
{
    int i = 0;
    while (i < traffic->count &&
           memcmp(&traffic->lanes[i].lane, &used->lane, sizeof used->lane) != 0)
        i++;
    if (i == FB_MAX_LANES)
        return;
    traffic->count = FB_MAX(traffic->count, i + 1);
    traffic->lanes[i].lane = used->lane;
    for (fb_cargo cargo = 0; cargo < FB_CARGO_KINDS; cargo++)
        if (cargoes >> cargo & 1 || fb_is_staging(used->lane.transport))
            traffic->lanes[i].bytes += used->bytes[cargo];
    traffic->calls += used->calls;
}

unsigned fb_intercept_stop(void)
{
    unsigned cargoes = 0;
    FOR_INTERFACES (i) {
#define RESTORE(type, name, ...) \
    intercept.handles[i]->ops.name = intercept.interfaces[i]->real.name;
        OPERATIONS(RESTORE)
    }
    for (fb_cargo cargo = 0; cargo < FB_CARGO_KINDS; cargo++)
        for (int m = 0; m < FB_METHOD_COUNT; m++)
            cargoes |= (unsigned)(intercept.methods[cargo][m].calls > 0) << cargo;
    return cargoes;
}

fb_traffic fb_intercepted(unsigned cargoes)
{
    fb_traffic traffic = {.rendezvous = intercept.rendezvous,
                          .direct = intercept.direct,
                          .unstaged = intercept.unstaged};
    for (fb_cargo cargo = 0; cargo < FB_CARGO_KINDS; cargo++) {
        for (int m = 0; cargoes >> cargo & 1 && m < FB_METHOD_COUNT; m++) {
            traffic.methods[m].calls += intercept.methods[cargo][m].calls;
            traffic.methods[m].bytes += intercept.methods[cargo][m].bytes;
        }
    }
    FOR_INTERFACES (i)
        if (intercept.interfaces[i]->calls)
            add_lane(&traffic, intercept.interfaces[i], cargoes);
    return traffic;
}

bool fb_intercept_has(const char *transport)
{
    FOR_INTERFACES (i)
        if (!strcmp(intercept.interfaces[i]->lane.transport, transport))
            return true;
    return false;
}

bool fb_ucx_takes_for_host(const void *address)
{
    void *library = dlopen("libucs.so.0", RTLD_LAZY | RTLD_NOLOAD);
    ucs_status_t (*look_up)(const void *, size_t, void *) =
        library ? dlsym(library, "ucs_memtype_cache_lookup") : NULL;
    uint64_t answer[32]; /* a ucs_memory_info_t, which grows with the releases */
    /* With the cache off, the status is another, and UCX asks the driver. */
    bool unknown = look_up && look_up(address, 1, answer) == UCS_ERR_NO_ELEM;
    if (library)
        dlclose(library);
    return unknown;
}
