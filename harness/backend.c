#include "harness/backend.h"

#include "harness/job/rank_state.h"

#include <stdlib.h>
#include <string.h>

const fb_benchmark_ops *fb_ops_for(const fb_backend *backend, const fb_benchmark *benchmark)
{
    for (const fb_served *row = backend->served; row && row->ops; row++)
        if (row->benchmark == benchmark)
            return row->ops;
    return NULL;
}

void fb_impose(fb_selected *selected, const char *name, const char *value)
{
    const char *old = getenv(name);
    if (old && (!value || strcmp(old, value) != 0))
        fb_strings_add(&selected->replaced, "%s=%s", name, old);
    if (value)
        setenv(name, value, 1);
    else
        unsetenv(name);
}

bool fb_peers_are_local(const fb_bench_args *t)
{
    const fb_job *job = t->job;
    int theirs = -1;
    if (job->nodes == 1)
        return true;
    fb_job_barrier(job);
    if (t->settings->grouping.count) {
        int span[2] = {job->node_index, -job->node_index};
        PMPI_Allreduce(MPI_IN_PLACE, span, 2, MPI_INT, MPI_MAX, t->comm);
        return span[0] == -span[1];
    }
    if (t->settings->benchmark->ranks->paired)
        PMPI_Sendrecv(&job->node_index, 1, MPI_INT, t->peer, 0, &theirs, 1, MPI_INT, t->peer, 0,
                      job->control, MPI_STATUS_IGNORE);
    return theirs == job->node_index;
}

fb_status fb_prove(fb_bench_instance *instance, fb_point *point, fb_error *error)
{
    fb_enter_phase("proof", point->size);
    const fb_selection *asked = &instance->args.settings->transport;
    const char *carrier = instance->ops->carrier;
    if (!carrier && instance->backend->prove)
        return fb_job_agree(instance->args.job, instance->backend->prove(instance, point, error),
                            error);
    FB_SET_TEXT(point->transport, carrier ? carrier : "unknown");
    point->unproven = carrier ? NULL : "this back end has no proof";
    if (carrier && *asked->text && !fb_selection_has(asked, carrier))
        return fb_fail(
            error, FB_UNAVAILABLE,
            "--transport %s was asked for, but this --api uses %s; leave one of them out",
            asked->text, carrier);
    return FB_OK;
}

fb_status fb_check_memory(const fb_backend *backend, const fb_job *job, const fb_settings *settings,
                          bool opened, fb_error *error)
{
    if (!backend->check_memory || !fb_uses_device_memory(settings) || settings->trust_cuda ||
        settings->benchmark->local_api)
        return FB_OK;
    return fb_job_agree(job, backend->check_memory(settings, opened, error), error);
}
