/* Builds and writes a line with no lock, allocation or stdio, for signal handlers and the watchdog.
 */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

typedef struct fb_safe_line {
    char text[2048];
    size_t length;
} fb_safe_line;

/* Appends the strings up to NULL. What does not fit is dropped. */
void fb_safe_add(fb_safe_line *line, ...) __attribute__((sentinel));
void fb_safe_add_number(fb_safe_line *line, uint64_t number);
/* Adds the newline. */
void fb_safe_write(fb_safe_line *line, int fd);

/* False, with errno set, unless every byte was written. */
bool fb_write_all(int fd, const char *bytes, size_t length);
