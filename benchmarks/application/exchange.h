/* A pattern of an application's messages. Its ops start with that fb_call_pattern as their state.
 */
#pragma once

#include "harness/benchmark_ops.h"

extern const fb_benchmark_ops fb_exchange_ops;
