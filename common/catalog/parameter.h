/* A parameter is an option that shapes the figure. It is recorded in a run's `params`, so each of
 * its values makes another series, and it can be written back as a flag. Its row is that of its
 * option.
 */
#pragma once

#include "catalog/settings.h"

const char *fb_parameter_key(const fb_option *option);

/* One table of a launch. */
typedef struct fb_setup {
    const fb_settings *settings;
    fb_variant variant;
    int ranks;
} fb_setup;

struct fb_parameter {
    const char *key; /* by default the option's name */
    /* What a record without it means, and after a comma any other value that counts as usual. */
    const char *usual;
    /* If set, a rule takes other values than the usual ones only where it names them. */
    const char *other_case;
    /* Adds it to `params`, where that is more than the value of the option's field. */
    void (*record)(json_t *params, const fb_setup *setup);
    /* Adds the flags for a recorded value, where they are not --NAME=VALUE. */
    void (*print)(fb_strings *flags, const char *value, const fb_strings *params);
};

/* In a row of the shared options. Those of a benchmark or a back end are parameters without it. */
#define FB_PARAMETER(...) .parameter = (&(const fb_parameter){__VA_ARGS__})

/* Says what such a figure is, as in "started by the clock". */
#define FB_OTHER_CASE(key, what) .other_case = what " ('where' must name its " key " to take it)"

/* All that shapes the figure, but for what the launch finds out, such as the number of nodes. */
json_t *fb_params_for(const fb_setup *setup);

/* A test as its record has it. What is not known is NULL or 0. */
typedef struct fb_recorded {
    const fb_benchmark *benchmark;
    const char *api, *transport;
    int ranks;
    fb_strings params; /* KEY=VALUE */
} fb_recorded;
/* Adds the benchmark's flags that give those parameters again, but for --api, --transport and
 * --device, which a runner must know too. */
void fb_add_parameter_flags(fb_strings *flags, const fb_recorded *test);

/* In these `benchmark` may be NULL, for one of another tool. */
bool fb_is_parameter(const fb_benchmark *benchmark, const char *key);
/* What a record without it means, or "". The caller frees it. */
char *fb_usual_value(const fb_benchmark *benchmark, const char *key);
/* Whether a recorded value, or NULL for none, is the one that a user wrote, in any unit. */
bool fb_parameter_is(const fb_benchmark *benchmark, const char *key, const char *recorded,
                     const char *written);
/* What a figure with this value is if it is not of the usual case, or NULL. */
const char *fb_other_case_of(const fb_benchmark *benchmark, const char *key, const char *recorded);
