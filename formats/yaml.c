#include "formats/yaml.h"

#include "base/lines.h"
#include "base/options.h"

#include <ctype.h>
#include <stdlib.h>
#include <yaml.h>

enum { MAX_BYTES = 64 << 20, MAX_DEPTH = 16 };

/* Makes a node of the next event that starts one. `ended` says that the enclosing node ended
 * instead. */
static fb_status next_node(yaml_parser_t *parser, fb_yaml *node, bool *ended, fb_error *error)
{
    yaml_event_t event;
    yaml_event_type_t type;
    do {
        if (!yaml_parser_parse(parser, &event)) {
            node->line = parser->problem_mark.line + 1;
            return fb_yaml_fail(node, error,
                                "this is not valid YAML: %s; indent with spaces, and quote text "
                                "that has ': ' or starts with a sign",
                                parser->problem ? parser->problem : "out of memory");
        }
        type = event.type;
        node->line = event.start_mark.line + 1;
        if (type == YAML_SCALAR_EVENT)
            node->text = fb_copy((const char *)event.data.scalar.value);
        yaml_event_delete(&event);
    } while (type == YAML_STREAM_START_EVENT || type == YAML_DOCUMENT_START_EVENT ||
             type == YAML_DOCUMENT_END_EVENT);
    if (type == YAML_ALIAS_EVENT)
        return fb_yaml_fail(node, error, "aliases (*name) are not supported; write the value out");
    node->kind = type == YAML_MAPPING_START_EVENT    ? FB_YAML_MAP
                 : type == YAML_SEQUENCE_START_EVENT ? FB_YAML_LIST
                                                     : FB_YAML_SCALAR;
    *ended = node->kind == FB_YAML_SCALAR && !node->text;
    return FB_OK;
}

static fb_status read_items(yaml_parser_t *parser, fb_yaml *node, int depth, fb_error *error)
{
    if (depth > MAX_DEPTH)
        return fb_yaml_fail(node, error, "nested more than %d levels deep, which is the limit",
                            MAX_DEPTH);
    while (node->kind != FB_YAML_SCALAR) {
        fb_yaml item = {.path = node->path};
        bool ended = false;
        FB_TRY(next_node(parser, &item, &ended, error));
        if (ended)
            break;
        FB_PUSH(node->items, node->count, item);
        fb_yaml *added = &node->items[node->count - 1];
        if (node->kind == FB_YAML_MAP) {
            if (!item.text)
                return fb_yaml_fail(added, error, "a key must be a plain word");
            *added = (fb_yaml){.key = item.text, .path = node->path};
            FB_TRY(next_node(parser, added, &ended, error));
            added->line = item.line;
            if (ended)
                added->text = fb_copy("");
        }
        FB_TRY(read_items(parser, added, depth + 1, error));
    }
    return FB_OK;
}

static fb_status read_document(yaml_parser_t *parser, fb_yaml *root, fb_error *error)
{
    fb_yaml second = {.path = root->path};
    bool ended = false;
    FB_TRY(next_node(parser, root, &ended, error));
    if (root->kind != FB_YAML_MAP)
        return fb_yaml_fail(root, error, "expected lines of the form 'key: value'");
    FB_TRY(read_items(parser, root, 1, error));
    FB_TRY(next_node(parser, &second, &ended, error));
    bool more = !ended && (!second.text || *second.text);
    free(second.text);
    return more
               ? fb_yaml_fail(&second, error, "a second document follows '---'; join them into one")
               : FB_OK;
}

fb_status fb_yaml_load(const char *path, fb_yaml *root, fb_error *error)
{
    FB_AUTO(fb_text) text = {0};
    yaml_parser_t parser;
    *root = (fb_yaml){.path = path};
    FB_TRY(fb_read_text_file(path, MAX_BYTES, &text, error));
    yaml_parser_initialize(&parser);
    yaml_parser_set_input_string(&parser, (const unsigned char *)fb_text_get(&text), text.length);
    fb_status status = read_document(&parser, root, error);
    yaml_parser_delete(&parser);
    return status;
}

void fb_yaml_free(fb_yaml *node)
{
    for (size_t i = 0; i < node->count; i++)
        fb_yaml_free(&node->items[i]);
    free(node->items);
    free(node->key);
    free(node->text);
}

/* Letter case, and '-' or ' ' for '_', make no difference. */
static bool is_key(const char *written, const char *key)
{
    for (; *written && *key; written++, key++)
        if ((*written == '-' || *written == ' ' ? '_' : tolower((unsigned char)*written)) != *key)
            return false;
    return *written == *key;
}

const fb_yaml *fb_yaml_get(const fb_yaml *map, const char *key)
{
    for (size_t i = 0; map->kind == FB_YAML_MAP && i < map->count; i++)
        if (is_key(map->items[i].key, key))
            return &map->items[i];
    return NULL;
}

fb_status fb_yaml_expect_keys(const fb_yaml *node, const char *keys, fb_error *error)
{
    if (node->kind != FB_YAML_MAP)
        return fb_yaml_fail(node, error, "expected 'key: value' lines here, with keys from %s",
                            keys);
    FB_AUTO(fb_strings) known = fb_split(keys, "|");
    for (size_t i = 0; i < node->count; i++) {
        const fb_yaml *item = &node->items[i];
        size_t k = 0;
        while (k < known.count && !is_key(item->key, known.items[k]))
            k++;
        if (k == known.count)
            return fb_yaml_fail(item, error, "unknown key '%s' (known: %s)%s", item->key, keys,
                                fb_suggest(item->key, keys).text);
        if (fb_yaml_get(node, known.items[k]) != item)
            return fb_yaml_fail(item, error, "'%s' is given twice; keep one", item->key);
    }
    return FB_OK;
}

fb_status fb_yaml_scalar(const fb_yaml *node, const char **text, fb_error *error)
{
    if (node && (node->kind != FB_YAML_SCALAR || !*node->text))
        return fb_yaml_fail(node, error, "'%s' needs one value",
                            node->key ? node->key : "the item");
    if (node)
        *text = node->text;
    return FB_OK;
}

fb_status fb_yaml_strings(const fb_yaml *node, fb_strings *list, fb_error *error)
{
    size_t count = !node ? 0 : node->kind == FB_YAML_LIST ? node->count : 1;
    for (size_t i = 0; i < count; i++) {
        const char *text = "";
        FB_TRY(fb_yaml_scalar(node->kind == FB_YAML_LIST ? &node->items[i] : node, &text, error));
        fb_strings_add(list, "%s", text);
    }
    return FB_OK;
}

fb_status fb_yaml_blame(const fb_yaml *node, fb_status status, fb_error *error)
{
    return status ? fb_error_at(error, "%s:%zu", node->path, node->line) : FB_OK;
}

fb_status fb_yaml_switch(const fb_yaml *node, bool *on, fb_error *error)
{
    const char *text = "false";
    int index = 0;
    FB_TRY(fb_yaml_scalar(node, &text, error));
    FB_TRY(fb_yaml_blame(node, fb_parse_choice(text, "false|true|no|yes", &index, error), error));
    *on = index % 2;
    return FB_OK;
}
