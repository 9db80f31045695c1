/* Which of a profile's patterns fb_replay repeats. */
#pragma once

#include "catalog/catalog.h"
#include "records/profile.h"

/* The benchmark of a collective's pattern; NULL for messages, and for a call that has none. */
const fb_benchmark *fb_collective_for(const fb_call_pattern *pattern);
/* The longest that can be replayed. It fails if there is none. */
fb_status fb_mix_of(const fb_profile *profile, fb_mix *mix, fb_error *error);
