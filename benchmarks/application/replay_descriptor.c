#include "catalog/families.h"
#include "catalog/replay.h"

#include <math.h>
#include <string.h>

#define LEAST_SHARE 0.001 /* of the time in MPI */

const fb_benchmark *fb_collective_for(const fb_call_pattern *pattern)
{
    const fb_benchmark *found;
    return fb_exchange_of(pattern->call) < 0 &&
                   !fb_find_benchmark(pattern->call, &found, &(fb_error){0}) &&
                   !strcmp(found->family, "collective") && !found->api && !found->columns.overlap
               ? found
               : NULL;
}

static bool can_replay(const fb_call_pattern *pattern)
{
    return fb_exchange_of(pattern->call) >= 0 || fb_collective_for(pattern);
}

fb_status fb_mix_of(const fb_profile *profile, fb_mix *mix, fb_error *error)
{
    double replayed = 0;
    *mix = (fb_mix){0};
    for (size_t i = 0; i < profile->pattern_count && mix->count < FB_MOST_REPLAYED; i++) {
        const fb_call_pattern *pattern = &profile->patterns[i];
        if (can_replay(pattern) && pattern->count > 0 &&
            pattern->seconds >= LEAST_SHARE * profile->mpi_seconds) {
            mix->patterns[mix->count++] = *pattern;
            replayed += pattern->seconds;
        }
    }
    if (!mix->count)
        return fb_fail(error, FB_USAGE,
                       "%s spent no time on messages or collectives between ranks, so there is "
                       "nothing to replay; use --command",
                       profile->program);
    /* That of the busiest rank, which waits for no other. */
    double in_mpi = fmax(profile->seconds - profile->most_outside, 0);
    mix->rest = profile->most_outside + in_mpi * fmax(1 - replayed / profile->mpi_seconds, 0);
    mix->rest = round(1e6 * mix->rest) / 1e6;
    return FB_OK;
}

static fb_status resolve(fb_settings *s, fb_error *error)
{
    FB_AUTO(fb_profile) profile = {0};
    if (s->help || s->version)
        return FB_OK;
    if (!s->profile == !s->mix.count || (s->profile && s->mix.rest > 0))
        return fb_fail(
            error, FB_USAGE,
            "give either --profile DIR, with what 'fabricbench profile' wrote, or --calls");
    if (s->tail_count || fb_uses_cuda(s))
        return fb_fail(error, FB_USAGE, "a replay has no percentiles, and only host buffers");
    if (s->profile) {
        FB_TRY(fb_read_profile(s->profile, &profile, error));
        FB_TRY(fb_mix_of(&profile, &s->mix, error));
    }
    for (const fb_call_pattern *p = s->mix.patterns; p < s->mix.patterns + s->mix.count; p++)
        if (!can_replay(p))
            return fb_fail(error, FB_USAGE,
                           "--calls: '%s' is no blocking collective, nor one of %s", p->call,
                           FB_CHOICES(FB_EXCHANGES));
    return FB_OK;
}

FB_BENCHMARK(replay, "An Application's Calls, Weighted as in its Profile", .family = "application",
             .ranks = &fb_two_or_more, .sizes.kind = FB_WITHOUT_SIZE,
             .options = "transport,timing,replay", .resolve = resolve,
             .columns = {.mixed = true, .osu_layout = FB_NO_OSU_TABLE},
             FB_METRICS(FB_METRIC("predicted_time", "sec", NULL)));
