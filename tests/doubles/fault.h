/* What the fault shims read from the environment. They are preloaded into the ranks.
 *
 * FAULT=NAME[,NAME]      which faults are on
 * FAULT_RANK, FAULT_HOST only there
 * FAULT_MIN, FAULT_MAX   only for messages of these many bytes
 * FAULT_EVERY=N          only for every N-th of them
 *
 * FAULT_MIN is 2 by default, which spares acknowledgements.
 */
#pragma once

#include <stdbool.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static inline long fault_setting(const char *name, long fallback)
{
    const char *text = getenv(name);
    return text ? strtol(text, NULL, 10) : fallback;
}

static inline long fault_own_rank(void)
{
    return fault_setting("OMPI_COMM_WORLD_RANK",
                         fault_setting("PMI_RANK", fault_setting("SLURM_PROCID", 0)));
}

static inline bool fault_is_on(const char *name)
{
    const char *faults = getenv("FAULT"), *host = getenv("FAULT_HOST");
    char own[256] = "";
    if (!faults || !strstr(faults, name))
        return false;
    if (host)
        gethostname(own, sizeof own - 1);
    return (!host || !strcmp(host, own)) &&
           fault_setting("FAULT_RANK", fault_own_rank()) == fault_own_rank();
}
