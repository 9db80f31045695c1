/* What a file may hold, as far as its name and its first bytes tell. */
#pragma once

#include <stdbool.h>

/* A plot, a report, rules or a core dump, packed or not. */
bool fb_is_named_as_no_result(const char *name);
/* Whether a regular file is compressed, or an archive. */
bool fb_is_packed(const char *path);
