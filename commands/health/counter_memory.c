#include "commands/health/counter_memory.h"

#include "base/files.h"
#include "base/utc.h"

#include <libgen.h>
#include <pwd.h>
#include <string.h>
#include <sys/stat.h>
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

fb_status fb_keep_counters(const fb_self_test *test, const json_t *earlier, const char *path,
                           fb_error *error)
{
    const json_t *before = json_object_get(earlier, "ports");
    json_t *ports = json_is_object(before) ? json_deep_copy(before) : json_object(), *port, *value;
    json_auto_t *now = json_pack("{ss,so}", "time", fb_utc_word(fb_utc_now()).text, "ports", ports);
    struct stat file;
    const char *name;
    size_t index;
    if (!test->ports)
        return FB_OK;
    if (!before && stat(path, &file) == 0 && file.st_size)
        return fb_fail(error, FB_USAGE, "%s holds something else", path);
    /* One that cannot be read now keeps its last value. */
    json_array_foreach (test->port_records, index, port) {
        const char *device = fb_json_get(port, "device");
        if (!json_is_object(json_object_get(ports, device)))
            json_object_set_new(ports, device, json_object());
        json_object_foreach (json_object_get(port, "errors"), name, value)
            if (json_is_number(value))
                json_object_set(json_object_get(ports, device), name, value);
    }
    FB_AUTO_FREE char *line = fb_json_line(now), *folder = fb_copy(path);
    FB_TRY(fb_make_folder(dirname(folder), error));
    return fb_write_file(path, line, strlen(line), error);
}
