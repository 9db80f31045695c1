#include "catalog/osu_header.h"

#include "catalog/api.h"

#include <string.h>

void fb_osu_title_of(fb_text *out, const fb_benchmark *benchmark, const char *accelerator)
{
    const char *title = benchmark->title;
    int call = fb_starts_with(title, "MPI_") ? (int)strcspn(title, " ") : 0;
    if (call)
        fb_text_add(out, "# OSU %.*s%s%s Test v7.4\n", call, title, accelerator, title + call);
    else if (benchmark->api)
        fb_text_add(out, "# OSU %s Test v7.4\n", title);
    else
        fb_text_add(out, "# OSU MPI%s %s Test v7.4\n", accelerator, title);
}

void fb_osu_title(fb_text *out, const fb_settings *s)
{
    if (fb_uses_nccl(s))
        fb_text_add(out, "# OSU NCCL-CUDA %s Test v7.4\n", s->benchmark->title);
    else
        fb_osu_title_of(out, s->benchmark, fb_uses_cuda(s) ? "-CUDA" : "");
}

void fb_osu_header(fb_text *out, const fb_settings *s, int ranks)
{
    if (s->benchmark->osu_header) {
        s->benchmark->osu_header(out, s, ranks);
        return;
    }
    bool says_places = fb_uses_nccl(s) && s->benchmark->ranks->paired;
    fb_text_add(out, "%s", says_places ? "" : "\n");
    fb_osu_title(out, s);
    if (says_places)
        fb_text_add(out, "# Send Buffer on DEVICE (D) and Receive Buffer on DEVICE (D)\n");
}
