#include "base/files.h"
#include "base/lines.h"
#include "harness/stack/ports.h"

#include <glob.h>
#include <stdlib.h>
#include <string.h>

/* The adapter that manages a board's NVSwitches has this many functions, of this rate. */
enum { BRIDGE_FUNCTIONS = 4, BRIDGE_GBPS = 100 };

static glob_t of_all_functions(const char *function, const char *file)
{
    FB_AUTO_FREE char *pattern =
        fb_format("%.*s[0-7]/%s", (int)strlen(function) - 1, function, file);
    glob_t found = {0};
    glob(pattern, 0, NULL, &found);
    return found;
}

/* Its VPD says so, but only root may read that. No other InfiniBand adapter has four physical
 * functions. */
static bool manages_nvswitches(const char *function)
{
    glob_t vpds = of_all_functions(function, "vpd"), virtual = of_all_functions(function, "physfn"),
           layers = of_all_functions(function, "infiniband/*/ports/1/link_layer");
    bool is_read = false, says_so = false;
    size_t infiniband = 0;
    for (size_t i = 0; i < vpds.gl_pathc && !says_so; i++) {
        FB_AUTO(fb_text) vpd = {0};
        is_read |= !fb_read_bytes(vpds.gl_pathv[i], &vpd, &(fb_error){0}) && vpd.length;
        says_so = memmem(fb_text_get(&vpd), vpd.length, "SW_MNG", strlen("SW_MNG"));
    }
    for (size_t i = 0; i < layers.gl_pathc; i++) {
        char layer[32];
        infiniband += fb_read_first_line(layers.gl_pathv[i], layer, sizeof layer) &&
                      !strcmp(layer, "InfiniBand");
    }
    bool manages = is_read ? says_so : infiniband == BRIDGE_FUNCTIONS && !virtual.gl_pathc;
    globfree(&vpds);
    globfree(&virtual);
    globfree(&layers);
    return manages;
}

bool fb_is_for_management(const char *root, const json_t *port)
{
    const char *name = fb_json_get(port, "device");
    /* ConnectX-8 has a device of this name for the subnet manager's packets alone. */
    if (fb_starts_with(name, "smi"))
        return true;
    /* A VPD is slow to read, so ports that cannot be such are spared it. */
    if (strcmp(fb_json_get(port, "link_layer"), "InfiniBand") != 0 ||
        fb_json_get_real(port, "rate_gbps") > BRIDGE_GBPS)
        return false;
    FB_AUTO_FREE char *link = fb_format("%s/%.*s/device", root, (int)strcspn(name, ":"), name),
                      *function = realpath(link, NULL);
    return function && manages_nvswitches(function);
}
