#include "launch/node_survey.h"

#include "base/files.h"
#include "base/hosts.h"
#include "base/map.h"
#include "launch/ask_hosts.h"
#include "launch/builds.h"
#include "records/line_rate.h"

#include <string.h>
#include <strings.h>

/* After this many launches without one answer, the launcher is at fault and not some nodes. */
enum { MOST_SILENT_LAUNCHES = 32 };

typedef struct node_survey {
    fb_strings ports; /* active on some node */
    fb_map ports_of;  /* each host's active ports, as a list */
    fb_strings gpu_hosts;
    int64_t cores, gpus; /* the fewest of any node that has some */
    bool has_ucx;
    size_t launches, answers;
    char first_output[400];
} node_survey;

static void node_survey_free(node_survey *survey)
{
    fb_strings_free(&survey->ports);
    fb_strings_free(&survey->gpu_hosts);
    fb_map_free(&survey->ports_of);
}

static char *active_ports(const json_t *stack)
{
    fb_text list = {0};
    json_t *port;
    size_t index;
    json_array_foreach (json_object_get(stack, "ports"), index, port)
        if (fb_carries_data(port))
            fb_text_join(&list, ",", "%s", fb_json_get(port, "device"));
    return fb_text_take(&list);
}

static bool read_answers(void *state, const fb_strings *group, const char *output)
{
    node_survey *survey = state;
    FB_AUTO(fb_strings) distinct = {0};
    size_t answers = 0, with_gpus = 0;
    if (!survey->launches++)
        FB_SET_TEXT(survey->first_output, output);
    for (json_t *stack; (stack = fb_json_next_record(&output, "stack")); answers++) {
        FB_AUTO_FREE char *ports = active_ports(stack);
        fb_strings_add_once(&distinct, ports);
        fb_add_each_once(&survey->ports, ports);
        int64_t cores = FB_MAX(fb_json_get_count(stack, "cores"), 1);
        survey->cores = survey->cores ? FB_MIN(survey->cores, cores) : cores;
        survey->has_ucx |= fb_json_get_flag(stack, "mpi_has_ucx");
        int64_t gpus = fb_json_get_count(stack, "gpus");
        with_gpus += gpus > 0;
        if (gpus > 0)
            survey->gpus = survey->gpus ? FB_MIN(survey->gpus, gpus) : gpus;
        json_decref(stack);
    }
    survey->answers += answers;
    if (answers < group->count || distinct.count != 1 || (with_gpus && with_gpus < answers))
        return survey->answers || survey->launches < MOST_SILENT_LAUNCHES;
    for (size_t i = 0; i < group->count; i++)
        fb_map_set(&survey->ports_of, group->items[i], "%s", distinct.items[0]);
    if (with_gpus)
        fb_strings_add_all(&survey->gpu_hosts, group);
    return false;
}

/* A node that has other ports shows the state of this one in their launches. One with no active
 * port, or no answer, stays in, so that its failure is on record. */
static json_t *hosts_without(const node_survey *survey, const char *port)
{
    FB_AUTO(fb_strings) hosts = {0};
    for (size_t i = 0; i < survey->ports_of.count; i++) {
        const fb_entry *host = survey->ports_of.entries[i];
        if (*host->text && !fb_list_has(host->text, port))
            fb_strings_add(&hosts, "%s", host->key);
    }
    FB_AUTO_FREE char *list = fb_compress_hosts(&hosts);
    if (hosts.count)
        fb_warn("port %s is not active on %s, so it is measured on the other nodes only", port,
                list);
    return fb_json_strings(&hosts);
}

static fb_status ask_nodes(const fb_plan *plan, node_survey *survey, fb_error *error)
{
    FB_AUTO_FREE char *bin = fb_installed_path("bin"),
                      *program = fb_format("%s/fabricbench-mpi", bin);
    if (!plan->dry_run)
        return fb_ask_hosts(plan, &plan->hosts, (char *[]){program, "--stack", "devices", NULL},
                            read_answers, survey, error);
    json_auto_t *stack = fb_ask_stack(bin, true, error);
    if (!stack)
        return error->status;
    FB_AUTO_FREE char *line = fb_json_line(stack);
    read_answers(survey, &(fb_strings){0}, line);
    if (fb_json_get_count(stack, "gpus") > 0)
        fb_strings_add_all(&survey->gpu_hosts, &plan->hosts);
    return FB_OK;
}

