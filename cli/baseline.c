#include "commands/baseline/baseline.h"
#include "base/files.h"
#include "cli/commands.h"
#include "judge/accept/accept.h"

#include <stddef.h>

typedef struct request {
    const char *output;
    double tolerance;
    bool per_node;
} request;

static const fb_option options[] = {
    {"output", 'o', "FILE", "Where the rules go. By default, to standard output.", fb_read_output,
     .offset = offsetof(request, output)},
    {"tolerance", 0, "PERCENT", "How much worse than these results still passes (10).",
     fb_read_percent, .offset = offsetof(request, tolerance)},
    {"per-node", 0, NULL,
     "Give each node of an --each-node run its own limits, and list each node's ports and GPUs for "
     "health.",
     fb_read_switch, .offset = offsetof(request, per_node)},
    FB_HELP_OPTION,
    {0},
};

/* Limits taken from a faulty cluster, or that their own source misses, are seldom what is meant. */
static fb_status warn_if_source_fails(const fb_accept_input *source, const fb_text *yaml,
                                      fb_error *error)
{
    enum { MOST_NAMED = 3 };
    FB_AUTO(fb_scratch) scratch = {0};
    FB_AUTO(fb_rules) rules = {0};
    FB_AUTO(fb_acceptance) acceptance = {0};
    FB_TRY(fb_scratch_open(&scratch, error));
    FB_AUTO_FREE char *path = fb_format("%s/rules.yaml", scratch.path);
    FB_TRY(fb_write_file(path, yaml->data, yaml->length, error));
    if (fb_rules_load(&rules, path, error))
        return fb_error_at(error, "accept could not read these rules; take fewer sizes or nodes");
    fb_accept(&acceptance, &source->results, &rules, &source->wiring);
    if (!fb_accepted(&acceptance))
        fb_warn("these results would fail their own baseline, in %zu of %zu checks; repair the "
                "cluster first, or raise --tolerance",
                fb_failed_checks(&acceptance), acceptance.count);
    for (size_t i = 0, named = 0; i < acceptance.count && named < MOST_NAMED; i++)
        if (!acceptance.checks[i].passed && ++named)
            fb_warn("%s: %s", acceptance.checks[i].name, fb_text_get(&acceptance.checks[i].detail));
    return FB_OK;
}

static fb_status baseline(int argc, char **argv, fb_error *error)
{
    request r = {.tolerance = 0.1};
    FB_AUTO(fb_strings) paths = {0};
    FB_AUTO(fb_accept_input) source = {0};
    FB_AUTO(fb_text) yaml = {0};
    FB_TRY(fb_options_parse(options, 0, argc, argv, &r, &paths, NULL, error));
    FB_TRY(fb_accept_input_load(&source, &paths, NULL, NULL, NULL, error));
    FB_TRY(
        fb_write_baseline(&source.results, &source.wiring, r.tolerance, r.per_node, &yaml, error));
    FB_TRY(warn_if_source_fails(&source, &yaml, error));
    if (r.output)
        return fb_write_file(r.output, yaml.data, yaml.length, error);
    fputs(yaml.data, stdout);
    return FB_OK;
}

const fb_command fb_baseline_command = {"baseline",
                                        "RESULTS... -o RULES.yaml",
                                        "Write rules from results that are known to be good.",
                                        options,
                                        0,
                                        baseline};
