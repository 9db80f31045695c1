#include "catalog/selection.h"

#include "base/alloc.h"

#include <string.h>

#define MAPPED "posix,sysv,xpmem"
#define SHARED MAPPED ",cma,knem"
#define RDMA "rc_verbs,rc_mlx5,ud_verbs,ud_mlx5,dc_mlx5,gga_mlx5,srd"
#define STAGING "cuda_copy,gdr_copy"
#define ALL "self," SHARED "," RDMA ",tcp,cuda_ipc," STAGING

static const struct alias {
    const char *name, *members;
    bool is_family;
} aliases[] = {
    {"shm", SHARED, true},
    {"rc", "rc_verbs,rc_mlx5", true},
    {"ud", "ud_verbs,ud_mlx5", true},
    {"dc", "dc_mlx5", true},
    {"sm", SHARED, false},
    {"mm", MAPPED, false},
    {"ib", RDMA, false},
    {"rc_v", "rc_verbs", false},
    {"rc_x", "rc_mlx5", false},
    {"ud_v", "ud_verbs", false},
    {"ud_x", "ud_mlx5", false},
    {"dc_x", "dc_mlx5", false},
    {"cuda", "cuda_ipc," STAGING, false},
    {"all", ALL, false},
};

/* UCX's transport on the same path as one of NCCL's, or else `transport` itself. */
static const char *counterpart(const char *transport)
{
    static const char *const pairs[][2] = {{"p2p,nvls", "cuda_ipc"},
                                           {"shm", "posix"},
                                           {"socket", "tcp"},
                                           {"ib,gib,collnet", "rc_verbs"}};
    for (size_t i = 0; fb_starts_with(transport, FB_NCCL) && i < FB_COUNT(pairs); i++)
        if (fb_list_has(pairs[i][0], transport + strlen(FB_NCCL)))
            return pairs[i][1];
    return transport;
}

static bool is_name(const char *text)
{
    return *text && !text[strspn(text, "abcdefghijklmnopqrstuvwxyz0123456789_")];
}

bool fb_is_libfabric(const char *transport)
{
    const char *rest =
        fb_starts_with(transport, FB_LIBFABRIC) ? transport + strlen(FB_LIBFABRIC) : "?";
    return !*rest || (*rest == ':' && is_name(rest + 1));
}

static fb_status add_members(const char *name, fb_strings *members, fb_error *error)
{
    const char *list = fb_list_has(ALL, name) ? name : NULL;
    if (fb_is_libfabric(name) || (fb_starts_with(name, FB_NCCL) && is_name(name + strlen(FB_NCCL))))
        list = name;
    for (size_t i = 0; i < FB_COUNT(aliases); i++)
        if (!strcmp(name, aliases[i].name))
            list = aliases[i].members;
    if (!list)
        return fb_fail(error, FB_USAGE,
                       "'%s' is not a transport; list those you want from self, shm, rc, ud, dc, "
                       "tcp, cuda_ipc, UCX's finer names, libfabric:PROVIDER and nccl:NAME%s",
                       name, fb_suggest(name, "shm,rc,ud,dc,libfabric," ALL).text);
    fb_add_each_once(members, list);
    return FB_OK;
}

static void join_into(char *buffer, size_t capacity, fb_strings *list)
{
    FB_AUTO_FREE char *text = fb_strings_join(list, ",");
    fb_copy_into(buffer, capacity, text);
    fb_strings_free(list);
}

fb_status fb_parse_selection(const char *text, fb_selection *selection, fb_error *error)
{
    fb_strings names = fb_split(text, ","), members = {0};
    fb_status status = FB_OK;
    if (!names.count || strlen(text) >= sizeof selection->text)
        status = fb_fail(error, FB_USAGE,
                         "give 1 to 127 characters of transport names, such as shm or self,shm,rc");
    for (size_t i = 0; !status && i < names.count; i++) {
        fb_lower_case(names.items[i]);
        status = add_members(names.items[i], &members, error);
    }
    join_into(selection->text, sizeof selection->text, &names);
    join_into(selection->members, sizeof selection->members, &members);
    return status;
}

bool fb_selection_has(const fb_selection *selection, const char *transport)
{
    return fb_list_has(selection->members, transport) ||
           fb_list_has(selection->members, counterpart(transport)) ||
           (fb_starts_with(counterpart(transport), FB_NCCL) &&
            fb_list_has(selection->members, FB_NCCL "plugin")) ||
           (fb_is_libfabric(transport) && fb_list_has(selection->members, FB_LIBFABRIC));
}

bool fb_selection_has_libfabric(const fb_selection *selection)
{
    return strstr(selection->members, FB_LIBFABRIC);
}

static bool has_any(const fb_selection *selection, bool (*is_of_kind)(const char *))
{
    FB_AUTO(fb_strings) members = fb_split(selection->members, ",");
    bool found = false;
    for (size_t i = 0; i < members.count; i++)
        found |= is_of_kind(members.items[i]);
    return found;
}

bool fb_selection_has_rdma(const fb_selection *selection)
{
    return has_any(selection, fb_is_rdma);
}

bool fb_selection_leaves_node(const fb_selection *selection)
{
    return has_any(selection, fb_is_network);
}

bool fb_selection_joins_hosts(const fb_selection *selection)
{
    return has_any(selection, fb_is_shared_memory) || fb_selection_leaves_node(selection);
}

bool fb_selection_is_self(const fb_selection *selection)
{
    return !strcmp(selection->members, "self");
}

bool fb_is_rdma(const char *transport)
{
    return fb_list_has(RDMA, counterpart(transport));
}

bool fb_is_network(const char *transport)
{
    transport = counterpart(transport);
    return fb_list_has(RDMA ",tcp", transport) || fb_is_libfabric(transport) ||
           fb_starts_with(transport, FB_NCCL);
}

bool fb_is_shared_memory(const char *transport)
{
    return fb_list_has(SHARED, counterpart(transport));
}

bool fb_is_staging(const char *transport)
{
    return fb_list_has(STAGING, transport);
}

const char *fb_transport_family(const char *transport)
{
    transport = counterpart(transport);
    for (size_t i = 0; aliases[i].is_family; i++)
        if (fb_list_has(aliases[i].members, transport))
            return aliases[i].name;
    return transport;
}

bool fb_selections_overlap(const fb_selection *a, const fb_selection *b)
{
    FB_AUTO(fb_strings) members = fb_split(a->members, ",");
    bool found = (fb_selection_is_self(a) && fb_selection_has(b, "self")) ||
                 (fb_selection_has_libfabric(a) && fb_selection_has_libfabric(b));
    for (size_t i = 0; i < members.count; i++)
        found |= strcmp(members.items[i], "self") != 0 && fb_selection_has(b, members.items[i]);
    return found;
}

bool fb_is_off_ucx(const char *used)
{
    FB_AUTO(fb_strings) names = fb_split(used, ",");
    fb_strings_remove(&names, "none");
    bool off = names.count > 0;
    for (size_t i = 0; i < names.count; i++)
        off &= !strcmp(names.items[i], "not-ucx") || fb_is_libfabric(names.items[i]) ||
               fb_starts_with(names.items[i], FB_NCCL) || fb_starts_with(names.items[i], "mpi:");
    return off;
}
