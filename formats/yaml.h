/* Small YAML files as a tree that remembers its lines, so that errors can point at them. */
#pragma once

#include "base/text.h"

typedef struct fb_yaml {
    enum { FB_YAML_SCALAR, FB_YAML_LIST, FB_YAML_MAP } kind;
    char *key; /* within a map */
    char *text;
    struct fb_yaml *items;
    size_t count;
    const char *path;
    size_t line;
} fb_yaml;

/* At most 64 MiB and 16 levels, with no aliases and a map on top. Free it even after a failure. */
fb_status fb_yaml_load(const char *path, fb_yaml *root, fb_error *error);
void fb_yaml_free(fb_yaml *node);

/* NULL if the key is absent. */
const fb_yaml *fb_yaml_get(const fb_yaml *map, const char *key);
/* Fails unless `node` is a map with only these keys (a|b|c), each once. */
fb_status fb_yaml_expect_keys(const fb_yaml *node, const char *keys, fb_error *error);
/* `text` is left alone if `node` is NULL. */
fb_status fb_yaml_scalar(const fb_yaml *node, const char **text, fb_error *error);
fb_status fb_yaml_switch(const fb_yaml *node, bool *on, fb_error *error);
/* Adds a scalar, or each of a list of them. `node` may be NULL. */
fb_status fb_yaml_strings(const fb_yaml *node, fb_strings *list, fb_error *error);
/* Puts the node's file and line before the error's text if `status` is a failure. */
fb_status fb_yaml_blame(const fb_yaml *node, fb_status status, fb_error *error);
#define fb_yaml_fail(node, error, ...) \
    (fb_yaml_blame(node, fb_fail(error, FB_USAGE, __VA_ARGS__), error), FB_USAGE)
