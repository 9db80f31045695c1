/* Command lines that a job script or a terminal echoed into a log. */
#include "base/hosts.h"
#include "base/map.h"
#include "base/units.h"
#include "results/logs/log_environment.h"
#include "results/logs/log_facts.h"

#include <ctype.h>
#include <string.h>

#define LAUNCHERS \
    "mpirun,mpiexec,mpiexec.hydra,mpirun_rsh,orterun,prterun,srun,aprun,oshrun,ibrun,jsrun"

bool fb_may_be_command(const char *line)
{
    return !strstr(line, " info ") &&
           (strstr(line, "run") || strstr(line, "mpiexec") || strstr(line, "_perf") ||
            strstr(line, "ib_") || strstr(line, "nvbandwidth"));
}

#define WRAPPERS "numactl,taskset,hwloc-bind,singularity,apptainer,docker,podman"

static const char *tool_of(const char *program)
{
    if (fb_starts_with(program, "osu_") && !strchr(program, '.') && !strchr(program, ':'))
        return "OSU";
    if (fb_starts_with(program, "IMB-"))
        return "IMB";
    if (fb_ends_with(program, "_perf") || fb_ends_with(program, "_perf_mpi"))
        return "nccl-tests";
    if (fb_starts_with(program, "ib_") &&
        (fb_ends_with(program, "_bw") || fb_ends_with(program, "_lat")))
        return "perftest";
    return fb_list_has("ucx_perftest,nvbandwidth", program) ? program : NULL;
}

/* Words `first` up to `end` of a command. */
typedef struct arguments {
    const fb_strings *words;
    size_t first, end;
} arguments;

/* The value of the last of these options, given as "-n 4", "-n4" or "--ntasks=4"; or "". */
static const char *option(arguments a, const char *names)
{
    const char *value = "";
    for (size_t i = a.first; i < a.end; i++) {
        const char *word = a.words->items[i];
        FB_AUTO_FREE char *name = fb_format("%.*s", (int)strcspn(word, "=0123456789"), word);
        const char *rest = word + strlen(name);
        if (*name == '-' && fb_list_has(names, name))
            value = *rest ? rest + (*rest == '=') : i + 1 < a.end ? a.words->items[i + 1] : "";
    }
    return value;
}

static int64_t count_option(arguments a, const char *names)
{
    int64_t count;
    fb_error ignored;
    return fb_parse_count(option(a, names), 1, 1 << 24, &count, &ignored) ? 0 : count;
}

static void put_hosts(json_t *facts, const char *list)
{
    FB_AUTO(fb_strings) pieces = fb_split(list, ","), hosts = {0};
    fb_error ignored;
    for (size_t i = 0; i < pieces.count; i++)
        pieces.items[i][strcspn(pieces.items[i], ":")] = '\0'; /* the slots */
    FB_AUTO_FREE char *plain = fb_strings_join(&pieces, ",");
    if (!*plain || strpbrk(plain, "$/`") || fb_expand_hosts(plain, &hosts, &ignored))
        return;
    /* A host that is named twice has two slots. */
    FB_AUTO(fb_map) seen = {0};
    json_t *names = json_array();
    for (size_t i = 0; i < hosts.count; i++)
        if (fb_map_add(&seen, hosts.items[i]))
            json_array_append_new(names, fb_json_string(hosts.items[i]));
    json_object_set_new(facts, "hosts", names);
}

static void read_launcher(json_t *facts, arguments a, bool slurm)
{
    int64_t ranks = count_option(a, "-n,-np,--np,--n,--ntasks"),
            nodes = slurm ? count_option(a, "-N,--nodes") : 0;
    ranks = ranks ? ranks : nodes * count_option(a, "--ntasks-per-node,--tasks-per-node");
    if (ranks && ranks <= 1 << 24)
        fb_json_put_count(facts, "ranks", ranks);
    if (nodes)
        fb_json_put_count(facts, "nodes", nodes);
    /* mpirun fills the slots of one host before it uses the next, and may not need them all. */
    const char *hosts = option(a, slurm ? "-w,--nodelist" : "-H,-host,--host,-hosts,--hosts");
    FB_AUTO(fb_strings) listed = fb_split(hosts, ",");
    int64_t before_last = 0;
    for (size_t i = 0; !slurm && i + 1 < listed.count; i++)
        before_last +=
            strchr(listed.items[i], ':')
                ? FB_CLAMP(strtol(strchr(listed.items[i], ':') + 1, NULL, 10), 1, 1 << 24)
                : 1;
    if (!ranks || ranks > before_last)
        put_hosts(facts, hosts);
}

