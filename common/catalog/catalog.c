#include "catalog/catalog.h"

#include "base/alloc.h"
#include "base/text.h"

#include <string.h>
#include <strings.h>

const fb_benchmark fb_benchmarks[] = {
#define BENCHMARK(name, pattern, traits, title) {#name, traits, title},
#include "catalog/benchmarks.def"
#undef BENCHMARK
};
const size_t fb_benchmark_count = FB_COUNT(fb_benchmarks);

fb_status fb_find_benchmark(const char *name, const fb_benchmark **benchmark, fb_error *error)
{
    const char *bare = name + (fb_starts_with(name, "fb_")    ? 3
                               : fb_starts_with(name, "osu_") ? 4
                                                              : 0);
    for (size_t i = 0; i < fb_benchmark_count; i++) {
        if (!strcasecmp(bare, fb_benchmarks[i].name)) {
            *benchmark = &fb_benchmarks[i];
            return FB_OK;
        }
    }
    fb_text names = {0};
    for (size_t i = 0; i < fb_benchmark_count; i++)
        fb_text_join(&names, "|", "%s", fb_benchmarks[i].name);
    fb_hint hint = fb_suggest(bare, fb_text_get(&names));
    fb_text_free(&names);
    return fb_fail(error, FB_USAGE, "there is no benchmark '%s' ('fabricbench list' shows them)%s",
                   name, hint.text);
}

bool fb_in_osu(const fb_benchmark *benchmark)
{
    return !fb_is(benchmark, FB_GPU | FB_FABRIC);
}

const char *fb_family_name(const fb_benchmark *benchmark)
{
    static const char *const names[] = {"point-to-point", "one-sided", "collective",
                                        "start-up",       "gpu",       "fabric"};
    return names[__builtin_ctz(benchmark->traits)];
}

const char *fb_osu_folder(const fb_benchmark *benchmark)
{
    if (fb_is(benchmark, FB_FAN))
        return "congestion";
    if (fb_is(benchmark, FB_P2P))
        return fb_is(benchmark, FB_PERSISTENT) ? "pt2pt/persistent" : "pt2pt";
    return fb_is(benchmark, FB_STARTUP) ? "startup" : fb_family_name(benchmark);
}

bool fb_is_single_pair(const fb_benchmark *benchmark)
{
    return fb_is(benchmark, FB_P2P | FB_ONE_SIDED | FB_GPU) &&
           !fb_is(benchmark, FB_PAIRS | FB_FAN | FB_ALONE);
}

const char *fb_rank_rule(const fb_benchmark *benchmark)
{
    if (fb_is_single_pair(benchmark))
        return fb_is(benchmark, FB_SELF) ? "2 (1 on self)" : "2";
    if (fb_is(benchmark, FB_PAIRS))
        return "2, 4, 6, ...";
    if (fb_is(benchmark, FB_ALONE))
        return "1";
    return fb_is(benchmark, FB_FAN | FB_FABRIC) ? "2 or more" : "any";
}

fb_status fb_check_ranks(const fb_benchmark *benchmark, int ranks, fb_error *error)
{
    bool fits = true;
    if (fb_is_single_pair(benchmark))
        fits = ranks == 2 || (ranks == 1 && fb_is(benchmark, FB_SELF));
    else if (fb_is(benchmark, FB_PAIRS))
        fits = ranks % 2 == 0;
    else if (fb_is(benchmark, FB_ALONE))
        fits = ranks == 1;
    else if (fb_is(benchmark, FB_FAN | FB_FABRIC))
        fits = ranks >= 2;
    if (fits)
        return FB_OK;
    return fb_fail(error, FB_USAGE,
                   "%s cannot run on %d rank%s; start it with mpirun -np N, where N is %s",
                   benchmark->name, ranks, ranks == 1 ? "" : "s", fb_rank_rule(benchmark));
}
