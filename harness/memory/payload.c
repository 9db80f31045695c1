#include "harness/memory/payload.h"

#include "base/alloc.h"
#include "harness/memory/fill_words.h"
#include "harness/memory/reduce_inputs.h"
#include "stats/random.h"

#include <string.h>

enum { CHUNK = 4096 };

/* A message is a series of 64-bit words, which never repeats, from a start that depends on sender,
 * block and round. The low byte changes with each of them, so one-byte messages differ too. */
static fb_word_series message_words(const fb_payload *payload, size_t offset)
{
    const uint64_t step = 0x9e3779b97f4a7c15U;
    uint64_t sender = (uint64_t)payload->content.sender, block = (uint64_t)payload->content.block;
    uint64_t state = (sender << 32 ^ block) + payload->round * 0xd1342543de82ef95U;
    uint64_t start =
        fb_random(&state) << 8 | ((sender * 101 + block * 29 + payload->round * 7 + 1) & 0xff);
    start += offset / 8 * step;
    return payload->inverted ? (fb_word_series){~start, -step} : (fb_word_series){start, step};
}

static bool is_word_series(const fb_payload *payload)
{
    return payload->content.kind == FB_MESSAGE || payload->content.kind == FB_UNCHANGED;
}

void fb_payload_write(const fb_payload *payload, size_t offset, void *to, size_t bytes)
{
    if (is_word_series(payload))
        fb_fill_words(message_words(payload, offset), to, bytes);
    else
        fb_fill_reduce_inputs(payload, payload->content.offset + offset, to, bytes);
}

size_t fb_payload_compare(const fb_payload *payload, size_t offset, const void *from, size_t bytes)
{
    unsigned char expected[CHUNK];
    if (is_word_series(payload)
            ? fb_words_match(message_words(payload, offset), from, bytes)
            : fb_reduce_inputs_match(payload, payload->content.offset + offset, from, bytes))
        return bytes;
    for (size_t done = 0; done < bytes; done += CHUNK) {
        const unsigned char *found = (const unsigned char *)from + done;
        size_t length = FB_MIN(bytes - done, CHUNK);
        fb_payload_write(payload, offset + done, expected, length);
        if (!memcmp(expected, found, length))
            continue;
        for (size_t i = 0; i < length; i++)
            if (expected[i] != found[i])
                return done + i;
    }
    return bytes;
}

bool fb_payload_pattern(const fb_payload *payload, size_t offset, size_t bytes,
                        fb_vector_rows *rows, size_t room, fb_pattern *pattern)
{
    if (!is_word_series(payload))
        return fb_reduce_inputs_pattern(payload, payload->content.offset + offset, bytes, rows,
                                        room, pattern);
    *pattern = (fb_pattern){.series = message_words(payload, offset)};
    return true;
}
