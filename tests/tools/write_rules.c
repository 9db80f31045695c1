/* write_rules FILE RANKS SIZE ALGORITHM COLLECTIVE...: writes rules as `tune` does, which give that
 * algorithm to that size and not to half or twice it. Prints the settings that load them. */
#include "commands/tune/coll_rules.h"

#include <stdio.h>

int main(int argc, char **argv)
{
    FB_AUTO(fb_known_settings) known = {0};
    FB_AUTO(fb_coll_rules) rules = {0};
    FB_AUTO(fb_strings) settings = {0};
    fb_error error;
    if (argc < 6)
        fb_die(FB_USAGE, "usage: write_rules FILE RANKS SIZE ALGORITHM COLLECTIVE...");
    if (fb_known_settings_load(&known, &error))
        fb_die(error.status, "%s", error.text);
    int64_t size = strtol(argv[3], NULL, 10);
    fb_size_choice choices[] = {{size / 2, 0}, {size, (int)strtol(argv[4], NULL, 10)}};
    for (int i = 5; i < argc; i++) {
        fb_collective collective;
        if (!fb_known_collective(&known, argv[i], &collective))
            fb_die(FB_USAGE, "%s takes no rules", argv[i]);
        bool for_all = collective.bytes == FB_RULE_FOR_ALL;
        fb_coll_rules_add(&rules, &collective, (int)strtol(argv[2], NULL, 10),
                          for_all ? &(fb_size_choice){-1, choices[1].algorithm} : choices,
                          for_all ? 1 : 2, &(fb_strings){0});
    }
    if (fb_coll_rules_write(&rules, argv[1], &settings, &error))
        fb_die(error.status, "%s", error.text);
    for (size_t i = 0; i < settings.count; i++)
        puts(settings.items[i]);
    return 0;
}
