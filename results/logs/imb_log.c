/* Intel MPI Benchmarks: a banner, then for each benchmark and number of processes a block of rows.
 * Mbytes/sec is 2^20 bytes in releases before 2018, so a bandwidth is worked out from the time. */
#include "base/utc.h"
#include "results/logs/log_marks.h"
#include "results/logs/logs.h"

#include <ctype.h>
#include <math.h>
#include <string.h>
#include <time.h>

enum { BYTES, REPETITIONS, TIME, LEAST, MOST, MBYTES, MESSAGES, OVERLAP, DEFECTS, OTHER };
enum { MAX_COLUMNS = 16 };

static const struct heading {
    const char *text;
    int field;
} headings[] = {
    {"#bytes", BYTES},       {"#repetitions", REPETITIONS}, {"t[usec]", TIME},
    {"t_avg[usec]", TIME},   {"t_ovrl[usec]", TIME},        {"t_min[usec]", LEAST},
    {"t_max[usec]", MOST},   {"mbytes/sec", MBYTES},        {"msg/sec", MESSAGES},
    {"overlap[%]", OVERLAP}, {"defects", DEFECTS},
};

typedef struct block {
    char name[48], mode[16];
    int processes, groups, threads;
    int fields[MAX_COLUMNS], column_count;
    bool has_rows;
} block;

typedef struct table {
    bool has_banner, off_cache;
    char datatypes[2][32]; /* for transfers and for reductions, where they are not the default */
    char memory[16];
    block block;
} table;

static char *benchmark_of(const block *b)
{
    if (!strcmp(b->name, "pingpong"))
        return fb_copy(b->groups > 1 ? "multi_lat" : "latency");
    if (!strcmp(b->name, "uniband"))
        return fb_copy("mbw_mr");
    return fb_format("%s%s", b->name, fb_ends_with(b->name, "_persist") ? "ent" : "");
}

static void begin_run(const table *t, fb_log *log, bool has_size)
{
    const block *b = &t->block;
    FB_AUTO_FREE char *name = benchmark_of(b);
    json_t *params = json_object();
    bool pairs = !strcmp(name, "multi_lat");
    if (has_size) {
        fb_json_put(params, "datatype", t->datatypes[strstr(name, "reduce") != NULL]);
        fb_json_put(params, "memory", *t->memory ? t->memory : "host");
        fb_json_put(params, "buffers", t->off_cache ? "multiple" : NULL);
    }
    fb_json_put(params, "mode", b->mode);
    if (b->groups > 1)
        fb_json_put_count(params, pairs ? "pairs" : "groups", b->groups);
    if (b->threads)
        fb_json_put_count(params, "threads", b->threads);
    fb_log_begin_run(log, name, pairs ? 2 * b->groups : b->processes, params);
}

/* NaN where the printed figure is not a few messages in the slowest rank's time. */
static double bandwidth_of(const block *b, const double *v)
{
    if (!isnan(v[MESSAGES]))
        return v[MESSAGES] * v[BYTES] / 1e6;
    double one = v[BYTES] / (isnan(v[MOST]) ? v[TIME] : v[MOST]);
    double messages = !strcmp(b->name, "sendrecv")   ? 2
                      : !strcmp(b->name, "exchange") ? 4
                                                     : fmax(1, round(v[MBYTES] / one));
    return messages <= 8 && isfinite(one) ? messages * one : NAN;
}

static void add_point(fb_log *log, const double *v, const fb_metric *metric, double mean)
{
    fb_parsed_point *point =
        fb_log_new_point(log, isnan(v[BYTES]) ? FB_NO_SIZE : v[BYTES], metric, mean);
    point->numbers[FB_ITERATIONS] = v[REPETITIONS];
    point->validated = v[DEFECTS] == 0;
    if (metric == &fb_latency_metric) {
        point->numbers[FB_RANK_MIN] = v[LEAST];
        point->numbers[FB_RANK_MAX] = v[MOST];
        point->numbers[FB_OVERLAP] = v[OVERLAP];
    }
    fb_log_add_point(log, 0);
}

