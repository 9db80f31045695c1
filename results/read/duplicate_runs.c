/* A run with a time is known by its run record. Without one, ids may be reused, so it is a copy
 * only if the records that follow are the same too, as far as the shorter goes. */
#include "results/read/duplicate_runs.h"

#include "base/alloc.h"
#include "base/map.h"

#include <inttypes.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* Other tools print two decimals, so short logs of different launches can be the same. */
enum { FEWEST_IMPORTED_RECORDS = 12 };

typedef struct fb_seen_run {
    const char *path;
    char *id;
    char *ends; /* of perftest: its own queue pair, a line ending, and the other end's; or NULL */
    uint64_t identity, digest;
    uint32_t *digests; /* for a run with no time: the digest after each record */
    size_t records;
    bool timed, imported, ended_well;
    struct fb_seen_run *next; /* an earlier run with this identity */
} seen_run;

static uint64_t combine(uint64_t a, uint64_t b)
{
    /* A word at a time, since it is done for every number of every point. */
    uint64_t mixed = ((a + 0x9e3779b97f4a7c15U) ^ b) * 0xbf58476d1ce4e5b9U;
    return mixed ^ mixed >> 29;
}

static uint64_t hash_record(json_t *value);

static uint64_t hash_member(const char *key, json_t *member)
{
    return combine(fb_hash(key, strlen(key)), combine(0, hash_record(member)));
}

/* The order of an object's members makes no difference. */
static uint64_t hash_record(json_t *value)
{
    uint64_t hash = json_typeof(value);
    double number = json_number_value(value);
    const char *key;
    json_t *member;
    if (json_is_string(value))
        return fb_hash(json_string_value(value), json_string_length(value));
    if (json_is_number(value))
        return combine(hash, fb_hash(&number, sizeof number) + (uint64_t)json_integer_value(value));
    for (size_t i = 0; i < json_array_size(value); i++)
        hash = combine(hash, hash_record(json_array_get(value, i)));
    json_object_foreach (value, key, member)
        hash += hash_member(key, member);
    return hash;
}

/* A log can have millions of points, so its runs keep a digest for only every so many. */
static size_t records_per_digest(const seen_run *run)
{
    return run->imported ? FEWEST_IMPORTED_RECORDS : 1;
}

static void add_record(seen_run *run, uint64_t hash)
{
    size_t kept = run->records++ / records_per_digest(run);
    run->digest = combine(run->digest, hash);
    if (!run->timed && run->records % records_per_digest(run) == 0)
        FB_PUSH(run->digests, kept, (uint32_t)run->digest);
}

static bool are_copies(const seen_run *a, const seen_run *b)
{
    size_t shared = FB_MIN(a->records, b->records) / records_per_digest(a);
    if (a->records == b->records && a->digest != b->digest)
        return false;

    return !a->digests || !b->digests || a->digests[shared - 1] == b->digests[shared - 1];
}

uint64_t fb_see_run(fb_seen_runs *seen, json_t *record, const char *path)
{
    bool imported = json_object_get(record, "imported");
    const char *key, *ends = fb_json_get(record, "queue_pairs");
    uint64_t hashes[2] = {0};
    json_t *member;
    json_object_foreach (record, key, member)
        hashes[!strcmp(key, "run") || !strcmp(key, "time") || !strcmp(key, "queue_pairs")] +=
            hash_member(key, member);
    FB_PUSH(seen->runs, seen->count,
            (seen_run){.path = path,
                       .id = fb_copy(fb_json_get(record, "run")),
                       .ends = strchr(ends, '\n') ? fb_copy(ends) : NULL,
                       .identity = hashes[0] + hashes[1],
                       .timed = *fb_json_get(record, "time") && !imported,
                       .imported = imported});
    return hashes[0];
}

