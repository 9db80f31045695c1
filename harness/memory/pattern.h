/* A payload in a form from which any 64-bit word follows by itself, so that a GPU's threads can
 * write and check it. patterns.ptx has the same numbers. */
#pragma once

#include "harness/memory/fill_words.h"

enum { FB_ROW_ELEMENTS = 1024, FB_ROW_STARTS = 1021 /* a prime */ };

/* Row i of a run of FB_ROW_STARTS rows starts (first_start + i * stride) % FB_ROW_STARTS elements
 * into the table. */
typedef struct fb_row_run {
    uint32_t first_start, stride;
} fb_row_run;

/* The vector of a reduction, from its first element on. */
typedef struct fb_vector_rows {
    unsigned char table[16384];
    fb_row_run runs[];
} fb_vector_rows;

typedef struct fb_pattern {
    fb_word_series series; /* the words themselves, or with rows their byte offsets in the vector */
    size_t rows_bytes;     /* of its fb_vector_rows, or 0 */
    uint32_t element_shift; /* log2 of an element's size */
} fb_pattern;
