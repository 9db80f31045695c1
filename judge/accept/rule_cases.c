#include "judge/accept/rule_cases.h"

#include "base/alloc.h"
#include "catalog/cases.h"
#include "catalog/parameter.h"
#include "results/model/series_key.h"

#include <string.h>

static const fb_benchmark *benchmark_named(const char *name)
{
    const fb_benchmark *benchmark;
    fb_error unknown;
    return fb_find_benchmark(name, &benchmark, &unknown) ? NULL : benchmark;
}

bool fb_series_has(const fb_series *series, const char *pair)
{
    const fb_benchmark *benchmark = benchmark_named(series->benchmark);
    const char *value = fb_pair_value(pair);
    FB_AUTO_FREE char *name = fb_pair_name(pair);
    bool recorded = false;
    FB_FOR_FIELDS (field, series->key) {
        if (strcmp(fb_field_name(field->name), name) != 0)
            continue;
        recorded = true;
        if (fb_parameter_is(benchmark, name, field->value, value))
            return true;
    }
    return !recorded && fb_parameter_is(benchmark, name, NULL, value);
}

const char *fb_other_case(const fb_rule *rule, const fb_series *series)
{
    const fb_benchmark *benchmark = benchmark_named(series->benchmark);

    /* Outliers are sought within every case. */
    if (rule->limit.kind == FB_OUTLIER)
        return NULL;
    FB_FOR_FIELDS (field, series->key) {
        const char *name = fb_field_name(field->name);
        const char *what = fb_starts_with(field->name, "params.") && !fb_rule_where(rule, name)
                               ? fb_other_case_of(benchmark, name, field->value)
                               : NULL;
        if (what)
            return what;
    }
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
                     fb_key_value(series, fields.items[i]));
}
