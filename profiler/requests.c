#include "profiler/requests.h"

#include <pthread.h>

enum { CHAIN_BITS = 14 };

typedef struct entry {
    struct entry *next;
    MPI_Request request;
    uint64_t serial;
    fb_operation operation;
} entry;

_Atomic uint64_t fb_request_serial;

static struct {
    pthread_mutex_t lock;
    bool threaded;
    entry *chains[1 << CHAIN_BITS], *spare;
} table = {.lock = PTHREAD_MUTEX_INITIALIZER};

void fb_requests_start(bool threaded)
{
    table.threaded = threaded;
}

static entry **lock_chain(MPI_Request request)
{
    if (table.threaded)
        pthread_mutex_lock(&table.lock);
    return &table.chains[(uint64_t)(uintptr_t)request * 0x9e3779b97f4a7c15U >> (64 - CHAIN_BITS)];
}

static void unlock(void)
{
    if (table.threaded)
        pthread_mutex_unlock(&table.lock);
}

void fb_remember(MPI_Request request, const fb_operation *operation)
{
    entry **chain = lock_chain(request),
          *added = table.spare ? table.spare : fb_alloc(1, sizeof *added);
    table.spare = added->next;
    *added = (entry){*chain, request, fb_requests_so_far() + 1, *operation};
    atomic_store_explicit(&fb_request_serial, added->serial, memory_order_relaxed);
    *chain = added;
    unlock();
}

static bool take(entry **place, fb_operation *operation)
{
    entry *found = *place;
    if (found) {
        *operation = found->operation;
        *place = found->next;
        found->next = table.spare;
        table.spare = found;
    }
    return found != NULL;
}

bool fb_take_request(MPI_Request request, uint64_t so_far, fb_operation *operation)
{
    entry **place = lock_chain(request);
    while (*place && ((*place)->request != request || (*place)->serial > so_far))
        place = &(*place)->next;
    bool found = take(place, operation);
    unlock();
    return found;
}

bool fb_take_any_request(fb_operation *operation)
{
    static size_t chain;
    while (chain + 1 < FB_COUNT(table.chains) && !table.chains[chain])
        chain++;
    return take(&table.chains[chain], operation);
}
