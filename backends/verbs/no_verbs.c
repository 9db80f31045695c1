/* Stands in for the files that need the header of libibverbs, in a build without it. */
#include "harness/backend.h"

const fb_backend fb_verbs_backend = {
    .unavailable = "this build has no --api verbs; install the header of libibverbs "
                   "(libibverbs-dev or rdma-core-devel) or set VERBS_HOME, and run make again"};
