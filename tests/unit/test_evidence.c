/* Takes an accepted night, and removes, damages, outdates or slows a random piece of the evidence.
 */
#include "judge/accept/accept.h"
#include "stats/random.h"
#include "tests/tools/night.h"
#include "unit.h"

#include <sys/mman.h>
#include <unistd.h>

enum { NIGHTS = 12, ROUNDS_OF_HARMS = 3 };

static uint64_t seed = 14;

static size_t draw(size_t count)
{
    assert_true(count > 0);
    return count ? fb_random(&seed) % count : 0;
}

static bool is(const json_t *record, const char *key, const char *value)
{
    return !strcmp(fb_json_get(record, key), value);
}

static bool agree(const json_t *a, const json_t *b, const char *key)
{
    const json_t *x = json_object_get(a, key), *y = json_object_get(b, key);
    return x == y || json_equal(x, y);
}

/* A random record of this type, which has this key. Retests are not evidence that the rules need.
 */
static json_t *pick(const json_t *records, const char *type, const char *key)
{
    for (;;) {
        json_t *record = json_array_get(records, draw(json_array_size(records)));
        if (is(record, "type", type) && json_object_get(record, key) &&
            !json_object_get(record, "attempt"))
            return record;
    }
}

static json_t *pick_item(const json_t *record, const char *key)
{
    const json_t *items = json_object_get(record, key);
    return json_array_get(items, draw(json_array_size(items)));
}

static void remove_if(json_t *records, json_t *like,
                      bool (*matches)(const json_t *, const json_t *))
{
    json_incref(like);
    for (size_t i = json_array_size(records); i-- > 0;)
        if (matches(json_array_get(records, i), like))
            json_array_remove(records, i);
    json_decref(like);
}

static bool is_itself(const json_t *record, const json_t *like)
{
    return record == like;
}

/* Every attempt and launch of one figure. */
static bool is_same_figure(const json_t *record, const json_t *like)
{
    return is(record, "type", "point") && agree(record, like, "src") &&
           agree(record, like, "dst") && agree(record, like, "size") &&
           agree(record, like, "devices");
}

static bool is_same_pair(const json_t *record, const json_t *like)
{
    const char *src = fb_json_get(like, "src"), *dst = fb_json_get(like, "dst");
    return agree(record, like, "run") && (is(record, "src", src) || is(record, "src", dst)) &&
           (is(record, "dst", src) || is(record, "dst", dst));
}

static bool has_same_node(const json_t *record, const json_t *like)
{
    return agree(record, like, "run") && (is(record, "src", fb_json_get(like, "src")) ||
                                          is(record, "dst", fb_json_get(like, "src")));
}

static bool is_same_run(const json_t *record, const json_t *like)
{
    return agree(record, like, "run");
}

static void scale(json_t *point, double speed)
{
    static const char *const keys[] = {"mean", "median", "worst", "line_rate_share"};
    for (size_t i = 0; i < FB_COUNT(keys); i++)
        fb_json_put_real(point, keys[i],
                         fb_json_get_real(point, keys[i]) *
                             (is(point, "unit", "us") ? 1 / speed : speed));
}

static void remove_evidence(json_t *records, int how)
{
    json_t *link = pick(records, "point", "src"), *end = pick(records, "end", "ports");
    size_t keep = json_array_size(records) / 10;
    if (how == 0)
        remove_if(records, link, is_itself);
    if (how == 1)
        remove_if(records, link, is_same_pair);
    if (how == 2)
        remove_if(records, link, has_same_node);
    if (how == 3)
        remove_if(records, link, is_same_run);
    if (how == 4)
        remove_if(records, pick(records, "point", "size"), is_same_figure);
    if (how == 5)
        remove_if(records, end, is_itself);
    if (how == 6)
        remove_if(records, pick(records, "ports", "host"), is_itself);
    if (how == 7)
        json_array_remove(json_object_get(end, "ports"), draw(4));
    for (keep += draw(keep); how == 8 && json_array_size(records) > keep;)
        json_array_remove(records, json_array_size(records) - 1);
}

