/* Any launch's settings come back the same through its record and the flags printed from that. */
#include "catalog/api.h"
#include "catalog/cases.h"
#include "catalog/parameter.h"
#include "catalog/parse_settings.h"
#include "stats/random.h"
#include "unit.h"

enum { TRIES = 150, RANKS = 8 };

static fb_error error;

static const char *pick(uint64_t *seed, const fb_strings *words)
{
    return words->items[fb_random(seed) % words->count];
}

/* For the options whose help does not list their values. */
static const char *samples_of(const fb_option *option)
{
    static const char *const samples[][2] = {
        {"type", "mpi_char|mpi_int|mpi_float|mpi_long|mpi_double"},
        {"ddt", "cont|vect:4:2"},
        {"cache", "2M|48M"},
        {"skew", "50us|2:1234567ns"},
        {"num-threads", "3|2:2"},
        {"num-processes", "3|1:4"},
        {"root-rank", "fixed:0|fixed:3|rotate"},
        {"nhbr", "cart:1:1|cart:2:1"},
        {"gpu", "0|0,3"},
        {"duration", "2s|1.5m"},
        {"threshold", "1us|250ns"},
        {"cores", "1|2-5"},
        {"calls", "allreduce:8:1:200|isend:64K:4:1000,bcast:1K:1:3"},
        {"rest", "3s|250ms"},
        {"transport", "shm|rc|cuda_ipc|tcp"},
        {"device", "mlx5_0:1"}};
    for (size_t i = 0; i < FB_COUNT(samples); i++)
        if (!strcmp(samples[i][0], option->name))
            return samples[i][1];
    return strchr(option->value, '|') ? option->value : "2|3";
}

static fb_strings random_command(uint64_t *seed, const fb_benchmark *benchmark)
{
    fb_strings argv = {0};
    FB_AUTO_FREE fb_option *options = fb_options_of(benchmark);
    fb_strings_add(&argv, "%s_%s", benchmark->osu_folder && fb_random(seed) % 2 ? "osu" : "fb",
                   benchmark->name);
    for (const fb_option *row = options; row->name; row++) {
        bool is_own = row->offset >= offsetof(fb_settings, own);
        if (!(row->parameter || is_own || fb_list_has("api,transport,accelerator", row->name)) ||
            !fb_option_applies(row, benchmark->options) || fb_random(seed) % 4)
            continue;
        FB_AUTO(fb_strings) values = fb_split(row->value ? samples_of(row) : "-", "|");
        fb_strings_add(&argv, row->value ? "--%s=%s" : "--%s", row->name, pick(seed, &values));
    }
    FB_AUTO(fb_strings) places = fb_split("H D M", " ");
    for (uint64_t count = fb_random(seed) % 4 ? 0 : 2; count; count--)
        fb_strings_add(&argv, "%s", pick(seed, &places));
    return argv;
}

static json_t *params_of(fb_settings *s)
{
    /* As the launch does, once it knows that it has a GPU. */
    if (fb_uses_cuda(s) && s->window_kind == FB_WIN_ALLOCATE)
        s->window_kind = FB_WIN_CREATE;
    fb_variant variant = {(fb_element)__builtin_ctz(s->elements), (int)s->window, NULL};
    return fb_params_for(&(fb_setup){s, variant, RANKS});
}

/* What the harness and the ops read, so that a setting which no parameter records shows too. */
static char *effect_of(const fb_settings *s)
{
    return fb_format("%u %s %lld %d %lld %lld %lld %lld:%lld %lld:%lld %d %d %d %d %d %d %llu %.5g "
                     "%d %d %d %s %d "
                     "%d>%d %d %lld %lld %g %d %d %d %d %lld %d",
                     s->benchmark->sizes.kind == FB_WITHOUT_SIZE ? 0 : s->elements, s->shape.name,
                     (long long)s->window, fb_pair_count(s, RANKS), (long long)s->partitions,
                     (long long)s->test_calls, (long long)s->root, (long long)s->threads[0],
                     (long long)s->threads[1], (long long)s->processes[0],
                     (long long)s->processes[1], s->buffers, s->window_kind, s->sync, s->reuse,
                     s->start, s->symmetric, (unsigned long long)s->cache_bytes, s->skew,
                     fb_skewed_rank(s, RANKS), s->in_place, s->session, s->topology.name,
                     s->progress_thread,
                     s->benchmark->sizes.kind == FB_WITHOUT_SIZE ? 0 : s->memory[0],
                     s->benchmark->sizes.kind == FB_WITHOUT_SIZE ? 0 : s->memory[1], s->engine,
                     (long long)s->rounds, (long long)s->seed, s->duration, s->serial,
                     fb_api_option(s, 0)->choice, fb_api_option(s, 1)->choice,
                     fb_api_option(s, 2)->choice, (long long)s->blocks, s->wait == FB_BY_SLEEPING);
}

