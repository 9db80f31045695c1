/* The check that every retest is on file, so that none can be hidden. */
#include "judge/accept/checks.h"
#include "results/model/retests.h"

#include <string.h>

static void note_what_stands(fb_acceptance *acceptance, const json_t *retest)
{
    const char *cell;
    json_t *why;
    json_object_foreach (json_object_get(retest, "not_replaced"), cell, why)
        fb_strings_add(&acceptance->notes,
                       "retest %d does not replace the earlier runs of '%s': %s",
                       (int)fb_json_get_count(retest, "number"), cell,
                       json_is_string(why) ? json_string_value(why) : "");
}

void fb_check_retests(fb_acceptance *acceptance)
{
    const fb_results *results = acceptance->evidence.results;
    FB_AUTO(fb_map) listed = {0}, wanted = {0};
    json_t *retest;
    size_t index;
    for (size_t i = 0; i < results->run_count; i++)
        if (*fb_retest_of(&results->runs[i]))
            fb_map_add(&wanted, fb_retest_of(&results->runs[i]));
    json_array_foreach (acceptance->retests, index, retest) {
        note_what_stands(acceptance, retest);
        fb_map_add(&listed, fb_json_get(retest, "id"));
        if (*fb_json_get(retest, "previous"))
            fb_map_add(&wanted, fb_json_get(retest, "previous"));
    }
    if (!wanted.count && !listed.count)
        return;
    fb_check *check = fb_add_check(acceptance, "every retest is on file");
    fb_text_add(&check->detail, "%zu listed below", listed.count);
    for (size_t i = 0; i < wanted.count; i++) {
        const char *id = wanted.entries[i]->key;
        if (!fb_map_find(&listed, id))
            fb_fail_check(check, "retest-%.*s.json is missing", (int)strcspn(id, "-"), id);
    }
    json_array_foreach (acceptance->retests, index, retest)
        if (fb_json_get_count(retest, "launches_on_file") < fb_json_get_count(retest, "launches"))
            fb_fail_check(check, "retest-%d has only %d of its %d launches",
                          (int)fb_json_get_count(retest, "number"),
                          (int)fb_json_get_count(retest, "launches_on_file"),
                          (int)fb_json_get_count(retest, "launches"));
    if (!check->passed)
        fb_add_remedy(check, "Give the whole folder. If the file is lost, repeat the 'fabricbench "
                             "run' in a new folder");
}
