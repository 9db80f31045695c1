/* Chooses and opens one transport on one device. */
#include "backends/uct/session.h"

#include <stdlib.h>
#include <string.h>

/* The best first. */
#define TRANSPORTS \
    "self|sysv|posix|xpmem|cma|knem|rc_mlx5|rc_verbs|dc_mlx5|ud_mlx5|ud_verbs|srd|gga_mlx5|tcp"

typedef struct candidate {
    uct_component_h component;
    uct_md_resource_desc_t domain;
    uct_tl_resource_desc_t lane;
} candidate;

typedef struct candidates {
    candidate *items;
    size_t count;
} candidates;

/* --device has become UCX_NET_DEVICES by now, which UCT itself does not read. */
static bool is_allowed_device(const fb_bench_args *t, const char *device)
{
    const char *list = getenv("UCX_NET_DEVICES");
    if (!list || !strcmp(list, "all") || *list == '^')
        return (t->job->nodes == 1 || strcmp(device, "lo") != 0) &&
               !(list && fb_list_has(list + 1, device));
    return fb_list_has(list, device);
}

/* UCX_TLS has names that --transport lacks, and with a leading ^ it says what to leave out. */
static bool site_allows(const char *transport)
{
    const char *list = getenv("UCX_TLS");
    if (!list || !*list || !strcmp(list, "all"))
        return true;
    FB_AUTO(fb_strings) names = fb_split(list + (*list == '^'), ",");
    bool named = false;
    for (size_t i = 0; i < names.count; i++) {
        fb_selection one;
        char *name = names.items[i] + (*names.items[i] == '\\');
        name[strcspn(name, ":")] = '\0';
        named |=
            !fb_parse_selection(name, &one, &(fb_error){0}) && fb_selection_has(&one, transport);
    }
    return named != (*list == '^');
}

static bool is_allowed(const fb_bench_args *t, const uct_tl_resource_desc_t *lane)
{
    const fb_settings *settings = t->settings;
    const char *transport = lane->tl_name;
    if (*settings->transport.text ? !fb_selection_has(&settings->transport, transport)
                                  : !site_allows(transport))
        return false;
    if (fb_is_network(transport))
        return is_allowed_device(t, lane->dev_name);
    return !settings->device && (fb_is_shared_memory(transport) ? t->job->nodes : t->ranks) == 1;
}

static fb_status open_domain(fb_uct_session *s, const candidate *c, fb_error *error)
{
    uct_md_config_t *config;
    FB_TRY(FB_UCT_CALL(&s->uct, uct_md_config_read, c->component, NULL, NULL, &config));
    fb_status status =
        FB_UCT_CALL(&s->uct, uct_md_open, c->component, c->domain.md_name, config, &s->domain);
    s->uct.uct_config_release(config);
    return status;
}

static void add_lanes(fb_uct_session *s, const fb_bench_args *t, candidate c, candidates *found)
{
    uct_tl_resource_desc_t *lanes;
    unsigned count;
    if (!open_domain(s, &c, &(fb_error){0}) &&
        s->uct.uct_md_query_tl_resources(s->domain, &lanes, &count) == UCS_OK) {
        for (unsigned i = 0; i < count; i++) {
            c.lane = lanes[i];
            if (is_allowed(t, &c.lane))
                FB_PUSH(found->items, found->count, c);
        }
        s->uct.uct_release_tl_resource_list(lanes);
    }
    fb_uct_close_lane(s);
}

static void add_domains(fb_uct_session *s, const fb_bench_args *t, uct_component_h component,
                        candidates *found)
{
    uct_component_attr_t about = {.field_mask = UCT_COMPONENT_ATTR_FIELD_MD_RESOURCE_COUNT};
    if (s->uct.uct_component_query(component, &about) != UCS_OK)
        return;
    FB_AUTO_FREE uct_md_resource_desc_t *domains =
        fb_alloc(about.md_resource_count, sizeof *domains);
    about.field_mask |= UCT_COMPONENT_ATTR_FIELD_MD_RESOURCES;
    about.md_resources = domains;
    bool listed = s->uct.uct_component_query(component, &about) == UCS_OK;
    for (unsigned i = 0; listed && i < about.md_resource_count; i++)
        add_lanes(s, t, (candidate){.component = component, .domain = domains[i]}, found);
}

