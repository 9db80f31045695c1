#include "harness/output/gpu_watch.h"

#include "harness/output/port_watch.h"
#include "records/gpus.h"

#include <string.h>
#include <sys/syscall.h>
#include <unistd.h>

enum { MOST_WARNINGS = 16 };

struct fb_watched_gpu {
    fb_gpu *gpu;
    int number;
    json_t *before;
};

void fb_gpu_watch_add(fb_gpu_watch *watch, fb_gpu *gpu, int number)
{
    const fb_gpu_identity *identity = fb_gpu_identify(gpu);
    for (size_t i = 0; i < watch->count; i++)
        if (!strcmp(fb_gpu_identify(watch->gpus[i].gpu)->uuid, identity->uuid))
            return;
    FB_PUSH(watch->gpus, watch->count,
            (struct fb_watched_gpu){gpu, number, fb_nvml_errors(&watch->nvml, identity->pci)});
}

void fb_gpu_watch_start(fb_gpu_watch *watch, const fb_job *job, fb_gpu *gpu)
{
    *watch = (fb_gpu_watch){0};
    if (!gpu)
        return;
    const fb_gpu_identity *own = fb_gpu_identify(gpu);
    FB_AUTO_FREE fb_gpu_identity *all = fb_alloc((size_t)job->local_ranks, sizeof *all);
    int first_user = job->local_rank;
    bool ordinals_clash = false;
    PMPI_Allgather(own, sizeof *own, MPI_BYTE, all, sizeof *own, MPI_BYTE, job->node);
    for (int i = job->local_ranks; i-- > 0;) {
        first_user = strcmp(all[i].uuid, own->uuid) ? first_user : i;
        for (int other = 0; other < i; other++)
            ordinals_clash |=
                all[i].ordinal == all[other].ordinal && strcmp(all[i].uuid, all[other].uuid) != 0;
    }
    /* Where each rank is shown only its own GPU, all are number 0. */
    watch->own_number = ordinals_clash ? first_user : own->ordinal;
    watch->nvml = fb_nvml_open();
    if (first_user == job->local_rank)
        fb_gpu_watch_add(watch, gpu, watch->own_number);
}

static void warn_of_trouble(const json_t *gpus, fb_strings *warnings)
{
    json_t *gpu;
    size_t index, count = 0;
    json_array_foreach (gpus, index, gpu) {
        if (!fb_pcie_is_degraded(gpu) && !json_object_size(json_object_get(gpu, "rose")))
            continue;
        FB_AUTO_FREE char *health = fb_gpu_health_text(gpu);
        if (count++ < MOST_WARNINGS)
            fb_strings_add(warnings, "%s of %s is not sound: %s", fb_json_get(gpu, "device"),
                           fb_json_get(gpu, "host"), health);
    }
    if (count > MOST_WARNINGS)
        fb_strings_add(warnings, "%zu more GPUs are not sound; see the 'gpu' records",
                       count - MOST_WARNINGS);
}

json_t *fb_gpu_watch_finish(fb_gpu_watch *watch, const fb_job *job, fb_strings *warnings)
{
    json_t *own = json_array();
    for (size_t i = 0; i < watch->count; i++) {
        const struct fb_watched_gpu *each = &watch->gpus[i];
        json_t *record = json_pack("{so,so}", "host", fb_json_string(job->host), "device",
                                   json_sprintf("gpu%d", each->number));
        json_object_update_new(record, fb_read_gpu_health(&watch->nvml, each->gpu, each->before));
        json_array_append_new(own, record);
        json_decref(each->before);
    }
    free(watch->gpus);
    fb_nvml_close(&watch->nvml);
    json_t *all = fb_gather_json(job, own);
    warn_of_trouble(all, warnings);
    return all;
}

int fb_rank_far_from_gpu(const fb_job *job, const fb_gpu *gpu)
{
    unsigned cpu = 0, node = 0;
    int near = fb_gpu_identify(gpu)->numa_node;
    bool far = near >= 0 && syscall(SYS_getcpu, &cpu, &node, NULL) == 0 && (int)node != near;
    int rank = far ? job->rank : job->ranks;
    fb_job_reduce(job, &rank, 1, MPI_INT, MPI_MIN);
    return rank < job->ranks ? rank : -1;
}
