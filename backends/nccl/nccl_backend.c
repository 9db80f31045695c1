/* NCCL, beside the MPI that the harness talks through. */
#include "backends/nccl/library.h"
#include "backends/nccl/log.h"
#include "backends/nccl/prove.h"
#include "backends/nccl/select.h"

/* clang-format off */
#define SERVED(X) \
    X(latency) X(bw) X(bibw) X(bcast) X(reduce) X(allreduce) X(reduce_scatter) X(gather) X(scatter) \
    X(allgather) X(alltoall) X(sendrecv) X(hypercube)
/* clang-format on */
#define DECLARE(name) extern const fb_benchmark_ops fb_##name##_on_nccl;
#define ROW(name) {&fb_##name, &fb_##name##_on_nccl},
SERVED(DECLARE)
extern const fb_benchmark_ops fb_links_ops;

static const fb_served served[] = {{&fb_multi_lat, &fb_latency_on_nccl},
                                   {&fb_mbw_mr, &fb_bw_on_nccl},
                                   {&fb_reduce_scatter_block, &fb_reduce_scatter_on_nccl},
                                   {&fb_links, &fb_links_ops},
                                   SERVED(ROW){0}};

static fb_status select_and_load(const fb_settings *settings, const fb_launcher *launcher,
                                 fb_selected *selected, fb_error *error)
{
    FB_TRY(fb_nccl_select(settings, launcher, selected, error));
    FB_TRY(fb_nccl_log_take_over(error));
    return fb_nccl_load(selected->nccl, sizeof selected->nccl, error);
}

static void start(FB_UNUSED const fb_job *job)
{
    fb_nccl_log_start();
}

const fb_backend fb_nccl_backend = {
    .served = served, .select = select_and_load, .start = start, .prove = fb_nccl_prove};
