/* The ports' error counters as the last check saw them, so that a rise between checks shows. */
#pragma once

#include "judge/health/health.h"

/* In the user's state folder, by the node's name; or NULL. The caller frees it. */
char *fb_default_counter_file(const char *host);
/* Adds a fact for each port whose counters have risen since the file was written, and then writes
 * it anew. */
fb_status fb_remember_counters(fb_self_test *test, const char *path, fb_error *error);
