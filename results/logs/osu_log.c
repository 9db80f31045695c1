/* OSU 5.x to 7.x. A table is a title, some `#` lines in an order that varies by version, and rows.
 */
#include "catalog/catalog.h"
#include "records/osu_table.h"
#include "results/logs/log_marks.h"
#include "results/logs/logs.h"
#include "results/points/side_metrics.h"

#include <ctype.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

/* A column fills one of a point's numbers, or is one of these. */
enum { RATE = FB_NUMBER_COUNT, CHECK, ERRORS, OTHER_TAIL, TRANSMIT_SIZE, OTHER };

/* Without blanks, which vary by version. Longer ones come before those that they start with. */
static const struct heading {
    const char *text;
    int field;
} headings[] = {
    {"size", FB_SIZE},
    {"avglatency(us)", FB_MEAN},
    {"latency(us)", FB_MEAN},
    {"bandwidth(mb/s)", FB_MEAN},
    {"bi-bandwidth(mb/s)", FB_MEAN},
    {"mb/s", FB_MEAN},
    {"overall(us)", FB_MEAN},
    {"messages/s", RATE},
    {"minlatency(us)", FB_RANK_MIN},
    {"maxlatency(us)", FB_RANK_MAX},
    {"iterations", FB_ITERATIONS},
    {"validation", CHECK},
    {"errors", ERRORS},
    {"overlap(%)", FB_OVERLAP},
    {"transmitsize", TRANSMIT_SIZE},
    {"partitions", OTHER},
};

enum { MAX_COLUMNS = 24 };

typedef struct table {
    const fb_benchmark *benchmark; /* NULL for a table that is left out */
    bool has_title;
    char datatype[32], window_kind[32], sync[32];
    const char *gpu;          /* the kind in the title, or NULL */
    char places[3];           /* h, d or m for each side, where the log says */
    int ranks, pairs, window; /* 0 where the log does not say */
    int threads[2], processes[2], partitions;
    int fields[MAX_COLUMNS], column_count;
    bool window_matrix; /* a column, and so a run, for each window */
    bool derived_type;
    int rows;
    double sizes[2];                  /* of the last row, and the one before */
    enum { NO_GAP, BLANK, TEXT } gap; /* what came since the last row */
} table;

static void put_memory(const table *t, const fb_log *log, json_t *params)
{
    /* Without a GPU in the title, OSU ignored the places on its command line. */
    const char *places = *t->places ? t->places
                         : t->gpu   ? fb_log_fact(log, "places")
                                    : "hh",
               *gpu = t->gpu ? t->gpu : "cuda";
    FB_AUTO(fb_text) memory = {0};
    places = *places ? places : "dd";
    for (int side = 0; side < 1 + (places[0] != places[1]); side++)
        fb_text_join(&memory, " to ", "%s%s", places[side] == 'h' ? "host" : gpu,
                     places[side] == 'm' ? "-managed" : "");
    fb_json_put(params, "memory", memory.data);
}

static void put_sides(json_t *params, const char *name, const int *counts)
{
    if (counts[0])
        json_object_set_new(params, name, json_sprintf("%d:%d", counts[0], counts[1]));
}

static void begin_run(const table *t, fb_log *log, int window)
{
    json_t *params = json_object();
    fb_json_put(params, "datatype", t->datatype);
    fb_json_put(params, "window_kind", t->window_kind);
    fb_json_put(params, "sync", t->sync);
    if (t->gpu || t->benchmark->sizes.kind != FB_WITHOUT_SIZE)
        put_memory(t, log, params);
    if (t->pairs)
        fb_json_put_count(params, "pairs", t->pairs);
    if (window)
        fb_json_put_count(params, "window", window);
    if (t->partitions)
        fb_json_put_count(params, "partitions", t->partitions);
    put_sides(params, "threads", t->threads);
    put_sides(params, "processes", t->processes);
    fb_json_put(params, "ddt", t->derived_type ? "unknown" : NULL);
    int ranks = fb_is_single_pair(t->benchmark) ? 2 : FB_MAX(t->ranks, 2 * t->pairs);
    fb_log_begin_run(log, t->benchmark->name, ranks, params);
}

