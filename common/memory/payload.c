#include "memory/payload.h"

#include "base/alloc.h"
#include "memory/ramp.h"
#include "stats/random.h"

#include <string.h>

enum { CHUNK = 4096, BATCH = 256, RANK_PARTS = 7 };

/* A message is a ramp of 64-bit words, which never repeats, from a start that depends on sender,
 * block and round. The low byte changes with each of them, so one-byte messages differ too. */
static fb_ramp message_ramp(const fb_payload *payload, size_t offset)
{
    const uint64_t step = 0x9e3779b97f4a7c15U;
    uint64_t sender = (uint64_t)payload->content.sender, block = (uint64_t)payload->content.block;
    uint64_t state = (sender << 32 ^ block) + payload->round * 0xd1342543de82ef95U;
    uint64_t start =
        fb_random(&state) << 8 | ((sender * 101 + block * 29 + payload->round * 7 + 1) & 0xff);
    start += offset / 8 * step;
    return payload->inverted ? (fb_ramp){~start, -step} : (fb_ramp){start, step};
}

/* Terms are small whole numbers whose sum is exact in the element type at any rank count: a part
 * that varies along the vector plus a part that varies by rank. Where even those would overflow,
 * the ranks take turns in groups and the rest add zero. */
typedef struct terms {
    uint32_t groups, mask;
} terms;

static terms plan_terms(const fb_payload *payload)
{
    uint32_t limit = payload->element == FB_CHAR ? 127 : (1U << 24) - 1,
             ranks = (uint32_t)payload->ranks;
    uint32_t at_once = FB_MIN(ranks, limit / (7 + RANK_PARTS));
    terms plan = {(ranks + at_once - 1) / at_once, 7};
    while ((2 * plan.mask + 1 + RANK_PARTS) * at_once <= limit)
        plan.mask = 2 * plan.mask + 1;
    return plan;
}

/* For the elements of one group: how many ranks of this content add to them, and their rank parts.
 */
static void contributors(const fb_payload *payload, terms plan, uint32_t group, uint32_t *count,
                         uint32_t *parts)
{
    uint32_t sender = (uint32_t)payload->content.sender;
    *count = *parts = 0;
    if (payload->content.kind == FB_TERM) {
        *count = sender % plan.groups == group;
        *parts = *count * (1 + sender % RANK_PARTS);
        return;
    }
    for (uint32_t rank = group; rank < (uint32_t)payload->ranks; rank += plan.groups) {
        ++*count;
        *parts += 1 + rank % RANK_PARTS;
    }
}

static inline uint32_t element_part(uint32_t index, uint32_t salt, uint32_t mask)
{
    uint32_t bits = (index + salt) * 0x9e3779b1U;
    return (bits ^ bits >> 15) * 0x85ebca6bU >> 8 & mask;
}

static void compute_values(const fb_payload *payload, size_t first, uint32_t *values)
{
    terms plan = plan_terms(payload);
    uint32_t salt = (uint32_t)payload->round * 0x632be5abU + 1, count, parts;
    contributors(payload, plan, 0, &count, &parts);
    for (uint32_t i = 0; i < BATCH; i++)
        values[i] = element_part((uint32_t)first + i, salt, plan.mask);
    if (plan.groups == 1) {
        for (uint32_t i = 0; i < BATCH; i++)
            values[i] = values[i] * count + parts;
        return;
    }
    for (uint32_t start = 0; start < plan.groups && start < BATCH; start++) {
        contributors(payload, plan, (uint32_t)((first + start + payload->round) % plan.groups),
                     &count, &parts);
        for (uint32_t i = start; i < BATCH; i += plan.groups)
            values[i] = values[i] * count + parts;
    }
}

static void write_numbers(const fb_payload *payload, size_t offset, unsigned char *to, size_t bytes)
{
    size_t width = fb_element_size(payload->element);
    uint32_t values[BATCH];
    union {
        signed char chars[BATCH];
        int ints[BATCH];
        float floats[BATCH];
        long longs[BATCH];
        double doubles[BATCH];
        uint64_t words[BATCH];
    } out = {.words = {0}};
    for (size_t done = 0; done < bytes; done += width * BATCH) {
        compute_values(payload, (offset + done) / width, values);
#define STORE(kind, member, type) \
    for (size_t i = 0; payload->element == (kind) && i < BATCH; i++) \
    out.member[i] = (type)(int)values[i]
        STORE(FB_CHAR, chars, signed char);
        STORE(FB_INT, ints, int);
        STORE(FB_FLOAT, floats, float);
        STORE(FB_LONG, longs, long);
        STORE(FB_DOUBLE, doubles, double);
        for (size_t i = 0; payload->inverted && i < width * BATCH / 8; i++)
            out.words[i] = ~out.words[i];
        memcpy(to + done, &out, FB_MIN(bytes - done, width * BATCH));
    }
}

static bool is_ramp(const fb_payload *payload)
{
    return payload->content.kind == FB_MESSAGE || payload->content.kind == FB_UNCHANGED;
}

void fb_payload_write(const fb_payload *payload, size_t offset, void *to, size_t bytes)
{
    if (is_ramp(payload))
        fb_ramp_write(message_ramp(payload, offset), to, bytes);
    else
        write_numbers(payload, payload->content.offset + offset, to, bytes);
}

size_t fb_payload_compare(const fb_payload *payload, size_t offset, const void *from, size_t bytes)
{
    unsigned char expected[CHUNK];
    if (is_ramp(payload) && fb_ramp_matches(message_ramp(payload, offset), from, bytes))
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
