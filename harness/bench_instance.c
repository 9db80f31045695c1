#include "harness/bench_instance.h"

#include "base/alloc.h"
#include "base/units.h"
#include "catalog/sizes.h"
#include "harness/job/groups.h"
#include "harness/message.h"
#include "harness/reuse.h"

#include <stdlib.h>
#include <unistd.h>

#define VALIDATION_BYTES (64 * FB_MIB)
enum { PROOF_WINDOW = 2, TOKEN_BYTES = 8 };

static void assign_roles(fb_bench_args *t)
{
    int pairs = fb_pair_count(t->settings, t->ranks);
    t->leads = t->rank < pairs || t->ranks == 1;
    t->peer = t->leads ? t->rank + pairs : t->rank < 2 * pairs ? t->rank - pairs : MPI_PROC_NULL;
    t->counted = t->leads || !t->settings->benchmark->ranks->paired;
    t->root = (int)FB_MAX(t->settings->root, 0);
}

static void lay_out(fb_bench_instance *instance, int64_t size, fb_purpose purpose)
{
    fb_bench_args *t = &instance->args;
    t->size = size < 0 ? TOKEN_BYTES : (size_t)size;
    t->timed = purpose == FB_FOR_TIMING;
    int64_t shrinks_from = t->settings->benchmark->tenth_of_window_from;
    t->window = shrinks_from && size >= shrinks_from ? FB_MAX(instance->variant.window / 10, 1)
                                                     : instance->variant.window;
    if (purpose == FB_FOR_PROOF)
        t->window = FB_MIN(t->window, PROOF_WINDOW);
    if (purpose == FB_FOR_VALIDATION) {
        size_t message = FB_MAX(t->size, 1) * fb_block_count(t->settings, t->ranks);
        t->window = (int)FB_CLAMP(VALIDATION_BYTES / message, 1, (size_t)t->window);
    }
    /* The blocks of a list must not touch, or a library could take them for one. */
    bool has_gaps = purpose == FB_FOR_VALIDATION || fb_sends_lists(t->settings);
    if (instance->ops->layout == FB_PACKED || (instance->ops->layout == FB_DISTINCT && !has_gaps))
        t->stride = t->size;
    else if (has_gaps)
        t->stride = fb_round_up(t->size + FB_GUARD, FB_GUARD);
    else
        t->stride = t->settings->buffers == FB_MULTIPLE ? fb_round_up(t->size, FB_PAGE) : 0;
    instance->blocks = instance->ops->blocks(t);
    if (!t->stride)
        instance->blocks =
            (fb_blocks){FB_MIN(instance->blocks.send, 1), FB_MIN(instance->blocks.recv, 1)};
}

static size_t whole_pages_for(const fb_bench_args *t, size_t blocks)
{
    double bytes = blocks ? (double)(blocks - 1) * (double)t->stride + (double)t->size : 0;
    return fb_round_up((size_t)FB_MIN(bytes, 0x1p55), FB_PAGE);
}

/* Outside the timing of cold buffers a ring has one slot. */
static void lay_out_rings(fb_bench_instance *instance)
{
    const fb_bench_args *t = &instance->args;
    size_t blocks[2] = {instance->blocks.send, instance->blocks.recv};
    /* An origin names the target's place by its own, so the two rings must turn alike. */
    if (instance->ops->rma && instance->ring_bytes)
        blocks[0] = blocks[1] = FB_MAX(blocks[0], blocks[1]);
    for (int i = 0; i < 2; i++) {
        size_t bytes = whole_pages_for(t, blocks[i]);
        instance->rings[i].slot_bytes = bytes;
        instance->rings[i].next = 0;
        instance->rings[i].slots =
            bytes && t->timed ? (instance->ring_bytes + bytes - 1) / bytes : 1;
        instance->rings[i].slots = FB_MAX(instance->rings[i].slots, 1);
    }
}

/* A page in front and one behind leave room for the guards. Pages that are never touched cost
 * nothing. */
static size_t bytes_for(const fb_bench_instance *instance, int ring)
{
    return instance->rings[ring].slots * instance->rings[ring].slot_bytes + 2 * (size_t)FB_PAGE;
}

