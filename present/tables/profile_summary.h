/* A profile for people. */
#pragma once

#include "formats/document.h"
#include "records/profile.h"

/* What carried the bytes and what took the time come first, and the tables after that. */
void fb_write_profile_summary(const fb_profile *profile, fb_document *doc);
/* The table of every kind of call and range of sizes, or of the first `most`. */
void fb_write_profile_calls(const fb_profile *profile, size_t most, fb_document *doc);
