/* Slurm's topology.conf: lines such as "SwitchName=leaf1 Nodes=node[01-16]", the same with
 * BlockName or RingName, and "Include FILE". Keys have any letter case, and blanks may stand round
 * '='. */
#include "base/hosts.h"
#include "base/lines.h"
#include "network/wiring.h"

#include <string.h>
#include <strings.h>

enum { MOST_NESTED = 8, MOST_FILES = 1000 };

typedef struct topology_reader {
    fb_wiring *wiring;
    fb_map switch_of;
    const char *folder; /* where a relative Include starts; empty, or with its slash */
    int depth, files;
    size_t known_lines, other_lines, nodes;
} topology_reader;

/* The line's NAME=VALUE pairs, with the names in lower case. */
static fb_map read_pairs(const char *line)
{
    fb_map pairs = {0};
    for (const char *at = line; *(at += strspn(at, " \t"));) {
        int length = (int)strcspn(at, " \t=");
        FB_AUTO_FREE char *name = fb_format("%.*s", length, at);
        at += length + strspn(at + length, " \t");
        if (*at != '=')
            continue;
        const char *value = at + 1 + strspn(at + 1, " \t");
        bool quoted = *value == '"';
        length = (int)strcspn(value + quoted, quoted ? "\"" : " \t");
        if (!quoted && value > at + 1 && memchr(value, '=', (size_t)length))
            length = 0; /* the value is empty, and that is the next pair */
        fb_lower_case(name);
        fb_map_set(&pairs, name, "%.*s", length, value + quoted);
        at = value + quoted + length;
        at += quoted && *at;
    }
    return pairs;
}

static int device_named(fb_wiring *wiring, const char *name, bool is_switch)
{
    FB_AUTO_FREE char *key = fb_format("%d %s", is_switch, name);
    int index = fb_device_at(wiring, key, is_switch);
    if (!wiring->devices[index].description)
        wiring->devices[index].description = fb_copy(name);
    return index;
}

static fb_status read_group(topology_reader *reader, const char *line, fb_error *error)
{
    FB_AUTO(fb_map) pairs = read_pairs(line);
    FB_AUTO(fb_strings) nodes = {0}, below = {0};
    const char *name = fb_map_get(&pairs, "switchname");
    name = *name ? name : fb_map_get(&pairs, "blockname");
    name = *name ? name : fb_map_get(&pairs, "ringname");
    if (!*name && (fb_map_find(&pairs, "nodes") || fb_map_find(&pairs, "switches")))
        return fb_fail(error, FB_USAGE,
                       "expected SwitchName=, BlockName= or RingName= before the list");
    ++*(*name || fb_map_find(&pairs, "blocksizes") ? &reader->known_lines : &reader->other_lines);
    FB_TRY(fb_expand_hosts(fb_map_get(&pairs, "nodes"), &nodes, error));
    FB_TRY(fb_expand_hosts(fb_map_get(&pairs, "switches"), &below, error));
    if ((reader->nodes += nodes.count + below.count) > FB_MOST_DEVICES)
        return fb_fail(error, FB_USAGE, "more than %d nodes and switches, which is the limit",
                       FB_MOST_DEVICES);
    for (size_t i = 0; i < below.count; i++) {
        int lower = device_named(reader->wiring, below.items[i], true);
        fb_add_cable(reader->wiring, lower, 0, device_named(reader->wiring, name, true), 0);
    }
    /* `scontrol show topology` also lists the nodes below each higher switch. */
    for (size_t i = 0; i < nodes.count; i++)
        if (!*fb_map_get(&pairs, "switches") || !fb_map_find(&reader->switch_of, nodes.items[i]))
            fb_map_set(&reader->switch_of, nodes.items[i], "%s", name);
    return FB_OK;
}

