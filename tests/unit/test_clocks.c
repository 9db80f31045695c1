/* The common clock, on simulated ranks whose clocks each have an offset and a rate of their own. */
#include "harness/timing/clock_model.h"
#include "stats/random.h"
#include "unit.h"

enum { MOST_RANKS = 300, EXCHANGES = 32 };

TEST(every_rank_learns_once_from_one_that_knows_in_logarithmic_rounds)
{
    for (int ranks = 1; ranks <= MOST_RANKS; ranks++) {
        int learnt_in[MOST_RANKS] = {-1}, rounds = fb_sync_rounds(ranks), learners = 0;
        assert_int_equal(rounds, (int)ceil(log2(ranks)));
        for (int rank = 1; rank < ranks; rank++)
            learnt_in[rank] = rounds;
        for (int round = 0; round < rounds; round++) {
            for (int rank = 0; rank < ranks; rank++) {
                fb_sync_step step = fb_sync_step_of(rank, ranks, round);
                if (step.peer < 0)
                    continue;
                assert_in_range(step.peer, 0, ranks - 1);
                fb_sync_step theirs = fb_sync_step_of(step.peer, ranks, round);
                assert_int_equal(theirs.peer, rank);
                assert_true(theirs.teaches != step.teaches);
                if (step.teaches)
                    continue;
                assert_true(learnt_in[step.peer] < round && learnt_in[rank] == rounds);
                learnt_in[rank] = round;
                learners++;
            }
        }
        assert_int_equal(learners, ranks - 1);
    }
}

typedef struct cluster {
    double now, offsets[MOST_RANKS], drifts[MOST_RANKS];
    fb_clock_model models[MOST_RANKS];
    uint64_t random;
} cluster;

static double uniform(cluster *c)
{
    return (double)(fb_random(&c->random) >> 11) * 0x1p-53;
}

static double own_time(const cluster *c, int rank, double now)
{
    return c->offsets[rank] + now * (1 + c->drifts[rank]);
}

/* A microsecond, up to 0.3 more, and now and then a stall. */
static double trip(cluster *c)
{
    return 1e-6 + 0.3e-6 * uniform(c) + (uniform(c) < 0.02 ? 50e-6 : 0);
}

static double synchronise(cluster *c, double interval)
{
    double miss = 0, error = 0;
    for (int round = 0; round < fb_sync_rounds(MOST_RANKS); round++) {
        double end = c->now;
        for (int rank = 0; rank < MOST_RANKS; rank++) {
            fb_sync_step step = fb_sync_step_of(rank, MOST_RANKS, round);
            fb_clock_exchange exchanges[EXCHANGES];
            double now = c->now;
            if (step.teaches)
                continue;
            for (fb_clock_exchange *e = exchanges; e < exchanges + EXCHANGES; e++) {
                e->asked = own_time(c, rank, now);
                now += trip(c);
                e->answer = fb_common_time(&c->models[step.peer], own_time(c, step.peer, now));
                now += trip(c);
                e->answered = own_time(c, rank, now);
            }
            fb_clock_learn(&c->models[rank], exchanges, EXCHANGES, c->models[step.peer].error);
            miss = fmax(miss, c->models[rank].miss);
            error = fmax(error, c->models[rank].error);
            end = fmax(end, now);
        }
        c->now = end;
    }
    return fb_next_sync_interval(interval, miss, error);
}

TEST(three_hundred_drifting_clocks_stay_within_a_microsecond_for_ten_seconds)
{
    static cluster c = {.random = 1};
    double interval = FB_FIRST_SYNC_INTERVAL;
    int renewals = 0;
    for (int rank = 0; rank < MOST_RANKS; rank++) {
        c.offsets[rank] = 1e6 * uniform(&c);
        c.drifts[rank] = 200e-6 * (uniform(&c) - 0.5);
    }
    synchronise(&c, interval);
    c.now += 2 * FB_FIRST_SYNC_INTERVAL;
    for (; c.now < 10; renewals++) {
        interval = synchronise(&c, interval);
        c.now += interval;
        for (int rank = 0; rank < MOST_RANKS; rank++) {
            double own = own_time(&c, rank, c.now), common = fb_common_time(&c.models[rank], own);
            assert_true(fabs(common - own_time(&c, 0, c.now)) < 1e-6);
            assert_true(fabs(common - own_time(&c, 0, c.now)) <= c.models[rank].error);
            assert_true(fabs(fb_own_time(&c.models[rank], common) - own) < 1e-9);
        }
    }
    assert_in_range(renewals, 20, 50);
}

TEST(a_clock_that_changes_its_rate_is_synchronised_sooner)
{
    assert_near(fb_next_sync_interval(0.4, 5e-6, 1e-6), 0.2);
    assert_near(fb_next_sync_interval(0.2, 0.5e-6, 1e-6), 0.3);
}

RUN_TESTS(T(every_rank_learns_once_from_one_that_knows_in_logarithmic_rounds),
          T(three_hundred_drifting_clocks_stay_within_a_microsecond_for_ten_seconds),
          T(a_clock_that_changes_its_rate_is_synchronised_sooner))
