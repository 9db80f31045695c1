/* The option of --api uct. */
#pragma once

#include "catalog/settings.h"

#define FB_UCT_OPERATIONS(X) \
    X(FB_BY_SIZE, "auto") X(FB_SHORT, "short") X(FB_BCOPY, "bcopy") X(FB_ZCOPY, "zcopy")
typedef enum fb_uct_operation { FB_ENUM(FB_UCT_OPERATIONS) } fb_uct_operation;

static inline fb_uct_operation fb_asked_operation(const fb_settings *settings)
{
    return (fb_uct_operation)fb_api_option(settings, 0)->choice;
}
