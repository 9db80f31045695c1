/* How a launch ended. The words are those of `launch` records. */
#pragma once

#include "base/options.h"

#define FB_OUTCOMES(X) \
    X(FB_LAUNCH_OK, "ok") \
    X(FB_LAUNCH_CRASH, "crash") \
    X(FB_LAUNCH_HANG, "hang") \
    X(FB_LAUNCH_CORRUPT, "corrupt") \
    X(FB_LAUNCH_ERROR, "error") \
    X(FB_LAUNCH_UNAVAILABLE, "unavailable")
typedef enum fb_outcome { FB_NO_OUTCOME = -1, FB_ENUM(FB_OUTCOMES) FB_OUTCOME_COUNT } fb_outcome;

static inline fb_choice fb_outcome_name(fb_outcome outcome)
{
    return fb_choice_name(FB_CHOICES(FB_OUTCOMES), outcome);
}

/* FB_NO_OUTCOME for any other word. */
static inline fb_outcome fb_outcome_named(const char *word)
{
    return (fb_outcome)fb_choice_index(FB_CHOICES(FB_OUTCOMES), word);
}
