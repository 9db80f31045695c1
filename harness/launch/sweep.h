/* One run: prove every size, then time, validate and report each. */
#pragma once

#include "harness/launch_state.h"

fb_status fb_sweep(fb_launch *launch, const fb_settings *settings, const fb_benchmark_ops *ops,
                   fb_variant variant, fb_error *error);
