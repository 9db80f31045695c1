/* How a call of MPI is wrapped.
 *
 * Each wrapper has the names MPI_x and PMPI_x. Fortran's bindings call one or the other, so they
 * need no wrappers of their own. A call that is made within another is not counted. */
#pragma once

#include "profiler/booking.h"

#include <dlfcn.h>

#define FB_ITEMS(...) __VA_ARGS__

/* Begins the definition of both, in which `real` is the MPI's own. */
#define FB_REPLACE(function, parameters) \
    int MPI_##function parameters __attribute__((alias("PMPI_" #function))); \
    int PMPI_##function parameters \
    { \
        static __typeof__(PMPI_##function) *_Atomic looked_up; \
        __typeof__(PMPI_##function) *real = \
            atomic_load_explicit(&looked_up, memory_order_relaxed); \
        if (!real) \
            looked_up = real = dlsym(RTLD_NEXT, "PMPI_" #function);

/* As a clean-up, since an error handler of C++ may throw through the wrapper. */
static inline void fb_leave_call(fb_ledger **ledger)
{
    (*ledger)->in_call = false;
}

/* `before` may change the arguments, and `weight`: the calls that this one is timed for. `book`
 * runs after a success. Both have `call`. */
#define FB_WRAP_AS(function, name, call_role, parameters, arguments, before, book) \
    FB_REPLACE(function, parameters) \
    static fb_call_kind kind = {#name, .role = (call_role)}; \
    if (!atomic_load_explicit(&fb_profiling, memory_order_relaxed) || fb_own_ledger()->in_call) \
        return real arguments; \
    __attribute__((cleanup(fb_leave_call))) fb_ledger *own_ledger = fb_thread_ledger; \
    fb_call *call = &(fb_call){own_ledger, &kind, 0}; \
    own_ledger->in_call = true; \
    uint64_t weight = 1; \
    FB_ITEMS before; \
    uint64_t began = weight ? fb_ticks() : 0; \
    int result = real arguments; \
    uint64_t ended = weight ? fb_ticks() : 0; \
    call->ticks = ended > began ? (ended - began) * weight : 0; \
    if (result == MPI_SUCCESS) \
        (book); \
    else \
        fb_book_call(call); \
    return result; \
    }

#define FB_WRAP(name, ...) FB_WRAP_AS(name, name, __VA_ARGS__)

/* For `before`: a status is needed even where the program wants none. */
#define FB_OWN_STATUS \
    MPI_Status own_status; \
    status = status == MPI_STATUS_IGNORE ? &own_status : status

/* For `before`. Some programs poll in their inner loop, where two readings of the clock would cost
 * more than the poll. So after a while only a sample of the polls is timed. */
#define FB_SAMPLE weight = fb_weight_of_poll(call->ledger)
static inline uint64_t fb_weight_of_poll(fb_ledger *ledger)
{
    enum { ALL_TIMED = 20000, ONE_IN = 127 };
    return ++ledger->polls <= ALL_TIMED ? 1 : ledger->polls % ONE_IN ? 0 : ONE_IN;
}
