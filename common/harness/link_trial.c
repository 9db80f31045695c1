#include "harness/link_trial.h"

#include "harness/measure.h"
#include "harness/prove.h"

enum { LATENCY_BYTES = 8 };

static fb_status measure_kind(const fb_link_trial *trial, bool bandwidth, fb_point *points,
                              size_t *count, fb_error *error)
{
    /* The same settings, as those of a plain pair benchmark. */
    fb_benchmark kind = *trial->settings->benchmark;
    fb_settings settings = *trial->settings;
    fb_variant variant = trial->variant;
    fb_sizes sizes = bandwidth ? *trial->sizes : (fb_sizes){{LATENCY_BYTES}, 1};
    fb_rig rig;
    fb_name note;
    kind.traits = FB_P2P | (bandwidth ? FB_BANDWIDTH : 0);
    settings.benchmark = &kind;
    variant.window = bandwidth ? variant.window : 1;
    fb_status status =
        fb_rig_open(&rig, trial->job, trial->gpu, &settings,
                    bandwidth ? trial->bandwidth : trial->latency, variant, &sizes, error);
    for (size_t i = 0; !status && i < sizes.count; i++) {
        fb_point *point = &points[(*count)++];
        *point = fb_point_empty(sizes.values[i], bandwidth);
        status = fb_prove(&rig, point, &note, error);
        if (!status)
            status = fb_measure(&rig, point, error);
    }
    fb_rig_close(&rig);
    return status;
}

fb_status fb_measure_link(const fb_link_trial *trial, fb_point *points, size_t *count,
                          fb_error *error)
{
    *count = 0;
    FB_TRY(measure_kind(trial, false, points, count, error));
    return measure_kind(trial, true, points, count, error);
}
