/* What a gate found, for people: its verdict, and the one page that says what to do about it. */
#pragma once

#include "commands/gate/gate.h"

typedef struct fb_gate_outcome {
    const fb_gate *gate;
    const fb_gate_request *request;
    const fb_plan *plan;
} fb_gate_outcome;

const char *fb_gate_word(const fb_gate *gate);
/* The first line, what failed, and how an undecided gate goes on. */
void fb_write_gate_verdict(const fb_gate *gate, fb_document *doc);
/* That, and then what is slower and its next step, the map, what is faster, and what is safe. */
void fb_write_gate_page(const fb_gate_outcome *outcome, fb_document *doc);
/* The same with every row, as HTML. */
fb_status fb_save_gate_page(const fb_gate_outcome *outcome, const char *path, fb_error *error);
/* The command for each stretch that is slower, in the order of fb_stretches. */
fb_strings fb_steps_after_gate(const fb_gate_outcome *outcome);