static bool remove_word(char *text, const char *word)
{
    char *at = strstr(text, word);
    if (at)
        memmove(at, at + strlen(word), strlen(at + strlen(word)) + 1);
    return at != NULL;
}

/* Letters only, in lower case: titles vary in case, hyphens and these words between versions. */
static void squeeze(char *into, size_t capacity, const char *text)
{
    size_t used = 0;
    for (; *text && used + 1 < capacity; text++)
        if ((*text | 0x20) >= 'a' && (*text | 0x20) <= 'z')
            into[used++] = (char)(*text | 0x20);
    into[used] = '\0';
    remove_word(into, "mpi");
    remove_word(into, "personalizedexchange");
}

/* osu_oshm_get and osu_oshm_get_nb print the same title. */
static const fb_benchmark *which_get(fb_log *log)
{
    const char *program = fb_log_fact(log, "program"),
               *given = fb_json_get(log->given, "benchmark");
    if (fb_ends_with(program, fb_oshm_get_nb.name) || !strcmp(given, fb_oshm_get_nb.name))
        return &fb_oshm_get_nb;
    if (!fb_ends_with(program, fb_oshm_get.name) && strcmp(given, fb_oshm_get.name) != 0)
        fb_log_warn(log,
                    "this table is taken for oshm_get, but oshm_get_nb has the same title; say "
                    "which, as in %s@benchmark=oshm_get_nb",
                    log->lines->path);
    return &fb_oshm_get;
}

static void read_title(table *t, fb_log *log, const char *line)
{
    static const char *const gpus[] = {"cuda", "rocm", "openacc", "sycl"};
    char found[96], known[96];
    t->has_title = true;
    squeeze(found, sizeof found, line + strlen("# osu "));
    char *end = strstr(found, "test");
    *(end ? end : found) = '\0';
    for (size_t i = 0; i < FB_COUNT(gpus); i++)
        t->gpu = remove_word(found, gpus[i]) ? gpus[i] : t->gpu;
    bool rccl = remove_word(found, "rccl");
    if (rccl || remove_word(found, "nccl") || remove_word(found, "xccl")) {
        fb_json_put(log->about, "api", "nccl");
        t->gpu = t->gpu ? t->gpu : rccl ? "rocm" : "cuda";
    }
    for (const fb_benchmark *const *b = fb_benchmarks; *b && !t->benchmark; b++) {
        squeeze(known, sizeof known, (*b)->title);
        t->benchmark = strcmp(found, known) ? NULL : *b;
    }
    if (t->benchmark && t->benchmark->api)
        fb_json_put(log->about, "api", t->benchmark->api);
    if (t->benchmark == &fb_oshm_get)
        t->benchmark = which_get(log);
    log->understood = t->benchmark || !fb_foreign_format(line);
    if (!t->benchmark && log->understood)
        fb_log_warn(
            log,
            "the table '%.80s' is not one of OSU's MPI or OpenSHMEM benchmarks; it is left out",
            line);
    /* The command line above may be that of a launch which printed nothing. */
    const char *program = fb_log_fact(log, "program");
    if (t->benchmark && *program && !fb_ends_with(program, t->benchmark->name) &&
        !(t->benchmark == &fb_oshm_put_nb && fb_ends_with(program, fb_oshm_put_overlap.name)))
        json_object_clear(log->command);
}

/* Such as "Pure Comm.(us)" and "P99 Tail BW(MB/s)". */
static int other_field(const char *name)
{
    if (*name != 'p' || !isdigit((unsigned char)name[1]))
        return OTHER;
    return fb_starts_with(name, "p50tail")   ? FB_P50
           : fb_starts_with(name, "p90tail") ? FB_P90
           : fb_starts_with(name, "p99tail") ? FB_P99
                                             : OTHER_TAIL;
}

