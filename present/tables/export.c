/* The columns are those of records/csv.c, and then the status and the time. A point's own cells
 * wait as text until every file is read, since a fuller copy of its run or a retest may follow. */
#include "present/tables/export.h"

#include "base/escape.h"
#include "records/csv.h"
#include "results/model/results.h"

#include <string.h>

typedef struct held_run {
    fb_text rows; /* a string for each, which ends in the cells of its `src` and `dst` */
    size_t marked;
    const fb_run *run; /* NULL for a copy */
} held_run;

typedef struct exporter {
    held_run *runs; /* by their `number` */
    size_t count;
} exporter;

/* A log has millions of rows, and most of their cells are empty. This leaves the text unended. */
static inline void add_comma(fb_text *row)
{
    if (row->length + 1 < row->capacity)
        row->data[row->length++] = ',';
    else
        fb_text_add_bytes(row, ",", 1);
}

static inline void add_cell(fb_text *row, const char *text)
{
    const char *end = text;
    while ((*end >= 'A' && *end <= 'z') || (*end >= '.' && *end <= ':'))
        end++;
    add_comma(row);
    if (*end)
        fb_escape_csv(row, text);
    else if (*text)
        fb_text_add_bytes(row, text, (size_t)(end - text));
}

/* Most figures of a log have two decimals at most, and printf would take most of the time. */
static void add_digits(fb_text *row, double value)
{
    char digits[32], *end = digits + sizeof digits, *at = end;
    double hundredths = round(100 * value);
    if (value >= 0 && value < 1e12 && hundredths / 100 == value) {
        for (uint64_t rest = (uint64_t)hundredths; rest || end - at < 4; rest /= 10) {
            if (end - at == 2)
                *--at = '.';
            *--at = (char)('0' + rest % 10);
        }
        while (end[-1] == '0')
            end--;
        end -= end[-1] == '.';
    } else {
        at = digits;
        end = at + snprintf(at, sizeof digits, "%.15g", value);
    }

    fb_text_add_bytes(row, at, (size_t)(end - at));
}

static inline void add_number(fb_text *row, double value)
{
    add_comma(row);
    if (!isnan(value))
        add_digits(row, value);
}

static void take_point(void *state, const fb_run *run, const fb_parsed_point *point)
{
    static const int figures[] = {FB_MEAN, FB_MEDIAN, FB_LOW,      FB_HIGH,     FB_P50,
                                  FB_P90,  FB_P99,    FB_RANK_MIN, FB_RANK_MAX, FB_ITERATIONS};
    exporter *e = state;
    while (e->count <= run->number)
        FB_PUSH(e->runs, e->count, (held_run){0});
    fb_text *row = &e->runs[run->number].rows;
    const char *transport = point->strings[FB_TRANSPORT];
    add_number(row, point->numbers[FB_SIZE]);
    add_cell(row, point->strings[FB_METRIC]);
    add_cell(row, point->strings[FB_UNIT]);
    for (size_t i = 0; i < FB_COUNT(figures); i++)
        add_number(row, point->numbers[figures[i]]);
    add_cell(row, point->converged ? "true" : point->has_converged ? "false" : "");
    add_cell(row, point->validated ? "true" : "false");
    add_number(row, point->numbers[FB_FLOOR]);
    add_cell(row, *transport ? transport : run->setup->transport.used);
    add_cell(row, point->strings[FB_PROTOCOL]);
    add_cell(row, point->staged ? "true" : "");
    add_cell(row, point->loopback ? "true" : "");
    add_cell(row, point->strings[FB_SRC]);
    add_cell(row, point->strings[FB_DST]);
    fb_text_add_bytes(row, "", 1);
    e->runs[run->number].marked += point->unsteady || point->disturbed;
}

static void add_fields(fb_text *row, fb_fields fields)
{
    FB_AUTO(fb_text) text = {0};
    fb_show_fields(&text, fields);
    add_cell(row, fb_text_get(&text));
}

/* The cells that a setup gives, before and after those of a point. */
typedef struct frame {
    fb_text before, after;
} frame;

