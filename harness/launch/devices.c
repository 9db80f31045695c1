#include "harness/launch/devices.h"

#include "base/lines.h"
#include "base/units.h"
#include "harness/stack/ports.h"

#include <dlfcn.h>
#include <glob.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

bool fb_gpus_are_bound_to_tasks(void)
{
    const char *per_task = getenv("SLURM_TRES_PER_TASK"), *bind = getenv("SLURM_TRES_BIND"),
               *gpu_bind = getenv("SLURM_GPU_BIND");
    if (bind && strstr(bind, "gpu"))
        return !strstr(bind, "none");
    if (gpu_bind)
        return !strstr(gpu_bind, "none");
    return getenv("SLURM_GPUS_PER_TASK") || (per_task && strstr(per_task, "gpu"));
}

static fb_status choose_ordinal(const fb_settings *settings, int local_rank, int *ordinal,
                                fb_error *error)
{
    int count;
    FB_TRY(fb_gpu_count(&count, error));
    FB_AUTO(fb_strings) list = fb_split(settings->gpus ? settings->gpus : "", ",");
    int64_t chosen = local_rank % count;
    fb_status status = list.count ? fb_parse_count(list.items[(size_t)local_rank % list.count], 0,
                                                   1023, &chosen, error)
                                  : FB_OK;
    if (status)
        return fb_error_at(error, "--gpu");
    if (chosen >= count && fb_gpus_are_bound_to_tasks())
        return fb_fail(error, FB_UNAVAILABLE,
                       "there is no GPU %d: Slurm shows each task only its own (%d), numbered from "
                       "0; leave out --gpu, or ask for --gpus-per-node in place of --gpus-per-task",
                       (int)chosen, count);
    if (chosen >= count)
        return fb_fail(
            error, FB_UNAVAILABLE,
            "there is no GPU %d: this node shows %d; check --gpu and CUDA_VISIBLE_DEVICES",
            (int)chosen, count);
    *ordinal = (int)chosen;
    return FB_OK;
}

fb_status fb_open_own_gpu(const fb_settings *settings, int local_rank, fb_gpu **gpu,
                          fb_error *error)
{
    int ordinal = 0;
    if (!fb_uses_cuda(settings))
        return FB_OK;
    FB_TRY(choose_ordinal(settings, local_rank, &ordinal, error));
    return fb_gpu_open(ordinal, gpu, error);
}

fb_status fb_choose_devices_late(fb_launch *launch, const fb_settings *settings, fb_error *error)
{
    if (*launch->selected.nearest && launch->job.local_ranks > 1)
        return fb_fail(error, FB_UNAVAILABLE,
                       "--device nearest must choose before the MPI starts, and this launcher does "
                       "not tell a rank its place on the node; set LOCAL_RANK for each, or name a "
                       "device");
    return fb_open_own_gpu(settings, launch->job.local_rank, &launch->gpu, error);
}

/* The toolkit's stub is no driver. This needs no header, so a build without CUDA can ask too. */
static bool driver_is_installed(void)
{
    enum { STUB_LIBRARY = 34 };
    void *library = dlopen("libcuda.so.1", RTLD_LAZY);
    int (*initialise)(unsigned) = library ? dlsym(library, "cuInit") : NULL;
    return initialise && initialise(0) != STUB_LIBRARY;
}

typedef struct gpu_peek {
    bool no_driver;
    char pci[32]; /* of this rank's GPU, if it was asked for and can be opened */
} gpu_peek;

/* Asked in a child, because the driver starts threads. One that crashes or hangs has met a driver.
 */
static gpu_peek peek_at_gpu(const fb_settings *settings, const fb_launcher *launcher, bool for_pci)
{
    gpu_peek peek = {0};
    int ends[2];
    if (pipe(ends) != 0)
        return peek;
    pid_t child = fork();
    if (child == 0) {
        fb_gpu *gpu = NULL;
        fb_error ignored;
        alarm((unsigned)ceil(settings->timeout));
        peek.no_driver = !driver_is_installed();
        if (for_pci && !fb_open_own_gpu(settings, launcher->local_rank, &gpu, &ignored))
            FB_SET_TEXT(peek.pci, fb_gpu_identify(gpu)->pci);
        _exit(write(ends[1], &peek, sizeof peek) < 0);
    }
    close(ends[1]);
    if (read(ends[0], &peek, sizeof peek) != sizeof peek)
        peek = (gpu_peek){0};
    close(ends[0]);
    if (child > 0)
        waitpid(child, NULL, 0);
    return peek;
}

static bool is_gpu(const char *pci_folder)
{
    enum { NVIDIA = 0x10de, AMD = 0x1002, INTEL = 0x8086 };
    enum { DISPLAY = 0x03, OTHER_DISPLAY = 0x0380, ACCELERATOR = 0x12 };
    long numbers[2] = {0};
    for (int i = 0; i < 2; i++) {
        FB_AUTO_FREE char *path = fb_format("%s/%s", pci_folder, i ? "class" : "vendor");
        char line[16];
        numbers[i] = fb_read_first_line(path, line, sizeof line) ? strtol(line, NULL, 16) : 0;
    }
    long vendor = numbers[0], class = numbers[1] >> 8;
    /* Any server has a display controller for its console, from another maker. */
    return vendor == NVIDIA || vendor == AMD ? class >> 8 == DISPLAY || class >> 8 == ACCELERATOR
                                             : vendor == INTEL && class == OTHER_DISPLAY;
}

