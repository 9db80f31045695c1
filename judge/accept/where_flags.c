#include "judge/accept/where_flags.h"

#include "catalog/catalog.h"

#include <string.h>

#define IN_EVERY_RERUN \
    "datatype,memory,engine,window,buffers,cache,start,skew,skewed_rank,symmetric,device,serial," \
    "nodes,same_gpu,test_calls"

static const struct {
    const char *parameter, *option;
    bool is_switch;
} flags[] = {
    {"pairs", "num-pairs", false},
    {"threads", "num-threads", false},
    {"processes", "num-processes", false},
    {"partitions", "partitions", false},
    {"window_kind", "win-options", false},
    {"sync", "sync-option", false},
    {"root", "root-rank", false},
    {"topology", "nhbr", false},
    {"ddt", "ddt", false},
    {"messages", "messages", false},
    {"workers", "workers", false},
    {"gpu", "gpu", false},
    {"rounds", "rounds", false},
    {"seed", "seed", false},
    {"progress_thread", "progress-thread", true},
    {"in_place", "in-place", true},
    {"session", "session", true},
};

static bool is_parameter(const fb_benchmark *benchmark, const char *name)
{
    for (size_t i = 0; i < FB_COUNT(flags); i++)
        if (!strcmp(flags[i].parameter, name))
            return true;
    for (const fb_option *own = benchmark->own_options; own && own->name; own++)
        if (!strcmp(own->name, name))
            return true;
    return fb_list_has(IN_EVERY_RERUN ",duration", name);
}

json_t *fb_key_of_where(const fb_rule *rule)
{
    const fb_benchmark *benchmark;
    fb_error unknown;
    if (!rule || fb_find_benchmark(rule->benchmark, &benchmark, &unknown))
        return NULL;
    json_t *key = json_pack("{ss}", "benchmark", benchmark->name);
    fb_json_put(key, "api", benchmark->local_api);
    for (size_t i = 0; i < rule->where.count; i++) {
        FB_AUTO_FREE char *name = fb_pair_name(rule->where.items[i]),
                          *field = fb_format("%s%s",
                                             fb_list_has("api,ranks,transport,carrier", name) ? ""
                                             : is_parameter(benchmark, name) ? "params."
                                                                             : "labels.",
                                             name);
        fb_json_put(key, field, fb_pair_value(rule->where.items[i]));
    }
    return key;
}

void fb_add_where_flags(fb_strings *words, const fb_rule *rule)
{
    for (size_t i = 0; rule && i < FB_COUNT(flags); i++) {
        const char *value = fb_rule_where(rule, flags[i].parameter);
        if (!value)
            continue;
        bool fixed_root = !strcmp(flags[i].parameter, "root") && strcmp(value, "rotate") != 0;
        if (flags[i].is_switch)
            fb_strings_add(words, "--%s", flags[i].option);
        else
            fb_strings_add(words, "--%s=%s%s", flags[i].option, fixed_root ? "fixed:" : "", value);
    }
}
