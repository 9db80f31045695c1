#include "catalog/parameter.h"

#include "base/units.h"
#include "catalog/api.h"
#include "catalog/cases.h"
#include "catalog/parse_settings.h"

#include <math.h>
#include <string.h>

/* What a launch finds out, and records beside the options. */
static const fb_option found_out[] = {
    {.name = "nodes"},
    {.name = "groups"},
    {.name = "method"},
    {.name = "skewed_rank"},
    {.name = "same_gpu",
     FB_PARAMETER(.usual = "false", FB_OTHER_CASE("same_gpu", "from ranks that share a GPU"))},
    {0},
};

const char *fb_parameter_key(const fb_option *option)
{
    return option->parameter && option->parameter->key ? option->parameter->key : option->name;
}

static const fb_option *find_in(const fb_option *table, const char *key, bool all_are_parameters,
                                const char *groups)
{
    const fb_option *found = NULL;
    for (const fb_option *row = table; row && row->name; row++)
        if ((row->parameter || all_are_parameters) && !strcmp(fb_parameter_key(row), key) &&
            (!found || fb_option_applies(row, groups)))
            found = row;
    return found;
}

static const fb_option *option_for(const fb_benchmark *benchmark, const char *key)
{
    const fb_option *found = benchmark ? find_in(benchmark->own_options, key, true, NULL) : NULL;
    for (const fb_api *const *api = fb_apis; *api && !found; api++)
        found = find_in((*api)->own_options, key, true, NULL);
    found = found ? found : find_in(found_out, key, true, NULL);
    return found ? found
                 : find_in(fb_benchmark_options, key, false, benchmark ? benchmark->options : NULL);
}

bool fb_is_parameter(const fb_benchmark *benchmark, const char *key)
{
    return option_for(benchmark, key) != NULL;
}

static const char *usual_values(const fb_option *option)
{
    return !option                                         ? ""
           : option->parameter && option->parameter->usual ? option->parameter->usual
           : option->read == fb_read_switch                ? "false"
                                                           : "";
}

/* A record has a time in seconds and a size in bytes, where a user may give any unit. */
static bool are_same(const fb_option *option, const char *a, const char *b)
{
    double seconds[2];
    uint64_t bytes[2];
    fb_error ignored;
    const char *kind = option && option->value ? option->value : "";
    if (fb_starts_with(kind, "TIME") && !fb_parse_seconds(a, seconds, &ignored) &&
        !fb_parse_seconds(b, seconds + 1, &ignored))
        return fabs(seconds[0] - seconds[1]) <= 1e-5 * seconds[0];
    if (!strcmp(kind, "SIZE") && !fb_parse_size(a, bytes, &ignored) &&
        !fb_parse_size(b, bytes + 1, &ignored))
        return bytes[0] == bytes[1];
    return !strcmp(a, b);
}

char *fb_usual_value(const fb_benchmark *benchmark, const char *key)
{
    const char *usual = usual_values(option_for(benchmark, key));
    return fb_format("%.*s", (int)strcspn(usual, ","), usual);
}

bool fb_parameter_is(const fb_benchmark *benchmark, const char *key, const char *recorded,
                     const char *written)
{
    const fb_option *option = option_for(benchmark, key);
    FB_AUTO_FREE char *first = fb_usual_value(benchmark, key);
    return (recorded || *first) && are_same(option, recorded ? recorded : first, written);
}

const char *fb_other_case_of(const fb_benchmark *benchmark, const char *key, const char *recorded)
{
    const fb_option *option = option_for(benchmark, key);
    if (!option || !option->parameter || !option->parameter->other_case)
        return NULL;
    FB_AUTO(fb_strings) usual = fb_split(usual_values(option), ",");
    for (size_t i = 0; i < usual.count; i++)
        if (are_same(option, recorded, usual.items[i]))
            return NULL;
    return option->parameter->other_case;
}

/* The field's value, or NULL where the benchmark has no such setting. */
static json_t *value_of(const fb_option *option, const fb_settings *settings)
{
    const fb_own_value *field = (const fb_own_value *)((const char *)settings + option->offset);
    if (option->read == fb_read_switch)
        return *(const bool *)field ? json_true() : NULL;
    if (option->read == fb_read_choice) {
        fb_choice choice = fb_choice_name(option->value, *(const int *)field);
        return *choice.text ? json_string(choice.text) : NULL;
    }
    if (option->read == fb_read_cases)
        return fb_case_value(option, settings);
    if (option->read == fb_read_string)
        return field->text ? fb_json_string(field->text) : NULL;
    if (option->read == fb_read_seconds || option->read == fb_read_percent)
        return field->real > 0 ? json_real(field->real) : NULL;
    return field->count == FB_UNSET ? NULL : json_integer(field->count);
}

