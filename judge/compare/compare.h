/* Is the new side slower than the base? One value per launch; see docs/verdicts.md. */
#pragma once

#include "base/units.h"
#include "formats/document.h"
#include "records/pattern.h"
#include "results/model/results.h"
#include "stats/summary.h"

#define FB_FALSE_ALARM_RATE 0.05
#define FB_VERDICTS "unsure|same|faster|slower"
typedef enum fb_verdict { FB_UNSURE, FB_SAME, FB_FASTER, FB_SLOWER } fb_verdict;

typedef struct fb_side {
    char *name;
    const fb_results *results;
    const fb_series **series;
    size_t count;
} fb_side;

/* A node, or one link, that changed where the rest of the fabric did not. */
typedef struct fb_link_change {
    const char *src, *dst; /* for a node: both, or the one of them in which it changed */
    bool is_node;
    double ratio;
    fb_verdict verdict;
} fb_link_change;

typedef struct fb_change {
    int64_t size;
    const fb_row *rows[2]; /* of the base, of the new side */
    double base, new;      /* medians over the launches used */
    double floor;          /* the lowest among them, or NaN if none was chosen by it */
    double ratio;          /* new over base */
    fb_interval interval;
    double p, adjusted_p;
    size_t base_launches, new_launches, set_aside;
    size_t unsteady; /* figures of either side that are marked as not to be trusted */
    bool used_medians;
    bool stalls; /* the new side's means are far worse than its medians, and were used instead */
    /* Percent, if the new side has lost so much overlap that the row is judged by that; else NaN.
     */
    double overlaps[2];
    bool too_few; /* launches for it to have been called slower, whatever they showed */
    fb_verdict verdict;

    size_t pairs; /* of launches, if the row was judged by them */
    /* Of a gate's row: whether it needs no more pairs, or else about how many it needs in all. */
    bool decided;
    double pairs_needed;
    double deviation; /* of one pair's logarithm of the ratio */

    size_t links;       /* that both sides measured, if it was judged link by link */
    fb_verdict overall; /* the verdict, but for the nodes and links in `changed` */
    fb_link_change *changed;
    size_t changed_count;
} fb_change;

/* A pattern of an application, on the base and on the new side. */
typedef struct fb_call_change {
    fb_call_pattern sides[2];
} fb_call_change;

/* A curve of the base and its like on another side. */
typedef struct fb_match {
    const fb_side *side;
    const fb_curve *base, *new;
    char *name;
    fb_change *changes;
    size_t count;
    bool paired;
    /* Of profiles and replays: the largest change first, and a rank's time in all calls. */
    fb_call_change *calls;
    size_t call_count;
    double call_seconds[2];
} fb_match;

typedef struct fb_comparison {
    fb_side *sides; /* the base first */
    size_t side_count;
    char *field; /* that makes the sides; NULL where each has results of its own */
    double threshold;
    fb_verdict sought; /* by a gate: FB_SLOWER or FB_FASTER. FB_UNSURE otherwise. */
    fb_match *matches;
    size_t match_count;
    size_t rows, too_few, verdicts[FB_SLOWER + 1];
    size_t not_compared; /* rows of the base that another side lacks */
    fb_strings failures, what_ran, differences, warnings;
    fb_strings layers; /* in which of them each change lies */
    fb_map noted;      /* those lines that may come up again */
} fb_comparison;

/* Two ways to set the sides up. `base` may be NULL, and so may `by` if one label varies. */
fb_status fb_sides_by(fb_comparison *comparison, const fb_results *results, const char *by,
                      const char *base, fb_error *error);
void fb_add_side(fb_comparison *comparison, const char *name, const fb_results *results);
/* The label to compare by if none is named, or NULL. The caller frees it. */
char *fb_default_side_field(const fb_results *results);

#define FB_DEFAULT_THRESHOLD 0.05
void fb_compare(fb_comparison *comparison, double threshold);
/* The same by the gate's rule, for pairs of launches that are still being added.
 */
