#include "cli/mpi/perf_command.h"

#include "base/units.h"
#include "catalog/launcher.h"

#include <inttypes.h>
#include <stddef.h>
#include <string.h>

enum { ALL = -2, MOST_RUNS = 4096 };

typedef struct request {
    uint64_t first, last, step;
    int64_t factor, threads, gpus, iterations, warmup, aggregate, cycles, checks, blocking, graphs,
        average, timeout, root, ignored;
    int element, reduction;
    const char *operator_name;
    fb_strings passed; /* flags of our own */
    bool help;
} request;

/* nccl-tests reads only the first letter of a unit, so its 1MB is 1M. */
static fb_status read_size(const fb_option *option, const char *value, void *field, fb_error *error)
{
    size_t unit = strcspn(value, "KkMmGg");
    bool has_tail =
        value[unit] && (!strcasecmp(value + unit + 1, "B") || !strcasecmp(value + unit + 1, "iB"));
    FB_AUTO_FREE char *size = has_tail ? fb_format("%.*s", (int)unit + 1, value) : fb_copy(value);
    return fb_read_size(option, size, field, error);
}

static fb_status read_choice_or_all(const fb_option *option, const char *value, void *field,
                                    fb_error *error)
{
    if (strcasecmp(value, "all") != 0)
        return fb_read_choice(option, value, field, error);
    *(int *)field = ALL;
    return FB_OK;
}

static fb_status read_root(const fb_option *option, const char *value, void *field, fb_error *error)
{
    if (!fb_list_has("all,-1", value))
        return fb_read_count(option, value, field, error);
    *(int64_t *)field = ALL;
    return FB_OK;
}

static fb_status read_only_zero(FB_UNUSED const fb_option *option, const char *value,
                                FB_UNUSED void *field, fb_error *error)
{
    return strcmp(value, "0") ? fb_fail(error, FB_USAGE, "only 0 is supported; leave it out")
                              : FB_OK;
}

static fb_status refuse_json(FB_UNUSED const fb_option *option, FB_UNUSED const char *value,
                             FB_UNUSED void *field, fb_error *error)
{
    return fb_fail(error, FB_USAGE,
                   "nccl-tests' JSON is read but not written; --output FILE keeps the records");
}

static fb_status pass_on(const fb_option *option, const char *value, void *field,
                         FB_UNUSED fb_error *error)
{
    fb_strings_add(field, "--%s%s%s", option->name, value ? "=" : "", value ? value : "");
    return FB_OK;
}

#define AT(member) .offset = offsetof(request, member)
#define UNSUPPORTED(name, letter) \
    { \
        name, letter, "0", NULL, read_only_zero, .offset = 0 \
    }

