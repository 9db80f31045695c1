/* The other files that users hand over: rules in YAML, topologies and routes, lists of pairs, and
 * job logs.
 */
#include "catalog/datatype.h"
#include "judge/accept/accept.h"
#include "judge/diagnose/signatures.h"
#include "tests/fuzz/input.h"

/* A file may hold the routes too. */
static void walk_all_paths(fb_wiring *wiring, const char *path)
{
    FB_AUTO(fb_fabric) fabric = {0};
    int ends = (int)FB_MIN(wiring->hosts.count, 64), *lanes = fb_alloc((size_t)ends, sizeof(int));
    fb_fabric_path found;
    fb_read_routes(wiring, path, &(fb_error){0});
    for (int end = 0; end < ends; end++)
        lanes[end] = fb_find_attachment(wiring, wiring->hosts.entries[end]->key, "", 0);
    fb_fabric_open(&fabric, wiring, ends, lanes, true);
    for (int i = 0; i < ends * ends; i++)
        fb_find_path(&fabric, i / ends, i % ends, &found);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    static fb_signatures signatures;
    char *path = input_file(data, size), *spec = fb_format("indx:%s", path);
    fb_error error;
    fb_rules rules;
    fb_shape shape = {0};
    fb_diagnosis diagnosis;
    fb_wiring wiring;
    if (!signatures.count && fb_signatures_load(&signatures, &(fb_strings){0}, &error))
        abort();
    fb_rules_load(&rules, path, &error);
    if (!fb_wiring_load(&wiring, path, NULL, &error))
        walk_all_paths(&wiring, path);
    fb_parse_shape(spec, &shape, &error);
    fb_diagnose(&signatures, path, &diagnosis, &error);
    free(fb_fingerprint(&diagnosis, FB_LAUNCH_CRASH, 1));
    fb_diagnosis_free(&diagnosis);
    fb_shape_free(&shape);
    fb_wiring_free(&wiring);
    fb_rules_free(&rules);
    free(spec);
    return 0;
}
