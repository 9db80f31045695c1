#include "profiler/ledger.h"

#include <pthread.h>

atomic_bool fb_profiling;
_Thread_local fb_ledger *fb_thread_ledger;

static struct {
    pthread_mutex_t lock;
    pthread_key_t key;
    fb_ledger *first;
    const fb_call_kind *kinds[FB_MOST_CALL_KINDS];
    int kind_count;
} all = {.lock = PTHREAD_MUTEX_INITIALIZER};

static void leave_ledger(void *ledger)
{
    pthread_mutex_lock(&all.lock);
    ((fb_ledger *)ledger)->has_thread = false;
    fb_thread_ledger = NULL;
    pthread_mutex_unlock(&all.lock);
}

fb_ledger *fb_new_ledger(void)
{
    pthread_mutex_lock(&all.lock);
    if (!all.first)
        pthread_key_create(&all.key, leave_ledger);
    fb_ledger **place = &all.first;
    while (*place && (*place)->has_thread)
        place = &(*place)->next;
    fb_thread_ledger = *place = *place ? *place : fb_alloc(1, sizeof(fb_ledger));
    fb_thread_ledger->has_thread = true;
    pthread_setspecific(all.key, fb_thread_ledger);
    pthread_mutex_unlock(&all.lock);
    return fb_thread_ledger;
}

fb_ledger_row *fb_new_row(fb_ledger *ledger, fb_call_kind *kind, int range, fb_peers peers)
{
    pthread_mutex_lock(&all.lock);
    int number = kind->number ? kind->number : ++all.kind_count;
    all.kinds[number] = kind;
    kind->number = number;
    pthread_mutex_unlock(&all.lock);
    if (!ledger->rows[number])
        ledger->rows[number] = fb_alloc(FB_SIZE_RANGES, sizeof *ledger->rows[0]);
    return ledger->rows[number][range][peers] = fb_alloc(1, sizeof(fb_ledger_row));
}

void fb_note_transfer(int lane, size_t bytes, bool is_rendezvous)
{
    if (!atomic_load_explicit(&fb_profiling, memory_order_relaxed))
        return;
    fb_ledger *ledger = fb_own_ledger();
    ledger->lanes[lane] += bytes;
    ledger->open.rendezvous |= is_rendezvous;
    ledger->open.lanes[lane] += bytes + 1; /* an empty message has a lane too */
    ledger->open.lane_mask |= 1U << lane;
}

void fb_visit_rows(fb_row_visitor *visit, void *state)
{
    for (const fb_ledger *ledger = all.first; ledger; ledger = ledger->next)
        for (int kind = 1; kind <= all.kind_count; kind++)
            for (int range = 0; ledger->rows[kind] && range < FB_SIZE_RANGES; range++)
                for (fb_peers peers = 0; peers < FB_PEER_KINDS; peers++)
                    if (ledger->rows[kind][range][peers])
                        visit(state, all.kinds[kind],
                              range < 2 ? range - 1 : (int64_t)((uint64_t)1 << (range - 2)), peers,
                              ledger->rows[kind][range][peers]);
}

uint64_t fb_bytes_on_lane(int lane)
{
    uint64_t bytes = 0;
    for (const fb_ledger *ledger = all.first; ledger; ledger = ledger->next)
        bytes += ledger->lanes[lane];
    return bytes;
}
