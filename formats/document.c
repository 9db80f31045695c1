#include "formats/document.h"

#include "base/escape.h"

#include <stdio.h>
#include <string.h>

enum { LONG_TABLE = 30 };

static void add_escaped(fb_document *doc, const char *text)
{
    static void (*const escapes[])(fb_text *, const char *) = {
        fb_escape_line, fb_escape_line, fb_escape_csv, fb_escape_markdown, fb_escape_markup};
    escapes[doc->markup](&doc->out, text);
}

/* What goes before and after a block of text, by markup. CSV has no such blocks. */
typedef const char *frames[FB_AS_HTML + 1][2];

static void add_block(fb_document *doc, const char *text, frames by_markup)
{
    const char *before = by_markup[doc->markup][0], *after = by_markup[doc->markup][1];
    if (!before)
        return;
    fb_text_add(&doc->out, "%s", before + (!doc->out.length && *before == '\n'));
    add_escaped(doc, text);
    fb_text_add(&doc->out, "%s", after);
}

void fb_doc_heading(fb_document *doc, const char *format, ...)
{
    FB_FORMATTED(text, format);
    add_block(doc, text,
              (frames){{"\n", "\n"}, [FB_AS_MARKDOWN] = {"\n### ", "\n\n"}, {"<h3>", "</h3>\n"}});
}

void fb_doc_line(fb_document *doc, const char *format, ...)
{
    FB_FORMATTED(text, format);
    add_block(doc, text,
              (frames){{"  ", "\n"}, [FB_AS_MARKDOWN] = {"- ", "\n"}, {"<p>", "</p>\n"}});
}

void fb_doc_verdict(fb_document *doc, bool good, const char *format, ...)
{
    FB_FORMATTED(text, format);
    const char *tag = good ? "<p class=\"verdict good\">" : "<p class=\"verdict bad\">";
    add_block(doc, text,
              (frames){{"\n", "\n"}, [FB_AS_MARKDOWN] = {"\n**", "**\n\n"}, {tag, "</p>\n"}});
}

void fb_doc_fold(fb_document *doc, const char *format, ...)
{
    FB_FORMATTED(title, format);
    if (doc->markup != FB_AS_MARKDOWN)
        return;
    fb_text_add(&doc->out, "\n<details><summary>");
    fb_escape_markup(&doc->out, title);
    fb_text_add(&doc->out, "</summary>\n\n");
}

void fb_doc_end_fold(fb_document *doc)
{
    if (doc->markup == FB_AS_MARKDOWN)
        fb_text_add(&doc->out, "\n</details>\n");
}

void fb_doc_code(fb_document *doc, const char *text)
{
    if (doc->markup == FB_AS_CSV)
        return;
    fb_text_add(&doc->out, doc->markup == FB_AS_HTML       ? "<pre>"
                           : doc->markup == FB_AS_MARKDOWN ? "\n    "
                                                           : "    ");
    (doc->markup == FB_AS_HTML ? fb_escape_markup : fb_escape_line)(&doc->out, text);
    fb_text_add(&doc->out, doc->markup == FB_AS_HTML ? "</pre>\n" : "\n");
}

void fb_doc_table(fb_document *doc, const char *headings)
{
    doc->cells = fb_split(headings, "|");
    doc->columns = doc->cells.count;
}

static bool is_figure(const char *cell)
{
    return !cell[strspn(cell, "0123456789.-+%KMG ")];
}

static void render_text(fb_document *doc)
{
    FB_AUTO_FREE size_t *widths = fb_alloc(doc->columns, sizeof *widths);
    FB_AUTO_FREE bool *words = fb_alloc(doc->columns, sizeof *words);
    for (size_t i = 0; i < doc->cells.count; i++) {
        widths[i % doc->columns] = FB_MAX(widths[i % doc->columns], strlen(doc->cells.items[i]));
        words[i % doc->columns] |= i >= doc->columns && !is_figure(doc->cells.items[i]);
    }
    for (size_t i = 0; i < doc->cells.count; i++) {
        size_t column = i % doc->columns;
        int padding = (int)(widths[column] - strlen(doc->cells.items[i]));
        bool last = column + 1 == doc->columns;
        fb_text_add(&doc->out, "  %*s", words[column] ? 0 : padding, "");
        add_escaped(doc, doc->cells.items[i]);
        fb_text_add(&doc->out, "%*s%s", words[column] && !last ? padding : 0, "", last ? "\n" : "");
    }
}

static void render_delimited(fb_document *doc)
{
    bool markdown = doc->markup == FB_AS_MARKDOWN;
    fb_text_add(&doc->out, "%s", markdown ? "\n" : "");
    for (size_t i = 0; i < doc->cells.count; i++) {
        fb_text_add(&doc->out, "%s", markdown ? "| " : i % doc->columns ? "," : "");
        add_escaped(doc, doc->cells.items[i]);
        fb_text_add(&doc->out, "%s%s", markdown ? " " : "",
                    (i + 1) % doc->columns ? ""
                    : markdown             ? "|\n"
                                           : "\n");
        for (size_t c = 0; markdown && i + 1 == doc->columns && c < doc->columns; c++)
            fb_text_add(&doc->out, c + 1 < doc->columns ? "|---" : "|---|\n");
    }
}

static void render_html(fb_document *doc)
{
    size_t columns = FB_MAX(doc->columns, 1), rows = doc->cells.count / columns - 1;
    fb_text_add(&doc->out, "<details%s><summary>%zu row%s</summary><table>\n",
                rows > LONG_TABLE && !doc->unfolded ? "" : " open", rows, rows == 1 ? "" : "s");
    for (size_t i = 0; i < doc->cells.count; i++) {
        const char *cell = doc->cells.items[i], *tag = i < columns ? "th" : "td";
        const char *style = fb_list_has("slower,FAIL", cell)   ? "bad"
                            : fb_list_has("faster,pass", cell) ? "good"
                            : is_figure(cell)                  ? "figure"
                                                               : "word";
        fb_text_add(&doc->out, "%s<%s class=\"%s\">", i % columns ? "" : "<tr>", tag, style);
        add_escaped(doc, cell);
        fb_text_add(&doc->out, "</%s>%s", tag, (i + 1) % columns ? "" : "</tr>\n");
    }
    fb_text_add(&doc->out, "</table></details>\n");
}

void fb_doc_end_table(fb_document *doc)
{
    (doc->markup == FB_AS_TEXT   ? render_text
     : doc->markup == FB_AS_HTML ? render_html
                                 : render_delimited)(doc);
    fb_strings_free(&doc->cells);
}
