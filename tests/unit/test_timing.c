/* The timing decisions, on a simulated machine. */
#include "harness/timing/timing.h"
#include "stats/random.h"
#include "unit.h"

typedef struct machine {
    double (*seconds)(struct machine *); /* of the next iteration */
    double now, pages, timed_seconds, next_burst;
    uint64_t done, timed, groups, random;
    bool sampling;
} machine;

static void run_group(void *context, fb_group *group)
{
    machine *m = context;
    double start = m->now, quickest = INFINITY;
    m->pages = 0;
    m->sampling = !group->timed && m->timed && group->iterations == 1;
    for (size_t b = 0; b < group->batches; b++) {
        double sum = 0;
        for (uint64_t i = 0; i < group->iterations; i++, m->done++) {
            double seconds = m->seconds(m);
            sum += seconds;
            m->now += seconds;
        }
        group->values[b] = sum / (double)group->iterations;
        quickest = fmin(quickest, group->values[b]);
    }
    m->groups++;
    m->timed += group->timed ? group->batches * group->iterations : 0;
    m->timed_seconds += group->timed ? m->now - start : 0;
    group->cost = quickest;
    group->elapsed = m->now;
    group->new_pages = m->pages;
    group->floor = NAN;
}

static const fb_settings usual = {
    .iterations = FB_UNSET, .warmup = FB_UNSET, .budget = FB_UNSET, .precision = 0.02};

static fb_timing time_on(machine *m, fb_settings settings, fb_warmth warmth)
{
    fb_timing timing = fb_time(&settings, warmth, run_group, m);
    free(timing.samples);
    return timing;
}

static void assert_settles_at(double (*seconds)(machine *), fb_warmth warmth, double expected,
                              double within)
{
    fb_timing timing = time_on(&(machine){.seconds = seconds}, usual, warmth);
    assert_true(fabs(timing.mean / expected - 1) <= within);
    assert_false(timing.unsteady || timing.disturbed || timing.discarded_count);
}

#define MACHINE(name) static double name(__attribute__((unused)) machine *m)

MACHINE(steady)
{
    return 1e-6;
}

MACHINE(silent_plateau)
{
    return m->done < 512 ? 20e-6 : 2e-6;
}

MACHINE(long_faulting_plateau)
{
    m->pages += m->done < 8192;
    return m->done < 8192 ? 20e-6 : 2e-6;
}

/* Each group's own message moves the benchmark's to another quarter of the queue's slots. */
MACHINE(queue_used_in_quarters)
{
    static int used[4];
    bool fresh = used[m->groups % 4]++ < 1000;
    m->pages += fresh;
    return fresh ? 10e-6 : 1e-6;
}

MACHINE(clock_ramp)
{
    return m->now < 0.02 ? 3e-6 : 1e-6;
}

MACHINE(slow_fall)
{
    return 100e-6 * (1 + 2 * exp(-m->now / 0.03));
}

MACHINE(linear_fall)
{
    return 20e-6 + 40e-6 * fmax(0, 1 - m->now / 0.3);
}

MACHINE(first_call_connects)
{
    return m->done ? 0.3 : 2;
}

MACHINE(every_tenth_is_slow)
{
    return m->done % 10 ? 1e-6 : 11e-6;
}

TEST(warm_up_outlasts_every_kind_of_start)
{
    assert_settles_at(silent_plateau, FB_BUSY, 2e-6, 1e-6);
    assert_settles_at(long_faulting_plateau, FB_BUSY, 2e-6, 1e-6);
    assert_settles_at(queue_used_in_quarters, FB_BUSY, 1e-6, 1e-6);
    assert_settles_at(clock_ramp, FB_IDLE, 1e-6, 1e-6);
    assert_settles_at(slow_fall, FB_BUSY, 100e-6, 0.03);
    assert_settles_at(linear_fall, FB_IDLE, 20e-6, 1e-6);
    assert_settles_at(first_call_connects, FB_IDLE, 0.3, 1e-6);
    assert_settles_at(every_tenth_is_slow, FB_BUSY, 2e-6, 0.01);
}

TEST(a_steady_size_takes_a_few_milliseconds)
{
    machine m = {.seconds = steady};
    fb_timing timing = time_on(&m, usual, FB_BUSY);
    assert_true(timing.converged && m.now < 0.008);
    assert_int_equal(timing.iterations, m.timed);
    assert_int_equal(timing.sample_count, timing.iterations / 4);
}

MACHINE(settles_in_cache)
{
    return m->done < 250 ? 26e-6 : 19e-6;
}

TEST(a_size_that_goes_like_the_last_warms_up_briefly_unless_it_shows_the_need)
{
    machine m = {.seconds = steady};
    assert_true(time_on(&m, usual, FB_SAME_PROTOCOL).converged && m.now < 0.003);
    assert_settles_at(settles_in_cache, FB_SAME_PROTOCOL, 19e-6, 1e-6);
    assert_settles_at(long_faulting_plateau, FB_SAME_PROTOCOL, 2e-6, 1e-6);
    assert_settles_at(queue_used_in_quarters, FB_SAME_PROTOCOL, 1e-6, 1e-6);
}

/* The machine is a tenth slower in every other turn. */
static double pass_turn(void *context, double done)
{
    ((machine *)context)->random ^= 1;
    return done;
}

MACHINE(changes_with_each_turn)
{
    return m->random ? 1.1e-6 : 1e-6;
}

