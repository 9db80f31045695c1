#include "results/evidence/devices.h"

#include "catalog/port_counters.h"
#include "records/line_rate.h"

#include <string.h>

static void add_trouble(fb_facts *facts, fb_fact like, fb_attribute attribute, const char *text)
{
    if (*text)
        fb_add_fact(facts, like, attribute, 0, text);
}

/* The attributes that are plain numbers in a record. */
static void read_fields(fb_facts *facts, fb_fact like, const json_t *record)
{
    for (fb_attribute a = 0; a < FB_ATTRIBUTE_COUNT; a++) {
        const fb_attribute_row *row = &fb_attributes[a];
        like.most = row->most ? fb_json_get_real(record, row->most) : NAN;
        if (row->field && !isnan(fb_json_get_real(record, row->field)))
            fb_add_fact(facts, like, a, fb_json_get_real(record, row->field), "");
    }
}

void fb_read_port_rate(fb_facts *facts, fb_fact like, const json_t *port)
{
    const char *state = fb_json_get(port, "state");
    double rate =
        strcmp(state, "ACTIVE") ? FB_PORT_DOWN : fmax(0, fb_json_get_real(port, "rate_gbps"));
    double transfers = fb_json_get_real(port, "pcie_gts"),
           lanes = fb_json_get_real(port, "pcie_lanes");
    if (fb_is_management_port(port)) {
        fb_add_fact(facts, like, FB_FOR_MANAGEMENT, 0, "");
        return;
    }
    fb_add_fact(facts, like, FB_PORT_RATE, rate, state);
    add_trouble(facts, like, FB_PORT_GUID, fb_json_get(port, "guid"));
    add_trouble(facts, like, FB_PORT_FIRMWARE, fb_json_get(port, "firmware"));
    if (!(transfers * lanes > 0))
        return;
    /* Up to generation 2, ten bits carry eight. */
    FB_AUTO_FREE char *link = fb_format("%g GT/s x%g", transfers, lanes);
    fb_add_fact(facts, like, FB_PORT_PCIE, transfers * lanes * (transfers < 8 ? 0.8 : 128.0 / 130),
                link);
}

static bool is_zero(const json_t *count)
{
    return json_is_number(count) && json_number_value(count) == 0;
}

/* "a=1 b=2", for those that are not zero. The caller frees it. */
static char *show_counts(const json_t *counts)
{
    json_auto_t *some = json_object();
    fb_text text = {0};
    const char *name;
    json_t *value;
    json_object_foreach ((json_t *)counts, name, value)
        if (!is_zero(value))
            json_object_set(some, name, value);
    fb_json_show(&text, some);
    return fb_text_take(&text);
}

static void read_blind_counters(fb_facts *facts, fb_fact like, const json_t *port)
{
    json_t *reason;
    json_object_foreach (json_object_get(port, "unreliable"), like.kind, reason) {
        FB_AUTO(fb_text) text = {0};
        fb_text_add(&text, "%s ", like.kind);
        fb_json_show(&text, reason);
        add_trouble(facts, like, FB_BLIND_COUNTER, text.data);
    }
}

void fb_read_counter_growth(fb_facts *facts, fb_fact like, const json_t *port)
{
    json_auto_t *errors = json_object();
    json_t *value;
    /* Older files list back-pressure among the errors. */
    for (int all = 0; all < 2; all++)
        json_object_foreach (json_object_get(port, all ? "errors" : "counters"), like.kind, value)
            if (fb_is_back_pressure_counter(like.kind))
                add_trouble(facts, like, FB_BACK_PRESSURE, is_zero(value) ? "" : like.kind);
            else if (all || fb_is_error_counter(like.kind))
                json_object_set(errors, like.kind, value);
    FB_AUTO_FREE char *risen = show_counts(errors);
    like.kind = NULL;
    add_trouble(facts, like, FB_PORT_ERRORS, risen);
    read_blind_counters(facts, like, port);
}

