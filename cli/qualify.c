#include "commands/qualify/qualify.h"
#include "base/files.h"
#include "cli/commands.h"
#include "commands/run/rounds.h"
#include "present/report/report.h"

#include <string.h>
#include <unistd.h>

static fb_status write_into(const char *folder, const char *name, const fb_text *text,
                            fb_error *error)
{
    FB_AUTO_FREE char *path = fb_format("%s/%s", folder, name);
    return fb_write_file(path, fb_text_get(text), text->length, error);
}

static fb_status load(const fb_plan *plan, const char *rules, fb_accept_input *input,
                      fb_acceptance *verdict, fb_error *error)
{
    FB_TRY(fb_accept_input_load(input, &(fb_strings){(char **)&plan->folder, 1}, rules, NULL, NULL,
                                error));
    fb_accept_input_judge(input, verdict);
    return FB_OK;
}

/* One that is there may have the contract's figures, so it stays. */
static fb_status write_rules(const fb_plan *plan, const fb_qualification *planned, const char *path,
                             fb_error *error)
{
    FB_AUTO(fb_accept_input) input = {0};
    FB_AUTO(fb_acceptance) seen = {0};
    FB_AUTO(fb_text) yaml = {0};
    if (access(path, F_OK) == 0)
        return FB_OK;
    FB_TRY(load(plan, NULL, &input, &seen, error));
    fb_write_first_rules(plan, planned, &seen, &yaml);
    return fb_write_file(path, yaml.data, yaml.length, error);
}

static fb_status conclude(const fb_plan *plan, const char *folder, const char *rules,
                          fb_error *error)
{
    FB_AUTO(fb_accept_input) input = {0};
    FB_AUTO(fb_acceptance) verdict = {0};
    FB_AUTO(fb_text) html = {0}, xml = {0}, hosts = {0};
    fb_document doc = {0};
    FB_TRY(load(plan, rules, &input, &verdict, error));
    FB_AUTO_FREE char *list = fb_exclusion_list(&verdict);
    fb_write_acceptance(&verdict, &doc);
    fb_print_document(&doc);
    fb_write_junit(&verdict, &xml);
    fb_text_add(&hosts, "%s\n", list);
    FB_TRY(write_into(folder, "junit.xml", &xml, error));
    FB_TRY(write_into(folder, "exclude.txt", &hosts, error));
    FB_TRY(fb_write_report(&(fb_report){"Cluster acceptance", &input.results,
                                        .acceptance = &verdict, .input = &input, .site = plan->site,
                                        .contract = plan->contract},
                           &html, error));
    FB_TRY(write_into(folder, "report.html", &html, error));
    printf("\nThe report is %s/report.html, and the rules are %s.\n", folder, rules);
    return fb_accepted(&verdict) ? FB_OK : FB_VERDICT;
}

static fb_status measure(fb_plan *plan, fb_qualification *planned, fb_error *error)
{
    FB_AUTO(fb_runner) runner = {0};
    FB_AUTO(fb_rules) rules = FB_DEFAULT_RULES;
    fb_document doc = {0};
    if (plan->rules)
        FB_TRY(fb_rules_load(&rules, plan->rules, error));
    FB_TRY(fb_plan_qualification(&runner, plan, planned, &doc, error));
    fb_print_document(&doc);
    putchar('\n');
    fflush(stdout);
    return plan->dry_run ? FB_OK : fb_run_rounds(&runner, NULL, error);
}

static fb_status qualify(int argc, char **argv, fb_error *error)
{
    FB_AUTO(fb_plan) plan = {0};
    fb_qualification planned = {0};
    FB_TRY(fb_plan_parse(&plan, FB_FOR_QUALIFY, argc, argv, error));
    const char *folder = plan.folder ? plan.folder : ".";
    FB_AUTO_FREE char *results = fb_format("%s/results", folder),
                      *own_rules = fb_format("%s/rules.yaml", folder);
    plan.folder = results;
    plan.purpose = FB_FOR_RUN;
    FB_TRY(measure(&plan, &planned, error));
    if (plan.dry_run)
        return FB_OK;
    FB_TRY(write_rules(&plan, &planned, own_rules, error));
    return conclude(&plan, folder, plan.rules ? plan.rules : own_rules, error);
}

const fb_command fb_qualify_command = {
    "qualify",
    "[--hosts LIST] [--rules FILE] [--topology FILE] [--routes FILE] [--within TIME] -o DIR",
    "Accept a cluster: plan by what it has, measure, judge and report.",
    fb_plan_options,
    FB_QUALIFY_OPTIONS,
    qualify};