static ucs_status_t on_failure(void *session, FB_UNUSED uct_ep_h endpoint, ucs_status_t status)
{
    if (!((fb_uct_session *)session)->closing)
        fb_uct_die(session, status);
    return UCS_OK;
}

static fb_status open_interface(fb_uct_session *s, const candidate *c, fb_error *error)
{
    uct_iface_config_t *config;
    s->component = c->component;
    s->lane = c->lane;
    uct_iface_params_t params = {
        .field_mask = UCT_IFACE_PARAM_FIELD_OPEN_MODE | UCT_IFACE_PARAM_FIELD_DEVICE |
                      UCT_IFACE_PARAM_FIELD_ERR_HANDLER | UCT_IFACE_PARAM_FIELD_ERR_HANDLER_ARG,
        .open_mode = UCT_IFACE_OPEN_MODE_DEVICE,
        .mode.device = {s->lane.tl_name, s->lane.dev_name},
        .err_handler = on_failure,
        .err_handler_arg = s};
    FB_TRY(open_domain(s, c, error));
    FB_TRY(FB_UCT_CALL(&s->uct, uct_md_query, s->domain, &s->memory.is));
    FB_TRY(FB_UCT_CALL(&s->uct, uct_md_iface_config_read, s->domain, s->lane.tl_name, NULL, NULL,
                       &config));
    fb_status status =
        FB_UCT_CALL(&s->uct, uct_iface_open, s->domain, s->worker, &params, config, &s->interface);
    s->uct.uct_config_release(config);
    FB_TRY(status);
    return FB_UCT_CALL(&s->uct, uct_iface_query, s->interface, &s->offer.is);
}

static fb_status check_offer(const fb_uct_session *s, const fb_settings *settings, fb_error *error)
{
    fb_access access = fb_access_of(settings);
    fb_uct_operation asked = fb_asked_operation(settings);
    uint64_t memory = s->memory.is.cap.flags;
    if (!fb_uct_plan_for(&s->offer.is, access, asked, 1).piece)
        return fb_fail(error, FB_UNAVAILABLE,
                       "UCT's %s has no %s; 'ucx_info -d' shows what each transport has, and "
                       "--api ucp makes up for the rest",
                       s->lane.tl_name,
                       asked ? fb_uct_method(access, asked).text
                             : fb_choice_name("active messages|put|get", (int)access).text);
    if (settings->window_kind == FB_WIN_CREATE && memory & UCT_MD_FLAG_NEED_RKEY &&
        !(memory & UCT_MD_FLAG_REG))
        return fb_fail(error, FB_UNAVAILABLE,
                       "UCT's %s reaches only memory that it allocates; leave out -w create",
                       s->lane.tl_name);
    return FB_OK;
}

/* If none will do, the error is that of the best. */
static fb_status open_best(fb_uct_session *s, const fb_settings *settings, const candidates *found,
                           fb_error *error)
{
    fb_status first = FB_OK;
    for (int place = 0; *fb_choice_name(TRANSPORTS, place).text; place++) {
        for (const candidate *c = found->items; c < found->items + found->count; c++) {
            if (fb_choice_index(TRANSPORTS, c->lane.tl_name) != place)
                continue;
            fb_error later, *own = first ? &later : error;
            if (!open_interface(s, c, own) && !check_offer(s, settings, own))
                return FB_OK;
            first = error->status;
            fb_uct_close_lane(s);
        }
    }
    return first ? first
                 : fb_fail(
                       error, FB_UNAVAILABLE,
                       "no UCT transport that is allowed here joins these ranks; check "
                       "--transport, --device, UCX_TLS and UCX_NET_DEVICES against 'ucx_info -d'");
}

fb_status fb_uct_open_lane(fb_uct_session *s, const fb_bench_args *t, fb_error *error)
{
    uct_component_h *components;
    unsigned count;
    candidates found = {0};
    FB_TRY(FB_UCT_CALL(&s->uct, uct_query_components, &components, &count));
    for (unsigned i = 0; i < count; i++)
        add_domains(s, t, components[i], &found);
    s->uct.uct_release_component_list(components);
    fb_status status = open_best(s, t->settings, &found, error);
    free(found.items);
    return status;
}

void fb_uct_close_lane(fb_uct_session *s)
{
    if (s->interface)
        s->uct.uct_iface_close(s->interface);
    if (s->domain)
        s->uct.uct_md_close(s->domain);
    s->interface = NULL;
    s->domain = NULL;
}
