/* One HTML file that needs no other: the verdicts first, then plots, tables and provenance. */
#pragma once

#include "judge/accept/accept.h"
#include "judge/compare/compare.h"

typedef struct fb_report {
    const char *title;
    const fb_results *results;
    const fb_comparison *comparison; /* or NULL */
    const fb_acceptance *acceptance; /* or NULL */
    const fb_accept_input *input;    /* of the acceptance */
    const char *site, *contract;     /* or NULL */
} fb_report;

/* Without gnuplot, the report says so in place of the plots. */
fb_status fb_write_report(const fb_report *report, fb_text *html, fb_error *error);
