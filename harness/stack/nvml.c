#include "harness/stack/nvml.h"

#include <dlfcn.h>

/* The values of nvml.h. Every call returns 0 for success. */
enum { MISSING = -1, INSUFFICIENT_SIZE = 7, GPU_IS_LOST = 15 };
enum { P2P_NVLINK = 2, P2P_OK = 0, P2P_UNKNOWN = 6, VALUE_UNSIGNED_INT = 1 };
enum { LINK_ENABLED = 1, FIELD_LINK_STATE = 165, LINK_ASLEEP = 2 };
enum { ECC_CORRECTED = 0, ECC_UNCORRECTED = 1, ECC_VOLATILE = 0 };
enum { MOST_NVLINKS = 36 };

typedef void *device;

typedef struct field_value {
    unsigned field, scope;
    long long timestamp, latency;
    int type, result;
    union {
        unsigned narrow;
        unsigned long long wide;
    } value;
} field_value;

/* Each generation of GPU answers either a field or the older call's counter; -1 is none. */
static const struct {
    const char *name;
    int field, counter;
} nvlink_errors[] = {
    {"nvlink_replay", 161, 0},  {"nvlink_recovery", 162, 1}, {"nvlink_crc", 163, 2},
    {"nvlink_crc_data", -1, 3}, {"nvlink_receive", 208, -1}, {"nvlink_retrain", 215, -1},
};

#define CALL(nvml, name, parameters, ...) \
    (symbol(nvml, name) ? ((int(*) parameters)symbol(nvml, name))(__VA_ARGS__) : MISSING)

static void *symbol(const fb_nvml *nvml, const char *name)
{
    return nvml->library ? dlsym(nvml->library, name) : NULL;
}

/* The library stays loaded, since UCX may be using it. */
fb_nvml fb_nvml_open(void)
{
    fb_nvml nvml = {dlopen("libnvidia-ml.so.1", RTLD_LAZY)};
    return CALL(&nvml, "nvmlInit_v2", (void), ) == 0 ? nvml : (fb_nvml){0};
}

void fb_nvml_close(fb_nvml *nvml)
{
    (void)CALL(nvml, "nvmlShutdown", (void), );
    nvml->library = NULL;
}

static int find(const fb_nvml *nvml, const char *pci, device *gpu)
{
    return CALL(nvml, "nvmlDeviceGetHandleByPciBusId_v2", (const char *, device *), pci, gpu);
}

int fb_nvml_count(const fb_nvml *nvml)
{
    unsigned count = 0;
    return CALL(nvml, "nvmlDeviceGetCount_v2", (unsigned *), &count) ? -1 : (int)count;
}

bool fb_nvml_has_lost_gpu(const fb_nvml *nvml)
{
    device gpu = NULL;
    for (int i = fb_nvml_count(nvml); i-- > 0;)
        if (CALL(nvml, "nvmlDeviceGetHandleByIndex_v2", (unsigned, device *), (unsigned)i, &gpu) ==
            GPU_IS_LOST)
            return true;
    return false;
}

/* Asked for a list with no room, it complains unless that is empty. */
bool fb_nvml_is_in_use(const fb_nvml *nvml, const char *pci)
{
    device gpu = NULL;
    unsigned room = 0;
    return !find(nvml, pci, &gpu) &&
           CALL(nvml, "nvmlDeviceGetComputeRunningProcesses_v3", (device, unsigned *, void *), gpu,
                &room, NULL) == INSUFFICIENT_SIZE;
}

static int put_number(const fb_nvml *nvml, const char *call, device gpu, json_t *record,
                      const char *key)
{
    unsigned value = 0;
    int result = CALL(nvml, call, (device, unsigned *), gpu, &value);
    if (!result)
        fb_json_put_count(record, key, value);
    return result;
}

static bool read_fields(const fb_nvml *nvml, device gpu, int count, field_value *values)
{
    return !CALL(nvml, "nvmlDeviceGetFieldValues", (device, int, field_value *), gpu, count,
                 values);
}

static unsigned long long value_of(const field_value *field)
{
    return field->type == VALUE_UNSIGNED_INT ? field->value.narrow : field->value.wide;
}

/* -1 if the GPU has no such link. One that sleeps to save power is up, which only a field tells. */
static int nvlink_is_up(const fb_nvml *nvml, device gpu, unsigned link)
{
    int state = 0;
    field_value field = {FIELD_LINK_STATE, link, .result = MISSING};
    if (CALL(nvml, "nvmlDeviceGetNvLinkState", (device, unsigned, int *), gpu, link, &state))
        return -1;
    return state == LINK_ENABLED ||
           (read_fields(nvml, gpu, 1, &field) && !field.result && value_of(&field) == LINK_ASLEEP);
}

