#include "catalog/families.h"
#include "noise/detours.h"

static const fb_option options[] = {
    {"threshold", 0, "TIME", "The shortest detour that counts (1us).", fb_read_seconds,
     FB_OWN(FB_THRESHOLD_OPTION), .initial = "1us",
     FB_PARAMETER(.usual = "1us",
                  FB_OTHER_CASE("threshold", "for detours of another length than 1us and more"))},
    {"cores", 0, "LIST",
     "Only these processors, such as 2-63. By default, all that the job may use.", fb_read_string,
     FB_OWN(FB_CORES_OPTION), FB_PARAMETER(FB_OTHER_CASE("cores", "from only some of the cores"))},
    {0},
};

static fb_status check_times(fb_settings *s, fb_error *error)
{
    double threshold = s->own[FB_THRESHOLD_OPTION].real;
    if (threshold <= 0 || s->duration < 100 * threshold)
        return fb_fail(error, FB_USAGE,
                       "--threshold must be above 0, and --duration at least 100 times as long; "
                       "give units, as in 5us and 10s");
    return FB_OK;
}

FB_BENCHMARK(noise, "Detours on Every Core", .family = "noise", .ranks = &fb_any_ranks,
             .sizes.kind = FB_WITHOUT_SIZE, .options = "transport,noise", .own_options = options,
             .resolve = check_times, .own_launch = true, .whole_fabric = true,
             .columns = {.mixed = true, .wide = true, .cores = true, .osu_layout = FB_NO_OSU_TABLE},
             FB_METRICS(FB_METRIC("time_lost", "%", "lost"), FB_METRIC("usual_loss", "%", "usual"),
                        FB_METRIC("detour_rate", "Hz", "rate"), FB_METRIC("detour", "us", "mean"),
                        FB_METRIC("longest_detour", "us", "longest"),
                        &(const fb_metric){"period", "us", .higher_is_better = true},
                        FB_METRIC("periodic_detour", "us", "length")));
