#include "present/tables/left_out.h"

enum { MOST_LINES = 20 };

static void count(fb_map *reasons, const char *what, const fb_run *run, const char *why)
{
    FB_AUTO_FREE char *key = fb_format("of %s in %s: %s", run->setup->benchmark, run->path, why);
    fb_entry *reason = fb_map_at(reasons, key);
    reason->pointer = (void *)what;
    reason->number++;
}

static fb_strings list_left_out(const fb_results *results)
{
    FB_AUTO(fb_map) reasons = {0};
    fb_strings lines = {0};
    FB_FOR_RUNS (run, results)
        if (run->doubts)
            count(&reasons, "run", run, fb_standing_of(run));
    for (const fb_sample *s = results->samples; s && s < results->samples + results->sample_count;
         s++)
        if (s->doubts && !results->runs[s->run].doubts)
            count(&reasons, "figure", &results->runs[s->run],
                  s->doubts & FB_UNVALIDATED ? "unvalidated" : "impossible");
    for (size_t i = 0; i < FB_MIN(reasons.count, MOST_LINES); i++) {
        const fb_entry *reason = reasons.entries[i];
        fb_strings_add(&lines, "Left out: %zu %s%s %s", reason->number,
                       (const char *)reason->pointer, reason->number == 1 ? "" : "s", reason->key);
    }
    if (reasons.count > MOST_LINES)
        fb_strings_add(&lines, "%zu more are left out; 'fabricbench export' has every status",
                       reasons.count - MOST_LINES);
    for (size_t i = 0; i < FB_MIN(results->loss_count, MOST_LINES); i++)
        fb_strings_add(&lines, "Lost: %s", results->losses[i].detail);
    if (results->loss_count > MOST_LINES)
        fb_strings_add(&lines, "%zu more files have lost results",
                       results->loss_count - MOST_LINES);
    return lines;
}

void fb_write_left_out(const fb_results *results, fb_document *doc)
{
    FB_AUTO(fb_strings) lines = list_left_out(results);
    for (size_t i = 0; i < lines.count; i++)
        fb_doc_line(doc, "%s", lines.items[i]);
}

void fb_warn_of_left_out(const fb_results *results)
{
    FB_AUTO(fb_strings) lines = list_left_out(results);
    for (size_t i = 0; i < lines.count; i++)
        fb_warn("%s", lines.items[i]);
}
