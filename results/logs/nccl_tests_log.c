/* nccl-tests and rccl-tests. A row has the size, type, operation and root, and then a group of
 * figures out of place and another in place. Their GB is 10^9 bytes. */
#include "base/utc.h"
#include "results/logs/logs.h"
#include "results/points/side_metrics.h"

#include <ctype.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

/* The parts of a log, in their order. */
typedef enum stage {
    NOT_A_HEADER,
    VERSION,
    NAME,
    SETTINGS,
    DEVICES,
    RANKS,
    PLACES,
    HEADINGS,
    ENDED
} stage;
/* Within a group of figures. */
enum { TIME, ALGBW, BUSBW, CHECK, FEWEST_FIGURES };

typedef struct table {
    stage stage;
    char name[48];
    int ranks, groups, graph, aggregate;
    bool rocm, unchecked, blocking, in_place_only;
    bool has_root, counts_wrong, cpu_time, in_milliseconds;
    int width, places; /* the figures in a group, and the groups */
    int check;         /* the place of #wrong or error in a group */
    char variant[96];  /* the type, operation and root of the latest runs */
    char pending[512]; /* the start of a row that a message of NCCL's interrupted */
    bool said_empty;
    double last_size;
    bool mixed; /* it has rows of other launches */
} table;

static stage stage_of(const char *line)
{
    if (*line != '#')
        return NOT_A_HEADER;
    line += strspn(line, "# ");
    if (strstr(line, "nccl-library="))
        return VERSION;
    if (fb_starts_with(line, "collective test starting"))
        return NAME;
    if (fb_starts_with(line, "nthread "))
        return SETTINGS;
    if (fb_starts_with(line, "using devices"))
        return DEVICES;
    if (fb_starts_with(line, "rank ") && strstr(line, " on ") && strstr(line, " device ") &&
        strchr(line, '['))
        return RANKS;
    if (fb_starts_with(line, "out-of-place") || !strcmp(line, "in-place"))
        return PLACES;
    return strstr(line, " algbw busbw") ? HEADINGS : NOT_A_HEADER;
}

static bool begins_table(const void *state, const char *line)
{
    const table *t = state;
    stage s = stage_of(line);
    return s && (!t || s < t->stage || (s == t->stage && s != RANKS));
}

/* "all_reduce_perf" is allreduce. */
static void take_name(table *t, const char *program)
{
    static const char *const names[][2] = {
        {"all_reduce", "allreduce"}, {"all_gather", "allgather"}, {"broadcast", "bcast"}};
    const char *end = strstr(program, "_perf");
    snprintf(t->name, sizeof t->name, "%.*s", end ? (int)(end - program) : 40, program);
    for (size_t i = 0; i < FB_COUNT(names); i++)
        if (!strcmp(t->name, names[i][0]))
            FB_SET_TEXT(t->name, names[i][1]);
}

static void read_rank(table *t, fb_log *log, const char *line)
{
    char host[128];
    const char *on = log->original + (strstr(line, " on ") - line) + strlen(" on "),
               *model = strstr(on, "] ");
    if (sscanf(on, "%127s", host) != 1)
        return;
    t->ranks++;
    t->groups = FB_MAX(t->groups, 1 + fb_count_after(line, " group "));
    t->rocm |= strstr(line, "] amd ") || strstr(line, "instinct") || strstr(line, "radeon");
    fb_log_add_gpu(log, host, fb_count_after(line, " device "), model ? model + 2 : "");
}

static void read_headings(table *t, fb_log *log, const char *line)
{
    fb_words words;
    int first = 0, buses = 0, end;
    fb_split_words(&words, line + 1, ' ');
    end = words.count - (words.count && !strcmp(words.items[words.count - 1], "timestamp"));
    t->check = CHECK;
    for (int i = 0; i < end; i++) {
        if (!strcmp(words.items[i], "algbw") && !t->places++)
            first = i - 1;
        buses += !strcmp(words.items[i], "busbw");
        if (t->places == 1 && fb_list_has("#wrong,error", words.items[i]))
            t->check = i - first;
    }
    t->width = t->places && t->places <= 2 && buses == t->places ? (end - first) / t->places : 0;
    /* Each group starts with these three, or the headings are of a kind that is not known. */
    for (int place = 0, at = first; place < t->places && t->width; place++, at += t->width)
        if (at < 0 || t->width < FEWEST_FIGURES || first + t->places * t->width != end ||
            !fb_ends_with(words.items[at], "time") ||
            strcmp(words.items[at + ALGBW], "algbw") != 0 ||
            strcmp(words.items[at + BUSBW], "busbw") != 0)
            t->width = 0;
    if (!t->width)
        fb_log_warn(log, "these headings of nccl-tests are not known, so its rows cannot be read");
    t->has_root = strstr(line, " root ");
    t->counts_wrong = strstr(line, "#wrong");
    t->cpu_time = strstr(line, "cputime");
    t->in_milliseconds = words.count && !strcmp(words.items[0], "bytes");
    if (!*t->name)
        take_name(t, fb_log_fact(log, "program"));
}

