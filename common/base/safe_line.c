#include "base/safe_line.h"

#include <errno.h>
#include <stdarg.h>
#include <unistd.h>

void fb_safe_add(fb_safe_line *line, ...)
{
    va_list strings;
    va_start(strings, line);
    for (const char *string; (string = va_arg(strings, const char *));)
        while (*string && line->length + 2 < sizeof line->text)
            line->text[line->length++] = *string++;
    va_end(strings);
    line->text[line->length] = '\0';
}

void fb_safe_add_number(fb_safe_line *line, uint64_t number)
{
    char digits[24] = "", *first = digits + sizeof digits - 1;
    do
        *--first = (char)('0' + number % 10);
    while (number /= 10);
    fb_safe_add(line, first, NULL);
}

void fb_safe_write(fb_safe_line *line, int fd)
{
    line->text[line->length] = '\n';
    fb_write_all(fd, line->text, line->length + 1);
    line->text[line->length] = '\0';
}

bool fb_write_all(int fd, const char *bytes, size_t length)
{
    while (length) {
        ssize_t written = write(fd, bytes, length);
        if (written < 0 && errno == EINTR)
            continue;
        if (written <= 0)
            return false;
        bytes += written;
        length -= (size_t)written;
    }
    return true;
}
