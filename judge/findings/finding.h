/* A node's health, as an array of objects: `check`, `level` (ok, warning or problem), `detail` and
 * `remedy`. */
#pragma once

#include "judge/diagnose/signatures.h"

/* `remedy` is left out where the level is ok. */
void fb_add_finding(json_t *findings, const char *check, const char *level, const char *remedy,
                    const char *format, ...) FB_PRINTF(5, 6);

/* `stack` is what `fabricbench-mpi --stack` says. */
void fb_check_stack(json_t *findings, const json_t *stack);
void fb_check_locked_memory(json_t *findings, bool has_rdma);
void fb_check_limits(json_t *findings, bool has_rdma);
void fb_check_settings(json_t *findings, const json_t *stack);