static fb_status add_cluster_name(const topology_reader *reader, fb_text *path, fb_error *error)
{
    FB_AUTO_FREE char *config = fb_format("%sslurm.conf", reader->folder);
    size_t before = path->length;
    fb_lines lines;
    if (!fb_lines_open(&lines, config, error)) {
        for (char *line; path->length == before && (line = fb_lines_next(&lines));) {
            line[strcspn(line, "#")] = '\0';
            FB_AUTO(fb_map) pairs = read_pairs(line);
            fb_text_add(path, "%s", fb_map_get(&pairs, "clustername"));
        }
        fb_lines_close(&lines, FB_OK, error);
    }
    return path->length > before
               ? FB_OK
               : fb_fail(error, FB_USAGE, "%%c needs a ClusterName in %s; write the name out",
                         config);
}

static fb_status read_file(topology_reader *reader, const char *path, fb_error *error);

static fb_status include(topology_reader *reader, const char *name, fb_error *error)
{
    FB_AUTO(fb_text) path = {0};
    if (reader->depth >= MOST_NESTED || ++reader->files > MOST_FILES)
        return fb_fail(
            error, FB_USAGE,
            "the limits of Include are %d levels and %d files; does a file include itself?",
            MOST_NESTED, MOST_FILES);
    fb_text_add(&path, "%s", *name == '/' ? "" : *reader->folder ? reader->folder : "./");
    for (const char *mark; (mark = strstr(name, "%c")); name = mark + 2) {
        fb_text_add(&path, "%.*s", (int)(mark - name), name);
        FB_TRY(add_cluster_name(reader, &path, error));
    }
    fb_text_add(&path, "%s", name);
    reader->depth++;
    fb_status status = read_file(reader, path.data, error);
    reader->depth--;
    return status;
}

static fb_status read_line(topology_reader *reader, char *line, fb_error *error)
{
    size_t length = strlen("Include");
    if (!strncasecmp(line, "Include", length) && (line[length] == ' ' || line[length] == '\t'))
        return include(reader, fb_trim(line + length), error);
    fb_text_add(&reader->wiring->flat, *line ? "%s\n" : "%s", line);
    return *line ? read_group(reader, line, error) : FB_OK;
}

static fb_status read_file(topology_reader *reader, const char *path, fb_error *error)
{
    fb_lines lines;
    FB_AUTO(fb_text) whole = {0};
    fb_status status = FB_OK;
    FB_TRY(fb_lines_open(&lines, path, error));
    for (char *line; !status && (line = fb_lines_next(&lines));) {
        line[strcspn(line, "#")] = '\0';
        line = fb_tidy_line(line);
        bool continues = fb_ends_with(line, "\\");
        fb_text_add(&whole, "%.*s", (int)strlen(line) - continues, line);
        if (continues && whole.length < FB_MAX_LINE)
            continue;
        status = read_line(reader, whole.data, error);
        whole.length = 0;
    }
    if (!status && whole.length)
        status = read_line(reader, whole.data, error);
    return fb_lines_close(&lines, status, error);
}

fb_status fb_read_slurm_topology(fb_wiring *wiring, const char *path, fb_error *error)
{
    FB_AUTO_FREE char *folder = fb_format("%.*s", (int)(basename(path) - path), path);
    topology_reader reader = {.wiring = wiring, .folder = folder};
    fb_status status = read_file(&reader, path, error);
    FB_FOR_ENTRIES (node, &reader.switch_of) {
        int host = device_named(wiring, node->key, false);
        fb_add_cable(wiring, host, 0, device_named(wiring, node->text, true), 0);
    }
    fb_map_free(&reader.switch_of);
    FB_TRY(status);
    if (reader.other_lines && !reader.known_lines)
        return fb_fail(error, FB_USAGE,
                       "%s has no line 'SwitchName=NAME Nodes=LIST' and no cable; give Slurm's "
                       "topology.conf, or what ibnetdiscover prints",
                       path);
    if (!wiring->terminal_count)
        fb_warn("%s names no nodes, so no switch can be blamed", path);
    return FB_OK;
}
