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

typedef struct seen_run {
    size_t number; /* the sink's */
    const char *path;
    char *id;
    uint64_t identity, digest;
    uint32_t *digests; /* for a run with no time: the digest after each record */
    size_t records;
    bool timed, imported;
    size_t next; /* 1 + the place of an earlier run with this identity, or 0 */
} seen_run;

typedef struct copy_filter {
    const fb_sink *sink;
    fb_drop_run *drop;
    seen_run *runs;
    size_t count, settled;
    fb_map paths, identities;
} copy_filter;

static uint64_t combine(uint64_t a, uint64_t b)
{
    /* A word at a time, since it is done for every number of every point. */
    uint64_t mixed = ((a + 0x9e3779b97f4a7c15U) ^ b) * 0xbf58476d1ce4e5b9U;
    return mixed ^ mixed >> 29;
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
        hash += combine(fb_hash(key, strlen(key)), combine(0, hash_record(member)));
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

/* Where the earlier copy of `run` is kept, or else the empty place at the end of its list. */
static size_t *find_copy(copy_filter *filter, const seen_run *run)
{
    char key[24];
    /* The first of an identity is kept apart, so that a copy with no further record finds it. */
    snprintf(key, sizeof key, "%" PRIx64, run->identity);
    size_t *link = &fb_map_at(&filter->identities, key)->number;
    if (!*link || are_copies(&filter->runs[*link - 1], run))
        return link;
    snprintf(key, sizeof key, "%" PRIx64,
             combine(run->identity, run->digests ? run->digests[0] : 0));
    link = &fb_map_at(&filter->identities, key)->number;
    while (*link && !are_copies(&filter->runs[*link - 1], run))
        link = &filter->runs[*link - 1].next;
    return link;
}

static void settle(copy_filter *filter, seen_run *run)
{
    if (run->imported && run->records < FEWEST_IMPORTED_RECORDS)
        return;
    size_t *link = find_copy(filter, run);
    const seen_run *earlier = *link ? &filter->runs[*link - 1] : NULL;
    if (earlier && run->records > earlier->records &&
        filter->drop(filter->sink->state, earlier->number)) {
        fb_warn("%s: run %s is a partial copy of that in %s, which counts in its place",
                earlier->path, run->id, run->path);
        run->next = earlier->next;
    } else if (earlier) {
        fb_warn("%s: run %s has been read already; it counts once", run->path, run->id);
        filter->drop(filter->sink->state, run->number);
        return;
    }
    *link = (size_t)(run - filter->runs) + 1;
}

static void settle_all(copy_filter *filter)
{
    while (filter->settled < filter->count)
        settle(filter, &filter->runs[filter->settled++]);
}

static size_t on_run(void *state, json_t *record, const char *path)
{
    copy_filter *filter = state;
    seen_run run = {.path = fb_map_at(&filter->paths, path)->key,
                    .id = fb_copy(fb_json_get(record, "run")),
                    .identity = hash_record(record),
                    .timed = *fb_json_get(record, "time") && !json_object_get(record, "imported"),
                    .imported = json_object_get(record, "imported")};
    if (filter->count && filter->runs[filter->count - 1].path != run.path)
        settle_all(filter);
    run.number = filter->sink->run(filter->sink->state, record, path);
    FB_PUSH(filter->runs, filter->count, run);
    return filter->count - 1;
}

static void on_point(void *state, size_t run, const fb_parsed_point *point, json_t *record)
{
    copy_filter *filter = state;
    uint64_t words[FB_NUMBER_COUNT], hash = point->validated;
    memcpy(words, point->numbers, sizeof words);
    for (int i = 0; i < FB_NUMBER_COUNT; i++)
        if (!isnan(point->numbers[i]))
            hash = combine(hash + (uint64_t)i, words[i]);
    add_record(&filter->runs[run], hash);
    filter->sink->point(filter->sink->state, filter->runs[run].number, point, record);
}

static void on_other(void *state, size_t run, json_t *record)
{
    copy_filter *filter = state;
    if (run != FB_NO_RUN)
        add_record(&filter->runs[run], hash_record(record));
    filter->sink->other(filter->sink->state, run == FB_NO_RUN ? run : filter->runs[run].number,
                        record);
}

static void on_round(void *state, size_t run, fb_parsed_round *round)
{
    copy_filter *filter = state;
    add_record(&filter->runs[run],
               fb_hash(round->arrays[FB_ROUND_MEDIANS], (size_t)round->ends * sizeof(float)));
    if (filter->sink->round)
        filter->sink->round(filter->sink->state, filter->runs[run].number, round);
    else
        fb_pass_round_as_points(filter->sink, filter->runs[run].number, round);
}

static void on_file(void *state, const char *path)
{
    const fb_sink *sink = ((copy_filter *)state)->sink;
    if (sink->file)
        sink->file(sink->state, path);
}

fb_status fb_read_without_copies(const fb_strings *paths, const fb_sink *sink, fb_drop_run *drop,
                                 fb_error *error)
{
    copy_filter filter = {.sink = sink, .drop = drop};
    fb_status status = fb_read_paths(
        paths,
        &(fb_sink){&filter, on_run, on_point, on_other, sink->wants_records, on_round, on_file},
        error);
    settle_all(&filter);
    for (size_t i = 0; i < filter.count; i++) {
        free(filter.runs[i].id);
        free(filter.runs[i].digests);
    }
    free(filter.runs);
    fb_map_free(&filter.paths);
    fb_map_free(&filter.identities);
    return status;
}
