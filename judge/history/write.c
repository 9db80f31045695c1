/* A history for people and for programs. */
#include "base/utc.h"
#include "judge/history/history.h"
#include "results/model/split_curve.h"

#include <string.h>

#define SECONDS_A_DAY 86400.0
enum { MOST_NAMED = 10 };

static double slowdown_of(const fb_track_row *row, const fb_step *step)
{
    return exp(row->curve->higher_is_better ? step->before - step->after
                                            : step->after - step->before);
}

/* The day, unless the night before was on the same one. */
static fb_word date_of(const fb_track_row *row, size_t night)
{
    fb_word word = fb_utc_word(row->nights[night].time);
    if (row->nights[row->count - 1].time - row->nights->time >
        SECONDS_A_DAY * (double)row->count / 2)
        word.text[strlen("2026-03-10")] = '\0';
    return word;
}

static fb_word size_word(int64_t size)
{
    return size < 0 ? (fb_word){"-"} : fb_size_word((uint64_t)size);
}

/* The same change at neighbouring sizes. */
typedef struct change {
    const fb_track *track;
    const fb_track_row *first, *last, *row; /* `row` is where it is greatest */
    const fb_step *step;
} change;

static bool continues(const change *c, const fb_track_row *row, const fb_step *step)
{
    return c->last + 1 == row && c->row->curve->metric == row->curve->metric &&
           c->row->curve->path == row->curve->path &&
           (slowdown_of(c->row, c->step) > 1) == (slowdown_of(row, step) > 1) &&
           row->nights[step->earliest].time <= c->row->nights[c->step->latest].time &&
           c->row->nights[c->step->earliest].time <= row->nights[step->latest].time;
}

static void add_changes(const fb_track *track, change **changes, size_t *count)
{
    size_t own = *count;
    for (const fb_track_row *row = track->rows; row && row < track->rows + track->row_count;
         row++) {
        for (const fb_step *step = row->steps.items;
             step && step < row->steps.items + row->steps.count; step++) {
            size_t i = own;
            while (i < *count && !continues(&(*changes)[i], row, step))
                i++;
            if (i >= *count)
                FB_PUSH(*changes, *count, (change){track, row, row, row, step});
            change *c = &(*changes)[i];
            c->last = row;
            if (fabs(step->after - step->before) > fabs(c->step->after - c->step->before)) {
                c->row = row;
                c->step = step;
            }
        }
    }
}

static int by_time(const void *first, const void *second)
{
    const change *a = first, *b = second;
    int order = FB_ORDER(a->row->nights[a->step->place].time, b->row->nights[b->step->place].time);
    return order                  ? order
           : a->track != b->track ? FB_ORDER(a->track, b->track)
                                  : FB_ORDER(a->first, b->first);
}

static char *describe_causes(const fb_history *history, const change *c)
{
    FB_AUTO(fb_causes) causes = fb_changes_beside(history->results, c->row, c->step);
    fb_text text = {0};
    for (size_t i = 0; i < causes.count; i++) {
        const fb_cause *cause = &causes.items[i];
        fb_text_join(&text, "; ", "%s: %.60s to %.60s", cause->what,
                     *cause->old ? cause->old : "unset", *cause->new ? cause->new : "unset");
        if (cause->time != c->row->nights[c->step->place].time)
            fb_text_add(&text, " on %.10s", fb_utc_word(cause->time).text);
        fb_text_add(&text, "%s", cause->often ? " (changes often)" : "");
    }
    if (!text.length)
        fb_text_add(&text, "nothing on record");
    return fb_text_take(&text);
}

