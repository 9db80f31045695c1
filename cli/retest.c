#include "commands/retest/retest.h"
#include "cli/commands.h"

#include <stddef.h>

typedef struct request {
    fb_retest_request retest;
    int format;
} request;

#define AT(member) .offset = offsetof(request, retest.member)

static const fb_option options[] = {
    {"rules", 0, "FILE", "The rules, which decide who is suspect and the outcome.", fb_read_string,
     AT(rules)},
    FB_FABRIC_OPTIONS,
    {"hosts", 0, "LIST", "The nodes to measure again. By default, the suspects.", fb_read_string,
     AT(host_list)},
    {"replace", 0, "OLD=NEW", "A node that has taken another's place. It may be repeated.",
     fb_read_pair, AT(replacements)},
    {"launcher", 0, "'CMD'", "As for run. By default, the one that the folder was made with.",
     fb_read_string, AT(plan.launcher)},
    {"build", 0, "LABEL=DIR", "As for run; needed again if the folder was made with it.",
     fb_read_pair, AT(plan.builds)},
    {"signatures", 0, "FILE", "More signatures of failures.", fb_read_list, AT(plan.signatures)},
    {"format", 0, FB_CHOICES(FB_SUMMARY_FORMATS), "Of the verdict.", fb_read_choice,
     .offset = offsetof(request, format)},
    {"dry-run", 0, NULL, "Print the commands, and launch nothing.", fb_read_switch,
     AT(plan.dry_run)},
    FB_HELP_OPTION,
    {0},
};

static void request_free(request *r)
{
    fb_strings_free(&r->retest.replacements);
    fb_plan_free(&r->retest.plan);
}

static fb_status retest(int argc, char **argv, fb_error *error)
{
    FB_AUTO(request) r = {.retest.plan = {.purpose = FB_FOR_RUN, .timeout = -1}};
    FB_AUTO(fb_strings) folders = {0};
    FB_AUTO(fb_accept_input) input = {0};
    FB_AUTO(fb_acceptance) acceptance = {0};
    fb_document doc = {0};
    FB_TRY(fb_options_parse(options, 0, argc, argv, &r, &folders, NULL, error));
    if (folders.count != 1)
        return fb_fail(error, FB_USAGE, "name one folder of 'fabricbench run'");
    r.retest.folder = folders.items[0];
    FB_TRY(fb_retest(&r.retest, &input, &acceptance, error));
    if (r.retest.plan.dry_run)
        return FB_OK;
    if (r.format == FB_AS_JSON)
        fb_print_json(fb_acceptance_json(&acceptance));
    else
        fb_write_acceptance(&acceptance, &doc);
    fb_print_document(&doc);
    return fb_accepted(&acceptance) ? FB_OK : FB_VERDICT;
}

const fb_command fb_retest_command = {
    "retest",
    "DIR [--rules RULES.yaml] [--hosts LIST] [--replace OLD=NEW]...",
    "Measure a folder's suspects again after a repair, and judge it anew.",
    options,
    0,
    retest};
