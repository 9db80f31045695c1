/* linux-rdma's perftest: ib_write_bw, ib_read_lat and the rest. A title, settings, headings, rows
 * and a closing rule. MB/sec and MiB/sec are both 2^20 bytes, and Gb/sec is 10^9 bits. */
#include "results/logs/logs.h"

#include <ctype.h>
#include <math.h>
#include <string.h>

/* The parts of a log, in their order. */
typedef enum stage { NOT_A_HEADER, GPU, TITLE, HEADINGS, ENDED } stage;
enum { MAX_COLUMNS = 16, OTHER = FB_NUMBER_COUNT };

typedef struct table {
    stage stage;
    char title[80], device[64], connection[16], link[16];
    char addresses[2][96]; /* of its first queue pair, and of the other end's */
    const char *memory;
    int queue_pairs, mtu, post_list;
    bool dual_port;
    int fields[MAX_COLUMNS], column_count;
    const fb_metric *metric;
    double factor; /* to the metric's unit */
} table;

static stage stage_of(const char *line)
{
    if (fb_starts_with(line, "initializing cuda") || fb_starts_with(line, "using rocm device"))
        return GPU;
    if (fb_starts_with(line, "#bytes ") && strstr(line, "#iterations"))
        return HEADINGS;
    bool has_verb = fb_starts_with(line, "rdma_") || fb_starts_with(line, "send") ||
                    fb_starts_with(line, "atomic ");
    return has_verb && fb_ends_with(line, " test") &&
                   (strstr(line, " bw ") || strstr(line, " latency "))
               ? TITLE
               : NOT_A_HEADER;
}

static bool begins_table(const void *state, const char *line)
{
    const table *t = state;
    stage s = stage_of(line);
    /* Some releases set the GPU up after the title. */
    return s && (!t || (s <= t->stage && !(s == GPU && t->stage == TITLE)));
}

/* From the title or the program's name; NULL if there is neither. */
static const char *benchmark_of(const table *t, const char *test)
{
    bool latency = t->metric == &fb_latency_metric, both = strstr(test, "bidirectional");
    if (strstr(test, "write"))
        return latency ? "put_latency" : both ? "put_bibw" : "put_bw";
    if (strstr(test, "read"))
        return latency ? "get_latency" : both ? "get_bibw" : "get_bw";
    if (strstr(test, "cmp_and_swap"))
        return latency ? "cas_latency" : both ? "cas_bibw" : "cas_bw";
    if (strstr(test, "atomic"))
        return latency ? "fop_latency" : both ? "fop_bibw" : "fop_bw";
    return !*test ? NULL : latency ? "latency" : both ? "bibw" : "bw";
}

static void put_count(json_t *params, const char *name, int count)
{
    if (count)
        fb_json_put_count(params, name, count);
}

static void begin_run(const table *t, fb_log *log)
{
    json_t *params = json_object();
    fb_json_put(params, "memory", t->memory ? t->memory : "host");
    fb_json_put(params, "device", t->device);
    fb_json_put(params, "connection", t->connection);
    fb_json_put(params, "link", t->link);
    put_count(params, "queue_pairs", t->queue_pairs);
    put_count(params, "mtu", t->mtu);
    put_count(params, "post_list", t->post_list > 1 ? t->post_list : 0);
    fb_json_put_flag(params, "dual_port", t->dual_port);
    fb_json_put_flag(params, "immediate", strstr(t->title, "_imm"));
    fb_json_put_flag(params, "multicast", strstr(t->title, "multicast"));
    if (*t->addresses[0] && *t->addresses[1])
        json_object_set_new(log->about, "queue_pairs",
                            json_sprintf("%s\n%s", t->addresses[0], t->addresses[1]));
    fb_log_begin_run(log, benchmark_of(t, *t->title ? t->title : fb_log_fact(log, "program")), 2,
                     params);
}

/* t_min and the peak are of single iterations, and a record has no place for them. */
static int field_of(const char *word, const char *before)
{
    return !strcmp(word, "#bytes")                                             ? FB_SIZE
           : !strcmp(word, "#iterations")                                      ? FB_ITERATIONS
           : fb_starts_with(word, "average[") || fb_starts_with(word, "t_avg") ? FB_MEAN
           : fb_starts_with(word, "t_typical")                                 ? FB_P50
           : fb_starts_with(word, "t_max")                                     ? FB_WORST
           : !strcmp(before, "99%")                                            ? FB_P99
                                                                               : OTHER;
}

