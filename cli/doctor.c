#include "base/files.h"
#include "base/version.h"
#include "cli/commands.h"
#include "commands/doctor/test_launches.h"
#include "records/answer.h"

#include <stddef.h>
#include <unistd.h>

typedef struct request {
    fb_plan where;
    const char *log;
    bool no_launch, this_node;
    int format;
} request;

#define AT(member) .offset = offsetof(request, member)

static const fb_option options[] = {
    {"log", 0, "FILE", "Explain this log of any MPI job instead; - is standard input.",
     fb_read_string, AT(log)},
    {"signatures", 0, "FILE", "More signatures of failures.", fb_read_list, AT(where.signatures)},
    {"hosts", 0, "LIST", "Check these nodes too. By default, those of the batch job.",
     fb_read_string, AT(where.host_list)},
    {"launcher", 0, "'CMD'", "Start ranks with this.", fb_read_string, AT(where.launcher)},
    {"no-launch", 0, NULL, "Only look; launch nothing.", fb_read_switch, AT(no_launch)},
    {"format", 0, FB_CHOICES(FB_SUMMARY_FORMATS), "Of the output.", fb_read_choice, AT(format)},
    {"this-node", 0, NULL, NULL, fb_read_switch, AT(this_node)},
    FB_HELP_OPTION,
    {0},
};

static fb_status explain_log(const request *r, const fb_signatures *signatures, fb_error *error)
{
    FB_AUTO(fb_diagnosis) diagnosis = {0};
    fb_document doc = {0};
    FB_TRY(fb_diagnose(signatures, r->log, &diagnosis, error));
    if (r->format == FB_AS_JSON)
        fb_print_json(fb_diagnosis_json(&diagnosis));
    else
        fb_write_diagnosis(&diagnosis, &doc);
    fb_print_document(&doc);
    return FB_OK;
}

static void print_findings(const fb_findings *findings)
{
    fb_document doc = {0};
    size_t problems = fb_count_findings(findings, FB_PROBLEM);
    fb_doc_table(&doc, "state|check|finding");
    FB_FOR_FINDINGS (finding, findings) {
        fb_doc_cell(&doc, "%s", fb_severity_name(finding->severity).text);
        fb_doc_cell(&doc, "%s", finding->check);
        fb_doc_cell(&doc, "%s", finding->detail);
        for (int cell = 0; cell < 3 && *finding->remedy; cell++)
            fb_doc_cell(&doc, "%s%s", cell == 2 ? "Remedy: " : "",
                        cell == 2 ? finding->remedy : "");
    }
    fb_doc_end_table(&doc);
    fb_doc_verdict(&doc, !problems, "Problems: %zu. Warnings: %zu.", problems,
                   fb_count_findings(findings, FB_DOUBTFUL));
    fb_print_document(&doc);
}

static fb_status test_launches(json_t *report, fb_findings *findings, const fb_installation *stack,
                               fb_plan where, const fb_signatures *signatures, fb_error *error)
{
    FB_AUTO(fb_scratch) scratch = {0};
    FB_TRY(fb_scratch_open(&scratch, error));
    where.folder = scratch.path;
    /* It only probes, so it owns nothing. */
    fb_runner runner = {.plan = &where, .hosts = where.hosts, .signatures = *signatures};
    if (where.hosts.count > 1)
        json_object_set_new(report, "nodes", fb_ask_nodes(findings, &runner));
    return fb_try_transports(findings, stack, &runner, error);
}

static fb_status examine(const request *r, const fb_signatures *signatures, fb_error *error)
{
    FB_AUTO_FREE char *bin = fb_installed_path("bin");
    FB_AUTO(fb_findings) findings = {0};
    char host[256] = "";
    gethostname(host, sizeof host - 1);
    json_t *answer = fb_ask_stack(bin, true, error);
    fb_installation stack = fb_read_installation(&findings.store, answer);
    json_auto_t *report = json_pack("{ss,ss,so}", "type", "health", "version", FB_VERSION, "host",
                                    fb_json_string(host));
    if (answer) {
        fb_check_stack(&findings, &stack);
        fb_check_settings(&findings, &stack);
    } else {
        fb_add_finding(&findings, "MPI", FB_PROBLEM,
                       "Load the MPI that fabricbench was built with, or build it again.", "%s",
                       error->text);
    }
    fb_check_limits(&findings, stack.ports.count > 0);
    fb_status status = answer && !r->no_launch && !r->this_node
                           ? test_launches(report, &findings, &stack, r->where, signatures, error)
                           : FB_OK;
    json_object_set_new(report, "findings", fb_findings_json(&findings));
    if (r->this_node) {
        fb_print_answer(report);
        return FB_OK;
    }
    if (r->format == FB_AS_JSON)
        fb_print_json(json_incref(report));
    else
        print_findings(&findings);
    return !status && fb_count_findings(&findings, FB_PROBLEM) ? FB_VERDICT : status;
}

static void request_free(request *r)
{
    fb_plan_free(&r->where);
}

static fb_status doctor(int argc, char **argv, fb_error *error)
{
    FB_AUTO(request) r = {0};
    FB_AUTO(fb_signatures) signatures = {0};
    FB_TRY(fb_options_parse(options, 0, argc, argv, &r, &r.where.benchmarks, NULL, error));
    if (r.where.benchmarks.count)
        return fb_fail(error, FB_USAGE, "unexpected argument '%s'; a log is named with --log",
                       r.where.benchmarks.items[0]);
    FB_TRY(fb_plan_find_hosts(&r.where, error));
    FB_TRY(fb_signatures_load(&signatures, &r.where.signatures, error));
    return r.log ? explain_log(&r, &signatures, error) : examine(&r, &signatures, error);
}

const fb_command fb_doctor_command = {
    "doctor", "[--log FILE]", "Say what is installed and what works, or why a job failed.", options,
    0,        doctor};
