#include "commands/run/isolate_nodes.h"

#include "base/hosts.h"
#include "base/process.h"
#include "commands/run/culprits.h"
#include "launch/ask_hosts.h"
#include "launch/launch_file.h"

#include <math.h>
#include <string.h>
#include <unistd.h>

#define LONGEST_TIMEOUT 30.0

typedef struct search {
    fb_runner *runner;
    fb_cell cell;
    const fb_strings *hosts;
    fb_strings failed;
    json_t *failed_with; /* for a failed node that works with another: the one it fails with */
    bool every_link;     /* a probe leaves out no pair that the launch had */
    fb_error error;
} search;

/* Corrupt data does not stop a launch, so it is no reason to leave a node out. */
static bool is_node_fault(fb_outcome outcome)
{
    return outcome != FB_NO_OUTCOME && outcome != FB_LAUNCH_OK && outcome != FB_LAUNCH_CORRUPT;
}

static bool is_cut_short(const search *s)
{
    return s->error.status || fb_interrupted();
}

/* The flags that make a short form of the launch. */
static fb_strings short_form(const search *s)
{
    fb_strings flags = {0};
    fb_strings_add(&flags, "--timeout=%g", s->cell.timeout);
    if (fb_cell_takes(&s->cell, "iterations"))
        fb_strings_add(&flags, "--iterations=2");
    if (!fb_cell_takes(&s->cell, "retests"))
        return flags;
    fb_strings_add(&flags, "--retests=0");
    fb_strings_add(&flags, "--duration=0");
    if (s->every_link)
        return flags;
    fb_strings_add(&flags, "--rounds=3");
    fb_strings_add(&flags, "--cover=links");
    return flags;
}

static bool try_groups(void *state, const fb_strings *groups, size_t count, double *costs)
{
    search *s = state;
    FB_AUTO(fb_strings) flags = short_form(s);
    FB_AUTO(fb_group_result) probes = {0};
    if (is_cut_short(s) ||
        fb_runner_probe(s->runner, &s->cell, groups, count, &flags, probes.launches, &s->error))
        return false;
    for (size_t i = 0; i < count; i++) {
        unlink(probes.launches[i].path);
        costs[i] = is_node_fault(probes.launches[i].outcome) ? INFINITY : 0;
    }
    return !is_cut_short(s);
}

/* Once the search cannot go on, no further node counts as failed. */
static bool works_on(search *s, char **hosts, size_t count)
{
    double cost;
    return !try_groups(s, &(fb_strings){hosts, count}, 1, &cost) || !isinf(cost);
}

/* `node` fails with `partner`. If it works with a third, the fault lies between the two. */
static void try_third_node(search *s, char *node, const char *partner)
{
    for (size_t i = 0; i < s->hosts->count; i++) {
        char *third = s->hosts->items[i];
        if (!strcmp(third, partner) || fb_strings_find(&s->failed, third) >= 0)
            continue;
        if (works_on(s, (char *[]){third, node}, 2) && !is_cut_short(s))
            fb_json_put(s->failed_with, node, partner);
        return;
    }
}

/* Of hosts that fail together, the place of the first that those before it cannot work with. */
static size_t first_failing(search *s, char **hosts, size_t count)
{
    size_t working = 1, failing = count;
    while (failing - working > 1) {
        size_t middle = (working + failing) / 2;
        *(works_on(s, hosts, middle) ? &working : &failing) = middle;
    }
    return failing - 1;
}

/* Which of the hosts before the one at `place` it fails with. */
static void find_other_end(search *s, size_t place)
{
    char *node = s->hosts->items[place];
    FB_AUTO(fb_strings) group = {0};
    fb_strings_add(&group, "%s", node);
    fb_strings_add_all(&group, &(fb_strings){s->hosts->items, place});
    char *partner = group.items[first_failing(s, group.items, group.count)];
    if (!works_on(s, (char *[]){partner, node}, 2))
        try_third_node(s, node, partner);
}

/* For hosts that work in small groups but not all together, as where one link is dead: the first
 * that the hosts before it cannot work with, if the rest do work without it. */
static void find_first_unreachable(search *s)
{
    size_t odd = first_failing(s, s->hosts->items, s->hosts->count);
    FB_AUTO(fb_strings) rest = {0};
    fb_strings_add_all(&rest, s->hosts);
    fb_strings_remove(&rest, s->hosts->items[odd]);
    if (rest.count && works_on(s, rest.items, rest.count) && !is_cut_short(s)) {
        fb_strings_add(&s->failed, "%s", s->hosts->items[odd]);
        find_other_end(s, odd);
    }
}

