#include "commands/health/counter_memory.h"

#include "base/files.h"
#include "base/utc.h"

#include <libgen.h>
#include <pwd.h>
#include <string.h>
#include <unistd.h>

char *fb_default_counter_file(const char *host)
{
    const char *state = getenv("XDG_STATE_HOME");
    /* A prolog has no HOME. */
    const struct passwd *user = getpwuid(geteuid());
    return state && *state ? fb_format("%s/fabricbench/counters-%s.json", state, host)
           : user ? fb_format("%s/.local/state/fabricbench/counters-%s.json", user->pw_dir, host)
                  : NULL;
}

/* One that has fallen was reset, and says nothing. */
static void add_rises(fb_self_test *test, const char *device, json_t *now, const json_t *earlier)
{
    const json_t *before = json_object_get(json_object_get(earlier, "ports"), device);
    FB_AUTO(fb_text) rises = {0};
    const char *name;
    json_t *value;
    json_object_foreach (now, name, value)
        if (json_number_value(value) > fb_json_get_real(before, name))
            fb_text_join(&rises, ", ", "%s from %.0f to %.0f", name, fb_json_get_real(before, name),
                         json_number_value(value));
    if (!rises.length)
        return;
    fb_text_add(&rises, " since %.20s", fb_json_get(earlier, "time"));
    fb_add_fact(
        &test->facts,
        (fb_fact){.subject = fb_subject_at(&test->facts.subjects, FB_PORT, test->node, device)},
        FB_RISEN_ERRORS, 0, rises.data);
}

fb_status fb_remember_counters(fb_self_test *test, const char *path, fb_error *error)
{
    json_auto_t *earlier = json_load_file(path, 0, NULL),
                *now = json_pack("{ss,s{}}", "time", fb_utc_word(fb_utc_now()).text, "ports");
    json_t *port;
    size_t index;
    json_array_foreach (test->port_records, index, port) {
        json_t *errors = json_object_get(port, "errors");
        json_object_set(json_object_get(now, "ports"), fb_json_get(port, "device"), errors);
        if (!strcmp(fb_json_get(port, "state"), "ACTIVE"))
            add_rises(test, fb_json_get(port, "device"), errors, earlier);
    }
    if (!test->ports)
        return FB_OK;
    FB_AUTO_FREE char *line = fb_json_line(now), *folder = fb_copy(path);
    FB_TRY(fb_make_folder(dirname(folder), error));
    return fb_write_file(path, line, strlen(line), error);
}
