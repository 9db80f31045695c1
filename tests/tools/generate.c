/* generate launches LABEL COUNT SEED [FROM TO FACTOR]
 * generate links|compact NODES [FAULT]...
 * generate night NODES RAILS SEED DISTURBED_SHARE
 * generate fabric DIR PODS,LEAVES,NODES,SPINES,PARALLEL,CORES cover|routes|cables|switches|blind
 * [END=SPEED|END>SPEED]... */
#include "base/files.h"
#include "tests/tools/fabrics.h"
#include "tests/tools/night.h"
#include "tests/tools/simulate.h"

#include <stdlib.h>
#include <string.h>

static int generate_fabric(const char *folder, const char *numbers, const char *how, char **faults)
{
    fabric_shape shape = {0};
    int *fields[] = {&shape.pods,   &shape.leaves,   &shape.nodes,
                     &shape.spines, &shape.parallel, &shape.cores};
    fb_error error;
    for (size_t i = 0; i < FB_COUNT(fields); i++, numbers += strcspn(numbers, ","))
        *fields[i] = (int)strtol(numbers += *numbers == ',', NULL, 10);
    FB_AUTO(made_fabric) fabric = make_fabric(&shape, 1);
    for (; *faults; faults++) {
        size_t length = strcspn(*faults, "=>");
        FB_AUTO_FREE char *end = fb_format("%.*s", (int)length, *faults);
        int lane = find_lane(&fabric, end);
        if (lane < 0 || !(*faults)[length])
            return 2;
        fabric.lanes[lane].speed = strtod(*faults + length + 1, NULL);
        if ((*faults)[length] == '=')
            fabric.lanes[lane ^ 1].speed = fabric.lanes[lane].speed;
    }
    FB_TRY(fb_make_folder(folder, &error));
    write_fabric_files(&fabric, folder);
    FB_AUTO_FREE char *topology = fb_format("%s/%s", folder,
                                            strcmp(how, "switches") ? "ibnetdiscover.txt"
                                                                    : "topology.conf"),
                      *routes = fb_format("%s/dump_fts.txt", folder);
    sweep_cost cost = sweep_fabric(
        &fabric, strcmp(how, "blind") ? topology : NULL,
        fb_list_has("cover,routes", how) ? routes : NULL,
        (fb_survey_plan){.covers_cables = !strcmp(how, "cover"), .retests = 3, .seed = 1}, stdout);
    fprintf(stderr, "%zu rounds, %g seconds of planning\n", cost.rounds, cost.seconds);
    return 0;
}

int main(int argc, char **argv)
{
    uint64_t random = 1;
    if (argc >= 3 && !strcmp(argv[1], "links")) {
        simulate_links(stdout, (int)strtol(argv[2], NULL, 10), argv + 3, &random);
        return 0;
    }
    if (argc >= 3 && !strcmp(argv[1], "compact")) {
        double seconds =
            simulate_compact_links(stdout, (int)strtol(argv[2], NULL, 10), argv + 3, &random);
        fprintf(stderr, "%g seconds of writing\n", seconds);
        return 0;
    }
    if (argc >= 5 && !strcmp(argv[1], "fabric"))
        return generate_fabric(argv[2], argv[3], argv[4], argv + 5);
    if (argc == 6 && !strcmp(argv[1], "night")) {
        random = strtoull(argv[4], NULL, 10);
        simulate_night(stdout,
                       &(night){(int)strtol(argv[2], NULL, 10), (int)strtol(argv[3], NULL, 10),
                                strtod(argv[5], NULL)},
                       &random);
        return 0;
    }
    if (argc != 5 && argc != 8)
        return 2;
    simulation how = {.label = argv[2], .launches = (int)strtol(argv[3], NULL, 10), .noise = 0.01};
    random = strtoull(argv[4], NULL, 10);
    if (argc == 8) {
        how.slow_from = strtol(argv[5], NULL, 10);
        how.slow_to = strtol(argv[6], NULL, 10);
        how.factor = strtod(argv[7], NULL);
    }
    simulate_launches(stdout, &how, &random);
    return 0;
}
