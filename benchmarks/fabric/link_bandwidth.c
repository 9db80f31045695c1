#include "fabric/link_bandwidth.h"

#include "base/units.h"
#include "catalog/api.h"
#include "harness/job/rank_state.h"

#include <math.h>

/* Seconds. A link that needs this long for an iteration is kept full by a smaller window too, and
 * a few iterations average over more than a sound link's whole measurement. */
#define LONGEST_ITERATION 0.05
#define TIMING 0.15
#define PROBE_BYTES FB_MIB
enum { PROBES = 3, FEWEST_ITERATIONS = 3 };

static const fb_benchmark_ops *windows(const fb_part *part)
{
    return fb_ops_for(part->launch->backend, &fb_bw);
}

/* Seconds for a message of `size`; the slowest pair's, on all ranks. The best of a few tries
 * counts, so that one stall does not cost a sound link its window. It stops once it is under
 * `quick`. */
static double time_message(const fb_job *job, int64_t size, double quick)
{
    int bytes = (int)FB_CLAMP(size, 1, (int64_t)PROBE_BYTES), pairs = job->ranks / 2,
        peer = (job->rank + pairs) % job->ranks;
    FB_AUTO_FREE char *buffer = fb_alloc((size_t)bytes, 1);
    double best = INFINITY;
    for (int probe = 0; probe < PROBES && best > quick; probe++) {
        double start = fb_now();
        if (job->rank < pairs) {
            PMPI_Send(buffer, bytes, MPI_BYTE, peer, 0, job->control);
            PMPI_Recv(NULL, 0, MPI_BYTE, peer, 0, job->control, MPI_STATUS_IGNORE);
        } else {
            PMPI_Recv(buffer, bytes, MPI_BYTE, peer, 0, job->control, MPI_STATUS_IGNORE);
            PMPI_Send(NULL, 0, MPI_BYTE, peer, 0, job->control);
        }
        double each = job->rank < pairs ? (fb_now() - start) * (double)size / bytes : 0;
        fb_job_reduce(job, &each, 1, MPI_DOUBLE, MPI_MAX);
        best = fmin(best, each);
        fb_tick();
    }
    return best;
}

static fb_status measure_slowly(fb_part *part, const fb_benchmark *benchmark, int64_t size,
                                double each, fb_error *error)
{
    fb_settings settings = *part->settings;
    fb_part fitted = *part;
    fitted.settings = &settings;
    if (settings.window == settings.benchmark->window)
        fitted.variant.window = (int)FB_CLAMP(LONGEST_ITERATION / each, 1, part->variant.window);
    double iteration = each * fitted.variant.window;
    if (2 * iteration > LONGEST_ITERATION && settings.iterations == FB_UNSET &&
        settings.budget == FB_UNSET) {
        settings.iterations = (int64_t)fmax(TIMING / iteration, FEWEST_ITERATIONS);
        settings.warmup = settings.warmup == FB_UNSET ? 1 : settings.warmup;
    }
    fb_status status =
        fb_measure_part(&fitted, benchmark, windows(part), &(fb_sizes){{size}, 1}, error);
    if (fitted.count > part->count && fitted.variant.window < part->variant.window)
        snprintf(fitted.points[part->count].remark, sizeof fitted.points->remark,
                 "slow, so with a window of %d", fitted.variant.window);
    part->points = fitted.points;
    part->count = fitted.count;
    return status;
}

fb_status fb_measure_link_bandwidth(fb_part *part, const fb_benchmark *benchmark,
                                    const fb_sizes *sizes, fb_error *error)
{
    int64_t largest = 1;
    for (size_t i = 0; i < sizes->count; i++)
        largest = FB_MAX(largest, sizes->values[i]);
    /* The probe goes through the MPI, which may be on another network than NCCL. */
    double quick = LONGEST_ITERATION / part->variant.window,
           each = fb_uses_nccl(part->settings) ? 0 : time_message(part->job, largest, quick);
    if (each <= quick)
        return fb_measure_part(part, benchmark, windows(part), sizes, error);
    for (size_t i = 0; i < sizes->count; i++)
        FB_TRY(measure_slowly(part, benchmark, sizes->values[i],
                              each * (double)FB_MAX(sizes->values[i], 1) / (double)largest, error));
    return FB_OK;
}