void fb_see_point(fb_seen_runs *seen, size_t run, const fb_parsed_point *point)
{
    uint64_t words[FB_NUMBER_COUNT], hash = point->validated;
    memcpy(words, point->numbers, sizeof words);
    for (int i = 0; i < FB_NUMBER_COUNT; i++)
        if (!isnan(point->numbers[i]))
            hash = combine(hash + (uint64_t)i, words[i]);
    add_record(&seen->runs[run], hash);
}

void fb_see_round(fb_seen_runs *seen, size_t run, const fb_parsed_round *round)
{
    add_record(&seen->runs[run],
               fb_hash(round->arrays[FB_ROUND_MEDIANS], (size_t)round->ends * sizeof(float)));
}

void fb_see_record(fb_seen_runs *seen, size_t run, json_t *record)
{
    seen->runs[run].ended_well |= !strcmp(fb_json_get(record, "status"), "ok");
    add_record(&seen->runs[run], hash_record(record));
}

static seen_run **list_of(fb_map *identities, uint64_t identity)
{
    char key[24];
    snprintf(key, sizeof key, "%" PRIx64, identity);
    return (seen_run **)&fb_map_at(identities, key)->pointer;
}

/* Where the earlier copy of `run` is kept, or else the empty place at the end of its list. */
static seen_run **find_copy(fb_map *identities, const seen_run *run)
{
    /* The first of an identity is kept apart, so that a copy with no further record finds it. */
    seen_run **link = list_of(identities, run->identity);
    if (!*link || are_copies(*link, run))
        return link;
    link = list_of(identities, combine(run->identity, run->digests ? run->digests[0] : 0));
    while (*link && !are_copies(*link, run))
        link = &(*link)->next;
    return link;
}

/* The one of `run` and an earlier copy that gives way, or NULL. */
static seen_run *settle_copies(fb_map *identities, seen_run *run)
{
    if (run->imported && run->records < FEWEST_IMPORTED_RECORDS)
        return NULL;
    seen_run **link = find_copy(identities, run), *earlier = *link;
    if (earlier && run->records <= earlier->records) {
        fb_warn("%s: run %s has been read already; it counts once", run->path, run->id);
        return run;
    }
    if (earlier) {
        fb_warn("%s: run %s is a partial copy of that in %s, which counts in its place",
                earlier->path, run->id, run->path);
        run->next = earlier->next;
    }
    *link = run;
    return earlier;
}

/* The same for a server and its client, which print one launch. A failure at either end counts. */
static seen_run *settle_ends(fb_map *waiting, seen_run *run)
{
    const char *far = strchr(run->ends, '\n') + 1;
    FB_AUTO_FREE char *mirrored = fb_format("%s\n%.*s", far, (int)(far - 1 - run->ends), run->ends);
    fb_entry *entry = fb_map_at(waiting, mirrored);
    seen_run *other = entry->pointer;
    entry->pointer = NULL;
    if (!other) {
        fb_map_at(waiting, run->ends)->pointer = run;
        return NULL;
    }
    bool gives_way =
        run->ended_well != other->ended_well ? run->ended_well : run->records <= other->records;
    seen_run *dropped = gives_way ? run : other, *kept = gives_way ? other : run;
    fb_warn("%s: run %s is the other end of %s in %s; the launch counts once", dropped->path,
            dropped->id, kept->id, kept->path);
    return dropped;
}

bool *fb_find_duplicates(fb_seen_runs *seen)
{
    FB_AUTO(fb_map) identities = {0}, waiting = {0};
    bool *duplicates = fb_alloc(seen->count, sizeof *duplicates);
    for (size_t i = 0; i < seen->count; i++) {
        const seen_run *dropped = settle_copies(&identities, &seen->runs[i]);
        if (!dropped && seen->runs[i].ends)
            dropped = settle_ends(&waiting, &seen->runs[i]);
        if (dropped)
            duplicates[dropped - seen->runs] = true;
    }
    for (size_t i = 0; i < seen->count; i++) {
        free(seen->runs[i].id);
        free(seen->runs[i].ends);
        free(seen->runs[i].digests);
    }
    free(seen->runs);
    *seen = (fb_seen_runs){0};
    return duplicates;
}
