#include "commands/retest/retest.h"

#include "base/files.h"
#include "base/hosts.h"
#include "base/utc.h"
#include "commands/retest/retest_cells.h"
#include "commands/run/rounds.h"
#include "records/record.h"
#include "records/tuning.h"
#include "results/model/retests.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <sys/file.h>
#include <unistd.h>

typedef struct retest {
    fb_retest_request *request;
    const fb_acceptance *before;
    json_t *plan;     /* of the folder */
    json_t *replaced; /* by this retest and all before it */
    json_t *record;
    bool resumes;
    fb_retest_scope scope;
} retest;

static void retest_free(retest *r)
{
    json_decref(r->plan);
    json_decref(r->replaced);
    json_decref(r->record);
    fb_strings_free(&r->scope.hosts);
    fb_strings_free(&r->scope.names);
}

static const json_t *latest_retest(const retest *r)
{
    size_t count = r->before->retest_count;
    return count ? r->before->retests[count - 1].record : NULL;
}

static const char *successor(const retest *r, const char *host)
{
    return *fb_json_get(r->replaced, host) ? fb_json_get(r->replaced, host) : host;
}

/* The launcher's name for a node, or NULL. */
static const char *find_host(const retest *r, const char *name)
{
    const fb_cluster *cluster = &r->before->evidence.cluster;
    const fb_results *results = r->before->evidence.results;
    const fb_strings *hosts = &r->request->plan.hosts;
    uint32_t node = fb_node_number(cluster, name = successor(r, name));
    for (size_t i = 0; i < hosts->count; i++)
        if (fb_same_host(hosts->items[i], name) ||
            (node != FB_NO_NODE && fb_node_number(cluster, hosts->items[i]) == node))
            return hosts->items[i];
    /* The launcher may know a node by an alias. A launch on all the hosts has them in its order. */
    FB_FOR_RUNS (run, results) {
        const fb_strings *names = &run->setup->hosts;
        for (size_t i = 0; names->count == hosts->count && i < hosts->count; i++)
            if (node != FB_NO_NODE && fb_node_number(cluster, names->items[i]) == node)
                return hosts->items[i];
    }
    return NULL;
}

static fb_status add_host(retest *r, const char *name, fb_error *error)
{
    const char *host = find_host(r, name);
    if (!host)
        return fb_fail(error, FB_USAGE,
                       "%s is not among the hosts of %s; for a node that took another's place, "
                       "give --replace OLD=%s",
                       name, r->request->folder, name);
    fb_strings_add_once(&r->scope.hosts, host);
    fb_strings_add_once(&r->scope.names, successor(r, name));
    return FB_OK;
}

static fb_status replace_host(retest *r, const char *pair, fb_error *error)
{
    fb_strings *hosts = &r->request->plan.hosts;
    FB_AUTO_FREE char *name = fb_pair_name(pair);
    FB_AUTO(fb_strings) expanded = {0};
    const char *new = fb_pair_value(pair), *key;
    json_t *value;
    if (fb_expand_hosts(new, &expanded, error) || expanded.count != 1 ||
        strcmp(expanded.items[0], new) != 0)
        return fb_fail(error, FB_USAGE,
                       "--replace takes one old and one new host, not '%s'; repeat it for more",
                       pair);
    if (*fb_json_get(r->replaced, name) &&
        fb_strings_find(&r->scope.hosts, successor(r, name)) >= 0)
        return fb_fail(error, FB_USAGE, "--replace names %s twice; give each node one replacement",
                       name);
    /* The same command again, after a retest that failed or was cut short. */
    if (!strcmp(successor(r, name), new))
        return add_host(r, new, error);
    if (!find_host(r, name))
        return fb_fail(error, FB_USAGE, "--replace: %s is not among the hosts of %s", name,
                       r->request->folder);
    if (find_host(r, new) || fb_node_number(&r->before->evidence.cluster, new) != FB_NO_NODE)
        return fb_fail(error, FB_USAGE,
                       "--replace: %s is or was in this cluster, so it cannot stand in for %s; for "
                       "a node that kept its name, give --hosts",
                       new, name);
    long place = fb_strings_find(hosts, find_host(r, name));
    json_object_foreach (r->replaced, key, value)
        if (!strcmp(fb_json_get(r->replaced, key), hosts->items[place]))
            json_string_set(value, new);
    fb_json_put(r->replaced, hosts->items[place], new);
    fb_json_put(r->replaced, name, new);
    free(hosts->items[place]);
    hosts->items[place] = fb_copy(new);
    return add_host(r, new, error);
}

