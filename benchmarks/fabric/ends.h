/* What the tests of the whole fabric share. Their ends are the nodes, or on a single node the
 * ranks. */
#pragma once

#include "harness/measure/part.h"
#include "harness/output/run_writer.h"

static inline int fb_end_count(const fb_job *job)
{
    return job->nodes > 1 ? job->nodes : job->ranks;
}

static inline int fb_own_end(const fb_job *job)
{
    return job->nodes > 1 ? job->node_index : job->rank;
}

/* One rank of each end takes part. */
static inline bool fb_leads_end(const fb_job *job)
{
    return job->nodes == 1 || job->local_rank == 0;
}

/* Collective. The checks that come before any traffic. */
fb_status fb_prepare_fabric(fb_run_writer *writer, fb_error *error);
/* Collective. Writes the run record, with the transports that rank 0 has noted by now, and a `node`
 * record for each node. */
fb_status fb_begin_fabric(fb_run_writer *writer, fb_error *error);