static void write_change(const fb_history *history, const change *c, fb_document *doc)
{
    const fb_track_row *row = c->row;
    double slowdown = slowdown_of(row, c->step), factor = fmax(slowdown, 1 / slowdown);
    FB_AUTO_FREE char *causes = describe_causes(history, c);
    fb_doc_cell(doc, "%s", date_of(row, c->step->place).text);
    fb_doc_cell(doc, "%s", date_of(row, c->step->earliest).text);
    fb_doc_cell(doc, "%s", date_of(row, c->step->latest).text);
    fb_doc_cell(doc, "%s%s", c->track->name, fb_part_suffix(row->curve).text);
    fb_doc_cell(doc, "%s%s%s", size_word(c->first->size).text, c->first == c->last ? "" : " to ",
                c->first == c->last ? "" : size_word(c->last->size).text);
    fb_doc_cell(doc, factor < 2 ? "%.0f%% %s" : "%.1fx %s",
                factor < 2 ? 100 * (factor - 1) : factor, slowdown > 1 ? "slower" : "faster");
    fb_doc_cell(doc, "%s", size_word(row->size).text);
    fb_doc_cell(doc, "%s", fb_figure_word(exp(c->step->before)).text);
    fb_doc_cell(doc, "%s", fb_figure_word(exp(c->step->after)).text);
    fb_doc_cell(doc, "%s", row->curve->unit);
    fb_doc_cell(doc, "%s", causes);
}

/* Whether its last figure is older than a few of its usual pauses. */
static bool has_stopped(const fb_history *history, const fb_track_row *row)
{
    if (row->count < 2)
        return false;
    double last = row->nights[row->count - 1].time,
           pause = (last - row->nights->time) / (double)(row->count - 1);
    return history->latest - last > FB_SHORTEST_LEVEL * pause;
}

/* A series may stop because it fails, or because another has taken its place and hides a step. */
static void note_stopped(const fb_history *history, fb_strings *notes)
{
    size_t found = 0;
    for (const fb_track *track = history->tracks; track && track < history->tracks + history->count;
         track++) {
        const fb_track_row *first = NULL;
        size_t rows = 0;
        for (const fb_track_row *row = track->rows; row && row < track->rows + track->row_count;
             row++)
            if (has_stopped(history, row) && !rows++)
                first = row;
        if (first && found++ < MOST_NAMED)
            fb_strings_add(notes,
                           "%s has no figures%s%s after %s, so no later change can show in it.",
                           track->name, rows < track->row_count ? " at size " : "",
                           rows < track->row_count ? size_word(first->size).text : "",
                           date_of(first, first->count - 1).text);
    }
    if (found > MOST_NAMED)
        fb_strings_add(notes, "%zu more series have stopped.", found - MOST_NAMED);
}

static fb_strings notes_of(const fb_history *history)
{
    fb_strings notes = {0};
    note_stopped(history, &notes);
    size_t recent = 0;
    for (const fb_track *track = history->tracks; track && track < history->tracks + history->count;
         track++) {
        const fb_track_row *found = NULL;
        for (const fb_track_row *row = track->rows; row && row < track->rows + track->row_count;
             row++)
            found = row->count > 1 && row->steps.spikes[row->count - 1] &&
                            row->steps.spikes[row->count - 2]
                        ? row
                        : found;
        if (found && recent++ < MOST_NAMED)
            fb_strings_add(
                &notes, "The latest nights of %s stand out, as at size %s, but a change takes %d.",
                track->name, size_word(found->size).text, FB_SHORTEST_LEVEL);
    }
    if (recent > MOST_NAMED)
        fb_strings_add(&notes, "So do those of %zu more series.", recent - MOST_NAMED);
    if (history->spikes)
        fb_strings_add(&notes, "Figures left out as spikes, far from the nights around them: %zu.",
                       history->spikes);
    if (history->short_rows)
        fb_strings_add(
            &notes, "%zu of %zu rows have fewer than the %d nights that it takes to see a change.",
            history->short_rows, history->rows, 2 * FB_SHORTEST_LEVEL);
    if (history->failed)
        fb_strings_add(&notes,
                       "Runs left out since they did not end well, or were not validated: %zu.",
                       history->failed);
    if (history->undated)
        fb_strings_add(&notes, "Runs left out since they have no date: %zu.", history->undated);
    return notes;
}

