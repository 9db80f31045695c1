/* Start-up, and the tests of the whole fabric. */
#include "catalog/families.h"
#include "catalog/osu_header.h"

static fb_status time_once(fb_settings *s, FB_UNUSED fb_error *error)
{
    s->iterations = 1;
    s->warmup = 0;
    s->full = true;
    return FB_OK;
}

static void title_alone(fb_text *out, const fb_settings *s, FB_UNUSED int ranks)
{
    fb_osu_title(out, s);
}

#define STARTUP \
    FB_COLLECTIVE, .family = "start-up", .osu_folder = "startup", .osu_header = title_alone, \
                   .sizes.kind = FB_WITHOUT_SIZE, .options = "transport", .places = FB_NO_PLACES, \
                   .resolve = time_once, .own_launch = true
FB_BENCHMARK(init, "Init", STARTUP, .columns.osu_layout = FB_INIT_LINE);
FB_BENCHMARK(hello, "Hello World", STARTUP, .columns.osu_layout = FB_HELLO_LINE);

#define FABRIC(size, groups) \
    .family = "fabric", .ranks = &fb_two_or_more, .sizes.min = (size), .sizes.max = (size), \
    .options = FB_USUAL_OPTIONS ",seed" groups, .places = FB_LIKE_PLACES, .own_launch = true, \
    .whole_fabric = true, .columns.osu_layout = FB_NO_OSU_TABLE
#define TIME(name) FB_METRIC(name, "us", NULL)
#define IMPACT(name) FB_METRIC(name, "x", NULL)

static fb_status check_cover(fb_settings *s, fb_error *error)
{
    if (s->cover == FB_COVER_CABLES && s->rounds != FB_UNSET)
        return fb_fail(error, FB_USAGE,
                       "--cover cables chooses its own rounds; leave out --rounds");
    return FB_OK;
}

FB_BENCHMARK(links, "Latency and Bandwidth of Every Link", FABRIC(FB_MIB, ",window,links,nccl"),
             FB_BANDWIDTH, FB_METRICS(&fb_bandwidth_metric, &fb_latency_metric), .window = 8,
             .columns.links = true, .columns.mixed = true, .one_link = true,
             .resolve = check_cover);
FB_BENCHMARK(bisection, "Bisection Bandwidth over Random Pairings", FABRIC(FB_MIB, ",window"),
             FB_BANDWIDTH, .window = 8, .two_way = true);
/* congestion.c relies on this order: the times by load, then the impacts. */
FB_BENCHMARK(congestion, "Latency and Allreduce under Load", FABRIC(8, ""), .columns.mixed = true,
             FB_METRICS(&fb_latency_metric, TIME("allreduce"), TIME("latency_with_incast"),
                        TIME("allreduce_with_incast"), TIME("latency_with_alltoall"),
                        TIME("allreduce_with_alltoall"), IMPACT("latency_incast_impact"),
                        IMPACT("allreduce_incast_impact"), IMPACT("latency_alltoall_impact"),
                        IMPACT("allreduce_alltoall_impact")));
