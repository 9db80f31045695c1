/* Writes a chart's files into a folder and runs gnuplot there, so that no user's path is ever in a
 * script. */
#include "base/escape.h"
#include "base/files.h"
#include "base/options.h"
#include "base/process.h"
#include "present/plot/caption.h"
#include "present/plot/chart.h"
#include "results/read/reader.h"

#include <string.h>
#include <sys/ioctl.h>
#include <unistd.h>

#define SMALLEST_SCALE 0.45 /* of a panel, below which its axes leave no room for it */
/* Pixels */
enum { WIDTH = 900, CHARACTER = 7, CAPTION_CHARACTER = 6, LINE = 16, TITLE = 40, KEY_SAMPLE = 60 };

static int width_of(const fb_chart *chart)
{
    return chart->width ? chart->width : WIDTH;
}

static size_t longest_key(const fb_panel *panel)
{
    size_t longest = 0;
    for (size_t i = 0; i < panel->keys.count; i++)
        longest = FB_MAX(longest, strlen(panel->keys.items[i]));
    return longest;
}

/* Names that do not fit beside the plot go under it, one to a line, so that none is cut. */
static int key_lines(const fb_panel *panel, int width)
{
    bool fits = (int)longest_key(panel) * CHARACTER + KEY_SAMPLE <= width / 4;
    return fits ? 0 : (int)panel->keys.count + 1;
}

static fb_strings caption_of(const fb_panel *panel, int width)
{
    return fb_wrap(fb_text_get(&panel->caption), (size_t)(width / CAPTION_CHARACTER - 8));
}

/* Of the text under a panel, which keeps its size when the picture is given another. */
static int footer_of(const fb_panel *panel, int width)
{
    FB_AUTO(fb_strings) caption = caption_of(panel, width);
    return LINE * ((int)caption.count + key_lines(panel, width)) + (caption.count ? LINE / 2 : 0);
}

static int height_of(const fb_panel *panel)
{
    return panel->joined ? 220 : panel->curves ? 420 : 760;
}

static fb_status put_file(const char *folder, const char *name, const fb_text *text,
                          fb_error *error)
{
    FB_AUTO_FREE char *path = fb_format("%s/%s", folder, name);
    FB_TRY(fb_refuse_results(path, error));
    return fb_write_file(path, fb_text_get(text), text->length, error);
}

static fb_status copy_script(const char *folder, const char *name, fb_error *error)
{
    FB_AUTO_FREE char *relative = fb_format("share/fabricbench/%s", name);
    FB_AUTO_FREE char *path = fb_installed_path(relative);
    FB_AUTO(fb_text) script = {0};
    FB_TRY(fb_read_bytes(path, &script, error));
    return put_file(folder, name, &script, error);
}

static void add_terminal(fb_text *script, fb_image_format format, int width, int height)
{
    struct winsize window = {0};
    ioctl(STDOUT_FILENO, TIOCGWINSZ, &window);
    if (format == FB_SVG)
        fb_text_add(script,
                    "set terminal svg size %d,%d dynamic font 'sans-serif,13' noenhanced "
                    "background 'white'\n",
                    width, height);
    else if (format == FB_PNG)
        fb_text_add(script, "set terminal pngcairo size %d,%d font 'sans,10' noenhanced\n", width,
                    height);
    else if (format == FB_PDF)
        fb_text_add(script, "set terminal pdfcairo size %g,%g font 'sans,12' noenhanced\n",
                    width / 100.0, height / 100.0);
    else
        fb_text_add(script, "set terminal dumb size %d,28 nofeed noenhanced\n",
                    window.ws_col ? FB_CLAMP(window.ws_col, 60, 160) : 100);
    fb_text_add(script, "set encoding utf8\nset output 'plot.%s'\nin_text = %d\n",
                fb_choice_name(FB_CHOICES(FB_IMAGE_FORMATS), (int)format).text,
                format == FB_TERMINAL);
}

static void add_label(fb_text *script, const char *text, double x, double y, const char *style)
{
    fb_text_add(script, "set label ");
    fb_escape_gnuplot(script, text);
    fb_text_add(script, " at screen %g, screen %g %s noenhanced\n", x, y, style);
}

/* Puts the panel's plot between these heights, in pixels from the top, and its text below that. */
static void place_panel(fb_text *script, const fb_chart *chart, size_t index, double top,
                        double bottom, double total)
{
    const fb_panel *panel = &chart->panels[index];
    int width = width_of(chart), keys = key_lines(panel, width);
    FB_AUTO(fb_strings) caption = caption_of(panel, width);
    fb_text_add(script, "set size 1,%g\nset origin 0,%g\nkey_below = %d\nkey_top = %g\n",
                (bottom - top) / total, 1 - bottom / total,
                key_lines(panel - (panel->joined && index), width) > 0, 1 - bottom / total);
    for (size_t i = 0; i < caption.count; i++)
        add_label(script, caption.items[i], 0.02,
                  1 - (bottom + LINE * (keys + (double)i + 0.5)) / total,
                  "left font ',9' textcolor rgb '#555555'");
    if (!index && chart->title)
        add_label(script, chart->title, 0.5, 1 - TITLE / 2.0 / total, "center font ',17'");
}

