/* How --groups sorts the ranks into groups that each run a collective of their own. */
#pragma once

#include "base/options.h"

/* clang-format off */
#define FB_GROUP_RULES(X) X(FB_BY_NODE, "node") X(FB_BY_RAIL, "rail") X(FB_BY_REMAINDER, "mod") \
    X(FB_BY_QUOTIENT, "div") X(FB_BY_AND, "and") X(FB_BY_OR, "or")
/* clang-format on */
enum { FB_ENUM(FB_GROUP_RULES) };

typedef struct fb_grouping {
    char name[24]; /* empty for one group of all ranks */
    int rule;
    int64_t operand;
    int count; /* of the groups, once the job has started; 0 before */
} fb_grouping;

fb_status fb_parse_grouping(const char *text, fb_grouping *grouping, fb_error *error);
/* Ranks with the same number are one group. A rail is the ranks with one place on their nodes. */
int fb_group_number(const fb_grouping *grouping, int rank, int node, int local_rank);

static inline int fb_ranks_in_group(const fb_grouping *grouping, int ranks)
{
    return ranks / FB_MAX(grouping->count, 1);
}
