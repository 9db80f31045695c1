#include "results/logs/nccl_tests_json.h"

#include "base/lines.h"
#include "records/json.h"
#include "records/tuning.h"

#include <math.h>
#include <stdio.h>
#include <string.h>

static void add_settings(fb_strings *table, const json_t *document)
{
    const json_t *config = json_object_get(document, "config");
    json_t *item;
    size_t index;
    fb_strings_add(table, "# nThread 1 agg iters: %d validation: %d graph: %d",
                   (int)fb_json_get_count(config, "aggregated_iterations"),
                   (int)fb_json_get_count(config, "validation"),
                   (int)fb_json_get_count(config, "graph"));
    if (fb_json_get_flag(config, "blocking_collectives"))
        fb_strings_add(table, "# Blocking Enabled");
    /* It has the whole environment, passwords and all. */
    json_array_foreach (json_object_get(document, "env"), index, item) {
        const char *pair = json_is_string(item) ? json_string_value(item) : "";
        if (fb_starts_with(pair, "NCCL_") && fb_is_tuning(pair) && strchr(pair, '='))
            fb_strings_add(table, "NCCL INFO %.*s set by environment to %s",
                           (int)strcspn(pair, "="), pair, fb_pair_value(pair));
    }
    json_array_foreach (json_object_get(config, "devices"), index, item)
        fb_strings_add(table, "# Rank %d Group %d on %s device %d [%s] %s",
                       (int)fb_json_get_count(item, "rank"), (int)fb_json_get_count(item, "group"),
                       fb_json_get(item, "hostname"), (int)fb_json_get_count(item, "device"),
                       fb_json_get(item, "device_hex"), fb_json_get(item, "device_info"));
}

static void add_half(fb_text *row, const json_t *half, const char *time)
{
    double wrong = fb_json_get_real(half, "nwrong");
    fb_text_add(row, " %f %f %f ", fb_json_get_real(half, time), fb_json_get_real(half, "alg_bw"),
                fb_json_get_real(half, "bus_bw"));
    if (isnan(wrong))
        fb_text_add(row, "N/A");
    else
        fb_text_add(row, "%g", wrong);
}

static void add_rows(fb_strings *table, const json_t *document)
{
    const json_t *rows = json_object_get(document, "results");
    bool of_cpu = json_object_get(json_object_get(json_array_get(rows, 0), "in_place"), "cpu_time");
    json_t *result;
    size_t index;
    fb_strings_add(table, "# out-of-place in-place");
    fb_strings_add(table,
                   "# size count type redop root %s algbw busbw #wrong time algbw busbw #wrong",
                   of_cpu ? "cputime" : "time");
    json_array_foreach (rows, index, result) {
        FB_AUTO(fb_text) row = {0};
        fb_text_add(&row, "%.0f %.0f %s %s %s", fb_json_get_real(result, "size"),
                    fb_json_get_real(result, "count"), fb_json_get(result, "type"),
                    fb_json_get(result, "redop"), fb_json_get(result, "root"));
        add_half(&row, json_object_get(result, "out_of_place"), of_cpu ? "cpu_time" : "time");
        add_half(&row, json_object_get(result, "in_place"), of_cpu ? "cpu_time" : "time");
        fb_strings_add(table, "%s %s", row.data, fb_json_get(document, "start_time"));
    }
}

static void add_table(fb_strings *table, const json_t *document)
{
    const json_t *program = json_array_get(json_object_get(document, "args"), 0),
                 *ending = json_object_get(document, "out_of_bounds");
    fb_strings_add(table, "# nccl-library=%d", (int)fb_json_get_count(document, "nccl_version"));
    fb_strings_add(table, "# Collective test starting: %s",
                   json_is_string(program) ? basename(json_string_value(program)) : "");
    add_settings(table, document);
    add_rows(table, document);
    if (ending)
        fb_strings_add(table, "# Out of bounds values : %s",
                       fb_json_get_flag(ending, "okay") ? "0 OK" : "FAILED");
}

static int depth_change(const char *line)
{
    int change = 0;
    for (bool quoted = false; *line; line++) {
        if (quoted && *line == '\\' && line[1])
            line++;
        else if (*line == '"')
            quoted = !quoted;
        else if (!quoted)
            change += (*line == '{') - (*line == '}');
    }
    return change;
}

/* By its first key, on one line or on many. */
static bool begins(const fb_nccl_json *json, const char *line)
{
    char key[32];
    if (!json->after_brace && !(*line == '{' && strstr(line, "\"start_time\"")))
        return false;
    return sscanf(line + strspn(line, "{ "), "\"%31[a-z_]\"", key) == 1 &&
           fb_list_has("version,start_time,args,env,nccl_version,config,results,out_of_bounds,"
                       "average_bus_bandwidth,errors,end_time",
                       key);
}

bool fb_nccl_json_take_line(fb_nccl_json *json, const char *line, fb_strings *table)
{
    bool takes = json->depth > 0 || (!json->text.length && begins(json, line));
    if (takes && !json->depth && json->after_brace) {
        fb_text_add(&json->text, "{");
        json->depth = 1;
    }
    json->after_brace = !strcmp(line, "{");
    if (!takes)
        return false;
    fb_text_add(&json->text, "%s", line);
    json->depth = json->text.length > FB_MAX_LINE ? 0 : json->depth + depth_change(line);
    if (json->depth > 0)
        return true;
    json_auto_t *document = json_loads(json->text.data, 0, NULL);
    if (json_object_get(document, "nccl_version"))
        add_table(table, document);
    if (document || !fb_nccl_json_is_unread(json))
        fb_text_free(&json->text);
    json->depth = 0;
    json->after_brace = false;
    return true;
}

bool fb_nccl_json_is_unread(const fb_nccl_json *json)
{
    return strstr(fb_text_get(&json->text), "\"start_time\"") ||
           strstr(fb_text_get(&json->text), "_perf");
}

void fb_nccl_json_free(fb_nccl_json *json)
{
    fb_text_free(&json->text);
}
