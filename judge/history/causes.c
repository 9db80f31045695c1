/* What else changed when a figure moved. */
#include "base/hosts.h"

#include "judge/history/history.h"

#include <string.h>

/* Nights beyond the step's interval in which a change still counts as beside it. */
enum { MARGIN = 1 };

static void put(fb_map *facts, const char *what, const char *value)
{
    if (*value)
        fb_map_set(facts, what, "%s", value);
}

static void put_each(fb_map *facts, const char *prefix, fb_fields fields, bool by_base_name)
{
    FB_FOR_FIELDS (field, fields) {
        FB_AUTO_FREE char *what =
            fb_format("%s%s", prefix, by_base_name ? basename(field->name) : field->name);
        put(facts, what, field->value);
    }
}

static fb_map facts_of(const fb_results *results, const fb_sample *sample)
{
    const fb_run_setup *setup = results->runs[sample->run].setup;
    fb_map facts = {0};
    FB_AUTO(fb_strings) hosts = {0};
    fb_strings_add_all(&hosts, &setup->hosts);
    FB_AUTO_FREE char *list = fb_compress_hosts(&hosts);
    put(&facts, "UCX", setup->stack.ucx);
    put(&facts, "MPI", setup->stack.mpi);
    put(&facts, "NCCL", setup->stack.nccl);
    put(&facts, "CUDA driver", setup->stack.cuda_driver);
    put(&facts, "fabricbench", setup->version);
    put(&facts, "command", setup->command);
    put_each(&facts, "", setup->settings, false);
    put_each(&facts, "label ", setup->labels, false);
    put(&facts, "hosts", list);
    put(&facts, "binding", setup->binding);
    put(&facts, "transport", sample->transport);
    put(&facts, "devices", sample->devices);
    put(&facts, "protocol", *sample->sent_as ? sample->sent_as : sample->protocol);
    put_each(&facts, "build of ", setup->stack.libraries, true);
    return facts;
}

/* The night nearest to the step on which it changed, or 0 if it is the same at both ends. */
static size_t nearest_switch(const fb_map *nights, size_t count, size_t step, const char *what,
                             size_t *switches)
{
    size_t nearest = 0;
    for (size_t i = 1; i < count; i++) {
        if (!strcmp(fb_map_get(&nights[i - 1], what), fb_map_get(&nights[i], what)))
            continue;
        ++*switches;
        nearest =
            !nearest || labs((long)i - (long)step) < labs((long)nearest - (long)step) ? i : nearest;
    }
    return strcmp(fb_map_get(&nights[0], what), fb_map_get(&nights[count - 1], what)) ? nearest : 0;
}

fb_causes fb_changes_beside(const fb_results *results, const fb_track_row *row, const fb_step *step)
{
    size_t first = step->earliest - FB_MIN(step->earliest, 1 + MARGIN),
           count = FB_MIN(step->latest + MARGIN, row->count - 1) - first + 1;
    FB_AUTO_FREE fb_map *nights = fb_alloc(count, sizeof *nights);
    FB_AUTO(fb_map) all = {0};
    fb_causes causes = {0};
    bool new_version = false;
    for (size_t n = 0; n < count; n++) {
        nights[n] = facts_of(results, row->nights[first + n].sample);
        for (size_t i = 0; i < nights[n].count; i++)
            fb_map_add(&all, nights[n].entries[i]->key);
    }
    for (size_t i = 0; i < all.count; i++) {
        const char *what = all.entries[i]->key;
        size_t switches = 0,
               night = nearest_switch(nights, count, step->place - first, what, &switches);
        /* A new version has new libraries as a matter of course. */
        if (!night || (new_version && fb_starts_with(what, "build of ")))
            continue;
        new_version |= fb_list_has("UCX,MPI", what);
        FB_PUSH(causes.items, causes.count,
                (fb_cause){fb_copy(what), fb_copy(fb_map_get(&nights[night - 1], what)),
                           fb_copy(fb_map_get(&nights[night], what)),
                           row->nights[first + night].time, switches > 1});
    }
    for (size_t n = 0; n < count; n++)
        fb_map_free(&nights[n]);
    return causes;
}

void fb_causes_free(fb_causes *causes)
{
    for (size_t i = 0; i < causes->count; i++) {
        free(causes->items[i].what);
        free(causes->items[i].old);
        free(causes->items[i].new);
    }
    free(causes->items);
}
