/* The bytes that each rank sends to each in an uneven alltoallv (--traffic). */
#pragma once

#include "base/text.h"

enum { FB_MOST_TRAFFIC_RANKS = 4096 };

typedef struct fb_traffic_matrix {
    int *bytes;    /* a row for each sender; NULL if there is no matrix */
    size_t count;  /* of those */
    size_t ranks;  /* the length of a row */
    int largest;   /* of the entries */
    char name[16]; /* a hash of them */
} fb_traffic_matrix;

fb_status fb_read_traffic_matrix(const char *path, fb_traffic_matrix *matrix, fb_error *error);
/* Whether every entry is a whole number of elements of that width. */
bool fb_traffic_divides(const fb_traffic_matrix *matrix, size_t width);
/* The most bytes that one rank sends to the others, or receives from them. */
double fb_busiest_rank_bytes(const fb_traffic_matrix *matrix);

static inline size_t fb_bytes_between(const fb_traffic_matrix *matrix, int from, int to)
{
    return (size_t)matrix->bytes[(size_t)from * matrix->ranks + (size_t)to];
}
