/* Files of settings for the ranks, such as the tuned.sh that `tune` writes. */
#pragma once

#include "base/text.h"

/* Adds NAME=VALUE for each name that the file sets, with its last value. */
fb_status fb_read_env_file(const char *path, fb_strings *settings, fb_error *error);
fb_status fb_check_setting(const char *setting, fb_error *error);
