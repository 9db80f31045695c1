#include "commands/run/slow_nodes.h"

#include "base/files.h"
#include "base/process.h"
#include "base/units.h"
#include "commands/run/culprits.h"

#include <math.h>
#include <string.h>
#include <unistd.h>

/* Groups of one size differ by up to a third through the switches that they span. */
#define MARGIN 1.5

typedef struct search {
    fb_runner *runner;
    const fb_cell *cell;
    fb_error error;
} search;

/* The geometric mean of its latencies, over the sizes. */
static double cost_of(const fb_launch_result *probe)
{
    FB_AUTO(fb_text) output = {0};
    double sum = 0, count = 0;
    if (probe->outcome != FB_LAUNCH_OK || fb_read_bytes(probe->path, &output, &(fb_error){0}))
        return INFINITY;
    const char *at = fb_text_get(&output);
    for (json_t *point; (point = fb_json_next_record(&at, "point")); json_decref(point)) {
        double median = fb_json_get_real(point, "median");
        if (strcmp(fb_json_get(point, "metric"), "latency") != 0)
            continue;
        sum += log(isnan(median) ? fb_json_get_real(point, "mean") : median);
        count++;
    }
    return count ? exp(sum / count) : INFINITY;
}

static bool try_groups(void *state, const fb_strings *groups, size_t count, double *costs)
{
    search *s = state;
    FB_AUTO(fb_group_result) probes = {0};
    if (fb_runner_probe(s->runner, s->cell, groups, count, NULL, probes.launches, &s->error))
        return false;
    for (size_t i = 0; i < count; i++) {
        costs[i] = cost_of(&probes.launches[i]);
        unlink(probes.launches[i].path);
    }
    return !fb_interrupted();
}

fb_status fb_find_slow_nodes(fb_runner *runner, const fb_cell *cell, fb_launch_result *launch,
                             fb_error *error)
{
    if (!launch->layout.whole_cluster || !cell->benchmark || !cell->benchmark->columns.ranks ||
        json_object_get(cell->axes, "switch"))
        return FB_OK;
    search s = {runner, .cell = cell};
    FB_AUTO(fb_culprits) found =
        fb_find_culprits(&(fb_trials){&s, try_groups, MARGIN}, &launch->hosts);
    json_t *slow = json_object();
    for (size_t i = 0; i < found.count; i++) {
        const fb_culprit *own = &found.items[i];
        FB_AUTO_FREE char *text =
            isinf(own->with)
                ? fb_format("a group fails with it, and takes %s us with another node in its place",
                            fb_figure_word(own->without).text)
                : fb_format("a group takes %s us with it, and %s us with another node in its place",
                            fb_figure_word(own->with).text, fb_figure_word(own->without).text);
        fb_json_put(slow, own->node, text);
        fb_progress_say(&runner->progress, "%s slows %s: %s", own->node, cell->name, text);
    }
    json_object_set_new(launch->record, "slow_nodes", slow);
    fb_json_put_flag(launch->record, "search_failed", !found.any_sound);
    if (s.error.status)
        *error = s.error;
    return s.error.status;
}
