#include "profiler/sockets.h"

#include <dirent.h>
#include <linux/tcp.h>
#include <netinet/in.h>
#include <stdlib.h>

int64_t fb_bytes_sent_by_tcp(void)
{
    DIR *descriptors = opendir("/proc/self/fd");
    int64_t bytes = 0;
    for (const struct dirent *entry; descriptors && (entry = readdir(descriptors));) {
        struct tcp_info info = {0};
        socklen_t length = sizeof info;
        if (*entry->d_name != '.' && !getsockopt((int)strtol(entry->d_name, NULL, 10), IPPROTO_TCP,
                                                 TCP_INFO, &info, &length))
            bytes += (int64_t)info.tcpi_bytes_acked;
    }
    if (descriptors)
        closedir(descriptors);
    return bytes;
}
