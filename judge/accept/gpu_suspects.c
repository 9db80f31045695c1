/* Tells a bad GPU from a bad link between two. A path to the host or within a GPU has only one to
 * blame. Among peers, a GPU is suspect when most of its links are poor. */
#include "judge/accept/gpus.h"

#include <string.h>

#define MOST_OF_A_GPU 0.5
enum { FEWEST_FOR_ALL = 3 };

static const char *node_of_run(const fb_evidence *evidence, size_t run)
{
    const fb_run_evidence *own = &evidence->runs[run];
    return own->node_count ? evidence->cluster.nodes[own->nodes[0]].name : "";
}

/* "gpu3" or "n1/gpu3" becomes a `node`, a `gpu` and the `name` by which the verdict calls it. */
static json_t *describe_end(const fb_evidence *evidence, size_t run, const char *end)
{
    const char *slash = strrchr(end, '/'), *gpu = slash ? slash + 1 : end;
    FB_AUTO_FREE char *host = fb_format("%.*s", slash ? (int)(slash - end) : 0, end);
    const char *node = slash ? fb_node_name(&evidence->cluster, host) : node_of_run(evidence, run);
    json_t *described =
               json_pack("{so,so,so}", "name", json_sprintf("%s%s%s", node, *node ? "/" : "", gpu),
                         "node", fb_json_string(node), "gpu", fb_json_string(gpu)),
           *record;
    size_t index;
    json_array_foreach (evidence->results->runs[run].others, index, record)
        if (!strcmp(fb_json_get(record, "device"), gpu) &&
            !strcmp(fb_node_name(&evidence->cluster, fb_json_get(record, "host")), node))
            fb_json_put(described, "pci", fb_json_get(record, "pci"));
    return described;
}

static char *command_for(const fb_acceptance *acceptance, size_t run)
{
    const fb_evidence *evidence = &acceptance->evidence;
    const fb_run_evidence *own = &evidence->runs[run];
    FB_AUTO_FREE bool *hosts = fb_alloc(evidence->cluster.count, sizeof *hosts);
    for (size_t i = 0; i < own->node_count; i++)
        hosts[own->nodes[i]] = true;
    return fb_rerun_command(
        acceptance,
        (fb_rerun){.like = &evidence->results->series[evidence->results->runs[run].series],
                   .hosts = hosts},
        "NEW");
}

void fb_suspect_gpu(fb_acceptance *acceptance, fb_gpu_place place, fb_gpu_case strength,
                    const char *reason, const char *detail)
{
    const fb_evidence *evidence = &acceptance->evidence;
    const char *check = acceptance->checks[acceptance->count - 1].name;
    bool swapped = place.other && strverscmp(place.gpu, place.other) > 0;
    json_auto_t *first = describe_end(evidence, place.run, swapped ? place.other : place.gpu),
                *second = place.other
                              ? describe_end(evidence, place.run, swapped ? place.gpu : place.other)
                              : NULL;
    const char *name = fb_json_get(first, "name"), *pci = fb_json_get(first, "pci");
    FB_AUTO_FREE char *key =
        fb_format("%s%s%s", name, second ? " " : "", fb_json_get(second, "name"));
    fb_entry *suspect = fb_map_at(&acceptance->gpus, key);
    if (!suspect->pointer || strength > suspect->number) {
        FB_AUTO_FREE char *text =
            second ? fb_format("%s to %s: %s", name, fb_json_get(second, "name"), reason)
            : *pci ? fb_format("%s (%s): %s", name, pci, reason)
                   : fb_format("%s: %s", name, reason);
        json_decref(suspect->pointer);
        suspect->pointer =
            second ? json_pack("{sO,sO}", "src", first, "dst", second) : json_copy(first);
        suspect->number = strength;
        fb_json_put(suspect->pointer, "reason", text);
    }
    if (fb_has_finding(acceptance, key, check))
        return;
    FB_AUTO_FREE char *command = command_for(acceptance, place.run);
    fb_add_finding_about(acceptance, key, check, detail, command);
}

static bool has_two_gpus(fb_path_kind kind)
{
    return kind == FB_PEER_PATH || kind == FB_NETWORK_PATH;
}

void fb_suspect_gpu_path(fb_acceptance *acceptance, fb_gpu_place path, fb_gpu_case strength,
                         const char *reason, const char *detail)
{
    if (!has_two_gpus(fb_kind_of_path(path.gpu, path.other)))
        path =
            (fb_gpu_place){path.run, fb_starts_with(path.gpu, "gpu") ? path.gpu : path.other, NULL};
    fb_suspect_gpu(acceptance, path, strength, reason, detail);
}

