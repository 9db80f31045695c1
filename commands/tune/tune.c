#include "commands/tune/tune.h"

#include "base/clock.h"
#include "base/escape.h"
#include "base/files.h"
#include "launch/env_file.h"

#include <math.h>
#include <string.h>
#include <unistd.h>

enum { MOST_PARTNERS = 4, MOST_ADDITIONS = 2 };
/* Shares of --within. The rest is for the gates. */
#define FOR_SETTINGS 0.175
#define FOR_SCREENS 0.25
#define FOR_TRIALS 0.65 /* with those; after it, none begins only to find a harmless one */

void fb_tuning_free(fb_tuning *tuning)
{
    for (size_t i = 0; i < tuning->candidate_count; i++) {
        fb_candidate *candidate = tuning->candidates[i];
        fb_strings_free(&candidate->settings);
        free(candidate->name);
        free(candidate->dropped);
        free(candidate->gains);
        free(candidate);
    }
    free(tuning->candidates);
    free(tuning->script_path);
    free(tuning->rules_path);
    FB_FOR_ENTRIES (own, &tuning->own)
        fb_strings_free(own->pointer);
    fb_free_groups(&tuning->own);
    fb_strings_free(&tuning->notes);
    fb_strings_free(&tuning->settings);
    free(tuning->rule_gains);
    for (size_t i = 0; i < tuning->trial_count; i++)
        fb_trial_free(&tuning->trials[i]);
    fb_matrix_free(&tuning->held);
    fb_plan_free(&tuning->held_plan);
    fb_strings_free(&tuning->held_words);
    fb_coll_rules_free(&tuning->rules);
    fb_screen_free(&tuning->screen);
    fb_known_settings_free(&tuning->known);
    fb_runner_free(&tuning->runner);
}

static bool share_a_name(const fb_strings *settings, const fb_strings *others)
{
    for (size_t i = 0; i < settings->count; i++)
        for (size_t k = 0; k < others->count; k++)
            if (!strncmp(settings->items[i], others->items[k], strcspn(others->items[k], "=") + 1))
                return true;
    return false;
}

static bool tries_known(const fb_tuning *t)
{
    return !t->own.count || t->runner.plan->with_known;
}

/* Each --env is one, and so is each --env-file. */
static fb_status take_own_candidates(fb_tuning *t, const fb_plan *plan, fb_error *error)
{
    for (size_t i = 0; i < plan->environment.count; i++)
        fb_strings_add(fb_map_block(&t->own, plan->environment.items[i], sizeof(fb_strings)), "%s",
                       plan->environment.items[i]);
    for (size_t i = 0; i < plan->env_files.count; i++) {
        const char *path = plan->env_files.items[i];
        FB_TRY(fb_read_env_file(path, fb_map_block(&t->own, path, sizeof(fb_strings)), error));
    }
    FB_FOR_ENTRIES (own, &t->own) {
        const fb_strings *settings = own->pointer;
        if (!settings->count)
            return fb_fail(error, FB_USAGE, "%s sets nothing, so it is no candidate; leave it out",
                           own->key);
        if (share_a_name(settings, &plan->kept))
            return fb_fail(error, FB_USAGE,
                           "a name is given to both --env and --keep; it is either tuned or kept");
        if (plan->ucx.count && fb_pairs_get(settings, "LD_PRELOAD"))
            return fb_fail(error, FB_USAGE,
                           "--ucx sets LD_PRELOAD, so that cannot be a candidate; give it to "
                           "--keep, or use gate");
    }
    return FB_OK;
}

fb_status fb_tuning_open(fb_tuning *tuning, fb_plan *plan, fb_error *error)
{
    *tuning = (fb_tuning){0};
    FB_TRY(fb_plan_refuse_axes(plan, "env", error));
    FB_TRY(take_own_candidates(tuning, plan, error));
    FB_TRY(fb_known_settings_load(&tuning->known, error));
    fb_strings_free(&plan->environment);
    plan->environment = (fb_strings){0};
    fb_strings_add_all(&plan->environment, &plan->kept);
    plan->timeout = plan->timeout < 0 && !plan->command ? FB_TUNING_TIMEOUT : plan->timeout;
    for (size_t i = 0; i < plan->benchmarks.count; i++) {
        FB_AUTO(fb_cell) cell = {0};
        FB_TRY(fb_cell_set_benchmark(&cell, plan, plan->benchmarks.items[i], error));
        if (cell.benchmark->whole_fabric)
            return fb_fail(error, FB_USAGE,
                           "%s measures the whole fabric, and cannot be tuned; tune latency or bw",
                           cell.benchmark->name);
        /* An algorithm that fails must not take other benchmarks with it. */
        plan->share_launch &=
            !fb_known_collective(&tuning->known, cell.benchmark->name, &(fb_collective){0});
    }
    FB_TRY(fb_runner_open(&tuning->runner, plan, error));
    return fb_open_held_plan(tuning, error);
}

