#include "base/lines.h"

#include <errno.h>
#include <string.h>

static size_t read_bytes(fb_lines *lines, void *into, size_t capacity)
{
    size_t length = fread(into, 1, capacity, lines->file);
    if (ferror(lines->file))
        fb_error_set(&lines->failure, FB_USAGE, "cannot read %s: %s", lines->path, strerror(errno));
    return length;
}

static unsigned code_unit(const fb_lines *lines, const unsigned char *bytes)
{
    return lines->encoding == FB_UTF16_BIG ? (unsigned)bytes[0] << 8 | bytes[1]
                                           : (unsigned)bytes[1] << 8 | bytes[0];
}

static void decode_utf16(fb_lines *lines)
{
    unsigned char unit[2];
    while (lines->end + 4 <= sizeof lines->chunk && read_bytes(lines, unit, 2) == 2) {
        unsigned code = code_unit(lines, unit);
        if (code >= 0xd800 && code < 0xdc00 && read_bytes(lines, unit, 2) == 2)
            code = 0x10000 + ((code & 0x3ff) << 10 | (code_unit(lines, unit) & 0x3ff));
        int tail = (code >= 0x80) + (code >= 0x800) + (code >= 0x10000);
        lines->chunk[lines->end++] = (char)(tail ? 0xff80U >> tail | code >> 6 * tail : code);
        while (tail--)
            lines->chunk[lines->end++] = (char)(0x80 | (code >> 6 * tail & 0x3f));
    }
}

static bool refill(fb_lines *lines)
{
    lines->start = lines->end = 0;
    if (lines->encoding == FB_UTF8)
        lines->end = read_bytes(lines, lines->chunk, sizeof lines->chunk);
    else
        decode_utf16(lines);
    return lines->end > 0;
}

void fb_lines_attach(fb_lines *lines, FILE *file, const char *path)
{
    *lines = (fb_lines){.file = file, .path = path};
    lines->end = read_bytes(lines, lines->chunk, 2);
    if (!memcmp(lines->chunk, "\xff\xfe", 2))
        lines->encoding = FB_UTF16_LITTLE;
    else if (!memcmp(lines->chunk, "\xfe\xff", 2))
        lines->encoding = FB_UTF16_BIG;
    if (lines->encoding != FB_UTF8)
        lines->end = 0;
}

fb_status fb_lines_open(fb_lines *lines, const char *path, fb_error *error)
{
    FILE *file = strcmp(path, "-") != 0 ? fopen(path, "rbe") : stdin;
    if (!file)
        return fb_fail(error, FB_USAGE, "cannot read %s: %s", path, strerror(errno));
    fb_lines_attach(lines, file, path);
    return FB_OK;
}

/* Moves bytes from the chunk to the line, up to the next line ending or NUL. */
static void take_span(fb_lines *lines)
{
    const char *from = lines->chunk + lines->start, *end = lines->chunk + lines->end, *at = from;
    while (at < end && *at != '\n' && *at != '\r' && *at)
        at++;
    fb_text_add_bytes(&lines->line, from, (size_t)(at - from));
    lines->start += (size_t)(at - from);
    lines->after_return &= at == from;
    if (at == end)
        return;
    lines->start++;
    lines->terminated = *at == '\r' || (*at == '\n' && !lines->after_return);
    lines->after_return = *at == '\r';
}

char *fb_lines_next(fb_lines *lines)
{
    size_t spans = 0;
    lines->line.length = 0;
    lines->terminated = false;
    while (!lines->terminated && !lines->failure.status &&
           (lines->start < lines->end || refill(lines))) {
        take_span(lines);
        if (lines->line.length > FB_MAX_LINE || ++spans > FB_MAX_LINE)
            fb_error_set(&lines->failure, FB_USAGE,
                         "%s:%zu: the line is longer than 16 MiB; is this a text file?",
                         lines->path, lines->number + 1);
    }
    if (lines->failure.status || (!lines->terminated && !lines->line.length))
        return NULL;
    lines->number++;
    /* Files that were joined together have byte-order marks on later lines too. */
    return lines->line.data + (fb_starts_with(lines->line.data, "\xef\xbb\xbf") ? 3 : 0);
}

fb_status fb_lines_close(fb_lines *lines, fb_status status, fb_error *error)
{
    if (lines->file != stdin)
        fclose(lines->file);
    fb_text_free(&lines->line);
    if (status)
        return fb_error_at(error, "%s:%zu", lines->path, lines->number);
    if (lines->failure.status)
        *error = lines->failure;
    return lines->failure.status;
}

fb_status fb_read_text_file(const char *path, size_t limit, fb_text *text, fb_error *error)
{
    fb_lines lines;
    fb_status status = FB_OK;
    FB_TRY(fb_lines_open(&lines, path, error));
    for (const char *line; !status && (line = fb_lines_next(&lines));) {
        fb_text_add(text, "%s\n", line);
        if (text->length > limit)
            status = fb_fail(error, FB_USAGE, "the file is larger than the limit of %zu KiB",
                             limit >> 10);
    }
    return fb_lines_close(&lines, status, error);
}

bool fb_read_first_line(const char *path, char *line, size_t capacity)
{
    FILE *file = fopen(path, "re");
    if (!file)
        return false;
    bool read = fgets(line, (int)capacity, file) != NULL;
    fclose(file);
    if (read)
        fb_copy_into(line, capacity, fb_trim(line));
    return read;
}

char *fb_undecorate(char *line)
{
    char *to = line;
    for (const char *from = line; *from;) {
        if (fb_starts_with(from, "\033[")) {
            from += 2 + strspn(from + 2, "0123456789;?");
            from += *from != '\0';
        } else if (fb_starts_with(from, "\xc2\xa0")) {
            *to++ = ' ';
            from += 2;
        } else {
            *to++ = *from++;
        }
    }
    *to = '\0';
    return line;
}
