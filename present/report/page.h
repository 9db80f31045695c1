/* What every HTML page begins and ends with. */
#pragma once

#include "formats/document.h"

fb_status fb_begin_page(fb_document *doc, const char *title, fb_error *error);
void fb_end_page(fb_document *doc);
