#include "launch/matrix.h"

#include "base/process.h"
#include "launch/command.h"

#include <libgen.h>
#include <stdlib.h>
#include <string.h>

enum { MAX_CELLS = 100000 };

/* In the order in which they are crossed. Each name given to --env is one more axis, a SETTING. */
#define AXES(X) \
    X(BENCHMARKS, "benchmark") \
    X(TRANSPORTS, "transport") \
    X(APIS, "api") \
    X(DEVICES, "device") \
    X(RANKS, "ranks") \
    X(NODES, "nodes") \
    X(PPN, "ppn") \
    X(BUILDS, "build") \
    X(UCX, "ucx") \
    X(EACH_NODE, "node") \
    X(EACH_SWITCH, "switch") \
    X(SIDES, "side")
typedef enum axis_kind { FB_ENUM(AXES) SETTING } axis_kind;

typedef struct axis {
    axis_kind kind;
    char *name;
    fb_strings values; /* as they were typed */
} axis;

typedef struct axis_list {
    axis *items;
    size_t count;
} axis_list;

static void axis_list_free(axis_list *axes)
{
    for (size_t a = 0; a < axes->count; a++) {
        free(axes->items[a].name);
        fb_strings_free(&axes->items[a].values);
    }
    free(axes->items);
}

static fb_status add_value(fb_matrix *matrix, axis_list *axes, axis_kind kind, const char *name,
                           const char *value, fb_error *error)
{
    size_t a = 0;
    while (a < axes->count && strcmp(axes->items[a].name, name) != 0)
        a++;
    if (a == axes->count) {
        FB_PUSH(axes->items, axes->count, (axis){.kind = kind, .name = fb_copy(name)});
        json_object_set_new(matrix->axes, name, json_array());
    } else if (axes->items[a].kind != kind) {
        return fb_fail(error, FB_USAGE, "--env %s has the name of another axis; use another name",
                       name);
    }
    FB_AUTO_FREE char *shown =
        kind == BUILDS || kind == UCX || kind == SIDES ? fb_pair_name(value) : fb_copy(value);
    json_array_append_new(json_object_get(matrix->axes, name), fb_json_string(shown));
    fb_strings_add(&axes->items[a].values, "%s", value);
    return FB_OK;
}

/* The ports of --device each are there to be measured, not compared. */
static bool makes_sides(axis_kind kind, const fb_plan *plan)
{
    return (kind == TRANSPORTS && !plan->finds_transports) || kind == SIDES || kind == APIS ||
           kind == BUILDS || kind == UCX || kind == SETTING || (kind == DEVICES && !plan->ports);
}

static fb_status list_axes(fb_matrix *matrix, const fb_plan *plan, axis_list *axes, fb_error *error)
{
    FB_AUTO(fb_strings) switches = {0};
    const char *leaf;
    json_t *members;
    json_object_foreach (plan->each_switch ? plan->switches : NULL, leaf, members)
        fb_strings_add(&switches, "%s", leaf);
    const fb_strings *values[SETTING] = {
        &plan->benchmarks, &plan->transports,
        &plan->apis,       &plan->devices,
        &plan->ranks,      &plan->nodes,
        &plan->ppn,        &plan->builds,
        &plan->ucx,        plan->each_node ? &plan->hosts : &(fb_strings){0},
        &switches,         &plan->sides};
    for (axis_kind kind = 0; kind < SETTING; kind++)
        for (size_t i = 0; i < values[kind]->count; i++)
            FB_TRY(add_value(matrix, axes, kind, fb_choice_name(FB_CHOICES(AXES), (int)kind).text,
                             values[kind]->items[i], error));
    for (size_t i = 0; i < plan->environment.count; i++) {
        const char *setting = plan->environment.items[i];
        FB_AUTO_FREE char *name = fb_pair_name(setting);
        FB_TRY(add_value(matrix, axes, SETTING, name, fb_pair_value(setting), error));
    }
    for (const axis *a = axes->items; a < axes->items + axes->count; a++)
        if (a->values.count > 1 && makes_sides(a->kind, plan))
            fb_strings_add(&matrix->side_axes, "%s", a->name);
    matrix->has_sides = matrix->side_axes.count > 0;
    for (size_t i = 0; i < plan->flags.count; i++) {
        FB_AUTO_FREE char *flag = fb_pair_name(plan->flags.items[i]);
        if (fb_list_has("--transport,--api,--device", flag) &&
            json_object_get(matrix->axes, flag + 2))
            return fb_fail(error, FB_USAGE,
                           "%s is given both before and after '--'; keep the one before", flag);
    }
    for (size_t i = 0; i < plan->labels.count; i++) {
        FB_AUTO_FREE char *name = fb_pair_name(plan->labels.items[i]);
        if (json_object_get(matrix->axes, name))
            return fb_fail(error, FB_USAGE, "--label %s has the name of an axis; use another name",
                           name);
    }
    return FB_OK;
}