/* What shows that this job is meant to have a GPU, or NULL. The caller frees it. */
static char *sign_of_gpu(void)
{
    static const char *const grants[] = {"CUDA_VISIBLE_DEVICES", "ROCR_VISIBLE_DEVICES",
                                         "HIP_VISIBLE_DEVICES", "SLURM_JOB_GPUS",
                                         "SLURM_STEP_GPUS"};
    for (size_t i = 0; i < FB_COUNT(grants); i++) {
        const char *value = getenv(grants[i]);
        if (value && *value && !fb_list_has("-1,NoDevFiles", value))
            return fb_format("the job was given a GPU (%s=%s)", grants[i], value);
    }
    char *sign = NULL;
    glob_t devices = {0};
    glob("/sys/bus/pci/devices/*", 0, NULL, &devices);
    for (size_t i = 0; !sign && i < devices.gl_pathc; i++)
        if (is_gpu(devices.gl_pathv[i]))
            sign = fb_format("this node has a GPU at %s", basename(devices.gl_pathv[i]));
    globfree(&devices);
    return sign;
}

static fb_status fall_back_on_host(fb_settings *settings, fb_error *error)
{
    FB_AUTO_FREE char *sign = sign_of_gpu();
    if (sign)
        return fb_fail(error, FB_UNAVAILABLE,
                       "device buffers were named and %s, but there is no NVIDIA driver "
                       "(libcuda.so.1); start a container with its GPUs, or use H H. Only NVIDIA's "
                       "GPUs are supported",
                       sign);
    settings->memory[0] = settings->memory[1] = FB_HOST;
    settings->fell_back = true;
    return FB_OK;
}

static fb_status find_nearest(const char *gpu, int local_rank, fb_name *nearest, fb_error *error)
{
    fb_strings active = fb_fabric_ports(FB_PORTS_ROOT);
    hwloc_topology_t topology = active.count ? fb_load_topology(true) : NULL;
    if (topology) {
        hwloc_cpuset_t cpus = fb_own_cpus();
        FB_SET_TEXT(nearest->text,
                    active.items[fb_nearest_port(topology, &active, cpus, gpu, local_rank)]);
        hwloc_bitmap_free(cpus);
        hwloc_topology_destroy(topology);
    }
    fb_strings_free(&active);
    return topology ? FB_OK
                    : fb_fail(error, FB_UNAVAILABLE,
                              "--device nearest needs an active RDMA port, and this node has none; "
                              "name a device, or check 'ibstat'");
}

fb_status fb_prepare_devices(fb_settings *settings, const fb_launcher *launcher, fb_name *nearest,
                             fb_error *error)
{
    bool wants_nearest = settings->device && !strcmp(settings->device, "nearest");
    gpu_peek gpu = {0};
    if (fb_uses_cuda(settings) && (settings->memory_optional || wants_nearest))
        gpu = peek_at_gpu(settings, launcher, wants_nearest);
    if (fb_uses_cuda(settings) && settings->memory_optional && gpu.no_driver)
        FB_TRY(fall_back_on_host(settings, error));
    return wants_nearest
               ? find_nearest(*gpu.pci ? gpu.pci : NULL, launcher->local_rank, nearest, error)
               : FB_OK;
}

fb_status fb_settle_memory(fb_launch *launch, fb_settings *settings, fb_error *error)
{
    bool lacks_gpu = fb_job_any(&launch->job, fb_uses_cuda(settings) && !launch->gpu);
    if (lacks_gpu && !settings->memory_optional)
        return fb_fail(error, FB_USAGE,
                       "--with %s needs a GPU, and the first benchmark of the launch opened none; "
                       "start that one first, or pass -d cuda",
                       settings->benchmark->name);
    settings->fell_back = fb_job_any(&launch->job, settings->fell_back || lacks_gpu);
    if (settings->fell_back && fb_job_any(&launch->job, launch->gpu != NULL))
        return fb_fail(error, FB_UNAVAILABLE,
                       "device buffers were named, but only some of the nodes have an NVIDIA "
                       "driver; use nodes that all have a GPU, or H H");
    if (settings->fell_back) {
        settings->memory[0] = settings->memory[1] = FB_HOST;
        fb_strings_add_once(&launch->warnings,
                            "device buffers were named but this node has no GPU, so these are HOST "
                            "figures; -d cuda makes that an error");
    }
    if (fb_uses_cuda(settings) && settings->window_kind == FB_WIN_ALLOCATE)
        settings->window_kind = FB_WIN_CREATE;
    return FB_OK;
}
