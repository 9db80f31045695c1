/* The search for the nodes that slow or fail a launch, on simulated nodes. */
#include "commands/run/culprits.h"
#include "stats/random.h"
#include "unit.h"

enum { NODES = 256, MOST_STEPS = 25 };

typedef struct cluster {
    double factors[NODES]; /* a group is as slow as its slowest node */
    uint64_t random;
    size_t steps;
    long far;   /* if not 0, a slow uplink lies between this node and the one before it */
    bool quiet; /* no launch is disturbed */
    size_t launches, flaky; /* the launch of that number fails, whatever its nodes */
} cluster;

/* Launches scatter by 15%, and one in a hundred takes three times as long. */
static bool try_groups(void *state, const fb_strings *groups, size_t count, double *costs)
{
    cluster *c = state;
    bool busy[NODES] = {0};
    for (size_t i = 0; i < count; i++) {
        double factor = 1;
        int sides = 0;
        assert_true(groups[i].count >= 2);
        for (size_t k = 0; k < groups[i].count; k++) {
            long node = strtol(groups[i].items[k], NULL, 10);
            assert_false(busy[node]);
            busy[node] = true;
            sides |= node < c->far ? 1 : 2;
            factor = fmax(factor, c->factors[node]);
        }
        costs[i] = (sides == 3 ? 4 : 1) * factor * log2((double)groups[i].count) *
                   (1 + 0.15 * (double)(fb_random(&c->random) % 100) / 100) *
                   (fb_random(&c->random) % 100 || c->quiet ? 1 : 3);
        if (++c->launches == c->flaky)
            costs[i] = INFINITY;
    }
    c->steps++;
    return true;
}

static fb_culprits search(cluster *c, size_t nodes, double margin, fb_strings *hosts)
{
    for (size_t i = 0; i < nodes; i++)
        fb_strings_add(hosts, "%zu", i);
    return fb_find_culprits(&(fb_trials){c, try_groups, margin}, hosts);
}

TEST(one_or_two_slow_nodes_are_found_among_256)
{
    size_t most = 0, found_all = 0, tries = 400;
    for (uint64_t seed = 1; seed <= tries; seed++) {
        cluster c = {.random = seed};
        FB_AUTO(fb_strings) hosts = {0};
        size_t first = fb_random(&c.random) % NODES,
               second = seed % 2 ? first : fb_random(&c.random) % NODES;
        c.factors[first] = 2;
        c.factors[second] = 5;
        FB_AUTO(fb_culprits) found = search(&c, NODES, 1.5, &hosts);
        for (size_t i = 0; i < found.count; i++)
            assert_true(c.factors[strtol(found.items[i].node, NULL, 10)] > 1);
        found_all += found.count == 1 + (size_t)(first != second);
        most = FB_MAX(most, c.steps);
    }
    print_message("# all found in %zu of %zu searches, in at most %zu steps\n", found_all, tries,
                  most);
    assert_true(most <= MOST_STEPS);
    assert_true(100 * found_all >= 95 * tries);
}

TEST(nobody_is_blamed_if_all_are_equally_slow_or_all_fail)
{
    for (uint64_t seed = 1; seed <= 400; seed++) {
        cluster c = {.random = seed};
        FB_AUTO(fb_strings) hosts = {0};
        for (size_t i = 0; i < NODES; i++)
            c.factors[i] = seed % 4 ? 10 : INFINITY;
        FB_AUTO(fb_culprits) found = search(&c, NODES, seed % 8 ? 1.5 : 0, &hosts);
        assert_int_equal(found.count, 0);
        assert_true(c.steps <= MOST_STEPS);
    }
}

TEST(nodes_behind_a_slow_uplink_are_not_blamed)
{
    for (long nodes = 5; nodes <= 40; nodes++) {
        for (long far = 2; far <= nodes - 2; far++) {
            cluster c = {.random = (uint64_t)(nodes * far), .far = far, .quiet = true};
            FB_AUTO(fb_strings) hosts = {0};
            FB_AUTO(fb_culprits) found = search(&c, (size_t)nodes, 1.5, &hosts);
            assert_int_equal(found.count, 0);
        }
    }
}

TEST(a_launch_that_fails_by_chance_hides_no_dead_node_and_blames_no_other)
{
    for (size_t nodes = 4; nodes <= 20; nodes++) {
        for (size_t trial = 0; trial < 12 * nodes; trial++) {
            cluster c = {.random = 1, .flaky = 1 + trial / nodes};
            FB_AUTO(fb_strings) hosts = {0};
            c.factors[trial % nodes] = INFINITY;
            FB_AUTO(fb_culprits) found = search(&c, nodes, 0, &hosts);
            assert_int_equal(found.count, 1);
            assert_string_equal(found.items->node, hosts.items[trial % nodes]);
        }
    }
}

TEST(a_node_that_fails_is_found_wherever_it_is_in_any_cluster)
{
    for (size_t nodes = 3; nodes <= 40; nodes++) {
        for (size_t dead = 0; dead < nodes; dead++) {
            cluster c = {.random = 1};
            FB_AUTO(fb_strings) hosts = {0};
            c.factors[dead] = INFINITY;
            FB_AUTO(fb_culprits) found = search(&c, nodes, 0, &hosts);
            assert_int_equal(found.count, 1);
            assert_string_equal(found.items->node, hosts.items[dead]);
        }
    }
}

RUN_TESTS(T(a_launch_that_fails_by_chance_hides_no_dead_node_and_blames_no_other),
          T(nodes_behind_a_slow_uplink_are_not_blamed),
          T(one_or_two_slow_nodes_are_found_among_256),
          T(nobody_is_blamed_if_all_are_equally_slow_or_all_fail),
          T(a_node_that_fails_is_found_wherever_it_is_in_any_cluster))