static void read_headings(table *t, const char *text)
{
    char names[512] = "", *to = names;
    for (; *text && to + 1 < names + sizeof names; text++)
        if (*text != ' ')
            *to++ = *text;
    t->column_count = t->rows = 0;
    t->window_matrix = t->derived_type = false;
    for (const char *at = names; *at && t->column_count < MAX_COLUMNS;) {
        const struct heading *match = NULL;
        for (size_t i = 0; !match && i < FB_COUNT(headings); i++)
            match = fb_starts_with(at, headings[i].text) ? &headings[i] : NULL;
        /* The rest all end in a unit. */
        const char *close = strchr(at, ')');
        t->fields[t->column_count++] = match ? match->field : other_field(at);
        t->derived_type |= match && match->field == TRANSMIT_SIZE;
        at += match ? strlen(match->text) : close ? (size_t)(close - at) + 1 : strlen(at);
    }
}

/* "Send Buffer on HOST (H) and Receive Buffer on DEVICE (D)", or "Rank 0 Memory on ...". */
static bool read_places(table *t, const char *text)
{
    const char *first = strchr(text, '('), *second = strrchr(text, '(');
    if (first == second ||
        !(fb_starts_with(text, "send buffer on") || fb_starts_with(text, "rank 0 memory on")))
        return false;
    t->places[0] = first[1];
    t->places[1] = second[1];
    return true;
}

static bool read_setting(table *t, const char *text)
{
    char word[32];
    if (sscanf(text, "window creation: mpi_win_%31s", word) == 1) {
        FB_SET_TEXT(t->window_kind, strstr(word, "dynamic") ? "dynamic" : word);
    } else if (sscanf(text, "synchronization: mpi_win_%31[^/ ]", word) == 1) {
        FB_SET_TEXT(t->sync, strcmp(word, "post") ? word : "pscw");
    } else if (fb_starts_with(text, "[ pairs")) {
        t->pairs = fb_count_after(text, "pairs");
        t->window = fb_count_after(text, "window size");
    } else if (fb_count_after(text, "partitions")) {
        t->partitions = fb_count_after(text, "partitions");
    } else if (fb_starts_with(text, "number of ")) {
        int *counts = strstr(text, "thread") ? t->threads : t->processes;
        counts[strstr(text, "receiver") != NULL] = fb_count_after(text, ":");
    } else {
        return read_places(t, text);
    }
    return true;
}

static bool is_heading(const char *text)
{
    return (fb_starts_with(text, "size ") &&
            (strstr(text, "(us)") || strstr(text, "mb/s") || strstr(text, "messages/s"))) ||
           fb_starts_with(text, "avg latency") || fb_starts_with(text, "overall(us)");
}

/* False if it is not OSU's. */
static bool read_comment(table *t, fb_log *log, const char *text)
{
    char datatype[sizeof t->datatype];
    fb_words windows;
    fb_split_words(&windows, text, ' ');
    if (sscanf(text, "datatype: %31[a-z_0-9]", datatype) == 1) {
        fb_log_end_runs(log, "ok");
        for (char *letter = datatype; *letter; letter++)
            *letter = (char)toupper((unsigned char)*letter);
        FB_SET_TEXT(t->datatype, datatype);
        t->rows = 0;
    } else if (t->benchmark == &fb_oshm_put_nb && fb_starts_with(text, "overall =")) {
        t->benchmark = &fb_oshm_put_overlap; /* which has its title */
    } else if (t->benchmark == &fb_oshm_atomics) {
        return fb_starts_with(text, "operation million ops/s");
    } else if (is_heading(text)) {
        /* Headings with no title, after other text, are not known to be this benchmark's. */
        if (t->rows && t->gap == TEXT)
            return false;
        fb_log_end_runs(log, "ok");
        read_headings(t, text);
    } else if (fb_starts_with(text, "message rate profile")) {
        t->fields[0] = RATE;
    } else if (fb_second_metric(t->benchmark) && windows.count == FB_VARIED_WINDOWS &&
               fb_are_figures(&windows, 0, windows.count)) {
        if (!t->window_matrix || !log->open_runs)
            t->fields[0] = FB_MEAN;
        t->window_matrix = true;
        t->column_count = FB_VARIED_WINDOWS + 1;
        t->rows = 0;
    } else {
        return read_setting(t, text);
    }
    return true;
}

/* OSU marks no end to a table, so after a gap only the sizes show whether a row is still its own.
 */
