#include "catalog/datatype.h"

#include "base/alloc.h"
#include "base/lines.h"
#include "base/units.h"

#include <ctype.h>
#include <inttypes.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

enum { MAX_PAIRS = 1 << 20 };

size_t fb_element_size(fb_element element)
{
    static const size_t sizes[] = {
        1, sizeof(int), sizeof(float), sizeof(long), sizeof(double), 2, 2, 1, 4, 8};
    return sizes[element];
}

const char *fb_element_name(fb_element element)
{
    static const char *const names[] = {"MPI_CHAR",   "MPI_INT", "MPI_FLOAT", "MPI_LONG",
                                        "MPI_DOUBLE", "half",    "bfloat16",  "uint8",
                                        "uint32",     "uint64"};
    return names[element];
}

static fb_status add_pair(char *line, fb_int_pair **pairs, size_t *count, fb_error *error)
{
    line[strcspn(line, "#")] = '\0';
    FB_AUTO(fb_strings) words = fb_split(fb_tidy_line(line), ",; \t\"");
    int64_t first = 0, second = 0;
    /* Text above the data is a heading, unless it ends as a row does: then it is a damaged one. */
    const char *comma = strrchr(line, ',');
    bool ends_as_row =
        comma && strpbrk(comma, "0123456789") && !comma[strspn(comma, ", \t0123456789")];
    bool is_data =
        words.count && (*count || ends_as_row || !isalpha((unsigned char)*words.items[0]));
    if (!is_data)
        return FB_OK;
    if (words.count != 2)
        return fb_fail(error, FB_USAGE, "expected two whole numbers, such as '2, 10'");
    if (*count == MAX_PAIRS)
        return fb_fail(error, FB_USAGE, "more than %d lines, which is the limit", MAX_PAIRS);
    FB_TRY(fb_parse_count(words.items[0], 0, INT_MAX / 2, &first, error));
    FB_TRY(fb_parse_count(words.items[1], 0, INT_MAX / 2, &second, error));
    FB_PUSH(*pairs, *count, (fb_int_pair){(int)first, (int)second});
    return FB_OK;
}

fb_status fb_read_pairs_file(const char *path, fb_int_pair **pairs, size_t *count, fb_error *error)
{
    fb_lines lines;
    fb_status status = FB_OK;
    FB_TRY(fb_lines_open(&lines, path, error));
    for (char *line; !status && (line = fb_lines_next(&lines));)
        status = add_pair(line, pairs, count, error);
    FB_TRY(fb_lines_close(&lines, status, error));
    if (!*count)
        return fb_fail(error, FB_USAGE, "%s has no line of two numbers, such as '2, 10'", path);
    return FB_OK;
}

int fb_int_pair_order(const void *a, const void *b)
{
    const fb_int_pair *x = a, *y = b;
    return x->first != y->first ? FB_ORDER(x->first, y->first) : FB_ORDER(x->second, y->second);
}

static fb_status read_indexed(const char *path, fb_shape *shape, fb_error *error)
{
    FB_TRY(fb_read_pairs_file(path, &shape->pieces, &shape->piece_count, error));
    size_t bytes = shape->piece_count * sizeof *shape->pieces;
    shape->sorted = memcpy(fb_alloc(bytes, 1), shape->pieces, bytes);
    fb_sort(shape->sorted, shape->piece_count, sizeof *shape->sorted, fb_int_pair_order);
    for (size_t i = 1; i < shape->piece_count; i++)
        if (shape->sorted[i - 1].first + shape->sorted[i - 1].second > shape->sorted[i].first)
            return fb_fail(error, FB_USAGE,
                           "%s: the blocks at %d and %d overlap, which MPI forbids in a receive",
                           path, shape->sorted[i - 1].first, shape->sorted[i].first);
    shape->kind = FB_INDEXED;
    snprintf(shape->name, sizeof shape->name, "indx:%08" PRIx32,
             (uint32_t)fb_hash(shape->pieces, bytes));
    return FB_OK;
}

static fb_status parse_vector(const char *text, fb_shape *shape, fb_error *error)
{
    FB_AUTO(fb_strings) parts = fb_split(text, ":");
    bool good = parts.count == 2 &&
                !fb_parse_count(parts.items[0], 1, INT_MAX, &shape->stride, error) &&
                !fb_parse_count(parts.items[1], 1, shape->stride, &shape->block, error);
    if (!good)
        return fb_fail(error, FB_USAGE, "write vect:STRIDE:BLOCK, with BLOCK from 1 to STRIDE");
    shape->kind = FB_VECTOR;
    snprintf(shape->name, sizeof shape->name, "vect:%" PRId64 ":%" PRId64, shape->stride,
             shape->block);
    return FB_OK;
}

fb_status fb_parse_shape(const char *text, fb_shape *shape, fb_error *error)
{
    fb_shape_free(shape);
    if (!strncasecmp(text, "vect:", 5))
        return parse_vector(text + 5, shape, error);
    if (!strncasecmp(text, "indx:", 5))
        return read_indexed(text + 5, shape, error);
    if (strcasecmp(text, "cont") != 0)
        return fb_fail(error, FB_USAGE, "'%s' is not cont, vect:STRIDE:BLOCK or indx:FILE", text);
    *shape = (fb_shape){.kind = FB_CONTIGUOUS, .name = "cont"};
    return FB_OK;
}

void fb_shape_free(fb_shape *shape)
{
    free(shape->pieces);
    free(shape->sorted);
    memset(shape, 0, sizeof *shape);
}

uint64_t fb_shape_count(const fb_shape *shape, uint64_t elements)
{
    if (shape->kind == FB_VECTOR)
        return elements / (uint64_t)shape->stride * (uint64_t)shape->block;
    if (shape->kind != FB_INDEXED)
        return elements;
    uint64_t count = 0;
    for (size_t i = 0; i < shape->piece_count; i++) {
        if ((uint64_t)shape->pieces[i].first + (uint64_t)shape->pieces[i].second > elements)
            return 0;
        count += (uint64_t)shape->pieces[i].second;
    }
    return count;
}

static int holds_index(const void *key, const void *item)
{
    uint64_t index = *(const uint64_t *)key;
    const fb_int_pair *piece = item;
    return index < (uint64_t)piece->first
               ? -1
               : index >= (uint64_t)piece->first + (uint64_t)piece->second;
}

bool fb_shape_covers(const fb_shape *shape, uint64_t elements, uint64_t index)
{
    uint64_t stride = (uint64_t)shape->stride;
    if (shape->kind == FB_VECTOR)
        return index / stride < elements / stride && index % stride < (uint64_t)shape->block;
    return shape->kind != FB_INDEXED ||
           bsearch(&index, shape->sorted, shape->piece_count, sizeof *shape->sorted, holds_index);
}
