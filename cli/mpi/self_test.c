#include "cli/mpi/self_test.h"

#include "backends/ucx/loopback.h"
#include "base/clock.h"
#include "base/lines.h"
#include "base/units.h"
#include "catalog/port_counters.h"
#include "harness/measure/transfer_test.h"
#include "harness/output/gpu_health.h"
#include "harness/stack/ports.h"

#include <math.h>
#include <pthread.h>
#include <signal.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

#define POLL_SECONDS 0.005
#define COUNTER_CACHE_SECONDS 0.02
#define GPU_BYTES (8 * FB_MIB)
/* A device under this share of its best sibling is timed again, within this share of the time. */
#define DOUBTFUL_SHARE 0.7
#define RETIMING_SHARE 0.7
#define LONGEST_WAIT_FOR_SIBLINGS 2.0
enum { MOST_GPUS = 64, MOST_TIMINGS = 6 };

/* In memory that the children share with this process. */
typedef struct outcome {
    volatile bool done, timed;
    fb_error error;
    double bandwidth;
    fb_gpu_identity gpu;
    int ordinal;
    char health[1024]; /* of a GPU, as JSON */
} outcome;

typedef struct gpu_tests {
    outcome driver, gpus[MOST_GPUS];
    int count;
    bool broken;
} gpu_tests;

static _Thread_local outcome *own_outcome;
static fb_nvml nvml;
/* Of this process: all the ports, or all the GPUs. */
static const outcome *siblings;
static size_t sibling_count;
static double retiming_deadline;

typedef struct standing {
    double least;  /* that is beyond doubt */
    bool timing;   /* some device is still being timed */
    bool doubtful; /* some device will be timed again */
} standing;

static standing look_at_siblings(void)
{
    standing now = {0};
    for (const outcome *s = siblings; s < siblings + sibling_count; s++) {
        now.timing |= !s->timed && !s->done;
        now.least = fmax(now.least, DOUBTFUL_SHARE * s->bandwidth);
    }
    for (const outcome *s = siblings; s < siblings + sibling_count; s++)
        now.doubtful |= !s->done && (!s->timed || s->bandwidth < now.least);
    return now;
}

/* A first timing runs beside the other devices' start, and perhaps beside other jobs. So one that
 * falls short is repeated, and the best counts. A repeat may raise the bar for the others, so none
 * leaves while another is in doubt. */
static bool wants_another_timing(int timings)
{
    double patience = fmin(retiming_deadline, fb_now() + LONGEST_WAIT_FOR_SIBLINGS);
    own_outcome->timed = true;
    for (; timings < MOST_TIMINGS && fb_now() < retiming_deadline; fb_sleep(POLL_SECONDS)) {
        standing now = look_at_siblings();
        bool waited = fb_now() >= patience;
        if (own_outcome->bandwidth < now.least && (!now.timing || waited)) {
            own_outcome->timed = false;
            return true;
        }
        if (!now.doubtful || waited)
            break;
    }
    return false;
}

_Noreturn static void finish(const fb_error *error)
{
    own_outcome->error = *error;
    own_outcome->done = true;
    if (gettid() != getpid())
        pthread_exit(NULL);
    _exit(0);
}

static fb_status copy_to_gpu(fb_transfer *transfer, FB_UNUSED fb_error *error)
{
    fb_gpu_copy(transfer->to.gpu, transfer->to.base, transfer->from.base, transfer->to.bytes);
    return FB_OK;
}

static void *test_gpu(void *state)
{
    fb_error error = {0};
    fb_gpu *gpu;
    own_outcome = state;
    if (!fb_gpu_open(own_outcome->ordinal, &gpu, &error)) {
        fb_transfer transfer = {{.bytes = GPU_BYTES, .kind = FB_CUDA_PINNED, .gpu = gpu},
                                {.bytes = GPU_BYTES, .kind = FB_CUDA_MALLOC, .gpu = gpu},
                                .move = copy_to_gpu};
        own_outcome->gpu = *fb_gpu_identify(gpu);
        json_auto_t *before = fb_nvml_errors(&nvml, own_outcome->gpu.pci);
        fb_test_transfer(&transfer, &own_outcome->bandwidth, &error);
        json_auto_t *health = fb_read_gpu_health(&nvml, gpu, before);
        json_dumpb(health, own_outcome->health, sizeof own_outcome->health - 1, JSON_COMPACT);
    }
    finish(&error);
}

/* In threads, since the driver starts slowly and does not survive a fork. */
_Noreturn static void test_gpus(gpu_tests *tests)
{
    pthread_t threads[MOST_GPUS];
    fb_error error = {0};
    int count = 0, started = 0;
    own_outcome = &tests->driver;
    tests->broken = fb_gpu_driver_is_broken();
    if (fb_gpu_count(&count, &error))
        finish(&error);
    tests->count = FB_MIN(count, MOST_GPUS);
    own_outcome->done = true;
    nvml = fb_nvml_open();
    siblings = tests->gpus;
    sibling_count = (size_t)tests->count;
    for (int i = 0; i < tests->count; i++) {
        tests->gpus[i].ordinal = i;
        started += pthread_create(&threads[started], NULL, test_gpu, &tests->gpus[i]) == 0;
    }
    while (started)
        pthread_join(threads[--started], NULL);
    _exit(0);
}

_Noreturn static void test_port(const char *port, outcome *result)
{
    fb_error error = {0};
    own_outcome = result;
    fb_test_loopback(port, &result->bandwidth, &error);
    finish(&error);
}