static void take_version(fb_log *log, int code)
{
    FB_AUTO_FREE char *version = fb_format("%d.%d.%d", code / 10000, code / 100 % 100, code % 100);
    if (code > 0)
        json_object_set_new(log->about, "stack", json_pack("{ss}", "nccl", version));
}

static void read_comment(table *t, fb_log *log, const char *line)
{
    char program[48];
    stage s = stage_of(line);
    t->stage = s ? s : t->stage;
    log->understood = s != NOT_A_HEADER;
    if (s == VERSION) {
        take_version(log, fb_count_after(line, "nccl-library="));
    } else if (s == NAME && sscanf(line, "# collective test starting: %47s", program) == 1) {
        take_name(t, program);
    } else if (s == SETTINGS) {
        t->unchecked = strstr(line, "validation") && !fb_count_after(line, "validation");
        t->graph = fb_count_after(line, "graph");
        t->aggregate = fb_count_after(line, "agg iters");
    } else if (s == RANKS) {
        read_rank(t, log, line);
    } else if (s == PLACES) {
        t->in_place_only = !strstr(line, "out-of-place");
    } else if (s == HEADINGS) {
        read_headings(t, log, line);
    }
    t->blocking |= fb_starts_with(line, "# blocking enabled");
}

static int ranks_of(const table *t)
{
    return t->ranks / FB_MAX(t->groups, 1);
}

static void begin_runs(table *t, fb_log *log, const char *type, const char *op, const char *root)
{
    if (t->rocm)
        fb_json_put(log->about, "imported", "rccl-tests");
    /* A launcher counts processes, and each may drive several GPUs. */
    json_object_del(log->command, "ranks");
    for (int place = 0; place < t->places; place++) {
        json_t *params = json_pack("{ss,sb}", "memory", t->rocm ? "rocm" : "cuda", "in_place",
                                   place || t->in_place_only);
        fb_json_put(params, "datatype", type);
        fb_json_put(params, "op", strcmp(op, "none") ? op : NULL);
        if (isdigit((unsigned char)*root))
            fb_json_put_count(params, "root", strtol(root, NULL, 10));
        if (t->groups > 1)
            fb_json_put_count(params, "groups", t->groups);
        if (t->graph)
            fb_json_put_count(params, "graph", t->graph);
        if (t->aggregate > 1)
            fb_json_put_count(params, "aggregate", t->aggregate);
        fb_json_put_flag(params, "blocking", t->blocking);
        fb_json_put_flag(params, "cpu_time", t->cpu_time);
        fb_log_begin_run(log, *t->name ? t->name : NULL, ranks_of(t), params);
    }
}

/* How far off a printed figure may be, as a share of it: half of its last digit. */
static double rounding_of(const fb_words *row, int place)
{
    const char *word = row->items[place], *power = strchrnul(word, 'e'), *dot = strchr(word, '.');
    double decimals = dot ? (double)(power - dot - 1) : 0;
    return 0.5 * pow(10, (*power ? strtod(power + 1, NULL) : 0) - decimals) / row->values[place];
}

/* In us. A time too long for its column has two digits, and the bandwidth may have more. */
static double time_of(const table *t, const fb_words *row, int first)
{
    double us = row->values[first + TIME] * (t->in_milliseconds ? 1e3 : 1);
    if (!strchr(row->items[first + TIME], 'e') || t->cpu_time)
        return us;
    double own = rounding_of(row, first + TIME), other = rounding_of(row, first + ALGBW),
           derived = row->values[0] / (1e3 * row->values[first + ALGBW]);
    return other < own && fabs(derived / us - 1) <= own + other ? round(derived) : us;
}

/* In MB/s. Under 1 GB/s two decimals say little, so it is worked out if the time has more digits.
 */
