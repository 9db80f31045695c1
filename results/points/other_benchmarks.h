/* The benchmarks that other tools' logs have, and fabricbench does not. */
#pragma once

#include "catalog/catalog.h"

/* One of them, with only its name and metrics; or NULL. */
const fb_benchmark *fb_other_benchmark(const char *name);
/* As fb_find_benchmark, but of them too. */
fb_status fb_find_result_benchmark(const char *name, const fb_benchmark **benchmark,
                                   fb_error *error);
