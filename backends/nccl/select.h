/* Makes the NCCL settings that --transport and --device stand for, and holds a point to them. */
#pragma once

#include "harness/backend.h"

fb_status fb_nccl_select(const fb_settings *settings, const fb_launcher *launcher,
                         fb_selected *selected, fb_error *error);
fb_status fb_nccl_check_route(const fb_settings *settings, const fb_point *point, fb_error *error);
