#include "results/model/machines.h"

#include <string.h>

typedef struct finder {
    fb_machines *machines;
    fb_name_key *key_of;
    const void *state;
    fb_map reported; /* the keys of all host names */
    fb_map firsts;   /* by folder and host name: the first run's record */
} finder;

const char *fb_machine_of(const fb_machines *machines, const char *key)
{
    const fb_entry *entry = fb_map_find(&machines->joined, key);
    while (entry && entry->pointer)
        entry = entry->pointer;
    return entry ? entry->key : key;
}

static void join(fb_machines *machines, const char *a, const char *b)
{
    fb_entry *first = fb_map_at(&machines->joined, fb_machine_of(machines, a)),
             *second = fb_map_at(&machines->joined, fb_machine_of(machines, b));
    if (first != second)
        second->pointer = first;
}

static const char *item_of(const json_t *run, const char *list, size_t index)
{
    const char *text = json_string_value(json_array_get(json_object_get(run, list), index));
    return text ? text : "";
}

/* Of a run on one host, or "". */
static const char *label_of(const json_t *run)
{
    return json_array_size(json_object_get(run, "hosts")) == 1
               ? fb_json_get(json_object_get(run, "labels"), "node")
               : "";
}

static bool both_differ(const char *a, const char *b)
{
    return *a && *b && strcmp(a, b) != 0;
}

/* Another boot id under one host name is mostly a reboot, but not where one folder's launches
 * reached the two under different names. */
static void note_host(finder *f, const fb_run *run, const char *host)
{
    fb_map_add(&f->reported, host);
    if (!*label_of(run->record))
        return;
    FB_AUTO_FREE char *place =
        fb_format("%.*s %s", (int)(basename(run->path) - run->path), run->path, host);
    fb_entry *first = fb_map_at(&f->firsts, place);
    first->pointer = first->pointer ? first->pointer : run->record;
    if (both_differ(label_of(first->pointer), label_of(run->record)) &&
        both_differ(item_of(first->pointer, "machines", 0), item_of(run->record, "machines", 0)))
        fb_map_add(&f->machines->namesakes, host);
}

static void join_names(finder *f, const json_t *run, const char *host, const char *boot_id)
{
    FB_AUTO_FREE char *label = f->key_of(f->state, label_of(run)),
                      *boot = fb_format("boot %s", boot_id);
    bool is_shared = fb_map_find(&f->machines->namesakes, host);
    const char *name = is_shared ? label : host;
    if (*name && *boot_id)
        join(f->machines, name, boot);
    /* A name stays with the machine that reports it, or else with the first that it reached. */
    if (!is_shared && *label && fb_map_add(&f->reported, label))
        join(f->machines, host, label);
}

void fb_find_machines(fb_machines *machines, const fb_results *results, fb_name_key *key_of,
                      const void *state)
{
    finder f = {.machines = machines, .key_of = key_of, .state = state};
    for (int pass = 0; pass < 2; pass++) {
        for (size_t r = 0; r < results->run_count; r++) {
            const fb_run *run = &results->runs[r];
            for (size_t i = 0; *item_of(run->record, "hosts", i); i++) {
                FB_AUTO_FREE char *host = key_of(state, item_of(run->record, "hosts", i));
                if (pass)
                    join_names(&f, run->record, host, item_of(run->record, "machines", i));
                else
                    note_host(&f, run, host);
            }
        }
    }
    fb_map_free(&f.reported);
    fb_map_free(&f.firsts);
}

void fb_machines_free(fb_machines *machines)
{
    fb_map_free(&machines->joined);
    fb_map_free(&machines->namesakes);
}
