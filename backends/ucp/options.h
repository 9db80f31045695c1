/* The options of --api ucp. */
#pragma once

#include "catalog/settings.h"

#define FB_MESSAGE_KINDS(X) X(FB_TAGGED, "tag") X(FB_ACTIVE, "am") X(FB_STREAMED, "stream")
#define FB_POST_MODES(X) X(FB_POST_EACH, "each") X(FB_POST_VECTOR, "iov")
#define FB_WORKER_MODES(X) X(FB_WORKER_PER_THREAD, "per-thread") X(FB_WORKER_SHARED, "shared")
enum { FB_ENUM(FB_MESSAGE_KINDS) };
enum { FB_ENUM(FB_WORKER_MODES) };
enum { FB_ENUM(FB_POST_MODES) };
enum { FB_MESSAGES_OPTION, FB_WORKERS_OPTION, FB_POST_OPTION };

static inline bool fb_sends_active_messages(const fb_settings *settings)
{
    return fb_api_option(settings, FB_MESSAGES_OPTION)->choice == FB_ACTIVE;
}

static inline bool fb_sends_streams(const fb_settings *settings)
{
    return fb_api_option(settings, FB_MESSAGES_OPTION)->choice == FB_STREAMED;
}

static inline bool fb_posts_vectors(const fb_settings *settings)
{
    return fb_api_option(settings, FB_POST_OPTION)->choice == FB_POST_VECTOR;
}
