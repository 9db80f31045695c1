#include "catalog/launcher.h"

#include "base/text.h"
#include "catalog/launchers.h"

#include <stdlib.h>

/* The value of the first of `names` that is set, or -1. */
static int first_set(const char *names)
{
    FB_AUTO(fb_strings) list = fb_split(names ? names : "", ",");
    for (size_t i = 0; i < list.count; i++) {
        const char *value = getenv(list.items[i]);
        if (value && *value)
            return (int)strtol(value, NULL, 10);
    }
    return -1;
}

static int told(fb_rank_variable which)
{
    for (const fb_launcher_row *row = fb_launchers;; row++) {
        int value = !row->sign || getenv(row->sign) ? first_set(row->variables[which]) : -1;
        if (value >= 0 || !row->name)
            return value;
    }
}

fb_launcher fb_ask_launcher(void)
{
    int rank = told(FB_RANK_VARIABLE), local_rank = told(FB_LOCAL_RANK_VARIABLE),
        ranks = told(FB_RANKS_VARIABLE), local_ranks = told(FB_LOCAL_RANKS_VARIABLE);
    return (fb_launcher){
        .rank = FB_MAX(rank, 0),
        .local_rank = FB_MAX(local_rank, 0),
        .tells_local_rank = local_rank >= 0,
        .ranks = FB_MAX(ranks, 0),
        .local_ranks = FB_MAX(local_ranks, 0),
        .hydra_socket = getenv("HYDI_CONTROL_FD") ? first_set("PMI_FD") : -1,
    };
}
