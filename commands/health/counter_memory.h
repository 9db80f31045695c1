/* The ports' error counters as the last check saw them, so that a rise between checks shows. */
#pragma once

#include "judge/health/health.h"

/* In the user's state folder, by the node's name; or NULL. The caller frees it. */
char *fb_default_counter_file(const char *host);
/* `earlier` is what the file held, or NULL. */
fb_status fb_keep_counters(const fb_self_test *test, const json_t *earlier, const char *path,
                           fb_error *error);