static void check_round_trip(fb_settings *first, const fb_strings *typed)
{
    const char *key;
    json_t *value;
    json_auto_t *params = params_of(first);
    fb_recorded test = {first->benchmark, fb_apis[first->api]->name, first->transport.text,
                        .ranks = RANKS};
    json_object_foreach (params, key, value) {
        FB_AUTO(fb_text) shown = {0};
        fb_json_show(&shown, value);
        fb_strings_add(&test.params, "%s=%s", key, shown.data);
    }
    FB_AUTO(fb_strings) argv = {0};
    fb_strings_add(&argv, "fb_%s", first->benchmark->name);
    fb_strings_add(&argv, "--api=%s", test.api);
    if (*test.transport)
        fb_strings_add(&argv, "--transport=%s", test.transport);
    if (first->device)
        fb_strings_add(&argv, "--device=%s", first->device);
    fb_add_parameter_flags(&argv, &test);
    fb_strings_free(&test.params);

    FB_AUTO(fb_settings) second = {0};
    FB_AUTO_FREE char *before = fb_strings_join(typed, " "), *after = fb_strings_join(&argv, " ");
    if (fb_settings_parse(&second, argv.items[0], (int)argv.count, argv.items, &error))
        fail_msg("'%s' gave '%s': %s", before, after, error.text);
    json_auto_t *again = params_of(&second);
    FB_AUTO(fb_text) one = {0}, other = {0};
    FB_AUTO_FREE char *effect = effect_of(first), *effect_again = effect_of(&second);
    fb_json_show(&one, params);
    fb_json_show(&other, again);
    if (strcmp(fb_text_get(&one), fb_text_get(&other)) != 0 || strcmp(effect, effect_again) != 0)
        fail_msg("'%s' gave '%s':\n%s; %s\n%s; %s", before, after, one.data, effect, other.data,
                 effect_again);
}

TEST(settings_survive_their_record_and_its_flags)
{
    uint64_t seed = 1;
    for (const fb_benchmark *const *benchmark = fb_benchmarks; *benchmark; benchmark++) {
        int accepted = 0;
        /* Many options exclude each other, so some benchmarks need more tries. */
        for (int i = 0; i < TRIES || (accepted < 10 && i < 100 * TRIES); i++) {
            FB_AUTO(fb_strings) argv = random_command(&seed, *benchmark), typed = {0};
            FB_AUTO(fb_settings) s = {0};
            fb_strings_add_all(&typed, &argv);
            if (fb_settings_parse(&s, argv.items[0], (int)argv.count, argv.items, &error))
                continue;
            accepted++;
            fb_pick_case(&s, 0);
            check_round_trip(&s, &typed);
        }
        if (accepted < 10)
            fail_msg("%s takes too few commands: %s", (*benchmark)->name, error.text);
    }
}

TEST(a_list_keeps_the_window_that_is_the_default_without_it)
{
    FB_AUTO(fb_strings) argv =
        fb_split("fb_bw --api=ucp --blocks=3 -W64 --post=iov --wait=sleep", " ");
    FB_AUTO(fb_settings) s = {0};
    assert_int_equal(fb_settings_parse(&s, "fb_bw", (int)argv.count, argv.items, &error), FB_OK);
    check_round_trip(&s, &argv);
}

TEST(a_written_value_may_have_any_unit_and_a_usual_one_need_not_be_recorded)
{
    assert_true(fb_parameter_is(&fb_bcast, "skew", "5e-05", "50us"));
    assert_false(fb_parameter_is(&fb_bcast, "skew", "5e-05", "51us"));
    assert_true(fb_parameter_is(&fb_bcast, "cache", "2097152", "2M"));
    assert_true(fb_parameter_is(&fb_bcast, "start", NULL, "barrier"));
    assert_false(fb_parameter_is(&fb_bcast, "start", NULL, "clock"));
    assert_null(fb_other_case_of(&fb_bw, "buffers", "multiple"));
    assert_non_null(fb_other_case_of(&fb_bw, "buffers", "cold"));
    assert_null(fb_other_case_of(&fb_oshm_put_mr, "buffers", "cold"));
    assert_non_null(fb_other_case_of(&fb_oshm_put_mr, "buffers", "hot"));
}

RUN_TESTS(T(settings_survive_their_record_and_its_flags),
          T(a_list_keeps_the_window_that_is_the_default_without_it),
          T(a_written_value_may_have_any_unit_and_a_usual_one_need_not_be_recorded))
