#include "gpu/flows.h"

#include "coll/barrier.h"
#include "harness/contents.h"

static fb_gpu *driver_of(const fb_gpu_flow *flow)
{
    return !flow->from || (flow->reads && flow->to) ? flow->to : flow->from;
}

static fb_status allocate(fb_buffer *buffer, fb_gpu *end, const fb_gpu_flow *flow,
                          const fb_gpu_node *node, fb_error *error)
{
    fb_gpu *driver = driver_of(flow);
    *buffer =
        (fb_buffer){.bytes = fb_round_up(fb_largest_size(node), FB_PAGE) + 2 * (size_t)FB_PAGE,
                    .kind = end ? node->writer.settings->memory[0] : FB_CUDA_PINNED,
                    .gpu = end ? end : driver};
    FB_TRY(fb_buffer_allocate(buffer, error));
    if (end && end != driver && !flow->staged)
        fb_cuda_share(buffer, driver);
    return FB_OK;
}

fb_status fb_flows_open(fb_flows *flows, const fb_gpu_node *node, fb_error *error)
{
    for (fb_gpu_flow *flow = flows->items; flow < flows->items + flows->count; flow++) {
        fb_gpu *driver = driver_of(flow);
        unsigned streams = 0;
        for (size_t i = 0; i < flows->count; i++)
            streams += driver_of(&flows->items[i]) == driver;
        flow->staged = !fb_reaches(node, driver, driver == flow->from ? flow->to : flow->from);
        /* A kernel cannot reach a GPU that it has no access to. The driver can, through the host.
         */
        fb_copier_open(&flow->copier, driver,
                       node->writer.settings->engine == FB_KERNEL && !flow->staged);
        fb_share_processors(&flow->copier, streams);
        FB_CUDA(flow->copier.gpu, cuStreamCreate, &flow->copier.stream, CU_STREAM_NON_BLOCKING);
        FB_TRY(allocate(&flow->send, flow->from, flow, node, error));
        FB_TRY(allocate(&flow->recv, flow->to, flow, node, error));
    }
    return FB_OK;
}

void fb_flows_free(fb_flows *flows)
{
    for (size_t i = 0; i < flows->count && flows->items[i].copier.gpu; i++) {
        fb_gpu_flow *flow = &flows->items[i];
        fb_copier_close(&flow->copier);
        FB_CUDA(flow->copier.gpu, cuStreamDestroy, flow->copier.stream);
        fb_buffer_release(&flow->send);
        fb_buffer_release(&flow->recv);
    }
    free(flows->items);
}

static void run(fb_bench_args *t, size_t iterations)
{
    const fb_flows *flows = t->state;
    FB_AUTO_FREE fb_copies *copies = fb_alloc(flows->count, sizeof *copies);
    for (size_t i = 0; i < flows->count; i++) {
        const fb_gpu_flow *flow = &flows->items[i];
        copies[i] = (fb_copies){&flow->copier, flow->recv.base + FB_PAGE, flow->send.base + FB_PAGE,
                                .background = flow->background};
    }
    fb_time_copies(copies, flows->count, t, iterations);
}

static double messages(const fb_bench_args *t)
{
    const fb_flows *flows = t->state;
    double count = 0;
    for (size_t i = 0; i < flows->count; i++)
        count += flows->items[i].background ? 0 : t->window;
    return count;
}

static fb_content own_data(const fb_bench_args *t, int block)
{
    return fb_message_from(t->rank, block);
}

/* So that the harness can fill and check it. */
static fb_bench_instance as_instance(const fb_bench_args *t, const fb_gpu_flow *flow)
{
    static const fb_benchmark_ops one_block = {.expect = own_data};
    fb_bench_instance instance = {.args = *t, .ops = &one_block, .blocks = {1, 1}};
    instance.args.send_buffer = flow->send;
    instance.args.recv_buffer = flow->recv;
    instance.args.send = flow->send.base + FB_PAGE;
    instance.args.recv = flow->recv.base + FB_PAGE;
    return instance;
}

/* Each flow has other data, so that a copy to the wrong place shows. */
static void fill(const fb_bench_args *t, uint64_t round)
{
    const fb_flows *flows = t->state;
    for (size_t i = 0; i < flows->count; i++) {
        fb_bench_instance instance = as_instance(t, &flows->items[i]);
        if (flows->items[i].background)
            continue;
        fb_fill_blocks(&instance, round * flows->count + i);
        fb_write_guards(&instance);
    }
}

static fb_status verify(const fb_bench_args *t, uint64_t round, fb_error *error)
{
    const fb_flows *flows = t->state;
    for (size_t i = 0; i < flows->count; i++) {
        fb_bench_instance instance = as_instance(t, &flows->items[i]);
        if (flows->items[i].background)
            continue;
        FB_TRY(fb_check_blocks(&instance, round * flows->count + i, error));
        FB_TRY(fb_check_guards(&instance, error));
    }
    return FB_OK;
}

static void fill_for_timing(fb_bench_args *t)
{
    if (t->timed)
        fill(t, 0);
}

static void verify_timed(fb_bench_args *t)
{
    if (t->timed)
        verify(t, 0, &((fb_flows *)t->state)->fault);
}

static fb_status check(fb_bench_args *t, fb_loop *loop, uint64_t round, fb_error *error)
{
    const fb_flows *flows = t->state;
    if (flows->fault.status)
        return (*error = flows->fault).status;
    fill(t, round);
    loop(t, 1);
    return verify(t, round, error);
}

fb_path fb_path_of_flows(fb_flows *flows, fb_name src, fb_name dst)
{
    static const fb_benchmark_ops ops = {.run = run,
                                         .blocks = fb_no_blocks,
                                         .messages = messages,
                                         .carrier = "cuda_copy",
                                         .own_clock = true,
                                         .setup_size = fill_for_timing,
                                         .teardown_size = verify_timed,
                                         .check = check};
    fb_path path = {src, dst, .ops = &ops, .state = flows};
    for (size_t i = 0; i < flows->count; i++)
        path.staged |= flows->items[i].staged && !flows->items[i].background;
    return path;
}