void fb_suspect_gpu_node(fb_acceptance *acceptance, const char *node, const char *reason)
{
    fb_suspect_node(acceptance, node, "%s", reason);
    if (*node)
        fb_map_add(&acceptance->gpu_nodes, node);
}

/* The paths of one kind on one node, with the two directions taken together. */
typedef struct path_group {
    fb_acceptance *acceptance;
    const char *why;
    fb_judged_path **paths; /* a poor direction, if there is one */
    size_t count;
} path_group;

static bool ends_at(const fb_judged_path *path, const char *gpu)
{
    return path && (!strcmp(path->place.gpu, gpu) || !strcmp(path->place.other, gpu));
}

typedef struct tally {
    const char *gpu;
    const fb_judged_path *example;
    size_t poor, links;
} tally;

static tally count_links(const path_group *g, const char *gpu)
{
    tally t = {.gpu = gpu};
    for (size_t i = 0; i < g->count; i++) {
        if (!ends_at(g->paths[i], gpu))
            continue;
        t.links++;
        t.poor += g->paths[i]->fault != NULL;
        t.example = t.example || !g->paths[i]->fault ? t.example : g->paths[i];
    }
    return t;
}

static double poor_share(tally t)
{
    return t.poor >= 2 ? (double)t.poor / (double)t.links : 0;
}

/* Suspects the GPU with the highest share of poor links, if that is most, and takes its links out.
 * `whole` keeps them all. */
static bool suspect_worst_gpu(const path_group *g, const path_group *whole)
{
    tally worst = {0};
    FB_AUTO(fb_map) seen = {0};
    for (size_t i = 0; i < 2 * g->count; i++) {
        const fb_judged_path *path = g->paths[i / 2];
        if (!path || !path->fault)
            continue;
        const char *gpu = i % 2 ? path->place.other : path->place.gpu;
        tally own = fb_map_add(&seen, gpu) ? count_links(g, gpu) : (tally){0};
        worst = poor_share(own) > poor_share(worst) ? own : worst;
    }
    if (!worst.example || poor_share(worst) <= MOST_OF_A_GPU)
        return false;
    tally all = count_links(whole, worst.gpu);
    FB_AUTO_FREE char *reason =
        fb_format("%zu of its %zu links to other GPUs fail '%s'", all.poor, all.links, g->why);
    fb_suspect_gpu(g->acceptance, (fb_gpu_place){worst.example->place.run, worst.gpu, NULL},
                   FB_BY_FIGURES, reason, worst.example->fault);
    for (size_t i = 0; i < g->count; i++)
        g->paths[i] = ends_at(g->paths[i], worst.gpu) ? NULL : g->paths[i];
    return true;
}

static void blame_group(const path_group *g)
{
    fb_gpu_place first = g->paths[0]->place;
    fb_path_kind kind =
        fb_path_of(&g->acceptance->evidence.results->runs[first.run], first.gpu, first.other);
    size_t poor = 0;
    for (size_t i = 0; i < g->count; i++)
        poor += g->paths[i]->fault != NULL;
    if (poor == g->count && poor >= FEWEST_FOR_ALL && kind != FB_ALL_TO_ALL_PATH) {
        const char *node =
            strchr(first.gpu, '/') ? "" : node_of_run(&g->acceptance->evidence, first.run);
        FB_AUTO_FREE char *reason =
            fb_format("all its %s paths fail '%s'", fb_path_name(kind).text, g->why);
        fb_suspect_gpu_node(g->acceptance, node, reason);
        if (!*node)
            fb_strings_add(&g->acceptance->notes,
                           "all %s paths fail '%s', so no one GPU is to blame",
                           fb_path_name(kind).text, g->why);
        return;
    }
    FB_AUTO_FREE fb_judged_path **all = fb_alloc(g->count, sizeof(fb_judged_path *));
    memcpy(all, g->paths, g->count * sizeof(fb_judged_path *));
    while (kind == FB_PEER_PATH &&
           suspect_worst_gpu(g, &(path_group){.paths = all, .count = g->count}))
        continue;
    for (size_t i = 0; i < g->count; i++) {
        const fb_judged_path *path = g->paths[i];
        if (!path || !path->fault)
            continue;
        FB_AUTO_FREE char *reason = has_two_gpus(kind) ? fb_format("it fails '%s'", g->why)
                                                       : fb_format("its %s path fails '%s'",
                                                                   fb_path_name(kind).text, g->why);
        fb_suspect_gpu_path(g->acceptance, path->place,
                            kind == FB_ALL_TO_ALL_PATH ? FB_UNLESS_ANY_OTHER : FB_BY_FIGURES,
                            reason, path->fault);
    }
}

