/* The options of --api verbs. */
#pragma once

#include "catalog/settings.h"

enum { FB_QUEUE_PAIRS_OPTION, FB_GID_OPTION, FB_SERVICE_LEVEL_OPTION };
enum { FB_MOST_QUEUE_PAIRS = 256 };

/* The index that --gid names, or FB_UNSET. */
fb_status fb_asked_gid(const fb_settings *settings, int64_t *index, fb_error *error);

static inline bool fb_uses_datagrams(const fb_settings *settings)
{
    return *settings->transport.text && !fb_selection_has(&settings->transport, "rc_verbs");
}
