/* Finds settings that are faster than the defaults; see docs/tune.md. */
#pragma once

#include "commands/gate/gate.h"
#include "commands/tune/coll_rules.h"
#include "commands/tune/screen.h"

/* A finalist, and what fresh launches showed of it. */
typedef struct fb_trial {
    fb_candidate *finalist;
    size_t number;     /* from 0 */
    fb_gate proof;     /* of the rows where it should gain most */
    fb_gate sweep;     /* of all rows, once that has passed */
    fb_gate hold;      /* of the plan that it must not slow, once that has */
    fb_strings costs;  /* what that one shows to be slower, or to fail; worst first */
    fb_strings doubts; /* and what it leaves open */
} fb_trial;

enum { FB_MOST_TRIALS = 4 };
#define FB_TUNING_TIMEOUT 15 /* a candidate that hangs must not take all the time */

typedef struct fb_tuning {
    fb_runner runner;
    fb_known_settings known;
    fb_map own;            /* the user's candidates by name, with their settings as a `pointer` */
    fb_plan held_plan;     /* of --hold */
    fb_strings held_words; /* its command line */
    fb_matrix held;
    fb_screen screen;
    fb_candidate **candidates; /* all that were thought of */
    size_t candidate_count;
    fb_coll_rules rules;

    double *rule_gains; /* by row of the screen */
    fb_strings notes;

    fb_trial trials[FB_MOST_TRIALS];
    size_t trial_count;
    fb_trial *winner;               /* or NULL */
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
/* The winner's, or else the last, which is empty if there was none. */
const fb_trial *fb_shown_trial(const fb_tuning *tuning);
/* The sweep if there was one, or else the proof. */
const fb_gate *fb_widest_gate(const fb_trial *trial);
/* The sweep if it shows the gain: one that was cut short may have decided nothing. */
static inline const fb_gate *fb_gain_gate(const fb_trial *trial)
{
    return trial->sweep.answer == FB_GATE_FOUND ? &trial->sweep : &trial->proof;
}
/* "latency shm at 8 to 4M". The caller frees it. */
char *fb_tuned_for(const fb_tuning *tuning);

/* Between the files of this folder. */
fb_status fb_open_held_plan(fb_tuning *tuning, fb_error *error);
/* Gates the trial's finalist, and drops it unless it gains. */
fb_status fb_confirm_tuning(fb_tuning *tuning, fb_trial *trial, fb_error *error);
/* Finds its costs. Unless `in_full`, that ends soon after the first. A second call goes on from the
 * first. */
fb_status fb_hold_tuning(fb_tuning *tuning, fb_trial *trial, bool in_full, fb_error *error);
void fb_trial_free(fb_trial *trial);
