#include "fabric/load_step.h"

#include "fabric/link_bandwidth.h"
#include "harness/job/rank_state.h"

typedef struct flow {
    int sender;
    double bandwidth;
    char transport[128];
} flow;

fb_load fb_take_load_step(const fb_link_step *step, int place)
{
    fb_launch *launch = step->writer->launch;
    fb_load load = {.size = step->sizes.values[step->sizes.count - 1]};
    fb_status status = FB_OK;
    fb_job loaders;
    flow own = {.sender = place};
    fb_enter_phase("pairing", FB_NO_SIZE);
    bool works =
        fb_job_split(&launch->job, place >= 0 && fb_leads_end(&launch->job) ? 0 : MPI_UNDEFINED,
                     place, &loaders);
    if (works) {
        fb_part part = {&loaders, launch, step->writer->settings, .variant = step->variant};
        int pairs = loaders.ranks / 2;
        status = fb_measure_link_bandwidth(&part, &fb_mbw_mr, &(fb_sizes){{load.size}, 1},
                                           &load.failure);
        if ((load.count = !status && place < pairs)) {
            own.bandwidth = part.points->own_mean / pairs;
            FB_SET_TEXT(own.transport, part.points->transport);
        }
        free(part.points);
        fb_job_close_part(&loaders);
    }
    fb_wait_for_pairs(step->writer, !works);
    load.failure.status = fb_job_agree(&launch->job, status, &load.failure);
    FB_AUTO_FREE flow *flows = fb_gather_items(launch->job.control, &own, &load.count, sizeof own);
    load.bandwidths = fb_alloc(load.count, sizeof(double));
    for (size_t i = 0; !load.failure.status && i < load.count; i++) {
        load.bandwidths[flows[i].sender] = flows[i].bandwidth;
        FB_SET_TEXT(load.transport, flows[i].transport);
    }
    return load;
}

void fb_load_free(fb_load *load)
{
    free(load->bandwidths);
}
