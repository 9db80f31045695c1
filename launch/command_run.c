#include "launch/command_run.h"

#include "base/lines.h"
#include "base/utc.h"
#include "base/version.h"
#include "launch/profiling.h"
#include "records/profile.h"
#include "records/record.h"

#include <math.h>
#include <regex.h>
#include <string.h>
#include <unistd.h>

fb_status fb_check_figure_pattern(const char *pattern, fb_error *error)
{
    regex_t compiled;
    char why[128];
    /* The C library would take it for a plain 'd'. */
    if (strstr(pattern, "\\d"))
        return fb_fail(error, FB_USAGE, "--figure is a pattern as for grep -E; write 0-9 for \\d");
    int failure = regcomp(&compiled, pattern, REG_EXTENDED);
    if (failure) {
        regerror(failure, &compiled, why, sizeof why);
        return fb_fail(error, FB_USAGE, "--figure is no pattern as for grep -E: %s", why);
    }
    size_t groups = compiled.re_nsub;
    regfree(&compiled);
    return groups ? FB_OK
                  : fb_fail(error, FB_USAGE,
                            "--figure needs parentheses round the number, as in 'time: ([0-9.]+)'");
}

fb_status fb_profile_command_launch(const fb_cell *cell, const char *folder, fb_strings *settings,
                                    fb_error *error)
{
    const char *own = fb_pairs_get(&cell->settings, "LD_PRELOAD");
    /* A launcher within the command may pass the settings to some ranks only. */
    if (!cell->build->row)
        fb_strings_add(settings, FB_PROFILE_ALONE "=1");
    return fb_add_profiler_settings(settings, folder, own ? own : getenv("LD_PRELOAD"), error);
}

typedef struct findings {
    char *figure; /* as it was printed, or NULL */
    fb_strings idle;
} findings;

static void findings_free(findings *found)
{
    free(found->figure);
    fb_strings_free(&found->idle);
}

/* UCX says so itself: "unused environment variables: UCX_A (maybe: UCX_B?); UCX_C". */
static void find_idle_settings(const fb_cell *cell, const char *line, findings *found)
{
    const char *list = strstr(line, "unused env");
    FB_AUTO(fb_strings) words = fb_split(list ? list : "", " ,;:");
    for (size_t i = 0; i < words.count; i++) {
        FB_AUTO_FREE char *text =
            fb_format("%s did nothing: this UCX does not know it", words.items[i]);
        if (fb_pairs_get(&cell->settings, words.items[i]))
            fb_strings_add_once(&found->idle, text);
    }
}

static fb_status read_output(const fb_plan *plan, const fb_cell *cell, const char *path,
                             findings *found, fb_error *error)
{
    fb_lines lines;
    regex_t pattern;
    regmatch_t groups[2];
    FB_TRY(fb_lines_open(&lines, path, error));
    bool searches = plan->figure && !regcomp(&pattern, plan->figure, REG_EXTENDED);
    for (const char *line; (line = fb_lines_next(&lines));) {
        find_idle_settings(cell, line, found);
        for (const char *at = line;
             searches && *at && !regexec(&pattern, at, 2, groups, at > line ? REG_NOTBOL : 0);
             at += FB_MAX(groups[0].rm_eo, 1)) {
            if (groups[1].rm_so < 0)
                continue;
            free(found->figure);
            found->figure =
                fb_format("%.*s", groups[1].rm_eo - groups[1].rm_so, at + groups[1].rm_so);
        }
    }
    if (searches)
        regfree(&pattern);
    return fb_lines_close(&lines, FB_OK, error);
}

static fb_status take_figure(const fb_plan *plan, char *printed, double *figure, fb_error *error)
{
    if (!printed)
        return fb_fail(error, FB_ERROR, "the command printed no line that matches --figure '%s'",
                       plan->figure);
    char *exponent = strpbrk(printed, "Dd"); /* Fortran's */
    if (exponent && exponent > printed && strspn(exponent + 1, "+-0123456789"))
        *exponent = 'e';
    if (!fb_parse_number(fb_trim(printed), figure) || *figure <= 0)
        return fb_fail(error, FB_ERROR, "--figure found '%.80s', which is no number above 0",
                       printed);
    return FB_OK;
}

