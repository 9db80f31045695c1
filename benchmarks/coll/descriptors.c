/* The collectives, each in its blocking, non-blocking and persistent form. */
#include "catalog/families.h"
#include "catalog/osu_header.h"

#include <limits.h>

static void overlap_header(fb_text *out, const fb_settings *s, FB_UNUSED int ranks)
{
    fb_text_add(out, "\n");
    fb_osu_title(out, s);
    fb_text_add(out, "# Overall = Coll. Init + Compute + MPI_Test + MPI_Wait\n\n");
}

static fb_status refuse_moving_root(fb_settings *s, fb_error *error)
{
    if (s->root == FB_ROTATE)
        return fb_fail(error, FB_USAGE, "a persistent collective has one root; use -k fixed:RANK");
    return FB_OK;
}

static fb_status check_byte_displacements(uint64_t size, int ranks, fb_error *error)
{
    if (size * (uint64_t)(ranks - 1) > INT_MAX)
        return fb_fail(error, FB_USAGE,
                       "MPI_Alltoallw cannot address %d blocks of %s; use alltoallv", ranks,
                       fb_size_word(size).text);
    return FB_OK;
}

#define FORM(name, title, ...) \
    FB_BENCHMARK(name, title " Latency", FB_COLLECTIVE, .osu_folder = "collective", __VA_ARGS__)
#define NONBLOCKING(name, title, groups, ...) \
    FORM(i##name, title, .options = groups ",overlap", .columns.overlap = true, \
         .osu_header = overlap_header, __VA_ARGS__)
#define TWO_FORMS(name, title, nonblocking_title, groups, ...) \
    FORM(name, title, .options = groups ",reuse,start,nccl", __VA_ARGS__); \
    NONBLOCKING(name, nonblocking_title, groups ",reuse", __VA_ARGS__)
#define THREE_FORMS(name, title, nonblocking_title, groups, ...) \
    TWO_FORMS(name, title, nonblocking_title, groups, __VA_ARGS__); \
    FORM(name##_persistent, title " Persistent", .options = groups ",start", \
         .resolve = refuse_moving_root, __VA_ARGS__)
#define REDUCTION(name, title, groups) \
    THREE_FORMS(name, title, "Non-blocking " title, \
                FB_COLLECTIVE_OPTIONS ",groups,in-place" groups, .reduces = true)
#define EXCHANGE(name, title, nonblocking_title, groups, ...) \
    THREE_FORMS(name, title, "Non-blocking " nonblocking_title, \
                FB_COLLECTIVE_OPTIONS ",groups,ddt,in-place" groups, \
                .sizes.blocks = FB_BLOCK_PER_RANK, __VA_ARGS__)
#define NEIGHBORS(name, title, nonblocking_title) \
    TWO_FORMS(neighbor_##name, title, "Non-blocking Neighborhood " nonblocking_title, \
              FB_COLLECTIVE_OPTIONS ",ddt,neighbors", .sizes.blocks = FB_BLOCK_PER_NEIGHBOR)
#define BARRIER_OPTIONS "transport,timing,accelerator,type,collective,size-list"
#define PERSONAL " Personalized Exchange"

FORM(barrier, "Barrier", .options = BARRIER_OPTIONS ",progress,start",
     .sizes.kind = FB_WITHOUT_SIZE);
NONBLOCKING(barrier, "Non-blocking Barrier", BARRIER_OPTIONS, .sizes.kind = FB_WITHOUT_SIZE);
FORM(barrier_persistent, "Barrier Persistent", .options = BARRIER_OPTIONS ",start",
     .sizes.kind = FB_WITHOUT_SIZE);
THREE_FORMS(bcast, "Broadcast", "Non-Blocking Broadcast",
            FB_COLLECTIVE_OPTIONS ",groups,ddt,root", );
REDUCTION(reduce, "Reduce", ",root");
REDUCTION(allreduce, "Allreduce", "");
REDUCTION(reduce_scatter, "Reduce_scatter", "");
TWO_FORMS(reduce_scatter_block, "Reduce_scatter_block", "Non-blocking Reduce_scatter_block",
          FB_COLLECTIVE_OPTIONS ",groups,in-place", .reduces = true);
EXCHANGE(gather, "Gather", "Gather", ",root", );
EXCHANGE(gatherv, "Gatherv", "Gatherv", ",root", );
EXCHANGE(scatter, "Scatter", "Scatter", ",root", );
EXCHANGE(scatterv, "Scatterv", "Scatterv", ",root", );
EXCHANGE(allgather, "Allgather", "Allgather", "", );
EXCHANGE(allgatherv, "Allgatherv", "Allgatherv", "", );
EXCHANGE(alltoall, "All-to-All" PERSONAL, "All-to-All", "", );
EXCHANGE(alltoallv, "All-to-Allv" PERSONAL, "All-to-Allv" PERSONAL, ",traffic", );
EXCHANGE(alltoallw, "All-to-Allw" PERSONAL, "All-to-Allw" PERSONAL, "",
         .sizes.check = check_byte_displacements);
NEIGHBORS(allgather, "Neighborhood Allgather", "Allgather");
NEIGHBORS(allgatherv, "Neighborhood Allgatherv", "Allgatherv");
NEIGHBORS(alltoall, "Neighborhood Alltoall", "Alltoall");
NEIGHBORS(alltoallv, "Neighborhood All-to-Allv", "Alltoallv");
NEIGHBORS(alltoallw, "All-to-Allw" PERSONAL, "Alltoallw");
