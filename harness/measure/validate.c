#include "harness/measure/validate.h"

#include "base/alloc.h"
#include "base/units.h"
#include "catalog/sizes.h"
#include "harness/contents.h"
#include "harness/job/rank_state.h"
#include "harness/reuse.h"

#define ENOUGH_BYTES (4 * FB_MIB)
enum { MOST_ROUNDS = 16, ENOUGH_MESSAGES = 256 };

/* The same on every rank. */
static uint64_t rounds_for(const fb_bench_instance *instance, uint64_t timed)
{
    const fb_bench_args *t = &instance->args;
    const fb_settings *settings = t->settings;
    uint64_t window = (uint64_t)t->window;
    uint64_t bytes = FB_MAX(t->size, 1) * window * fb_block_count(settings, t->ranks);
    uint64_t rounds = FB_MIN(ENOUGH_BYTES / bytes, ENOUGH_MESSAGES / window);
    rounds = FB_CLAMP(rounds, window > 1 && settings->reuse != FB_FRESH ? 1U : 2U, MOST_ROUNDS);
    if (settings->full_validation)
        rounds = FB_MAX(rounds, (timed * (uint64_t)instance->variant.window + window - 1) / window);
    return rounds + (uint64_t)settings->extra_rounds;
}

static fb_status run_round(fb_bench_instance *instance, uint64_t round, fb_error *error)
{
    fb_bench_args *t = &instance->args;
    if (instance->ops->check)
        return instance->ops->check(t, instance->ops->run, round, error);
    if (t->settings->root == FB_ROTATE)
        t->root = (int)(round % (uint64_t)t->ranks);
    if (t->settings->reuse == FB_FRESH) {
        fb_renew_buffers(t);
        fb_write_guards(instance);
    }
    fb_fill_blocks(instance, round);
    if (instance->ops->one_sided)
        fb_job_barrier(t->job);
    instance->ops->run(t, 1);
    if (instance->ops->one_sided)
        fb_job_barrier(t->job);
    FB_TRY(fb_check_blocks(instance, round, error));
    return fb_check_guards(instance, error);
}

fb_status fb_validate(fb_bench_instance *instance, int64_t size, uint64_t timed, fb_error *error)
{
    fb_status status = FB_OK;
    fb_error later;
    fb_enter_phase("validation", size);
    fb_instance_setup_size(instance, size, FB_FOR_VALIDATION);
    fb_write_guards(instance);
    uint64_t rounds = rounds_for(instance, timed);
    /* A rank that has found a fault goes on until all agree, so that it leaves no peer waiting. */
    for (uint64_t round = 1; round <= rounds; round++) {
        fb_status outcome = run_round(instance, round, status ? &later : error);
        status = status ? status : outcome;
        fb_tick();
        if (round % MOST_ROUNDS == 0 || round == rounds) {
            status = fb_job_agree(instance->args.job, status, error);
            if (status)
                break;
        }
    }
    fb_instance_teardown_size(instance);
    return status;
}