static fb_status check_transport(const fb_cell *cell, const json_t *used, fb_error *error)
{
    fb_selection asked;
    if (!cell->transport || fb_parse_selection(cell->transport, &asked, error))
        return FB_OK;
    for (size_t i = 0; i < json_array_size(used); i++) {
        const char *name = json_string_value(json_array_get(used, i));
        if (name && !strcmp(name, "unknown"))
            return fb_fail(
                error, FB_UNAVAILABLE,
                "--transport %s was asked for, but the command left no profile to show what "
                "carried its data; for an unproven figure, give --env UCX_TLS=%s instead",
                cell->transport, cell->transport);
        if (name && !fb_selection_has(&asked, name))
            return fb_fail(error, FB_UNAVAILABLE,
                           "--transport %s was asked for, but the command sent data over %s; see "
                           "what it sets itself, or add that to the list",
                           cell->transport, name);
    }
    return FB_OK;
}

/* A script may run several jobs. Then there is only a `run`, with all that carried any of them. */
static json_t *read_profiles(const char *folder)
{
    FB_AUTO(fb_strings) files = fb_list_profiles(folder), used = {0};
    json_t *latest = NULL;
    for (size_t i = 0; i < files.count; i++) {
        json_auto_t *records = NULL;
        FB_AUTO(fb_text) names = {0};
        if (fb_read_profile_records(files.items[i], &records, &(fb_error){0}))
            continue;
        json_t *run = json_array_get(records, 0), *transport = json_object_get(run, "transport");
        fb_json_show(&names, json_object_get(transport, "used"));
        fb_add_each_once(&used, fb_text_get(&names));
        fb_strings_sort(&used);
        json_object_set_new(transport, "used", fb_json_strings(&used));
        json_decref(latest);
        latest = files.count > 1 ? json_pack("[O]", run) : json_incref(records);
    }
    return latest;
}

/* What the profile's own record says about the stack and the transport stays. */
static json_t *describe_run(const fb_plan *plan, const fb_cell *cell, const json_t *profiled)
{
    static unsigned made;
    json_t *run = profiled ? json_deep_copy(profiled)
                           : json_pack("{ss,si,sb,ss,ss,s{},s{s[s]}}", "type", "run", "format",
                                       FB_RECORD_FORMAT, "application", true, "version", FB_VERSION,
                                       "time", fb_utc_word(fb_utc_now()).text, "stack", "transport",
                                       "used", "unknown"),
           *labels = json_object(), *params = json_object();
    for (size_t i = 0; i < cell->labels.count; i++)
        fb_json_put_pair(labels, cell->labels.items[i]);
    if (profiled && cell->build->row)
        json_object_set(params, "nodes", json_object_get(json_object_get(run, "params"), "nodes"));
    if (!profiled)
        json_object_set_new(run, "run",
                            json_sprintf("command-%.6f-%d-%u", fb_utc_now(), getpid(), made++));
    fb_json_put(params, "figure", plan->figure);
    fb_json_put(json_object_get(run, "transport"), "requested", cell->transport);
    json_object_update_new(run, json_pack("{ss,so,so,so}", "benchmark", "command", "command",
                                          fb_json_string(plan->command), "labels", labels, "params",
                                          params));
    return run;
}

fb_status fb_record_command_run(const fb_plan *plan, const fb_cell *cell,
                                const fb_launch_result *launch, const char *profile_folder,
                                double seconds, int out, fb_error *error)
{
    FB_AUTO(findings) found = {0};
    json_t *record;
    size_t index;
    double figure = seconds;
    FB_TRY(read_output(plan, cell, launch->log_path, &found, error));
    if (plan->figure)
        FB_TRY(take_figure(plan, found.figure, &figure, error));
    json_auto_t *profile = read_profiles(profile_folder);
    json_auto_t *run = describe_run(plan, cell, json_array_get(profile, 0));
    const json_t *used = json_object_get(json_object_get(run, "transport"), "used");
    const char *id = fb_json_get(run, "run");
    FB_TRY(check_transport(cell, used, error));
    if (found.idle.count)
        json_object_set_new(run, "idle_settings", fb_json_strings(&found.idle));
    json_auto_t *records = json_pack("[Oo]", run,
                                     fb_program_point(id,
                                                      !plan->figure ? &fb_wall_time_metric
                                                      : plan->higher_is_better ? &fb_score_metric
                                                                               : &fb_figure_metric,
                                                      figure, used));
    json_array_foreach (profile, index, record)
        if (cell->build->row && fb_list_has("profile,pattern", fb_json_get(record, "type")))
            json_array_append(records, record);
    json_array_append_new(records,
                          json_pack("{ss,ss,ss}", "type", "end", "run", id, "status", "ok"));
    json_array_foreach (records, index, record)
        FB_TRY(fb_record_append(out, launch->path, record, error));
    return FB_OK;
}
