#include "backends/uct/plan.h"

#include "backends/ucx/uct_intercept.h"

enum { OPERATIONS = FB_ZCOPY - FB_SHORT + 1 };

static fb_uct_plan limits_of(const uct_iface_attr_t *offer, fb_access access,
                             fb_uct_operation operation)
{
#define LIMITS(kind, KIND) \
    { \
        {UCT_IFACE_FLAG_##KIND##_SHORT, offer->cap.kind.max_short, 0}, \
            {UCT_IFACE_FLAG_##KIND##_BCOPY, offer->cap.kind.max_bcopy, 0}, \
            {UCT_IFACE_FLAG_##KIND##_ZCOPY, offer->cap.kind.max_zcopy, offer->cap.kind.min_zcopy}, \
    }
    const struct {
        uint64_t flag;
        size_t most, least;
    } all[][OPERATIONS] = {LIMITS(am, AM), LIMITS(put, PUT), LIMITS(get, GET)},
      *own = &all[access][operation - FB_SHORT];
    return (fb_uct_plan){access, operation, offer->cap.flags & own->flag ? own->most : 0,
                         own->least};
}

fb_uct_plan fb_uct_plan_for(const uct_iface_attr_t *offer, fb_access access, fb_uct_operation asked,
                            size_t size)
{
    if (asked != FB_BY_SIZE)
        return limits_of(offer, access, asked);
    /* Where none holds it, the one that needs the fewest pieces. */
    fb_uct_plan widest = limits_of(offer, access, FB_SHORT);
    for (fb_uct_operation operation = FB_SHORT; operation <= FB_ZCOPY; operation++) {
        fb_uct_plan plan = limits_of(offer, access, operation);
        if (plan.piece && plan.smallest <= size && size <= plan.piece)
            return plan;
        widest = plan.piece > widest.piece ? plan : widest;
    }
    return widest;
}

fb_choice fb_uct_method(fb_access access, fb_uct_operation operation)
{
    static const int shortest[] = {FB_AM_SHORT, FB_PUT_SHORT, FB_GET_SHORT};
    return fb_choice_name(FB_CHOICES(FB_METHODS), shortest[access] + (int)(operation - FB_SHORT));
}
