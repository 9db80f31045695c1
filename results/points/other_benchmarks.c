#include "results/points/other_benchmarks.h"

#include "records/profile.h"

#include <strings.h>

/* clang-format off */
#define TIME(id) {.name = #id, FB_METRICS(&fb_latency_metric)}
#define RATE(id) {.name = #id, FB_METRICS(&fb_bandwidth_metric)}
#define BOTH(id) {.name = #id, FB_METRICS(&fb_latency_metric, &fb_bandwidth_metric)}

static const fb_benchmark others[] = {
    {.name = "profile", FB_METRICS(&fb_wall_time_metric, &fb_mpi_time_metric)},
    {.name = "command", FB_METRICS(&fb_wall_time_metric, &fb_figure_metric, &fb_score_metric)},
    BOTH(sendrecv), BOTH(exchange), BOTH(pingping), BOTH(pingpongspecificsource),
    BOTH(pingpingspecificsource), BOTH(pingponganysource), BOTH(pingpinganysource),
    BOTH(unidir_put), BOTH(unidir_get), BOTH(bidir_put), BOTH(bidir_get), BOTH(one_put_all),
    BOTH(one_get_all), BOTH(all_put_all), BOTH(all_get_all), BOTH(put_local), BOTH(get_local),
    BOTH(put_all_local), BOTH(get_all_local), BOTH(exchange_put), BOTH(exchange_get),
    BOTH(pingpongmt), BOTH(pingpingmt), BOTH(sendrecvmt), BOTH(exchangemt),
    TIME(reduce_local), TIME(window), TIME(accumulate), TIME(get_accumulate),
    TIME(fetch_and_op), TIME(compare_and_swap), TIME(truly_passive_put), TIME(swap_latency),
    TIME(add_latency), TIME(allreducemt), TIME(barriermt), TIME(bcastmt), TIME(reducemt),
    TIME(iallgather_pure), TIME(iallgatherv_pure), TIME(iallreduce_pure), TIME(ialltoall_pure),
    TIME(ialltoallv_pure), TIME(ibarrier_pure), TIME(ibcast_pure), TIME(igather_pure),
    TIME(igatherv_pure), TIME(ireduce_pure), TIME(ireduce_scatter_pure), TIME(iscatter_pure),
    TIME(iscatterv_pure),
    RATE(biband), RATE(bibandmt), RATE(unibandmt), RATE(get_bibw), RATE(cas_bw), RATE(cas_bibw),
    RATE(fop_bw), RATE(fop_bibw), RATE(add_bw),
};
/* clang-format on */

const fb_benchmark *fb_other_benchmark(const char *name)
{
    for (size_t i = 0; name && i < FB_COUNT(others); i++)
        if (!strcasecmp(name, others[i].name))
            return &others[i];
    return NULL;
}

fb_status fb_find_result_benchmark(const char *name, const fb_benchmark **benchmark,
                                   fb_error *error)
{
    *benchmark = fb_other_benchmark(name);
    return *benchmark ? FB_OK : fb_find_benchmark(name, benchmark, error);
}
