/* nvbandwidth: the devices, then for each test one or three matrices. A line above each says what
 * its rows and columns are, and which way the data went. Its GB is 10^9 bytes. */
#include "results/logs/logs.h"

#include <ctype.h>
#include <math.h>
#include <string.h>

/* What stands at the other end from a column's GPU. */
typedef enum far_end { NO_MATRIX, ROW_GPU, HOST, ALL_GPUS, SAME_GPU } far_end;

typedef char gpu_name[96];

typedef struct matrix {
    far_end far;
    bool from_column, is_latency;
    char part[16]; /* of a two-way test: read1, write2, total */
    int column_count;
    gpu_name columns[FB_MOST_WORDS];
} matrix;

typedef struct table {
    char test[80];
    char last_word[128]; /* a line of one word, which above the devices is the host */
    int processes;
    gpu_name gpus[FB_MOST_WORDS]; /* of each process, as "n1/gpu3" */
    bool has_banner, has_tests, is_named;
    matrix matrix;
} table;

static bool names_test(const char *line)
{
    return fb_starts_with(line, "running ") &&
           (fb_ends_with(line, "_ce.") || fb_ends_with(line, "_sm.") ||
            fb_ends_with(line, "_tma.") || fb_ends_with(line, "_local_copy."));
}

static bool describes_matrix(const char *line)
{
    return *line == 'm' && strstr(line, "gpu(column)") &&
           (strstr(line, "(gb/s)") || strstr(line, "(ns)"));
}

static bool begins_table(const void *state, const char *line)
{
    return fb_starts_with(line, "nvbandwidth version") ||
           (!state && (names_test(line) || describes_matrix(line)));
}

/* "Device 0: NAME (BUS)", or over MPI "Process 0 (HOST): device 0: NAME (BUS)". */
static void read_device(table *t, fb_log *log, const char *line)
{
    char host[128], model[128];
    const char *device = strstr(line, "device "), *open = strchr(log->original, '(');
    bool process = fb_starts_with(line, "process ");
    if (!device || sscanf(log->original + (device - line), "%*s %*[0-9]: %127[^(]", model) != 1)
        return;
    FB_SET_TEXT(host, t->last_word);
    if (process && open && sscanf(open, "(%127[^)]", host) == 1 && t->processes++ < FB_MOST_WORDS)
        snprintf(t->gpus[t->processes - 1], sizeof *t->gpus, "%.80s/gpu%d", host,
                 fb_count_after(device, "device"));
    fb_log_add_gpu(log, host, fb_count_after(device, "device"), fb_trim(model));
}

static void end_matrix(void *state, fb_log *log)
{
    /* An excerpt has neither the banner nor the sum under a matrix. */
    fb_log_end_runs(log, ((table *)state)->has_banner ? NULL : "ok");
}

static void read_description(table *t, fb_log *log, const char *line)
{
    static const char *const parts[] = {"read1", "read2", "write1", "write2",
                                        "> gpu(column) total"};
    matrix *m = &t->matrix;
    const char *column = strstr(line, "gpu(column)"), *arrow = strpbrk(line, "<>");
    end_matrix(t, log);
    if (!t->is_named) {
        fb_log_warn(
            log, "no line 'Running TEST.' names this matrix, so its heading stands for the test");
        FB_SET_TEXT(t->test, line);
    }
    *m = (matrix){.far = strstr(line, "cpu(row)")   ? HOST
                         : strstr(line, "all gpus") ? ALL_GPUS
                         : arrow                    ? ROW_GPU
                                                    : SAME_GPU,
                  .is_latency = strstr(line, "(ns)")};
    /* Early releases draw the arrow of host_to_all_bidirectional_memcpy_ce the wrong way. */
    if (strstr(line, "<->") || fb_starts_with(t->test, "host_to_"))
        m->from_column = strstr(t->test, "_to_host");
    else if (arrow)
        m->from_column = (*arrow == '<') == (arrow < column);
    /* These have one row, which is called a GPU but stands for all the others. */
    if (m->far == ROW_GPU && (strstr(t->test, "all_to_one") || strstr(t->test, "one_to_all"))) {
        m->far = ALL_GPUS;
        m->from_column = !strstr(t->test, "all_to_one") == !strstr(t->test, "read");
    }
    for (size_t i = 0; strstr(line, "<->") && i < FB_COUNT(parts); i++)
        if (strstr(line, parts[i]))
            FB_SET_TEXT(m->part, *parts[i] == '>' ? "total" : parts[i]);
}

static void begin_run(const table *t, fb_log *log)
{
    json_t *params = json_object();
    fb_json_put(params, "test", t->test);
    fb_json_put(params, "part", t->matrix.part);
    fb_log_begin_run(log, "gpu_matrix", FB_MAX(t->processes, 1), params);
}

