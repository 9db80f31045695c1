#include "harness/memory/reduce_inputs.h"

#include "base/alloc.h"
#include "stats/random.h"

#include <string.h>

enum { BATCH = 256, RANK_PARTS = 7 };
enum { ROW = FB_ROW_ELEMENTS, STARTS = FB_ROW_STARTS, TABLE = ROW + STARTS, WIDEST = 8 };

/* Inputs are small whole numbers whose sum is exact in the element type at any rank count: a part
 * that varies along the vector plus a part that varies by rank. Where even those would overflow,
 * the ranks take turns in groups and the rest add zero. Under another operator each rank is a
 * group, and the rest give a number that leaves its value as it is. */
typedef struct inputs {
    uint32_t groups, mask, neutral;
} inputs;

static uint32_t largest_exact(fb_element element)
{
    return fb_element_size(element) == 1 ? 127
           : element == FB_BFLOAT16      ? 255
           : element == FB_HALF          ? 2047
                                         : (1U << 24) - 1;
}

static inputs plan_inputs(const fb_payload *payload)
{
    uint32_t limit = largest_exact(payload->element), ranks = (uint32_t)payload->ranks;
    bool adds = payload->reduction == FB_ADD;
    uint32_t at_once = adds ? FB_MIN(ranks, limit / (7 + RANK_PARTS)) : 1;
    inputs plan = {(ranks + at_once - 1) / at_once, 7,
                   payload->reduction == FB_LEAST ? limit : !adds};
    while ((2 * plan.mask + 1 + RANK_PARTS) * at_once <= limit)
        plan.mask = 2 * plan.mask + 1;
    return plan;
}

/* For the elements of one group: how many ranks of this content add to them, and their rank parts.
 */
static void contributors(const fb_payload *payload, inputs plan, uint32_t group, uint32_t *count,
                         uint32_t *parts)
{
    uint32_t sender = (uint32_t)payload->content.sender;
    *count = *parts = 0;
    if (payload->content.kind == FB_INPUT) {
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
    inputs plan = plan_inputs(payload);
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
            values[i] = count ? values[i] * count + parts : plan.neutral;
    }
}

/* Of a whole number that the type holds exactly. Both are a float with fewer bits. */
static uint16_t short_float(fb_element element, uint32_t value)
{
    enum { BIAS_OF_FLOAT = 127, BIAS_OF_HALF = 15 };
    union {
        float real;
        uint32_t bits;
    } number = {(float)value};
    return (uint16_t)(element == FB_BFLOAT16 || !value
                          ? number.bits >> 16
                          : (number.bits >> 13) - ((BIAS_OF_FLOAT - BIAS_OF_HALF) << 10));
}

static void write_sequence(const fb_payload *payload, size_t offset, unsigned char *to,
                           size_t bytes)
{
    size_t width = fb_element_size(payload->element);
    uint32_t values[BATCH];
    union {
        signed char chars[BATCH];
        uint16_t halves[BATCH];
        int ints[BATCH];
        float floats[BATCH];
        long longs[BATCH];
        double doubles[BATCH];
        uint64_t words[BATCH];
    } out = {.words = {0}};
    for (size_t done = 0; done < bytes; done += width * BATCH) {
        compute_values(payload, (offset + done) / width, values);
#define STORE(member, type) \
    for (size_t i = 0; i < BATCH; i++) \
    out.member[i] = (type)(int)values[i]
        if (payload->element == FB_FLOAT)
            STORE(floats, float);
        else if (payload->element == FB_DOUBLE)
            STORE(doubles, double);
        else if (width == sizeof(long))
            STORE(longs, long);
        else if (width == sizeof(int))
            STORE(ints, int);
        else if (width == 1)
            STORE(chars, signed char);
        else
            for (size_t i = 0; i < BATCH; i++)
                out.halves[i] = short_float(payload->element, values[i]);
        for (size_t i = 0; payload->inverted && i < width * BATCH / 8; i++)
            out.words[i] = ~out.words[i];
        memcpy(to + done, &out, FB_MIN(bytes - done, width * BATCH));
    }
}

