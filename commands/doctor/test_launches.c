#include "commands/doctor/test_launches.h"

#include "base/files.h"
#include "base/hosts.h"
#include "base/units.h"
#include "launch/ask_hosts.h"
#include "launch/launch_file.h"
#include "results/model/store.h"
#include "results/points/parsed_point.h"

#include <string.h>

#define TIME_LIMIT 30

/* A plan with the launcher of `where`, on some of its hosts. */
static fb_plan plan_like(const fb_plan *where, const fb_strings *hosts)
{
    fb_plan plan = {.purpose = FB_FOR_RUN,
                    .host_list = hosts->count ? "" : NULL,
                    .launcher = where->launcher,
                    .timeout = TIME_LIMIT};
    fb_strings_add_all(&plan.hosts, hosts);
    return plan;
}

static fb_status probe(fb_runner *runner, const fb_plan *plan, fb_launch_result *result,
                       fb_error *error)
{
    FB_AUTO(fb_matrix) matrix = {0};
    FB_TRY(fb_matrix_build(&matrix, plan, error));
    return fb_runner_probe(runner, matrix.cells, &plan->hosts, 1, NULL, result, error);
}

static void judge_launch(fb_findings *findings, const char *check, const fb_launch_result *launch,
                         bool expects_ucx)
{
    json_auto_t *first = fb_first_record(launch->path, "point");
    fb_parsed_point point;
    fb_parsed_point_from_json(&point, first);
    if (launch->outcome != FB_LAUNCH_OK) {
        FB_AUTO(fb_store) store = {0};
        const fb_launch *failed = fb_store_launch(&store, launch->record);
        FB_AUTO(fb_strings) lines = fb_advice_lines(failed->advice);
        fb_strings_add(&lines, "Try: %s", failed->command);
        FB_AUTO_FREE char *remedy = fb_strings_join(&lines, " ");
        fb_add_finding(findings, check, FB_PROBLEM, remedy, "%s", fb_launch_failure(launch));
    } else if (expects_ucx && fb_list_has(point.strings[FB_TRANSPORT], "not-ucx")) {
        fb_add_finding(findings, check, FB_DOUBTFUL,
                       "Pass --transport; for other programs, --mca pml ucx (Open MPI) or "
                       "MPIR_CVAR_NOLOCAL=1 (MPICH).",
                       "left to itself, the MPI does not use UCX here, so UCX_TLS does nothing");
    } else {
        json_auto_t *run = fb_first_record(launch->path, "run");
        const char *provider = fb_json_get(json_object_get(run, "stack"), "libfabric_provider");
        fb_add_finding(findings, check, FB_SOUND, NULL, "%s us at 8 bytes over %s, data intact%s%s",
                       fb_figure_word(point.numbers[FB_MEDIAN]).text, point.strings[FB_TRANSPORT],
                       *provider ? "; between nodes it uses libfabric, provider " : "", provider);
    }
}

static fb_status try_transport(fb_findings *findings, const char *transport, bool has_ucx,
                               fb_runner *runner, fb_error *error)
{
    FB_AUTO(fb_plan) plan = plan_like(runner->plan, &runner->hosts);
    FB_AUTO(fb_launch_result) launch = {0};
    FB_AUTO_FREE char *check = fb_format("launch %s", *transport ? transport : "(no selection)");
    fb_strings_add(&plan.benchmarks, "latency --sizes 8,1M");
    fb_strings_add(&plan.ranks, strcmp(transport, "self") ? "2" : "1");
    fb_add_each_once(&plan.transports, transport);
    if (!strcmp(transport, "tcp") && plan.hosts.count < 2 && !getenv("UCX_NET_DEVICES"))
        fb_strings_add(&plan.devices, "lo");
    fb_status status = probe(runner, &plan, &launch, error);
    if (launch.record)
        judge_launch(findings, check, &launch, has_ucx && !*transport);
    if (status != FB_UNAVAILABLE)
        return status;
    fb_add_finding(findings, check, FB_PROBLEM, "Load the MPI's module, or pass --launcher.", "%s",
                   error->text);
    return FB_OK;
}

