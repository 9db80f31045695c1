/* The reference page, the man pages and bash completion, all from the option tables. */
#include "base/escape.h"
#include "base/version.h"
#include "catalog/nccl_programs.h"
#include "catalog/parse_settings.h"
#include "cli/commands.h"

#include <stdlib.h>
#include <string.h>

#define KINDS(X) \
    X(MARKDOWN, "markdown") X(MAN, "man") X(MAN_BENCHMARKS, "man-benchmarks") X(BASH, "bash")
enum { FB_ENUM(KINDS) };

static const fb_option options[] = {FB_HELP_OPTION, {0}};

static void print_roff(const char *text)
{
    for (fputs("\\&", stdout); *text; text++)
        printf(*text == '-'    ? "\\-"
               : *text == '\\' ? "\\e"
               : *text == '\'' ? "\\(aq"
                               : "%c",
               *text);
    putchar('\n');
}

/* "all", "all but a, b" or "a, b", by family where a whole family is meant. */
static char *scope_of(const fb_option *option)
{
    fb_strings named[2] = {{0}, {0}};
    for (const fb_benchmark *const *each = fb_benchmarks; *each; each++) {
        const fb_benchmark *b = *each;
        bool applies = fb_option_applies(option, b->options), whole_family = true;
        for (const fb_benchmark *const *other = fb_benchmarks; *other; other++)
            whole_family &= strcmp((*other)->family, b->family) != 0 ||
                            fb_option_applies(option, (*other)->options) == applies;
        fb_strings_add_once(&named[applies], whole_family ? b->family : b->name);
    }
    bool by_exception = named[0].count < named[1].count;
    char *list = fb_strings_join(&named[!by_exception], ", "),
         *scope = fb_format("%s%s",
                            !by_exception ? ""
                            : *list       ? "all but "
                                          : "all",
                            list);
    free(list);
    fb_strings_free(&named[0]);
    fb_strings_free(&named[1]);
    return scope;
}

/* `scope` may be NULL. */
static void print_option(const fb_option *option, const char *scope, bool as_roff)
{
    FB_AUTO_FREE char *synopsis = fb_option_synopsis(option);
    FB_AUTO(fb_text) row = {0};
    if (as_roff) {
        fputs(".TP\n.B ", stdout);
        print_roff(synopsis);
        fb_text_add(&row, scope ? "%s For: %s." : "%s", option->help, scope);
        print_roff(row.data);
        return;
    }
    for (const char *at = synopsis; *at; at++)
        fb_text_add(&row, "%s%c", *at == '|' ? "\\" : "", *at);
    fb_text_add(&row, "` | ");
    fb_escape_markdown(&row, option->help);
    printf(scope ? "| `%s | %s |\n" : "| `%s |\n", row.data, scope);
}

static void print_options(const fb_option *table, const char *groups, const char *scope,
                          bool as_roff)
{
    for (const fb_option *option = table; option && option->name; option++)
        if (option->help && fb_option_applies(option, groups))
            print_option(option, scope, as_roff);
}

static void print_benchmark_options(bool as_roff)
{
    FB_AUTO_FREE fb_option *shared = fb_options_of(&(fb_benchmark){0});
    for (const fb_option *option = shared; option->name; option++) {
        FB_AUTO_FREE char *scope = scope_of(option);
        if (option->help)
            print_option(option, scope, as_roff);
    }
    for (const fb_benchmark *const *b = fb_benchmarks; *b; b++)
        print_options((*b)->own_options, NULL, (*b)->name, as_roff);
}

static void print_markdown(void)
{
    puts("# Reference\n\n`make docs` writes this page from the option tables. `fabricbench list` "
         "names the benchmarks.\n\n## The benchmarks\n\n"
         "    mpirun -np RANKS fb_NAME [OPTION]... [SRC DST]\n\nSRC and DST place the two sides' "
         "buffers: `H` (host), `D` (device) or `M` (managed).\n");
    puts("| Option | Meaning | Benchmarks |\n|---|---|---|");
    print_benchmark_options(false);
    for (const fb_command *const *c = fb_commands; *c; c++) {
        printf("\n## fabricbench %s\n\n%s\n\n    fabricbench %s%s%s\n\n", (*c)->name, (*c)->summary,
               (*c)->name, *(*c)->operands ? " " : "", (*c)->operands);
        puts("| Option | Meaning |\n|---|---|");
        print_options((*c)->options, (*c)->groups, NULL, false);
    }
}

