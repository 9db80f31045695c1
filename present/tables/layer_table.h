/* What each layer adds to a message. */
#pragma once

#include "formats/document.h"
#include "results/model/layers.h"

/* A table for each stack among these curves. Returns how many. */
size_t fb_write_layers(const fb_curve *const *curves, size_t count, fb_document *doc);
/* "latency tcp ucx=old": what tells it from the others. The caller frees it. */
char *fb_stack_name(const fb_layer_stack *stacks, size_t count, size_t index);
