#include "present/report/signing.h"

#include "base/files.h"
#include "base/lines.h"
#include "base/process.h"
#include "base/utc.h"

#include <string.h>
#include <sys/stat.h>

#define HASHING_SECONDS 3600
enum { MOST_SHEETS = 50, FILES_AT_ONCE = 200, MOST_HASHES_SHOWN = 40, MOST_RULES_BYTES = 1 << 20 };

/* Those that failed come first. */
static void write_checks(const fb_acceptance *acceptance, fb_document *doc)
{
    fb_text_add(&doc->out, "<div class=\"checks\">");
    fb_doc_table(doc, "verdict|check|figure|limit|detail");
    for (int passed = 0; passed < 2; passed++) {
        FB_FOR_CHECKS (check, acceptance) {
            fb_check_figure figure = fb_figure_of(check);
            if (check->passed != passed)
                continue;
            fb_doc_cell(doc, passed ? "pass" : "FAIL");
            fb_doc_cell(doc, "%s", check->name);
            fb_doc_cell(doc, "%s", figure.value_text);
            fb_doc_cell(doc, "%s", figure.limit_text);
            fb_doc_cell(doc, "%s", fb_text_get(&check->detail));
        }
    }
    fb_doc_end_table(doc);
    fb_text_add(&doc->out, "</div>\n");
}

void fb_write_verdict_page(const fb_acceptance *acceptance, fb_document *doc)
{
    fb_text_add(&doc->out, "<section class=\"signed\">\n");
    doc->unfolded = true;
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

static void write_sheet(const fb_fault *fault, fb_document *doc)
{
    const fb_subject *subject = fault->subject, *leaf = subject->whole;
    fb_text_add(&doc->out, "<section class=\"sheet\">\n");
    if (subject->kind == FB_PATH)
        fb_doc_heading(doc, "%s between %s and %s",
                       fault->list == FB_SUSPECT_CABLES ? "Cable" : "Link", subject->ends[0]->name,
                       subject->ends[1]->name);
    else if (subject->kind == FB_GPU)
        fb_doc_heading(doc, "GPU %s", subject->name);
    else if (subject->kind == FB_SWITCH)
        fb_doc_heading(doc, "Switch %s, or its uplinks", subject->name);
    else
        fb_doc_heading(doc, "Node %s%s%s", subject->name, leaf ? ", on " : "",
                       leaf ? leaf->name : "");
    fb_doc_line(doc, "Why: %s.", fault->reason);
    for (size_t i = 0; i < fault->finding_count; i++)
        fb_doc_line(doc, "Fails '%s': %s.", fault->findings[i]->check, fault->findings[i]->detail);
    if (*fault->lead->remedy)
        fb_doc_line(doc, "%s.", fault->lead->remedy);
    fb_doc_code(doc, fault->lead->command);
    fb_text_add(&doc->out, "</section>\n");
}

void fb_write_fault_sheets(const fb_acceptance *acceptance, fb_document *doc)
{
    size_t count = 0;
    if (acceptance->fault_count) {
        fb_text_add(&doc->out, "<h2 class=\"page\">Fault sheets</h2>\n");
        fb_doc_line(doc,
                    "The command on a sheet shows its fault again. NEW stands for a new folder.");
    }
    FB_FOR_FAULTS (fault, acceptance)
        if (fault->finding_count && count++ < MOST_SHEETS)
            write_sheet(fault, doc);
    if (count > MOST_SHEETS)
        fb_doc_line(doc,
                    "%zu more suspects have no sheet here; 'findings' in accept --format json has "
                    "them all.",
                    count - MOST_SHEETS);
    fb_write_suspects(acceptance, doc);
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
