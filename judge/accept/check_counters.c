/* The check that error counters were read on every node, could have risen, and did not. Without
 * `clean_counters` in the rules, its findings are notes. */
#include "base/alloc.h"
#include "catalog/port_counters.h"
#include "judge/accept/gpus.h"

#include <stdlib.h>
#include <string.h>

typedef struct counter_check {
    fb_acceptance *acceptance;
    fb_check *check;       /* or NULL */
    fb_map errors, doubts; /* findings; a doubt has the nodes that it holds for */
    bool *back_pressure;   /* by node */
    fb_strings pressure_counters;
} counter_check;

/* Older files list back-pressure among the errors. */
static void add_growth(counter_check *c, json_t *errors, const json_t *growth, bool all_are_errors,
                       uint32_t node)
{
    const char *name;
    json_t *value;
    json_object_foreach ((json_t *)growth, name, value) {
        if (json_is_number(value) && json_number_value(value) == 0)
            continue;
        if (fb_is_back_pressure_counter(name)) {
            fb_strings_add_once(&c->pressure_counters, name);
            c->back_pressure[node] = true;
        } else if (all_are_errors || fb_is_error_counter(name)) {
            json_object_set(errors, name, value);
        }
    }
}

static void add_doubt(counter_check *c, const char *doubt, uint32_t node)
{
    fb_entry *entry = fb_map_at(&c->doubts, doubt);
    if (!entry->pointer)
        entry->pointer = fb_alloc(c->acceptance->evidence.cluster.count, sizeof(bool));
    ((bool *)entry->pointer)[node] = true;
}

static void check_port(counter_check *c, const json_t *port, uint32_t node)
{
    const char *host = c->acceptance->evidence.cluster.nodes[node].name,
               *device = fb_json_get(port, "device"), *name;
    json_t *errors = json_object(), *reason;
    fb_text text = {0};
    add_growth(c, errors, json_object_get(port, "counters"), false, node);
    add_growth(c, errors, json_object_get(port, "errors"), true, node);
    fb_json_show(&text, errors);
    if (text.length) {
        char *line = fb_format("error counters rose on %s of %s: %s", device, host, text.data);
        fb_map_set(&c->errors, line, "%s", host);
        free(line);
    }
    json_object_foreach (json_object_get(port, "unreliable"), name, reason) {
        text.length = 0;
        fb_text_add(&text, "%s: %s ", device, name);
        fb_json_show(&text, reason);
        fb_text_add(&text, " on");
        add_doubt(c, text.data, node);
    }
    json_decref(errors);
    fb_text_free(&text);
}

/* `watched_in` has, for each node, 1 + the latest run that read its counters. */
static void check_run(counter_check *c, size_t index, size_t *watched_in)
{
    const fb_evidence *evidence = &c->acceptance->evidence;
    const fb_run *run = &evidence->results->runs[index];
    json_t *port;
    size_t i;
    json_array_foreach (run->ports, i, port) {
        uint32_t node = fb_node_number(&evidence->cluster, fb_json_get(port, "host"));
        if (node == FB_NO_NODE)
            continue;
        check_port(c, port, node);
        if (!evidence->runs[index].set_aside)
            watched_in[node] = index + 1;
    }
    json_array_foreach (
        evidence->runs[index].set_aside ? NULL : json_object_get(run->record, "ports"), i, port) {
        uint32_t node = fb_node_number(&evidence->cluster, fb_json_get(port, "host"));
        if (node != FB_NO_NODE && watched_in[node] != index + 1 && c->check)
            add_doubt(c, "a run that used RDMA has no counters for", node);
    }
}

static void require_every_node(counter_check *c, const size_t *watched_in)
{
    const fb_evidence *evidence = &c->acceptance->evidence;
    bool any = false;
    for (size_t node = 0; node < evidence->cluster.count; node++)
        any |= watched_in[node] > 0;
    if (!any) {
        fb_fail_check(c->check, "no data: no run used an RDMA port whose counters could be read");
        fb_remedy_by_adding(c->acceptance, c->check, (fb_rerun){.device = "each"});
        return;
    }
    for (size_t r = 0; r < evidence->results->run_count; r++)
        for (size_t i = 0; evidence->runs[r].has_figures && i < evidence->runs[r].node_count; i++)
            if (!watched_in[evidence->runs[r].nodes[i]])
                add_doubt(c, "no counters were read on", evidence->runs[r].nodes[i]);
}

static void report(counter_check *c)
{
    fb_acceptance *acceptance = c->acceptance;
    for (size_t i = 0; i < c->errors.count; i++) {
        const fb_entry *error = c->errors.entries[i];
        if (c->check) {
            fb_fail_check(c->check, "%s", error->key);
            fb_suspect_node(acceptance, error->text, "%s", error->key);
        } else {
            fb_strings_add(&acceptance->notes, "%s", error->key);
        }
    }
    for (size_t i = 0; i < c->doubts.count; i++) {
        char *list = fb_node_list(&acceptance->evidence.cluster, c->doubts.entries[i]->pointer);
        if (c->check)
            fb_fail_check(c->check, "%s %.300s", c->doubts.entries[i]->key, list);
        else
            fb_strings_add(&acceptance->notes, "errors cannot be counted: %s %.300s",
                           c->doubts.entries[i]->key, list);
        free(list);
    }
    if (c->check && c->errors.count)
        fb_remedy_by_repeating(acceptance, c->check, "Check the cables of those ports",
                               (fb_rerun){.device = "each"});
    if (c->check && c->doubts.count)
        fb_remedy_by_repeating(acceptance, c->check,
                               "Reset stuck counters with 'perfquery -R', and see that all can be "
                               "read under /sys/class/infiniband",
                               (fb_rerun){.device = "each"});
    char *nodes = fb_node_list(&acceptance->evidence.cluster, c->back_pressure),
         *names = fb_strings_join(&c->pressure_counters, " and ");
    if (*names)
        fb_strings_add(
            &acceptance->notes,
            "%s rose on %.300s; that is back-pressure from a busy receiver, not an error", names,
            nodes);
    free(names);
    free(nodes);
}

/* There the counters that must be clean are the GPUs'. */
static bool is_within_gpu_nodes(const fb_acceptance *acceptance)
{
    const fb_evidence *evidence = &acceptance->evidence;
    bool on_gpus = false;
    for (size_t i = 0; i < evidence->results->run_count; i++) {
        if (evidence->runs[i].scale != 1 ||
            json_object_get(evidence->results->runs[i].record, "ports"))
            return false;
        on_gpus |= fb_gpu_run_counts(acceptance, i);
    }
    return on_gpus;
}

void fb_check_counters(fb_acceptance *acceptance)
{
    size_t nodes = acceptance->evidence.cluster.count,
           *watched_in = fb_alloc(nodes, sizeof(size_t));
    counter_check c = {.acceptance = acceptance, .back_pressure = fb_alloc(nodes, sizeof(bool))};
    if (acceptance->rules->clean_counters && !is_within_gpu_nodes(acceptance))
        c.check = fb_add_check(acceptance, "error counters stay clean");
    for (size_t i = 0; i < acceptance->evidence.results->run_count; i++)
        check_run(&c, i, watched_in);
    if (c.check)
        require_every_node(&c, watched_in);
    report(&c);
    fb_map_free(&c.errors);
    fb_free_groups(&c.doubts);
    fb_strings_free(&c.pressure_counters);
    free(c.back_pressure);
    free(watched_in);
}
