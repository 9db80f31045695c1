#include "present/report/page.h"

#include "base/escape.h"
#include "base/files.h"
#include "base/version.h"

fb_status fb_begin_page(fb_document *doc, const char *title, fb_error *error)
{
    FB_AUTO(fb_text) escaped = {0}, style = {0};
    FB_AUTO_FREE char *style_path = fb_installed_path("share/fabricbench/report.css");
    *doc = (fb_document){.markup = FB_AS_HTML};
    FB_TRY(fb_read_bytes(style_path, &style, error));
    fb_escape_markup(&escaped, title);
    fb_text_add(&doc->out,
                "<!DOCTYPE html>\n<html lang=\"en\"><head><meta charset=\"utf-8\"><meta "
                "name=\"viewport\" content=\"width=device-width\">\n"
                "<title>%s</title><style>%s</style></head><body>\n<h1>%s</h1>\n",
                fb_text_get(&escaped), fb_text_get(&style), fb_text_get(&escaped));
    return FB_OK;
}

void fb_end_page(fb_document *doc)
{
    fb_text_add(&doc->out, "<hr><p>Made by fabricbench %s.</p></body></html>\n", FB_VERSION);
}
