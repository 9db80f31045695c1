#include "catalog/traffic_matrix.h"

#include "base/lines.h"
#include "base/units.h"

#include <ctype.h>
#include <inttypes.h>
#include <limits.h>
#include <string.h>

static fb_status add_entry(const char *word, fb_traffic_matrix *matrix, fb_error *error)
{
    uint64_t bytes;
    const char *dot = strchr(word, '.');
    if (dot && dot - word <= 3 && *word != '0' && !strcmp(dot, ".000"))
        return fb_fail(error, FB_USAGE, "'%s' may be thousands; write it without the point", word);
    FB_TRY(fb_parse_size(word, &bytes, error));
    /* Each block has a place as large as the largest, and MPI counts displacements in an int. */
    if (bytes > INT_MAX / matrix->ranks)
        return fb_fail(error, FB_USAGE, "'%s' is over the limit for %zu ranks, which is %zu bytes",
                       word, matrix->ranks, INT_MAX / matrix->ranks);
    FB_PUSH(matrix->bytes, matrix->count, (int)bytes);
    matrix->largest = FB_MAX(matrix->largest, (int)bytes);
    return FB_OK;
}

/* Text above the data, unless sizes follow its first word: then it is a damaged row. */
static bool is_heading(const fb_strings *words)
{
    size_t sizes = 0;
    for (size_t i = 1; i < words->count; i++)
        sizes += isdigit((unsigned char)*words->items[i]) != 0;
    return isalpha((unsigned char)*words->items[0]) && (!sizes || sizes + 1 < words->count);
}

static fb_status add_row(char *line, fb_traffic_matrix *matrix, fb_error *error)
{
    line[strcspn(line, "#")] = '\0';
    for (char *quote = line; (quote = strchr(quote, '"'));)
        *quote = ' ';
    line = fb_tidy_line(line);
    /* One kind of separator for a line, so that "4 KiB" is one entry and "1,5K;2K" an error. */
    FB_AUTO(fb_strings) words = fb_split(line, strchr(line, ';')   ? ";"
                                               : strchr(line, ',') ? ","
                                                                   : " \t");
    if (!words.count || (!matrix->count && is_heading(&words)))
        return FB_OK;
    if (words.count > FB_MOST_TRAFFIC_RANKS)
        return fb_fail(error, FB_USAGE, "more than %d entries, which is the limit",
                       FB_MOST_TRAFFIC_RANKS);
    matrix->ranks = matrix->count ? matrix->ranks : words.count;
    if (words.count != matrix->ranks)
        return fb_fail(error, FB_USAGE,
                       "the first row has %zu entries and this one %zu; write 0 for no bytes, and "
                       "no labels or thousands separators",
                       matrix->ranks, words.count);
    if (matrix->count == matrix->ranks * matrix->ranks)
        return fb_fail(error, FB_USAGE,
                       "more rows than the %zu columns; give one of each for every rank, with 0 in "
                       "empty cells and no numbers as headings",
                       matrix->ranks);
    for (size_t i = 0; i < words.count; i++)
        FB_TRY(add_entry(words.items[i], matrix, error));
    return FB_OK;
}

fb_status fb_read_traffic_matrix(const char *path, fb_traffic_matrix *matrix, fb_error *error)
{
    fb_lines lines;
    fb_status status = FB_OK;
    free(matrix->bytes);
    *matrix = (fb_traffic_matrix){0};
    if (!strcmp(path, "-"))
        return fb_fail(error, FB_USAGE, "every rank reads it, so name a file");
    FB_TRY(fb_lines_open(&lines, path, error));
    for (char *line; !status && (line = fb_lines_next(&lines));)
        status = add_row(line, matrix, error);
    FB_TRY(fb_lines_close(&lines, status, error));
    if (!matrix->count)
        return fb_fail(error, FB_USAGE, "%s has no row of sizes, such as '0, 4K'", path);
    if (matrix->count < matrix->ranks * matrix->ranks)
        return fb_fail(error, FB_USAGE,
                       "%s has %zu columns but only %zu rows; give one of each for every rank, and "
                       "no labels or thousands separators",
                       path, matrix->ranks, matrix->count / matrix->ranks);
    if (!matrix->largest)
        return fb_fail(error, FB_USAGE, "%s has only zeros, so there is nothing to measure", path);
    snprintf(matrix->name, sizeof matrix->name, "matrix:%08" PRIx32,
             (uint32_t)fb_hash(matrix->bytes, matrix->count * sizeof *matrix->bytes));
    return FB_OK;
}

bool fb_traffic_divides(const fb_traffic_matrix *matrix, size_t width)
{
    for (size_t i = 0; i < matrix->count; i++)
        if ((size_t)matrix->bytes[i] % width)
            return false;
    return true;
}

double fb_busiest_rank_bytes(const fb_traffic_matrix *matrix)
{
    size_t most = 0;
    for (int rank = 0; rank < (int)matrix->ranks; rank++) {
        size_t sent = 0, received = 0;
        for (int peer = 0; peer < (int)matrix->ranks; peer++) {
            sent += peer == rank ? 0 : fb_bytes_between(matrix, rank, peer);
            received += peer == rank ? 0 : fb_bytes_between(matrix, peer, rank);
        }
        most = FB_MAX(most, FB_MAX(sent, received));
    }
    return (double)most;
}
