/* The part of `health` that needs a launcher: the links from this node to one other. */
#pragma once

#include "judge/health/health.h"

/* Measures the link on each active port, holds it against the rules about links that have a fixed
 * limit, or else against half of line rate, and adds the findings. `launcher` may be NULL. */
fb_status fb_test_peer(fb_health *health, const char *peer, const char *launcher, fb_error *error);