static bool is_count(axis_kind kind)
{
    return kind == RANKS || kind == NODES || kind == PPN;
}

/* A benchmark is told by a flag, and checks it. Another program only has UCX's settings. */
static void pass_on(fb_cell *cell, const char *flag, const char *setting, const char *value)
{
    if (cell->benchmark)
        fb_strings_add(&cell->arguments, "--%s=%s", flag, value);
    else if (cell->is_timed_command && !strcmp(flag, "transport") && !fb_list_has(value, "self"))
        fb_strings_add(&cell->settings, "%s=%s,self", setting, value);
    else
        fb_strings_add(&cell->settings, "%s=%s", setting, value);
    if (cell->is_timed_command)
        fb_add_each_once(&cell->settings, FB_OPEN_MPI_ON_UCX "," FB_MPICH_ON_UCX);
}

/* The rest of a --ucx comes last, in make_cell. A transport or an API must outlive the cell. */
static void take_option(fb_cell *cell, axis_kind kind, const char *value)
{
    fb_choice flag =
        kind == SETTING ? (fb_choice){"env"} : fb_choice_name(FB_CHOICES(AXES), (int)kind);
    fb_strings_add(&cell->options, "--%s=%s", flag.text, value);
    if (kind == TRANSPORTS)
        pass_on(cell, flag.text, "UCX_TLS", cell->transport = value);
    if (kind == APIS)
        pass_on(cell, flag.text, "", cell->api = value);
    if (kind == DEVICES)
        pass_on(cell, flag.text, "UCX_NET_DEVICES", value);
    if (kind == SETTING) {
        FB_AUTO_FREE char *name = fb_pair_name(value);
        fb_cell_add_setting(cell, name, fb_pair_value(value));
    }
    if (is_count(kind)) {
        int *counts[] = {&cell->ranks, &cell->nodes, &cell->ppn};
        *counts[kind - RANKS] = (int)strtol(value, NULL, 10);
    }
}

/* The builds of the sides follow the plan's own. */
static void take_side(fb_cell *cell, const fb_matrix *matrix, const fb_plan *plan, size_t index)
{
    const fb_plan *side = &plan->side_plans[index];
    const fb_strings *values[] = {
        [TRANSPORTS] = &side->transports, [APIS] = &side->apis, [DEVICES] = &side->devices,
        [BUILDS] = &side->builds,         [UCX] = &side->ucx,   [SETTING] = &side->environment};
    for (axis_kind kind = 0; kind <= SETTING; kind++)
        for (size_t i = 0; values[kind] && i < values[kind]->count; i++)
            if (kind != DEVICES || fb_cell_uses_network(cell))
                take_option(cell, kind, values[kind]->items[i]);
    /* They are labelled as if they were axes. A retest finds that among the arguments. */
    for (axis_kind kind = BUILDS; kind <= UCX; kind++) {
        FB_AUTO_FREE char *label =
            fb_format("%s=%s", fb_choice_name(FB_CHOICES(AXES), (int)kind).text,
                      fb_json_get(cell->axes, "side"));
        if (values[kind]->count) {
            fb_strings_add(&cell->labels, "%s", label);
            fb_strings_add(&cell->arguments, "--label=%s", label);
        }
    }
    size_t build = FB_MAX(plan->builds.count, 1);
    for (size_t s = 0; s < index; s++)
        build += plan->side_plans[s].builds.count;
    if (side->builds.count)
        cell->build = &matrix->builds[build];
}

