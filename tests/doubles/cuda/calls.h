/* What the driver double offers to the double of NCCL, in place of its kernels. */
#pragma once

#include <cuda.h>

struct cudouble_call {
    void (*run)(void *data); /* when the stream gets to it; from a graph, at each launch */
    void *data;
    double microseconds; /* on the model's clock */
};

CUresult cudouble_enqueue(CUstream stream, struct cudouble_call call);
/* Where the bytes are, or NULL unless they are all in one device buffer. */
void *cudouble_device_bytes(const void *address, size_t size);
