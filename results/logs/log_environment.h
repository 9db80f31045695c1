/* The variables that a job script set, as far as its log echoes that. */
#pragma once

#include "records/json.h"

/* It starts zeroed. */
typedef struct fb_log_environment {
    json_t *exported;
    json_t *assigned; /* `set -x` shows those before a command on lines of their own */
} fb_log_environment;

/* Takes in the line if it sets a variable, loads a module or sources a script. */
void fb_note_environment(fb_log_environment *environment, const char *line);
/* A new object with those of the launch that begins now. */
json_t *fb_take_settings(fb_log_environment *environment);
void fb_log_environment_free(fb_log_environment *environment);

/* Whether the word is NAME=VALUE. */
bool fb_is_assignment(const char *word);
