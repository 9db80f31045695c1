/* ucx_perftest: a box that names the test, then progress rows and a final one. A client prints no
 * box, and before UCX 1.9 nothing marks the final row. Its MB is 2^20 bytes. */
#include "results/logs/logs.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#define MIB 1048576.0
enum { ITERATIONS, TYPICAL, LATENCY = 3, BANDWIDTH = 5, RATE = 7, COLUMNS, THREADED_COLUMNS = 4 };

typedef struct table {
    char title[80]; /* from the box */
    char memory[2][32], layout[32];
    char batch_name[64]; /* of the test, in a batch file */
    bool uct, has_headings;
    bool overhead; /* the heading of a bandwidth test's times */
    bool old;      /* there is no column for "Final:" */
    bool csv, final_only;
    double percentile, message_size; /* 0 if the log does not say */
    double last_row[COLUMNS];
    bool has_row, had_rows;
} table;

/* The power of two between the two, or else the number there with most zeros at its end, counted in
 * MiB, KiB or bytes. */
static double roundest(double low, double high)
{
    double power = exp2(ceil(log2(fmax(low, 1)))), binary = power, decimal = 1e15;
    while (binary > 1 && ceil(low / binary) * binary > high)
        binary /= 2;
    while (decimal > 1 && ceil(low / decimal) * decimal > high)
        decimal /= 10;
    double step = fmax(binary, decimal);
    return power <= high ? power : step > 1 ? ceil(low / step) * step : round((low + high) / 2);
}

/* The bandwidth times the time, or over the rate: whichever was printed with more digits. */
static double infer_size(const double *row)
{
    double by_time = 0.0005 / row[LATENCY], by_rate = 0.5 / row[RATE];
    double size = row[BANDWIDTH] * MIB * (by_time < by_rate ? row[LATENCY] / 1e6 : 1 / row[RATE]);
    double doubt = 1.01 * (fmin(by_time, by_rate) + 0.005 / row[BANDWIDTH]);
    return doubt < 0.5 && size < 1e14 ? roundest(size * (1 - doubt), size * (1 + doubt)) : NAN;
}

/* From the box's "tag match bandwidth" or the command line's "tag_bw". */
static const char *benchmark_of(const char *test)
{
    bool rate = !strstr(test, "lat") &&
                (strstr(test, "bandwidth") || strstr(test, "rate") || strstr(test, "_bw") ||
                 strstr(test, "_mr") || !strcmp(test, "ucp_add"));
    if (strstr(test, "put"))
        return rate ? "put_bw" : "put_latency";
    if (strstr(test, "get"))
        return rate ? "get_bw" : "get_latency";
    if (strstr(test, "fetch") || strstr(test, "fadd"))
        return "fop_latency";
    if (strstr(test, "compare") || strstr(test, "cswap"))
        return "cas_latency";
    if (strstr(test, "swap"))
        return "swap_latency";
    if (strstr(test, "add"))
        return rate ? "add_bw" : "add_latency";
    return rate ? "bw" : "latency";
}

static json_t *params_of(const table *t, const fb_log *log, const char *test)
{
    json_t *params = json_object();
    FB_AUTO(fb_strings) sides = fb_split(fb_log_fact(log, "memory"), ",");
    const char *from = *t->memory[0] ? t->memory[0]
                       : sides.count ? sides.items[0]
                                     : "host",
               *to = *t->memory[1]     ? t->memory[1]
                     : sides.count > 1 ? sides.items[1]
                                       : from;
    FB_AUTO_FREE char *memory = strcmp(from, to) ? fb_format("%s to %s", from, to) : fb_copy(from);
    bool active = fb_starts_with(test, "am") || strstr(test, "_am_") || strstr(test, "active");
    fb_json_put(params, "memory", memory);
    fb_json_put(params, "messages",
                active                   ? "am"
                : strstr(test, "stream") ? "stream"
                : strstr(test, "sync")   ? "tag_sync"
                                         : NULL);
    fb_json_put(params, "layout", t->uct ? t->layout : NULL);
    fb_json_put(params, "test", t->batch_name);
    return params;
}

