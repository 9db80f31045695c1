/* Sees what carries the data, by counting the calls that UCP makes into each transport.
 *
 * The executable defines uct_iface_open, and so learns of every transport that UCX opens. While
 * the intercept is on, their function tables point at counting wrappers. While it is off they are
 * as UCX made them, so the timed path is untouched. */
#pragma once

#include "base/options.h"
#include "harness/memory/memory.h"

enum { FB_MAX_LANES = 24 };

typedef struct fb_lane {
    char transport[16], device[32];
} fb_lane;

/* The ways in which a transport can be handed data. */
#define FB_METHODS(X) \
    X(FB_AM_SHORT, "short active message") \
    X(FB_AM_BCOPY, "copied active message") \
    X(FB_AM_ZCOPY, "zero-copy active message") \
    X(FB_PUT_SHORT, "short put") \
    X(FB_PUT_BCOPY, "copied put") \
    X(FB_PUT_ZCOPY, "zero-copy put") \
    X(FB_GET_SHORT, "short get") \
    X(FB_GET_BCOPY, "copied get") \
    X(FB_GET_ZCOPY, "zero-copy get") \
    X(FB_TAG_SHORT, "short offloaded tag") \
    X(FB_TAG_BCOPY, "copied offloaded tag") \
    X(FB_TAG_ZCOPY, "zero-copy offloaded tag") X(FB_ATOMIC, "atomic")
typedef enum fb_method { FB_ENUM(FB_METHODS) FB_METHOD_COUNT } fb_method;

/* What a call carries, whatever its method. A window's data go by the first of these that is used
 * at all; its locks and fences use the later ones. */
typedef enum fb_cargo { FB_PUTS_AND_GETS, FB_ATOMICS, FB_MESSAGES, FB_CARGO_KINDS } fb_cargo;

/* Without the protocol's own messages, and copies between a GPU and its host. */
typedef struct fb_method_use {
    uint64_t calls, bytes;
} fb_method_use;

typedef struct fb_traffic {
    struct {
        fb_lane lane;
        uint64_t bytes;    /* without the protocol's own messages */
    } lanes[FB_MAX_LANES]; /* those that were called at all */
    int count;
    bool rendezvous;
    bool direct; /* a transport was handed one of the buffers itself, not a copy */
    uint64_t calls;
    fb_method_use methods[FB_METHOD_COUNT];
    uint64_t unstaged; /* bytes that cuda_copy moved from one of the buffers straight to another */
} fb_traffic;

/* NULL if the intercept can see UCX's transports, else why not. */
const char *fb_intercept_obstacle(void);
/* Whether UCX has opened this transport in this process. */
bool fb_intercept_has(const char *transport);
/* Whether UCX's memory hooks have not seen this address allocated on a GPU. */
bool fb_ucx_takes_for_host(const void *address);
/* `is_on_device` tells further buffers of the benchmark's. */
void fb_intercept_start(const fb_buffer *send, const fb_buffer *recv,
                        bool (*is_on_device)(const void *address));
/* Returns a bit for each fb_cargo that was carried. */
unsigned fb_intercept_stop(void);
/* What it saw until then. Only these cargoes count as payload. */
fb_traffic fb_intercepted(unsigned cargoes);

/* For a profile, in place of all that: from now on each call that carries payload or begins a
 * rendezvous is told to `follower`, on the thread that made it. */
typedef void fb_follower(int lane, size_t bytes, bool is_rendezvous);
void fb_intercept_follow(fb_follower *follower);
fb_lane fb_followed_lane(int number);
