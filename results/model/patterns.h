/* The patterns of a series of profiles or replays, over its launches. */
#pragma once

#include "records/profile.h"
#include "results/model/results.h"

/* Its latest launch that counts, with the median over all of them for each time. A pattern that a
 * launch lacks took no time there. The `mpi_seconds` of a replay are those of its patterns. Returns
 * whether it is of a profile. */
bool fb_typical_profile(const fb_results *results, const fb_series *series, fb_profile *typical);
/* The pattern of `profile` with the same call, range of sizes and peers; or NULL. */
const fb_call_pattern *fb_like_pattern(const fb_profile *profile, const fb_call_pattern *pattern);
