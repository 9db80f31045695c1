/* Makes the UCX settings that --transport and --device stand for. */
#pragma once

#include "harness/backend.h"

/* A back end's `select`. */
fb_status fb_select_transport(const fb_settings *settings, const fb_launcher *launcher,
                              fb_selected *selected, fb_error *error);