/* Looks for the listed hosts that are among those that a log names, or for those that are not. */
typedef struct name_search {
    fb_strings logged;
    bool wants_logged;
    fb_strings *found;
} name_search;

static bool read_hostnames(void *state, const fb_strings *group, const char *output)
{
    name_search *names = state;
    FB_AUTO(fb_strings) words = fb_split(output, " \r\n");
    size_t logged = 0;
    for (size_t i = 0; i < names->logged.count; i++) {
        size_t w = 0;
        while (w < words.count && !fb_same_host(words.items[w], names->logged.items[i]))
            w++;
        logged += w < words.count;
    }
    bool has_wanted = names->wants_logged ? logged > 0 : logged < group->count;
    if (has_wanted && group->count == 1)
        fb_strings_add(names->found, "%s", group->items[0]);
    return has_wanted && names->found->count < 2;
}

/* The host that crashed, or the one that printed nothing while all others reported a hang. */
static void read_evidence(search *s, fb_launch_result *failed)
{
    name_search names = {.logged = failed->diagnosis.hung_hosts, .found = &s->failed};
    char *crashed = failed->diagnosis.host;
    if (failed->outcome == FB_LAUNCH_CRASH && *crashed)
        names = (name_search){{&crashed, 1}, true, &s->failed};
    else if (names.logged.count + 1 != s->hosts->count)
        return;
    for (size_t i = 0; i < s->hosts->count; i++)
        if ((fb_strings_find(&names.logged, s->hosts->items[i]) >= 0) == names.wants_logged)
            fb_strings_add(&s->failed, "%s", s->hosts->items[i]);
    if (s->failed.count == 1)
        return;
    /* A log has the names that nodes call themselves, which need not be the launcher's. */
    fb_strings_free(&s->failed);
    fb_ask_hosts(s->runner->plan, s->hosts, (char *[]){"uname", "-n", NULL}, read_hostnames, &names,
                 &s->error);
    if (s->failed.count > 1)
        fb_strings_free(&s->failed);
}

static void report(search *s, json_t *record)
{
    fb_progress *progress = &s->runner->progress;
    for (size_t i = 0; i < s->failed.count; i++) {
        const char *node = s->failed.items[i], *partner = fb_json_get(s->failed_with, node);
        if (*partner)
            fb_progress_say(progress, "the link from %s to %s has failed; going on without %s",
                            partner, node, node);
        else
            fb_progress_say(progress, "node %s has failed; going on without it", node);
    }
    if (s->failed.count)
        json_object_set_new(record, "failed_nodes", fb_json_strings(&s->failed));
    if (json_object_size(s->failed_with))
        json_object_set(record, "failed_with", s->failed_with);
}

fb_status fb_isolate_nodes(fb_runner *runner, const fb_cell *cell, fb_launch_result *failed,
                           fb_error *error)
{
    /* A sweep that is complete has recorded its failed links, and no node stopped it. */
    json_auto_t *end = fb_closing_record(failed->path, "end"), *failed_with = json_object();
    if (!failed->layout.whole_cluster || !is_node_fault(failed->outcome) ||
        fb_json_get_flag(end, "complete"))
        return FB_OK;
    fb_progress_say(&runner->progress, "%s: %s; looking for a node that has failed", cell->name,
                    fb_outcome_name(failed->outcome).text);
    const fb_strings *hosts = &failed->hosts;
    search s = {.runner = runner, .cell = *cell, .hosts = hosts, .failed_with = failed_with};
    s.cell.timeout = cell->timeout > 0 ? FB_MIN(cell->timeout, LONGEST_TIMEOUT) : LONGEST_TIMEOUT;
    FB_AUTO(fb_culprits) found = fb_find_culprits(&(fb_trials){&s, try_groups, 0}, hosts);
    for (size_t i = 0; i < found.count; i++)
        fb_strings_add(&s.failed, "%s", found.items[i].node);
    for (size_t i = 0; i < found.count; i++)
        try_third_node(&s, s.failed.items[i], found.items[i].partner);
    s.every_link = true;
    if (!s.failed.count && found.any_sound && !works_on(&s, hosts->items, hosts->count))
        find_first_unreachable(&s);
    else if (!s.failed.count && !fb_interrupted())
        read_evidence(&s, failed);
    report(&s, failed->record);
    fb_strings_free(&s.failed);
    if (s.error.status)
        *error = s.error;
    return s.error.status;
}