static void read_program(json_t *facts, arguments a, const char *tool)
{
    uint64_t size;
    fb_error ignored;
    if (!strcmp(tool, "ucx_perftest")) {
        FB_AUTO_FREE char *memory = fb_copy(option(a, "-m"));
        fb_json_put(facts, "test", option(a, "-t"));
        fb_json_put(facts, "memory", memory);
        if (!fb_parse_size(option(a, "-s"), &size, &ignored))
            fb_json_put_count(facts, "size", (int64_t)size);
    } else if (!strcmp(tool, "nvbandwidth") && count_option(a, "-b,--bufferSize")) {
        fb_json_put_count(facts, "size", count_option(a, "-b,--bufferSize") * (int64_t)FB_MIB);
    } else if (!strcmp(tool, "OSU")) {
        for (size_t i = a.first; i + 1 < a.end; i++)
            if (fb_list_has("H,D,M,MH,MD", a.words->items[i]) &&
                fb_list_has("H,D,M,MH,MD", a.words->items[i + 1]))
                json_object_set_new(
                    facts, "places",
                    json_sprintf("%c%c", *a.words->items[i] | 0x20, *a.words->items[i + 1] | 0x20));
        if (!strcmp(option(a, "-d,--accelerator"), "managed"))
            fb_json_put(facts, "places", "mm");
    }
}

/* The words that one of these options takes up: 2 for "-w n1", 1 for "-wn1" or "--host=n1". It is 0
 * for any other word, such as "-envall". */
static size_t option_length(const char *word, const char *names)
{
    FB_AUTO_FREE char *name = fb_pair_name(word);
    if (fb_list_has(names, name))
        return strchr(word, '=') ? 1 : 2;
    return *word == '-' && word[1] && fb_list_has(names, (char[]){'-', word[1], '\0'}) &&
           strpbrk(word, "0123456789");
}

/* The launcher's options that say only where the job runs, and what it is called. */
static const char *placing_options(const char *launcher, const char *tool)
{
    if (fb_ends_with(launcher, "srun"))
        return "-w,--nodelist,-x,--exclude,-J,--job-name,--jobid,-o,--output,-e,--error";
    /* A file of hosts may also decide how many they are, which only these tools print. */
    return fb_list_has("nccl-tests,nvbandwidth", tool)
               ? "-H,-host,--host,-hosts,--hosts,-hostfile,--hostfile,-machinefile,-f"
               : "-H,-host,--host,-hosts,--hosts";
}

/* The program's options that give its port, or its one size: a loop over sizes makes one curve. */
static const char *idle_options(arguments a, const char *tool)
{
    if (!strcmp(tool, "nccl-tests"))
        return strcmp(option(a, "-b,--minbytes"), option(a, "-e,--maxbytes"))
                   ? ""
                   : "-b,--minbytes,-e,--maxbytes";
    if (!strcmp(tool, "OSU")) {
        FB_AUTO(fb_strings) ends = fb_split(option(a, "-m,--message-size"), ":");
        return ends.count == 2 && !strcmp(ends.items[0], ends.items[1]) ? "-m,--message-size" : "";
    }
    return fb_ends_with(tool, "perftest") ? "-p,--port,-s,--size" : "";
}

/* Whether it is the host or address that a client of perftest or ucx_perftest connects to. */
static bool is_server(const char *word, const char *before)
{
    if (isdigit((unsigned char)*word))
        return strchr(word, '.') != strrchr(word, '.');
    return *word != '-' &&
           !fb_list_has("-d,--ib-dev,-c,--connection,-A,-t,-x,-m,-M,-D,-b,--output", before);
}

