/* The bandwidth of one link, in a time that does not grow without bound as the link slows. */
#pragma once

#include "harness/measure/part.h"

/* Collective over the pairs. Like fb_measure_part for `bw`, or `mbw_mr` if there are several. On a
 * slow link it lowers the window and the counts, unless the user chose them, and says so in the
 * points' `remark`. */
fb_status fb_measure_link_bandwidth(fb_part *part, const fb_benchmark *benchmark,
                                    const fb_sizes *sizes, fb_error *error);