/* One with the settings of `base`, and so far no others. */
static fb_candidate *add_candidate(fb_tuning *t, const fb_candidate *base, const char *name)
{
    fb_candidate *candidate = fb_alloc(1, sizeof *candidate);
    candidate->name =
        base && base->settings.count ? fb_format("%s %s", base->name, name) : fb_copy(name);
    candidate->base = base && base->settings.count ? base : NULL;
    fb_candidate_clear_gains(candidate, t->screen.row_count);
    if (base)
        fb_strings_add_all(&candidate->settings, &base->settings);
    FB_PUSH(t->candidates, t->candidate_count, candidate);
    return candidate;
}

/* Screens the candidates from `first` on. */
static fb_status screen(fb_tuning *t, size_t first, fb_screening screening, fb_error *error)
{
    screening.candidates = t->candidates + first;
    screening.count = t->candidate_count - first;
    screening.until *= t->runner.plan->within;
    FB_TRY(fb_screen_run(&t->screen, &screening, error));
    for (size_t i = 0; i < screening.count; i++) {
        const fb_candidate *candidate = screening.candidates[i];
        t->out_of_time |= candidate->dropped ? !candidate->failed && isnan(candidate->score)
                                             : candidate->rounds < FB_SCREEN_ROUNDS;
    }
    return FB_OK;
}

static void add_settings(fb_tuning *t)
{
    FB_AUTO(fb_strings) known =
        tries_known(t) ? fb_known_candidates(&t->known, &t->screen.transports) : (fb_strings){0};
    FB_FOR_ENTRIES (own, &t->own)
        fb_strings_add_all(&add_candidate(t, NULL, own->key)->settings, own->pointer);
    for (size_t i = 0; i < known.count; i++) {
        FB_AUTO(fb_strings) settings = fb_split(known.items[i], " ");
        if (!fb_map_find(&t->own, known.items[i]) &&
            !share_a_name(&settings, &t->runner.plan->kept))
            fb_strings_add_all(&add_candidate(t, NULL, known.items[i])->settings, &settings);
    }
    if (tries_known(t) && !known.count)
        fb_strings_add(&t->notes, "UCX did not carry these launches, so its settings were not "
                                  "tried; name a --transport.");
}

/* Tries the best with each of the others that gained, among the first `singles` candidates. */
static fb_status combine(fb_tuning *t, size_t singles, fb_candidate **best, double until,
                         fb_error *error)
{
    double threshold = t->runner.plan->threshold;
    for (int added = 0;
         added < MOST_ADDITIONS && t->screen.seconds < until * t->runner.plan->within; added++) {
        size_t start = t->candidate_count;
        for (size_t i = 0; i < singles && t->candidate_count - start < MOST_PARTNERS; i++) {
            const fb_candidate *other = t->candidates[i];
            if (!other->failed && other->score > 0 && other->best >= log1p(threshold) &&
                !share_a_name(&other->settings, &(*best)->settings))
                fb_strings_add_all(&add_candidate(t, *best, other->name)->settings,
                                   &other->settings);
        }
        FB_TRY(screen(t, start,
                      (fb_screening){.base = *best, .known_to_start = true, .until = until},
                      error));
        /* The gate judges only the whole, so a part must earn its place here by a wide margin. */
        for (size_t i = start; i < t->candidate_count; i++)
            if (t->candidates[i]->rounds < 2 || t->candidates[i]->best < log1p(2 * threshold) ||
                t->candidates[i]->score < log1p(threshold / 2))
                fb_candidate_drop(t->candidates[i], "adds too little");
        if (start == t->candidate_count || t->candidates[start]->dropped)
            break;
        *best = t->candidates[start];
    }
    return FB_OK;
}

/* The candidate, of these by their algorithm's number, that gains most in a row; 0 if none does. It
 * stays with the one of the size before where that is nearly as good. */
static int best_in_row(fb_candidate *const *by_number, size_t count, size_t row, int before,
                       double least)
{
    int best = 0;
    double most = least;
    for (size_t k = 1; k < count; k++) {
        if (!by_number[k]->dropped && fb_candidate_gain(by_number[k], row) >= most) {
            most = fb_candidate_gain(by_number[k], row);
            best = (int)k;
        }
    }
    return best && before && fb_candidate_gain(by_number[before], row) >= fmax(least, most - least)
               ? before
               : best;
}