static const fb_option options[] = {
    {"minbytes", 'b', "SIZE", "The first size (32M).", read_size, AT(first), .initial = "32M"},
    {"maxbytes", 'e', "SIZE", "The last size (32M).", read_size, AT(last), .initial = "32M"},
    {"stepbytes", 'i', "SIZE", "Add this from size to size (1M).", read_size, AT(step), 1,
     .initial = "1M"},
    {"stepfactor", 'f', "N", "Or multiply by this.", fb_read_count, AT(factor), 0, 1 << 20},
    {"ngpus", 'g', "N", "Without a launcher: start a rank on each of N GPUs.", fb_read_count,
     AT(gpus), 1, 1024, .initial = "1"},
    {"nthreads", 't', "N", "The same. It multiplies -g.", fb_read_count, AT(threads), 1, 1024,
     .initial = "1"},
    {"iters", 'n', "N", "Time exactly N iterations. By default the count adapts.", fb_read_count,
     AT(iterations), 1, INT32_MAX},
    {"warmup_iters", 'w', "N", "Warm up for exactly N. By default, until the time is steady.",
     fb_read_count, AT(warmup), 0, INT32_MAX},
    {"agg_iters", 'm', "N", "Calls in each group (1).", fb_read_count, AT(aggregate), 1, 1024,
     .initial = "1"},
    {"run_cycles", 'N', "N", "Go through the sizes N times (1).", fb_read_count, AT(cycles), 1,
     1000, .initial = "1"},
    {"check", 'c', "N", "Validate N iterations (1). Two or more always are.", fb_read_count,
     AT(checks), 0, 1000, .initial = "1"},
    {"datatype", 'd', FB_CHOICES(FB_ELEMENTS), "The type (float), or all.", read_choice_or_all,
     AT(element), .initial = "float"},
    {"op", 'o', FB_CHOICES(FB_OPERATORS), "The operator (sum), or all.", fb_read_string,
     AT(operator_name)},
    {"root", 'r', "RANK", "The root (0), or all.", read_root, AT(root), 0, INT32_MAX},
    {"blocking", 'z', "0|1|2|3", "Above 0: wait for each iteration, and time it on the host.",
     fb_read_count, AT(blocking), 0, 3},
    {"cudagraph", 'G', "N", "Above 0: launch the calls in CUDA graphs.", fb_read_count, AT(graphs),
     0, INT32_MAX},
    {"average", 'a', "0|1|2|3", "Show the time of rank 0, the mean (1), the least or the most.",
     fb_read_count, AT(average), 0, 3, .initial = "1"},
    {"timeout", 'T', "SECONDS", "Give up after this long without progress (120).", fb_read_count,
     AT(timeout), 0, INT32_MAX},
    {"parallel_init", 'p', "0|1", NULL, fb_read_count, AT(ignored), 0, 1},
    {"device_cta_count", 'V', "N", NULL, fb_read_count, AT(ignored), 0, INT32_MAX},
    {"output_file", 'J', "FILE", NULL, refuse_json, .offset = 0},
    UNSUPPORTED("stream_null", 'y'),
    UNSUPPORTED("report_cputime", 'C'),
    UNSUPPORTED("report_timestamps", 'S'),
    UNSUPPORTED("local_register", 'R'),
    UNSUPPORTED("cta_policy", 'x'),
    UNSUPPORTED("device_implementation", 'D'),
    UNSUPPORTED("memory", 'M'),
    UNSUPPORTED("unalign", 'u'),
    UNSUPPORTED("per_iter_timing", 'I'),
    UNSUPPORTED("per_iter_skip", 'K'),
    {"transport", 0, "LIST", "Measure over these transports, and prove it.", pass_on, AT(passed)},
    {"device", 0, "LIST|nearest", "Use these network devices.", pass_on, AT(passed)},
    {"gpu", 0, "LIST", "The GPU of each local rank.", pass_on, AT(passed)},
    {"groups", 0, "RULE", "As NCCL_TESTS_SPLIT, or node or rail.", pass_on, AT(passed)},
    {"format", 0, FB_CHOICES(FB_FORMATS),
     "What standard output shows. Here osu is nccl-tests' table.", pass_on, AT(passed)},
    {"output", 0, "FILE", "Append the records to FILE, as JSON Lines.", pass_on, AT(passed)},
    {"label", 0, "KEY=VALUE", "Tag the run.", pass_on, AT(passed)},
    {"no-probe", 0, NULL, "Skip the proof, and report the transport as unknown.", pass_on,
     AT(passed)},
    {"help", 'h', NULL, "Show this help.", fb_read_switch, AT(help)},
    {0},
};

void fb_print_perf_help(const fb_nccl_program *program)
{
    printf("usage: mpirun -np RANKS %s [OPTION]...\n\nfb_%s --api nccl, with the flags and the "
           "table of nccl-tests.\n\n",
           program->perf_name, program->benchmark->name);
    fb_options_help(options, NULL, stdout);
    puts("\nIt reads NCCL_TESTS_SPLIT, NCCL_TESTS_SPLIT_MASK, NCCL_TESTS_DEVICE and "
         "NCCL_TESTS_MIN_BW.");
}

static fb_status add_sizes(fb_strings *flags, const request *r, fb_error *error)
{
    FB_AUTO(fb_text) list = {0};
    size_t count = 0;
    if (r->first > r->last)
        return fb_fail(error, FB_USAGE, "-b is %s, above -e, which is %s; give both",
                       fb_size_word(r->first).text, fb_size_word(r->last).text);
    for (uint64_t size = r->first; size <= r->last;
         size = r->factor > 1 ? FB_MAX(size * (uint64_t)r->factor, 1) : size + r->step) {
        if (++count > FB_MAX_SIZES)
            return fb_fail(error, FB_USAGE, "that is more than %d sizes; add -f 2, or raise -i",
                           FB_MAX_SIZES);
        fb_text_join(&list, ",", "%" PRIu64, size);
    }
    fb_strings_add(flags, "--sizes=%s", list.data);
    return FB_OK;
}

