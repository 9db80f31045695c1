/* A record that many nodes print at once. A launcher may cut long lines and mix the parts, as srun
 * does at 1,024 bytes, so the record then goes in short, numbered pieces. */
#pragma once

#include "records/json.h"

/* The variable that asks for pieces. */
#define FB_IN_PIECES "FABRICBENCH_IN_PIECES"

void fb_print_answer(const json_t *record);
/* The output with each whole answer as one line, and without pieces. The caller frees it. */
char *fb_join_answers(const char *output);
