#include "present/tables/log_rows.h"

#include "records/csv.h"
#include "results/read/reader.h"

#include <math.h>
#include <stdio.h>
#include <string.h>

/* A packed row is pairs of a cell's place and its text, and then END_OF_ROW. */
enum { MOST_CELLS = 32, END_OF_ROW = MOST_CELLS };

/* A cell that differs from point to point. Both are -1 for `validated`. */
typedef struct cell {
    int number, string;
} cell;

/* Packed rows start with this, and then the shared text. */
typedef struct layout {
    uint32_t length, count;
    uint32_t offsets[MOST_CELLS]; /* of the cells, in the shared text */
    char id[32];                  /* the first cell */
} layout;

typedef struct fb_log_template {
    json_t *run;    /* less the id */
    fb_text shared; /* a row with those cells empty, and no newline */
    layout layout;
    cell cells[MOST_CELLS];
} fb_log_template;

struct fb_log_rows {
    fb_log_template like;
    fb_parsed_point last;
};

static const char *end_of_cell(const char *at)
{
    for (bool quoted = false; *at && (quoted || (*at != ',' && *at != '\n')); at++)
        quoted ^= *at == '"';
    return at;
}

static fb_log_template *new_template(json_t *run)
{
    fb_log_template *like = fb_alloc(1, sizeof *like);
    FB_AUTO(fb_text) heading = {0};
    like->run = json_copy(run);
    json_object_del(like->run, "run");
    fb_csv_heading(&heading);
    fb_csv_row(&like->shared, like->run, NULL);
    const char *at = like->shared.data;
    for (char *rest = heading.data, *name; *at && (name = strsep(&rest, ",\n"));
         at = end_of_cell(at) + 1) {
        cell c = {fb_point_number_named(name), fb_point_string_named(name)};
        if (at > like->shared.data && at == end_of_cell(at) && like->layout.count < MOST_CELLS &&
            (c.number >= 0 || c.string >= 0 || !strcmp(name, "validated"))) {
            like->layout.offsets[like->layout.count] = (uint32_t)(at - like->shared.data);
            like->cells[like->layout.count++] = c;
        }
    }
    like->layout.length = (uint32_t)--like->shared.length;
    return like;
}

static void delete_template(fb_log_template *like)
{
    if (!like)
        return;
    json_decref(like->run);
    fb_text_free(&like->shared);
    free(like);
}

fb_log_rows *fb_log_rows_new(json_t *run, fb_log_templates *earlier)
{
    const fb_log_template *like = NULL;
    fb_log_rows *rows = fb_resize(NULL, 1, sizeof *rows);
    for (size_t i = 0; i < FB_COUNT(earlier->items) && !like; i++)
        if (earlier->items[i] && fb_same_but_for_id(earlier->items[i]->run, run))
            like = earlier->items[i];
    if (!like) {
        fb_log_template **place = &earlier->items[earlier->next++ % FB_COUNT(earlier->items)];
        delete_template(*place);
        like = *place = new_template(run);
    }
    rows->like = *like;
    rows->like.shared = (fb_text){0};
    fb_text_add_bytes(&rows->like.shared, like->shared.data, like->shared.length);
    FB_SET_TEXT(rows->like.layout.id, fb_json_get(run, "run"));
    return rows;
}

void fb_log_templates_free(fb_log_templates *earlier)
{
    for (size_t i = 0; i < FB_COUNT(earlier->items); i++)
        delete_template(earlier->items[i]);
}

/* Most figures have two decimals at most, and printf would take most of the time. */
static void add_number(fb_text *out, double value)
{
    double hundredths = round(100 * value);
    if (value < 0 || value >= 1e8 || hundredths / 100 != value) {
        fb_text_add(out, "%.15g", value);
        return;
    }
    char digits[16], *end = digits + sizeof digits, *at = end;
    for (uint64_t rest = (uint64_t)hundredths; rest || end - at < 4; rest /= 10) {
        if (end - at == 2)
            *--at = '.';
        *--at = (char)('0' + rest % 10);
    }
    while (end[-1] == '0')
        end--;
    fb_text_add_bytes(out, at, (size_t)(end - at) - (end[-1] == '.'));
}

static bool take_change(fb_parsed_point *last, const fb_parsed_point *point, cell c)
{
    bool differs;
    if (c.number >= 0) {
        double before = last->numbers[c.number], now = point->numbers[c.number];
        differs = isnan(now) ? !isnan(before) : now != before;
        last->numbers[c.number] = now;
    } else if (c.string >= 0) {
        char *before = last->strings[c.string];
        const char *now = point->strings[c.string];
        differs = *now != *before || (*now && strcmp(now, before) != 0);
        if (differs)
            memcpy(before, now, strlen(now) + 1);
    } else {
        differs = last->validated != point->validated;
        last->validated = point->validated;
    }
    return differs;
}

void fb_log_rows_add(fb_log_rows *rows, const fb_parsed_point *point, fb_text *packed)
{
    const fb_log_template *like = &rows->like;
    if (!packed->length) {
        fb_text_add_bytes(packed, (const char *)&like->layout, sizeof like->layout);
        fb_text_add_bytes(packed, like->shared.data, like->shared.length);
        fb_parsed_point_clear(&rows->last);
        rows->last.validated = !point->validated;
    }
    for (uint32_t i = 0; i < like->layout.count; i++) {
        cell c = like->cells[i];
        if (!take_change(&rows->last, point, c))
            continue;
        /* The strings are the readers' own words, which need no quoting. */
        const char *text = c.string >= 0      ? point->strings[c.string]
                           : c.number >= 0    ? ""
                           : point->validated ? "true"
                                              : "false";
        fb_text_add_bytes(packed, &(char){(char)i}, 1);
        if (c.number >= 0 && !isnan(point->numbers[c.number]))
            add_number(packed, point->numbers[c.number]);
        fb_text_add_bytes(packed, text, strlen(text) + 1);
    }
    fb_text_add_bytes(packed, &(char){END_OF_ROW}, 1);
}

void fb_log_rows_unpack(const char *packed, size_t length, const fb_text *ending, fb_text *out)
{
    layout l;
    memcpy(&l, packed, sizeof l);
    const char *shared = packed + sizeof l, *end = packed + length;
    /* One row is kept, and each change is made in place. */
    size_t id = strlen(l.id), starts[MOST_CELLS], lengths[MOST_CELLS] = {0},
           size = id + l.length + ending->length;
    FB_AUTO_FREE char *row =
        fb_resize(NULL, size + sizeof(fb_parsed_point) + (size_t)MOST_CELLS * 32, 1);
    memcpy(row, l.id, id);
    memcpy(row + id, shared, l.length);
    memcpy(row + id + l.length, ending->data, ending->length);
    for (size_t i = 0; i < MOST_CELLS; i++)
        starts[i] = id + l.offsets[i];
    for (const char *at = shared + l.length; at < end; at++) {
        size_t place = (unsigned char)*at;
        if (place == END_OF_ROW) {
            fb_text_add_bytes(out, row, size);
            continue;
        }
        size_t now = strlen(++at), before = lengths[place], start = starts[place];
        if (now != before) {
            memmove(row + start + now, row + start + before, size - start - before);
            size += now - before;
            for (size_t i = place + 1; i < l.count; i++)
                starts[i] += now - before;
        }
        memcpy(row + start, at, lengths[place] = now);
        at += now;
    }
}

void fb_log_rows_delete(fb_log_rows *rows)
{
    if (rows)
        fb_text_free(&rows->like.shared);
    free(rows);
}
