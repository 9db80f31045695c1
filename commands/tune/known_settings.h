/* The settings that are known to matter, from share/tuning.yaml. */
#pragma once

#include "base/options.h"
#include "formats/yaml.h"

typedef struct fb_known_settings {
    char *path;
    fb_yaml file;
} fb_known_settings;

#define FB_RULE_SIZES(X) \
    X(FB_RULE_BY_SIZE, "size") X(FB_RULE_BY_TOTAL, "size*ranks") X(FB_RULE_FOR_ALL, "none")
enum { FB_ENUM(FB_RULE_SIZES) };

/* A collective whose algorithm Open MPI takes from a rules file. */
typedef struct fb_collective {
    const char *name;
    int id, bytes;
} fb_collective;

/* Free them even after a failure. */
fb_status fb_known_settings_load(fb_known_settings *known, fb_error *error);
void fb_known_settings_free(fb_known_settings *known);
/* The candidates for a launch that these transports carried, each one or more NAME=VALUE with
 * blanks between. */
fb_strings fb_known_candidates(const fb_known_settings *known, const fb_strings *transports);
/* False for a benchmark that is no such collective. */
bool fb_known_collective(const fb_known_settings *known, const char *benchmark,
                         fb_collective *collective);