static void print_man(bool benchmarks)
{
    const char *name = benchmarks ? "fabricbench\\-mpi" : "fabricbench";
    printf(".TH %s 1 \"\" \"fabricbench %s\"\n.SH NAME\n%s \\- %s\n.SH SYNOPSIS\n", name,
           FB_VERSION, name,
           benchmarks ? "the fb_* and osu_* benchmarks"
                      : "launch, compare, judge and plot communication benchmarks");
    print_roff(benchmarks ? "mpirun -np RANKS fb_NAME [OPTION]... [SRC DST]"
                          : "fabricbench COMMAND [ARGUMENT]...");
    puts(benchmarks ? ".SH OPTIONS" : ".SH COMMANDS");
    if (benchmarks)
        print_benchmark_options(true);
    for (const fb_command *const *c = fb_commands; !benchmarks && *c; c++) {
        printf(".SS %s\nfabricbench %s\n", (*c)->name, (*c)->name);
        print_roff((*c)->operands);
        puts(".PP");
        print_roff((*c)->summary);
        print_options((*c)->options, (*c)->groups, NULL, true);
    }
    printf(".SH EXIT STATUS\n0 ok; 1 a verdict went against; 2 bad usage or input; 3 a transport, "
           "device or stack is unavailable;\n"
           "4 corrupt data; 5 no progress; 6 MPI, UCX, CUDA or I/O failed.\n.SH SEE ALSO\n.BR %s "
           "(1)\n",
           benchmarks ? "fabricbench" : "fabricbench\\-mpi");
}

static void print_flags(const char *label, const fb_option *table, const char *groups)
{
    printf("    %s) words='", label);
    for (const fb_option *option = table; option->name; option++)
        if (option->help && fb_option_applies(option, groups))
            printf(" --%s", option->name);
    puts("' ;;");
}

static void print_bash(void)
{
    FB_AUTO(fb_text) commands = {0}, benchmarks = {0}, programs = {0};
    puts("# shellcheck shell=bash\n_fabricbench() {\n    local word=${COMP_WORDS[COMP_CWORD]} "
         "subject=${1##*/} words=\n"
         "    [[ $subject == fabricbench ]] && subject=${COMP_WORDS[1]} || "
         "subject=fb_${subject#*_}\n    subject=${subject/xccl_/}\n    case $subject in");
    for (const fb_command *const *c = fb_commands; *c; c++) {
        print_flags((*c)->name, (*c)->options, (*c)->groups);
        fb_text_add(&commands, " %s", (*c)->name);
    }
    for (const fb_benchmark *const *b = fb_benchmarks; *b; b++) {
        FB_AUTO_FREE char *label = fb_format("fb_%s", (*b)->name);
        FB_AUTO_FREE fb_option *table = fb_options_of(*b);
        print_flags(label, table, (*b)->options);
        fb_text_add(&benchmarks, " %s", (*b)->name);
    }
    FB_AUTO(fb_strings) names = fb_program_names();
    for (size_t i = 0; i < names.count; i++)
        if (!strstr(names.items[i], "_perf"))
            fb_text_add(&programs, " %s", names.items[i]);
    printf("    esac\n    if [[ $COMP_CWORD == 1 && ${1##*/} == fabricbench ]]; then\n        "
           "words='%s'\n"
           "    elif [[ ${COMP_WORDS[COMP_CWORD - 1]} == --transport ]]; then\n        words='self "
           "shm rc ud dc tcp cuda_ipc'\n"
           "    elif [[ $word != -* ]]; then\n        [[ $subject == run || $subject == soak ]] && "
           "words='%s' || words=\n    fi\n"
           "    mapfile -t COMPREPLY < <(compgen -W \"$words\" -- \"$word\")\n}\ncomplete -o "
           "default -F _fabricbench fabricbench%s\n",
           fb_text_get(&commands), fb_text_get(&benchmarks), fb_text_get(&programs));
}

static fb_status reference(int argc, char **argv, fb_error *error)
{
    int kind;
    FB_TRY(fb_parse_choice(argc == 2 ? argv[1] : "", FB_CHOICES(KINDS), &kind, error));
    if (kind == MARKDOWN)
        print_markdown();
    else if (kind == BASH)
        print_bash();
    else
        print_man(kind == MAN_BENCHMARKS);
    return FB_OK;
}

const fb_command fb_reference_command = {
    "reference",
    FB_CHOICES(KINDS),
    "Print the reference page, a man page, or bash completion.",
    options,
    0,
    reference};