/* "MOD 8", "%8", "AND 0x7" and so on. */
static fb_status add_groups(fb_strings *flags, fb_error *error)
{
    static const char *const spellings[][2] = {
        {"and", "&"}, {"or", "|"}, {"mod", "%"}, {"div", "/"}};
    const char *mask = getenv("NCCL_TESTS_SPLIT_MASK"), *split = getenv("NCCL_TESTS_SPLIT");
    if (!(mask && *mask) && !(split && *split))
        return FB_OK;
    FB_AUTO_FREE char *text = mask && *mask
                                  ? fb_format("&%s%s", strncasecmp(mask, "0x", 2) ? "0x" : "", mask)
                                  : fb_copy(split);
    char *rule = fb_trim(text), *end;
    for (size_t i = 0; i < 2 * FB_COUNT(spellings); i++) {
        const char *word = spellings[i / 2][i % 2];
        if (strncasecmp(rule, word, strlen(word)) != 0)
            continue;
        const char *number = fb_trim(rule + strlen(word));
        bool binary = !strncasecmp(number, "0b", 2);
        long operand = strtol(binary ? number + 2 : number, &end, binary ? 2 : 0);
        if (end == number || *end)
            break;
        /* Scripts give a mask of 0 for the whole job. */
        if (operand || i / 2)
            fb_strings_add(flags, "--groups=%s:%ld", spellings[i / 2][0], operand);
        return FB_OK;
    }
    return fb_fail(error, FB_USAGE, "%s: '%s' is not %s",
                   mask && *mask ? "NCCL_TESTS_SPLIT_MASK" : "NCCL_TESTS_SPLIT",
                   mask && *mask ? mask : split,
                   mask && *mask ? "a hexadecimal number"
                                 : "AND, OR, MOD or DIV and a number, such as 'MOD 8'");
}

/* Those that all its lines have. */
static fb_status add_shared_flags(fb_strings *flags, const request *r, fb_error *error)
{
    const char *gpu = getenv("NCCL_TESTS_DEVICE");
    fb_add_each_once(flags, "--api=nccl,--format=osu,--mem-limit=1024G");
    fb_strings_add(flags, "--enqueue=%s", r->blocking ? "wait" : r->graphs ? "graph" : "stream");
    fb_strings_add(flags, "--aggregate=%" PRId64, r->aggregate);
    fb_strings_add(flags, "--validation-warmup=%" PRId64, FB_MAX(r->checks - 2, 0));
    if (r->iterations)
        fb_strings_add(flags, "--iterations=%" PRId64, r->iterations);
    if (r->warmup != FB_UNSET)
        fb_strings_add(flags, "--warmup=%" PRId64, r->warmup);
    if (r->timeout)
        fb_strings_add(flags, "--timeout=%" PRId64, r->timeout);
    if (gpu && *gpu)
        fb_strings_add(flags, "--gpu=%s", gpu);
    FB_TRY(add_sizes(flags, r, error));
    FB_TRY(add_groups(flags, error));
    fb_strings_add_all(flags, &r->passed);
    return FB_OK;
}

static fb_status describe(fb_perf_command *command, fb_perf_style *style, const request *r,
                          fb_error *error)
{
    const char *least = getenv("NCCL_TESTS_MIN_BW");
    if (least && *least && !fb_parse_number(least, &style->least_bus_bandwidth))
        return fb_fail(error, FB_USAGE, "NCCL_TESTS_MIN_BW: '%s' is not a number of GB/s", least);
    /* A count that adapts shows as 0. */
    fb_text_add(&command->settings,
                "# nThread 1 nGpus 1 minBytes %" PRIu64 " maxBytes %" PRIu64 " step: %" PRIu64
                "(%s) warmup iters: %" PRId64 " iters: %" PRId64 " agg iters: %" PRId64
                " validation: %" PRId64 " graph: %" PRId64 " unalign: 0\n%s",
                r->first, r->last, r->factor > 1 ? (uint64_t)r->factor : r->step,
                r->factor > 1 ? "factor" : "bytes", FB_MAX(r->warmup, 0), r->iterations,
                r->aggregate, FB_MAX(r->checks, 1), r->blocking ? 0 : r->graphs,
                r->blocking ? "# Blocking Enabled: wait and barrier after each iteration\n" : "");
    style->settings = command->settings.data;
    style->average = (int)r->average;
    return FB_OK;
}

/* Both halves of the rows of one type, operator and root, each of which is FB_UNSET if there is
 * none. */
