/* One run's way to the output. Every rank calls these; rank 0 writes, and all learn if it could
 * not. */
#pragma once

#include "harness/launch_state.h"
#include "harness/output/gpu_watch.h"
#include "harness/output/port_watch.h"

typedef struct fb_run_writer {
    fb_launch *launch;
    const fb_settings *settings;
    fb_style style;
    json_t *run;
    fb_strings transports, devices, components, warnings;
    fb_strings end_warnings; /* those that are known only after the run has begun */
    fb_port_watch ports;
    fb_gpu_watch gpus;
    bool begun;
    bool complete; /* set by a sweep that goes on past failures, once it has reached its end */
} fb_run_writer;

void fb_writer_open(fb_run_writer *writer, fb_launch *launch, const fb_settings *settings,
                    fb_variant variant);
/* Not collective. Adds a proven point's transport to the run's. */
void fb_writer_note_route(fb_run_writer *writer, const fb_point *point);
/* Not collective. Once all routes are noted: the settings that cannot have acted on them. */
void fb_writer_note_idle_settings(fb_run_writer *writer);
/* Writes the run record and the heading. */
fb_status fb_writer_begin(fb_run_writer *writer, fb_error *error);
fb_status fb_writer_point(fb_run_writer *writer, fb_point *point, fb_error *error);
/* Not collective: for rank 0, in sweeps whose ranks agree on failures in their own time. Takes over
 * `record`. */
fb_status fb_writer_write_point(fb_run_writer *writer, fb_point *point, fb_error *error);
fb_status fb_writer_write_record(fb_run_writer *writer, json_t *record, fb_error *error);
fb_status fb_writer_write_wide_row(fb_run_writer *writer, const fb_point *points, size_t count,
                                   fb_error *error);
/* On rank 0, for a point that is written in another way: adds its share of line rate. */
void fb_writer_complete_point(fb_run_writer *writer, fb_point *point);
/* Writes the end record and frees the writer. Returns `status`, or else any failure to write. */
fb_status fb_writer_close(fb_run_writer *writer, fb_status status, fb_error *error);
