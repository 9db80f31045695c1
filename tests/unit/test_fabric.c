/* Sweeps and judges made-up fabrics of many shapes, with noise and faults. */
#include "base/files.h"
#include "judge/accept/accept.h"
#include "stats/random.h"
#include "tests/tools/fabrics.h"
#include "unit.h"

enum { FABRICS = 500, MOST_FAULTS = 3 };
enum { ROUTES_AND_COVER, ROUTES, CABLES, SWITCHES, NO_FILE, KINDS_OF_SWEEP };

typedef struct planted {
    int lane;
    bool one_way;
} planted;

typedef struct tally {
    size_t sound, sound_passed, faulty, faulty_failed;
    size_t routed_faults, named; /* the latter exactly, and with nothing else beside them */
    size_t wrongly_excluded;
} tally;

static int draw(uint64_t *random, int low, int high)
{
    return low + (int)(fb_random(random) % (uint64_t)(high - low + 1));
}

static fabric_shape draw_shape(uint64_t *random)
{
    int kind = draw(random, 0, 5), nodes = 2 * draw(random, 2, kind < 4 ? 4 : 2);
    fabric_shape shape = {
        .pods = 1, .leaves = draw(random, 3, 7), .nodes = nodes, .parallel = draw(random, 1, 2)};
    shape.spines = FB_MAX(nodes / shape.parallel / draw(random, 1, 2), 2);
    shape.emptier = draw(random, 0, 1) * draw(random, 0, nodes - 2);
    if (kind >= 4) {
        shape.pods = draw(random, 2, 4);
        shape.leaves = draw(random, 2, 4);
        shape.cores = FB_MAX(shape.leaves * shape.parallel / draw(random, 1, 2), 2);
        shape.spines *= kind == 4;
    }
    return shape;
}

/* What a site would write into its rules. All of a dragonfly's leaf may have to take one cable. */
static double oversubscription_of(const fabric_shape *s)
{
    if (!s->spines)
        return (double)s->nodes / s->parallel;
    double leaf = (double)s->nodes / (s->spines * s->parallel),
           pod = s->pods > 1 ? (double)s->nodes * s->leaves / (s->spines * s->cores) : 1;
    return fmax(1, fmax(leaf, pod));
}

static planted plant(made_fabric *f, uint64_t *random)
{
    bool is_node = draw(random, 0, 2) == 0;
    planted fault = {.one_way = draw(random, 0, 2) == 0};
    do
        fault.lane = is_node ? draw(random, 0, 2 * f->nodes - 1)
                             : draw(random, 2 * f->nodes, (int)f->lane_count - 1);
    while ((!is_node && !f->lanes[fault.lane].is_used) || f->lanes[fault.lane].speed < 1 ||
           f->lanes[fault.lane ^ 1].speed < 1);
    f->lanes[fault.lane].speed = draw(random, 10, 75) / 100.0;
    f->lanes[fault.lane ^ 1].speed = fault.one_way ? 1 : f->lanes[fault.lane].speed;
    /* A direction that no route takes cannot be seen. */
    fault.one_way |= !is_node && !f->lanes[fault.lane ^ 1].is_used;
    return fault;
}

static bool is_fault(const made_fabric *f, const fb_fault *found, planted fault)
{
    const fb_subject *cable =
        found->list == FB_SUSPECT_NODES ? found->subject->cable : found->subject;
    if (!cable || cable->kind != FB_PATH ||
        (found->list == FB_SUSPECT_NODES) != (fault.lane < 2 * f->nodes))
        return false;
    int from = fb_slow_end(cable), lane = find_lane(f, cable->ends[from > 0]->name);
    return fault.one_way ? from >= 0 && lane == fault.lane : from < 0 && lane / 2 == fault.lane / 2;
}

static void count_verdict(tally *t, const made_fabric *f, const fb_acceptance *verdict,
                          const planted *faults, size_t count, bool routed)
{
    size_t named = 0;
    FB_FOR_FAULTS (found, verdict) {
        size_t node =
            found->list == FB_SUSPECT_NODES ? strtoul(found->subject->name + 1, NULL, 10) : 0;
        t->wrongly_excluded += found->list == FB_SUSPECT_NODES && f->lanes[2 * node].speed == 1 &&
                               f->lanes[2 * node + 1].speed == 1;
        for (size_t i = 0; i < count; i++)
            named += is_fault(f, found, faults[i]);
    }
    t->sound += !count;
    t->sound_passed += !count && fb_accepted(verdict);
    t->faulty += count > 0;
    t->faulty_failed += count && !fb_accepted(verdict);
    t->routed_faults += routed ? count : 0;
    /* Each suspect that was not planted cancels one that was. */
    t->named += routed ? named - FB_MIN(named, verdict->fault_count - named) : 0;
}

