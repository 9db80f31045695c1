/* The kernel as a witness of what UCX does not carry. */
#pragma once

#include <stdint.h>

/* What this process has sent on the TCP connections that it has open. */
int64_t fb_bytes_sent_by_tcp(void);