static void read_row(table *t, fb_log *log, const char *line)
{
    block *b = &t->block;
    fb_words row;
    double v[OTHER + 1];
    fb_split_words(&row, line, ' ');
    if (strstr(line, "time-out") || strstr(line, "out-of-mem") || strstr(line, "int-overflow")) {
        fb_log_warn(log, "IMB did not measure this size: %.40s", line);
        log->understood = true;
    }
    if (!b->processes || row.count != b->column_count || !fb_are_figures(&row, 0, row.count))
        return;
    for (int field = 0; field <= OTHER; field++)
        v[field] = NAN;
    for (int i = 0; i < row.count; i++)
        v[b->fields[i]] = row.values[i];
    const char *dot = strrchr(row.items[row.count - 1], '.');
    if ((isnan(v[TIME]) && isnan(v[MESSAGES])) || !fb_is_whole(v[REPETITIONS]) ||
        v[BYTES] > floor(v[BYTES]) || ((!dot || strlen(dot) < 3) && fb_log_row_is_cut(log)))
        return;
    if (!log->open_runs)
        begin_run(t, log, !isnan(v[BYTES]));
    b->has_rows = true;
    if (!isnan(v[TIME]))
        add_point(log, v, &fb_latency_metric, v[TIME]);
    if (!isnan(v[MBYTES]) && v[BYTES] > 0 && !isnan(bandwidth_of(b, v)))
        add_point(log, v, &fb_bandwidth_metric, bandwidth_of(b, v));
    if (!isnan(v[MESSAGES]))
        add_point(log, v, &fb_message_rate_metric, v[MESSAGES]);
    if (v[DEFECTS] > 0)
        log->failure = "corrupt";
}

static void read_headings(block *b, const char *line)
{
    fb_words words;
    fb_split_words(&words, line, ' ');
    b->column_count = FB_MIN(words.count, MAX_COLUMNS);
    for (int i = 0; i < b->column_count; i++) {
        b->fields[i] = OTHER;
        for (size_t h = 0; h < FB_COUNT(headings); h++)
            if (!strcmp(words.items[i], headings[h].text))
                b->fields[i] = headings[h].field;
    }
}

static void read_datatype(char *into, const char *line, const char *usual)
{
    const char *colon = strchr(line, ':');
    if (!colon || sscanf(colon + 1, "%31s", into) != 1 || !strcmp(into, usual))
        *into = '\0';
    for (; *into; into++)
        *into = (char)toupper((unsigned char)*into);
}

static void read_comment(table *t, fb_log *log, const char *line)
{
    block *b = &t->block;
    const char *memory = strstr(line, "-mem_alloc_type ");
    bool reductions = strstr(line, "reductions");
    if (fb_starts_with(line, "# benchmarking ") || strstr(line, "entering mpi_finalize")) {
        fb_log_end_runs(log, "ok");
        *b = (block){0};
        if (sscanf(line, "# benchmarking multi-%47s", b->name) != 1)
            sscanf(line, "# benchmarking %47s", b->name);
    }
    if (b->has_rows)
        return;
    struct tm date = {0};
    /* It is in the node's zone, which is not said. */
    if (fb_starts_with(line, "# date") && strptime(line, "# date : %a %b %d %T %Y", &date))
        fb_json_put(log->about, "time", fb_utc_word((double)timegm(&date)).text);
    if (strstr(line, "groups of")) {
        b->groups = fb_count_after(line, "(");
        b->processes = fb_count_after(line, "groups of");
    } else if (*b->name && fb_count_after(line, "processes")) {
        b->processes = fb_count_after(line, "processes");
        b->threads = fb_count_after(line, "threads");
    } else if (fb_starts_with(line, "# mpi_datatype")) {
        read_datatype(t->datatypes[reductions], line, reductions ? "mpi_float" : "mpi_byte");
    }
    sscanf(line, "# mode: %15s", b->mode);
    t->off_cache |= strstr(line, " -off_cache ") != NULL;
    if (memory && sscanf(memory, "-mem_alloc_type %15s", t->memory) == 1 &&
        !strcmp(t->memory, "cpu"))
        *t->memory = '\0';
}

static bool is_banner(const char *line)
{
    return fb_starts_with(line, "# intel") && strstr(line, "mpi benchmark");
}

static bool begins_table(const void *state, const char *line)
{
    return *line == '#' && (is_banner(line) || (!state && fb_starts_with(line, "# benchmarking ")));
}

static void take_line(void *state, fb_log *log, const char *line)
{
    table *t = state;
    block *b = &t->block;
    if (is_banner(line)) {
        t->has_banner = true;
    } else if (strstr(line, "#repetitions") && !b->has_rows) {
        /* IMB-IO measures a file system. */
        if (strstr(b->name, "write_") || strstr(b->name, "read_") || strstr(b->name, "open_close"))
            log->output->foreign = "IMB-IO";
        else
            read_headings(b, line);
    } else if (*line == '#') {
        read_comment(t, log, line);
        log->understood = !b->has_rows && !fb_foreign_format(line);
    } else if (isdigit((unsigned char)*line) && b->column_count) {
        read_row(t, log, line);
    } else if (b->has_rows && *line && !fb_is_library_message(line) && !fb_failure_shown(line)) {
        b->column_count = 0;
    }
}

static void end_table(void *state, fb_log *log)
{
    if (fb_log_failed_early(log) && *((table *)state)->block.name)
        begin_run(state, log, true);
    /* An excerpt has neither the banner nor the closing line. */
    fb_log_end_runs(log, ((table *)state)->has_banner ? NULL : "ok");
}

const fb_log_format fb_imb_log = {"IMB", "mpi", sizeof(table), begins_table, take_line, end_table};
