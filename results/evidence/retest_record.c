#include "results/evidence/retest_record.h"

#include "results/model/retests.h"

fb_retest_record fb_read_retest(fb_store *store, json_t *record)
{
    return (fb_retest_record){
        .id = fb_json_get(record, "id"),
        .previous = fb_json_get(record, "previous"),
        .time = fb_json_get(record, "time"),
        .nodes = fb_json_get(record, "nodes"),
        .number = (int)FB_CLAMP(fb_json_get_count(record, "number"), 0, 1000000),
        .replaced = fb_store_fields(store, json_object_get(record, "replaced")),
        .not_replaced = fb_store_fields(store, json_object_get(record, "not_replaced")),
        .suspects_before = fb_store_fields(store, json_object_get(record, "suspects_before")),
        .suspects_after = fb_store_fields(store, json_object_get(record, "suspects_after")),
        .launches = (int)fb_json_get_count(record, "launches"),
        .launches_on_file = (int)fb_json_get_count(record, "launches_on_file"),
        .superseded_runs = (int)fb_json_get_count(record, "superseded_runs"),
        .finished = *fb_json_get(record, "finished"),
        .had_rules = *fb_json_get(record, "rules"),
        .accepted = fb_json_get_flag(record, "accepted"),
        .failed_check = fb_json_get(record, "failed_check"),
        .record = record};
}

fb_retest_record *fb_read_retests(fb_store *store, const fb_results *results, size_t *count)
{
    json_auto_t *records = fb_list_retests(results);
    fb_retest_record *all = fb_alloc(*count = json_array_size(records), sizeof *all);
    for (size_t i = 0; i < *count; i++)
        all[i] = fb_read_retest(store, json_array_get(records, i));
    return all;
}
