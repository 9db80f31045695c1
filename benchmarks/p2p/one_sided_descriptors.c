#include "catalog/families.h"
#include "catalog/osu_header.h"

static fb_status settle(fb_settings *s, int window_kind, int sync, fb_error *error)
{
    if (s->window_kind == FB_WIN_ALLOCATE && fb_uses_cuda(s) && !s->memory_optional)
        return fb_fail(error, FB_USAGE,
                       "-w allocate gives host memory; use -w create for CUDA buffers");
    if (s->window_kind == FB_UNSET)
        s->window_kind = window_kind;
    if (s->sync == FB_UNSET)
        s->sync = s->always_flushes ? FB_FLUSH : sync;
    return FB_OK;
}

static fb_status resolve(fb_settings *s, fb_error *error)
{
    return settle(s, FB_WIN_ALLOCATE, FB_FLUSH, error);
}

static fb_status resolve_get_accumulate(fb_settings *s, fb_error *error)
{
    s->osu_omits_datatype = s->elements == 1U << FB_CHAR;
    return settle(s, FB_WIN_CREATE, FB_LOCK, error);
}

static fb_status resolve_two_way(fb_settings *s, fb_error *error)
{
    FB_TRY(settle(s, FB_WIN_ALLOCATE, FB_PSCW, error));
    if (s->sync < FB_PSCW && !s->always_flushes)
        return fb_fail(error, FB_USAGE, "%s takes only -s pscw or -s fence", s->benchmark->name);
    return FB_OK;
}

static fb_status resolve_atomic(fb_settings *s, fb_error *error)
{
    if (s->elements & ~s->atomic_elements)
        return fb_fail(error, FB_USAGE, "UCP's atomics take only -T mpi_int or -T mpi_long");
    return resolve(s, error);
}

static fb_status resolve_swap(fb_settings *s, fb_error *error)
{
    unsigned integers = s->elements & ~(1U << FB_FLOAT | 1U << FB_DOUBLE);
    if (!integers)
        return fb_fail(error, FB_USAGE,
                       "compare-and-swap takes only integer types, such as -T mpi_int");
    if (integers != s->elements)
        fb_strings_add(&s->warnings,
                       "compare-and-swap takes only integer types; the others are left out");
    s->elements = integers;
    return resolve_atomic(s, error);
}

static const char *place_name(fb_memory_kind kind)
{
    return kind == FB_CUDA_MANAGED ? "MANAGED (M)" : fb_on_device(kind) ? "DEVICE (D)" : "HOST (H)";
}

static void header(fb_text *out, const fb_settings *s, FB_UNUSED int ranks)
{
    static const char *const windows[] = {"allocate", "create", "create_dynamic"};
    static const char *const modes[] = {
        "flush", "flush_local", "lock/unlock", "lock_all/unlock_all", "post/start/complete/wait",
        "fence"};
    fb_osu_title(out, s);
    fb_text_add(out, "# Window creation: MPI_Win_%s\n# Synchronization: MPI_Win_%s\n",
                windows[s->window_kind], modes[s->sync]);
    if (fb_uses_cuda(s))
        fb_text_add(out, "# Rank 0 Memory on %s and Rank 1 Memory on %s\n",
                    place_name(s->memory[0]), place_name(s->memory[1]));
}

#define ONE_SIDED(groups) \
    FB_POINT_TO_POINT, .family = "one-sided", .osu_folder = "one-sided", .osu_header = header, \
                       .columns.one_sided = true, .resolve = resolve, \
                       .options = FB_USUAL_OPTIONS ",type,one-sided" groups
#define LATENCY ONE_SIDED(",progress,blocks"), FB_LATENCY
#define BANDWIDTH ONE_SIDED(",progress,blocks,window"), FB_BANDWIDTH
#define ACCUMULATE ONE_SIDED(""), FB_LATENCY, .reduces = true
#define ATOMIC ONE_SIDED(",progress"), FB_LATENCY, .sizes.kind = FB_ONE_ELEMENT

FB_BENCHMARK(put_latency, "MPI_Put Latency", LATENCY);
FB_BENCHMARK(put_bw, "MPI_Put Bandwidth", BANDWIDTH);
FB_BENCHMARK(put_bibw, "MPI_Put Bi-directional Bandwidth", BANDWIDTH, .two_way = true,
             .resolve = resolve_two_way);
FB_BENCHMARK(get_latency, "MPI_Get latency", LATENCY);
FB_BENCHMARK(get_bw, "MPI_Get Bandwidth", BANDWIDTH);
FB_BENCHMARK(acc_latency, "MPI_Accumulate latency", ACCUMULATE);
FB_BENCHMARK(get_acc_latency, "MPI_Get_accumulate latency", ACCUMULATE,
             .resolve = resolve_get_accumulate);
FB_BENCHMARK(fop_latency, "MPI_Fetch_and_op latency", ATOMIC, .reduces = true,
             .resolve = resolve_atomic);
FB_BENCHMARK(cas_latency, "MPI_Compare_and_swap latency", ATOMIC, .resolve = resolve_swap);