/* A vector is rows of ROW elements, each cut from the sequence at its own place. The places all lie
 * near its start, so a long vector costs one short table and plain copies. No two of STARTS rows in
 * a run are alike. */
typedef struct cutter {
    const fb_payload *payload;
    size_t width;
    bool folded; /* not where a row is too short for every group to have its turn */
    bool has_table;
    size_t run_index; /* of the run of rows last met */
    fb_row_run run;
    unsigned char table[TABLE * WIDEST];
} cutter;

static void open_cutter(cutter *c, const fb_payload *payload, size_t bytes)
{
    c->payload = payload;
    c->width = fb_element_size(payload->element);
    c->folded = plan_inputs(payload).groups <= ROW;
    c->has_table = c->folded && bytes > TABLE * c->width;
    c->run_index = SIZE_MAX;
    c->run = (fb_row_run){0};
    if (c->has_table)
        write_sequence(payload, 0, c->table, TABLE * c->width);
}

static fb_row_run draw_run(const fb_payload *payload, size_t index)
{
    uint64_t state = payload->round << 32 ^ index;
    uint32_t stride = (uint32_t)(1 + fb_random(&state) % (STARTS - 1));
    /* The first row starts at 0, so that the turns of a short vector come round in order. */
    return (fb_row_run){index ? (uint32_t)(fb_random(&state) % STARTS) : 0, stride};
}

static size_t row_start(cutter *c, size_t row)
{
    if (!c->folded)
        return row * ROW;
    if (c->run_index != row / STARTS) {
        c->run_index = row / STARTS;
        c->run = draw_run(c->payload, c->run_index);
    }
    return (c->run.first_start + row % STARTS * c->run.stride) % STARTS;
}

/* The bytes from `offset` of the vector. `length` is cut to what is left of their row. */
static const unsigned char *cut(cutter *c, size_t offset, size_t *length)
{
    size_t row_bytes = ROW * c->width, within = offset % row_bytes;
    size_t place = row_start(c, offset / row_bytes) * c->width + within;
    *length = FB_MIN(*length, row_bytes - within);
    if (c->has_table)
        return c->table + place;
    write_sequence(c->payload, place, c->table, *length);
    return c->table;
}

void fb_fill_reduce_inputs(const fb_payload *payload, size_t offset, void *to, size_t bytes)
{
    cutter c;
    open_cutter(&c, payload, bytes);
    for (size_t done = 0, length; (length = bytes - done); done += length) {
        const unsigned char *piece = cut(&c, offset + done, &length);
        memcpy((char *)to + done, piece, length);
    }
}

bool fb_reduce_inputs_match(const fb_payload *payload, size_t offset, const void *from,
                            size_t bytes)
{
    cutter c;
    open_cutter(&c, payload, bytes);
    for (size_t done = 0, length; (length = bytes - done); done += length) {
        const unsigned char *piece = cut(&c, offset + done, &length);
        if (memcmp((const char *)from + done, piece, length) != 0)
            return false;
    }
    return true;
}

bool fb_reduce_inputs_pattern(const fb_payload *payload, size_t offset, size_t bytes,
                              fb_vector_rows *rows, size_t room, fb_pattern *pattern)
{
    size_t width = fb_element_size(payload->element);
    size_t runs = (offset + bytes) / width / ROW / STARTS + 1;
    *pattern = (fb_pattern){{offset, sizeof(uint64_t)},
                            sizeof *rows + runs * sizeof *rows->runs,
                            (uint32_t)__builtin_ctzl(width)};
    /* A word must lie within one row. */
    if (plan_inputs(payload).groups > ROW || offset % sizeof(uint64_t) ||
        pattern->rows_bytes > room)
        return false;
    write_sequence(payload, 0, rows->table, TABLE * width);
    for (size_t i = 0; i < runs; i++)
        rows->runs[i] = draw_run(payload, i);
    return true;
}
