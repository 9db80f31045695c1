/* Headings, paragraphs and tables, written once and rendered in any of the output formats. */
#pragma once

#include "base/options.h"

#define FB_SUMMARY_FORMATS(X) X(FB_AS_TEXT, "table") X(FB_AS_JSON, "json")
#define FB_DOCUMENT_FORMATS(X) \
    FB_SUMMARY_FORMATS(X) X(FB_AS_CSV, "csv") X(FB_AS_MARKDOWN, "markdown")
typedef enum fb_markup { FB_ENUM(FB_DOCUMENT_FORMATS) FB_AS_HTML } fb_markup;

typedef struct fb_document {
    fb_markup markup; /* not JSON; CSV has the tables only */
    fb_text out;
    fb_strings cells; /* of the table being built, headings first */
    size_t columns;
    bool unfolded; /* in HTML, long tables are shown too */
} fb_document;

void fb_doc_heading(fb_document *doc, const char *format, ...) FB_PRINTF(2, 3);
void fb_doc_line(fb_document *doc, const char *format, ...) FB_PRINTF(2, 3);
/* The line that a reader should see first. */
void fb_doc_verdict(fb_document *doc, bool good, const char *format, ...) FB_PRINTF(3, 4);
/* In Markdown, hides what comes before the end under this title. Nothing in the other formats. */
void fb_doc_fold(fb_document *doc, const char *format, ...) FB_PRINTF(2, 3);
void fb_doc_end_fold(fb_document *doc);
/* Text to be copied as it is. */
void fb_doc_code(fb_document *doc, const char *text);

/* `headings` is a|b|c. Then add the cells row by row. */
void fb_doc_table(fb_document *doc, const char *headings);
#define fb_doc_cell(doc, ...) fb_strings_add(&(doc)->cells, __VA_ARGS__)
void fb_doc_end_table(fb_document *doc);