static void *shared(size_t bytes)
{
    void *memory = mmap(NULL, bytes, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    if (memory == MAP_FAILED)
        fb_die(FB_ERROR, "cannot map %zu bytes", bytes);
    return memory;
}

static pid_t start_child(void)
{
    pid_t child = fork();
    if (child < 0)
        fb_die(FB_ERROR, "cannot start a process");
    if (!child)
        fb_on_death(finish);
    return child;
}

/* Those that have ended become 0. */
static void await_children(pid_t *children, size_t count, double deadline)
{
    for (size_t i = 0; i < count; i++) {
        while (children[i] && waitpid(children[i], NULL, WNOHANG) == 0 && fb_now() < deadline)
            fb_sleep(POLL_SECONDS);
        if (children[i] && waitpid(children[i], NULL, WNOHANG) == 0)
            kill(children[i], SIGKILL);
        else
            children[i] = 0;
    }
}

static json_t *describe(const outcome *result, bool hung)
{
    json_t *transfer = json_pack("{ss}", "status",
                                 result->done ? fb_status_name(result->error.status)
                                 : hung       ? "timeout"
                                              : "crash");
    if (result->done && result->error.status)
        fb_json_put(transfer, "error", result->error.text);
    else if (result->done && result->bandwidth > 0)
        fb_json_put_real(transfer, "bandwidth", result->bandwidth);
    return transfer;
}

static void add_counters(json_t *port, json_t *before)
{
    json_auto_t *after = fb_port_counters(FB_PORTS_ROOT, fb_json_get(port, "device"));
    json_t *value;
    const char *name;
    void *next;
    json_object_set_new(port, "unreliable", fb_unreliable_counters(before, after));
    json_object_foreach_safe (after, next, name, value)
        if (!fb_is_error_counter(name) || !json_is_integer(value))
            json_object_del(after, name);
    json_object_set_new(port, "rose", fb_counter_growth(before, after));
    json_object_set(port, "errors", after);
}

static json_t *describe_ports(json_t *counters)
{
    FB_AUTO(fb_strings) names = fb_list_ports(FB_PORTS_ROOT);
    json_t *ports = json_array();
    for (size_t i = 0; i < names.count; i++) {
        const char *name = names.items[i];
        json_t *port = fb_port_describe(FB_PORTS_ROOT, name);
        FB_AUTO_FREE char *path =
            fb_format(FB_PORTS_ROOT "/%.*s/board_id", (int)strcspn(name, ":"), name);
        char model[64];
        port = port ? port : json_pack("{ss,ss}", "device", name, "state", "unreadable");
        fb_json_put(port, "model", fb_read_first_line(path, model, sizeof model) ? model : NULL);
        json_array_append_new(ports, port);
        json_array_append_new(counters, fb_port_counters(FB_PORTS_ROOT, name));
    }
    return ports;
}

static void put_gpus(json_t *record, const gpu_tests *tests, bool hung)
{
    json_t *gpus = json_array(), *driver = describe(&tests->driver, hung);
    fb_json_put_flag(driver, "broken",
                     tests->broken || !tests->driver.done ||
                         tests->driver.error.status == FB_ERROR);
    json_object_set_new(record, "gpu_driver", driver);
    for (int i = 0; i < tests->count; i++) {
        const outcome *result = &tests->gpus[i];
        json_t *gpu = json_pack("{so,so}", "device", json_sprintf("gpu%d", i), "transfer",
                                describe(result, hung));
        json_auto_t *health = json_loads(result->health, 0, NULL);
        json_object_update(gpu, health);
        fb_json_put(gpu, "model", result->gpu.name);
        fb_json_put(gpu, "pci", result->gpu.pci);
        fb_json_put_flag(gpu, "simulated", result->gpu.simulated);
        json_array_append_new(gpus, gpu);
    }
    json_object_set_new(record, "gpus", gpus);
}

void fb_print_self_test(double seconds)
{
    double deadline = fb_now() + seconds - COUNTER_CACHE_SECONDS;
    json_auto_t *counters = json_array(), *ports = describe_ports(counters),
                *record = json_pack("{ss,sO}", "type", "self_test", "ports", ports);
    /* After the ports come the GPUs and, where there is no port, shared memory. */
    size_t count = json_array_size(ports);
    FB_AUTO_FREE pid_t *children = fb_alloc(count + 2, sizeof *children);
    outcome *outcomes = shared((count + 1) * sizeof *outcomes);
    gpu_tests *gpus = shared(sizeof *gpus);
    fb_share_timing();
    fb_on_timed(wants_another_timing);
    retiming_deadline = fb_now() + RETIMING_SHARE * seconds;
    siblings = outcomes;
    sibling_count = count;
    for (size_t i = 0; i < count; i++)
        if (strcmp(fb_json_get(json_array_get(ports, i), "state"), "ACTIVE") != 0)
            outcomes[i].done = true;
        else if (!(children[i] = start_child()))
            test_port(fb_json_get(json_array_get(ports, i), "device"), &outcomes[i]);
    if (!(children[count] = start_child()))
        test_gpus(gpus);
    if (!count && !(children[1] = start_child()))
        test_port(NULL, outcomes);
    await_children(children, count + 2, deadline);
    fb_sleep(count ? COUNTER_CACHE_SECONDS : 0);
    for (size_t i = 0; i < count; i++) {
        json_t *port = json_array_get(ports, i);
        if (!strcmp(fb_json_get(port, "state"), "ACTIVE"))
            json_object_set_new(port, "transfer", describe(&outcomes[i], children[i] != 0));
        add_counters(port, json_array_get(counters, i));
    }
    if (!count)
        json_object_set_new(record, "shared_memory", describe(outcomes, children[1] != 0));
    put_gpus(record, gpus, children[count] != 0);
    FB_AUTO_FREE char *line = fb_json_line(record);
    fputs(line, stdout);
}