void fb_nvml_put_state(const fb_nvml *nvml, const char *pci, json_t *record)
{
    device gpu = NULL;
    int result = find(nvml, pci, &gpu), links = 0, up = 0;
    if (!result && put_number(nvml, "nvmlDeviceGetCurrPcieLinkGeneration", gpu, record,
                              "pcie_generation") == GPU_IS_LOST)
        result = GPU_IS_LOST;
    if (result) {
        json_object_set_new(
            record, "nvml_error",
            result == MISSING ? json_string("NVML (libnvidia-ml.so.1) is missing or does not start")
                              : json_sprintf("NVML gave error %d for it", result));
        fb_json_put_flag(record, "lost", result == GPU_IS_LOST);
        return;
    }
    put_number(nvml, "nvmlDeviceGetMaxPcieLinkGeneration", gpu, record, "pcie_max_generation");
    put_number(nvml, "nvmlDeviceGetCurrPcieLinkWidth", gpu, record, "pcie_width");
    put_number(nvml, "nvmlDeviceGetMaxPcieLinkWidth", gpu, record, "pcie_max_width");
    for (unsigned link = 0; link < MOST_NVLINKS; link++) {
        int state = nvlink_is_up(nvml, gpu, link);
        links += state >= 0;
        up += state > 0;
    }
    fb_json_put_count(record, "nvlinks", links);
    fb_json_put_count(record, "nvlinks_up", up);
}

static void add_count(json_t *errors, const char *name, unsigned long long count)
{
    uint64_t sum = (uint64_t)fb_json_get_count(errors, name) + count;
    fb_json_put_count(errors, name, (int64_t)(sum & INT64_MAX));
}

static void add_nvlink_errors(const fb_nvml *nvml, device gpu, unsigned link, json_t *errors)
{
    field_value values[FB_COUNT(nvlink_errors)];
    int asked = 0;
    for (size_t i = 0; i < FB_COUNT(nvlink_errors); i++)
        if (nvlink_errors[i].field >= 0)
            values[asked++] =
                (field_value){(unsigned)nvlink_errors[i].field, link, .result = MISSING};
    bool answered = read_fields(nvml, gpu, asked, values);
    const field_value *next = values;
    for (size_t i = 0; i < FB_COUNT(nvlink_errors); i++) {
        const field_value *own = nvlink_errors[i].field >= 0 ? next++ : NULL;
        unsigned long long count = 0;
        if (own && answered && !own->result)
            add_count(errors, nvlink_errors[i].name, value_of(own));
        else if (nvlink_errors[i].counter >= 0 &&
                 !CALL(nvml, "nvmlDeviceGetNvLinkErrorCounter",
                       (device, unsigned, int, unsigned long long *), gpu, link,
                       nvlink_errors[i].counter, &count))
            add_count(errors, nvlink_errors[i].name, count);
    }
}

json_t *fb_nvml_errors(const fb_nvml *nvml, const char *pci)
{
    json_t *errors = json_object();
    unsigned long long count = 0;
    device gpu = NULL;
    if (find(nvml, pci, &gpu))
        return errors;
    put_number(nvml, "nvmlDeviceGetPcieReplayCounter", gpu, errors, "pcie_replay");
    for (int type = ECC_CORRECTED; type <= ECC_UNCORRECTED; type++)
        if (!CALL(nvml, "nvmlDeviceGetTotalEccErrors", (device, int, int, unsigned long long *),
                  gpu, type, ECC_VOLATILE, &count))
            add_count(errors, type == ECC_CORRECTED ? "ecc_corrected" : "ecc_uncorrected", count);
    for (unsigned link = 0; link < MOST_NVLINKS; link++)
        if (nvlink_is_up(nvml, gpu, link) > 0)
            add_nvlink_errors(nvml, gpu, link, errors);
    return errors;
}

void fb_nvml_put_link(const fb_nvml *nvml, const char *a, const char *b, json_t *record)
{
    device ends[2] = {0};
    int status = 0, level = 0;
    bool found = !find(nvml, a, &ends[0]) && !find(nvml, b, &ends[1]);
    bool known = found && !CALL(nvml, "nvmlDeviceGetP2PStatus", (device, device, int, int *),
                                ends[0], ends[1], P2P_NVLINK, &status);
    fb_json_put(record, "link",
                !known || status == P2P_UNKNOWN ? "unknown"
                : status == P2P_OK              ? "nvlink"
                                                : "pcie");
    if (found && !CALL(nvml, "nvmlDeviceGetTopologyCommonAncestor", (device, device, int *),
                       ends[0], ends[1], &level))
        fb_json_put_count(record, "pcie_distance", level);
}