static double size_of(const table *t, fb_log *log)
{
    double size = t->message_size > 0 ? t->message_size : fb_log_fact_count(log, "size");
    if (size > 0)
        return size;
    size = infer_size(t->last_row);
    fb_log_add_label(log, "size", "inferred");
    if (isnan(size))
        fb_log_warn(log, "ucx_perftest's size is not in the log; give it, as in %s@size=8",
                    log->lines->path);
    else
        fb_log_warn(log, "ucx_perftest's size is not in the log; %.0f bytes is inferred", size);
    return isnan(size) ? FB_NO_SIZE : size;
}

/* NULL if neither the log nor the user says. Old releases head every test's times "latency". */
static const char *name_of(const table *t, fb_log *log, const char *test)
{
    const char *given = fb_log_fact(log, "benchmark");
    if (*test || *given)
        return *test ? benchmark_of(test) : given;
    if (t->csv || *t->batch_name || (t->old && !t->overhead))
        return NULL;
    fb_log_warn(
        log, "ucx_perftest's test is not in the log; it is taken for %s (or give %s@benchmark=%s)",
        t->overhead ? "bw" : "latency", log->lines->path, t->overhead ? "put_bw" : "put_latency");
    return t->overhead ? "bw" : "latency";
}

static void emit_run(table *t, fb_log *log, const char *status)
{
    const double *row = t->last_row;
    const char *test = *t->title ? t->title : fb_log_fact(log, "test"),
               *name = name_of(t, log, test);
    double size = size_of(t, log);
    if (t->uct ||
        fb_list_has("am_lat,am_bw,put_lat,put_bw,get,get_bw,add_lat,add_mr,fadd,swap,cswap", test))
        fb_json_put(log->about, "api", "uct");
    fb_log_begin_run(log, name, 2, params_of(t, log, test));
    if (!name || fb_ends_with(name, "bw")) {
        fb_log_new_point(log, size, &fb_bandwidth_metric, row[BANDWIDTH] * MIB / 1e6)
            ->numbers[FB_ITERATIONS] = row[ITERATIONS];
        fb_log_add_point(log, 0);
    }
    if (!name || !fb_ends_with(name, "bw")) {
        fb_parsed_point *point = fb_log_new_point(log, size, &fb_latency_metric, row[LATENCY]);
        point->numbers[FB_ITERATIONS] = row[ITERATIONS];
        point->numbers[FB_P50] = t->percentile == 0 || t->percentile == 50 ? row[TYPICAL] : NAN;
        point->numbers[FB_P90] = t->percentile == 90 ? row[TYPICAL] : NAN;
        point->numbers[FB_P99] = t->percentile == 99 ? row[TYPICAL] : NAN;
        fb_log_add_point(log, 0);
    }
    fb_log_end_runs(log, status);
    t->has_row = log->holds_rows = false;
}

static void end_table(void *state, fb_log *log)
{
    table *t = state;
    bool understood = log->understood;
    /* Where a final row is marked, a table without one was cut short. */
    if (t->has_row)
        emit_run(t, log, t->csv || t->old ? "ok" : NULL);
    log->understood = understood;
}

static bool is_heading(const char *line)
{
    return *line == '|' ? strstr(line, "latency (usec)") || strstr(line, "overhead (usec)")
                        : *line > '9' && strstr(line, ",avg_lat,overall_lat,");
}

static bool begins_table(const void *state, const char *line)
{
    const table *t = state;
    /* Where a server and its client share a terminal, the box may come under the headings. */
    if (fb_starts_with(line, "| api:") || fb_starts_with(line, "| test:"))
        return !t || *t->title || t->had_rows;
    return is_heading(line) && (!t || t->has_headings);
}