/* A node, or the ends of a link. A suspect GPU has made its node suspect. */
static fb_status add_subject(retest *r, const fb_subject *subject, fb_error *error)
{
    const fb_node *nodes = r->before->evidence.cluster.nodes;
    for (int side = 0; subject->kind == FB_PATH && side < 2; side++)
        FB_TRY(add_subject(r, subject->ends[side], error));
    return subject->kind == FB_NODE ? add_host(r, nodes[nodes[subject->node].host].name, error)
                                    : FB_OK;
}

static fb_status choose_hosts(retest *r, fb_error *error)
{
    const fb_retest_request *request = r->request;
    const json_t *planned = json_object_get(r->plan, "host_names");
    FB_AUTO(fb_strings) named = {0};
    for (size_t i = 0; i < json_array_size(planned); i++)
        if (json_is_string(json_array_get(planned, i)))
            fb_strings_add(&r->request->plan.hosts, "%s",
                           successor(r, json_string_value(json_array_get(planned, i))));
    if (!request->plan.hosts.count || !fb_json_get_count(r->plan, "hosts"))
        return fb_fail(error, FB_USAGE,
                       "%s does not list the hosts that it was launched on; repeat the run in a "
                       "new folder, with --hosts or in a batch job",
                       request->folder);
    for (size_t i = 0; i < request->replacements.count; i++)
        FB_TRY(replace_host(r, request->replacements.items[i], error));
    if (request->host_list && fb_expand_hosts(request->host_list, &named, error))
        return fb_error_at(error, "--hosts");
    for (size_t i = 0; i < named.count; i++)
        FB_TRY(add_host(r, named.items[i], error));
    FB_FOR_FAULTS (fault, r->before)
        if (!request->host_list)
            FB_TRY(add_subject(r, fault->subject, error));
    r->scope.fabric = r->before->fabric_fails;
    if (!r->scope.hosts.count && !r->scope.fabric)
        return fb_fail(error, FB_USAGE,
                       "%s has no suspect node%s; name the nodes to measure again with --hosts",
                       request->folder,
                       request->rules ? "" : " without rules, so give --rules if you have them");
    return FB_OK;
}

/* Of the suspects among `only`, or of all if that is NULL. */
static json_t *few_reasons(const fb_acceptance *acceptance, const fb_strings *only)
{
    enum { MOST_KEPT = 100 };
    json_t *reasons = json_object();
    FB_FOR_FAULTS (fault, acceptance) {
        const char *name = fault->subject->name;
        if ((!only || fb_strings_find(only, name) >= 0) && json_object_size(reasons) < MOST_KEPT &&
            !json_object_get(reasons, name))
            fb_json_put(reasons, name, fault->reason);
    }
    return reasons;
}

static bool had_same_settings(const retest *r, const json_t *earlier)
{
    FB_AUTO_FREE char *path = fb_format("%s/retest-%d/plan.json", r->request->folder,
                                        (int)fb_json_get_count(earlier, "number"));
    json_auto_t *plan = json_load_file(path, 0, NULL);
    const json_t *wanted = json_object_get(r->plan, "inherited");
    return !plan || !wanted || json_equal(json_object_get(plan, "inherited"), wanted);
}