static void damage_evidence(json_t *records, int how)
{
    static const char *const damages[][2] = {
        {"point", "{\"validated\": false}"},
        {"point", "{\"mean\": 0, \"median\": 0}"},
        {"point", "{\"median\": 1e300}"},
        {"point", "{\"transport\": [\"tcp\"]}"},
        {"point", "{\"transport\": [\"offloaded\"]}"},
        {"point", "{\"loopback\": true}"},
        {"end", "{\"status\": \"timeout\"}"},
        {"end", "{\"status\": \"corrupt\"}"},
        {"launch", "{\"outcome\": \"crash\", \"status\": \"crash\"}"},
        {"launch", "{\"failed_nodes\": [\"n1\"]}"},
        {"run", "{\"host_fallback\": true}"},
        {"node", "{\"ucx\": \"1.12.0\"}"}};
    json_object_update_new(pick(records, damages[how][0], "run"),
                           json_loads(damages[how][1], 0, NULL));
}

static void damage_ports(json_t *records, int how)
{
    static const char *const damages[][2] = {
        {"ports", "{\"state\": \"DOWN\"}"},
        {"ports", "{\"rate_gbps\": 100}"},
        {"end", "{\"errors\": {\"symbol_error\": 1}}"},
        {"end", "{\"unreliable\": {\"symbol_error\": \"stuck at its maximum (65535)\"}}"}};
    json_object_update_new(pick_item(pick(records, damages[how][0], "ports"), "ports"),
                           json_loads(damages[how][1], 0, NULL));
}

static void slow_evidence(json_t *records, int how)
{
    json_t *point = pick(records, "point", how ? "line_rate_share" : "size"), *record;
    size_t index;
    json_array_foreach (records, index, record)
        if (how == 0 ? is_same_figure(record, point)
                     : how == 1 && is(record, "type", "point") && has_same_node(record, point))
            scale(record, 0.4);
    if (how == 2) { /* faster than the wire */
        fb_json_put_real(point, "mean", 27000);
        fb_json_put_real(point, "median", 27000);
    }
}

/* A node's first attempts are slow, and all its retests are good. */
static void make_unstable(json_t *records, FB_UNUSED int how)
{
    const json_t *like = pick(records, "point", "src");
    for (size_t i = json_array_size(records); i-- > 0;) {
        json_t *record = json_array_get(records, i);
        if (!is(record, "type", "point") || !has_same_node(record, like) ||
            json_object_get(record, "attempt"))
            continue;
        for (int attempt = 1; attempt <= 3; attempt++) {
            json_t *retest = json_deep_copy(record);
            fb_json_put_count(retest, "attempt", attempt);
            json_array_insert_new(records, i + 1, retest);
        }
        scale(record, 0.25);
    }
}

/* The good night is there three times, and on another day, before or after, it has a slow figure.
 */
static void outdate_evidence(json_t *records, int how)
{
    const char *days[] = {"2026-03-09", "2026-03-08", how ? "2026-03-01" : "2026-03-11"};
    json_t *good = json_deep_copy(records), *record;
    size_t index;
    for (size_t day = 0; day < FB_COUNT(days); day++) {
        json_t *other = json_deep_copy(good);
        json_array_foreach (other, index, record)
            if (is(record, "type", "run"))
                json_object_set_new(
                    record, "time",
                    json_sprintf("%s%s", days[day], fb_json_get(record, "time") + 10));
        if (day == 2)
            slow_evidence(other, 0);
        json_array_extend(records, other);
        json_decref(other);
    }
    json_decref(good);
}

