#include "catalog/nccl_programs.h"

#include <string.h>

const fb_nccl_program fb_nccl_programs[] = {
    {&fb_latency, NULL, true},
    {&fb_bw, NULL, true},
    {&fb_bibw, NULL, true},
    {&fb_allgather, "all_gather_perf", true},
    {&fb_allreduce, "all_reduce_perf", true},
    {&fb_alltoall, "alltoall_perf", true},
    {&fb_bcast, "broadcast_perf", true},
    {&fb_reduce, "reduce_perf", true},
    {&fb_reduce_scatter, "reduce_scatter_perf", true},
    {&fb_gather, "gather_perf", false},
    {&fb_scatter, "scatter_perf", false},
    {&fb_sendrecv, "sendrecv_perf", false},
    {&fb_hypercube, "hypercube_perf", false},
    {0},
};

static void add_names(fb_strings *names, const fb_nccl_program *program)
{
    if (program->in_osu)
        fb_strings_add(names, FB_XCCL_PREFIX "%s", program->benchmark->name);
    if (program->perf_name) {
        fb_strings_add(names, "%s", program->perf_name);
        fb_strings_add(names, "%s_mpi", program->perf_name);
    }
}

const fb_nccl_program *fb_find_nccl_program(const char *name)
{
    for (const fb_nccl_program *program = fb_nccl_programs; program->benchmark; program++) {
        FB_AUTO(fb_strings) names = {0};
        add_names(&names, program);
        if (fb_strings_find(&names, name) >= 0)
            return program;
    }
    return NULL;
}

fb_strings fb_program_names(void)
{
    fb_strings names = {0};
    for (const fb_benchmark *const *b = fb_benchmarks; *b; b++) {
        fb_strings_add(&names, "fb_%s", (*b)->name);
        if ((*b)->osu_folder)
            fb_strings_add(&names, "osu_%s", (*b)->name);
    }
    for (const fb_nccl_program *program = fb_nccl_programs; program->benchmark; program++)
        add_names(&names, program);
    return names;
}
