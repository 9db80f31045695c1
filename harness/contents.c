#include "harness/contents.h"

#include "base/alloc.h"

#include <inttypes.h>
#include <string.h>

enum { SHOWN_BYTES = 8, CHUNK = 4096 };

/* A receive block, before and after the iteration. */
typedef struct block_view {
    const fb_bench_args *t;
    int index;
    char *at;
    fb_payload before, after;
    size_t written; /* from its start; a derived datatype has gaps within that */
    bool is_preset;
} block_view;

static fb_payload payload_of(const fb_bench_args *t, fb_content content, uint64_t round)
{
    return (fb_payload){.content = content,
                        .round = round,
                        .ranks = t->ranks,
                        .element = t->element,
                        .reduction = t->settings->reduction};
}

static block_view view_block(const fb_bench_instance *instance, int index, uint64_t round)
{
    const fb_bench_args *t = &instance->args;
    fb_content expected = instance->ops->expect(t, index);
    fb_content preset = instance->ops->preset ? instance->ops->preset(t, index) : FB_NOTHING;
    block_view block = {t,
                        index,
                        fb_recv_block(t, index),
                        payload_of(t, preset, round),
                        payload_of(t, expected, round),
                        expected.kind == FB_UNCHANGED ? 0 : t->size - expected.missing,
                        preset.kind != FB_UNCHANGED};
    if (!block.is_preset) {
        block.before = block.after;
        block.before.inverted = true;
    }
    return block;
}

bool fb_fill_blocks(const fb_bench_instance *instance, uint64_t round)
{
    const fb_bench_args *t = &instance->args;
    bool repeatable = true;
    for (int i = 0; i < (int)instance->blocks.send; i++) {
        fb_payload payload = payload_of(
            t, t->settings->benchmark->reduces ? fb_input_of(t->rank) : fb_message_from(t->rank, i),
            round);
        fb_buffer_fill(&t->send_buffer, fb_send_block(t, i), t->size, &payload);
    }
    for (int i = 0; i < (int)instance->blocks.recv; i++) {
        block_view block = view_block(instance, i, round);
        fb_buffer_fill(&t->recv_buffer, block.at, t->size, &block.before);
        repeatable &= !block.is_preset;
    }
    return repeatable;
}

/* What the block should hold from `offset`, a multiple of 8, for up to CHUNK bytes. */
static void write_expected(const block_view *block, size_t offset, unsigned char *to, size_t bytes)
{
    const fb_bench_args *t = block->t;
    size_t width = fb_element_size(t->element);
    unsigned char untouched[CHUNK];
    fb_payload_write(&block->after, offset, to, bytes);
    fb_payload_write(&block->before, offset, untouched, bytes);
    for (size_t i = 0; i < bytes; i++)
        if (offset + i >= block->written ||
            !fb_shape_covers(&t->settings->shape, t->size / width, (offset + i) / width))
            to[i] = untouched[i];
}

/* The offset of the first wrong byte in [start, end), where written and untouched bytes are mixed,
 * or `end`. */
static size_t first_wrong_of_mixed(const block_view *block, size_t start, size_t end)
{
    unsigned char expected[CHUNK];
    for (size_t offset = start; offset < end; offset += CHUNK) {
        size_t length = FB_MIN(end - offset, CHUNK);
        const unsigned char *found =
            fb_buffer_view(&block->t->recv_buffer, block->at + offset, length);
        write_expected(block, offset, expected, length);
        for (size_t i = 0; i < length; i++)
            if (found[i] != expected[i])
                return offset + i;
    }
    return end;
}

static size_t find_fault(const block_view *block)
{
    const fb_bench_args *t = block->t;
    /* An in-place reduce-scatter may leave anything behind its result. */
    size_t end = block->is_preset && block->after.content.missing ? block->written : t->size;
    size_t head = block->written == end ? end : block->written / 8 * 8,
           tail = FB_MIN(fb_round_up(block->written, 8), end);
    if (t->settings->shape.kind > FB_CONTIGUOUS) {
        head = 0;
        tail = end;
    }
    size_t wrong = fb_buffer_compare(&t->recv_buffer, block->at, 0, head, &block->after);
    if (wrong == head)
        wrong = first_wrong_of_mixed(block, head, tail);
    if (wrong == tail)
        wrong = fb_buffer_compare(&t->recv_buffer, block->at, tail, end, &block->before);
    return wrong < end ? wrong : SIZE_MAX;
}

