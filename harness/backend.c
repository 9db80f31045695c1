#include "harness/backend.h"

#include "harness/job/rank_state.h"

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