static void choose_rules(fb_tuning *t, size_t cell, const fb_collective *collective,
                         fb_candidate *const *by_number, const fb_strings *names)
{
    const fb_tuned_row *rows = t->screen.rows;
    FB_AUTO_FREE fb_size_choice *choices = NULL;
    size_t count = 0;
    int chosen = 0, any = 0;
    if (collective->bytes == FB_RULE_FOR_ALL) {
        for (size_t k = 1; k < names->count; k++)
            if (!by_number[k]->dropped && (!any || by_number[k]->score > by_number[any]->score))
                any = (int)k;
        FB_PUSH(choices, count, (fb_size_choice){-1, any});
        for (size_t r = 0; any && r < t->screen.row_count; r++)
            if (rows[r].cell == cell)
                t->rule_gains[r] = fb_candidate_gain(by_number[any], r);
    }
    for (size_t r = 0; collective->bytes != FB_RULE_FOR_ALL && r < t->screen.row_count; r++) {
        if (rows[r].cell != cell || (count && rows[r].size <= choices[count - 1].size))
            continue;
        chosen = best_in_row(by_number, names->count, r, chosen, log1p(t->runner.plan->threshold));
        any |= chosen;
        t->rule_gains[r] = chosen ? fb_candidate_gain(by_number[chosen], r) : 0;
        FB_PUSH(choices, count, (fb_size_choice){rows[r].size, chosen});
    }
    if (any)
        fb_coll_rules_add(&t->rules, collective, t->screen.ranks[cell], choices, count, names);
}

/* Each algorithm is tried through a rules file, as it will be used. */
static fb_status try_algorithms(fb_tuning *t, size_t cell, const fb_collective *collective,
                                const fb_candidate *base, double until, fb_error *error)
{
    const fb_cell *launched = &t->runner.matrix.cells[cell];
    FB_AUTO(fb_strings) names = fb_list_algorithms(launched->build, collective->name);
    FB_AUTO_FREE fb_candidate **by_number = fb_alloc(names.count + 1, sizeof(fb_candidate *));
    size_t first = t->candidate_count;
    if (!names.count)
        fb_strings_add(&t->notes,
                       "No algorithm of %s was tried, since ompi_info is missing or lists none.",
                       collective->name);
    for (size_t k = 1; k < names.count; k++) {
        FB_AUTO(fb_coll_rules) rules = {0};
        FB_AUTO_FREE char *name = fb_format("%s:%s", collective->name, names.items[k]);
        FB_AUTO_FREE char *path =
            fb_format("%s/logs/%s-%zu.rules", t->runner.plan->folder, collective->name, k);
        by_number[k] = add_candidate(t, base, name);
        fb_coll_rules_add(&rules, collective, t->screen.ranks[cell], &(fb_size_choice){-1, (int)k},
                          1, &names);
        FB_TRY(fb_coll_rules_write(&rules, path, &by_number[k]->settings, error));
    }
    FB_TRY(screen(t, first,
                  (fb_screening){.base = base,
                                 .only = launched,
                                 .by_row = collective->bytes != FB_RULE_FOR_ALL,
                                 .until = until},
                  error));
    choose_rules(t, cell, collective, by_number, &names);
    return FB_OK;
}

/* The cells that have algorithms to try, under their collective's name. */
static fb_map find_collectives(const fb_tuning *t)
{
    fb_map found = {0};
    for (size_t c = 0; tries_known(t) && c < t->runner.matrix.count; c++) {
        const fb_cell *cell = &t->runner.matrix.cells[c];
        if (cell->benchmark && fb_starts_with(fb_json_get(cell->build->stack, "mpi"), "Open MPI") &&
            !cell->uses_nccl && (!cell->api || !strcmp(cell->api, "mpi")) &&
            fb_known_collective(&t->known, cell->benchmark->name, &(fb_collective){0}))
            fb_map_at(&found, cell->benchmark->name)->number = c;
    }
    return found;
}

/* Adds the rules to the best settings. The file is named after its text, so that no launch with
 * other rules is ever resumed in its place. */
