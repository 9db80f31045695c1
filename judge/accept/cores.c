#include "judge/accept/cores.h"

#include "base/units.h"

#include <math.h>

/* Every system has a timer tick, so a core must lose this many percent of its time more than the
 * usual one, and this many times as much. */
#define EXCESS 1.0
#define FACTOR 1.5
enum { NAMED_CORES = 4 };

double fb_noisy_core_bound(const double *sorted, size_t count)
{
    double usual = count < 2 ? NAN : sorted[(count - 1) / 2];
    return count < 2 ? NAN : fmax(usual + EXCESS, usual * FACTOR);
}

/* Another figure of the same core in the same run, or NaN. */
static double figure_beside(const fb_results *results, const fb_sample *core, const char *metric)
{
    const fb_curve *curve = fb_find_curve(results, &results->series[core->series], metric, NULL);
    for (size_t i = 0; curve && i < curve->rows->count; i++) {
        const fb_sample *other = &curve->rows->samples[i];
        if (other->run == core->run && other->src == core->src && other->dst == core->dst)
            return other->figures[FB_MEAN];
    }
    return NAN;
}

static void add_core(fb_text *text, const fb_results *results, const fb_figure *core)
{
    double period = figure_beside(results, core->sample, "period");
    fb_text_join(text, "; ", "%s has a %s of %s %s", core->core, core->sample->metric,
                 fb_figure_word(core->value).text, core->sample->unit);
    if (!isnan(period))
        fb_text_add(text, ", with a detour of %s us every %s ms",
                    fb_figure_word(figure_beside(results, core->sample, "periodic_detour")).text,
                    fb_figure_word(period / 1e3).text);
}

void fb_blame_cores(fb_acceptance *acceptance, const fb_figures *poor)
{
    const fb_evidence *evidence = &acceptance->evidence;
    const char *check = acceptance->checks[acceptance->count - 1].name;
    for (size_t first = 0, end; first < poor->count; first = end) {
        const fb_figure *core = &poor->items[first];
        FB_AUTO(fb_text) reason = {0};
        for (end = first; end < poor->count && poor->items[end].ends.from == core->ends.from; end++)
            if (end - first < NAMED_CORES)
                add_core(&reason, evidence->results, &poor->items[end]);
        if (end - first > NAMED_CORES)
            fb_text_add(&reason, "; and %zu more cores", end - first - NAMED_CORES);
        FB_AUTO_FREE bool *hosts = fb_alloc(evidence->cluster.count, sizeof *hosts);
        uint32_t node = fb_node_number(&evidence->cluster, core->src);
        if (node != FB_NO_NODE)
            hosts[node] = true;
        FB_AUTO_FREE char *command = fb_rerun_command(
            acceptance,
            (fb_rerun){.like = &evidence->results->series[core->sample->series], .hosts = hosts},
            "NEW");
        fb_add_finding_about(acceptance, core->src, check, fb_text_get(&reason), command);
        fb_suspect_node(acceptance, core->src, "%s", fb_text_get(&reason));
    }
}
