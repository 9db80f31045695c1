/* What the figures of links, held against their bound, show of the fabric's parts. */
#pragma once

#include "judge/accept/figures.h"

/* How often a sound cluster may be refused for links that were disturbed at random. */
#define FB_FALSE_ALARM_RATE 0.001
/* What is assumed before any link is seen: 2% are disturbed, with the weight of ten links. */
#define FB_PRIOR_UNSTABLE 0.2
#define FB_PRIOR_STEADY 10.0

typedef struct fb_part_tally {
    uint32_t good, poor; /* figures that crossed it; one that may have collided is neither */
    float best;          /* the least excess of any */
    float poor_excess;   /* the sum over the poor ones */
    bool has_good_night; /* of a figure that fell short on another occasion */
} fb_part_tally;

struct fb_proof {
    fb_part_tally *parts;
    double disturbed; /* the share of attempts that miss the bound for no lasting reason */
    bool quiet;       /* the pairs of a round were not in each other's way */
    double rescued;   /* the greatest excess under load of a link that then passed alone; or 0 */
};

typedef enum fb_standing {
    FB_MEETS,
    FB_EXCUSED,  /* it was slow beside others, and they explain that */
    FB_UNPROVEN, /* it was slow beside others, and nothing says why */
    FB_POOR
} fb_standing;

/* Gives figures of links their proof, unless they have one. */
void fb_prove_parts(fb_figures *figures);
/* Any figure's. One of a link that misses the bound needs the proof. */
fb_standing fb_standing_of_figure(const fb_figures *figures, const fb_figure *figure);

/* The hidden routes that were crossed, and never at full rate. */
size_t fb_count_unseen_routes(const fb_figures *figures);
/* A round trip crosses the parts of both ways. Returns how many paths it has set, of two. */
int fb_paths_of(const fb_figures *figures, fb_link_ends ends, fb_fabric_path *paths);
/* Whether it was crossed slowly with nothing else in the way, and never seen to be better. */
bool fb_is_refuted(const fb_figures *figures, int part);
