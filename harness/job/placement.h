/* Where the ranks are bound. */
#pragma once

#include "harness/job/job.h"
#include "harness/stack/locality.h"

typedef struct fb_placement {
    fb_strings hosts;   /* on rank 0 */
    fb_strings binding; /* on rank 0: "rank=1 host=HOST cpus=3 numa=0", for the first ranks */

    fb_strings hostnames; /* where `hosts` has Slurm's names: the system's, in the same order */
} fb_placement;

/* Collective. Also sets job->crowded and job->unbound. `threads` are this rank's. */
void fb_find_placement(fb_job *job, int threads, fb_placement *placement);
void fb_placement_free(fb_placement *placement);

/* The processors that this thread may run on. The caller frees them. */
hwloc_cpuset_t fb_own_cpus(void);
/* Whether ranks bound to these sets cannot each have a core. */
bool fb_cores_are_shared(hwloc_topology_t topology, const hwloc_cpuset_t *sets, size_t count);
