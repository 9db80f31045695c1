#include "catalog/present.h"

#include "base/version.h"

#include <string.h>

void fb_print_benchmark_help(const fb_settings *settings, const char *program, FILE *out)
{
    const fb_benchmark *benchmark = settings->benchmark;
    bool places = fb_is(benchmark, FB_P2P | FB_ONE_SIDED | FB_STREAM);
    fprintf(out, "usage: mpirun -np RANKS %s [OPTION]...%s\n\n%s. RANKS: %s.\n", program,
            places ? " [SRC DST]" : "", benchmark->title, fb_rank_rule(benchmark));
    if (places)
        fputs("SRC and DST place the two sides' buffers: H (host), D (device) or M (managed).\n",
              out);
    fputc('\n', out);
    fb_options_help(fb_benchmark_options, benchmark->traits, out);
    fputs("\nExit status: 0 ok, 2 bad usage, 3 transport or device unavailable, 4 corrupt data,\n5 "
          "no progress, 6 MPI, UCX, CUDA or I/O error.\n",
          out);
}

void fb_osu_title(fb_text *out, const fb_benchmark *benchmark, const char *accelerator)
{
    const char *title = benchmark->title;
    int call = fb_is(benchmark, FB_ONE_SIDED) ? (int)strcspn(title, " ") : 0;
    if (call)
        fb_text_add(out, "# OSU %.*s%s%s Test v7.4\n", call, title, accelerator, title + call);
    else
        fb_text_add(out, "# OSU MPI%s %s Test v7.4\n", accelerator, title);
}

void fb_print_benchmark_version(const fb_settings *settings, FILE *out)
{
    fb_text title = {0};
    if (settings->osu_name)
        fb_osu_title(&title, settings->benchmark, "");
    fprintf(out, "%s%sfabricbench %s\n", fb_text_get(&title), settings->osu_name ? "# " : "",
            FB_VERSION);
    fb_text_free(&title);
}

static void add_one_sided_lines(fb_text *out, const fb_settings *s)
{
    static const char *const windows[] = {"allocate", "create", "create_dynamic"};
    static const char *const modes[] = {
        "flush", "flush_local", "lock/unlock", "lock_all/unlock_all", "post/start/complete/wait",
        "fence"};
    const char *places[2];
    fb_text_add(out, "# Window creation: MPI_Win_%s\n# Synchronization: MPI_Win_%s\n",
                windows[s->window_kind], modes[s->sync]);
    for (int side = 0; side < 2; side++)
        places[side] = s->memory[side] == FB_CUDA_MANAGED ? "MANAGED (M)"
                       : fb_on_device(s->memory[side])    ? "DEVICE (D)"
                                                          : "HOST (H)";
    if (fb_uses_cuda(s))
        fb_text_add(out, "# Rank 0 Memory on %s and Rank 1 Memory on %s\n", places[0], places[1]);
}

static void add_preamble(fb_text *out, const fb_settings *s, int ranks)
{
    int senders = (int)s->helpers[0], receivers = (int)s->helpers[1];
    if (fb_has(s, FB_THREADS))
        fb_text_add(out, "# Number of Sender threads: %d \n# Number of Receiver threads: %d\n",
                    senders, receivers);
    if (fb_has(s, FB_FORKS))
        fb_text_add(out,
                    "# Number of forked processes in sender: %d\n# Number of forked processes in "
                    "receiver: %d\n",
                    senders, receivers);
    if (!fb_has(s, FB_ONE_SIDED | FB_RATE | FB_STARTUP))
        fb_text_add(out, "\n");
    fb_osu_title(out, s->benchmark, fb_uses_cuda(s) ? "-CUDA" : "");
    if (fb_has(s, FB_NONBLOCKING))
        fb_text_add(out, "# Overall = Coll. Init + Compute + MPI_Test + MPI_Wait\n\n");
    if (fb_has(s, FB_ONE_SIDED))
        add_one_sided_lines(out, s);
    if (fb_has(s, FB_RATE) && s->vary_window)
        fb_text_add(out, "# [ pairs: %d ] [ window size: varied ]\n", fb_pair_count(s, ranks));
    else if (fb_has(s, FB_RATE))
        fb_text_add(out, "# [ pairs: %d ] [ window size: %d ]\n", fb_pair_count(s, ranks),
                    (int)s->window);
}

