/* NCCL's interface, looked up at run time so that a build needs none of it. It has not changed
 * since 2.13. tests/doubles/nccl.c holds it against nccl.h. */
#pragma once

#include "catalog/datatype.h"

enum { FB_NCCL_ID_BYTES = 128 };
#ifndef NCCL_H_
typedef struct {
    char internal[FB_NCCL_ID_BYTES];
} ncclUniqueId;
#endif
typedef struct ncclComm *fb_nccl_comm;
struct CUstream_st;

enum { FB_NCCL_INVALID_USAGE = 5, FB_NCCL_OLDEST = 21300 };
/* By fb_element. An fb_operator has NCCL's own number. */
/* clang-format off */
#define FB_NCCL_TYPES(X) X(Int8, 0) X(Int32, 2) X(Float32, 7) X(Int64, 4) X(Float64, 8) X(Float16, 6) \
    X(Bfloat16, 9) X(Uint8, 1) X(Uint32, 3) X(Uint64, 5)
/* clang-format on */

/* Each returns 0 or an error. `unsigned` stands for NCCL's enumerations. */
/* clang-format off */
#define FB_NCCL_QUEUE fb_nccl_comm, struct CUstream_st *
#define FB_NCCL_FUNCTIONS(X) \
    X(GetVersion, int *) \
    X(GetUniqueId, ncclUniqueId *) \
    X(CommInitRank, fb_nccl_comm *, int, ncclUniqueId, int) \
    X(CommDestroy, fb_nccl_comm) \
    X(CommGetAsyncError, fb_nccl_comm, unsigned *) \
    X(GroupStart, void) \
    X(GroupEnd, void) \
    X(Send, const void *, size_t, unsigned, int, FB_NCCL_QUEUE) \
    X(Recv, void *, size_t, unsigned, int, FB_NCCL_QUEUE) \
    X(Broadcast, const void *, void *, size_t, unsigned, int, FB_NCCL_QUEUE) \
    X(AllGather, const void *, void *, size_t, unsigned, FB_NCCL_QUEUE) \
    X(Reduce, const void *, void *, size_t, unsigned, unsigned, int, FB_NCCL_QUEUE) \
    X(AllReduce, const void *, void *, size_t, unsigned, unsigned, FB_NCCL_QUEUE) \
    X(ReduceScatter, const void *, void *, size_t, unsigned, unsigned, FB_NCCL_QUEUE)
/* clang-format on */

typedef struct fb_nccl_library {
#define FB_NCCL_MEMBER(name, ...) unsigned (*name)(__VA_ARGS__);
    FB_NCCL_FUNCTIONS(FB_NCCL_MEMBER)
    const char *(*GetErrorString)(unsigned);
    const char *(*GetLastError)(fb_nccl_comm);
    void (*ResetDebugInit)(void); /* NULL before 2.24 */
} fb_nccl_library;

extern fb_nccl_library fb_nccl;

/* `version` gets "2.28.9". */
fb_status fb_nccl_load(char *version, size_t capacity, fb_error *error);
/* The other ranks would wait for this one for ever, so any error ends the job. */
_Noreturn void fb_nccl_die(const char *call, unsigned result);

#define FB_NCCL_CALL(name, ...) fb_nccl_check("nccl" #name, fb_nccl.name(__VA_ARGS__))
static inline void fb_nccl_check(const char *call, unsigned result)
{
    if (result)
        fb_nccl_die(call, result);
}
