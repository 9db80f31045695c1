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

/* `before` may change the arguments. `book` runs after a success, and has `call`. */
#define FB_WRAP_AS(function, name, call_role, parameters, arguments, before, book) \
    FB_REPLACE(function, parameters) \
    static fb_call_kind kind = {#name, .role = (call_role)}; \
    if (!atomic_load_explicit(&fb_profiling, memory_order_relaxed) || fb_own_ledger()->in_call) \
        return real arguments; \
    fb_call *call = &(fb_call){fb_thread_ledger, &kind, 0}; \
    call->ledger->in_call = true; \
    FB_ITEMS before; \
    uint64_t began = fb_ticks(); \
    int result = real arguments; \
    uint64_t ended = fb_ticks(); \
    call->ticks = ended > began ? ended - began : 0; \
    if (result == MPI_SUCCESS) \
        (book); \
    else \
        fb_book_call(call); \
    call->ledger->in_call = false; \
    return result; \
    }

#define FB_WRAP(name, ...) FB_WRAP_AS(name, name, __VA_ARGS__)

/* For `before`: a status is needed even where the program wants none. */
#define FB_OWN_STATUS \
    MPI_Status own_status; \
    status = status == MPI_STATUS_IGNORE ? &own_status : status