static void read_box(table *t, const char *line)
{
    char word[32];
    t->uct |= fb_starts_with(line, "| api: transport");
    sscanf(line, "| test: %79[^|]", t->title);
    sscanf(line, "| data layout: %31s", t->layout);
    sscanf(line, "| send memory: %31s", t->memory[0]);
    sscanf(line, "| recv memory: %31s", t->memory[1]);
    if (sscanf(line, "| message size: %15[0-9]", word) == 1)
        t->message_size = strtod(word, NULL);
    if (strstr(line, "# iterations")) {
        t->old = fb_starts_with(line, "| # iterations");
        t->final_only = fb_starts_with(line, "| test |");
        if (sscanf(strstr(line, "# iterations"), "# iterations | %15[0-9.]", word) == 1)
            t->percentile = strtod(word, NULL);
    }
}

/* `-N` puts commas between thousands. */
static void split_row(const table *t, fb_words *row, const char *line)
{
    char plain[512];
    size_t length = 0;
    for (; *line && length + 1 < sizeof plain; line++)
        if (*line != ',' || t->csv)
            plain[length++] = *line;
    plain[length] = '\0';
    fb_split_words(row, plain, ',');
}

static void read_row(table *t, fb_log *log, const char *line)
{
    fb_words words;
    bool final = fb_starts_with(line, "final:");
    const char *thread = strstr(line, "[thread "), *close = thread ? strchr(thread, ']') : NULL;
    split_row(t, &words, final ? line + strlen("final:") : close ? close + 1 : line);
    int first = (t->csv || t->final_only) && words.count && isnan(words.values[0]);
    bool whole = fb_are_figures(&words, first, COLUMNS) &&
                 (words.count == first + COLUMNS || isnan(words.values[first + COLUMNS]));
    bool threaded = (final || t->final_only || t->csv) && words.count == first + THREADED_COLUMNS &&
                    fb_are_figures(&words, first, THREADED_COLUMNS);
    if (!whole && !threaded)
        return;
    /* With no line ending, the rate may have lost digits, and then does not fit the time. */
    const double *v = words.values + first;
    bool ends_whole = whole && (t->message_size > 0 || v[RATE] * v[LATENCY] > 0.5e6);
    if (!ends_whole && fb_log_row_is_cut(log))
        return;
    if (t->has_row && v[ITERATIONS] < t->last_row[ITERATIONS] && (t->csv || t->old) && whole)
        end_table(t, log);
    if (first && strcmp(t->batch_name, words.items[0]) != 0) {
        end_table(t, log);
        FB_SET_TEXT(t->batch_name, words.items[0]);
    }
    memcpy(t->last_row, whole ? v : (double[COLUMNS]){v[0], NAN, NAN, v[1], NAN, v[2], NAN, v[3]},
           sizeof t->last_row);
    t->has_row = t->had_rows = log->holds_rows = log->understood = true;
    if (final || (t->final_only && !close))
        emit_run(t, log, "ok");
}

static void take_line(void *state, fb_log *log, const char *line)
{
    table *t = state;
    char name[sizeof t->batch_name];
    if (is_heading(line)) {
        t->has_headings = true;
        t->overhead = strstr(line, "overhead");
        t->csv = *line != '|';
        t->percentile = t->csv ? fb_count_after(line, "iterations,") : 0;
    } else if (*line == '|') {
        read_box(t, line);
    } else if (*line == '+' && sscanf(line + strspn(line, "+-"), "%63[^-+ ]", name) == 1 &&
               fb_ends_with(line, "-+")) {
        end_table(t, log);
        FB_SET_TEXT(t->batch_name, name);
    } else {
        read_row(t, log, line);
    }
}

static void end_output(void *state, fb_log *log)
{
    const table *t = state;
    const char *test = *t->title ? t->title : fb_log_fact(log, "test");
    end_table(state, log);
    if (fb_log_failed_early(log) && *test)
        fb_log_begin_run(log, benchmark_of(test), 2, params_of(t, log, test));
}

const fb_log_format fb_ucx_perftest_log = {"ucx_perftest", "ucp",     sizeof(table),
                                           begins_table,   take_line, end_output};
