/* The two-sided benchmarks. */
#include "catalog/families.h"
#include "catalog/osu_header.h"

static void threads_header(fb_text *out, const fb_settings *s, FB_UNUSED int ranks)
{
    fb_text_add(out, "# Number of Sender threads: %d \n# Number of Receiver threads: %d\n\n",
                (int)s->threads[0], (int)s->threads[1]);
    fb_osu_title(out, s);
}

static void processes_header(fb_text *out, const fb_settings *s, FB_UNUSED int ranks)
{
    fb_text_add(out,
                "# Number of forked processes in sender: %d\n"
                "# Number of forked processes in receiver: %d\n\n",
                (int)s->processes[0], (int)s->processes[1]);
    fb_osu_title(out, s);
}

static void pairs_header(fb_text *out, const fb_settings *s, int ranks)
{
    fb_osu_title(out, s);
    fb_text_add(out, "# [ pairs: %d ] ", fb_pair_count(s, ranks));
    fb_text_add(out, s->vary_window ? "[ window size: varied ]\n" : "[ window size: %d ]\n",
                (int)s->window);
}

#define OPTIONS FB_P2P_OPTIONS ",reuse"
#define LATENCY FB_POINT_TO_POINT, FB_LATENCY, .osu_folder = "pt2pt"
#define BANDWIDTH \
    FB_POINT_TO_POINT, FB_BANDWIDTH, .osu_folder = "pt2pt", .options = OPTIONS ",window"
#define ALSO_ON_SELF(more) \
    .ranks = &fb_pair_or_self, .options = OPTIONS ",progress,nccl,blocks,wait" more
/* A persistent request is bound to its buffer. */
#define PERSISTENT(more) .osu_folder = "pt2pt/persistent", .options = FB_P2P_OPTIONS more
#define FAN \
    BANDWIDTH, .ranks = &fb_two_or_more, .sizes.blocks = FB_BLOCK_PER_RANK, .one_link = true, \
               .osu_folder = "congestion"

FB_BENCHMARK(latency, "Latency", LATENCY, ALSO_ON_SELF(""));
FB_BENCHMARK(bw, "Bandwidth", BANDWIDTH, ALSO_ON_SELF(",window"));
FB_BENCHMARK(bibw, "Bi-Directional Bandwidth", BANDWIDTH, ALSO_ON_SELF(",window"), .two_way = true);
FB_BENCHMARK(mbw_mr, "Multiple Bandwidth / Message Rate", BANDWIDTH, .ranks = &fb_pairs,
             FB_METRICS(&fb_bandwidth_metric, &fb_message_rate_metric),
             .options = OPTIONS ",progress,nccl,blocks,window,pairs,rate",
             .osu_header = pairs_header);
FB_BENCHMARK(multi_lat, "Multi Latency", LATENCY, .ranks = &fb_pairs,
             .options = OPTIONS ",nccl,pairs");
FB_BENCHMARK(latency_mt, "Multi-threaded Latency", LATENCY, .own_launch = true,
             .options = FB_USUAL_OPTIONS ",type,ddt,buffers,progress,threads",
             .osu_header = threads_header);
FB_BENCHMARK(latency_mp, "Multi-process Latency", LATENCY, .options = OPTIONS ",processes",
             .osu_header = processes_header);
FB_BENCHMARK(latency_persistent, "Latency Persistent", LATENCY, PERSISTENT(""));
FB_BENCHMARK(bw_persistent, "Bandwidth Persistent", BANDWIDTH, PERSISTENT(",window"));
FB_BENCHMARK(bibw_persistent, "Bi-Directional Bandwidth Persistent", BANDWIDTH,
             PERSISTENT(",window"), .two_way = true);
FB_BENCHMARK(partitioned_latency, "Partitioned Latency", LATENCY, .sizes.never_empty = true,
             .options = FB_USUAL_OPTIONS ",type,buffers,messages,partitions");
FB_BENCHMARK(bw_fan_in, "Bandwidth", FAN);
FB_BENCHMARK(bw_fan_out, "Bandwidth", FAN);
