#include "backends/ucp/options.h"
#include "catalog/api.h"
#include "catalog/parameter.h"

static const fb_option options[] = {
    {"messages", 0, FB_CHOICES(FB_MESSAGE_KINDS),
     "With --api ucp: tagged messages (the default), active messages or a stream.", fb_read_choice,
     FB_API_OWN(FB_MESSAGES_OPTION), .group = "messages", FB_PARAMETER(.usual = "tag")},
    {"workers", 0, FB_CHOICES(FB_WORKER_MODES),
     "With --api ucp: a worker for each thread (the default), or one for all.", fb_read_choice,
     FB_API_OWN(FB_WORKERS_OPTION), .group = "threads", FB_PARAMETER(.usual = "per-thread")},
    {"post", 0, FB_CHOICES(FB_POST_MODES),
     "With --blocks: one operation for each block (the default), or one for the whole list.",
     fb_read_choice, FB_API_OWN(FB_POST_OPTION), .group = "blocks", FB_PARAMETER(.usual = "each")},
    {0},
};

static fb_status check_transfers(fb_settings *s, fb_error *error)
{
    if (fb_sends_lists(s) && fb_sends_active_messages(s))
        return fb_fail(error, FB_USAGE, "--blocks takes tagged messages or a stream");
    if (fb_posts_vectors(s) && !fb_sends_lists(s))
        return fb_fail(error, FB_USAGE, "--post iov goes with --blocks");
    if (fb_posts_vectors(s) && s->benchmark->columns.one_sided)
        return fb_fail(error, FB_USAGE,
                       "a put or a get reaches one range of the target's memory; use --post each");
    if (fb_posts_vectors(s) && (s->reuse != FB_HOT || fb_uses_cuda(s)))
        return fb_fail(error, FB_USAGE,
                       "--post iov takes neither --buffers nor CUDA buffers; use --post each");
    if (fb_sends_streams(s) && fb_uses_cuda(s))
        return fb_fail(error, FB_USAGE,
                       "--messages stream takes no CUDA buffers; use tagged messages");
    if (s->wait == FB_BY_SLEEPING && s->progress_thread)
        return fb_fail(error, FB_USAGE, "a progress thread polls; leave it out with --wait sleep");
    if (s->wait == FB_BY_SLEEPING && fb_selection_is_self(&s->transport))
        return fb_fail(error, FB_USAGE, "UCX's self transport cannot wake a rank; use --wait poll");
    /* The harness's work between iterations would count as the benchmark's. */
    if (s->wait != FB_UNSET && s->reuse == FB_FRESH)
        return fb_fail(error, FB_USAGE, "--wait takes hot or cold buffers");
    s->never_empty = fb_sends_lists(s) || fb_sends_streams(s);
    return FB_OK;
}

static fb_status check(fb_settings *s, fb_error *error)
{
    bool atomic = s->benchmark->sizes.kind == FB_ONE_ELEMENT;
    if (fb_sends_active_messages(s) && s->reuse != FB_HOT)
        return fb_fail(error, FB_USAGE, "--buffers needs --api mpi, or ucp with tagged messages");
    if (fb_sends_active_messages(s) && (s->progress_thread || fb_uses_cuda(s)))
        return fb_fail(
            error, FB_USAGE,
            "--messages am takes neither a progress thread nor CUDA buffers; use tagged messages");
    if (atomic && fb_uses_cuda(s))
        return fb_fail(
            error, FB_USAGE,
            "UCP's atomics take their operands from host memory; leave out the CUDA buffers");
    if (s->sync != FB_UNSET || s->window_kind == FB_WIN_DYNAMIC)
        return fb_fail(error, FB_USAGE,
                       "-s and -w dynamic are MPI's; --api ucp always completes by a flush");
    s->always_flushes = true;
    s->atomic_elements = 1U << FB_INT | 1U << FB_LONG;
    return check_transfers(s, error);
}

const fb_api fb_ucp_api = {.name = "ucp",
                           .benchmarks =
                               "latency,bw,bibw,mbw_mr,latency_mt,put_latency,put_bw,"
                               "put_bibw,get_latency,get_bw,fop_latency,cas_latency,barrier",
                           .own_options = options,
                           .takes_progress_thread = true,
                           .takes_moving_buffers = true,
                           .check = check};
