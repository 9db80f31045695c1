#include "harness/job/placement.h"

#include "base/alloc.h"
#include "base/cpus.h"

#include <stdlib.h>

enum { RECORDED_RANKS = 256 };

hwloc_cpuset_t fb_own_cpus(void)
{
    /* Asked of the kernel, so that only one rank per node has to load the topology. */
    fb_cpus allowed = fb_allowed_cpus();
    hwloc_cpuset_t cpus = hwloc_bitmap_alloc();
    for (int cpu = 0; cpu < FB_MOST_CPUS; cpu++)
        if (fb_has_cpu(&allowed, cpu))
            hwloc_bitmap_set(cpus, (unsigned)cpu);
    return cpus;
}

static size_t cores_touched(hwloc_topology_t topology, hwloc_const_cpuset_t cpus)
{
    int depth = hwloc_get_type_or_below_depth(topology, HWLOC_OBJ_CORE);
    size_t count = 0;
    for (hwloc_obj_t core = NULL;
         (core = hwloc_get_next_obj_covering_cpuset_by_depth(topology, cpus, depth, core));)
        count++;
    return count;
}

bool fb_cores_are_shared(hwloc_topology_t topology, const hwloc_cpuset_t *sets, size_t count)
{
    int depth = hwloc_get_type_or_below_depth(topology, HWLOC_OBJ_CORE);
    hwloc_cpuset_t whole_cores = hwloc_bitmap_alloc();
    bool shared = false;
    for (size_t i = 0; i < count && !shared; i++) {
        size_t confined = 0;
        hwloc_bitmap_copy(whole_cores, sets[i]);
        for (hwloc_obj_t core = NULL;
             (core = hwloc_get_next_obj_covering_cpuset_by_depth(topology, sets[i], depth, core));)
            hwloc_bitmap_or(whole_cores, whole_cores, core->cpuset);
        for (size_t other = 0; other < count; other++)
            confined += (size_t)hwloc_bitmap_isincluded(sets[other], whole_cores);
        shared = confined > cores_touched(topology, sets[i]);
    }
    hwloc_bitmap_free(whole_cores);
    return shared;
}

static void add_list(fb_text *text, const char *name, hwloc_const_bitmap_t set)
{
    char list[256];
    hwloc_bitmap_list_snprintf(list, sizeof list, set);
    fb_text_add(text, " %s=%s", name, list);
}

/* On a node's first rank. Each of `reports` is "RANK THREADS CPUS". */
static void judge_node(fb_job *job, const fb_strings *reports, fb_text *lines)
{
    hwloc_topology_t topology = fb_load_topology(false);
    if (!topology)
        return;
    hwloc_cpuset_t *sets = fb_alloc(reports->count, sizeof(hwloc_cpuset_t));
    FB_AUTO_FREE hwloc_cpuset_t *of_threads = NULL;
    size_t thread_count = 0;
    hwloc_nodeset_t numa = hwloc_bitmap_alloc();
    for (size_t i = 0; i < reports->count; i++) {
        char *list;
        long rank = strtol(reports->items[i], &list, 10), threads = strtol(list, &list, 10);
        hwloc_bitmap_list_sscanf(sets[i] = hwloc_bitmap_alloc(), list + 1);
        while (threads-- > 0)
            FB_PUSH(of_threads, thread_count, sets[i]);
        job->unbound |=
            cores_touched(topology, sets[i]) > 1 &&
            hwloc_bitmap_isincluded(hwloc_topology_get_allowed_cpuset(topology), sets[i]);
        if (rank >= RECORDED_RANKS)
            continue;
        hwloc_cpuset_to_nodeset(topology, sets[i], numa);
        fb_text_add(lines, "\nrank=%ld host=%s", rank, job->host);
        add_list(lines, "cpus", sets[i]);
        add_list(lines, "numa", numa);
    }
    job->crowded = fb_cores_are_shared(topology, of_threads, thread_count);
    for (size_t i = 0; i < reports->count; i++)
        hwloc_bitmap_free(sets[i]);
    free(sets);
    hwloc_bitmap_free(numa);
    hwloc_topology_destroy(topology);
}

static void name_nodes(fb_job *job, fb_placement *placement)
{
    char hostname[FB_HOST_LENGTH];
    FB_SET_TEXT(hostname, job->host);
    if (fb_job_use_slurm_names(job))
        placement->hostnames = fb_gather_text(job->control, job->local_rank == 0 ? hostname : NULL);
    placement->hosts = fb_gather_text(job->control, job->local_rank == 0 ? job->host : NULL);
}

void fb_find_placement(fb_job *job, int threads, fb_placement *placement)
{
    hwloc_cpuset_t cpus = fb_own_cpus();
    FB_AUTO_FREE char *list = NULL;
    FB_AUTO(fb_text) lines = {0};
    *placement = (fb_placement){0};
    name_nodes(job, placement);
    hwloc_bitmap_list_asprintf(&list, cpus);
    FB_AUTO_FREE char *report = fb_format("%d %d %s", job->rank, threads, list ? list : "");
    FB_AUTO(fb_strings) reports = fb_gather_text(job->node, report);
    if (job->local_rank == 0)
        judge_node(job, &reports, &lines);
    job->crowded = fb_job_any(job, job->crowded);
    job->unbound = fb_job_any(job, job->unbound);

    FB_AUTO(fb_strings) by_node = fb_gather_text(job->control, lines.data);
    FB_AUTO_FREE char *all = fb_strings_join(&by_node, "");
    placement->binding = fb_split(all, "\n");
    fb_strings_sort(&placement->binding);
    hwloc_bitmap_free(cpus);
}

void fb_placement_free(fb_placement *placement)
{
    fb_strings_free(&placement->hosts);
    fb_strings_free(&placement->hostnames);
    fb_strings_free(&placement->binding);
}
