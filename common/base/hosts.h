/* Slurm's host lists: node[01-04,07],login1. */
#pragma once

#include "base/text.h"

enum { FB_MAX_HOSTS = 1 << 17 };

fb_status fb_expand_hosts(const char *list, fb_strings *hosts, fb_error *error);
/* Whether the names are equal, or one is the other with a domain. */
bool fb_same_host(const char *a, const char *b);
/* Without its domain and in lower case, for looking it up. The caller frees it. */
char *fb_host_key(const char *host);
/* Sorts `hosts`. The caller frees the text. */
char *fb_compress_hosts(fb_strings *hosts);
