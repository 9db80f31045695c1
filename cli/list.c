#include "catalog/api.h"
#include "catalog/nccl_programs.h"
#include "cli/commands.h"

#include <stddef.h>

typedef struct request {
    bool paths, programs;
} request;

static const fb_option options[] = {
    {"osu-paths", 0, NULL, "Print where OSU's directory tree has each of its benchmarks.",
     fb_read_switch, .offset = offsetof(request, paths)},
    {"programs", 0, NULL, "Print the name of every program that runs a benchmark.", fb_read_switch,
     .offset = offsetof(request, programs)},
    FB_HELP_OPTION,
    {0},
};

static void print_osu_paths(void)
{
    for (const fb_benchmark *const *b = fb_benchmarks; *b; b++)
        if ((*b)->osu_folder)
            printf("%s/osu_%s\n", (*b)->osu_folder, (*b)->name);
    for (const fb_nccl_program *p = fb_nccl_programs; p->benchmark; p++)
        if (p->in_osu)
            printf("../xccl/%s/" FB_XCCL_PREFIX "%s\n", p->benchmark->osu_folder,
                   p->benchmark->name);
}

static void print_programs(void)
{
    FB_AUTO(fb_strings) names = fb_program_names();
    for (size_t i = 0; i < names.count; i++)
        puts(names.items[i]);
}

static void print_table(void)
{
    fb_document doc = {0};
    fb_doc_table(&doc, "benchmark|OSU name|family|ranks|APIs|measures");
    for (const fb_benchmark *const *each = fb_benchmarks; *each; each++) {
        const fb_benchmark *b = *each;
        FB_AUTO(fb_text) apis = {0};
        for (const fb_api *const *api = fb_apis; *api; api++)
            if (fb_api_runs(*api, b))
                fb_text_join(&apis, ",", "%s", (*api)->name);
        fb_doc_cell(&doc, "%s", b->name);
        fb_doc_cell(&doc, b->osu_folder ? "osu_%s" : "-", b->name);
        fb_doc_cell(&doc, "%s", b->family);
        fb_doc_cell(&doc, "%s", b->ranks->text);
        fb_doc_cell(&doc, "%s", b->local_api ? b->local_api : apis.data);
        fb_doc_cell(&doc, "%s", b->title);
    }
    fb_doc_end_table(&doc);
    fb_print_document(&doc);
}

static fb_status list(int argc, char **argv, fb_error *error)
{
    FB_AUTO(fb_strings) operands = {0};
    request asked = {0};
    FB_TRY(fb_options_parse(options, 0, argc, argv, &asked, &operands, NULL, error));
    if (operands.count)
        return fb_fail(error, FB_USAGE, "list takes no argument such as '%s'", operands.items[0]);
    (asked.paths ? print_osu_paths : asked.programs ? print_programs : print_table)();
    return FB_OK;
}

const fb_command fb_list_command = {"list", "", "List the benchmarks.", options, 0, list};