static fb_status add_rules(fb_tuning *t, const fb_map *collectives, fb_candidate **best,
                           fb_error *error)
{
    FB_AUTO_FREE char *logs = fb_format("%s/logs", t->runner.plan->folder);
    FB_TRY(fb_make_folder(logs, error));
    t->rule_gains = fb_alloc(t->screen.row_count, sizeof(double));
    double start = t->screen.seconds / t->runner.plan->within;
    for (size_t i = 0; i < collectives->count; i++) {
        fb_collective collective;
        fb_known_collective(&t->known, collectives->entries[i]->key, &collective);
        FB_TRY(try_algorithms(
            t, collectives->entries[i]->number, &collective, *best,
            start + (FOR_SCREENS - start) * (double)(i + 1) / (double)collectives->count, error));
    }
    if (!t->rules.collectives)
        return FB_OK;
    FB_AUTO_FREE char *path = fb_format(
        "%s/chosen-%08x.rules", logs, (unsigned)fb_hash(t->rules.body.data, t->rules.body.length));
    *best = add_candidate(t, *best, "rules");
    for (size_t r = 0; r < t->screen.row_count; r++)
        (*best)->gains[r][0] = t->rule_gains[r];
    return fb_coll_rules_write(&t->rules, path, &(*best)->settings, error);
}

const fb_trial *fb_shown_trial(const fb_tuning *t)
{
    return t->winner ? t->winner : &t->trials[t->trial_count - (t->trial_count > 0)];
}

char *fb_tuned_for(const fb_tuning *t)
{
    const fb_comparison *comparison = &fb_widest_gate(t->winner)->comparison;
    const fb_run_setup *setup = comparison->matches->base->series->setup;
    fb_text text = {0};
    for (const fb_match *m = comparison->matches; m < comparison->matches + comparison->match_count;
         m++) {
        fb_text_join(&text, " and ", "%s", m->name);
        if (m->count && m->changes->size >= 0)
            fb_text_add(&text, " at %s", fb_size_word((uint64_t)m->changes->size).text);
        if (m->count > 1)
            fb_text_add(&text, " to %s",
                        fb_size_word((uint64_t)m->changes[m->count - 1].size).text);
    }
    if (*setup->stack.nccl)
        fb_text_add(&text, ", with NCCL %s", setup->stack.nccl);
    else
        fb_text_add(&text, ", with %s%s%s", setup->stack.mpi, *setup->stack.ucx ? " and UCX " : "",
                    setup->stack.ucx);
    return fb_text_take(&text);
}

static void add_comment(fb_text *script, const char *start, const char *text)
{
    fb_text_add(script, "# %s", start);
    fb_escape_line(script, text);
    fb_text_add(script, "\n");
}

static void add_comments(fb_text *script, const char *heading, const fb_strings *lines)
{
    if (lines->count)
        add_comment(script, heading, "");
    for (size_t i = 0; i < lines->count; i++)
        add_comment(script, "  ", lines->items[i]);
}

static void describe_winner(const fb_tuning *t, fb_text *script)
{
    const fb_trial *trial = t->winner;
    FB_AUTO_FREE char *purpose = fb_tuned_for(t);
    FB_AUTO(fb_strings) gains = fb_describe_stretches(&fb_gain_gate(trial)->comparison, FB_FASTER);
    add_comment(script, "Tuned for ", purpose);
    add_comments(script, "It gains:", &gains);
    add_comments(script, "It costs:", &trial->costs);
    if (!trial->costs.count)
        add_comment(script, "It was not shown to slow any row of the plan ", t->runner.plan->hold);
    add_comments(script, "Undecided:", &trial->doubts);
}

static fb_status write_files(fb_tuning *t, bool with_rules, fb_error *error)
{
    FB_AUTO(fb_text) script = {0};
    FB_AUTO_FREE char *rules = fb_format("%s/tuned.rules", t->runner.plan->folder);
    t->script_path = fb_format("%s/tuned.sh", t->runner.plan->folder);
    if (t->winner) {
        fb_strings_add_all(&t->settings, &t->winner->finalist->settings);
        describe_winner(t, &script);
    }
    if (with_rules) {
        /* Its last two settings load the same rules under the name that they were measured by. */
        for (int i = 0; i < 2; i++) {
            free(t->settings.items[--t->settings.count]);
            t->settings.items[t->settings.count] = NULL;
        }
        t->rules_path = fb_copy(rules);
        FB_TRY(fb_coll_rules_write(&t->rules, rules, &t->settings, error));
    } else {
        unlink(rules);
    }
    for (size_t i = 0; i < t->settings.count; i++) {
        const char *setting = t->settings.items[i];
        fb_text_add(&script, "export %.*s=", (int)strcspn(setting, "="), setting);
        fb_escape_shell(&script, fb_pair_value(setting));
        fb_text_add(&script, "\n");
    }
    if (!t->winner)
        fb_text_add(&script, "# Keep the defaults: no candidate was shown to be faster%s.\n",
                    t->out_of_time ? " in the time" : "");
    return fb_write_file(t->script_path, script.data, script.length, error);
}

