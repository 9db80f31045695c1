#include "records/answer.h"

#include "base/map.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <sys/random.h>
#include <unistd.h>

/* A piece is a line of MARK, the sender's id, the place of its first byte, the whole length, its
 * bytes and END. */
#define MARK "fabricbench-piece "
#define END '$'
enum { PIECE_BYTES = 400, ID_LENGTH = 16 };

void fb_print_answer(const json_t *record)
{
    FB_AUTO_FREE char *line = fb_json_line(record);
    uint64_t id;
    if (!getenv(FB_IN_PIECES) || getrandom(&id, sizeof id, 0) != sizeof id) {
        fputs(line, stdout);
        return;
    }
    size_t length = strcspn(line, "\n");
    for (size_t at = 0; at < length; at += PIECE_BYTES)
        dprintf(STDOUT_FILENO, MARK "%016" PRIx64 " %zu %zu %.*s%c\n", id, at, length,
                (int)FB_MIN(length - at, PIECE_BYTES), line + at, END);
}

/* A sender's pieces keep their order. One that is damaged leaves its answer unfinished. */
static void add_piece(fb_map *parts, char *piece, fb_text *joined)
{
    char *bytes = piece + strcspn(piece, " ");
    if (bytes - piece != ID_LENGTH || !*bytes)
        return;
    *bytes++ = '\0';
    size_t at = strtoul(bytes, &bytes, 10), length = strtoul(bytes, &bytes, 10),
           count = FB_MIN(length - at, PIECE_BYTES);
    fb_text *own = fb_map_block(parts, piece, sizeof *own);
    if (at != own->length || at >= length || strlen(bytes) < count + 2 || bytes[count + 1] != END)
        return;
    fb_text_add_bytes(own, bytes + 1, count);
    if (own->length == length)
        fb_text_add(joined, "%s\n", own->data);
}

char *fb_join_answers(const char *output)
{
    FB_AUTO(fb_strings) lines = fb_split(output, "\n");
    fb_map parts = {0};
    fb_text joined = {0};
    for (size_t i = 0; i < lines.count; i++) {
        char *mark = strstr(lines.items[i], MARK);
        if (mark)
            add_piece(&parts, mark + strlen(MARK), &joined);
        else
            fb_text_add(&joined, "%s\n", lines.items[i]);
    }
    FB_FOR_ENTRIES (sender, &parts)
        fb_text_free(sender->pointer);
    fb_free_groups(&parts);
    return fb_text_take(&joined);
}