static void read_gpu_errors(fb_facts *facts, fb_fact like, const json_t *gpu)
{
    const json_t *errors = json_object_get(gpu, "errors"), *rose = json_object_get(gpu, "rose");
    double uncorrected = fb_json_get_real(errors, "ecc_uncorrected");
    FB_AUTO_FREE char *risen = show_counts(rose),
                      *lost = fb_format("ecc_uncorrected=%g", uncorrected);
    if (uncorrected > 0)
        add_trouble(facts, like, FB_MEMORY_ERRORS, lost);
    else if (json_object_size(rose) == 1 && json_object_get(rose, "ecc_corrected"))
        add_trouble(facts, like, FB_CORRECTED_ERRORS, risen);
    else if (*risen || json_object_size(errors))
        fb_add_fact(facts, like, FB_GPU_ERRORS, 0, risen);
}

void fb_read_gpu(fb_facts *facts, fb_fact like, const json_t *gpu)
{
    const json_t *errors = json_object_get(gpu, "errors");
    const char *model = like.kind = fb_json_get(gpu, "model");
    like.address = like.subject->address = fb_json_get(gpu, "pci");
    if (fb_json_get_flag(gpu, "lost"))
        add_trouble(facts, like, FB_GPU_LOST, "it has left the PCI bus");
    else if (*fb_json_get(gpu, "nvml_error"))
        add_trouble(facts, like, FB_GPU_UNREAD, fb_json_get(gpu, "nvml_error"));
    else if (errors && !json_object_size(errors))
        add_trouble(facts, like, FB_NO_GPU_COUNTERS, "NVML gives no error counter for it");
    read_fields(facts, like, gpu);
    read_gpu_errors(facts, like, gpu);
    like.kind = like.subject->whole ? like.subject->whole->name : "";
    add_trouble(facts, like, FB_GPU_MODEL, model);
}

static const char *failure_of(const json_t *outcome)
{
    const char *status = fb_json_get(outcome, "status");
    return !strcmp(status, "timeout")      ? "it hung"
           : !strcmp(status, "unfinished") ? "time ran out"
           : !strcmp(status, "crash")      ? "it crashed"
                                           : fb_json_get(outcome, "error");
}

/* A device that cannot be used may be of a kind that the library lacks, unless a sibling works. */
static void read_transfer(fb_facts *facts, fb_fact like, fb_attribute speed, const json_t *device,
                          const json_t *transfer, bool sibling_works)
{
    const char *status = fb_json_get(transfer, "status");
    if (!strcmp(status, "in_use") || (!strcmp(status, "ok") && fb_json_get_flag(device, "in_use")))
        fb_add_fact(facts, like, FB_IN_USE, 0, "");
    else if (!strcmp(status, "ok"))
        fb_add_fact(facts, like, speed, fb_json_get_real(transfer, "bandwidth"),
                    fb_json_get_flag(device, "simulated") ? "simulated" : "");
    else if (!strcmp(status, "unfinished") || (!strcmp(status, "unavailable") && !sibling_works))
        add_trouble(facts, like, FB_NOT_TESTED, failure_of(transfer));
    else
        add_trouble(facts, like,
                    !strcmp(status, "timeout")   ? FB_HUNG_TRANSFER
                    : !strcmp(status, "corrupt") ? FB_WRONG_DATA
                                                 : FB_FAILED_TRANSFER,
                    failure_of(transfer));
}

static bool works_on_its_like(const json_t *ports, const json_t *port)
{
    bool works = false;
    json_t *other;
    size_t index;
    json_array_foreach (ports, index, other)
        works |= !strcmp(fb_json_get(json_object_get(other, "transfer"), "status"), "ok") &&
                 !strcmp(fb_json_get(other, "model"), fb_json_get(port, "model")) &&
                 !strcmp(fb_json_get(other, "link_layer"), fb_json_get(port, "link_layer"));
    return works;
}

static void read_totals(fb_facts *facts, fb_fact like, fb_attribute counter, const json_t *device)
{
    json_t *value;
    json_object_foreach (json_object_get(device, "errors"), like.kind, value)
        fb_add_fact(facts, like, counter, json_number_value(value), like.kind);
}