fb_status fb_try_transports(fb_findings *findings, const fb_installation *stack, fb_runner *runner,
                            fb_error *error)
{
    FB_AUTO(fb_strings) families = {0};
    fb_strings_add(&families, "%s", "");
    for (size_t i = 0; i < stack->lanes.count; i++) {
        const char *lane = stack->lanes.items[i];
        FB_AUTO_FREE char *name = fb_format("%.*s", (int)strcspn(lane, "/"), lane);
        /* MPICH never hands a message to itself over to UCX. */
        bool pointless = !strcmp(name, "self") && !fb_starts_with(stack->mpi, "Open MPI");
        if (fb_list_has("self,shm,rc,ud,dc,tcp,cuda_ipc", fb_transport_family(name)) &&
            !pointless && stack->mpi_has_ucx)
            fb_strings_add_once(&families, fb_transport_family(name));
    }
    for (size_t i = 0; i < families.count; i++)
        FB_TRY(try_transport(findings, families.items[i], stack->mpi_has_ucx, runner, error));
    return FB_OK;
}

typedef struct node_reports {
    json_t *by_host;
    fb_findings *findings;
} node_reports;

static bool read_reports(void *state, const fb_strings *group, const char *output)
{
    node_reports *reports = state;
    size_t answered = 0;
    for (json_t *report; (report = fb_json_next_record(&output, "health")); answered++) {
        json_object_set(reports->by_host, fb_json_get(report, "host"),
                        json_object_get(report, "findings"));
        json_decref(report);
    }
    if (!answered && group->count == 1)
        fb_add_finding(reports->findings, "silent node", FB_PROBLEM,
                       "Run 'hostname' on it under the launcher.", "%s did not answer",
                       group->items[0]);
    return answered < group->count;
}

typedef struct sighting {
    const char *host;
    const json_t *finding;
} sighting;

/* Adds a finding that these hosts share, if it is a problem or they are the minority. Says whether
 * they are. */
static bool report_shared(fb_findings *findings, const sighting *seen, size_t count,
                          size_t answered)
{
    const json_t *finding = seen->finding;
    FB_AUTO(fb_strings) hosts = {0};
    for (size_t i = 0; i < count; i++)
        fb_strings_add(&hosts, "%s", seen[i].host);
    int severity = fb_choice_index(FB_CHOICES(FB_SEVERITIES), fb_json_get(finding, "level"));
    bool few = 2 * hosts.count <= answered, sound = severity <= FB_SOUND;
    FB_AUTO_FREE char *list = fb_compress_hosts(&hosts);
    FB_AUTO_FREE char *check =
        fb_format("%s%s on %s", few ? "odd: " : "", fb_json_get(finding, "check"), list);
    if (few || severity == FB_PROBLEM)
        fb_add_finding(findings, check, sound ? FB_DOUBTFUL : (fb_level)severity,
                       sound ? "Make these nodes like the rest." : fb_json_get(finding, "remedy"),
                       "%s", fb_json_get(finding, "detail"));
    return few;
}

json_t *fb_ask_nodes(fb_findings *findings, fb_runner *runner)
{
    fb_map shared = {0}; /* the sightings of each distinct finding */
    json_t *reports = json_object(), *report, *finding;
    const char *host;
    size_t index, odd = 0;
    FB_AUTO_FREE char *self = fb_installed_path("bin/fabricbench");
    fb_error error;
    if (fb_ask_hosts(runner->plan, &runner->hosts, (char *[]){self, "doctor", "--this-node", NULL},
                     read_reports, &(node_reports){reports, findings}, &error))
        fb_add_finding(findings, "nodes", FB_PROBLEM, "Load the MPI's module, or pass --launcher.",
                       "%s", error.text);
    json_object_foreach (reports, host, report) {
        json_array_foreach (report, index, finding) {
            FB_AUTO_FREE char *key = fb_json_line(finding);
            FB_GROUP(&shared, key, sighting, (sighting){host, finding});
        }
    }
    for (size_t i = 0; i < shared.count; i++)
        odd += report_shared(findings, shared.entries[i]->pointer, shared.entries[i]->number,
                             json_object_size(reports));
    fb_free_groups(&shared);
    fb_add_finding(findings, "nodes", FB_SOUND, NULL, "%zu of %zu answered%s",
                   json_object_size(reports), runner->hosts.count,
                   odd ? "" : ", and all are alike");
    return reports;
}