void fb_write_history(const fb_history *history, fb_document *doc)
{
    FB_AUTO(fb_strings) notes = notes_of(history);
    FB_AUTO_FREE change *changes = NULL;
    size_t count = 0, slower = 0;
    for (size_t i = 0; i < history->count; i++)
        add_changes(&history->tracks[i], &changes, &count);
    fb_sort(changes, count, sizeof *changes, by_time);
    for (size_t i = 0; i < count; i++)
        slower += slowdown_of(changes[i].row, changes[i].step) > 1;
    if (history->short_rows == history->rows)
        fb_doc_verdict(doc, false, "Too few nights to see a change: %zu", history->most_nights);
    else
        fb_doc_verdict(
            doc, !slower,
            "%zu change%s of %g%% or more, %zu of them slower, in %zu series over %zu nights",
            count, count == 1 ? "" : "s", 100 * history->threshold, slower, history->count,
            history->most_nights);
    if (count || doc->markup == FB_AS_CSV) {
        fb_doc_table(doc, "began|earliest|latest|series|sizes|change|most "
                          "at|before|after|unit|what else changed");
        for (size_t i = 0; i < count; i++)
            write_change(history, &changes[i], doc);
        fb_doc_end_table(doc);
    }
    for (size_t i = 0; i < notes.count; i++)
        if (doc->markup == FB_AS_CSV)
            fb_warn("%s", notes.items[i]);
        else
            fb_doc_line(doc, "%s", notes.items[i]);
}

static json_t *causes_json(const fb_history *history, const fb_track_row *row, const fb_step *step)
{
    FB_AUTO(fb_causes) causes = fb_changes_beside(history->results, row, step);
    json_t *all = json_array();
    for (const fb_cause *c = causes.items; c && c < causes.items + causes.count; c++)
        json_array_append_new(all, json_pack("{ss,ss,ss,ss,sb}", "what", c->what, "old", c->old,
                                             "new", c->new, "time", fb_utc_word(c->time).text,
                                             "often", c->often));
    return all;
}

static json_t *step_json(const fb_history *history, const fb_track *track, const fb_track_row *row,
                         const fb_step *step)
{
    FB_AUTO_FREE char *name = fb_format("%s%s", track->name, fb_part_suffix(row->curve).text);
    json_t *key = json_object();
    FB_FOR_FIELDS (field, track->key)
        json_object_set_new(key, field->name, fb_json_string(field->value));
    return json_pack(
        "{so,ss,so,ss,so,ss,ss,ss,sf,sf,ss,sf,ss,so}", "series", fb_json_string(name), "benchmark",
        row->curve->series->benchmark, "key", key, "metric", row->curve->metric, "size",
        row->size < 0 ? json_null() : json_integer(row->size), "time",
        fb_utc_word(row->nights[step->place].time).text, "earliest",
        fb_utc_word(row->nights[step->earliest].time).text, "latest",
        fb_utc_word(row->nights[step->latest].time).text, "before", exp(step->before), "after",
        exp(step->after), "unit", row->curve->unit, "ratio", exp(step->after - step->before),
        "verdict", slowdown_of(row, step) > 1 ? "slower" : "faster", "also_changed",
        causes_json(history, row, step));
}

json_t *fb_history_json(const fb_history *history)
{
    FB_AUTO(fb_strings) notes = notes_of(history);
    json_t *changes = json_array();
    for (const fb_track *track = history->tracks; track && track < history->tracks + history->count;
         track++)
        for (const fb_track_row *row = track->rows; row && row < track->rows + track->row_count;
             row++)
            for (size_t i = 0; i < row->steps.count; i++)
                json_array_append_new(changes,
                                      step_json(history, track, row, &row->steps.items[i]));
    return json_pack("{sI,sI,sf,so,so}", "series", (json_int_t)history->count, "nights",
                     (json_int_t)history->most_nights, "threshold", history->threshold, "changes",
                     changes, "notes", fb_json_strings(&notes));
}