static double bus_bandwidth(const table *t, const fb_log *log, const fb_words *row, int first)
{
    double printed = row->values[first + BUSBW],
           us = row->values[first + TIME] * (t->in_milliseconds ? 1e3 : 1);
    if (printed >= 1 || !t->ranks || t->cpu_time ||
        rounding_of(row, first + BUSBW) <= rounding_of(row, first + TIME))
        return round(1e6 * printed) / 1e3;
    const char *name = *t->name ? t->name : fb_log_fact(log, "benchmark");
    double share = 1 - 1.0 / FB_MAX(ranks_of(t), 1);
    double factor = !strcmp(name, "allreduce")                   ? 2 * share
                    : fb_list_has("bcast,reduce,sendrecv", name) ? 1
                    : fb_list_has("allgather,reduce_scatter,alltoall,gather,scatter", name) ? share
                                                                                            : NAN;
    double exact = factor * row->values[0] / us;
    return fabs(exact - 1e3 * printed) <= 5 + 0.01 * exact ? exact : 1e3 * printed;
}

static void add_points(const table *t, fb_log *log, int run, const fb_words *row, int first)
{
    const double *v = row->values + first;
    double us = time_of(t, row, first), bus = bus_bandwidth(t, log, row, first),
           check = v[t->check];
    /* Older releases print the largest error, and only their last lines say if it was too large. */
    bool half = strstr(row->items[2], "half") || strstr(row->items[2], "16");
    bool passed = !t->unchecked && check <= (t->counts_wrong ? 0 : half ? 1e-2 : 1e-5);
    if ((t->counts_wrong && check > 0) || strchr(row->items[first + t->check], '*'))
        log->failure = "corrupt";
    fb_log_new_point(log, row->values[0], &fb_latency_metric, us)->validated = passed;
    fb_log_add_point(log, run);
    if (bus > 0) {
        fb_log_new_point(log, row->values[0], &fb_bus_bandwidth_metric, bus)->validated = passed;
        fb_log_add_point(log, run);
    }
}

static bool starts_row(const fb_words *row)
{
    return row->count > 2 && fb_are_figures(row, 0, 2) && fb_is_whole(row->values[0]) &&
           !strchr(row->items[1], '.') && isalpha((unsigned char)*row->items[2]);
}

/* Newer releases can end each row with the day and the time, in the node's zone. */
static void read_timestamp(fb_log *log, const fb_words *row, int place)
{
    if (place + 2 != row->count)
        return;
    FB_AUTO_FREE char *text = fb_format("%s %s", row->items[place], row->items[place + 1]);
    if (fb_parse_utc(text) > 0)
        fb_json_put(log->about, "time", fb_utc_word(fb_parse_utc(text)).text);
}

/* False if the row has too few words, so that the rest may follow. */
static bool read_row(table *t, fb_log *log, const fb_words *row)
{
    char variant[sizeof t->variant] = "";
    bool has_op = row->count > 3 && isalpha((unsigned char)*row->items[3]);
    int first = 3 + has_op + t->has_root, end = first + t->places * t->width;
    if (row->count < end)
        return false;
    if (fb_are_figures(row, end, 1))
        return true;
    for (int at = first; at < end; at += t->width)
        if (!fb_are_figures(row, at, CHECK) || t->check >= t->width)
            return true;
    if (row->values[0] == 0) {
        if (!t->said_empty)
            fb_log_warn(log, "rows of size 0 moved no data, and are left out");
        t->said_empty = log->understood = true;
        return true;
    }
    const char *op = has_op ? row->items[3] : "", *root = t->has_root ? row->items[first - 1] : "";
    /* The words lie in order, so those three are one span of the text. */
    size_t length = FB_MIN((size_t)(row->items[first] - row->items[2]), sizeof variant);
    memcpy(variant, row->items[2], length);
    if (!log->open_runs || memcmp(variant, t->variant, sizeof variant) != 0) {
        read_timestamp(log, row, end);
        begin_runs(t, log, row->items[2], op, root);
    } else if (log->follows_open_table && row->values[0] <= t->last_size && !t->mixed) {
        fb_log_warn(log,
                    "launches seem to have written here at the same time, so their rows cannot be "
                    "told apart; give each its own file, or label the lines with srun -l or pdsh");
        t->mixed = true;
    }
    t->last_size = row->values[0];
    memcpy(t->variant, variant, sizeof variant);
    for (int place = 0; place < t->places; place++)
        add_points(t, log, log->open_runs - t->places + place, row, first + place * t->width);
    return true;
}