/* One that has fallen was reset, and says nothing. */
static char *rises_since(const json_t *earlier, const json_t *port)
{
    const json_t *before =
        json_object_get(json_object_get(earlier, "ports"), fb_json_get(port, "device"));
    fb_text rises = {0};
    const char *name;
    json_t *value;
    json_object_foreach (json_object_get(port, "errors"), name, value)
        if (json_number_value(value) > fb_json_get_real(before, name))
            fb_text_join(&rises, ", ", "%s from %.0f to %.0f", name, fb_json_get_real(before, name),
                         json_number_value(value));
    if (rises.length)
        fb_text_add(&rises, " since %.20s", fb_json_get(earlier, "time"));
    return fb_text_take(&rises);
}

/* Its siblings are the active ports of the same model and link layer. */
static void read_tested_port(fb_facts *facts, fb_fact like, const json_t *port, const json_t *all,
                             const json_t *earlier)
{
    FB_AUTO_FREE char *kind =
                          fb_format("%s %s %s", fb_json_get(port, "model"),
                                    fb_json_get(port, "link_layer"), fb_json_get(port, "state")),
                      *risen = show_counts(json_object_get(port, "rose")),
                      *old = show_counts(json_object_get(port, "errors"));
    like.kind = kind;
    fb_read_port_rate(facts, like, port);
    if (fb_is_management_port(port))
        return;
    fb_add_fact(facts, like, FB_LINK_LAYER, 0, fb_json_get(port, "link_layer"));
    read_fields(facts, like, port);
    read_totals(facts, like, FB_PORT_COUNTER, port);
    if (strcmp(fb_json_get(port, "state"), "ACTIVE") != 0)
        return;
    fb_add_fact(facts, like, FB_PORT_ERRORS, 0, risen);
    read_blind_counters(facts, like, port);
    FB_AUTO_FREE char *since = rises_since(earlier, port);
    add_trouble(facts, like, *since ? FB_RISEN_ERRORS : FB_OLD_ERRORS,
                *risen   ? ""
                : *since ? since
                         : old);
    read_transfer(facts, like, FB_LOOPBACK_SPEED, port, json_object_get(port, "transfer"),
                  works_on_its_like(all, port));
}

static fb_fact about(fb_self_test *test, fb_subject_kind kind, const char *device)
{
    return (fb_fact){.subject = fb_subject_at(&test->facts.subjects, kind, test->node, device)};
}

bool fb_read_self_test(fb_self_test *test, const char *host, const char *output,
                       const json_t *earlier)
{
    fb_facts *facts = &test->facts;
    json_t *record = fb_keep_record(&facts->store, fb_json_next_record(&output, "self_test")),
           *driver = json_object_get(record, "gpu_driver"), *item;
    size_t index;
    test->node = fb_subject_at(&facts->subjects, FB_NODE, NULL, host);
    test->port_records = json_object_get(record, "ports");
    json_array_foreach (test->port_records, index, item)
        test->ports += !fb_is_management_port(item);
    test->gpus = json_array_size(test->gpu_records = json_object_get(record, "gpus"));
    test->broken_driver = fb_json_get_flag(driver, "broken") ||
                          fb_list_has("timeout,crash", fb_json_get(driver, "status"));
    test->gpus_uncounted = !strcmp(fb_json_get(driver, "status"), "unfinished");
    test->lost_gpu = fb_json_get_flag(driver, "lost");
    test->why_no_gpu = failure_of(driver);
    fb_add_fact(facts, (fb_fact){.subject = test->node}, FB_GPU_COUNT, (double)test->gpus, "");
    json_array_foreach (test->port_records, index, item)
        read_tested_port(facts, about(test, FB_PORT, fb_json_get(item, "device")), item,
                         test->port_records, earlier);
    if (!test->ports)
        read_transfer(facts, about(test, FB_PORT, "shared memory"), FB_LOOPBACK_SPEED, NULL,
                      json_object_get(record, "shared_memory"), false);
    json_array_foreach (test->gpu_records, index, item) {
        fb_fact gpu = about(test, FB_GPU, fb_json_get(item, "device"));
        gpu.kind = fb_json_get(item, "model");
        test->lost_gpu &= !fb_json_get_flag(item, "lost");
        fb_read_gpu(facts, gpu, item);
        read_totals(facts, gpu, FB_GPU_COUNTER, item);
        read_transfer(facts, gpu, FB_COPY_SPEED, item, json_object_get(item, "transfer"), false);
    }
    return record != NULL;
}