static void shrink_collective(json_t *records, FB_UNUSED int how)
{
    json_t *record;
    size_t index;
    json_array_foreach (records, index, record) {
        if (!is(record, "benchmark", "allreduce"))
            continue;
        json_t *hosts = json_object_get(record, "hosts");
        json_array_remove(hosts, json_array_size(hosts) - 1);
        fb_json_put_count(json_object_get(record, "params"), "nodes",
                          (int64_t)json_array_size(hosts));
    }
}

static const struct harm {
    const char *name;
    void (*apply)(json_t *records, int how);
    int ways;
} harms[] = {{"remove", remove_evidence, 9},  {"damage", damage_evidence, 12},
             {"ports", damage_ports, 4},      {"slow", slow_evidence, 3},
             {"unstable", make_unstable, 1},  {"outdate", outdate_evidence, 2},
             {"shrink", shrink_collective, 1}};

static json_t *make_night(const night *how)
{
    json_t *records = json_array();
    char *text = NULL;
    size_t length = 0;
    FILE *out = open_memstream(&text, &length);
    simulate_night(out, how, &seed);
    fclose(out);
    for (char *line = text; line < text + length; line = strchr(line, '\n') + 1)
        assert_int_equal(
            json_array_append_new(records, json_loads(line, JSON_DISABLE_EOF_CHECK, NULL)), 0);
    free(text);
    return records;
}

/* Also asserts that each failed check says what is wrong and what to run. */
static bool is_accepted(const json_t *records, int nodes)
{
    FILE *file = fdopen(memfd_create("night", 0), "w");
    FB_AUTO(fb_strings) paths = {0};
    fb_accept_input input;
    fb_acceptance acceptance;
    fb_error error;
    for (size_t i = 0; i < json_array_size(records); i++) {
        json_dumpf(json_array_get(records, i), file, JSON_COMPACT | JSON_REAL_PRECISION(7));
        fputc('\n', file);
    }
    fflush(file);
    fb_strings_add(&paths, "/proc/self/fd/%d", fileno(file));
    assert_int_equal(
        fb_accept_input_load(&input, &paths, "tests/fixtures/night-rules.yaml", NULL, NULL, &error),
        FB_OK);
    input.rules.nodes = nodes;
    fb_accept(&acceptance, &input.results, &input.rules, NULL);
    for (const fb_check *check = acceptance.checks; check < acceptance.checks + acceptance.count;
         check++) {
        assert_true(check->passed || (check->detail.length && check->remedies.count));
        for (size_t i = 0; i < check->remedies.count; i++)
            assert_has(check->remedies.items[i], "fabricbench ");
    }
    bool accepted = fb_accepted(&acceptance);
    fb_acceptance_free(&acceptance);
    fb_accept_input_free(&input);
    fclose(file);
    return accepted;
}

static size_t harm_in_every_way(const json_t *sound, int nodes)
{
    size_t tried = 0;
    for (const struct harm *harm = harms; harm < harms + FB_COUNT(harms); harm++) {
        for (int how = 0; how < harm->ways; how++, tried++) {
            json_t *records = json_deep_copy(sound);
            harm->apply(records, how);
            if (is_accepted(records, nodes))
                fail_msg("%d nodes are accepted after '%s' number %d", nodes, harm->name, how);
            json_decref(records);
        }
    }
    return tried;
}

TEST(a_night_with_harmed_evidence_is_never_accepted)
{
    size_t tried = 0;
    for (int i = 0; i < NIGHTS; i++) {
        night how = {.nodes = 4 + i % 6, .rails = 1 + (int)draw(2), .disturbed = i % 2 ? 0.01 : 0};
        json_t *sound = make_night(&how);
        assert_true(is_accepted(sound, how.nodes));
        for (int round = 0; round < ROUNDS_OF_HARMS; round++)
            tried += harm_in_every_way(sound, how.nodes);
        json_decref(sound);
    }
    print_message("# %zu harmed nights, and none accepted\n", tried);
}

RUN_TESTS(T(a_night_with_harmed_evidence_is_never_accepted))
