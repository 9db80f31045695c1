#include "judge/accept/accept.h"
#include "base/files.h"
#include "cli/commands.h"

#include <stddef.h>
#include <string.h>

typedef struct request {
    const char *rules, *topology, *routes, *junit, *exclude;
    int format;
} request;

#define AT(member) .offset = offsetof(request, member)

static const fb_option options[] = {
    {"rules", 0, "FILE",
     "The rules, in YAML. With or without them, links and nodes are held against their peers.",
     fb_read_string, AT(rules)},
    FB_FABRIC_OPTIONS,
    {"junit", 0, "FILE", "Also write the checks as JUnit XML.", fb_read_output, AT(junit)},
    {"exclude-file", 0, "FILE", "Also write the suspect nodes as a Slurm host list.",
     fb_read_output, AT(exclude)},
    {"format", 0, FB_CHOICES(FB_VERDICT_FORMATS), "Of the output.", fb_read_choice, AT(format)},
    FB_HELP_OPTION,
    {0},
};

static fb_status publish(const request *r, const fb_acceptance *acceptance, fb_error *error)
{
    fb_document doc = {0};
    FB_AUTO(fb_text) xml = {0};
    FB_AUTO_FREE char *list = fb_exclusion_list(acceptance), *hosts = fb_format("%s\n", list);
    if (r->format == FB_VERDICT_JSON)
        fb_print_json(fb_acceptance_json(acceptance));
    else if (r->format == FB_VERDICT_METRICS)
        fb_write_acceptance_metrics(acceptance, &doc.out);
    else
        fb_write_acceptance(acceptance, &doc);
    fb_print_document(&doc);
    if (r->junit) {
        fb_write_junit(acceptance, &xml);
        FB_TRY(fb_write_file(r->junit, xml.data, xml.length, error));
    }
    if (r->exclude)
        FB_TRY(fb_write_file(r->exclude, hosts, strlen(hosts), error));
    return fb_accepted(acceptance) ? FB_OK : FB_VERDICT;
}

static fb_status accept(int argc, char **argv, fb_error *error)
{
    request r = {0};
    FB_AUTO(fb_strings) paths = {0};
    FB_AUTO(fb_accept_input) input = {0};
    FB_AUTO(fb_acceptance) acceptance = {0};
    FB_TRY(fb_options_parse(options, 0, argc, argv, &r, &paths, NULL, error));
    FB_TRY(fb_accept_input_load(&input, &paths, r.rules, r.topology, r.routes, error));
    fb_accept_input_judge(&input, &acceptance);
    return publish(&r, &acceptance, error);
}

const fb_command fb_accept_command = {"accept",
                                      "[--rules RULES.yaml] RESULTS...",
                                      "Judge a cluster, and name its bad nodes and links.",
                                      options,
                                      0,
                                      accept};
