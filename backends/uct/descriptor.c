#include "backends/direct/descriptor.h"
#include "backends/uct/options.h"

static const fb_option options[] = {
    {"send-as", 0, FB_CHOICES(FB_UCT_OPERATIONS),
     "With --api uct: short, copied or zero-copy operations. By default each size takes the first "
     "that holds it.",
     fb_read_choice, FB_API_OWN(0), .group = "transport",
     FB_PARAMETER(.key = "send_as", .usual = "auto")},
    {0},
};

const fb_api fb_uct_api = {.name = "uct",
                           .benchmarks = FB_DIRECT_BENCHMARKS,
                           .own_options = options,
                           .check = fb_check_direct};
