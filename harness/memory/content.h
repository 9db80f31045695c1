/* What buffers hold during validation. */
#pragma once

#include "catalog/datatype.h"

typedef struct fb_content {
    enum {
        FB_UNCHANGED, /* no operation writes here */
        FB_MESSAGE,   /* send block `block` of rank `sender` */
        FB_INPUT,     /* what `sender` puts into a sum */
        FB_SUM,       /* the sum of all ranks' inputs */
    } kind;
    int sender, block;
    size_t offset;  /* of this block's start within that content */
    size_t missing; /* bytes at the end of this block that are not written */
} fb_content;

typedef struct fb_payload {
    fb_content content;
    uint64_t round;
    int ranks;
    fb_element element;
    fb_operator reduction;
    bool inverted; /* every bit flipped: a poison that matches no byte of the real thing */
} fb_payload;

static inline fb_content fb_message_from(int sender, int block)
{
    return (fb_content){.kind = FB_MESSAGE, .sender = sender, .block = block};
}

static inline fb_content fb_input_of(int rank)
{
    return (fb_content){.kind = FB_INPUT, .sender = rank};
}

#define FB_NOTHING ((fb_content){.kind = FB_UNCHANGED})
#define FB_THE_SUM ((fb_content){.kind = FB_SUM})
