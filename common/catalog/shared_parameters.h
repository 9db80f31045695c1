/* The shared options that are not recorded as the value of their field; see catalog/parameter.h. */
#pragma once

#include "catalog/parameter.h"

extern const fb_parameter fb_datatype_parameter, fb_calls_parameter, fb_ddt_parameter,
    fb_window_parameter, fb_buffers_parameter, fb_symmetric_buffers_parameter, fb_cache_parameter,
    fb_skew_parameter, fb_pairs_parameter, fb_threads_parameter, fb_processes_parameter,
    fb_root_parameter, fb_grouping_parameter, fb_topology_parameter, fb_traffic_parameter,
    fb_gpu_parameter, fb_memory_parameter, fb_symmetric_parameter;
