/* The subcommands of fabricbench. Each is defined in the file of its name. */
#pragma once

#include "base/options.h"
#include "formats/document.h"
#include "records/json.h"

typedef struct fb_command {
    const char *name, *operands, *summary;
    const fb_option *options;
    const char *groups; /* which of the options apply */
    /* argv[0] is the command's name. FB_VERDICT and FB_UNDECIDED are answers, not errors, and have
     * no text. */
    fb_status (*run)(int argc, char **argv, fb_error *error);
} fb_command;

extern const fb_command fb_list_command, fb_run_command, fb_gate_command, fb_bisect_command,
    fb_tune_command, fb_profile_command, fb_compare_command, fb_plot_command, fb_report_command,
    fb_history_command, fb_export_command, fb_baseline_command, fb_qualify_command,
    fb_accept_command, fb_retest_command, fb_health_command, fb_soak_command, fb_doctor_command,
    fb_reference_command;
/* Ends with NULL. */
extern const fb_command *const fb_commands[];

/* Fails if an option that is read by fb_read_output names a file of results, one of the command's
 * inputs, or another of its outputs. */
fb_status fb_check_outputs(const fb_command *command, int argc, char **argv, fb_error *error);

#define FB_VERDICT_FORMATS(X) \
    X(FB_VERDICT_TABLE, "table") X(FB_VERDICT_JSON, "json") X(FB_VERDICT_METRICS, "prometheus")
enum { FB_ENUM(FB_VERDICT_FORMATS) };

/* The rows, and the verdict on `subject` where a reader of this format looks first. Not JSON. */
struct fb_comparison;
void fb_print_comparison(const struct fb_comparison *comparison, fb_markup markup,
                         void (*write_verdict)(const void *subject, fb_document *doc),
                         const void *subject);

/* These print and free. */
void fb_print_document(fb_document *doc);
void fb_print_json(json_t *value);

/* For a request whose members `topology` and `routes` AT finds. */
#define FB_FABRIC_OPTIONS \
    {"topology", \
     0, \
     "FILE", \
     "Slurm's topology.conf, or what ibnetdiscover prints. By default, the copy that the " \
     "results' folder keeps.", \
     fb_read_string, \
     AT(topology)}, \
    { \
        "routes", 0, "FILE", "What dump_fts prints, or opensm-lfts.dump.", fb_read_string, \
            AT(routes) \
    }
