/* Allows for the number of rows, each of which is one more chance of a false verdict. */
#include "judge/compare/compare.h"
#include "stats/paired.h"
#include "stats/permute.h"
#include "stats/shift.h"

#include <math.h>

#define MOST_PERMUTING 2e5 /* rows times curves, which is about a second's work */

/* Numbers the runs of a match's side in `columns`, from its count on. */
static void number_runs(const fb_match *match, int side, fb_map *columns, fb_launch_table *table)
{
    for (size_t i = 0; i < match->count && columns->count <= FB_MOST_PERMUTED; i++) {
        const fb_change *change = &match->changes[i];
        const fb_row *row = change->rows[side];
        FB_AUTO_FREE double *values = fb_alloc(row->good, sizeof *values);
        fb_launch_values(row, change->used_medians, values, NULL);
        for (size_t k = 0, launch = 0; k < row->good && columns->count <= FB_MOST_PERMUTED; k++) {
            if (k && row->samples[k].run == row->samples[k - 1].run)
                continue;
            FB_AUTO_FREE char *key = fb_format("%d %u", side, row->samples[k].run);
            size_t column = fb_map_at(columns, key)->index;
            if (table->values && fb_change_uses(change, &row->samples[k]))
                table->values[i * table->launches + column] = log(fmax(values[launch], 1e-9));
            launch++;
        }
    }
}

/* False if the match has too many launches. */
static bool make_table(const fb_match *match, fb_launch_table *table)
{
    FB_AUTO(fb_map) columns = {0};
    *table = (fb_launch_table){.rows = match->count};
    number_runs(match, 0, &columns, table);
    table->of_base = columns.count;
    number_runs(match, 1, &columns, table);
    table->launches = columns.count;
    if (table->launches > FB_MOST_PERMUTED)
        return false;
    table->values = fb_alloc(table->rows * table->launches, sizeof(double));
    for (size_t i = 0; i < table->rows * table->launches; i++)
        table->values[i] = NAN;
    for (int side = 0; side < 2; side++)
        number_runs(match, side, &columns, table);
    return true;
}

/* Fills `p` for the rows of the matches that are not paired. False if there is too much to permute.
 */
static bool permute(const fb_comparison *comparison, double *p)
{
    FB_AUTO_FREE fb_launch_table *tables = fb_alloc(comparison->match_count, sizeof *tables);
    size_t count = 0;
    bool possible = (double)comparison->rows * (double)comparison->match_count <= MOST_PERMUTING;
    for (size_t m = 0; possible && m < comparison->match_count; m++)
        if (!comparison->matches[m].paired)
            possible = make_table(&comparison->matches[m], &tables[count++]);
    if (possible)
        fb_permutation_test(tables, count, p);
    for (size_t t = 0; t < count; t++)
        free(tables[t].values);
    return possible;
}

/* Adjusts the paired rows or the others, which have this `share` of the rate of false verdicts. */
static void adjust(fb_comparison *comparison, bool paired, double share)
{
    FB_AUTO_FREE fb_change **rows = fb_alloc(comparison->rows, sizeof(fb_change *));
    FB_AUTO_FREE double *p = fb_alloc(comparison->rows, sizeof *p);
    size_t count = 0, too_few = 0, needed = 2;
    for (const fb_match *match = comparison->matches;
         match && match < comparison->matches + comparison->match_count; match++)
        for (size_t i = 0; match->paired == paired && i < match->count; i++) {
            p[count] = match->changes[i].p;
            rows[count++] = &match->changes[i];
        }
    bool permuted = !paired && permute(comparison, p);
    if (!permuted)
        fb_holm(p, count);
    double level = FB_FALSE_ALARM_RATE * share / (permuted ? 1 : (double)count);
    for (size_t i = 0; i < count; i++) {
        fb_change *row = rows[i];
        bool few = paired ? (double)row->pairs < fb_pairs_needed(2 / level, 0, 0)
                          : fb_smallest_p(row->base_launches, row->new_launches) > level;
        row->adjusted_p = fmin(1, (permuted && few ? 1 : p[i]) / share);
        bool same = paired && fb_is_within(row->interval, comparison->threshold);
        row->too_few = few && !same && !row->links && !comparison->sought;
        too_few += row->too_few;
    }
    while (fb_smallest_p(needed, needed) > level)
        needed++;
    comparison->too_few += too_few;
    if (too_few)
        fb_strings_add(&comparison->warnings,
                       "too few launches: %zu of %zu rows could not be called slower whatever they "
                       "showed; at least %zu launches a side are needed, and 20 are advised",
                       too_few, comparison->rows,
                       paired ? (size_t)fb_pairs_needed(2 / level, 0, 0) : needed);
}

void fb_adjust_for_rows(fb_comparison *comparison)
{
    size_t rows[2] = {0};
    for (size_t m = 0; m < comparison->match_count; m++)
        rows[comparison->matches[m].paired] += comparison->matches[m].count;
    for (int paired = 0; paired < 2; paired++)
        if (rows[paired])
            adjust(comparison, paired, rows[!paired] ? 0.5 : 1);
}