static fb_name hex(const unsigned char *bytes, size_t count)
{
    fb_name text = {""};
    for (size_t i = 0; i < count; i++)
        snprintf(text.text + 2 * i, 3, "%02x", bytes[i]);
    return text;
}

static const char *diagnosis(const unsigned char *expected, const unsigned char *found,
                             size_t count, bool was_poison)
{
    int bits = 0;
    for (size_t i = 0; i < count; i++)
        bits += __builtin_popcount(expected[i] ^ found[i]);
    if (was_poison && bits == 8 * (int)count)
        return "these bytes never arrived";
    return bits == 1 ? "one bit differs" : "the data is stale, misplaced or damaged";
}

static fb_status report(const block_view *block, size_t offset, fb_error *error)
{
    const fb_bench_args *t = block->t;
    size_t start = offset / 8 * 8, count = FB_MIN(t->size - offset, SHOWN_BYTES);
    unsigned char expected[8 + SHOWN_BYTES];
    const unsigned char *found = fb_buffer_view(&t->recv_buffer, block->at + offset, count);
    char source[64] = "the sum over all ranks";
    write_expected(block, start, expected, offset - start + count);
    if (offset >= block->written)
        snprintf(source, sizeof source, "memory that nothing should write");
    else if (block->after.content.kind != FB_SUM)
        snprintf(source, sizeof source, "data from rank %d%s", block->after.content.sender,
                 t->ranks < t->job->ranks ? " of its group" : "");
    else if (t->settings->reduction != FB_ADD)
        snprintf(source, sizeof source, "the result of the reduction");
    return fb_fail(
        error, FB_CORRUPT,
        "wrong data at size %zu on rank %d (%s), in %s: block %d, offset %zu, round %" PRIu64
        ": expected %s, received %s; %s",
        t->size, t->job->rank, t->job->host, source, block->index, offset, block->after.round,
        hex(expected + offset - start, count).text, hex(found, count).text,
        diagnosis(expected + offset - start, found, count, !block->is_preset));
}

fb_status fb_check_blocks(const fb_bench_instance *instance, uint64_t round, fb_error *error)
{
    for (int i = 0; i < (int)instance->blocks.recv; i++) {
        block_view block = view_block(instance, i, round);
        size_t offset = find_fault(&block);
        if (offset != SIZE_MAX)
            return report(&block, offset, error);
    }
    return FB_OK;
}

static const fb_payload guard = {.content = {.kind = FB_MESSAGE, .sender = -1}};

/* Guard -1 lies before the first block, and guard i behind block i where there is room. NULL if
 * there is none. */
static char *guard_place(const fb_bench_instance *instance, int index)
{
    const fb_bench_args *t = &instance->args;
    if (index < 0)
        return t->recv - FB_GUARD;
    bool has_room = t->stride >= t->size + FB_GUARD || index + 1 == (int)instance->blocks.recv;
    return has_room ? fb_recv_block(t, index) + t->size : NULL;
}

void fb_write_guards(const fb_bench_instance *instance)
{
    for (int i = -1; i < (int)instance->blocks.recv; i++)
        if (guard_place(instance, i))
            fb_buffer_fill(&instance->args.recv_buffer, guard_place(instance, i), FB_GUARD, &guard);
}

fb_status fb_check_guards(const fb_bench_instance *instance, fb_error *error)
{
    const fb_bench_args *t = &instance->args;
    unsigned char expected[FB_GUARD];
    for (int i = -1; i < (int)instance->blocks.recv; i++) {
        if (!guard_place(instance, i))
            continue;
        const unsigned char *found =
            fb_buffer_view(&t->recv_buffer, guard_place(instance, i), FB_GUARD);
        size_t wrong = fb_payload_compare(&guard, 0, found, FB_GUARD);
        if (wrong == FB_GUARD)
            continue;
        fb_payload_write(&guard, 0, expected, FB_GUARD);
        return fb_fail(error, FB_CORRUPT,
                       "wrong data at size %zu on rank %d (%s), outside the buffer: block %d, "
                       "offset %ld: expected %02x, received %02x; a guard byte was overwritten",
                       t->size, t->job->rank, t->job->host, FB_MAX(i, 0),
                       (long)wrong + (i < 0 ? -FB_GUARD : (long)t->size), expected[wrong],
                       found[wrong]);
    }
    return FB_OK;
}