fb_style fb_style_for(const fb_settings *s, fb_variant variant, int ranks)
{
    const char *name = s->benchmark->name;
    fb_style style = {
        .format = s->format,
        .bandwidth = fb_has(s, FB_BANDWIDTH),
        .sizeless = fb_has(s, FB_SIZELESS),
        .collective = fb_has(s, FB_COLLECTIVE | FB_STARTUP),
        .overlap = fb_has(s, FB_NONBLOCKING),
        .one_sided = fb_has(s, FB_ONE_SIDED),
        .rate = fb_has(s, FB_RATE) && s->print_rate,
        .links = fb_has(s, FB_LINKS),
        .mixed = fb_has(s, FB_LINKS) || (fb_has(s, FB_FABRIC) && !fb_has(s, FB_BANDWIDTH)),
        .pairs_heading = fb_has(s, FB_RATE),
        .full = s->full || fb_has(s, FB_STARTUP),
        .validation = s->full_validation,
        .transmit_size = s->shape.kind != FB_PLAIN,
        .tail_count = s->tail_count,
        .shape = s->vary_window ? FB_WINDOW_MATRIX : FB_ROWS,
    };
    fb_text preamble = {0};
    memcpy(style.tails, s->tails, sizeof style.tails);
    if (fb_has(s, FB_STARTUP))
        style.shape = !strcmp(name, "init") ? FB_INIT_LINE : FB_HELLO_LINE;
    if (!style.sizeless && (strcmp(name, "get_acc_latency") != 0 || s->elements != 1U << FB_CHAR))
        FB_SET_TEXT(style.datatype, fb_element_name(variant.element));
    add_preamble(&preamble, s, ranks);
    FB_SET_TEXT(style.preamble, fb_text_get(&preamble));
    fb_text_free(&preamble);
    return style;
}

static void put_memory(json_t *params, const fb_settings *s)
{
    static const char *const kinds = "cuda|cuda-async|cuda-vmm|cuda-managed|cuda-pinned|host";
    fb_text text = {0};
    for (int side = 0; side < 1 + (s->memory[0] != s->memory[1]); side++)
        fb_text_join(&text, " to ", "%s", fb_choice_name(kinds, (int)s->memory[side]).text);
    fb_json_put(params, "memory", text.data);
    fb_json_put(params, "gpu", s->gpus);
    if (fb_has(s, FB_COPIES))
        fb_json_put(params, "engine", fb_choice_name(FB_ENGINES, s->engine).text);
    fb_text_free(&text);
}

static void put_pattern(json_t *params, const fb_settings *s, int ranks)
{
    if (fb_has(s, FB_PAIRS))
        fb_json_put_count(params, "pairs", fb_pair_count(s, ranks));
    if (fb_has(s, FB_THREADS | FB_FORKS))
        json_object_set_new(params, fb_has(s, FB_THREADS) ? "threads" : "processes",
                            json_sprintf("%d:%d", (int)s->helpers[0], (int)s->helpers[1]));
    if (fb_has(s, FB_PARTITIONED))
        fb_json_put_count(params, "partitions", s->partitions);
    if (fb_has(s, FB_ONE_SIDED)) {
        fb_json_put(params, "window_kind", fb_choice_name(FB_WINDOW_KINDS, s->window_kind).text);
        fb_json_put(params, "sync", fb_choice_name(FB_SYNC_MODES, s->sync).text);
    }
    if (fb_has(s, FB_ROOTED))
        json_object_set_new(params, "root",
                            s->root == FB_ROTATE ? json_string("rotate") : json_integer(s->root));
    if (fb_has(s, FB_NONBLOCKING))
        fb_json_put_count(params, "test_calls", s->test_calls);
    if (fb_has(s, FB_NEIGHBORS))
        fb_json_put(params, "topology", s->topology.name);
}

json_t *fb_params_for(const fb_settings *s, fb_variant variant, int ranks)
{
    json_t *params = json_object();
    if (!fb_has(s, FB_SIZELESS)) {
        fb_json_put(params, "datatype", fb_element_name(variant.element));
        put_memory(params, s);
    }
    if (fb_has(s, FB_BANDWIDTH))
        fb_json_put_count(params, "window", variant.window);
    put_pattern(params, s, ranks);
    fb_json_put(params, "ddt", s->shape.name);
    fb_json_put(params, "buffers", s->buffers == FB_MULTIPLE ? "multiple" : NULL);
    fb_json_put(params, "device", s->device);
    fb_json_put(params, "messages", s->messages == FB_ACTIVE ? "am" : NULL);
    fb_json_put(params, "workers", s->workers == FB_WORKER_SHARED ? "shared" : NULL);
    fb_json_put_flag(params, "progress_thread", s->progress_thread);
    fb_json_put_flag(params, "in_place", s->in_place);
    fb_json_put_flag(params, "session", s->session);
    fb_json_put_flag(params, "serial", s->serial);
    if (s->rounds != FB_UNSET)
        fb_json_put_count(params, "rounds", s->rounds);
    if (s->duration > 0)
        fb_json_put_real(params, "duration", s->duration);
    if (fb_has(s, FB_FABRIC))
        fb_json_put_count(params, "seed", s->seed);
    return params;
}