static void add_block(fb_perf_command *command, const fb_strings *shared, fb_perf_style style,
                      int element, int reduction, int root)
{
    static const char *const reductions[] = {"sum", "prod", "max", "min"};
    /* nccl-tests shows an operator for sendrecv too. */
    style.reduction = reduction != FB_UNSET               ? reductions[reduction]
                      : strstr(style.program, "sendrecv") ? "sum"
                                                          : "none";
    for (int half = 0; half < 2; half++) {
        fb_strings line = {0};
        size_t styles = command->count;
        fb_strings_add(&line, "%s", style.program);
        fb_strings_add_all(&line, shared);
        fb_strings_add(&line, "--type=%s", fb_choice_name(FB_CHOICES(FB_ELEMENTS), element).text);
        if (reduction != FB_UNSET)
            fb_strings_add(&line, "--op=%s", style.reduction);
        if (root != FB_UNSET)
            fb_strings_add(&line, "--root-rank=fixed:%d", root);
        style.right_half = half;
        FB_PUSH(command->styles, styles, style);
        FB_PUSH(command->lines, command->count, line);
    }
}

static fb_status add_blocks(fb_perf_command *command, const fb_benchmark *benchmark,
                            const request *r, const fb_strings *shared, fb_perf_style style,
                            fb_error *error)
{
    static const int nccl_order[] = {FB_CHAR,   FB_UINT8, FB_INT,   FB_UINT32, FB_LONG,
                                     FB_UINT64, FB_HALF,  FB_FLOAT, FB_DOUBLE, FB_BFLOAT16};
    bool rooted = fb_list_has(benchmark->options, "root");
    int64_t elements = r->element == ALL ? FB_ELEMENT_KINDS : 1,
            reductions = r->reduction == ALL && benchmark->reduces ? FB_LEAST + 1 : 1,
            roots = r->root == ALL && rooted ? FB_MAX(fb_ask_launcher().ranks, 1) : 1;
    int64_t blocks = elements * reductions * roots * r->cycles;
    if (2 * blocks > MOST_RUNS)
        return fb_fail(error, FB_USAGE,
                       "that is more than %d tables; name one type, operator or root, or use "
                       "'fabricbench soak'",
                       MOST_RUNS / 2);
    for (int64_t i = 0; i < blocks; i++) {
        int64_t root = i / r->cycles % roots, reduction = i / r->cycles / roots % reductions,
                element = i / r->cycles / roots / reductions;
        add_block(command, shared, style, r->element == ALL ? nccl_order[element] : r->element,
                  !benchmark->reduces   ? FB_UNSET
                  : r->reduction == ALL ? (int)reduction
                                        : r->reduction,
                  !rooted ? FB_UNSET : (int)(r->root == ALL ? root : r->root));
    }
    return FB_OK;
}

fb_status fb_read_perf_command(fb_perf_command *command, const fb_nccl_program *program, int argc,
                               char **argv, fb_error *error)
{
    const fb_benchmark *benchmark = program->benchmark;
    request r = {.warmup = FB_UNSET};
    FB_AUTO(fb_strings) operands = {0}, shared = {0};
    fb_perf_style style = {.program = basename(argv[0]),
                           .has_in_place = benchmark != &fb_alltoall && benchmark != &fb_sendrecv,
                           .counts_own_block = benchmark != &fb_hypercube};
    fb_status status = fb_options_parse(options, NULL, argc, argv, &r, &operands, NULL, error);
    *command = (fb_perf_command){.ranks = r.gpus * r.threads,
                                 .help = r.help,
                                 .of_all_blocks = benchmark->sizes.blocks == FB_BLOCK_PER_RANK ||
                                                  benchmark == &fb_reduce_scatter};
    if (!status && operands.count)
        status = fb_fail(error, FB_USAGE, "unexpected argument '%s'; --help lists the options",
                         operands.items[0]);
    /* Scripts give one operator to all the programs, and only reductions read it. */
    if (!status && r.operator_name && benchmark->reduces &&
        read_choice_or_all(&(fb_option){.value = FB_CHOICES(FB_OPERATORS)}, r.operator_name,
                           &r.reduction, error))
        status = fb_error_at(error, "-o");
    if (!status && !r.help)
        status = add_shared_flags(&shared, &r, error);
    fb_strings_free(&r.passed);
    if (status || r.help)
        return status;
    FB_TRY(describe(command, &style, &r, error));
    return add_blocks(command, benchmark, &r, &shared, style, error);
}

void fb_apply_perf_command(const fb_perf_command *command, size_t line, fb_settings *settings)
{
    settings->perf = command->styles[line];
    settings->in_place = settings->perf.right_half && settings->perf.has_in_place;
    settings->sizes.of_all_blocks = command->of_all_blocks;
}

void fb_perf_command_free(fb_perf_command *command)
{
    for (size_t i = 0; i < command->count; i++)
        fb_strings_free(&command->lines[i]);
    free(command->lines);
    free(command->styles);
    fb_text_free(&command->settings);
}
