/* The clock of known_costs.c under --api uct and --api verbs. Whatever is posted or received costs
 * as much as a message of its bytes. A flush, or the completion of a write or a read, costs as much
 * as an empty one.
 *
 * FAULT=corrupt  an active message arrives with a bit flipped, and other data goes one byte astray
 */
#include "known_costs.c" /* NOLINT(bugprone-suspicious-include): its clock is private */

static bool corrupts(size_t bytes)
{
    return bytes >= 100 && fault_is_on("corrupt");
}

static void *in_library(const char *library, const char *name)
{
    return dlsym(dlopen(library, RTLD_LAZY), name);
}

#if __has_include(<uct/api/uct.h>)
#include <uct/api/uct.h>

static uct_iface_ops_t uct;
static uct_am_callback_t handlers[UCT_AM_ID_MAX];
static void *arguments[UCT_AM_ID_MAX];

/* A call that finds the transport busy is free. */
#define CHARGE_UCT(type, name, parameters, passed, bytes) \
    static type name(uct_ep_h ep, UNWRAP parameters) \
    { \
        type result = uct.ep_##name(ep, UNWRAP passed); \
        now += result >= 0 ? cost(bytes) : 0; \
        return result; \
    }
#define PLACE uint64_t at, uct_rkey_t key
#define ASTRAY(bytes) at + corrupts(bytes), key
#define ONE_PIECE const uct_iov_t *iov, size_t count
#define PACKER uct_pack_callback_t pack, void *piece
#define PACKED ((uct_iov_t *)piece)->length
/* clang-format off */
#define UCT_OPERATIONS(X) \
    X(ucs_status_t, am_short, (uint8_t id, uint64_t header, const void *s, unsigned n), (id, header, s, n), n + sizeof header) \
    X(ssize_t, am_bcopy, (uint8_t id, PACKER, unsigned flags), (id, pack, piece, flags), (size_t)result) \
    X(ucs_status_t, am_zcopy, (uint8_t id, const void *h, unsigned n, ONE_PIECE, unsigned flags, uct_completion_t *c), \
      (id, h, n, iov, count, flags, c), n + iov->length) \
    X(ucs_status_t, put_short, (const void *s, unsigned n, PLACE), (s, n, ASTRAY(n)), n) \
    X(ssize_t, put_bcopy, (PACKER, PLACE), (pack, piece, ASTRAY(PACKED)), (size_t)result) \
    X(ucs_status_t, put_zcopy, (ONE_PIECE, PLACE, uct_completion_t *c), (iov, count, ASTRAY(iov->length), c), iov->length) \
    X(ucs_status_t, get_short, (void *r, unsigned n, PLACE), (r, n, ASTRAY(n)), n) \
    X(ucs_status_t, get_bcopy, (uct_unpack_callback_t unpack, void *r, size_t n, PLACE, uct_completion_t *c), \
      (unpack, r, n, ASTRAY(n), c), n) \
    X(ucs_status_t, get_zcopy, (ONE_PIECE, PLACE, uct_completion_t *c), (iov, count, ASTRAY(iov->length), c), iov->length) \
    X(ucs_status_t, flush, (unsigned flags, uct_completion_t *c), (flags, c), 0)
/* clang-format on */
UCT_OPERATIONS(CHARGE_UCT)

ucs_status_t uct_iface_query(uct_iface_h iface, uct_iface_attr_t *offer)
{
    if (FROM_PROGRAM) {
        uct = iface->ops;
#define DIVERT(type, name, ...) iface->ops.ep_##name = name;
        UCT_OPERATIONS(DIVERT)
    }
    return ((__typeof__(uct_iface_query) *)in_library("libuct.so.0", __func__))(iface, offer);
}

static ucs_status_t on_message(void *id, void *data, size_t bytes, unsigned flags)
{
    now += cost(bytes);
    if (corrupts(bytes))
        ((char *)data)[bytes - 1] ^= 1;
    return handlers[(uintptr_t)id](arguments[(uintptr_t)id], data, bytes, flags);
}

ucs_status_t uct_iface_set_am_handler(uct_iface_h iface, uint8_t id, uct_am_callback_t handler,
                                      void *argument, uint32_t flags)
{
    __typeof__(uct_iface_set_am_handler) *real = in_library("libuct.so.0", __func__);
    if (!FROM_PROGRAM)
        return real(iface, id, handler, argument, flags);
    handlers[id] = handler;
    arguments[id] = argument;
    return real(iface, id, on_message, (void *)(uintptr_t)id, flags);
}
#endif

#if __has_include(<infiniband/verbs.h>)
#include <infiniband/verbs.h>

static struct ibv_context_ops verbs;

static int post_send(struct ibv_qp *qp, struct ibv_send_wr *request, struct ibv_send_wr **refused)
{
    struct ibv_send_wr own = *request;
    struct ibv_sge part = own.num_sge ? *own.sg_list : (struct ibv_sge){0};
    now += cost(part.length);
    part.addr += corrupts(part.length);
    own.sg_list = &part;
    return verbs.post_send(qp, &own, refused);
}

static int poll_cq(struct ibv_cq *cq, int most, struct ibv_wc *done)
{
    int count = verbs.poll_cq(cq, most, done);
    for (int i = 0; i < count; i++)
        if (done[i].opcode != IBV_WC_SEND)
            now += cost(done[i].opcode == IBV_WC_RECV ? done[i].byte_len : 0);
    return count;
}

struct ibv_context *ibv_open_device(struct ibv_device *device)
{
    struct ibv_context *context =
        ((__typeof__(ibv_open_device) *)in_library("libibverbs.so.1", __func__))(device);
    if (context && FROM_PROGRAM) {
        verbs = context->ops;
        context->ops.post_send = post_send;
        context->ops.poll_cq = poll_cq;
    }
    return context;
}
#endif
