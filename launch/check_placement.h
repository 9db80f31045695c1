/* A launcher may follow its site's configuration, and not its flags. */
#pragma once

#include "launch/cell.h"

/* Fails if the `run` record shows other nodes than the layout's. `all` are the plan's hosts. */
fb_status fb_check_placement(const json_t *run, const fb_rank_layout *layout, const fb_strings *all,
                             fb_error *error);