static json_t *from_earlier_plan(const fb_plan *plan, const char *key)
{
    FB_AUTO_FREE char *path = plan->folder ? fb_format("%s/plan.json", plan->folder) : NULL;
    json_auto_t *earlier = path ? json_load_file(path, 0, NULL) : NULL;
    return json_object_size(json_object_get(earlier, key))
               ? json_incref(json_object_get(earlier, key))
               : NULL;
}

fb_status fb_survey_nodes(fb_plan *plan, fb_error *error)
{
    FB_AUTO(node_survey) survey = {0};
    if (plan->survey || (plan->survey = from_earlier_plan(plan, "survey")))
        return FB_OK;
    FB_TRY(ask_nodes(plan, &survey, error));
    if (!survey.answers)
        return fb_fail(error, FB_UNAVAILABLE,
                       "no node could be asked for its ports and cores; try 'fabricbench "
                       "doctor'. The launcher says: %s",
                       survey.first_output);
    json_t *ports = json_object();
    fb_strings_sort(&survey.ports);
    for (size_t i = 0; i < survey.ports.count; i++)
        json_object_set_new(ports, survey.ports.items[i],
                            hosts_without(&survey, survey.ports.items[i]));
    plan->survey =
        json_pack("{so,so,sI,sb}", "ports", ports, "gpu_hosts", fb_json_strings(&survey.gpu_hosts),
                  "cores", (json_int_t)survey.cores, "mpi_has_ucx", survey.has_ucx);
    if (survey.gpus)
        fb_json_put_count(plan->survey, "gpus", survey.gpus);
    return FB_OK;
}

static fb_status expand_each_port(fb_plan *plan, const char *each, fb_error *error)
{
    const char *port;
    json_t *left_out;
    if (plan->dry_run && !plan->survey) {
        fb_warn("a dry run does not ask the nodes for their ports, so each command with "
                "--device=each stands for one launch per active port");
        plan->ports = json_object();
        return FB_OK;
    }
    if (!(plan->ports = from_earlier_plan(plan, "ports"))) {
        FB_TRY(fb_survey_nodes(plan, error));
        plan->ports = json_incref(json_object_get(plan->survey, "ports"));
    }
    if (!json_object_size(plan->ports))
        return fb_fail(error, FB_UNAVAILABLE,
                       "--device each: no node has an active RDMA port; check them with "
                       "'fabricbench doctor', or name a device such as eth0");
    fb_strings_remove(&plan->devices, each);
    json_object_foreach (plan->ports, port, left_out)
        fb_strings_add_once(&plan->devices, port);
    return FB_OK;
}

/* Some may still turn out not to work, since only a launch shows that. */
static fb_status offer_transports(fb_plan *plan, fb_error *error)
{
    FB_TRY(fb_survey_nodes(plan, error));
    bool has_ports = json_object_size(json_object_get(plan->survey, "ports"));
    if (fb_json_get_flag(plan->survey, "mpi_has_ucx"))
        fb_add_each_once(&plan->transports, has_ports ? "shm,rc,dc,ud,tcp" : "shm,tcp");
    return FB_OK;
}

fb_status fb_expand_by_survey(fb_plan *plan, fb_error *error)
{
    size_t at = 0;
    if (plan->finds_transports)
        FB_TRY(offer_transports(plan, error));
    while (at < plan->devices.count && strcasecmp(plan->devices.items[at], "each") != 0)
        at++;
    if (at < plan->devices.count)
        FB_TRY(expand_each_port(plan, plan->devices.items[at], error));
    if (fb_strings_find(&plan->ppn, "all") < 0)
        return FB_OK;
    FB_TRY(fb_survey_nodes(plan, error));
    FB_AUTO_FREE char *cores =
        fb_format("%d", (int)FB_CLAMP(fb_json_get_count(plan->survey, "cores"), 1, 1 << 16));
    fb_strings_remove(&plan->ppn, "all");
    fb_strings_add_once(&plan->ppn, cores);
    return FB_OK;
}
