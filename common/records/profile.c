#include "records/profile.h"

#include "base/lines.h"
#include "records/record.h"

#include <dirent.h>
#include <math.h>
#include <string.h>

const fb_metric fb_wall_time_metric = {.name = "wall_time", .unit = "sec"},
                fb_mpi_time_metric = {.name = "mpi_time", .unit = "sec"},
                fb_figure_metric = {.name = "figure", .unit = "its own unit"},
                fb_score_metric = {
                    .name = "score", .unit = "its own unit", .higher_is_better = true};

json_t *fb_program_point(const char *run, const fb_metric *metric, double value,
                         const json_t *transport)
{
    return json_pack("{ss,ss,sn,ss,ss,sf,sb,sO*}", "type", "point", "run", run, "size", "metric",
                     metric->name, "unit", metric->unit, "mean", value, "validated", false,
                     "transport", transport);
}

static json_t *call_json(const fb_call_total *c)
{
    json_t *call =
        json_pack("{ss,so,ss,sI,sI,sf}", "call", c->call, "up_to",
                  c->range_end == FB_NO_SIZE ? json_null() : json_integer(c->range_end), "peers",
                  fb_choice_name(FB_CHOICES(FB_PEERS), (int)c->peers).text, "calls",
                  (json_int_t)c->calls, "bytes", (json_int_t)c->bytes, "seconds", c->seconds);
    fb_json_put_real(call, "in_flight", c->in_flight > 0 ? c->in_flight : NAN);
    return call;
}

json_t *fb_profile_record(const char *run, const fb_profile *p)
{
    json_t *record = fb_record_new("profile", run), *calls = json_array(), *carriers = json_array();
    for (size_t i = 0; i < p->call_count; i++)
        json_array_append_new(calls, call_json(&p->calls[i]));
    for (const fb_carrier *c = p->carriers; c && c < p->carriers + p->carrier_count; c++)
        json_array_append_new(carriers,
                              json_pack("{ss,so,sI}", "transport", c->transport, "device",
                                        fb_json_string(c->device), "bytes", (json_int_t)c->bytes));
    fb_json_put(record, "program", p->program);
    fb_json_put(record, "component", p->component);
    fb_json_put_count(record, "ranks", p->ranks);
    fb_json_put_count(record, "nodes", p->nodes);
    fb_json_put_real(record, "seconds", p->seconds);
    fb_json_put_real(record, "mpi_seconds", p->mpi_seconds);
    fb_json_put_real(record, "most_outside", p->most_outside);
    fb_json_put_count(record, "rdma_nodes", p->rdma_nodes);
    fb_json_put(record, "link_layer", p->link_layer);
    json_object_set_new(record, "carriers", carriers);
    json_object_set_new(record, "calls", calls);
    return record;
}

/* Takes away what only a record in a file needs. */
static json_t *bare(json_t *record)
{
    json_object_del(record, "type");
    json_object_del(record, "run");
    return record;
}

json_t *fb_profile_json(const fb_profile *p)
{
    json_t *all = bare(fb_profile_record("", p)), *patterns = json_array();
    for (size_t i = 0; i < p->pattern_count; i++)
        json_array_append_new(patterns, bare(fb_pattern_record("", &p->patterns[i])));
    json_object_set_new(all, "patterns", patterns);
    return all;
}

static double amount(const json_t *record, const char *key)
{
    return fmax(fb_json_get_real(record, key), 0);
}

static void take_lists(fb_profile *p, const json_t *record)
{
    json_t *each;
    size_t i;
    json_array_foreach (json_object_get(record, "calls"), i, each) {
        int peers = fb_choice_index(FB_CHOICES(FB_PEERS), fb_json_get(each, "peers"));
        fb_call_total call = {.range_end = json_is_number(json_object_get(each, "up_to"))
                                               ? FB_MAX(fb_json_get_count(each, "up_to"), 0)
                                               : FB_NO_SIZE,
                              .peers = (fb_peers)FB_MAX(peers, 0),
                              .calls = fb_json_get_count(each, "calls"),
                              .bytes = fb_json_get_count(each, "bytes"),
                              .seconds = amount(each, "seconds"),
                              .in_flight = amount(each, "in_flight")};
        FB_SET_TEXT(call.call, fb_json_get(each, "call"));
        FB_PUSH(p->calls, p->call_count, call);
    }
    json_array_foreach (json_object_get(record, "carriers"), i, each) {
        fb_carrier carrier = {.bytes = amount(each, "bytes")};
        FB_SET_TEXT(carrier.transport, fb_json_get(each, "transport"));
        FB_SET_TEXT(carrier.device, fb_json_get(each, "device"));
        FB_PUSH(p->carriers, p->carrier_count, carrier);
    }
}