void fb_compare_so_far(fb_comparison *comparison, double threshold, fb_verdict sought);
void fb_comparison_free(fb_comparison *comparison);
/* FB_OK, FB_VERDICT or FB_UNDECIDED. */
fb_status fb_comparison_status(const fb_comparison *comparison, bool fail_on_unsure);

/* Sizes next to each other that have one verdict, for one reason. */
typedef struct fb_stretch {
    const fb_match *match;
    size_t first, end; /* among its changes */
    double ratio;      /* their median */
} fb_stretch;
/* The largest change first. The caller frees the array. */
fb_stretch *fb_stretches(const fb_comparison *comparison, fb_verdict verdict, size_t *count);
/* "bw shm, new: 8K to 64K: 18% slower; the protocol changed ...". The caller frees it. */
char *fb_describe_stretch(const fb_stretch *stretch);
/* The same for all of them. */
fb_strings fb_describe_stretches(const fb_comparison *comparison, fb_verdict verdict);
/* "18%", or "5.1x", which means the same for a time and for a rate. */
fb_word fb_amount_word(double ratio);
/* "bw shm, new: 8K to 64K:" */
fb_text fb_range_name(const fb_match *match, size_t first, size_t end);

/* The verdict and what goes with it; then the rows. */
void fb_write_verdict(const fb_comparison *comparison, fb_document *doc);
/* The same without its first line, for a command that has its own. */
void fb_write_findings(const fb_comparison *comparison, fb_document *doc);
/* The part of that which is about the sides and not the rows. */
void fb_write_differences(const fb_comparison *comparison, fb_document *doc);
/* Its verdict, or for a gate's row what has been ruled out. */
fb_choice fb_verdict_word(const fb_comparison *comparison, const fb_change *change);
void fb_write_changes(const fb_comparison *comparison, fb_document *doc);
json_t *fb_comparison_json(const fb_comparison *comparison);

/* Between the files of this folder. */
void fb_match_sides(fb_comparison *comparison);
/* A figure that cannot be, or wrong data, fails the comparison, on whichever side it is. */
void fb_note_bad_figures(fb_comparison *comparison, const fb_side *side);
/* So do results that were lost, since the slow figure may have been among them. */
void fb_note_losses(fb_comparison *comparison, const fb_results *results);
/* These fill in a change that has its rows. */
void fb_measure_apart(fb_change *change, double threshold);
void fb_measure_pairs(const fb_comparison *comparison, const fb_match *match, fb_change *change);
void fb_measure_links(fb_comparison *comparison, const fb_match *match, fb_change *change);
/* Whether a sample of a row is among those that fb_measure_apart used. */
bool fb_change_uses(const fb_change *change, const fb_sample *sample);

/* The most that any row has, or 0 where most launches have no partner. */
size_t fb_count_pairs(const fb_comparison *comparison, const fb_match *match);
/* Sets `adjusted_p` and `too_few`, and warns of the second. */
void fb_adjust_for_rows(fb_comparison *comparison);
/* Whether the whole interval of a ratio lies inside the threshold. */
bool fb_is_within(fb_interval interval, double threshold);
/* The verdict of a ratio, if it is significant. */
fb_verdict fb_direction_of(double ratio, bool higher_is_better, double threshold);
/* How the base and the new side sent a row's message, or "" for both if they did so alike. */
void fb_reason_for(const fb_change *change, const char *sent_as[2]);
void fb_note_switches(fb_comparison *comparison, const fb_match *match);
void fb_note_differences(fb_comparison *comparison, const fb_match *match);
void fb_note_unsteady(fb_comparison *comparison, const fb_match *match);
void fb_note_stalls(fb_comparison *comparison, const fb_match *match);
void fb_note_mixed_hosts(fb_comparison *comparison, const fb_results *results);
void fb_note_cliffs(fb_comparison *comparison, const fb_match *match);
void fb_note_calls(fb_comparison *comparison, fb_match *match);
/* Once the rows have their verdicts. */
void fb_note_layers(fb_comparison *comparison);
