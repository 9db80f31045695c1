#include "harness/job/groups.h"

MPI_Comm fb_split_groups(const fb_job *job, const fb_grouping *grouping)
{
    MPI_Comm group;
    PMPI_Comm_split(job->comm, fb_own_group(job, grouping), job->rank, &group);
    return group;
}

fb_status fb_count_groups(const fb_job *job, fb_grouping *grouping, fb_error *error)
{
    int size;
    if (!*grouping->name)
        return FB_OK;
    MPI_Comm group = fb_split_groups(job, grouping);
    PMPI_Comm_size(group, &size);
    PMPI_Comm_free(&group);
    int extremes[2] = {size, -size};
    fb_job_reduce(job, extremes, 2, MPI_INT, MPI_MAX);
    if (extremes[0] != -extremes[1])
        return fb_fail(error, FB_USAGE,
                       "the grouping %s makes groups of %d to %d ranks, whose times have no common "
                       "mean; choose a rule that divides the %d ranks evenly",
                       grouping->name, -extremes[1], extremes[0], job->ranks);
    if (size == 1)
        return fb_fail(
            error, FB_USAGE,
            "the grouping %s leaves each rank alone, so nothing would be sent; start more "
            "ranks or nodes, or choose another rule",
            grouping->name);
    grouping->count = job->ranks / size;
    return FB_OK;
}
