/* Writes a chart's files into a folder and runs gnuplot there, so that no user's path is ever in a
 * script. */
#include "base/escape.h"
#include "base/files.h"
#include "base/options.h"
#include "base/process.h"
#include "present/plot/layout.h"
#include "results/read/reader.h"

#include <string.h>
#include <sys/ioctl.h>
#include <unistd.h>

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

static void add_legend(fb_text *script, const fb_layout *layout)
{
    double width = layout->width, height = layout->height;
    fb_text_add(script, "load 'style.gp'\n");
    FB_FOR_ENTRIES (key, &layout->legend) {
        fb_point_at at = fb_legend_place(layout, key->index);
        size_t colour = key->number / FB_LINE_KINDS + 1;
        double y = 1 - at.y / height;
        fb_text_add(script,
                    "set arrow from screen %g,%g to screen %g,%g nohead linewidth 2 linecolor rgb "
                    "colour(%zu) dashtype line_kind(%zu)\n",
                    at.x / width, y, (at.x + FB_LEGEND_LINE) / width, y, colour,
                    key->number % FB_LINE_KINDS + 1);
        fb_text_add(script,
                    "set label at screen %g,%g point pointtype mark(%zu) pointsize 0.7 linecolor "
                    "rgb colour(%zu)\n",
                    (at.x + FB_LEGEND_LINE / 2.0) / width, y, colour, colour);
        add_label(script, key->key, (at.x + FB_LEGEND_LINE + 6) / width, y, "left");
    }
}

/* They are drawn with the first panel. */
static void add_words_around(fb_text *script, const fb_layout *layout)
{
    for (size_t i = 0; i < layout->title.count; i++) {
        fb_point_at at = fb_title_place(layout, i);
        add_label(script, layout->title.items[i], at.x / layout->width, 1 - at.y / layout->height,
                  "center font ',17'");
    }
    add_legend(script, layout);
    for (size_t i = 0; i < layout->caption.count; i++) {
        fb_point_at at = fb_caption_place(layout, i);
        add_label(script, layout->caption.items[i], at.x / layout->width, 1 - at.y / layout->height,
                  "left font ',9' textcolor rgb '#555555'");
    }
}

static fb_status write_files(const fb_chart *chart, fb_image_format format, const char *folder,
                             fb_error *error)
{
    FB_AUTO(fb_text) script = {0};
    FB_AUTO(fb_layout) layout = {0};
    if (format != FB_TERMINAL)
        FB_TRY(fb_lay_out(chart, &layout, error));
    FB_TRY(copy_script(folder, "style.gp", error));
    add_terminal(&script, format, layout.width, layout.height);
    fb_text_add(&script, "%s", format == FB_TERMINAL ? "" : "set multiplot\n");
    for (size_t i = 0; i < chart->count; i++) {
        const fb_panel *panel = &chart->panels[i];
        char name[32];
        snprintf(name, sizeof name, "panel-%zu.dat", i + 1);
        fb_text_add(&script, "\nreset\nundefine switch_*\nnamed_by_key = 0\n");
        if (format != FB_TERMINAL) {
            fb_frame frame = layout.frames[i];
            fb_text_add(&script, "set size %g,%g\nset origin %g,%g\nkey_below = %d\nnarrow = %d\n",
                        frame.width / layout.width, frame.height / layout.height,
                        frame.x / layout.width, 1 - (frame.y + frame.height) / layout.height,
                        layout.has_legend, layout.columns > 1);
        }
        if (format != FB_TERMINAL && !i)
            add_words_around(&script, &layout);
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
