#include "cli/mpi/help.h"

#include "base/version.h"
#include "catalog/api.h"
#include "catalog/osu_header.h"
#include "catalog/parse_settings.h"

void fb_print_benchmark_help(const fb_settings *settings, const char *program)
{
    const fb_benchmark *benchmark = settings->benchmark;
    bool places = benchmark->places >= FB_LIKE_PLACES_IN_HELP;
    FB_AUTO_FREE fb_option *options = fb_options_of(benchmark);
    printf("usage: mpirun -np RANKS %s%s [OPTION]...%s\n\n%s. RANKS: %s.\n", program,
           fb_uses_nccl(settings) && !benchmark->api ? " --api nccl" : "",
           places                                    ? " [SRC DST]"
           : benchmark->places == FB_SYMMETRIC_PLACE ? " [heap|global]"
                                                     : "",
           benchmark->title, benchmark->ranks->text);
    if (places)
        puts("SRC and DST place the two sides' buffers: H (host), D (device) or M (managed).");
    if (benchmark->places == FB_SYMMETRIC_PLACE)
        puts("The buffers are on the symmetric heap (the default), or in a global variable.");
    putchar('\n');
    fb_options_help(options, benchmark->options, stdout);
    puts("\nExit status: 0 ok, 2 bad usage, 3 transport or device unavailable, 4 corrupt data,\n5 "
         "no progress, 6 MPI, UCX, CUDA or I/O error.");
}

void fb_print_benchmark_version(const fb_settings *settings)
{
    FB_AUTO(fb_text) title = {0};
    if (settings->osu_name && fb_uses_nccl(settings))
        fb_osu_title(&title, settings);
    else if (settings->osu_name)
        fb_osu_title_of(&title, settings->benchmark, "");
    printf("%s%sfabricbench %s\n", fb_text_get(&title), settings->osu_name ? "# " : "", FB_VERSION);
}
