/* From the samples of a row to one figure for each link, or for the series. */
#pragma once

#include "analysis/accept/accept.h"

typedef struct fb_subjects {
    fb_subject *items;
    size_t count;
    size_t unusable; /* samples that are not evidence */
} fb_subjects;

void fb_add_subjects(fb_subjects *subjects, const fb_results *results, const fb_rule *rule,
                     const fb_curve *curve, const fb_row *row);
/* Adds the worst few links, and the nodes with the worst median link, to the acceptance. */
void fb_note_worst(fb_acceptance *acceptance, const fb_subjects *subjects, const fb_curve *curve,
                   int64_t size);