static bool continues_table(const table *t, double size)
{
    double last = t->sizes[0], before = t->sizes[1];
    if (!t->rows)
        return true;
    if (size < 0 || t->gap != TEXT)
        return size > last || (size >= 0 && t->gap == NO_GAP);
    return size == fmax(1, 2 * last) ||
           (t->rows > 1 && size > last &&
            (size - last == last - before || size * before == last * last));
}

static bool note_row(table *t, double size)
{
    if (!fb_is_whole(size) || !continues_table(t, size))
        return false;
    t->rows++;
    t->sizes[1] = t->sizes[0];
    t->sizes[0] = size;
    t->gap = NO_GAP;
    return true;
}

static void read_row(table *t, fb_log *log, const fb_words *row)
{
    double values[OTHER + 1];
    for (int field = 0; field <= OTHER; field++)
        values[field] = field == FB_SIZE ? FB_NO_SIZE : NAN;
    for (int i = 0; i < row->count; i++) {
        int field = t->fields[i];
        bool passed = fb_starts_with(row->items[i], "pass");
        if (field == CHECK && (passed || fb_starts_with(row->items[i], "fail")))
            values[ERRORS] = !passed;
        else if (field != CHECK && !isnan(row->values[i]))
            values[field] = row->values[i];
        else if (field != OTHER && field != FB_OVERLAP && strcmp(row->items[i], "skipped") != 0)
            return;
    }
    /* Of OpenSHMEM's tables, some have only a rate, and one has an overlap but no overall time. */
    const fb_metric *metric = t->benchmark->columns.osu_layout == FB_PUT_OVERLAP_ROWS
                                  ? &fb_overlap_metric
                                  : t->benchmark->metrics[0];
    int main_field = metric == &fb_overlap_metric        ? FB_OVERLAP
                     : metric == &fb_message_rate_metric ? RATE
                                                         : FB_MEAN;
    double figure = values[main_field];
    values[main_field] = NAN;
    values[FB_MEAN] = figure;
    if (isnan(figure) || !note_row(t, values[FB_SIZE]))
        return;
    if (!log->open_runs)
        begin_run(t, log, t->window);
    fb_parsed_point *point = fb_log_new_point(log, values[FB_SIZE], metric, 0);
    for (int field = 0; field < FB_NUMBER_COUNT; field++)
        if (field != FB_SIZE)
            point->numbers[field] = values[field];
    point->validated = values[ERRORS] == 0;
    fb_log_add_point(log, 0);
    if (!isnan(values[RATE])) {
        fb_log_new_point(log, values[FB_SIZE], &fb_message_rate_metric, values[RATE])->validated =
            values[ERRORS] == 0;
        fb_log_add_point(log, 0);
    }
    if (values[ERRORS] > 0)
        log->failure = "corrupt";
}

static void read_window_row(table *t, fb_log *log, const fb_words *row)
{
    if (!fb_are_figures(row, 0, row->count) || !note_row(t, row->values[0]))
        return;
    for (int run = 0; run < FB_VARIED_WINDOWS; run++) {
        if (run == log->open_runs)
            begin_run(t, log, 1 << run);
        fb_log_new_point(log, row->values[0],
                         t->fields[0] == RATE ? &fb_message_rate_metric : &fb_bandwidth_metric,
                         row->values[run + 1]);
        fb_log_add_point(log, run);
    }
}

static void read_init_line(table *t, fb_log *log, const char *line)
{
    char ranks[8], ms[3][12];
    if (sscanf(line, "nprocs : %7[0-9] , min : %11[0-9] ms , max : %11[0-9] ms , avg : %11[0-9] ms",
               ranks, ms[0], ms[1], ms[2]) != 4)
        return;
    /* Each such line is a launch of its own. */
    fb_log_end_runs(log, "ok");
    t->ranks = (int)strtol(ranks, NULL, 10);
    begin_run(t, log, 0);
    fb_parsed_point *point =
        fb_log_new_point(log, FB_NO_SIZE, &fb_latency_metric, 1e3 * strtod(ms[2], NULL));
    point->numbers[FB_RANK_MIN] = 1e3 * strtod(ms[0], NULL);
    point->numbers[FB_RANK_MAX] = 1e3 * strtod(ms[1], NULL);
    fb_log_add_point(log, 0);
}