static fb_status set_value(fb_cell *cell, const fb_matrix *matrix, const fb_plan *plan,
                           const axis *a, size_t index, fb_error *error)
{
    const char *name = a->name, *value = a->values.items[index];
    json_object_set(cell->axes, name, json_array_get(json_object_get(matrix->axes, name), index));
    const char *shown = fb_json_get(cell->axes, name);
    FB_AUTO_FREE char *setting = fb_format("%s=%s", name, value);
    if (a->kind >= PPN)
        fb_strings_add(&cell->labels, "%s=%s", name, shown);
    if (a->kind == BENCHMARKS)
        return fb_cell_set_benchmark(cell, plan, value, error);
    if (a->kind <= UCX || a->kind == SETTING)
        take_option(cell, a->kind, a->kind == SETTING ? setting : a->kind <= APIS ? shown : value);
    if (a->kind == BUILDS)
        cell->build = &matrix->builds[index];
    if (a->kind == EACH_NODE)
        cell->node = shown;
    if (a->kind == SIDES)
        take_side(cell, matrix, plan, index);
    return FB_OK;
}

static bool has_fixed_ranks(const fb_benchmark *benchmark)
{
    return benchmark && benchmark->ranks->most <= 2;
}

/* Whether some benchmark of the plan takes any number of ranks, so that the counts are meant for
 * it. */
static bool counts_are_for_others(const fb_plan *plan)
{
    bool found = false;
    for (size_t i = 0; i < plan->benchmarks.count; i++) {
        FB_AUTO(fb_cell) other = {0};
        fb_error ignored;
        found |= !fb_cell_set_benchmark(&other, plan, plan->benchmarks.items[i], &ignored) &&
                 !has_fixed_ranks(other.benchmark);
    }
    return found;
}

/* The combination with this `number`, of `total`. */
static fb_status make_cell(fb_cell *cell, const fb_matrix *matrix, const fb_plan *plan,
                           const axis_list *axes, size_t number, size_t total, fb_error *error)
{
    *cell = (fb_cell){.axes = json_object(),
                      .build = matrix->builds,
                      .is_timed_command = fb_plan_times_command(plan)};
    if (plan->command && fb_split_command(plan->command, &cell->arguments, error))
        return fb_error_at(error, "--command");
    for (const axis *a = axes->items; a < axes->items + axes->count; a++) {
        total /= a->values.count;
        size_t index = number / total % a->values.count;
        if (is_count(a->kind) && has_fixed_ranks(cell->benchmark) && counts_are_for_others(plan))
            continue;
        if (a->kind == DEVICES && !fb_cell_uses_network(cell))
            continue;
        FB_TRY(set_value(cell, matrix, plan, a, index, error));
    }
    /* Among the arguments too, which a resumed run must find unchanged. */
    for (size_t i = 0; cell->benchmark && i < plan->labels.count; i++)
        fb_strings_add(&cell->arguments, "--label=%s", plan->labels.items[i]);
    fb_strings_add_all(&cell->labels, &plan->labels);
    cell->name = fb_cell_name(cell);
    const char *ucx = fb_pairs_get(&cell->options, "--ucx");
    if (ucx)
        FB_TRY(fb_swap_ucx(cell, fb_pair_value(ucx), error));
    return fb_cell_check(cell, plan, error);
}

