/* The parts of a report that make an acceptance fit to sign. */
#pragma once

#include "judge/accept/accept.h"

/* The verdict, the dates, the coverage, each limit beside its figure, the retests, and room for
 * signatures. */
void fb_write_verdict_page(const fb_acceptance *acceptance, fb_document *doc);
/* The rules, and the SHA-256 of every file that the verdict rests on. */
fb_status fb_write_inputs(const fb_accept_input *input, fb_document *doc, fb_error *error);
