/* What changed in the protocol, from what the proof saw on each side. */
#include "judge/compare/compare.h"

#include <string.h>

/* What more than half of the row's launches say, or "". */
static const char *usual_way(const fb_row *row)
{
    const char *leader = "";
    size_t lead = 0, votes = 0;
    for (size_t i = 0; i < row->good; i++) {
        leader = lead ? leader : row->samples[i].sent_as;
        lead = row->samples[i].sent_as == leader ? lead + 1 : lead - 1;
    }
    for (size_t i = 0; i < row->good; i++)
        votes += row->samples[i].sent_as == leader;
    return 2 * votes > row->good ? leader : "";
}

void fb_reason_for(const fb_change *change, const char *sent_as[2])
{
    for (int s = 0; s < 2; s++)
        sent_as[s] = usual_way(change->rows[s]);
    if (!*sent_as[0] || !*sent_as[1] || !strcmp(sent_as[0], sent_as[1]))
        sent_as[0] = sent_as[1] = "";
}

void fb_note_switches(fb_comparison *comparison, const fb_match *match)
{
    const char *base = match->base->series->setup->switches,
               *new = match->new->series->setup->switches;
    if (!base || !new || !strcmp(base, new) ||
        match->base != comparison->sides->results->curves + match->base->series->first_curve)
        return;
    for (int s = 0; s < 2; s++) {
        const char *list = s ? new : base;
        FB_AUTO_FREE char *line =
            fb_format("%s: %s %s%s", match->name, s ? match->side->name : comparison->sides->name,
                      *list ? "switches, in bytes, " : "keeps one protocol", list);
        if (fb_map_add(&comparison->noted, line))
            fb_strings_add(&comparison->differences, "%s", line);
    }
}
