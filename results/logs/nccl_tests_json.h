/* The file of nccl-tests' -J. It holds what the table does, so it is read as that table. */
#pragma once

#include "base/text.h"

/* It starts zeroed. */
typedef struct fb_nccl_json {
    fb_text text; /* of the document so far */
    int depth;
    bool after_brace; /* the line before was a lone { */
} fb_nccl_json;

/* False if the line is no part of such a document. Once one is whole, `table` gets its lines. */
bool fb_nccl_json_take_line(fb_nccl_json *json, const char *line, fb_strings *table);
/* Whether one was begun that is damaged or never ends. */
bool fb_nccl_json_is_unread(const fb_nccl_json *json);
void fb_nccl_json_free(fb_nccl_json *json);
