#include "harness/reuse.h"

#include "harness/contents.h"
#include "harness/job/placement.h"
#include "harness/job/rank_state.h"

/* Caches do not evict strictly the oldest line, so a ring that only just exceeds them still hits.
 */
enum { RING_OVER_CACHE = 2 };

/* The bytes that this rank can keep in its caches, or 0 if they are unknown. */
static size_t own_cache(const fb_job *job, bool all_ranks_rotate)
{
    hwloc_topology_t topology = fb_load_topology(false);
    hwloc_cpuset_t cpus = fb_own_cpus();
    hwloc_obj_t level =
        topology ? hwloc_get_pu_obj_by_os_index(topology, (unsigned)hwloc_bitmap_first(cpus))
                 : NULL;
    size_t inner = 0, last = 0;
    int last_index = 0, sharers;
    for (; level; level = level->parent) {
        if (!hwloc_obj_type_is_dcache(level->type))
            continue;
        inner += last;
        last = level->attr->cache.size;
        last_index = (int)level->logical_index;
    }
    MPI_Comm sharing;
    PMPI_Comm_split(job->node, last_index, 0, &sharing);
    PMPI_Comm_size(sharing, &sharers);
    PMPI_Comm_free(&sharing);
    hwloc_bitmap_free(cpus);
    if (topology)
        hwloc_topology_destroy(topology);
    /* Ranks that rotate side by side evict each other's lines, which spares a full node's memory.
     */
    return last ? inner + last / (size_t)(all_ranks_rotate && !job->unbound ? sharers : 1) : 0;
}

static void next_slots(fb_bench_args *t)
{
    fb_bench_instance *instance = (fb_bench_instance *)t;
    char **first_blocks[2] = {&t->send, &t->recv},
         *bases[2] = {t->send_buffer.base, t->recv_buffer.base};
    for (int i = 0; i < 2; i++) {
        *first_blocks[i] =
            bases[i] + FB_PAGE + instance->rings[i].next * instance->rings[i].slot_bytes;
        if (++instance->rings[i].next == instance->rings[i].slots)
            instance->rings[i].next = 0;
    }
}

void fb_renew_buffers(fb_bench_args *t)
{
    fb_buffer *buffers[2] = {&t->send_buffer, &t->recv_buffer};
    fb_error error;
    for (int i = 0; i < 2; i++) {
        fb_buffer_release(buffers[i]);
        if (fb_buffer_allocate(buffers[i], &error))
            fb_die(error.status, "%s", error.text);
    }
    t->send = t->send_buffer.base + FB_PAGE;
    t->recv = t->recv_buffer.base + FB_PAGE;
}

/* Writing the blocks first keeps page faults out of the figure, as an application's own writes do.
 */
static void next_mapping(fb_bench_args *t)
{
    fb_renew_buffers(t);
    fb_fill_blocks((fb_bench_instance *)t, 0);
    fb_job_barrier(t->job);
}

fb_status fb_plan_reuse(fb_bench_instance *instance, fb_error *error)
{
    fb_bench_args *t = &instance->args;
    const fb_settings *settings = t->settings;
    if (settings->reuse == FB_FRESH)
        t->next_buffers = next_mapping;
    if (settings->reuse != FB_COLD)
        return FB_OK;
    bool all_ranks_rotate = settings->pairs == FB_UNSET && !*settings->topology.name;
    t->next_buffers = next_slots;
    instance->ring_bytes =
        RING_OVER_CACHE *
        (settings->cache_bytes ? settings->cache_bytes : own_cache(t->job, all_ranks_rotate));
    if (!instance->ring_bytes)
        return fb_fail(error, FB_UNAVAILABLE,
                       "hwloc finds no cache on %s; give its size, as in --cache 64M",
                       t->job->host);
    return FB_OK;
}

bool fb_fill_for_timing(fb_bench_instance *instance)
{
    fb_bench_args *t = &instance->args;
    fb_blocks blocks = instance->blocks;
    bool repeatable = true;
    for (size_t slot = 0; slot < FB_MAX(instance->rings[0].slots, instance->rings[1].slots);
         slot++) {
        /* The shorter ring is filled only once too. */
        instance->blocks = (fb_blocks){slot < instance->rings[0].slots ? blocks.send : 0,
                                       slot < instance->rings[1].slots ? blocks.recv : 0};
        if (t->settings->reuse == FB_COLD)
            next_slots(t);
        repeatable &= fb_fill_blocks(instance, 0);
        fb_tick();
    }
    instance->blocks = blocks;
    return repeatable;
}
