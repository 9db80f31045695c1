#include "present/report/signing.h"

#include "base/files.h"
#include "base/lines.h"
#include "base/process.h"
#include "base/utc.h"

#include <string.h>
#include <sys/stat.h>

#define HASHING_SECONDS 3600
enum { FILES_AT_ONCE = 200, MOST_HASHES_SHOWN = 40, MOST_RULES_BYTES = 1 << 20 };

/* A rule of the file, or a check that failed. */
static bool is_on_the_page(const fb_check *check)
{
    return !check->passed || (size_t)(check - check->of->checks) < check->of->rules->count;
}

/* Those that failed come first. */
static void write_checks(const fb_acceptance *acceptance, fb_document *doc)
{
    size_t rows = 0;
    fb_text_add(&doc->out, "<div class=\"checks\">");
    for (int passed = 0; passed < 2; passed++) {
        FB_FOR_CHECKS (check, acceptance) {
            fb_check_figure figure = fb_figure_of(check);
            if (check->passed != passed || !is_on_the_page(check))
                continue;
            if (!rows++)
                fb_doc_table(doc, "verdict|check|figure|limit|detail");
            fb_doc_cell(doc, passed ? "pass" : "FAIL");
            fb_doc_cell(doc, "%s", check->name);
            fb_doc_cell(doc, "%s", check->unit ? figure.value_text : "");
            fb_doc_cell(doc, "%s", check->unit ? figure.limit_text : "");
            fb_doc_cell(doc, "%s", fb_text_get(&check->detail));
        }
    }
    if (rows)
        fb_doc_end_table(doc);
    fb_text_add(&doc->out,
                "</div>\n<details class=\"passed\"><summary>%zu more checks pass</summary>",
                acceptance->count - rows);
    FB_FOR_CHECKS (check, acceptance)
        if (!is_on_the_page(check))
            fb_doc_line(doc, "%s%s%s", check->name, check->detail.length ? ": " : "",
                        fb_text_get(&check->detail));
    fb_text_add(&doc->out, "</details>\n");
}

static void write_summary(const fb_acceptance *acceptance, fb_document *doc)
{
    static const char *const kinds[][2] = {{"switch", "switches"},
                                           {"cable", "cables"},
                                           {"node", "nodes"},
                                           {"GPU", "GPUs"},
                                           {"link", "links"}};
    size_t counts[FB_ODD_NODES + 1] = {0}, rules = acceptance->rules->count, met = 0;
    FB_AUTO(fb_text) text = {0}, suspects = {0};
    FB_FOR_FAULTS (fault, acceptance)
        counts[fault->list]++;
    for (size_t i = 0; i < rules; i++)
        met += acceptance->checks[i].passed;
    for (int list = 0; list < FB_ODD_NODES; list++)
        if (counts[list])
            fb_text_join(&suspects, ", ", "%zu %s", counts[list], kinds[list][counts[list] > 1]);
    fb_text_add(&text, "This cluster of %zu node%s is %saccepted.", acceptance->coverage.nodes,
                acceptance->coverage.nodes == 1 ? "" : "s", fb_accepted(acceptance) ? "" : "not ");
    if (rules)
        fb_text_add(&text, " It meets %zu of the %zu limit%s below.", met, rules,
                    rules > 1 ? "s" : "");
    if (rules && met == rules && !fb_accepted(acceptance))
        fb_text_add(&text, " But it fails other checks, which are listed with them.");
    if (suspects.length)
        fb_text_add(&text, " The measurements point at %s, which the fault sheets describe.",
                    suspects.data);
    else
        fb_text_add(
            &text,
            fb_accepted(acceptance)
                ? " No part of it was found to be faulty."
                : " No one part is to blame; the checks that fail say what is wrong or missing.");
    fb_doc_line(doc, "%s", text.data);
}

void fb_write_verdict_page(const fb_acceptance *acceptance, fb_document *doc)
{
    fb_text_add(&doc->out, "<section class=\"signed\">\n");
    doc->unfolded = true;
    write_summary(acceptance, doc);
    fb_write_acceptance_heading(acceptance, doc);
    fb_doc_line(doc, "%sThis report was made at %s.",
                acceptance->first_time > 0 ? "" : "The results have no dates. ",
                fb_utc_word(fb_utc_now()).text);
    if (!acceptance->rules->count)
        fb_doc_line(doc,
                    "No rules were given, so links and nodes were only held against each other.");
    write_checks(acceptance, doc);
    fb_write_retests(acceptance, doc);
    doc->unfolded = false;
    fb_text_add(&doc->out,
                "<div class=\"signatures\"><p>For the customer: name, date, signature</p>"
                "<p>For the vendor: name, date, signature</p></div></section>\n");
}