/* With less time a search would use fewer of the folder's launches, and could undo its answer. */
static fb_status check_time(const fb_plan *plan, const char *path, fb_error *error)
{
    json_auto_t *earlier = json_load_file(path, 0, NULL);
    double within = fb_json_get_real(earlier, "within");
    if (within > plan->within)
        return fb_fail(error, FB_USAGE,
                       "%s holds the answer of a longer search; give --within %gs or more, or "
                       "choose another folder",
                       plan->folder, within);
    return FB_OK;
}

static bool was_tried(const fb_tuning *t, const fb_candidate *candidate)
{
    bool tried = false;
    for (size_t i = 0; i < t->trial_count; i++)
        tried |= t->trials[i].finalist == candidate;
    return tried;
}

/* The best single candidate that gains and has had no trial, or NULL. Those that the screen dropped
 * only for the sake of others count again. */
static fb_candidate *runner_up(const fb_tuning *t, size_t singles)
{
    fb_candidate *best = NULL;
    for (size_t i = 0; i < singles; i++) {
        fb_candidate *one = t->candidates[i];
        if ((!one->dropped || one->outranked) && !was_tried(t, one) &&
            (!best || one->score > best->score))
            best = one;
    }
    if (best) {
        free(best->dropped);
        best->dropped = NULL;
    }
    return best;
}

/* The first finalist that loses nowhere wins, or else the first that gains. */
static fb_status choose_winner(fb_tuning *t, fb_candidate *best, size_t singles, fb_error *error)
{
    while (best) {
        fb_trial *trial = &t->trials[t->trial_count];
        *trial = (fb_trial){best, .number = t->trial_count++};
        FB_TRY(fb_confirm_tuning(t, trial, error));
        if (!best->dropped)
            FB_TRY(fb_hold_tuning(t, trial, false, error));
        if (!best->dropped && (!t->winner || !trial->costs.count))
            t->winner = trial;
        bool has_time = t->seconds < FOR_TRIALS * t->runner.plan->within,
             settled = t->winner ? !t->winner->costs.count : !best->failed;
        t->out_of_time |= !settled && !has_time;
        best = settled || t->trial_count == FB_MOST_TRIALS || (t->winner && !has_time)
                   ? NULL
                   : runner_up(t, singles);
    }
    if (t->winner && t->winner->hold.open_rows)
        FB_TRY(fb_hold_tuning(t, t->winner, true, error));
    if (t->winner && t->winner->finalist->dropped)
        t->winner = NULL;
    for (fb_trial *trial = t->trials; trial < t->trials + t->trial_count; trial++)
        if (trial != t->winner && trial->costs.count)
            fb_candidate_drop(trial->finalist, "slows %.*s",
                              (int)strcspn(trial->costs.items[0], ","), trial->costs.items[0]);
    return FB_OK;
}

fb_status fb_tuning_run(fb_tuning *t, fb_error *error)
{
    const fb_plan *plan = t->runner.plan;
    FB_AUTO(fb_map) collectives = find_collectives(t);
    fb_candidate defaults = {.name = "defaults"}, *best = &defaults;
    double share = collectives.count ? 0.5 : 1;
    FB_AUTO_FREE char *time_path = fb_format("%s/search-time", plan->folder),
                      *time_text = fb_format("{\"within\": %.17g}\n", plan->within);
    FB_TRY(check_time(plan, time_path, error));

    t->runner.progress = (fb_progress){.start = fb_now(), .duration = plan->within};
    FB_TRY(fb_screen_open(&t->screen, &t->runner, error));
    add_settings(t);
    size_t singles = t->candidate_count;
    FB_TRY(screen(t, 0, (fb_screening){.base = &defaults, .until = share * FOR_SETTINGS}, error));
    if (singles && !t->candidates[0]->dropped) {
        best = t->candidates[0];
        FB_TRY(combine(t, singles, &best, share * FOR_SCREENS, error));
    }
    FB_TRY(add_rules(t, &collectives, &best, error));
    if (!t->candidate_count)
        return fb_fail(error, FB_UNAVAILABLE,
                       "no known setting bears on these launches; name a --transport of UCX, or "
                       "give candidates with --env");
    const fb_candidate *ruled = t->rules.collectives ? best : NULL;
    t->seconds = t->screen.seconds;

    FB_TRY(choose_winner(t, best == &defaults ? NULL : best, singles, error));
    FB_TRY(fb_write_file(time_path, time_text, strlen(time_text), error));
    return write_files(t, t->winner && t->winner->finalist == ruled, error);
}
