#include "fabric/suspects.h"

#include "base/alloc.h"
#include "stats/random.h"
#include "stats/summary.h"

static int worst_first(const void *a, const void *b)
{
    return FB_ORDER(((const fb_suspect *)b)->cost, ((const fb_suspect *)a)->cost);
}

static void keep_worst(fb_suspects *suspects)
{
    fb_sort(suspects->worst, suspects->count, sizeof *suspects->worst, worst_first);
    suspects->count = FB_MIN(suspects->count, suspects->most);
}

void fb_suspects_add(fb_suspects *suspects, fb_suspect link)
{
    uint64_t place = suspects->seen < FB_FLEET_SAMPLE
                         ? suspects->seen
                         : fb_random(&suspects->random) % (suspects->seen + 1);
    suspects->seen++;
    if (place < FB_FLEET_SAMPLE)
        suspects->sample[place] = link.cost;
    if (!suspects->worst)
        suspects->worst = fb_alloc(2 * suspects->most, sizeof link);
    suspects->worst[suspects->count++] = link;
    if (suspects->count == 2 * suspects->most)
        keep_worst(suspects);
}

void fb_suspects_settle(fb_suspects *suspects)
{
    suspects->limit =
        suspects->slack * fb_median(suspects->sample, FB_MIN(suspects->seen, FB_FLEET_SAMPLE));
    keep_worst(suspects);
    while (suspects->count && suspects->worst[suspects->count - 1].cost <= suspects->limit)
        suspects->count--;
}
