/* The groups of --groups. */
#pragma once

#include "catalog/grouping.h"
#include "harness/job/job.h"

/* Collective. Sets their count, and refuses groups of different sizes. */
fb_status fb_count_groups(const fb_job *job, fb_grouping *grouping, fb_error *error);
/* Collective. This rank's group, which the caller frees. */
MPI_Comm fb_split_groups(const fb_job *job, const fb_grouping *grouping);

static inline int fb_own_group(const fb_job *job, const fb_grouping *grouping)
{
    return fb_group_number(grouping, job->rank, job->node_index, job->local_rank);
}