/* One that was cut short is taken up again, if it is for the same nodes and settings. */
static void open_record(retest *r)
{
    const json_t *latest = latest_retest(r);
    FB_AUTO_FREE char *hosts = fb_compress_hosts(&r->scope.hosts),
                      *nodes = fb_format("%s%s%s", hosts, *hosts && r->scope.fabric ? " and " : "",
                                         r->scope.fabric ? "the fabric" : "");
    int number = (int)FB_CLAMP(fb_json_get_count(latest, "number"), 0, 1000000) + 1;
    if (latest && !*fb_json_get(latest, "finished") && had_same_settings(r, latest) &&
        !strcmp(fb_json_get(latest, "nodes"), nodes) &&
        json_equal(json_object_get(latest, "replaced"), r->replaced)) {
        r->record = json_copy((json_t *)latest);
        r->resumes = true;
        json_object_del(r->record, "superseded_runs");
        json_object_del(r->record, "launches_on_file");
        json_object_del(r->record, "not_replaced");
        return;
    }
    r->record = json_pack("{ss,si,so,si,ss,so,sO,so}", "type", "retest", "format", FB_RECORD_FORMAT,
                          "id", json_sprintf("%d-%.0f", number, fb_utc_now()), "number", number,
                          "time", fb_utc_word(fb_utc_now()).text, "nodes", fb_json_string(nodes),
                          "replaced", r->replaced, "suspects_before",
                          few_reasons(r->before, r->request->host_list ? &r->scope.names : NULL));
    fb_json_put(r->record, "previous", fb_json_get(latest, "id"));
}

static fb_status write_record(const retest *r, fb_error *error)
{
    FB_AUTO_FREE char *path = fb_format("%s.json", r->request->plan.folder),
                      *line = fb_json_line(r->record);
    return fb_write_file(path, line, strlen(line), error);
}

static void warn_of_changed_files(const retest *r, const fb_matrix *matrix)
{
    const char *path;
    json_t *hash;
    json_object_foreach (json_object_get(r->plan, "files"), path, hash)
        if (json_object_get(matrix->files, path) &&
            !json_equal(hash, json_object_get(matrix->files, path)))
            fb_warn("%s has changed since %s was measured, so the other nodes' figures are of "
                    "other software",
                    path, r->request->folder);
}

/* The ranks inherit this process's settings, and under others the fault might not show. */
static void restore_settings(const retest *r)
{
    json_t *wanted = json_object_get(r->plan, "inherited"), *value;
    json_auto_t *own = fb_tuning_settings(fb_json_get_flag(r->plan, "uses_nccl"));
    FB_AUTO(fb_text) changes = {0};
    const char *name;
    if (!wanted)
        return;
    json_object_foreach (own, name, value)
        if (!json_object_get(wanted, name) && !unsetenv(name))
            fb_text_join(&changes, ", ", "no %s", name);
    json_object_foreach (wanted, name, value)
        if (!json_equal(value, json_object_get(own, name)) &&
            !setenv(name, fb_json_get(wanted, name), 1))
            fb_text_join(&changes, ", ", "%s=%s", name, fb_json_get(wanted, name));
    if (changes.length)
        fprintf(stderr, "With the settings of %s, not this shell's: %s\n", r->request->folder,
                changes.data);
}

static void list_earlier_launches(const retest *r, const fb_matrix *matrix)
{
    FB_AUTO(fb_strings) names = {0};
    for (size_t i = 0; i < matrix->count; i++)
        fb_strings_add(&names, "%s", matrix->cells[i].name);
    json_object_set_new(r->record, "launches_before",
                        fb_list_launches(r->before->evidence.results, &names));
}

static json_t *switches_after_replacements(const retest *r)
{
    json_t *switches = json_deep_copy(json_object_get(r->plan, "switches")), *hosts, *host;
    const char *name;
    size_t index;
    json_object_foreach (switches, name, hosts)
        json_array_foreach (hosts, index, host)
            if (json_is_string(host) && *fb_json_get(r->replaced, json_string_value(host)))
                json_string_set(host, successor(r, json_string_value(host)));
    return switches;
}

static fb_status launch(retest *r, fb_error *error)
{
    fb_plan *plan = &r->request->plan;
    FB_AUTO(fb_runner) runner = {0};
    if (!plan->launcher && *fb_json_get(r->plan, "launcher"))
        plan->launcher = fb_json_get(r->plan, "launcher");
    /* A port that was down may be up now, so the nodes are asked again. */
    if (json_object_size(json_object_get(r->plan, "ports")))
        fb_strings_add(&plan->devices, "each");
    plan->find_slow = fb_json_get_flag(r->plan, "find_slow");
    plan->switches = switches_after_replacements(r);
    restore_settings(r);
    FB_TRY(fb_runner_open(&runner, plan, error));
    FB_TRY(fb_plan_retest(&runner, r->plan, r->before->evidence.results, &r->scope, error));
    if (!runner.matrix.count)
        return fb_fail(error, FB_USAGE, "nothing in %s runs on %s", r->request->folder,
                       fb_json_get(r->record, "nodes"));
    warn_of_changed_files(r, &runner.matrix);
    if (!r->resumes)
        list_earlier_launches(r, &runner.matrix);
    fprintf(stderr, "Retest %d: %s\n", (int)fb_json_get_count(r->record, "number"),
            fb_json_get(r->record, "nodes"));
    if (!plan->dry_run)
        FB_TRY(write_record(r, error));
    return fb_run_rounds(&runner, NULL, error);
}