static fb_status write_files(const fb_chart *chart, fb_image_format format, const char *folder,
                             fb_error *error)
{
    FB_AUTO(fb_text) script = {0};
    FB_TRY(copy_script(folder, "style.gp", error));
    int width = width_of(chart), plots = 0, text = chart->title ? TITLE : 0;
    double above = text;
    for (size_t i = 0; i < chart->count; i++) {
        plots += height_of(&chart->panels[i]);
        text += footer_of(&chart->panels[i], width);
    }
    int total = chart->height ? chart->height : plots + text;
    double scale = (double)(total - text) / plots;
    if (scale < SMALLEST_SCALE && format != FB_TERMINAL)
        return fb_fail(error, FB_USAGE,
                       "these %zu panels need a height of at least %d; raise --size, or choose "
                       "with --benchmark",
                       chart->count, text + (int)(SMALLEST_SCALE * plots) + 1);
    add_terminal(&script, format, width, total);
    fb_text_add(&script, "%s", format == FB_TERMINAL ? "" : "set multiplot\n");
    for (size_t i = 0; i < chart->count; i++) {
        const fb_panel *panel = &chart->panels[i];
        char name[32];
        snprintf(name, sizeof name, "panel-%zu.dat", i + 1);
        fb_text_add(&script, "\nreset\nnamed_by_key = 0\n");
        if (format != FB_TERMINAL)
            place_panel(&script, chart, i, above, above + scale * height_of(panel), total);
        above += scale * height_of(panel) + footer_of(panel, width);
        fb_text_add(&script, "data = '%s'\ncurves = %d\n%sload '%s'\n", name, panel->curves,
                    fb_text_get(&panel->variables), panel->script);
        FB_TRY(put_file(folder, name, &panel->data, error));
        FB_TRY(copy_script(folder, panel->script, error));
    }
    fb_text_add(&script, "%s", format == FB_TERMINAL ? "" : "unset multiplot\n");
    return put_file(folder, "plot.gp", &script, error);
}

static void replace_all(fb_text *text, const char *old, const char *new)
{
    FB_AUTO_FREE char *whole = fb_text_take(text);
    const char *rest = whole;
    for (const char *at; (at = strstr(rest, old)); rest = at + strlen(old))
        fb_text_add(text, "%.*s%s", (int)(at - rest), rest, new);
    fb_text_add(text, "%s", rest);
}

/* gnuplot leaves '>' as it is, which XML allows except after "]]", and lets a heat map be blurred.
 */
static fb_status mend_svg(const char *path, fb_text *image, fb_error *error)
{
    replace_all(image, "]]>", "]]&gt;");
    replace_all(image, "<image ", "<image style='image-rendering:pixelated' ");
    return fb_write_file(path, image->data, image->length, error);
}

/* A terminal has no room for them in the picture. */
static void add_words(const fb_chart *chart, fb_text *image)
{
    FB_AUTO_FREE char *picture = fb_text_take(image);
    fb_escape_line(image, chart->title ? chart->title : "");
    fb_text_add(image, "%s%s", chart->title ? "\n" : "", picture);
    for (size_t i = 0; i < chart->count; i++) {
        if (chart->panels[i].joined || !chart->panels[i].caption.length)
            continue;
        fb_escape_line(image, chart->panels[i].caption.data);
        fb_text_add(image, "\n");
    }
}

static fb_status draw(const fb_chart *chart, fb_image_format format, const char *folder,
                      fb_text *image, fb_error *error)
{
    FB_AUTO(fb_text) said = {0};
    FB_AUTO_FREE char *path = fb_format(
        "%s/plot.%s", folder, fb_choice_name(FB_CHOICES(FB_IMAGE_FORMATS), (int)format).text);
    FB_TRY(fb_refuse_results(path, error));
    FB_TRY(write_files(chart, format, folder, error));
    int code = fb_capture((char *[]){"gnuplot", "--default-settings", "plot.gp", NULL}, folder, 300,
                          &said);
    if (code == FB_NOT_FOUND)
        return fb_fail(
            error, FB_UNAVAILABLE,
            "gnuplot is not on PATH; install gnuplot 5.2 or later, or use 'fabricbench export'");
    if (code)
        return fb_fail(error, FB_ERROR, "gnuplot failed (--keep DIR leaves its files): %s",
                       fb_text_get(&said));
    FB_TRY(fb_read_bytes(path, image, error));
    if (format == FB_TERMINAL)
        add_words(chart, image);
    return format == FB_SVG ? mend_svg(path, image, error) : FB_OK;
}

fb_status fb_render(const fb_chart *chart, fb_image_format format, const char *keep, fb_text *image,
                    fb_error *error)
{
    FB_AUTO(fb_scratch) scratch = {0};
    FB_TRY(keep ? fb_make_folder(keep, error) : fb_scratch_open(&scratch, error));
    return draw(chart, format, keep ? keep : scratch.path, image, error);
}

fb_status fb_image_format_of(const char *path, fb_image_format *format, fb_error *error)
{
    const char *dot = path ? strrchr(path, '.') : ".txt";
    int index = dot ? fb_choice_index(FB_CHOICES(FB_IMAGE_FORMATS), dot + 1) : -1;
    if (index < 0)
        return fb_fail(error, FB_USAGE, "-o: the name '%s' must end in .svg, .png or .pdf", path);
    *format = (fb_image_format)index;
    return FB_OK;
}