bool fb_profile_from_records(fb_profile *p, const json_t *records)
{
    const json_t *record, *found = NULL;
    size_t i;
    *p = (fb_profile){0};
    json_array_foreach (records, i, record) {
        if (!strcmp(fb_json_get(record, "type"), "pattern"))
            FB_PUSH(p->patterns, p->pattern_count, fb_pattern_from_record(record));
        else if (!strcmp(fb_json_get(record, "type"), "profile"))
            found = record;
    }
    FB_SET_TEXT(p->program, fb_json_get(found, "program"));
    FB_SET_TEXT(p->component, fb_json_get(found, "component"));
    FB_SET_TEXT(p->link_layer, fb_json_get(found, "link_layer"));
    p->ranks = FB_CLAMP(fb_json_get_count(found, "ranks"), 1, 1 << 24);
    p->nodes = FB_CLAMP(fb_json_get_count(found, "nodes"), 1, p->ranks);
    p->rdma_nodes = fb_json_get_count(found, "rdma_nodes");
    p->seconds = amount(found, "seconds");
    p->mpi_seconds = amount(found, "mpi_seconds");
    p->most_outside = amount(found, "most_outside");
    take_lists(p, found);
    fb_profile_sort(p);
    return found != NULL;
}

static int longest_call_first(const void *a, const void *b)
{
    return FB_ORDER(((const fb_call_total *)b)->seconds, ((const fb_call_total *)a)->seconds);
}

static int longest_pattern_first(const void *a, const void *b)
{
    return FB_ORDER(((const fb_call_pattern *)b)->seconds, ((const fb_call_pattern *)a)->seconds);
}

static int most_bytes_first(const void *a, const void *b)
{
    return FB_ORDER(((const fb_carrier *)b)->bytes, ((const fb_carrier *)a)->bytes);
}

void fb_profile_sort(fb_profile *p)
{
    fb_sort(p->calls, p->call_count, sizeof *p->calls, longest_call_first);
    fb_sort(p->patterns, p->pattern_count, sizeof *p->patterns, longest_pattern_first);
    fb_sort(p->carriers, p->carrier_count, sizeof *p->carriers, most_bytes_first);
}

static int is_profile_file(const struct dirent *entry)
{
    return fb_starts_with(entry->d_name, "profile-") && fb_ends_with(entry->d_name, ".jsonl");
}

/* Their names begin with the time. */
fb_strings fb_list_profiles(const char *path)
{
    struct dirent **entries = NULL;
    int count = scandir(path, &entries, is_profile_file, alphasort);
    fb_strings files = {0};
    if (count < 0)
        fb_strings_add(&files, "%s", path);
    for (int i = 0; i < count; i++) {
        fb_strings_add(&files, "%s/%s", path, entries[i]->d_name);
        free(entries[i]);
    }
    free(entries);
    return files;
}

static fb_status find_latest(const char *path, char **file, fb_error *error)
{
    FB_AUTO(fb_strings) files = fb_list_profiles(path);
    FB_AUTO_FREE char *note = fb_format("%s/" FB_NOT_PROFILED, path);
    char why[512];
    if (files.count) {
        *file = fb_copy(files.items[files.count - 1]);
        return FB_OK;
    }
    return fb_fail(error, FB_USAGE, "%s holds no profile: %s", path,
                   fb_read_first_line(note, why, sizeof why)
                       ? why
                       : "one is written when a program that is linked with a shared MPI library "
                         "reaches MPI_Finalize under 'fabricbench profile'");
}

fb_status fb_read_profile_records(const char *path, json_t **records, fb_error *error)
{
    FB_AUTO_FREE char *file = NULL;
    fb_lines lines;
    fb_status status = FB_OK;
    bool has_profile = false, has_end = false;
    *records = json_array();
    FB_TRY(find_latest(path, &file, error));
    FB_TRY(fb_lines_open(&lines, file, error));
    for (char *line; !status && (line = fb_lines_next(&lines));) {
        line = fb_trim(line);
        if (!*line)
            continue;
        json_t *record = json_loads(line, 0, NULL);
        const char *type = fb_json_get(record, "type");
        if (!json_is_object(record))
            status = fb_fail(error, FB_USAGE,
                             "this is no record of a profile; name the folder that 'fabricbench "
                             "profile -o' wrote");
        if (!strcmp(type, "run"))
            json_array_clear(*records);
        has_profile |= !strcmp(type, "profile") && amount(record, "seconds") > 0;
        has_end |= !strcmp(type, "end");
        json_array_append_new(*records, record);
    }
    FB_TRY(fb_lines_close(&lines, status, error));
    if (!has_profile || !has_end)
        return fb_fail(
            error, FB_USAGE,
            "%s is no whole profile; name the folder that 'fabricbench profile -o' wrote", file);
    return FB_OK;
}

fb_status fb_read_profile(const char *path, fb_profile *profile, fb_error *error)
{
    json_auto_t *records = NULL;
    FB_TRY(fb_read_profile_records(path, &records, error));
    fb_profile_from_records(profile, records);
    return FB_OK;
}

void fb_profile_free(fb_profile *profile)
{
    free(profile->calls);
    free(profile->patterns);
    free(profile->carriers);
}