/* An option whose default the benchmark's descriptor gives is always recorded. Any other is left
 * out while it has its usual value, as it was before the option existed. */
static void record(json_t *params, const fb_option *option, const fb_setup *setup)
{
    if (option->parameter && option->parameter->record) {
        option->parameter->record(params, setup);
        return;
    }
    json_auto_t *value = value_of(option, setup->settings);
    if (value && (option->initial || !json_is_string(value) ||
                  strcmp(json_string_value(value), usual_values(option)) != 0))
        json_object_set(params, fb_parameter_key(option), value);
}

json_t *fb_params_for(const fb_setup *setup)
{
    const fb_settings *s = setup->settings;
    json_t *params = json_object();
    for (const fb_option *row = fb_benchmark_options; row->name; row++)
        if (row->parameter)
            record(params, row, setup);
    for (const fb_option *row = fb_apis[s->api]->own_options; row && row->name; row++) {
        fb_option placed = fb_placed_api_option(row, s->api);
        record(params, &placed, setup);
    }
    for (const fb_option *row = s->benchmark->own_options; row && row->name; row++)
        record(params, row, setup);
    return params;
}

/* What the benchmark would record with these flags, or NULL if it refuses them. */
static json_t *params_with(const fb_strings *flags, const fb_recorded *test)
{
    FB_AUTO(fb_strings) argv = {0};
    FB_AUTO(fb_settings) s = {0};
    fb_error ignored;
    fb_strings_add(&argv, "fb_%s", test->benchmark->name);
    if (test->api && fb_choice_index(FB_APIS, test->api) >= 0)
        fb_strings_add(&argv, "--api=%s", test->api);
    if (test->transport && *test->transport && fb_list_has(test->benchmark->options, "transport"))
        fb_strings_add(&argv, "--transport=%s", test->transport);
    fb_strings_add_all(&argv, flags);
    if (fb_settings_parse(&s, argv.items[0], (int)argv.count, argv.items, &ignored))
        return NULL;
    fb_variant variant = {(fb_element)__builtin_ctz(s.elements), (int)s.window, NULL};
    return fb_params_for(&(fb_setup){&s, variant, test->ranks});
}

static void print(fb_strings *flags, const fb_option *option, const char *value,
                  const fb_strings *params)
{
    if (option->parameter && option->parameter->print)
        option->parameter->print(flags, value, params);
    else if (option->value)
        fb_strings_add(flags, "--%s=%s", option->name, value);
    else if (strcmp(value, "false") != 0)
        fb_strings_add(flags, "--%s", option->name);
}

/* A default may depend on other flags, and a back end may refuse even the flag for its default. So
 * a flag is added only where the parser, given those so far, would record something else. */
void fb_add_parameter_flags(fb_strings *flags, const fb_recorded *test)
{
    const fb_benchmark *benchmark = test->benchmark;
    FB_AUTO(fb_strings) added = {0};
    FB_AUTO_FREE fb_option *options = fb_options_of(benchmark);
    json_auto_t *so_far = params_with(&added, test);
    for (const fb_option *row = options; row->name; row++) {
        const char *key = fb_parameter_key(row), *value = fb_pairs_get(&test->params, key);
        const fb_option *own = find_in(benchmark->own_options, key, true, NULL);
        bool is_the_row = option_for(benchmark, key) &&
                          option_for(benchmark, key)->group == row->group &&
                          (row->parameter || own || fb_is_api_option(row));
        if (!value || !*value || !is_the_row || !fb_option_applies(row, benchmark->options) ||
            !strcmp(key, "device"))
            continue;
        FB_AUTO(fb_text) shown = {0};
        fb_json_show(&shown, json_object_get(so_far, key));
        if (!own && fb_parameter_is(benchmark, key, shown.data, value))
            continue;
        print(&added, row, value, &test->params);
        json_t *now = params_with(&added, test);
        if (now) {
            json_decref(so_far);
            so_far = now;
        }
    }
    fb_strings_add_all(flags, &added);
}