static const frame *frame_of(fb_map *frames, const fb_run_setup *setup)
{
    char key[24];
    snprintf(key, sizeof key, "%p", (const void *)setup);
    fb_entry *entry = fb_map_at(frames, key);
    if (entry->pointer)
        return entry->pointer;
    frame *f = entry->pointer = fb_alloc(1, sizeof *f);
    add_cell(&f->before, setup->benchmark);
    add_cell(&f->before, setup->api);
    add_number(&f->before, (double)setup->ranks);
    add_cell(&f->after, setup->origin == FB_SIMULATED ? "true" : "");
    add_cell(&f->after, setup->stack.mpi);
    add_cell(&f->after, setup->stack.ucx);
    add_fields(&f->after, setup->labels);
    add_fields(&f->after, setup->params);
    return f;
}

static bool is_superseded(const fb_run *run, const char *row)
{
    if (!run->superseded_hosts.count)
        return false;
    const char *dst = strrchr(row, ','), *src = memrchr(row, ',', (size_t)(dst - row));
    FB_AUTO_FREE char *sender = fb_format("%.*s", (int)(dst - src - 1), src + 1);
    return fb_strings_find(&run->superseded_hosts, sender) >= 0 ||
           fb_strings_find(&run->superseded_hosts, dst + 1) >= 0;
}

static fb_text ending_of(const frame *f, const char *status, const char *time)
{
    fb_text ending = {0};
    fb_text_add_bytes(&ending, f->after.data, f->after.length);
    add_cell(&ending, status);
    add_cell(&ending, time);
    fb_text_add_bytes(&ending, "\n", 1);
    return ending;
}

static void write_run(const held_run *held, const frame *f, FILE *out)
{
    const fb_run *run = held->run;
    FB_AUTO(fb_text) start = {0}, usual = ending_of(f, fb_standing_of(run), run->time),
                     superseded = ending_of(f, "superseded", run->time);
    add_cell(&start, run->id);
    fb_text_add_bytes(&start, f->before.data, f->before.length);
    for (const char *row = held->rows.data; row < held->rows.data + held->rows.length;) {
        const fb_text *ending = is_superseded(run, row) ? &superseded : &usual;
        size_t length = strlen(row);
        fwrite_unlocked(start.data + 1, 1, start.length - 1, out); /* with no comma before it */
        fwrite_unlocked(row, 1, length, out);
        fwrite_unlocked(ending->data, 1, ending->length, out);
        row += length + 1;
    }
}

static void write_rows(exporter *e, const fb_results *results, FILE *out)
{
    FB_AUTO(fb_text) heading = {0};
    FB_AUTO(fb_map) frames = {0};
    size_t marked = 0;
    /* What is left of a sweep takes the place of the whole. */
    for (size_t i = 0; i < results->superseded_count + results->run_count; i++) {
        const fb_run *run = i < results->superseded_count
                                ? &results->superseded[i]
                                : &results->runs[i - results->superseded_count];
        if (run->number < e->count)
            e->runs[run->number].run = run;
    }
    fb_csv_heading(&heading);
    fprintf(out, "%.*s,status,time\n", (int)heading.length - 1, heading.data);
    for (const held_run *held = e->runs; held && held < e->runs + e->count; held++) {
        if (!held->run || !held->rows.length)
            continue;
        write_run(held, frame_of(&frames, held->run->setup), out);
        marked += held->marked;
    }
    for (size_t i = 0; i < frames.count; i++) {
        frame *f = frames.entries[i]->pointer;
        fb_text_free(&f->before);
        fb_text_free(&f->after);
        free(f);
    }
    if (marked)
        fb_warn("%zu rows are marked unsteady or disturbed, which only the JSON records show",
                marked);
}

fb_status fb_export_csv(const fb_strings *paths, FILE *out, fb_error *error)
{
    FB_AUTO(fb_results) results = {0};
    exporter e = {0};
    fb_status status = fb_results_list(&results, paths, take_point, &e, error);
    if (!status)
        write_rows(&e, &results, out);
    for (size_t i = 0; i < e.count; i++)
        fb_text_free(&e.runs[i].rows);
    free(e.runs);
    return status;
}