/* "shmem_int_fadd 2.50 0.40": each operation is a run of its own. */
static void read_operation(table *t, fb_log *log, const char *line)
{
    fb_words row;
    fb_split_words(&row, line, ' ');
    const char *dot = strrchr(line, '.');
    if (row.count != 3 || !fb_starts_with(line, "shmem_") || !fb_are_figures(&row, 1, 2) ||
        ((!dot || strlen(dot) < 3) && fb_log_row_is_cut(log)))
        return;
    fb_log_end_runs(log, "ok");
    fb_log_begin_run(log, t->benchmark->name, 0,
                     json_pack("{so}", "operation", fb_json_string(row.items[0])));
    fb_log_new_point(log, FB_NO_SIZE, &fb_message_rate_metric, row.values[1] * 1e6);
    fb_log_add_point(log, 0);
    fb_log_new_point(log, FB_NO_SIZE, &fb_latency_metric, row.values[2]);
    fb_log_add_point(log, 0);
}

/* osu_multi_lat -z prints the headings of percentiles, and nothing under them. */
static bool lacks_only_tails(const table *t, int count)
{
    for (int i = count; i < t->column_count; i++)
        if (t->fields[i] != OTHER_TAIL && (t->fields[i] < FB_P50 || t->fields[i] > FB_P99))
            return false;
    return count < t->column_count;
}

static void read_figures(table *t, fb_log *log, const char *line)
{
    fb_words row;
    fb_split_words(&row, line, ' ');
    if (!fb_are_figures(&row, 0, 1))
        return;
    /* Figures have two decimals, which shows whether an unfinished line lost any. */
    const char *dot = strrchr(line, '.');
    bool ends_whole = dot && strspn(dot + 1, "0123456789") >= 2 &&
                      (!strchr(dot, ' ') || strstr(dot, "pass") || strstr(dot, "fail"));
    if ((row.count < t->column_count || !ends_whole) && fb_log_row_is_cut(log))
        return;
    if (t->window_matrix && row.count == t->column_count)
        read_window_row(t, log, &row);
    else if (!t->window_matrix && (row.count == t->column_count || lacks_only_tails(t, row.count)))
        read_row(t, log, &row);
}

/* The counts of threads and processes come above the title. */
static bool begins_table(const void *state, const char *line)
{
    const table *t = state;
    return *line == '#' && (!t || t->has_title) &&
           (fb_starts_with(line, "# osu ") ||
            ((!t || t->column_count) &&
             (fb_starts_with(line, "# number of sender threads") ||
              fb_starts_with(line, "# number of forked processes in sender"))));
}

static void take_line(void *state, fb_log *log, const char *line)
{
    table *t = state;
    const char *text = line + strspn(line, "# ");
    if (fb_starts_with(line, "# osu "))
        read_title(t, log, line);
    else if (!t->benchmark)
        read_setting(t, text);
    else if (*line == '#' || is_heading(line))
        log->understood = read_comment(t, log, text);
    else if (fb_starts_with(line, "data validation error") || fb_starts_with(line, "failed: "))
        log->failure = "corrupt";
    else if (t->benchmark->columns.osu_layout >= FB_INIT_LINE && t->benchmark->osu_folder)
        read_init_line(t, log, line);
    else if (t->benchmark == &fb_oshm_atomics)
        read_operation(t, log, line);
    else
        read_figures(t, log, line);
    if (!*line)
        t->gap = FB_MAX(t->gap, BLANK);
    else if (!log->understood && !isdigit((unsigned char)*line) && !fb_is_library_message(line))
        t->gap = TEXT;
}

static void end_table(void *state, fb_log *log)
{
    const fb_benchmark *benchmark = ((table *)state)->benchmark;
    fb_error unknown;
    if (fb_log_failed_early(log) &&
        (benchmark || !fb_find_benchmark(fb_log_fact(log, "program"), &benchmark, &unknown)))
        fb_log_begin_run(log, benchmark->name, fb_is_single_pair(benchmark) ? 2 : 0, json_object());
}

const fb_log_format fb_osu_log = {"OSU", "mpi", sizeof(table), begins_table, take_line, end_table};
