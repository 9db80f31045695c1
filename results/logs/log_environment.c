#include "results/logs/log_environment.h"

#include <ctype.h>
#include <string.h>

#define LIBRARIES \
    "UCX,UCC,NCCL,RCCL,OMPI,MPI,MPIR,MPICH,I,MV2,MVP,FI,HCOLL,SHARP,PSM2,PSM3,CUDA,HSA,HIP,ROCR," \
    "OMP,LD"
enum { LONGEST_PROMPT = 80 };

typedef enum effect { ASSIGNS, EXPORTS, SETS, UNSETS, LOADS, UNLOADS, SWAPS, SOURCES } effect;
static const struct verb {
    const char *start;
    effect effect;
} verbs[] = {{"export ", EXPORTS},    {"declare -x ", EXPORTS},
             {"setenv ", SETS},       {"unset ", UNSETS},
             {"unsetenv ", UNSETS},   {"module load ", LOADS},
             {"module add ", LOADS},  {"module unload ", UNLOADS},
             {"module swap ", SWAPS}, {"module switch ", SWAPS},
             {"ml load ", LOADS},     {"ml unload ", UNLOADS},
             {"ml swap ", SWAPS},     {"ml ", LOADS},
             {"spack load ", LOADS},  {"spack unload ", UNLOADS},
             {"source ", SOURCES},    {"", ASSIGNS}};

bool fb_is_assignment(const char *word)
{
    const char *end = word;
    while (isalnum((unsigned char)*end) || *end == '_')
        end++;
    return end > word && *end == '=';
}

/* The shell's own variables, such as a loop's, reach no benchmark. */
static bool is_of_a_library(const char *word)
{
    FB_AUTO_FREE char *start = fb_format("%.*s", (int)strcspn(word, "_"), word);
    return fb_list_has(LIBRARIES, start);
}

/* The words of the first statement, as a shell splits them. */
static fb_strings split_statement(const char *at)
{
    fb_strings words = {0};
    for (; *at && !strchr(";&|#", *at); at += *at == ' ') {
        FB_AUTO(fb_text) word = {0};
        for (char quote = 0; *at && (quote || !strchr(" ;", *at)); at++)
            if (quote ? *at == quote : *at == '"' || *at == '\'')
                quote = (char)(quote ? 0 : *at);
            else
                fb_text_add_bytes(&word, at, 1);
        fb_strings_add(&words, "%s", fb_text_get(&word));
    }
    return words;
}

/* After "+ " or "user@host:~$ ", if the line has that. */
static const char *after_prompt(const char *line)
{
    for (size_t i = 1; i < LONGEST_PROMPT && line[i] && line[i] != '='; i++)
        if (line[i] == ' ' && (strchr("+$>", line[i - 1]) || (line[i - 1] == '#' && i > 2)))
            return line + i + 1;
    return line;
}

static void take_word(fb_log_environment *e, effect does, const char *word, bool traced)
{
    FB_AUTO_FREE char *name = fb_pair_name(word);
    if (does == UNSETS) {
        json_object_del(e->exported, name);
        json_object_del(e->assigned, name);
    } else if (!fb_is_assignment(word)) {
        json_object_set(e->exported, name, json_object_get(e->assigned, name));
    } else if (does == EXPORTS || json_object_get(e->exported, name)) {
        json_object_del(e->assigned, name);
        fb_json_put_pair(e->exported, word);
    } else if (is_of_a_library(word)) {
        /* With no prompt, it is what `env` printed. */
        fb_json_put_pair(traced ? e->assigned : e->exported, word);
    }
}

/* A module is known by its name, so that another version replaces it. */
static void take_module(fb_log_environment *e, const char *word, bool loads)
{
    FB_AUTO_FREE char *name = fb_format("module_%.*s", (int)strcspn(word, "/@"), word);
    if (loads)
        fb_json_put(e->exported, name, word);
    else
        json_object_del(e->exported, name);
}

void fb_note_environment(fb_log_environment *e, const char *line)
{
    const char *statement = *line ? after_prompt(line) : line;
    const struct verb *verb = verbs;
    while (!fb_starts_with(statement, verb->start))
        verb++;
    effect does = verb->effect;
    if (does == ASSIGNS && !fb_is_assignment(statement))
        return;
    FB_AUTO(fb_strings) words = split_statement(statement + strlen(verb->start));
    e->exported = e->exported ? e->exported : json_object();
    e->assigned = e->assigned ? e->assigned : json_object();
    /* Before a command on the same line, they are that command's alone. */
    if (!words.items || (does == ASSIGNS && !fb_is_assignment(words.items[words.count - 1])))
        return;
    if (does == SETS) {
        fb_json_put(e->exported, words.items[0], words.items[words.count - 1]);
    } else if (does == SOURCES) {
        FB_AUTO_FREE char *name = fb_format("source_%s", basename(words.items[0]));
        fb_json_put(e->exported, name, words.items[0]);
    }
    for (size_t i = 0; does != SETS && does != SOURCES && i < words.count; i++)
        if (does >= LOADS)
            take_module(e, words.items[i],
                        does == LOADS || (does == SWAPS && i + 1 == words.count));
        else
            take_word(e, does, words.items[i], statement != line);
}

json_t *fb_take_settings(fb_log_environment *e)
{
    json_t *settings = json_object();
    json_object_update(settings, e->exported);
    json_object_update(settings, e->assigned);
    json_object_clear(e->assigned);
    return settings;
}

void fb_log_environment_free(fb_log_environment *e)
{
    json_decref(e->exported);
    json_decref(e->assigned);
}