/* A test across nodes numbers the processes, and any other the GPUs of its node. */
static void name_gpu(const table *t, int index, gpu_name name)
{
    if (fb_starts_with(t->test, "multinode") && index < FB_MIN(t->processes, FB_MOST_WORDS))
        fb_copy_into(name, sizeof(gpu_name), t->gpus[index]);
    else
        snprintf(name, sizeof(gpu_name), "gpu%d", index);
}

static void add_cell(const table *t, fb_log *log, const char *row, const char *column,
                     double figure)
{
    const matrix *m = &t->matrix;
    /* The size that may be given is that of the copies. */
    double size = m->is_latency ? 0 : fb_log_fact_count(log, "size");
    if (!log->open_runs)
        begin_run(t, log);
    fb_parsed_point *point =
        fb_log_new_point(log, size > 0 ? size : FB_NO_SIZE,
                         m->is_latency ? &fb_latency_metric : &fb_bandwidth_metric,
                         m->is_latency ? figure / 1e3 : round(figure * 1e6) / 1e3);
    const char *far = m->far == HOST       ? "host"
                      : m->far == ALL_GPUS ? "all"
                      : m->far == SAME_GPU ? column
                                           : row;
    FB_SET_TEXT(point->strings[FB_SRC], m->from_column ? column : far);
    FB_SET_TEXT(point->strings[FB_DST], m->from_column ? far : column);
    fb_log_add_point(log, 0);
}

static bool is_index(const fb_words *row, int i)
{
    return row->values[i] < 1e6 && !strchr(row->items[i], '.');
}

static void read_row(table *t, fb_log *log, const char *line)
{
    matrix *m = &t->matrix;
    fb_words row;
    fb_split_words(&row, line, ' ');
    if (!m->column_count) {
        for (int i = 0; i < row.count; i++) {
            if (!is_index(&row, i))
                return;
            name_gpu(t, (int)row.values[i], m->columns[i]);
        }
        m->column_count = row.count;
        log->understood = true;
        return;
    }
    const char *dot = strrchr(line, '.');
    bool ends_whole = fb_ends_with(line, "n/a") || (dot && strlen(dot) == strlen(".00"));
    if (row.count != m->column_count + 1 || !is_index(&row, 0) ||
        (!ends_whole && fb_log_row_is_cut(log)))
        return;
    for (int i = 1; i < row.count; i++)
        if (isnan(row.values[i]) && strcmp(row.items[i], "n/a") != 0)
            return;
    gpu_name name;
    name_gpu(t, (int)row.values[0], name);
    log->understood = true;
    for (int i = 1; i < row.count; i++) {
        /* Early releases print 0.00 where later ones print N/A. */
        bool diagonal = m->far == ROW_GPU && !strcmp(name, m->columns[i - 1]);
        if (!isnan(row.values[i]) && !(diagonal && row.values[i] == 0))
            add_cell(t, log, name, m->columns[i - 1], row.values[i]);
    }
}

static void take_line(void *state, fb_log *log, const char *line)
{
    table *t = state;
    if (fb_starts_with(line, "nvbandwidth version")) {
        t->has_banner = true;
    } else if (isdigit((unsigned char)*line) && t->matrix.far) {
        read_row(t, log, line);
    } else if (names_test(line) || fb_starts_with(line, "sum ")) {
        if (*line == 's')
            fb_log_end_runs(log, "ok");
        end_matrix(t, log);
        t->matrix.far = NO_MATRIX;
        t->has_tests = log->understood = true;
        t->is_named |= *line == 'r';
        if (sscanf(line, "running benchmark %79[^.]", t->test) != 1)
            sscanf(line, "running %79[^.]", t->test);
    } else if (describes_matrix(line)) {
        read_description(t, log, line);
    } else if (strstr(line, "invalid value when checking the pattern")) {
        log->failure = "corrupt";
        fb_log_warn(log, "nvbandwidth found wrong data in %s", t->test);
        if (!log->open_runs)
            begin_run(t, log);
    } else if (!t->has_tests &&
               (fb_starts_with(line, "device ") || fb_starts_with(line, "process "))) {
        read_device(t, log, line);
    } else if (!t->has_tests && *line) {
        FB_SET_TEXT(t->last_word, strchr(line, ' ') ? "" : log->original);
    }
}

static void end_table(void *state, fb_log *log)
{
    if (fb_log_failed_early(log))
        begin_run(state, log);
    end_matrix(state, log);
}

const fb_log_format fb_nvbandwidth_log = {"nvbandwidth", "cuda",    sizeof(table),
                                          begins_table,  take_line, end_table};
