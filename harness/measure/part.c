#include "harness/measure/part.h"

#include "base/alloc.h"
#include "harness/measure/measure.h"

fb_status fb_measure_part(fb_part *part, const fb_benchmark *benchmark, const fb_benchmark_ops *ops,
                          const fb_sizes *sizes, fb_error *error)
{
    static const fb_sizes small = {{FB_LATENCY_BYTES}, 1};
    fb_settings settings = *part->settings;
    fb_bench_instance instance = {.ops = ops,
                                  .backend = part->launch->backend,
                                  .variant = part->variant,
                                  .turns =
                                      part->launch->turns.order.sides ? &part->launch->turns : NULL,
                                  .warmth = part->warmth,
                                  .allotted = part->allotted};
    settings.benchmark = benchmark;
    instance.variant.window = benchmark->window ? part->variant.window : 1;
    sizes = sizes ? sizes : &small;
    fb_status status =
        fb_instance_open(&instance, part->job, part->launch->gpu, &settings, sizes, error);
    for (size_t i = 0; !status && i < sizes->count; i++) {
        FB_PUSH(part->points, part->count, fb_point_empty(sizes->values[i], benchmark->metrics[0]));
        status = fb_prove(&instance, &part->points[part->count - 1], error);
        if (!status)
            status = fb_measure(&instance, &part->points[part->count - 1], error);
    }
    fb_instance_close(&instance);
    return status;
}
