/* Posts a message as the pieces that its plan gives. */
#pragma once

#include "backends/uct/session.h"

#include <string.h>

/* Returns what the operation did. `at` is the piece's offset from the first block. */
typedef ssize_t fb_uct_post(const fb_bench_args *t, size_t at, size_t bytes);

static inline uct_iov_t fb_uct_piece(char *start, size_t bytes, const fb_uct_region *region)
{
    return (uct_iov_t){.buffer = start, .length = bytes, .memh = region->handle, .count = 1};
}

/* The callback of a copied operation, whose argument is a piece. */
static inline size_t fb_uct_pack(void *to, void *piece)
{
    const uct_iov_t *from = piece;
    memcpy(to, from->buffer, from->length);
    return from->length;
}

/* A zero-copy piece asks for no completion of its own: an answer or a flush follows the window. */
static inline __attribute__((always_inline)) void fb_uct_post_window(const fb_bench_args *t,
                                                                     fb_uct_post *post)
{
    const fb_uct_session *s = t->state;
    const size_t size = t->size, stride = t->stride, piece = s->plan.piece;
    for (size_t left = (size_t)t->window, block = 0; left; left--, block += stride) {
        size_t done = 0;
        do {
            size_t bytes = FB_MIN(piece, size - done);
            while (fb_uct_must_retry(s, post(t, block + done, bytes)))
                continue;
            done += bytes;
        } while (done < size);
    }
}
