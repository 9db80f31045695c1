#include "harness/measure/protocol_switches.h"

#include "harness/backend.h"

#include <string.h>

enum {
    MOST_SWITCHES = 16
}; /* a way that depends on more than the size would have no end of them */

bool fb_is_sent_alike(const fb_point *a, const fb_point *b)
{
    return !strcmp(fb_point_sent_as(a, false).text, fb_point_sent_as(b, false).text);
}

fb_point fb_next_switch(fb_bench_instance *instance, fb_point low, fb_point high)
{
    while (high.size - low.size > 1) {
        fb_point middle = fb_point_empty(low.size + (high.size - low.size) / 2, low.metric);
        fb_error refusal; /* a transport that was not asked for is no fault at a size that is not
                             measured */
        fb_prove(instance, &middle, &refusal);
        *(fb_is_sent_alike(&low, &middle) ? &low : &high) = middle;
    }
    return high;
}

json_t *fb_find_switches(fb_bench_instance *instance, const fb_point *points, size_t count)
{
    const fb_bench_args *t = &instance->args;
    const fb_settings *settings = t->settings;
    bool recorded = settings->output || settings->format == FB_JSON;
    /* Ranks that share a core would wait for the scheduler at every step. */
    if (!recorded || t->job->crowded || !fb_is_single_pair(settings->benchmark) ||
        settings->benchmark->own_launch || t->element != FB_CHAR ||
        settings->shape.kind != FB_PLAIN || settings->partitions != FB_UNSET || count < 2)
        return NULL;
    json_t *switches = NULL;
    for (const fb_point *high = points + 1; high < points + count; high++) {
        fb_point low = high[-1];
        if (!*low.method || !*high->method)
            continue;
        switches = switches ? switches : json_array();
        while (low.size < high->size && !fb_is_sent_alike(&low, high) &&
               json_array_size(switches) < MOST_SWITCHES) {
            fb_point found = fb_next_switch(instance, low, *high);
            json_array_append_new(switches, json_pack("{sI,ss,ss}", "size", (json_int_t)found.size,
                                                      "from", fb_point_sent_as(&low, false).text,
                                                      "to", fb_point_sent_as(&found, false).text));
            low = found;
        }
    }
    return switches;
}
