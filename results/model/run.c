#include "results/model/run.h"

#include "records/header.h"

#include <string.h>

size_t fb_folder_length(const char *path)
{
    return (size_t)(basename(path) - path);
}

const char *fb_standing_of(const fb_run *run)
{
    if (run->superseded_by)
        return "superseded";
    return fb_ended_well(run) && run->doubts ? "unvalidated" : run->status_word;
}

const char *fb_retest_of(const fb_run *run)
{
    return run->launch ? run->launch->retest : "";
}

char *fb_describe_setup(const fb_run_setup *setup)
{
    FB_AUTO(fb_strings) lines = {0};
    FB_AUTO(fb_text) settings = {0}, libraries = {0};
    fb_header_lines(setup->record, &lines);
    fb_show_fields(&settings, setup->settings);
    fb_show_fields(&libraries, setup->stack.libraries);
    fb_strings_add(&lines, "Settings: %s", fb_text_get(&settings));
    fb_strings_add(&lines, "Libraries: %s", fb_text_get(&libraries));
    return fb_strings_join(&lines, "\n");
}

fb_worst_link *fb_worst_links(const fb_run *run, size_t *count)
{
    fb_worst_link *links = NULL;
    json_t *interval, *link;
    size_t i, k;
    *count = 0;
    json_array_foreach (run->others, i, interval)
        json_array_foreach (json_object_get(interval, "worst_links"), k, link)
            FB_PUSH(links, *count,
                    (fb_worst_link){fb_json_get(link, "src"), fb_json_get(link, "dst"),
                                    fb_json_get(link, "metric"),
                                    fb_json_get_real(interval, "elapsed"),
                                    fb_json_get_real(link, "median")});
    return links;
}

const json_t *fb_record_of(const fb_run *run, const char *type)
{
    for (size_t i = json_array_size(run->others); i-- > 0;)
        if (!strcmp(fb_json_get(json_array_get(run->others, i), "type"), type))
            return json_array_get(run->others, i);
    return NULL;
}
