/* The runner as a library, on shell commands, which need no MPI. */
#include "base/files.h"
#include "launch/runner.h"
#include "tests/unit/unit.h"

static fb_error error;

/* Opens a runner, and launches `script`, which is not in its plan. Says whether that resumed. */
static bool launch(const char *folder, char *script, size_t round, fb_outcome expected)
{
    fb_plan plan = {.purpose = FB_FOR_SOAK, .command = "true", .folder = folder, .timeout = 10};
    FB_AUTO(fb_runner) runner = {0};
    FB_AUTO(fb_group_result) group = {0};
    assert_int_equal(fb_runner_open(&runner, &plan, &error), FB_OK);
    fb_cell cell = runner.matrix.cells[0];
    cell.arguments = (fb_strings){(char *[]){"sh", "-c", script}, 3};
    assert_int_equal(
        fb_runner_launch(&runner, &(fb_cell_group){{&cell}, 1}, round, 0, NULL, &group, &error),
        FB_OK);
    fb_launch_result result = group.launches[0];
    assert_int_equal(result.outcome, expected);
    assert_int_equal(fb_json_get_count(result.record, "round"), round + 1);
    json_auto_t *stored = json_load_file(result.path, 0, NULL);
    assert_string_equal(fb_json_get(stored, "outcome"), fb_outcome_name(expected).text);
    return result.resumed;
}

TEST(a_launch_resumes_by_its_key_and_round_in_any_order)
{
    FB_AUTO(fb_scratch) scratch = {0};
    assert_int_equal(fb_scratch_open(&scratch, &error), FB_OK);
    assert_false(launch(scratch.path, "exit 0", 0, FB_LAUNCH_OK));
    assert_false(launch(scratch.path, "kill -KILL $$", 0, FB_LAUNCH_CRASH));
    assert_false(launch(scratch.path, "exit 9", 4, FB_LAUNCH_ERROR));
    assert_true(launch(scratch.path, "exit 9", 4, FB_LAUNCH_ERROR));
    assert_true(launch(scratch.path, "kill -KILL $$", 0, FB_LAUNCH_CRASH));
    assert_true(launch(scratch.path, "exit 0", 0, FB_LAUNCH_OK));
    assert_false(launch(scratch.path, "exit 0", 1, FB_LAUNCH_OK));
}

RUN_TESTS(T(a_launch_resumes_by_its_key_and_round_in_any_order))
