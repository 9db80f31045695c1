/* Lines that bear on any tool's table. They are given in lower case. */
#pragma once

#include <stdbool.h>

/* The name of a format that is known but not read, if this line is typical of it; or NULL. */
const char *fb_foreign_format(const char *line);
/* The status of a job that printed this line, if it shows that the job was ended; or NULL. */
const char *fb_failure_shown(const char *line);
/* Whether it looks like an error of any program. That is a failure only if no table follows. */
bool fb_may_stop_a_launch(const char *line);
/* The host that reports the failure in this line, which is in its own letter case. */
bool fb_failed_host(const char *line, char host[128]);
/* Whether it is a library's message, such as may come between the rows of a table. */
bool fb_is_library_message(const char *line);
