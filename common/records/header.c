#include "records/header.h"

#include "base/escape.h"

#include <ctype.h>

enum { SHOWN_PLACES = 8 };

static void add_field(fb_text *line, const char *lead, const json_t *object, const char *key)
{
    FB_AUTO(fb_text) value = {0};
    fb_json_show(&value, json_object_get(object, key));
    if (value.length)
        fb_text_add(line, "%s%s", lead, value.data);
}

static void end_line(fb_strings *lines, fb_text *line)
{
    if (line->length)
        fb_strings_add(lines, "%s", line->data);
    fb_text_free(line);
}

static void describe_transport(fb_text *line, const json_t *transport)
{
    add_field(line, "Transport: ", transport, "used");
    add_field(line, " on ", transport, "devices");
    add_field(line, "; the MPI used ", transport, "component");
    if (fb_json_get_flag(transport, "loopback"))
        fb_text_add(line, "; loopback: it never left the node");
    add_field(line, "; requested ", transport, "requested");
    add_field(line, "; replaced ", transport, "replaced");
}

static void describe_placement(fb_text *line, const json_t *run)
{
    const json_t *places = json_object_get(run, "binding");
    size_t index;
    json_t *place;
    add_field(line, "Placement: ranks=", run, "ranks");
    add_field(line, ", nodes=", json_object_get(run, "params"), "nodes");
    json_array_foreach (places, index, place)
        if (index < SHOWN_PLACES)
            fb_text_add(line, "; %s", json_string_value(place));
    if (json_array_size(places) > SHOWN_PLACES)
        fb_text_add(line, "; ...");
}

void fb_header_lines(const json_t *run, fb_strings *lines)
{
    const json_t *stack = json_object_get(run, "stack");
    fb_text line = {0};
    size_t index;
    json_t *item;
    fb_strings_add(lines, "fabricbench %s: %s over %s", fb_json_get(run, "version"),
                   fb_json_get(run, "benchmark"), fb_json_get(run, "api"));
    if (fb_json_get_flag(run, "simulated"))
        fb_strings_add(
            lines, "SIMULATED: taken on a test double or an emulator; the figures mean nothing");
    add_field(&line, "Stack: ", stack, "mpi");
    add_field(&line, "; UCX ", stack, "ucx");
    add_field(&line, " in ", stack, "ucx_path");
    add_field(&line, "; libfabric, provider ", stack, "libfabric_provider");
    add_field(&line, "; NCCL ", stack, "nccl");
    add_field(&line, "; CUDA driver ", stack, "cuda_driver");
    end_line(lines, &line);
    describe_transport(&line, json_object_get(run, "transport"));
    end_line(lines, &line);
    describe_placement(&line, run);
    end_line(lines, &line);
    json_array_foreach (json_object_get(run, "ports"), index, item) {
        fb_text_add(&line, "Port: ");
        fb_json_show(&line, item);
        end_line(lines, &line);
    }
    json_array_foreach (json_object_get(run, "gpus"), index, item) {
        fb_text_add(&line, "GPU: ");
        fb_json_show(&line, item);
        end_line(lines, &line);
    }
    add_field(&line, "Parameters: ", run, "params");
    end_line(lines, &line);
    add_field(&line, "Labels: ", run, "labels");
    end_line(lines, &line);
    json_array_foreach (json_object_get(run, "warnings"), index, item)
        fb_strings_add(lines, "Warning: %s", json_string_value(item));
}

void fb_add_comment(fb_text *out, const char *line, bool for_osu_parsers)
{
    FB_AUTO(fb_text) clean = {0};
    fb_escape_line(&clean, line);
    fb_text_add(out, "# ");
    for (const char *at = fb_text_get(&clean); *at; at++) {
        fb_text_add_bytes(out, at, 1);
        if (for_osu_parsers && isdigit((unsigned char)*at) && (at[1] == ' ' || !at[1]))
            fb_text_add(out, at[1] ? "," : ";");
    }
    fb_text_add(out, "\n");
}