static fb_status judge(const fb_retest_request *request, fb_accept_input *input,
                       fb_acceptance *acceptance, fb_error *error)
{
    FB_TRY(fb_accept_input_load(input, &(fb_strings){(char **)&request->folder, 1}, request->rules,
                                request->topology, request->routes, error));
    fb_accept_input_judge(input, acceptance);
    return FB_OK;
}

static fb_status close_record(retest *r, fb_acceptance *after, fb_error *error)
{
    fb_json_put(r->record, "finished", fb_utc_word(fb_utc_now()).text);
    fb_json_put(r->record, "rules", r->request->rules);
    json_object_set_new(r->record, "accepted", json_boolean(fb_accepted(after)));
    json_object_set_new(r->record, "suspects_after", few_reasons(after, NULL));
    for (size_t i = after->count; i-- > 0;)
        if (!after->checks[i].passed)
            fb_json_put(r->record, "failed_check", after->checks[i].name);
    for (fb_retest_record *own = after->retests; own < after->retests + after->retest_count;
         own++) {
        if (strcmp(own->id, r->scope.id) != 0)
            continue;
        fb_json_put_count(r->record, "launches", own->launches_on_file);
        json_object_update(own->record, r->record);
        *own = fb_read_retest(&after->store, own->record);
    }
    return write_record(r, error);
}

fb_status fb_retest(fb_retest_request *request, fb_accept_input *input, fb_acceptance *acceptance,
                    fb_error *error)
{
    FB_AUTO_FREE char *plan_path = fb_format("%s/plan.json", request->folder);
    FB_AUTO(retest) r = {request, acceptance, .plan = json_load_file(plan_path, 0, NULL)};
    FB_AUTO_CLOSE int lock = open(request->folder, O_RDONLY | O_CLOEXEC);
    if (strcmp(fb_json_get(r.plan, "purpose"), "run") != 0)
        return fb_fail(error, FB_USAGE,
                       "%s is not a folder of 'fabricbench run': it has no such plan.json",
                       request->folder);
    if (flock(lock, LOCK_EX | LOCK_NB) != 0 && errno == EWOULDBLOCK)
        return fb_fail(error, FB_USAGE, "another fabricbench is writing to %s; wait for it",
                       request->folder);
    if (json_object_get(
            json_object_iter_value(json_object_iter(json_object_get(r.plan, "cell_axes"))),
            "retest"))
        return fb_fail(error, FB_USAGE, "%s is a retest itself; give the folder above it",
                       request->folder);
    FB_TRY(judge(request, input, acceptance, error));
    const json_t *earlier = json_object_get(latest_retest(&r), "replaced");
    r.replaced = json_is_object(earlier) ? json_deep_copy(earlier) : json_object();
    FB_TRY(choose_hosts(&r, error));
    open_record(&r);
    r.scope.id = fb_json_get(r.record, "id");
    r.scope.replaced = r.replaced;
    FB_AUTO_FREE char *folder =
        fb_format("%s/retest-%d", request->folder, (int)fb_json_get_count(r.record, "number"));
    request->plan.folder = folder;
    request->plan.topology = input->wiring.topology_path;
    request->plan.routes = input->wiring.routes_path;
    FB_TRY(launch(&r, error));
    if (request->plan.dry_run)
        return FB_OK;
    fb_acceptance_free(acceptance);
    *acceptance = (fb_acceptance){0};
    fb_accept_input_free(input);
    FB_TRY(judge(request, input, acceptance, error));
    return close_record(&r, acceptance, error);
}