static bool joins_a_launch(fb_matrix *matrix, const fb_cell *cell, const fb_plan *plan)
{
    for (size_t i = 0; plan->share_launch && cell->benchmark && i < matrix->count; i++)
        if (fb_cell_merge(&matrix->cells[i], cell, plan))
            return true;
    return false;
}

static fb_status cross(fb_matrix *matrix, const fb_plan *plan, const axis_list *axes,
                       fb_error *error)
{
    FB_AUTO(fb_map) names = {0}, refusals = {0};
    double product = 1;
    for (size_t a = 0; a < axes->count; a++)
        product *= (double)axes->items[a].values.count;
    if (product > MAX_CELLS)
        return fb_fail(error, FB_USAGE,
                       "the matrix has %.0f cells, and the limit is %d; drop an axis", product,
                       MAX_CELLS);
    size_t total = (size_t)product, per_benchmark = total / FB_MAX(plan->benchmarks.count, 1);
    for (size_t first = 0; first < total; first += per_benchmark) {
        size_t refused = 0;
        for (size_t number = first; number < first + per_benchmark; number++) {
            fb_cell cell;
            fb_error refusal;
            if (make_cell(&cell, matrix, plan, axes, number, total, &refusal)) {
                *error = refused++ ? *error : refusal;
                fb_map_set(&refusals, cell.name ? cell.name : "", "%s", refusal.text);
            } else if (fb_map_add(&names, cell.name) && !joins_a_launch(matrix, &cell, plan)) {
                FB_PUSH(matrix->cells, matrix->count, cell);
                continue;
            }
            fb_cell_free(&cell);
        }
        /* A benchmark with no cell at all is a mistake in the command, not a gap. */
        if (refused == per_benchmark)
            return error->status;
    }
    if (refusals.count && fb_plan_gives_verdict(plan) && !plan->finds_transports)
        return fb_fail(error, FB_USAGE, "%s: %s", refusals.entries[0]->key,
                       refusals.entries[0]->text);
    for (size_t i = 0; i < refusals.count; i++)
        fb_warn("leaving out %s: %s", refusals.entries[i]->key, refusals.entries[i]->text);
    return FB_OK;
}

/* What `own` names, which is the plan or one of its sides. */
static fb_status open_stacks(fb_matrix *matrix, const fb_plan *plan, const fb_plan *own,
                             fb_error *error)
{
    for (size_t i = 0; i < own->ucx.count; i++) {
        FB_AUTO_FREE char *library = NULL, *label = fb_pair_name(own->ucx.items[i]);
        FB_TRY(fb_find_ucp(fb_pair_value(own->ucx.items[i]), &library, error));
        FB_AUTO_FREE char *flags = fb_ucx_configuration(library);
        fb_json_put(matrix->configure, label, flags);
        fb_fingerprint_ucx(matrix->files, dirname(library));
    }
    for (size_t i = 0; i < own->environment.count; i++) {
        const char *setting = own->environment.items[i];
        FB_AUTO(fb_strings) preloaded =
            fb_split(fb_starts_with(setting, "LD_PRELOAD=") ? fb_pair_value(setting) : "", ": ");
        for (size_t p = 0; p < preloaded.count; p++)
            fb_fingerprint_file(matrix->files, preloaded.items[p]);
    }
    for (size_t i = 0; i < FB_MAX(own->builds.count, (size_t)(own == plan)); i++) {
        FB_PUSH(matrix->builds, matrix->build_count, (fb_build){0});
        fb_build *build = &matrix->builds[matrix->build_count - 1];
        FB_TRY(fb_build_open(
            build, plan, own->builds.count ? fb_pair_value(own->builds.items[i]) : NULL, error));
        FB_AUTO_FREE char *program =
            build->bin ? fb_format("%s/fabricbench-mpi", build->bin) : NULL;
        fb_fingerprint_file(matrix->files, program);
        fb_fingerprint_file(matrix->files, fb_json_get(build->stack, "mpi_path"));
        if (!plan->ucx.count)
            fb_fingerprint_ucx(matrix->files, fb_json_get(build->stack, "ucx_path"));
    }
    return FB_OK;
}

