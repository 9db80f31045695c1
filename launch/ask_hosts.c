#include "launch/ask_hosts.h"

#include "base/files.h"
#include "base/process.h"
#include "launch/command.h"
#include "records/answer.h"

#define TIME_LIMIT 60

static fb_status ask_group(fb_cell *cell, const char *host_file, const fb_strings *group,
                           fb_answer_reader *reader, void *state, fb_error *error)
{
    FB_AUTO(fb_text) output = {0};
    fb_rank_layout layout;
    if (group->count)
        cell->nodes = (int)group->count;
    FB_TRY(fb_place(cell, group, &layout, error));
    layout.host_file = host_file;
    FB_TRY(fb_write_host_file(cell, &layout, error));
    FB_AUTO(fb_strings) words = fb_command_for(NULL, cell, &layout, NULL);
    fb_capture(words.items, NULL, TIME_LIMIT, &output);
    FB_AUTO_FREE char *answers = fb_join_answers(fb_text_get(&output));
    if (fb_interrupted() || !reader(state, group, answers) || group->count < 2)
        return FB_OK;
    size_t half = group->count / 2;
    FB_TRY(ask_group(cell, host_file, &(fb_strings){group->items, half}, reader, state, error));
    return ask_group(cell, host_file, &(fb_strings){group->items + half, group->count - half},
                     reader, state, error);
}

fb_status fb_ask_hosts(const fb_plan *plan, const fb_strings *hosts, char *const *command,
                       fb_answer_reader *reader, void *state, fb_error *error)
{
    FB_AUTO(fb_scratch) scratch = {0};
    FB_AUTO(fb_build) build = {0};
    FB_AUTO(fb_cell) cell = {.build = &build};
    FB_TRY(fb_build_open(&build, &(fb_plan){.launcher = plan->launcher},
                         plan->builds.count ? fb_pair_value(plan->builds.items[0]) : NULL, error));
    for (; *command; command++)
        fb_strings_add(&cell.arguments, "%s", *command);
    for (size_t i = 0; i < plan->nodes.count; i++)
        cell.nodes = FB_MAX(cell.nodes, (int)strtol(plan->nodes.items[i], NULL, 10));
    fb_strings_add(&cell.settings, FB_IN_PIECES "=1");
    FB_TRY(fb_scratch_open(&scratch, error));
    FB_AUTO_FREE char *host_file = fb_format("%s/hosts", scratch.path);
    return ask_group(&cell, host_file, hosts, reader, state, error);
}
