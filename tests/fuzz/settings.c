/* The other files that users hand over: rules in YAML, topology.conf, lists of pairs, and job logs.
 */
#include "catalog/datatype.h"
#include "judge/accept/accept.h"
#include "judge/diagnose/signatures.h"
#include "tests/fuzz/input.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    static fb_signatures signatures;
    char *path = input_file(data, size), *spec = fb_format("indx:%s", path);
    fb_error error;
    fb_rules rules;
    fb_shape shape = {0};
    fb_diagnosis diagnosis;
    fb_map switches = {0};
    if (!signatures.count && fb_signatures_load(&signatures, &(fb_strings){0}, &error))
        abort();
    fb_rules_load(&rules, path, &error);
    fb_read_switches(path, &switches, &error);
    fb_parse_shape(spec, &shape, &error);
    fb_diagnose(&signatures, path, &diagnosis, &error);
    free(fb_fingerprint(&diagnosis, FB_LAUNCH_CRASH, 1));
    fb_diagnosis_free(&diagnosis);
    fb_shape_free(&shape);
    fb_map_free(&switches);
    fb_rules_free(&rules);
    free(spec);
    return 0;
}
