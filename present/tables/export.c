/* No row can be written before every file is read, because a fuller copy of its run may follow. So
 * the rows wait in a temporary file, and memory holds only the latest of each open run. */
#include "present/tables/export.h"

#include "base/escape.h"
#include "base/files.h"
#include "present/tables/log_rows.h"
#include "records/csv.h"
#include "results/read/duplicate_runs.h"

#include <errno.h>
#include <string.h>
#include <unistd.h>

enum { MOST_HELD_BYTES = 1 << 16 };

/* Some rows of one run, in the temporary file. */
typedef struct extent {
    off_t offset;
    size_t length;
} extent;

typedef struct held_run {
    json_t *record;
    fb_log_rows *log_rows; /* once a point shows that the run is a log's */
    fb_text rows;
    extent *extents;
    size_t extent_count, marked;
    char status[32], time[32];
    bool dropped, packed; /* see log_rows.h */
} held_run;

typedef struct exporter {
    held_run *runs;
    size_t count, stored; /* runs below `stored` have all their rows in `store` */
    FILE *store;
    off_t store_size;
    fb_log_templates templates;
    char *path;
} exporter;

static void store_held(exporter *e, held_run *run)
{
    if (!run->rows.length)
        return;
    fwrite(run->rows.data, 1, run->rows.length, e->store);
    FB_PUSH(run->extents, run->extent_count, (extent){e->store_size, run->rows.length});
    e->store_size += (off_t)run->rows.length;
    run->rows.length = 0;
}

static void close_run(exporter *e, held_run *run)
{
    store_held(e, run);
    fb_text_free(&run->rows);
    json_decref(run->record);
    fb_log_rows_delete(run->log_rows);
    run->record = NULL;
    run->log_rows = NULL;
}

static void store_rows(exporter *e)
{
    for (; e->stored < e->count; e->stored++)
        close_run(e, &e->runs[e->stored]);
}

static size_t on_run(void *state, json_t *record, const char *path)
{
    exporter *e = state;
    if (!e->path || strcmp(e->path, path) != 0) {
        store_rows(e);
        free(e->path);
        e->path = fb_copy(path);
    }
    FB_PUSH(e->runs, e->count, (held_run){.record = json_incref(record), .status = "incomplete"});
    FB_SET_TEXT(e->runs[e->count - 1].time, fb_json_get(record, "time"));
    return e->count - 1;
}

static void on_point(void *state, size_t run, const fb_parsed_point *point, json_t *record)
{
    held_run *held = &((exporter *)state)->runs[run];
    if (!record && !held->log_rows)
        held->log_rows = fb_log_rows_new(held->record, &((exporter *)state)->templates);
    held->packed = !record;
    if (record)
        fb_csv_row(&held->rows, held->record, record);
    else
        fb_log_rows_add(held->log_rows, point, &held->rows);
    if (held->rows.length > MOST_HELD_BYTES)
        store_held(state, held);
    held->marked += point->unsteady || point->disturbed;
}

static void on_other(void *state, size_t run, json_t *record)
{
    if (run != FB_NO_RUN && !strcmp(fb_json_get(record, "type"), "stopped") &&
        !strcmp(((exporter *)state)->runs[run].status, "incomplete"))
        FB_SET_TEXT(((exporter *)state)->runs[run].status, "stopped");
    if (run == FB_NO_RUN || !fb_sets_status(record))
        return;
    held_run *held = &((exporter *)state)->runs[run];
    FB_SET_TEXT(held->status, fb_json_get(record, "status"));
    /* In a log, nothing follows a run's end. */
    if (held->log_rows)
        close_run(state, held);
}

static bool drop_run(void *state, size_t run)
{
    ((exporter *)state)->runs[run].dropped = true;
    return true;
}

static bool write_extent(FILE *store, extent rows, bool packed, const fb_text *ending, FILE *out)
{
    FB_AUTO_FREE char *text = fb_resize(NULL, rows.length, 1);
    if (pread(fileno(store), text, rows.length, rows.offset) != (ssize_t)rows.length)
        return false;
    if (packed) {
        FB_AUTO(fb_text) whole = {0};
        fb_log_rows_unpack(text, rows.length, ending, &whole);
        fwrite_unlocked(whole.data, 1, whole.length, out);
        return true;
    }
    for (char *at = text, *end; (end = memchr(at, '\n', rows.length - (size_t)(at - text)));
         at = end + 1) {
        fwrite_unlocked(at, 1, (size_t)(end - at), out);
        fwrite_unlocked(ending->data, 1, ending->length, out);
    }
    return true;
}

static bool write_rows(const exporter *e, FILE *out)
{
    FB_AUTO(fb_text) heading = {0};
    size_t marked = 0;
    fb_csv_heading(&heading);
    if (e->count)
        fprintf(out, "%.*s,status,time\n", (int)heading.length - 1, heading.data);
    for (size_t r = 0; r < e->count; r++) {
        const held_run *run = &e->runs[r];
        FB_AUTO(fb_text) ending = {0};
        fb_text_add(&ending, ",");
        fb_escape_csv(&ending, run->status);
        fb_text_add(&ending, ",");
        fb_escape_csv(&ending, run->time);
        fb_text_add(&ending, "\n");
        marked += run->dropped ? 0 : run->marked;
        for (size_t i = 0; i < run->extent_count && !run->dropped; i++)
            if (!write_extent(e->store, run->extents[i], run->packed, &ending, out))
                return false;
    }
    if (marked)
        fb_warn("%zu rows are marked unsteady or disturbed, which only the JSON records show",
                marked);
    return true;
}

fb_status fb_export_csv(const fb_strings *paths, FILE *out, fb_error *error)
{
    FB_AUTO(fb_scratch) scratch = {0};
    FB_TRY(fb_scratch_open(&scratch, error));
    FB_AUTO_FREE char *name = fb_format("%s/rows", scratch.path);
    exporter e = {.store = fopen(name, "w+e")};
    if (!e.store)
        return fb_fail(error, FB_ERROR, "cannot write %s: %s; set TMPDIR", name, strerror(errno));
    fb_status status = fb_read_without_copies(
        paths, &(fb_sink){&e, on_run, on_point, on_other, .wants_records = true}, drop_run, error);
    store_rows(&e);
    if (fflush(e.store) != 0 || ferror(e.store) || !write_rows(&e, out))
        status = fb_fail(error, FB_ERROR, "cannot write %s: %s; set TMPDIR", name, strerror(errno));
    fclose(e.store);
    for (size_t i = 0; i < e.count; i++)
        free(e.runs[i].extents);
    free(e.runs);
    fb_log_templates_free(&e.templates);
    free(e.path);
    return status;
}
