/* What --api uct and --api verbs have in common, of the half that needs no MPI. */
#pragma once

#include "catalog/api.h"
#include "catalog/parameter.h"

#define FB_DIRECT_BENCHMARKS "latency,bw,put_latency,put_bw,get_latency,get_bw"

typedef enum fb_access { FB_BY_MESSAGE, FB_BY_PUT, FB_BY_GET } fb_access;

fb_access fb_access_of(const fb_settings *settings);
/* Refuses the settings that neither can serve. */
fb_status fb_check_direct(fb_settings *settings, fb_error *error);