TEST(turns_last_as_long_as_a_gate_allots_and_say_how_they_differed)
{
    const struct {
        double allotted;
        size_t fewest, most;
    } cases[] = {{0, 12, 12}, {1e-6, 2, 2}, {0.028, 18, 22}, {9, 64, 64}};
    for (size_t i = 0; i < FB_COUNT(cases); i++) {
        machine m = {.seconds = changes_with_each_turn};
        fb_timing timing =
            fb_time_in_turns(&usual, FB_BUSY, cases[i].allotted, run_group, pass_turn, &m);
        double slices = (double)timing.slices;
        assert_in_range(timing.slices, cases[i].fewest, cases[i].most);
        assert_true(fabs(timing.slice_spread / (log(1.1) / 2 * sqrt(slices / (slices - 1))) - 1) <
                    0.01);
        free(timing.samples);
    }
}

MACHINE(quick_after_first_timing)
{
    static bool quick;
    quick |= m->sampling;
    return quick ? 0.7e-6 : 7e-6;
}

MACHINE(samples_always_quick)
{
    return m->sampling ? 0.7e-6 : 7e-6;
}

MACHINE(samples_always_slow)
{
    return m->sampling ? 7e-6 : 0.7e-6;
}

MACHINE(long_iterations_get_quicker)
{
    return m->done < 14 ? 5e-3 : 1e-3;
}

TEST(later_times_that_disagree_bring_a_new_attempt_and_then_a_mark)
{
    fb_timing timing = time_on(&(machine){.seconds = quick_after_first_timing}, usual, FB_BUSY);
    assert_near(timing.mean, 0.7e-6);
    assert_true(timing.discarded_count == 1 && !timing.unsteady);
    assert_near(timing.discarded[0], 7e-6);
    timing = time_on(&(machine){.seconds = samples_always_quick}, usual, FB_BUSY);
    assert_true(timing.discarded_count == FB_MOST_REPEATS && timing.unsteady);
    assert_true(time_on(&(machine){.seconds = samples_always_slow}, usual, FB_BUSY).unsteady);
    fb_settings counted = usual;
    counted.warmup = 8;
    counted.iterations = 9;
    assert_true(
        time_on(&(machine){.seconds = long_iterations_get_quicker}, counted, FB_BUSY).unsteady);
}

MACHINE(never_settles)
{
    return 1e-3 / (1 + m->now * 100);
}

TEST(a_size_that_never_settles_ends_and_is_marked)
{
    machine m = {.seconds = never_settles};
    assert_true(time_on(&m, usual, FB_IDLE).unsteady);
    assert_true(m.now < 1.1);
}

/* A tenth of the time, in bursts of 3 ms. */
MACHINE(busy)
{
    if (m->now < m->next_burst)
        return 1e-6;
    m->next_burst = m->now + 0.017 + (double)(fb_random(&m->random) % 26000) * 1e-6;
    return 3e-3;
}

TEST(a_disturbed_mean_is_timed_for_longer_and_stays_a_true_mean)
{
    int prolonged = 0;
    for (uint64_t seed = 0; seed < 200; seed++) {
        machine m = {.seconds = busy, .random = seed, .next_burst = (double)seed * 150e-6};
        fb_timing timing = time_on(&m, usual, FB_BUSY);
        assert_true(timing.mean < 1.2e-6 && !timing.disturbed && !timing.unsteady);
        assert_near(timing.mean, m.timed_seconds / (double)m.timed);
        prolonged += m.timed_seconds > 0.025;
    }
    assert_in_range(prolonged, 5, 60);
}

TEST(a_long_fixed_count_has_short_batches_so_that_stalls_leave_the_median)
{
    fb_settings settings = usual;
    settings.iterations = 1000000;
    fb_timing timing = time_on(&(machine){.seconds = busy}, settings, FB_BUSY);
    assert_near(timing.median, 1e-6);
    assert_true(timing.iterations == 1000000 && timing.mean > 1.09e-6);
}

TEST(explicit_counts_and_budgets_win)
{
    fb_settings settings = usual;
    machine m = {.seconds = busy, .next_burst = 0.003};
    settings.budget = 0.006;
    fb_timing timing = time_on(&m, settings, FB_BUSY);
    assert_true(timing.disturbed && m.now < 0.009);

    m = (machine){.seconds = long_faulting_plateau};
    assert_true(time_on(&m, settings, FB_BUSY).unsteady && m.now < 0.009);

    settings = usual;
    settings.iterations = 1001;
    m = (machine){.seconds = busy, .next_burst = 0.003};
    timing = time_on(&m, settings, FB_BUSY);
    assert_true(timing.iterations == 1001 && m.timed == 1001 && timing.disturbed);

    settings.warmup = 77;
    timing = time_on(&(machine){.seconds = long_faulting_plateau}, settings, FB_IDLE);
    assert_true(timing.warmup == 77 && timing.iterations == 1001 && timing.unsteady);
    assert_near(timing.mean, 20e-6);
}

RUN_TESTS(T(warm_up_outlasts_every_kind_of_start), T(a_steady_size_takes_a_few_milliseconds),
          T(later_times_that_disagree_bring_a_new_attempt_and_then_a_mark),
          T(a_size_that_never_settles_ends_and_is_marked),
          T(a_size_that_goes_like_the_last_warms_up_briefly_unless_it_shows_the_need),
          T(turns_last_as_long_as_a_gate_allots_and_say_how_they_differed),
          T(a_disturbed_mean_is_timed_for_longer_and_stays_a_true_mean),
          T(a_long_fixed_count_has_short_batches_so_that_stalls_leave_the_median),
          T(explicit_counts_and_budgets_win))
