#include "base/alloc.h"
#include "judge/rules/rules.h"
#include "unit.h"

static fb_limit limit;
static fb_error error;

TEST(bits_bytes_and_powers_of_two_are_never_confused)
{
    static const struct {
        const char *text;
        double value;
    } cases[] = {{"bandwidth >= 200 Gb/s", 25000},
                 {"bandwidth >= 200 GB/s", 200000},
                 {"bandwidth >= 200 GiB/s", 214748.3648},
                 {">=8Mb/s", 1},
                 {"Latency <= 1500 ns", 1.5},
                 {"latency < 2 \xc2\xb5s", 2},
                 {"bandwidth >= 90% of line rate", 0.9},
                 {"within 10% of 24 GB/s", 21600},
                 {"latency within 10 % of 2 us", 2.2},
                 {"message_rate >= 6 Mmsg/s", 6e6}};
    for (size_t i = 0; i < FB_COUNT(cases); i++) {
        assert_int_equal(fb_parse_limit(cases[i].text, NULL, &limit, &error), FB_OK);
        assert_near(limit.value, cases[i].value);
    }
}

TEST(a_doubtful_limit_is_refused_with_a_suggestion)
{
    static const char *const cases[][2] = {
        {"bandwidth >= 190 gb/s", "'Gb/s' (bits) or 'GB/s' (bytes)"},
        {"bandwidth >= 2 us", "use Gb/s"},
        {"latency <= 2 uss", "did you mean 'us'"},
        {"latency <= 2", "unknown unit"},
        {"latency >= 2 us", "did you mean '<='"},
        {"latncy <= 2 us", "did you mean 'latency'"},
        {"latency <= 2,5 us", "2.5 us"},
        {"within 10% of baseline", "baseline:"},
        {"latency <= 90% of line rate", "line rate"}};
    for (size_t i = 0; i < FB_COUNT(cases); i++) {
        assert_int_equal(fb_parse_limit(cases[i][0], NULL, &limit, &error), FB_USAGE);
        assert_has(error.text, cases[i][1]);
    }
}

RUN_TESTS(T(bits_bytes_and_powers_of_two_are_never_confused),
          T(a_doubtful_limit_is_refused_with_a_suggestion))
