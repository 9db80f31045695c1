#include "catalog/api.h"

#include "catalog/settings.h"

#include <string.h>

#define BACKEND(name) extern const fb_api fb_##name##_api;
#include "catalog/backends.def"

const fb_api *const fb_apis[] = {
#define BACKEND(name) &fb_##name##_api,
#include "catalog/backends.def"
    NULL};

const char fb_api_names[] =
#define BACKEND(name) "|" #name
#include "catalog/backends.def"
    ;

bool fb_api_runs(const fb_api *api, const fb_benchmark *benchmark)
{
    if (benchmark->api)
        return !strcmp(api->name, benchmark->api);
    return !api->benchmarks || fb_list_has(api->benchmarks, benchmark->name);
}

bool fb_uses_nccl(const fb_settings *settings)
{
    return fb_apis[settings->api] == &fb_nccl_api;
}

_Static_assert(FB_COUNT(fb_apis) <= FB_MOST_APIS + 1, "raise FB_MOST_APIS");

fb_option fb_placed_api_option(const fb_option *row, int api)
{
    fb_option placed = *row;
    placed.offset += (size_t)api * FB_API_OPTIONS * sizeof(fb_own_value);
    return placed;
}

bool fb_is_api_option(const fb_option *placed)
{
    return placed->offset - offsetof(fb_settings, api_own) < sizeof((fb_settings){0}).api_own;
}

static fb_status refuse_others_options(const fb_settings *s, fb_error *error)
{
    for (int api = 0; fb_apis[api]; api++)
        for (const fb_option *row = fb_apis[api]->own_options; api != s->api && row && row->name;
             row++)
            if (((const fb_own_value *)((const char *)s + fb_placed_api_option(row, api).offset))
                    ->count)
                return fb_fail(error, FB_USAGE, "--%s needs --api %s", row->name,
                               fb_apis[api]->name);
    return FB_OK;
}

fb_status fb_check_api(fb_settings *s, fb_error *error)
{
    const fb_api *api = fb_apis[s->api];
    if (!fb_api_runs(api, s->benchmark))
        return fb_fail(error, FB_USAGE,
                       "%s has no --api %s; 'fabricbench list' shows which benchmarks do",
                       s->benchmark->name, api->name);
    if (!api->takes_derived_types && s->shape.kind != FB_PLAIN)
        return fb_fail(error, FB_USAGE, "-D needs --api mpi");
    if (s->reuse != FB_HOT && !api->takes_moving_buffers)
        return fb_fail(error, FB_USAGE, "--buffers needs --api mpi, or ucp with tagged messages");
    if (s->progress_thread && !api->takes_progress_thread && fb_api_runs(&fb_ucp_api, s->benchmark))
        return fb_fail(error, FB_USAGE, "--progress-thread needs --api ucp");
    if (!fb_uses_nccl(s) && s->elements >> FB_MPI_ELEMENTS)
        return fb_fail(error, FB_USAGE,
                       "-T: half, bfloat16 and the unsigned types need --api nccl");
    if (!fb_uses_nccl(s) && strstr(s->transport.members, FB_NCCL))
        return fb_fail(error, FB_USAGE, "--transport %s needs --api nccl", s->transport.text);
    FB_TRY(refuse_others_options(s, error));
    return api->check ? api->check(s, error) : FB_OK;
}
