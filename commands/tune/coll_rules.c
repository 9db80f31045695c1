#include "commands/tune/coll_rules.h"

#include "base/files.h"
#include "base/process.h"

#include <libgen.h>
#include <math.h>
#include <string.h>
#include <unistd.h>

#define TIME_LIMIT 60

/* The one beside the build's own library, since another Open MPI may be first on the path. */
static char *find_ompi_info(const fb_build *build)
{
    FB_AUTO_FREE char *library = realpath(fb_json_get(build->stack, "mpi_path"), NULL);
    FB_AUTO_FREE char *own = library ? fb_format("%s/../bin/ompi_info", dirname(library)) : NULL;
    return fb_find_program(own && access(own, X_OK) == 0 ? own : "ompi_info");
}

fb_strings fb_list_algorithms(const fb_build *build, const char *collective)
{
    FB_AUTO_FREE char *tool = find_ompi_info(build);
    FB_AUTO(fb_text) said = {0};
    fb_strings names = {0};
    if (tool)
        fb_capture((char *[]){tool, "--param", "coll", "tuned", "--level", "9", "--parsable", NULL},
                   NULL, TIME_LIMIT, &said);
    for (;;) {
        FB_AUTO_FREE char *key =
            fb_format(":coll_tuned_%s_algorithm:enumerator:value:%zu:", collective, names.count);
        const char *line = strstr(fb_text_get(&said), key);
        if (!line)
            return names;
        fb_strings_add(&names, "%.*s", (int)strcspn(line + strlen(key), "\n"), line + strlen(key));
    }
}

static void add_rule(fb_strings *lines, int64_t bytes, int algorithm, const fb_strings *names)
{
    /* The fan-out that Open MPI gives an algorithm which is forced by name. */
    enum { FAN_OUT = 4 };
    fb_strings_add(lines, "%lld %d %d 0 # %s", (long long)bytes, algorithm, algorithm ? FAN_OUT : 0,
                   !algorithm                         ? "Open MPI's own choice"
                   : (size_t)algorithm < names->count ? names->items[algorithm]
                                                      : "");
}

static fb_strings size_rules(const fb_size_choice *choices, size_t count, int64_t scale,
                             const fb_strings *names)
{
    fb_strings lines = {0};
    int current = choices->size > 0 ? 0 : choices->algorithm;
    add_rule(&lines, 0, current, names); /* Open MPI refuses a file whose first rule is not for 0 */
    for (size_t i = 0; i < count; i++) {
        int64_t from = i ? (int64_t)sqrt((double)choices[i - 1].size * (double)choices[i].size) + 1
                         : choices->size;
        if (choices[i].algorithm != current)
            add_rule(&lines, from * scale, current = choices[i].algorithm, names);
    }
    if (current && choices->size >= 0)
        add_rule(&lines, ((int64_t)(M_SQRT2 * (double)choices[count - 1].size) + 1) * scale, 0,
                 names);
    return lines;
}

void fb_coll_rules_add(fb_coll_rules *rules, const fb_collective *collective, int ranks,
                       const fb_size_choice *choices, size_t count, const fb_strings *names)
{
    FB_AUTO(fb_strings) lines =
        size_rules(choices, count, collective->bytes == FB_RULE_BY_TOTAL ? ranks : 1, names);
    FB_AUTO_FREE char *table = fb_strings_join(&lines, "\n");
    /* A communicator takes the rules for the nearest size below its own, or else the first. */
    fb_text_add(&rules->body,
                "\n%d # %s\n3 # sizes of communicator\n0 # ranks\n1\n0 0 0 0\n%d # ranks\n%zu # "
                "rules: from bytes, algorithm, fan-out, segment size\n%s\n%d # ranks\n1\n0 0 0 0\n",
                collective->id, collective->name, ranks, lines.count, table, ranks + 1);
    rules->collectives++;
}

fb_status fb_coll_rules_write(const fb_coll_rules *rules, const char *path, fb_strings *settings,
                              fb_error *error)
{
    FB_AUTO_FREE char *text = fb_format("%zu # collectives, for Open MPI's coll/tuned\n%s",
                                        rules->collectives, fb_text_get(&rules->body));
    FB_TRY(fb_write_file(path, text, strlen(text), error));
    FB_AUTO_FREE char *absolute = realpath(path, NULL);
    fb_strings_add(settings, "OMPI_MCA_coll_tuned_use_dynamic_rules=1");
    fb_strings_add(settings, "OMPI_MCA_coll_tuned_dynamic_rules_filename=%s",
                   absolute ? absolute : path);
    return FB_OK;
}

void fb_coll_rules_free(fb_coll_rules *rules)
{
    fb_text_free(&rules->body);
}
