/* Reads results so that a run counts once, however many copies of it there are. */
#pragma once

#include "results/read/reader.h"

/* Tells a sink to forget a run, by the sink's own number. False if it is too late for that. */
typedef bool fb_drop_run(void *state, size_t run);

/* As fb_read_paths, but of the copies of a run all but the fullest are dropped, with a warning.
 *
 * A run is dropped after its own file and before the first run of the next file, or later if a
 * fuller copy turns up. So a sink that streams can print a file's runs when the next file begins,
 * and needs to hold back only those that have no `end` record. */
fb_status fb_read_without_copies(const fb_strings *paths, const fb_sink *sink, fb_drop_run *drop,
                                 fb_error *error);
