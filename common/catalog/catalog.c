#include "catalog/catalog.h"

#include "catalog/nccl_programs.h"

#include <limits.h>
#include <string.h>
#include <strings.h>

const fb_rank_rule fb_one_rank = {"1", 1, 1, false}, fb_one_pair = {"2", 2, 2, true},
                   fb_pair_or_self = {"2 (1 on self)", 1, 2, true},
                   fb_pairs = {"2, 4, 6, ...", 2, INT_MAX, true},
                   fb_two_or_more = {"2 or more", 2, INT_MAX, false},
                   fb_any_ranks = {"any", 1, INT_MAX, false};

const fb_benchmark *const fb_benchmarks[] = {
#define BENCHMARK(name) &fb_##name,
#define CUDA_BENCHMARK BENCHMARK
#include "catalog/benchmarks.def"
    NULL};

fb_status fb_find_benchmark(const char *name, const fb_benchmark **benchmark, fb_error *error)
{
    const char *bare = name + (fb_starts_with(name, "fb_")    ? 3
                               : fb_starts_with(name, "osu_") ? 4
                                                              : 0);
    for (const fb_benchmark *const *b = fb_benchmarks; *b; b++) {
        if (!strcasecmp(bare, (*b)->name)) {
            *benchmark = *b;
            return FB_OK;
        }
    }
    if (fb_find_nccl_program(name))
        return fb_fail(error, FB_USAGE, "here %s is named %s, with --api nccl", name,
                       fb_find_nccl_program(name)->benchmark->name);
    FB_AUTO(fb_text) names = {0};
    for (const fb_benchmark *const *b = fb_benchmarks; *b; b++)
        fb_text_join(&names, "|", "%s", (*b)->name);
    return fb_fail(error, FB_USAGE, "there is no benchmark '%s' ('fabricbench list' shows them)%s",
                   name, fb_suggest(bare, names.data).text);
}

static bool matches(const char *wanted, const char *text)
{
    return !wanted || !strcmp(wanted, text);
}

const fb_metric *fb_find_metric(const char *benchmark, const char *name, const char *unit)
{
    for (const fb_benchmark *const *b = fb_benchmarks; *b; b++)
        for (const fb_metric *const *m = (*b)->metrics; *m && matches(benchmark, (*b)->name); m++)
            if (matches(name, (*m)->name) && matches(unit, (*m)->unit))
                return *m;
    return NULL;
}

fb_status fb_check_ranks(const fb_benchmark *benchmark, int ranks, fb_error *error)
{
    const fb_rank_rule *rule = benchmark->ranks;
    if (ranks >= rule->fewest && ranks <= rule->most && !(rule->paired && ranks > 1 && ranks % 2))
        return FB_OK;
    return fb_fail(error, FB_USAGE,
                   "%s cannot run on %d rank%s; start it with mpirun -np N, where N is %s",
                   benchmark->name, ranks, ranks == 1 ? "" : "s", rule->text);
}
