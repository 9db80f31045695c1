/* From a rule's `where` to the flags of a run that meets it. */
#pragma once

#include "judge/accept/rules.h"

/* The key that a series of such a run would have, as far as the rule says; see fb_series. */
json_t *fb_key_of_where(const fb_rule *rule);
/* For those of its parameters that a rerun does not take from a series' key. `rule` may be NULL. */
void fb_add_where_flags(fb_strings *words, const fb_rule *rule);
