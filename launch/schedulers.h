/* The batch job that this command runs in, if any. */
#pragma once

#include "base/text.h"

typedef struct fb_scheduler {
    const char *name;
    const char *variable; /* which is set within a job */
    /* Adds the job's hosts in its order, each as often as it is named. */
    fb_status (*read_hosts)(const char *value, fb_strings *hosts, fb_error *error);
    const char *launcher; /* its own, or NULL */
    bool insists;         /* on that, even where the MPI has one */
} fb_scheduler;

/* NULL outside any job. */
const fb_scheduler *fb_find_scheduler(void);
/* Adds each of the job's hosts once; none outside a job. */
fb_status fb_allocated_hosts(fb_strings *hosts, fb_error *error);