fb_status fb_matrix_build(fb_matrix *matrix, const fb_plan *plan, fb_error *error)
{
    FB_AUTO(axis_list) axes = {0};
    *matrix =
        (fb_matrix){.axes = json_object(), .files = json_object(), .configure = json_object()};
    FB_TRY(list_axes(matrix, plan, &axes, error));
    FB_TRY(open_stacks(matrix, plan, plan, error));
    for (size_t s = 0; s < plan->sides.count; s++)
        FB_TRY(open_stacks(matrix, plan, &plan->side_plans[s], error));
    FB_TRY(cross(matrix, plan, &axes, error));
    for (size_t i = 0; plan->command && i < matrix->cells->arguments.count; i++) {
        const char *word = matrix->cells->arguments.items[i];
        FB_AUTO_FREE char *program = fb_find_program(word);
        if (!program && !i)
            return fb_fail(error, FB_USAGE,
                           "--command: '%s' was not found; it is run without a shell", word);
        fb_fingerprint_file(matrix->files, program);
    }
    return FB_OK;
}

fb_status fb_matrix_add(fb_matrix *matrix, const fb_plan *plan, fb_error *error)
{
    FB_AUTO(axis_list) axes = {0};
    FB_TRY(list_axes(matrix, plan, &axes, error));
    return cross(matrix, plan, &axes, error);
}

fb_strings fb_compared_axes(const fb_matrix *matrix)
{
    fb_strings axes = {0};
    for (size_t i = 0; i < matrix->side_axes.count; i++)
        if (!fb_list_has("transport,device", matrix->side_axes.items[i]))
            fb_strings_add(&axes, "%s", matrix->side_axes.items[i]);
    if (!axes.count)
        fb_strings_add_all(&axes, &matrix->side_axes);
    return axes;
}

fb_status fb_group_cells(const fb_matrix *matrix, bool as_sides, fb_cell_group **groups,
                         size_t *count, fb_error *error)
{
    FB_AUTO(fb_map) keys = {0};
    *groups = NULL;
    *count = 0;
    for (size_t i = 0; !as_sides && i < matrix->count; i++)
        FB_PUSH(*groups, *count, (fb_cell_group){{&matrix->cells[i]}, 1});
    if (!as_sides)
        return FB_OK;
    FB_AUTO(fb_strings) axes = fb_compared_axes(matrix);
    if (!axes.count)
        return fb_fail(error, FB_USAGE,
                       "there are no sides to compare; give two values to --ucx, --build, --api, "
                       "--transport, --side or one --env name");
    for (const fb_cell *cell = matrix->cells; cell < matrix->cells + matrix->count; cell++) {
        json_auto_t *rest = json_copy(cell->axes);
        for (size_t i = 0; i < axes.count; i++)
            json_object_del(rest, axes.items[i]);
        FB_AUTO_FREE char *key = fb_json_line(rest);
        size_t index = fb_map_at(&keys, key)->index;
        if (index >= *count)
            FB_PUSH(*groups, *count, (fb_cell_group){0});
        fb_cell_group *sides = &(*groups)[index];
        if (sides->count == FB_MOST_SIDES)
            return fb_fail(error, FB_USAGE,
                           "at most %d sides can take turns; compare fewer at a time",
                           FB_MOST_SIDES);
        sides->cells[sides->count++] = cell;
    }
    return FB_OK;
}

void fb_matrix_free(fb_matrix *matrix)
{
    for (size_t i = 0; i < matrix->count; i++)
        fb_cell_free(&matrix->cells[i]);
    for (size_t i = 0; i < matrix->build_count; i++)
        fb_build_free(&matrix->builds[i]);
    fb_strings_free(&matrix->side_axes);
    free(matrix->cells);
    free(matrix->builds);
    json_decref(matrix->axes);
    json_decref(matrix->files);
    json_decref(matrix->configure);
}
