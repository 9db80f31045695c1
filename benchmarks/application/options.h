/* The places of these benchmarks' own options in settings->own, and their choices. */
#pragma once

#include "base/options.h"

enum { FB_QUEUE_OPTION, FB_DEPTH_OPTION, FB_ANY_SOURCE_OPTION };
#define FB_QUEUES(X) X(FB_POSTED, "posted") X(FB_UNEXPECTED, "unexpected")
enum { FB_ENUM(FB_QUEUES) };

enum { FB_SIDE_OPTION };
#define FB_COMPUTING_SIDES(X) X(FB_SENDER, "sender") X(FB_RECEIVER, "receiver")
enum { FB_ENUM(FB_COMPUTING_SIDES) };

enum { FB_DIMENSIONS_OPTION, FB_FACES_OPTION };
#define FB_FACE_KINDS(X) X(FB_STRIDED_FACES, "strided") X(FB_CONTIGUOUS_FACES, "contiguous")
enum { FB_ENUM(FB_FACE_KINDS) };
enum { FB_MOST_HALO_DIMENSIONS = 3 };
/* The cells along one edge of a rank's grid, if each of its faces has at most these bytes. */
size_t fb_halo_edge(int dimensions, uint64_t face_bytes);

/* The order of the metrics of loggp. */
enum {
    FB_LOGGP_LATENCY,
    FB_SEND_OVERHEAD,
    FB_RECEIVE_OVERHEAD,
    FB_GAP,
    FB_GAP_PER_BYTE,
    FB_FIT_ERROR,
    FB_LOGGP_METRICS
};
