#include "catalog/grouping.h"

#include "base/units.h"

#include <limits.h>

fb_status fb_parse_grouping(const char *text, fb_grouping *grouping, fb_error *error)
{
    FB_AUTO(fb_strings) parts = fb_split(text, ":");
    int rule = parts.count ? fb_choice_index(FB_CHOICES(FB_GROUP_RULES), parts.items[0]) : -1;
    bool has_operand = rule >= FB_BY_REMAINDER;
    if (rule < 0 || parts.count != 1U + has_operand)
        return fb_fail(error, FB_USAGE, "'%s' is not node, rail, mod:N, div:N, and:N or or:N",
                       text);
    *grouping = (fb_grouping){.rule = rule};
    if (has_operand)
        FB_TRY(
            fb_parse_count(parts.items[1], rule < FB_BY_AND, INT_MAX, &grouping->operand, error));
    snprintf(grouping->name, sizeof grouping->name, has_operand ? "%.4s:%d" : "%.4s",
             fb_choice_name(FB_CHOICES(FB_GROUP_RULES), rule).text, (int)grouping->operand);
    return FB_OK;
}

int fb_group_number(const fb_grouping *grouping, int rank, int node, int local_rank)
{
    int operand = (int)grouping->operand;
    switch (*grouping->name ? grouping->rule : -1) {
    case FB_BY_NODE:
        return node;
    case FB_BY_RAIL:
        return local_rank;
    case FB_BY_REMAINDER:
        return rank % operand;
    case FB_BY_QUOTIENT:
        return rank / operand;
    case FB_BY_AND:
        return rank & operand;
    case FB_BY_OR:
        return rank | operand;
    default:
        return 0;
    }
}
