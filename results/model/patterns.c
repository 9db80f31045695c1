#include "results/model/patterns.h"

#include "stats/summary.h"

#include <string.h>

const fb_call_pattern *fb_like_pattern(const fb_profile *profile, const fb_call_pattern *pattern)
{
    const fb_call_pattern *best = NULL;
    for (const fb_call_pattern *p = profile->patterns;
         p && p < profile->patterns + profile->pattern_count; p++)
        if (!strcmp(p->call, pattern->call) && p->peers == pattern->peers &&
            p->strided == pattern->strided &&
            fb_range_end(p->size) == fb_range_end(pattern->size) &&
            (!best || (p->size == pattern->size && p->count == pattern->count)))
            best = p;
    return best;
}

bool fb_typical_profile(const fb_results *results, const fb_series *series, fb_profile *typical)
{
    FB_AUTO_FREE fb_profile *all = NULL;
    size_t count = 0;
    bool is_profile = false;
    *typical = (fb_profile){0};
    if (!fb_list_has("profile,command,replay", series->benchmark))
        return false;
    FB_FOR_RUNS (run, results) {
        if (&results->series[run->series] != series || run->doubts)
            continue;
        FB_PUSH(all, count, (fb_profile){0});
        fb_profile *own = &all[count - 1];
        is_profile = fb_profile_from_records(own, run->others);
        for (size_t i = 0; !is_profile && i < own->pattern_count; i++)
            own->mpi_seconds += own->patterns[i].seconds;
    }
    if (!count)
        return false;
    FB_AUTO_FREE double *values = fb_alloc(count, sizeof *values);
    fb_profile *latest = &all[count - 1];
    for (size_t p = 0; p < latest->pattern_count; p++) {
        for (size_t i = 0; i < count; i++) {
            const fb_call_pattern *like = fb_like_pattern(&all[i], &latest->patterns[p]);
            values[i] = like ? like->seconds : 0;
        }
        latest->patterns[p].seconds = fb_median(values, count);
    }
#define TAKE_MEDIAN(member) \
    for (size_t i = 0; i < count; i++) \
        values[i] = all[i].member; \
    latest->member = fb_median(values, count)
    TAKE_MEDIAN(mpi_seconds);
    TAKE_MEDIAN(seconds);
    TAKE_MEDIAN(most_outside);
    *typical = *latest;
    fb_profile_sort(typical);
    for (size_t i = 0; i + 1 < count; i++)
        fb_profile_free(&all[i]);
    return is_profile;
}
