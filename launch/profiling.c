#include "launch/profiling.h"

#include "base/files.h"
#include "records/profile.h"

#include <string.h>
#include <unistd.h>

fb_status fb_add_profiler_settings(fb_strings *settings, const char *folder, const char *preloaded,
                                   fb_error *error)
{
    FB_AUTO_FREE char *installed = fb_installed_path(FB_PROFILE_LOADER),
                      *loader = realpath(installed, NULL), *here = getcwd(NULL, 0);
    if (!loader)
        return fb_fail(error, FB_UNAVAILABLE,
                       "the profiler, %s, is missing; run make install again", installed);
    if (strpbrk(loader, " :"))
        return fb_fail(error, FB_UNAVAILABLE,
                       "%s cannot be preloaded, for the blank or colon in its path; install "
                       "fabricbench elsewhere",
                       loader);
    fb_strings_add(settings, "LD_PRELOAD=%s%s%s", preloaded ? preloaded : "",
                   preloaded && *preloaded ? ":" : "", loader);
    /* The program may change its folder. */
    fb_strings_add(settings, FB_PROFILE_FOLDER "=%s%s%s", *folder == '/' || !here ? "" : here,
                   *folder == '/' || !here ? "" : "/", folder);
    return FB_OK;
}