static void try_fabric(tally *t, uint64_t seed, const char *folder)
{
    uint64_t random = seed;
    fabric_shape shape = draw_shape(&random);
    FB_AUTO(made_fabric) f = make_fabric(&shape, fb_random(&random));
    int sweep = draw(&random, 0, KINDS_OF_SWEEP - 1);
    planted faults[MOST_FAULTS];
    size_t count = seed % 3 ? (size_t)draw(&random, 1, MOST_FAULTS) : 0;
    f.disturbed = 0.01 * draw(&random, 0, 1);
    for (size_t i = 0; i < count; i++)
        faults[i] = plant(&f, &random);
    FB_AUTO_FREE char *topology = sweep == NO_FILE
                                      ? NULL
                                      : fb_format("%s/%s", folder,
                                                  sweep == SWITCHES ? "topology.conf"
                                                                    : "ibnetdiscover.txt"),
                      *routes = sweep > ROUTES ? NULL : fb_format("%s/dump_fts.txt", folder),
                      *results = fb_format("%s/r.jsonl", folder),
                      *path = fb_format("%s/rules.yaml", folder),
                      *rules = fb_format(
                          "simulated: true\n%s: %g%s\nrules:\n"
                          "  - {benchmark: links, limit: bandwidth >= 90%% of line rate}\n"
                          "  - {benchmark: links, limit: latency <= 2 us}\n",
                          routes ? "cables" : "oversubscription",
                          routes ? 100 : oversubscription_of(&shape), routes ? "%" : "");
    FB_AUTO(fb_accept_input) input = {0};
    FB_AUTO(fb_acceptance) verdict = {0};
    fb_error error;
    FILE *out = fopen(results, "w");
    write_fabric_files(&f, folder);
    sweep_fabric(
        &f, topology, routes,
        (fb_survey_plan){.covers_cables = sweep == ROUTES_AND_COVER, .retests = 3, .seed = seed},
        out);
    fclose(out);
    assert_int_equal(fb_write_file(path, rules, strlen(rules), &error), FB_OK);
    assert_int_equal(
        fb_accept_input_load(&input, &(fb_strings){&results, 1}, path, topology, routes, &error),
        FB_OK);
    fb_accept_input_judge(&input, &verdict);
    tally before = *t;
    count_verdict(t, &f, &verdict, faults, count, routes);
    if (!getenv("VERBOSE") ||
        (fb_accepted(&verdict) == !count && t->wrongly_excluded == before.wrongly_excluded &&
         t->named - before.named == t->routed_faults - before.routed_faults))
        return;
    printf("# seed %d, sweep %d, shape %d %d %d %d %d %d %d, noise %g, planted", (int)seed, sweep,
           shape.pods, shape.leaves, shape.nodes, shape.spines, shape.parallel, shape.cores,
           shape.emptier, f.disturbed);
    for (const planted *p = faults; p < faults + count; p++)
        printf(" %s[%d]%c%g", f.devices[f.lanes[p->lane].device].name, f.lanes[p->lane].port,
               p->one_way ? '>' : '=', f.lanes[p->lane].speed);
    FB_FOR_FAULTS (found, &verdict)
        printf("\n#   %s: %s", found->subject->name, found->reason);
    FB_FOR_CHECKS (check, &verdict)
        if (!check->passed && !verdict.fault_count)
            printf("\n#   %s: %s", check->name, check->detail.data);
    printf("\n");
}

TEST(faults_are_named_and_sound_parts_are_not)
{
    FB_AUTO(fb_scratch) scratch = {0};
    const char *chosen = getenv("SEED");
    uint64_t first = chosen ? strtoull(chosen, NULL, 10) : 1;
    fb_error error;
    tally t = {0};
    assert_int_equal(fb_scratch_open(&scratch, &error), FB_OK);
    for (uint64_t seed = first; seed < first + FABRICS; seed++)
        try_fabric(&t, seed, scratch.path);
    print_message("# %zu of %zu sound fabrics pass, %zu of %zu faulty ones fail, %zu of %zu faults "
                  "are named exactly "
                  "with routes, and %zu sound nodes are excluded\n",
                  t.sound_passed, t.sound, t.faulty_failed, t.faulty, t.named, t.routed_faults,
                  t.wrongly_excluded);
    assert_int_equal(t.wrongly_excluded, 0);
    assert_int_equal(t.faulty_failed, t.faulty);
    assert_true(100 * t.sound_passed >= 98 * t.sound);
    assert_true(100 * t.named >= 95 * t.routed_faults);
}

RUN_TESTS(T(faults_are_named_and_sound_parts_are_not))
