/* Picks from a log what is the same whenever the same fault occurs. */
#include "judge/diagnose/signatures.h"

#include <ctype.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static bool is_word_part(char c)
{
    return isalnum((unsigned char)c) || c == '_' || c == '.' || c == '-';
}

/* A host is any word that stands where hosts do. */
void fb_generalise(char *into, size_t capacity, const char *line)
{
    FB_AUTO(fb_text) text = {0};
    while (*line == '[' && strchr(line, ']'))
        line = strchr(line, ']') + 1 + strspn(strchr(line, ']') + 1, " :");
    if (strstr(line, " UCX "))
        line = strstr(line, " UCX ") + 1;
    while (*line) {
        size_t length = 0;
        bool varies = false;
        for (; is_word_part(line[length]); length++)
            varies |= isdigit((unsigned char)line[length]) != 0;
        const char *so_far = fb_text_get(&text);
        varies |= length && (fb_ends_with(so_far, "# on ") || fb_ends_with(so_far, "# (") ||
                             fb_ends_with(so_far, "on node ") || fb_ends_with(so_far, "host "));
        varies |=
            length && (fb_ends_with(so_far, "expected ") || fb_ends_with(so_far, "received "));
        varies &= !fb_ends_with(so_far, "signal ");
        fb_text_add_bytes(&text, varies ? "#" : line, length && !varies ? length : 1);
        line += length ? length : 1;
    }
    fb_copy_into(into, capacity, fb_text_get(&text));
}

/* The frames of signal handlers and of abort say nothing about the fault. */
static bool is_signal_handling(const char *frame)
{
    static const char *const parts[] = {
        "ucs_handle_error", "ucs_fatal_error", "ucs_debug",   "ucs_error_signal",
        "libucs.so.0()",    "libc.so.6()",     "libpthread",  "(gsignal)",
        "(raise)",          "(abort)",         "(killpg)",    "pthread_kill",
        "__restore_rt",     "__GI_",           "__sigaction", "opal_backtrace"};
    for (size_t i = 0; i < FB_COUNT(parts); i++)
        if (strstr(frame, parts[i]))
            return true;
    return false;
}

/* UCX prints " 2 /lib/x.so(f+0x12) [0x7f]" or " 2 0x7f f() file:1"; Open MPI "[host:1] [ 2]
 * /lib/x.so(f+0x12)[0x7f]". Ranks interleave, so frames are kept by their number. */
static bool take_foreign_frame(fb_diagnosis *diagnosis, const char *line)
{
    char number[4], object[256], function[64] = "";
    const char *open_mpi = strstr(line, "] [");
    bool found = sscanf(open_mpi ? open_mpi + 3 : line,
                        open_mpi ? " %2[0-9]] %255[^( ](%63[^+)]" : "%2[0-9] %255[^( ](%63[^+)]",
                        number, object, function) >= 2 &&
                 strstr(line, "[0x");
    if (!found && sscanf(line, "%2[0-9] 0x%*[0-9a-f] %63[^( ]", number, function) == 2) {
        found = true;
        object[0] = '\0';
    }
    long slot = found ? strtol(number, NULL, 10) : FB_FRAME_SLOTS;
    if (diagnosis->crashed_rank < 0 && slot < FB_FRAME_SLOTS && !*diagnosis->frames[slot])
        snprintf(diagnosis->frames[slot], sizeof diagnosis->frames[slot], "%.28s(%s)",
                 basename(object), function);
    return found;
}

static void take_own_frame(fb_diagnosis *diagnosis, const char *line)
{
    char rank[12], frame[sizeof diagnosis->frames[0]];
    int slot = 0;
    if (sscanf(line, "fabricbench: frame: rank %11[0-9] %95s", rank, frame) != 2 ||
        strtol(rank, NULL, 10) != diagnosis->crashed_rank)
        return;
    while (slot < FB_FRAME_SLOTS && *diagnosis->frames[slot])
        slot++;
    if (slot < FB_FRAME_SLOTS)
        FB_SET_TEXT(diagnosis->frames[slot], frame);
}

static void take_crash(fb_diagnosis *diagnosis, const char *line)
{
    char signal[16], rank[12], phase[48];
    if (diagnosis->crashed_rank >= 0 ||
        sscanf(line, "fabricbench: crash: %15s in rank %11[0-9] on %127[^,], phase %47[^,]", signal,
               rank, diagnosis->host, phase) != 4)
        return;
    diagnosis->crashed_rank = strtol(rank, NULL, 10);
    memset(diagnosis->frames, 0, sizeof diagnosis->frames);
    if (!*diagnosis->first_error || diagnosis->first_error_is_echo)
        snprintf(diagnosis->first_error, sizeof diagnosis->first_error, "%s in phase %s", signal,
                 phase);
    diagnosis->first_error_is_echo = false;
}