static fb_status size_buffers(fb_bench_instance *instance, const fb_sizes *sizes, fb_error *error)
{
    fb_bench_args *t = &instance->args;
    for (size_t i = 0; i < sizes->count; i++) {
        for (fb_purpose purpose = FB_FOR_TIMING; purpose <= FB_FOR_VALIDATION; purpose++) {
            lay_out(instance, sizes->values[i], purpose);
            lay_out_rings(instance);
            t->send_buffer.bytes = FB_MAX(t->send_buffer.bytes, bytes_for(instance, 0));
            t->recv_buffer.bytes = FB_MAX(t->recv_buffer.bytes, bytes_for(instance, 1));
        }
    }
    double needed = fb_on_device(t->send_buffer.kind)
                        ? 0
                        : (double)t->send_buffer.bytes + (double)t->recv_buffer.bytes;
    double present = (double)sysconf(_SC_PHYS_PAGES) * (double)sysconf(_SC_PAGESIZE);
    PMPI_Allreduce(MPI_IN_PLACE, &needed, 1, MPI_DOUBLE, MPI_SUM, t->job->node);
    if (needed > present)
        return fb_fail(error, FB_USAGE,
                       "the buffers need %.1f GiB on %s, which has %.1f GiB; lower %s",
                       needed / 0x1p30, t->job->host, present / 0x1p30,
                       t->settings->reuse == FB_COLD ? "--cache, -m or -W"
                       : fb_sends_lists(t->settings) ? "--blocks, -m or -W"
                                                     : "-m or -W");
    return FB_OK;
}

static fb_status allocate_buffers(fb_bench_args *t, fb_error *error)
{
    FB_TRY(fb_buffer_allocate(&t->send_buffer, error));
    return fb_buffer_allocate(&t->recv_buffer, error);
}

fb_status fb_instance_open(fb_bench_instance *instance, fb_job *job, fb_gpu *gpu,
                           const fb_settings *settings, const fb_sizes *sizes, fb_error *error)
{
    fb_bench_args *t = &instance->args;
    const fb_benchmark_ops *ops = instance->ops;
    fb_variant variant = instance->variant;
    *t = (fb_bench_args){.settings = settings,
                         .job = job,
                         .gpu = gpu,
                         .comm = job->comm,
                         .rank = job->rank,
                         .ranks = job->ranks,
                         .flow = ops->flow,
                         .element = variant.element,
                         .window = variant.window,
                         .state = variant.state};
    t->requests = fb_alloc(2 * (size_t)variant.window, sizeof(MPI_Request));
    if (settings->grouping.count) {
        t->comm = fb_split_groups(job, &settings->grouping);
        PMPI_Comm_rank(t->comm, &t->rank);
        PMPI_Comm_size(t->comm, &t->ranks);
    }
    assign_roles(t);
    fb_floor_open(&instance->floor, job);
    fb_status status = ops->open ? ops->open(t, error) : FB_OK;
    instance->opened = status == FB_OK;
    FB_TRY(fb_job_agree(job, status, error));
    if (!t->send_buffer.gpu) /* unless the benchmark has placed them itself */
        t->send_buffer = t->recv_buffer =
            (fb_buffer){.kind = settings->memory[!t->leads], .gpu = gpu};
    FB_TRY(fb_job_agree(job, fb_plan_reuse(instance, error), error));
    FB_TRY(fb_job_agree(job, size_buffers(instance, sizes, error), error));
    FB_TRY(fb_job_agree(job, allocate_buffers(t, error), error));
    if (ops->register_buffers)
        FB_TRY(fb_job_agree(job, ops->register_buffers(t, error), error));
    t->send = t->send_buffer.base + FB_PAGE;
    t->recv = t->recv_buffer.base + FB_PAGE;
    fb_start_open(&instance->start, job, settings);
    return FB_OK;
}

void fb_instance_close(fb_bench_instance *instance)
{
    if (instance->opened && instance->ops->close)
        instance->ops->close(&instance->args);
    fb_buffer_release(&instance->args.recv_buffer);
    fb_buffer_release(&instance->args.send_buffer);
    fb_floor_close(&instance->floor);
    if (instance->args.settings && instance->args.settings->grouping.count)
        PMPI_Comm_free(&instance->args.comm);
    free(instance->args.requests);
}

void fb_instance_setup_size(fb_bench_instance *instance, int64_t size, fb_purpose purpose)
{
    fb_bench_args *t = &instance->args;
    lay_out(instance, size, purpose);
    lay_out_rings(instance);
    if (t->settings->reuse == FB_COLD) {
        t->send = t->send_buffer.base + FB_PAGE;
        t->recv = t->recv_buffer.base + FB_PAGE;
    }
    fb_message_open(t);
    if (instance->ops->setup_size)
        instance->ops->setup_size(&instance->args);
}

void fb_instance_teardown_size(fb_bench_instance *instance)
{
    if (instance->ops->teardown_size)
        instance->ops->teardown_size(&instance->args);
    fb_message_close(&instance->args);
}
