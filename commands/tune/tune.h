/* Finds settings that are faster than the defaults; see docs/tune.md. */
#pragma once

#include "commands/gate/gate.h"
#include "commands/tune/coll_rules.h"
#include "commands/tune/screen.h"

typedef struct fb_tuning {
    fb_runner runner;
    fb_known_settings known;
    fb_strings own; /* the user's candidates */
    fb_screen screen;
    fb_candidate **candidates; /* all that were thought of */
    size_t candidate_count;
    fb_coll_rules rules;

    double *rule_gains; /* by row of the screen */
    fb_strings notes;

    fb_candidate *finalist; /* that the gates judged, or NULL */
    fb_gate proof;          /* of the rows where it should gain most */
    fb_gate sweep;          /* of all rows, once that has passed */
    bool wins;
    bool out_of_time;               /* so more of it might find what this did not */
    fb_strings settings;            /* as in the script */
    char *script_path, *rules_path; /* the second is NULL if no rules won */
    double seconds;
} fb_tuning;

/* Takes the candidates out of the plan. The tuning must not move in memory afterwards. Free it even
 * after a failure. */
fb_status fb_tuning_open(fb_tuning *tuning, fb_plan *plan, fb_error *error);
/* Searches, confirms and writes the files. After Ctrl-C this ends the program. */
fb_status fb_tuning_run(fb_tuning *tuning, fb_error *error);
void fb_tuning_free(fb_tuning *tuning);
/* The sweep if there was one, or else the proof, which is empty without a finalist. */
const fb_gate *fb_widest_gate(const fb_tuning *tuning);

/* Between the files of this folder: gates `best`, which becomes the finalist. `attempt` counts from
 * 0. */
fb_status fb_confirm_tuning(fb_tuning *tuning, fb_candidate *best, size_t attempt, fb_error *error);
