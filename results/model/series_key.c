#include "results/model/series_key.h"

#include "catalog/selection.h"
#include "results/logs/logs.h"
#include "results/model/cluster.h"

#include <string.h>

fb_role fb_role_of(const char *field)
{
    if (fb_starts_with(field, "labels."))
        return FB_LABEL;
    if (!strcmp(field, "carrier") || fb_starts_with(field, "stack.") ||
        fb_starts_with(field, "settings.OMPI_MCA_") || fb_starts_with(field, "settings.MPIR_CVAR_"))
        return FB_INCIDENTAL;
    return fb_starts_with(field, "settings.") || !strcmp(field, "command") ||
                   !strcmp(field, "table")
               ? FB_SETTING
               : FB_MEASURED;
}

const char *fb_why_apart(const fb_run_setup *setup)
{
    if (setup->origin != FB_FROM_LOG)
        return NULL;
    if (!strcmp(setup->benchmark, FB_UNNAMED))
        return "their benchmark is unknown; give it for each log, as in LOG@benchmark=allreduce";
    if (!setup->ranks)
        return "their rank count is unknown; give it for each log, as in LOG@ranks=16";
    return setup->is_unsure ? "the log lists several commands above them; echo each above its "
                              "own table, as 'set -x' does"
                            : NULL;
}

/* It differs between any two jobs or nodes, or only says where something is written. */
static bool is_bookkeeping(const char *name)
{
    static const char *const starts[] = {"SLURM",        "PBS_",          "LSB_",
                                         "PMI",          "MASTER_",       "OMPI_MCA_orte_",
                                         "OMPI_MCA_ess", "OMPI_MCA_pmix", "OMPI_MCA_prte"},
                             *const parts[] = {"JOB",      "HOST_LIST",  "HOSTLIST",   "HOSTFILE",
                                               "HOSTNAME", "NODELIST",   "TMPDIR",     "LOG_FILE",
                                               "LOGFILE",  "DEBUG_FILE", "DUMP_FILE",  "COMM_ID",
                                               "RUN_ID",   "SESSION",    "BACKING_DIR"};
    bool found = fb_list_has("_,PWD,OLDPWD,HOST,HOSTS,NODE,NODES,RANK,LOG,OUT,OUTPUT,DATE", name);
    for (size_t i = 0; i < FB_COUNT(starts); i++)
        found |= fb_starts_with(name, starts[i]);
    for (size_t i = 0; i < FB_COUNT(parts); i++)
        found |= strcasestr(name, parts[i]) != NULL;
    return found;
}

/* Those that --transport and --device set are in the key already, and differ by what is broken. */
static bool sets_up(const fb_run_setup *setup, const char *name)
{
    if (*setup->transport.requested && fb_list_has("UCX_TLS,MPI_UCX_TLS", name))
        return false;
    if (fb_find_field(setup->params, "device") &&
        fb_list_has("UCX_NET_DEVICES,MPI_UCX_NET_DEVICES", name))
        return false;
    return !is_bookkeeping(name);
}

static const char *families_used(fb_store *store, const fb_run_setup *setup)
{
    FB_AUTO(fb_strings) used = fb_split(setup->transport.used, ","), families = {0};
    for (size_t i = 0; i < used.count; i++)
        if (!fb_list_has("none,unknown", used.items[i]))
            fb_strings_add_once(&families, fb_transport_family(used.items[i]));
    fb_strings_sort(&families);
    FB_AUTO_FREE char *list = fb_strings_join(&families, ",");
    return fb_intern(store, list);
}

static void put_known(fb_fields *key, const char *field, const char *value)
{
    if (*value)
        FB_PUSH(key->items, key->count, (fb_field){field, value});
}

static void put_under(fb_store *store, fb_fields *key, const char *prefix, const fb_field *field)
{
    FB_AUTO_FREE char *name = fb_format("%s.%s", prefix, field->name);
    FB_PUSH(key->items, key->count, (fb_field){fb_intern(store, name), field->value});
}

fb_fields fb_series_key(fb_store *store, const fb_run *run)
{
    const fb_run_setup *setup = run->setup;
    const char *carrier = families_used(store, setup), *requested = setup->transport.requested;
    FB_AUTO_FREE char *ranks = fb_format("%.0lld", (long long)setup->ranks),
                      *table = fb_format("%s#%s", run->path, run->id);
    fb_fields key = {0};
    put_known(&key, "benchmark", setup->benchmark);
    put_known(&key, "transport", *requested ? requested : carrier);
    put_known(&key, "api", setup->api);
    put_known(&key, "ranks", fb_intern(store, ranks));
    FB_FOR_FIELDS (label, setup->labels)
        put_under(store, &key, "labels", label);
    FB_FOR_FIELDS (param, setup->params)
        put_under(store, &key, "params", param);
    /* The same ranks on the same nodes, but mapped so that they talk within a node. */
    put_known(&key, "params.loopback", setup->nodes > 1 && setup->transport.loopback ? "true" : "");
    put_known(&key, "carrier", carrier);
    put_known(&key, "stack.ucx", setup->stack.ucx);
    put_known(&key, "stack.mpi", setup->stack.mpi);
    put_known(&key, "stack.nccl", setup->stack.nccl);
    put_known(&key, "stack.source",
              setup->origin == FB_SIMULATED       ? "simulated"
              : setup->origin == FB_HOST_FALLBACK ? "host_fallback"
                                                  : setup->tool);
    FB_FOR_FIELDS (setting, setup->settings)
        if (sets_up(setup, setting->name))
            put_under(store, &key, "settings", setting);
    put_known(&key, "command", setup->command);
    put_known(&key, "table", fb_why_apart(setup) ? fb_intern(store, table) : "");
    fb_keep(store, key.items);
    return key;
}

const char *fb_key_value(const fb_series *series, const char *field)
{
    return fb_field_value(series->key, field);
}

bool fb_key_has(const fb_series *series, const char *field)
{
    return fb_find_field(series->key, field) != NULL;
}

bool fb_is_per_node(const fb_series *series)
{
    return fb_key_has(series, "labels.node") || fb_stays_in_node(series->benchmark);
}

char *fb_test_of(const fb_series *series, const char *ignored)
{
    bool per_node = fb_is_per_node(series);
    /* Where none was asked for, the transport is one more thing in which nodes may differ. */
    bool any_transport = per_node && !*series->setup->transport.requested;
    /* A node with another GPU is one of the same test. "The nodes are alike" fails it. */
    bool any_gpu = series->setup->origin == FB_FROM_LOG;
    fb_fields kept = {0};
    FB_FOR_FIELDS (field, series->key)
        if (fb_role_of(field->name) != FB_INCIDENTAL && !fb_list_has(ignored, field->name) &&
            !(any_transport && !strcmp(field->name, "transport")) &&
            !(any_gpu && !strcmp(field->name, "labels.gpu_model")))
            FB_PUSH(kept.items, kept.count, *field);
    put_known(&kept, "each_node", per_node ? "true" : "");
    char *text = fb_key_text(kept);
    free(kept.items);
    return text;
}
