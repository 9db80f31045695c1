#include "backends/direct/direct.h"

fb_buffer *fb_reached_buffer(fb_bench_args *t)
{
    fb_buffer *buffers[] = {[FB_BY_PUT] = &t->recv_buffer, [FB_BY_GET] = &t->send_buffer};
    return buffers[fb_access_of(t->settings)];
}

void fb_swap_with_peer(const fb_bench_args *t, void *bytes, size_t length)
{
    PMPI_Sendrecv_replace(bytes, (int)length, MPI_BYTE, t->peer, 0, t->peer, 0, t->job->control,
                          MPI_STATUS_IGNORE);
}

void fb_name_lane(const fb_bench_args *t, const char *transport, const char *device,
                  fb_point *point)
{
    struct {
        char device[sizeof point->devices / 2];
    } own = {""}, theirs;
    FB_SET_TEXT(point->transport, transport);
    if (!fb_is_network(transport))
        return;
    FB_SET_TEXT(own.device, device);
    theirs = own;
    fb_job_barrier(t->job);
    fb_swap_with_peer(t, &theirs, sizeof theirs);
    FB_AUTO(fb_strings) devices = {0};
    fb_strings_add_once(&devices, own.device);
    fb_strings_add_once(&devices, theirs.device);
    fb_strings_sort(&devices);
    FB_AUTO_FREE char *list = fb_strings_join(&devices, ",");
    FB_SET_TEXT(point->devices, list);
    point->loopback = t->job->nodes == 1;
}