static void read_headings(table *t, fb_log *log, const char *line)
{
    fb_words words;
    fb_split_words(&words, line, ' ');
    /* A heading of two words ends in its unit, but for "tps average". */
    for (int i = 0; i < words.count && t->column_count < MAX_COLUMNS; i++)
        if (strpbrk(words.items[i], "#[") || !strcmp(words.items[i], "tps"))
            t->fields[t->column_count++] = field_of(words.items[i], i ? words.items[i - 1] : "");
    t->metric = strstr(line, "bw average") ? &fb_bandwidth_metric : &fb_latency_metric;
    t->factor = strstr(line, "[gb/sec]")                                ? 125
                : strstr(line, "[mb/sec]") || strstr(line, "[mib/sec]") ? 1.048576
                : strstr(line, "[usec]")                                ? 1
                                                                        : 0;
    if (strstr(line, "[cycles]"))
        fb_log_warn(log, "perftest's times are in cycles, of an unknown length; run it without -C");
    if (strstr(line, "t_typical") && !strstr(line, "t_avg"))
        fb_log_add_label(log, "mean", "t_typical");
}

static void read_row(table *t, fb_log *log, const char *line)
{
    fb_words row;
    double v[OTHER + 1];
    fb_split_words(&row, line, ' ');
    if (row.count != t->column_count || !fb_are_figures(&row, 0, 2) || !(t->factor > 0) ||
        (t->fields[row.count - 1] != OTHER && fb_log_row_is_cut(log)))
        return;
    for (int field = 0; field <= OTHER; field++)
        v[field] = NAN;
    for (int i = 0; i < row.count; i++)
        v[t->fields[i]] = row.values[i];
    double mean = isnan(v[FB_MEAN]) ? v[FB_P50] : v[FB_MEAN];
    if (isnan(mean) || !fb_is_whole(v[FB_SIZE]) || !fb_is_whole(v[FB_ITERATIONS]))
        return;
    if (!log->open_runs)
        begin_run(t, log);
    fb_parsed_point *point = fb_log_new_point(log, v[FB_SIZE], t->metric, mean * t->factor);
    point->numbers[FB_ITERATIONS] = v[FB_ITERATIONS];
    for (int field = FB_P50; field <= FB_WORST; field++)
        point->numbers[field] = v[field];
    fb_log_add_point(log, 0);
}

/* Up to the end of its PSN, which is random. The rest differs between the two ends' logs. */
static void read_address(table *t, const char *line)
{
    char *address = t->addresses[*line == 'r'];
    const char *lid = strchr(line, ':'), *psn = strstr(line, " psn ");
    if (!*address && psn)
        snprintf(address, sizeof *t->addresses, "%.*s",
                 (int)(strchrnul(psn + strlen(" psn "), ' ') - lid), lid);
}

static void read_setting(table *t, const char *line)
{
    const char *device = strstr(line, " device : ");
    if (device && fb_starts_with(line, "dual-port")) {
        t->dual_port = fb_starts_with(line, "dual-port : on");
        sscanf(device, " device : %63s", t->device);
    } else if (fb_starts_with(line, "connection type")) {
        sscanf(line, "connection type : %15s", t->connection);
    } else if (fb_starts_with(line, "local address:") || fb_starts_with(line, "remote address:")) {
        read_address(t, line);
    } else if (fb_starts_with(line, "link type")) {
        sscanf(line, "link type : %15s", t->link);
    } else if (fb_starts_with(line, "number of qps")) {
        t->queue_pairs = fb_count_after(line, ":");
    } else if (fb_starts_with(line, "mtu")) {
        t->mtu = fb_count_after(line, ":");
    } else if (fb_starts_with(line, "post list")) {
        t->post_list = fb_count_after(line, ":");
    } else if (fb_starts_with(line, "use rocm memory : on") || fb_starts_with(line, "using rocm")) {
        t->memory = "rocm";
    } else if (fb_starts_with(line, "initializing cuda") || fb_starts_with(line, "cumemalloc")) {
        t->memory = "cuda";
    }
}

static void take_line(void *state, fb_log *log, const char *line)
{
    table *t = state;
    stage s = stage_of(line);
    t->stage = FB_MAX(s, t->stage);
    if (s == TITLE) {
        FB_SET_TEXT(t->title, line);
    } else if (s == HEADINGS) {
        read_headings(t, log, line);
    } else if (fb_starts_with(line, "-----") && log->open_runs) {
        fb_log_end_runs(log, "ok");
        t->stage = ENDED;
    } else if (t->stage == HEADINGS && isdigit((unsigned char)*line)) {
        read_row(t, log, line);
    } else if (!log->open_runs && t->stage != ENDED) {
        read_setting(t, line);
    }
    log->understood |= s || fb_starts_with(line, "-----");
}

static void end_table(void *state, fb_log *log)
{
    table *t = state;
    if (fb_log_failed_early(log)) {
        bool latency =
            strstr(t->title, "latency") || fb_ends_with(fb_log_fact(log, "program"), "_lat");
        t->metric = latency ? &fb_latency_metric : &fb_bandwidth_metric;
        begin_run(t, log);
    }
    /* An excerpt has neither the title nor the closing rule. */
    fb_log_end_runs(log, *t->title ? NULL : "ok");
}

const fb_log_format fb_perftest_log = {"perftest",   "verbs",   sizeof(table),
                                       begins_table, take_line, end_table};
