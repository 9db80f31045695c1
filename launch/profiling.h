/* What makes a program run under the profiler. */
#pragma once

#include "base/text.h"

/* Adds the NAME=VALUE settings with which it writes its profile into `folder`. `preloaded` is the
 * LD_PRELOAD that it would have had, or NULL. */
fb_status fb_add_profiler_settings(fb_strings *settings, const char *folder, const char *preloaded,
                                   fb_error *error);
