/* The one reading of what runs' records say of their nodes, ports, GPUs and links. */
#pragma once

#include "results/evidence/evidence.h"

/* Fills in the facts, and the rest of each run's evidence. */
void fb_read_runs(fb_evidence *evidence);
/* How many GPUs the run used. */
size_t fb_gpus_used(const fb_run_setup *setup);