/* The length of what comes before "HOST:PID:TID [GPU] NCCL INFO" or "NCCL version". */
static size_t before_message(const fb_log *log, const char *line)
{
    const char *nccl = strstr(line, "ccl "), *colon = strchr(line, ':');
    const json_t *hosts = json_object_get(log->about, "hosts");
    if (!nccl || nccl == line)
        return strlen(line);
    if (!colon || colon > nccl)
        return (size_t)(nccl - line) - 1;
    size_t end = (size_t)(colon - line), start = end, longest = 0;
    while (start && line[start - 1] != ' ')
        start--;
    for (size_t i = 0; i < json_array_size(hosts); i++) {
        const json_t *host = json_array_get(hosts, i);
        size_t length = json_string_length(host);
        if (length > longest && length <= end - start &&
            !strncmp(log->original + end - length, json_string_value(host), length))
            longest = length;
    }
    return longest ? end - longest : start;
}

static void drop_pending(table *t, fb_log *log)
{
    if (!*t->pending)
        return;
    fb_log_warn(log, "the row above that starts '%.30s' was never finished; it is left out",
                t->pending);
    fb_log_lose(log, "a row was never finished");
    *t->pending = '\0';
}

/* A row is printed in three pieces, and NCCL's messages get between them. */
static void read_piece(table *t, fb_log *log, const char *line)
{
    fb_words row;
    char piece[sizeof t->pending];
    size_t length = before_message(log, line), held = strlen(t->pending);
    if (!length || held + length + 2 > sizeof piece)
        return;
    fb_copy_into(piece, length + 1, line);
    fb_split_words(&row, piece, ' ');
    if (starts_row(&row)) {
        drop_pending(t, log);
        held = 0;
    } else if (!held || !fb_are_figures(&row, 0, CHECK)) {
        return;
    }
    memcpy(t->pending + held, piece, length);
    memcpy(t->pending + held + length, " ", 2);
    if (held)
        fb_split_words(&row, t->pending, ' ');
    if (read_row(t, log, &row))
        *t->pending = '\0';
    else
        log->understood = !strstr(line, "failure");
}

/* "NCCL INFO NCCL_ALGO set by environment to Ring" */
static void read_setting(fb_log *log, const char *line)
{
    char name[64], value[128];
    const char *info = strstr(line, " info ");
    if (info && sscanf(log->original + (info - line), " INFO %63s set by environment to %127s",
                       name, value) == 2) {
        value[strlen(value) - fb_ends_with(value, ".")] = '\0';
        fb_log_add_setting(log, name, value);
    }
}

static void take_line(void *state, fb_log *log, const char *line)
{
    table *t = state;
    t->rocm |= fb_starts_with(line, "rccl-tests");
    if (!log->table_has_runs && strstr(line, " set by environment to "))
        read_setting(log, line);
    if (fb_ends_with(line, "info using network socket"))
        fb_log_add_label(log, "network", "socket");
    if (fb_starts_with(line + strspn(line, "# "), "out of bounds values")) {
        drop_pending(t, log);
        if (fb_count_after(line, ":") || strstr(line, "failed"))
            log->failure = "corrupt";
        fb_log_end_runs(log, t->mixed ? NULL : "ok");
        t->stage = ENDED;
    } else if (*line == '#') {
        read_comment(t, log, line);
    } else if (t->stage == HEADINGS && t->width >= FEWEST_FIGURES &&
               isdigit((unsigned char)*line)) {
        read_piece(t, log, line);
    }
}

static void end_table(void *state, fb_log *log)
{
    table *t = state;
    drop_pending(t, log);
    if (!*t->name)
        take_name(t, fb_log_fact(log, "program"));
    /* It failed, or it listed its GPUs and never got further. */
    if ((fb_log_failed_early(log) && (*t->name || t->ranks)) ||
        (t->ranks && t->stage != ENDED && !log->table_has_runs && !log->unread))
        fb_log_begin_run(log, *t->name ? t->name : NULL, ranks_of(t), json_object());
    fb_log_end_runs(log, NULL);
}

const fb_log_format fb_nccl_tests_log = {"nccl-tests", "nccl",    sizeof(table),
                                         begins_table, take_line, end_table};
