/* What records say of GPUs: the paths that the ends of a point name, and their health. */
#pragma once

#include "base/options.h"
#include "base/units.h"
#include "records/json.h"

/* clang-format off */
#define FB_PATH_KINDS(X) X(FB_ANY_PATH, "any") X(FB_HOST_PATH, "host") X(FB_PEER_PATH, "peer") \
    X(FB_SAME_GPU_PATH, "same-gpu") X(FB_ALL_TO_ALL_PATH, "all-to-all") X(FB_NETWORK_PATH, "network") \
    X(FB_NVLINK_PATH, "nvlink") X(FB_PCIE_PATH, "pcie") \
    X(FB_SAME_SWITCH_PATH, "same-switch") X(FB_CROSS_SWITCH_PATH, "cross-switch")
/* clang-format on */
typedef enum fb_path_kind { FB_ENUM(FB_PATH_KINDS) } fb_path_kind;

static inline fb_word fb_path_name(int kind)
{
    fb_word name;
    FB_SET_TEXT(name.text, fb_choice_name(FB_CHOICES(FB_PATH_KINDS), kind).text);
    return name;
}

/* The ends are "host", "gpu3", "all" or, across the network, "node1/gpu3". `nvlink` and `pcie` are
 * parts of `peer`, and only a run's `gpu_pairs` tell them apart. The last two kinds are of links.
 */
fb_path_kind fb_kind_of_path(const char *src, const char *dst);
/* What a run's `gpu_pairs` say of two GPUs, in either order; or NULL. */
const json_t *fb_find_gpu_pair(const json_t *run, const char *a, const char *b);

/* "PCIe 5 x16 of 5 x16, 18 of 18 NVLinks up, no new errors". The caller frees it. */
char *fb_gpu_health_text(const json_t *gpu);
