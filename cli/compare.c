#include "judge/compare/compare.h"
#include "cli/commands.h"

#include <stddef.h>

typedef struct request {
    const char *by, *base;
    double threshold;
    int format, fail_on;
} request;

#define FAIL_ON(X) X(ON_SLOWER, "slower") X(ON_UNSURE, "unsure")
enum { FB_ENUM(FAIL_ON) };

#define AT(member) .offset = offsetof(request, member)

static const fb_option options[] = {
    {"by", 0, "NAME",
     "What makes the sides: ucx, transport, api, build, or a name given to --env or --label.",
     fb_read_string, AT(by)},
    {"base", 0, "VALUE",
     "The side that the others are held against. By default, the one given first to run.",
     fb_read_string, AT(base)},
    {"threshold", 0, "PERCENT", "The smallest change that matters (5).", fb_read_percent,
     AT(threshold)},
    {"fail-on", 0, FB_CHOICES(FAIL_ON),
     "Exit with 1 on 'slower' (the default), or on 'unsure' too.", fb_read_choice, AT(fail_on)},
    {"format", 0, FB_CHOICES(FB_DOCUMENT_FORMATS), "Of the output.", fb_read_choice, AT(format)},
    FB_HELP_OPTION,
    {0},
};

static fb_status load_sides(const request *r, const fb_strings *paths, fb_results *sets,
                            fb_comparison *comparison, fb_error *error)
{
    if (r->by || paths->count < 2) {
        FB_TRY(fb_results_load(sets, paths, error));
        return fb_sides_by(comparison, sets, r->by, r->base, error);
    }
    if (r->base)
        return fb_fail(error, FB_USAGE,
                       "--base goes with --by; otherwise the first path is the base");
    for (size_t i = 0; i < paths->count; i++) {
        FB_TRY(fb_results_load(&sets[i], &(fb_strings){&paths->items[i], 1}, error));
        fb_add_side(comparison, paths->items[i], &sets[i]);
    }
    return FB_OK;
}

void fb_print_comparison(const fb_comparison *comparison, fb_markup markup,
                         void (*write_verdict)(const void *subject, fb_document *doc),
                         const void *subject)
{
    fb_document doc = {.markup = markup};
    /* A terminal shows the end of the output, and a page its start. */
    if (markup == FB_AS_MARKDOWN)
        write_verdict(subject, &doc);
    fb_write_changes(comparison, &doc);
    if (markup == FB_AS_TEXT)
        write_verdict(subject, &doc);
    fb_print_document(&doc);
    if (markup == FB_AS_CSV) {
        doc.markup = FB_AS_TEXT;
        write_verdict(subject, &doc);
        fputs(fb_text_get(&doc.out), stderr);
        fb_text_free(&doc.out);
    }
}

static void write_verdict(const void *comparison, fb_document *doc)
{
    fb_write_verdict(comparison, doc);
}

static fb_status judge(const request *r, const fb_strings *paths, fb_results *sets, fb_error *error)
{
    FB_AUTO(fb_comparison) comparison = {0};
    FB_TRY(load_sides(r, paths, sets, &comparison, error));
    fb_compare(&comparison, r->threshold);
    if (r->format == FB_AS_JSON)
        fb_print_json(fb_comparison_json(&comparison));
    else
        fb_print_comparison(&comparison, (fb_markup)r->format, write_verdict, &comparison);
    return fb_comparison_status(&comparison, r->fail_on == ON_UNSURE);
}

static fb_status compare(int argc, char **argv, fb_error *error)
{
    request r = {.threshold = FB_DEFAULT_THRESHOLD};
    FB_AUTO(fb_strings) paths = {0};
    FB_TRY(fb_options_parse(options, 0, argc, argv, &r, &paths, NULL, error));
    FB_AUTO_FREE fb_results *sets = fb_alloc(paths.count + 1, sizeof *sets);
    fb_status status = judge(&r, &paths, sets, error);
    for (size_t i = 0; i <= paths.count; i++)
        fb_results_free(&sets[i]);
    return status;
}

const fb_command fb_compare_command = {"compare",
                                       "BASE NEW... | RESULTS... --by NAME",
                                       "Say for each size whether a side is slower than the base.",
                                       options,
                                       0,
                                       compare};
