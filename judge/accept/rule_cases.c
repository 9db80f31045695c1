#include "judge/accept/rule_cases.h"

#include "base/alloc.h"
#include "base/units.h"
#include "catalog/cases.h"
#include "catalog/catalog.h"
#include "results/model/series_key.h"

#include <math.h>
#include <string.h>

typedef struct usual_case {
    const char *name, *field, *value, *otherwise;
} usual_case;

#define USUAL(name, value, what) \
    { \
        name, "params." name, value, what " ('where' must name its " name " to take it)" \
    }

static const usual_case usual_cases[] = {
    USUAL("buffers", "hot", "from other buffers than the default ones"),
    USUAL("cache", "", "for a cache size that was given by hand"),
    USUAL("start", "barrier", "started by the clock"),
    USUAL("skew", "0", "with a late rank"),
    USUAL("any-source", "false", "received from any source"),
    USUAL("threshold", "1e-06", "for detours of another length than 1us and more"),
    USUAL("cores", "", "from only some of the cores"),
};

static const fb_benchmark *benchmark_named(const char *name)
{
    const fb_benchmark *benchmark;
    fb_error unknown;
    return fb_find_benchmark(name, &benchmark, &unknown) ? NULL : benchmark;
}

static bool is_same_value(const char *name, const char *a, const char *b)
{
    double seconds[2];
    uint64_t bytes[2];
    fb_error ignored;
    if (fb_list_has("skew,threshold,duration", name) && !fb_parse_seconds(a, seconds, &ignored) &&
        !fb_parse_seconds(b, seconds + 1, &ignored))
        return fabs(seconds[0] - seconds[1]) <= 1e-5 * seconds[0];
    if (!strcmp(name, "cache") && !fb_parse_size(a, bytes, &ignored) &&
        !fb_parse_size(b, bytes + 1, &ignored))
        return bytes[0] == bytes[1];
    return !strcmp(a, b);
}

bool fb_series_has(const fb_series *series, const char *pair)
{
    const char *value = fb_pair_value(pair), *field;
    FB_AUTO_FREE char *name = fb_format("%.*s", (int)(value - pair - 1), pair);
    json_t *own;
    json_object_foreach (series->key, field, own)
        if (!strcmp(fb_field_name(field), name) &&
            is_same_value(name, json_string_value(own), value))
            return true;
    for (const usual_case *usual = usual_cases; usual < usual_cases + FB_COUNT(usual_cases);
         usual++)
        if (!strcmp(usual->name, name) && !json_object_get(series->key, usual->field))
            return is_same_value(name, usual->value, value);
    return false;
}

static bool is_usual(const usual_case *usual, const fb_series *series)
{
    const char *value = fb_json_get(series->key, usual->field);
    if (strcmp(usual->name, "buffers") != 0)
        return !*value || is_same_value(usual->name, usual->value, value);
    const fb_benchmark *benchmark = benchmark_named(series->benchmark);
    bool is_cold_by_default = benchmark && fb_list_has(benchmark->options, "symmetric-reuse");
    /* Stored rules have always taken -b multiple. */
    return !*value || !strcmp(value, is_cold_by_default ? "cold" : "multiple");
}

const char *fb_other_case(const fb_rule *rule, const fb_series *series)
{
    /* Outliers are sought within every case. */
    if (rule->limit.kind == FB_OUTLIER)
        return NULL;
    for (const usual_case *usual = usual_cases; usual < usual_cases + FB_COUNT(usual_cases);
         usual++)
        if (!fb_rule_where(rule, usual->name) && !is_usual(usual, series))
            return usual->otherwise;
    return NULL;
}

void fb_add_case_fields(fb_text *fields, const char *benchmark)
{
    const fb_benchmark *known = benchmark_named(benchmark);
    for (const fb_option *own = known ? known->own_options : NULL; own && own->name; own++)
        if (own->read == fb_read_cases)
            fb_text_add(fields, ",params.%s", own->name);
}

void fb_add_case(fb_text *text, const fb_series *series)
{
    FB_AUTO(fb_text) list = {0};
    fb_add_case_fields(&list, series->benchmark);
    FB_AUTO(fb_strings) fields = fb_split(fb_text_get(&list), ",");
    for (size_t i = 0; i < fields.count; i++)
        fb_text_join(text, " ", "%s%s=%s", i ? "" : "with ", fb_field_name(fields.items[i]),
                     fb_json_get(series->key, fields.items[i]));
}
