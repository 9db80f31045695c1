/* Element types (-T) and derived datatypes (-D), described without MPI. */
#pragma once

#include "base/options.h"

/* clang-format off */
/* Each with NCCL's name, which -T takes too. Those after the double are for NCCL only. */
#define FB_ELEMENTS(X) X(FB_CHAR, "int8") X(FB_INT, "int32") X(FB_FLOAT, "float") \
    X(FB_LONG, "int64") X(FB_DOUBLE, "double") X(FB_HALF, "half") X(FB_BFLOAT16, "bfloat16") \
    X(FB_UINT8, "uint8") X(FB_UINT32, "uint32") X(FB_UINT64, "uint64")
#define FB_OPERATORS(X) X(FB_ADD, "sum") X(FB_MULTIPLY, "prod") X(FB_GREATEST, "max") X(FB_LEAST, "min")
/* clang-format on */
typedef enum fb_element { FB_ENUM(FB_ELEMENTS) FB_ELEMENT_KINDS } fb_element;
enum { FB_MPI_ELEMENTS = FB_DOUBLE + 1 };
/* Of a reduction. */
typedef enum fb_operator { FB_ENUM(FB_OPERATORS) } fb_operator;

size_t fb_element_size(fb_element element);
/* MPI's, where MPI has the type. */
const char *fb_element_name(fb_element element);

typedef struct fb_int_pair {
    int first, second;
} fb_int_pair;

/* For fb_sort: by `first`, then by `second`. */
int fb_int_pair_order(const void *a, const void *b);

/* Reads lines of two whole numbers, such as "2, 10". Comments and a heading are passed over. */
fb_status fb_read_pairs_file(const char *path, fb_int_pair **pairs, size_t *count, fb_error *error);

/* Which elements of a buffer a message consists of. */
typedef struct fb_shape {
    enum { FB_PLAIN, FB_CONTIGUOUS, FB_VECTOR, FB_INDEXED } kind;
    int64_t stride, block;
    fb_int_pair *pieces; /* displacement and length, in the order in which they are sent */
    fb_int_pair *sorted;
    size_t piece_count;
    char name[64];
} fb_shape;

fb_status fb_parse_shape(const char *text, fb_shape *shape, fb_error *error);
void fb_shape_free(fb_shape *shape);
/* How many of a buffer's `elements` are sent; 0 if the shape does not fit in it. */
uint64_t fb_shape_count(const fb_shape *shape, uint64_t elements);
bool fb_shape_covers(const fb_shape *shape, uint64_t elements, uint64_t index);
