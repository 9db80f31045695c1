#include "profiler/totals.h"

#include "profiler/ledger.h"

#include <string.h>

static void add(json_t *into, json_t *more, bool takes_most)
{
    const char *key;
    json_t *value;
    json_object_foreach (more, key, value) {
        json_t *own = json_object_get(into, key);
        double a = json_number_value(own), b = json_number_value(value);
        if (!own)
            json_object_set(into, key, value);
        else if (json_is_object(own))
            add(own, value, !strcmp(key, "most"));
        else if (takes_most && json_is_number(own))
            json_object_set(into, key, b > a ? value : own);
        else if (json_is_integer(own))
            json_integer_set(own, json_integer_value(own) + json_integer_value(value));
        else if (json_is_real(own))
            json_real_set(own, a + b);
    }
}

typedef struct collector {
    json_t *rows;
    double seconds_per_tick;
} collector;

static void collect(void *state, const fb_call_kind *kind, int64_t range_end, fb_peers peers,
                    const fb_ledger_row *row)
{
    const collector *c = state;
    FB_AUTO_FREE char *key = fb_format("%s %lld %d", kind->name, (long long)range_end, peers);
    json_t *lanes = json_object(),
           *sums = json_pack("{ss,ss,s{sI,si},so}", "call", kind->name, "role",
                             fb_choice_name(FB_CHOICES(FB_ROLES), (int)kind->role).text, "most",
                             "range_end", (json_int_t)range_end, "peers", peers, "lanes", lanes);
#define PUT(member) fb_json_put_count(sums, #member, (int64_t)row->member)
    PUT(calls), PUT(bytes), PUT(blocks), PUT(ranks), PUT(in_flight), PUT(strided), PUT(two_way);
    PUT(bursts), PUT(eager), PUT(rendezvous);
    fb_json_put_real(sums, "seconds", (double)row->ticks * c->seconds_per_tick);
    fb_json_put_real(sums, "charged", row->charged * c->seconds_per_tick);
    for (int lane = 0; lane < FB_MAX_LANES; lane++) {
        json_auto_t *one =
            row->lanes[lane] > 0
                ? json_pack("{sf}", fb_followed_lane(lane).transport, row->lanes[lane])
                : NULL;
        add(lanes, one, false);
    }
    json_auto_t *one = json_pack("{so}", key, sums);
    add(c->rows, one, false);
}

json_t *fb_own_totals(double seconds_per_tick)
{
    json_t *rows = json_object(), *lanes = json_object();
    fb_visit_rows(collect, &(collector){rows, seconds_per_tick});
    for (int number = 0; number < FB_MAX_LANES; number++) {
        fb_lane lane = fb_followed_lane(number);
        FB_AUTO_FREE char *key = fb_format("%s/%s", lane.transport, lane.device);
        if (fb_bytes_on_lane(number))
            fb_json_put_count(lanes, key, (int64_t)fb_bytes_on_lane(number));
    }
    return json_pack("{so,so}", "rows", rows, "lanes", lanes);
}

/* Along a binomial tree, so that no rank holds more than two sets of totals. */
void fb_add_up_totals(json_t *totals, MPI_Comm comm)
{
    int rank, ranks, step = 1, length;
    PMPI_Comm_rank(comm, &rank);
    PMPI_Comm_size(comm, &ranks);
    for (; !(rank & step) && step < ranks; step *= 2) {
        MPI_Status status;
        if (rank + step >= ranks)
            continue;
        PMPI_Probe(rank + step, 0, comm, &status);
        PMPI_Get_count(&status, MPI_CHAR, &length);
        FB_AUTO_FREE char *text = fb_alloc((size_t)length + 1, 1);
        PMPI_Recv(text, length, MPI_CHAR, rank + step, 0, comm, MPI_STATUS_IGNORE);
        json_auto_t *theirs = json_loads(text, 0, NULL);
        add(totals, theirs, false);
    }
    FB_AUTO_FREE char *text = rank ? json_dumps(totals, JSON_COMPACT) : NULL;
    if (rank)
        PMPI_Send(text, text ? (int)strlen(text) : 0, MPI_CHAR, rank - step, 0, comm);
}