/* Negative for what cannot be read again. */
static off_t size_of(const char *path)
{
    struct stat file;
    return strcmp(path, "-") != 0 && stat(path, &file) == 0 && S_ISREG(file.st_mode) ? file.st_size
                                                                                     : -1;
}

static fb_status add_hashes(char *const *paths, size_t count, fb_text *list, fb_error *error)
{
    for (size_t first = 0; first < count; first += FILES_AT_ONCE) {
        FB_AUTO(fb_strings) words = fb_split("sha256sum --", " ");
        FB_AUTO(fb_text) said = {0};
        fb_strings_add_all(
            &words, &(fb_strings){(char **)paths + first, FB_MIN(count - first, FILES_AT_ONCE)});
        if (fb_capture(words.items, NULL, HASHING_SECONDS, &said))
            return fb_fail(error, FB_UNAVAILABLE, "sha256sum: %.300s", fb_text_get(&said));
        fb_text_add(list, "%s", fb_text_get(&said));
    }
    return FB_OK;
}

/* On paper, one hash stands for a long list. */
static fb_status write_long_list(const fb_text *list, size_t count, fb_document *doc,
                                 fb_error *error)
{
    FB_AUTO(fb_scratch) scratch = {0};
    FB_AUTO(fb_text) hash = {0};
    FB_TRY(fb_scratch_open(&scratch, error));
    FB_AUTO_FREE char *path = fb_format("%s/list", scratch.path);
    FB_TRY(fb_write_file(path, list->data, list->length, error));
    FB_TRY(add_hashes(&path, 1, &hash, error));
    fb_doc_line(doc,
                "The list of these %zu hashes, which the HTML file holds, has the SHA-256 %.64s.",
                count, hash.data);
    fb_text_add(&doc->out, "<details><summary>%zu files</summary>", count);
    fb_doc_code(doc, list->data);
    fb_text_add(&doc->out, "</details>\n");
    return FB_OK;
}

fb_status fb_write_inputs(const fb_accept_input *input, fb_document *doc, fb_error *error)
{
    FB_AUTO(fb_strings) paths = {0}, files = {0};
    FB_AUTO(fb_text) rules = {0}, list = {0};
    if (input->rules_path)
        fb_strings_add(&paths, "%s", input->rules_path);
    if (input->wiring.topology_path)
        fb_strings_add(&paths, "%s", input->wiring.topology_path);
    if (input->wiring.routes_path)
        fb_strings_add(&paths, "%s", input->wiring.routes_path);
    fb_strings_add_all(&paths, &input->results.files);
    fb_text_add(&doc->out, "<h2 class=\"page\">Rules and inputs</h2>\n");
    off_t size = input->rules_path ? size_of(input->rules_path) : -1;
    if (size > MOST_RULES_BYTES) {
        fb_doc_line(doc, "The rules are too long to print, so only their hash is here.");
    } else if (size >= 0) {
        FB_TRY(fb_read_text_file(input->rules_path, MOST_RULES_BYTES, &rules, error));
        fb_doc_heading(doc, "The rules");
        fb_doc_code(doc, fb_text_get(&rules));
    }
    fb_doc_heading(doc, "SHA-256 of the files that the verdict rests on");
    for (size_t i = 0; i < paths.count; i++)
        if (size_of(paths.items[i]) >= 0)
            fb_strings_add(&files, "%s", paths.items[i]);
        else
            fb_doc_line(doc, "%s is not a regular file, so it cannot be shown or hashed.",
                        paths.items[i]);
    FB_TRY(add_hashes(files.items, files.count, &list, error));
    fb_doc_line(doc, "To check them, give these lines to 'sha256sum --check'.");
    if (files.count > MOST_HASHES_SHOWN)
        return write_long_list(&list, files.count, doc, error);
    fb_doc_code(doc, fb_text_get(&list));
    return FB_OK;
}