void fb_blame_gpu_paths(fb_acceptance *acceptance, fb_judged_path *paths, size_t count)
{
    fb_map groups = {0};
    FB_AUTO(fb_map) places = {0};
    for (fb_judged_path *path = paths; path && path < paths + count; path++) {
        fb_gpu_place at = path->place;
        fb_path_kind kind =
            fb_path_of(&acceptance->evidence.results->runs[at.run], at.gpu, at.other);
        bool ordered = strcmp(at.gpu, at.other) <= 0;
        FB_AUTO_FREE char *name = fb_format("%d %s", kind,
                                            kind == FB_NETWORK_PATH
                                                ? ""
                                                : node_of_run(&acceptance->evidence, at.run)),
                          *pair = fb_format("%s %s %s", name, ordered ? at.gpu : at.other,
                                            ordered ? at.other : at.gpu);
        fb_entry *group = fb_map_at(&groups, name);
        fb_judged_path **members = group->pointer;
        if (fb_map_add(&places, pair)) {
            fb_map_at(&places, pair)->number = group->number;
            members = fb_grow(members, group->number, sizeof(fb_judged_path *));
            members[group->number++] = path;
        } else if (path->fault) {
            members[fb_map_at(&places, pair)->number] = path;
        }
        group->pointer = members;
    }
    for (size_t i = 0; i < groups.count; i++)
        blame_group(&(path_group){acceptance, acceptance->checks[acceptance->count - 1].name,
                                  groups.entries[i]->pointer, groups.entries[i]->number});
    fb_free_groups(&groups);
    for (size_t i = 0; paths && i < count; i++)
        free(paths[i].fault);
    free(paths);
}

/* The GPU itself, or that end of a link. */
static const json_t *end_of(const fb_entry *suspect, int side)
{
    const json_t *end = json_object_get(suspect->pointer, side ? "dst" : "src");
    return end ? end : suspect->pointer;
}

static bool is_link(const fb_entry *suspect)
{
    return json_object_get(suspect->pointer, "src");
}

static bool has_suspect_end(const fb_map *suspects, const fb_entry *link)
{
    for (int side = 0; side < 2; side++) {
        const fb_entry *gpu = fb_map_find(suspects, fb_json_get(end_of(link, side), "name"));
        if (gpu && gpu->number >= FB_BY_FIGURES)
            return true;
    }
    return false;
}

/* A link between nodes is a suspect link of theirs, which a retest measures again. */
static void suspect_nodes_of(fb_acceptance *acceptance, const fb_entry *suspect)
{
    const char *node = fb_json_get(end_of(suspect, 0), "node"),
               *other = fb_json_get(end_of(suspect, 1), "node");
    if (strcmp(node, other) != 0)
        fb_suspect_link(
            acceptance,
            &(fb_figure){.src = node, .dst = other, .fault = "has a suspect pair of GPUs"}, "");
    else if (*node && !fb_map_find(&acceptance->nodes, node))
        fb_map_set(&acceptance->nodes, node, "%s", fb_json_get(suspect->pointer, "reason"));
}

void fb_settle_gpu_suspects(fb_acceptance *acceptance)
{
    fb_map *all = &acceptance->gpus, kept = {0};
    FB_AUTO(fb_map) link_ends = {0}, faulty_nodes = {0};
    for (size_t i = 0; i < acceptance->gpu_nodes.count; i++)
        fb_map_add(&faulty_nodes, acceptance->gpu_nodes.entries[i]->key);
    for (size_t i = 0; i < all->count; i++) {
        const fb_entry *suspect = all->entries[i];
        for (int side = 0; side < 2 && suspect->number > FB_UNLESS_ANY_OTHER; side++) {
            fb_map_add(&faulty_nodes, fb_json_get(end_of(suspect, side), "node"));
            if (is_link(suspect) && !has_suspect_end(all, suspect))
                fb_map_add(&link_ends, fb_json_get(end_of(suspect, side), "name"));
        }
    }
    for (size_t i = 0; i < all->count; i++) {
        const fb_entry *suspect = all->entries[i];
        bool explained =
            is_link(suspect) ? has_suspect_end(all, suspect)
            : suspect->number == FB_UNLESS_ITS_LINK
                ? fb_map_find(&link_ends, suspect->key) != NULL
                : suspect->number == FB_UNLESS_ANY_OTHER &&
                      fb_map_find(&faulty_nodes, fb_json_get(suspect->pointer, "node"));
        if (explained) {
            json_object_del(acceptance->findings, suspect->key);
            json_decref(suspect->pointer);
            continue;
        }
        fb_map_at(&kept, suspect->key)->pointer = suspect->pointer;
        suspect_nodes_of(acceptance, suspect);
    }
    fb_map_free(all);
    *all = kept;
}