/* The rank that is furthest behind says where the job hung. */
static void take_hang(fb_diagnosis *diagnosis, const char *line)
{
    char host[128], phase[48];
    const char *step = strstr(line, ", step ");
    if (!step || sscanf(line, "fabricbench: hang: rank %*[0-9] on %127[^,], phase %47[^,]", host,
                        phase) != 2)
        return;
    fb_strings_add_once(&diagnosis->hung_hosts, host);
    if (strtod(step + strlen(", step "), NULL) < diagnosis->hang_step) {
        diagnosis->hang_step = strtod(step + strlen(", step "), NULL);
        FB_SET_TEXT(diagnosis->hang_phase, phase);
    }
}

static void take_host(fb_diagnosis *diagnosis, const char *line)
{
    const char *launcher = strstr(line, " on node "),
               *corrupt = strstr(line, "wrong data at size "), *ucx = strstr(line, "] [");
    if (launcher && strstr(launcher, "exited on signal"))
        sscanf(launcher, " on node %127s", diagnosis->host);
    else if (corrupt && strchr(corrupt, '('))
        sscanf(strchr(corrupt, '('), "(%127[^)]", diagnosis->host);
    else if (*line == '[' && strchr(line, ':'))
        sscanf(ucx && strstr(line, " UCX ") ? ucx + 2 : line, "[%127[^]: ]", diagnosis->host);
}

bool fb_gather_evidence(fb_diagnosis *diagnosis, const char *line, const fb_signature *owner)
{
    const char *own = strstr(line, "fabricbench: "), *message = strstr(line, ": error: ");
    if (own &&
        (fb_starts_with(own, "fabricbench: crash:") || fb_starts_with(own, "fabricbench: hang:") ||
         fb_starts_with(own, "fabricbench: frame:"))) {
        take_crash(diagnosis, own);
        take_hang(diagnosis, own);
        take_own_frame(diagnosis, own);
        return diagnosis->crashed_rank >= 0 && fb_starts_with(own, "fabricbench: frame:");
    }
    bool is_frame = take_foreign_frame(diagnosis, line);
    bool is_known_error = owner && owner->role != FB_WARNING,
         is_echo = owner && owner->role == FB_ECHO;
    bool is_own = message && (fb_starts_with(line, "fb_") || fb_starts_with(line, "osu_"));
    bool is_error = is_known_error || is_own || strstr(line, "UCX ERROR") ||
                    strcasestr(line, "error:") || strcasestr(line, "fatal") ||
                    strstr(line, "Assertion");
    if (is_own && !*diagnosis->own_error)
        FB_SET_TEXT(diagnosis->own_error, message + strlen(": error: "));
    if (is_error && !*diagnosis->host)
        take_host(diagnosis, line);
    /* A launcher may sum up before it says what happened. */
    bool is_first = !*diagnosis->first_error || (diagnosis->first_error_is_echo && !is_echo);
    if (is_error && is_first && !*diagnosis->hang_phase && *line != '{') {
        fb_generalise(diagnosis->first_error, sizeof diagnosis->first_error,
                      is_own ? message + strlen(": error: ") : line);
        diagnosis->first_error_is_echo = is_echo;
    }
    return is_frame;
}

static bool is_system_frame(const char *frame)
{
    static const char *const starts[] = {"libc.so",    "libc-", "linux-vdso", "libgcc_s",
                                         "libstdc++",  "(__",   "(.annobin",  "(_L_unlock",
                                         "(sigaction", "()",    "[0x"};
    for (size_t i = 0; i < FB_COUNT(starts); i++)
        if (fb_starts_with(frame, starts[i]))
            return true;
    return is_signal_handling(frame);
}

fb_strings fb_faulting_frames(const fb_diagnosis *diagnosis)
{
    fb_strings frames = {0};
    const char *last = "";
    for (int slot = 0; slot < FB_FRAME_SLOTS; slot++) {
        const char *frame = diagnosis->frames[slot];
        last = *frame ? frame : last;
        if (*frame && (frames.count || !is_system_frame(frame)))
            fb_strings_add(&frames, "%s", frame);
    }
    if (!frames.count && *last)
        fb_strings_add(&frames, "%s", last);
    return frames;
}

char *fb_fingerprint(const fb_diagnosis *diagnosis, fb_outcome outcome, int exit_code)
{
    fb_text text = {0};
    bool hung = outcome == FB_LAUNCH_HANG;
    fb_text_add(&text, "%s: ", fb_outcome_name(outcome).text);
    if (*diagnosis->first_error &&
        !(hung && !*diagnosis->hang_phase && strstr(diagnosis->first_error, "signal 15")))
        fb_text_add(&text, "%s", diagnosis->first_error);
    else if (hung && *diagnosis->hang_phase)
        fb_text_add(&text, "no progress in phase %s", diagnosis->hang_phase);
    else if (hung)
        fb_text_add(&text, "still running at the time limit");
    else
        fb_text_add(&text, "exit code %d with no message", exit_code);
    /* A waiting rank is caught at another place in its loop each time, so a hang has only its
     * phase. */
    for (int slot = 0, shown = 0; !hung && slot < FB_FRAME_SLOTS && shown < FB_TOP_FRAMES; slot++)
        if (*diagnosis->frames[slot] && !is_signal_handling(diagnosis->frames[slot]))
            fb_text_add(&text, "%s%s", shown++ ? " < " : " at ", diagnosis->frames[slot]);
    return fb_text_take(&text);
}
