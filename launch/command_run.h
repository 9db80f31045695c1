/* The records of a --command that is timed. The runner writes them, from its output and from the
 * profile that it leaves. */
#pragma once

#include "launch/runner.h"

fb_status fb_check_figure_pattern(const char *pattern, fb_error *error);
/* Adds the settings that profile it into `folder`. */
fb_status fb_profile_command_launch(const fb_cell *cell, const char *folder, fb_strings *settings,
                                    fb_error *error);
/* For one that has ended well. It fails if the command gave no figure, or with FB_UNAVAILABLE if it
 * did not run as asked. */
fb_status fb_record_command_run(const fb_plan *plan, const fb_cell *cell,
                                const fb_launch_result *launch, const char *profile_folder,
                                double seconds, int out, fb_error *error);