/* Gives `command` and `settings`: all that sets the launch up, and that its repeats would share. */
static void read_setup(json_t *facts, const fb_strings *words, size_t launcher, size_t program,
                       const char *tool)
{
    FB_AUTO(fb_text) command = {0};
    json_t *settings = json_object();
    const char *placing = placing_options(launcher < program ? words->items[launcher] : "", tool),
               *idle = idle_options((arguments){words, program + 1, words->count}, tool);
    bool begun = false;
    for (size_t i = 0, skipped; i < words->count; i += FB_MAX(skipped, 1)) {
        const char *word = words->items[i];
        begun |= i == launcher || i == program || fb_list_has(WRAPPERS, basename(word));
        skipped = begun ? option_length(word, i > program ? idle : placing) : 0;
        if (i > FB_MIN(launcher, program) && (strchr("|>&#", *word) || fb_starts_with(word, "2>")))
            break;
        if (i < program && fb_is_assignment(word))
            fb_json_put_pair(settings, word);
        else if (!strcmp(word, "-x") && i + 1 < program && fb_is_assignment(words->items[i + 1]))
            continue;
        else if (begun && !skipped &&
                 !(i > program && fb_ends_with(tool, "perftest") &&
                   is_server(word, words->items[i - 1])))
            fb_text_join(&command, " ", "%s", word);
    }
    fb_json_put(facts, "command", fb_text_get(&command));
    json_object_set_new(facts, "settings", settings);
}

/* A quoted command, as for bash -c, is split too. */
static fb_strings split_command(const char *line)
{
    FB_AUTO_FREE char *plain = fb_copy(line);
    char *to = plain;
    for (; *line; line++)
        if (*line != '"' && *line != '\'')
            *to++ = *line;
    *to = '\0';
    return fb_split(plain, " ;");
}

json_t *fb_command_facts(const char *line)
{
    FB_AUTO(fb_strings) words = split_command(line);
    size_t launcher = words.count, program = 0;
    const char *tool = NULL;
    for (; program < words.count && !(tool = tool_of(basename(words.items[program]))); program++)
        if (launcher == words.count && fb_list_has(LAUNCHERS, basename(words.items[program])))
            launcher = program;
    /* A message that names a launcher or a program has no prompt before it, and no option after. */
    size_t first = FB_MIN(launcher, program);
    bool has_option = first + 1 < words.count && *words.items[first + 1] == '-';
    /* A client's first argument is its server. */
    has_option |= tool && first == program && first + 2 < words.count &&
                  *words.items[first + 2] == '-' &&
                  isalpha((unsigned char)words.items[first + 2][1]);
    const char *before = program ? words.items[program - 1] : "$";
    bool after_prompt = strchr("$#%>+", before[strlen(before) - 1]) != NULL;
    if (!has_option && !(tool && (launcher + 1 == program || after_prompt)))
        return NULL;
    json_t *facts = json_object();
    read_setup(facts, &words, launcher, program, tool ? tool : "");
    if (!tool)
        return facts;
    fb_json_put(facts, "tool", tool);
    fb_json_put(facts, "program", basename(words.items[program]));
    /* With ':', each part of the line has ranks of its own. jsrun's -n counts sets of ranks. */
    if (launcher < program && fb_strings_find(&words, ":") < 0 &&
        !fb_ends_with(words.items[launcher], "jsrun"))
        read_launcher(facts, (arguments){&words, launcher + 1, program},
                      fb_ends_with(words.items[launcher], "srun"));

    read_program(facts, (arguments){&words, program + 1, words.count}, tool);
    return facts;
}

bool fb_keep_common_facts(json_t *facts, const json_t *other)
{
    enum { LONGEST_JOINED = 1000 };
    const char *name;
    json_t *value;
    void *next;
    FB_AUTO_FREE char *both = fb_format("%.*s; %s", LONGEST_JOINED, fb_json_get(other, "command"),
                                        fb_json_get(facts, "command"));
    json_object_foreach_safe (facts, next, name, value)
        if (json_object_get(other, name) && !json_equal(value, json_object_get(other, name)))
            json_object_del(facts, name);
    bool alike = json_object_get(facts, "command") && json_object_get(facts, "settings");
    fb_json_put(facts, "command", alike ? NULL : both);
    return alike;
}
