/* Finds the ends of a sweep in the files of --topology and --routes. */
#pragma once

#include "fabric/ends.h"
#include "network/fabric.h"

/* Collective. Only rank 0 reads the files and gets a fabric. Free both even after a failure. */
fb_status fb_place_ends(fb_run_writer *writer, fb_wiring *wiring, fb_fabric *fabric,
                        fb_error *error);
